use std::f64::consts::SQRT_2;

use credint_core::plumbing::check;
use credint_core::{Error, Result, Univariate};
use nalgebra::{DMatrix, DVector};

use super::design::Design;
use super::frame::{Frame, Quantity};
use super::noise::Spectrum;
use super::singular::Singular;

/// With fewer degrees of freedom, the residual sd of least squares is uncertain by more than a third.
const LEAST_FREEDOM: f64 = 5.0;
/// A penalty below this share of the first one is within the products' rounding, so the path jumps to its end.
const LEAST_STAGE: f64 = 1e-13;
/// Sweeps are cheap beside an exact solve, and this many usually settle the signs for it.
const SWEEPS_PER_ROUND: usize = 4;
/// A stage usually takes one round or two, so this many have failed.
const MOST_ROUNDS: usize = 300;
/// A pull within this share of the penalty leaves a slope at zero, so that rounding cannot revive a tied predictor.
const TIE: f64 = 1e-12;
/// This trace of ridge keeps dependent columns solvable. The step then runs along their null direction.
const TRACE_OF_RIDGE: f64 = 1e-13;
/// The optimality conditions may miss by this share of the penalty, which leaves room for [`TIE`].
const SLACK: f64 = 1e-11;
/// They may also miss by this share of the terms that a pull is summed from, which is their rounding.
const ROUNDING: f64 = 1e-14;

/// Where a lasso's noise sd came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum NoiseEstimate {
    /// The sd was given.
    Known,
    /// The sd is that of the residuals of least squares.
    LeastSquares,
    /// Least squares leaves fewer than five degrees of freedom, so the sd is its posterior median under the normal
    /// prior with the same variance.
    MatchingRidge,
}

/// The posterior mode under Laplace(0, b) priors on the slopes: the minimum of RSS/2 + (σ²/b)·‖β‖₁.
///
/// Its zeros are exact, and it is returned only if it meets the optimality conditions. It comes with no interval.
///
/// ```
/// use credint_conjugate::regression::{Design, Lasso, Quantity};
///
/// let dose = ("dose".into(), vec![0.0, 1.0, 2.0, 3.0]);
/// let site = ("site".into(), vec![1.0, 0.0, 0.0, 1.0]);
/// let lasso = Lasso::fit(&Design::new(vec![1.1, 2.9, 5.2, 6.8], vec![dose, site])?, 1.0, Some(1.0))?;
/// assert!((lasso.mode(&Quantity::Slope(0))? - 1.74).abs() < 1e-12);
/// assert_eq!(lasso.mode(&Quantity::Slope(1))?, 0.0);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Lasso {
    frame: Frame,
    slopes: DVector<f64>,
    sd: f64,
    scale: f64,
    source: NoiseEstimate,
}

impl Lasso {
    /// Finds the mode under priors of this `scale`, which is b.
    ///
    /// # Errors
    /// Fails unless `scale` and any known sd are positive. An unknown sd needs four rows, and a fit that is not exact.
    pub fn fit(design: &Design, scale: f64, known_sd: Option<f64>) -> Result<Self> {
        check::positive("the prior's scale", scale)?;
        let (sd, source) = match known_sd {
            Some(sd) => (check::positive("the known sd", sd)?, NoiseEstimate::Known),
            None => estimate_noise(design, scale)?,
        };
        let slopes = Problem::new(design)?.solve(sd * sd / scale)?;
        Ok(Self { frame: design.frame(), slopes, sd, scale, source })
    }

    /// A quantity's value at the mode.
    ///
    /// # Errors
    /// Fails for a slope or a prediction that does not match the predictors.
    pub fn mode(&self, quantity: &Quantity) -> Result<f64> {
        let Some(functional) = self.frame.functional(quantity)? else { return Ok(self.sd) };
        // Adding zero turns −0 into 0.
        Ok(functional.slopes.dot(&self.slopes) + functional.level * self.frame.response_mean + 0.0)
    }

    /// σ²/(n·b): the penalty on ‖β‖₁ beside RSS/2n, which is scikit-learn's alpha.
    pub fn penalty(&self) -> f64 {
        self.sd * self.sd / (self.frame.rows * self.scale)
    }

    /// Where the noise sd came from.
    pub fn noise_estimate(&self) -> NoiseEstimate {
        self.source
    }
}

fn estimate_noise(design: &Design, scale: f64) -> Result<(f64, NoiseEstimate)> {
    let fit = Singular::of(design)?;
    if fit.spare >= LEAST_FREEDOM && fit.residual_squares > 0.0 {
        return Ok(((fit.residual_squares / fit.spare).sqrt(), NoiseEstimate::LeastSquares));
    }
    let sd_of_laplace = scale * SQRT_2;
    Ok((Spectrum::new(&fit, sd_of_laplace).posterior()?.quantile(0.5)?, NoiseEstimate::MatchingRidge))
}

struct Problem {
    /// The predictors' products with each other.
    gram: DMatrix<f64>,
    /// Each predictor's product with the response.
    products: DVector<f64>,
    /// Each predictor's product with the current residual.
    pull: DVector<f64>,
    slopes: DVector<f64>,
}

