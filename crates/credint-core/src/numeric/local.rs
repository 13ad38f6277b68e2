//! Local behaviour of a density that is known only at doubles.

use crate::{Position, Support, Tails, Tangent};

/// The log density at `x`. Within a few doubles of a bound it continues the power law seen there.
pub(crate) fn ln_density_near_bound(support: Support, x: Position, ln_density: impl Fn(f64) -> f64) -> f64 {
    if !support.holds(x) {
        return f64::NEG_INFINITY;
    }
    if x.rest() != 0.0 && support.is_continuous() {
        for (bound, inward) in [(support.lower, 1.0), (support.upper, -1.0)] {
            let (distance, spacing) = (x.minus(bound).abs(), bound.abs() * f64::EPSILON);
            if distance < 1e6 * spacing
                && 4.0 * distance.max(spacing) < support.upper - support.lower
                && bound.is_finite()
            {
                let near = bound + inward * distance.max(spacing);
                let far = near + (near - bound);
                let (at_near, at_far) = (ln_density(near), ln_density(far));
                let power = (at_far - at_near) / ((far - bound) / (near - bound)).ln();
                let is_power_law = power.abs() > 1e-6 && power.is_finite();
                return if is_power_law {
                    at_near + power * (distance / (near - bound).abs()).ln()
                } else {
                    at_near
                };
            }
        }
    }
    ln_density(x.get())
}

/// Differentiates by five points, with a step that shrinks or grows to the density's own scale.
pub(crate) fn tangent(
    support: Support,
    breaks: &[f64],
    x: Position,
    ln_density: impl Fn(Position) -> f64,
) -> Tangent {
    let centre = ln_density(x);
    let room = breaks
        .iter()
        .chain([&support.lower, &support.upper])
        .map(|&end| x.minus(end).abs())
        .fold(f64::MAX, f64::min);
    if !centre.is_finite() || room == 0.0 {
        return Tangent { ln_density: centre, slope: 0.0 };
    }
    let widest = 1e-3 * room.min(1e300);
    let noise = 8.0 * f64::EPSILON * (1.0 + centre.abs());
    let mut step = widest.min(1e-3 * x.get().abs().max(1e-3));
    let (mut has_shrunk, mut rise) = (false, 0.0);
    for _ in 0..200 {
        // A power of two keeps x ± step exact.
        step = step.log2().floor().exp2();
        let (left, right) = (ln_density(x - step), ln_density(x + step));
        let bend = (left + right - 2.0 * centre).abs();
        rise = right - left;
        if !(bend <= 1e-5 + noise) && step > 64.0 * f64::EPSILON * x.get().abs().min(room) {
            (step, has_shrunk) = (step / 8.0, true);
        } else if bend < 1e-8 && rise.abs() < 1e-4 && !has_shrunk && 16.0 * step <= widest {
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
