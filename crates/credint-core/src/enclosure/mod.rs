//! Bounds on a function and its slope over a whole range of its argument.

mod range;
#[cfg(test)]
mod tests;

use std::f64::consts::FRAC_PI_2;
use std::ops::{Add, Div, Mul, Neg, Sub};

pub(crate) use range::Range;

/// Bounds on a value and on its derivative.
#[derive(Debug, Clone, Copy)]
struct Bounds {
    value: Range,
    slope: Range,
}

impl Bounds {
    /// The bounds of g(self), given those of g and of its derivative.
    fn chained(self, value: Range, derivative: Range) -> Self {
        Self { value, slope: derivative * self.slope }
    }

    fn plus(self, other: Self) -> Self {
        Self { value: self.value + other.value, slope: self.slope + other.slope }
    }

    fn scaled(self, factor: f64) -> Self {
        Self { value: self.value * Range::only(factor), slope: self.slope * Range::only(factor) }
    }

    fn ln(self) -> Self {
        let domain = self.value.non_negative();
        self.chained(domain.map(f64::ln), domain.pow(-1.0))
    }

    /// ln(eᵃ + eᵇ), whose slope is a weighted mean of theirs.
    fn ln_add_exp(self, other: Self) -> Self {
        let least = ln_add_exp(self.value.least, other.value.least);
        let most = ln_add_exp(self.value.most, other.value.most);
        // The mean is monotone in how far this one leads, so the ends of that lead bound it.
        let lead = self.value + -other.value;
        let mean = |lead: f64| share_of_sum(lead) * self.slope + share_of_sum(-lead) * other.slope;
        Self { value: Range::new(least, most), slope: mean(lead.least).hull(mean(lead.most)) }
    }
}

fn ln_add_exp(a: f64, b: f64) -> f64 {
    // Two equal infinities have no difference.
    if a == b { a + 2f64.ln() } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

/// The share of eᵃ in eᵃ + eᵇ, given a − b.
fn share_of_sum(lead: f64) -> Range {
    Range::only(1.0 / (1.0 + (-lead).exp()))
}

/// A number that stands for everything that a function does over a range of its argument.
///
/// Written as ordinary arithmetic on enclosures, a density gives bounds that no spike can hide from, however
/// narrow. See [`crate::LogDensity::from_expression`].
///
/// ```
/// # use credint_core::Enclosure;
/// let x = Enclosure::variable(0.0, 1.0);
/// let spike = (-((x - 0.3.into()) / 1e-9.into()).pow(2.0.into())).exp();
/// assert_eq!((spike.least(), spike.most()), (0.0, 1.0));
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Enclosure {
    plain: Bounds,
    /// Those of the logarithm, for an exponential or a power, which may be far outside the range of doubles.
    log: Option<Bounds>,
}

impl Enclosure {
    /// The argument of a function, from `lower` to `upper`.
    pub fn variable(lower: f64, upper: f64) -> Self {
        Bounds { value: Range::new(lower, upper), slope: Range::only(1.0) }.into()
    }

    /// A number that no value over the range is below.
    pub fn least(self) -> f64 {
        self.plain.value.least
    }

    /// A number that no value over the range is above.
    pub fn most(self) -> f64 {
        self.plain.value.most
    }

    pub(crate) fn slope(self) -> Range {
        self.plain.slope
    }

    /// The bounds of the logarithm, unless the number may be negative.
    fn log(self) -> Option<Bounds> {
        self.log.or_else(|| (self.least() >= 0.0).then(|| self.plain.ln()))
    }

    /// The logs of both numbers, if one of them is kept in logs and the other is not negative.
    fn logs(self, other: Self) -> Option<(Bounds, Bounds)> {
        self.log.or(other.log).and_then(|_| self.log().zip(other.log()))
    }

    /// e to this power.
    pub fn exp(self) -> Self {
        let value = self.plain.value.map(f64::exp);
        Self { plain: self.plain.chained(value, value), log: Some(self.plain) }
    }

    /// The natural logarithm, where that is defined.
    pub fn ln(self) -> Self {
        self.log.unwrap_or_else(|| self.plain.ln()).into()
    }

    /// This number to a power.
    pub fn pow(self, exponent: Self) -> Self {
        let n = exponent.least();
        if n != exponent.most() {
            return (exponent * self.ln()).exp();
        }
        let value = self.plain.value;
        let size = if n % 2.0 == 0.0 { self.abs() } else { self };
        Self {
            plain: self.plain.chained(value.pow(n), Range::only(n) * value.pow(n - 1.0)),
            log: size.log().map(|log| log.scaled(n)),
        }
    }

    /// The absolute value.
    pub fn abs(self) -> Self {
        match self.plain.value {
            value if value.least >= 0.0 => self,
            value if value.most <= 0.0 => -self,
            value => self.plain.chained(value.abs(), Range::new(-1.0, 1.0)).into(),
        }
    }

    /// The smaller of two numbers.
    pub fn min(self, other: Self) -> Self {
        if self.most() < other.least() {
            return self;
        } else if other.most() < self.least() {
            return other;
        }
        let value = Range::new(self.least().min(other.least()), self.most().min(other.most()));
        Bounds { value, slope: self.slope().hull(other.slope()) }.into()
    }

    /// The cosine.
    pub fn cos(self) -> Self {
        let angle = self.plain.value;
        self.plain.chained(angle.cos(), (angle + Range::only(FRAC_PI_2)).cos()).into()
    }

    /// One where the number is above zero and zero elsewhere.
    pub fn step(self) -> Self {
        let value = self.plain.value.map(|x| f64::from(u8::from(x > 0.0)));
        Bounds { value, slope: if value.width() == 0.0 { Range::only(0.0) } else { Range::ALL } }.into()
    }
}

impl From<Bounds> for Enclosure {
    fn from(plain: Bounds) -> Self {
        Self { plain, log: None }
    }
}

impl From<f64> for Enclosure {
    fn from(constant: f64) -> Self {
        Bounds { value: Range::only(constant), slope: Range::only(0.0) }.into()
    }
}

impl Neg for Enclosure {
    type Output = Self;

    fn neg(self) -> Self {
        self.plain.scaled(-1.0).into()
    }
}

impl Add for Enclosure {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { plain: self.plain.plus(other.plain), log: self.logs(other).map(|(a, b)| a.ln_add_exp(b)) }
    }
}

impl Sub for Enclosure {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Enclosure {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (a, b) = (self.plain, other.plain);
        Self {
            plain: Bounds { value: a.value * b.value, slope: a.slope * b.value + a.value * b.slope },
            log: self.logs(other).map(|(a, b)| a.plus(b)),
        }
    }
}

impl Div for Enclosure {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        self.mul(other.pow((-1.0).into()))
    }
}
