//! How far the ends of a region would move in another run.

use std::ops::Range;

use super::chains::{BLOCKS, Chains, LEAST_DRAWS_IN_BLOCKS, half_samples};
use super::sorted::Sorted;
use crate::Region;

/// The Monte Carlo error of each piece's ends: their spread over 15 balanced halves of 16 blocks.
///
/// Blocks keep the autocorrelation, and halves, unlike a formula in the density, also follow the slow
/// cube-root convergence of a narrowest window.
pub(super) fn end_errors(sorted: &Sorted, chains: &Chains, region: &Region) -> Vec<[Option<f64>; 2]> {
    let windows: Vec<Range<usize>> =
        region.pieces().iter().map(|piece| sorted.indices_of(piece.interval)).collect();
    let errors = |(i, window): (usize, &Range<usize>)| {
        let start = if i == 0 { 0 } else { (windows[i - 1].end + window.start) / 2 };
        let end = windows.get(i + 1).map_or(sorted.len(), |next| (window.end + next.start) / 2);
        if sorted.len() < LEAST_DRAWS_IN_BLOCKS {
            [None; 2]
        } else {
            half_sample_spread(sorted, chains, start..end, window.clone())
        }
    };
    windows.iter().enumerate().map(errors).collect()
}

/// A draw, and the block of the run that it came from.
#[derive(Clone, Copy)]
struct Draw {
    value: f64,
    weight: f64,
    block: u8,
}

impl Draw {
    /// The remainder changes nothing, but spares a check of bounds.
    fn block(&self) -> usize {
        usize::from(self.block) % BLOCKS
    }
}

/// A possible end of a window, and the weight that lies outside it.
#[derive(Clone, Copy, Default)]
struct Candidate {
    value: f64,
    left_out: f64,
}

/// Lists the ends that leave out no more than `most`. `draws` run inward, and a block is `taken` by 1 and not by 0.
fn candidates(draws: &[Draw], taken: &[f64; BLOCKS], most: f64, list: &mut Vec<Candidate>) {
    /// The weight left out is checked only after this many draws, so that the inner loop has no branch.
    const CHUNK: usize = 32;
    list.clear();
    let mut count = 0;
    let mut left_out = 0.0;
    for chunk in draws.chunks(CHUNK) {
        // Which draws a half takes is unpredictable, so every draw is written and only those are counted.
        list.resize(count + chunk.len(), Candidate::default());
        for draw in chunk {
            let is_taken = taken[draw.block()];
            list[count] = Candidate { value: draw.value, left_out };
            count += usize::from(is_taken > 0.0);
            left_out += is_taken * draw.weight;
        }
        if left_out > most {
            break;
        }
    }
    list.truncate(list[..count].partition_point(|end| end.left_out <= most));
}

/// The narrowest pair of ends that together leave out no more than `most`.
fn narrowest(lowers: &[Candidate], uppers: &[Candidate], most: f64) -> Option<[f64; 2]> {
    let mut upper = uppers.len().checked_sub(1)?;
    let (mut best_lower, mut best_upper) = (f64::NEG_INFINITY, f64::INFINITY);
    for lower in lowers {
        while upper > 0 && lower.left_out + uppers[upper].left_out > most {
            upper -= 1;
        }
        if uppers[upper].value - lower.value < best_upper - best_lower {
            (best_lower, best_upper) = (lower.value, uppers[upper].value);
        }
    }
    best_lower.is_finite().then_some([best_lower, best_upper])
}

/// What the halves need of one segment's draws.
struct Segment {
    block_weights: [f64; BLOCKS],
    /// The outermost draws, from each end inward.
    lowest: Vec<Draw>,
    highest: Vec<Draw>,
}

impl Segment {
    /// Keeps `reach` draws at each end.
    fn new(sorted: &Sorted, chains: &Chains, positions: Range<usize>, reach: usize) -> Self {
        let is_whole = positions.len() == sorted.len() && !sorted.is_weighted() && chains.is_markov();
        let draw = |i: usize| Draw {
            value: sorted.values()[i],
            weight: sorted.weight_of(i..i + 1),
            block: chains.block_of(sorted.order()[i]) as u8,
        };
        let mut block_weights = [0.0; BLOCKS];
        if is_whole {
            block_weights.fill(sorted.total() / BLOCKS as f64);
        } else {
            for draw in positions.clone().map(draw) {
                block_weights[draw.block()] += draw.weight;
            }
        }
        Self {
            block_weights,
            lowest: positions.clone().take(reach).map(draw).collect(),
            highest: positions.rev().take(reach).map(draw).collect(),
        }
    }
}

/// The spread of each end of `window` over the halves, among the draws at these `positions`.
fn half_sample_spread(
    sorted: &Sorted,
    chains: &Chains,
    positions: Range<usize>,
    window: Range<usize>,
) -> [Option<f64>; 2] {
    let outside_share = 1.0 - sorted.weight_of(window.clone()) / sorted.weight_of(positions.clone());
    // A half leaves out about half as many draws as the window does, so four times as many hold its ends with room.
    let reach =
        if sorted.is_weighted() { positions.len() } else { 4 * (positions.len() - window.len()) + 32 };
    let segment = Segment::new(sorted, chains, positions, reach);
    let (mut lowers, mut uppers) = (Vec::new(), Vec::new());
    let mut ends = Vec::new();
    for taken in half_samples() {
        let weight: f64 = taken.iter().zip(segment.block_weights).map(|(taken, weight)| taken * weight).sum();
        let outside = outside_share * weight;
        candidates(&segment.lowest, &taken, outside, &mut lowers);
        candidates(&segment.highest, &taken, outside, &mut uppers);
        ends.extend(narrowest(&lowers, &uppers, outside));
    }
    [sd_of_side(&ends, 0), sd_of_side(&ends, 1)]
}

fn sd_of_side(ends: &[[f64; 2]], side: usize) -> Option<f64> {
    // Measured from the first, ends that never vary have an sd of exactly zero.
    let offset = |end: &[f64; 2]| end[side] - ends[0][side];
    let mean = ends.iter().map(offset).sum::<f64>() / ends.len() as f64;
    let squares: f64 = ends.iter().map(|end| (offset(end) - mean).powi(2)).sum();
    (ends.len() > 1).then(|| (squares / (ends.len() - 1) as f64).sqrt())
}
