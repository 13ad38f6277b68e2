//! A log density that is dear to compute, replaced by Chebyshev pieces.

use std::f64::consts::{LN_2, PI};

use super::mesh::{Cell, Mesh};
use crate::{Error, Point, Result, Tangent};

const DEGREE: usize = 16;
/// The error allowed in the log density, where a piece has mass.
const TOLERANCE: f64 = 2e-12;
/// A break is approached to this share of the cell beside it. From there on, the density is a power law.
const NEAREST: f64 = 1e-13;
const MOST_PIECES: usize = 1500;
/// An integral that fails has first used up its whole budget.
const MOST_FAILURES: usize = 200;
const FAILURE: Error = Error::Accuracy("the shape of the density");

pub(crate) struct Tabulated {
    /// Ascending.
    pieces: Vec<Piece>,
    /// Heights above this are on a flat top, and differ only by rounding.
    ceiling: f64,
    /// Where infinite tails are measured from.
    centre: Point,
}

struct Piece {
    cell: Cell,
    /// Positions are logs of the distance from here, if set.
    pivot: Option<Point>,
    terms: [f64; DEGREE + 1],
}

impl Piece {
    fn at(&self, t: f64) -> Point {
        let (Cell { lower, upper, .. }, share) = (self.cell, (t + 1.0) / 2.0);
        match self.pivot {
            _ if t.abs() == 1.0 => {
                if t < 0.0 {
                    lower
                } else {
                    upper
                }
            }
            Some(pivot) => pivot + lower.minus(pivot) * (share * self.reach(pivot)).exp(),
            None => lower + share * self.cell.width(),
        }
    }

    fn reach(&self, pivot: Point) -> f64 {
        self.cell.upper.minus(pivot).abs().ln() - self.cell.lower.minus(pivot).abs().ln()
    }

    /// By Clenshaw's recurrence, with its derivative.
    fn tangent(&self, x: Point) -> Tangent {
        let terms = &self.terms;
        let (share, stretch) = match self.pivot {
            Some(pivot) => {
                let (distance, reach) = (x.minus(pivot), self.reach(pivot));
                ((distance.abs().ln() - self.cell.lower.minus(pivot).abs().ln()) / reach, distance * reach)
            }
            None => (x.minus(self.cell.lower) / self.cell.width(), self.cell.width()),
        };
        let (t, mut value, mut slope) = (2.0 * share - 1.0, [0.0; 2], [0.0; 2]);
        for term in terms[1..].iter().rev() {
            slope = [2.0 * value[0] + 2.0 * t * slope[0] - slope[1], slope[0]];
            value = [term + 2.0 * t * value[0] - value[1], value[0]];
        }
        Tangent {
            ln_density: terms[0] + t * value[0] - value[1],
            slope: 2.0 * (value[0] + t * slope[0] - slope[1]) / stretch,
        }
    }
}

/// The coefficients of the polynomial through values at the Chebyshev–Lobatto points, from −1 up.
fn coefficients(values: &[f64; DEGREE + 1]) -> [f64; DEGREE + 1] {
    let halved = |i: usize| if i == 0 || i == DEGREE { 0.5 } else { 1.0 };
    let basis = |k: usize, i: usize| (PI * (k * (DEGREE - i) % (2 * DEGREE)) as f64 / DEGREE as f64).cos();
    let sum = |k: usize| (0..=DEGREE).map(|i| halved(i) * (values[i] - values[0]) * basis(k, i)).sum::<f64>();
    std::array::from_fn(|k| 2.0 * halved(k) * sum(k) / DEGREE as f64 + if k == 0 { values[0] } else { 0.0 })
}

/// The mesh with further marks along each infinite tail, for as long as that has mass.
fn extended(mesh: &Mesh, ln_density: &dyn Fn(Point) -> f64) -> Mesh {
    let (from, to) = mesh.range();
    let mut marks = mesh.marks.clone();
    let finite =
        super::landmarks::tidy(mesh.breaks.iter().map(|x| x.get()).chain(marks.iter().copied()).collect());
    let outermost = [
        finite.first_chunk().map(|&[end, next]| (end, next, from.get())),
        finite.last_chunk().map(|&[next, end]| (end, next, to.get())),
    ];
    for (start, next, side) in outermost.into_iter().flatten().filter(|(.., side)| side.is_infinite()) {
        let (mut distance, mut growth) = ((start - next).abs(), 4.0);
        while (1e-280..1e280).contains(&distance) {
            let x = start + distance.copysign(side);
            marks.push(x);
            if !(ln_density(x.into()) + distance.ln() > -45.0) {
                break;
            }
            (distance, growth) = (distance * growth, (growth * growth).min(1e20));
        }
    }
    Mesh::new(from.get(), to.get(), mesh.breaks.iter().copied(), marks).graded()
}

