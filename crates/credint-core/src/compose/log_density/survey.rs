//! Finding all of a density's mass by branch and bound.
//!
//! A cell is halved until its enclosure shows that it has no mass to speak of, or that the log density is nearly
//! straight across it. The cell that could hold the most goes first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::numeric::{landmarks, middle};
use crate::{Enclosure, Error, Result};

/// A cell that can hold no more than e to this power of the heaviest one's mass is dropped.
pub(super) const LN_NEGLIGIBLE: f64 = -40.0;
/// A cell is resolved once its width times the range of its slope is below this. For a normal, that is a third
/// of an sd.
const MOST_BEND: f64 = 0.1;
/// Overflow leaves whole stretches without a bound. One is given up after this many halvings that bound neither half.
const MOST_BLIND_HALVINGS: u32 = 4;
/// A density that needs more cells than this is refused, which bounds the time.
const MOST_CELLS: usize = 200_000;
/// A cell whose ends differ by more than this factor is halved in the log of x.
const GEOMETRIC: f64 = 4.0;

/// A position, and the log density there.
#[derive(Clone, Copy)]
struct Sample {
    x: f64,
    height: f64,
}

impl Sample {
    /// The most that the log density can reach within `width` of here, given its greatest slope that way.
    fn ceiling(self, rise: f64, width: f64) -> f64 {
        if self.height.is_finite() { self.height + rise.max(0.0) * width } else { f64::INFINITY }
    }
}

struct Candidate {
    lower: Sample,
    upper: Sample,
    /// The log of the most mass that it can hold.
    ln_most: f64,
    /// Its width times the range of its slope.
    bend: f64,
    blind_halvings: u32,
}

impl Candidate {
    fn new(lower: Sample, upper: Sample, enclose: &dyn Fn(Enclosure) -> Enclosure) -> Self {
        let width = upper.x - lower.x;
        let bounds = enclose(Enclosure::variable(lower.x, upper.x));
        let slope = bounds.slope();
        // Where large terms cancel, the slope gives the closer bound.
        let most =
            bounds.most().min(lower.ceiling(slope.most, width)).min(upper.ceiling(-slope.least, width));
        Self { lower, upper, ln_most: most + width.ln(), bend: slope.width() * width, blind_halvings: 0 }
    }

    /// The log of its mass if the density is nowhere below both its ends.
    fn ln_likely(&self) -> f64 {
        let Self { lower, upper, .. } = self;
        if (lower.height + upper.height).is_finite() {
            lower.height.min(upper.height) + (upper.x - lower.x).ln()
        } else {
            f64::NEG_INFINITY
        }
    }

    /// Where it is to be halved. None if it is resolved, or has no double inside.
    fn centre(&self) -> Option<f64> {
        let (lower, upper) = (self.lower.x, self.upper.x);
        let is_geometric = !(1.0 / GEOMETRIC..=GEOMETRIC).contains(&(upper / lower)) && lower * upper >= 0.0;
        let centre = middle(lower, upper, is_geometric);
        (!(self.bend <= MOST_BEND) && lower < centre && centre < upper).then_some(centre)
    }

    fn is_unbounded(&self) -> bool {
        self.ln_most == f64::INFINITY
    }
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.ln_most.total_cmp(&other.ln_most)
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

/// The ends of cells that resolve the density wherever it has mass, between the first and last of the `probes`.
pub(super) fn resolving_marks(
    probes: &[f64],
    ln_density: &dyn Fn(f64) -> f64,
    enclose: &dyn Fn(Enclosure) -> Enclosure,
) -> Result<Vec<f64>> {
    let sample = |x: f64| Sample { x, height: ln_density(x) };
    let samples: Vec<Sample> = probes.iter().copied().map(sample).collect();
    let mut pending: BinaryHeap<Candidate> =
        samples.windows(2).map(|pair| Candidate::new(pair[0], pair[1], enclose)).collect();
    let mut heaviest = f64::NEG_INFINITY;
    let mut resolved = Vec::new();
    for _ in 0..MOST_CELLS {
        let Some(cell) = pending.pop().filter(|cell| cell.ln_most > heaviest + LN_NEGLIGIBLE) else {
            resolved.retain(|cell: &Candidate| cell.ln_most > heaviest + LN_NEGLIGIBLE);
            return Ok(landmarks::tidy(
                resolved.iter().flat_map(|cell| [cell.lower.x, cell.upper.x]).collect(),
            ));
        };
        let Some(centre) = cell.centre().map(sample) else {
            heaviest = heaviest.max(cell.ln_likely());
            resolved.push(cell);
            continue;
        };
        let halves =
            [Candidate::new(cell.lower, centre, enclose), Candidate::new(centre, cell.upper, enclose)];
        let blind_halvings = cell.blind_halvings + u32::from(halves.iter().all(Candidate::is_unbounded));
        if blind_halvings <= MOST_BLIND_HALVINGS {
            pending.extend(halves.map(|half| Candidate { blind_halvings, ..half }));
        }
    }
    Err(Error::Accuracy("the shape of the density"))
}
