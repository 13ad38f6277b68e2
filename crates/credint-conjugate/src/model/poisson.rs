use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::{
    Exponential, Gamma, NegativeBinomial, Poisson, Position, Result, SharedUnivariate, Signature, Support,
    Tangent, Univariate,
};

use super::{CountModel, Model, Scatter, improper, ln_evidence_at};
use crate::predictive::CountToCome;
use crate::{Conjugate, Statistic};

/// Events over an exposure, at a constant rate. The evidence is the probability of their total.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Counts {
    count: f64,
    exposure: f64,
    scatter: Scatter,
}

impl Counts {
    /// Fails if the exposure is negative, or zero with events.
    pub fn new(count: u64, exposure: f64) -> Result<Self> {
        Self::from_count(count as f64, exposure)
    }

    fn under_shape(&self, shape: f64) -> Result<Gamma> {
        if self.exposure == 0.0 {
            Err(improper("it needs some exposure"))
        } else {
            Gamma::new(shape + self.count, self.exposure)
        }
    }
}

impl Statistic for Counts {
    #[inline]
    fn merge(&mut self, other: &Self) {
        self.count += other.count;
        self.exposure += other.exposure;
        self.scatter.merge(&other.scatter);
    }

    fn overdispersion(&self) -> Option<f64> {
        self.scatter.overdispersion(self)
    }
}

impl Conjugate<Counts> for Gamma {
    fn posterior(&self, data: &Counts) -> Result<Self> {
        Gamma::new(self.shape() + data.count, self.rate() + data.exposure)
    }

    fn ln_evidence(&self, data: &Counts) -> Result<f64> {
        let posterior = self.posterior(data)?;
        Ok(ln_evidence_at((posterior.shape() / posterior.rate()).into(), self, &posterior, data))
    }
}

pub(super) fn recognise_gamma(family: &Signature, parameters: &[f64]) -> Option<Gamma> {
    match (family, parameters) {
        (Gamma::SIGNATURE, &[shape, rate]) => Gamma::new(shape, rate).ok(),
        (Exponential::SIGNATURE, &[rate]) => Gamma::new(1.0, rate).ok(),
        _ => None,
    }
}

impl Model for Counts {
    type Family = Gamma;

    const RANGE: Support = Support::POSITIVE;

    fn ln_likelihood(&self, rate: Position) -> Tangent {
        let Ok(scaled) = self.under_flat() else { return Tangent { ln_density: 0.0, slope: 0.0 } };
        let tangent = scaled.tangent(rate);
        Tangent { ln_density: tangent.ln_density - self.exposure.ln(), ..tangent }
    }

    fn under_flat(&self) -> Result<Gamma> {
        self.under_shape(1.0)
    }

    fn under_jeffreys(&self) -> Result<Gamma> {
        self.under_shape(0.5)
    }

    fn recognise(family: &Signature, parameters: &[f64]) -> Option<Gamma> {
        recognise_gamma(family, parameters)
    }

    fn predictive(&self, posterior: &Gamma, size: f64) -> Result<SharedUnivariate> {
        let total = Position::sum(posterior.rate(), check::positive("the new exposure", size)?);
        Ok(Arc::new(NegativeBinomial::new(posterior.shape(), Position::from(posterior.rate()) / total)?))
    }

    fn predictive_by_quadrature(&self, posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate> {
        CountToCome::<Self>::shared(posterior, check::positive("the new exposure", size)?)
    }
}

impl CountModel for Counts {
    #[inline]
    fn from_count(count: f64, exposure: f64) -> Result<Self> {
        check::count("a count", count)?;
        check::non_negative("the exposure", exposure)?;
        check::that(
            exposure > 0.0 || count == 0.0,
            "the exposure",
            exposure,
            "above zero where there are events",
        )?;
        Ok(Self::from_amount(count, exposure))
    }

    #[inline]
    fn from_amount(count: f64, exposure: f64) -> Self {
        Self { count, exposure, scatter: Scatter::of(count, exposure) }
    }

    fn totals(&self) -> (f64, f64) {
        (self.count, self.exposure)
    }

    fn count_given(rate: f64, size: f64) -> Result<SharedUnivariate> {
        Ok(Arc::new(Poisson::new(rate * size)?))
    }

    fn unit_variance(rate: f64) -> f64 {
        rate
    }

    fn threshold(count: f64, size: f64) -> Result<Gamma> {
        Gamma::new(count + 1.0, size)
    }
}
