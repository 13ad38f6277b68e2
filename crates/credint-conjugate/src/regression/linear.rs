use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::simulate::{Joint, Seed};
use credint_core::{
    Error, InverseGamma, Mixture, Normal, Result, RootInverseGamma, SharedUnivariate, StudentT, Univariate,
};
use nalgebra::{DMatrix, DVector};

use super::design::{Design, Frame, Functional, Quantity};
use super::noise::Spectrum;

/// The exact posterior under a flat or a normal prior on the slopes.
///
/// An unknown noise sd has the prior 1/variance, and is integrated out.
#[derive(Clone)]
pub struct LinearFit {
    frame: Frame,
    /// The slopes are `basis` times coordinates that are independent given the sd.
    basis: DMatrix<f64>,
    /// For each coordinate, how strongly it moves the response, and the response in that direction.
    directions: Vec<(f64, f64)>,
    /// Infinite for the flat prior.
    prior_sd: f64,
    noise: Noise,
}

#[derive(Clone)]
enum Noise {
    Known(f64),
    Conjugate(InverseGamma),
    Integrated { posterior: SharedUnivariate, nodes: Vec<(f64, f64)>, is_flat_prior: bool },
}

/// The centred predictors' singular directions that are not lost in rounding.
pub(super) struct Singular {
    basis: DMatrix<f64>,
    directions: Vec<(f64, f64)>,
    pub spare: f64,
    pub residual_squares: f64,
}

impl Singular {
    pub fn of(design: &Design) -> Result<Self> {
        let (triangle, count) = (design.triangle()?, design.names().len());
        let response = triangle.column(count).into_owned();
        let (mut basis, mut directions, mut residual) = (Vec::new(), Vec::new(), response.clone());
        if count > 0 {
            // A copy of the triangle, both sets of singular vectors, their sorted copies and the basis.
            check::memory(6 * count * triangle.nrows())?;
            let svd =
                triangle.columns(0, count).into_owned().try_svd(true, true, f64::EPSILON, 200 * count + 1000);
            let Some((Some(left), values, Some(right))) =
                svd.map(|svd| (svd.u, svd.singular_values, svd.v_t))
            else {
                return Err(Error::Accuracy("the predictors' singular values"));
            };
            for i in (0..values.len().min(design.rows() - 1)).filter(|&i| values[i] > 1e-14 * values[0]) {
                let along = left.column(i).dot(&response);
                residual -= left.column(i) * along;
                directions.push((values[i], along));
                basis.extend(right.row(i).iter());
            }
        }
        let is_exact = residual.norm() <= 1e-14 * response.norm() + 2.0 * design.rounding(count);
        Ok(Self {
            basis: DMatrix::from_vec(count, directions.len(), basis),
            spare: (design.rows() - 1 - directions.len()) as f64,
            directions,
            residual_squares: if is_exact { 0.0 } else { residual.norm_squared() },
        })
    }

    pub fn spectrum(&self, prior_sd: f64) -> Spectrum {
        let directions =
            self.directions.iter().map(|&(strength, response)| (strength * prior_sd, response)).collect();
        Spectrum { directions, spare: self.spare, residual_squares: self.residual_squares }
    }
}

impl LinearFit {
    /// A flat prior, whose intervals are those of least squares. It works by QR.
    ///
    /// Fails, naming them, if some predictors are collinear; and if there are too few rows.
    pub fn flat(design: &Design, known_sd: Option<f64>) -> Result<Self> {
        let (count, rows) = (design.names().len(), design.rows());
        let needed = count + 1 + usize::from(known_sd.is_none());
        if rows < needed {
            return Err(Error::Improper(format!(
                "a flat prior needs {needed} rows for this model, but there are {rows}; give a normal or Laplace prior"
            )));
        }
        let triangle = design.triangle()?;
        let is_dependent =
            |j: usize| triangle[(j, j)].abs() <= 1e-11 * triangle.column(j).norm() + 8.0 * design.rounding(j);
        if let Some(j) = (0..count).find(|&j| is_dependent(j)) {
            return Err(collinear(design, &triangle, j));
        }
        let noise = match known_sd {
            Some(sd) => Noise::Known(check::positive("the known sd", sd)?),
            None if triangle[(count, count)].abs()
                <= 1e-14 * triangle.column(count).norm() + 2.0 * design.rounding(count) =>
            {
                return Err(Error::Improper(
                    "the fit is exact, so the noise sd has no posterior; give a known sd".into(),
                ));
            }
            None => Noise::Conjugate(InverseGamma::new(
                (rows - count - 1) as f64 / 2.0,
                triangle[(count, count)].powi(2) / 2.0,
            )?),
        };
        check::memory(2 * count * count)?;
        let inverse =
            triangle.view((0, 0), (count, count)).solve_upper_triangular(&DMatrix::identity(count, count));
        let directions = (0..count).map(|i| (1.0, triangle[(i, count)])).collect();
        Ok(Self {
            frame: design.frame(),
            basis: inverse.ok_or(Error::Accuracy("the slopes"))?,
            directions,
            prior_sd: f64::INFINITY,
            noise,
        })
    }

