//! Sorted draws cut into blocks of about equal weight, so that each mode is seen at its own scale.

use super::chains::Chains;
use super::sorted::{Sorted, are_as_one};

/// How finely a shape can be made out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Resolution {
    /// The number of independent draws that the evidence is worth.
    pub ess: f64,
    pub blocks: usize,
}

impl Resolution {
    pub fn of_draws(ess: f64) -> Self {
        /// A block of far fewer effective draws than this could give no evidence by itself.
        const DRAWS_A_BLOCK: f64 = 8.0;
        /// Even a short run gets this many, so that a small mode has a block of its own.
        const LEAST_BLOCKS: usize = 32;
        /// More blocks cost time, and give noise more chances.
        const MOST_BLOCKS: usize = 256;
        Self { ess, blocks: ((ess / DRAWS_A_BLOCK) as usize + LEAST_BLOCKS).min(MOST_BLOCKS) }
    }
}

/// A boundary between blocks of draws.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    /// The position of the first draw after it.
    pub position: usize,
    pub x: f64,
    /// The effective number of draws before it.
    pub count: f64,
    /// The variance of that number. It is the number itself unless some draws count for more than others.
    pub variance: f64,
}

/// The edges of the blocks, ascending. Whole numbers each fill one step, and a gap between them is an empty block.
pub(super) fn edges(sorted: &Sorted, Resolution { ess, blocks }: Resolution) -> Vec<Edge> {
    let values = sorted.values();
    let total = sorted.total();
    let step = sorted.lattice_step();
    let edge = |position: usize, x: f64| {
        let count = sorted.before(position) * ess / total;
        Edge { position, x, count, variance: count }
    };
    let are_tied = |a: f64, b: f64| a == b || (step.is_none() && are_as_one(a, b));
    // An end value stands for a cell as wide as the gap to its neighbour.
    let (least, most) = (values[0], values[values.len() - 1]);
    let first_gap = values.get(values.partition_point(|&x| are_tied(least, x))).map_or(0.0, |x| x - least);
    let last_gap =
        values.get(values.partition_point(|&x| !are_tied(most, x)).wrapping_sub(1)).map_or(0.0, |x| most - x);
    let mut edges = vec![edge(0, least - step.unwrap_or(first_gap) / 2.0)];
    for cut in cuts(sorted, blocks, are_tied) {
        let (before, after) = (values[cut - 1], values[cut]);
        match step {
            Some(step) if after - before > step => {
                edges.extend([edge(cut, before + step / 2.0), edge(cut, after - step / 2.0)])
            }
            _ => edges.push(edge(cut, before / 2.0 + after / 2.0)),
        }
    }
    edges.push(edge(values.len(), most + step.unwrap_or(last_gap) / 2.0));
    edges
}

/// Shares the variance among the blocks by their squared weights, so that one heavy draw is no peak.
pub(super) fn allow_for_uneven_draws(edges: &mut [Edge], sorted: &Sorted, chains: &Chains) {
    let weights = chains.weights_of_first_copies();
    let squares = |order: &[u32]| order.iter().map(|&index| weights[index as usize].powi(2)).sum::<f64>();
    let scale = edges[edges.len() - 1].count / squares(sorted.order());
    for i in 1..edges.len() {
        let block = &sorted.order()[edges[i - 1].position..edges[i].position];
        edges[i].variance = edges[i - 1].variance + scale * squares(block);
    }
}

/// The positions at which blocks start, after the first. They fall between distinct values, so rounding makes no spikes.
fn cuts(sorted: &Sorted, blocks: usize, are_tied: impl Fn(f64, f64) -> bool) -> Vec<usize> {
    /// The width of a block of fewer draws than this is mostly chance.
    const LEAST_DRAWS: usize = 4;
    let values = sorted.values();
    let total = sorted.total();
    let blocks = (sorted.len() / LEAST_DRAWS).clamp(1, blocks);
    let mut cuts: Vec<usize> = Vec::with_capacity(2 * blocks);
    for block in 1..blocks {
        let position = sorted.position_at(total * block as f64 / blocks as f64);
        let value = values[position];
        let ties_with = |other: usize| values.get(other).is_some_and(|&x| are_tied(value, x));
        if ties_with(position.wrapping_sub(1)) || ties_with(position + 1) {
            cuts.push(values.partition_point(|&x| x < value && !are_tied(value, x)));
            cuts.push(values.partition_point(|&x| x < value || are_tied(value, x)));
        } else {
            cuts.push(position);
        }
    }
    cuts.retain(|&cut| 0 < cut && cut < values.len());
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}
