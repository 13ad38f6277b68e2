//! A few infinite draws, which spoil the mean but leave the ranks as they are.

use crate::{Result, check};

/// With more infinite draws than this, even the middle of the others says little.
const MOST_SHARE: f64 = 0.1;

/// The range of the finite draws. Infinite ones are stored as values well outside it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Finite {
    least: f64,
    most: f64,
}

impl Finite {
    /// The range, and the values with stand-ins. Fails for NaN, or for too many infinities.
    pub fn with_stand_ins(values: &[f64], weights: Option<&[f64]>) -> Result<(Self, Vec<f64>)> {
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        for &value in values {
            check::that(!value.is_nan(), "every draw", value, "a number")?;
        }
        let weight =
            |draw: usize| weights.and_then(|weights| weights.get(draw)).map_or(1.0, |&weight| weight);
        let infinite: f64 = (0..values.len()).filter(|&draw| values[draw].is_infinite()).map(weight).sum();
        let share = infinite / (0..values.len()).map(weight).sum::<f64>();
        check::that(share <= MOST_SHARE, "the share of infinite draws", share, "at most 0.1")?;
        let least = finite().fold(f64::INFINITY, f64::min);
        let most = finite().fold(f64::NEG_INFINITY, f64::max);
        // Any window that reaches a stand-in is then wider than one over all the finite draws.
        let gap = 2.0 * (most - least) + least.abs().max(most.abs()).max(f64::MIN_POSITIVE);
        Ok((Self { least, most }, values.iter().map(|value| value.clamp(least - gap, most + gap)).collect()))
    }

    /// Whether a distance is short enough to lie among the finite draws.
    pub fn spans(self, distance: f64) -> bool {
        2.0 * distance <= self.most - self.least
    }

    /// A stand-in, or anything between it and the finite draws, is infinite.
    pub fn restore(self, x: f64) -> f64 {
        if x < self.least {
            f64::NEG_INFINITY
        } else if x > self.most {
            f64::INFINITY
        } else {
            x
        }
    }
}
