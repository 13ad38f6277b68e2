//! The fast path of a count with one peak: its probabilities by their ratios, outward from that peak.

use crate::{Interval, Intervals, Mass, Region, Support};

const MOST_TERMS: usize = 3000;
/// Closer than this, two probabilities may be tied, and the generic solver has the rule for that.
const NEAR_TIE: f64 = 1e-11;

/// A count whose probabilities rise to one peak and then fall.
pub(crate) struct OnePeak<R> {
    pub support: Support,
    /// Within one of the peak.
    pub near_peak: f64,
    pub variance: f64,
    /// P(k + 1) / P(k).
    pub ratio: R,
}

impl<R: Fn(f64) -> f64> OnePeak<R> {
    /// The likeliest count, or the lower of two that tie.
    pub fn peak(&self) -> f64 {
        let Support { lower, upper, .. } = self.support;
        let start = (self.near_peak.floor() - 1.0).clamp(lower, upper);
        let rises = |&step: &i32| {
            start + f64::from(step) < upper
                && (self.ratio)(start + f64::from(step)) > 1.0 + 4.0 * f64::EPSILON
        };
        start + (0..4).take_while(rises).count() as f64
    }

    /// The first count that matters, the peak's position from it, and every probability relative to the peak's.
    fn weights(&self) -> Option<(f64, usize, Vec<f64>)> {
        let (peak, mut weights) = (self.peak(), Vec::with_capacity(32 + 24 * self.variance.sqrt() as usize));
        let (mut first, mut weight) = (peak, 1.0);
        while first > self.support.lower && weight > 1e-21 && weights.len() < MOST_TERMS {
            first -= 1.0;
            weight /= (self.ratio)(first);
            weights.push(weight);
        }
        weights.reverse();
        let (position, mut last, mut weight) = (weights.len(), peak, 1.0);
        weights.push(weight);
        while last < self.support.upper && weight > 1e-21 && weights.len() < MOST_TERMS {
            weight *= (self.ratio)(last);
            last += 1.0;
            weights.push(weight);
        }
        (weights.len() < MOST_TERMS).then_some((first, position, weights))
    }

    /// Declines a wide count, an extreme mass, and anything close to a tie.
    pub fn intervals(&self, mass: Mass) -> Option<Intervals> {
        let (first, peak, weights) =
            (self.variance < 1e4 && mass.outside() > 1e-7).then(|| self.weights())??;
        let total: f64 = weights.iter().sum();
        let is_clear = |a: f64, b: f64| (a - b).abs() > NEAR_TIE * a.max(b);
        let steps_to = |weights: &mut dyn Iterator<Item = &f64>, p: f64| {
            let (wanted, mut sums) = (p * total, (0.0, 0.0));
            let mut reaches = |weight: &f64| {
                sums = (sums.1, sums.1 + weight);
                sums.1 >= wanted
            };
            let steps = weights.take_while(|weight| !reaches(weight)).count();
            (is_clear(sums.0, wanted) && is_clear(sums.1, wanted)).then_some(steps)
        };
        let (lower, median) =
            (steps_to(&mut weights.iter(), mass.tail())?, steps_to(&mut weights.iter(), 0.5)?);
        let upper = weights.len() - 1 - steps_to(&mut weights.iter().rev(), mass.tail())?;
        let weight = |i: usize| weights.get(i).copied().unwrap_or(0.0);
        let (wanted, mut run, mut held, mut last) = (mass.get() * total, (peak, peak), 1.0, 1.0);
        while held < wanted {
            let (before, after) = (weight(run.0.wrapping_sub(1)), weight(run.1 + 1));
            (run, last) = if before >= after {
                ((run.0.checked_sub(1)?, run.1), before)
            } else {
                ((run.0, run.1 + 1), after)
            };
            held += last;
        }
        let next = weight(run.0.wrapping_sub(1)).max(weight(run.1 + 1));
        let counts = |from: usize, to: usize| Interval::between(first + from as f64, first + to as f64);
        (is_clear(last, next) && is_clear(held, wanted) && is_clear(held - last, wanted)).then(|| Intervals {
            mass,
            median: first + median as f64,
            equal_tailed: counts(lower, upper),
            hpd: Region::single(counts(run.0, run.1), (held / total).min(1.0)),
        })
    }
}
