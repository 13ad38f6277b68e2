use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::{
    Error, InverseGamma, Mixture, Normal, Result, RootInverseGamma, SharedUnivariate, StudentT, Univariate,
};
use nalgebra::{DMatrix, DVector};

use super::design::Design;
use super::frame::{Frame, Functional, Quantity};
use super::noise::{Node, Spectrum};
use super::singular::{Direction, Singular};

/// A predictor is collinear if the earlier ones leave less than this share of it. Its slope would keep five digits.
const LEAST_INDEPENDENT: f64 = 1e-11;
/// It is also collinear within this many roundings of its stored values, since those of the earlier ones add to it.
const ROUNDINGS: f64 = 8.0;
/// An earlier predictor is named as a cause if it makes up this share of the collinear one, far above rounding.
const LEAST_NAMED: f64 = 1e-7;

/// The exact posterior of a linear model, under a flat or a normal prior on the slopes.
///
/// An unknown noise sd has the prior 1/variance, and is integrated out.
///
/// ```
/// use credint_conjugate::regression::{Design, LinearFit, Quantity};
///
/// let design = Design::new(vec![1.1, 2.9, 5.2, 6.8], vec![("x".into(), vec![0.0, 1.0, 2.0, 3.0])])?;
/// let flat = LinearFit::flat(&design, None)?.marginal(&Quantity::Slope(0))?;
/// let shrunk = LinearFit::ridge(&design, 0.5, Some(1.0))?.marginal(&Quantity::Slope(0))?;
/// assert!(shrunk.quantile(0.5)? < flat.quantile(0.5)?);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct LinearFit {
    pub(super) frame: Frame,
    /// The slopes are `basis` times coordinates that are independent given the sd.
    basis: DMatrix<f64>,
    /// One for each coordinate.
    directions: Vec<Direction>,
    /// Infinite for the flat prior.
    prior_sd: f64,
    noise: Noise,
}

/// What is known of the noise sd.
#[derive(Debug, Clone)]
enum Noise {
    Known(f64),
    /// The posterior of its square, under a flat prior on the slopes.
    Conjugate(InverseGamma),
    Integrated {
        posterior: SharedUnivariate,
        nodes: Vec<Node>,
        is_flat_prior: bool,
    },
}

/// A coordinate's posterior, given the noise sd.
pub(super) struct Coordinate {
    pub mean: f64,
    pub sd: f64,
}

/// A [`Functional`] in terms of independent normals.
pub(super) struct Resolved {
    /// Its weights on the coordinates.
    pub seen: DVector<f64>,
    /// Its weights on standard normals, for the part of the slopes that only the prior speaks of.
    pub unseen: DVector<f64>,
    pub level: f64,
    pub noise: f64,
}

impl LinearFit {
    /// The fit under a flat prior, whose intervals are those of least squares. It works by QR.
    ///
    /// # Errors
    /// Fails, naming them, if some predictors are collinear; if there are too few rows; and if the fit is exact
    /// while the sd is unknown.
    pub fn flat(design: &Design, known_sd: Option<f64>) -> Result<Self> {
        let count = design.predictors();
        let rows = design.rows();
        let needed = count + 1 + usize::from(known_sd.is_none());
        if rows < needed {
            return Err(Error::Improper(format!(
                "a flat prior needs {needed} rows for this model, but there are {rows}; give a normal or Laplace prior"
            )));
        }
        let triangle = design.triangle()?;
        if let Some(j) = (0..count).find(|&j| is_collinear(design, &triangle, j)) {
            return Err(collinear(design, &triangle, j));
        }
        let noise = match known_sd {
            Some(sd) => Noise::known(sd)?,
            None => Noise::of_least_squares(design, &triangle)?,
        };
        check::memory(2 * count * count)?;
        let predictors = triangle.view((0, 0), (count, count));
        let inverse = predictors.solve_upper_triangular(&DMatrix::identity(count, count));
        Ok(Self {
            frame: design.frame(),
            basis: inverse.ok_or(Error::Accuracy("the slopes"))?,
            directions: (0..count)
                .map(|i| Direction { strength: 1.0, response: triangle[(i, count)] })
                .collect(),
            prior_sd: f64::INFINITY,
            noise,
        })
    }

