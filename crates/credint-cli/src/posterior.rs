//! What every source makes and every question takes.

use std::sync::Arc;

use credint_core::SharedUnivariate;
use credint_core::simulate::Joint;

use crate::column::Column;
use crate::error::{Error, Result, excerpt};
use crate::syntax::Term;

/// How the answers about a posterior are found, from the most exact down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Exact,
    Quadrature,
    Simulation,
    Draws,
}

impl Method {
    pub fn name(self) -> &'static str {
        ["exact", "quadrature", "simulation", "draws"][self as usize]
    }

    pub fn is_exact(self) -> bool {
        self <= Self::Quadrature
    }
}

#[derive(Clone)]
pub struct Posterior {
    pub name: String,
    pub body: Body,
    pub method: Method,
    pub role: Role,
    pub link: Link,
    /// The position of its prior among the source's.
    pub prior: Option<usize>,
    pub origin: Option<Box<Origin>>,
}

#[derive(Clone)]
pub enum Body {
    /// Under [`Method::Simulation`], the distribution to draw from.
    Distribution(SharedUnivariate),
    Draws(Box<Column>),
    /// Only the mode is known, as for the lasso.
    Mode(f64),
    /// There is none, for this reason. The other rows are still answered.
    Missing(Error),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Shown, and an arm of `--compare`.
    Main,
    /// Shown but not compared, like the sd beside a mean.
    Secondary,
    /// Read only because an expression names it.
    Hidden,
}

pub type SharedJoint = Arc<dyn Joint + Send + Sync>;

/// How a posterior is drawn together with others.
#[derive(Clone, Default)]
pub struct Link {
    /// Posteriors with different streams are independent. It also seeds their draws.
    pub stream: usize,
    /// The joint posterior that it is a part of, and which part.
    pub part: Option<(SharedJoint, usize)>,
    /// A transform that its draws still need, and their distribution before it.
    pub then: Option<(Arc<Term>, SharedUnivariate)>,
}

/// What an update knows beyond the posterior. Each is kept only if it will be shown.
#[derive(Clone, Default)]
pub struct Origin {
    pub data: Option<String>,
    /// Scaled to be a density.
    pub likelihood: Option<SharedUnivariate>,
    pub ln_bayes_factor: Option<f64>,
}

impl Posterior {
    pub fn new(name: String, body: Body, method: Method, stream: usize) -> Self {
        let link = Link { stream, ..Link::default() };
        Self { name, body, method, role: Role::Main, link, prior: None, origin: None }
    }

    /// The distribution, if its answers are exact.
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

    /// Says that an error is about this posterior, unless it is the only one.
    pub fn blame(&self, error: impl Into<Error>) -> Error {
        blame(&self.name, error)
    }
}

pub fn blame(name: &str, error: impl Into<Error>) -> Error {
    if name == "x" { error.into() } else { error.into().within(format!("`{}`", excerpt(name))) }
}

pub fn only_a_mode() -> Error {
    Error::input(
        "the lasso gives only a mode, which cannot answer this; a normal prior gives a whole posterior",
    )
}
