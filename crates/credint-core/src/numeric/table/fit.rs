//! Covering a mesh with pieces: series between its marks, and power laws toward its breaks and infinity.

use super::piece::{Piece, Shape};
use super::power_law::Approach;
use crate::numeric::chebyshev::{HIGH_DEGREE, Series};
use crate::numeric::{Cell, Mesh};
use crate::{Error, Position, Result};

/// The error aimed for in the log density.
const TOLERANCE: f64 = 2e-12;
/// Doubling the degree about squares the error, so from this error it is worth a try.
const PROMISING: f64 = 1e-4;
/// An error that halving no longer reduces is the function's own noise, and is accepted up to this.
const MOST_NOISE: f64 = 1e-9;
/// Halving shrinks a smooth function's error by many powers of two. An error that keeps this share is noise.
const STALLED: f64 = 0.3;
/// A piece with less mass than this may have more noise, in proportion, up to `ROUGHEST`.
const QUIET_MASS: f64 = 1e-9;
/// A piece with less mass than this may have a larger error, in proportion, up to `ROUGHEST`.
const SLIGHT_MASS: f64 = 1e-30;
/// No series may be off by more than this, however little mass it holds.
const ROUGHEST: f64 = 1e-4;
/// A piece with less mass than this is not halved. If its series fails, a straight line stands in.
const LEAST_MASS: f64 = 1e-36;
/// The same for a piece in which the function has no value somewhere.
const LEAST_BROKEN_MASS: f64 = 1e-18;
/// The most halvings, beyond a few for each cell of the mesh.
const MOST_HALVINGS: usize = 600;
/// The most values that may be NaN. Each is typically an integral that has used up its whole budget.
const MOST_FAILURES: usize = 200;
pub(super) const FAILURE: Error = Error::Accuracy("the shape of the density");

/// The pieces of a log density, ascending.
pub(super) fn pieces(mesh: &Mesh, ln_density: &dyn Fn(Position) -> f64) -> Result<Vec<Piece>> {
    let (from, to) = mesh.range();
    let cells = mesh.cells(from, to);
    let centre = mesh.marks.get(mesh.marks.len() / 2).copied().unwrap_or(0.0);
    let mut fitter = Fitter {
        ln_density,
        pieces: Vec::new(),
        halvings_left: MOST_HALVINGS + 8 * cells.len(),
        failures: 0,
    };
    for stretch in cells.chunk_by(|a, b| a.behind == b.behind) {
        fitter.cover(stretch, centre.into())?;
    }
    let mut pieces = fitter.pieces;
    pieces.sort_by(|a, b| a.cell.lower.total_cmp(&b.cell.lower));
    Ok(pieces)
}

struct Fit {
    series: Series,
    has_converged: bool,
    /// Roughly the cell's mass.
    mass: f64,
    /// The log density at its ends.
    ends: [f64; 2],
}

/// Fits the pieces, in no order.
struct Fitter<'a> {
    ln_density: &'a dyn Fn(Position) -> f64,
    pieces: Vec<Piece>,
    halvings_left: usize,
    failures: usize,
}

