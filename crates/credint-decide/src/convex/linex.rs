use credint_core::plumbing::check;
use credint_core::{Formula, Gamma, Kind, Normal, Result, Univariate, ln_expect_exp};

use super::{expect_error, finite_mean, settle, within_support};
use crate::decision::{Decision, infinite};
use crate::loss::Loss;

/// Nearer to zero than this, eʸ − 1 − y loses more than a digit to cancellation, and its series takes over.
const SERIES_REACH: f64 = 0.2;
/// Within that reach, the terms past this power are below rounding.
const SERIES_DEGREE: i32 = 14;
/// A risk below this is the log of an expectation so near 1 that it has lost two digits.
const SMALL_RISK: f64 = 0.01;
/// Exponents are held below this, since an overflow times a density of zero would be NaN.
const LARGEST_EXPONENT: f64 = 700.0;

/// The loss e^(cd) − cd − 1 of d = estimate − truth: exponential on one side and linear on the other.
///
/// A positive c punishes overestimates. The best estimate is −ln E e^(−cX) / c.
///
/// ```
/// # use credint_decide::credint_core::Normal;
/// use credint_decide::{Linex, Loss};
///
/// // For a normal it is the mean minus c·variance/2.
/// assert_eq!(Linex::new(0.5)?.estimate(&Normal::new(10.0, 2.0)?)?.estimate, 9.0);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Linex {
    c: f64,
}

impl Linex {
    /// The loss whose exponential side grows at the rate `c`.
    ///
    /// # Errors
    /// Fails if `c` is zero or not finite.
    pub fn new(c: f64) -> Result<Self> {
        Ok(Self { c: check::that(c != 0.0 && c.is_finite(), "c", c, "finite and not zero")? })
    }

    /// The rate of the exponential side: positive if that side is the overestimates.
    pub fn c(&self) -> f64 {
        self.c
    }

    /// The best estimate among all real numbers, for a count too.
    fn optimum(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let mean = finite_mean(posterior)?;
        let risk = self.least_risk(posterior, mean)?;
        if !risk.is_finite() {
            return Err(infinite("the posterior's tail is heavier than the loss's exponential side allows"));
        }
        Ok(Decision { estimate: within_support(posterior, mean - risk / self.c)?, expected_loss: risk })
    }

    /// ln E e^(−c(X − mean)).
    fn least_risk(&self, posterior: &dyn Univariate, mean: f64) -> Result<f64> {
        let c = self.c;
        if let Some(risk) = self.least_risk_in_closed_form(posterior) {
            return Ok(risk);
        }
        let risk = ln_expect_exp(posterior, -c, mean)?;
        if risk < SMALL_RISK {
            let excess = |error: f64| exp_excess((c * error).min(LARGEST_EXPONENT));
            return Ok(expect_error(posterior, mean, &[], excess)?.ln_1p());
        }
        Ok(risk)
    }

    fn least_risk_in_closed_form(&self, posterior: &dyn Univariate) -> Option<f64> {
        let Formula::Family(family, parameters) = posterior.formula()? else { return None };
        match (family, &parameters[..]) {
            (Normal::SIGNATURE, &[_, sd]) => Some((self.c * sd).powi(2) / 2.0),
            (Gamma::SIGNATURE, &[_, rate]) if self.c <= -rate => Some(f64::INFINITY),
            (Gamma::SIGNATURE, &[shape, rate]) => Some(shape * exp_excess((self.c / rate).ln_1p())),
            _ => None,
        }
    }
}

impl Loss for Linex {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        exp_excess(self.c * (estimate - truth))
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        let best = self.optimum(posterior)?;
        Ok(best.expected_loss + exp_excess(self.c * (estimate - best.estimate)))
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let best = self.optimum(posterior)?;
        if best.estimate.fract() != 0.0 && posterior.support().kind == Kind::Integer {
            return settle(self, posterior, best.estimate);
        }
        Ok(best)
    }
}

/// eʸ − y − 1, without cancellation near zero.
fn exp_excess(y: f64) -> f64 {
    if y.abs() > SERIES_REACH {
        y.exp_m1() - y
    } else {
        y * y / 2.0 * (3..SERIES_DEGREE + 1).rev().fold(1.0, |sum, k| 1.0 + sum * y / f64::from(k))
    }
}
