//! Sorted draws cut into blocks of about equal weight, so that each mode is seen at its own scale.

use super::sorted::Sorted;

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
}

/// The edges of the blocks, ascending. Whole numbers each fill one step, and a gap between them is an empty block.
pub(super) fn edges(sorted: &Sorted, Resolution { ess, blocks }: Resolution) -> Vec<Edge> {
    let values = sorted.values();
    let total = sorted.total();
    let step = sorted.lattice_step();
    let edge = |position: usize, x: f64| Edge { position, x, count: sorted.before(position) * ess / total };
    // An end value stands for a cell as wide as the gap to its neighbour.
    let (least, most) = (values[0], values[values.len() - 1]);
    let first_gap = values.get(values.partition_point(|&x| x <= least)).map_or(0.0, |x| x - least);
    let last_gap =
        values.get(values.partition_point(|&x| x < most).wrapping_sub(1)).map_or(0.0, |x| most - x);
    let mut edges = vec![edge(0, least - step.unwrap_or(first_gap) / 2.0)];
    for cut in cuts(sorted, blocks) {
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

/// The positions at which blocks start, after the first. They fall between distinct values, so rounding makes no spikes.
fn cuts(sorted: &Sorted, blocks: usize) -> Vec<usize> {
    /// The width of a block of fewer draws than this is mostly chance.
    const LEAST_DRAWS: usize = 4;
    let values = sorted.values();
    let total = sorted.total();
    let blocks = (sorted.len() / LEAST_DRAWS).clamp(1, blocks);
    let mut cuts: Vec<usize> = Vec::with_capacity(2 * blocks);
    for block in 1..blocks {
        let position = sorted.position_at(total * block as f64 / blocks as f64);
        let value = values[position];
        let is_untied =
            position > 0 && values[position - 1] != value && values.get(position + 1) != Some(&value);
        if is_untied {
            cuts.push(position);
        } else {
            cuts.extend([values.partition_point(|&x| x < value), values.partition_point(|&x| x <= value)]);
        }
    }
    cuts.retain(|&cut| 0 < cut && cut < values.len());
    cuts.sort_unstable();
    cuts.dedup();
    cuts
}
