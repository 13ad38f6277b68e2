//! The modes of draws: one between each pair of valleys.

use std::ops::Range;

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
/// The kernel estimate has this many bins, so many to an sd, and the kernel reaches three sds.
const BINS: usize = 64;
const BINS_AN_SD: f64 = 3.0;
const REACH: usize = 9;

#[derive(Clone, Copy)]
struct Peak {
    x: f64,
    height: f64,
}

/// The mode of each segment, where `wrap` puts it. The lowest of those that tie is the highest.
///
/// The kernel is no narrower than `most_draws` would allow.
pub(super) fn find(sorted: &Sorted, valleys: &[Valley], most_draws: f64, wrap: impl Fn(f64) -> f64) -> Modes {
    let lattice = sorted.lattice_step();
    let peaks =
        segments(sorted, valleys).into_iter().map(|segment| peak(sorted, segment, lattice, most_draws));
    let mut peaks: Vec<Peak> = peaks.map(|peak| Peak { x: wrap(peak.x), ..peak }).collect();
    peaks.sort_by(|a, b| a.x.total_cmp(&b.x));
    let highest = peaks.iter().rev().max_by(|a, b| a.height.total_cmp(&b.height)).map(|peak| peak.x);
    Modes { highest, all: peaks.iter().map(|peak| peak.x).collect() }
}

/// The commonest value of a count, and otherwise a kernel estimate's peak. `lattice` is the step of whole numbers.
fn peak(sorted: &Sorted, segment: Range<usize>, lattice: Option<f64>, most_draws: f64) -> Peak {
    let values = sorted.values();
    let core = &values[narrowest(sorted, segment.clone(), CORE_SHARE * sorted.weight_of(segment.clone()))];
    let width = core[core.len() - 1] - core[0];
    let distinct = core.chunk_by(|a, b| a == b).count();
    // Values that repeat are a function of counts, even if they are not whole.
    let repeats = core.len() >= LEAST_REPEATS * distinct;
    let step = lattice.or((repeats && distinct > 1).then(|| width / (distinct - 1) as f64));
    if width == 0.0 || step.is_some_and(|step| width < LEAST_STEPS * step) {
        // A point mass with no step is higher than any density, but finite, so that two can be compared.
        return commonest(sorted, segment, step.unwrap_or(f64::MIN_POSITIVE.sqrt()), core[0]);
    }
    let bandwidth = BANDWIDTH * width * (segment.len() as f64).min(most_draws).powf(-1.0 / 7.0);
    let Peak { x, height } = kernel_peak(sorted, segment, core[0] + width / 2.0, bandwidth);
    let x = match lattice {
        Some(step) => values[0] + ((x - values[0]) / step).round() * step,
        None if repeats => nearest(values, x),
        None => x,
    };
    Peak { x, height }
}

/// The first of the heaviest values, spread over one `step`. It is `otherwise` if rounding leaves them no weight.
fn commonest(sorted: &Sorted, segment: Range<usize>, step: f64, otherwise: f64) -> Peak {
    let mut best = Peak { x: otherwise, height: 0.0 };
    for (x, weight) in sorted.distinct(segment) {
        let height = weight / step;
        if height > best.height {
            best = Peak { x, height };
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

/// The peak near `centre` of a binned Gaussian kernel estimate, corrected for the ends of the draws' range.
fn kernel_peak(sorted: &Sorted, segment: Range<usize>, centre: f64, bandwidth: f64) -> Peak {
    let values = &sorted.values()[segment.clone()];
    let (least, most) = (values[0], values[values.len() - 1]);
    let bin = bandwidth / BINS_AN_SD;
    let start = (centre - bin * BINS as f64 / 2.0).max(least);
    let edge = |i: usize| start + bin * i as f64;
    let positions: [usize; BINS + 1] =
        std::array::from_fn(|i| segment.start + values.partition_point(|&x| x < edge(i)));
    let kernel: [f64; REACH + 1] = std::array::from_fn(|i| (-0.5 * (i as f64 / BINS_AN_SD).powi(2)).exp());
    let heights: [f64; BINS] = std::array::from_fn(|i| {
        let (mut weight, mut length) = (0.0, 0.0);
        for j in i.saturating_sub(REACH)..(i + REACH + 1).min(BINS) {
            weight += kernel[i.abs_diff(j)] * sorted.weight_of(positions[j]..positions[j + 1]);
            length += kernel[i.abs_diff(j)] * (most - edge(j)).clamp(0.0, bin);
        }
        if edge(i) < most { weight / length } else { 0.0 }
    });
    let top = (0..BINS).fold(0, |top, i| if heights[i] > heights[top] { i } else { top });
    // In bins from the top one's centre: to the vertex of a parabola, or else to that bin's edge.
    let shift = match (heights.get(top.wrapping_sub(1)), heights.get(top + 1)) {
        (Some(left), Some(&right)) if right > 0.0 => {
            0.5 * (right - left) / (2.0 * heights[top] - left - right)
        }
        (None, _) if start == least => -0.5,
        _ => 0.5,
    };
    Peak { x: (edge(top) + bin * (0.5 + shift)).clamp(least, most), height: heights[top] }
}
