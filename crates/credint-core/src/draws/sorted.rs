//! One variable's draws in ascending order, sorted once for everything that needs them so.

use std::ops::Range;

use super::lanes::lanes;
use crate::doubles::ordered_bits;
use crate::{Interval, check};

/// Whether two values differ by no more than the rounding of a few operations, as 0.1 + 0.2 and 0.3 do.
#[inline]
pub(super) fn are_as_one(a: f64, b: f64) -> bool {
    const ROUNDING: f64 = 64.0 * f64::EPSILON;
    (a - b).abs() <= ROUNDING * a.abs()
}

#[derive(Debug, Clone)]
pub(super) struct Sorted {
    values: Vec<f64>,
    /// Where each value stood in the chains.
    order: Vec<u32>,
    /// The weight before each value and after the last; empty where all weigh 1.
    cumulative: Vec<f64>,
    /// Kish's effective sample size.
    effective: f64,
}

impl Sorted {
    /// Values with no weight are left out.
    pub fn new(values: &[f64], weights: Option<&[f64]>) -> Self {
        // A value's leading bits and its index share one integer, which sorts twice as fast as pairs do.
        let index_mask = (values.len() as u64).next_power_of_two() - 1;
        let index_of = |key: u64| (key & index_mask) as usize;
        // Adding zero turns −0 into 0.
        let value_of = |key: u64| values[index_of(key)] + 0.0;
        let key = |(index, value): (usize, &f64)| (ordered_bits(value + 0.0) & !index_mask) | index as u64;
        let mut keys: Vec<u64> = values.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        // Values that share their leading bits are put in order by the rest.
        for run in keys.chunk_by_mut(|a, b| a ^ b <= index_mask).filter(|run| run.len() > 1) {
            run.sort_unstable_by(|&a, &b| value_of(a).total_cmp(&value_of(b)));
        }
        if let Some(weights) = weights {
            keys.retain(|&key| weights[index_of(key)] > 0.0);
        }
        let order: Vec<u32> = keys.iter().map(|&key| index_of(key) as u32).collect();
        let values: Vec<f64> = keys.into_iter().map(value_of).collect();
        let weights = weights.map(|weights| order.iter().map(|&index| weights[index as usize]).collect());
        Self::of_ascending(values, order, weights)
    }

    fn of_ascending(values: Vec<f64>, order: Vec<u32>, weights: Option<Vec<f64>>) -> Self {
        let Some(weights) = weights else {
            return Self { effective: values.len() as f64, values, order, cumulative: Vec::new() };
        };
        let mut cumulative = vec![0.0];
        let (mut total, mut squares) = (0.0f64, 0.0);
        for weight in weights {
            total += weight;
            squares += weight * weight;
            cumulative.push(total);
        }
        Self { values, order, cumulative, effective: total.powi(2) / squares }
    }

