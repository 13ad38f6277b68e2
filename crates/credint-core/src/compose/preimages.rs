//! One monotone piece of a transform, and the way back from its values to its arguments.

use super::branches::{Branch, Function, Sample};
use super::expansion::{Expansion, Preimage};
use super::pins::{Pin, Pins};
use crate::doubles::{FARTHEST, ROOT_OF_HUGE};
use crate::numeric::expectation::mass_between;
use crate::{Jet, Position, Result, Support, Tails, Tangent, Univariate};

/// Two values of a function that differ by less than this share differ only by rounding.
const SAME_VALUE: f64 = 1e-12;
/// A log density that no weight or Jacobian can bring back into the range of doubles.
const LN_NOTHING: f64 = -1e4;

/// A branch of the function, with the base's mass on it.
#[derive(Clone)]
pub(super) struct Piece {
    pub branch: Branch,
    /// The base's tails at the branch's ends.
    start: Tails,
    end: Tails,
    /// The range of the values.
    pub range: Support,
    pins: Pins,
    beside_ends: Vec<BesideEnd>,
    horizons: Vec<Horizon>,
}

/// The function beside one end of a piece.
#[derive(Clone)]
struct BesideEnd {
    /// The value that is reported at the end.
    reported: f64,
    expansion: Expansion,
}

/// Where a function nears a finite limit as its argument outgrows doubles.
#[derive(Clone, Copy)]
struct Horizon {
    limit: f64,
    /// From the limit to the value at the farthest argument.
    offset: f64,
}

