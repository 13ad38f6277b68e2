use credint_core::{Beta, Formula, Gamma, Normal, Result, StudentT, Univariate};

use super::{Sides, expect_error, finite_mean, settle};
use crate::decision::Decision;
use crate::loss::Loss;

/// The closed form is a difference. Below this share of its first term, it has lost two digits and declines.
const LEAST_OF_THE_TERM: f64 = 0.01;
/// It declines below this share of the mean too, since the mean's own rounding is then 1e-11 of the answer.
const LEAST_OF_THE_MEAN: f64 = 1e-5;

/// The loss |estimate − truth|, times `under` for an estimate that is too low and `over` for one that is too high.
///
/// The best estimate is the quantile at under / (under + over).
///
/// ```
/// # use credint_decide::credint_core::Uniform;
/// use credint_decide::{Linear, Loss};
///
/// let best = Linear::new(3.0, 1.0)?.estimate(&Uniform::new(0.0, 100.0)?)?;
/// assert_eq!(best.estimate, 75.0);
/// assert!((best.expected_loss - 37.5).abs() < 1e-11);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Linear(pub(super) Sides);

impl Linear {
    /// The absolute error, whose best estimate is the median.
    pub const ABSOLUTE: Self = Self(Sides { under: 1.0, over: 1.0 });

    /// The loss with these costs for each unit of error.
    ///
    /// # Errors
    /// Fails unless both costs are positive.
    pub fn new(under: f64, over: f64) -> Result<Self> {
        Sides::new(under, over).map(Self)
    }

    /// The cost of each unit by which an estimate is too low.
    pub fn under(&self) -> f64 {
        self.0.under
    }

    /// The cost of each unit by which an estimate is too high.
    pub fn over(&self) -> f64 {
        self.0.over
    }
}

impl Loss for Linear {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0.weight(estimate - truth) * (estimate - truth).abs()
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> Result<f64> {
        let Sides { under, over } = self.0;
        let mean = finite_mean(posterior)?;
        // E(X − a)⁺ − E(a − X)⁺ is the mean minus a, so one side gives the other. The smaller is the one to find.
        let side = if estimate > mean { 1.0 } else { -1.0 };
        let end = if side > 0.0 { posterior.support().upper } else { posterior.support().lower };
        let at_the_mean = self.0.weight(side) * (estimate - mean).abs();
        let is_negligible = ((under + over) * (end - estimate)).abs() < f64::EPSILON * at_the_mean.abs();
        let beyond = match closed_form_excess(posterior, estimate, mean, side) {
            Some(excess) => excess,
            None if is_negligible => 0.0,
            None => expect_error(posterior, estimate, &[0.0], |error| (-side * error).max(0.0))?,
        };
        Ok((under + over) * beyond + at_the_mean)
    }

    fn estimate(&self, posterior: &dyn Univariate) -> Result<Decision> {
        let Sides { under, over } = self.0;
        // The smaller tail keeps its digits however unequal the costs are.
        let tail = under.min(over) / (under + over);
        let optimum =
            if under <= over { posterior.quantile(tail)? } else { posterior.upper_quantile(tail)? };
        settle(self, posterior, optimum)
    }
}

/// E max(side·(X − a), 0) for a Pearson density, where ∫(x − mean) f = −Q·f. Declines where the terms cancel.
fn closed_form_excess(posterior: &dyn Univariate, a: f64, mean: f64, side: f64) -> Option<f64> {
    let Formula::Family(family, parameters) = posterior.formula()? else { return None };
    let q = match (family, &parameters[..]) {
        (Normal::SIGNATURE, &[_, sd]) => sd * sd,
        (Beta::SIGNATURE, &[alpha, beta]) => a * (1.0 - a) / (alpha + beta),
        (Gamma::SIGNATURE, &[_, rate]) => a / rate,
        (StudentT::SIGNATURE, &[df, location, scale]) => {
            (df * scale * scale + (a - location).powi(2)) / (df - 1.0)
        }
        _ => return None,
    };
    let first_term = q * posterior.ln_density(a).exp();
    let tails = posterior.tails(a.into());
    let beyond = if side > 0.0 { tails.above } else { tails.below };
    let excess = first_term - (a - mean).abs() * beyond;
    (excess > LEAST_OF_THE_TERM * first_term && excess > LEAST_OF_THE_MEAN * mean.abs()).then_some(excess)
}
