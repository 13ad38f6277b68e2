use super::{Beta, count_landmarks, count_methods};
use crate::formula::{Form, Signature};
use crate::hpd::OnePeak;
use crate::univariate::printed;
use crate::{Formula, Result, Support, Tails, Univariate, check};

/// The number of successes in `n` trials, each with probability `p`.
#[derive(Clone, Copy, PartialEq)]
pub struct Binomial {
    n: f64,
    p: f64,
}

printed!(Binomial { n, p });

impl Binomial {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("binomial", Form::Count);

    /// The successes in `n` trials with probability `p`.
    ///
    /// # Errors
    /// Unless `n` is a whole number and `p` is from 0 to 1.
    pub fn new(n: f64, p: f64) -> Result<Self> {
        Ok(Self { n: check::count("n", n)?, p: check::probability("p", p)? })
    }

    /// The number of trials.
    pub fn n(&self) -> f64 {
        self.n
    }

    /// The probability of a success.
    pub fn p(&self) -> f64 {
        self.p
    }

    fn count_mean(&self) -> f64 {
        self.n * self.p
    }

    fn count_variance(&self) -> f64 {
        self.n * self.p * (1.0 - self.p)
    }

    fn ln_probability(&self, k: f64) -> f64 {
        Beta::unchecked(k + 1.0, self.n - k + 1.0).ln_density(self.p) - self.n.ln_1p()
    }

    fn one_peak(&self) -> Option<OnePeak<impl Fn(f64) -> f64>> {
        let (n, p) = (self.n, self.p);
        let ratio = move |k: f64| (n - k) * p / ((k + 1.0) * (1.0 - p));
        Some(OnePeak {
            support: self.support(),
            near_peak: (n + 1.0) * p,
            variance: self.count_variance(),
            ratio,
        })
    }

    fn tails_at(&self, k: f64) -> Tails {
        Beta::unchecked(k + 1.0, self.n - k).tails(self.p.into()).swapped()
    }
}

impl Univariate for Binomial {
    count_methods!();

    fn support(&self) -> Support {
        Support::integer(if self.p == 1.0 { self.n } else { 0.0 }, if self.p == 0.0 { 0.0 } else { self.n })
    }

    fn landmarks(&self) -> Vec<f64> {
        // Those of the rarer outcome, whose count is the more like a gamma.
        let marks = count_landmarks(self.n * self.p.min(1.0 - self.p), self.count_variance());
        if self.p <= 0.5 { marks } else { marks.into_iter().rev().map(|k| self.n - k).collect() }
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.n, self.p])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        crate::simulate::draw(rand_distr::Binomial::new(self.n as u64, self.p), generator)
            .map(|k: u64| k as f64)
    }
}
