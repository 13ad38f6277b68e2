//! How a distribution would be written down.

use smallvec::SmallVec;

/// A distribution's description as data, for a caller to print in its own notation.
#[derive(Debug, Clone, PartialEq)]
pub enum Formula {
    /// A family and its parameters, in their usual order.
    Family(&'static str, SmallVec<[f64; 3]>),
    /// Weighted components.
    Mixture(Vec<(f64, Formula)>),
    /// A distribution kept between two bounds.
    Truncated(Box<Formula>, f64, f64),
    /// The caller's own words for a density or a transform.
    Text(String),
}

impl Formula {
    /// The family `name` with these parameters.
    pub fn family(name: &'static str, parameters: &[f64]) -> Option<Self> {
        Some(Self::Family(name, parameters.into()))
    }

    /// Whether it is made of families alone, whose densities are cheap.
    pub(crate) fn is_closed_form(&self) -> bool {
        match self {
            Self::Family(..) => true,
            Self::Mixture(parts) => parts.iter().all(|(_, part)| part.is_closed_form()),
            Self::Truncated(base, ..) => base.is_closed_form(),
            Self::Text(_) => false,
        }
    }
}
