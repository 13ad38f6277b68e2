use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::{
    Mixture, Operation, Pareto, Position, Result, SharedUnivariate, Signature, Support, Tangent, Uniform,
    Univariate, combine,
};

use super::one_parameter::Model;
use super::shared::{improper, ln_evidence_at};
use crate::conjugate::{Conjugate, Statistic};
use crate::predictive::MeanOfUniforms;

/// The number and the largest of some values: the data of the uniform model, whose parameter is their upper bound.
///
/// The lower bound is zero. They update a [`Pareto`], and the evidence is the density of the values.
///
/// ```
/// use credint_conjugate::{Maximum, Prior, Statistic};
///
/// let mut serials = Maximum::one(19.0)?;
/// serials.merge(&Maximum::one(60.0)?);
/// assert_eq!(Prior::Jeffreys.posterior(&serials)?.to_string(), "pareto(2, scale=60)");
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Maximum {
    pub(super) count: f64,
    pub(super) largest: f64,
}

impl Maximum {
    /// The data of one value.
    ///
    /// # Errors
    /// Fails if the value is negative or not finite.
    pub fn one(value: f64) -> Result<Self> {
        Ok(Self { count: 1.0, largest: check::non_negative("a value", value)? })
    }

    /// The number of values.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// The largest value.
    pub fn largest(&self) -> f64 {
        self.largest
    }

    /// The number of values and the largest.
    pub fn totals(&self) -> (f64, f64) {
        (self.count, self.largest)
    }
}

impl Statistic for Maximum {
    fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.largest = self.largest.max(other.largest);
    }
}

impl Conjugate<Maximum> for Pareto {
    fn posterior(&self, data: &Maximum) -> Result<Self> {
        Pareto::new(self.shape() + data.count, self.scale().max(data.largest))
    }

    fn ln_evidence(&self, data: &Maximum) -> Result<f64> {
        let posterior = self.posterior(data)?;
        Ok(ln_evidence_at(posterior.scale().into(), self, &posterior, data))
    }
}

impl Model for Maximum {
    type Family = Pareto;

    const RANGE: Support = Support::POSITIVE;

    fn ln_likelihood(&self, bound: Position) -> Tangent {
        if bound < self.largest.into() {
            return Tangent::OUTSIDE;
        }
        Tangent { ln_density: -self.count * bound.ln(), slope: -self.count / bound.get() }
    }

    fn under_flat(&self) -> Result<Pareto> {
        if self.count < 2.0 {
            return Err(improper("under a flat prior it needs two values"));
        }
        Pareto::new(self.count - 1.0, self.under_jeffreys()?.scale())
    }

    fn under_jeffreys(&self) -> Result<Pareto> {
        if self.largest > 0.0 {
            Pareto::new(self.count, self.largest)
        } else {
            Err(improper("it needs a value above zero"))
        }
    }

    fn recognise(family: &Signature, parameters: &[f64]) -> Option<Pareto> {
        if let (Pareto::SIGNATURE, &[shape, scale]) = (family, parameters) {
            Pareto::new(shape, scale).ok()
        } else {
            None
        }
    }

    fn predictive(&self, posterior: &Pareto, size: f64) -> Result<SharedUnivariate> {
        if size != 1.0 {
            return self.predictive_by_quadrature(Arc::new(*posterior), size);
        }
        // One new value is uniform below the posterior's least bound, and has the bound's own tail above it.
        let inside: SharedUnivariate = Arc::new(Uniform::new(0.0, posterior.scale())?);
        Ok(Arc::new(Mixture::new([(posterior.shape(), inside), (1.0, Arc::new(*posterior))])?))
    }

    fn predictive_by_quadrature(&self, posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate> {
        combine(posterior, Operation::Product, Arc::new(MeanOfUniforms::new(size)?))
    }

    fn possible_range(&self) -> Support {
        Support::continuous(self.largest, f64::INFINITY)
    }

    fn landmarks(&self) -> Vec<f64> {
        self.under_jeffreys().map_or(Vec::new(), |likelihood| likelihood.landmarks())
    }
}
