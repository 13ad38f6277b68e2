//! A function of several counts whose many values are unevenly spaced, such as their ratio.
//!
//! Close up it is a comb, since some values are reached in many ways and their neighbours in one. Only a dip that is
//! much wider than the comb's teeth separates two modes.

use super::blocks::{Resolution, edges};
use super::sorted::Sorted;
use super::valleys::{self, Valley};
use super::{modes, region};
use crate::{Mass, Modes, Region, Result};

/// With fewer distinct values than this in its middle 90%, a list is short enough to be read value by value.
const LEAST_VALUES: usize = 30;
/// Neighbouring gaps are uneven if one is this many times the other.
const UNEVEN: f64 = 1.4;
/// The share of the gaps that must be uneven. On a lattice, only a few between separate modes are.
const LEAST_UNEVEN_SHARE: f64 = 0.2;
/// Each block spans at least two of the heaviest teeth, but there are this many blocks at the least and the most.
const LEAST_BLOCKS: f64 = 8.0;
const MOST_BLOCKS: f64 = 32.0;
/// At this evidence, a block may hold one tooth more than its neighbour without that counting as a peak.
const DRAWS_A_BLOCK: f64 = 12.0;

/// How finely the values' shape can be made out, if they are ragged.
pub(super) fn resolution(sorted: &Sorted) -> Option<Resolution> {
    let bulk = sorted.position_at(0.05 * sorted.total())..sorted.position_at(0.95 * sorted.total()) + 1;
    let mut heaviest: f64 = 0.0;
    let mut distinct = Vec::new();
    for (value, weight) in sorted.distinct(bulk) {
        heaviest = heaviest.max(weight);
        distinct.push(value);
    }
    let is_uneven =
        |three: &&[f64]| !(UNEVEN.recip()..UNEVEN).contains(&((three[2] - three[1]) / (three[1] - three[0])));
    let uneven = distinct.windows(3).filter(is_uneven).count();
    let is_ragged =
        distinct.len() >= LEAST_VALUES && uneven as f64 > LEAST_UNEVEN_SHARE * distinct.len() as f64;
    let blocks = (sorted.total() / heaviest / 2.0).clamp(LEAST_BLOCKS, MOST_BLOCKS).floor();
    is_ragged.then_some(Resolution { ess: DRAWS_A_BLOCK * blocks, blocks: blocks as usize })
}

/// The broad shape of an exact list of ragged values.
#[derive(Debug, Clone)]
pub(crate) struct Ragged {
    sorted: Sorted,
    resolution: Resolution,
    valleys: Vec<Valley>,
}

impl Ragged {
    /// None unless the values are ragged.
    pub fn of(values: &[f64], weights: &[f64]) -> Option<Self> {
        let sorted = Sorted::new(values, Some(weights));
        let resolution = resolution(&sorted)?;
        let valleys = valleys::find(&sorted, &edges(&sorted, resolution), valleys::STRONG);
        Some(Self { sorted, resolution, valleys })
    }

    pub fn hpd(&self, mass: Mass) -> Result<Region> {
        region::of_pieces(region::pieces(&self.sorted, &self.valleys, mass.get()))
    }

    pub fn modes(&self) -> Modes {
        modes::of(&modes::peaks(&self.sorted, &self.valleys, self.resolution.ess), |x| x)
    }
}