/// Where a step takes a slope through zero.
#[derive(Clone, Copy)]
struct Crossing {
    predictor: usize,
    share_of_step: f64,
}

impl Problem {
    fn new(design: &Design) -> Result<Self> {
        let (gram, products) = design.products()?;
        Ok(Self { gram, pull: products.clone(), slopes: DVector::zeros(products.len()), products })
    }

    /// Follows a path of halving penalties, so that the set of nonzero slopes changes a little at a time.
    fn solve(mut self, penalty: f64) -> Result<DVector<f64>> {
        // At this penalty every slope is zero.
        let first = self.products.amax();
        let mut stage = first;
        while stage > penalty {
            stage = if stage < LEAST_STAGE * first { penalty } else { (stage / 2.0).max(penalty) };
            self.solve_stage(stage)?;
        }
        Ok(self.slopes)
    }

    fn solve_stage(&mut self, penalty: f64) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            for _ in 0..SWEEPS_PER_ROUND {
                self.sweep(penalty);
            }
            self.finish(penalty);
            if self.is_optimal(penalty) {
                return Ok(());
            }
        }
        Err(Error::Accuracy("the lasso's mode"))
    }

    /// One round of coordinate descent.
    fn sweep(&mut self, penalty: f64) {
        for j in (0..self.slopes.len()).filter(|&j| self.gram[(j, j)] > 0.0) {
            let pull_at_zero = self.pull[j] + self.gram[(j, j)] * self.slopes[j];
            let slope = if pull_at_zero.abs() <= penalty * (1.0 + TIE) {
                0.0
            } else {
                (pull_at_zero - penalty.copysign(pull_at_zero)) / self.gram[(j, j)]
            };
            if slope != self.slopes[j] {
                self.pull.axpy(self.slopes[j] - slope, &self.gram.column(j), 1.0);
                self.slopes[j] = slope;
            }
        }
    }

    /// Moves straight to the optimum for the current signs, dropping any slope that reaches zero on the way.
    fn finish(&mut self, penalty: f64) {
        loop {
            let active: Vec<usize> = (0..self.slopes.len()).filter(|&j| self.slopes[j] != 0.0).collect();
            let Some(step) = self.step_to_optimum(&active, penalty) else { return };
            let crossing = self.first_crossing(&active, &step);
            let share = crossing.map_or(1.0, |crossing| crossing.share_of_step);
            for (&j, step) in active.iter().zip(step.iter()) {
                self.slopes[j] += step * share;
            }
            if let Some(crossing) = crossing {
                self.slopes[crossing.predictor] = 0.0;
            }
            self.recompute_pull(&active);
            if crossing.is_none() {
                return;
            }
        }
    }

    /// The change in the `active` slopes that balances each one's pull with the penalty.
    fn step_to_optimum(&self, active: &[usize], penalty: f64) -> Option<DVector<f64>> {
        let mut gram = self.gram.select_rows(active).select_columns(active);
        for i in 0..active.len() {
            gram[(i, i)] *= 1.0 + TRACE_OF_RIDGE;
        }
        let imbalance = DVector::from_fn(active.len(), |i, _| self.imbalance(active[i], penalty));
        Some(gram.cholesky()?.solve(&imbalance))
    }

    fn first_crossing(&self, active: &[usize], step: &DVector<f64>) -> Option<Crossing> {
        let crossing = |(&predictor, step): (&usize, &f64)| Crossing {
            predictor,
            share_of_step: -self.slopes[predictor] / step,
        };
        let is_reached = |crossing: &Crossing| crossing.share_of_step > 0.0 && crossing.share_of_step <= 1.0;
        let reached = active.iter().zip(step.iter()).map(crossing).filter(is_reached);
        reached.min_by(|a, b| a.share_of_step.total_cmp(&b.share_of_step))
    }

    /// Starts afresh from the products, which sheds the rounding that the updates have gathered.
    fn recompute_pull(&mut self, active: &[usize]) {
        self.pull.copy_from(&self.products);
        for &j in active {
            self.pull.axpy(-self.slopes[j], &self.gram.column(j), 1.0);
        }
    }

    /// The pull on a nonzero slope, less the penalty that opposes it.
    fn imbalance(&self, j: usize, penalty: f64) -> f64 {
        self.pull[j] - penalty.copysign(self.slopes[j])
    }

    /// The Karush–Kuhn–Tucker conditions, to the rounding in the products.
    fn is_optimal(&self, penalty: f64) -> bool {
        let predictors = 0..self.slopes.len();
        let norm = |j: usize| self.gram[(j, j)].sqrt();
        let fitted_norm: f64 = predictors.clone().map(|j| self.slopes[j].abs() * norm(j)).sum();
        predictors.into_iter().all(|j| {
            let miss = if self.slopes[j] == 0.0 {
                self.pull[j].abs() - penalty
            } else {
                self.imbalance(j, penalty).abs()
            };
            miss <= SLACK * penalty + ROUNDING * (fitted_norm * norm(j) + self.products[j].abs())
        })
    }
}
