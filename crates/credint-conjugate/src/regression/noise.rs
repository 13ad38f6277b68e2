//! The posterior of the noise sd under a normal prior on the slopes.

use std::ops::Range;
use std::sync::Arc;

use credint_core::plumbing::Mesh;
use credint_core::{Error, LogDensity, Position, Result, SharedUnivariate, Tangent, Univariate};

use super::singular::{Direction, Singular};

/// The sd's upper tail falls as sd^−freedom, so with fewer than this a new observation has no finite variance.
const LEAST_FREEDOM: f64 = 3.0;
/// Landmarks are this many to each unit of ln sd.
const MARKS_PER_UNIT: f64 = 4.0;
/// They run from the rounding in the response, about 1e-16 of its norm, to 100 times that norm.
const MARKS: Range<i32> = -150..20;
/// The rule's step, in sds of the narrowest peak. The trapezoid rule is then exact to rounding on a normal.
const STEP_IN_SDS: f64 = 0.6;
/// Its widest step in ln sd, since with few rows the peak is too skewed for that argument.
const WIDEST_STEP: f64 = 0.15;
/// The rule leaves out this much of the sd's mass below, and of its mean square above.
const TAIL: f64 = 1e-14;
/// A node that adds less than this to the mass, and to the mean square, is lost in rounding.
const LEAST_NODE: f64 = 1e-16;

/// A node of a quadrature rule over the noise sd. The weights are in proportion to the posterior, and do not sum to 1.
#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    pub weight: f64,
    pub sd: f64,
}

/// The response, in directions that are independent given the sd.
#[derive(Debug, Clone)]
pub(super) struct Spectrum {
    /// The directions that the predictors reach. Each strength is the prior's sd of the response there.
    directions: Vec<Direction>,
    /// The number of other directions.
    spare: f64,
    /// The sum of squares in those.
    residual_squares: f64,
}

impl Spectrum {
    pub fn new(singular: &Singular, prior_sd: f64) -> Self {
        let scaled =
            |direction: &Direction| Direction { strength: direction.strength * prior_sd, ..*direction };
        Self {
            directions: singular.directions.iter().map(scaled).collect(),
            spare: singular.spare,
            residual_squares: singular.residual_squares,
        }
    }

    /// With no spare direction the data cannot rule out zero noise, and 1/variance would leave it improper.
    pub fn needs_flat_prior(&self) -> bool {
        self.spare == 0.0
    }

    fn freedom(&self) -> f64 {
        self.spare + self.directions.len() as f64
    }

    /// The log of the sd's prior times its marginal likelihood.
    fn tangent(&self, sd: f64) -> Tangent {
        // Each spare direction gives a factor of 1/sd, and so does the prior unless it is flat.
        let power = self.spare + f64::from(!self.needs_flat_prior());
        let squares = if power == 0.0 { 0.0 } else { self.residual_squares / sd / sd };
        let mut sum = Tangent { ln_density: -power * sd.ln() - squares / 2.0, slope: (squares - power) / sd };
        for direction in &self.directions {
            let total_sd = sd.hypot(direction.strength);
            let score = (direction.response / total_sd).powi(2);
            sum.ln_density -= total_sd.ln() + score / 2.0;
            sum.slope += (score - 1.0) * (sd / total_sd) / total_sd;
        }
        sum
    }

    pub fn posterior(&self) -> Result<SharedUnivariate> {
        let explained: f64 = self.directions.iter().map(|direction| direction.response.powi(2)).sum();
        let response_norm = (self.residual_squares + explained).sqrt();
        let is_exact = response_norm == 0.0 || (self.spare > 0.0 && self.residual_squares == 0.0);
        if self.freedom() < LEAST_FREEDOM || is_exact {
            return Err(Error::Improper(
                "the noise sd needs four rows or more and a fit that is not exact; give a known sd".into(),
            ));
        }
        let marks = MARKS.map(|i| response_norm * (f64::from(i) / MARKS_PER_UNIT).exp()).collect();
        let mesh = Mesh::new(0.0, f64::INFINITY, [], marks);
        let spectrum = self.clone();
        Ok(Arc::new(LogDensity::on_mesh(mesh, move |sd: Position| spectrum.tangent(sd.get()))?))
    }

    /// A trapezoid rule in ln sd for this spectrum's `posterior`.
    pub fn rule(&self, posterior: &dyn Univariate) -> Result<Vec<Node>> {
        let freedom = self.freedom();
        // No peak in ln sd is narrower than 1/√(2 freedom), and the coefficients vary slowly with it.
        let step = (STEP_IN_SDS / (2.0 * freedom).sqrt()).min(WIDEST_STEP);
        let median = posterior.quantile(0.5)?;
        let lowest = posterior.quantile(TAIL)?;
        // The upper tail's mass falls as sd^−freedom, and its mean square two powers more slowly.
        let highest = posterior.upper_quantile(TAIL.powf(freedom / (freedom - 2.0)))?;
        let steps_to = |sd: f64| (sd / median).ln() / step;
        let node = |i: i32| {
            let sd = median * (f64::from(i) * step).exp();
            Node { weight: sd * posterior.ln_density(sd).exp(), sd }
        };
        let counts = |node: &Node| node.weight * (node.sd / median).max(1.0).powi(2) > LEAST_NODE;
        let steps = steps_to(lowest).floor() as i32..=steps_to(highest).ceil() as i32;
        Ok(steps.map(node).filter(counts).collect())
    }
}
