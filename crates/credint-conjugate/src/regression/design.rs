use std::ops::Range;

use credint_core::plumbing::check;
use credint_core::{Error, Result};
use nalgebra::{DMatrix, DVector};

use super::frame::Frame;

/// Rows handled at a time, so that a block stays in cache.
const BLOCK: usize = 256;
/// A block of a QR has at least this many rows for each column, so that redoing the triangle above it costs little.
const ROWS_PER_COLUMN: usize = 4;
/// Columns of the Gram matrix at a time: wide enough for a fast product, and few enough to skip most of the lower half.
const STRIP: usize = 72;
/// A column's largest distance from its mean must be in this range, so that sums of squares stay within doubles.
const SPREADS: Range<f64> = 1e-100..1e100;
/// A length below this share of the one it was computed from is rounding in a factorisation.
pub(super) const LOST_IN_FACTORISING: f64 = 1e-14;

/// A response and its predictors, which are the data of a regression.
///
/// ```
/// use credint_conjugate::regression::Design;
///
/// let design = Design::new(vec![1.1, 2.9, 5.2], vec![("dose".into(), vec![0.0, 1.0, 2.0])])?;
/// assert_eq!(design.rows(), 3);
/// assert_eq!(design.names(), ["dose"]);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Design {
    names: Vec<String>,
    /// The predictors and then the response, each centred.
    columns: Vec<Vec<f64>>,
    /// The mean of each of those columns.
    means: Vec<f64>,
    /// What each predictor is divided by: 1, or its sd once standardised.
    scales: Vec<f64>,
    is_standardised: bool,
}

impl Design {
    /// The most predictors that a design may have. A fit holds several square matrices of that size.
    pub const MOST_PREDICTORS: usize = 5000;

    /// The design with this response, and a name and a column for each predictor. The intercept needs no column.
    ///
    /// # Errors
    /// Fails unless there are rows, every column has one value for each, and all are finite.
    pub fn new(response: Vec<f64>, predictors: Vec<(String, Vec<f64>)>) -> Result<Self> {
        let count = predictors.len();
        check::that(
            count <= Self::MOST_PREDICTORS,
            "the number of predictors",
            count as f64,
            "at most 5000",
        )?;
        let rows = response.len();
        let (names, mut columns): (Vec<String>, Vec<Vec<f64>>) = predictors.into_iter().unzip();
        columns.push(response);
        let mut means = Vec::with_capacity(columns.len());
        for column in &mut columns {
            if column.len() != rows || rows == 0 {
                return Err(Error::Mismatch(
                    "a regression needs rows, and a value of every column in each".into(),
                ));
            }
            means.push(centre(column)?);
        }
        Ok(Self { names, columns, means, scales: vec![1.0; count], is_standardised: false })
    }

    /// Centres the predictors and divides each by its sd (divisor n). Results are then on that scale.
    ///
    /// # Errors
    /// Fails if a predictor is constant.
    pub fn standardised(mut self) -> Result<Self> {
        for ((column, scale), name) in self.columns.iter_mut().zip(&mut self.scales).zip(&self.names) {
            let sd = (column.iter().map(|x| x * x).sum::<f64>() / column.len() as f64).sqrt();
            if sd == 0.0 {
                return Err(Error::Impossible(format!("`{name}` is constant, so it cannot be standardised")));
            }
            for x in column {
                *x /= sd;
            }
            *scale *= sd;
        }
        Ok(Self { is_standardised: true, ..self })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.columns[0].len()
    }

    /// The predictors' names.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The number of predictors, which is also the position of the response among the columns.
    pub(super) fn predictors(&self) -> usize {
        self.names.len()
    }

    pub(super) fn frame(&self) -> Frame {
        Frame {
            rows: self.rows() as f64,
            response_mean: self.means[self.predictors()],
            means: self.means[..self.predictors()].to_vec(),
            scales: self.scales.clone(),
            is_standardised: self.is_standardised,
        }
    }

