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

    /// The tangent of a sum of densities.
    #[inline]
    pub fn sum(terms: impl Iterator<Item = Self>) -> Self {
        /// A term this far below the largest, in logs, adds nothing, and its slope may be infinite.
        const LOST: f64 = 700.0;
        // Both sums are in units of the largest term so far.
        let mut top = f64::NEG_INFINITY;
        let (mut total, mut slope) = (0.0, 0.0);
        for term in terms {
            let rise = term.ln_density - top;
            if rise > LOST {
                (top, total, slope) = (term.ln_density, 1.0, term.slope);
            } else if rise > 0.0 {
                let kept = (-rise).exp();
                (top, total, slope) = (term.ln_density, total * kept + 1.0, slope * kept + term.slope);
            } else if rise > -LOST {
                let share = rise.exp();
                total += share;
                slope += share * term.slope;
            } else if term.ln_density.is_nan() {
                return term;
            }
        }
        if total == 0.0 { Self::OUTSIDE } else { Self { ln_density: top + total.ln(), slope: slope / total } }
    }

    /// The tangent of this density times e^`ln_factor`.
    #[inline]
    pub fn scaled(self, ln_factor: f64) -> Self {
        Self { ln_density: self.ln_density + ln_factor, ..self }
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
    /// Where an integral failed.
    pub(crate) const UNKNOWN: Self = Self { below: f64::NAN, above: f64::NAN };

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
        let (mut below, mut above) = (crate::Position::ZERO, crate::Position::ZERO);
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
        let mass = if self.below < later.above { later.below - self.below } else { self.above - later.above };
        // Unlike `max`, this keeps the NaN of a tail that could not be found.
        mass.clamp(0.0, 1.0)
    }
}
