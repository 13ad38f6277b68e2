//! The things that a fit is asked about, as functions of its slopes.

use credint_core::plumbing::check;
use credint_core::{Error, Result};
use nalgebra::DVector;

/// Something that a fit has a posterior for.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Quantity {
    /// The mean response where every predictor is zero, or at their means if the design is standardised.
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

/// What a fit keeps of its design, to turn quantities into functions of the slopes.
#[derive(Debug, Clone)]
pub(super) struct Frame {
    pub rows: f64,
    pub response_mean: f64,
    /// Each predictor's mean.
    pub means: Vec<f64>,
    /// What each predictor is divided by: 1, or its sd once standardised.
    pub scales: Vec<f64>,
    pub is_standardised: bool,
}

impl Frame {
    /// None for the sd, which is not linear in the slopes.
    pub fn functional(&self, quantity: &Quantity) -> Result<Option<Functional>> {
        let count = self.means.len();
        Ok(match quantity {
            Quantity::Sd => None,
            Quantity::Intercept => {
                let origin = |j: usize| if self.is_standardised { self.means[j] } else { 0.0 };
                Some(Functional { slopes: self.centred(origin), level: 1.0, noise: 0.0 })
            }
            &Quantity::Slope(slope) => {
                check::that(slope < count, "the slope's position", slope as f64, "that of a predictor")?;
                let slopes = DVector::from_fn(count, |j, _| f64::from(j == slope));
                Some(Functional { slopes, level: 0.0, noise: 0.0 })
            }
            Quantity::Prediction(x) => {
                if x.len() != count {
                    let found = x.len();
                    return Err(Error::Mismatch(format!(
                        "a prediction needs a value for each of {count} predictors, but has {found}"
                    )));
                }
                Some(Functional { slopes: self.centred(|j| x[j]), level: 1.0, noise: 1.0 })
            }
        })
    }

    /// A value of each predictor, on the scale of the fit.
    fn centred(&self, value: impl Fn(usize) -> f64) -> DVector<f64> {
        DVector::from_fn(self.means.len(), |j, _| (value(j) - self.means[j]) / self.scales[j])
    }
}
