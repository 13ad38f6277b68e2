//! Where a distribution lives.

/// The kind of values that a distribution takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Kind {
    /// Real numbers, with a density.
    Continuous,
    /// Whole numbers, each with a probability.
    Integer,
    /// A finite list of values, such as draws.
    Empirical,
}

/// The range of a distribution and the kind of its values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Support {
    /// The least value, or minus infinity.
    pub lower: f64,
    /// The greatest value, or infinity.
    pub upper: f64,
    /// The kind of values.
    pub kind: Kind,
}

impl Support {
    /// The whole real line.
    pub const REAL: Self = Self::continuous(f64::NEG_INFINITY, f64::INFINITY);
    /// From zero up.
    pub const POSITIVE: Self = Self::continuous(0.0, f64::INFINITY);
    /// From zero to one.
    pub const UNIT: Self = Self::continuous(0.0, 1.0);

    /// The real numbers from `lower` to `upper`.
    pub const fn continuous(lower: f64, upper: f64) -> Self {
        Self { lower, upper, kind: Kind::Continuous }
    }

    /// The whole numbers from `lower` to `upper`.
    pub const fn integer(lower: f64, upper: f64) -> Self {
        Self { lower, upper, kind: Kind::Integer }
    }

    /// Whether the distribution has a density, so that single values have no probability.
    pub fn is_continuous(self) -> bool {
        self.kind == Kind::Continuous
    }

    /// The least continuous range that covers all of `points`.
    pub(crate) fn covering(points: impl Iterator<Item = f64>) -> Self {
        let empty = Self::continuous(f64::INFINITY, f64::NEG_INFINITY);
        points.fold(empty, |range, x| Self::continuous(range.lower.min(x), range.upper.max(x)))
    }

    /// Whether `x` is inside, and at neither end.
    pub(crate) fn surrounds(self, x: f64) -> bool {
        self.lower < x && x < self.upper
    }

    /// Whether `x` is inside, ends included.
    pub(crate) fn holds(self, x: crate::Position) -> bool {
        x >= self.lower.into() && x <= self.upper.into()
    }
}
