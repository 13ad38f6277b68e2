//! Doubles that know how far rounding may have moved them.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// A double, and a bound on its distance from the value that exact arithmetic on paper would give.
///
/// A count has ties, and rounding must not split them.
///
/// ```
/// # use credint_core::Rounded;
/// let gap = Rounded::from(3.0) / 10.0.into() - Rounded::from(1.0) / 10.0.into();
/// assert!(gap.get() < 0.2);
/// assert!(gap == Rounded::from(0.2));
/// assert_eq!(gap.simplest(), 0.2);
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Rounded {
    value: f64,
    error: f64,
}

/// Below this, doubles hold every whole number.
const LARGEST_WHOLE: f64 = 9_007_199_254_740_992.0;
/// The most that q²·error may be for a fraction p/q, since some fraction is within 1/q² of any number.
const MOST_COINCIDENCE: f64 = 0.01;

/// A convergent of a continued fraction.
#[derive(Clone, Copy)]
struct Fraction {
    numerator: f64,
    denominator: f64,
}

impl Fraction {
    /// The convergent after this one, from the one before it and the next term.
    fn next(self, earlier: Self, term: f64) -> Self {
        Self {
            numerator: term * self.numerator + earlier.numerator,
            denominator: term * self.denominator + earlier.denominator,
        }
    }

    /// Whether doubles hold its terms, and a match to within `error` would be no coincidence.
    fn is_simple(self, error: f64) -> bool {
        self.denominator * self.denominator * error <= MOST_COINCIDENCE
            && self.numerator.max(self.denominator) < LARGEST_WHOLE
    }
}

impl Rounded {
    /// A result that is rounded itself, and inherits this error from its operands.
    #[inline]
    pub fn new(value: f64, inherited: f64) -> Self {
        let error = Self::from(value).error + inherited;
        // An unbounded error would tie the value with every other.
        Self { value, error: if error.is_finite() { error } else { 0.0 } }
    }

    /// The value as it was computed.
    #[inline]
    pub fn get(self) -> f64 {
        self.value
    }

    /// The most that rounding can have moved the value.
    #[inline]
    pub fn error(self) -> f64 {
        self.error
    }

    /// The simple fraction that this is on paper, as the nearest double, or the value itself if there is none.
    pub fn simplest(self) -> f64 {
        let size = self.value.abs();
        if self.error == 0.0 {
            return self.value + 0.0;
        }
        let mut earlier = Fraction { numerator: 1.0, denominator: 0.0 };
        let mut latest = Fraction { numerator: size.floor(), denominator: 1.0 };
        let mut remainder = size.fract();
        while latest.is_simple(self.error) {
            let fraction = latest.numerator / latest.denominator;
            if (fraction - size).abs() <= self.error {
                return fraction.copysign(self.value) + 0.0;
            }
            let term = remainder.recip().floor();
            remainder = remainder.recip().fract();
            (earlier, latest) = (latest, latest.next(earlier, term));
        }
        self.value
    }
}

/// A whole number is exact, and any other is off by up to one unit in its last place.
impl From<f64> for Rounded {
    #[inline]
    fn from(value: f64) -> Self {
        let is_exact = !value.is_finite() || (value.abs() < LARGEST_WHOLE && value == value as i64 as f64);
        Self { value, error: if is_exact { 0.0 } else { f64::EPSILON * value.abs() } }
    }
}

/// Two numbers are equal if rounding can explain their difference.
impl PartialEq for Rounded {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value || (self.value - other.value).abs() <= self.error + other.error
    }
}

impl PartialOrd for Rounded {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        if self == other { Some(Ordering::Equal) } else { self.value.partial_cmp(&other.value) }
    }
}

impl Neg for Rounded {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

impl Add for Rounded {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.value + other.value, self.error + other.error)
    }
}

impl Sub for Rounded {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Rounded {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::new(self.value * other.value, self.error * other.value.abs() + other.error * self.value.abs())
    }
}

impl Div for Rounded {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        let quotient = self.value / other.value;
        Self::new(quotient, (self.error + other.error * quotient.abs()) / other.value.abs())
    }
}

#[cfg(test)]
mod tests {
    use super::Rounded;

    #[test]
    fn scaled_differences_come_out_as_written() {
        for (step, hundredths) in [(0.01, 1.0), (0.1, 10.0), (0.3, 30.0), (19.99, 1999.0)] {
            for (a, b) in
                (0..300).flat_map(|a| (0..40).map(move |gap| (f64::from(7 * a), f64::from(7 * a + gap))))
            {
                let gap = Rounded::from(step) * b.into() - Rounded::from(step) * a.into();
                assert_eq!(gap.simplest(), hundredths * (b - a) / 100.0, "{step} × ({b} − {a})");
            }
        }
    }

    #[test]
    fn only_whole_numbers_that_doubles_hold_are_exact() {
        assert_eq!(Rounded::from(-7.0).error(), 0.0);
        assert_eq!((Rounded::from(6.0) * 7.0.into() - 2.0.into()).error(), 0.0);
        assert_eq!(Rounded::from(0.5).error(), f64::EPSILON / 2.0);
        assert_eq!(Rounded::from(2f64.powi(60)).error(), 256.0);
    }

    #[test]
    fn values_that_are_equal_on_paper_tie() {
        let sum = Rounded::from(0.1) + 0.2.into();
        assert!(sum.get() > 0.3);
        assert_eq!(sum.partial_cmp(&0.3.into()), Some(std::cmp::Ordering::Equal));
        assert_eq!((-sum).simplest(), -0.3);
        assert_eq!((Rounded::from(0.1) / 0.3.into()).simplest(), 1.0 / 3.0);
        assert_eq!((Rounded::from(0.3) - sum).simplest().to_bits(), 0);
    }

    #[test]
    fn what_is_not_finite_ties_with_no_number() {
        let infinite = Rounded::from(0.1) / 0.0.into();
        assert_eq!((infinite.get(), infinite.error()), (f64::INFINITY, 0.0));
        assert!(infinite > Rounded::from(f64::MAX));
        assert_eq!(Rounded::from(f64::NAN).partial_cmp(&0.1.into()), None);
    }

    #[test]
    fn values_that_differ_on_paper_stay_apart() {
        assert!(Rounded::from(1e15) + 1.0.into() > Rounded::from(1e15));
        assert!(Rounded::from(0.1) * 3.0.into() < Rounded::from(0.300_000_000_000_01));
        assert_eq!(Rounded::from(std::f64::consts::PI).simplest(), std::f64::consts::PI);
    }
}