    /// Those of the values at these positions whose place in the chains `is_kept`. None if there are none.
    pub fn keeping(&self, positions: Range<usize>, is_kept: impl Fn(u32) -> bool) -> Option<Self> {
        let kept: Vec<usize> = positions.filter(|&i| is_kept(self.order[i])).collect();
        let values = kept.iter().map(|&i| self.values[i]).collect();
        let order = kept.iter().map(|&i| self.order[i]).collect();
        let weights = self.is_weighted().then(|| kept.iter().map(|&i| self.weight_of(i..i + 1)).collect());
        (!kept.is_empty()).then(|| Self::of_ascending(values, order, weights))
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub fn order(&self) -> &[u32] {
        &self.order
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn is_weighted(&self) -> bool {
        !self.cumulative.is_empty()
    }

    /// The weight of the values before position `i`.
    #[inline]
    pub fn before(&self, i: usize) -> f64 {
        // A position fits in 32 bits, which convert to a double faster than 64 do.
        if self.cumulative.is_empty() { i as u32 as f64 } else { self.cumulative[i] }
    }

    #[inline]
    pub fn weight_of(&self, positions: Range<usize>) -> f64 {
        self.before(positions.end) - self.before(positions.start)
    }

    pub fn total(&self) -> f64 {
        self.before(self.len())
    }

    /// The position of the value that covers this much cumulative weight.
    pub fn position_at(&self, weight: f64) -> usize {
        let position = if self.is_weighted() {
            self.cumulative[1..].partition_point(|&sum| sum <= weight)
        } else {
            weight as usize
        };
        position.min(self.len() - 1)
    }

    /// Each value and its weight.
    pub fn weighted(&self) -> impl Iterator<Item = (f64, f64)> {
        self.values.iter().enumerate().map(|(i, &value)| (value, self.weight_of(i..i + 1)))
    }

    /// Each distinct value at these positions, and the weight of all its ties there.
    pub fn distinct(&self, positions: Range<usize>) -> impl Iterator<Item = (f64, f64)> {
        let mut end = positions.start;
        self.values[positions].chunk_by(|a, b| a == b).map(move |tied| {
            end += tied.len();
            (tied[0], self.weight_of(end - tied.len()..end))
        })
    }

    /// The positions of the values inside an interval.
    pub fn indices_of(&self, interval: Interval) -> Range<usize> {
        self.values.partition_point(|&x| x < interval.lower())
            ..self.values.partition_point(|&x| x <= interval.upper())
    }

    /// The spacing of the values if all are whole numbers, and None otherwise.
    pub fn lattice_step(&self) -> Option<f64> {
        let mut step = 0u64;
        for &value in &self.values {
            if value.abs() > check::LARGEST_SHAPE || value != value as i64 as f64 {
                return None;
            }
            // Euclid's algorithm: the step divides every distance from the first value.
            let mut distance = (value - self.values[0]) as u64;
            while step != 1 && distance != 0 {
                (step, distance) = (distance, step % distance);
            }
        }
        Some(step.max(1) as f64)
    }

    /// The weighted sum of a function of the values.
    fn sum_of(&self, f: impl Fn(f64) -> f64) -> f64 {
        if self.is_weighted() {
            self.weighted().map(|(x, weight)| weight * f(x)).sum()
        } else {
            lanes(&self.values, &self.values, |x, _| f(x))
        }
    }

    /// The mean, and the sd if there is more than one value.
    pub fn moments(&self) -> (f64, Option<f64>) {
        /// Keeps the unit's reciprocal finite.
        const LEAST_UNIT: f64 = 1e-300;
        let (least, most) = (self.values[0], self.values[self.len() - 1]);
        if least == most {
            return (least, (self.len() > 1).then_some(0.0));
        }
        // Sums are taken about the median and in units of the range, so they neither cancel nor overflow.
        let centre = self.values[self.len() / 2];
        let unit = (most / 2.0 - least / 2.0).max(LEAST_UNIT).log2().floor().exp2();
        let inverse = 1.0 / unit;
        let shift = self.sum_of(|x| x * inverse - centre * inverse) / self.total();
        let squares = self.sum_of(|x| (x * inverse - centre * inverse - shift).powi(2));
        let variance = squares / self.total() * self.effective / (self.effective - 1.0);
        (centre + unit * shift, Some(unit * variance.sqrt()))
    }

    /// Type 7: the average of the step quantile function over a window one effective draw wide.
    pub fn quantile(&self, p: f64) -> f64 {
        let position = (self.effective - 1.0).max(0.0) * p;
        if !self.is_weighted() {
            let share = position.fract();
            let below = self.values[position as usize];
            let above = self.values[(position as usize + 1).min(self.len() - 1)];
            return if below == above { below } else { (1.0 - share) * below + share * above };
        }
        let window = self.total() / self.effective;
        let (from, to) = (position * window, (position + 1.0) * window);
        let (first, last) = (self.position_at(from), self.position_at(to));
        let overlap = |i: usize| (self.before(i + 1).min(to) - self.before(i).max(from)).max(0.0);
        self.values[first]
            + (first..=last).map(|i| overlap(i) * (self.values[i] - self.values[first])).sum::<f64>() / window
    }
}
