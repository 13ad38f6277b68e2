//! One monotone piece of a transform, and the way back from its values to its arguments.

use super::branches::{Branch, Function};
use super::expansion::{Expansion, Preimage};
use super::pins::{Pin, Pins};
use crate::{Jet, Position, Result, Support, Tails};

/// The largest argument at which a function's derivatives are trusted.
const FARTHEST: f64 = 1e290;
/// Two values of a function that differ by less than this share differ only by rounding.
const SAME_VALUE: f64 = 1e-12;

#[derive(Clone)]
pub(super) struct Piece {
    pub branch: Branch,
    /// The base's tails at the branch's ends.
    pub start: Tails,
    pub end: Tails,
    /// The range of the values.
    pub range: Support,
    pins: Pins,
    /// The function beside an end, with the value reported there.
    expansions: Vec<(f64, Expansion)>,
    /// A finite limit at an infinite argument, and the offset from it at which arguments outgrow doubles.
    pub horizons: Vec<(f64, f64)>,
}

/// The function's limit at a branch's end, given its value just inside. The branch lies on this `side` of the end.
fn limit(f: Function<'_>, end: Position, side: f64, inside: Position) -> Position {
    /// A function that doubles over this share of its argument is at a pole, though one between two doubles.
    const LAST_DIGITS: f64 = 1e-13;
    let at_end = f(end.into()).position();
    let size = inside.get().abs();
    let further_in = f((end + (LAST_DIGITS * end.get()).copysign(side)).into()).get();
    let soars = end != Position::ZERO && further_in != 0.0 && inside.get() / further_in > 2.0;
    // Only a pole is placed more finely than a double.
    if at_end.get().is_infinite() || size > FARTHEST || soars || end.rest() != 0.0 {
        (inside.get().signum() * f64::INFINITY).into()
    } else if at_end.minus(inside).abs() <= SAME_VALUE * (1.0 + size) {
        at_end
    } else if size < FARTHEST.recip() {
        Position::ZERO
    } else {
        inside
    }
}

impl Piece {
    pub fn new(f: Function<'_>, branch: Branch, start: Tails, end: Tails) -> Self {
        let (first, last) = branch.end_values();
        let half = branch.upper.minus(branch.lower) / 2.0;
        let (mut expansions, mut horizons) = (Vec::new(), Vec::new());
        let pins = [(branch.lower, first, half), (branch.upper, last, -half)].map(|(x, inside, room)| {
            let exact = limit(f, x, room, inside);
            let reported = exact.get() + 0.0;
            // At a jump, the function's own value belongs to the other side.
            if x.get().is_finite() && exact == f(x.into()).position() {
                expansions.extend(Expansion::at(f, x, room).map(|expansion| (reported, expansion)));
            }
            if x.get().is_infinite() && reported.is_finite() {
                horizons.push((reported, f(FARTHEST.copysign(x.get()).into()).position().minus(exact)));
            }
            Pin { reported, exact }
        });
        let [a, b] = pins.map(|pin| pin.reported);
        Self {
            branch,
            start,
            end,
            range: Support::continuous(a.min(b), a.max(b)),
            pins: Pins::rounding(pins),
            expansions,
            horizons,
        }
    }

    pub fn mass(&self) -> f64 {
        self.start.until(self.end)
    }

    /// The argument at which the function is `y`, and the derivatives there if doubles reach that far.
    pub fn preimage(&self, f: Function<'_>, y: Position) -> Result<(Position, Option<Preimage>)> {
        let pinned = self.pins.locate(y);
        let beside_pin = self.expansions.iter().find(|(reported, _)| *reported == pinned.pin.reported);
        let found = match beside_pin.and_then(|(_, expansion)| expansion.invert(pinned.offset.get())) {
            Some(found) => found,
            None => {
                let x = self.branch.invert(f, pinned.exact())?;
                let Some(found) = self.derivatives(f, x, pinned.exact()) else { return Ok((x, None)) };
                found
            }
        };
        let (slope, curvature) = (found.slope / pinned.slope, found.curvature / pinned.slope);
        Ok((found.x, Some(Preimage { slope, curvature, ..found })))
    }

    /// Beyond the values that doubles reach, a finite limit continues the last of them, and an infinite one has none.
    fn derivatives(&self, f: Function<'_>, x: Position, y: Position) -> Option<Preimage> {
        let table = &self.branch.table;
        let (x, reached) = match (table[0], table[table.len() - 1]) {
            (first, _) if x < first.0 => first,
            (_, last) if x > last.0 => last,
            _ => (x, y),
        };
        if y.minus(reached).abs() > SAME_VALUE * (1.0 + reached.get().abs()) {
            return None;
        }
        let step = self.branch.step_at(x);
        let here = f(Jet::variable(x, step));
        Some(Preimage { x, step, slope: here.slope(), curvature: here.curvature() })
    }
}
