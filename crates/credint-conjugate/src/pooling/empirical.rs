use std::cell::Cell;
use std::fmt::Debug;

use argmin::core::{CostFunction, Executor, State};
use argmin::solver::brent::BrentOpt;
use credint_core::simulate::{Joint, Seed, sample};
use credint_core::{Error, Result};

use super::marginal::{LEAST_LN_SIZE, Marginal, SCAN_DEPTH, SCAN_STEP};
use super::population::{Poolable, observed};
use super::ridge::{Ridge, climb};

const FAILURE: Error = Error::Accuracy("the fitted prior");

/// The scan only ranks sizes that are far apart, so it may leave a centre this many sds from its top.
const ROUGH_CENTRE: f64 = 0.05;
/// Where near heights are compared, a centre is within this many sds. A height's error is of a higher order.
const FINE_CENTRE: f64 = 1e-3;
/// The answer's centre is within this many sds, far below what the data can tell.
const FINAL_CENTRE: f64 = 1e-6;

/// Brent's method places the log size this closely, which is well within the reach of the polish.
const BRENT_TOLERANCE: f64 = 1e-3;
/// Its relative tolerance, about the root of a double's precision, which is the most that comparing values gives.
const BRENT_RELATIVE_TOLERANCE: f64 = 1e-8;
/// Golden sections alone would need under 20.
const MOST_ITERATIONS: u64 = 100;

/// The step in the log size of a five-point slope, whose error goes as its fourth power.
const DIFFERENCE_STEP: f64 = 0.01;
/// Twelve steps, which divide that slope.
const SLOPE_DIVISOR: f64 = 0.12;
/// Three squared steps, which divide the curvature from the same four heights.
const BEND_DIVISOR: f64 = 3e-4;
/// Newton's step is cut to this, since a flat profile can send it anywhere.
const LONGEST_MOVE: f64 = 0.5;
/// Once Newton's step is this short, the one after it would be far below what the data can tell.
const SETTLED: f64 = 1e-5;
/// From Brent's answer one or two of Newton's steps do, so this many have failed.
const MOST_POLISHES: usize = 8;

/// The share of a log likelihood that rounding in its sum can account for.
const ROUNDING: f64 = 1e-13;
/// A gain in log likelihood that is no evidence, however small the likelihood's own rounding.
const NO_GAIN: f64 = 1e-9;
/// A population of this log size is a point, to the last digit.
const LN_INFINITE_SIZE: f64 = 100.0;
/// Half the 95% point of a chi-squared on one degree of freedom: a likelihood ratio test of complete pooling.
const CLEAR_GAIN: f64 = 1.92;
/// With less curvature than this, the size's standard error is more than a factor of e.
const CLEAR_BEND: f64 = 1.0;

/// The population that makes the groups' data most likely: empirical Bayes.
///
/// It treats that population as known, so its intervals are too narrow when the fit is weak. [`super::Hierarchy`]
/// does not.
///
/// ```
/// use credint_conjugate::pooling::Empirical;
/// use credint_conjugate::{Conjugate, Trials};
///
/// let players = [Trials::new(2, 30)?, Trials::new(15, 30)?, Trials::new(7, 30)?, Trials::new(12, 30)?];
/// let Empirical::Fitted { prior, .. } = Empirical::fit(&players)? else { panic!("they do differ") };
/// let worst = prior.posterior(&players[0])?;
/// assert!(worst.a() / (worst.a() + worst.b()) > 2.0 / 30.0);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub enum Empirical<M: Poolable> {
    /// A finite optimum, to be used as every group's prior.
    Fitted {
        /// The likeliest population.
        prior: M::Family,
        /// The data leave its size uncertain by a large factor, or cannot tell it from complete pooling.
        is_weak: bool,
    },
    /// The optimum is at infinite size: the groups differ no more than chance, and share one parameter.
    /// This holds their merged data.
    Complete(M),
}

impl<M: Poolable> Empirical<M> {
    /// Finds the population under which these groups are likeliest.
    ///
    /// # Errors
    /// Fails with fewer than two groups, or if every group's count is at an extreme.
    pub fn fit(groups: &[M]) -> Result<Self> {
        let marginal = Marginal::new(groups)?;
        let profile = Profile { marginal: &marginal, last_centre: Cell::new(marginal.pooled_centre) };
        let complete = marginal.ln_likelihood(marginal.pooled_centre, LN_INFINITE_SIZE);
        let ln_size = profile.brent(profile.scan()?)?;
        let height = profile.at(ln_size, FINAL_CENTRE)?.height;
        if height <= complete + NO_GAIN + ROUNDING * complete.abs() || ln_size > marginal.largest_ln_size {
            return Ok(Self::Complete(merged(groups)));
        }
        let Peak { ln_size, bend } = profile.polish(ln_size, height)?;
        let prior = M::population(profile.at(ln_size, FINAL_CENTRE)?.centre, ln_size.exp())?;
        Ok(Self::Fitted { prior, is_weak: bend < CLEAR_BEND || height - complete < CLEAR_GAIN })
    }
}

