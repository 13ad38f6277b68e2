//! Noticing angles that are not in radians.

use std::f64::consts::TAU;

use crate::error::{Error, ErrorKind, Result};
use crate::warning::Warning;

/// An angle that a sampler leaves free may stray over the end of one turn, but seldom this far.
const FARTHEST_ANGLE: f64 = 1.5 * TAU;
/// The length of such angles' mean direction is above this. Degrees that are read as radians point every way.
const LEAST_AGREEMENT: f64 = 0.5;

/// Refuses angles that look like degrees, and warns of those that might be.
pub(super) fn check_radians(name: &str, angles: &[f64]) -> Result<Option<Warning>> {
    let finite = || angles.iter().copied().filter(|angle| angle.is_finite());
    let largest = finite().map(f64::abs).fold(0.0, f64::max);
    if largest <= FARTHEST_ANGLE {
        return Ok(None);
    }
    let warning = Warning::MaybeDegrees(name.into(), largest);
    let resultant = finite().map(f64::sin).sum::<f64>().hypot(finite().map(f64::cos).sum());
    if resultant / (finite().count() as f64) < LEAST_AGREEMENT {
        return Err(Error::new(ErrorKind::Data, warning.message().unspelled()));
    }
    Ok(Some(warning))
}
