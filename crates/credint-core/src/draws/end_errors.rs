//! How far the ends of a region would move in another run.

use std::ops::Range;

use super::sorted::Sorted;
use crate::Region;

const BLOCKS: usize = 16;

/// The Monte Carlo error of each piece's ends: their spread over 15 balanced halves of 16 consecutive blocks.
///
/// Blocks keep the autocorrelation, and halves, unlike a formula in the density, also follow the slow
/// cube-root convergence of a narrowest window.
pub(super) fn end_errors(sorted: &Sorted, region: &Region) -> Vec<[Option<f64>; 2]> {
    let windows: Vec<Range<usize>> =
        region.pieces().iter().map(|piece| sorted.indices_of(piece.interval)).collect();
    let errors = |(i, window): (usize, &Range<usize>)| {
        let start = if i == 0 { 0 } else { (windows[i - 1].end + window.start) / 2 };
        let end = windows.get(i + 1).map_or(sorted.len(), |next| (window.end + next.start) / 2);
        if sorted.len() < 64 { [None; 2] } else { half_sample_spread(sorted, start..end, window.clone()) }
    };
    windows.iter().enumerate().map(errors).collect()
}

/// A draw near an end.
#[derive(Clone, Copy)]
struct Outer {
    value: f64,
    weight: f64,
    block: u8,
}

/// Lists the ends that one side of a half could give, each with the weight that it leaves out, up to `most`.
fn candidates(draws: &[Outer], taken: &[f64; BLOCKS], most: f64, list: &mut Vec<(f64, f64)>) {
    list.clear();
    let (mut count, mut left_out) = (0, 0.0);
    for chunk in draws.chunks(32) {
        // Which draws a half takes is unpredictable, so every draw is written and only those are counted.
        list.resize(count + chunk.len(), (0.0, 0.0));
        for draw in chunk {
            let is_taken = taken[usize::from(draw.block) % BLOCKS];
            list[count] = (draw.value, left_out);
            (count, left_out) = (count + usize::from(is_taken > 0.0), left_out + is_taken * draw.weight);
        }
        if left_out > most {
            break;
        }
    }
    list.truncate(list[..count].partition_point(|end| end.1 <= most));
}

/// The narrowest pair of ends that together leave out no more than `most`.
fn narrowest([lowers, uppers]: &[Vec<(f64, f64)>; 2], most: f64) -> Option<[f64; 2]> {
    let (mut upper, mut best) = (uppers.len().checked_sub(1)?, [f64::NEG_INFINITY, f64::INFINITY]);
    for &(lower, below) in lowers {
        while upper > 0 && below + uppers[upper].1 > most {
            upper -= 1;
        }
        if uppers[upper].0 - lower < best[1] - best[0] {
            best = [lower, uppers[upper].0];
        }
    }
    best[0].is_finite().then_some(best)
}

fn half_sample_spread(sorted: &Sorted, segment: Range<usize>, window: Range<usize>) -> [Option<f64>; 2] {
    let (values, order) = (sorted.values(), sorted.order());
    let is_whole = segment.len() == sorted.len() && !sorted.is_weighted();
    let length =
        if is_whole { order.len() as u64 } else { u64::from(order.iter().copied().max().unwrap_or(0)) + 1 };
    let per_index = ((BLOCKS as u64) << 40) / length;
    let draw = |i: usize| Outer {
        value: values[i],
        weight: sorted.weight_of(i..i + 1),
        block: ((u64::from(order[i]) * per_index) >> 40) as u8,
    };
    let mut block_weights = [if is_whole { sorted.total() / BLOCKS as f64 } else { 0.0 }; BLOCKS];
    for draw in segment.clone().take(if is_whole { 0 } else { usize::MAX }).map(draw) {
        block_weights[usize::from(draw.block) % BLOCKS] += draw.weight;
    }
    let outside_share = 1.0 - sorted.weight_of(window.clone()) / sorted.weight_of(segment.clone());
    // Only the outermost draws can be ends.
    let reach = if sorted.is_weighted() { segment.len() } else { 4 * (segment.len() - window.len()) + 32 };
    let outer: [Vec<Outer>; 2] =
        [segment.clone().take(reach).map(draw).collect(), segment.rev().take(reach).map(draw).collect()];
    let (mut sides, mut ends) = ([Vec::new(), Vec::new()], Vec::new());
    for half in 1..BLOCKS {
        // Walsh functions: each takes half of the blocks, and any two share a quarter.
        let taken: [f64; BLOCKS] = std::array::from_fn(|block| f64::from((block & half).count_ones() % 2));
        let outside = outside_share
            * taken.iter().zip(block_weights).map(|(taken, weight)| taken * weight).sum::<f64>();
        sides.iter_mut().zip(&outer).for_each(|(list, draws)| candidates(draws, &taken, outside, list));
        ends.extend(narrowest(&sides, outside));
    }
    [0, 1].map(|side| {
        let mean = ends.iter().map(|end: &[f64; 2]| end[side]).sum::<f64>() / ends.len() as f64;
        let squares: f64 = ends.iter().map(|end| (end[side] - mean).powi(2)).sum();
        (ends.len() > 1).then(|| (squares / (ends.len() - 1) as f64).sqrt())
    })
}
