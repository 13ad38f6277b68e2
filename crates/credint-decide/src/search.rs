//! The global minimum of an expected loss.

use std::cell::RefCell;
use std::collections::HashMap;

use argmin::core::{CostFunction, Executor, State};
use argmin::solver::brent::BrentOpt;
use credint_core::{Atoms, Error, Kind, Result, Tails, Univariate};

use crate::loss::{Decision, infinite};

/// The most landmarks that are tried as estimates. Every mode is tried besides.
const MOST_CANDIDATES: usize = 48;
const BASINS_REFINED: usize = 5;
const MOST_ITERATIONS: u64 = 300;
/// A posterior with many landmarks is first scanned through a list of at most this many values.
const THINNED: usize = 2000;
/// That scan is trusted if its least risk is right to this share, and risks within the second share are redone.
const ROUGH_ERROR: f64 = 0.005;
const PROMISING: f64 = 4.0 * ROUGH_ERROR;
/// Risks that differ by less than this share are level.
const LEVEL: f64 = 1e-12;
/// The share of a bracket to which values alone place a smooth minimum, and then one at a kink.
const ROUGHLY: f64 = 1e-6;
const AT_A_KINK: f64 = 1e-6;
/// How closely the curvatures over two steps agree where the risk is smooth.
const SMOOTH: f64 = 1e-3;

/// The expected loss of an estimate. It is infinite where the loss is undefined, and an error where it is unknown.
type Risk<'a> = &'a dyn Fn(f64) -> Result<f64>;

/// The expected loss along a bracket, as a function of the share of the way across it.
#[derive(Clone, Copy)]
struct Bracket<'a> {
    risk: Risk<'a>,
    lower: f64,
    width: f64,
}

impl CostFunction for Bracket<'_> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, share: &f64) -> Result<f64, argmin::core::Error> {
        Ok((self.risk)(self.lower + share * self.width)?.min(f64::MAX / 4.0))
    }
}

/// Scans the posterior's landmarks and ever further beyond them, then refines the lowest basins.
///
/// Fails if the risk of any candidate cannot be computed, since that one might have been the best.
pub(crate) fn minimise(
    posterior: &dyn Univariate,
    risk: &dyn Fn(&dyn Univariate, f64) -> Result<f64>,
) -> Result<Decision> {
    let is_count = posterior.support().kind == Kind::Integer;
    // An estimate at which the loss is undefined is simply not a candidate.
    let cost = |of: &dyn Univariate, estimate: f64| {
        let risk = risk(of, if is_count { estimate.round() } else { estimate })?;
        Ok(if risk.is_nan() { f64::INFINITY } else { risk })
    };
    // The steps of the search come back to the same estimates, and each risk is an integral.
    let known = RefCell::new(HashMap::new());
    let full = |estimate: f64| {
        known.borrow_mut().entry(estimate.to_bits()).or_insert_with(|| cost(posterior, estimate)).clone()
    };
    let roughly =
        thinned(posterior)?.and_then(|thin| scan(posterior, &|estimate| cost(&thin, estimate)).ok());
    let scanned = match roughly.map(|rough| corrected(rough, &full)).transpose()?.flatten() {
        Some(scanned) => scanned,
        None => scan(posterior, &full)?,
    };
    best_basin(&scanned, &full, is_count)
}

/// A short list that stands in for a posterior with many landmarks. It crowds toward the ends, on which a steep loss
/// turns.
fn thinned(posterior: &dyn Univariate) -> Result<Option<Atoms>> {
    let marks = posterior.landmarks();
    let least = if posterior.support().is_continuous() { THINNED / 4 } else { 4 * THINNED };
    if marks.len() < least {
        return Ok(None);
    }
    let share = |i: usize| (1.0 - (std::f64::consts::PI * i as f64 / THINNED as f64).cos()) / 2.0;
    let mut edges: Vec<f64> =
        (0..=THINNED).map(|i| marks[(share(i) * (marks.len() - 1) as f64).round() as usize]).collect();
    edges.dedup();
    let tails: Vec<Tails> = edges.iter().map(|&x| posterior.tails(x.into())).collect();
    let inner = (1..edges.len()).map(|i| (edges[i - 1].midpoint(edges[i]), tails[i - 1].until(tails[i])));
    Ok(Atoms::new(inner.chain([(edges[0], tails[0].below)]).collect()).ok())
}

