use std::sync::OnceLock;

use super::{Beta, count_methods};
use crate::formula::{Form, Signature};
use crate::hpd::OnePeak;
use crate::numeric::{Mesh, landmarks, summation};
use crate::univariate::printed;
use crate::{Formula, Position, Result, Support, Tails, Univariate, check};

/// The number of successes in `n` trials that share one probability, itself Beta(a, b).
#[derive(Clone)]
pub struct BetaBinomial {
    n: f64,
    probability: Beta,
    /// The cdf has no closed form, so it is summed once between landmarks.
    checkpoints: OnceLock<Vec<Checkpoint>>,
}

/// A count, and the tails there.
#[derive(Clone, Copy)]
struct Checkpoint {
    k: f64,
    tails: Tails,
}

/// Up to this many trials, every count is a checkpoint.
const SHORT: f64 = 256.0;

printed!(BetaBinomial { n, a, b });

impl BetaBinomial {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("betabinomial", Form::Count);

    /// The successes in `n` trials, under a beta with shapes `a` and `b`.
    ///
    /// # Errors
    /// Unless `n` is a whole number and both shapes are positive.
    pub fn new(n: f64, a: f64, b: f64) -> Result<Self> {
        Ok(Self { n: check::count("n", n)?, probability: Beta::new(a, b)?, checkpoints: OnceLock::new() })
    }

    /// The number of trials.
    pub fn n(&self) -> f64 {
        self.n
    }

    /// The beta's first shape.
    pub fn a(&self) -> f64 {
        self.probability.a()
    }

    /// The beta's second shape.
    pub fn b(&self) -> f64 {
        self.probability.b()
    }

    /// By Bayes' rule at the posterior mean, where all three densities are accurate.
    fn ln_probability(&self, k: f64) -> f64 {
        let (a, b) = (self.a() + k, self.b() + (self.n - k));
        if self.a() == 1.0 && self.b() == 1.0 {
            return -self.n.ln_1p();
        }
        let p = if a < b { (a / (a + b)).into() } else { Position::ONE - b / (a + b) };
        let likelihood = Beta::unchecked(k + 1.0, self.n - k + 1.0).ln_density_at(p) - self.n.ln_1p();
        likelihood + self.probability.ln_density_at(p) - Beta::unchecked(a, b).ln_density_at(p)
    }

    fn sum(&self, from: f64, to: f64) -> f64 {
        summation::sum(from, to, &[], &|k| self.ln_probability(k).exp()).unwrap_or(f64::NAN)
    }

    /// From −1, which is below every count, to n.
    fn checkpoints(&self) -> &[Checkpoint] {
        self.checkpoints.get_or_init(|| {
            let counts = self.checkpoint_counts();
            let masses: Vec<f64> = if self.n <= SHORT {
                self.all_probabilities()
            } else {
                counts.windows(2).map(|pair| self.sum(pair[0] + 1.0, pair[1])).collect()
            };
            counts
                .into_iter()
                .zip(Tails::between_masses(&masses))
                .map(|(k, tails)| Checkpoint { k, tails })
                .collect()
        })
    }

    fn checkpoint_counts(&self) -> Vec<f64> {
        let mut counts: Vec<f64> = if self.n <= SHORT {
            (0..self.n as u32).map(f64::from).collect()
        } else {
            let mesh = Mesh::new(-1.0, self.n, [], self.landmarks()).graded();
            mesh.marks.into_iter().map(f64::floor).collect()
        };
        counts.insert(0, -1.0);
        counts.push(self.n);
        counts.dedup();
        counts
    }

    /// P(k + 1) / P(k).
    fn ratio(&self, k: f64) -> f64 {
        (self.n - k) * (self.a() + k) / ((k + 1.0) * (self.b() + (self.n - k - 1.0)))
    }

    /// Every probability, by their ratios outward from the mean.
    fn all_probabilities(&self) -> Vec<f64> {
        let (n, a, b) = (self.n, self.a(), self.b());
        let start = (n * a / (a + b)).round() as usize;
        let mut all = vec![self.ln_probability(start as f64).exp(); n as usize + 1];
        for k in start..n as usize {
            all[k + 1] = all[k] * self.ratio(k as f64);
        }
        for k in (0..start).rev() {
            all[k] = all[k + 1] / self.ratio(k as f64);
        }
        all
    }

    fn one_peak(&self) -> Option<OnePeak<impl Fn(f64) -> f64>> {
        let (a, b) = (self.a(), self.b());
        let (rise, fall) = ((a - 1.0).max(0.0), (b - 1.0).max(0.0));
        let near_peak = (self.n + 1.0) * rise / (rise + fall);
        let ratio = |k| self.ratio(k);
        (rise + fall > 0.0).then(|| OnePeak {
            support: self.support(),
            near_peak,
            variance: self.count_variance(),
            ratio,
        })
    }

    fn tails_at(&self, k: f64) -> Tails {
        let checkpoints = self.checkpoints();
        let next = checkpoints.partition_point(|point| point.k <= k).clamp(1, checkpoints.len() - 1);
        let (before, after) = (checkpoints[next - 1], checkpoints[next]);
        if before.k == k {
            return before.tails;
        }
        Tails::from_smaller(
            before.tails.below < after.tails.above,
            || before.tails.below + self.sum(before.k + 1.0, k),
            || after.tails.above + self.sum(k + 1.0, after.k),
        )
    }

    fn count_mean(&self) -> f64 {
        self.n * (self.a() / (self.a() + self.b()))
    }

    fn count_variance(&self) -> f64 {
        let (a, b) = (self.a(), self.b());
        self.n * a * b * (a + b + self.n) / ((a + b).powi(2) * (a + b + 1.0))
    }
}

impl Univariate for BetaBinomial {
    count_methods!();

    fn support(&self) -> Support {
        Support::integer(0.0, self.n)
    }

    /// Those of the beta with the same mean and variance as k / n.
    fn landmarks(&self) -> Vec<f64> {
        let (a, b) = (self.a(), self.b());
        let shrink = (self.n + 1.0) / (a + b + self.n);
        let share = Beta::unchecked(a * shrink, b * shrink);
        landmarks::tidy(share.landmarks().into_iter().map(|p| (p * self.n).round()).collect())
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.n, self.a(), self.b()])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        super::Binomial::new(self.n, self.probability.draw(generator)?)?.draw(generator)
    }
}
