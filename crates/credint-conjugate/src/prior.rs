//! Any prior for a one-parameter model, and what follows from its posterior.

use std::sync::Arc;

use credint_core::plumbing::special::ln_sum_exp;
use credint_core::plumbing::{Brief, Mesh, landmarks};
use credint_core::{
    Atoms, Error, Formula, LogDensity, Position, Result, SharedUnivariate, Tangent, Truncated, Univariate,
};

use crate::{Blend, Conjugate, Model};

/// A prior for the parameter of the model `M`.
///
/// ```
/// # use std::sync::Arc;
/// # use credint_conjugate::credint_core::{Mass, StudentT, Univariate};
/// # use credint_conjugate::{KnownSd, Prior, Sample};
/// // A Cauchy prior that conflicts with the data leaves two modes.
/// let prior = Prior::from_distribution(Arc::new(StudentT::new(1.0, 0.0, 0.05)?))?;
/// let posterior = prior.posterior(&KnownSd::new(Sample::one(3.5)?, 1.0)?)?.into_distribution()?;
/// assert_eq!(posterior.hpd(Mass::new(0.8)?)?.pieces().len(), 2);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Clone)]
pub enum Prior<M: Model> {
    /// Jeffreys' prior, which is improper except for the binomial.
    Jeffreys,
    /// A constant density, which is improper except for the binomial.
    Flat,
    /// The conjugate family.
    Conjugate(M::Family),
    /// A mixture of that family.
    Blend(Blend<M::Family>),
    /// Anything else, updated by quadrature. Only its part within the parameter's range counts.
    Other(SharedUnivariate),
}

/// A posterior for the parameter of the model `M`.
#[derive(Clone)]
pub enum Posterior<M: Model> {
    /// In the conjugate family.
    Conjugate(M::Family),
    /// A mixture of that family.
    Blend(Blend<M::Family>),
    /// Found numerically.
    Other(SharedUnivariate),
}

impl<M: Model> Prior<M> {
    /// Recognises the conjugate family and its mixtures, so that they get closed forms.
    ///
    /// Fails if the distribution has no mass in the parameter's range.
    pub fn from_distribution(distribution: SharedUnivariate) -> Result<Self> {
        fn flatten<M: Model>(
            formula: &Formula,
            weight: f64,
            parts: &mut Vec<(f64, M::Family)>,
        ) -> Option<()> {
            match formula {
                Formula::Family(family, parameters) => {
                    parts.push((weight, M::recognise(family, parameters)?))
                }
                Formula::Mixture(inner) => {
                    inner.iter().try_for_each(|(share, part)| flatten::<M>(part, weight * share, parts))?
                }
                _ => return None,
            }
            Some(())
        }
        let mut parts = Vec::new();
        if distribution.formula().and_then(|formula| flatten::<M>(&formula, 1.0, &mut parts)).is_some() {
            return Ok(if parts.len() == 1 {
                Self::Conjugate(parts.remove(0).1)
            } else {
                Self::Blend(Blend::new(parts)?)
            });
        }
        let prior = Self::Other(distribution);
        if prior.mass_in_range()? > 0.0 {
            return Ok(prior);
        }
        let (lower, upper) = (Brief(M::RANGE.lower), Brief(M::RANGE.upper));
        Err(Error::Impossible(format!(
            "the prior has no mass from {lower} to {upper}, where the parameter lies"
        )))
    }

    /// The share of the prior that lies in the parameter's range.
    pub fn mass_in_range(&self) -> Result<f64> {
        match self {
            Self::Other(prior) => {
                prior.probability(Position::from(M::RANGE.lower).just_below(), M::RANGE.upper.into())
            }
            _ => Ok(1.0),
        }
    }

    /// The prior as a distribution, unless it is improper.
    pub fn distribution(&self) -> Result<Option<SharedUnivariate>> {
        match self {
            Self::Jeffreys | Self::Flat => {
                self.proper_default().map_or(Ok(None), |prior| Self::Conjugate(prior).distribution())
            }
            Self::Conjugate(prior) => Ok(Some(Arc::new(prior.clone()))),
            Self::Blend(prior) => Posterior::<M>::Blend(prior.clone()).into_distribution().map(Some),
            Self::Other(prior) => Ok(Some(prior.clone())),
        }
    }

    /// The same, truncated to the parameter's range, so that true values can be drawn from it.
    pub fn within_range(&self) -> Result<Option<SharedUnivariate>> {
        match self {
            Self::Other(prior) if self.mass_in_range()? < 1.0 => {
                Ok(Some(Arc::new(Truncated::new(prior.clone(), M::RANGE.lower, M::RANGE.upper)?)))
            }
            _ => self.distribution(),
        }
    }

    fn proper_default(&self) -> Option<M::Family> {
        M::proper_defaults().map(|[jeffreys, flat]| if matches!(self, Self::Flat) { flat } else { jeffreys })
    }

