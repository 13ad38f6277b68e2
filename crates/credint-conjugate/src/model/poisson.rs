use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::{
    Gamma, NegativeBinomial, Poisson, Position, Result, SharedUnivariate, Signature, Support, Tangent,
    Univariate,
};

use super::dispersion::Scatter;
use super::one_parameter::{CountModel, Counting, Model};
use super::shared::{improper, ln_evidence_of_gamma, recognise_gamma};
use crate::conjugate::{Conjugate, Statistic};
use crate::predictive::CountToCome;

/// Events over an exposure: the data of the Poisson model, whose parameter is their rate.
///
/// They update a [`Gamma`], and the evidence is the probability of their total.
///
/// ```
/// use credint_conjugate::{Counts, Prior};
///
/// let posterior = Prior::Jeffreys.posterior(&Counts::new(7, 12.0)?)?;
/// assert_eq!(posterior.to_string(), "gamma(7.5, rate=12)");
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Counts {
    count: f64,
    exposure: f64,
    pub(super) scatter: Scatter,
}

impl Counts {
    /// This many events over this exposure.
    ///
    /// # Errors
    /// Fails if the exposure is negative, or zero with events.
    pub fn new(count: u64, exposure: f64) -> Result<Self> {
        Self::from_count(count as f64, exposure)
    }

    /// The number of events.
    pub fn count(&self) -> f64 {
        self.count
    }

    /// The time, area or other exposure over which the events were counted.
    pub fn exposure(&self) -> f64 {
        self.exposure
    }

    /// The posterior under the improper prior rate^(shape − 1).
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
        Ok(ln_evidence_of_gamma(self, &self.posterior(data)?, data))
    }
}

impl Model for Counts {
    type Family = Gamma;

    const RANGE: Support = Support::POSITIVE;

    fn ln_likelihood(&self, rate: Position) -> Tangent {
        // The posterior under a flat prior is the likelihood times the exposure. With none, the likelihood is 1.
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
        let is_possible = exposure > 0.0 || count == 0.0;
        check::that(is_possible, "the exposure", exposure, "above zero where there are events")?;
        Ok(Self::from_amount(count, exposure))
    }

    fn totals(&self) -> (f64, f64) {
        (self.count, self.exposure)
    }

    fn count_given(rate: f64, size: f64) -> Result<SharedUnivariate> {
        Ok(Arc::new(Poisson::new(rate * size)?))
    }
}

impl Counting for Counts {
    #[inline]
    fn from_amount(count: f64, exposure: f64) -> Self {
        Self { count, exposure, scatter: Scatter::of(count, exposure) }
    }

    fn unit_variance(rate: f64) -> f64 {
        rate
    }

    fn threshold(count: f64, size: f64) -> Result<Gamma> {
        Gamma::new(count + 1.0, size)
    }
}
