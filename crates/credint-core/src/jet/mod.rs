//! The number type in which users' functions are written.

mod arithmetic;
mod functions;
mod log;
#[cfg(test)]
mod tests;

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
    /// A hash of the side taken at each kink or pole so far.
    branch: u64,
}

impl Jet {
    /// The argument of a function. Derivatives are per `step` of it, so a small step keeps them finite near a pole.
    pub fn variable(value: Position, step: f64) -> Self {
        Self { value, slope: step, curvature: 0.0, far: Log::NONE, branch: 0 }
    }

    /// The value, rounded to a double.
    pub fn get(self) -> f64 {
        self.value.get()
    }

    /// The value, with the digits that a double leaves out.
    pub fn position(self) -> Position {
        self.value
    }

    /// The first derivative by the argument.
    pub fn slope(self) -> f64 {
        self.slope
    }

    /// The second derivative by the argument.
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

    /// Whether the whole number is held by its logarithm.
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

    /// The result of a function of this number, which inherits only its branch.
    #[inline]
    fn then(self, value: Position, slope: f64, curvature: f64) -> Self {
        Self { value, slope, curvature, far: Log::NONE, branch: self.branch }
    }

    /// Records the branch of a second operand.
    #[inline]
    fn joined(mut self, other: Self) -> Self {
        self.branch = self.branch.rotate_left(7).wrapping_add(other.branch);
        self
    }

    /// Records which side of a kink or a pole was taken.
    #[inline]
    fn taking(mut self, side: bool) -> Self {
        /// 2⁶⁴ over the golden ratio, which spreads one bit over the whole hash.
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        self.branch = (self.branch ^ u64::from(side)).wrapping_mul(MIX);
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
}

/// Leaves room above a value for its derivatives.
const LARGEST_HELD: f64 = 1e300;

/// Whether doubles hold a value.
#[inline]
fn is_held(value: f64) -> bool {
    (f64::MIN_POSITIVE..LARGEST_HELD).contains(&value.abs())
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
