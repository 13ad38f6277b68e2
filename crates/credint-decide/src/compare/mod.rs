//! Which of several arms is best, and what choosing each would cost.

mod draws;
mod exact;

use credint_core::draws::Probability;
use credint_core::plumbing::check;
use credint_core::{Result, Tails};
pub use draws::compare_draws;
pub use exact::{compare, expected_losses, probability_above};

/// Whether the best arm is the highest or the lowest.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Goal {
    /// The highest value is best.
    Highest,
    /// The lowest value is best.
    Lowest,
}

impl Goal {
    /// The tails with "worse" in the place of below.
    fn orient(self, tails: Tails) -> Tails {
        if self == Self::Highest { tails } else { tails.swapped() }
    }
}

/// How one arm of a comparison stands against the others.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Arm {
    /// The probability that the arm is the best. A tie is shared equally, so these sum to 1.
    pub p_best: Probability,
    /// How far the arm is expected to fall short of the best one.
    #[cfg_attr(feature = "serde", serde(with = "crate::serial::unbounded"))]
    pub expected_loss: f64,
    /// The Monte Carlo error of the expected loss, where it comes from draws.
    #[cfg_attr(feature = "serde", serde(default, with = "crate::serial::optional"))]
    pub loss_error: Option<f64>,
}

fn check_arms(count: usize) -> Result<()> {
    check::that(count >= 2, "the number of arms", count as f64, "at least 2").map(drop)
}
