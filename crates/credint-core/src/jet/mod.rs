//! The number type in which users' functions are written.

mod log;

use std::ops::{Add, Div, Mul, Neg, Sub};

use log::Log;

use crate::Position;

/// A number that carries what the solvers need to know about the function that made it.
///
/// Write a transform, density or loss as ordinary arithmetic on jets. The result has the value as a [`Position`],
/// exact derivatives, the logarithm of a value that overflowed or underflowed, and a record of which side of
/// each kink or pole was taken.
///
/// ```
/// # use credint_core::Jet;
/// let odds = |p: Jet| p / (1.0 - p);
/// let at_half = odds(Jet::variable(0.5.into(), 1.0));
/// assert_eq!((at_half.get(), at_half.slope()), (1.0, 4.0));
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Jet {
    value: Position,
    slope: f64,
    curvature: f64,
    /// What doubles cannot hold: the whole number if `value` has overflowed or underflowed, and otherwise a
    /// *trace* too small to add to it, as in 1 − e^−5000.
    far: Log,
    branch: u64,
}

impl Jet {
    /// The argument of a function. Derivatives are per `step` of it, so a small step keeps them finite near a pole.
    pub fn variable(value: Position, step: f64) -> Self {
        Self { value, slope: step, curvature: 0.0, far: Log::NONE, branch: 0 }
    }

    /// The value, as a double.
    pub fn get(self) -> f64 {
        self.value.get()
    }

    /// The value in full.
    pub fn position(self) -> Position {
        self.value
    }

    /// The first derivative.
    pub fn slope(self) -> f64 {
        self.slope
    }

    /// The second derivative.
    pub fn curvature(self) -> f64 {
        self.curvature
    }

    /// Equal for two arguments unless a kink, a pole or the edge of a domain lies between them.
    pub(crate) fn branch(self) -> u64 {
        self.branch
    }

    /// ln |value|, even where the value has overflowed or underflowed.
    pub fn ln_abs(self) -> f64 {
        self.log().ln
    }

    #[inline]
    fn is_far(self) -> bool {
        self.far.is_some() && !is_held(self.get())
    }

    fn is_negative(self) -> bool {
        if self.is_far() { self.far.sign < 0.0 } else { self.get() < 0.0 }
    }

    /// −1 for a negative number, and otherwise 1.
    pub(crate) fn sign(self) -> f64 {
        if self.is_negative() { -1.0 } else { 1.0 }
    }

    fn log(self) -> Log {
        if self.is_far() {
            return self.far;
        }
        let sign = self.sign();
        let slope = self.slope / self.get();
        Log {
            sign,
            ln: (self.value * sign).ln(),
            slope,
            curvature: self.curvature / self.get() - slope * slope,
        }
    }

    #[inline]
    fn then(self, value: Position, slope: f64, curvature: f64) -> Self {
        Self { value, slope, curvature, far: Log::NONE, branch: self.branch }
    }

    #[inline]
    fn joined(mut self, other: Self) -> Self {
        self.branch = self.branch.rotate_left(7).wrapping_add(other.branch);
        self
    }

