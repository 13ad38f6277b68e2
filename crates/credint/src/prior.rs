//! Priors as a request gives them.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

use credint_conjugate::Model;
use credint_core::Univariate;

use crate::error::{Error, ErrorKind, Result, Within};
use crate::grammar::distribution::Distribution;
use crate::method::Method;
use crate::names::{is_among, suggestion};
use crate::refuse;
use crate::report::PriorNote;
use crate::setting::{BY, EACH_ROW, PRIOR};
use crate::text::excerpt;
use crate::warning::Warning;

/// A prior that has more than this share outside the parameter's range was probably not meant so.
const MOST_CUT_OFF: f64 = 0.01;

/// A prior, which can be read from its name or its formula.
///
/// ```
/// # use credint::Prior;
/// assert!(matches!("Flat".parse()?, Prior::Flat));
/// assert!(matches!("beta(2, 8)".parse()?, Prior::Written(_)));
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Prior {
    /// Jeffreys' prior.
    Jeffreys,
    /// A constant density.
    Flat,
    /// The population that fits the groups best.
    Empirical,
    /// A population that is itself uncertain.
    Hierarchical,
    /// A formula. It is read once the model is known, since some have families of their own, such as `dirichlet`.
    Written(String),
    /// Any distribution, for a model with one parameter.
    Given(Distribution),
}

/// Each named prior's spellings, the usual one first.
const NAMED: [(&[&str], Prior); 4] = [
    (&["jeffreys", "jeffrey", "jeffreys'"], Prior::Jeffreys),
    (&["flat", "uniform"], Prior::Flat),
    (&["empirical"], Prior::Empirical),
    (&["hierarchical"], Prior::Hierarchical),
];

impl FromStr for Prior {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        if let Some((_, named)) = NAMED.into_iter().find(|(spellings, _)| is_among(text, spellings)) {
            return Ok(named);
        } else if !text.contains('(') {
            let hint = suggestion(text, NAMED.map(|(spellings, _)| spellings[0]));
            refuse!(UnknownName, "`{}` is neither a distribution nor a named prior; {hint}", excerpt(text));
        }
        Ok(Self::Written(text.into()))
    }
}

impl From<Distribution> for Prior {
    fn from(distribution: Distribution) -> Self {
        Self::Given(distribution)
    }
}

impl<D: Univariate + Send + Sync + 'static> From<D> for Prior {
    fn from(distribution: D) -> Self {
        Distribution::new(distribution).into()
    }
}

impl Display for Prior {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Jeffreys => f.write_str("jeffreys"),
            Self::Flat => f.write_str("flat"),
            Self::Empirical => f.write_str("empirical"),
            Self::Hierarchical => f.write_str("hierarchical"),
            Self::Written(text) => f.write_str(text),
            Self::Given(distribution) => distribution.fmt(f),
        }
    }
}

/// A prior of a model with one parameter.
pub(crate) struct Chosen<M: Model> {
    pub prior: credint_conjugate::Prior<M>,
    pub method: Method,
    pub note: PriorNote,
    pub warning: Option<Warning>,
}

pub(crate) fn cannot_pool() -> Error {
    let message = format!(
        "empirical and hierarchical priors are for the binomial and Poisson models, with {BY} or {EACH_ROW}"
    );
    Error::new(ErrorKind::Request, message)
}

impl Prior {
    /// The distribution of one number that it is, unless it has a name.
    pub(crate) fn distribution(&self) -> Result<Option<Distribution>> {
        match self {
            Self::Written(text) => text.parse::<Distribution>().map(Some).within(PRIOR),
            Self::Given(distribution) => Ok(Some(distribution.clone())),
            _ => Ok(None),
        }
    }

    /// The name in a sentence of Jeffreys' prior or the flat one.
    pub(crate) fn title(&self) -> &'static str {
        if matches!(self, Self::Flat) { "flat" } else { "Jeffreys" }
    }

    /// The note on Jeffreys' prior or the flat one where it is improper. `jeffreys` is the former's density in words.
    pub(crate) fn improper_note(&self, jeffreys: &str) -> PriorNote {
        let density = if matches!(self, Self::Flat) { "constant" } else { jeffreys };
        PriorNote::named(self.to_string(), format!("{} (improper, {density})", self.title()))
    }

    /// `jeffreys` is the density of Jeffreys' prior in words, for where it is improper.
    pub(crate) fn choose<M: Model>(&self, jeffreys: &str) -> Result<Chosen<M>> {
        let prior = match (self, self.distribution()?) {
            (_, Some(distribution)) => return Chosen::of(distribution).within(PRIOR),
            (Self::Jeffreys, _) => credint_conjugate::Prior::Jeffreys,
            (Self::Flat, _) => credint_conjugate::Prior::Flat,
            _ => return Err(cannot_pool()),
        };
        let note = match prior.distribution()? {
            Some(proper) => PriorNote::of(proper, Some(self.title())),
            None => self.improper_note(jeffreys),
        };
        Ok(Chosen { prior, method: Method::Exact, note, warning: None })
    }
}

impl<M: Model> Chosen<M> {
    fn of(distribution: Distribution) -> Result<Self> {
        let prior = credint_conjugate::Prior::from_distribution(distribution.inner.clone())?;
        let outside = 1.0 - prior.mass_in_range()?;
        let is_conjugate = !matches!(prior, credint_conjugate::Prior::Other(_));
        Ok(Self {
            prior,
            method: if is_conjugate { Method::Exact } else { Method::Quadrature },
            note: PriorNote::of(distribution.inner, None),
            warning: (outside > MOST_CUT_OFF).then_some(Warning::PriorCutOff(outside)),
        })
    }
}
