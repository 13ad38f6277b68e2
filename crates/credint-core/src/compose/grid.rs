//! A density that is known at the points of a grid.

use crate::family::density_from_tangent;
use crate::numeric::gauss;
use crate::univariate::{cached_landscape, printed, quantiles_from_landmarks};
use crate::{Error, Position, Result, Support, Tails, Tangent, Univariate, check, hpd};

/// Where the log density changes by more than this in one step, the grid shows an edge and not a curve.
const STEEPEST: f64 = 500.0;
/// The Gauss rule is exact to rounding over a change in the log density of this much.
const CHANGE_IN_A_PANEL: f64 = 6.0;
/// A parabola needs three points. Further than this below the top, in logs, one says nothing of the peak.
const LEAST_POINTS: usize = 3;
const DEPTH_OF_THE_PEAK: f64 = 50.0;
/// A longer grid is thinned to about this many points, beside those that are off the line of their neighbours by more
/// than the next, in logs.
const USUAL_POINTS: usize = 10_000;
const OFF_THE_LINE: f64 = 1e-3;
/// A cubic does not overshoot its ends while its slopes there are within this many times that of its chord.
const MOST_SLOPE: f64 = 3.0;
/// Neighbouring curvatures within this ratio are those of one smooth curve.
const LIKE_CURVATURE: f64 = 3.0;

/// A density through heights at given points, which need not be evenly spaced or add up to anything.
///
/// Its log is a cubic between each two points, so a normal density comes out exact. It rises above both ends of a step
/// only where the points around lie on one smooth curve, and falls in a straight line to a height of zero. Outside
/// the grid there is no mass.
///
/// ```
/// use credint_core::{Grid, Mass, Univariate};
///
/// let points: Vec<f64> = (-16..=16).map(|i| f64::from(i) / 2.0).collect();
/// let ln_heights: Vec<f64> = points.iter().map(|x| -x * x / 2.0).collect();
/// let normal = Grid::new(&points, &ln_heights)?;
/// assert!((normal.hpd(Mass::P95)?.span().upper() - 1.959_963_984_54).abs() < 1e-9);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Grid {
    /// Ascending.
    points: Vec<Node>,
    /// The mass on each side of each point.
    tails: Vec<Tails>,
    landscape: hpd::Cache,
}

#[derive(Clone, Copy)]
struct Node {
    x: f64,
    ln_height: f64,
    slope: f64,
}

printed!(Grid { support });

/// The slope of the log density from one point to the next, unless there is an edge between them.
fn chord(from: &Node, to: &Node) -> Option<f64> {
    let rise = to.ln_height - from.ln_height;
    (rise.abs() <= STEEPEST).then(|| rise / (to.x - from.x))
}

/// Half the second derivative of the parabola through a point and its neighbours.
fn curvature(points: &[Node], i: usize) -> Option<f64> {
    let [before, here, after] = points.get(i.checked_sub(1)?..)?.first_chunk()?;
    Some((chord(here, after)? - chord(before, here)?) / (after.x - before.x))
}

/// The slope of the nearest parabola, held back from overshooting unless the points lie on one smooth curve.
fn slope_at(points: &[Node], i: usize) -> f64 {
    let before = i.checked_sub(1).and_then(|before| chord(&points[before], &points[i]));
    let after = points.get(i + 1).and_then(|after| chord(&points[i], after));
    let (middle, slope) = match (before, after) {
        (Some(chord), Some(_)) => {
            (i, chord + curvature(points, i).unwrap_or(0.0) * (points[i].x - points[i - 1].x))
        }
        (Some(chord), None) => {
            (i - 1, chord + curvature(points, i - 1).unwrap_or(0.0) * (points[i].x - points[i - 1].x))
        }
        (None, Some(chord)) => {
            (i + 1, chord - curvature(points, i + 1).unwrap_or(0.0) * (points[i + 1].x - points[i].x))
        }
        (None, None) => return 0.0,
    };
    let own = curvature(points, middle).unwrap_or(0.0);
    let mut neighbours = [middle.wrapping_sub(1), middle + 1]
        .into_iter()
        .filter_map(|other| curvature(points, other))
        .peekable();
    if neighbours.peek().is_some()
        && neighbours.all(|other| (1.0 / LIKE_CURVATURE..LIKE_CURVATURE).contains(&(other / own)))
    {
        return slope;
    }
    let within =
        |slope: f64, chord: f64| slope.clamp((MOST_SLOPE * chord).min(0.0), (MOST_SLOPE * chord).max(0.0));
    before.into_iter().chain(after).fold(slope, within)
}

