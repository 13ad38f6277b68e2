//! How answers are found.

/// How the answers about a posterior are found, from the most exact down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Method {
    /// From a closed form.
    Exact,
    /// By numerical integration, with no Monte Carlo error.
    Quadrature,
    /// From seeded draws of a known distribution.
    Simulation,
    /// From a sampler's draws.
    Draws,
}

impl Method {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Exact => "exact",
            Self::Quadrature => "quadrature",
            Self::Simulation => "simulation",
            Self::Draws => "draws",
        }
    }

    /// Whether the answers have no Monte Carlo error.
    pub fn is_exact(self) -> bool {
        self <= Self::Quadrature
    }
}
