//! Cutting a range into cells on which a function is smooth and resolved.

use super::root::{Rising, find_root, middle};
use crate::{Position, Result, Univariate};

/// Where a function may be singular (its breaks) and where it must be looked at (its marks).
#[derive(Debug, Clone)]
pub struct Mesh {
    /// Ascending, from one end of the range to the other.
    pub(crate) breaks: Vec<Position>,
    /// Ascending.
    pub(crate) marks: Vec<f64>,
}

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
const GEOMETRIC: f64 = 4.0;
/// Within this share of its scale from a point, a position that is measured from elsewhere loses three digits.
const BESIDE: f64 = 1e-3;

impl Mesh {
    /// A mesh from `lower` to `upper`. Breaks and marks may be in any order, and those outside are dropped.
    pub fn new(
        lower: f64,
        upper: f64,
        breaks: impl IntoIterator<Item = Position>,
        mut marks: Vec<f64>,
    ) -> Self {
        let (start, end) = (Position::from(lower), Position::from(upper));
        let mut breaks: Vec<Position> =
            breaks.into_iter().filter(|&x| start < x && x < end).chain([start, end]).collect();
        breaks.sort_by(Position::total_cmp);
        breaks.dedup();
        marks.retain(|&x| lower < x && x < upper);
        if marks.is_empty() && breaks.len() == 2 && lower.is_infinite() && upper.is_infinite() {
            marks.push(0.0);
        }
        marks.sort_by(f64::total_cmp);
        marks.dedup();
        Self { breaks, marks }
    }

    /// The mesh on which a distribution's density is scanned.
    pub(crate) fn for_scan(distribution: &(impl Univariate + ?Sized)) -> Self {
        let support = distribution.support();
        let breaks = distribution.breaks().into_iter().map(Position::from);
        Self::new(support.lower, support.upper, breaks, distribution.landmarks()).graded()
    }

    /// A mesh on which a distribution's density can be integrated against a function with these kinks.
    pub fn for_quadrature(distribution: &(impl Univariate + ?Sized), kinks: &[f64]) -> Self {
        let support = distribution.support();
        let breaks = distribution.breaks().into_iter().chain(kinks.iter().copied()).map(Position::from);
        Self::new(support.lower, support.upper, breaks, super::landmarks::sparse(&distribution.landmarks()))
            .graded()
    }

    /// A mesh on which functions of several distributions can be integrated together, with these further breaks.
    pub fn shared(distributions: &[&dyn Univariate], mut breaks: Vec<f64>) -> Self {
        let ends = distributions.iter().flat_map(|each| [each.support().lower, each.support().upper]);
        let (lower, upper) = ends
            .clone()
            .fold((f64::INFINITY, f64::NEG_INFINITY), |(lower, upper), x| (lower.min(x), upper.max(x)));
        breaks.extend(ends.chain(distributions.iter().flat_map(|each| each.breaks())));
        let densities = distributions.iter().filter(|each| each.support().is_continuous());
        let marks = super::landmarks::pool(densities.map(|each| super::landmarks::sparse(&each.landmarks())));
        Self::new(lower, upper, breaks.into_iter().map(Position::from), marks).graded()
    }

    /// Adds marks so that no cell dwarfs its neighbour, whose tail it would otherwise hide.
    pub fn graded(mut self) -> Self {
        let mut added = Vec::new();
        for window in self.marks.windows(3) {
            for (from, start, end) in [(window[0], window[1], window[2]), (window[2], window[1], window[0])] {
                let already_geometric = start / from > GEOMETRIC;
                let (mut x, mut step, mut growth) = (start, start - from, 3.0);
                while !already_geometric && (2.0 * growth * step).abs() < (end - x).abs() {
                    step *= growth;
                    x += step;
                    growth *= 1.5;
                    added.push(x);
                }
            }
        }
        if !added.is_empty() {
            self.marks.append(&mut added);
            self.marks.sort_by(f64::total_cmp);
            self.marks.dedup();
        }
        self
    }

    /// The marks, ascending.
    pub fn marks(&self) -> &[f64] {
        &self.marks
    }

    pub(crate) fn range(&self) -> (Position, Position) {
        (self.breaks[0], self.breaks[self.breaks.len() - 1])
    }

    /// The cells that cover `from` to `to`, in order.
    pub(crate) fn cells(&self, from: Position, to: Position) -> Vec<Cell> {
        let mut cells = Vec::new();
        let first = self.breaks.partition_point(|&x| x <= from).saturating_sub(1);
        for pair in self.breaks[first..].windows(2).take_while(|pair| pair[0] < to) {
            let (behind, ahead) = (pair[0], pair[1]);
            let mut lower = if behind < from { from } else { behind };
            let end = if to < ahead { to } else { ahead };
            let start = self.marks.partition_point(|&x| Position::from(x) <= lower);
            let inner = self.marks[start..].iter().map(|&x| Position::from(x)).take_while(|&x| x < end);
            for upper in inner.chain([end]) {
                if lower < upper {
                    cells.push(Cell { lower, upper, behind, ahead });
                }
                lower = upper;
            }
        }
        cells
    }
}

impl Cell {
    pub fn width(&self) -> f64 {
        self.upper.minus(self.lower)
    }

    pub fn between(&self, lower: Position, upper: Position) -> Self {
        Self { lower, upper, ..*self }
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
        let spread = |pivot: Position| {
            let ratio = self.upper.minus(pivot) / self.lower.minus(pivot);
            if ratio > 0.0 && ratio.is_finite() {
                ratio.max(1.0 / ratio)
            } else if ratio == f64::INFINITY {
                ratio
            } else {
                0.0
            }
        };
        let mut best = (factor, None);
        for pivot in [self.behind, self.ahead, Position::ZERO] {
            if pivot != self.lower && pivot != self.upper && spread(pivot) > best.0 {
                best = (spread(pivot), Some(pivot));
            }
        }
        best.1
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
            None if self.width().is_finite() && self.width() < 1e300 => self.lower + self.width() / 2.0,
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
        let geometric = to / from > GEOMETRIC || from / to > GEOMETRIC;
        let guess = if geometric && from != 0.0 && to != 0.0 {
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
