//! Numbers outside the range of doubles, held by their logarithms.

/// A number's sign, the log of its size, and that log's first two derivatives.
#[derive(Debug, Clone, Copy)]
pub(super) struct Log {
    pub sign: f64,
    pub ln: f64,
    pub slope: f64,
    pub curvature: f64,
}

impl Log {
    /// Stands for no number. An `Option` would make every jet larger.
    pub const NONE: Self = Self { sign: 1.0, ln: f64::NAN, slope: 0.0, curvature: 0.0 };

    #[inline]
    pub fn is_some(self) -> bool {
        !self.ln.is_nan()
    }

    /// Whether there is a number, and it is too small for a double rather than too large.
    #[inline]
    pub fn is_tiny(self) -> bool {
        self.ln < 0.0
    }

    pub fn times(self, other: Self) -> Self {
        Self {
            sign: self.sign * other.sign,
            ln: self.ln + other.ln,
            slope: self.slope + other.slope,
            curvature: self.curvature + other.curvature,
        }
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self { sign: self.sign * factor.signum(), ln: self.ln + factor.abs().ln(), ..self }
    }

    pub fn pow(self, exponent: f64) -> Self {
        Self {
            sign: self.sign.powf(exponent),
            ln: exponent * self.ln,
            slope: exponent * self.slope,
            curvature: exponent * self.curvature,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        let (large, small) = if self.ln >= other.ln { (self, other) } else { (other, self) };
        let ratio = large.sign * small.sign * (small.ln - large.ln).exp();
        if ratio == 0.0 {
            return large;
        }
        let share = ratio / (1.0 + ratio);
        let slope_gap = small.slope - large.slope;
        Self {
            sign: large.sign,
            ln: large.ln + ratio.ln_1p(),
            slope: large.slope + share * slope_gap,
            curvature: large.curvature
                + share * (small.curvature - large.curvature)
                + share * (1.0 - share) * slope_gap * slope_gap,
        }
    }
}
