//! Finding the dips between modes that sampling noise cannot explain.
//!
//! Under one peak, no stretch is sparser than a stretch on each side of it. Stretches of 1, 2, 4, … blocks are compared
//! by the likelihood ratio of their rates, at the effective sample size. The *evidence* for a dip is that statistic
//! against the best stretch on its weaker side. For one comparison it would be χ² with one degree of freedom.

use std::cmp::Ordering;
use std::ops::Range;

use super::blocks::Edge;
use super::sorted::Sorted;

/// The evidence needed by default: 4.6 standard errors. Fewer than one run in 10,000 with one mode is then split.
pub(super) const STRONG: f64 = 21.0;
/// The evidence needed where the caller asks for a region: 3.3 standard errors.
pub(super) const MODERATE: f64 = 11.0;
/// Those two hold for up to this many edges. More give noise more chances, and raise the bar.
const USUAL_EDGES: f64 = 50.0;
/// The longest stretch has 2⁷ blocks, which is half of the most that draws are cut into.
const SIZES: u32 = 8;

#[derive(Debug, Clone, Copy)]
pub(super) struct Valley {
    /// The position of the first draw after the dip's widest gap.
    pub cut: usize,
    /// The weight for each unit of length in the dip.
    pub rate: f64,
}

/// The dips whose evidence reaches `enough`, ascending.
pub(super) fn find(sorted: &Sorted, edges: &[Edge], enough: f64) -> Vec<Valley> {
    // Pairs of stretches grow as the square of the edges, and each passes with a chance of about exp(−evidence / 2).
    let enough = enough + 4.0 * (edges.len() as f64 / USUAL_EDGES).ln().max(0.0);
    let mut valleys = Vec::new();
    let mut pending = vec![edges];
    while let Some(edges) = pending.pop() {
        let Some(dip) = clearest_dip(edges, enough) else { continue };
        // The evidence favours wide stretches, so the dip's bottom is only part of the winner.
        let Range { start: first, end: last } = sparsest_half(edges, dip);
        let valley = valley_between(sorted, edges[first], edges[last]);
        valleys.push(valley);
        // Each side keeps its part of the dip, where a further mode may lie.
        let before_cut = edges[first..=last].partition_point(|edge| edge.position < valley.cut);
        let (left, right) = edges.split_at(first + before_cut.clamp(1, last - first));
        pending.extend([left, right]);
    }
    valleys.sort_by_key(|valley| valley.cut);
    valleys.dedup_by_key(|valley| valley.cut);
    valleys
}

