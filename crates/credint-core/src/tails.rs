//! What a distribution says about one point.

use crate::Position;
use crate::doubles::LN_HUGE;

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
    /// Where an integral or an inverse failed.
    pub(crate) const UNKNOWN: Self = Self { ln_density: f64::NAN, slope: 0.0 };

    /// The tangent of a sum of densities.
    #[inline]
    pub fn sum(terms: impl Iterator<Item = Self>) -> Self {
        // Both sums are in units of the largest term so far.
        let mut top = f64::NEG_INFINITY;
        let mut total = 0.0;
        let mut slope = 0.0;
        for term in terms {
            let rise = term.ln_density - top;
            // What is smaller by a huge factor adds nothing, and is skipped because its slope may be infinite.
            if rise > LN_HUGE {
                top = term.ln_density;
                total = 1.0;
                slope = term.slope;
            } else if rise > 0.0 {
                let kept = (-rise).exp();
                top = term.ln_density;
                total = total * kept + 1.0;
                slope = slope * kept + term.slope;
            } else if rise > -LN_HUGE {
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
    /// Where a sum of tails starts.
    pub(crate) const ZERO: Self = Self { below: 0.0, above: 0.0 };

    /// Computes the tail that is likely the smaller, and the other only if subtraction would lose digits.
    #[inline]
    pub(crate) fn from_smaller(
        below_is_smaller: bool,
        below: impl Fn() -> f64,
        above: impl Fn() -> f64,
    ) -> Self {
        /// Subtracting any less from 1 magnifies its error at most fourfold.
        const MOST_SUBTRACTED: f64 = 0.8;
        if below_is_smaller {
            let below = below();
            Self { below, above: if below > MOST_SUBTRACTED { above() } else { 1.0 - below } }
        } else {
            let above = above();
            Self { below: if above > MOST_SUBTRACTED { below() } else { 1.0 - above }, above }
        }
    }

    /// The tails before, between and after consecutive masses, each summed from its own end.
    pub(crate) fn between_masses(masses: &[f64]) -> Vec<Self> {
        let mut tails = vec![Self::ZERO; masses.len() + 1];
        let mut below = Position::ZERO;
        let mut above = Position::ZERO;
        for (from_start, from_end) in (0..masses.len()).zip((0..masses.len()).rev()) {
            below = below + masses[from_start];
            tails[from_start + 1].below = below.get();
            above = above + masses[from_end];
            tails[from_end].above = above.get();
        }
        let total = below.get();
        tails
            .into_iter()
            .map(|sums| Self { below: sums.below / total, above: (sums.above / total).min(1.0) })
            .collect()
    }

    /// The lesser of the two tails.
    #[inline]
    pub(crate) fn least(self) -> f64 {
        self.below.min(self.above)
    }

    /// Adds a weighted component to a sum of tails.
    #[inline]
    pub(crate) fn add_weighted(&mut self, weight: f64, term: Self) {
        self.below += weight * term.below;
        self.above += weight * term.above;
    }

    /// Rescaled to sum to 1, which rounding leaves a sum of tails just short of or past.
    #[inline]
    pub(crate) fn normalised(self) -> Self {
        let total = self.below + self.above;
        Self { below: self.below / total, above: self.above / total }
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
