//! The shortest set of draws that holds a mass, with one window between each pair of valleys.

use std::ops::Range;

use super::sorted::Sorted;
use super::valleys::{Valley, segments};
use crate::{Interval, Piece, Region, Result};

/// The narrowest window in `range` that weighs more than `weight`; the leftmost on a tie.
pub(super) fn narrowest(sorted: &Sorted, range: Range<usize>, weight: f64) -> Range<usize> {
    /// This margin reads a mass as the decimal that was written: 0.29 × 100 is 29, not 28.999….
    const MARGIN: f64 = 1e-13;
    let values = sorted.values();
    let weight = weight * (1.0 + MARGIN);
    let mut best = range.clone();
    let mut least_width = f64::INFINITY;
    if !sorted.is_weighted() {
        let count = weight as usize + 1;
        for (first, window) in range.clone().zip(values[range].windows(count)) {
            let width = window[count - 1] - window[0];
            if width < least_width {
                least_width = width;
                best = first..first + count;
            }
        }
        return best;
    }
    let mut last = sorted.position_at(sorted.before(range.start) + weight).saturating_sub(1).max(range.start);
    for first in range.clone() {
        while last < range.end && (last < first || sorted.weight_of(first..last + 1) <= weight) {
            last += 1;
        }
        if last == range.end {
            break;
        }
        let width = values[last] - values[first];
        if width < least_width {
            least_width = width;
            best = first..last + 1;
        }
    }
    best
}

/// The window in `range` with the most weight in excess of `level` for each unit of its width.
fn densest(sorted: &Sorted, range: Range<usize>, level: f64, cell: f64) -> Range<usize> {
    let values = sorted.values();
    let mut start = range.start;
    let mut best = start..start;
    let mut most_excess = 0.0;
    let excess = |first: usize, last: usize| {
        sorted.weight_of(first..last + 1) - level * (values[last] - values[first] + cell)
    };
    for last in range {
        if excess(last, last) > excess(start, last) {
            start = last;
        }
        if excess(start, last) > most_excess {
            most_excess = excess(start, last);
            best = start..last + 1;
        }
    }
    best
}

/// The region made of these pieces, which holds just what they do.
pub(super) fn of_pieces(pieces: Vec<Piece>) -> Result<Region> {
    let held = pieces.iter().map(|piece| piece.mass).sum();
    Region::new(pieces, held, true)
}

/// The pieces that hold `mass`, in no order.
pub(super) fn pieces(sorted: &Sorted, valleys: &[Valley], mass: f64) -> Vec<Piece> {
    let values = sorted.values();
    let wanted = mass * sorted.total();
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

/// The weight of each segment's densest window at one level.
struct Weights {
    level: f64,
    each: Vec<f64>,
}

impl Weights {
    /// `cell` is the width that a single value has: the step between whole numbers, and otherwise zero.
    fn at(sorted: &Sorted, segments: &[Range<usize>], level: f64, cell: f64) -> Self {
        let weight = |segment: &Range<usize>| {
            let window = densest(sorted, segment.clone(), level, cell);
            // A lone draw with no width passes every level, and says nothing of the density.
            if window.len() > 1 || cell > 0.0 { sorted.weight_of(window) } else { 0.0 }
        };
        Self { level, each: segments.iter().map(weight).collect() }
    }

    fn total(&self) -> f64 {
        self.each.iter().sum()
    }
}

/// The weights at two close levels: one that holds more than is `wanted`, and one that holds no more.
fn bracket_level(sorted: &Sorted, segments: &[Range<usize>], wanted: f64) -> (Weights, Weights) {
    /// At this many average draws over the whole range, every gap is worth crossing.
    const LOWEST: f64 = 1e-3;
    /// The highest level is this many times that. Only tied draws are denser.
    const SPAN: f64 = 1e30;
    /// Levels in this ratio differ by far less than the noise in any density of draws.
    const CLOSE: f64 = 1.001;
    let values = sorted.values();
    let cell = sorted.lattice_step().unwrap_or(0.0);
    let lowest =
        LOWEST * sorted.total() / sorted.len() as f64 / (values[values.len() - 1] - values[0] + cell);
    let whole = segments.iter().map(|segment| sorted.weight_of(segment.clone())).collect();
    let mut more = Weights { level: lowest, each: whole };
    let mut fewer = Weights { level: lowest * SPAN, each: vec![0.0; segments.len()] };
    while fewer.level / more.level > CLOSE {
        let between = Weights::at(sorted, segments, more.level.sqrt() * fewer.level.sqrt(), cell);
        if between.total() > wanted {
            more = between;
        } else {
            fewer = between;
        }
    }
    (more, fewer)
}

/// Finds the level by counting draws, then gives each segment the narrowest window for its share.
fn at_common_level(sorted: &Sorted, segments: &[Range<usize>], wanted: f64) -> (f64, Vec<Range<usize>>) {
    /// A window weighs more than it is asked to, so an exact share is asked for less this factor, beyond the margin.
    const JUST_UNDER: f64 = 1.0 - 1e-11;
    let (more, fewer) = bracket_level(sorted, segments, wanted);
    // Between the two levels the windows jump, so the segments that jump most make up the rest.
    let jump = |i: usize| more.each[i] - fewer.each[i];
    let mut by_jump: Vec<usize> = (0..segments.len()).collect();
    by_jump.sort_by(|&a, &b| jump(b).total_cmp(&jump(a)));
    // Negative once a segment has made up all of it.
    let mut missing = wanted - fewer.total();
    let mut windows = Vec::new();
    for i in by_jump {
        let added = missing.clamp(0.0, jump(i).max(0.0));
        let share = fewer.each[i] + added;
        if missing >= 0.0 && missing < jump(i) {
            windows.push(narrowest(sorted, segments[i].clone(), share));
            missing = -1.0;
        } else {
            if share > 0.0 {
                windows.push(narrowest(sorted, segments[i].clone(), share * JUST_UNDER));
            }
            missing -= added;
        }
    }
    (more.level, windows)
}
