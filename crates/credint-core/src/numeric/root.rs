//! A root finder that is safe over the whole range of doubles.

use crate::{Error, Position, Result};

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
/// |f| is within `tolerance` or the root is pinned to a double; the last correction is kept in the point's rest.
/// Fails, naming `what`, if `f` gives NaN.
pub fn find_root(
    what: &'static str,
    (lower, upper): (f64, f64),
    guess: f64,
    tolerance: f64,
    mut f: impl FnMut(f64) -> Result<Rising>,
) -> Result<Position> {
    let (mut lower, mut upper) = (lower.max(f64::MIN), upper.min(f64::MAX));
    let mut x = if lower < guess && guess < upper { guess } else { middle(lower, upper, false) };
    let (mut previous, mut previous_value) = (f64::NAN, f64::NAN);
    let mut last_values = [f64::INFINITY; 2];
    let mut bisections = 0;
    // Every other bisection halves the doubles in the bracket, so 130 of them pin any root.
    for _ in 0..1000 {
        if !(lower < x && x < upper) {
            return Ok(x.into());
        }
        let Rising { value, slope } = f(x)?;
        if value.is_nan() {
            break;
        }
        let exact_slope = !slope.is_nan();
        let slope = if exact_slope { slope } else { (value - previous_value) / (x - previous) };
        let step = if slope > 0.0 && slope.is_finite() { -value / slope } else { f64::NAN };
        *(if value < 0.0 { &mut lower } else { &mut upper }) = x;
        let pinned = exact_slope && step.abs() <= f64::EPSILON * x.abs();
        if value.abs() <= tolerance || pinned {
            let polished = Position::sum(x, step);
            let near = step.abs() <= 1e-6 * x.abs() && lower <= polished.get() && polished.get() <= upper;
            return Ok(if near { polished } else { x.into() });
        }
        let mut next = step_from(x, step, lower, upper);
        if !exact_slope && step.abs() <= f64::EPSILON * x.abs() {
            // A secant can stall beside the root; stepping over it closes the bracket.
            next = if value < 0.0 { x.next_up() } else { x.next_down() };
        }
        let progressing = value.abs() <= 0.5 * last_values[0];
        last_values = [last_values[1], value.abs()];
        (previous, previous_value) = (x, value);
        x = if lower < next && next < upper && progressing {
            next
        } else {
            bisections += 1;
            middle(lower, upper, bisections % 2 == 0)
        };
    }
    Err(Error::Accuracy(what))
}

/// A step that would change x by a large factor is taken in ln x, where power laws are straight.
fn step_from(x: f64, step: f64, lower: f64, upper: f64) -> f64 {
    let relative = step / x;
    let same_sign = lower >= 0.0 || upper <= 0.0;
    if same_sign && relative.abs() > 1e-3 { x * relative.exp() } else { x + step }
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
