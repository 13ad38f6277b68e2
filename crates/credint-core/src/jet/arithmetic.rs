//! The operators on jets.

use std::ops::{Add, Div, Mul, Neg, Sub};

use super::Jet;
use super::log::Log;
use crate::numeric::expectation::CANCELLING_SHARE;

impl Neg for Jet {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        let far = Log { sign: -self.far.sign, ..self.far };
        Self { value: -self.value, slope: -self.slope, curvature: -self.curvature, far, ..self }
    }
}

impl<T: Into<Jet>> Add<T> for Jet {
    type Output = Self;

    #[inline]
    fn add(self, other: T) -> Self {
        let other = other.into();
        let sum = self
            .then(self.value + other.value, self.slope + other.slope, self.curvature + other.curvature)
            .joined(other);
        if (self.far.is_tiny() || other.far.is_tiny()) && sum.get().is_finite() {
            return [self.far, other.far].into_iter().fold(sum, Self::with_trace);
        }
        sum.or_in_logs(false, || self.log().plus(other.log()))
    }
}

impl<T: Into<Jet>> Sub<T> for Jet {
    type Output = Self;

    #[inline]
    fn sub(self, other: T) -> Self {
        self.add(-other.into())
    }
}

impl<T: Into<Jet>> Mul<T> for Jet {
    type Output = Self;

    #[inline]
    fn mul(self, other: T) -> Self {
        let other = other.into();
        let (a, b) = (self.get(), other.get());
        let curvature = self.curvature * b + 2.0 * self.slope * other.slope + a * other.curvature;
        self.then(self.value * other.value, self.slope * b + a * other.slope, curvature)
            .joined(other)
            .or_in_logs(self.is_far() || other.is_far(), || self.log().times(other.log()))
            .carrying(self, || b)
            .carrying(other, || a)
    }
}

impl<T: Into<Jet>> Div<T> for Jet {
    type Output = Self;

    #[inline]
    fn div(self, other: T) -> Self {
        let other = other.into();
        let value = self.value / other.value;
        let (quotient, divisor) = (value.get(), other.get());
        let relative = other.slope / divisor;
        let mut slope = self.slope / divisor - quotient * relative;
        if slope.abs() < CANCELLING_SHARE * (quotient * relative).abs() {
            // The terms cancel where the quotient levels off, as x / (1 + x) does. Cross-multiplied positions do not.
            let crossed = (other.value * (self.slope / other.slope)).minus(self.value);
            if crossed.is_finite() {
                slope = crossed * relative / divisor;
            }
        }
        let curvature = (self.curvature - quotient * other.curvature) / divisor - 2.0 * slope * relative;
        self.then(value, slope, curvature)
            .joined(other)
            .taking(other.is_negative())
            .or_in_logs(self.is_far() || other.is_far(), || self.log().times(other.log().pow(-1.0)))
            .carrying(self, || 1.0 / divisor)
            .carrying(other, || -quotient / divisor)
    }
}

macro_rules! constant_on_the_left {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator<Jet> for f64 {
            type Output = Jet;

            #[inline]
            fn $method(self, other: Jet) -> Jet {
                Jet::from(self).$method(other)
            }
        }
    )*};
}
constant_on_the_left!(Add add, Sub sub, Mul mul, Div div);
