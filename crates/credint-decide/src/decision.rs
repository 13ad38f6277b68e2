//! An estimate with its expected loss, and the ways of having none.

use std::cmp::Ordering;

use credint_core::Error;

/// What a solver names when it fails.
pub(crate) const BEST_ESTIMATE: &str = "the best estimate";
/// Risks that differ by less than this share are level. It is ten times the error that their integrals aim for.
pub(crate) const LEVEL: f64 = 1e-12;

/// The best estimate under a loss, and what it is expected to cost.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Decision {
    /// The value to give. For a count it is a whole number, unless the loss asks for the mean.
    #[cfg_attr(feature = "serde", serde(with = "crate::serial::unbounded"))]
    pub estimate: f64,
    /// The loss of giving that value, averaged over the posterior.
    #[cfg_attr(feature = "serde", serde(with = "crate::serial::unbounded"))]
    pub expected_loss: f64,
}

impl Decision {
    /// The one with the lower expected loss, and `self` in a tie.
    pub(crate) fn or_better(self, other: Self) -> Self {
        if other.expected_loss < self.expected_loss { other } else { self }
    }

    pub(crate) fn by_loss(&self, other: &Self) -> Ordering {
        self.expected_loss.total_cmp(&other.expected_loss)
    }

    /// With an estimate of −0 turned into 0.
    pub(crate) fn tidied(self) -> Self {
        Self { estimate: self.estimate + 0.0, ..self }
    }
}

pub(crate) fn infinite(why: &str) -> Error {
    Error::NoOptimum(format!("the expected loss is infinite for every estimate, because {why}"))
}

pub(crate) fn inaccurate() -> Error {
    Error::Accuracy(BEST_ESTIMATE)
}

/// An estimate at which the loss is undefined is simply not a candidate.
pub(crate) fn infinite_if_undefined(risk: f64) -> f64 {
    if risk.is_nan() { f64::INFINITY } else { risk }
}
