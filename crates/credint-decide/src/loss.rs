//! What a loss is.

use std::fmt;

use credint_core::{Jet, Result, Univariate, expect_function};

use crate::decision::Decision;
use crate::search::minimise;

/// The cost of giving one estimate when another value is true.
///
/// One method is required. The others integrate and search, and are overridden where there is a closed form.
///
/// ```
/// # use credint_decide::credint_core::Gamma;
/// use credint_decide::Loss;
///
/// /// The squared error, weighted by the truth.
/// struct Weighted;
///
/// impl Loss for Weighted {
///     fn loss(&self, estimate: f64, truth: f64) -> f64 {
///         truth * (estimate - truth).powi(2)
///     }
/// }
///
/// assert!((Weighted.estimate(&Gamma::new(5.0, 2.0)?)?.estimate - 3.0).abs() < 1e-9);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
pub trait Loss {
    /// The loss of giving `estimate` when `truth` is the true value.
    fn loss(&self, estimate: f64, truth: f64) -> f64;

    /// The expected loss of an estimate. The default allows for a kink where the two are equal.
    ///
    /// # Errors
    /// Fails if the integral misses its tolerance. A closed form also fails where every estimate's risk is infinite.
    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        posterior.expect(&|truth| self.loss(estimate, truth.get()), &[estimate])
    }

    /// The estimate with the least expected loss. The default searches for the global minimum.
    ///
    /// # Errors
    /// Fails if the expected loss is infinite, falls without end, or cannot be computed.
    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        minimise(posterior, &|posterior, estimate| self.risk(posterior, estimate))
    }
}

/// A loss written as a function of the estimate and the truth, on [`Jet`]s so that its kinks are found.
///
/// ```
/// # use credint_decide::credint_core::{Gamma, Jet};
/// # use credint_decide::{Custom, Loss};
/// let relative = Custom(|estimate: Jet, x: Jet| (estimate - x).pow(2.0) / x);
/// assert!((relative.estimate(&Gamma::new(5.0, 2.0)?)?.estimate - 2.0).abs() < 1e-9);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Custom<F>(pub F);

// A derived one would ask the same of the closure, which never has it.
impl<F> fmt::Debug for Custom<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Custom").finish_non_exhaustive()
    }
}

impl<F: Fn(Jet, Jet) -> Jet> Loss for Custom<F> {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0(estimate.into(), truth.into()).get()
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        expect_function(posterior, &|truth| self.0(estimate.into(), truth))
    }
}
