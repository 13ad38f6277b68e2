use std::sync::Arc;

use credint_core::{Normal, Operation, Point, Result, Shared, Support, Tangent, Univariate, check, combine};

use super::{Model, Sample, excess, new_values};
use crate::{Conjugate, Statistic};

/// Normal values whose standard deviation is known. The evidence is the density of their mean.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KnownSd {
    sample: Sample,
    sd: f64,
}

impl KnownSd {
    /// Fails unless `sd` is positive.
    pub fn new(sample: Sample, sd: f64) -> Result<Self> {
        Ok(Self { sample, sd: check::positive("the known sd", sd)? })
    }

    /// The values' summary.
    pub fn sample(&self) -> &Sample {
        &self.sample
    }

    /// The known standard deviation.
    pub fn sd(&self) -> f64 {
        self.sd
    }

    fn standard_error(&self) -> f64 {
        self.sd / self.sample.size().sqrt()
    }
}

impl Statistic for KnownSd {
    /// Both must have the same known sd.
    fn merge(&mut self, other: &Self) {
        self.sample.merge(&other.sample);
    }

    fn overdispersion(&self) -> Option<f64> {
        let freedom = self.sample.size() - 1.0;
        excess(freedom * (self.sample.sd()? / self.sd).powi(2), freedom, 0.0)
    }
}

impl Conjugate<KnownSd> for Normal {
    fn posterior(&self, data: &KnownSd) -> Result<Self> {
        let (error, gap) = (data.standard_error(), data.sample.mean() - self.location());
        let spread = self.scale().hypot(error);
        // Start from the more precise of the two means, so that a vague one costs no digits.
        let mean = if error < self.scale() {
            data.sample.mean() - gap * (error / spread).powi(2)
        } else {
            self.location() + gap * (self.scale() / spread).powi(2)
        };
        Normal::new(mean, error * (self.scale() / spread))
    }

    fn ln_evidence(&self, data: &KnownSd) -> Result<f64> {
        Ok(Normal::new(self.location(), self.scale().hypot(data.standard_error()))?
            .ln_density(data.sample.mean()))
    }
}

impl Model for KnownSd {
    type Family = Normal;

    const RANGE: Support = Support::REAL;

    fn ln_likelihood(&self, mean: Point) -> Tangent {
        self.under_flat().map_or(Tangent::OUTSIDE, |likelihood| likelihood.tangent(mean))
    }

    fn under_flat(&self) -> Result<Normal> {
        Normal::new(self.sample.mean(), self.standard_error())
    }

    fn under_jeffreys(&self) -> Result<Normal> {
        self.under_flat()
    }

    fn recognise(name: &str, parameters: &[f64]) -> Option<Normal> {
        if let ("normal", &[mean, sd]) = (name, parameters) { Normal::new(mean, sd).ok() } else { None }
    }

    fn predictive(&self, posterior: &Normal, size: f64) -> Result<Shared> {
        Ok(Arc::new(Normal::new(
            posterior.location(),
            posterior.scale().hypot(self.sd / new_values(size)?.sqrt()),
        )?))
    }

    fn predictive_by_quadrature(&self, posterior: Shared, size: f64) -> Result<Shared> {
        combine(Arc::new(Normal::new(0.0, self.sd / new_values(size)?.sqrt())?), Operation::Sum, posterior)
    }
}
