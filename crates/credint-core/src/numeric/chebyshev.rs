//! A function on one cell, replaced by a Chebyshev series.

#[cfg(test)]
mod tests;

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::cell::{Cell, ln_ratio};
use super::special::times_exp_in_halves;
use crate::{Position, Tangent};

/// The degree that is tried first. Its points are every other one of the highest degree's, so none is wasted.
pub(super) const LOW_DEGREE: usize = 16;
pub(super) const HIGH_DEGREE: usize = 2 * LOW_DEGREE;
/// The ratio of its ends' distances from a break above which a cell is measured in logs, where a power is straight.
const GEOMETRIC: f64 = 1.3;

/// cos(π·i / HIGH_DEGREE), over a whole turn.
static COSINES: LazyLock<[f64; 2 * HIGH_DEGREE]> =
    LazyLock::new(|| std::array::from_fn(|i| (PI * i as f64 / HIGH_DEGREE as f64).cos()));

/// A series in the position across a cell, which is measured in logs if the cell has a pivot.
#[derive(Debug, Clone)]
pub(super) struct Series {
    lower: Position,
    pivot: Option<Position>,
    /// The cell's width, or the log of the ratio of its ends' distances from the pivot.
    span: f64,
    terms: Vec<f64>,
}

impl Series {
    /// A series that is zero throughout.
    pub fn on(cell: Cell) -> Self {
        let mut series = Self {
            lower: cell.lower,
            pivot: cell.pivot_beyond(GEOMETRIC),
            span: cell.width(),
            terms: vec![0.0],
        };
        series.span = series.offset(cell.upper);
        series
    }

    /// How far `x` is from the cell's lower end, in the measure of `span`.
    fn offset(&self, x: Position) -> f64 {
        match self.pivot {
            Some(pivot) => ln_ratio(x.minus(pivot), self.lower.minus(pivot)),
            None => x.minus(self.lower),
        }
    }

    /// The Chebyshev–Lobatto point numbered `i` of those of the highest degree, from the cell's lower end up.
    pub fn point(&self, i: usize) -> Position {
        let offset = self.span * (1.0 - COSINES[i]) / 2.0;
        match self.pivot {
            Some(pivot) => pivot + times_exp_in_halves(self.lower.minus(pivot), offset),
            None => self.lower + offset,
        }
    }

    /// The polynomial through the values at all the points, or at every other one.
    pub fn through(&self, values: &[f64]) -> Self {
        let degree = values.len() - 1;
        let mut terms: Vec<f64> = (0..=degree).map(|k| coefficient(values, k)).collect();
        terms[0] += values[0];
        Self { terms, ..*self }
    }

    /// The straight line between values at the cell's ends.
    pub fn straight(&self, first: f64, last: f64) -> Self {
        Self { terms: vec![first.midpoint(last), (last - first) / 2.0], ..*self }
    }

    /// The size of the last terms, which bounds what the series leaves out.
    pub fn error(&self) -> f64 {
        self.terms.iter().rev().take(2).map(|term| term.abs()).sum()
    }

    /// Without the last terms that only hold rounding, which would cost time and add false turns.
    pub fn trimmed(mut self) -> Self {
        let rounding = 2.0 * f64::EPSILON * (1.0 + self.terms[0].abs());
        let last = self.terms.iter().rposition(|term| term.abs() > rounding).unwrap_or(0);
        self.terms.truncate(last + 1);
        self
    }

    /// The values at several points, by Clenshaw's recurrence. Side by side, no step waits for the one before.
    pub fn values<const N: usize>(&self, points: &[Position; N]) -> [f64; N] {
        let t = points.map(|x| 2.0 * self.offset(x) / self.span - 1.0);
        let (mut last, mut earlier) = ([0.0; N], [0.0; N]);
        for term in self.terms[1..].iter().rev() {
            (last, earlier) = (std::array::from_fn(|i| term + 2.0 * t[i] * last[i] - earlier[i]), last);
        }
        std::array::from_fn(|i| self.terms[0] + t[i] * last[i] - earlier[i])
    }

    /// The value and its derivative.
    pub fn tangent(&self, x: Position) -> Tangent {
        let t = 2.0 * self.offset(x) / self.span - 1.0;
        let stretch = self.span * self.pivot.map_or(1.0, |pivot| x.minus(pivot));
        let (mut last, mut earlier) = (0.0, 0.0);
        let (mut last_slope, mut earlier_slope) = (0.0, 0.0);
        for term in self.terms[1..].iter().rev() {
            (last_slope, earlier_slope) = (2.0 * last + 2.0 * t * last_slope - earlier_slope, last_slope);
            (last, earlier) = (term + 2.0 * t * last - earlier, last);
        }
        Tangent {
            ln_density: self.terms[0] + t * last - earlier,
            slope: 2.0 * (last + t * last_slope - earlier_slope) / stretch,
        }
    }
}

/// The term of order `k`, by a cosine transform of the values less the first.
///
/// Measuring from the first value keeps a large constant's rounding out of the other terms.
fn coefficient(values: &[f64], k: usize) -> f64 {
    let degree = values.len() - 1;
    let halved = |i: usize| if i == 0 || i == degree { 0.5 } else { 1.0 };
    let basis = |i: usize| COSINES[k * (degree - i) * (HIGH_DEGREE / degree) % (2 * HIGH_DEGREE)];
    let sum: f64 = (0..=degree).map(|i| halved(i) * (values[i] - values[0]) * basis(i)).sum();
    2.0 * halved(k) * sum / degree as f64
}
