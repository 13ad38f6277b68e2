//! How draws are arranged, which is the same for every variable of a run.

use std::ops::Range;
use std::sync::OnceLock;

use crate::numeric::special::normal_quantile;
use crate::{Error, Result, check};

/// Errors with no formula come from the spread over so many blocks of the draws. It is a power of two, as Walsh
/// functions need. More blocks would be too short to keep the autocorrelation.
pub(super) const BLOCKS: usize = 16;
/// A draw's block is found by a multiplication in fixed point, with this many binary places.
const PLACES: u32 = 40;

/// With fewer than four draws to a block, their spread says nothing.
pub(super) const LEAST_DRAWS_IN_BLOCKS: usize = 4 * BLOCKS;

/// The balanced halves of the blocks, each with 1 for those that it takes.
pub(super) fn half_samples() -> impl Iterator<Item = [f64; BLOCKS]> {
    // Walsh functions: each takes half of the blocks, and any two share a quarter.
    (1..BLOCKS).map(|half| std::array::from_fn(|block| f64::from((block & half).count_ones() % 2)))
}

/// The lengths of a run's chains, and its weights if it has any.
///
/// ```
/// use credint_core::draws::Chains;
///
/// let chains = Chains::new(vec![2, 2])?.with_weights(vec![1.0, 1.0, 2.0, 4.0])?;
/// assert_eq!(chains.average(&[8.0, 8.0, 4.0, 0.0]).0, 3.0);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Chains {
    lengths: Vec<usize>,
    starts: Vec<usize>,
    weights: Option<Vec<f64>>,
    is_markov: bool,
    /// For each draw, the first one that it is a copy of.
    first_copies: Option<Vec<u32>>,
    blocks_a_draw: u64,
    efficiency: OnceLock<f64>,
    normal_scores: OnceLock<Vec<f64>>,
}

impl Chains {
    /// Markov chains of these lengths. Diagnostics use as many draws of each as the shortest has.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`] if there is no chain, one is empty, or there are more than 4 billion draws.
    pub fn new(lengths: Vec<usize>) -> Result<Self> {
        let total = lengths.iter().fold(0usize, |total, &length| total.saturating_add(length));
        if lengths.is_empty() || lengths.contains(&0) || total > u32::MAX as usize {
            return Err(Error::Mismatch(
                "every chain needs a draw, and all together at most 4 billion".into(),
            ));
        }
        let mut starts = Vec::with_capacity(lengths.len());
        let mut next = 0;
        for length in &lengths {
            starts.push(next);
            next += length;
        }
        Ok(Self {
            lengths,
            starts,
            weights: None,
            is_markov: true,
            first_copies: None,
            blocks_a_draw: ((BLOCKS as u64) << PLACES) / total as u64,
            efficiency: OnceLock::new(),
            normal_scores: OnceLock::new(),
        })
    }

    /// `count` independent draws, as from a simulation or a variational fit. They have no R-hat.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`] for no draws, or more than 4 billion.
    pub fn independent(count: usize) -> Result<Self> {
        Ok(Self { is_markov: false, ..Self::new(vec![count])? })
    }

    /// Independent draws that were then resampled, so that some are copies of others and add no information.
    ///
    /// `first_copies` gives for each draw the position of the first one that it is a copy of, as
    /// [`order::repeats`](super::order::repeats) does.
    ///
    /// # Errors
    ///
    /// Those of [`Self::independent`], and [`Error::Mismatch`] if a first copy comes after its draw.
    pub fn resampled(first_copies: Vec<u32>) -> Result<Self> {
        if first_copies.iter().enumerate().any(|(draw, &first)| first as usize > draw) {
            return Err(Error::Mismatch("a draw's first copy cannot come after it".into()));
        }
        let independent = Self::independent(first_copies.len())?;
        Ok(Self { first_copies: Some(first_copies), ..independent })
    }

    /// Attaches one weight for each draw.
    ///
    /// # Errors
    ///
    /// [`Error::Mismatch`] for the wrong number of them, and [`Error::Parameter`] unless they are finite, not
    /// negative, and not all zero.
    pub fn with_weights(self, mut weights: Vec<f64>) -> Result<Self> {
        if weights.len() != self.total() {
            return Err(Error::Mismatch(format!(
                "there are {} weights for {} draws",
                weights.len(),
                self.total()
            )));
        }
        let mut largest: f64 = 0.0;
        for &weight in &weights {
            largest = check::non_negative("a weight", weight)?.max(largest);
        }
        check::that(largest > 0.0, "the largest weight", largest, "above zero")?;
        for weight in &mut weights {
            *weight /= largest;
        }
        Ok(Self { weights: Some(weights), efficiency: OnceLock::new(), ..self })
    }

