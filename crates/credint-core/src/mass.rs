//! The probability that an interval holds.

use crate::{Result, check};

/// The probability that an interval or region holds: strictly between 0 and 1.
///
/// ```
/// # use credint_core::Mass;
/// assert_eq!(Mass::new(0.5)?.tail(), 0.25);
/// assert!(Mass::new(95.0).is_err());
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "f64", into = "f64")
)]
pub struct Mass {
    value: f64,
    normal_score: f64,
}

impl Mass {
    /// Fails unless `value` is above 0 and below 1.
    pub fn new(value: f64) -> Result<Self> {
        check::that(value > 0.0 && value < 1.0, "the mass", value, "above 0 and below 1")?;
        let normal_score = if value > 0.5 {
            -xsf::ndtri((1.0 - value) / 2.0)
        } else {
            std::f64::consts::SQRT_2 * xsf::erfinv(value)
        };
        Ok(Self { value, normal_score })
    }

    /// The mass as a number.
    pub fn get(self) -> f64 {
        self.value
    }

    /// The probability left outside.
    pub fn outside(self) -> f64 {
        1.0 - self.value
    }

    /// The probability on each side of an equal-tailed interval.
    pub fn tail(self) -> f64 {
        self.outside() / 2.0
    }

    /// The z for which a standard normal has this mass between −z and z.
    pub fn normal_score(self) -> f64 {
        self.normal_score
    }
}

impl TryFrom<f64> for Mass {
    type Error = crate::Error;

    fn try_from(value: f64) -> Result<Self> {
        Self::new(value)
    }
}

impl From<Mass> for f64 {
    fn from(mass: Mass) -> f64 {
        mass.value
    }
}
