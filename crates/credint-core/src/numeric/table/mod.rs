//! A density that is dear to compute, replaced by Chebyshev pieces and power laws.

mod power_law;

use power_law::{Approach, PowerLaw};

use super::chebyshev::{HIGH_DEGREE, Series};
use super::mesh::{Cell, Mesh};
use super::{NODES, Nodes, integrate_stretches, landmarks};
use crate::family::density_from_tangent;
use crate::univariate::{cached_landscape, quantiles_from_landmarks};
use crate::{Error, Position, Result, Support, Tails, Tangent, Univariate, hpd};

/// The error aimed for in the log density.
const TOLERANCE: f64 = 2e-12;
/// Doubling the degree about squares the error, so from this error it is worth a try.
const PROMISING: f64 = 1e-4;
/// An error that halving no longer reduces is the function's own noise, and is accepted up to this.
const MOST_NOISE: f64 = 1e-9;
/// A piece with less mass than this may have more noise, in proportion, up to `ROUGHEST`.
const QUIET_MASS: f64 = 1e-9;
/// A piece with less mass than this may have a larger error, in proportion, up to `ROUGHEST`.
const SLIGHT_MASS: f64 = 1e-30;
const ROUGHEST: f64 = 1e-4;
/// A piece with less mass than this is not halved. If its series fails, a straight line stands in.
const LEAST_MASS: f64 = 1e-36;
/// The same for a piece in which the function has no value somewhere.
const LEAST_BROKEN_MASS: f64 = 1e-18;
/// The most halvings, beyond a few for each cell of the mesh.
const MOST_HALVINGS: usize = 600;
/// The most values that may be NaN. Each is typically an integral that has used up its whole budget.
const MOST_FAILURES: usize = 200;
/// How closely the pieces must integrate to 1.
const TOTAL_TOLERANCE: f64 = 1e-9;
const FAILURE: Error = Error::Accuracy("the shape of the density");

/// A normalised density that is computed once at a few hundred points, and interpolated to about 1e-11.
///
/// It covers all but 1e-45 of the mass. Beyond that it is a power law where it has become one, and otherwise zero.
#[derive(Debug, Clone)]
pub struct Table {
    /// Ascending, and without a gap from one end of the support to the other.
    pieces: Vec<Piece>,
    /// Before each piece, and after the last.
    tails: Vec<Tails>,
    ln_total: f64,
    breaks: Vec<f64>,
    landmarks: Vec<f64>,
    landscape: hpd::Cache,
}

#[derive(Debug, Clone)]
struct Piece {
    cell: Cell,
    shape: Shape,
}

#[derive(Debug, Clone)]
enum Shape {
    Series(Series),
    PowerLaw(PowerLaw),
    /// The straight line in the log that has this tangent at this point. It counts as having no mass.
    Exponential(Position, Tangent),
    Empty,
}

impl Piece {
    fn tangent(&self, x: Position) -> Tangent {
        match &self.shape {
            Shape::Series(series) => series.tangent(x),
            Shape::PowerLaw(law) => law.tangent(x).or_outside(),
            Shape::Exponential(start, tangent) => tangent.scaled(tangent.slope * x.minus(*start)),
            Shape::Empty => Tangent::OUTSIDE,
        }
    }

    fn mass(&self, from: Position, to: Position) -> f64 {
        let series = match &self.shape {
            Shape::Series(series) if from < to => series,
            Shape::PowerLaw(law) => return law.mass(from, to),
            _ => return 0.0,
        };
        let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
            let heights = series.values(&nodes.x);
            values[0] = std::array::from_fn(|i| (heights[i] + nodes.ln_step[i]).exp());
        };
        integrate_stretches(&[vec![self.cell.between(from, to)]], 1, &mut integrand)
            .map_or(f64::NAN, |sums| sums[0])
    }
}

