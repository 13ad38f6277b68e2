//! Finding the dips between modes that sampling noise cannot explain.
//!
//! Under one peak, no stretch is sparser than a stretch on each side of it. Stretches of every size are compared
//! by the likelihood ratio of their rates, at the effective sample size. They hold equal shares of the draws, so
//! each mode is seen at its own scale.

use super::sorted::Sorted;

/// The likelihood-ratio statistic that both sides of a dip must reach by default.
pub(super) const STRONG: f64 = 21.0;
/// The same where the caller asks for a region.
pub(super) const MODERATE: f64 = 11.0;

const MOST_BLOCKS: usize = 256;

#[derive(Debug, Clone, Copy)]
pub(super) struct Valley {
    /// The position of the first draw after the dip's widest gap.
    pub cut: usize,
    /// The weight for each unit of length in the dip.
    pub rate: f64,
}

/// A boundary between blocks of draws.
#[derive(Clone, Copy)]
struct Edge {
    position: usize,
    x: f64,
    /// The effective number of draws before it.
    count: f64,
}

#[derive(Clone, Copy)]
struct Stretch {
    count: f64,
    width: f64,
}

impl Stretch {
    fn is_denser_than(self, other: Self) -> bool {
        self.count * other.width > other.count * self.width
    }

    fn or_denser(self, other: Self) -> Self {
        std::hint::select_unpredictable(other.is_denser_than(self), other, self)
    }

    /// Twice the log likelihood ratio against one common rate, or zero unless `self` is clearly denser.
    fn evidence_over(self, dip: Self, enough: f64) -> f64 {
        let count = self.count + dip.count;
        let expected = [self.width, dip.width].map(|width| count * width / (self.width + dip.width));
        let excess = self.count - expected[0];
        // Twice Pearson's statistic bounds this one, and needs no logarithm.
        if !(excess > 0.0 && 2.0 * excess * excess * count >= enough * expected[0] * expected[1]) {
            return 0.0;
        }
        let term =
            |count: f64, expected: f64| if count > 0.0 { count * (count / expected).ln() } else { 0.0 };
        2.0 * (term(self.count, expected[0]) + term(dip.count, expected[1]))
    }
}

/// How finely a shape can be made out.
#[derive(Debug, Clone, Copy)]
pub(super) struct Resolution {
    /// The number of independent draws that the evidence is worth.
    pub ess: f64,
    pub blocks: usize,
}

impl Resolution {
    pub fn of_draws(ess: f64) -> Self {
        Self { ess, blocks: ((ess / 8.0) as usize + 32).min(MOST_BLOCKS) }
    }
}

/// The dips whose evidence reaches `enough`, ascending.
pub(super) fn find(sorted: &Sorted, resolution: Resolution, enough: f64) -> Vec<Valley> {
    let edges = edges(sorted, resolution);
    // More blocks give noise more chances.
    let enough = enough + 4.0 * (edges.len() as f64 / 50.0).ln().max(0.0);
    let mut valleys = Vec::new();
    let mut pending = vec![&edges[..]];
    while let Some(edges) = pending.pop() {
        let Some((first, last)) = clearest_dip(edges, enough) else { continue };
        let (from, to, values) = (edges[first].position, edges[last].position, sorted.values());
        let gap = |i: &usize| values[*i] - values[i - 1];
        let cut =
            (from.max(1)..=to.min(values.len() - 1)).max_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(from);
        valleys.push(Valley { cut, rate: sorted.weight_of(from..to) / (edges[last].x - edges[first].x) });
        // Each side keeps its part of the dip, where a further mode may lie.
        let middle =
            first + edges[first..=last].partition_point(|edge| edge.position < cut).clamp(1, last - first);
        pending.extend([&edges[..middle], &edges[middle..]]);
    }
    valleys.sort_by_key(|valley| valley.cut);
    valleys.dedup_by_key(|valley| valley.cut);
    valleys
}

