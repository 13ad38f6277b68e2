//! Any prior for a one-parameter model, and what follows from its posterior.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use credint_core::plumbing::special::ln_sum_exp;
use credint_core::plumbing::{Brief, Mesh, check, landmarks};
use credint_core::{
    Atoms, Error, Formula, LogDensity, Position, Result, SharedUnivariate, Tangent, Truncated, Univariate,
};

use crate::blend::Blend;
use crate::conjugate::{Conjugate, Update};
use crate::model::Model;

/// A prior for the parameter of the model `M`.
///
/// It prints as `jeffreys`, `flat` or its formula, which `{:#}` rounds.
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
#[derive(Debug, Clone)]
pub enum Prior<M: Model> {
    /// Jeffreys' prior, which is improper except for the binomial.
    Jeffreys,
    /// A constant density, which is improper except for the binomial.
    Flat,
    /// A member of the model's conjugate family.
    Conjugate(M::Family),
    /// A mixture of members of the conjugate family.
    Blend(Blend<M::Family>),
    /// Any other distribution, updated by quadrature. Only its part within the parameter's range counts.
    Other(SharedUnivariate),
}

/// A posterior for the parameter of the model `M`.
///
/// It prints as its formula, which `{:#}` rounds, or as its range if it has none.
///
/// ```
/// use credint_conjugate::{Prior, Trials};
///
/// let seen = Trials::new(8, 12)?;
/// let posterior = Prior::Flat.posterior(&seen)?;
/// assert_eq!(posterior.to_string(), "beta(9, 5)");
/// assert_eq!(posterior.predictive(&seen, 10.0)?.to_string(), "betabinomial(10, 9, 5)");
/// assert_eq!(posterior.into_distribution()?.mean()?, Some(9.0 / 14.0));
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub enum Posterior<M: Model> {
    /// A member of the model's conjugate family.
    Conjugate(M::Family),
    /// A mixture of members of the conjugate family.
    Blend(Blend<M::Family>),
    /// A distribution that was found numerically.
    Other(SharedUnivariate),
}

