//! What a loss is.

use credint_core::{Error, Jet, Kind, Result, Univariate, expect_function};

/// The best estimate under a loss.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Decision {
    /// The estimate. For a count it is a whole number, unless the loss asks for the mean.
    pub estimate: f64,
    /// Its expected loss.
    pub expected_loss: f64,
}

/// The cost of giving one estimate when another value is true.
pub trait Loss {
    /// The loss of giving `estimate` when `truth` is the true value.
    fn loss(&self, estimate: f64, truth: f64) -> f64;

    /// The expected loss of an estimate. The default allows for a kink where the two are equal.
    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        posterior.expect(&|truth| self.loss(estimate, truth.get()), &[estimate])
    }

    /// The estimate with the least expected loss. The default searches for the global minimum.
    ///
    /// Fails if the expected loss is infinite, or falls without end.
    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        crate::search::minimise(posterior, &|posterior, estimate| self.risk(posterior, estimate))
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
#[derive(Debug, Clone, Copy)]
pub struct Custom<F>(pub F);

impl<F: Fn(Jet, Jet) -> Jet> Loss for Custom<F> {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0(estimate.into(), truth.into()).get()
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        expect_function(posterior, &|truth| self.0(estimate.into(), truth))
    }
}

pub(crate) fn infinite(why: &str) -> Error {
    Error::NoOptimum(format!("the expected loss is infinite for every estimate, because {why}"))
}

/// The optimum of a convex loss lies among the posterior's values. Fails for one that does not, beyond rounding.
pub(crate) fn within_support(posterior: &dyn Univariate, optimum: f64) -> Result<f64> {
    let support = posterior.support();
    let nearest = optimum.max(support.lower).min(support.upper);
    let is_inside = (optimum - nearest).abs()
        <= 1e-12 * support.lower.abs().max(support.upper.abs()).min(1.0 + nearest.abs());
    if is_inside { Ok(nearest) } else { Err(Error::Accuracy("the best estimate")) }
}

/// The decision at the optimum of a convex loss; for a count, at the better of its two neighbours.
pub(crate) fn settle(loss: &dyn Loss, posterior: &dyn Univariate, optimum: f64) -> Result<Decision> {
    let optimum = within_support(posterior, optimum)?;
    let at = |estimate: f64| {
        Ok(Decision { estimate: estimate + 0.0, expected_loss: loss.risk(posterior, estimate)? })
    };
    if posterior.support().kind != Kind::Integer || optimum.fract() == 0.0 {
        return at(optimum);
    }
    let (below, above) = (at(optimum.floor())?, at(optimum.ceil())?);
    Ok(if above.expected_loss < below.expected_loss { above } else { below })
}
