//! Whether chains have converged, and how much Monte Carlo error is left. They follow R's posterior package.

use super::chains::{Chains, normal_score};
use super::ess::{Split, indicator_ess};
use super::sorted::Sorted;
use crate::{Beta, Univariate};

/// Convergence diagnostics of one variable. None stands for what does not exist, such as the R-hat of a constant.
///
/// With weights, the effective sample sizes shrink by the weights' own efficiency. R-hat describes the chains
/// as they were run.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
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
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct IntervalErrors {
    /// Of the equal-tailed interval's lower and upper end.
    pub equal_tailed: [Option<f64>; 2],
    /// Of each HPD piece's ends, from balanced half-samples of consecutive blocks. Empty for angles.
    pub hpd: Vec<[Option<f64>; 2]>,
}

#[derive(Debug, Clone)]
pub(super) struct Mixing {
    pub diagnostics: Diagnostics,
    /// The effective sample size for the density's local shape, which chains that disagree do not reduce.
    pub local_ess: f64,
}

impl Mixing {
    pub fn measure(values: &[f64], sorted: &Sorted, chains: &Chains, mean: f64, sd: Option<f64>) -> Self {
        let (count, efficiency) = (values.len() as f64, efficiency(chains));
        let mut diagnostics =
            Diagnostics { mcse_median: quantile_error(sorted, chains, 0.5), ..Diagnostics::default() };
        let mut local_ess = count;
        if sd.is_some_and(|sd| sd > 0.0) {
            diagnostics.mcse_mean = mean_error(values, chains, mean);
            let tails = [0.05, 0.95].map(|p| quantile_ess(sorted, chains, p));
            diagnostics.ess_tail = tails[0].zip(tails[1]).map(|(lower, upper)| lower.min(upper));
            diagnostics.ess_bulk = Some(count * efficiency);
            if chains.is_markov() {
                let unweighted = sorted.is_weighted().then(|| Sorted::new(values, None));
                let (rhat, (bulk, within)) = ranked(unweighted.as_ref().unwrap_or(sorted), chains);
                (diagnostics.rhat, diagnostics.ess_bulk) = (rhat, bulk.map(|ess| ess * efficiency));
                // A sampler that rejects repeats its draws, which piles them up however fast it mixes.
                let moves = 1.0 + values.windows(2).filter(|pair| pair[0] != pair[1]).count() as f64;
                local_ess = within.unwrap_or(count).min(count / (2.0 * count / moves - 1.0));
            }
        }
        Self { diagnostics, local_ess: local_ess * efficiency }
    }
}

fn efficiency(chains: &Chains) -> f64 {
    chains.weights_ess().map_or(1.0, |ess| ess / chains.total() as f64)
}

/// R-hat, and the effective sample sizes of the ranks' normal scores.
fn ranked(sorted: &Sorted, chains: &Chains) -> (Option<f64>, (Option<f64>, Option<f64>)) {
    let (halves, values) = (chains.halves(), sorted.values());
    let mut scores = vec![0.0; sorted.len()];
    let mut is_used = Vec::new();
    if chains.normal_scores().len() < sorted.len() {
        is_used.resize(sorted.len(), false);
        halves.iter().for_each(|half| is_used[half.clone()].fill(true));
    }
    let used = |&(_, index): &(f64, u32)| is_used.is_empty() || is_used[index as usize];
    let ascending = values.iter().copied().zip(sorted.order().iter().copied());
    score_ranks(ascending.filter(used), chains.normal_scores(), &mut scores);
    let bulk = Split::new(&mut scores, &halves);
    let (bulk_rhat, ess) = (bulk.rhat(), bulk.ess());
    // Distances from the median ascend by merging the two sides, with no second sort.
    let median = values[(values.len() - 1) / 2] / 2.0 + values[values.len() / 2] / 2.0;
    let (mut left, mut right) = (values.len() / 2, values.len() / 2);
    let folded = (0..values.len()).map(|_| {
        let distance = |i: usize| values.get(i).map_or(f64::INFINITY, |value| (value - median).abs());
        let (to_left, to_right) = (distance(left.wrapping_sub(1)), distance(right));
        let takes_left = left > 0 && to_left <= to_right;
        let position = std::hint::select_unpredictable(takes_left, left.wrapping_sub(1), right);
        (left, right) = (left - usize::from(takes_left), right + usize::from(!takes_left));
        (to_left.min(to_right), sorted.order()[position])
    });
    score_ranks(folded.filter(used), chains.normal_scores(), &mut scores);
    let folded_rhat = Split::new(&mut scores, &halves).rhat();
    // Two values equally far from their median have no folded ranks; the bulk still tells stuck chains apart.
    (bulk_rhat.map(|bulk| bulk.max(folded_rhat.unwrap_or(bulk))), ess)
}

