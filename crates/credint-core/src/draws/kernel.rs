//! A binned Gaussian kernel estimate of the density around one point.

use std::ops::Range;

use super::chains::{BLOCKS, Chains};
use super::sorted::Sorted;

/// There are this many bins, so many to an sd, and the kernel reaches three sds.
const BINS: usize = 64;
const BINS_AN_SD: f64 = 3.0;
const REACH: usize = 9;
/// The curvature is taken over this many bins to each side, since noise would swamp it over fewer.
const CURVATURE_SPAN: usize = 5;

pub(super) struct Kernel<'a> {
    sorted: &'a Sorted,
    /// The range of the draws.
    least: f64,
    most: f64,
    /// Where the first bin starts, and the width of each.
    start: f64,
    bin: f64,
    /// The position of the first draw in each bin, and after the last.
    positions: [usize; BINS + 1],
    /// By distance in bins.
    weights: [f64; REACH + 1],
}

fn bell(sds: f64) -> f64 {
    (-0.5 * sds * sds).exp()
}

impl<'a> Kernel<'a> {
    /// Over the draws of `segment` that are near `centre`.
    pub fn new(sorted: &'a Sorted, segment: Range<usize>, centre: f64, bandwidth: f64) -> Self {
        let values = &sorted.values()[segment.clone()];
        let (least, most) = (values[0], values[values.len() - 1]);
        let bin = bandwidth / BINS_AN_SD;
        let start = (centre - bin * BINS as f64 / 2.0).max(least);
        let positions =
            std::array::from_fn(|i| segment.start + values.partition_point(|&x| x < start + bin * i as f64));
        let weights = std::array::from_fn(|distance| bell(distance as f64 / BINS_AN_SD));
        Self { sorted, least, most, start, bin, positions, weights }
    }

    fn edge(&self, bin: usize) -> f64 {
        self.start + self.bin * bin as f64
    }

    fn draws_in(&self, bin: usize) -> Range<usize> {
        self.positions[bin]..self.positions[bin + 1]
    }

    fn around(bin: usize) -> Range<usize> {
        bin.saturating_sub(REACH)..(bin + REACH + 1).min(BINS)
    }

    /// The weight for each unit of length, corrected for the ends of the draws' range.
    fn height(&self, bin: usize) -> f64 {
        let (mut weight, mut length) = (0.0, 0.0);
        for other in Self::around(bin) {
            let share = self.weights[bin.abs_diff(other)];
            weight += share * self.sorted.weight_of(self.draws_in(other));
            length += share * (self.most - self.edge(other)).clamp(0.0, self.bin);
        }
        if self.edge(bin) < self.most { weight / length } else { 0.0 }
    }

    /// The highest point, and its height.
    pub fn peak(&self) -> (f64, f64) {
        let heights: [f64; BINS] = std::array::from_fn(|bin| self.height(bin));
        let top = (0..BINS).fold(0, |top, i| if heights[i] > heights[top] { i } else { top });
        // In bins from the top one's centre: to the vertex of a parabola, or else to that bin's edge.
        let shift = match (heights.get(top.wrapping_sub(1)), heights.get(top + 1)) {
            (Some(left), Some(&right)) if right > 0.0 => {
                0.5 * (right - left) / (2.0 * heights[top] - left - right)
            }
            (None, _) if self.start == self.least => -0.5,
            _ => 0.5,
        };
        ((self.edge(top) + self.bin * (0.5 + shift)).clamp(self.least, self.most), heights[top])
    }

    /// The error of a peak at `x`: that of the slope there, from its spread over the blocks, over the curvature.
    pub fn error_at(&self, x: f64, chains: &Chains) -> Option<f64> {
        let top = (((x - self.start) / self.bin) as usize).min(BINS - 1);
        let bandwidth = BINS_AN_SD * self.bin;
        let mut slopes = [0.0; BLOCKS];
        for bin in Self::around(top) {
            let sds = (self.edge(bin) + self.bin / 2.0 - x) / bandwidth;
            let slope = sds * bell(sds) / (std::f64::consts::TAU.sqrt() * bandwidth * bandwidth);
            for position in self.draws_in(bin) {
                let block = chains.block_of(self.sorted.order()[position]);
                slopes[block] += slope * self.sorted.weight_of(position..position + 1);
            }
        }
        let mean = slopes.iter().sum::<f64>() / BLOCKS as f64;
        let variance = slopes.iter().map(|slope| (slope - mean).powi(2)).sum::<f64>() * BLOCKS as f64
            / (BLOCKS - 1) as f64;
        let (left, right) = (top.saturating_sub(CURVATURE_SPAN), (top + CURVATURE_SPAN).min(BINS - 1));
        let fall =
            |side: usize| (self.height(top) - self.height(side)) / (top.abs_diff(side) as f64 * self.bin);
        let curvature = (fall(left) + fall(right)) / ((right - left) as f64 * self.bin / 2.0);
        // On a flat top the peak could be anywhere, but no further off than the draws reach.
        (curvature > 0.0).then(|| (variance.sqrt() / curvature).min((self.most - self.least) / 2.0))
    }
}
