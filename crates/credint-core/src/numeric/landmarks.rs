//! Making, pooling and thinning landmarks.

use std::collections::VecDeque;
use std::ops::Range;

use super::cell::{Cell, is_geometric};
use super::mesh::Mesh;
use super::root::middle;
use super::special::normal_tails;
use crate::{Position, Univariate};

/// The normal scores at which a peak gets landmarks, on each side.
const SCORES: [f64; 12] = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.75, 4.5, 5.5, 6.5, 7.75, 9.0];
/// The sizes that a landmark may have, besides zero. They leave room to step from it without leaving doubles.
const SIZES: Range<f64> = 1e-290..1e290;

/// Landmarks from a rough quantile function of the normal score.
pub(crate) fn from_scores(rough_quantile: impl Fn(f64) -> f64) -> Vec<f64> {
    let scores = SCORES.iter().rev().map(|z| -z).chain([0.0]).chain(SCORES);
    tidy(scores.map(rough_quantile).collect())
}

/// Sorts, and drops repeats and what is beyond the range of doubles.
pub(crate) fn tidy(mut marks: Vec<f64>) -> Vec<f64> {
    marks.retain(|&x| x == 0.0 || SIZES.contains(&x.abs()));
    if !marks.is_sorted() {
        marks.sort_by(f64::total_cmp);
    }
    marks.dedup();
    marks
}

/// Roughly ln(x / shape) for the gamma quantile x at normal score z: it inverts eᵗ − 1 − t = z² / (2 shape).
pub(crate) fn gamma_ln_ratio(shape: f64, z: f64) -> f64 {
    let w = z / shape.sqrt();
    if w > 0.0 {
        (w + w * w * (1.0 + w / 4.0) / (3.0 + w / 2.0)).ln_1p()
    } else {
        w / (1.0 - w / 3.0) - w * w / 2.0
    }
}

/// Landmarks of a distribution known only by its three methods.
pub(crate) fn from_quantiles(distribution: &dyn Univariate) -> Vec<f64> {
    /// The mass is also cut into this many equal parts, for the peaks that normal scores pass over.
    const PARTS: u32 = 32;
    let mut marks = from_scores(|z| quantile_at_score(distribution, z));
    // The median is there already, and a twin that differs by rounding would pass for a narrow peak.
    let shares = (1..PARTS).filter(|&i| 2 * i != PARTS).map(|i| f64::from(i) / f64::from(PARTS));
    marks.extend(shares.filter_map(|p| distribution.quantile(p).ok()));
    let marks = tidy(marks);
    if distribution.support().is_continuous() { with_spikes(distribution, marks) } else { marks }
}

/// NaN if it cannot be found.
fn quantile_at_score(distribution: &dyn Univariate, z: f64) -> f64 {
    let tails = normal_tails(z);
    let quantile =
        if z < 0.0 { distribution.quantile(tails.below) } else { distribution.upper_quantile(tails.above) };
    quantile.unwrap_or(f64::NAN)
}

/// Quantiles alone can step over a light spike, so a cell is halved while its density and its mass disagree.
fn with_spikes(distribution: &dyn Univariate, mut marks: Vec<f64>) -> Vec<f64> {
    /// A density and a cdf that never agree would go on for ever. Cells wait in a queue, so all get a turn first.
    const MOST_MARKS: usize = 4000;
    let mut pending: VecDeque<(f64, f64)> = marks.windows(2).map(|pair| (pair[0], pair[1])).collect();
    while marks.len() < MOST_MARKS
        && let Some((lower, upper)) = pending.pop_front()
    {
        let centre = middle(lower, upper, is_geometric(lower, upper));
        if hides_mass(distribution, lower, upper) && lower < centre && centre < upper {
            marks.push(centre);
            pending.extend([(lower, centre), (centre, upper)]);
        }
    }
    tidy(marks)
}

/// Whether Simpson's rule on the density misses the mass that the cdf gives a cell.
fn hides_mass(distribution: &dyn Univariate, lower: f64, upper: f64) -> bool {
    /// The rule is about this good, relatively, over half an sd of a smooth peak.
    const RULE_ERROR: f64 = 1e-4;
    /// A user's cdf may be no more accurate than this.
    const CDF_ERROR: f64 = 1e-10;
    let mass = distribution.tails(lower.into()).until(distribution.tails(upper.into()));
    let density = |x: f64| distribution.ln_density(x).exp();
    let heights = density(lower) + 4.0 * density(middle(lower, upper, false)) + density(upper);
    let simpson = (upper - lower) * heights / 6.0;
    (simpson - mass).abs() > RULE_ERROR * mass + CDF_ERROR
}

