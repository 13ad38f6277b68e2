//! The least risk between two estimates.

use argmin::core::{CostFunction, Executor, State};
use argmin::solver::brent::BrentOpt;
use credint_core::Result;

use super::risk::{Risk, tried};
use crate::decision::{Decision, LEVEL, inaccurate};

/// The share of a bracket to which one run of Brent's method places a minimum. Values of a smooth risk that are
/// good to 1e-13 cannot tell much closer estimates apart.
const BRENT_TOLERANCE: f64 = 1e-6;
/// Golden sections alone need about 30 steps, so a run this long has failed.
const MOST_ITERATIONS: u64 = 300;
/// An infinite risk is shown to Brent's method as this, which it can add and subtract.
const LARGEST_RISK: f64 = f64::MAX / 4.0;
/// At a kink, a second run looks this share of the bracket to each side, which covers the first one's error.
const KINK_REACH: f64 = 4.0 * BRENT_TOLERANCE;
/// The step of a five-point slope, as a share of the bracket. It is about the fifth root of a risk's error, which
/// balances that error against the formula's own.
const DIFFERENCE_STEP: f64 = 2e-3;
/// Where the risk is smooth, its curvatures over one step and over two agree to this share.
const SMOOTH: f64 = 1e-3;
/// Just under 2⁵³, from where adding 1 to a double can leave it unchanged.
const LARGEST_INTEGER: f64 = 9e15;

/// A stretch of estimates, and the risk along it.
#[derive(Clone, Copy)]
pub(super) struct Bracket<'a> {
    risk: Risk<'a>,
    lower: f64,
    width: f64,
}

/// argmin sees the share of the way across, so that its tolerances do not depend on the units.
impl CostFunction for Bracket<'_> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, share: &f64) -> Result<f64, argmin::core::Error> {
        Ok((self.risk)(self.lower + share * self.width)?.min(LARGEST_RISK))
    }
}

impl<'a> Bracket<'a> {
    pub fn between(lower: f64, upper: f64, risk: Risk<'a>) -> Self {
        Self { risk, lower, width: upper - lower }
    }

    /// The minimum, or `start` if that is lower.
    pub fn least(self, start: Decision) -> Result<Decision> {
        let rough = self.brent()?;
        let found = match self.polished(rough)? {
            Some(smooth) => smooth,
            None => {
                let reach = KINK_REACH * self.width;
                let near = Self { lower: rough.estimate - reach, width: 2.0 * reach, ..self };
                rough.or_better(near.brent()?)
            }
        };
        Ok(if is_no_worse(found, start) { found } else { start })
    }

    /// The minimum among the integers, or `start` if that is lower. It bisects on the difference between neighbours.
    pub fn least_integer(self, start: Decision) -> Result<Decision> {
        let (mut lower, mut upper) = (self.lower, self.lower + self.width);
        while upper - lower >= 1.0 && upper.abs().max(lower.abs()) < LARGEST_INTEGER {
            let centre = (lower / 2.0 + upper / 2.0).floor();
            let here = (self.risk)(centre)?;
            let next = (self.risk)(centre + 1.0)?;
            // An infinite risk has no slope, but the start is on the side where it is finite.
            if next < here || (here.is_infinite() && centre < start.estimate) {
                lower = centre + 1.0;
            } else {
                upper = centre;
            }
        }
        let found = tried(self.risk, lower)?;
        Ok(if found.expected_loss <= start.expected_loss { found } else { start })
    }

    fn brent(self) -> Result<Decision> {
        let solver = BrentOpt::new(0.0, 1.0).set_tolerance(f64::EPSILON, BRENT_TOLERANCE);
        let run = Executor::new(self, solver).configure(|state| state.max_iters(MOST_ITERATIONS)).run();
        let run = run.map_err(|error| error.downcast().unwrap_or(inaccurate()))?;
        match run.state().get_best_param() {
            Some(share) if run.state().get_iter() < MOST_ITERATIONS => {
                tried(self.risk, self.lower + share * self.width)
            }
            _ => Err(inaccurate()),
        }
    }

    /// Comparing values stops at half the digits. A smooth minimum gets the rest from its slope; a kink gives None.
    fn polished(self, rough: Decision) -> Result<Option<Decision>> {
        let Decision { estimate, expected_loss: middle } = rough;
        let step = DIFFERENCE_STEP * self.width;
        let at = |steps: f64| (self.risk)(estimate + steps * step);
        let (far_left, left, right, far_right) = (at(-2.0)?, at(-1.0)?, at(1.0)?, at(2.0)?);
        let curvature = left + right - 2.0 * middle;
        let wide_curvature = (far_left + far_right - 2.0 * middle) / 4.0;
        // Newton's step, on the five-point slope.
        let moved = estimate - step * (8.0 * (right - left) - (far_right - far_left)) / (12.0 * curvature);
        let is_smooth = (wide_curvature / curvature - 1.0).abs() < SMOOTH;
        if !(is_smooth && (moved - estimate).abs() < step) {
            return Ok(None);
        }
        let found = tried(self.risk, moved)?;
        Ok(is_no_worse(found, rough).then_some(found))
    }
}

fn is_no_worse(found: Decision, known: Decision) -> bool {
    found.expected_loss <= known.expected_loss + LEVEL * known.expected_loss.abs()
}
