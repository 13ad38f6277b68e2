//! Decisions about an angle, whose error is the shorter way round the circle.

use std::f64::consts::TAU;

use credint_core::draws::{Draws, shorter_way};
use credint_core::{Interval, Region, Result, Univariate};

use crate::{Decision, Loss, Rope, Verdict};

/// The directions that are tried first, and how many of the best of them are refined.
const DIRECTIONS: u32 = 36;
const REFINED: usize = 3;
/// Each round of refining moves fewer draws across the cut, and a few rounds move none.
const MOST_ROUNDS: usize = 20;

/// The best estimate of an angle, from draws made by [`Draws::of_angles`].
///
/// The circle is cut opposite an estimate, the loss is minimised on the line that is left, and that is repeated.
pub fn estimate_angle(loss: &dyn Loss, angles: &Draws) -> Result<Decision> {
    let mean = angles.mean()?.unwrap_or(0.0);
    let mut starts = Vec::new();
    for direction in (0..DIRECTIONS).map(|i| mean + TAU * f64::from(i) / f64::from(DIRECTIONS)) {
        let direction = angles.wrap(direction);
        let risk =
            angles.expect(&|x| loss.loss(direction, direction + shorter_way(x.minus(direction))), &[])?;
        starts.push((direction, if risk.is_nan() { f64::INFINITY } else { risk }));
    }
    starts.sort_by(|a, b| a.1.total_cmp(&b.1));
    let mut best = refine(loss, angles, starts[0].0)?;
    for &(start, _) in &starts[1..REFINED] {
        let found = refine(loss, angles, start)?;
        best = if found.expected_loss < best.expected_loss { found } else { best };
    }
    Ok(best)
}

fn refine(loss: &dyn Loss, angles: &Draws, start: f64) -> Result<Decision> {
    let mut line = angles.unwrapped_about(start)?;
    let mut estimate = start;
    for _ in 0..MOST_ROUNDS {
        let on_line = loss.estimate(&line)?.estimate;
        let support = line.support();
        let moves_no_draw = support.upper - on_line <= TAU / 2.0 && on_line - support.lower <= TAU / 2.0;
        estimate = angles.wrap(on_line);
        line = angles.unwrapped_about(estimate)?;
        if moves_no_draw {
            break;
        }
    }
    Ok(Decision { estimate, expected_loss: loss.risk(&line, estimate)? })
}

/// Compares angles and their `hpd` region with the arc that runs from the start of `range` to its end.
pub fn rope_of_angle(angles: &Draws, hpd: &Region, range: Interval) -> Result<Rope> {
    if range.width() >= TAU {
        return Ok(Rope { probability: 1.0, verdict: Verdict::Inside });
    }
    let centre = range.lower().midpoint(range.upper());
    let turns = ((hpd.span().lower() - centre) / TAU).floor();
    let copy = |extra: f64| {
        Interval::new(range.lower() + TAU * (turns + extra), range.upper() + TAU * (turns + extra))
    };
    Ok(Rope {
        verdict: Verdict::of(hpd, &[copy(0.0)?, copy(1.0)?, copy(2.0)?]),
        ..crate::rope(&angles.unwrapped_about(centre)?, hpd, range)?
    })
}
