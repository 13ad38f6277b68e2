//! The fast path of a count with one peak: its probabilities by their ratios, outward from that peak.

#[cfg(test)]
mod tests;

use crate::{Interval, Intervals, Mass, Region, Support};

/// A count with a larger variance than this, an sd of 100, has too many terms to list.
const MOST_VARIANCE: f64 = 1e4;
/// A bell of that variance has about 2,000 terms that matter. One with more than this has a long tail.
const MOST_TERMS: usize = 3000;
/// The list ends at a probability this far below the peak's, which is lost in any sum that is compared here.
const LEAST_WEIGHT: f64 = 1e-21;
/// A smaller tail than this is too near the rounding in a sum of the whole list.
const LEAST_OUTSIDE: f64 = 1e-7;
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
        let rises = |k: f64| k < upper && (self.ratio)(k) > 1.0 + 4.0 * f64::EPSILON;
        start + (0..4).take_while(|&step| rises(start + f64::from(step))).count() as f64
    }

    /// Every probability that matters, unless there are too many.
    fn listed(&self) -> Option<List> {
        let peak = self.peak();
        let mut weights = Vec::with_capacity(32 + 24 * self.variance.sqrt() as usize);
        let goes_on = |weight: f64, listed: usize| weight > LEAST_WEIGHT && listed < MOST_TERMS;
        let mut first = peak;
        let mut weight = 1.0;
        while first > self.support.lower && goes_on(weight, weights.len()) {
            first -= 1.0;
            weight /= (self.ratio)(first);
            weights.push(weight);
        }
        weights.reverse();
        let peak_index = weights.len();
        let mut last = peak;
        weight = 1.0;
        weights.push(weight);
        while last < self.support.upper && goes_on(weight, weights.len()) {
            weight *= (self.ratio)(last);
            last += 1.0;
            weights.push(weight);
        }
        let total = weights.iter().sum();
        (weights.len() < MOST_TERMS).then_some(List { first, peak_index, weights, total })
    }

    /// Declines a wide count, an extreme mass, and anything close to a tie.
    pub fn intervals(&self, mass: Mass) -> Option<Intervals> {
        if !(self.variance < MOST_VARIANCE && mass.outside() > LEAST_OUTSIDE) {
            return None;
        }
        let list = self.listed()?;
        let tail = mass.tail() * list.total;
        let lower = steps_to(list.weights.iter(), tail)?;
        let median = steps_to(list.weights.iter(), 0.5 * list.total)?;
        let upper = list.weights.len() - 1 - steps_to(list.weights.iter().rev(), tail)?;
        Some(Intervals {
            mass,
            median: list.count(median),
            equal_tailed: Interval::between(list.count(lower), list.count(upper)),
            hpd: list.hpd(mass)?,
        })
    }
}

/// The probabilities of consecutive counts, relative to the peak's.
struct List {
    /// The count that the first weight belongs to.
    first: f64,
    peak_index: usize,
    weights: Vec<f64>,
    total: f64,
}

impl List {
    fn count(&self, index: usize) -> f64 {
        self.first + index as f64
    }

    /// The weights just before `lower` and just after `upper`, which are zero beyond the list.
    fn neighbours(&self, lower: usize, upper: usize) -> (f64, f64) {
        let weight = |i: usize| self.weights.get(i).copied().unwrap_or(0.0);
        (weight(lower.wrapping_sub(1)), weight(upper + 1))
    }

    /// Grows a run from the peak, always by its likelier neighbour. Declines anything close to a tie.
    fn hpd(&self, mass: Mass) -> Option<Region> {
        let wanted = mass.get() * self.total;
        let (mut lower, mut upper) = (self.peak_index, self.peak_index);
        let mut held = 1.0;
        let mut last_added = 1.0;
        while held < wanted {
            let (before, after) = self.neighbours(lower, upper);
            if before >= after {
                lower = lower.checked_sub(1)?;
                last_added = before;
            } else {
                upper += 1;
                last_added = after;
            }
            held += last_added;
        }
        let (before, after) = self.neighbours(lower, upper);
        let is_decided = is_clear(last_added, before.max(after))
            && is_clear(held, wanted)
            && is_clear(held - last_added, wanted);
        let interval = Interval::between(self.count(lower), self.count(upper));
        is_decided.then(|| Region::single(interval, (held / self.total).min(1.0)))
    }
}

/// Whether two weights are too far apart to be tied.
fn is_clear(a: f64, b: f64) -> bool {
    (a - b).abs() > NEAR_TIE * a.max(b)
}

/// How many weights come before the one that takes their sum to `wanted`. Declines anything close to a tie.
fn steps_to<'a>(weights: impl Iterator<Item = &'a f64>, wanted: f64) -> Option<usize> {
    let mut before = 0.0;
    for (steps, weight) in weights.enumerate() {
        let after = before + weight;
        if after >= wanted {
            return (is_clear(before, wanted) && is_clear(after, wanted)).then_some(steps);
        }
        before = after;
    }
    None
}
