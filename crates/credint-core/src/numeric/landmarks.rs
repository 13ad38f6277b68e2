//! Making, pooling and thinning landmarks.

use super::special::normal_tails;
use super::{Cell, Mesh};
use crate::{Position, Univariate};

/// The normal scores at which a peak gets landmarks, on each side.
const SCORES: [f64; 12] = [0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.75, 4.5, 5.5, 6.5, 7.75, 9.0];

/// Landmarks from a rough quantile function of the normal score.
pub(crate) fn from_scores(rough_quantile: impl Fn(f64) -> f64) -> Vec<f64> {
    let scores = SCORES.iter().rev().map(|z| -z).chain([0.0]).chain(SCORES);
    tidy(scores.map(rough_quantile).collect())
}

/// Sorts, and drops repeats and what is beyond the range of doubles.
pub(crate) fn tidy(mut marks: Vec<f64>) -> Vec<f64> {
    marks.retain(|&x| x == 0.0 || (1e-290..1e290).contains(&x.abs()));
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
///
/// Quantiles alone can step over a light spike, so a cell is halved while its density and its mass disagree.
pub(crate) fn from_quantiles(distribution: &(impl Univariate + ?Sized)) -> Vec<f64> {
    let at_score = |z: f64| {
        let tails = normal_tails(z);
        if z < 0.0 { distribution.quantile(tails.below) } else { distribution.upper_quantile(tails.above) }
            .unwrap_or(f64::NAN)
    };
    let mut marks = from_scores(at_score);
    // The median is there already, and a twin that differs by rounding would pass for a narrow peak.
    marks
        .extend((1..32).filter(|&i| i != 16).filter_map(|i| distribution.quantile(f64::from(i) / 32.0).ok()));
    let mut marks = tidy(marks);
    if !distribution.support().is_continuous() {
        return marks;
    }
    let mut pending: Vec<(f64, f64)> = marks.windows(2).map(|pair| (pair[0], pair[1])).collect();
    let mut next = 0;
    while let Some(&(lower, upper)) = pending.get(next).filter(|_| marks.len() < 4000) {
        next += 1;
        let mass = distribution.tails(lower.into()).until(distribution.tails(upper.into()));
        let density = |x: f64| distribution.ln_density(x).exp();
        let centre = super::root::middle(lower, upper, upper / lower > 4.0 || lower / upper > 4.0);
        let simpson = (upper - lower)
            * (density(lower) + 4.0 * density(lower / 2.0 + upper / 2.0) + density(upper))
            / 6.0;
        if (simpson - mass).abs() > 1e-4 * mass + 1e-10 && lower < centre && centre < upper {
            marks.push(centre);
            pending.extend([(lower, centre), (centre, upper)]);
        }
    }
    tidy(marks)
}

/// The union of several sets of landmarks, without those that another set already stands in for.
pub fn pool(sets: impl IntoIterator<Item = Vec<f64>>) -> Vec<f64> {
    let mut spaced: Vec<(f64, f64)> = Vec::new();
    for set in sets.into_iter().map(tidy) {
        spaced.extend((0..set.len()).map(|i| {
            let gap = |j: usize| set.get(j).map_or(f64::INFINITY, |other| (other - set[i]).abs());
            (set[i], if set.len() == 1 { 0.0 } else { gap(i.wrapping_sub(1)).min(gap(i + 1)) })
        }));
    }
    spaced.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut marks: Vec<f64> = Vec::with_capacity(spaced.len());
    for (x, spacing) in spaced {
        if marks.last().is_none_or(|&last| x > last && x - last >= 0.5 * spacing) {
            marks.push(x);
        }
    }
    marks
}

/// The few landmarks that quadrature needs: every fourth, and both sides of a jump in their spacing.
pub fn sparse(marks: &[f64]) -> Vec<f64> {
    let is_jump = |i: usize| {
        let ratio = (marks[i + 1] - marks[i]) / (marks[i] - marks[i - 1]);
        !(1.0 / 16.0..=16.0).contains(&ratio)
    };
    (0..marks.len()).filter(|&i| i % 4 == 0 || i + 1 == marks.len() || is_jump(i)).map(|i| marks[i]).collect()
}

/// The sparse landmarks, without those inside a stretch where the density is a plain power of the distance to a break.
///
/// A tiny shape has most of its landmarks there, and quadrature and tables both cross such a stretch in one step.
pub(crate) fn essential(distribution: &dyn Univariate) -> Vec<f64> {
    /// Powers that agree this closely are one power law.
    const SAME_POWER: f64 = 1e-2;
    let marks = sparse(&distribution.landmarks());
    let support = distribution.support();
    if !support.is_continuous() {
        return marks;
    }
    let edges = [&distribution.breaks()[..], &[support.lower, support.upper]].concat();
    let is_plain = |x: f64| {
        let Some(edge) = edges.iter().copied().min_by(|a, b| (a - x).abs().total_cmp(&(b - x).abs())) else {
            return false;
        };
        let power = |distance: f64| distribution.tangent(Position::sum(edge, distance)).slope * distance;
        // The power must also hold well outside the mark, and all the way in.
        let [outer, here, inner] = [10.0, 1.0, 1e-6].map(|factor| power(factor * (x - edge)));
        (outer - here).abs() < SAME_POWER
            && (inner - here).abs() < SAME_POWER
            && support.holds(Position::sum(edge, 10.0 * (x - edge)))
    };
    let kept: Vec<f64> = marks.iter().copied().filter(|&x| !is_plain(x)).collect();
    coarsened(distribution, if kept.len() < 2 { marks } else { kept })
}

/// Without the marks between cells that quadrature can take as one.
fn coarsened(distribution: &dyn Univariate, marks: Vec<f64>) -> Vec<f64> {
    /// One plain peak has fewer marks than this, and needs them all.
    const FEW: usize = 12;
    if marks.len() < FEW {
        return marks;
    }
    let support = distribution.support();
    let frame = Mesh::new(
        support.lower,
        support.upper,
        distribution.breaks().into_iter().map(Position::from),
        Vec::new(),
    );
    let density = |x: Position, ln_step: f64| (distribution.ln_density_at(x) + ln_step).exp();
    let cells =
        Mesh { marks: marks.clone(), ..frame.clone() }.cells(marks[0].into(), marks[marks.len() - 1].into());
    let with_mass = |cell: Cell| (cell, frame.integrate(cell.lower, cell.upper, density).unwrap_or(f64::NAN));
    let joined = frame.coarsened(cells.into_iter().map(with_mass).collect(), density);
    tidy(joined.iter().flat_map(|(cell, _)| [cell.lower.get(), cell.upper.get()]).collect())
}
