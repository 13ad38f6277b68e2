//! The best centre for a population of one size.

use credint_core::{Error, Result};

/// Enough steps of [`LONGEST_MOVE`] to reach any centre that a valid population has.
const MOST_STEPS: usize = 200;
/// Far from the top a log likelihood is nearly straight, and Newton's step would overshoot.
const LONGEST_MOVE: f64 = 1.0;
/// Differences start with this step and never exceed it, since a centre's own scale is about 1.
const WIDEST_DIFFERENCE: f64 = 1e-2;
/// A difference's step is this many times the cube root of the height's rounding, in sds, to stay clear of it.
const CLEARANCE: f64 = 10.0;
/// That cube root counts as at least this, since a small height can be a sum of large terms.
const LEAST_ROUNDING_ROOT: f64 = 1e-4;
/// A climb may end on a difference whose step is up to this many times the ideal one, to save another round.
const STEP_SLACK: f64 = 4.0;
/// Rounding in the height keeps the top from being placed to less than this many sds for each unit of height.
const RESOLUTION: f64 = 1e-12;

/// The top of a log density along the centre, at a fixed size.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ridge {
    pub centre: f64,
    pub height: f64,
    /// The sd of the centre, from the curvature.
    pub sd: f64,
}

/// Climbs a smooth function of the centre by Newton's method on differences, to within `tolerance` sds of its top.
pub(super) fn climb(f: impl Fn(f64) -> f64, mut centre: f64, tolerance: f64) -> Result<Ridge> {
    let mut step = WIDEST_DIFFERENCE;
    for _ in 0..MOST_STEPS {
        let (left, height, right) = (f(centre - step), f(centre), f(centre + step));
        let slope = (right - left) / (2.0 * step);
        let bend = (2.0 * height - left - right) / (step * step);
        let change = if bend > 0.0 {
            (slope / bend).clamp(-LONGEST_MOVE, LONGEST_MOVE)
        } else {
            slope.signum() * LONGEST_MOVE
        };
        centre += change;
        if !centre.is_finite() {
            break;
        }
        let sd = bend.sqrt().recip();
        let ideal_step = difference_step(sd, height);
        let is_at_top = (change / sd).abs() < tolerance.max(RESOLUTION * height.abs());
        if is_at_top && step <= STEP_SLACK * ideal_step {
            return Ok(Ridge { centre, height: height + slope * change / 2.0, sd });
        }
        if ideal_step > 0.0 {
            step = ideal_step;
        }
    }
    Err(Error::Accuracy("the population's centre"))
}

/// The step follows the sd down, but stays above the rounding in a sum of this height.
fn difference_step(sd: f64, height: f64) -> f64 {
    let rounding_root = (f64::EPSILON * height.abs()).cbrt().max(LEAST_ROUNDING_ROOT);
    (sd * rounding_root * CLEARANCE).min(WIDEST_DIFFERENCE)
}
