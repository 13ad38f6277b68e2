//! Probabilities that are shares of draws.

use super::Chains;

/// A bound is the probability at which a run would miss the event this often.
const CHANCE_OF_A_MISS: f64 = 0.05;

/// Which side a probability is bounded from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Bound {
    /// No draw met the event, so its probability is at most the value.
    Upper,
    /// Every draw met it, so its probability is at least the value.
    Lower,
}

/// A probability, exact or estimated from draws.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Probability {
    /// The probability, or its bound.
    pub value: f64,
    /// Its Monte Carlo standard error, where it is a share of draws.
    pub error: Option<f64>,
    /// Set where the value is only a bound, at 95% confidence.
    pub bound: Option<Bound>,
}

impl From<f64> for Probability {
    fn from(exact: f64) -> Self {
        Self { value: exact, error: None, bound: None }
    }
}

impl Chains {
    /// The probability of an event, from a value for each draw that is 1 where it holds and 0 where it does not.
    ///
    /// If the draws are all on one side, the result is a bound: the rule of three, at the effective sample size
    /// of `variable`, the draws that the event is about.
    ///
    /// ```
    /// use credint_core::draws::{Bound, Chains};
    ///
    /// let values: Vec<f64> = (0..1000).map(f64::from).collect();
    /// let is_negative: Vec<f64> = values.iter().map(|&x| f64::from(x < 0.0)).collect();
    /// let chance = Chains::independent(1000)?.probability(&is_negative, &values);
    /// assert_eq!(chance.bound, Some(Bound::Upper));
    /// assert!((chance.value - 3.0 / 1000.0).abs() < 1e-4);
    /// # Ok::<(), credint_core::Error>(())
    /// ```
    pub fn probability(&self, holds: &[f64], variable: &[f64]) -> Probability {
        let (share, error) = self.average(holds);
        if share > 0.0 && share < 1.0 {
            let independent = || (share * (1.0 - share) / holds.len() as f64).sqrt();
            return Probability { value: share, error: Some(error.unwrap_or_else(independent)), bound: None };
        }
        let unseen = -(CHANCE_OF_A_MISS.ln() / self.effective_size(variable)).exp_m1();
        let (value, bound) = if share == 0.0 { (unseen, Bound::Upper) } else { (1.0 - unseen, Bound::Lower) };
        Probability { value, error: None, bound: Some(bound) }
    }

    /// The number of independent draws that would give the variable's mean as well, up to what the weights allow.
    fn effective_size(&self, variable: &[f64]) -> f64 {
        let (mean, error) = self.average(variable);
        let squares: Vec<f64> = variable.iter().map(|x| (x - mean).powi(2)).collect();
        let (variance, _) = self.average(&squares);
        let most = self.effective_count();
        error.map_or(most, |error| (variance / (error * error)).min(most))
    }
}