    /// How large rounding in a column's stored values is, in the norm of the centred column.
    pub(super) fn rounding(&self, column: usize) -> f64 {
        let scale = self.scales.get(column).unwrap_or(&1.0);
        f64::EPSILON * (self.rows() as f64).sqrt() * self.means[column].abs() / scale
    }

    /// Whether residuals of this norm are only rounding: in the factorisation, and in storing and centring a
    /// response of this norm.
    pub(super) fn fits_exactly(&self, residual_norm: f64, response_norm: f64) -> bool {
        residual_norm <= LOST_IN_FACTORISING * response_norm + 2.0 * self.rounding(self.predictors())
    }

    fn blocks(&self, rows: usize) -> impl Iterator<Item = Range<usize>> {
        (0..self.rows()).step_by(rows).map(move |start| start..(start + rows).min(self.rows()))
    }

    /// The products of the centred predictors with each other, and with the response.
    pub(super) fn products(&self) -> Result<(DMatrix<f64>, DVector<f64>)> {
        let width = self.columns.len();
        // The lasso factorises a part of it, which may be nearly the whole.
        check::memory(width * (3 * width + 2 * BLOCK))?;
        let mut gram = DMatrix::zeros(width, width);
        for rows in self.blocks(BLOCK) {
            let mut values = Vec::with_capacity(rows.len() * width);
            for column in &self.columns {
                values.extend_from_slice(&column[rows.clone()]);
            }
            add_upper_products(&mut gram, &DMatrix::from_vec(rows.len(), width, values));
        }
        gram.fill_lower_triangle_with_upper_triangle();
        let count = self.predictors();
        let with_response = gram.column(count).rows(0, count).into_owned();
        Ok((gram.resize(count, count, 0.0), with_response))
    }

    /// R of the QR factorisation of the centred columns, the response last. Unlike the Gram matrix, it does not
    /// square the condition number.
    pub(super) fn triangle(&self) -> Result<DMatrix<f64>> {
        let width = self.columns.len();
        let block = BLOCK.max(ROWS_PER_COLUMN * width);
        check::memory(width * (self.rows().min(width + block) + self.rows().min(width)))?;
        let mut triangle = DMatrix::zeros(0, width);
        for rows in self.blocks(block) {
            let kept = triangle.nrows();
            let mut stacked = triangle.resize_vertically(kept + rows.len(), 0.0);
            for (j, column) in self.columns.iter().enumerate() {
                stacked.view_mut((kept, j), (rows.len(), 1)).copy_from_slice(&column[rows.clone()]);
            }
            triangle = stacked.qr().unpack_r();
        }
        Ok(triangle)
    }
}

/// Subtracts a column's mean, and returns it.
fn centre(column: &mut [f64]) -> Result<f64> {
    // Measuring from the first value makes a constant column exactly zero.
    let first = column[0];
    let shift = column.iter().map(|x| x - first).sum::<f64>() / column.len() as f64;
    let mut spread: f64 = 0.0;
    for x in column {
        *x = (*x - first) - shift;
        spread = if x.abs() > spread { x.abs() } else { spread };
    }
    let mean = check::finite("every value", first + shift)?;
    let is_in_range = spread == 0.0 || SPREADS.contains(&spread);
    check::that(is_in_range, "a column's spread", spread, "between 1e-100 and 1e100")?;
    Ok(mean)
}

/// Adds blockᵀ·block to the upper triangle of `gram`, a strip of columns at a time.
fn add_upper_products(gram: &mut DMatrix<f64>, block: &DMatrix<f64>) {
    let transposed = block.transpose();
    for start in (0..block.ncols()).step_by(STRIP) {
        let end = (start + STRIP).min(block.ncols());
        let mut strip = gram.view_mut((0, start), (end, end - start));
        strip.gemm(1.0, &transposed.rows(0, end), &block.columns(start, end - start), 1.0);
    }
}