    /// Attaches one weight for each draw, given by its log.
    ///
    /// # Errors
    ///
    /// Those of [`Self::with_weights`].
    pub fn with_ln_weights(self, ln_weights: &[f64]) -> Result<Self> {
        let largest = ln_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        check::finite("the largest log weight", largest)?;
        self.with_weights(ln_weights.iter().map(|ln_weight| (ln_weight - largest).exp()).collect())
    }

    /// Each chain's number of draws.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths
    }

    /// The number of draws in all.
    pub fn total(&self) -> usize {
        self.starts[self.starts.len() - 1] + self.lengths[self.lengths.len() - 1]
    }

    /// The weights, scaled so that the largest is 1.
    pub fn weights(&self) -> Option<&[f64]> {
        self.weights.as_deref()
    }

    /// Kish's effective sample size of the weights, if there are any.
    pub fn weights_ess(&self) -> Option<f64> {
        self.weights().map(kish)
    }

    /// The number of equal, separate draws that these are worth, before any autocorrelation.
    pub fn effective_count(&self) -> f64 {
        self.efficiency() * self.total() as f64
    }

    /// Whether some draws count for more than others, by their weights or their copies.
    pub(super) fn is_uneven(&self) -> bool {
        self.weights.is_some() || self.first_copies.is_some()
    }

    /// The share of the effective sample size that the weights and the copies leave.
    pub(super) fn efficiency(&self) -> f64 {
        if !self.is_uneven() {
            return 1.0;
        }
        *self.efficiency.get_or_init(|| kish(&self.weights_of_first_copies()) / self.total() as f64)
    }

    /// Moves each copy's term to its first copy.
    pub(super) fn merge_copies(&self, terms: &mut [f64]) {
        for (draw, &first) in self.first_copies.iter().flatten().enumerate() {
            terms[first as usize] += std::mem::take(&mut terms[draw]);
        }
    }

    /// The weight of each draw with all its copies, and zero for a later copy.
    pub(super) fn weights_of_first_copies(&self) -> Vec<f64> {
        let mut weights = self.weights.clone().unwrap_or_else(|| vec![1.0; self.total()]);
        self.merge_copies(&mut weights);
        weights
    }

    /// A chain's blocks are consecutive. Independent draws may be sorted, so theirs are scattered, with copies together.
    #[inline]
    pub(super) fn block_of(&self, index: u32) -> usize {
        /// The odd multipliers of SplitMix64.
        const MIXERS: [u64; 2] = [0xbf58_476d_1ce4_e5b9, 0x94d0_49bb_1331_11eb];
        if self.is_markov {
            return ((u64::from(index) * self.blocks_a_draw) >> PLACES) as usize % BLOCKS;
        }
        let draw = self.first_copies.as_ref().map_or(index, |first| first[index as usize]);
        let mixed =
            MIXERS.iter().fold(u64::from(draw), |bits, &mixer| (bits ^ bits >> 30).wrapping_mul(mixer));
        (mixed >> (u64::BITS - BLOCKS.ilog2())) as usize
    }

    pub(super) fn is_markov(&self) -> bool {
        self.is_markov
    }

    pub(super) fn chain_of(&self, index: usize) -> usize {
        self.starts.partition_point(|&start| start <= index) - 1
    }

    fn shortest(&self) -> usize {
        self.lengths.iter().copied().min().unwrap_or(0)
    }

    /// The first and last half of each chain, without the middle draw of an odd one.
    pub(super) fn halves(&self) -> Vec<Range<usize>> {
        let length = self.shortest();
        let half = length / 2;
        self.starts
            .iter()
            .flat_map(|&start| [start..start + half, start + length - half..start + length])
            .collect()
    }

    /// The normal score of each rank among the draws in the halves.
    pub(super) fn normal_scores(&self) -> &[f64] {
        self.normal_scores.get_or_init(|| {
            let count = 2 * self.lengths.len() * (self.shortest() / 2);
            let mut scores: Vec<f64> = (1..=count / 2).map(|rank| normal_score(rank as f64, count)).collect();
            scores.reserve_exact(count / 2);
            // The upper half mirrors the lower.
            for i in (0..count / 2).rev() {
                scores.push(-scores[i]);
            }
            scores
        })
    }
}

fn kish(weights: &[f64]) -> f64 {
    weights.iter().sum::<f64>().powi(2) / weights.iter().map(|weight| weight * weight).sum::<f64>()
}

/// Blom's score of a rank from 1, which may be an average of tied ranks.
pub(super) fn normal_score(rank: f64, count: usize) -> f64 {
    normal_quantile((rank - 0.375) / (count as f64 + 0.25))
}