/// The density between two neighbouring points.
struct Cell<'a>(&'a Node, &'a Node);

impl Cell<'_> {
    fn width(&self) -> f64 {
        self.1.x - self.0.x
    }

    /// At these distances from its two ends.
    fn tangent(&self, from_start: f64, to_end: f64) -> Tangent {
        let Self(start, end) = self;
        let (t, u) = (from_start / self.width(), to_end / self.width());
        let Some(chord) = chord(start, end) else {
            let top = start.ln_height.max(end.ln_height);
            let [first, last] = [start, end].map(|node| (node.ln_height - top).exp());
            let height = u * first + t * last;
            let straight =
                Tangent { ln_density: top + height.ln(), slope: (last - first) / self.width() / height };
            return if top > f64::NEG_INFINITY { straight } else { Tangent::OUTSIDE };
        };
        // How far the slopes at the ends are from the chord's.
        let (a, b) = (start.slope - chord, end.slope - chord);
        Tangent {
            ln_density: start.ln_height + from_start * (chord + u * (u * a - t * b)),
            slope: chord + u * (u - 2.0 * t) * a + t * (t - 2.0 * u) * b,
        }
    }

    /// The points and weights of a rule from 0 to `length`, in as many panels as the steepest part needs.
    fn rule(&self, length: f64) -> impl Iterator<Item = (f64, f64)> {
        let steepest = chord(self.0, self.1)
            .map_or(0.0, |chord| chord.abs().max(self.0.slope.abs()).max(self.1.slope.abs()));
        let panels = ((steepest * length).min(MOST_SLOPE * STEEPEST) / CHANGE_IN_A_PANEL).ceil().max(1.0);
        let width = length / panels;
        (0..panels as usize)
            .flat_map(move |panel| gauss(width).map(move |(x, weight)| (width * panel as f64 + x, weight)))
    }

    /// The mass within `length` of its start, and within `length` of its end.
    fn mass_from_start(&self, length: f64) -> f64 {
        self.rule(length).map(|(x, weight)| weight * self.tangent(x, self.width() - x).ln_density.exp()).sum()
    }

    fn mass_to_end(&self, length: f64) -> f64 {
        self.rule(length).map(|(x, weight)| weight * self.tangent(self.width() - x, x).ln_density.exp()).sum()
    }
}

/// Every so many points, and those between them that their line would miss.
fn thinned(points: &[Node]) -> Vec<Node> {
    let stride = (points.len() / USUAL_POINTS).max(1);
    let mut kept = Vec::new();
    for start in (0..points.len() - 1).step_by(stride) {
        let stretch = &points[start..(start + stride).min(points.len() - 1)];
        let (first, next) = (&points[start], &points[start + stretch.len()]);
        let is_on_the_line = |node: &Node| match chord(first, next) {
            Some(chord) => {
                (first.ln_height + chord * (node.x - first.x) - node.ln_height).abs() <= OFF_THE_LINE
            }
            None => node.ln_height == first.ln_height && next.ln_height == first.ln_height,
        };
        kept.extend(if stretch.iter().all(is_on_the_line) { &stretch[..1] } else { stretch });
    }
    kept.extend(points.last());
    kept
}