/// Blocks of about equal weight. Edges fall between distinct values, so rounding makes no spikes.
fn edges(sorted: &Sorted, Resolution { ess, blocks }: Resolution) -> Vec<Edge> {
    let (values, total) = (sorted.values(), sorted.total());
    let blocks = (sorted.len() / 4).clamp(1, blocks);
    let step = sorted.lattice_step();
    let edge = |position: usize, x: f64| Edge { position, x, count: sorted.before(position) * ess / total };
    let mut cuts: Vec<usize> = Vec::with_capacity(2 * blocks);
    for block in 1..blocks {
        let position = sorted.position_at(total * block as f64 / blocks as f64);
        let value = values[position];
        if position > 0 && values[position - 1] != value && values.get(position + 1) != Some(&value) {
            cuts.push(position);
        } else {
            cuts.extend([values.partition_point(|&x| x < value), values.partition_point(|&x| x <= value)]);
        }
    }
    cuts.retain(|&cut| 0 < cut && cut < values.len());
    cuts.sort_unstable();
    cuts.dedup();
    // An end value stands for a cell as wide as the gap to its neighbour.
    let (least, most) = (values[0], values[values.len() - 1]);
    let next = values.get(values.partition_point(|&x| x <= least)).map_or(0.0, |x| x - least);
    let previous =
        values.get(values.partition_point(|&x| x < most).wrapping_sub(1)).map_or(0.0, |x| most - x);
    let mut edges = vec![edge(0, least - step.unwrap_or(next) / 2.0)];
    for cut in cuts {
        let (before, after) = (values[cut - 1], values[cut]);
        match step {
            Some(step) if after - before > step => {
                edges.extend([edge(cut, before + step / 2.0), edge(cut, after - step / 2.0)])
            }
            _ => edges.push(edge(cut, before / 2.0 + after / 2.0)),
        }
    }
    edges.push(edge(values.len(), most + step.unwrap_or(previous) / 2.0));
    edges
}

/// The first and last edge of the stretch with the most evidence of being a dip, if that is `enough`.
fn clearest_dip(edges: &[Edge], enough: f64) -> Option<(usize, usize)> {
    let blocks = edges.len().saturating_sub(1);
    let stretch = |first: usize, last: usize| Stretch {
        count: edges[last].count - edges[first].count,
        width: edges[last].x - edges[first].x,
    };
    let sizes: Vec<usize> = (0..8).map(|power| 1 << power).take_while(|size| size + 2 <= blocks).collect();
    const NONE: Stretch = Stretch { count: 0.0, width: 1.0 };
    // For each size, the densest stretch that ends by each edge, and the densest that starts from it.
    let mut densest = vec![[NONE; 2]; sizes.len() * edges.len()];
    let mut peak = vec![[NONE; 2]; edges.len()];
    for (level, &size) in sizes.iter().enumerate() {
        let mut best = [NONE; 2];
        for last in size..=blocks {
            let first = blocks - last;
            for (side, edge, candidate) in
                [(0, last, stretch(last - size, last)), (1, first, stretch(first, first + size))]
            {
                best[side] = best[side].or_denser(candidate);
                densest[edge * sizes.len() + level][side] = best[side];
                peak[edge][side] = peak[edge][side].or_denser(best[side]);
            }
        }
    }
    let mut clearest = (enough, None);
    for &size in &sizes {
        for first in (1..blocks - size).step_by(size.div_ceil(4)) {
            let (last, dip) = (first + size, stretch(first, first + size));
            let evidence = |edge: usize, side: usize| {
                let peaks = &densest[edge * sizes.len()..][..sizes.len()];
                peaks.iter().map(|pair| pair[side].evidence_over(dip, clearest.0)).fold(0.0, f64::max)
            };
            // No stretch can give more evidence than an endless one at the densest rate.
            let could_do = |peak: Stretch| {
                let expected = dip.width * peak.count / peak.width;
                expected > dip.count && 2.0 * (expected - dip.count).powi(2) >= clearest.0 * expected
            };
            if could_do(peak[first][0]) & could_do(peak[last][1]) {
                let left = evidence(first, 0);
                let both = if left >= clearest.0 { left.min(evidence(last, 1)) } else { 0.0 };
                if both >= clearest.0 {
                    clearest = (both, Some((first, last)));
                }
            }
        }
    }
    // The evidence favours wide stretches; the dip's floor is the sparsest half of the winner.
    clearest.1.map(|(first, last)| {
        let size = (last - first).div_ceil(2);
        let sparser = |a: &usize, b: &usize| {
            stretch(*a, a + size)
                .is_denser_than(stretch(*b, b + size))
                .cmp(&stretch(*b, b + size).is_denser_than(stretch(*a, a + size)))
        };
        (first..=last - size).min_by(sparser).map_or((first, last), |start| (start, start + size))
    })
}
