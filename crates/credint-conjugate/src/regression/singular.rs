//! A design in the directions of its singular vectors, where the slopes are independent under a normal prior.

use credint_core::plumbing::check;
use credint_core::{Error, Result};
use nalgebra::{DMatrix, DVector};

use super::design::{Design, LOST_IN_FACTORISING};

/// The factorisation takes a few sweeps for each singular value, so this many have failed.
const SWEEPS_PER_VALUE: usize = 200;
/// It gets this many besides, so that a small design has room too.
const SPARE_SWEEPS: usize = 1000;
/// A copy of the triangle, both sets of singular vectors, their sorted copies and the basis.
const MATRICES_HELD: usize = 6;

/// One coordinate of the slopes.
#[derive(Debug, Clone, Copy)]
pub(super) struct Direction {
    /// How far a unit of the coordinate moves the response.
    pub strength: f64,
    /// The response's component in the direction that it moves.
    pub response: f64,
}

/// The centred predictors' singular directions that are not lost in rounding.
pub(super) struct Singular {
    /// Each column is the slopes that one direction stands for.
    pub basis: DMatrix<f64>,
    pub directions: Vec<Direction>,
    /// The degrees of freedom that neither those directions nor the intercept take.
    pub spare: f64,
    /// The sum of squares that least squares leaves, or zero if that is only rounding.
    pub residual_squares: f64,
}

impl Singular {
    pub fn of(design: &Design) -> Result<Self> {
        let count = design.predictors();
        let triangle = design.triangle()?;
        let response = triangle.column(count).into_owned();
        // Centring takes one dimension from the rows.
        let freedom = design.rows() - 1;
        let mut residual = response.clone();
        let mut basis = Vec::new();
        let mut directions = Vec::new();
        if count > 0 {
            let Factors { left, values, right } = Factors::of(&triangle, count)?;
            for i in (0..values.len().min(freedom)).filter(|&i| values[i] > LOST_IN_FACTORISING * values[0]) {
                let along = left.column(i).dot(&response);
                residual -= left.column(i) * along;
                directions.push(Direction { strength: values[i], response: along });
                basis.extend(right.row(i).iter());
            }
        }
        let is_exact = design.fits_exactly(residual.norm(), response.norm());
        Ok(Self {
            basis: DMatrix::from_vec(count, directions.len(), basis),
            spare: (freedom - directions.len()) as f64,
            directions,
            residual_squares: if is_exact { 0.0 } else { residual.norm_squared() },
        })
    }
}

/// A matrix as left · diag(values) · right, with the values in descending order.
struct Factors {
    left: DMatrix<f64>,
    values: DVector<f64>,
    right: DMatrix<f64>,
}

impl Factors {
    /// The factors of the first `count` columns.
    fn of(triangle: &DMatrix<f64>, count: usize) -> Result<Self> {
        const FAILURE: Error = Error::Accuracy("the predictors' singular values");
        check::memory(MATRICES_HELD * count * triangle.nrows())?;
        let predictors = triangle.columns(0, count).into_owned();
        let most_sweeps = SWEEPS_PER_VALUE * count + SPARE_SWEEPS;
        let svd = predictors.try_svd(true, true, f64::EPSILON, most_sweeps).ok_or(FAILURE)?;
        Ok(Self { left: svd.u.ok_or(FAILURE)?, values: svd.singular_values, right: svd.v_t.ok_or(FAILURE)? })
    }
}
