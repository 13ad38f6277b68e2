//! Finding every turn of a density.

use super::knot::{COMPUTED_NOISE, Knot, is_level};
use crate::numeric::{Cell, Mesh};
use crate::{Error, Position, Result, Tangent};

pub(super) const WHAT: &str = "the shape of the density";
/// How often a cell may be halved in search of a turn that its ends hint at.
const MOST_HALVINGS: u32 = 14;
/// A density that needs more knots than this, some 50 MB of them, is refused.
const MOST_KNOTS: usize = 400_000;
/// The slope that counts as zero at a peak, as a share of the gentler one beside it. A mode is reported in full.
const PEAK_TOLERANCE: f64 = 1e-15;
/// The same in a valley, whose position is never reported.
const VALLEY_TOLERANCE: f64 = 1e-12;
/// A peak that is this much lower than a knot beside it has landed on the wrong side of a jump.
const LEAST_DROP: f64 = 1e-6;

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
        // Cells share the knot at a mark, but each has its own at a break.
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
            return Err(Error::Accuracy(WHAT));
        }
        Ok(Knot { x, height: ln_density, slope: if slope.is_nan() { 0.0 } else { slope }, limit_of, cell })
    }

    /// Adds the knots after `a`, up to and including `b`.
    fn refine(&mut self, cell: Cell, a: Knot, b: Knot, halvings: u32) -> Result<()> {
        let cell = cell.between(a.x, b.x);
        // Where the density is zero, it can only rise toward the other end.
        let leaving = if a.height == f64::NEG_INFINITY { 1.0 } else { a.slope };
        let arriving = if b.height == f64::NEG_INFINITY { -1.0 } else { b.slope };
        let is_empty = a.height == f64::NEG_INFINITY && b.height == f64::NEG_INFINITY;
        let turns = (leaving > 0.0 && arriving < 0.0) || (leaving < 0.0 && arriving > 0.0);
        let inner = if is_empty || halvings > MOST_HALVINGS {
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
                self.refine(cell, a, inner, halvings + 1)?;
                self.refine(cell, inner, b, halvings + 1)
            }
            None => {
                self.knots.push(b);
                Ok(())
            }
        }
    }

    /// The peak or valley between two knots whose slopes have opposite signs.
    fn turn(&self, cell: Cell, a: &Knot, b: &Knot, is_peak: bool) -> Result<Knot> {
        let gentler = a.slope.abs().min(b.slope.abs());
        let tolerance = gentler * if is_peak { PEAK_TOLERANCE } else { VALLEY_TOLERANCE };
        let on_line = a.slope / (a.slope - b.slope);
        let share = if cell.pivot().is_none() && on_line > 0.0 && on_line < 1.0 { on_line } else { 0.5 };
        // A point with no density is a valley. Seen from a peak, it lies on the side of the knot that has none.
        let where_empty = if a.height == f64::NEG_INFINITY { f64::NEG_INFINITY } else { f64::INFINITY };
        let x = cell.solve("a mode", share, tolerance, |x| {
            let Tangent { ln_density, slope } = (self.tangent)(x);
            let is_empty = ln_density == f64::NEG_INFINITY || slope.is_nan();
            let rising = match (is_peak, is_empty) {
                (true, true) => where_empty,
                (true, false) => -slope,
                (false, true) => 0.0,
                (false, false) => slope,
            };
            Ok(rising.into())
        })?;
        // At the edge of a stretch of zero density, the peak is on the side that has some.
        let mut knot = self.knot(cell, x, None)?;
        for neighbour in [x.get().next_down(), x.get().next_up()] {
            if is_peak && knot.height < a.height.max(b.height) - LEAST_DROP {
                knot = self.knot(cell, neighbour.into(), None)?;
            }
        }
        Ok(Knot { slope: 0.0, ..knot })
    }
}

/// Whether the cubic through two knots' heights and slopes turns, or nearly turns, between them.
fn may_hide_turns(cell: &Cell, a: &Knot, b: &Knot) -> bool {
    /// The cubic nearly turns if its slope sags below this share of that at its gentler end.
    const SAG: f64 = 0.5;
    /// Less this share of that at its steeper end, so that the flat approach to a known turn is not halved for ever.
    const MARGIN: f64 = 1e-3;
    // The slopes at the two ends, by a variable that runs from 0 to 1 across the cell.
    let (start, end) = match cell.pivot() {
        Some(pivot) => {
            let (near, far) = (a.x.minus(pivot), b.x.minus(pivot));
            let reach = far.abs().ln() - near.abs().ln();
            (a.slope * near * reach, b.slope * far * reach)
        }
        None => (a.slope * cell.width(), b.slope * cell.width()),
    };
    let rise = b.height - a.height;
    let noise = COMPUTED_NOISE * (1.0 + a.height.abs());
    let is_flat = start.abs() + end.abs() < noise && is_level(a.height, b.height);
    if is_flat || !(start + end + rise).is_finite() {
        return false;
    }
    // A falling cubic is mirrored, so that a turn is always a slope that sags to zero.
    let direction = if start + end == 0.0 { rise.signum() } else { (start + end).signum() };
    let (start, end, rise) = (start * direction, end * direction, rise * direction);
    // The cubic's slope is start + linear·t + square·t², for t from 0 to 1.
    let square = 3.0 * (start + end) - 6.0 * rise;
    let linear = end - start - square;
    let lowest_at = -linear / (2.0 * square);
    let lowest = start + linear * lowest_at / 2.0;
    let sags_inside = square > noise && lowest_at > 0.0 && lowest_at < 1.0;
    sags_inside && lowest < SAG * start.min(end) - MARGIN * start.max(end)
}
