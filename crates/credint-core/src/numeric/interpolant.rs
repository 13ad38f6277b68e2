//! A smooth function that is dear to compute, interpolated only where it is asked about.

use std::sync::OnceLock;

use super::cell::Cell;
use super::chebyshev::{HIGH_DEGREE, Series};
use crate::Position;

/// The error allowed, relative to 1 plus the size of the values.
const TOLERANCE: f64 = 1e-13;

/// Chebyshev pieces of a function from `lower` to `upper`, each fitted when a value in it is first wanted.
#[derive(Debug)]
pub struct Interpolant {
    cell: Cell,
    margin: f64,
    fit: OnceLock<Fit>,
}

#[derive(Debug)]
enum Fit {
    Series(Series),
    Halves(Box<[Interpolant; 2]>),
    TooNarrow,
}

impl Interpolant {
    /// Nothing is interpolated within `margin` of an end, or by a piece that is narrower than that.
    pub fn new(lower: f64, upper: f64, margin: f64) -> Self {
        let (behind, ahead) = (Position::from(lower), Position::from(upper));
        let cell = Cell { lower: behind + margin, upper: ahead - margin, behind, ahead };
        Self { cell, margin, fit: OnceLock::new() }
    }

    /// The value of `f`, which must be the same function every time. None where it is not interpolated.
    pub fn at(&self, x: f64, f: &dyn Fn(f64) -> f64) -> Option<f64> {
        if !(self.cell.lower..=self.cell.upper).contains(&x.into()) {
            return None;
        }
        match self.fit.get_or_init(|| self.fitted(f)) {
            Fit::Series(series) => Some(series.tangent(x.into()).ln_density),
            Fit::Halves(halves) => halves.iter().find_map(|half| half.at(x, f)),
            Fit::TooNarrow => None,
        }
    }

    fn fitted(&self, f: &dyn Fn(f64) -> f64) -> Fit {
        let Self { cell, margin, .. } = *self;
        if cell.width() < margin {
            return Fit::TooNarrow;
        }
        // A cell that spans several scales is halved unseen, since no one series would do.
        if cell.pivot().is_none()
            && let Some(series) = series_on(cell, f)
        {
            return Fit::Series(series);
        }
        let halves = [cell.between(cell.lower, cell.centre()), cell.between(cell.centre(), cell.upper)];
        Fit::Halves(Box::new(halves.map(|cell| Self { cell, margin, fit: OnceLock::new() })))
    }
}

/// The series of `f` on a cell, if `f` is finite there and the series meets the tolerance.
fn series_on(cell: Cell, f: &dyn Fn(f64) -> f64) -> Option<Series> {
    let blank = Series::on(cell);
    let finite_value = |i: usize| Some(f(blank.point(i).get())).filter(|y| y.is_finite());
    let values: Vec<f64> = (0..=HIGH_DEGREE).map(finite_value).collect::<Option<_>>()?;
    let series = blank.through(&values);
    let size = 1.0 + values[0].abs().max(values[HIGH_DEGREE].abs());
    (series.error() <= TOLERANCE * size).then_some(series)
}
