//! A function on one cell, replaced by a Chebyshev series.

use std::f64::consts::PI;
use std::sync::LazyLock;

use super::mesh::Cell;
use crate::{Point, Tangent};

const DEGREE: usize = 16;
/// The number of points at which the function is wanted.
pub(super) const POINTS: usize = DEGREE + 1;

/// cos(π·i / DEGREE), over a whole turn.
static COSINES: LazyLock<[f64; 2 * DEGREE]> =
    LazyLock::new(|| std::array::from_fn(|i| (PI * i as f64 / DEGREE as f64).cos()));

/// A series in the position across a cell, which is measured in logs if the cell has a pivot.
#[derive(Debug, Clone)]
pub(super) struct Series {
    lower: Point,
    pivot: Option<Point>,
    /// The cell's width, or the log of the ratio of its ends' distances from the pivot.
    span: f64,
    terms: [f64; POINTS],
}

impl Series {
    /// A series that is zero throughout.
    pub fn on(cell: Cell) -> Self {
        let mut series =
            Self { lower: cell.lower, pivot: cell.pivot(), span: cell.width(), terms: [0.0; POINTS] };
        series.span = series.offset(cell.upper);
        series
    }

    fn offset(&self, x: Point) -> f64 {
        let Some(pivot) = self.pivot else { return x.minus(self.lower) };
        let (distance, start) = (x.minus(pivot), self.lower.minus(pivot));
        let ratio = distance / start;
        if ratio.is_normal() { ratio.ln() } else { distance.abs().ln() - start.abs().ln() }
    }

    /// The Chebyshev–Lobatto point numbered `i`, from the cell's lower end up.
    pub fn point(&self, i: usize) -> Point {
        let offset = self.span * (1.0 - COSINES[i]) / 2.0;
        match self.pivot {
            Some(pivot) => pivot + self.lower.minus(pivot) * (offset / 2.0).exp() * (offset / 2.0).exp(),
            None => self.lower + offset,
        }
    }

    /// The polynomial through the values at the points.
    pub fn through(self, values: &[f64; POINTS]) -> Self {
        let halved = |i: usize| if i == 0 || i == DEGREE { 0.5 } else { 1.0 };
        // Measuring from the first value keeps a large constant's rounding out of the other terms.
        let term = |k: usize, i: usize| {
            halved(i) * (values[i] - values[0]) * COSINES[k * (DEGREE - i) % (2 * DEGREE)]
        };
        let mut terms: [f64; POINTS] = std::array::from_fn(|k| {
            2.0 * halved(k) * (0..POINTS).map(|i| term(k, i)).sum::<f64>() / DEGREE as f64
        });
        terms[0] += values[0];
        Self { terms, ..self }
    }

    /// The straight line between values at the cell's ends.
    pub fn straight(self, first: f64, last: f64) -> Self {
        let mut terms = [0.0; POINTS];
        terms[0] = first.midpoint(last);
        terms[1] = (last - first) / 2.0;
        Self { terms, ..self }
    }

    /// The size of the last terms, which bounds what the series leaves out.
    pub fn error(&self) -> f64 {
        self.terms[DEGREE - 1].abs() + self.terms[DEGREE].abs()
    }

    /// The value and its derivative, by Clenshaw's recurrence.
    pub fn tangent(&self, x: Point) -> Tangent {
        let t = 2.0 * self.offset(x) / self.span - 1.0;
        let stretch = self.span * self.pivot.map_or(1.0, |pivot| x.minus(pivot));
        let (mut value, mut slope) = ([0.0; 2], [0.0; 2]);
        for term in self.terms[1..].iter().rev() {
            slope = [2.0 * value[0] + 2.0 * t * slope[0] - slope[1], slope[0]];
            value = [term + 2.0 * t * value[0] - value[1], value[0]];
        }
        Tangent {
            ln_density: self.terms[0] + t * value[0] - value[1],
            slope: 2.0 * (value[0] + t * slope[0] - slope[1]) / stretch,
        }
    }
}