impl<M: Model> Prior<M> {
    /// Any distribution as a prior. The conjugate family and its mixtures are recognised, and get closed forms.
    ///
    /// # Errors
    /// Fails if the distribution has no mass in the parameter's range.
    pub fn from_distribution(distribution: SharedUnivariate) -> Result<Self> {
        let mut parts = Vec::new();
        if let Some(formula) = distribution.formula()
            && flatten::<M>(&formula, 1.0, &mut parts).is_some()
        {
            return Ok(match &parts[..] {
                [(_, only)] => Self::Conjugate(only.clone()),
                _ => Self::Blend(Blend::new(parts)?),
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

    /// The member of the conjugate family, if this is [`Self::Conjugate`].
    pub fn as_conjugate(&self) -> Option<&M::Family> {
        if let Self::Conjugate(prior) = self { Some(prior) } else { None }
    }

    /// The share of the prior that lies in the parameter's range.
    ///
    /// # Errors
    /// Fails if that probability cannot be computed.
    pub fn mass_in_range(&self) -> Result<f64> {
        let Self::Other(prior) = self else { return Ok(1.0) };
        prior.probability(Position::from(M::RANGE.lower).just_below(), M::RANGE.upper.into())
    }

    /// The prior as a distribution, or None if it is improper.
    ///
    /// # Errors
    /// Fails if a blend's components cannot be mixed.
    pub fn distribution(&self) -> Result<Option<SharedUnivariate>> {
        Ok(match self {
            Self::Jeffreys => M::jeffreys_prior().map(shared),
            Self::Flat => M::flat_prior().map(shared),
            Self::Conjugate(prior) => Some(shared(prior.clone())),
            Self::Blend(prior) => Some(mixture(prior)?),
            Self::Other(prior) => Some(prior.clone()),
        })
    }

    /// The prior truncated to the parameter's range, so that true values can be drawn from it. None if it is improper.
    ///
    /// # Errors
    /// Fails if the prior has no mass in the range.
    pub fn within_range(&self) -> Result<Option<SharedUnivariate>> {
        match self {
            Self::Other(prior) if self.mass_in_range()? < 1.0 => {
                Ok(Some(Arc::new(Truncated::new(prior.clone(), M::RANGE.lower, M::RANGE.upper)?)))
            }
            _ => self.distribution(),
        }
    }

    /// The posterior, given `data`.
    ///
    /// # Errors
    /// Fails if it is improper, or if the prior rules the data out.
    #[inline]
    pub fn posterior(&self, data: &M) -> Result<Posterior<M>> {
        Ok(match self {
            Self::Jeffreys => Posterior::Conjugate(data.under_jeffreys()?),
            Self::Flat => Posterior::Conjugate(data.under_flat()?),
            Self::Conjugate(prior) => Posterior::Conjugate(prior.posterior(data)?),
            Self::Blend(prior) => Posterior::Blend(prior.posterior(data)?),
            Self::Other(prior) => Posterior::Other(update_any(prior, data)?.posterior),
        })
    }

    /// The log of the data's marginal likelihood.
    ///
    /// # Errors
    /// Fails for an improper prior, which has none, or if the prior rules the data out.
    pub fn ln_evidence(&self, data: &M) -> Result<f64> {
        match self {
            Self::Jeffreys => M::jeffreys_prior().ok_or_else(no_evidence)?.ln_evidence(data),
            Self::Flat => M::flat_prior().ok_or_else(no_evidence)?.ln_evidence(data),
            Self::Conjugate(prior) => prior.ln_evidence(data),
            Self::Blend(prior) => prior.ln_evidence(data),
            Self::Other(prior) => Ok(update_any(prior, data)?.ln_evidence - self.mass_in_range()?.ln()),
        }
    }

    /// ln BF₁₀: the evidence for this prior against the hypothesis that the parameter is exactly `null`.
    ///
    /// # Errors
    /// Fails if the parameter cannot be `null`, and where [`Self::ln_evidence`] does.
    pub fn ln_bayes_factor(&self, data: &M, null: f64) -> Result<f64> {
        let is_in_range = (M::RANGE.lower..=M::RANGE.upper).contains(&null) && null.is_finite();
        check::that(is_in_range, "the null value", null, "one that the parameter can take")?;
        Ok(self.ln_evidence(data)? - data.ln_likelihood(null.into()).ln_density)
    }
}

impl<M: Model> Posterior<M> {
    /// The member of the conjugate family, if this is [`Self::Conjugate`].
    pub fn as_conjugate(&self) -> Option<&M::Family> {
        if let Self::Conjugate(posterior) = self { Some(posterior) } else { None }
    }

    /// The posterior as a distribution of the parameter, which can be summarised.
    ///
    /// # Errors
    /// Fails if a blend's components cannot be mixed.
    #[inline]
    pub fn into_distribution(self) -> Result<SharedUnivariate> {
        match self {
            Self::Conjugate(posterior) => Ok(Arc::new(posterior)),
            Self::Blend(posterior) => mixture(&posterior),
            Self::Other(posterior) => Ok(posterior),
        }
    }

    /// What will be observed next: successes in `size` trials, the count over exposure `size`, or the mean of
    /// `size` new values. `data` are those behind this posterior.
    ///
    /// # Errors
    /// Fails if no sample can have this size, or if an integral misses its tolerance.
    pub fn predictive(&self, data: &M, size: f64) -> Result<SharedUnivariate> {
        match self {
            Self::Conjugate(posterior) => data.predictive(posterior, size),
            Self::Blend(posterior) => posterior.mixture_of(|part| data.predictive(part, size)),
            Self::Other(posterior) => data.predictive_by_quadrature(posterior.clone(), size),
        }
    }
}

impl<M: Model> Display for Prior<M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Jeffreys => f.write_str("jeffreys"),
            Self::Flat => f.write_str("flat"),
            Self::Conjugate(prior) => write_distribution(prior, f),
            Self::Blend(prior) => prior.write_with(f, |part, f| write_distribution(part, f)),
            Self::Other(prior) => prior.fmt(f),
        }
    }
}

impl<M: Model> Display for Posterior<M> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Conjugate(posterior) => write_distribution(posterior, f),
            Self::Blend(posterior) => posterior.write_with(f, |part, f| write_distribution(part, f)),
            Self::Other(posterior) => posterior.fmt(f),
        }
    }
}