/// A landmark, and how far it is from the nearest other of its own set.
struct Spaced {
    x: f64,
    spacing: f64,
}

impl Spaced {
    fn of(set: &[f64], i: usize) -> Self {
        let x = set[i];
        let gap = |j: usize| set.get(j).map_or(f64::INFINITY, |other| (other - x).abs());
        // Nothing stands in for a set's only landmark.
        let spacing = if set.len() == 1 { 0.0 } else { gap(i.wrapping_sub(1)).min(gap(i + 1)) };
        Self { x, spacing }
    }
}

/// The union of several sets of landmarks, without any that has another within half of its own spacing before it.
pub fn pool(sets: impl IntoIterator<Item = Vec<f64>>) -> Vec<f64> {
    let mut all: Vec<Spaced> = Vec::new();
    for set in sets.into_iter().map(tidy) {
        all.extend((0..set.len()).map(|i| Spaced::of(&set, i)));
    }
    all.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut marks: Vec<f64> = Vec::with_capacity(all.len());
    for Spaced { x, spacing } in all {
        if marks.last().is_none_or(|&last| x > last && x - last >= 0.5 * spacing) {
            marks.push(x);
        }
    }
    marks
}

/// The few landmarks that quadrature needs: every fourth, the last, and any at which their spacing jumps.
pub fn sparse(marks: &[f64]) -> Vec<f64> {
    /// One panel resolves this many landmarks' worth, about two sds.
    const STRIDE: usize = 4;
    /// Spacing that changes by more than this factor is the edge of a narrower peak.
    const JUMP: f64 = 16.0;
    let is_jump = |i: usize| {
        let ratio = (marks[i + 1] - marks[i]) / (marks[i] - marks[i - 1]);
        !(1.0 / JUMP..=JUMP).contains(&ratio)
    };
    let is_needed = |i: usize| i.is_multiple_of(STRIDE) || i + 1 == marks.len() || is_jump(i);
    (0..marks.len()).filter(|&i| is_needed(i)).map(|i| marks[i]).collect()
}

/// The sparse landmarks, without those inside a stretch where the density is a plain power of the distance to a break.
///
/// A tiny shape has most of its landmarks there, and quadrature and tables both cross such a stretch in one step.
pub(crate) fn essential(distribution: &dyn Univariate) -> Vec<f64> {
    let marks = sparse(&distribution.landmarks());
    let support = distribution.support();
    if !support.is_continuous() {
        return marks;
    }
    let edges = [&distribution.breaks()[..], &[support.lower, support.upper]].concat();
    let kept: Vec<f64> =
        marks.iter().copied().filter(|&x| !is_in_power_law(distribution, &edges, x)).collect();
    coarsened(distribution, if kept.len() < 2 { marks } else { kept })
}

/// Whether the density at `x` is a power of the distance to the nearest of the `edges`.
fn is_in_power_law(distribution: &dyn Univariate, edges: &[f64], x: f64) -> bool {
    /// Powers that agree this closely are one power law.
    const SAME_POWER: f64 = 1e-2;
    /// The power must also hold at these multiples of the distance: well outside the mark, and far in.
    const OUTSIDE: f64 = 10.0;
    const FAR_IN: f64 = 1e-6;
    let Some(&edge) = edges.iter().min_by(|a, b| (*a - x).abs().total_cmp(&(*b - x).abs())) else {
        return false;
    };
    let power_at = |distance: f64| distribution.tangent(Position::sum(edge, distance)).slope * distance;
    let distance = x - edge;
    let power = power_at(distance);
    (power_at(OUTSIDE * distance) - power).abs() < SAME_POWER
        && (power_at(FAR_IN * distance) - power).abs() < SAME_POWER
        && distribution.support().holds(Position::sum(edge, OUTSIDE * distance))
}

/// Without the marks between cells that quadrature can take as one.
fn coarsened(distribution: &dyn Univariate, marks: Vec<f64>) -> Vec<f64> {
    /// One plain peak has fewer marks than this, and needs them all.
    const FEW: usize = 12;
    if marks.len() < FEW {
        return marks;
    }
    let frame = Mesh::over(distribution, Vec::new());
    let density = |x: Position, ln_step: f64| (distribution.ln_density_at(x) + ln_step).exp();
    let (first, last) = (marks[0], marks[marks.len() - 1]);
    let cells = Mesh { marks, ..frame.clone() }.cells(first.into(), last.into());
    let with_mass = |cell: Cell| (cell, frame.integrate(cell.lower, cell.upper, density).unwrap_or(f64::NAN));
    let joined = frame.coarsened(cells.into_iter().map(with_mass).collect(), density);
    tidy(joined.iter().flat_map(|(cell, _)| [cell.lower.get(), cell.upper.get()]).collect())
}
