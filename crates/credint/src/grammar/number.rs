//! The kinds of number that a term is evaluated in.

use std::cmp::Ordering;
use std::f64::consts::{FRAC_PI_2, LN_10};
use std::ops::{Add, Div, Mul, Neg, Sub};

use credint_core::draws::shorter_way;
use credint_core::{Enclosure, Jet, Rounded};

use super::operator::{Function, Operator};

/// Doubles serve data, rounded doubles draws and counts, jets exact posteriors, and enclosures a user's density.
pub(crate) trait Number:
    Copy
    + From<f64>
    + Neg<Output = Self>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
{
    fn unary(self, function: Function) -> Self;

    fn power(self, exponent: Self) -> Self;

    /// The smaller of two numbers, or NaN if either is.
    fn smaller(self, other: Self) -> Self;

    /// 1 or 0, or NaN if either number is.
    fn is_above(self, other: Self) -> Self;

    #[inline]
    fn binary(self, operator: Operator, other: Self) -> Self {
        let [zero, one] = [0.0, 1.0].map(Self::from);
        let differs = |a: Self, b: Self| a.is_above(b) + b.is_above(a);
        match operator {
            Operator::Add => self + other,
            Operator::Subtract => self - other,
            Operator::Multiply => self * other,
            Operator::Divide => self / other,
            Operator::Power => self.power(other),
            Operator::Min => self.smaller(other),
            Operator::Max => -(-self).smaller(-other),
            Operator::Less => other.is_above(self),
            Operator::AtMost => one - self.is_above(other),
            Operator::Greater => self.is_above(other),
            Operator::AtLeast => one - other.is_above(self),
            Operator::Equal => one - differs(self, other),
            Operator::Unequal => differs(self, other),
            Operator::And => differs(self, zero) * differs(other, zero),
            Operator::Or => (differs(self, zero) + differs(other, zero)).is_above(zero),
        }
    }
}

#[inline]
fn one_if_greater(order: Option<Ordering>) -> f64 {
    order.map_or(f64::NAN, |order| f64::from(u8::from(order.is_gt())))
}

impl Number for f64 {
    #[inline]
    fn unary(self, function: Function) -> Self {
        match function {
            Function::Negate => -self,
            Function::Exp => self.exp(),
            Function::Log => self.ln(),
            Function::Log10 => self.log10(),
            Function::Log1p => self.ln_1p(),
            Function::Sqrt => self.sqrt(),
            Function::Abs => self.abs(),
            Function::Sin => self.sin(),
            Function::Cos => self.cos(),
            Function::Logit => (self / (1.0 - self)).ln(),
            Function::Invlogit => 1.0 / (1.0 + (-self).exp()),
            Function::ShorterWay => shorter_way(self),
        }
    }

    fn power(self, exponent: Self) -> Self {
        self.powf(exponent)
    }

    fn smaller(self, other: Self) -> Self {
        if self <= other || self.is_nan() { self } else { other }
    }

    #[inline]
    fn is_above(self, other: Self) -> Self {
        one_if_greater(self.partial_cmp(&other))
    }
}

impl Number for Rounded {
    #[inline]
    fn unary(self, function: Function) -> Self {
        let x = self.get();
        let value = x.unary(function);
        let slope = match function {
            Function::Negate => return -self,
            Function::Exp => value,
            Function::Log | Function::Log10 => 1.0 / x,
            Function::Log1p => 1.0 / (1.0 + x),
            Function::Sqrt => 0.5 / value,
            Function::Logit => 1.0 / (x * (1.0 - x)),
            Function::Invlogit => value * (1.0 - value),
            Function::Abs | Function::Sin | Function::Cos | Function::ShorterWay => 1.0,
        };
        Self::new(value, slope.abs() * self.error())
    }

    fn power(self, exponent: Self) -> Self {
        let x = self.get();
        let value = x.powf(exponent.get());
        let by_exponent = if exponent.error() == 0.0 { 0.0 } else { x.abs().ln().abs() * exponent.error() };
        Self::new(value, value.abs() * ((exponent.get() / x).abs() * self.error() + by_exponent))
    }

    fn smaller(self, other: Self) -> Self {
        if self.get() <= other.get() || self.get().is_nan() { self } else { other }
    }

    #[inline]
    fn is_above(self, other: Self) -> Self {
        one_if_greater(self.partial_cmp(&other)).into()
    }
}

impl Number for Jet {
    #[inline]
    fn unary(self, function: Function) -> Self {
        match function {
            Function::Negate => -self,
            Function::Exp => self.exp(),
            Function::Log => self.ln(),
            Function::Log10 => self.log10(),
            Function::Log1p => self.ln_1p(),
            Function::Sqrt => self.sqrt(),
            Function::Abs => self.abs(),
            Function::Sin => self.sin(),
            Function::Cos => self.cos(),
            Function::Logit => self.logit(),
            Function::Invlogit => self.invlogit(),
            Function::ShorterWay => self - (self.get() - shorter_way(self.get())),
        }
    }

    fn power(self, exponent: Self) -> Self {
        self.pow(exponent)
    }

    fn smaller(self, other: Self) -> Self {
        self.min(other)
    }

    fn is_above(self, other: Self) -> Self {
        (self - other).step()
    }
}

impl Number for Enclosure {
    fn unary(self, function: Function) -> Self {
        let one = Self::from(1.0);
        match function {
            Function::Negate => -self,
            Function::Exp => self.exp(),
            Function::Log => self.ln(),
            Function::Log10 => self.ln() / LN_10.into(),
            Function::Log1p => (one + self).ln(),
            Function::Sqrt => self.pow(0.5.into()),
            Function::Abs => self.abs(),
            Function::Sin => (self - FRAC_PI_2.into()).cos(),
            Function::Cos => self.cos(),
            Function::Logit => self.ln() - (one - self).ln(),
            Function::Invlogit => one / (one + (-self).exp()),
            // No density is written with it, so any bound will do.
            Function::ShorterWay => Self::variable(f64::NEG_INFINITY, f64::INFINITY),
        }
    }

    fn power(self, exponent: Self) -> Self {
        self.pow(exponent)
    }

    fn smaller(self, other: Self) -> Self {
        self.min(other)
    }

    fn is_above(self, other: Self) -> Self {
        (self - other).step()
    }
}
