//! Decisions about an angle, whose error is the shorter way round the circle.

use std::f64::consts::{PI, TAU};

use credint_core::draws::{Draws, shorter_way};
use credint_core::{Interval, Region, Result, Univariate};

use crate::decision::{Decision, infinite_if_undefined};
use crate::loss::Loss;
use crate::rope::{Rope, Verdict, rope};

/// The directions that are tried first: one in every ten degrees.
const DIRECTIONS: u32 = 36;
/// The risk can have several basins round the circle, so this many of the best directions are refined.
const REFINED: usize = 3;
/// Each round of refining moves fewer draws across the cut, and a few rounds move none.
const MOST_ROUNDS: usize = 20;

/// The best estimate of an angle, from draws made by [`Draws::of_angles`].
///
/// The circle is cut opposite an estimate, the loss is minimised on the line that is left, and that is repeated.
///
/// ```
/// # use std::{f64::consts::TAU, sync::Arc};
/// # use credint_decide::credint_core::draws::{Chains, Draws};
/// use credint_decide::{Squared, estimate_angle};
///
/// let angles = Draws::of_angles(&[TAU - 0.1, 0.1, 0.3, 0.5], Arc::new(Chains::independent(4)?))?;
/// assert!((estimate_angle(&Squared, &angles)?.estimate - 0.2).abs() < 1e-12);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
///
/// # Errors
/// Fails where [`Loss::estimate`] does.
pub fn estimate_angle(loss: &dyn Loss, angles: &Draws) -> Result<Decision> {
    let mean = angles.mean()?.unwrap_or(0.0);
    let mut starts = Vec::new();
    for i in 0..DIRECTIONS {
        let estimate = angles.wrap(mean + TAU * f64::from(i) / f64::from(DIRECTIONS));
        let risk = angles.expect(&|x| loss.loss(estimate, estimate + shorter_way(x.minus(estimate))), &[])?;
        starts.push(Decision { estimate, expected_loss: infinite_if_undefined(risk) });
    }
    starts.sort_by(Decision::by_loss);
    let mut best = refine(loss, angles, starts[0].estimate)?;
    for start in &starts[1..REFINED] {
        best = best.or_better(refine(loss, angles, start.estimate)?);
    }
    Ok(best)
}

fn refine(loss: &dyn Loss, angles: &Draws, start: f64) -> Result<Decision> {
    let mut line = angles.unwrapped_about(start)?;
    let mut estimate = start;
    for _ in 0..MOST_ROUNDS {
        let on_line = loss.estimate(&line)?.estimate;
        let support = line.support();
        let moves_no_draw = support.upper - on_line <= PI && on_line - support.lower <= PI;
        estimate = angles.wrap(on_line);
        line = angles.unwrapped_about(estimate)?;
        if moves_no_draw {
            break;
        }
    }
    Ok(Decision { estimate, expected_loss: loss.risk(&line, estimate)? })
}

/// Compares angles and their `hpd` region with the arc that runs from the start of `range` to its end.
///
/// # Errors
/// Fails if the draws cannot be unwrapped about the arc's centre.
pub fn rope_of_angle(angles: &Draws, hpd: &Region, range: Interval) -> Result<Rope> {
    if range.width() >= TAU {
        return Ok(Rope { probability: 1.0, verdict: Verdict::Inside });
    }
    let centre = range.lower().midpoint(range.upper());
    // The region spans at most a turn, so it can meet only three copies of the arc, from the last before its start.
    let turns = ((hpd.span().lower() - centre) / TAU).floor();
    let copy = |extra: f64| {
        let shift = TAU * (turns + extra);
        Interval::new(range.lower() + shift, range.upper() + shift)
    };
    let verdict = Verdict::of(hpd, &[copy(0.0)?, copy(1.0)?, copy(2.0)?]);
    let probability = rope(&angles.unwrapped_about(centre)?, hpd, range)?.probability;
    Ok(Rope { probability, verdict })
}