/// The way back from one value.
struct Inverse {
    x: Position,
    /// None where doubles do not reach that far.
    derivatives: Option<Preimage>,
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
        let mut beside_ends = Vec::new();
        let mut horizons = Vec::new();
        let mut pin_end = |x: Position, inside: Sample, room: f64| {
            let exact = limit(f, x, room, inside.y);
            let reported = exact.get() + 0.0;
            // At a jump, the function's own value belongs to the other side.
            if x.get().is_finite()
                && exact == f(x.into()).position()
                && let Some(expansion) = Expansion::at(f, x, room)
            {
                beside_ends.push(BesideEnd { reported, expansion });
            }
            if x.get().is_infinite() && reported.is_finite() {
                let farthest = f(FARTHEST.copysign(x.get()).into()).position();
                horizons.push(Horizon { limit: reported, offset: farthest.minus(exact) });
            }
            Pin { reported, exact }
        };
        let half = branch.upper.minus(branch.lower) / 2.0;
        let first = pin_end(branch.lower, branch.first(), half);
        let last = pin_end(branch.upper, branch.last(), -half);
        let range = Support::continuous(first.reported.min(last.reported), first.reported.max(last.reported));
        Self { branch, start, end, range, pins: Pins::rounding([first, last]), beside_ends, horizons }
    }

    pub fn mass(&self) -> f64 {
        self.start.until(self.end)
    }

    /// The least and the greatest of its values.
    pub fn ends(&self) -> [f64; 2] {
        [self.range.lower, self.range.upper]
    }

    /// The images of the points at which the function was looked at, but for the two at its ends.
    pub fn landmarks(&self) -> Vec<f64> {
        let table = &self.branch.table;
        table[1..table.len() - 1].iter().map(|sample| sample.y.get()).collect()
    }

    /// Whether `y` is the last value that doubles reach, on the way to an infinite limit that is still far off.
    pub fn is_cut_short_at(&self, y: f64) -> bool {
        /// A solver that runs into the last value stops within this share of it.
        const AT_THE_LAST: f64 = 1e-9;
        let (first, last) = (self.branch.first().y.get(), self.branch.last().y.get());
        let is_at = |reached: f64, limit: f64| {
            limit.is_infinite()
                && reached.abs() < ROOT_OF_HUGE
                && (y - reached).abs() <= AT_THE_LAST * reached.abs()
        };
        is_at(first.min(last), self.range.lower) || is_at(first.max(last), self.range.upper)
    }

    /// Its mass on each side of `y`. Fails where the inverse does.
    pub fn tails(&self, base: &impl Univariate, f: Function<'_>, y: Position) -> Result<Tails> {
        if y <= self.range.lower.into() {
            return Ok(Tails { below: 0.0, above: self.mass() });
        } else if y >= self.range.upper.into() {
            return Ok(Tails { below: self.mass(), above: 0.0 });
        }
        let x = self.inverse(f, y)?.x;
        let here = base.tails(x);
        let of_argument = Tails {
            below: mass_between(base, (self.branch.lower, self.start), (x, here)),
            above: mass_between(base, (x, here), (self.branch.upper, self.end)),
        };
        Ok(if self.branch.is_rising() { of_argument } else { of_argument.swapped() })
    }

    /// Its share of the density at a `y` in its range.
    pub fn tangent(&self, base: &impl Univariate, f: Function<'_>, y: Position) -> Tangent {
        // At an end the density is its limit from inside.
        let y = match self.range {
            range if y == range.lower.into() => y.nudged(1.0),
            range if y == range.upper.into() => y.nudged(-1.0),
            _ => y,
        };
        let is_beyond = |horizon: &&Horizon| y.minus(horizon.limit).abs() < horizon.offset.abs();
        let Some(&Horizon { limit, offset }) = self.horizons.iter().find(is_beyond) else {
            return self.tangent_by_inverse(base, f, y);
        };
        // Only a power law has mass out there, and it goes on as one.
        let last = self.tangent_by_inverse(base, f, Position::sum(limit, offset));
        if last.ln_density < LN_NOTHING {
            return Tangent::OUTSIDE;
        }
        let power = last.slope * offset;
        let distance = y.minus(limit);
        Tangent { ln_density: last.ln_density + power * (distance / offset).ln(), slope: power / distance }
            .or_outside()
    }

    /// By the change of variables.
    fn tangent_by_inverse(&self, base: &impl Univariate, f: Function<'_>, y: Position) -> Tangent {
        let Ok(inverse) = self.inverse(f, y) else { return Tangent::UNKNOWN };
        let Some(at) = inverse.derivatives else { return Tangent::OUTSIDE };
        let of_base = base.tangent(at.x);
        let tangent = Tangent {
            ln_density: of_base.ln_density + at.step.ln() - at.slope.abs().ln(),
            slope: (of_base.slope * at.step - at.curvature / at.slope) / at.slope,
        };
        tangent.or_outside()
    }

    /// By the expansion beside an end if that reaches `y`, and otherwise by a search.
    fn inverse(&self, f: Function<'_>, y: Position) -> Result<Inverse> {
        let pinned = self.pins.locate(y);
        let beside_pin = self.beside_ends.iter().find(|end| end.reported == pinned.pin.reported);
        let found = match beside_pin.and_then(|end| end.expansion.invert(pinned.offset.get())) {
            Some(found) => found,
            None => {
                let x = self.branch.invert(f, pinned.exact())?;
                let Some(found) = self.derivatives(f, x, pinned.exact()) else {
                    return Ok(Inverse { x, derivatives: None });
                };
                found
            }
        };
        let as_reported = Preimage {
            slope: found.slope / pinned.slope,
            curvature: found.curvature / pinned.slope,
            ..found
        };
        Ok(Inverse { x: found.x, derivatives: Some(as_reported) })
    }

    /// Beyond the values that doubles reach, a finite limit continues the last of them, and an infinite one has none.
    fn derivatives(&self, f: Function<'_>, x: Position, y: Position) -> Option<Preimage> {
        let Sample { x, y: reached } = match (self.branch.first(), self.branch.last()) {
            (first, _) if x < first.x => first,
            (_, last) if x > last.x => last,
            _ => Sample { x, y },
        };
        if y.minus(reached).abs() > SAME_VALUE * (1.0 + reached.get().abs()) {
            return None;
        }
        let step = self.branch.step_at(x);
        let here = f(Jet::variable(x, step));
        Some(Preimage { x, step, slope: here.slope(), curvature: here.curvature() })
    }
}
