//! What a distribution says about one point.

/// The log density at a point, and its derivative there.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tangent {
    /// The log density.
    pub ln_density: f64,
    /// Its derivative.
    pub slope: f64,
}

impl Tangent {
    /// Where the density is zero.
    pub const OUTSIDE: Self = Self { ln_density: f64::NEG_INFINITY, slope: 0.0 };

    /// The tangent of the sum of two densities.
    #[inline]
    pub(crate) fn plus(self, other: Self) -> Self {
        let (large, small) = if self.ln_density >= other.ln_density { (self, other) } else { (other, self) };
        let gap = small.ln_density - large.ln_density;
        if !(gap > -700.0) {
            return large;
        }
        let share = gap.exp();
        Self {
            ln_density: large.ln_density + share.ln_1p(),
            slope: (large.slope + share * small.slope) / (1.0 + share),
        }
    }

    /// Counts a density that was lost to overflow as zero.
    pub(crate) fn or_outside(self) -> Self {
        if self.ln_density.is_nan() { Self::OUTSIDE } else { self }
    }
}

/// Both tail probabilities at a point, each accurate however small.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tails {
    /// P(X ≤ x).
    pub below: f64,
    /// P(X > x).
    pub above: f64,
}

impl Tails {
    /// Below the support.
    pub const BEFORE: Self = Self { below: 0.0, above: 1.0 };
    /// Above the support.
    pub const AFTER: Self = Self { below: 1.0, above: 0.0 };

    /// Computes the tail that is likely the smaller, and the other only if subtraction would lose digits.
    #[inline]
    pub(crate) fn from_smaller(
        below_is_smaller: bool,
        below: impl Fn() -> f64,
        above: impl Fn() -> f64,
    ) -> Self {
        if below_is_smaller {
            let below = below();
            Self { below, above: if below > 0.8 { above() } else { 1.0 - below } }
        } else {
            let above = above();
            Self { below: if above > 0.8 { below() } else { 1.0 - above }, above }
        }
    }

    /// The tails before, between and after consecutive masses, each summed from its own end.
    pub(crate) fn between_masses(masses: &[f64]) -> Vec<Self> {
        let mut tails = vec![Self { below: 0.0, above: 0.0 }; masses.len() + 1];
        let (mut below, mut above) = (crate::Point::ZERO, crate::Point::ZERO);
        for (i, j) in (0..masses.len()).zip((0..masses.len()).rev()) {
            (below, above) = (below + masses[i], above + masses[j]);
            (tails[i + 1].below, tails[j].above) = (below.get(), above.get());
        }
        let total = below.get();
        tails
            .into_iter()
            .map(|sums| Self { below: sums.below / total, above: (sums.above / total).min(1.0) })
            .collect()
    }

    /// The tails of the mirror image.
    pub fn swapped(self) -> Self {
        Self { below: self.above, above: self.below }
    }

    /// The probability between this point and a later one, from whichever tail cancels less.
    pub fn until(self, later: Self) -> f64 {
        if self.below < later.above { later.below - self.below } else { self.above - later.above }.max(0.0)
    }
}