    /// Slopes that are Normal(0, `prior_sd`) beforehand: ridge regression, with full intervals.
    ///
    /// At a known sd σ the mode minimises RSS + (σ / `prior_sd`)²·‖β‖². Any number of predictors will do.
    pub fn ridge(design: &Design, prior_sd: f64, known_sd: Option<f64>) -> Result<Self> {
        check::positive("the prior's sd", prior_sd)?;
        let singular = Singular::of(design)?;
        let noise = match known_sd {
            Some(sd) => Noise::Known(check::positive("the known sd", sd)?),
            None => {
                let spectrum = singular.spectrum(prior_sd);
                let (posterior, nodes) = spectrum.posterior()?;
                Noise::Integrated { posterior, nodes, is_flat_prior: spectrum.needs_flat_prior() }
            }
        };
        Ok(Self {
            frame: design.frame(),
            basis: singular.basis,
            directions: singular.directions,
            prior_sd,
            noise,
        })
    }

    /// Whether the sd's prior is flat instead of 1/variance, because the predictors can fit the rows exactly.
    pub fn has_flat_noise_prior(&self) -> bool {
        matches!(self.noise, Noise::Integrated { is_flat_prior: true, .. })
    }

    /// The penalty on ‖β‖² beside the RSS, which is scikit-learn's alpha, and the noise sd that it is taken at:
    /// the known one, or else its posterior median.
    pub fn penalty(&self) -> Result<(f64, f64)> {
        let sd =
            if let Noise::Known(sd) = self.noise { sd } else { self.noise_posterior()?.quantile(0.5)? };
        Ok(((sd / self.prior_sd).powi(2), sd))
    }

    /// Whether the marginals come from quadrature over the sd.
    pub fn is_integrated(&self) -> bool {
        matches!(self.noise, Noise::Integrated { .. })
    }

    /// Each coordinate's mean and sd, given the noise sd.
    fn coordinates(&self, sd: f64) -> impl Iterator<Item = (f64, f64)> {
        let penalty = (sd / self.prior_sd).powi(2);
        self.directions.iter().map(move |&(strength, response)| {
            let precision = strength * strength + penalty;
            (strength * response / precision, sd / precision.sqrt())
        })
    }

    /// A functional's weights on the coordinates, and the part of it that only the prior speaks of.
    fn resolve(&self, functional: &Functional) -> (DVector<f64>, DVector<f64>) {
        let weights = self.basis.tr_mul(&functional.slopes);
        let is_spanned = self.basis.is_square();
        let unseen = if is_spanned {
            DVector::zeros(0)
        } else {
            (&functional.slopes - &self.basis * &weights) * self.prior_sd
        };
        (weights, unseen)
    }

