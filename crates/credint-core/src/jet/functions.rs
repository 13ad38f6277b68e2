//! The elementary functions of a jet.

use super::Jet;
use super::log::Log;
use crate::Position;

impl Jet {
    /// e to this power.
    pub fn exp(self) -> Self {
        let value = exp(self.value);
        let slope = value.get() * self.slope;
        let curvature = slope * self.slope + value.get() * self.curvature;
        let in_logs = || Log { sign: 1.0, ln: self.get(), slope: self.slope, curvature: self.curvature };
        let result = self.then(value, slope, curvature).or_in_logs(false, in_logs);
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
        let value = power(self.value, n);
        let result = if x == 0.0 {
            let is_constant = n == 0.0 || self.slope == 0.0;
            self.then(value, if is_constant { 0.0 } else { n * x.powf(n - 1.0) * self.slope }, 0.0)
        } else {
            let relative = if self.slope == 0.0 { 0.0 } else { self.slope / x };
            let scaled = n * value.get();
            self.then(
                value,
                scaled * relative,
                scaled * ((n - 1.0) * relative * relative + self.curvature / x),
            )
        };
        // At zero a negative power has a pole, a fractional one ends, and an odd one levels off without turning.
        let breaks_at_zero = n < 0.0 || n.fract() != 0.0 || (n > 1.0 && n % 2.0 == 1.0);
        result
            .or_in_logs(self.is_far(), || self.log().pow(n))
            .carrying(self, || n * value.get() / x)
            .taking(self.is_negative() && breaks_at_zero)
            .joined(exponent)
    }

    /// The absolute value.
    pub fn abs(self) -> Self {
        let size = if self.is_negative() { -self } else { self };
        size.taking(self.is_negative())
    }

    /// The smaller of two numbers, or NaN if either is.
    pub fn min(self, other: impl Into<Jet>) -> Self {
        let other = other.into();
        let is_lower =
            other.value < self.value || (other.value == self.value && (other - self).is_negative());
        let swap = is_lower || other.get().is_nan();
        let smaller = if swap { other } else { self };
        Self { branch: self.branch, ..smaller }.joined(other).taking(swap)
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

    /// The sine or cosine, given its value and derivative at the nearest double.
    fn wave(self, height: f64, rise: f64) -> Self {
        /// With a smaller rise than this, the height has lost two digits or more of its distance from ±1.
        const NEAR_CREST: f64 = 0.1;
        /// Up to this angle, a position's rest is so small that its square is lost, and a linear correction is exact.
        const LARGEST_FINE_ANGLE: f64 = 1e8;
        // At a crest the height rounds to ±1, and the distance from it is in the rise.
        let crest = height.signum();
        let value = if rise.abs() < NEAR_CREST {
            Position::sum(crest, -crest * rise * rise / (1.0 + height.abs()))
        } else {
            height.into()
        };
        let rest = if self.get().abs() < LARGEST_FINE_ANGLE { self.value.rest() } else { 0.0 };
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

fn exp(x: Position) -> Position {
    /// Below this size, the result is kept as 1 and its distance from 1, which gains a digit or more.
    const NEAR_ZERO: f64 = 0.1;
    /// Beyond this size, the result is zero or infinite whatever the position's rest.
    const OUT_OF_RANGE: f64 = 750.0;
    if x.get().abs() < NEAR_ZERO {
        Position::sum(1.0, x.get().exp_m1())
    } else if x.get().abs() < OUT_OF_RANGE {
        Position::from(x.get().exp()) * (Position::ONE + x.rest())
    } else {
        x.get().exp().into()
    }
}

fn power(base: Position, n: f64) -> Position {
    /// Within this of 1, a plain power would lose three digits or more of its distance from 1.
    const NEAR_ONE: f64 = 1e-3;
    let x = base.get();
    if (x - 1.0).abs() < NEAR_ONE && n != 0.5 {
        exp((n * base.ln()).into())
    } else if n == 0.5 && x.is_normal() {
        // One Newton step gives the root's rest.
        let root = x.sqrt();
        Position::sum(root, base.minus(Position::from(root) * root) / (2.0 * root))
    } else if base.rest() == 0.0 {
        x.powf(n).into()
    } else {
        Position::from(x.powf(n)) * (Position::ONE + n * base.rest() / x)
    }
}
