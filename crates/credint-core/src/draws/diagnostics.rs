//! Whether chains have converged, and how much Monte Carlo error is left. They follow R's posterior package.

use super::chains::{Chains, normal_score};
use super::ess::{Ess, Split, indicator_ess};
use super::lanes::lanes;
use super::sorted::Sorted;
use crate::{Beta, Univariate};

/// Convergence diagnostics of one variable. None stands for what does not exist, such as the R-hat of a constant.
///
/// The effective sample sizes and the errors allow for weights and for copies. R-hat describes the chains as they
/// were run.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Diagnostics {
    /// The rank-normalised split R-hat: the larger of the bulk and the folded one.
    pub rhat: Option<f64>,
    /// The effective sample size of the ranks.
    pub ess_bulk: Option<f64>,
    /// The smaller of the effective sample sizes of the 5% and 95% quantiles.
    pub ess_tail: Option<f64>,
    /// The Monte Carlo standard error of the mean.
    pub mcse_mean: Option<f64>,
    /// The Monte Carlo standard error of the median.
    pub mcse_median: Option<f64>,
}

/// Monte Carlo standard errors of the intervals' ends.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct IntervalErrors {
    /// The errors of the equal-tailed interval's lower and upper end.
    pub equal_tailed: [Option<f64>; 2],
    /// The errors of each HPD piece's ends, from balanced half-samples. Empty for angles.
    pub hpd: Vec<[Option<f64>; 2]>,
}

/// How well one variable's chains have mixed.
#[derive(Debug, Clone)]
pub(super) struct Mixing {
    pub diagnostics: Diagnostics,
    /// The effective sample size for the density's local shape, which chains that disagree do not reduce.
    pub local_ess: f64,
}

impl Mixing {
    pub fn measure(values: &[f64], sorted: &Sorted, chains: &Chains, mean: f64, sd: Option<f64>) -> Self {
        let count = values.len() as f64;
        let efficiency = chains.efficiency();
        let mut diagnostics =
            Diagnostics { mcse_median: quantile_error(sorted, chains, 0.5), ..Diagnostics::default() };
        let mut local_ess = count;
        if sd.is_some_and(|sd| sd > 0.0) {
            diagnostics.mcse_mean = mean_error(values, chains, mean);
            let [lower, upper] = [0.05, 0.95].map(|p| quantile_ess(sorted, chains, p));
            diagnostics.ess_tail = lower.zip(upper).map(|(lower, upper)| lower.min(upper));
            diagnostics.ess_bulk = Some(count * efficiency);
            if chains.is_markov() {
                let unweighted = sorted.is_weighted().then(|| Sorted::new(values, None));
                let (rhat, ess) = ranked(unweighted.as_ref().unwrap_or(sorted), chains);
                diagnostics.rhat = rhat;
                diagnostics.ess_bulk = ess.overall.map(|ess| ess * efficiency);
                local_ess = ess.within.unwrap_or(count).min(ess_of_repeats(values));
            }
        }
        Self { diagnostics, local_ess: local_ess * efficiency }
    }
}

/// A sampler that rejects repeats its draws, which piles them up however fast it mixes. This is what that alone leaves.
fn ess_of_repeats(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let moves = 1.0 + values.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64;
    count / (2.0 * count / moves - 1.0)
}

/// What a draw is ranked by, and where it stands in the chains.
#[derive(Clone, Copy)]
struct Keyed {
    key: f64,
    index: u32,
}

/// R-hat, and the effective sample sizes of the ranks' normal scores.
fn ranked(sorted: &Sorted, chains: &Chains) -> (Option<f64>, Ess) {
    let halves = chains.halves();
    let table = chains.normal_scores();
    // Which draws lie in a half. It stays empty if all do.
    let mut in_a_half = Vec::new();
    if table.len() < sorted.len() {
        in_a_half.resize(sorted.len(), false);
        for half in &halves {
            in_a_half[half.clone()].fill(true);
        }
    }
    let is_used = |draw: &Keyed| in_a_half.is_empty() || in_a_half[draw.index as usize];
    let mut scores = vec![0.0; sorted.len()];
    let by_value = sorted.values().iter().zip(sorted.order()).map(|(&key, &index)| Keyed { key, index });
    score_ranks(by_value.filter(is_used), table, &mut scores);
    let bulk = Split::new(&mut scores, &halves);
    let bulk_rhat = bulk.rhat();
    let ess = bulk.ess();
    score_ranks(by_distance_from_median(sorted).filter(is_used), table, &mut scores);
    let folded_rhat = Split::new(&mut scores, &halves).rhat();
    // Two values equally far from their median have no folded ranks; the bulk still tells stuck chains apart.
    (bulk_rhat.map(|bulk| bulk.max(folded_rhat.unwrap_or(bulk))), ess)
}

