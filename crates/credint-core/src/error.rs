//! The one error type of the libraries.

/// The result of anything that can be refused or can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no answer.
///
/// ```
/// # use credint_core::{Beta, Error};
/// let error = Beta::new(-1.0, 2.0).unwrap_err();
/// assert!(matches!(error, Error::Parameter { name: "a", .. }));
/// assert_eq!(error.to_string(), "a must be positive and finite, not -1");
/// ```
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A number is outside its range.
    #[error("{name} must be {requirement}, not {}", Brief(*value))]
    Parameter {
        /// What the number is.
        name: &'static str,
        /// The number given.
        value: f64,
        /// What it should have been.
        requirement: &'static str,
    },
    /// Text does not spell what it is read as.
    #[error("{0}")]
    Unreadable(String),
    /// The arguments do not fit together, as when their lengths differ or a count stands where a density must.
    #[error("{0}")]
    Mismatch(String),
    /// A prior, a posterior or a density has no finite integral, or the data do not determine a parameter.
    #[error("{0}")]
    Improper(String),
    /// Nothing can meet what was stated, as with data that the prior rules out.
    #[error("{0}")]
    Impossible(String),
    /// A function or an event has no value on part of the mass.
    #[error("{0}")]
    Undefined(String),
    /// The expected loss is infinite, or has no minimum.
    #[error("{0}")]
    NoOptimum(String),
    /// The job is past a stated limit of exact methods.
    #[error("{0}")]
    Limit(String),
    /// The result has no exact form here, though it can be simulated. It has both a density and a point mass, or
    /// too many values or turns to list.
    #[error(
        "the result has a point mass beside its density, or too many values or turns, so it must be simulated"
    )]
    NeedsDraws,
    /// A solver could not meet its tolerance on the named quantity.
    #[error("{0} cannot be computed to full accuracy in double precision")]
    Accuracy(&'static str),
    /// The work needs more memory than the system will give.
    #[error("this needs about {:.2} GB more memory, which the system will not give", Brief(*bytes as f64 / 1e9))]
    Memory {
        /// How much was asked for.
        bytes: usize,
    },
}

impl Error {
    /// The error for `what` having no value on this share of a distribution's mass.
    pub(crate) fn undefined_on(what: &str, share: f64) -> Self {
        Self::Undefined(format!("{what} is undefined on {:.3}% of the mass", Brief(100.0 * share)))
    }
}

/// Checks of a parameter, which return the value or an [`Error::Parameter`], and one of memory.
pub mod check {
    use super::{Error, Result};
    use crate::doubles::{HUGE, TINY};

    /// The largest shape or count. Above it, doubles no longer hold every integer with room to spare.
    pub const LARGEST_SHAPE: f64 = 1e15;
    /// The smallest shape for which the special functions are relied on.
    const SMALLEST_SHAPE: f64 = 1e-30;

    /// Passes `value` if `holds`.
    pub fn that(holds: bool, name: &'static str, value: f64, requirement: &'static str) -> Result<f64> {
        if holds { Ok(value) } else { Err(Error::Parameter { name, value, requirement }) }
    }

    /// Neither infinite nor NaN.
    pub fn finite(name: &'static str, value: f64) -> Result<f64> {
        that(value.is_finite(), name, value, "a finite number")
    }

    /// Above zero, and well inside the range of doubles.
    pub fn positive(name: &'static str, value: f64) -> Result<f64> {
        that(value > 0.0 && value.is_finite(), name, value, "positive and finite")?;
        that((TINY..=HUGE).contains(&value), name, value, "between 1e-300 and 1e300")
    }

    /// Finite and not below zero.
    pub fn non_negative(name: &'static str, value: f64) -> Result<f64> {
        that(value >= 0.0 && value.is_finite(), name, value, "zero or positive, and finite")
    }

    /// Positive, and in the range where the special functions are accurate.
    pub fn shape(name: &'static str, value: f64) -> Result<f64> {
        positive(name, value)?;
        that((SMALLEST_SHAPE..=LARGEST_SHAPE).contains(&value), name, value, "between 1e-30 and 1e15")
    }

    /// A whole number from zero up.
    #[inline]
    pub fn count(name: &'static str, value: f64) -> Result<f64> {
        /// Doubles from here up have no fraction, so adding this rounds. Every row of a table is checked, and a cast
        /// or `fract` takes several times as long.
        const ROUNDER: f64 = 1.0 / f64::EPSILON;
        let whole = (0.0..=LARGEST_SHAPE).contains(&value) && (value + ROUNDER) - ROUNDER == value;
        that(whole, name, value, "a whole number from 0 to 1e15")
    }

    /// Room for this many more doubles. An allocation that fails aborts the program, so large ones ask first.
    pub fn memory(doubles: usize) -> Result<()> {
        /// Left over for the small allocations that go with a large one. Any less than this is not worth asking about.
        const SPARE_BYTES: usize = 32 << 20;
        let bytes = doubles.saturating_mul(size_of::<f64>());
        if bytes < SPARE_BYTES {
            return Ok(());
        }
        let mut trial = Vec::<u8>::new();
        let granted = trial.try_reserve_exact(bytes.saturating_add(SPARE_BYTES));
        // An allocation that nothing uses would be optimised away.
        std::hint::black_box(&trial);
        granted.map_err(|_| Error::Memory { bytes })
    }

    /// From zero to one.
    pub fn probability(name: &'static str, value: f64) -> Result<f64> {
        that((0.0..=1.0).contains(&value), name, value, "between 0 and 1")
    }
}

/// Shows a number in a message: at most ten digits, with an exponent only where it helps.
#[derive(Debug, Clone, Copy)]
pub struct Brief(pub f64);

impl Brief {
    /// The significant digits, unless the format gives a precision.
    const DIGITS: usize = 10;
    /// Outside these sizes, an exponent is easier to read than a run of zeros.
    const PLAIN: std::ops::Range<f64> = 1e-4..1e12;
}

impl std::fmt::Display for Brief {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let decimals = f.precision().unwrap_or(Self::DIGITS).saturating_sub(1);
        let rounded: f64 = format!("{:.decimals$e}", self.0).parse().unwrap_or(self.0);
        if rounded == 0.0 || Self::PLAIN.contains(&rounded.abs()) {
            // Adding zero turns −0 into 0.
            write!(f, "{}", rounded + 0.0)
        } else {
            write!(f, "{rounded:e}")
        }
    }
}
