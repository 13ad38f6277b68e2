//! The sum or difference of two counts.

use std::sync::OnceLock;

use super::conditioning::Conditioning;
use super::{Pair, from_operands};
use crate::numeric::landmarks;
use crate::univariate::{cached_landscape, in_doubles, quantiles_from_landmarks};
use crate::{Point, Result, Shared, Support, Tails, Univariate, hpd};

pub(super) struct CountSum {
    pair: Pair,
    conditioning: Conditioning,
    support: Support,
    landmarks: Vec<f64>,
    landscape: hpd::Cache,
}

impl CountSum {
    pub fn new(pair: Pair) -> Result<Self> {
        // Each operand's shape shows around every peak of the other.
        let peaks =
            |of: &Shared| -> Result<Vec<f64>> { Ok([&of.modes()?.all[..], &[of.quantile(0.5)?]].concat()) };
        let (left_marks, right_marks) = (pair.left.landmarks(), pair.right.landmarks());
        let mut sets: Vec<Vec<f64>> = Vec::new();
        for right in peaks(&pair.right)? {
            sets.push(left_marks.iter().map(|&left| pair.result([left, right])).collect());
        }
        for left in peaks(&pair.left)? {
            sets.push(right_marks.iter().map(|&right| pair.result([left, right])).collect());
        }
        Ok(Self {
            conditioning: Conditioning::new(&pair)?,
            support: pair.support(),
            landmarks: landmarks::pool(sets),
            pair,
            landscape: OnceLock::new(),
        })
    }
}

impl Univariate for CountSum {
    in_doubles!();
    quantiles_from_landmarks!();
    cached_landscape!();
    from_operands!();

    fn support(&self) -> Support {
        self.support
    }

    fn ln_density_at(&self, k: Point) -> f64 {
        let is_value = self.support.holds(k) && k == k.floor().into();
        if is_value { self.conditioning.ln_density(&self.pair, k) } else { f64::NEG_INFINITY }
    }

    fn tails(&self, x: Point) -> Tails {
        match x.floor() {
            k if k < self.support.lower => Tails::BEFORE,
            k if k >= self.support.upper => Tails::AFTER,
            k => self.conditioning.tails(&self.pair, k.into()),
        }
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }
}
