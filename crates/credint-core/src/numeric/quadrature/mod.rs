//! Adaptive quadrature over a mesh, with poles and infinite tails taken in the log of the distance.
//!
//! Each cell starts as one *panel* of the Gauss–Kronrod rule, and those with too much of the error are halved. The way
//! to a pole or to infinity is a *tail*, which is only probed until it turns out to matter.
//!
//! Refinement aims for an estimated error of 1e-13 of the integral of the absolute value. It stops short of that where
//! the integrand is noisy, panels can be halved no further, or some 4,000 splits are spent. Whatever the reason, the
//! result is then accepted if the estimate is within 1e-8, and is otherwise an error.

mod estimate;
mod integrator;
mod nodes;
mod ray;
mod remainder;
#[cfg(test)]
mod tests;

use estimate::TOLERANCE;
use integrator::{Integrand, Integrator};
pub use nodes::Nodes;

use super::cell::Cell;
use super::mesh::Mesh;
use super::rule::NODES;
use crate::{Position, Result};

/// The sums of `count` integrals over several stretches of cells, each of which may have a variable of its own.
pub(crate) fn integrate_stretches(
    stretches: &[Vec<Cell>],
    count: usize,
    integrand: Integrand<'_>,
) -> Result<Vec<f64>> {
    Ok(Integrator::run(stretches, count, integrand)?.totals().iter().map(|total| total.value).collect())
}

impl Mesh {
    /// Integrates `count` functions at once. A result is infinite where a power law makes it diverge.
    ///
    /// It aims for 1e-13 of the integral of each function's absolute value, and accepts 1e-8 if that is out of reach.
    ///
    /// # Errors
    ///
    /// [`Accuracy`](crate::Error::Accuracy) if an estimated error stays above 1e-8, as it does for a NaN.
    pub fn integrate_many(&self, count: usize, integrand: Integrand<'_>) -> Result<Vec<f64>> {
        let (from, to) = self.range();
        integrate_stretches(&[self.cells(from, to)], count, integrand)
    }

    /// The integral from `from` to `to`. Given a point and the log of the Jacobian, `f` returns its value times that
    /// Jacobian.
    ///
    /// # Errors
    ///
    /// Those of [`Self::integrate_many`], whose accuracy it has.
    pub fn integrate(&self, from: Position, to: Position, f: impl Fn(Position, f64) -> f64) -> Result<f64> {
        Ok(self.integrate_by_panel(from, to, f)?.iter().map(|(_, value)| value).sum())
    }

    /// The cells that an integral's refinement ended with and the integral over each, in no order.
    pub(crate) fn integrate_by_panel(
        &self,
        from: Position,
        to: Position,
        f: impl Fn(Position, f64) -> f64,
    ) -> Result<Vec<(Cell, f64)>> {
        let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
            values[0] = std::array::from_fn(|i| f(nodes.x[i], nodes.ln_step[i]));
        };
        Ok(Integrator::run(&[self.cells(from, to)], 1, &mut integrand)?.by_panel())
    }

    /// Ascending panels of `f`, with neighbours joined wherever one panel gives their sum.
    pub(crate) fn coarsened(
        &self,
        mut panels: Vec<(Cell, f64)>,
        f: impl Fn(Position, f64) -> f64,
    ) -> Vec<(Cell, f64)> {
        panels.dedup_by(|(next, next_sum), (kept, sum)| {
            let both = *sum + *next_sum;
            let joins = kept.upper == next.lower && self.is_one_panel(kept.lower, next.upper, &f, both);
            if joins {
                kept.upper = next.upper;
                *sum = both;
            }
            joins
        });
        panels
    }

    /// Whether a single panel meets the tolerance, and finds the `known` integral.
    fn is_one_panel(
        &self,
        from: Position,
        to: Position,
        f: impl Fn(Position, f64) -> f64,
        known: f64,
    ) -> bool {
        match self.integrate_by_panel(from, to, f).as_deref() {
            Ok([(_, alone)]) => (alone - known).abs() <= 10.0 * TOLERANCE * known,
            _ => false,
        }
    }
}