    #[inline]
    fn taking(mut self, side: bool) -> Self {
        self.branch = (self.branch ^ u64::from(side)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self
    }

    /// Replaces a result that left the range of doubles, or came from outside it, with one worked in logs.
    #[inline]
    fn or_in_logs(self, from_far: bool, in_logs: impl FnOnce() -> Log) -> Self {
        if !from_far && is_held(self.get()) { self } else { self.replaced_by(in_logs()) }
    }

    fn replaced_by(self, log: Log) -> Self {
        if !log.ln.is_finite() {
            return self;
        }
        let value = log.sign * log.ln.exp();
        let far = if is_held(value) { Log::NONE } else { log };
        let curvature = value * log.slope * log.slope + value * log.curvature;
        Self { far, ..self.then(value.into(), value * log.slope, curvature) }
    }

    /// Passes on an operand's trace, given the result's derivative by that operand.
    #[inline]
    fn carrying(self, operand: Self, derivative: impl FnOnce() -> f64) -> Self {
        let has_trace = operand.far.is_tiny() && operand.get().is_normal();
        if has_trace { self.with_trace(operand.far.scaled(derivative())) } else { self }
    }

    /// Adds a number that is too small for a double. Where the value has cancelled, that is all there is.
    fn with_trace(self, trace: Log) -> Self {
        if !trace.ln.is_finite() || !(self.get().abs() < LARGEST_HELD) {
            return self;
        }
        let trace = if self.far.is_tiny() { self.far.plus(trace) } else { trace };
        if self.get().is_normal() { Self { far: trace, ..self } } else { self.replaced_by(trace) }
    }

    /// e to this power.
    pub fn exp(self) -> Self {
        let value = exp(self.value);
        let slope = value.get() * self.slope;
        let result = self.then(value, slope, slope * self.slope + value.get() * self.curvature).or_in_logs(
            false,
            || Log { sign: 1.0, ln: self.get(), slope: self.slope, curvature: self.curvature },
        );
        if self.far.is_tiny() { result.with_trace(self.far.scaled(value.get())) } else { result }
    }

    /// The natural logarithm.
    pub fn ln(self) -> Self {
        let Log { ln, slope, curvature, .. } = self.log();
        let value = if self.is_negative() { f64::NAN } else { ln };
        self.then(value.into(), slope, curvature)
            .carrying(self, || 1.0 / self.get())
            .taking(self.is_negative())
    }

    /// ln(1 + self).
    pub fn ln_1p(self) -> Self {
        (self + 1.0).ln()
    }

    /// The logarithm to base 10.
    pub fn log10(self) -> Self {
        self.ln() / std::f64::consts::LN_10
    }

    /// The square root.
    pub fn sqrt(self) -> Self {
        self.pow(0.5)
    }

    /// This number to a power.
    pub fn pow(self, exponent: impl Into<Jet>) -> Self {
        let exponent = exponent.into();
        if exponent.slope != 0.0 || exponent.curvature != 0.0 {
            return (exponent * self.ln()).exp();
        }
        let (n, x) = (exponent.get(), self.get());
        if n == 2.0 {
            return (self * self).joined(exponent);
        }
        let whole = n.fract() == 0.0;
        let value = if (x - 1.0).abs() < 1e-3 && n != 0.5 {
            exp((n * self.value.ln()).into())
        } else if n == 0.5 && x.is_normal() {
            let root = x.sqrt();
            Position::sum(root, self.value.minus(Position::from(root) * root) / (2.0 * root))
        } else {
            let plain = x.powf(n);
            if self.value.rest() == 0.0 {
                plain.into()
            } else {
                Position::from(plain) * (Position::ONE + n * self.value.rest() / x)
            }
        };
        let relative = if self.slope == 0.0 { 0.0 } else { self.slope / x };
        let result = if x == 0.0 {
            self.then(
                value,
                if n == 0.0 || self.slope == 0.0 { 0.0 } else { n * x.powf(n - 1.0) * self.slope },
                0.0,
            )
        } else {
            let scaled = n * value.get();
            self.then(
                value,
                scaled * relative,
                scaled * ((n - 1.0) * relative * relative + self.curvature / x),
            )
        };
        result
            .or_in_logs(self.is_far(), || self.log().pow(n))
            .carrying(self, || n * value.get() / x)
            .taking(self.is_negative() && (n < 0.0 || !whole || (n > 1.0 && n % 2.0 == 1.0)))
            .joined(exponent)
    }

    /// The absolute value.
    pub fn abs(self) -> Self {
        if self.is_negative() { -self } else { self }.taking(self.is_negative())
    }

    /// The smaller of two numbers, or NaN if either is.
    pub fn min(self, other: impl Into<Jet>) -> Self {
        let other = other.into();
        let is_lower =
            other.value < self.value || (other.value == self.value && (other - self).is_negative());
        let swap = is_lower || other.get().is_nan();
        Self { branch: self.branch, ..if swap { other } else { self } }.joined(other).taking(swap)
    }

    /// The larger of two numbers, or NaN if either is.
    pub fn max(self, other: impl Into<Jet>) -> Self {
        -(-self).min(-other.into())
    }

    /// The sine.
    pub fn sin(self) -> Self {
        let (sin, cos) = self.get().sin_cos();
        self.wave(sin, cos)
    }

    /// The cosine.
    pub fn cos(self) -> Self {
        let (sin, cos) = self.get().sin_cos();
        self.wave(cos, -sin)
    }

    fn wave(self, height: f64, rise: f64) -> Self {
        // At a crest the height rounds to ±1, and the distance from it is in the rise.
        let crest = height.signum();
        let value = if rise.abs() < 0.1 {
            Position::sum(crest, -crest * rise * rise / (1.0 + height.abs()))
        } else {
            height.into()
        };
        let rest = if self.get().abs() < 1e8 { self.value.rest() } else { 0.0 };
        let curvature = rise * self.curvature - height * self.slope * self.slope;
        self.then(value + rise * rest, (rise - height * rest) * self.slope, curvature)
    }

    /// ln(self / (1 − self)).
    pub fn logit(self) -> Self {
        (self / (1.0 - self)).ln()
    }

    /// 1 / (1 + e^−self).
    pub fn invlogit(self) -> Self {
        1.0 / (1.0 + (-self).exp())
    }

    /// One where the number is above zero and zero elsewhere, with the jump recorded.
    pub fn step(self) -> Self {
        let above = (-self).is_negative();
        let value = if self.get().is_nan() { f64::NAN } else { f64::from(u8::from(above)) };
        self.then(value.into(), 0.0, 0.0).taking(above)
    }
}

/// Leaves room above a value for its derivatives.
const LARGEST_HELD: f64 = 1e300;

/// Whether doubles hold a value.
#[inline]
fn is_held(value: f64) -> bool {
    (f64::MIN_POSITIVE..LARGEST_HELD).contains(&value.abs())
}

fn exp(x: Position) -> Position {
    if x.get().abs() < 0.1 {
        Position::sum(1.0, x.get().exp_m1())
    } else if x.get().abs() < 750.0 {
        Position::from(x.get().exp()) * (Position::ONE + x.rest())
    } else {
        x.get().exp().into()
    }
}

impl From<f64> for Jet {
    #[inline]
    fn from(constant: f64) -> Self {
        Self::variable(constant.into(), 0.0)
    }
}

impl From<Position> for Jet {
    fn from(constant: Position) -> Self {
        Self::variable(constant, 0.0)
    }
}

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
        if slope.abs() < 1e-3 * (quotient * relative).abs() {
            // The terms cancel where the quotient levels off, as x / (1 + x) does. Cross-multiplied points do not.
            let crossed = (other.value * (self.slope / other.slope)).minus(self.value);
            slope = if crossed.is_finite() { crossed * relative / divisor } else { slope };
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

#[cfg(test)]
mod tests {
    use super::Jet;

    fn tiny() -> Jet {
        Jet::variable((-5000.0).into(), 1.0).exp()
    }

    #[test]
    fn a_log_undoes_an_exponential_that_underflowed() {
        let back = (3.0 * tiny()).sqrt().ln();
        assert!((back.get() - (3f64.ln() - 5000.0) / 2.0).abs() < 1e-12);
        assert_eq!((back.slope(), back.curvature()), (0.5, 0.0));
    }

    #[test]
    fn a_trace_survives_until_the_value_cancels() {
        let almost_one = 1.0 - tiny();
        assert_eq!(almost_one.logit().get(), 5000.0);
        assert_eq!((-almost_one.ln()).ln().get(), -5000.0);
        assert!(((1.0 - almost_one.pow(3.0)).ln().get() - (3f64.ln() - 5000.0)).abs() < 1e-12);
        assert_eq!((almost_one - (1.0 - 2.0 * tiny())).step().get(), 1.0);
    }
}
