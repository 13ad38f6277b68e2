//! Finding every turn of a density.

use super::landscape::{Knot, is_level};
use crate::numeric::{Cell, Mesh};
use crate::{Error, Position, Result, Tangent};

/// How often a cell may be halved in search of a turn that its ends hint at.
const DEEPEST: u32 = 14;
const MOST_KNOTS: usize = 400_000;

/// Knots between which the function is monotone.
pub(super) fn knots(mesh: &Mesh, tangent: &dyn Fn(Position) -> Tangent) -> Result<Vec<Knot>> {
    let (from, to) = mesh.range();
    let cells = mesh.cells(from, to);
    let mut scan = Scan { tangent, knots: Vec::with_capacity(cells.len() + 16) };
    for cell in cells {
        let (lower, upper) = cell.inner_ends();
        if lower >= upper {
            continue;
        }
        let start = match scan.knots.last() {
            Some(&last) if cell.lower != cell.behind => last,
            _ => {
                let start = scan.knot(cell, lower, Some(cell.lower))?;
                scan.knots.push(start);
                start
            }
        };
        let end = scan.knot(cell, upper, (cell.upper == cell.ahead).then_some(cell.upper))?;
        scan.refine(cell, start, end, 0)?;
    }
    Ok(scan.knots)
}

struct Scan<'a> {
    tangent: &'a dyn Fn(Position) -> Tangent,
    knots: Vec<Knot>,
}

impl Scan<'_> {
    fn knot(&self, cell: Cell, x: Position, limit_of: Option<Position>) -> Result<Knot> {
        let at_infinity = limit_of.is_some_and(|end| end.get().is_infinite());
        let Tangent { ln_density, slope } = if at_infinity { Tangent::OUTSIDE } else { (self.tangent)(x) };
        if ln_density.is_nan() || self.knots.len() > MOST_KNOTS {
            return Err(Error::Accuracy("the shape of the density"));
        }
        Ok(Knot { x, height: ln_density, slope: if slope.is_nan() { 0.0 } else { slope }, limit_of, cell })
    }

    /// Adds the knots after `a`, up to and including `b`.
    fn refine(&mut self, cell: Cell, a: Knot, b: Knot, depth: u32) -> Result<()> {
        let cell = cell.between(a.x, b.x);
        // Where the density is zero, it can only rise toward the other end.
        let leaving = if a.height == f64::NEG_INFINITY { 1.0 } else { a.slope };
        let arriving = if b.height == f64::NEG_INFINITY { -1.0 } else { b.slope };
        let is_empty = a.height == f64::NEG_INFINITY && b.height == f64::NEG_INFINITY;
        let turns = (leaving > 0.0 && arriving < 0.0) || (leaving < 0.0 && arriving > 0.0);
        let inner = if is_empty || depth > DEEPEST {
            None
        } else if turns {
            Some(self.turn(cell, &a, &b, leaving > 0.0)?)
        } else if may_hide_turns(&cell, &a, &b) {
            Some(self.knot(cell, cell.centre(), None)?)
        } else {
            None
        };
        match inner.filter(|inner| a.x < inner.x && inner.x < b.x) {
            Some(inner) => {
                self.refine(cell, a, inner, depth + 1)?;
                self.refine(cell, inner, b, depth + 1)
            }
            None => {
                self.knots.push(b);
                Ok(())
            }
        }
    }

    /// The peak or valley between two knots whose slopes have opposite signs.
    fn turn(&self, cell: Cell, a: &Knot, b: &Knot, is_peak: bool) -> Result<Knot> {
        let falling = if is_peak { -1.0 } else { 1.0 };
        let share = a.slope / (a.slope - b.slope);
        let gentler = a.slope.abs().min(b.slope.abs());
        let tolerance = gentler * if is_peak { 1e-15 } else { 1e-12 };
        let share = if cell.pivot().is_none() && share > 0.0 && share < 1.0 { share } else { 0.5 };
        let x = cell.solve("a mode", share, tolerance, |x| {
            let Tangent { ln_density, slope } = (self.tangent)(x);
            let toward_mass = if a.height == f64::NEG_INFINITY { -1.0 } else { 1.0 };
            let is_lost = ln_density == f64::NEG_INFINITY || slope.is_nan();
            Ok(if is_lost && is_peak {
                toward_mass * f64::INFINITY
            } else if is_lost {
                0.0
            } else {
                falling * slope
            }
            .into())
        })?;
        // At the edge of a stretch of zero density, the peak is on the side that has some.
        let candidates = [x, x.get().next_down().into(), x.get().next_up().into()];
        let mut knot = self.knot(cell, x, None)?;
        for x in candidates.into_iter().skip(1) {
            if is_peak && knot.height < a.height.max(b.height) - 1e-6 {
                knot = self.knot(cell, x, None)?;
            }
        }
        Ok(Knot { slope: 0.0, ..knot })
    }
}

/// Whether the cubic through two knots' heights and slopes turns, or nearly turns, between them.
fn may_hide_turns(cell: &Cell, a: &Knot, b: &Knot) -> bool {
    let (start, end) = match cell.pivot() {
        Some(pivot) => {
            let (near, far) = (a.x.minus(pivot), b.x.minus(pivot));
            let reach = far.abs().ln() - near.abs().ln();
            (a.slope * near * reach, b.slope * far * reach)
        }
        None => (a.slope * cell.width(), b.slope * cell.width()),
    };
    let rise = b.height - a.height;
    let noise = 1e-10 * (1.0 + a.height.abs());
    if !(start + end + rise).is_finite() || (start.abs() + end.abs() < noise && is_level(a.height, b.height))
    {
        return false;
    }
    let direction = if start + end == 0.0 { rise.signum() } else { (start + end).signum() };
    let (start, end, rise) = (start * direction, end * direction, rise * direction);
    // The cubic's slope is start + linear·t + square·t², for t from 0 to 1.
    let square = 3.0 * (start + end) - 6.0 * rise;
    let linear = end - start - square;
    let lowest_at = -linear / (2.0 * square);
    let lowest = start + linear * lowest_at / 2.0;
    square > noise
        && lowest_at > 0.0
        && lowest_at < 1.0
        && lowest < 0.5 * start.min(end) - 1e-3 * start.max(end)
}
