//! The standard convex losses of d = estimate − truth, and what they share.

mod huber;
mod linear;
mod linex;
mod quadratic;

use credint_core::plumbing::{Rising, check, find_root};
use credint_core::{Kind, Position, Result, Univariate};
pub use huber::Huber;
pub use linear::Linear;
pub use linex::Linex;
pub use quadratic::{Quadratic, Squared};

use crate::decision::{BEST_ESTIMATE, Decision, inaccurate, infinite};
use crate::loss::Loss;

/// An expected slope below this share of its scale is zero. The integral that gives it is no more accurate.
const BALANCED: f64 = 1e-14;
/// An optimum may lie outside the support by this share of its size, which rounding in the integrals explains.
const OVERSHOOT: f64 = 1e-12;

/// The weights of an estimate that is too low, and of one that is too high.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Sides {
    under: f64,
    over: f64,
}

impl Sides {
    fn new(under: f64, over: f64) -> Result<Self> {
        Ok(Self { under: check::positive("under", under)?, over: check::positive("over", over)? })
    }

    fn weight(self, error: f64) -> f64 {
        if error < 0.0 { self.under } else { self.over }
    }
}

fn finite_mean(posterior: &dyn Univariate) -> Result<f64> {
    let mean = posterior.mean()?.filter(|mean| mean.is_finite());
    mean.ok_or_else(|| infinite("the posterior has no finite mean"))
}

fn finite_sd(posterior: &dyn Univariate) -> Result<f64> {
    finite_mean(posterior)?;
    // One draw has no sd, and no spread either.
    let sd = posterior.sd()?.unwrap_or(0.0);
    if sd.is_finite() { Ok(sd) } else { Err(infinite("the posterior has no finite variance")) }
}

/// The expectation of a function of d, with kinks at these values of d.
fn expect_error(
    posterior: &dyn Univariate,
    estimate: f64,
    kinks: &[f64],
    f: impl Fn(f64) -> f64,
) -> Result<f64> {
    let kinks: Vec<f64> = kinks.iter().map(|d| estimate - d).collect();
    posterior.expect(&|truth| f(Position::from(estimate).minus(truth)), &kinks)
}

/// Where the expected slope of a loss is zero.
fn balance(
    posterior: &dyn Univariate,
    guess: f64,
    tolerance: f64,
    slope: impl FnMut(f64) -> Result<Rising>,
) -> Result<f64> {
    let support = posterior.support();
    Ok(find_root(BEST_ESTIMATE, (support.lower, support.upper), guess, tolerance, slope)?.get())
}

/// The optimum of a convex loss lies among the posterior's values. Fails for one that does not, beyond rounding.
fn within_support(posterior: &dyn Univariate, optimum: f64) -> Result<f64> {
    let support = posterior.support();
    let nearest = optimum.max(support.lower).min(support.upper);
    let size = support.lower.abs().max(support.upper.abs()).min(1.0 + nearest.abs());
    if (optimum - nearest).abs() <= OVERSHOOT * size { Ok(nearest) } else { Err(inaccurate()) }
}

/// The decision at the optimum of a convex loss; for a count, at the better of its two neighbours.
fn settle(loss: &dyn Loss, posterior: &dyn Univariate, optimum: f64) -> Result<Decision> {
    let optimum = within_support(posterior, optimum)?;
    let at =
        |estimate: f64| Ok(Decision { estimate, expected_loss: loss.risk(posterior, estimate)? }.tidied());
    if posterior.support().kind != Kind::Integer || optimum.fract() == 0.0 {
        return at(optimum);
    }
    let below = at(optimum.floor())?;
    let above = at(optimum.ceil())?;
    Ok(below.or_better(above))
}
