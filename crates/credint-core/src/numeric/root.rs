//! A root finder that is safe over the whole range of doubles.

#[cfg(test)]
mod tests;

use crate::{Error, Position, Result};

/// Every other bisection halves the doubles in the bracket, so 130 of them pin any root. The rest is for other steps.
const MOST_STEPS: usize = 1000;
/// A last step is kept only up to this share of the root. Its own error is about the square of that.
const LONGEST_POLISH: f64 = 1e-6;
/// A step of more than this share of x is taken in ln x, where power laws are straight.
const LONGEST_PLAIN_STEP: f64 = 1e-3;

/// A rising function's value at a point, and its derivative if known.
#[derive(Debug, Clone, Copy)]
pub struct Rising {
    /// The value: negative below the root and positive above it.
    pub value: f64,
    /// The derivative, or NaN to use secants.
    pub slope: f64,
}

impl From<f64> for Rising {
    fn from(value: f64) -> Self {
        Self { value, slope: f64::NAN }
    }
}

/// Finds where `f` rises through zero between `lower` and `upper`, which it never evaluates.
///
/// Takes Newton or secant steps from `guess` while they make progress, and bisects otherwise. It ends when
/// |f| is within `tolerance` or the root is pinned to a double; the last correction is kept in the position's rest.
/// If `f` keeps one sign, the result is the end that it points to.
///
/// # Errors
///
/// Any that `f` gives, or [`Error::Accuracy`], naming `what`, if it gives NaN.
pub fn find_root(
    what: &'static str,
    (lower, upper): (f64, f64),
    guess: f64,
    tolerance: f64,
    mut f: impl FnMut(f64) -> Result<Rising>,
) -> Result<Position> {
    let mut bracket = Bracket { lower: lower.max(f64::MIN), upper: upper.min(f64::MAX), bisections: 0 };
    let mut x = if bracket.surrounds(guess) { guess } else { middle(bracket.lower, bracket.upper, false) };
    let (mut previous_x, mut previous_value) = (f64::NAN, f64::NAN);
    // |f| two steps ago, and one step ago.
    let (mut older_miss, mut last_miss) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..MOST_STEPS {
        if !bracket.surrounds(x) {
            return Ok(x.into());
        }
        let Rising { value, slope } = f(x)?;
        if value.is_nan() {
            break;
        }
        bracket.narrow(x, value);
        let is_secant = slope.is_nan();
        let slope = if is_secant { (value - previous_value) / (x - previous_x) } else { slope };
        let step = if slope > 0.0 && slope.is_finite() { -value / slope } else { f64::NAN };
        let is_within_a_double = step.abs() <= f64::EPSILON * x.abs();
        if value.abs() <= tolerance || (is_within_a_double && !is_secant) {
            return Ok(bracket.polished(x, step));
        }
        let next = if is_within_a_double {
            // A secant can stall beside the root; stepping over it closes the bracket.
            if value < 0.0 { x.next_up() } else { x.next_down() }
        } else {
            bracket.step_from(x, step)
        };
        let is_progressing = value.abs() <= 0.5 * older_miss;
        (older_miss, last_miss) = (last_miss, value.abs());
        (previous_x, previous_value) = (x, value);
        x = if bracket.surrounds(next) && is_progressing { next } else { bracket.bisect() };
    }
    Err(Error::Accuracy(what))
}

/// Two points that the root lies between.
struct Bracket {
    lower: f64,
    upper: f64,
    bisections: u32,
}

impl Bracket {
    #[inline]
    fn surrounds(&self, x: f64) -> bool {
        self.lower < x && x < self.upper
    }

    #[inline]
    fn narrow(&mut self, x: f64, value: f64) {
        if value < 0.0 {
            self.lower = x;
        } else {
            self.upper = x;
        }
    }

    /// By value and by order in turn, so that a root is found quickly at any scale.
    #[inline]
    fn bisect(&mut self) -> f64 {
        self.bisections += 1;
        middle(self.lower, self.upper, self.bisections.is_multiple_of(2))
    }

    #[inline]
    fn step_from(&self, x: f64, step: f64) -> f64 {
        let relative = step / x;
        let has_one_sign = self.lower >= 0.0 || self.upper <= 0.0;
        if has_one_sign && relative.abs() > LONGEST_PLAIN_STEP { x * relative.exp() } else { x + step }
    }

    /// `x` with its last step, if that is short and stays inside.
    #[inline]
    fn polished(&self, x: f64, step: f64) -> Position {
        let polished = Position::sum(x, step);
        let is_inside = self.lower <= polished.get() && polished.get() <= self.upper;
        if step.abs() <= LONGEST_POLISH * x.abs() && is_inside { polished } else { x.into() }
    }
}

/// The midpoint, or with `by_order` the double that has as many doubles on each side.
pub(crate) fn middle(lower: f64, upper: f64, by_order: bool) -> f64 {
    if !by_order {
        return lower / 2.0 + upper / 2.0;
    }
    let rank = |x: f64| i128::from(x.abs().to_bits()) * if x < 0.0 { -1 } else { 1 };
    let rank = (rank(lower) + rank(upper)) / 2;
    f64::from_bits(rank.unsigned_abs() as u64) * if rank < 0 { -1.0 } else { 1.0 }
}
