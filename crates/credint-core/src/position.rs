//! Positions finer than a double.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A position held as the sum of two doubles, so that `1 − 1e-30` is distinct from 1.
///
/// Beta(0.1, 0.1) has 1% of its mass within one double of 1; solvers that work in positions still see it.
///
/// ```
/// # use credint_core::Position;
/// let near_one = Position::ONE - 1e-30;
/// assert_eq!(near_one.get(), 1.0);
/// assert_eq!(Position::ONE.minus(near_one), 1e-30);
/// ```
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

    /// An infinite position has no rest, though the arithmetic that finds one gives NaN.
    #[inline]
    fn of(nearest: f64, rest: f64) -> Self {
        Self { nearest, rest: if rest.is_finite() { rest } else { 0.0 } }
    }

    /// [`Self::sum`] in fewer steps, where it is known which term is the larger.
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

    /// The greatest whole number that is not above the position.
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

    /// The least offset that can be added to this position and recovered with some digits.
    pub(crate) fn resolution(self) -> f64 {
        /// An offset of this share of the rest keeps half of its digits.
        const HALF_THE_DIGITS: f64 = 1e-8;
        (self.rest.abs() * HALF_THE_DIGITS).max(f64::MIN_POSITIVE)
    }

    /// An order for sorting, in which −0 is 0.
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

#[cfg(test)]
mod tests {
    use super::Position;

    fn parts(x: Position) -> (f64, f64) {
        (x.get(), x.rest())
    }

    #[test]
    fn a_sum_is_exact_in_either_order() {
        assert_eq!(parts(Position::sum(1.0, 1e-30)), (1.0, 1e-30));
        assert_eq!(parts(Position::sum(1e-30, 1.0)), (1.0, 1e-30));
        assert_eq!(parts(Position::sum(0.1, 0.2)), (0.300_000_000_000_000_04, -(2f64.powi(-55))));
    }

    #[test]
    fn cancellation_leaves_the_rest() {
        assert_eq!(parts(Position::sum(3.0, 1e-200) - 3.0), (1e-200, 0.0));
        assert_eq!(Position::sum(3.0, 2e-200).minus(Position::sum(3.0, 1e-200)), 1e-200);
    }

    #[test]
    fn a_product_keeps_what_rounding_drops() {
        // (1 + h)(1 − h) = 1 − h².
        let h = 2f64.powi(-40);
        assert_eq!(parts(Position::from(1.0 + h) * (1.0 - h)), (1.0, -h * h));
        assert_eq!(parts(Position::sum(1.0, 1e-30) * -2.0), (-2.0, -2e-30));
    }

    #[test]
    fn a_quotient_has_twice_the_digits() {
        // The double nearest a third is (1 − 2⁻⁵⁴) / 3.
        assert_eq!(parts(Position::ONE / 3.0), (1.0 / 3.0, 2f64.powi(-54) / 3.0));
    }

    #[test]
    fn infinities_have_no_rest() {
        let huge = Position::from(f64::MAX);
        for x in [huge + huge, huge * 2.0, Position::ONE / 0.0, Position::from(f64::INFINITY) - 1.0] {
            assert_eq!(parts(x), (f64::INFINITY, 0.0));
        }
        assert_eq!(Position::ONE / f64::INFINITY, Position::ZERO);
    }

    #[test]
    fn the_log_and_the_floor_see_the_rest() {
        assert_eq!((Position::ONE - 1e-30).ln(), -1e-30);
        assert_eq!(Position::sum(3.0, -1e-30).floor(), 2.0);
        assert_eq!(Position::sum(3.0, 1e-30).floor(), 3.0);
        assert_eq!(Position::sum(2.5, -1e-30).floor(), 2.0);
    }

    #[test]
    fn neighbours_are_ordered_but_round_alike() {
        for x in [Position::from(3.0), Position::sum(1.0, -1e-30), Position::from(-1e300)] {
            assert!(x.just_below() < x && x.nudged(-1.0) < x && x < x.nudged(1.0), "{x:?}");
            assert_eq!([x.just_below().get(), x.nudged(1.0).get()], [x.get(); 2]);
        }
        assert!(Position::from(-0.0).total_cmp(&Position::ZERO).is_eq());
    }
}
