use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::{
    Error, Normal, Operation, Position, Result, SharedUnivariate, Signature, Support, Tangent, Univariate,
    combine,
};

use super::dispersion::clear_excess;
use super::one_parameter::Model;
use super::sample::Sample;
use super::shared::new_values;
use crate::conjugate::{Conjugate, Statistic};

/// Normal values whose standard deviation is known: the data of a model whose parameter is their mean.
///
/// They update a [`Normal`], and the evidence is the density of their mean. Values with different sds merge by
/// their precision.
///
/// ```
/// use credint_conjugate::{KnownSd, Prior, Sample};
///
/// let data = KnownSd::new(Sample::from_summary(16.0, 10.0, None)?, 2.0)?;
/// assert_eq!(Prior::Flat.posterior(&data)?.to_string(), "normal(10, 0.5)");
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct KnownSd {
    /// Its size counts each value by its precision relative to `sd`.
    pub(super) sample: Sample,
    /// The sd of the first value.
    pub(super) sd: f64,
    pub(super) count: f64,
    /// Whether every value has that sd.
    pub(super) is_common: bool,
}

impl KnownSd {
    /// A sample whose values each have the standard deviation `sd`.
    ///
    /// # Errors
    /// Fails unless `sd` is positive.
    #[inline]
    pub fn new(sample: Sample, sd: f64) -> Result<Self> {
        Ok(Self { sample, sd: check::positive("the known sd", sd)?, count: sample.size(), is_common: true })
    }

    /// The number of values.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// The mean of the values, weighted by their precision.
    pub fn mean(&self) -> f64 {
        self.sample.mean()
    }

    /// The number of values, and their mean weighted by precision.
    pub fn totals(&self) -> (f64, f64) {
        (self.count, self.mean())
    }

    /// The known standard deviation, unless the values have different ones.
    pub fn sd(&self) -> Option<f64> {
        self.is_common.then_some(self.sd)
    }

    /// The sd of the mean of `size` new values.
    fn new_error(&self, size: f64) -> Result<f64> {
        if !self.is_common {
            return Err(Error::Mismatch(
                "the values have different known sds, so a new one's is unknown".into(),
            ));
        }
        Ok(self.sd / new_values(size)?.sqrt())
    }

    fn standard_error(&self) -> f64 {
        self.sd / self.sample.size().sqrt()
    }
}

impl Statistic for KnownSd {
    #[inline]
    fn merge(&mut self, other: &Self) {
        self.sample.merge(&other.sample.weighted((self.sd / other.sd).powi(2)));
        self.count += other.count;
        self.is_common &= other.is_common && other.sd == self.sd;
    }

    fn overdispersion(&self) -> Option<f64> {
        clear_excess(self.sample.squares / self.sd / self.sd, self.count - 1.0, 0.0)
    }
}

impl Conjugate<KnownSd> for Normal {
    fn posterior(&self, data: &KnownSd) -> Result<Self> {
        let error = data.standard_error();
        let gap = data.sample.mean() - self.location();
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
        let of_mean = Normal::new(self.location(), self.scale().hypot(data.standard_error()))?;
        Ok(of_mean.ln_density(data.sample.mean()))
    }
}

impl Model for KnownSd {
    type Family = Normal;

    const RANGE: Support = Support::REAL;

    fn ln_likelihood(&self, mean: Position) -> Tangent {
        self.under_flat().map_or(Tangent::OUTSIDE, |likelihood| likelihood.tangent(mean))
    }

    fn under_flat(&self) -> Result<Normal> {
        Normal::new(self.sample.mean(), self.standard_error())
    }

    fn under_jeffreys(&self) -> Result<Normal> {
        self.under_flat()
    }

    fn recognise(family: &Signature, parameters: &[f64]) -> Option<Normal> {
        if let (Normal::SIGNATURE, &[mean, sd]) = (family, parameters) {
            Normal::new(mean, sd).ok()
        } else {
            None
        }
    }

    fn predictive(&self, posterior: &Normal, size: f64) -> Result<SharedUnivariate> {
        Ok(Arc::new(Normal::new(posterior.location(), posterior.scale().hypot(self.new_error(size)?))?))
    }

    fn predictive_by_quadrature(&self, posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate> {
        combine(Arc::new(Normal::new(0.0, self.new_error(size)?)?), Operation::Sum, posterior)
    }
}
