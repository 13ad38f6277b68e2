//! The sum or difference of two counts.

use std::sync::OnceLock;

use super::conditioning::Conditioning;
use super::operands::{Pair, from_operands};
use super::operation::Operation;
use crate::numeric::landmarks;
use crate::numeric::listing::list_within;
use crate::univariate::{cached_landscape, in_doubles, quantiles_from_landmarks};
use crate::{Position, Result, SharedUnivariate, Support, Tails, Univariate, hpd};

/// The tails that the list of sums leaves out of each operand.
const LEFT_OUT: f64 = 1e-60;
/// A smaller probability than this may lack some of those, and is summed afresh.
const LEAST_LISTED: f64 = 1e-44;
/// The longest operand that is listed. The work grows with its square.
const MOST_LISTED: usize = 12_000;

/// The probabilities of every likely value at once, which for short operands is far quicker than a sum for each.
struct Listed {
    /// The value that the first mass belongs to.
    first: f64,
    masses: Vec<f64>,
    /// Before each value, and after the last.
    tails: Vec<Tails>,
}

impl Listed {
    fn of(pair: &Pair) -> Option<Self> {
        let list = |operand| list_within(operand, LEFT_OUT, MOST_LISTED).ok();
        let (lefts, mut rights) = (list(&pair.left)?, list(&pair.right)?);
        if pair.operation == Operation::Difference {
            rights.reverse();
        }
        let mut masses = vec![0.0; lefts.len() + rights.len() - 1];
        for (offset, (_, left)) in lefts.iter().enumerate() {
            for (mass, (_, right)) in masses[offset..].iter_mut().zip(&rights) {
                *mass += left * right;
            }
        }
        let ((first_left, _), (first_right, _)) = (lefts[0], rights[0]);
        let first = pair.operation.apply(first_left, first_right);
        Some(Self { first, tails: Tails::between_masses(&masses), masses })
    }

    fn index_of(&self, k: f64) -> Option<usize> {
        (k >= self.first).then_some((k - self.first) as usize).filter(|&index| index < self.masses.len())
    }

    fn mass(&self, k: f64) -> Option<f64> {
        Some(self.masses[self.index_of(k)?]).filter(|&mass| mass >= LEAST_LISTED)
    }

    fn tails(&self, k: f64) -> Option<Tails> {
        Some(self.tails[self.index_of(k)? + 1]).filter(|tails| tails.least() >= LEAST_LISTED)
    }
}

pub(super) struct CountSum {
    pair: Pair,
    conditioning: Conditioning,
    listed: Option<Listed>,
    support: Support,
    landmarks: Vec<f64>,
    landscape: hpd::Cache,
}

impl CountSum {
    pub fn new(pair: Pair) -> Result<Self> {
        // Each operand's shape shows around every peak of the other.
        let peaks = |of: &SharedUnivariate| -> Result<Vec<f64>> {
            Ok([&of.modes()?.all[..], &[of.quantile(0.5)?]].concat())
        };
        let (left_marks, right_marks) = (pair.left.landmarks(), pair.right.landmarks());
        let mut sets: Vec<Vec<f64>> = Vec::new();
        for right in peaks(&pair.right)? {
            sets.push(left_marks.iter().map(|&left| pair.operation.on_paper(left, right)).collect());
        }
        for left in peaks(&pair.left)? {
            sets.push(right_marks.iter().map(|&right| pair.operation.on_paper(left, right)).collect());
        }
        Ok(Self {
            conditioning: Conditioning::new(&pair)?,
            listed: Listed::of(&pair),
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

    fn ln_density_at(&self, k: Position) -> f64 {
        let is_value = self.support.holds(k) && k == k.floor().into();
        if !is_value {
            return f64::NEG_INFINITY;
        }
        let listed = self.listed.as_ref().and_then(|listed| listed.mass(k.get()));
        listed.map_or_else(|| self.conditioning.ln_density(&self.pair, k), f64::ln)
    }

    fn tails(&self, x: Position) -> Tails {
        match x.floor() {
            k if k < self.support.lower => Tails::BEFORE,
            k if k >= self.support.upper => Tails::AFTER,
            k => {
                let listed = self.listed.as_ref().and_then(|listed| listed.tails(k));
                listed.unwrap_or_else(|| self.conditioning.tails(&self.pair, k.into()))
            }
        }
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }
}
