use credint_core::plumbing::check;
use credint_core::{Position, Result};

use crate::conjugate::Statistic;

/// The size, mean and spread of some normal values. Merging stays accurate however far they lie from zero.
///
/// It updates a [`NormalInverseGamma`](crate::NormalInverseGamma), and the evidence is the density of the values.
///
/// ```
/// let sample = credint_conjugate::Sample::from_values(&[2.0, 4.0, 6.0])?;
/// assert_eq!((sample.size(), sample.mean(), sample.sd()), (3.0, 4.0, Some(2.0)));
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    pub(super) size: f64,
    pub(super) mean: Position,
    /// The sum of squares about the mean, or NaN if it was not given.
    pub(super) squares: f64,
}

impl Sample {
    /// The sample of one value.
    ///
    /// # Errors
    /// Fails unless the value is finite.
    #[inline]
    pub fn one(value: f64) -> Result<Self> {
        Ok(Self { size: 1.0, mean: check::finite("a value", value)?.into(), squares: 0.0 })
    }

    /// The sample of these values.
    ///
    /// # Errors
    /// Fails unless there is a value, and all are finite.
    pub fn from_values(values: &[f64]) -> Result<Self> {
        check_size(values.len() as f64)?;
        let mut sample = Self::one(values[0])?;
        for &value in &values[1..] {
            sample.merge(&Self::one(value)?);
        }
        Ok(sample)
    }

    /// The sample behind a published summary. `sd` divides by n − 1, and may be left out where the true sd is known.
    ///
    /// # Errors
    /// Fails unless `size` is a whole number from 1, `mean` is finite, and `sd` is finite and not negative.
    pub fn from_summary(size: f64, mean: f64, sd: Option<f64>) -> Result<Self> {
        check_size(size)?;
        let squares = match sd {
            Some(sd) => (size - 1.0) * check::non_negative("the sample sd", sd)? * sd,
            None => f64::NAN,
        };
        Ok(Self { size, mean: check::finite("the mean", mean)?.into(), squares })
    }

    /// The number of values.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// The mean of the values.
    pub fn mean(&self) -> f64 {
        self.mean.get()
    }

    /// The standard deviation of the values, with divisor n − 1. None for one value, or if it was not given.
    pub fn sd(&self) -> Option<f64> {
        Some((self.squares / (self.size - 1.0)).sqrt()).filter(|sd| !sd.is_nan())
    }

    /// The same values, each counted `weight` times.
    pub(super) fn weighted(self, weight: f64) -> Self {
        Self { size: weight * self.size, squares: weight * self.squares, ..self }
    }
}

#[inline]
pub(super) fn check_size(size: f64) -> Result<f64> {
    check::that(check::count("n", size)? >= 1.0, "n", size, "at least 1")
}

impl Statistic for Sample {
    #[inline]
    fn merge(&mut self, other: &Self) {
        let gap = other.mean.minus(self.mean);
        let share = other.size / (self.size + other.size);
        self.squares += other.squares + gap * gap * self.size * share;
        self.mean = self.mean + gap * share;
        self.size += other.size;
    }
}
