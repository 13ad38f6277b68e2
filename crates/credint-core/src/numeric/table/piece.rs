//! One stretch of a table.

use super::power_law::PowerLaw;
use crate::numeric::chebyshev::Series;
use crate::numeric::{Cell, NODES, Nodes, integrate_stretches};
use crate::{Position, Tangent};

#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub cell: Cell,
    pub shape: Shape,
}

#[derive(Debug, Clone)]
pub(super) enum Shape {
    Series(Series),
    PowerLaw(PowerLaw),
    /// The straight line in the log that has this tangent at this point. It counts as having no mass.
    Exponential(Position, Tangent),
    Empty,
}

impl Piece {
    pub fn tangent(&self, x: Position) -> Tangent {
        match &self.shape {
            Shape::Series(series) => series.tangent(x),
            Shape::PowerLaw(law) => law.tangent(x).or_outside(),
            Shape::Exponential(start, tangent) => tangent.scaled(tangent.slope * x.minus(*start)),
            Shape::Empty => Tangent::OUTSIDE,
        }
    }

    pub fn mass(&self, from: Position, to: Position) -> f64 {
        let series = match &self.shape {
            Shape::Series(series) if from < to => series,
            Shape::PowerLaw(law) => return law.mass(from, to),
            _ => return 0.0,
        };
        let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
            let heights = series.values(&nodes.x);
            values[0] = std::array::from_fn(|i| (heights[i] + nodes.ln_step[i]).exp());
        };
        integrate_stretches(&[vec![self.cell.between(from, to)]], 1, &mut integrand)
            .map_or(f64::NAN, |sums| sums[0])
    }
}
