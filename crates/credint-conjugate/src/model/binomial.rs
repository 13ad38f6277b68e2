use std::sync::Arc;

use credint_core::plumbing::{Brief, check};
use credint_core::{
    Beta, BetaBinomial, Binomial, Error, Position, Result, SharedUnivariate, Signature, Support, Tangent,
    Uniform, Univariate,
};

use super::dispersion::Scatter;
use super::one_parameter::{CountModel, Counting, Model};
use super::shared::new_trials;
use crate::conjugate::{Conjugate, Statistic};
use crate::predictive::CountToCome;

/// Successes in trials: the data of the binomial model, whose parameter is the chance of a success.
///
/// They update a [`Beta`], and the evidence is the probability of their total.
///
/// ```
/// use credint_conjugate::{Prior, Trials};
///
/// let posterior = Prior::Jeffreys.posterior(&Trials::new(8, 12)?)?;
/// assert_eq!(posterior.to_string(), "beta(8.5, 4.5)");
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trials {
    successes: f64,
    trials: f64,
    pub(super) scatter: Scatter,
}

impl Trials {
    /// This many successes in this many trials.
    ///
    /// # Errors
    /// Fails if there are more successes than trials, or more than 1e15 trials.
    pub fn new(successes: u64, trials: u64) -> Result<Self> {
        Self::from_count(successes as f64, trials as f64)
    }

    /// The number of successes.
    pub fn successes(&self) -> f64 {
        self.successes
    }

    /// The number of trials.
    pub fn trials(&self) -> f64 {
        self.trials
    }

    #[inline]
    fn added_to(&self, a: f64, b: f64) -> Result<Beta> {
        Beta::new(a + self.successes, b + (self.trials - self.successes))
    }
}

impl Statistic for Trials {
    #[inline]
    fn merge(&mut self, other: &Self) {
        self.successes += other.successes;
        self.trials += other.trials;
        self.scatter.merge(&other.scatter);
    }

    fn overdispersion(&self) -> Option<f64> {
        self.scatter.overdispersion(self)
    }
}

impl Conjugate<Trials> for Beta {
    #[inline]
    fn posterior(&self, data: &Trials) -> Result<Self> {
        data.added_to(self.a(), self.b())
    }

    fn ln_evidence(&self, data: &Trials) -> Result<f64> {
        Ok(BetaBinomial::new(data.trials, self.a(), self.b())?.ln_density(data.successes))
    }
}

impl Model for Trials {
    type Family = Beta;

    const RANGE: Support = Support::UNIT;

    fn ln_likelihood(&self, p: Position) -> Tangent {
        // The posterior under a flat prior is the likelihood times n + 1.
        let tangent = self.under_flat().map_or(Tangent::OUTSIDE, |scaled| scaled.tangent(p));
        Tangent { ln_density: tangent.ln_density - self.trials.ln_1p(), ..tangent }
    }

    fn under_flat(&self) -> Result<Beta> {
        self.added_to(1.0, 1.0)
    }

    fn under_jeffreys(&self) -> Result<Beta> {
        self.added_to(0.5, 0.5)
    }

    fn flat_prior() -> Option<Beta> {
        Beta::new(1.0, 1.0).ok()
    }

    fn jeffreys_prior() -> Option<Beta> {
        Beta::new(0.5, 0.5).ok()
    }

    fn recognise(family: &Signature, parameters: &[f64]) -> Option<Beta> {
        match (family, parameters) {
            (Beta::SIGNATURE, &[a, b]) => Beta::new(a, b).ok(),
            (Uniform::SIGNATURE, [0.0, 1.0]) => Beta::new(1.0, 1.0).ok(),
            _ => None,
        }
    }

    fn predictive(&self, posterior: &Beta, size: f64) -> Result<SharedUnivariate> {
        Ok(Arc::new(BetaBinomial::new(new_trials(size)?, posterior.a(), posterior.b())?))
    }

    fn predictive_by_quadrature(&self, posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate> {
        CountToCome::<Self>::shared(posterior, new_trials(size)?)
    }
}

#[cold]
fn too_many(successes: f64, trials: f64) -> Error {
    let unit = if trials == 1.0 { "trial" } else { "trials" };
    Error::Impossible(format!("{} successes cannot come from {} {unit}", Brief(successes), Brief(trials)))
}

impl CountModel for Trials {
    #[inline(always)]
    fn from_count(successes: f64, trials: f64) -> Result<Self> {
        if check::count("successes", successes)? > check::count("trials", trials)? {
            return Err(too_many(successes, trials));
        }
        Ok(Self::from_amount(successes, trials))
    }

    fn totals(&self) -> (f64, f64) {
        (self.successes, self.trials)
    }

    fn count_given(p: f64, size: f64) -> Result<SharedUnivariate> {
        Ok(Arc::new(Binomial::new(size, p)?))
    }
}

impl Counting for Trials {
    #[inline(always)]
    fn from_amount(successes: f64, trials: f64) -> Self {
        Self { successes, trials, scatter: Scatter::of(successes, trials) }
    }

    fn unit_variance(p: f64) -> f64 {
        p * (1.0 - p)
    }

    fn threshold(count: f64, size: f64) -> Result<Beta> {
        Beta::new(count + 1.0, size - count)
    }
}
