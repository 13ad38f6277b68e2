//! Where a function of a distribution is looked at.

use super::changes::{MOST_BREAKS, NOISE};
use crate::numeric::{Cell, Mesh};
use crate::structure::Function;
use crate::{Error, Jet, Result, Univariate};

/// How far an endless cell is sampled, in spans of all the marks: closely at first, then out to where the span is
/// lost in rounding.
const OUTWARD_STEPS: [f64; 7] = [0.25, 1.0, 4.0, 1e2, 1e4, 1e8, 1e16];
/// A step of less than this share of a double barely moves it.
const LEAST_STEP: f64 = 1e-15;
/// A cell with no more mass than this cannot change a probability near 1, and is not refined.
const LEAST_MASS: f64 = 1e-17;
/// A function is resolved where it misses the cubic by less than this share of its movement across the cell.
const MOST_MISS: f64 = 0.2;
/// How often a cell is halved to follow a wave.
const SMOOTH_HALVINGS: u32 = 16;
/// Fewer serve beside a kink or a pole, which strays from a cubic at every depth.
const ROUGH_HALVINGS: u32 = 6;
/// Twenty marks resolve any turn, so a function that needs more has too many turns.
const MOST_MARKS: usize = 20 * MOST_BREAKS;

/// The distribution's mesh, made finer because a function has features of its own.
pub(super) fn fine_mesh(distribution: &dyn Univariate) -> Mesh {
    let mesh = Mesh::for_scan(distribution);
    let (lower, upper) = mesh.range();
    let span = mesh.marks.first().zip(mesh.marks.last()).map_or(1.0, |(first, last)| last - first);
    let mut marks = mesh.marks.clone();
    for cell in mesh.cells(lower, upper) {
        if cell.width().is_finite() {
            marks.push(cell.centre().get());
        } else if cell.lower.get().is_finite() {
            marks.extend(outward(cell.lower.get(), 1.0, span));
        } else {
            marks.extend(outward(cell.upper.get(), -1.0, span));
        }
    }
    Mesh::new(lower.get(), upper.get(), mesh.breaks, marks)
}

/// Marks in the endless cell on this `side` of `end`.
fn outward(end: f64, side: f64, span: f64) -> [f64; OUTWARD_STEPS.len()] {
    let unit = span.max(LEAST_STEP * end.abs());
    OUTWARD_STEPS.map(|step| end + side * step * unit)
}

/// The fine mesh, halved wherever there is mass and `f` strays from the cubic through a cell's ends, as a wave does.
pub(super) fn resolving(distribution: &dyn Univariate, f: Function<'_>) -> Result<Mesh> {
    let mesh = fine_mesh(distribution);
    let (from, to) = mesh.range();
    let is_inner = |cell: &Cell| cell.width().is_finite() && cell.pivot().is_none();
    let has_mass =
        |cell: Cell| distribution.tails(cell.lower).until(distribution.tails(cell.upper)) > LEAST_MASS;
    let mut pending: Vec<(Cell, u32)> =
        mesh.cells(from, to).into_iter().filter(is_inner).map(|cell| (cell, 0)).collect();
    let mut marks = mesh.marks;
    while let Some((cell, depth)) = pending.pop() {
        let centre = cell.centre();
        let [start, middle, end] =
            [cell.lower, centre, cell.upper].map(|x| f(Jet::variable(x, cell.width())));
        let is_smooth = start.branch() == middle.branch() && middle.branch() == end.branch();
        let most_halvings = if is_smooth { SMOOTH_HALVINGS } else { ROUGH_HALVINGS };
        if strays_from_cubic(start, middle, end) && depth < most_halvings && has_mass(cell) {
            marks.push(centre.get());
            pending.push((cell.between(cell.lower, centre), depth + 1));
            pending.push((cell.between(centre, cell.upper), depth + 1));
        }
        if marks.len() > MOST_MARKS {
            return Err(Error::NeedsDraws);
        }
    }
    Ok(Mesh::new(from.get(), to.get(), mesh.breaks, marks))
}

/// Whether the middle of a cell is far from Hermite's cubic through its ends. The slopes are per cell width.
fn strays_from_cubic(start: Jet, middle: Jet, end: Jet) -> bool {
    let first_rise = middle.position().minus(start.position());
    let second_rise = end.position().minus(middle.position());
    let value_miss = (first_rise - second_rise) / 2.0 - (start.slope() - end.slope()) / 8.0;
    let slope_miss = middle.slope() - 1.5 * (first_rise + second_rise) + (start.slope() + end.slope()) / 4.0;
    let movement = first_rise.abs() + second_rise.abs();
    value_miss.abs() + slope_miss.abs() / 4.0 > MOST_MISS * movement + NOISE * middle.get().abs()
}
