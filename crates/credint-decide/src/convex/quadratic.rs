use credint_core::plumbing::Rising;
use credint_core::{Kind, Result, Univariate};

use super::{BALANCED, Linear, Sides, balance, expect_error, finite_mean, finite_sd, settle};
use crate::decision::Decision;
use crate::loss::Loss;

/// The loss (estimate − truth)². The best estimate is the mean, for a count too.
///
/// ```
/// # use credint_decide::credint_core::Normal;
/// use credint_decide::{Decision, Loss, Squared};
///
/// let best = Squared.estimate(&Normal::new(5.0, 2.0)?)?;
/// assert_eq!(best, Decision { estimate: 5.0, expected_loss: 4.0 });
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Squared;

impl Loss for Squared {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        (estimate - truth).powi(2)
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let estimate = finite_mean(posterior)?;
        let sd = finite_sd(posterior)?;
        // The sd of draws divides by n − 1, and their average loss does not.
        let is_list = posterior.support().kind == Kind::Empirical;
        let expected_loss = if is_list { self.risk(posterior, estimate)? } else { sd * sd };
        Ok(Decision { estimate, expected_loss })
    }
}

/// The loss (estimate − truth)², times `under` for an estimate that is too low and `over` for one that is too high.
///
/// The best estimate is an expectile.
///
/// ```
/// # use credint_decide::credint_core::Uniform;
/// use credint_decide::{Loss, Quadratic};
///
/// let best = Quadratic::new(4.0, 1.0)?.estimate(&Uniform::new(0.0, 3.0)?)?;
/// assert!((best.estimate - 2.0).abs() < 1e-12);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Quadratic(Sides);

impl Quadratic {
    /// The loss with these costs for each unit of squared error.
    ///
    /// # Errors
    /// Fails unless both costs are positive.
    pub fn new(under: f64, over: f64) -> Result<Self> {
        Sides::new(under, over).map(Self)
    }

    /// The weight of the squared error of an estimate that is too low.
    pub fn under(&self) -> f64 {
        self.0.under
    }

    /// The weight of the squared error of an estimate that is too high.
    pub fn over(&self) -> f64 {
        self.0.over
    }
}

impl Loss for Quadratic {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0.weight(estimate - truth) * (estimate - truth).powi(2)
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        expect_error(posterior, estimate, &[0.0], |error| self.0.weight(error) * error * error)
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let Sides { under, over } = self.0;
        let mean = finite_mean(posterior)?;
        let sd = finite_sd(posterior)?;
        if under == over || sd == 0.0 {
            let best = Squared.estimate(posterior)?;
            return Ok(Decision { expected_loss: under * best.expected_loss, ..best });
        }
        // The weighted error is the linear loss with the cost of falling short negated.
        let weighted_error = Linear(Sides { under: -under, over });
        let optimum = balance(posterior, mean, BALANCED * sd * under.min(over), |estimate| {
            let tails = posterior.tails(estimate.into());
            let value = weighted_error.risk(posterior, estimate)?;
            Ok(Rising { value, slope: over * tails.below + under * tails.above })
        })?;
        settle(self, posterior, optimum)
    }
}
