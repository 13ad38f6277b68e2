//! The global minimum of an expected loss, or *risk*.
//!
//! A *scan* takes the risk at estimates across the posterior and beyond it. A *basin* is an estimate of the scan
//! that is no worse than its two neighbours, and the lowest few are refined between those neighbours.

mod bracket;
mod risk;
mod scan;

use std::cell::RefCell;
use std::collections::HashMap;

use bracket::Bracket;
use credint_core::{Error, Result, Univariate};
use risk::{Risk, is_count, tried};

use crate::decision::{Decision, LEVEL, infinite, infinite_if_undefined};

/// Refining costs dozens of integrals, so only this many of the lowest basins get it.
const BASINS_REFINED: usize = 5;

/// Scans the posterior's landmarks and ever further beyond them, then refines the lowest basins.
///
/// Fails if the risk of any candidate cannot be computed, since that one might have been the best.
pub(crate) fn minimise(
    posterior: &dyn Univariate,
    risk: &dyn Fn(&dyn Univariate, f64) -> Result<f64>,
) -> Result<Decision> {
    let is_count = is_count(posterior);
    let risk_under = |distribution: &dyn Univariate, estimate: f64| {
        risk(distribution, if is_count { estimate.round() } else { estimate }).map(infinite_if_undefined)
    };
    // The steps of the search come back to the same estimates, and each risk is an integral.
    let known = RefCell::new(HashMap::new());
    let exact = |estimate: f64| {
        let mut known = known.borrow_mut();
        known.entry(estimate.to_bits()).or_insert_with(|| risk_under(posterior, estimate)).clone()
    };
    if let Some(thin) = scan::thinned(posterior)?
        && let Ok(rough) = scan::across(posterior, &|estimate| risk_under(&thin, estimate))
        && let Some(scanned) = scan::corrected(rough, &exact)?
    {
        return least(&scanned, &exact, is_count);
    }
    least(&scan::across(posterior, &exact)?, &exact, is_count)
}

/// Refines the lowest basins of a scan, whose risks may be rough, and holds the best against the scan's two ends.
fn least(scan: &[Decision], risk: Risk<'_>, is_count: bool) -> Result<Decision> {
    let mut best = Decision { estimate: f64::NAN, expected_loss: f64::INFINITY };
    for i in basins(scan).into_iter().take(BASINS_REFINED) {
        let bracket = Bracket::between(scan[i - 1].estimate, scan[i + 1].estimate, risk);
        let start = tried(risk, scan[i].estimate)?;
        let found = if is_count { bracket.least_integer(start)? } else { bracket.least(start)? };
        best = best.or_better(found);
    }
    let (first, last) = (scan[0], scan[scan.len() - 1]);
    let to_beat = best.expected_loss - LEVEL * best.expected_loss.abs().min(f64::MAX);
    // A rough risk only raises the suspicion, and the exact one settles it.
    if first.expected_loss.min(last.expected_loss) < to_beat
        && risk(first.estimate)?.min(risk(last.estimate)?) < to_beat
    {
        return Err(Error::NoOptimum(
            "the expected loss is least for an estimate without bound, so it has no minimum".into(),
        ));
    }
    if !best.expected_loss.is_finite() {
        return Err(infinite(
            "the loss is undefined on part of the posterior, or grows too fast for its tails",
        ));
    }
    Ok(best.tidied())
}

/// The positions of a scan's basins, from the lowest up. A level stretch counts once.
fn basins(scan: &[Decision]) -> Vec<usize> {
    let risk = |i: usize| scan[i].expected_loss;
    let is_basin = |&i: &usize| risk(i).is_finite() && risk(i) <= risk(i - 1) && risk(i) <= risk(i + 1);
    let mut basins: Vec<usize> = (1..scan.len() - 1).filter(is_basin).collect();
    basins.dedup_by(|next, kept| is_level(&scan[*kept..=*next]));
    basins.sort_by(|&a, &b| scan[a].by_loss(&scan[b]));
    basins
}

fn is_level(stretch: &[Decision]) -> bool {
    let first = stretch[0].expected_loss;
    stretch.iter().all(|at| (at.expected_loss - first).abs() <= LEVEL * first.abs())
}
