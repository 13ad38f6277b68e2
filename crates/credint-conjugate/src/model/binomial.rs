use std::sync::Arc;

use credint_core::plumbing::{Brief, check};
use credint_core::{
    Beta, BetaBinomial, Binomial, Error, Position, Result, SharedUnivariate, Signature, Support, Tangent,
    Uniform, Univariate,
};

use super::{CountModel, Model, Scatter};
use crate::predictive::CountToCome;
use crate::{Conjugate, Statistic};

/// Successes in trials. The evidence is the probability of their total.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trials {
    successes: f64,
    trials: f64,
    scatter: Scatter,
}

impl Trials {
    /// Fails if there are more successes than trials.
    pub fn new(successes: u64, trials: u64) -> Result<Self> {
        Self::from_count(successes as f64, trials as f64)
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
        let tangent = self.under_flat().map_or(Tangent::OUTSIDE, |scaled| scaled.tangent(p));
        Tangent { ln_density: tangent.ln_density - self.trials.ln_1p(), ..tangent }
    }

    fn under_flat(&self) -> Result<Beta> {
        self.added_to(1.0, 1.0)
    }

    fn under_jeffreys(&self) -> Result<Beta> {
        self.added_to(0.5, 0.5)
    }

    fn proper_defaults() -> Option<[Beta; 2]> {
        Some([Beta::new(0.5, 0.5).ok()?, Beta::new(1.0, 1.0).ok()?])
    }

    fn recognise(family: &Signature, parameters: &[f64]) -> Option<Beta> {
        match (family, parameters) {
            (Beta::SIGNATURE, &[a, b]) => Beta::new(a, b).ok(),
            (Uniform::SIGNATURE, [0.0, 1.0]) => Beta::new(1.0, 1.0).ok(),
            _ => None,
        }
    }

    fn predictive(&self, posterior: &Beta, size: f64) -> Result<SharedUnivariate> {
        Ok(Arc::new(BetaBinomial::new(
            check::count("the number of new trials", size)?,
            posterior.a(),
            posterior.b(),
        )?))
    }

    fn predictive_by_quadrature(&self, posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate> {
        CountToCome::<Self>::shared(posterior, check::count("the number of new trials", size)?)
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

    #[inline(always)]
    fn from_amount(successes: f64, trials: f64) -> Self {
        Self { successes, trials, scatter: Scatter::of(successes, trials) }
    }

    fn totals(&self) -> (f64, f64) {
        (self.successes, self.trials)
    }

    fn count_given(p: f64, size: f64) -> Result<SharedUnivariate> {
        Ok(Arc::new(Binomial::new(size, p)?))
    }

    fn unit_variance(p: f64) -> f64 {
        p * (1.0 - p)
    }

    fn threshold(count: f64, size: f64) -> Result<Beta> {
        Beta::new(count + 1.0, size - count)
    }
}
