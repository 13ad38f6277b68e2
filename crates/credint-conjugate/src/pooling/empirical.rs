use std::cell::Cell;

use argmin::core::{CostFunction, Executor, State};
use argmin::solver::brent::BrentOpt;
use credint_core::simulate::{Joint, Seed, sample};
use credint_core::{Error, Result};

use super::Poolable;
use super::marginal::{Marginal, Ridge, climb};

/// The population that makes the groups' data most likely: empirical Bayes.
///
/// It treats that population as known, so its intervals are too narrow when the fit is weak. [`super::Hierarchy`]
/// does not.
#[derive(Clone)]
pub enum Empirical<M: Poolable> {
    /// A finite optimum, to be used as every group's prior.
    Fitted {
        /// The population.
        prior: M::Family,
        /// The data leave its size uncertain by a large factor, or cannot tell it from complete pooling.
        is_weak: bool,
    },
    /// The optimum is at infinite size: the groups differ no more than chance, and share one parameter.
    /// This holds their merged data.
    Complete(M),
}

/// The profile likelihood of the log size, negated for argmin.
struct Profile<'a, M> {
    marginal: &'a Marginal<M>,
    last_centre: Cell<f64>,
}

impl<M: Poolable> Profile<'_, M> {
    fn at(&self, ln_size: f64, tolerance: f64) -> Result<Ridge> {
        let ridge =
            climb(|centre| self.marginal.ln_likelihood(centre, ln_size), self.last_centre.get(), tolerance)?;
        self.last_centre.set(ridge.centre);
        Ok(ridge)
    }
}

impl<M: Poolable> CostFunction for &Profile<'_, M> {
    type Param = f64;
    type Output = f64;

    fn cost(&self, ln_size: &f64) -> Result<f64, argmin::core::Error> {
        Ok(-self.at(*ln_size, 1e-3)?.height)
    }
}

impl<M: Poolable> Empirical<M> {
    /// Fails with fewer than two groups, or if every group's count is at an extreme.
    pub fn fit(groups: &[M]) -> Result<Self> {
        const STEP: f64 = 1.5;
        let marginal = Marginal::new(groups)?;
        let profile = Profile { marginal: &marginal, last_centre: Cell::new(marginal.pooled_centre) };
        let complete = marginal.ln_likelihood(marginal.pooled_centre, 100.0);
        let (mut ln_size, mut best) = (marginal.ln_sizes.1, (f64::NEG_INFINITY, 0.0, 0.0));
        while ln_size > marginal.ln_sizes.0 {
            let ridge = profile.at(ln_size, 0.05)?;
            if ridge.height > best.0 {
                best = (ridge.height, ln_size, ridge.centre);
            } else if ln_size < 0.0 && ridge.height < best.0 - 50.0 {
                break;
            }
            ln_size -= STEP;
        }
        profile.last_centre.set(best.2);
        let solver = BrentOpt::new(best.1 - STEP, best.1 + STEP).set_tolerance(1e-8, 1e-3);
        let run = Executor::new(&profile, solver).configure(|state| state.max_iters(100)).run();
        let failed = || Error::Accuracy("the fitted prior");
        let mut ln_size = *run.map_err(|_| failed())?.state().get_best_param().ok_or_else(failed)?;
        let height = profile.at(ln_size, 1e-6)?.height;
        if height <= complete + 1e-9 + 1e-13 * complete.abs() || ln_size > marginal.ln_sizes.1 {
            let mut all = groups[0].clone();
            groups[1..].iter().for_each(|group| all.merge(group));
            return Ok(Self::Complete(all));
        }
        // Minimising stops at half the digits, and argmin does not say when it fails: solve for a level slope.
        for _ in 0..8 {
            let [a, b, c, d] = [-0.02, -0.01, 0.01, 0.02]
                .map(|step| profile.at(ln_size + step, 1e-3).map(|ridge| ridge.height));
            let (a, b, c, d) = (a?, b?, c?, d?);
            let (slope, bend) = ((8.0 * (c - b) - (d - a)) / 0.12, (b + c - a - d) / 3e-4);
            ln_size += (slope / bend).clamp(-0.5, 0.5);
            if bend > 0.0 && slope.abs() < 1e-5 * bend + 1e-13 * height.abs() {
                let prior = M::population(profile.at(ln_size, 1e-6)?.centre, ln_size.exp())?;
                return Ok(Self::Fitted { prior, is_weak: bend < 1.0 || height - complete < 1.92 });
            }
        }
        Err(failed())
    }
}

/// Joint draws under complete pooling: the one parameter for every group, or with a `size` each group's next count.
pub fn completely_pooled<M: Poolable>(
    merged: &M,
    size: Option<f64>,
) -> Result<impl Joint + Send + Sync + use<M>> {
    Ok(Common::<M>(merged.under_jeffreys()?, size))
}

struct Common<M: Poolable>(M::Family, Option<f64>);

impl<M: Poolable> Joint for Common<M> {
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        let parameters = sample(&self.0, count, seed)?;
        let column = |&part: &usize| {
            let mut generator = seed.stream(part).generator();
            parameters
                .iter()
                .map(|&parameter| super::observed::<M>(parameter, self.1, &mut generator))
                .collect()
        };
        parts.iter().map(column).collect()
    }
}