/// The distances ascend by merging the two sides, with no second sort.
fn by_distance_from_median(sorted: &Sorted) -> impl Iterator<Item = Keyed> {
    let values = sorted.values();
    let median = values[(values.len() - 1) / 2] / 2.0 + values[values.len() / 2] / 2.0;
    let distance = move |i: usize| values.get(i).map_or(f64::INFINITY, |value| (value - median).abs());
    // The positions from `left` up to `right` have been taken.
    let (mut left, mut right) = (values.len() / 2, values.len() / 2);
    (0..values.len()).map(move |_| {
        let (to_left, to_right) = (distance(left.wrapping_sub(1)), distance(right));
        let takes_left = left > 0 && to_left <= to_right;
        let position = std::hint::select_unpredictable(takes_left, left.wrapping_sub(1), right);
        left -= usize::from(takes_left);
        right += usize::from(!takes_left);
        Keyed { key: to_left.min(to_right), index: sorted.order()[position] }
    })
}

/// Writes each draw's normal score at its index. Tied draws share the score of their average rank.
fn score_ranks(ascending: impl Iterator<Item = Keyed>, table: &[f64], scores: &mut [f64]) {
    let mut last = Keyed { key: f64::NAN, index: 0 };
    // The rank of the last draw, and the indices of earlier ones that tie with it.
    let mut rank = 0;
    let mut tied: Vec<u32> = Vec::new();
    let settle = |tied: &mut Vec<u32>, last: Keyed, rank: usize, scores: &mut [f64]| {
        let score = normal_score(rank as f64 - tied.len() as f64 / 2.0, table.len());
        for index in tied.drain(..).chain([last.index]) {
            scores[index as usize] = score;
        }
    };
    for (draw, &score) in ascending.zip(table) {
        if draw.key == last.key {
            tied.push(last.index);
        } else if !tied.is_empty() {
            settle(&mut tied, last, rank, scores);
        }
        scores[draw.index as usize] = score;
        last = draw;
        rank += 1;
    }
    if !tied.is_empty() {
        settle(&mut tied, last, rank, scores);
    }
}

impl Chains {
    /// The weighted mean of one value for each draw, such as whether an event holds, and its Monte Carlo error.
    pub fn average(&self, values: &[f64]) -> (f64, Option<f64>) {
        let weight = |i: usize| self.weights().map_or(1.0, |weights| weights[i]);
        let total: f64 = (0..values.len()).map(weight).sum();
        let mean = values.iter().enumerate().map(|(i, value)| weight(i) * value).sum::<f64>() / total;
        (mean, mean_error(values, self, mean))
    }
}

/// The Monte Carlo error of a mean; with weights, by the delta method on their ratio.
fn mean_error(values: &[f64], chains: &Chains, mean: f64) -> Option<f64> {
    let count = values.len() as f64;
    let mut series: Vec<f64> = values.iter().map(|value| value - mean).collect();
    if let Some(weights) = chains.weights() {
        let scale = count / weights.iter().sum::<f64>();
        for (term, weight) in series.iter_mut().zip(weights) {
            *term *= weight * scale;
        }
    }
    chains.merge_copies(&mut series);
    let variance = lanes(&series, &series, |a, b| a * b) / (count - 1.0);
    let ess =
        if chains.is_markov() { Split::new(&mut series, &chains.halves()).ess().overall? } else { count };
    Some((variance / ess).sqrt()).filter(|error| error.is_finite())
}

fn quantile_ess(sorted: &Sorted, chains: &Chains, p: f64) -> Option<f64> {
    let threshold = sorted.quantile(p);
    let (below, above) =
        sorted.order().split_at(sorted.values().partition_point(|&value| value <= threshold));
    if above.is_empty() {
        return None;
    }
    if chains.is_uneven() {
        // Heavy draws may lie on either side, so the error of this very share is found.
        let mut is_below = vec![0.0; chains.total()];
        below.iter().for_each(|&index| is_below[index as usize] = 1.0);
        let share = sorted.before(below.len()) / sorted.total();
        let ess = share * (1.0 - share) / mean_error(&is_below, chains, share)?.powi(2);
        return ess.is_finite().then_some(ess);
    } else if !chains.is_markov() {
        return Some(chains.total() as f64);
    }
    // An indicator and its complement have the same autocorrelation, so mark the fewer draws.
    let fewer = if below.len() < above.len() { below } else { above };
    indicator_ess(fewer, chains.total(), &chains.halves())
}

/// Half the distance between the order statistics one standard error to each side.
pub(super) fn quantile_error(sorted: &Sorted, chains: &Chains, p: f64) -> Option<f64> {
    /// A normal's cdf at −1 and at 1, to the digits that R's posterior package uses.
    const ONE_SD_BELOW: f64 = 0.158_655_3;
    const ONE_SD_ABOVE: f64 = 0.841_344_7;
    let ess = quantile_ess(sorted, chains, p)?;
    let share = Beta::new(ess * p + 1.0, ess * (1.0 - p) + 1.0).ok()?;
    let count = sorted.len() as f64;
    let low_rank = (share.quantile(ONE_SD_BELOW).ok()? * count).floor();
    let high_rank = (share.quantile(ONE_SD_ABOVE).ok()? * count).ceil();
    let mean_weight = sorted.total() / count;
    let at_rank = |rank: f64| sorted.values()[sorted.position_at(((rank - 0.5) * mean_weight).max(0.0))];
    Some((at_rank(high_rank) - at_rank(low_rank)) / 2.0)
}