/// A rough scan with its promising risks made exact. None if it is too rough to tell which those are.
fn corrected(mut scan: Vec<(f64, f64)>, risk: Risk<'_>) -> Result<Option<Vec<(f64, f64)>>> {
    let Some(&(best, least)) = scan.iter().min_by(|a, b| a.1.total_cmp(&b.1)) else { return Ok(None) };
    if !((risk(best)? - least).abs() <= ROUGH_ERROR * least.abs()) {
        return Ok(None);
    }
    for (estimate, value) in scan.iter_mut().filter(|(_, value)| value - least <= PROMISING * least.abs()) {
        *value = risk(*estimate)?;
    }
    Ok(Some(scan))
}

/// Estimates in ascending order, with their risks, as far out as the risk keeps falling.
fn scan(posterior: &dyn Univariate, risk: Risk<'_>) -> Result<Vec<(f64, f64)>> {
    let is_count = posterior.support().kind == Kind::Integer;
    let whole = |x: f64| if is_count { x.round() } else { x };
    let marks = posterior.landmarks();
    let stride = marks.len().div_ceil(MOST_CANDIDATES).max(1);
    let mut grid: Vec<f64> =
        marks.iter().step_by(stride).chain(marks.last()).copied().chain(posterior.modes()?.all).collect();
    let (centre, spread) = (posterior.quantile(0.5)?, posterior.quantile(0.9)? - posterior.quantile(0.1)?);
    let spread = spread.max(1e-9 * centre.abs()).max(if is_count || spread == 0.0 { 1.0 } else { 0.0 });
    grid.extend(
        [0.5, 2.0, 8.0, 32.0]
            .into_iter()
            .flat_map(|far| [centre - far * spread, centre + far * spread])
            .chain([centre, 0.0, 0.5]),
    );
    grid.iter_mut().for_each(|x| *x = whole(*x));
    grid.sort_by(f64::total_cmp);
    grid.dedup();
    let mut scan: Vec<(f64, f64)> = grid.into_iter().map(|x| Ok((x, risk(x)?))).collect::<Result<_>>()?;
    for _ in 0..2 {
        while let [.., inner, outer] = scan[..]
            && outer.1 < inner.1 - LEVEL * inner.1.abs()
        {
            let further = whole(centre + 8.0 * (outer.0 - centre));
            if !(further.abs() < 1e150) || outer.1 == f64::NEG_INFINITY {
                return Err(Error::NoOptimum(
                    "the expected loss keeps falling as the estimate moves away, so it has no minimum".into(),
                ));
            }
            scan.push((further, risk(further)?));
        }
        scan.reverse();
    }
    Ok(scan)
}

/// Refines the lowest basins of a scan, whose risks may be rough.
fn best_basin(scan: &[(f64, f64)], risk: Risk<'_>, is_count: bool) -> Result<Decision> {
    let is_basin =
        |&i: &usize| scan[i].1.is_finite() && scan[i].1 <= scan[i - 1].1 && scan[i].1 <= scan[i + 1].1;
    let mut basins: Vec<usize> = (1..scan.len() - 1).filter(is_basin).collect();
    basins.dedup_by(|next, kept| scan[*kept..=*next].iter().all(|at| is_level(at.1, scan[*kept].1)));
    basins.sort_by(|&a, &b| scan[a].1.total_cmp(&scan[b].1));
    let mut best = (f64::NAN, f64::INFINITY);
    for &i in basins.iter().take(BASINS_REFINED) {
        let bracket = Bracket { risk, lower: scan[i - 1].0, width: scan[i + 1].0 - scan[i - 1].0 };
        let start = (scan[i].0, risk(scan[i].0)?);
        let found = if is_count { among_integers(bracket, start)? } else { refine(bracket, start)? };
        best = if found.1 < best.1 { found } else { best };
    }
    let far_out = scan[0].1.min(scan[scan.len() - 1].1);
    let is_lower = |risk: f64| risk < best.1 - LEVEL * best.1.abs().min(f64::MAX);
    if is_lower(far_out) && is_lower(risk(scan[0].0)?.min(risk(scan[scan.len() - 1].0)?)) {
        return Err(Error::NoOptimum(
            "the expected loss is least for an estimate without bound, so it has no minimum".into(),
        ));
    } else if !best.1.is_finite() {
        return Err(infinite(
            "the loss is undefined on part of the posterior, or grows too fast for its tails",
        ));
    }
    Ok(Decision { estimate: best.0 + 0.0, expected_loss: best.1 })
}

