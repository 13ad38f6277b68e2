//! Finding where an unnormalised density has its mass.

use crate::numeric::{Mesh, landmarks};
use crate::{Landscape, Position, Result, Tangent};

/// How far below the top, in logs, a peak can be and still get landmarks.
const RELEVANT: f64 = 100.0;

/// Where to look first: ladders out from zero, each bound and each hint, and an even grid on a finite range.
pub(super) fn probes(lower: f64, upper: f64, hints: &[f64]) -> Vec<f64> {
    let ladder = |ratio: f64, from: f64, to: f64| {
        std::iter::successors(Some(from), move |x| Some(x * ratio)).take_while(move |&x| x < to)
    };
    let fine = ladder(1.09, 1e-2, 1e3);
    let coarse = ladder(1.6, 1e-8, 1e-2).chain(ladder(1.3, 1e3, 1e10));
    let extreme = ladder(1e4, 1e-40, 1e-8)
        .chain(ladder(1e4, 1e10, 1e40))
        .chain(ladder(1e20, 1e-280, 1e-40))
        .chain(ladder(1e20, 1e40, 1e281));
    let mut probes: Vec<f64> = fine.chain(coarse).chain(extreme).flat_map(|x| [x, -x]).chain([0.0]).collect();
    for &centre in hints.iter().chain([&lower, &upper]).filter(|x| x.is_finite() && **x != 0.0) {
        probes.extend(
            ladder(8.0, 1e-12, 1.0)
                .flat_map(|step| [centre * (1.0 - step), centre * (1.0 + step)])
                .chain([centre]),
        );
    }
    if (upper - lower).is_finite() {
        probes.extend((1..512).map(|i| lower + (upper - lower) * f64::from(i) / 512.0));
    }
    probes.retain(|&x| lower < x && x < upper);
    landmarks::tidy(probes)
}

/// Landmarks around every peak that matters, and the poles among those peaks.
pub(super) fn around_peaks(
    mesh: &Mesh,
    tangent: &dyn Fn(Position) -> Tangent,
) -> Result<(Vec<f64>, Vec<Position>)> {
    let ln_density = |x: f64| tangent(x.into()).ln_density;
    let landscape = Landscape::scan(mesh, tangent)?;
    let knots: Vec<(f64, f64)> = landscape.heights().collect();
    // Peaks are compared by mass. That of the cells beside a knot lies between these two bounds.
    let ln_width =
        |from: usize, to: usize| (knots[to.min(knots.len() - 1)].0 - knots[from].0).min(1e300).ln();
    let mass = |i: usize| knots[i].1 + ln_width(i.saturating_sub(1), i + 1);
    let least_mass = |i: usize| knots[i - 1].1.min(knots[i].1) + ln_width(i - 1, i);
    let top =
        (1..knots.len()).map(least_mass).filter(|mass| mass.is_finite()).fold(f64::NEG_INFINITY, f64::max);
    let (lower, upper) = mesh.range();
    let (mut sets, mut poles) = (Vec::new(), Vec::new());
    let matters = |i: usize| mass(i) >= top - RELEVANT;
    for peak in landscape.modes().all {
        let i = knots.partition_point(|&(x, _)| x < peak).min(knots.len() - 1);
        if !(matters(i) || knots[i].1 >= top - RELEVANT) {
            continue;
        }
        let pole = [peak, peak.next_down(), peak.next_up(), if peak.abs() < 1e-300 { 0.0 } else { peak }];
        poles.extend(pole.into_iter().find(|&x| ln_density(x) == f64::INFINITY).map(Position::from));
        let mut around = walk_down(&ln_density, peak, lower.get(), false);
        around.extend(walk_down(&ln_density, peak, upper.get(), false));
        sets.push(around);
    }
    // The probes themselves cover what has no peak: flat stretches, poles and heavy tails.
    let heavy = (0..knots.len()).filter(|&i| mass(i) >= top - 40.0).map(|i| knots[i].0);
    let stride = (heavy.clone().count() / 48).max(1);
    sets.push(heavy.step_by(stride).collect());
    Ok((landmarks::pool(sets), poles))
}

/// Landmarks from `start` toward `end`, for as long as the log density keeps falling.
///
/// Steps are sized so that the normal score of the fall grows by about a half each time.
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
    let score = |x: f64| (2.0 * (top - ln_density(x))).abs().sqrt();
    let least = if whole_steps { 1.0 } else { (4.0 * f64::EPSILON * start.abs()).max(1e-280) };
    let mut step = (end - start).signum() * ((end - start).abs() / 8.0).min(start.abs().max(1.0)).max(least);
    let (mut marks, mut x, mut reached) = (vec![start], start, 0.0);
    let mut shrink = 4.0;
    for _ in 0..200 {
        let next = if whole_steps { (x + step).round() } else { x + step };
        if (end - next) * step.signum() <= 0.0 || next.abs() > 1e290 {
            break;
        }
        let (here, wanted) = (score(next), 0.5 + reached / 8.0);
        if !(here - reached <= 1.6 * wanted) && step.abs() > least {
            step = step.signum() * (step.abs() / shrink).max(least);
            shrink = if marks.len() == 1 { (shrink * 2.0).min(64.0) } else { 2.0 };
            continue;
        }
        if !(here >= reached) || reached > 9.0 {
            break;
        }
        marks.push(next);
        step *= (wanted / (here - reached)).clamp(0.5, 4.0);
        (x, reached, shrink) = (next, here, 2.0);
    }
    marks
}
