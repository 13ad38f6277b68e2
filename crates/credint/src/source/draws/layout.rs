//! What a run's rows are, where its format does not say: one chain each, an ensemble's walkers, or no chain at all.

use credint_core::draws::{Chains, order};

use super::run::{Rows, Run};
use super::weights::Values;
use crate::error::Result;
use crate::names::is_same_name;
use crate::refuse;
use crate::setting::WALKERS;
use crate::text::counted;

/// Names of columns that a nested sampler's rows are in the order of.
const LIKELIHOODS: [&str; 9] = [
    "logl",
    "lnl",
    "loglike",
    "lnlike",
    "loglikelihood",
    "log_likelihood",
    "log_lik",
    "minuslogpost",
    "chi2",
];
/// Fewer rows than this may be in order by chance, or by hand.
pub(super) const LEAST_ORDERED_ROWS: usize = 20;

pub(super) fn is_likelihood(name: &str) -> bool {
    LIKELIHOODS.iter().any(|known| is_same_name(known, name))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Chains,
    /// The rows of each chain take turns among so many walkers.
    Walkers(usize),
    Independent,
    /// They are independent, as this shows.
    Nested,
    Resampled,
}

impl Layout {
    /// `variables` are the columns that are no weights.
    pub fn recognise(run: &Run, variables: &[&[f64]], ln_weights: Option<&[f64]>) -> Self {
        let first_chain = 0..run.lengths.first().copied().unwrap_or(0);
        let of_first: Vec<&[f64]> = variables.iter().map(|values| &values[first_chain.clone()]).collect();
        let is_in_order = |(name, values): &(String, Vec<f64>)| {
            is_likelihood(name) && order::is_sorted(&values[first_chain.clone()])
        };
        let has_ordered_weights = |ln_weights: &[f64]| {
            let is_sorted_table = of_first.iter().all(|values| order::is_sorted(values));
            is_sorted_table || order::are_weights_in_order(&ln_weights[first_chain.clone()], &of_first)
        };
        if first_chain.len() >= LEAST_ORDERED_ROWS
            && (run.columns.iter().any(is_in_order) || ln_weights.is_some_and(has_ordered_weights))
        {
            Self::Nested
        } else if let Some(walkers) = order::walkers(&of_first) {
            Self::Walkers(walkers)
        } else if order::repeats(variables).is_some_and(|first_copies| order::are_scattered(&first_copies)) {
            Self::Resampled
        } else {
            Self::Chains
        }
    }

    pub fn of(rows: Rows) -> Self {
        if rows == Rows::Chain { Self::Chains } else { Self::Independent }
    }

    pub fn is_markov(self) -> bool {
        matches!(self, Self::Chains | Self::Walkers(_))
    }

    /// What the rows were seen to be, unless they are plain chains.
    pub fn describe(self) -> Option<String> {
        match self {
            Self::Chains | Self::Independent => None,
            Self::Walkers(walkers) => {
                Some(format!("take turns among {walkers} walkers, as a flattened ensemble's do"))
            }
            Self::Nested => {
                Some("are in the order of their likelihood or their values, so they are no chain".into())
            }
            Self::Resampled => {
                Some("repeat here and there, as resampled draws do, so they are no chain".into())
            }
        }
    }

    /// Gives each walker a chain of its own.
    pub fn arrange(self, run: &mut Run) -> Result<()> {
        let Self::Walkers(walkers) = self else { return Ok(()) };
        let shortest = run.lengths.iter().copied().min().unwrap_or(0);
        if !(1..=shortest).contains(&walkers) {
            refuse!(
                Request,
                "{WALKERS} must be from 1 to a chain's {}, not {walkers}",
                counted(shortest as f64, "row", "rows")
            );
        }
        let of_chain = |chain: std::ops::Range<usize>| {
            (0..walkers).map(move |walker| chain.clone().skip(walker).step_by(walkers).collect())
        };
        let chains: Vec<Vec<usize>> = run.chains().flat_map(of_chain).collect();
        run.select(&chains);
        Ok(())
    }

    pub fn chains(self, run: &Run, variables: &[&[f64]], weights: Option<Values>) -> Result<Chains> {
        let chains = if self.is_markov() {
            Chains::new(run.lengths.clone())
        } else {
            order::repeats(variables).map_or_else(|| Chains::independent(run.total()), Chains::resampled)
        }?;
        Ok(match weights {
            Some(Values::Plain(weights)) => chains.with_weights(weights)?,
            Some(Values::Logs(logs)) => chains.with_ln_weights(&logs)?,
            None => chains,
        })
    }
}
