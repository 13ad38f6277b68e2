//! One cell of a mesh, and the scale on which it is best worked.

use super::root::{Rising, find_root, middle};
use crate::{Position, Result};

/// A stretch between neighbouring marks or breaks.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell {
    pub lower: Position,
    pub upper: Position,
    /// The nearest break at or below `lower`.
    pub behind: Position,
    /// The nearest break at or above `upper`.
    pub ahead: Position,
}

/// The ratio of distances from a point above which a cell is worked in the log of that distance.
pub(super) const GEOMETRIC: f64 = 4.0;
/// Within this share of its scale from a point, a position that is measured from elsewhere loses three digits.
const BESIDE: f64 = 1e-3;
/// A cell this wide reaches the limit of doubles, so its width says nothing of where anything lies in it.
const WIDEST: f64 = 1e300;

impl Cell {
    pub fn width(&self) -> f64 {
        self.upper.minus(self.lower)
    }

    pub fn between(&self, lower: Position, upper: Position) -> Self {
        Self { lower, upper, ..*self }
    }

    /// The part between two points, which may come in either order.
    pub fn spanning(&self, a: Position, b: Position) -> Self {
        if a < b { self.between(a, b) } else { self.between(b, a) }
    }

    /// The cell's ends, moved just inside where they are breaks.
    pub fn inner_ends(&self) -> (Position, Position) {
        let inside = |end: Position, is_break: bool, side: f64| {
            if end.get().is_infinite() {
                (-side * f64::MAX).into()
            } else if is_break {
                end.nudged(side)
            } else {
                end
            }
        };
        (
            inside(self.lower, self.lower == self.behind, 1.0),
            inside(self.upper, self.upper == self.ahead, -1.0),
        )
    }

    /// A break, or zero, from which the cell's two ends lie at very different distances.
    pub fn pivot(&self) -> Option<Position> {
        self.pivot_beyond(GEOMETRIC)
    }

    /// The break, or zero, from which those distances differ most, if they do so by more than this factor.
    pub fn pivot_beyond(&self, factor: f64) -> Option<Position> {
        let mut best = None;
        let mut widest = factor;
        for pivot in [self.behind, self.ahead, Position::ZERO] {
            if pivot != self.lower && pivot != self.upper && self.spread_from(pivot) > widest {
                widest = self.spread_from(pivot);
                best = Some(pivot);
            }
        }
        best
    }

    /// How many times as far from `pivot` one end is as the other. Zero if it lies between them.
    fn spread_from(&self, pivot: Position) -> f64 {
        let ratio = self.upper.minus(pivot) / self.lower.minus(pivot);
        if ratio > 0.0 { ratio.max(1.0 / ratio) } else { 0.0 }
    }

    /// From the nearer end.
    fn distance_to(&self, x: Position) -> f64 {
        self.lower.minus(x).abs().min(self.upper.minus(x).abs())
    }

    /// The point from which positions in the cell are best measured.
    pub fn origin(&self) -> Position {
        let near = |pivot: Position| self.distance_to(pivot);
        let closest = if near(self.behind) <= near(self.ahead) { self.behind } else { self.ahead };
        if near(closest) < BESIDE * closest.get().abs() && closest.get().is_finite() {
            closest
        } else {
            Position::ZERO
        }
    }

    /// A point that halves the cell, on a log scale if it has a pivot.
    pub fn centre(&self) -> Position {
        match self.pivot() {
            Some(pivot) => pivot + middle(self.lower.minus(pivot), self.upper.minus(pivot), true),
            None if self.width().is_finite() && self.width() < WIDEST => self.lower + self.width() / 2.0,
            None => middle(self.lower.get().max(f64::MIN), self.upper.get().min(f64::MAX), true).into(),
        }
    }

    /// Its ends, and three points evenly between them.
    pub fn quarters(&self) -> [Position; 5] {
        let centre = self.centre();
        let (first, second) = (self.between(self.lower, centre), self.between(centre, self.upper));
        [self.lower, first.centre(), centre, second.centre(), self.upper]
    }

    /// Where `f` rises through zero in the cell. `share` is a guess at how far along that is.
    pub fn solve(
        &self,
        what: &'static str,
        share: f64,
        tolerance: f64,
        mut f: impl FnMut(Position) -> Result<Rising>,
    ) -> Result<Position> {
        if self.has_two_origins() {
            let centre = self.lower + self.width() / 2.0;
            let is_above = f(centre)?.value < 0.0;
            let half =
                if is_above { self.between(centre, self.upper) } else { self.between(self.lower, centre) };
            return half.solve_from_origin(what, 0.5, tolerance, f);
        }
        self.solve_from_origin(what, share, tolerance, f)
    }

    /// Whether one end is best measured from a break, and the other from a different one or from zero.
    fn has_two_origins(&self) -> bool {
        let origin = self.origin();
        let is_near = |pivot: Position| pivot != origin && self.distance_to(pivot) < BESIDE * self.width();
        origin != Position::ZERO
            && self.width().is_finite()
            && [self.behind, self.ahead, Position::ZERO].into_iter().any(is_near)
    }

    fn solve_from_origin(
        &self,
        what: &'static str,
        share: f64,
        tolerance: f64,
        mut f: impl FnMut(Position) -> Result<Rising>,
    ) -> Result<Position> {
        let origin = self.origin();
        let (from, to) = (self.lower.minus(origin), self.upper.minus(origin));
        let guess = if is_geometric(from, to) && from != 0.0 && to != 0.0 {
            from.signum() * (from.abs().ln() + share * (to.abs().ln() - from.abs().ln())).exp()
        } else {
            from + share * (to - from)
        };
        let root = origin + find_root(what, (from, to), guess, tolerance, |offset| f(origin + offset))?;
        Ok(if root < self.lower {
            self.lower
        } else if root > self.upper {
            self.upper
        } else {
            root
        })
    }
}

/// Whether two numbers of one sign differ by so large a factor that what lies between them is best seen in logs.
pub(super) fn is_geometric(a: f64, b: f64) -> bool {
    b / a > GEOMETRIC || a / b > GEOMETRIC
}

/// ln(a / b), even where that ratio overflows or underflows.
#[inline]
pub(super) fn ln_ratio(a: f64, b: f64) -> f64 {
    let ratio = a / b;
    if ratio.is_normal() { ratio.ln() } else { a.abs().ln() - b.abs().ln() }
}
