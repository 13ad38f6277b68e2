//! Edges that fall between two doubles, moved onto one.
//!
//! A support's ends and a density's breaks are doubles, but the image of an edge under a function seldom is. Moving
//! it, and stretching what lies between, shifts no value by more than rounding would. In return, a pole or a jump is
//! exactly where the solvers are told that it is.

use smallvec::SmallVec;

use crate::Position;

/// An edge: the double that is reported, and the exact value behind it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pin {
    pub reported: f64,
    pub exact: Position,
}

impl Pin {
    /// Zero, which needs no moving.
    pub const ZERO: Self = Self { reported: 0.0, exact: Position::ZERO };

    /// The derivative of the exact value by the reported one, from this pin to the `next`.
    fn slope_to(self, next: Self) -> Position {
        (next.exact - self.exact) / Position::sum(next.reported, -self.reported)
    }
}

/// A piecewise straight map from reported values to exact ones.
#[derive(Debug, Clone)]
pub(super) struct Pins {
    /// At least one, ascending in what is reported.
    pins: SmallVec<Pin, 2>,
    /// The map's slope before each pin, and after the last.
    slopes: SmallVec<Position, 3>,
}

/// An exact value, measured from the nearest pin so that no digit of that distance is lost.
#[derive(Debug, Clone, Copy)]
pub(super) struct Pinned {
    pub pin: Pin,
    pub offset: Position,
    /// The derivative of the exact value by the reported one.
    pub slope: f64,
}

impl Pinned {
    #[inline]
    pub fn exact(self) -> Position {
        self.pin.exact + self.offset
    }
}

impl Pins {
    /// The map through the finite `edges`, with this `slope` beyond them. With none, it goes through `otherwise`.
    pub fn new(edges: impl IntoIterator<Item = Pin>, slope: Position, otherwise: Pin) -> Self {
        let mut pins: SmallVec<Pin, 2> = edges.into_iter().filter(|pin| pin.reported.is_finite()).collect();
        pins.sort_by(|a, b| a.reported.total_cmp(&b.reported));
        pins.dedup_by_key(|pin| pin.reported);
        if pins.is_empty() {
            pins.push(otherwise);
        }
        let between = pins.windows(2).map(|pair| pair[0].slope_to(pair[1]));
        let slopes = [slope].into_iter().chain(between).chain([slope]).collect();
        Self { pins, slopes }
    }

    /// The map that only moves these exact edges onto the doubles beside them.
    pub fn rounding(edges: impl IntoIterator<Item = Pin>) -> Self {
        Self::new(edges, Position::ONE, Pin::ZERO)
    }

    pub fn iter(&self) -> impl Iterator<Item = Pin> {
        self.pins.iter().copied()
    }

    /// The exact value behind a reported one.
    #[inline]
    pub fn locate(&self, reported: Position) -> Pinned {
        let next = self.pins.partition_point(|pin| Position::from(pin.reported) <= reported);
        let before = self.pins[next.saturating_sub(1)];
        let pin = match self.pins.get(next) {
            Some(&after) if reported.minus(before.reported) > -reported.minus(after.reported) => after,
            _ => before,
        };
        let slope = self.slopes[next];
        Pinned { pin, offset: (reported - pin.reported) * slope, slope: slope.get() }
    }
}
