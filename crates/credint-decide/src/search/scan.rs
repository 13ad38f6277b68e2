//! The risk at estimates across a posterior, and as far beyond it as the risk keeps falling.

use std::f64::consts::PI;

use credint_core::{Atoms, Error, Result, Tails, Univariate};

use super::risk::{Risk, is_count, tried};
use crate::decision::{Decision, LEVEL};

/// The most landmarks that are tried as estimates, since each is an integral. Every mode is tried besides.
const MOST_CANDIDATES: usize = 48;
/// Estimates are also tried this many spreads to each side of the median, since a loss need not be least among the
/// posterior's values.
const SPREADS_OUT: [f64; 4] = [0.5, 2.0, 8.0, 32.0];
/// These are always tried, so that a loss defined only near zero, or only for probabilities, has a candidate.
const ALWAYS_TRIED: [f64; 2] = [0.0, 0.5];
/// A spread is at least this share of the median, so that steps of it reach other doubles.
const LEAST_SPREAD: f64 = 1e-9;
/// While the risk falls, each estimate is this many times as far from the median as the last.
const GROWTH: f64 = 8.0;
/// A risk that still falls here has no minimum. Not much further, a squared error overflows.
const FARTHEST: f64 = 1e150;

/// A posterior with many landmarks is first scanned through a list of about this many values.
const THINNED: usize = 2000;
/// A density is thinned from this many landmarks, since each starts a panel of many nodes.
const LEAST_THINNED_DENSITY: usize = THINNED / 4;
/// A list costs one term a value, so thinning pays only if it is several times as long as its stand-in.
const LEAST_THINNED_LIST: usize = 4 * THINNED;
/// A thinned scan is trusted if its least risk is right to this share.
const ROUGH_ERROR: f64 = 0.005;
/// A rough risk within this share of the least could be the best after all, so it is taken again exactly.
const PROMISING: f64 = 4.0 * ROUGH_ERROR;

/// Estimates in ascending order, with their risks.
pub(super) fn across(posterior: &dyn Univariate, risk: Risk<'_>) -> Result<Vec<Decision>> {
    let is_count = is_count(posterior);
    let marks = posterior.landmarks();
    let stride = marks.len().div_ceil(MOST_CANDIDATES).max(1);
    let mut estimates: Vec<f64> = marks.iter().step_by(stride).chain(marks.last()).copied().collect();
    estimates.extend(posterior.modes()?.all);
    let median = posterior.quantile(0.5)?;
    let spread = spread(posterior, median)?;
    estimates.extend(SPREADS_OUT.into_iter().flat_map(|far| [median - far * spread, median + far * spread]));
    estimates.push(median);
    estimates.extend(ALWAYS_TRIED);
    if is_count {
        for estimate in &mut estimates {
            *estimate = estimate.round();
        }
    }
    estimates.sort_by(f64::total_cmp);
    estimates.dedup();
    let mut scan = estimates.into_iter().map(|estimate| tried(risk, estimate)).collect::<Result<Vec<_>>>()?;
    for _each_end in 0..2 {
        follow_outward(&mut scan, median, is_count, risk)?;
        scan.reverse();
    }
    Ok(scan)
}

/// The width of the central 80%, made long enough to step by.
fn spread(posterior: &dyn Univariate, median: f64) -> Result<f64> {
    let central = posterior.quantile(0.9)? - posterior.quantile(0.1)?;
    let least = if is_count(posterior) || central == 0.0 { 1.0 } else { 0.0 };
    Ok(central.max(LEAST_SPREAD * median.abs()).max(least))
}

/// Extends the end of a scan until the risk stops falling. Fails if it never does.
fn follow_outward(scan: &mut Vec<Decision>, median: f64, is_count: bool, risk: Risk<'_>) -> Result<()> {
    while let [.., inner, outer] = scan[..]
        && outer.expected_loss < inner.expected_loss - LEVEL * inner.expected_loss.abs()
    {
        let further = median + GROWTH * (outer.estimate - median);
        let further = if is_count { further.round() } else { further };
        if !(further.abs() < FARTHEST) || outer.expected_loss == f64::NEG_INFINITY {
            return Err(Error::NoOptimum(
                "the expected loss keeps falling as the estimate moves away, so it has no minimum".into(),
            ));
        }
        scan.push(tried(risk, further)?);
    }
    Ok(())
}

/// A short list that stands in for a posterior with many landmarks. It crowds toward the ends, on which a steep loss
/// turns.
pub(super) fn thinned(posterior: &dyn Univariate) -> Result<Option<Atoms>> {
    let marks = posterior.landmarks();
    let least = if posterior.support().is_continuous() { LEAST_THINNED_DENSITY } else { LEAST_THINNED_LIST };
    if marks.len() < least {
        return Ok(None);
    }
    let edge = |i: usize| {
        let share = (1.0 - (PI * i as f64 / THINNED as f64).cos()) / 2.0;
        marks[(share * (marks.len() - 1) as f64).round() as usize]
    };
    let mut edges: Vec<f64> = (0..=THINNED).map(edge).collect();
    edges.dedup();
    let tails: Vec<Tails> = edges.iter().map(|&x| posterior.tails(x.into())).collect();
    let cells = (1..edges.len()).map(|i| (edges[i - 1].midpoint(edges[i]), tails[i - 1].until(tails[i])));
    let first = (edges[0], tails[0].below);
    Ok(Atoms::new(cells.chain([first]).collect()).ok())
}

/// A rough scan with its promising risks made exact. None if it is too rough to tell which those are.
pub(super) fn corrected(mut scan: Vec<Decision>, risk: Risk<'_>) -> Result<Option<Vec<Decision>>> {
    let Some(best) = scan.iter().copied().min_by(Decision::by_loss) else { return Ok(None) };
    let least = best.expected_loss;
    if !((risk(best.estimate)? - least).abs() <= ROUGH_ERROR * least.abs()) {
        return Ok(None);
    }
    for rough in scan.iter_mut().filter(|rough| rough.expected_loss - least <= PROMISING * least.abs()) {
        rough.expected_loss = risk(rough.estimate)?;
    }
    Ok(Some(scan))
}