fn write_distribution(
    distribution: &(dyn Univariate + Send + Sync + 'static),
    f: &mut Formatter<'_>,
) -> fmt::Result {
    distribution.fmt(f)
}

fn shared(distribution: impl Univariate + Send + Sync + 'static) -> SharedUnivariate {
    Arc::new(distribution)
}

fn mixture(blend: &Blend<impl Univariate + Clone + Send + Sync + 'static>) -> Result<SharedUnivariate> {
    blend.mixture_of(|part| Ok(shared(part.clone())))
}

/// Appends a formula's members of the conjugate family, with their weights. None if it has anything else in it.
fn flatten<M: Model>(formula: &Formula, weight: f64, parts: &mut Vec<(f64, M::Family)>) -> Option<()> {
    match formula {
        Formula::Family(family, parameters) => parts.push((weight, M::recognise(family, parameters)?)),
        Formula::Mixture(inner) => {
            for (share, part) in inner {
                flatten::<M>(part, weight * share, parts)?;
            }
        }
        _ => return None,
    }
    Some(())
}

fn no_evidence() -> Error {
    Error::Improper(
        "this prior is improper, so it has no evidence and no Bayes factor; give a proper prior".into(),
    )
}

fn ruled_out() -> Error {
    Error::Impossible("the prior rules these data out: it has no mass where their likelihood is".into())
}

/// Prior times likelihood, normalised. The evidence takes no account of the prior's mass outside the range.
fn update_any<M: Model>(prior: &SharedUnivariate, data: &M) -> Result<Update<SharedUnivariate>> {
    if prior.support().is_continuous() { update_density(prior, data) } else { update_list(prior, data) }
}

fn update_list<M: Model>(prior: &SharedUnivariate, data: &M) -> Result<Update<SharedUnivariate>> {
    let in_logs = |(x, weight): (f64, f64)| (x, weight.ln() + data.ln_likelihood(x.into()).ln_density);
    let mut atoms: Vec<(f64, f64)> = Atoms::list(prior)?.into_iter().map(in_logs).collect();
    atoms.retain(|(_, ln_weight)| ln_weight.is_finite());
    let ln_evidence = ln_sum_exp(atoms.iter().map(|&(_, ln_weight)| ln_weight));
    if !ln_evidence.is_finite() {
        return Err(ruled_out());
    }
    let normalised = atoms.into_iter().map(|(x, ln_weight)| (x, (ln_weight - ln_evidence).exp()));
    Ok(Update { posterior: Arc::new(Atoms::new(normalised.collect())?), ln_evidence })
}

/// Both factors bring their landmarks, so neither is missed however narrow it is or however far from the other.
fn update_density<M: Model>(prior: &SharedUnivariate, data: &M) -> Result<Update<SharedUnivariate>> {
    let support = prior.support();
    let possible = data.possible_range();
    let (lower, upper) = (support.lower.max(possible.lower), support.upper.min(possible.upper));
    if lower >= upper {
        return Err(ruled_out());
    }
    let marks = landmarks::pool([prior.landmarks(), data.landmarks()]);
    let mesh = Mesh::new(lower, upper, prior.breaks().into_iter().map(Position::from), marks).graded();
    let prior = prior.clone();
    let data = data.clone();
    let posterior = LogDensity::on_mesh(mesh, move |x| product(prior.tangent(x), data.ln_likelihood(x)))?;
    let ln_evidence = posterior.ln_normaliser();
    Ok(Update { posterior: Arc::new(posterior), ln_evidence })
}

fn product(first: Tangent, second: Tangent) -> Tangent {
    Tangent { ln_density: first.ln_density + second.ln_density, slope: first.slope + second.slope }
}
