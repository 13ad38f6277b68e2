//! The generic highest-density solver: find the density level whose superlevel set holds the mass.

mod cut;
mod integer;
mod landscape;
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
pub fn by_threshold(distribution: &(impl Univariate + ?Sized), mass: Mass) -> Result<Region> {
    let landscape = distribution.landscape()?;
    match distribution.support().kind {
        Kind::Integer => integer::solve(distribution, &landscape, mass),
        _ => threshold::solve(distribution, &landscape, mass),
    }
}
