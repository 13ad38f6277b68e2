use super::{Beta, count_landmarks, count_methods};
use crate::formula::{Form, Signature};
use crate::hpd::OnePeak;
use crate::univariate::printed;
use crate::{Formula, Position, Result, Support, Tails, Univariate, check};

/// The number of failures before the `r`-th success, each trial succeeding with probability `p`.
#[derive(Clone, Copy, PartialEq)]
pub struct NegativeBinomial {
    r: f64,
    /// Finer than a double, since a posterior predictive's p can be within 1e-12 of 1.
    p: Position,
}

printed!(NegativeBinomial { r, p });

impl NegativeBinomial {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("negbinomial", Form::Count);

    /// The failures before success number `r`, which may be fractional.
    ///
    /// # Errors
    /// Unless `r` is positive, `p` is above 0 and at most 1, and the mean is at most 1e14.
    pub fn new(r: f64, p: impl Into<Position>) -> Result<Self> {
        /// A tenth of the largest count, since the tail reaches many times the mean.
        const LARGEST_MEAN: f64 = 1e14;
        let p = p.into();
        check::that(p.get() > 0.0 && p <= Position::ONE, "p", p.get(), "above 0 and at most 1")?;
        let this = Self { r: check::shape("r", r)?, p };
        check::that(this.count_mean() <= LARGEST_MEAN, "the mean", this.count_mean(), "at most 1e14")?;
        Ok(this)
    }

    /// The number of successes that ends the trials.
    pub fn r(&self) -> f64 {
        self.r
    }

    /// The probability of a success, as the nearest double.
    pub fn p(&self) -> f64 {
        self.p.get()
    }

    fn count_mean(&self) -> f64 {
        self.r * Position::ONE.minus(self.p) / self.p.get()
    }

    fn count_variance(&self) -> f64 {
        self.count_mean() / self.p.get()
    }

    fn ln_probability(&self, k: f64) -> f64 {
        Beta::unchecked(self.r, k + 1.0).ln_density_at(self.p) + (self.p.get() / (self.r + k)).ln()
    }

    fn one_peak(&self) -> Option<OnePeak<impl Fn(f64) -> f64>> {
        let (r, p) = (self.r(), self.p());
        let failure = Position::ONE.minus(self.p);
        let ratio = move |k: f64| (r + k) * failure / (k + 1.0);
        Some(OnePeak {
            support: self.support(),
            near_peak: (r - 1.0) * failure / p,
            variance: self.count_variance(),
            ratio,
        })
    }

    fn tails_at(&self, k: f64) -> Tails {
        Beta::unchecked(self.r, k + 1.0).tails(self.p)
    }
}

impl Univariate for NegativeBinomial {
    count_methods!();

    fn support(&self) -> Support {
        Support::integer(0.0, if self.p == Position::ONE { 0.0 } else { f64::INFINITY })
    }

    fn landmarks(&self) -> Vec<f64> {
        count_landmarks(self.count_mean(), self.count_variance())
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.r, self.p.get()])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        let rate = super::Gamma::unchecked(self.r, 1.0).draw(generator)? * self.count_mean() / self.r;
        super::Poisson::new(rate)?.draw(generator)
    }
}
