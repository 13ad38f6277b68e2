//! Steps that several models take.

use std::fmt::{self, Formatter};

use credint_core::plumbing::{Brief, check};
use credint_core::{Error, Exponential, Gamma, Position, Result, Signature, Univariate};

use super::one_parameter::Model;

/// Rounded to so many digits, every double stays as it is.
const ALL_DIGITS: usize = 17;

/// By Bayes' rule at the posterior's centre, where all three densities are accurate at any sample size.
pub(super) fn ln_evidence_at<M: Model>(
    centre: Position,
    prior: &M::Family,
    posterior: &M::Family,
    data: &M,
) -> f64 {
    data.ln_likelihood(centre).ln_density + prior.ln_density_at(centre) - posterior.ln_density_at(centre)
}

/// The evidence for a rate under a gamma prior.
pub(super) fn ln_evidence_of_gamma<M: Model<Family = Gamma>>(
    prior: &Gamma,
    posterior: &Gamma,
    data: &M,
) -> f64 {
    let mean = posterior.shape() / posterior.rate();
    ln_evidence_at(mean.into(), prior, posterior, data)
}

pub(super) fn recognise_gamma(family: &Signature, parameters: &[f64]) -> Option<Gamma> {
    match (family, parameters) {
        (Gamma::SIGNATURE, &[shape, rate]) => Gamma::new(shape, rate).ok(),
        (Exponential::SIGNATURE, &[rate]) => Gamma::new(1.0, rate).ok(),
        _ => None,
    }
}

pub(super) fn improper(remedy: &str) -> Error {
    Error::Improper(format!("the posterior is improper: {remedy}, or a proper prior"))
}

pub(super) fn new_values(size: f64) -> Result<f64> {
    check::that(size >= 1.0 && size.fract() == 0.0, "the number of new values", size, "a whole number from 1")
}

pub(super) fn new_trials(size: f64) -> Result<f64> {
    check::count("the number of new trials", size)
}

/// Writes `name(a, b, …)`, each number in the fewest digits that give the same double.
pub(super) fn write_family(name: &str, parameters: &[f64], f: &mut Formatter<'_>) -> fmt::Result {
    f.write_str(name)?;
    for (i, &parameter) in parameters.iter().enumerate() {
        let separator = if i == 0 { "(" } else { ", " };
        write!(f, "{separator}{:.ALL_DIGITS$}", Brief(parameter))?;
    }
    f.write_str(")")
}