/// Writes each draw's normal score at its index. Tied draws share the score of their average rank.
fn score_ranks(ascending: impl Iterator<Item = (f64, u32)>, table: &[f64], scores: &mut [f64]) {
    let mut tied: Vec<u32> = Vec::new();
    let (mut last, mut rank) = ((f64::NAN, 0), 0);
    let settle = |tied: &mut Vec<u32>, last: u32, rank: usize, scores: &mut [f64]| {
        let score = normal_score(rank as f64 - tied.len() as f64 / 2.0, table.len());
        tied.drain(..).chain([last]).for_each(|index| scores[index as usize] = score);
    };
    for (draw, &score) in ascending.zip(table) {
        if draw.0 == last.0 {
            tied.push(last.1);
        } else if !tied.is_empty() {
            settle(&mut tied, last.1, rank, scores);
        }
        scores[draw.1 as usize] = score;
        (last, rank) = (draw, rank + 1);
    }
    if !tied.is_empty() {
        settle(&mut tied, last.1, rank, scores);
    }
}

/// The Monte Carlo error of a mean; with weights, by the delta method on their ratio.
pub(super) fn mean_error(values: &[f64], chains: &Chains, mean: f64) -> Option<f64> {
    let count = values.len() as f64;
    let mut series: Vec<f64> = values.iter().map(|value| value - mean).collect();
    if let Some(weights) = chains.weights() {
        let scale = count / weights.iter().sum::<f64>();
        series.iter_mut().zip(weights).for_each(|(term, weight)| *term *= weight * scale);
    }
    let variance = super::ess::lanes(&series, &series, |a, b| a * b) / (count - 1.0);
    let ess = if chains.is_markov() { Split::new(&mut series, &chains.halves()).ess().0? } else { count };
    Some((variance / ess).sqrt()).filter(|error| error.is_finite())
}

fn quantile_ess(sorted: &Sorted, chains: &Chains, p: f64) -> Option<f64> {
    let threshold = sorted.quantile(p);
    let (below, above) =
        sorted.order().split_at(sorted.values().partition_point(|&value| value <= threshold));
    if above.is_empty() {
        return None;
    }
    // An indicator and its complement have the same autocorrelation, so mark the fewer draws.
    let fewer = if below.len() < above.len() || sorted.is_weighted() { below } else { above };
    let ess = if chains.is_markov() {
        indicator_ess(fewer, chains.total(), &chains.halves())?
    } else {
        chains.total() as f64
    };
    Some(ess * efficiency(chains))
}

/// Half the distance between the order statistics one standard error to each side.
pub(super) fn quantile_error(sorted: &Sorted, chains: &Chains, p: f64) -> Option<f64> {
    let ess = quantile_ess(sorted, chains, p)?;
    let share = Beta::new(ess * p + 1.0, ess * (1.0 - p) + 1.0).ok()?;
    let (low, high) = (share.quantile(0.158_655_3).ok()?, share.quantile(0.841_344_7).ok()?);
    let (step, at) = (sorted.total() / sorted.len() as f64, |weight: f64| {
        sorted.values()[sorted.position_at(weight.max(0.0))]
    });
    let count = sorted.len() as f64;
    Some((at(((high * count).ceil() - 0.5) * step) - at(((low * count).floor() - 0.5) * step)) / 2.0)
}