    /// The fit with slopes that are Normal(0, `prior_sd`) beforehand: ridge regression, with full intervals.
    ///
    /// At a known sd σ the mode minimises RSS + (σ / `prior_sd`)²·‖β‖². Any number of predictors will do.
    ///
    /// # Errors
    /// Fails unless both sds are positive. An unknown sd needs four rows, and a fit that is not exact.
    pub fn ridge(design: &Design, prior_sd: f64, known_sd: Option<f64>) -> Result<Self> {
        check::positive("the prior's sd", prior_sd)?;
        let singular = Singular::of(design)?;
        let noise = match known_sd {
            Some(sd) => Noise::known(sd)?,
            None => Noise::integrated(&Spectrum::new(&singular, prior_sd))?,
        };
        let Singular { basis, directions, .. } = singular;
        Ok(Self { frame: design.frame(), basis, directions, prior_sd, noise })
    }

    /// The noise sd, if it was given.
    pub fn known_sd(&self) -> Option<f64> {
        if let Noise::Known(sd) = self.noise { Some(sd) } else { None }
    }

    /// Whether the sd's prior is flat instead of 1/variance, because the predictors can fit the rows exactly.
    pub fn has_flat_noise_prior(&self) -> bool {
        matches!(self.noise, Noise::Integrated { is_flat_prior: true, .. })
    }

    /// Whether the marginals come from quadrature over the sd.
    pub fn is_integrated(&self) -> bool {
        matches!(self.noise, Noise::Integrated { .. })
    }

    /// The penalty on ‖β‖² beside the RSS, which is scikit-learn's alpha, and the noise sd that it is taken at:
    /// the known one, or else its posterior median.
    ///
    /// # Errors
    /// Fails if that median cannot be computed.
    pub fn penalty(&self) -> Result<(f64, f64)> {
        let sd = match self.known_sd() {
            Some(sd) => sd,
            None => self.noise_posterior()?.quantile(0.5)?,
        };
        Ok((self.penalty_at(sd), sd))
    }

    /// The posterior of one quantity.
    ///
    /// # Errors
    /// Fails for the sd where that is known, and for a slope or a prediction that does not match the predictors.
    pub fn marginal(&self, quantity: &Quantity) -> Result<SharedUnivariate> {
        let Some(resolved) = self.resolve(quantity)? else { return self.noise_posterior() };
        Ok(match &self.noise {
            Noise::Known(sd) => Arc::new(self.given_sd(&resolved, *sd)?),
            Noise::Conjugate(variance) => {
                let typical = self.given_sd(&resolved, (variance.scale() / variance.shape()).sqrt())?;
                Arc::new(StudentT::new(2.0 * variance.shape(), typical.location(), typical.scale())?)
            }
            Noise::Integrated { nodes, .. } => {
                let parts = nodes.iter().map(|node| Ok((node.weight, self.given_sd(&resolved, node.sd)?)));
                Arc::new(Mixture::new(parts.collect::<Result<Vec<_>>>()?)?)
            }
        })
    }

    fn penalty_at(&self, sd: f64) -> f64 {
        (sd / self.prior_sd).powi(2)
    }

    pub(super) fn coordinates(&self, sd: f64) -> impl Iterator<Item = Coordinate> {
        let penalty = self.penalty_at(sd);
        self.directions.iter().map(move |&Direction { strength, response }| {
            let precision = strength * strength + penalty;
            Coordinate { mean: strength * response / precision, sd: sd / precision.sqrt() }
        })
    }

    /// The length of [`Resolved::seen`].
    pub(super) fn seen_count(&self) -> usize {
        self.directions.len()
    }

    /// The length of [`Resolved::unseen`], which is zero if the coordinates span the slopes.
    pub(super) fn unseen_count(&self) -> usize {
        if self.basis.is_square() { 0 } else { self.basis.nrows() }
    }

