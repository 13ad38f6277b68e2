//! Landmarks down one flank of a density.
//!
//! A fall of z²/2 in the log density is a normal score of z. Each step is sized to add about a half to that score.

use crate::doubles::{FARTHEST, FEW_ROUNDINGS};

/// At this score the density has fallen by e⁻⁴⁰, beyond which no mass shows in a double.
const LAST_SCORE: f64 = 9.0;
/// A step is tried again if it gains more than this many times the score that was wanted.
const MOST_OVERSHOOT: f64 = 1.6;
/// Enough tries to shrink a first step by 1e-280, and then to walk.
const MOST_TRIES: usize = 200;
/// The shortest step from zero, where any double would move the position.
const LEAST_STEP: f64 = 1e-280;
/// The first step can be too long by any factor, so it shrinks ever faster, from the first of these to the second.
const FIRST_SHRINK: f64 = 4.0;
const MOST_SHRINK: f64 = 64.0;
/// A later step is too long by little, and is halved.
const LATER_SHRINK: f64 = 2.0;
/// The next step is within these factors of the last, so that one odd gain cannot throw the walk.
const LEAST_GROWTH: f64 = 0.5;
const MOST_GROWTH: f64 = 4.0;

/// Landmarks from `start` toward `end`, for as long as the log density keeps falling.
pub(super) fn walk_down(
    ln_density: &dyn Fn(f64) -> f64,
    start: f64,
    end: f64,
    whole_steps: bool,
) -> Vec<f64> {
    let top = ln_density(start);
    if !start.is_finite() || !top.is_finite() || start == end {
        return Vec::from_iter(start.is_finite().then_some(start));
    }
    let least = if whole_steps { 1.0 } else { (FEW_ROUNDINGS * start.abs()).max(LEAST_STEP) };
    let first_length = ((end - start).abs() / 8.0).min(start.abs().max(1.0)).max(least);
    let mut step = (end - start).signum() * first_length;
    let mut shrink = FIRST_SHRINK;
    let mut marks = vec![start];
    let mut x = start;
    let mut score = 0.0;
    for _ in 0..MOST_TRIES {
        let next = if whole_steps { (x + step).round() } else { x + step };
        if (end - next) * step.signum() <= 0.0 || next.abs() > FARTHEST {
            break;
        }
        let next_score = (2.0 * (top - ln_density(next))).abs().sqrt();
        let gain = next_score - score;
        // The far tail needs fewer marks.
        let wanted = 0.5 + score / 8.0;
        if !(gain <= MOST_OVERSHOOT * wanted) && step.abs() > least {
            step = step.signum() * (step.abs() / shrink).max(least);
            shrink = if marks.len() == 1 { (shrink * 2.0).min(MOST_SHRINK) } else { LATER_SHRINK };
            continue;
        }
        if !(next_score >= score) || score > LAST_SCORE {
            break;
        }
        marks.push(next);
        x = next;
        score = next_score;
        step *= (wanted / gain).clamp(LEAST_GROWTH, MOST_GROWTH);
        shrink = LATER_SHRINK;
    }
    marks
}
