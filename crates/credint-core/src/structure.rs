//! What a distribution is made from.
//!
//! A composite's own density ends where doubles do, and its list of values where they become unlikely. Whether a
//! moment exists, and sometimes its value, is settled further out than that, so those questions go to its parts.

use std::sync::Arc;

use crate::{Jet, SharedUnivariate, Univariate};

/// A borrowed function of one number.
pub(crate) type Function<'a> = &'a dyn Fn(Jet) -> Jet;

/// A function of one number that threads can share.
pub type SharedFunction = Arc<dyn Fn(Jet) -> Jet + Send + Sync>;

/// A function of several numbers that threads can share.
pub type JointFunction = Arc<dyn Fn(&[Jet]) -> Jet + Send + Sync>;

/// One level of a distribution's making.
pub enum Structure<'a> {
    /// Not made from others.
    Whole,
    /// A function of one distribution.
    Image {
        /// The distribution of the argument.
        base: SharedUnivariate,
        /// The function.
        f: SharedFunction,
    },
    /// Weights that sum to 1, and their components.
    Mixture(Vec<(f64, &'a dyn Univariate)>),
    /// A function of several distributions.
    Joined(&'a Joined),
}

/// A function of several distributions.
#[derive(Clone)]
pub struct Joined {
    /// The arguments.
    pub parts: Vec<Part>,
    /// The function, which takes one value for each part.
    pub f: JointFunction,
}

/// One argument of a [`Joined`] function.
#[derive(Debug, Clone)]
pub struct Part {
    /// Its marginal distribution.
    pub distribution: SharedUnivariate,
    /// Parts of different groups are independent. Those of one group share a joint posterior.
    pub group: usize,
}

impl std::fmt::Debug for Joined {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "a function of {} parts", self.parts.len())
    }
}

impl Structure<'_> {
    /// Whether the density comes from an inverse or an integral, and so has more noise than rounding gives.
    pub(crate) fn is_computed(&self) -> bool {
        match self {
            Self::Whole => false,
            Self::Image { .. } | Self::Joined(_) => true,
            Self::Mixture(parts) => parts.iter().any(|(_, part)| part.structure().is_computed()),
        }
    }
}

/// The same distribution as a function of one that is not an image itself.
pub(crate) fn flattened(base: SharedUnivariate, f: SharedFunction) -> (SharedUnivariate, SharedFunction) {
    match base.structure() {
        Structure::Image { base, f: inner } => flattened(base, Arc::new(move |x| f(inner(x)))),
        _ => (base.clone(), f),
    }
}
