//! Local behaviour of a density that is known only at doubles.

use crate::{Position, Support, Tails, Tangent};

/// The log density at `x`. Close to a bound it continues the power law seen there.
pub(crate) fn ln_density_near_bound(support: Support, x: Position, ln_density: impl Fn(f64) -> f64) -> f64 {
    /// Within this many doubles of a bound, rounding a position changes its distance by a millionth or more.
    const CLOSE: f64 = 1e6;
    if !support.holds(x) {
        return f64::NEG_INFINITY;
    }
    if x.rest() != 0.0 && support.is_continuous() {
        for (bound, inward) in [(support.lower, 1.0), (support.upper, -1.0)] {
            let distance = x.minus(bound).abs();
            let spacing = bound.abs() * f64::EPSILON;
            let step = distance.max(spacing);
            let has_room = 4.0 * step < support.upper - support.lower;
            if distance < CLOSE * spacing && has_room && bound.is_finite() {
                return by_power_law(bound, bound + inward * step, distance, ln_density);
            }
        }
    }
    ln_density(x.get())
}

/// The log density at `distance` from `bound`, on the power law through the double `near` and one twice as far.
fn by_power_law(bound: f64, near: f64, distance: f64, ln_density: impl Fn(f64) -> f64) -> f64 {
    /// A smaller power is the rounding or the ordinary slope of a density that is finite at the bound.
    const LEAST_POWER: f64 = 1e-6;
    let far = near + (near - bound);
    let (at_near, at_far) = (ln_density(near), ln_density(far));
    let power = (at_far - at_near) / ((far - bound) / (near - bound)).ln();
    let is_power_law = power.abs() > LEAST_POWER && power.is_finite();
    if is_power_law { at_near + power * (distance / (near - bound).abs()).ln() } else { at_near }
}

/// Differentiates by five points, with a step that shrinks or grows to the density's own scale.
pub(crate) fn tangent(
    support: Support,
    breaks: &[f64],
    x: Position,
    ln_density: impl Fn(Position) -> f64,
) -> Tangent {
    /// The step is about this share of the density's scale: the rule's error, its fourth power, then matches rounding.
    const STEP_SHARE: f64 = 1e-3;
    /// The size that stands in for an `x` near zero, in the first step tried.
    const LEAST_SIZE: f64 = 1e-3;
    /// Stands in for endless room, and keeps steps finite.
    const MOST_ROOM: f64 = 1e300;
    /// The second difference is about the square of that share. Above the first of these the step shrinks, and below
    /// the second it grows, unless the first difference is already above the third.
    const MOST_BEND: f64 = 1e-5;
    const LEAST_BEND: f64 = 1e-8;
    const LEAST_RISE: f64 = 1e-4;
    /// Enough to change the step by 180 powers of ten.
    const MOST_TRIES: usize = 200;
    let centre = ln_density(x);
    let ends = breaks.iter().chain([&support.lower, &support.upper]);
    let room = ends.map(|&end| x.minus(end).abs()).fold(f64::MAX, f64::min);
    if !centre.is_finite() || room == 0.0 {
        return Tangent { ln_density: centre, slope: 0.0 };
    }
    let widest = STEP_SHARE * room.min(MOST_ROOM);
    let narrowest = 64.0 * f64::EPSILON * x.get().abs().min(room);
    let noise = 8.0 * f64::EPSILON * (1.0 + centre.abs());
    let mut step = widest.min(STEP_SHARE * x.get().abs().max(LEAST_SIZE));
    let mut has_shrunk = false;
    let mut rise = 0.0;
    for _ in 0..MOST_TRIES {
        // A power of two keeps x ± step exact.
        step = step.log2().floor().exp2();
        let (left, right) = (ln_density(x - step), ln_density(x + step));
        let bend = (left + right - 2.0 * centre).abs();
        rise = right - left;
        if !(bend <= MOST_BEND + noise) && step > narrowest {
            step /= 8.0;
            has_shrunk = true;
        } else if bend < LEAST_BEND && rise.abs() < LEAST_RISE && !has_shrunk && 16.0 * step <= widest {
            step *= 16.0;
        } else {
            break;
        }
    }
    let wider = ln_density(x + 2.0 * step) - ln_density(x - 2.0 * step);
    let slope = if rise.abs() <= noise { 0.0 } else { (8.0 * rise - wider) / (12.0 * step) };
    Tangent { ln_density: centre, slope: if slope.is_nan() { 0.0 } else { slope } }
}

/// Tails moved by a distance too small for a double to hold.
#[inline]
pub(crate) fn shifted(tails: Tails, distance: f64, ln_density: impl FnOnce() -> f64) -> Tails {
    let moved = if distance == 0.0 { 0.0 } else { distance * ln_density().exp() };
    if moved.is_finite() {
        Tails { below: (tails.below + moved).clamp(0.0, 1.0), above: (tails.above - moved).clamp(0.0, 1.0) }
    } else {
        tails
    }
}
