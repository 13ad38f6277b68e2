//! What a combination needs to know of each operand's shape.

use std::sync::{Arc, OnceLock};

use crate::numeric::{Table, landmarks};
use crate::{Position, Result, SharedUnivariate, Univariate};

/// From this order on, the mass beside an edge vanishes so fast that no double can tell the density from a smooth one.
pub(super) const SMOOTH_ORDER: f64 = 20.0;
/// An edge's order is measured between these shares of the scale from it, where only its leading power is left.
const NEAR: f64 = 1e-30;
const NEARER: f64 = 1e-60;
/// The ratio of those two distances.
const NEAR_OVER_NEARER: f64 = 1e30;
/// The least scale at which those distances are still well inside the range of doubles.
const LEAST_SCALE: f64 = 1e-200;
/// A jump's order is 1, and rounding in its measurement takes it no further below that than this.
const ORDER_NOISE: f64 = 1e-6;

pub(super) struct Operand {
    distribution: SharedUnivariate,
    quick: OnceLock<SharedUnivariate>,
    /// The few landmarks that quadrature needs.
    pub marks: Vec<f64>,
    /// Its breaks and finite ends.
    pub edges: Vec<Edge>,
    pub median: f64,
    pub lower_quartile: f64,
    pub upper_quartile: f64,
}

/// A place where a density is not smooth.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub x: f64,
    /// The mass within a distance d of it is about dᵒʳᵈᵉʳ: less than 1 at a pole, and 1 at a jump or a kink.
    pub order: f64,
}

/// The order of an edge on the side that the signed `scale` points to. It is infinite where that side has no mass.
fn order_beside(distribution: &SharedUnivariate, x: f64, scale: f64) -> f64 {
    let [near, nearer] =
        [NEAR, NEARER].map(|share| distribution.ln_density_at(Position::sum(x, share * scale)));
    if nearer.is_finite() { 1.0 + (near - nearer) / NEAR_OVER_NEARER.ln() } else { f64::INFINITY }
}

impl Edge {
    fn of(distribution: &SharedUnivariate, x: f64, scale: f64) -> Self {
        let order = order_beside(distribution, x, -scale).min(order_beside(distribution, x, scale));
        Self { x, order }
    }

    pub fn is_smooth(self) -> bool {
        self.order >= SMOOTH_ORDER
    }

    pub fn is_pole(self) -> bool {
        self.order < 1.0 - ORDER_NOISE
    }
}

impl Operand {
    pub fn new(distribution: &SharedUnivariate) -> Result<Self> {
        let support = distribution.support();
        let lower_quartile = distribution.quantile(0.25)?;
        let upper_quartile = distribution.quantile(0.75)?;
        let ends = [support.lower, support.upper].into_iter().filter(|end| end.is_finite());
        let scale = (upper_quartile - lower_quartile).clamp(LEAST_SCALE, 1.0);
        let edges = distribution.breaks().into_iter().chain(ends).filter(|_| support.is_continuous());
        Ok(Self {
            distribution: distribution.clone(),
            quick: OnceLock::new(),
            marks: landmarks::essential(distribution),
            edges: edges.map(|x| Edge::of(distribution, x, scale)).collect(),
            median: distribution.quantile(0.5)?,
            lower_quartile,
            upper_quartile,
        })
    }

    /// The distribution, or a table of it where it has no closed form. That thins out beyond 1e-45 of the mass.
    pub fn quick(&self) -> &SharedUnivariate {
        self.quick.get_or_init(|| {
            let is_closed_form = self.distribution.formula().is_some_and(|formula| formula.is_closed_form());
            let is_slow = self.distribution.support().is_continuous() && !is_closed_form;
            if is_slow && let Ok(table) = Table::of(&self.distribution) {
                return Arc::new(table);
            }
            self.distribution.clone()
        })
    }

    /// Where its density has a jump, a kink or a pole that doubles can see.
    pub fn rough_edges(&self) -> impl Iterator<Item = f64> {
        self.edges.iter().filter(|edge| !edge.is_smooth()).map(|edge| edge.x)
    }

    pub fn is_smooth(&self) -> bool {
        self.rough_edges().next().is_none()
    }

    /// The distance between its quartiles.
    pub fn width(&self) -> f64 {
        self.upper_quartile - self.lower_quartile
    }
}
