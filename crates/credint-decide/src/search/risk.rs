//! What each step of the search works on.

use credint_core::{Kind, Result, Univariate};

use crate::decision::Decision;

/// The expected loss of an estimate. It is infinite where the loss is undefined, and an error where it is unknown.
pub(super) type Risk<'a> = &'a dyn Fn(f64) -> Result<f64>;

pub(super) fn tried(risk: Risk<'_>, estimate: f64) -> Result<Decision> {
    Ok(Decision { estimate, expected_loss: risk(estimate)? })
}

pub(super) fn is_count(posterior: &dyn Univariate) -> bool {
    posterior.support().kind == Kind::Integer
}
