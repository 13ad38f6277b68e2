//! Points spaced in the log of their distance from an origin, where a power law is an exponential.

use super::nodes::Nodes;
use crate::Position;
use crate::numeric::cell::{Cell, ln_ratio};
use crate::numeric::rule::NODES;
use crate::numeric::special::times_exp_in_halves;

/// A tail is followed out to this distance, and a break is approached to its reciprocal: nearly the range of doubles.
const FARTHEST: f64 = 1e300;

/// The points `origin + start · e^t`, for t from 0 to `reach`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ray {
    origin: Position,
    start: f64,
    pub reach: f64,
}

impl Ray {
    /// From one end of a cell to the other.
    pub fn across(cell: Cell, origin: Position) -> Self {
        let start = cell.lower.minus(origin);
        Self { origin, start, reach: ln_ratio(cell.upper.minus(origin), start) }
    }

    /// From `origin + start` away to infinity.
    pub fn to_infinity(origin: Position, start: f64) -> Self {
        Self { origin, start, reach: (FARTHEST.ln() - start.abs().ln()).max(1.0) }
    }

    /// From a point in toward a break, as far as positions resolve. None if that is hardly any way.
    pub fn to_break(from: Position, origin: Position) -> Option<Self> {
        let start = from.minus(origin);
        let reach = origin.resolution().max(1.0 / FARTHEST).ln() - start.abs().ln();
        (reach < -1.0).then_some(Self { origin, start, reach })
    }

    /// Whether its points run upward.
    pub fn ascends(&self) -> bool {
        self.start * self.reach > 0.0
    }

    pub fn at(&self, t: f64) -> Position {
        self.origin + times_exp_in_halves(self.start, t)
    }

    /// Dense near the start, where light tails end, and sparse far out, where only power laws remain.
    pub fn probes(&self) -> [f64; NODES] {
        std::array::from_fn(|i| self.reach * (i as f64 / (NODES - 1) as f64).powi(3))
    }

    /// The points at `t`, whose Jacobian is their distance from the origin times e^`ln_scale`.
    pub fn nodes(&self, t: [f64; NODES], ln_scale: f64, stretch: usize) -> Nodes {
        let ln_start = self.start.abs().ln() + ln_scale;
        Nodes { x: t.map(|t| self.at(t)), ln_step: t.map(|t| ln_start + t), stretch, ends: None }
    }
}
