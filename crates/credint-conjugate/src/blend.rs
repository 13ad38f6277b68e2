//! Mixtures of conjugate priors.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use credint_core::plumbing::special::ln_sum_exp;
use credint_core::plumbing::{Brief, check};
use credint_core::simulate::Rng;
use credint_core::{Atoms, Error, Mixture, Result, SharedUnivariate, Univariate};

use crate::conjugate::Conjugate;

/// Weights are kept as logs, so any further digits of one are rounding.
const WEIGHT_DIGITS: usize = 15;
/// With `{:#}` a weight has as many digits as in a rounded formula.
const ROUNDED_WEIGHT_DIGITS: usize = 6;
const NO_WEIGHT: &str = "no component of the mixture has any weight";

/// A mixture of conjugate priors, which is conjugate too: each weight is multiplied by its component's evidence.
///
/// It prints as `0.3*A + 0.7*B`, and `{:#}` rounds the weights.
///
/// ```
/// # use credint_conjugate::credint_core::Beta;
/// use credint_conjugate::{Blend, Conjugate, Trials};
///
/// let fair_or_biased = Blend::new([(0.9, Beta::new(50.0, 50.0)?), (0.1, Beta::new(1.0, 1.0)?)])?;
/// let posterior = fair_or_biased.posterior(&Trials::new(19, 20)?)?;
/// let weights: Vec<f64> = posterior.weights().collect();
/// assert!(weights[1] > 0.95);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Blend<P> {
    /// There is at least one, and their weights sum to 1.
    parts: Vec<Weighted<P>>,
}

/// A component of a mixture.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Weighted<P> {
    pub ln_weight: f64,
    pub component: P,
}

impl<P> Blend<P> {
    /// The mixture of these weights and components. Weights are rescaled to sum to 1, and zeros are dropped.
    ///
    /// # Errors
    /// Fails on a negative weight, or if none is positive.
    pub fn new(parts: impl IntoIterator<Item = (f64, P)>) -> Result<Self> {
        let in_logs = |(weight, component)| {
            Ok(Weighted { ln_weight: check::non_negative("a weight", weight)?.ln(), component })
        };
        Self::normalised(parts.into_iter().map(in_logs).collect::<Result<_>>()?)
            .ok_or_else(|| Error::Mismatch(NO_WEIGHT.into()))
    }

    /// None if no component has any weight.
    pub(crate) fn normalised(mut parts: Vec<Weighted<P>>) -> Option<Self> {
        let ln_total = ln_sum_exp(parts.iter().map(|part| part.ln_weight));
        if !ln_total.is_finite() {
            return None;
        }
        parts.retain(|part| part.ln_weight > f64::NEG_INFINITY);
        for part in &mut parts {
            part.ln_weight -= ln_total;
        }
        Some(Self { parts })
    }

    /// Each weight and its component.
    pub fn parts(&self) -> impl Iterator<Item = (f64, &P)> {
        self.weights().zip(self.components())
    }

    /// The components' weights, which sum to 1.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = f64> {
        self.parts.iter().map(|part| part.ln_weight.exp())
    }

    /// The components, in the order of their weights in [`Self::weights`].
    pub fn components(&self) -> impl ExactSizeIterator<Item = &P> {
        self.parts.iter().map(|part| &part.component)
    }

    /// The mixture of a distribution taken from each component, such as a marginal or a predictive.
    ///
    /// # Errors
    /// Fails if `of` does, or unless its distributions are all continuous or all counts.
    pub fn mixture_of(&self, of: impl Fn(&P) -> Result<SharedUnivariate>) -> Result<SharedUnivariate> {
        if let Some(only) = self.only() {
            return of(only);
        }
        let parts = self.parts.iter().map(|part| Ok((part.ln_weight, of(&part.component)?)));
        Ok(Arc::new(Mixture::from_ln_weights(parts.collect::<Result<_>>()?)?))
    }

    pub(crate) fn weighted(&self) -> &[Weighted<P>] {
        &self.parts
    }

    pub(crate) fn only(&self) -> Option<&P> {
        if let [only] = &self.parts[..] { Some(&only.component) } else { None }
    }

    /// The same weights on something made from each component.
    pub(crate) fn try_map<Q>(&self, of: impl Fn(&P) -> Result<Q>) -> Result<Blend<Q>> {
        let mapped =
            |part: &Weighted<P>| Ok(Weighted { ln_weight: part.ln_weight, component: of(&part.component)? });
        Ok(Blend { parts: self.parts.iter().map(mapped).collect::<Result<_>>()? })
    }

    pub(crate) fn picker(&self) -> Result<Picker<'_, P>> {
        let positions = self.weights().enumerate().map(|(i, weight)| (i as f64, weight));
        Ok(Picker { blend: self, positions: Atoms::new(positions.collect())? })
    }

    /// Writes the mixture, with each component as `write` does.
    pub(crate) fn write_with(
        &self,
        f: &mut Formatter<'_>,
        write: impl Fn(&P, &mut Formatter<'_>) -> fmt::Result,
    ) -> fmt::Result {
        if let Some(only) = self.only() {
            return write(only, f);
        }
        let digits = if f.alternate() { ROUNDED_WEIGHT_DIGITS } else { WEIGHT_DIGITS };
        for (i, (weight, component)) in self.parts().enumerate() {
            let separator = if i == 0 { "" } else { " + " };
            write!(f, "{separator}{:.digits$}*", Brief(weight))?;
            write(component, f)?;
        }
        Ok(())
    }
}

/// Chooses a blend's components at random, by weight.
pub(crate) struct Picker<'a, P> {
    blend: &'a Blend<P>,
    positions: Atoms,
}

impl<'a, P> Picker<'a, P> {
    pub fn pick(&self, generator: &mut dyn Rng) -> Result<&'a P> {
        Ok(&self.blend.parts[self.positions.draw(generator)? as usize].component)
    }
}

impl<P> From<P> for Blend<P> {
    fn from(only: P) -> Self {
        Self { parts: vec![Weighted { ln_weight: 0.0, component: only }] }
    }
}

impl<P: Display> Display for Blend<P> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_with(f, |component, f| {
            let text = if f.alternate() { format!("{component:#}") } else { component.to_string() };
            // A weight applies to the whole of a component that is itself a mixture.
            let is_nested = self.only().is_none() && text.contains(" + ");
            if is_nested { write!(f, "({text})") } else { f.write_str(&text) }
        })
    }
}

impl<Data, P: Conjugate<Data>> Conjugate<Data> for Blend<P> {
    fn posterior(&self, data: &Data) -> Result<Self> {
        if let Some(only) = self.only() {
            return Ok(only.posterior(data)?.into());
        }
        let updated = |part: &Weighted<P>| {
            let update = part.component.update(data)?;
            Ok(Weighted { ln_weight: part.ln_weight + update.ln_evidence, component: update.posterior })
        };
        Self::normalised(self.parts.iter().map(updated).collect::<Result<_>>()?)
            .ok_or_else(|| Error::Impossible(NO_WEIGHT.into()))
    }

    fn ln_evidence(&self, data: &Data) -> Result<f64> {
        let terms = self.parts.iter().map(|part| Ok(part.ln_weight + part.component.ln_evidence(data)?));
        Ok(ln_sum_exp(terms.collect::<Result<Vec<f64>>>()?.into_iter()))
    }
}
