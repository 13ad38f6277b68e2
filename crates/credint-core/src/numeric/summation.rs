//! Sums over ranges of integers too long to visit.

#[cfg(test)]
mod tests;

use crate::{Error, Result};

/// Strides tried on a block: its length, half that, and so on.
const LEVELS: usize = 7;
const SAMPLES: usize = 1 << (LEVELS - 1);
/// 2⁵³, beyond which doubles skip integers.
const LARGEST_INTEGER: f64 = 9_007_199_254_740_992.0;
/// A range no longer than this is added term by term, since sampling it would save less than half.
const SHORT: f64 = 2.0 * SAMPLES as f64;
/// The error allowed in a block, relative to the sum of its terms' sizes.
const TOLERANCE: f64 = 1e-13;
/// A part with less than this share of the sum is lost in its rounding.
const NEGLIGIBLE: f64 = 1e-18;
/// A sum that needs more terms than this is of a function that is not smooth.
const MOST_TERMS: usize = 20_000_000;
/// A doubling that adds less than the one before by only this share adds as much, but for rounding.
const LEAST_FALL: f64 = 1e-9;

/// Σ f(k) for k from `from` to `to`, where `f` is smooth between the ascending `marks`.
///
/// An infinite range ends where a doubling adds nothing; the sum is infinite if doublings keep adding more.
pub(crate) fn sum(from: f64, to: f64, marks: &[f64], f: &dyn Fn(f64) -> f64) -> Result<f64> {
    let edges = edges(from, to, marks);
    let rough_size = |pair: &[f64]| f(((pair[0] + pair[1] - 1.0) / 2.0).floor()).abs() * (pair[1] - pair[0]);
    let size: f64 = edges.windows(2).map(rough_size).sum();
    let mut adder = Adder { f, negligible: NEGLIGIBLE * size, budget: MOST_TERMS };
    let mut total = 0.0;
    for pair in edges.windows(2) {
        total += adder.range(pair[0], pair[1])?;
    }
    let (first, last) = (edges[0], edges[edges.len() - 1]);
    // A tail's first block is on the scale of the marks.
    let step = ((last - first) / 8.0).ceil().max(16.0);
    if from.is_infinite() {
        total += adder.tail(first, -step)?;
    }
    if to.is_infinite() {
        total += adder.tail(last, step)?;
    }
    Ok(total)
}

/// The finite integers at which blocks start and end, ascending. There is at least one.
fn edges(from: f64, to: f64, marks: &[f64]) -> Vec<f64> {
    let is_inside = |x: &f64| from < *x && *x <= to && x.abs() < LARGEST_INTEGER;
    let mut edges: Vec<f64> = marks.iter().map(|x| x.ceil()).filter(is_inside).collect();
    edges.extend([from, to + 1.0].into_iter().filter(|x| x.is_finite()));
    if edges.is_empty() {
        edges.push(0.0);
    }
    edges.sort_by(f64::total_cmp);
    edges.dedup();
    edges
}

struct Adder<'a> {
    f: &'a dyn Fn(f64) -> f64,
    negligible: f64,
    budget: usize,
}

impl Adder<'_> {
    /// The sum from `start` to infinity on the side of `step`, in blocks that double.
    fn tail(&mut self, mut start: f64, mut step: f64) -> Result<f64> {
        let mut total = 0.0;
        let mut previous = f64::INFINITY;
        while (start + step).abs() < LARGEST_INTEGER {
            let part = self.range(start.min(start + step), start.max(start + step))?;
            total += part;
            if !part.is_finite() || part.abs() <= self.negligible.max(NEGLIGIBLE * total.abs()) {
                return Ok(total);
            }
            let is_last = (start + 3.0 * step).abs() >= LARGEST_INTEGER;
            if is_last && part.abs() >= previous * (1.0 - LEAST_FALL) {
                return Ok(part * f64::INFINITY);
            }
            start += step;
            step *= 2.0;
            previous = part.abs();
        }
        Err(Error::Accuracy("a sum over a heavy tail"))
    }

    /// The sum from `from` up to but not including `to`.
    fn range(&mut self, from: f64, to: f64) -> Result<f64> {
        let length = to - from;
        self.budget = self.budget.checked_sub(length.min(SHORT) as usize).ok_or(Error::Accuracy("a sum"))?;
        if length <= SHORT {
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
        } else if error <= (TOLERANCE * size).max(self.negligible) {
            Ok(value + self.range(end, to)?)
        } else {
            let centre = from + (length / 2.0).floor();
            Ok(self.range(from, centre)? + self.range(centre, to)?)
        }
    }
}

/// By Euler–Maclaurin, a trapezoid sum is a series in the square of its stride. Extrapolates it to stride 1.
///
/// Returns the sum without the closing sample, and ten times the last correction as its error.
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