    /// The posterior. Fails if it is improper, or if the prior rules the data out.
    #[inline]
    pub fn posterior(&self, data: &M) -> Result<Posterior<M>> {
        Ok(match self {
            Self::Jeffreys => Posterior::Conjugate(data.under_jeffreys()?),
            Self::Flat => Posterior::Conjugate(data.under_flat()?),
            Self::Conjugate(prior) => Posterior::Conjugate(prior.posterior(data)?),
            Self::Blend(prior) => Posterior::Blend(prior.posterior(data)?),
            Self::Other(prior) => Posterior::Other(by_quadrature(prior, data)?.0),
        })
    }

    /// The log of the data's marginal likelihood. Fails for an improper prior, which has none.
    pub fn ln_evidence(&self, data: &M) -> Result<f64> {
        match self {
            Self::Jeffreys | Self::Flat => match self.proper_default() {
                Some(prior) => prior.ln_evidence(data),
                None => Err(improper_has_no_evidence()),
            },
            Self::Conjugate(prior) => prior.ln_evidence(data),
            Self::Blend(prior) => prior.ln_evidence(data),
            Self::Other(prior) => Ok(by_quadrature(prior, data)?.1 - self.mass_in_range()?.ln()),
        }
    }

    /// ln BF₁₀: the evidence for this prior against the hypothesis that the parameter is exactly `null`.
    pub fn ln_bayes_factor(&self, data: &M, null: f64) -> Result<f64> {
        let in_range = (M::RANGE.lower..=M::RANGE.upper).contains(&null) && null.is_finite();
        credint_core::plumbing::check::that(
            in_range,
            "the null value",
            null,
            "one that the parameter can take",
        )?;
        Ok(self.ln_evidence(data)? - data.ln_likelihood(null.into()).ln_density)
    }
}

fn improper_has_no_evidence() -> Error {
    Error::Improper(
        "this prior is improper, so it has no evidence and no Bayes factor; give a proper prior".into(),
    )
}

impl<M: Model> Posterior<M> {
    /// The posterior of the parameter.
    #[inline]
    pub fn into_distribution(self) -> Result<SharedUnivariate> {
        match self {
            Self::Conjugate(posterior) => Ok(Arc::new(posterior)),
            Self::Blend(posterior) => posterior.mixture_of(|part| Ok(Arc::new(part.clone()))),
            Self::Other(posterior) => Ok(posterior),
        }
    }

    /// What will be observed next: successes in `size` trials, the count over exposure `size`, or the mean of
    /// `size` new values. `data` are those behind this posterior.
    pub fn predictive(&self, data: &M, size: f64) -> Result<SharedUnivariate> {
        match self {
            Self::Conjugate(posterior) => data.predictive(posterior, size),
            Self::Blend(posterior) => posterior.mixture_of(|part| data.predictive(part, size)),
            Self::Other(posterior) => data.predictive_by_quadrature(posterior.clone(), size),
        }
    }
}

/// Prior times likelihood, normalised, and the log of its integral.
///
/// Both factors bring their landmarks, so neither is missed however narrow it is or however far from the other.
fn by_quadrature<M: Model>(prior: &SharedUnivariate, data: &M) -> Result<(SharedUnivariate, f64)> {
    let impossible = || {
        Error::Impossible("the prior rules these data out: it has no mass where their likelihood is".into())
    };
    let (support, range) = (prior.support(), data.possible_range());
    if !support.is_continuous() {
        let in_logs = |(x, weight): (f64, f64)| (x, weight.ln() + data.ln_likelihood(x.into()).ln_density);
        let atoms: Vec<(f64, f64)> =
            Atoms::list(prior)?.into_iter().map(in_logs).filter(|atom| atom.1.is_finite()).collect();
        let total = Some(ln_sum_exp(atoms.iter().map(|atom| atom.1)))
            .filter(|total| total.is_finite())
            .ok_or_else(impossible)?;
        return Ok((
            Arc::new(Atoms::new(atoms.into_iter().map(|(x, ln)| (x, (ln - total).exp())).collect())?),
            total,
        ));
    }
    let (lower, upper) = (support.lower.max(range.lower), support.upper.min(range.upper));
    if lower >= upper {
        return Err(impossible());
    }
    let marks = landmarks::pool([prior.landmarks(), data.landmarks()]);
    let mesh = Mesh::new(lower, upper, prior.breaks().into_iter().map(Position::from), marks).graded();
    let (prior, data) = (prior.clone(), data.clone());
    let posterior = LogDensity::on_mesh(mesh, move |x| {
        let (prior, likelihood) = (prior.tangent(x), data.ln_likelihood(x));
        Tangent {
            ln_density: prior.ln_density + likelihood.ln_density,
            slope: prior.slope + likelihood.slope,
        }
    })?;
    let ln_evidence = posterior.ln_normaliser();
    Ok((Arc::new(posterior), ln_evidence))
}