impl Grid {
    /// From the logs of the heights at `points`, in any order. A height of zero is minus infinity.
    ///
    /// # Errors
    /// [`Error::Mismatch`] unless the points all differ, each has a height, and three lie on the peak. [`Error::Parameter`]
    /// if a point is not finite, a height is infinite or NaN, or all heights are zero.
    pub fn new(points: &[f64], ln_heights: &[f64]) -> Result<Self> {
        if points.len() != ln_heights.len() || points.len() < 2 {
            return Err(Error::Mismatch("a grid needs two or more points, with a height for each".into()));
        }
        let top = ln_heights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        check::finite("the log of the greatest height", top)?;
        let node = |(&x, &ln_height): (&f64, &f64)| {
            check::that(!ln_height.is_nan(), "the log of a height", ln_height, "a number")?;
            Ok(Node { x: check::finite("a point of the grid", x)?, ln_height: ln_height - top, slope: 0.0 })
        };
        let mut points: Vec<Node> = points.iter().zip(ln_heights).map(node).collect::<Result<_>>()?;
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        if let Some([twice, _]) = points.array_windows().find(|[a, b]| a.x == b.x) {
            return Err(Error::Mismatch(format!(
                "a grid is of one variable, but this one has the point {} twice",
                twice.x
            )));
        }
        // Of a run of zeros at either end, only the innermost matters.
        let is_zero = |node: &&Node| node.ln_height == f64::NEG_INFINITY;
        points.truncate(points.len() - points.iter().rev().take_while(is_zero).count().saturating_sub(1));
        points.drain(..points.iter().take_while(is_zero).count().saturating_sub(1));
        if points.iter().filter(|node| node.ln_height > -DEPTH_OF_THE_PEAK).count() < LEAST_POINTS {
            return Err(Error::Mismatch(format!(
                "the grid is too coarse: fewer than {LEAST_POINTS} of its points lie on the density's peak"
            )));
        }
        let mut points = thinned(&points);
        for i in 0..points.len() {
            points[i].slope = slope_at(&points, i);
        }
        Self::normalised(points)
    }

    fn normalised(mut points: Vec<Node>) -> Result<Self> {
        let masses: Vec<f64> =
            points.array_windows().map(|[a, b]| Cell(a, b).mass_from_start(b.x - a.x)).collect();
        let total = check::finite("the area under the grid", masses.iter().sum())?;
        let mut tails = vec![Tails { below: 0.0, above: 0.0 }; points.len()];
        for (cell, mass) in masses.iter().enumerate() {
            tails[cell + 1].below = tails[cell].below + mass / total;
        }
        for (cell, mass) in masses.iter().enumerate().rev() {
            tails[cell].above = tails[cell + 1].above + mass / total;
        }
        for node in &mut points {
            node.ln_height -= total.ln();
        }
        Ok(Self { points, tails, landscape: hpd::Cache::new() })
    }

    /// The cell that holds `x`, and its position.
    fn cell(&self, x: Position) -> (Cell<'_>, usize) {
        let after =
            self.points.partition_point(|node| Position::from(node.x) <= x).clamp(1, self.points.len() - 1);
        (Cell(&self.points[after - 1], &self.points[after]), after - 1)
    }
}

impl Univariate for Grid {
    density_from_tangent!();
    quantiles_from_landmarks!();
    cached_landscape!();

    fn support(&self) -> Support {
        Support::continuous(self.points[0].x, self.points[self.points.len() - 1].x)
    }

    fn tangent(&self, x: Position) -> Tangent {
        if !self.support().holds(x) {
            return Tangent::OUTSIDE;
        }
        let (cell, _) = self.cell(x);
        cell.tangent(x.minus(cell.0.x), -x.minus(cell.1.x))
    }

    fn tails(&self, x: Position) -> Tails {
        if x <= self.support().lower.into() {
            return Tails::BEFORE;
        } else if x >= self.support().upper.into() {
            return Tails::AFTER;
        }
        let (cell, position) = self.cell(x);
        Tails {
            below: (self.tails[position].below + cell.mass_from_start(x.minus(cell.0.x))).min(1.0),
            above: (self.tails[position + 1].above + cell.mass_to_end(-x.minus(cell.1.x))).min(1.0),
        }
    }

    /// The ends of the straight cells.
    fn breaks(&self) -> Vec<f64> {
        let is_beside_an_edge = |[a, b, c]: &&[Node; 3]| {
            let is_empty = [a, b, c].iter().all(|node| node.ln_height == f64::NEG_INFINITY);
            !is_empty && chord(a, b).and(chord(b, c)).is_none()
        };
        self.points.array_windows().filter(is_beside_an_edge).map(|[_, node, _]| node.x).collect()
    }

    fn landmarks(&self) -> Vec<f64> {
        self.points.iter().map(|node| node.x).collect()
    }
}
