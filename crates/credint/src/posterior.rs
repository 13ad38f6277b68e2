//! What every source makes and every question takes.

use std::sync::Arc;

use credint_core::SharedUnivariate;
use credint_core::simulate::Seed;
use credint_decide::Arm;

use crate::error::{Error, ErrorKind, Result};
use crate::grammar::term::Term;
use crate::method::Method;
use crate::part::Part;
use crate::sampled::Sampled;
use crate::text::excerpt;

/// What expressions call a posterior that has no name, and what a report calls it unless its part names it.
pub(crate) const UNNAMED: &str = "x";

#[derive(Clone)]
pub(crate) struct Posterior {
    /// Without its part. It is empty for the only posterior of a part, if that was given no name.
    pub name: String,
    pub part: Part,
    pub body: Body,
    pub method: Method,
    pub role: Role,
    pub link: Link,
    /// The position of its prior among the source's.
    pub prior: Option<usize>,
    pub origin: Option<Box<Origin>>,
    /// What a comparison found of it. Names need not be distinct, so this cannot be looked up by one.
    pub standing: Option<Box<Arm>>,
}

#[derive(Clone)]
pub(crate) enum Body {
    /// Under [`Method::Simulation`], the distribution to draw from.
    Distribution(SharedUnivariate),
    Draws(Box<Sampled>),
    /// Only the mode is known, as for the lasso.
    Mode(f64),
    /// There is none, for this reason. The other rows are still answered.
    Missing(Error),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Shown, and an arm of a comparison.
    Main,
    /// Shown but not compared, like the sd beside a mean.
    Secondary,
    /// Read only because an expression names it.
    Hidden,
}

/// The joint posterior of several quantities, which are its members.
///
/// A row holds one member's margin, and keeps the fit, so that a question about several sees their dependence.
pub(crate) trait Fit: Send + Sync {
    fn marginal(&self, member: usize) -> Result<SharedUnivariate>;

    /// A column of `count` draws for each member. It depends only on the member and the seed, so that columns from
    /// separate calls line up.
    fn draws(&self, members: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>>;
}

/// Posteriors of different streams are independent. The stream also seeds their draws.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Stream(pub usize);

impl Stream {
    /// A stream of its own under each of several priors, and this one if there is only one prior.
    pub fn under_prior(self, prior: usize, priors: usize) -> Self {
        Self(self.0 * priors + prior)
    }
}

/// How a posterior is drawn together with others.
#[derive(Clone)]
pub(crate) struct Link {
    pub stream: Stream,
    pub member: Option<Member>,
    pub transform: Option<Transformation>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub fit: Arc<dyn Fit>,
    pub index: usize,
}

/// A function that a posterior's draws still need, since they come from the distribution before it.
#[derive(Clone)]
pub(crate) struct Transformation {
    pub term: Arc<Term>,
    pub base: SharedUnivariate,
}

/// What an update knows beyond the posterior.
#[derive(Clone, Default)]
pub(crate) struct Origin {
    pub data: Option<String>,
    /// Scaled to be a density.
    pub likelihood: Option<SharedUnivariate>,
    pub ln_bayes_factor: Option<Result<f64>>,
}

impl From<Result<SharedUnivariate>> for Body {
    #[inline]
    fn from(distribution: Result<SharedUnivariate>) -> Self {
        distribution.map_or_else(Self::Missing, Self::Distribution)
    }
}

impl Posterior {
    #[inline]
    pub fn new(name: String, body: Body, method: Method, stream: Stream) -> Self {
        let link = Link { stream, member: None, transform: None };
        Self {
            name,
            part: Part::default(),
            body,
            method,
            role: Role::Main,
            link,
            prior: None,
            origin: None,
            standing: None,
        }
    }

    /// Stands for one that cannot be had, with no name yet.
    pub fn missing(reason: Error, stream: Stream) -> Self {
        Self::new(String::new(), Body::Missing(reason), Method::Exact, stream)
    }

    /// One member of a fit, with no name yet.
    pub fn member_of(fit: &Arc<dyn Fit>, index: usize, method: Method, stream: Stream) -> Self {
        let mut posterior = Self::new(String::new(), fit.marginal(index).into(), method, stream);
        posterior.link.member = Some(Member { fit: fit.clone(), index });
        posterior
    }

    /// What expressions call it.
    pub fn bare_name(&self) -> &str {
        if self.name.is_empty() { UNNAMED } else { &self.name }
    }

    /// What a report calls it.
    pub fn full_name(&self) -> String {
        if self.name.is_empty() && !self.part.is_whole() {
            self.part.to_string()
        } else {
            self.part.qualify(self.bare_name())
        }
    }

    /// The distribution, if its answers are exact.
    #[inline]
    pub fn exact(&self) -> Option<&SharedUnivariate> {
        match &self.body {
            Body::Distribution(distribution) if self.method.is_exact() => Some(distribution),
            _ => None,
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self.body, Body::Missing(_))
    }

    /// Fails, with the reason, for a question that cannot do without this posterior if it is missing.
    pub fn check_present(&self) -> Result<()> {
        if let Body::Missing(error) = &self.body { Err(self.blame(error.clone())) } else { Ok(()) }
    }

    /// Whether it is a run's only posterior, and was given no name.
    #[inline]
    pub fn is_unnamed(&self) -> bool {
        self.name.is_empty() && self.part.is_whole()
    }

    /// Says that an error is about this posterior, if it has a name.
    pub fn blame(&self, error: Error) -> Error {
        if self.is_unnamed() { error } else { error.within(format_args!("`{}`", excerpt(&self.full_name()))) }
    }
}

pub(crate) fn only_a_mode() -> Error {
    let why = "the lasso gives only a mode, which cannot answer this; a normal prior gives a whole posterior";
    Error::new(ErrorKind::Request, why)
}
