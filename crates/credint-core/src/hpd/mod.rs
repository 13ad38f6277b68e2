//! The generic highest-density solver: find the density level whose superlevel set holds the mass.
//!
//! The density is scanned once, into a [`Landscape`]. Any level then crosses it at most once between two knots, so the
//! set above a level is cheap to find, and a root finder moves the level until that set holds the mass.
//!
//! # Terms
//!
//! | Term | Meaning |
//! |---|---|
//! | Height, level | A log density: that at a point, and one that the density is cut at |
//! | Break | A point where the density may jump, kink or be infinite. The ends of the support are breaks |
//! | Pole | A break toward which the density grows without bound |
//! | Landmark | One of the points, about half a local sd apart, that a distribution offers so that no peak is missed |
//! | Mark | Any point at which a function must be looked at: a landmark, or one added between them |
//! | Mesh, cell | A range with its breaks and marks, and the stretch between two neighbouring ones |
//! | Pivot | A break, or zero, so near one end of a cell that the cell is worked in the log of the distance from it |
//! | Turn | A smooth peak or valley, where the slope is zero |
//! | Knot | A point with its height and slope. Every mark and turn has one, and a break has one on each side |
//! | Landscape | All the knots, ascending. The density is monotone from each to the next |
//! | Plateau | A stretch where the density is flat, so that the mass above a level jumps there |
//! | Depth | A level, measured down from a turn's height so that one close to that turn keeps its digits |
//! | Cut | The set where the density is above a level, with the mass that it holds |
//! | Flank | A stretch of counts whose probabilities fall steadily away from a peak |

mod cut;
mod integer;
mod knot;
mod landscape;
mod modes;
mod outward;
mod plateau;
mod scan;
#[cfg(feature = "rand")]
mod staircase;
mod threshold;

use std::sync::{Arc, OnceLock};

pub use landscape::Landscape;
pub(crate) use outward::OnePeak;

use crate::{Kind, Mass, Region, Result, Univariate};

/// Where a composite distribution keeps its landscape.
pub(crate) type Cache = OnceLock<Result<Arc<Landscape>>>;

/// The highest-density region by its definition, without any of a distribution's faster paths.
///
/// Where the density is flat at the threshold, the central part of the flat stretch is taken. Counts with equal
/// probabilities are taken from the lowest up. Either way the region says that it is not unique.
///
/// # Errors
///
/// [`Accuracy`](crate::Error::Accuracy) if doubles cannot place the region, and
/// [`Mismatch`](crate::Error::Mismatch) for a list of values, which has no density.
pub(crate) fn by_threshold(distribution: &dyn Univariate, mass: Mass) -> Result<Region> {
    let landscape = distribution.landscape()?;
    match distribution.support().kind {
        Kind::Integer => integer::solve(distribution, &landscape, mass),
        _ => threshold::solve(distribution, &landscape, mass),
    }
}