/// The positions of the draws from each valley to the next, and from the ends.
pub(super) fn segments(sorted: &Sorted, valleys: &[Valley]) -> Vec<Range<usize>> {
    let cuts: Vec<usize> =
        [0].into_iter().chain(valleys.iter().map(|valley| valley.cut)).chain([sorted.len()]).collect();
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

fn valley_between(sorted: &Sorted, start: Edge, end: Edge) -> Valley {
    let values = sorted.values();
    let gap_before = |i: usize| values[i] - values[i - 1];
    let candidates = start.position.max(1)..=end.position.min(values.len() - 1);
    Valley {
        cut: candidates.max_by(|&a, &b| gap_before(a).total_cmp(&gap_before(b))).unwrap_or(start.position),
        rate: sorted.weight_of(start.position..end.position) / (end.x - start.x),
    }
}

/// Some consecutive blocks.
#[derive(Clone, Copy)]
struct Stretch {
    /// The effective number of draws in it.
    count: f64,
    variance: f64,
    width: f64,
}

impl Stretch {
    /// No denser than any other.
    const EMPTY: Self = Self { count: 0.0, variance: 0.0, width: 1.0 };

    fn of(edges: &[Edge], blocks: Range<usize>) -> Self {
        let (start, end) = (&edges[blocks.start], &edges[blocks.end]);
        Self {
            count: end.count - start.count,
            variance: end.variance - start.variance,
            width: end.x - start.x,
        }
    }

    fn is_denser_than(self, other: Self) -> bool {
        self.count * other.width > other.count * self.width
    }

    fn compare_density(self, other: Self) -> Ordering {
        self.is_denser_than(other).cmp(&other.is_denser_than(self))
    }

    fn or_denser(self, other: Self) -> Self {
        // Field by field, the choice stays in registers.
        let is_denser = other.is_denser_than(self);
        let pick = |of_other, own| std::hint::select_unpredictable(is_denser, of_other, own);
        Self {
            count: pick(other.count, self.count),
            variance: pick(other.variance, self.variance),
            width: pick(other.width, self.width),
        }
    }

    /// Twice the log likelihood ratio against one common rate, or zero unless `self` is clearly denser.
    fn evidence_over(self, dip: Self, enough: f64) -> f64 {
        let count = self.count + dip.count;
        let expected_here = count * self.width / (self.width + dip.width);
        let expected_in_dip = count * dip.width / (self.width + dip.width);
        let excess = self.count - expected_here;
        // Twice Pearson's statistic bounds this one, and needs no logarithm.
        if !(excess > 0.0 && 2.0 * excess * excess * count >= enough * expected_here * expected_in_dip) {
            return 0.0;
        }
        let term =
            |count: f64, expected: f64| if count > 0.0 { count * (count / expected).ln() } else { 0.0 };
        // A stretch that is one heavy draw is the evidence of one draw.
        let dispersion = (self.variance / self.count).max(dip.variance / dip.count).max(1.0);
        2.0 * (term(self.count, expected_here) + term(dip.count, expected_in_dip)) / dispersion
    }

    /// Whether an endless stretch at this rate might give `enough` evidence. No shorter or sparser one can give more.
    fn might_show(self, dip: Self, enough: f64) -> bool {
        let expected = dip.width * self.count / self.width;
        expected > dip.count && 2.0 * (expected - dip.count).powi(2) >= enough * expected
    }
}

/// For each edge, the densest stretches that lie wholly on one side of it.
struct Side {
    sizes: usize,
    /// For each edge in turn, one of each size.
    by_size: Vec<Stretch>,
    /// For each edge, the densest of those.
    densest: Vec<Stretch>,
}

impl Side {
    fn empty(edges: usize, sizes: usize) -> Self {
        Self { sizes, by_size: vec![Stretch::EMPTY; edges * sizes], densest: vec![Stretch::EMPTY; edges] }
    }

    fn record(&mut self, edge: usize, size_index: usize, stretch: Stretch) {
        self.by_size[edge * self.sizes + size_index] = stretch;
        self.densest[edge] = self.densest[edge].or_denser(stretch);
    }

    /// The most evidence that a stretch on this side of `edge` gives against `dip`.
    fn evidence(&self, edge: usize, dip: Stretch, enough: f64) -> f64 {
        let stretches = &self.by_size[edge * self.sizes..][..self.sizes];
        stretches.iter().map(|stretch| stretch.evidence_over(dip, enough)).fold(0.0, f64::max)
    }
}

/// The densest stretches before each edge and after it.
struct Sides {
    before: Side,
    after: Side,
}

impl Sides {
    /// One sweep for each size, from both ends at once, since neither waits for the other.
    fn of(edges: &[Edge], sizes: &[usize]) -> Self {
        let blocks = edges.len().saturating_sub(1);
        let mut before = Side::empty(edges.len(), sizes.len());
        let mut after = Side::empty(edges.len(), sizes.len());
        for (size_index, &size) in sizes.iter().enumerate() {
            let (mut best_before, mut best_after) = (Stretch::EMPTY, Stretch::EMPTY);
            for rising in size..=blocks {
                best_before = best_before.or_denser(Stretch::of(edges, rising - size..rising));
                before.record(rising, size_index, best_before);
                let falling = blocks - rising;
                best_after = best_after.or_denser(Stretch::of(edges, falling..falling + size));
                after.record(falling, size_index, best_after);
            }
        }
        Self { before, after }
    }

    /// The evidence that these blocks, which make up `dip`, are one. Zero may stand for anything below `enough`.
    fn evidence(&self, blocks: Range<usize>, dip: Stretch, enough: f64) -> f64 {
        let might_show = self.before.densest[blocks.start].might_show(dip, enough)
            & self.after.densest[blocks.end].might_show(dip, enough);
        if !might_show {
            return 0.0;
        }
        let before = self.before.evidence(blocks.start, dip, enough);
        if before >= enough { before.min(self.after.evidence(blocks.end, dip, enough)) } else { 0.0 }
    }
}

/// The blocks with the most evidence of being a dip, if that is `enough`.
fn clearest_dip(edges: &[Edge], enough: f64) -> Option<Range<usize>> {
    let blocks = edges.len().saturating_sub(1);
    // A dip needs a block on each side.
    let sizes: Vec<usize> =
        (0..SIZES).map(|power| 1 << power).take_while(|size| size + 2 <= blocks).collect();
    let sides = Sides::of(edges, &sizes);
    let mut clearest = None;
    let mut to_beat = enough;
    for &size in &sizes {
        // Stretches that overlap by more than three quarters say nearly the same.
        for first in (1..blocks - size).step_by(size.div_ceil(4)) {
            let dip = first..first + size;
            let evidence = sides.evidence(dip.clone(), Stretch::of(edges, dip.clone()), to_beat);
            if evidence >= to_beat {
                to_beat = evidence;
                clearest = Some(dip);
            }
        }
    }
    clearest
}

fn sparsest_half(edges: &[Edge], blocks: Range<usize>) -> Range<usize> {
    let size = blocks.len().div_ceil(2);
    let half_from = |start: usize| Stretch::of(edges, start..start + size);
    let starts = blocks.start..=blocks.end - size;
    let start = starts.min_by(|&a, &b| half_from(a).compare_density(half_from(b))).unwrap_or(blocks.start);
    start..start + size
}
