//! The shortest set of draws that holds a mass, with one window between each pair of valleys.

use std::ops::Range;

use super::sorted::Sorted;
use super::valleys::Valley;
use crate::{Interval, Modes, Piece};

/// The narrowest window in `range` that weighs more than `weight`; the leftmost on a tie.
fn narrowest(sorted: &Sorted, range: Range<usize>, weight: f64) -> Range<usize> {
    // The margin reads a mass as the decimal that was written: 0.29 × 100 is 29, not 28.999….
    let (values, weight) = (sorted.values(), weight * (1.0 + 1e-13));
    let mut best = (f64::INFINITY, range.clone());
    if !sorted.is_weighted() {
        let count = weight as usize + 1;
        for (first, window) in range.clone().zip(values[range].windows(count)) {
            if window[count - 1] - window[0] < best.0 {
                best = (window[count - 1] - window[0], first..first + count);
            }
        }
        return best.1;
    }
    let mut last = sorted.position_at(sorted.before(range.start) + weight).saturating_sub(1).max(range.start);
    for first in range.clone() {
        while last < range.end && (last < first || sorted.weight_of(first..last + 1) <= weight) {
            last += 1;
        }
        if last == range.end {
            break;
        } else if values[last] - values[first] < best.0 {
            best = (values[last] - values[first], first..last + 1);
        }
    }
    best.1
}

/// The window in `range` with the most weight in excess of `level` for each unit of its width.
fn densest(sorted: &Sorted, range: Range<usize>, level: f64, cell: f64) -> Range<usize> {
    let values = sorted.values();
    let (mut best, mut start) = ((0.0, range.start..range.start), range.start);
    let excess = |first: usize, last: usize| {
        sorted.weight_of(first..last + 1) - level * (values[last] - values[first] + cell)
    };
    for last in range {
        if excess(last, last) > excess(start, last) {
            start = last;
        }
        if excess(start, last) > best.0 {
            best = (excess(start, last), start..last + 1);
        }
    }
    best.1
}

