//! Bayes' rule where the posterior stays in the prior's family.

use credint_core::plumbing::check;
use credint_core::plumbing::special::ln_sum_exp;
use credint_core::simulate::Generator;
use credint_core::{Error, Mixture, Result, SharedUnivariate, Uniform, Univariate};

/// A posterior, and how well the prior predicted the data.
#[derive(Debug, Clone, PartialEq)]
pub struct Update<P> {
    /// The posterior.
    pub posterior: P,
    /// The log of the data's marginal likelihood. Each data type says what it is the probability of.
    pub ln_evidence: f64,
}

/// A prior whose posterior, given `Data`, is of the same type.
pub trait Conjugate<Data>: Sized {
    /// The posterior alone, which is cheaper than a full update.
    fn posterior(&self, data: &Data) -> Result<Self>;

    /// The log of the data's marginal likelihood.
    fn ln_evidence(&self, data: &Data) -> Result<f64>;

    /// The posterior and the evidence.
    fn update(&self, data: &Data) -> Result<Update<Self>> {
        Ok(Update { posterior: self.posterior(data)?, ln_evidence: self.ln_evidence(data)? })
    }
}

/// A sufficient statistic, which absorbs others in any order.
pub trait Statistic: Clone + Send + Sync + 'static {
    /// Adds the observations behind `other`.
    fn merge(&mut self, other: &Self);

    /// How many times more variable the merged observations are than the model allows, where that is beyond doubt.
    fn overdispersion(&self) -> Option<f64> {
        None
    }
}

/// A mixture of conjugate priors, which is conjugate too: each weight is multiplied by its component's evidence.
#[derive(Debug, Clone, PartialEq)]
pub struct Blend<P> {
    /// Log weights that sum to one, and their components.
    parts: Vec<(f64, P)>,
}

impl<P> Blend<P> {
    /// Weights are rescaled to sum to 1. Fails on a negative weight, or if none is positive.
    pub fn new(parts: impl IntoIterator<Item = (f64, P)>) -> Result<Self> {
        let in_logs =
            parts.into_iter().map(|(weight, part)| Ok((check::non_negative("a weight", weight)?.ln(), part)));
        Self::normalised(in_logs.collect::<Result<_>>()?)
    }

    fn normalised(mut parts: Vec<(f64, P)>) -> Result<Self> {
        let total = ln_sum_exp(parts.iter().map(|part| part.0));
        if !total.is_finite() {
            return Err(Error::Impossible("no component of the mixture has any weight".into()));
        }
        parts.retain(|part| part.0 > f64::NEG_INFINITY);
        parts.iter_mut().for_each(|part| part.0 -= total);
        Ok(Self { parts })
    }

    /// Each weight and its component.
    pub fn parts(&self) -> impl Iterator<Item = (f64, &P)> {
        self.parts.iter().map(|(ln_weight, part)| (ln_weight.exp(), part))
    }

    /// The mixture of a distribution taken from each component, such as a marginal or a predictive.
    pub fn mixture_of(&self, of: impl Fn(&P) -> Result<SharedUnivariate>) -> Result<SharedUnivariate> {
        if let Some(only) = self.only() {
            return of(only);
        }
        let parts = self.parts.iter().map(|(ln_weight, part)| Ok((*ln_weight, of(part)?)));
        Ok(std::sync::Arc::new(Mixture::from_ln_weights(parts.collect::<Result<_>>()?)?))
    }

    pub(crate) fn only(&self) -> Option<&P> {
        if let [(_, only)] = &self.parts[..] { Some(only) } else { None }
    }

    /// A component, chosen at random by weight.
    pub(crate) fn pick(&self, generator: &mut Generator) -> Result<&P> {
        let mut left = Uniform::new(0.0, 1.0)?.draw(generator)?;
        let chosen = self.parts().find(|(weight, _)| {
            left -= weight;
            left < 0.0
        });
        Ok(chosen.map_or(&self.parts[0].1, |(_, part)| part))
    }
}

impl<P> From<P> for Blend<P> {
    fn from(only: P) -> Self {
        Self { parts: vec![(0.0, only)] }
    }
}

impl<Data, P: Conjugate<Data>> Conjugate<Data> for Blend<P> {
    fn posterior(&self, data: &Data) -> Result<Self> {
        if let Some(only) = self.only() {
            return Ok(only.posterior(data)?.into());
        }
        let update = |(ln_weight, part): &(f64, P)| {
            part.update(data).map(|update| (ln_weight + update.ln_evidence, update.posterior))
        };
        Self::normalised(self.parts.iter().map(update).collect::<Result<_>>()?)
    }

    fn ln_evidence(&self, data: &Data) -> Result<f64> {
        let terms = self.parts.iter().map(|(ln_weight, part)| Ok(ln_weight + part.ln_evidence(data)?));
        Ok(ln_sum_exp(terms.collect::<Result<Vec<f64>>>()?.into_iter()))
    }
}