struct Fit {
    series: Series,
    has_converged: bool,
    /// Roughly the cell's mass, and the log density at its ends.
    mass: f64,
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
        let span = |a: Position, b: Position| if a < b { cell.between(a, b) } else { cell.between(b, a) };
        self.pieces.push(Piece {
            cell: span(points[points.len() - 1], end),
            shape: law.map_or(Shape::Empty, Shape::PowerLaw),
        });
        points.windows(2).try_for_each(|pair| self.fit(span(pair[0], pair[1]), f64::INFINITY))
    }

    /// One series for the whole of such a cell, if the density is smooth right up to the break, as beside a jump.
    fn up_to_break(&mut self, cell: Cell, end: Position, start: Position) -> Option<Series> {
        /// The break itself belongs to the other side, so its value is taken from this share of the cell away.
        const INSIDE: f64 = 1e-15;
        /// A density that changes by more than this in logs over the last of that has a pole or a zero.
        const STEADY: f64 = 1e-6;
        let gap = Some(start.minus(end)).filter(|gap| gap.is_finite())?;
        let [at_end, near] = [INSIDE, 1e-9].map(|share| (self.ln_density)(end + share * gap));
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
        let is_noise = error < most_noise && error > 0.3 * earlier_error;
        let shape = if has_converged || is_noise {
            Shape::Series(series.trimmed())
        } else if mass > if error.is_finite() { LEAST_MASS } else { LEAST_BROKEN_MASS } {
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

impl Table {
    /// Tabulates a log density, which is NaN where it cannot be computed. The mesh must have marks near every peak.
    ///
    /// Fails unless the result integrates to 1, as it does not if some of the mass was missed.
    pub fn new(mesh: &Mesh, ln_density: &dyn Fn(Position) -> f64) -> Result<Self> {
        Self::normalised(mesh, Self::pieces(mesh, ln_density)?)
    }

    fn pieces(mesh: &Mesh, ln_density: &dyn Fn(Position) -> f64) -> Result<Vec<Piece>> {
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

    fn normalised(mesh: &Mesh, pieces: Vec<Piece>) -> Result<Self> {
        let masses: Vec<f64> =
            pieces.iter().map(|piece| piece.mass(piece.cell.lower, piece.cell.upper)).collect();
        let total: f64 = masses.iter().sum();
        if !((total - 1.0).abs() < TOTAL_TOLERANCE) {
            return Err(FAILURE);
        }
        Ok(Self {
            tails: Tails::between_masses(&masses),
            ln_total: total.ln(),
            breaks: mesh.breaks[1..mesh.breaks.len() - 1].iter().map(|x| x.get()).collect(),
            landmarks: landmarks_of(&pieces),
            pieces,
            landscape: hpd::Cache::new(),
        })
    }

    /// Continues the lower and the upper tail as an exponential, where wanted and where it has died away.
    ///
    /// That adds no mass to speak of, but it settles whether a moment of exp(X) exists.
    pub fn with_exponential_tails(mut self, [lower, upper]: [bool; 2]) -> Self {
        let last = self.pieces.len() - 1;
        let ends =
            [(lower, 0, 1, self.pieces[0].cell.upper), (upper, last, last - 1, self.pieces[last].cell.lower)];
        for (is_wanted, outer, inner, start) in ends {
            let tangent = self.pieces[inner].tangent(start);
            let falls_outward = tangent.slope * (inner as f64 - outer as f64) > 0.0;
            if is_wanted && falls_outward && matches!(self.pieces[outer].shape, Shape::Empty) {
                self.pieces[outer].shape = Shape::Exponential(start, tangent);
            }
        }
        self
    }

    /// A distribution's own density.
    pub(crate) fn of(distribution: &dyn Univariate) -> Result<Self> {
        let support = distribution.support();
        let breaks = distribution.breaks().into_iter().map(Position::from);
        let mesh = Mesh::new(support.lower, support.upper, breaks, landmarks::essential(distribution));
        let mesh = mesh.graded();
        let mut pieces = Self::pieces(&mesh, &|x| distribution.ln_density_at(x))?;
        // Nearer to a pole than doubles reach, only the tails know the mass, since it need not follow a power law.
        for Piece { cell, shape } in &mut pieces {
            if let Shape::PowerLaw(law) = shape
                && law.is_cut_short()
            {
                let mass = distribution.tails(cell.lower).until(distribution.tails(cell.upper));
                *law = if mass > 0.0 { law.holding(mass) } else { *law };
            }
        }
        Self::normalised(&mesh, pieces)
    }

    /// The position of the piece that holds `x`. A break belongs to the piece above it.
    fn index_of(&self, x: Position) -> usize {
        self.pieces.partition_point(|piece| piece.cell.upper <= x).min(self.pieces.len() - 1)
    }
}

/// Four points to a series, so that quadrature, which takes every fourth, has about one panel to each.
fn landmarks_of(pieces: &[Piece]) -> Vec<f64> {
    let series = pieces.iter().filter(|piece| matches!(piece.shape, Shape::Series(_)));
    landmarks::tidy(series.flat_map(|piece| piece.cell.quarters()).map(Position::get).collect())
}

impl Univariate for Table {
    density_from_tangent!();
    quantiles_from_landmarks!();
    cached_landscape!();

    fn support(&self) -> Support {
        Support::continuous(
            self.pieces[0].cell.lower.get(),
            self.pieces[self.pieces.len() - 1].cell.upper.get(),
        )
    }

    fn tangent(&self, x: Position) -> Tangent {
        if self.support().holds(x) {
            self.pieces[self.index_of(x)].tangent(x).scaled(-self.ln_total)
        } else {
            Tangent::OUTSIDE
        }
    }

    fn tails(&self, x: Position) -> Tails {
        let Support { lower, upper, .. } = self.support();
        if x <= lower.into() {
            return Tails::BEFORE;
        } else if x >= upper.into() {
            return Tails::AFTER;
        }
        let index = self.index_of(x);
        let (piece, start, end) = (&self.pieces[index], self.tails[index], self.tails[index + 1]);
        let unit = (-self.ln_total).exp();
        Tails::from_smaller(
            start.below < end.above,
            || start.below + unit * piece.mass(piece.cell.lower, x),
            || end.above + unit * piece.mass(x, piece.cell.upper),
        )
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }

    fn breaks(&self) -> Vec<f64> {
        self.breaks.clone()
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        self.landscape()?.draw(self, generator)
    }
}