fn segments(sorted: &Sorted, valleys: &[Valley]) -> Vec<Range<usize>> {
    let cuts: Vec<usize> =
        [0].into_iter().chain(valleys.iter().map(|valley| valley.cut)).chain([sorted.len()]).collect();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

pub(super) fn pieces(sorted: &Sorted, valleys: &[Valley], mass: f64) -> Vec<Piece> {
    let (values, wanted) = (sorted.values(), mass * sorted.total());
    let mut valleys = valleys.to_vec();
    let windows = loop {
        if valleys.is_empty() {
            break vec![narrowest(sorted, 0..sorted.len(), wanted)];
        }
        let (level, windows) = at_common_level(sorted, &segments(sorted, &valleys), wanted);
        // A valley whose floor is above the level lies inside the region, and separates nothing.
        let before = valleys.len();
        valleys.retain(|valley| valley.rate < level || opens_a_gap(values, &windows, valley.cut));
        if valleys.len() == before {
            break windows;
        }
    };
    let piece = |window: Range<usize>| {
        let interval = Interval::between(values[window.start], values[window.end - 1]);
        Piece { interval, mass: sorted.weight_of(sorted.indices_of(interval)) / sorted.total() }
    };
    windows.into_iter().map(piece).collect()
}

/// Whether the windows leave out a wide stretch at `cut`. A shallow valley's rate overstates its floor, and misses that.
fn opens_a_gap(values: &[f64], windows: &[Range<usize>], cut: usize) -> bool {
    /// A narrower gap than this share of the windows' length makes the region hardly shorter than one interval.
    const WIDE: f64 = 0.04;
    let before = windows.iter().map(|window| window.end - 1).filter(|&last| last < cut).max();
    let after = windows.iter().map(|window| window.start).filter(|&first| first >= cut).min();
    let length: f64 = windows.iter().map(|window| values[window.end - 1] - values[window.start]).sum();
    before.zip(after).is_some_and(|(before, after)| values[after] - values[before] > WIDE * length)
}

/// Finds the level by counting draws, then gives each segment the narrowest window for its share.
fn at_common_level(sorted: &Sorted, segments: &[Range<usize>], wanted: f64) -> (f64, Vec<Range<usize>>) {
    let values = sorted.values();
    let cell = sorted.lattice_step().unwrap_or(0.0);
    let weights_at = |level: f64| -> Vec<f64> {
        let weight = |window: Range<usize>| {
            if window.len() > 1 || cell > 0.0 { sorted.weight_of(window) } else { 0.0 }
        };
        segments.iter().map(|segment| weight(densest(sorted, segment.clone(), level, cell))).collect()
    };
    let lowest = 1e-3 * sorted.total() / sorted.len() as f64 / (values[values.len() - 1] - values[0] + cell);
    let (mut low, mut high) = (lowest, lowest * 1e30);
    let (mut more, mut fewer) = (
        segments.iter().map(|segment| sorted.weight_of(segment.clone())).collect(),
        vec![0.0; segments.len()],
    );
    while high / low > 1.001 {
        let level = low.sqrt() * high.sqrt();
        let weights = weights_at(level);
        if weights.iter().sum::<f64>() > wanted {
            (low, more) = (level, weights)
        } else {
            (high, fewer) = (level, weights)
        }
    }
    // Between the two levels the windows jump, so the segment that jumps most makes up the rest.
    let mut missing = wanted - fewer.iter().sum::<f64>();
    let mut by_jump: Vec<usize> = (0..segments.len()).collect();
    by_jump.sort_by(|&a, &b| (more[b] - fewer[b]).total_cmp(&(more[a] - fewer[a])));
    let mut windows = Vec::new();
    for i in by_jump {
        let added = missing.clamp(0.0, (more[i] - fewer[i]).max(0.0));
        let is_last = missing >= 0.0 && missing < more[i] - fewer[i];
        if is_last || fewer[i] + added > 0.0 {
            windows.push(narrowest(
                sorted,
                segments[i].clone(),
                (fewer[i] + added) * if is_last { 1.0 } else { 1.0 - 1e-11 },
            ));
        }
        missing = if is_last { -1.0 } else { missing - added };
    }
    (low, windows)
}

/// The mode of each segment and its height: the commonest value of a count, and otherwise a kernel estimate's peak.
///
/// The kernel is no narrower than `most_draws` would allow.
pub(super) fn peaks(sorted: &Sorted, valleys: &[Valley], most_draws: f64) -> Vec<(f64, f64)> {
    /// Rounded draws of a density seldom take each value this often.
    const LEAST_REPEATS: usize = 20;
    let (values, lattice) = (sorted.values(), sorted.lattice_step());
    let peak = |segment: Range<usize>| {
        let weight = sorted.weight_of(segment.clone());
        let core = narrowest(sorted, segment.clone(), 0.3 * weight);
        let (start, width) = (values[core.start], values[core.end - 1] - values[core.start]);
        let distinct = values[core.clone()].chunk_by(|a, b| a == b).count();
        // Values that repeat are a function of counts, even if they are not whole.
        let repeats = core.len() >= LEAST_REPEATS * distinct;
        let step = lattice.or((repeats && distinct > 1).then(|| width / (distinct - 1) as f64));
        if width == 0.0 || step.is_some_and(|step| width < 10.0 * step) {
            let mut next = segment.start;
            let runs = values[segment].chunk_by(|a, b| a == b).map(|run| {
                next += run.len();
                (run[0], sorted.weight_of(next - run.len()..next) / step.unwrap_or(f64::MIN_POSITIVE.sqrt()))
            });
            return runs.fold((start, 0.0), |best, run| if run.1 > best.1 { run } else { best });
        }
        let bandwidth = 1.1 * width * (segment.len() as f64).min(most_draws).powf(-1.0 / 7.0);
        let (x, height) = kernel_peak(sorted, segment, start + width / 2.0, bandwidth);
        match lattice {
            Some(step) => (values[0] + ((x - values[0]) / step).round() * step, height),
            None => (if repeats { nearest(values, x) } else { x }, height),
        }
    };
    segments(sorted, valleys).into_iter().map(peak).collect()
}

/// The one of some ascending values that is nearest to `x`.
fn nearest(values: &[f64], x: f64) -> f64 {
    let next = values.partition_point(|&value| value < x);
    let around = values[next.saturating_sub(1)..].iter().take(2).copied();
    around.min_by(|a, b| (a - x).abs().total_cmp(&(b - x).abs())).unwrap_or(x)
}

/// Peaks and their heights as modes. The lowest of those that tie is the highest.
pub(super) fn modes(mut peaks: Vec<(f64, f64)>) -> Modes {
    peaks.sort_by(|a, b| a.0.total_cmp(&b.0));
    let highest = peaks.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).map(|peak| peak.0);
    Modes { highest, all: peaks.iter().map(|peak| peak.0).collect() }
}

/// The peak near `centre` of a binned Gaussian kernel estimate, corrected for the ends of the draws' range.
fn kernel_peak(sorted: &Sorted, segment: Range<usize>, centre: f64, bandwidth: f64) -> (f64, f64) {
    const BINS: usize = 64;
    const REACH: usize = 9;
    let values = &sorted.values()[segment.clone()];
    let (least, most, bin) = (values[0], values[values.len() - 1], bandwidth / 3.0);
    let start = (centre - bin * BINS as f64 / 2.0).max(least);
    let edge = |i: usize| start + bin * i as f64;
    let positions: [usize; BINS + 1] =
        std::array::from_fn(|i| segment.start + values.partition_point(|&x| x < edge(i)));
    let kernel: [f64; REACH + 1] = std::array::from_fn(|i| (-0.5 * (i as f64 / 3.0).powi(2)).exp());
    let heights: [f64; BINS] = std::array::from_fn(|i| {
        let (mut weight, mut length) = (0.0, 0.0);
        for j in i.saturating_sub(REACH)..(i + REACH + 1).min(BINS) {
            weight += kernel[i.abs_diff(j)] * sorted.weight_of(positions[j]..positions[j + 1]);
            length += kernel[i.abs_diff(j)] * (most - edge(j)).clamp(0.0, bin);
        }
        if edge(i) < most { weight / length } else { 0.0 }
    });
    let top = (0..BINS).fold(0, |top, i| if heights[i] > heights[top] { i } else { top });
    let shift = match (heights.get(top.wrapping_sub(1)), heights.get(top + 1)) {
        (Some(left), Some(&right)) if right > 0.0 => {
            0.5 * (right - left) / (2.0 * heights[top] - left - right)
        }
        (None, _) if start == least => -0.5,
        _ => 0.5,
    };
    ((edge(top) + bin * (0.5 + shift)).clamp(least, most), heights[top])
}
