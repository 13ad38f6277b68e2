//! One variable's draws in ascending order, sorted once for everything that needs them so.

use std::ops::Range;

use crate::Interval;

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
    pub fn new(values: &[f64], weights: Option<&[f64]>) -> Self {
        // A value's leading bits and its index share one integer, which sorts twice as fast as pairs do.
        let index_mask = (values.len() as u64).next_power_of_two() - 1;
        let key = |(index, value): (usize, &f64)| {
            let bits = (value + 0.0).to_bits();
            ((bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)) & !index_mask) | index as u64
        };
        let mut keys: Vec<u64> = values.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        let value_of = |key: u64| values[(key & index_mask) as usize] + 0.0;
        for run in keys.chunk_by_mut(|a, b| a ^ b <= index_mask).filter(|run| run.len() > 1) {
            run.sort_unstable_by(|&a, &b| value_of(a).total_cmp(&value_of(b)));
        }
        if let Some(weights) = weights {
            keys.retain(|key| weights[(key & index_mask) as usize] > 0.0);
        }
        let order: Vec<u32> = keys.iter().map(|key| (key & index_mask) as u32).collect();
        let values: Vec<f64> = keys.into_iter().map(value_of).collect();
        let (mut cumulative, mut effective) = (Vec::new(), values.len() as f64);
        if let Some(weights) = weights {
            let in_order = order.iter().map(|&index| weights[index as usize]);
            cumulative.push(0.0);
            in_order.clone().for_each(|weight| cumulative.push(cumulative[cumulative.len() - 1] + weight));
            effective =
                cumulative[values.len()].powi(2) / in_order.map(|weight| weight * weight).sum::<f64>();
        }
        Self { values, order, cumulative, effective }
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

    pub fn weighted(&self) -> impl Iterator<Item = (f64, f64)> {
        self.values.iter().enumerate().map(|(i, &value)| (value, self.weight_of(i..i + 1)))
    }

    pub fn indices_of(&self, interval: Interval) -> Range<usize> {
        self.values.partition_point(|&x| x < interval.lower())
            ..self.values.partition_point(|&x| x <= interval.upper())
    }

    /// The spacing of the values if all are whole numbers, and None otherwise.
    pub fn lattice_step(&self) -> Option<f64> {
        let mut step = 0u64;
        for &value in &self.values {
            if value.abs() > 1e15 || value != value as i64 as f64 {
                return None;
            }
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
            super::ess::lanes(&self.values, &self.values, |x, _| f(x))
        }
    }

    pub fn moments(&self) -> (f64, Option<f64>) {
        // Sums are taken about the median and in units of the range, so they neither cancel nor overflow.
        let centre = self.values[self.len() / 2];
        let unit =
            (self.values[self.len() - 1] / 2.0 - self.values[0] / 2.0).max(1e-300).log2().floor().exp2();
        let inverse = 1.0 / unit;
        let shift = self.sum_of(|x| x * inverse - centre * inverse) / self.total();
        let squares = self.sum_of(|x| (x * inverse - centre * inverse - shift).powi(2));
        let is_constant = self.values[0] == self.values[self.len() - 1];
        let variance = squares / self.total() * self.effective / (self.effective - 1.0);
        if is_constant {
            (centre, (self.len() > 1).then_some(0.0))
        } else {
            (centre + unit * shift, Some(unit * variance.sqrt()))
        }
    }

    /// Type 7: the average of the step quantile function over a window one effective draw wide.
    pub fn quantile(&self, p: f64) -> f64 {
        let position = (self.effective - 1.0).max(0.0) * p;
        if !self.is_weighted() {
            let (below, share) = (self.values[position as usize], position.fract());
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