    /// None for the sd, which is not linear in the slopes.
    pub(super) fn resolve(&self, quantity: &Quantity) -> Result<Option<Resolved>> {
        let Some(Functional { slopes, level, noise }) = self.frame.functional(quantity)? else {
            return Ok(None);
        };
        let seen = self.basis.tr_mul(&slopes);
        let unseen = if self.unseen_count() == 0 {
            DVector::zeros(0)
        } else {
            (&slopes - &self.basis * &seen) * self.prior_sd
        };
        Ok(Some(Resolved { seen, unseen, level, noise }))
    }

    /// A quantity's posterior at one noise sd.
    fn given_sd(&self, quantity: &Resolved, sd: f64) -> Result<Normal> {
        let mut mean = quantity.level * self.frame.response_mean;
        let share_of_noise = quantity.level / self.frame.rows + quantity.noise;
        let mut variance = quantity.unseen.norm_squared() + sd * sd * share_of_noise;
        for (weight, coordinate) in quantity.seen.iter().zip(self.coordinates(sd)) {
            mean += weight * coordinate.mean;
            variance += (weight * coordinate.sd).powi(2);
        }
        Normal::new(mean, variance.sqrt())
    }

    pub(super) fn noise_posterior(&self) -> Result<SharedUnivariate> {
        match &self.noise {
            Noise::Known(_) => Err(Error::Mismatch("the sd is known, so it has no posterior".into())),
            Noise::Conjugate(variance) => Ok(Arc::new(RootInverseGamma::new(variance.clone()))),
            Noise::Integrated { posterior, .. } => Ok(posterior.clone()),
        }
    }
}

impl Noise {
    fn known(sd: f64) -> Result<Self> {
        check::positive("the known sd", sd).map(Self::Known)
    }

    fn of_least_squares(design: &Design, triangle: &DMatrix<f64>) -> Result<Self> {
        let count = design.predictors();
        let residual_norm = triangle[(count, count)].abs();
        if design.fits_exactly(residual_norm, triangle.column(count).norm()) {
            return Err(Error::Improper(
                "the fit is exact, so the noise sd has no posterior; give a known sd".into(),
            ));
        }
        let freedom = (design.rows() - count - 1) as f64;
        InverseGamma::new(freedom / 2.0, residual_norm.powi(2) / 2.0).map(Self::Conjugate)
    }

    fn integrated(spectrum: &Spectrum) -> Result<Self> {
        let posterior = spectrum.posterior()?;
        let nodes = spectrum.rule(&posterior)?;
        Ok(Self::Integrated { posterior, nodes, is_flat_prior: spectrum.needs_flat_prior() })
    }
}

/// Whether the earlier predictors leave nothing of predictor `j`. What they leave is on the triangle's diagonal.
fn is_collinear(design: &Design, triangle: &DMatrix<f64>, j: usize) -> bool {
    triangle[(j, j)].abs() <= LEAST_INDEPENDENT * triangle.column(j).norm() + ROUNDINGS * design.rounding(j)
}

/// The error that names predictor `j`, and the earlier ones that it is made of.
fn collinear(design: &Design, triangle: &DMatrix<f64>, j: usize) -> Error {
    let names = design.names();
    let mut others = Vec::new();
    if let Some(weights) =
        triangle.view((0, 0), (j, j)).solve_upper_triangular(&triangle.view((0, j), (j, 1)))
    {
        let least = LEAST_NAMED * triangle.column(j).norm();
        let takes_part = |&i: &usize| (weights[i] * triangle.column(i).norm()).abs() > least;
        others.extend((0..j).filter(takes_part).map(|i| format!("`{}`", names[i])));
    }
    let cause =
        if others.is_empty() { "constant".into() } else { format!("collinear with {}", others.join(", ")) };
    Error::Improper(format!(
        "`{}` is {cause}, so a flat prior leaves its slope undetermined; drop it, or give a normal prior",
        names[j]
    ))
}