impl Fitter<'_> {
    /// Covers the cells from one break to the next. Infinite tails are measured from `centre`.
    fn cover(&mut self, cells: &[Cell], centre: Position) -> Result<()> {
        let whole = cells[0].between(cells[0].behind, cells[0].ahead);
        let mut inner: Vec<Position> = cells[1..].iter().map(|cell| cell.lower).collect();
        if inner.is_empty() {
            inner.push(somewhere_in(whole, centre));
        }
        let (first, last) = (inner[0], inner[inner.len() - 1]);
        self.cover_end(whole.between(whole.lower, first), whole.lower, first, centre)?;
        for pair in inner.windows(2) {
            self.fit(whole.between(pair[0], pair[1]), f64::INFINITY)?;
        }
        self.cover_end(whole.between(last, whole.upper), whole.upper, last, centre)
    }

    /// Covers the cell from `start` to an `end` that is a break or infinite.
    fn cover_end(&mut self, cell: Cell, end: Position, start: Position, centre: Position) -> Result<()> {
        if let Some(series) = self.up_to_break(cell, end, start) {
            self.pieces.push(Piece { cell, shape: Shape::Series(series) });
            return Ok(());
        }
        let Approach { points, law } = Approach::follow(start, end, centre, self.ln_density);
        self.pieces.push(Piece {
            cell: cell.spanning(points[points.len() - 1], end),
            shape: law.map_or(Shape::Empty, Shape::PowerLaw),
        });
        points.windows(2).try_for_each(|pair| self.fit(cell.spanning(pair[0], pair[1]), f64::INFINITY))
    }

    /// One series for the whole of such a cell, if the density is smooth right up to the break, as beside a jump.
    fn up_to_break(&mut self, cell: Cell, end: Position, start: Position) -> Option<Series> {
        /// The break itself belongs to the other side, so its value is taken from this share of the cell away.
        const INSIDE: f64 = 1e-15;
        /// That value is compared with the one this share away.
        const NEAR: f64 = 1e-9;
        /// If they differ by more than this, in logs, the break is a pole or a zero.
        const STEADY: f64 = 1e-6;
        let gap = Some(start.minus(end)).filter(|gap| gap.is_finite())?;
        let [at_end, near] = [INSIDE, NEAR].map(|share| (self.ln_density)(end + share * gap));
        if !((at_end - near).abs() < STEADY) {
            return None;
        }
        let ln_density = self.ln_density;
        let fit = self.series(cell, &|x| {
            if x.minus(end).abs() < 2.0 * INSIDE * gap.abs() { at_end } else { ln_density(x) }
        });
        fit.has_converged.then(|| fit.series.trimmed())
    }

    /// The series through a cell's points: every other one at first, and then all if that looks like enough.
    fn series(&mut self, cell: Cell, ln_density: &dyn Fn(Position) -> f64) -> Fit {
        let blank = Series::on(cell);
        let points: Vec<Position> = (0..=HIGH_DEGREE).map(|i| blank.point(i)).collect();
        let coarse: Vec<f64> = points.iter().step_by(2).map(|&x| ln_density(x)).collect();
        self.failures += coarse.iter().filter(|value| value.is_nan()).count();
        let slab =
            |i: usize| (coarse[i - 1].max(coarse[i]) + points[2 * i].minus(points[2 * i - 2]).ln()).exp();
        let mass: f64 = (1..coarse.len()).map(slab).filter(|mass| mass.is_finite()).sum();
        let ends = [coarse[0], coarse[coarse.len() - 1]];
        let rounding = 8.0 * f64::EPSILON * ends[0].abs().max(ends[1].abs());
        let allowed = (TOLERANCE * (SLIGHT_MASS / mass).max(1.0) + rounding).min(ROUGHEST);
        let mut series = blank.through(&coarse);
        if series.error() > allowed && series.error() < PROMISING {
            let value = |i: usize| if i.is_multiple_of(2) { coarse[i / 2] } else { ln_density(points[i]) };
            series = blank.through(&(0..=HIGH_DEGREE).map(value).collect::<Vec<f64>>());
        }
        Fit { has_converged: series.error() <= allowed, series, mass, ends }
    }

    /// Halves a cell until its series converges. `earlier_error` is that of the cell that it is half of.
    fn fit(&mut self, cell: Cell, earlier_error: f64) -> Result<()> {
        let Fit { series, has_converged, mass, ends: [first, last] } = self.series(cell, self.ln_density);
        let error = series.error();
        let most_noise = (MOST_NOISE * (QUIET_MASS / mass).max(1.0)).min(ROUGHEST);
        let is_noise = error < most_noise && error > STALLED * earlier_error;
        let least_mass = if error.is_finite() { LEAST_MASS } else { LEAST_BROKEN_MASS };
        let shape = if has_converged || is_noise {
            Shape::Series(series.trimmed())
        } else if mass > least_mass {
            return self.halve(cell, error);
        } else if (first + last).is_finite() {
            Shape::Series(series.straight(first, last))
        } else {
            Shape::Empty
        };
        self.pieces.push(Piece { cell, shape });
        Ok(())
    }

    fn halve(&mut self, cell: Cell, error: f64) -> Result<()> {
        let centre = cell.centre();
        if self.halvings_left == 0
            || self.failures > MOST_FAILURES
            || !(cell.lower < centre && centre < cell.upper)
        {
            return Err(FAILURE);
        }
        self.halvings_left -= 1;
        self.fit(cell.between(cell.lower, centre), error)?;
        self.fit(cell.between(centre, cell.upper), error)
    }
}

/// A point inside a stretch that has no mark.
fn somewhere_in(cell: Cell, centre: Position) -> Position {
    let reach = |end: Position| end.minus(centre).abs().max(end.get().abs()).max(f64::MIN_POSITIVE.sqrt());
    match (cell.lower.get().is_finite(), cell.upper.get().is_finite()) {
        (true, true) => cell.lower + cell.width() / 2.0,
        (true, false) => cell.lower + reach(cell.lower),
        (false, _) => cell.upper - reach(cell.upper),
    }
}
