//! What one panel says about one integral.

use crate::numeric::rule::{GAUSS, KRONROD, NODES, weigh};

/// The error aimed for, relative to the integral of the absolute value.
pub(super) const TOLERANCE: f64 = 1e-13;
/// A probe with less than this share of the integral cannot change a digit of it.
pub(super) const IMMATERIAL: f64 = 1e-20;

#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Estimate {
    pub value: f64,
    /// The integral of the absolute value.
    pub size: f64,
    pub error: f64,
}

impl Estimate {
    /// Nothing is known.
    pub const FAILED: Self = Self::only_error(f64::INFINITY);

    /// A part that is left out, and may be as large as `error`.
    pub const fn only_error(error: f64) -> Self {
        Self { value: 0.0, size: 0.0, error }
    }

    /// By the Gauss–Kronrod rule.
    pub fn by_rule(values: &[f64; NODES]) -> Self {
        /// Once the rules agree to this many parts, the finer one's error shrinks as their difference to the power 1.5.
        const AGREEMENT: f64 = 1e4;
        let value = weigh(&KRONROD, values);
        let size = weigh(&KRONROD, &values.map(f64::abs));
        if !size.is_finite() {
            return Self::FAILED;
        }
        let difference = (value - weigh(&GAUSS, values)).abs();
        let error =
            if size > 0.0 { difference * (AGREEMENT * difference / size).sqrt().min(1.0) } else { 0.0 };
        Self { value, size, error }
    }

    /// A generous bound on a tail, from its values at some probes. The probes thin out, so far ones count for more.
    pub fn by_probes(probes: &[f64; NODES], values: &[f64; NODES]) -> Self {
        if !values[0].is_finite() {
            return Self::FAILED;
        }
        let finite = values.iter().zip(probes).take_while(|(value, _)| value.is_finite());
        Self::only_error(finite.map(|(value, t)| value.abs() * (1.0 + t.abs())).sum())
    }

    /// Whether the error is within this share of the size. A divergent integral needs no more work either.
    pub fn meets(&self, tolerance: f64) -> bool {
        /// Terms this small are about to underflow, and have no relative accuracy to ask for.
        const UNDERFLOW: f64 = 1e-305;
        self.size == f64::INFINITY || self.error <= tolerance * self.size + UNDERFLOW
    }
}