fn is_level(a: f64, b: f64) -> bool {
    (a - b).abs() <= LEVEL * b.abs()
}

/// The minimum in a bracket and its risk, or `start` if that is lower.
fn refine(bracket: Bracket<'_>, start: (f64, f64)) -> Result<(f64, f64)> {
    let rough = brent(bracket, ROUGHLY)?;
    let found = match polished(bracket, rough)? {
        Some(found) => found,
        None => {
            let reach = 4.0 * ROUGHLY * bracket.width;
            let near = brent(Bracket { lower: rough.0 - reach, width: 2.0 * reach, ..bracket }, AT_A_KINK)?;
            if near.1 < rough.1 { near } else { rough }
        }
    };
    Ok(if found.1 <= start.1 + LEVEL * start.1.abs() { found } else { start })
}

/// The minimum, to this share of the bracket, and its risk.
fn brent(bracket: Bracket<'_>, tolerance: f64) -> Result<(f64, f64)> {
    let solver = BrentOpt::new(0.0, 1.0).set_tolerance(f64::EPSILON, tolerance);
    let run = Executor::new(bracket, solver)
        .configure(|state| state.max_iters(MOST_ITERATIONS))
        .run()
        .map_err(|error| error.downcast().unwrap_or(Error::Accuracy("the best estimate")))?;
    let share = run
        .state()
        .get_best_param()
        .filter(|_| run.state().get_iter() < MOST_ITERATIONS)
        .ok_or(Error::Accuracy("the best estimate"))?;
    let x = bracket.lower + share * bracket.width;
    Ok((x, (bracket.risk)(x)?))
}

/// Comparing values stops at half the digits. A smooth minimum gets the rest from its slope; a kink gives None.
fn polished(bracket: Bracket<'_>, (x, least): (f64, f64)) -> Result<Option<(f64, f64)>> {
    let step = 2e-3 * bracket.width;
    let [a, b, c, d] = [-2.0, -1.0, 1.0, 2.0].map(|steps| (bracket.risk)(x + steps * step));
    let (a, b, c, d) = (a?, b?, c?, d?);
    let (curvature, wide_curvature) = (b + c - 2.0 * least, (a + d - 2.0 * least) / 4.0);
    let moved = x - step * (8.0 * (c - b) - (d - a)) / (12.0 * curvature);
    if !((wide_curvature / curvature - 1.0).abs() < SMOOTH && (moved - x).abs() < step) {
        return Ok(None);
    }
    let risk = (bracket.risk)(moved)?;
    Ok((risk <= least + LEVEL * least.abs()).then_some((moved, risk)))
}

/// Bisects on the sign of the difference between neighbouring integers.
fn among_integers(bracket: Bracket<'_>, start: (f64, f64)) -> Result<(f64, f64)> {
    let (mut lower, mut upper) = (bracket.lower, bracket.lower + bracket.width);
    while upper - lower >= 1.0 && upper.abs().max(lower.abs()) < 9e15 {
        let centre = (lower / 2.0 + upper / 2.0).floor();
        let (here, next) = ((bracket.risk)(centre)?, (bracket.risk)(centre + 1.0)?);
        if next < here || (here.is_infinite() && centre < start.0) {
            lower = centre + 1.0
        } else {
            upper = centre
        }
    }
    Ok(Some((lower, (bracket.risk)(lower)?)).filter(|found| found.1 <= start.1).unwrap_or(start))
}