impl Tabulated {
    /// Covers the mesh wherever the density has mass to speak of, and fails unless the result integrates to 1.
    pub fn new(mesh: &Mesh, ln_density: &dyn Fn(Point) -> f64) -> Result<Self> {
        let (mesh, (from, to)) = (extended(mesh, ln_density), mesh.range());
        let mut pending: Vec<(Cell, f64)> = Vec::new();
        for cell in mesh.cells(from, to).into_iter().filter(|cell| cell.width().is_finite()).rev() {
            let (centre, margin) = (cell.lower + cell.width() / 2.0, (NEAREST * cell.width()).max(1e-300));
            let inner = match (cell.lower == cell.behind, cell.upper == cell.ahead) {
                (true, true) => {
                    vec![cell.between(centre, cell.upper - margin), cell.between(cell.lower + margin, centre)]
                }
                (true, false) => vec![cell.between(cell.lower + margin, cell.upper)],
                (false, true) => vec![cell.between(cell.lower, cell.upper - margin)],
                (false, false) => vec![cell],
            };
            pending.extend(
                inner.into_iter().filter(|cell| cell.lower < cell.upper).map(|cell| (cell, f64::INFINITY)),
            );
        }
        let (mut pieces, mut flat_top, mut top) = (Vec::new(), f64::NEG_INFINITY, f64::NEG_INFINITY);
        let (mut heaviest, mut failures) = ((0.0, Point::ZERO), 0);
        for _ in 0..MOST_PIECES {
            let Some((cell, earlier_error)) = pending.pop() else {
                let ceiling = if top - flat_top < 10.0 * TOLERANCE {
                    flat_top - 10.0 * TOLERANCE
                } else {
                    f64::INFINITY
                };
                let table = Self { pieces, ceiling, centre: heaviest.1 };
                let total =
                    mesh.integrate(from, to, |x, ln_step| (table.tangent(x).ln_density + ln_step).exp())?;
                return if (total - 1.0).abs() < 1e-9 { Ok(table) } else { Err(FAILURE) };
            };
            let mut piece = Piece { cell, pivot: cell.pivot(), terms: [0.0; DEGREE + 1] };
            let nodes: [Point; DEGREE + 1] =
                std::array::from_fn(|i| piece.at(-(PI * i as f64 / DEGREE as f64).cos()));
            // A plain double is kinder to a pole inside the integral, wherever it is fine enough.
            let values = nodes.map(|x| {
                ln_density(if x.rest().abs() < 1e-14 * cell.width() && piece.pivot.is_none() {
                    x.get().into()
                } else {
                    x
                })
            });
            failures += values.iter().filter(|value| value.is_nan()).count();
            if failures > MOST_FAILURES {
                break;
            }
            let slab = |i: usize| (values[i].max(values[i + 1]) + nodes[i + 1].minus(nodes[i]).ln()).exp();
            let mass: f64 = (0..DEGREE).map(slab).filter(|mass| mass.is_finite()).sum();
            let terms = coefficients(&values);
            let error = terms[DEGREE - 1].abs() + terms[DEGREE].abs();
            let is_noise = error < 1e-9 && error > 0.3 * earlier_error;
            if error <= (TOLERANCE * (1e-4 / mass).max(1.0)).min(1e-4) || is_noise {
                let is_flat = terms[1..].iter().all(|term| term.abs() < 0.1 * TOLERANCE);
                piece.terms = std::array::from_fn(|k| if is_flat && k > 0 { 0.0 } else { terms[k] });
                flat_top = flat_top.max(if is_flat && mass > 1e-4 { terms[0] } else { f64::NEG_INFINITY });
                top = values.into_iter().fold(top, f64::max);
                heaviest = if mass > heaviest.0 { (mass, nodes[DEGREE / 2]) } else { heaviest };
                pieces.push(piece);
            } else if mass > if error.is_finite() { 1e-24 } else { 1e-16 } {
                let centre = cell.centre();
                pending.extend([
                    (cell.between(centre, cell.upper), error),
                    (cell.between(cell.lower, centre), error),
                ]);
            }
        }
        Err(FAILURE)
    }

    /// Between a piece and a break or infinity, the density carries on as a power of the distance.
    pub fn tangent(&self, x: Point) -> Tangent {
        let next = self.pieces.partition_point(|piece| piece.cell.upper < x);
        let (before, after) = (self.pieces.get(next.wrapping_sub(1)), self.pieces.get(next));
        let beyond = |piece: &Piece, end: Point, limit: Point| {
            let origin = if limit.get().is_finite() { limit } else { self.centre };
            let Tangent { ln_density, slope } = piece.tangent(end);
            let power = if limit.get().is_finite() {
                Some(slope * end.minus(origin)).filter(|power| power.abs() > 1e-9).unwrap_or(0.0)
            } else {
                // The last piece can be too short to show a slope.
                let halfway = self.tangent(origin + end.minus(origin) / 2.0).ln_density;
                Some((ln_density - halfway) / LN_2).filter(|&power| power < -1.0).unwrap_or(f64::NAN)
            };
            let ln_ratio = x.minus(origin).abs().ln() - end.minus(origin).abs().ln();
            Tangent {
                ln_density: ln_density + super::special::times_ln(power, ln_ratio),
                slope: power / x.minus(origin),
            }
            .or_outside()
        };
        let tangent = match (
            before.filter(|piece| x <= piece.cell.ahead),
            after.filter(|piece| x >= piece.cell.behind),
        ) {
            (_, Some(piece)) if x >= piece.cell.lower => piece.tangent(x),
            (Some(piece), None) => beyond(piece, piece.cell.upper, piece.cell.ahead),
            (None, Some(piece)) => beyond(piece, piece.cell.lower, piece.cell.behind),
            (Some(before), Some(after)) if x == before.cell.ahead && x == after.cell.behind => {
                return self.tangent(x.nudged(1.0));
            }
            _ => Tangent::OUTSIDE,
        };
        if tangent.ln_density >= self.ceiling {
            Tangent { ln_density: self.ceiling, slope: 0.0 }
        } else {
            tangent
        }
    }
}
