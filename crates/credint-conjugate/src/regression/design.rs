use credint_core::plumbing::check;
use credint_core::{Error, Result};
use nalgebra::{DMatrix, DVector};

/// Rows handled at a time, so that a block stays in cache.
const BLOCK: usize = 256;

/// A response and its predictors.
#[derive(Debug, Clone)]
pub struct Design {
    names: Vec<String>,
    /// The predictors and then the response, each centred.
    columns: Vec<Vec<f64>>,
    means: Vec<f64>,
    /// What each predictor is divided by: 1, or its sd once standardised.
    scales: Vec<f64>,
    is_standardised: bool,
}

/// Something that a fit has a posterior for.
#[derive(Debug, Clone, PartialEq)]
pub enum Quantity {
    /// The intercept.
    Intercept,
    /// The slope of the predictor at this position.
    Slope(usize),
    /// The noise's standard deviation.
    Sd,
    /// A new observation at these values of the predictors, on their original scale.
    Prediction(Vec<f64>),
}

/// `slopes · β + level · (the fitted mean at the centre) + noise · (a new error)`.
pub(super) struct Functional {
    pub slopes: DVector<f64>,
    pub level: f64,
    pub noise: f64,
}

impl Design {
    /// The most predictors.
    pub const MOST_PREDICTORS: usize = 5000;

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
            // Measuring from the first value makes a constant column exactly zero.
            let first = column[0];
            let shift = column.iter().map(|x| x - first).sum::<f64>() / rows as f64;
            let mut largest: f64 = 0.0;
            for x in column.iter_mut() {
                *x = (*x - first) - shift;
                largest = if x.abs() > largest { x.abs() } else { largest };
            }
            means.push(check::finite("every value", first + shift)?);
            check::that(
                largest == 0.0 || (1e-100..1e100).contains(&largest),
                "a column's spread",
                largest,
                "between 1e-100 and 1e100",
            )?;
        }
        Ok(Self { names, columns, means, scales: vec![1.0; count], is_standardised: false })
    }

    /// Centres the predictors and divides each by its sd (divisor n). Results are then on that scale.
    ///
    /// Fails if a predictor is constant.
    pub fn standardised(mut self) -> Result<Self> {
        for ((column, scale), name) in self.columns.iter_mut().zip(&mut self.scales).zip(&self.names) {
            let sd = (column.iter().map(|x| x * x).sum::<f64>() / column.len() as f64).sqrt();
            if sd == 0.0 {
                return Err(Error::Undefined(format!("`{name}` is constant, so it cannot be standardised")));
            }
            column.iter_mut().for_each(|x| *x /= sd);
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

    pub(super) fn frame(&self) -> Frame {
        let mut means = self.means.clone();
        let response_mean = means.pop().unwrap_or(0.0);
        Frame {
            rows: self.rows() as f64,
            means,
            scales: self.scales.clone(),
            response_mean,
            is_standardised: self.is_standardised,
        }
    }

    /// How large rounding in a column's stored values is, in the norm of the centred column.
    pub(super) fn rounding(&self, column: usize) -> f64 {
        f64::EPSILON * (self.rows() as f64).sqrt() * self.means[column].abs()
            / self.scales.get(column).unwrap_or(&1.0)
    }

    fn blocks(&self, rows: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
        (0..self.rows()).step_by(rows).map(move |start| start..(start + rows).min(self.rows()))
    }

    /// The products of all centred columns with each other, the response last.
    pub(super) fn gram(&self) -> Result<DMatrix<f64>> {
        let width = self.columns.len();
        // The lasso factorises a part of it, which may be nearly the whole.
        check::memory(width * (3 * width + 2 * BLOCK))?;
        let mut gram = DMatrix::zeros(width, width);
        for rows in self.blocks(BLOCK) {
            let mut values = Vec::with_capacity(rows.len() * width);
            self.columns.iter().for_each(|column| values.extend_from_slice(&column[rows.clone()]));
            let block = DMatrix::from_vec(rows.len(), width, values);
            // Only the upper triangle is needed, in a few wide strips.
            let transposed = block.transpose();
            for start in (0..width).step_by(72) {
                let (count, above) = (72.min(width - start), (start + 72).min(width));
                gram.view_mut((0, start), (above, count)).gemm(
                    1.0,
                    &transposed.rows(0, above),
                    &block.columns(start, count),
                    1.0,
                );
            }
        }
        gram.fill_lower_triangle_with_upper_triangle();
        Ok(gram)
    }

    /// R of the QR factorisation of the centred columns, the response last. Unlike the Gram matrix, it does not
    /// square the condition number.
    pub(super) fn triangle(&self) -> Result<DMatrix<f64>> {
        let width = self.columns.len();
        let block = BLOCK.max(4 * width);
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

/// What a fit keeps of its design, to turn quantities into functions of the slopes.
#[derive(Debug, Clone)]
pub(super) struct Frame {
    pub rows: f64,
    pub response_mean: f64,
    means: Vec<f64>,
    scales: Vec<f64>,
    is_standardised: bool,
}

impl Frame {
    /// None for the sd, which is not linear in the slopes.
    pub fn functional(&self, quantity: &Quantity) -> Result<Option<Functional>> {
        let count = self.means.len();
        let at = |x: &dyn Fn(usize) -> f64| {
            DVector::from_fn(count, |j, _| (x(j) - self.means[j]) / self.scales[j])
        };
        Ok(match quantity {
            Quantity::Sd => None,
            Quantity::Intercept => Some(Functional {
                slopes: at(&|j| if self.is_standardised { self.means[j] } else { 0.0 }),
                level: 1.0,
                noise: 0.0,
            }),
            &Quantity::Slope(slope) => {
                check::that(slope < count, "the slope's position", slope as f64, "that of a predictor")?;
                Some(Functional {
                    slopes: DVector::from_fn(count, |j, _| f64::from(u8::from(j == slope))),
                    level: 0.0,
                    noise: 0.0,
                })
            }
            Quantity::Prediction(x) => {
                check::that(
                    x.len() == count,
                    "the number of values",
                    x.len() as f64,
                    "that of the predictors",
                )?;
                Some(Functional { slopes: at(&|j| x[j]), level: 1.0, noise: 1.0 })
            }
        })
    }
}
