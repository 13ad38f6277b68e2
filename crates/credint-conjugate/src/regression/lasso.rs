use credint_core::plumbing::check;
use credint_core::{Error, Result, Univariate};
use nalgebra::{DMatrix, DVector};

use super::design::{Design, Frame, Quantity};
use super::linear::Singular;

/// Where a lasso's noise sd came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoiseEstimate {
    /// It was given.
    Known,
    /// It is the residual sd of least squares.
    LeastSquares,
    /// Least squares leaves fewer than five degrees of freedom, so it is the posterior median under the normal
    /// prior with the same variance.
    MatchingRidge,
}

/// The posterior mode under Laplace(0, b) priors on the slopes: the minimum of RSS/2 + (σ²/b)·‖β‖₁.
///
/// Its zeros are exact, and it is returned only if it meets the optimality conditions. It comes with no interval.
#[derive(Debug, Clone)]
pub struct Lasso {
    frame: Frame,
    slopes: DVector<f64>,
    sd: f64,
    scale: f64,
    source: NoiseEstimate,
}

impl Lasso {
    /// Fails unless the prior's `scale` and any known sd are positive.
    pub fn fit(design: &Design, scale: f64, known_sd: Option<f64>) -> Result<Self> {
        check::positive("the prior's scale", scale)?;
        let (sd, source) = match known_sd {
            Some(sd) => (check::positive("the known sd", sd)?, NoiseEstimate::Known),
            None => match Singular::of(design)? {
                fit if fit.spare >= 5.0 && fit.residual_squares > 0.0 => {
                    ((fit.residual_squares / fit.spare).sqrt(), NoiseEstimate::LeastSquares)
                }
                fit => (
                    fit.spectrum(scale * std::f64::consts::SQRT_2).posterior()?.0.quantile(0.5)?,
                    NoiseEstimate::MatchingRidge,
                ),
            },
        };
        let (gram, count) = (design.gram()?, design.names().len());
        let products = gram.view((0, count), (count, 1)).column(0).into_owned();
        let mut problem = Problem {
            gram: gram.resize(count, count, 0.0),
            pull: products.clone(),
            products,
            slopes: DVector::zeros(count),
        };
        problem.solve(sd * sd / scale)?;
        Ok(Self { frame: design.frame(), slopes: problem.slopes, sd, scale, source })
    }

    /// A quantity's value at the mode.
    pub fn mode(&self, quantity: &Quantity) -> Result<f64> {
        let functional = self.frame.functional(quantity)?;
        Ok(functional
            .map_or(self.sd, |of| of.slopes.dot(&self.slopes) + of.level * self.frame.response_mean + 0.0))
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

struct Problem {
    gram: DMatrix<f64>,
    /// Each predictor's product with the response, and with the current residual.
    products: DVector<f64>,
    pull: DVector<f64>,
    slopes: DVector<f64>,
}

impl Problem {
    /// Follows the path of falling penalties, so that the set of nonzero slopes changes a little at a time.
    fn solve(&mut self, penalty: f64) -> Result<()> {
        let mut stage = self.products.amax();
        while stage > penalty {
            stage = if stage < 1e-13 * self.products.amax() { penalty } else { (stage / 2.0).max(penalty) };
            let is_solved = (0..300).any(|_| {
                (0..4).for_each(|_| self.sweep(stage));
                self.finish(stage);
                self.is_optimal(stage)
            });
            if !is_solved {
                return Err(Error::Accuracy("the lasso's mode"));
            }
        }
        Ok(())
    }

    /// One round of coordinate descent.
    fn sweep(&mut self, penalty: f64) {
        for j in (0..self.slopes.len()).filter(|&j| self.gram[(j, j)] > 0.0) {
            let alone = self.pull[j] + self.gram[(j, j)] * self.slopes[j];
            let is_zero = alone.abs() <= penalty * (1.0 + 1e-12);
            let slope = if is_zero { 0.0 } else { (alone - penalty.copysign(alone)) / self.gram[(j, j)] };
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
            let mut gram = self.gram.select_rows(&active).select_columns(&active);
            // A trace of ridge keeps dependent columns solvable; the step then runs along their null direction.
            (0..active.len()).for_each(|i| gram[(i, i)] *= 1.0 + 1e-13);
            let Some(factor) = gram.cholesky() else { return };
            let step = factor.solve(&DVector::from_fn(active.len(), |i, _| {
                self.pull[active[i]] - penalty.copysign(self.slopes[active[i]])
            }));
            let crossings = active.iter().zip(step.iter()).map(|(&j, step)| (j, -self.slopes[j] / step));
            let first = crossings
                .filter(|&(_, share)| share > 0.0 && share <= 1.0)
                .min_by(|a, b| a.1.total_cmp(&b.1));
            active
                .iter()
                .zip(step.iter())
                .for_each(|(&j, step)| self.slopes[j] += step * first.map_or(1.0, |first| first.1));
            if let Some((j, _)) = first {
                self.slopes[j] = 0.0;
            }
            self.pull.copy_from(&self.products);
            active.iter().for_each(|&j| self.pull.axpy(-self.slopes[j], &self.gram.column(j), 1.0));
            if first.is_none() {
                return;
            }
        }
    }

    /// The Karush–Kuhn–Tucker conditions, to the rounding in the products.
    fn is_optimal(&self, penalty: f64) -> bool {
        let size: f64 =
            self.slopes.iter().enumerate().map(|(j, slope)| slope.abs() * self.gram[(j, j)].sqrt()).sum();
        self.slopes.iter().zip(self.pull.iter()).enumerate().all(|(j, (&slope, &pull))| {
            let miss =
                if slope == 0.0 { pull.abs() - penalty } else { (pull - penalty.copysign(slope)).abs() };
            miss <= 1e-11 * penalty + 1e-14 * (size * self.gram[(j, j)].sqrt() + self.products[j].abs())
        })
    }
}
