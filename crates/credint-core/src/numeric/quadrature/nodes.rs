//! The points of one panel, and a distribution's density and tails at them.

use crate::numeric::rule::{GAUSS, KRONROD, NODES, PARTIAL, weigh};
use crate::{Position, Tails, Univariate};

/// How well the rule must resolve a density, as a share of the smaller tail, for its tails to come from integrating it.
/// The check is on the coarser Gauss rule, so the tails themselves are far better.
const RESOLVED: f64 = 1e-10;

/// The points at which an integrand is wanted. It returns its value times `exp(ln_step)` at each.
pub struct Nodes {
    /// The points.
    pub x: [Position; NODES],
    /// The log of the Jacobian. Adding it to a log density keeps far tails from underflowing.
    pub ln_step: [f64; NODES],
    /// Which of the integral's stretches the points lie in.
    pub(crate) stretch: usize,
    /// The panel's ends, where the points are a quadrature rule's and ascend.
    pub(super) ends: Option<(Position, Position)>,
}

impl Nodes {
    /// A distribution's density at the nodes, times the Jacobian.
    pub fn density(&self, distribution: &dyn Univariate) -> [f64; NODES] {
        std::array::from_fn(|i| (distribution.ln_density_at(self.x[i]) + self.ln_step[i]).exp())
    }

    /// A distribution's tails at the nodes, given its [`Self::density`] there.
    ///
    /// Where the rule resolves the density, they come from integrating it, at a tenth of the cost. An error
    /// below `negligible` counts as resolved, however small the tail.
    pub fn tails(
        &self,
        distribution: &dyn Univariate,
        density: &[f64; NODES],
        negligible: f64,
    ) -> [Tails; NODES] {
        let directly = || self.x.map(|x| distribution.tails(x));
        let Some((lower, upper)) = self.ends else { return directly() };
        let (start, end) = (distribution.tails(lower), distribution.tails(upper));
        let inside = weigh(&KRONROD, density);
        let allowed = RESOLVED * start.below.min(end.above) + negligible;
        let rules_agree = (inside - weigh(&GAUSS, density)).abs() <= allowed;
        let tails_agree = (inside - start.until(end)).abs() <= allowed;
        if !(rules_agree && tails_agree) {
            return directly();
        }
        let mut partial = [0.0; NODES];
        for (row, value) in PARTIAL.iter().zip(density) {
            for (sum, weight) in partial.iter_mut().zip(row) {
                *sum += weight * value;
            }
        }
        partial.map(|part| Tails {
            below: (start.below + part).max(0.0),
            above: (end.above + (inside - part)).max(0.0),
        })
    }
}
