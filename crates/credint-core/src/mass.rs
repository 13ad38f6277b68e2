//! The probability that an interval holds.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result, check};

/// The probability that an interval or region holds: strictly between 0 and 1.
///
/// ```
/// # use credint_core::Mass;
/// assert_eq!(Mass::new(0.5)?.tail(), 0.25);
/// assert!(Mass::new(95.0).is_err());
/// assert_eq!("95%".parse::<Mass>()?, Mass::P95);
/// assert_eq!("0.999".parse::<Mass>()?.to_string(), "99.9%");
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub struct Mass {
    value: f64,
    normal_score: f64,
}

impl Mass {
    /// The customary 95%.
    pub const P95: Self = Self { value: 0.95, normal_score: 1.959_963_984_540_054 };

    /// The mass with this probability.
    ///
    /// # Errors
    /// Unless `value` is above 0 and below 1.
    pub fn new(value: f64) -> Result<Self> {
        check::that(value > 0.0 && value < 1.0, "the mass", value, "above 0 and below 1")?;
        // Each form keeps the digits of whichever is smaller, the mass or what it leaves out.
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
    type Error = Error;

    fn try_from(value: f64) -> Result<Self> {
        Self::new(value)
    }
}

impl From<Mass> for f64 {
    fn from(mass: Mass) -> f64 {
        mass.value
    }
}

impl FromStr for Mass {
    type Err = Error;

    /// Reads a probability such as `0.95`, or a percentage such as `95%`. The two give the same double.
    fn from_str(text: &str) -> Result<Self> {
        let value = match text.strip_suffix('%') {
            Some(percentage) => hundredth_of(percentage.trim_end()),
            None => text.parse().ok(),
        };
        let unreadable = || Error::Unreadable(format!("a mass is written as 0.95 or 95%, not {text:?}"));
        Self::new(value.ok_or_else(unreadable)?)
    }
}

/// Moves the decimal point in the text, since a division would round twice: 99.9 / 100 is not 0.999.
fn hundredth_of(number: &str) -> Option<f64> {
    let (digits, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(2)?;
    format!("{digits}e{exponent}").parse().ok()
}

impl fmt::Display for Mass {
    /// A percentage: to the format's number of decimals, or else one that reads back as the same mass.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(decimals) = f.precision() {
            return write!(f, "{:.decimals$}%", 100.0 * self.value);
        }
        // The value is written as "0." and its decimals, of which the first two are the whole percentage.
        let decimals = format!("{:0<2}", &self.value.to_string()["0.".len()..]);
        let (whole, fraction) = decimals.split_at(2);
        let whole = whole.strip_prefix('0').unwrap_or(whole);
        let point = if fraction.is_empty() { "" } else { "." };
        f.pad(&format!("{whole}{point}{fraction}%"))
    }
}
