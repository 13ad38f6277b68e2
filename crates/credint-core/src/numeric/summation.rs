//! Sums over ranges of integers too long to visit.

use crate::{Error, Result};

/// Strides tried on a block: its length, half that, and so on.
const LEVELS: usize = 7;
const SAMPLES: usize = 1 << (LEVELS - 1);
const LARGEST_INTEGER: f64 = 9_007_199_254_740_992.0;

/// Σ f(k) for k from `from` to `to`, where `f` is smooth between the ascending `marks`.
///
/// An infinite range ends where a doubling adds nothing; the sum is infinite if doublings keep adding more.
pub(crate) fn sum(from: f64, to: f64, marks: &[f64], f: &dyn Fn(f64) -> f64) -> Result<f64> {
    let mut edges: Vec<f64> = marks
        .iter()
        .map(|x| x.ceil())
        .filter(|&x| from < x && x <= to && x.abs() < LARGEST_INTEGER)
        .collect();
    edges.extend([from, to + 1.0].into_iter().filter(|x| x.is_finite()));
    if edges.is_empty() {
        edges.push(0.0);
    }
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    let size: f64 = edges
        .windows(2)
        .map(|pair| f(((pair[0] + pair[1] - 1.0) / 2.0).floor()).abs() * (pair[1] - pair[0]))
        .sum();
    let mut adder = Adder { f, negligible: 1e-18 * size, budget: 20_000_000 };
    let mut total = 0.0;
    for pair in edges.windows(2) {
        total += adder.range(pair[0], pair[1])?;
    }
    let (first, last) = (edges[0], edges[edges.len() - 1]);
    let step = ((last - first) / 8.0).ceil().max(16.0);
    for (bound, start, step) in [(from, first, -step), (to, last, step)] {
        if bound.is_infinite() {
            total += adder.tail(start, step)?;
        }
    }
    Ok(total)
}

struct Adder<'a> {
    f: &'a dyn Fn(f64) -> f64,
    negligible: f64,
    budget: usize,
}

impl Adder<'_> {
    fn tail(&mut self, mut start: f64, mut step: f64) -> Result<f64> {
        let (mut total, mut previous) = (0.0, f64::INFINITY);
        while (start + step).abs() < LARGEST_INTEGER {
            let part = self.range(start.min(start + step), start.max(start + step))?;
            total += part;
            if !part.is_finite() || part.abs() <= self.negligible.max(1e-18 * total.abs()) {
                return Ok(total);
            }
            if (start + 3.0 * step).abs() >= LARGEST_INTEGER && part.abs() >= previous * (1.0 - 1e-9) {
                return Ok(part * f64::INFINITY);
            }
            (start, step, previous) = (start + step, 2.0 * step, part.abs());
        }
        Err(Error::Accuracy("a sum over a heavy tail"))
    }

    /// The sum from `from` up to but not including `to`.
    fn range(&mut self, from: f64, to: f64) -> Result<f64> {
        let length = to - from;
        self.budget = self
            .budget
            .checked_sub(length.min(2.0 * SAMPLES as f64) as usize)
            .ok_or(Error::Accuracy("a sum"))?;
        if length <= 2.0 * SAMPLES as f64 {
            return Ok((0..length as usize).map(|i| (self.f)(from + i as f64)).sum());
        }
        // The last term stays out of the block, whose closing sample must lie inside the range.
        let stride = ((length - 1.0) / SAMPLES as f64).floor();
        let end = from + stride * SAMPLES as f64;
        let samples: [f64; SAMPLES + 1] = std::array::from_fn(|i| (self.f)(from + stride * i as f64));
        let (value, error) = extrapolate(&samples, stride);
        let size = stride * samples.iter().map(|sample| sample.abs()).sum::<f64>();
        if !size.is_finite() {
            Ok(samples.iter().sum())
        } else if error <= (1e-13 * size).max(self.negligible) {
            Ok(value + self.range(end, to)?)
        } else {
            let centre = from + (length / 2.0).floor();
            Ok(self.range(from, centre)? + self.range(centre, to)?)
        }
    }
}

/// By Euler–Maclaurin, a trapezoid sum is a series in the square of its stride. Extrapolates it to stride 1.
fn extrapolate(samples: &[f64; SAMPLES + 1], stride: f64) -> (f64, f64) {
    let ends = (samples[0] + samples[SAMPLES]) / 2.0;
    let stride_at = |level: usize| stride * (SAMPLES >> level) as f64;
    let mut table: [f64; LEVELS] = std::array::from_fn(|level| {
        stride_at(level) * (samples.iter().step_by(SAMPLES >> level).sum::<f64>() - ends)
    });
    let mut error = 0.0;
    for order in 1..LEVELS {
        for level in (order..LEVELS).rev() {
            let (fine, coarse) = (stride_at(level).powi(2), stride_at(level - order).powi(2));
            let change = (table[level] - table[level - 1]) * (fine - 1.0) / (coarse - fine);
            table[level] += change;
            error = change.abs();
        }
    }
    (table[LEVELS - 1] + (samples[0] - samples[SAMPLES]) / 2.0, 10.0 * error)
}
