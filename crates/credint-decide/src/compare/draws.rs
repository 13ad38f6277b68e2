//! Comparing arms by their joint draws.

use credint_core::draws::Chains;
use credint_core::plumbing::check;
use credint_core::{Error, Result};

use super::{Arm, Goal, check_arms};

/// The best value in one draw, signed so that higher is better, and how many arms have it.
#[derive(Clone, Copy)]
struct Best {
    value: f64,
    ties: f64,
}

impl Best {
    const NONE: Self = Self { value: f64::NEG_INFINITY, ties: 0.0 };

    fn with(self, value: f64) -> Self {
        if value > self.value {
            Self { value, ties: 1.0 }
        } else {
            Self { ties: self.ties + f64::from(value == self.value), ..self }
        }
    }

    /// The share of this draw's win that goes to an arm that falls this far short.
    fn win(&self, shortfall: f64) -> f64 {
        if shortfall == 0.0 { 1.0 / self.ties } else { 0.0 }
    }
}

/// Compares arms draw by draw, so that their dependence is kept. Each column is one arm.
///
/// An arm that wins no draw, or every one, gets a bound on its probability of being best.
///
/// ```
/// # use credint_decide::credint_core::draws::Chains;
/// use credint_decide::{Goal, compare_draws};
///
/// let old = [1.0, 2.0, 3.0, 4.0];
/// let new = [2.0, 3.0, 4.0, 2.0];
/// let arms = compare_draws(&[&old, &new], &Chains::independent(4)?, Goal::Highest)?;
/// assert_eq!(arms[1].p_best.value, 0.75);
/// assert_eq!(arms[1].expected_loss, 0.5);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
///
/// # Errors
/// Fails with fewer than two columns, or unless each has a finite value for every draw of `chains`.
pub fn compare_draws(columns: &[&[f64]], chains: &Chains, goal: Goal) -> Result<Vec<Arm>> {
    check_arms(columns.len())?;
    let sign = if goal == Goal::Highest { 1.0 } else { -1.0 };
    let mut best = vec![Best::NONE; chains.total()];
    for column in columns {
        if column.len() != best.len() {
            return Err(Error::Mismatch(format!(
                "a column has {} values for {} draws",
                column.len(),
                best.len()
            )));
        }
        for (best, &value) in best.iter_mut().zip(*column) {
            *best = best.with(sign * check::finite("every draw", value)?);
        }
    }
    Ok(columns.iter().map(|column| standing(column, sign, &best, chains)).collect())
}

fn standing(column: &[f64], sign: f64, best: &[Best], chains: &Chains) -> Arm {
    let shortfalls: Vec<f64> =
        column.iter().zip(best).map(|(value, best)| best.value - sign * value).collect();
    let wins: Vec<f64> = shortfalls.iter().zip(best).map(|(&shortfall, best)| best.win(shortfall)).collect();
    let (expected_loss, loss_error) = chains.average(&shortfalls);
    Arm { p_best: chains.probability(&wins, column), expected_loss, loss_error }
}
