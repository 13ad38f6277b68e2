//! The modes of draws, one between each pair of valleys, and their Monte Carlo errors.

use std::ops::Range;

use super::chains::{BLOCKS, Chains, LEAST_DRAWS_IN_BLOCKS, half_samples};
use super::kernel::Kernel;
use super::region::narrowest;
use super::sorted::Sorted;
use super::valleys::{Valley, segments};
use crate::Modes;

/// A mode is sought around the narrowest window with this share of its segment: under one sd of a normal.
const CORE_SHARE: f64 = 0.3;
/// Rounded draws of a density seldom take each value this often.
const LEAST_REPEATS: usize = 20;
/// A core that spans fewer steps than this is too coarse to smooth, and its commonest value is the mode.
const LEAST_STEPS: f64 = 10.0;
/// The kernel's sd is this many core widths, times n^(−1/7): the rate that is best for a density's slope.
const BANDWIDTH: f64 = 1.1;
/// The densest stretch of a core holds this many times the square root of the core's draws.
const DENSEST_DRAWS: f64 = 4.0;
/// It is no more than this share of the core, so that it has room to move.
const MOST_OF_A_CORE: f64 = 0.5;

#[derive(Clone, Copy)]
pub(super) struct Peak {
    pub x: f64,
    height: f64,
    /// None for the commonest of a few values.
    found_by: Option<Estimator>,
}

#[derive(Clone, Copy)]
enum Estimator {
    Kernel {
        bandwidth: f64,
    },
    /// The middle of the narrowest window with this share of the weight, among the draws from `first` to `end`.
    Densest {
        first: usize,
        end: usize,
        share: f64,
    },
}

/// The peak of each segment. The kernel is no narrower than `most_draws` would allow.
pub(super) fn peaks(sorted: &Sorted, valleys: &[Valley], most_draws: f64) -> Vec<Peak> {
    let lattice = sorted.lattice_step();
    segments(sorted, valleys).into_iter().map(|segment| peak(sorted, segment, lattice, most_draws)).collect()
}

/// The lowest of those that tie.
fn highest(peaks: &[Peak]) -> Option<&Peak> {
    peaks.iter().rev().max_by(|a, b| a.height.total_cmp(&b.height))
}

/// The peaks, where `wrap` puts them.
pub(super) fn of(peaks: &[Peak], wrap: impl Fn(f64) -> f64) -> Modes {
    let mut peaks: Vec<Peak> = peaks.iter().map(|&peak| Peak { x: wrap(peak.x), ..peak }).collect();
    peaks.sort_by(|a, b| a.x.total_cmp(&b.x));
    Modes { highest: highest(&peaks).map(|peak| peak.x), all: peaks.iter().map(|peak| peak.x).collect() }
}

/// How far the highest peak would move in another run. It leaves out the bias of smoothing.
pub(super) fn error(peaks: &[Peak], sorted: &Sorted, chains: &Chains) -> Option<f64> {
    let peak = highest(peaks).filter(|_| sorted.len() >= LEAST_DRAWS_IN_BLOCKS)?;
    match peak.found_by? {
        Estimator::Kernel { bandwidth } => {
            Kernel::new(sorted, 0..sorted.len(), peak.x, bandwidth).error_at(peak.x, chains)
        }
        Estimator::Densest { first, end, share } => {
            let in_half = |taken: [f64; BLOCKS]| {
                let half = sorted.keeping(first..end, |index| taken[chains.block_of(index)] > 0.0)?;
                Some(densest(&half, 0..half.len(), share * sorted.total() / 2.0))
            };
            let peaks: Vec<f64> = half_samples().filter_map(in_half).collect();
            (peaks.len() > 1).then(|| Sorted::new(&peaks, None).moments().1)?
        }
    }
}

/// The commonest value of a count, and otherwise a kernel estimate's peak. `lattice` is the step of whole numbers.
fn peak(sorted: &Sorted, segment: Range<usize>, lattice: Option<f64>, most_draws: f64) -> Peak {
    let values = sorted.values();
    let core_positions = narrowest(sorted, segment.clone(), CORE_SHARE * sorted.weight_of(segment.clone()));
    let core = &values[core_positions.clone()];
    let width = core[core.len() - 1] - core[0];
    let distinct = core.chunk_by(|a, b| a == b).count();
    // Values that repeat are a function of counts, even if they are not whole.
    let repeats = core.len() >= LEAST_REPEATS * distinct;
    let step = lattice.or((repeats && distinct > 1).then(|| width / (distinct - 1) as f64));
    if width == 0.0 || step.is_some_and(|step| width < LEAST_STEPS * step) {
        // A point mass with no step is higher than any density, but finite, so that two can be compared.
        return commonest(sorted, segment, step.unwrap_or(f64::MIN_POSITIVE.sqrt()), core[0]);
    }
    let draws = (segment.len() as f64).min(most_draws);
    let bandwidth = BANDWIDTH * width * draws.powf(-1.0 / 7.0);
    let (mut x, height) = Kernel::new(sorted, segment.clone(), core[0] + width / 2.0, bandwidth).peak();
    let mut found_by = Estimator::Kernel { bandwidth };
    // The kernel cannot tell a peak at the edge from a narrow one beside it, as a lognormal has.
    let from_edge = (x - values[segment.start]).min(values[segment.end - 1] - x);
    if from_edge < bandwidth {
        let share_of_core = (DENSEST_DRAWS / (CORE_SHARE * draws).sqrt()).min(MOST_OF_A_CORE);
        let weight = share_of_core * sorted.weight_of(core_positions.clone());
        x = densest(sorted, core_positions.clone(), weight);
        found_by = Estimator::Densest {
            first: core_positions.start,
            end: core_positions.end,
            share: weight / sorted.total(),
        };
    }
    let x = match lattice {
        Some(step) => values[0] + ((x - values[0]) / step).round() * step,
        None if repeats => nearest(values, x),
        None => x,
    };
    Peak { x, height, found_by: Some(found_by) }
}

/// The median of the narrowest window of this `weight`. If one value has half of that, it is that value.
fn densest(sorted: &Sorted, positions: Range<usize>, weight: f64) -> f64 {
    let window = narrowest(sorted, positions, weight);
    sorted.values()[sorted.position_at(sorted.before(window.start) + sorted.weight_of(window) / 2.0)]
}

/// The first of the heaviest values, spread over one `step`. It is `otherwise` if rounding leaves them no weight.
fn commonest(sorted: &Sorted, segment: Range<usize>, step: f64, otherwise: f64) -> Peak {
    let mut best = Peak { x: otherwise, height: 0.0, found_by: None };
    for (x, weight) in sorted.distinct(segment) {
        let height = weight / step;
        if height > best.height {
            best = Peak { x, height, ..best };
        }
    }
    best
}

/// The one of some ascending values that is nearest to `x`.
fn nearest(values: &[f64], x: f64) -> f64 {
    let next = values.partition_point(|&value| value < x);
    let around = values[next.saturating_sub(1)..].iter().take(2).copied();
    around.min_by(|a, b| (a - x).abs().total_cmp(&(b - x).abs())).unwrap_or(x)
}