fn merged<M: Poolable>(groups: &[M]) -> M {
    let mut all = groups[0].clone();
    for group in &groups[1..] {
        all.merge(group);
    }
    all
}

/// The likelihood of each log size at its own best centre.
struct Profile<'a, M> {
    marginal: &'a Marginal<M>,
    /// Each climb starts where the last one ended.
    last_centre: Cell<f64>,
}

/// The top of a profile, and minus its second derivative there.
struct Peak {
    ln_size: f64,
    bend: f64,
}

impl<M: Poolable> Profile<'_, M> {
    fn at(&self, ln_size: f64, tolerance: f64) -> Result<Ridge> {
        let along_centre = |centre| self.marginal.ln_likelihood(centre, ln_size);
        let ridge = climb(along_centre, self.last_centre.get(), tolerance)?;
        self.last_centre.set(ridge.centre);
        Ok(ridge)
    }

    /// The best log size of a coarse scan. The next climb starts from its centre.
    fn scan(&self) -> Result<f64> {
        let mut best = Ridge { centre: 0.0, height: f64::NEG_INFINITY, sd: f64::NAN };
        let mut best_ln_size = 0.0;
        let mut ln_size = self.marginal.largest_ln_size;
        while ln_size > LEAST_LN_SIZE {
            let ridge = self.at(ln_size, ROUGH_CENTRE)?;
            if ridge.height > best.height {
                best = ridge;
                best_ln_size = ln_size;
            } else if ln_size < 0.0 && ridge.height < best.height - SCAN_DEPTH {
                break;
            }
            ln_size -= SCAN_STEP;
        }
        self.last_centre.set(best.centre);
        Ok(best_ln_size)
    }

    /// The best log size within a scan's step of `near`.
    fn brent(&self, near: f64) -> Result<f64> {
        let solver = BrentOpt::new(near - SCAN_STEP, near + SCAN_STEP)
            .set_tolerance(BRENT_RELATIVE_TOLERANCE, BRENT_TOLERANCE);
        let run = Executor::new(self, solver).configure(|state| state.max_iters(MOST_ITERATIONS)).run();
        run.map_err(|_| FAILURE)?.state().get_best_param().copied().ok_or(FAILURE)
    }

    /// Minimising stops at half the digits, and argmin does not say when it fails, so this solves for a level slope.
    fn polish(&self, mut ln_size: f64, height: f64) -> Result<Peak> {
        for _ in 0..MOST_POLISHES {
            let at = |steps: f64| self.at(ln_size + steps * DIFFERENCE_STEP, FINE_CENTRE);
            let (far_left, left) = (at(-2.0)?.height, at(-1.0)?.height);
            let (right, far_right) = (at(1.0)?.height, at(2.0)?.height);
            let slope = (8.0 * (right - left) - (far_right - far_left)) / SLOPE_DIVISOR;
            let bend = (left + right - far_left - far_right) / BEND_DIVISOR;
            ln_size += (slope / bend).clamp(-LONGEST_MOVE, LONGEST_MOVE);
            if bend > 0.0 && slope.abs() < SETTLED * bend + ROUNDING * height.abs() {
                return Ok(Peak { ln_size, bend });
            }
        }
        Err(FAILURE)
    }
}

/// argmin minimises, so it sees the profile negated.
impl<M: Poolable> CostFunction for &Profile<'_, M> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, ln_size: &f64) -> Result<f64, argmin::core::Error> {
        Ok(-self.at(*ln_size, FINE_CENTRE)?.height)
    }
}

/// Joint draws under complete pooling: the one parameter for every group, or with a `size` each group's next count.
///
/// The parameter has Jeffreys' prior, and `merged` are the data of [`Empirical::Complete`].
///
/// # Errors
/// Fails if the parameter's posterior is improper.
pub fn completely_pooled<M: Poolable>(
    merged: &M,
    size: Option<f64>,
) -> Result<impl Joint + Debug + Send + Sync + use<M>> {
    Ok(Common::<M> { posterior: merged.under_jeffreys()?, size })
}

#[derive(Debug)]
struct Common<M: Poolable> {
    posterior: M::Family,
    size: Option<f64>,
}

impl<M: Poolable> Common<M> {
    fn column(&self, parameters: &[f64], seed: Seed) -> Result<Vec<f64>> {
        let mut generator = seed.generator();
        parameters.iter().map(|&parameter| observed::<M>(parameter, self.size, &mut generator)).collect()
    }
}

impl<M: Poolable> Joint for Common<M> {
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        let parameters = sample(&self.posterior, count, seed)?;
        parts.iter().map(|&part| self.column(&parameters, seed.stream(part))).collect()
    }
}
