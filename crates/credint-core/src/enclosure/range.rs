//! Interval arithmetic on doubles.
//!
//! Ends are rounded to nearest, not outward: the bounds guide a search, which a last digit cannot mislead.

use std::f64::consts::{PI, TAU};
use std::ops::{Add, Mul, Neg};

/// Every number from `least` to `most`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Range {
    pub least: f64,
    pub most: f64,
}

impl Range {
    pub const ALL: Self = Self { least: f64::NEG_INFINITY, most: f64::INFINITY };

    /// An end that is NaN could be anything.
    pub fn new(least: f64, most: f64) -> Self {
        Self { least: least.max(f64::NEG_INFINITY), most: most.min(f64::INFINITY) }
    }

    pub fn only(value: f64) -> Self {
        Self::new(value, value)
    }

    pub fn width(self) -> f64 {
        if self.least == self.most { 0.0 } else { self.most - self.least }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { least: self.least.min(other.least), most: self.most.max(other.most) }
    }

    /// The image under a function that is monotone here.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self::only(f(self.least)).hull(Self::only(f(self.most)))
    }

    /// The part on which a logarithm or a root is defined.
    pub fn non_negative(self) -> Self {
        Self { least: self.least.max(0.0) + 0.0, most: self.most.max(0.0) + 0.0 }
    }

    pub fn abs(self) -> Self {
        self.non_negative().hull((-self).non_negative()).at_least(self.least.max(-self.most))
    }

    fn at_least(self, least: f64) -> Self {
        Self { least: self.least.max(least), ..self }
    }

    pub fn pow(self, exponent: f64) -> Self {
        let power = |x: f64| x.powf(exponent);
        if exponent.fract() != 0.0 || self.least >= 0.0 {
            self.non_negative().map(power)
        } else if exponent % 2.0 == 0.0 {
            self.abs().map(power)
        } else if exponent < 0.0 && self.most > 0.0 {
            Self::ALL
        } else if self.most <= 0.0 {
            -(-self).non_negative().map(power)
        } else {
            self.map(power)
        }
    }

    pub fn cos(self) -> Self {
        let reaches = |phase: f64| !(((self.least - phase) / TAU).ceil() > (self.most - phase) / TAU);
        let at_ends = self.map(f64::cos);
        Self {
            least: if reaches(PI) { -1.0 } else { at_ends.least },
            most: if reaches(0.0) { 1.0 } else { at_ends.most },
        }
    }
}

impl Neg for Range {
    type Output = Self;

    fn neg(self) -> Self {
        Self { least: -self.most, most: -self.least }
    }
}

impl Add for Range {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.least + other.least, self.most + other.most)
    }
}

impl Mul for Range {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        // An infinite end is a limit that is never reached, so zero times it is zero.
        let times = |factor: f64| other.map(|x| if x == 0.0 || factor == 0.0 { 0.0 } else { x * factor });
        times(self.least).hull(times(self.most))
    }
}
