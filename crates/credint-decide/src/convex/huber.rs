use credint_core::plumbing::{Rising, check};
use credint_core::{Position, Result, Univariate};

use super::{BALANCED, balance, expect_error, finite_mean, settle};
use crate::decision::Decision;
use crate::loss::Loss;

/// The loss d²/2 of d = estimate − truth up to `delta`, and linear beyond.
///
/// The best estimate moves from the median to the mean as `delta` grows.
///
/// ```
/// # use credint_decide::credint_core::Exponential;
/// use credint_decide::{Huber, Loss};
///
/// let best = Huber::new(1.0)?.estimate(&Exponential::new(1.0)?)?.estimate;
/// assert!(2f64.ln() < best && best < 1.0);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Huber {
    delta: f64,
}

impl Huber {
    /// The loss that turns linear at an error of `delta`.
    ///
    /// # Errors
    /// Fails unless `delta` is positive.
    pub fn new(delta: f64) -> Result<Self> {
        Ok(Self { delta: check::positive("delta", delta)? })
    }

    /// The size of error at which the loss turns linear.
    pub fn delta(&self) -> f64 {
        self.delta
    }

    fn of_error(self, error: f64) -> f64 {
        let near = error.abs().min(self.delta);
        near * (error.abs() - near / 2.0)
    }

    /// The slope of the expected loss, and its own slope.
    fn expected_slope(self, posterior: &dyn Univariate, estimate: f64) -> Result<Rising> {
        let delta = self.delta;
        let value = expect_error(posterior, estimate, &[-delta, delta], |error| error.clamp(-delta, delta))?;
        let slope = posterior.probability(Position::sum(estimate, -delta), Position::sum(estimate, delta))?;
        Ok(Rising { value, slope })
    }
}

impl Loss for Huber {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.of_error(estimate - truth)
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        expect_error(posterior, estimate, &[-self.delta, self.delta], |error| self.of_error(error))
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        finite_mean(posterior)?;
        let scale = posterior.sd()?.unwrap_or(0.0).min(self.delta);
        let median = posterior.quantile(0.5)?;
        let slope = |estimate| self.expected_slope(posterior, estimate);
        settle(self, posterior, balance(posterior, median, BALANCED * scale, slope)?)
    }
}
