use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::plumbing::special::{ln_gamma, times_ln};
use credint_core::{
    BetaPrime, Gamma, Operation, Position, Result, SharedUnivariate, Signature, Support, Tangent, Univariate,
    combine,
};

use super::one_parameter::Model;
use super::shared::{improper, ln_evidence_of_gamma, new_values, recognise_gamma};
use crate::conjugate::{Conjugate, Statistic};

/// Times to an event, some of them censored: the data of the exponential model, whose parameter is the rate.
///
/// They update a [`Gamma`], and the evidence is the density of the times.
///
/// ```
/// use credint_conjugate::{Lifetimes, Prior, Statistic};
///
/// // One part failed after 30 days, and another still ran after 50.
/// let mut parts = Lifetimes::new(1.0, 30.0)?;
/// parts.merge(&Lifetimes::new(0.0, 50.0)?);
/// assert_eq!(Prior::Flat.posterior(&parts)?.to_string(), "gamma(2, rate=80)");
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Lifetimes {
    events: f64,
    time: f64,
}

impl Lifetimes {
    /// This many events in a total `time`. A censored time has no event.
    ///
    /// # Errors
    /// Fails unless both are zero or more, and `events` is whole.
    pub fn new(events: f64, time: f64) -> Result<Self> {
        Ok(Self {
            events: check::count("the number of events", events)?,
            time: check::non_negative("a time", time)?,
        })
    }

    /// The number of times that ended in an event.
    pub fn events(&self) -> f64 {
        self.events
    }

    /// The sum of all the times, censored or not.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The number of events and the total time.
    pub fn totals(&self) -> (f64, f64) {
        (self.events, self.time)
    }
}

impl Statistic for Lifetimes {
    fn merge(&mut self, other: &Self) {
        self.events += other.events;
        self.time += other.time;
    }
}

impl Conjugate<Lifetimes> for Gamma {
    fn posterior(&self, data: &Lifetimes) -> Result<Self> {
        Gamma::new(self.shape() + data.events, self.rate() + data.time)
    }

    fn ln_evidence(&self, data: &Lifetimes) -> Result<f64> {
        Ok(ln_evidence_of_gamma(self, &self.posterior(data)?, data))
    }
}

impl Model for Lifetimes {
    type Family = Gamma;

    const RANGE: Support = Support::POSITIVE;

    fn ln_likelihood(&self, rate: Position) -> Tangent {
        // The posterior under a flat prior is the likelihood over its integral. With no time, that is a plain power.
        let Ok(scaled) = self.under_flat() else {
            let ln_density = times_ln(self.events, rate.ln());
            return Tangent { ln_density, slope: self.events / rate.get() };
        };
        let tangent = scaled.tangent(rate);
        Tangent {
            ln_density: tangent.ln_density + ln_gamma(scaled.shape()) - scaled.shape() * self.time.ln(),
            ..tangent
        }
    }

    fn under_flat(&self) -> Result<Gamma> {
        if self.time > 0.0 {
            Gamma::new(self.events + 1.0, self.time)
        } else {
            Err(improper("it needs a time above zero"))
        }
    }

    fn under_jeffreys(&self) -> Result<Gamma> {
        if self.events == 0.0 {
            return Err(improper("every time is censored, so it needs an event, the flat prior"));
        }
        Gamma::new(self.events, self.under_flat()?.rate())
    }

    fn recognise(family: &Signature, parameters: &[f64]) -> Option<Gamma> {
        recognise_gamma(family, parameters)
    }

    fn predictive(&self, posterior: &Gamma, size: f64) -> Result<SharedUnivariate> {
        Ok(Arc::new(BetaPrime::with_scale(new_values(size)?, posterior.shape(), posterior.rate() / size)?))
    }

    fn predictive_by_quadrature(&self, posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate> {
        combine(Arc::new(Gamma::new(new_values(size)?, size)?), Operation::Ratio, posterior)
    }
}
