//! Cutting a range into cells on which a function is smooth and resolved.

use super::cell::{Cell, GEOMETRIC};
use crate::{Position, Univariate};

/// Where a function may be singular (its breaks) and where it must be looked at (its marks).
#[derive(Debug, Clone)]
pub struct Mesh {
    /// Ascending, from one end of the range to the other.
    pub(crate) breaks: Vec<Position>,
    /// Ascending.
    pub(crate) marks: Vec<f64>,
}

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
        // No cell may be infinite at both ends.
        if marks.is_empty() && breaks.len() == 2 && lower.is_infinite() && upper.is_infinite() {
            marks.push(0.0);
        }
        marks.sort_by(f64::total_cmp);
        marks.dedup();
        Self { breaks, marks }
    }

    /// A mesh with a distribution's range and breaks, and these marks.
    pub(super) fn over(distribution: &dyn Univariate, marks: Vec<f64>) -> Self {
        let support = distribution.support();
        Self::new(support.lower, support.upper, distribution.breaks().into_iter().map(Position::from), marks)
    }

    /// The mesh on which a distribution's density is scanned.
    pub(crate) fn for_scan(distribution: &dyn Univariate) -> Self {
        Self::over(distribution, distribution.landmarks()).graded()
    }

    /// A mesh on which a distribution's density can be integrated against a function with these kinks.
    pub fn for_quadrature(distribution: &dyn Univariate, kinks: &[f64]) -> Self {
        let support = distribution.support();
        let breaks = distribution.breaks().into_iter().chain(kinks.iter().copied()).map(Position::from);
        Self::new(support.lower, support.upper, breaks, super::landmarks::sparse(&distribution.landmarks()))
            .graded()
    }

    /// A mesh on which functions of several distributions can be integrated together, with these further breaks.
    pub fn shared(distributions: &[&dyn Univariate], mut breaks: Vec<f64>) -> Self {
        let ends = distributions.iter().flat_map(|each| [each.support().lower, each.support().upper]);
        let lower = ends.clone().fold(f64::INFINITY, f64::min);
        let upper = ends.clone().fold(f64::NEG_INFINITY, f64::max);
        breaks.extend(ends.chain(distributions.iter().flat_map(|each| each.breaks())));
        let densities = distributions.iter().filter(|each| each.support().is_continuous());
        let marks = super::landmarks::pool(densities.map(|each| super::landmarks::sparse(&each.landmarks())));
        Self::new(lower, upper, breaks.into_iter().map(Position::from), marks).graded()
    }

    /// Adds marks so that no cell dwarfs its neighbour, whose tail it would otherwise hide.
    pub fn graded(mut self) -> Self {
        let mut added = Vec::new();
        for window in self.marks.windows(3) {
            grade(window[0], window[1], window[2], &mut added);
            grade(window[2], window[1], window[0], &mut added);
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

/// Adds marks from `start` toward `end`, in ever longer steps that begin from the width of the cell `from` before it.
fn grade(from: f64, start: f64, end: f64, added: &mut Vec<f64>) {
    /// The first step is this many times that width.
    const FIRST_GROWTH: f64 = 3.0;
    /// The growth itself grows by this factor, so that even the range of doubles takes under a hundred marks.
    const ACCELERATION: f64 = 1.5;
    let is_geometric = start / from > GEOMETRIC;
    if is_geometric {
        return;
    }
    let mut x = start;
    let mut step = start - from;
    let mut growth = FIRST_GROWTH;
    while (2.0 * growth * step).abs() < (end - x).abs() {
        step *= growth;
        x += step;
        growth *= ACCELERATION;
        added.push(x);
    }
}
