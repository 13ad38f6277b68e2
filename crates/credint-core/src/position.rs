//! Positions finer than a double.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A position held as the sum of two doubles, so that `1 − 1e-30` is distinct from 1.
///
/// Beta(0.1, 0.1) has 1% of its mass within one double of 1; solvers that work in points still see it.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd, Default)]
pub struct Position {
    nearest: f64,
    rest: f64,
}

impl Position {
    /// Zero.
    pub const ZERO: Self = Self { nearest: 0.0, rest: 0.0 };
    /// One.
    pub const ONE: Self = Self { nearest: 1.0, rest: 0.0 };

    /// The exact sum of two doubles.
    #[inline]
    pub fn sum(a: f64, b: f64) -> Self {
        let nearest = a + b;
        let from_b = nearest - a;
        Self::of(nearest, (a - (nearest - from_b)) + (b - from_b))
    }

    #[inline]
    fn of(nearest: f64, rest: f64) -> Self {
        Self { nearest, rest: if rest.is_finite() { rest } else { 0.0 } }
    }

    #[inline]
    fn normalised(large: f64, small: f64) -> Self {
        if !small.is_finite() || small == 0.0 {
            return large.into();
        }
        let nearest = large + small;
        Self::of(nearest, small - (nearest - large))
    }

    /// The nearest double.
    #[inline]
    pub fn get(self) -> f64 {
        self.nearest
    }

    /// What rounding to the nearest double leaves out.
    #[inline]
    pub fn rest(self) -> f64 {
        self.rest
    }

    /// The natural logarithm, accurate near 1.
    #[inline]
    pub fn ln(self) -> f64 {
        let plain = self.nearest.ln();
        if self.rest == 0.0 { plain } else { plain + self.rest / self.nearest }
    }

    /// `self − origin`, rounded once.
    #[inline]
    pub fn minus(self, origin: impl Into<Position>) -> f64 {
        let origin = origin.into();
        (self.nearest - origin.nearest) + (self.rest - origin.rest)
    }

    /// The greatest whole number that is not above the point.
    pub fn floor(self) -> f64 {
        let floor = self.nearest.floor();
        if floor == self.nearest && self.rest < 0.0 { floor - 1.0 } else { floor }
    }

    /// The position just before this one, so that P(X < x) is the cdf there. It rounds to the same double.
    pub fn just_below(self) -> Self {
        Self { rest: self.rest - self.resolution(), ..self }
    }

    /// A position just to the given side of this one, for one-sided limits.
    pub(crate) fn nudged(self, side: f64) -> Self {
        self + side * self.resolution()
    }

    /// The least offset that can be added to this point and recovered with some digits.
    pub(crate) fn resolution(self) -> f64 {
        (self.rest.abs() * 1e-8).max(f64::MIN_POSITIVE)
    }

    pub(crate) fn total_cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.nearest + 0.0)
            .total_cmp(&(other.nearest + 0.0))
            .then((self.rest + 0.0).total_cmp(&(other.rest + 0.0)))
    }
}

impl From<f64> for Position {
    #[inline]
    fn from(nearest: f64) -> Self {
        Self { nearest, rest: 0.0 }
    }
}

impl Neg for Position {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { nearest: -self.nearest, rest: -self.rest }
    }
}

impl<T: Into<Position>> Add<T> for Position {
    type Output = Self;

    #[inline]
    fn add(self, other: T) -> Self {
        let other = other.into();
        let leading = Self::sum(self.nearest, other.nearest);
        let rest = leading.rest + (self.rest + other.rest);
        if rest == 0.0 { leading.nearest.into() } else { Self::sum(leading.nearest, rest) }
    }
}

impl<T: Into<Position>> Sub<T> for Position {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        self.add(-other.into())
    }
}

impl<T: Into<Position>> Mul<T> for Position {
    type Output = Self;

    #[inline]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let product = self.nearest * other.nearest;
        let rounding = self.nearest.mul_add(other.nearest, -product);
        Self::normalised(product, rounding + (self.nearest * other.rest + self.rest * other.nearest))
    }
}

impl<T: Into<Position>> Div<T> for Position {
    type Output = Self;

    #[inline]
    fn div(self, other: T) -> Self {
        let other = other.into();
        let quotient = self.nearest / other.nearest;
        let remainder =
            (-quotient).mul_add(other.nearest, self.nearest) + (self.rest - quotient * other.rest);
        Self::normalised(quotient, remainder / other.nearest)
    }
}
