//! Finding all of a density's mass by branch and bound.
//!
//! A cell is halved until its enclosure shows that it has no mass to speak of, or that the log density is nearly
//! straight across it. The cell that could hold the most goes first.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use crate::numeric::{landmarks, middle};
use crate::{Enclosure, Error, Result};

/// A cell that can hold no more than e to this power of the heaviest one's mass is dropped.
const LN_NEGLIGIBLE: f64 = -40.0;
/// A cell is resolved once its width times the range of its slope is below this. For a normal, that is a third of an sd.
const MOST_BEND: f64 = 0.1;
/// Overflow leaves whole stretches without a bound. One is given up after this many halvings that bound neither half.
const MOST_BLIND_HALVINGS: u32 = 4;
const MOST_CELLS: usize = 200_000;

/// A position, and the log density there.
type Sample = (f64, f64);

struct Candidate {
    ends: [Sample; 2],
    /// The log of the most mass that it can hold.
    ln_most: f64,
    bend: f64,
    blind_halvings: u32,
}

impl Candidate {
    fn new(ends: [Sample; 2], enclose: &dyn Fn(Enclosure) -> Enclosure) -> Self {
        let [(lower, at_lower), (upper, at_upper)] = ends;
        let width = upper - lower;
        let bounds = enclose(Enclosure::variable(lower, upper));
        let slope = bounds.slope();
        // Where large terms cancel, the slope gives the closer bound.
        let from_ends = [(at_lower, slope.most), (at_upper, -slope.least)].map(|(height, rise)| {
            if height.is_finite() { height + rise.max(0.0) * width } else { f64::INFINITY }
        });
        let most = from_ends.into_iter().fold(bounds.most(), f64::min);
        Self { ends, ln_most: most + width.ln(), bend: slope.width() * width, blind_halvings: 0 }
    }

    /// The log of its mass if the density is nowhere below both its ends.
    fn ln_likely(&self) -> f64 {
        let [(lower, at_lower), (upper, at_upper)] = self.ends;
        if (at_lower + at_upper).is_finite() {
            at_lower.min(at_upper) + (upper - lower).ln()
        } else {
            f64::NEG_INFINITY
        }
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
    let samples: Vec<Sample> = probes.iter().map(|&x| (x, ln_density(x))).collect();
    let mut pending: BinaryHeap<Candidate> =
        samples.windows(2).map(|pair| Candidate::new([pair[0], pair[1]], enclose)).collect();
    let mut heaviest = f64::NEG_INFINITY;
    let mut resolved = Vec::new();
    for _ in 0..MOST_CELLS {
        let Some(cell) = pending.pop().filter(|cell| cell.ln_most > heaviest + LN_NEGLIGIBLE) else {
            resolved.retain(|cell: &Candidate| cell.ln_most > heaviest + LN_NEGLIGIBLE);
            return Ok(landmarks::tidy(resolved.iter().flat_map(|cell| cell.ends.map(|(x, _)| x)).collect()));
        };
        let [(lower, _), (upper, _)] = cell.ends;
        let centre = middle(lower, upper, !(0.25..=4.0).contains(&(upper / lower)) && lower * upper >= 0.0);
        if cell.bend <= MOST_BEND || !(lower < centre && centre < upper) {
            heaviest = heaviest.max(cell.ln_likely());
            resolved.push(cell);
            continue;
        }
        let sample = (centre, ln_density(centre));
        let halves =
            [[cell.ends[0], sample], [sample, cell.ends[1]]].map(|ends| Candidate::new(ends, enclose));
        let blind_halvings = cell.blind_halvings + u32::from(halves.iter().all(Candidate::is_unbounded));
        if blind_halvings <= MOST_BLIND_HALVINGS {
            pending.extend(halves.map(|half| Candidate { blind_halvings, ..half }));
        }
    }
    Err(Error::Accuracy("the shape of the density"))
}