    /// The posterior of one quantity. Fails for the sd where that is known.
    pub fn marginal(&self, quantity: &Quantity) -> Result<SharedUnivariate> {
        let Some(functional) = self.frame.functional(quantity)? else { return self.noise_posterior() };
        let (weights, unseen) = self.resolve(&functional);
        let given = |sd: f64| {
            let mut mean = functional.level * self.frame.response_mean;
            let mut variance =
                unseen.norm_squared() + sd * sd * (functional.level / self.frame.rows + functional.noise);
            for (weight, (centre, spread)) in weights.iter().zip(self.coordinates(sd)) {
                mean += weight * centre;
                variance += (weight * spread).powi(2);
            }
            Normal::new(mean, variance.sqrt())
        };
        Ok(match &self.noise {
            Noise::Known(sd) => Arc::new(given(*sd)?),
            Noise::Conjugate(variance) => {
                let typical = given((variance.scale() / variance.shape()).sqrt())?;
                Arc::new(StudentT::new(2.0 * variance.shape(), typical.location(), typical.scale())?)
            }
            Noise::Integrated { nodes, .. } => Arc::new(Mixture::new(
                nodes.iter().map(|&(weight, sd)| Ok((weight, given(sd)?))).collect::<Result<Vec<_>>>()?,
            )?),
        })
    }

    fn noise_posterior(&self) -> Result<SharedUnivariate> {
        match &self.noise {
            Noise::Known(_) => Err(Error::Mismatch("the sd is known, so it has no posterior".into())),
            Noise::Conjugate(variance) => Ok(Arc::new(RootInverseGamma::new(variance.clone()))),
            Noise::Integrated { posterior, .. } => Ok(posterior.clone()),
        }
    }

    /// Joint draws of these quantities, which are its parts in order.
    pub fn joint(self, quantities: Vec<Quantity>) -> impl Joint + Send + Sync {
        Draws(self, quantities)
    }
}

fn collinear(design: &Design, triangle: &DMatrix<f64>, j: usize) -> Error {
    let names = design.names();
    let weights = triangle.view((0, 0), (j, j)).solve_upper_triangular(&triangle.view((0, j), (j, 1)));
    let takes_part = |i: &usize| {
        weights
            .as_ref()
            .is_some_and(|w| (w[*i] * triangle.column(*i).norm()).abs() > 1e-7 * triangle.column(j).norm())
    };
    let others: Vec<String> = (0..j).filter(takes_part).map(|i| format!("`{}`", names[i])).collect();
    let cause =
        if others.is_empty() { "constant".into() } else { format!("collinear with {}", others.join(", ")) };
    Error::Improper(format!(
        "`{}` is {cause}, so a flat prior leaves its slope undetermined; drop it, or give a normal prior",
        names[j]
    ))
}

struct Draws(LinearFit, Vec<Quantity>);

impl Joint for Draws {
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        let Self(fit, quantities) = self;
        let mut wanted = Vec::new();
        for &part in parts {
            let quantity = quantities
                .get(part)
                .ok_or_else(|| Error::Mismatch(format!("there is no quantity {part}")))?;
            let functional = fit.frame.functional(quantity)?;
            wanted.push((
                functional.map(|functional| (fit.resolve(&functional), functional)),
                seed.stream(part).generator(),
            ));
        }
        let (standard, mut generator, noise) =
            (Normal::new(0.0, 1.0)?, seed.generator(), fit.noise_posterior());
        let mut coordinates = DVector::zeros(fit.directions.len());
        let mut unseen = DVector::zeros(if fit.basis.is_square() { 0 } else { fit.basis.nrows() });
        let mut columns = vec![Vec::with_capacity(count); parts.len()];
        for _ in 0..count {
            let sd = if let Noise::Known(sd) = fit.noise {
                sd
            } else {
                noise.as_ref().map_err(Error::clone)?.draw(&mut generator)?
            };
            for (coordinate, (centre, spread)) in coordinates.iter_mut().zip(fit.coordinates(sd)) {
                *coordinate = centre + spread * standard.draw(&mut generator)?;
            }
            for z in unseen.iter_mut() {
                *z = standard.draw(&mut generator)?;
            }
            let level =
                fit.frame.response_mean + sd / fit.frame.rows.sqrt() * standard.draw(&mut generator)?;
            for (column, (quantity, own)) in columns.iter_mut().zip(&mut wanted) {
                column.push(match quantity {
                    None => sd,
                    Some(((weights, hidden), functional)) => {
                        weights.dot(&coordinates)
                            + hidden.dot(&unseen)
                            + functional.level * level
                            + functional.noise * sd * standard.draw(own)?
                    }
                });
            }
        }
        Ok(columns)
    }
}
