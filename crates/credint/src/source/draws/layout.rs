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

fn of_first_chain<'a>(run: &Run, values: &'a [f64]) -> &'a [f64] {
    &values[..run.lengths.first().copied().unwrap_or(0)]
}

/// Whether the rows are in the order of their likelihood, or their weights show that. `variables` are no weights.
pub(super) fn is_nested(run: &Run, variables: &[&[f64]], ln_weights: Option<&[f64]>) -> bool {
    let variables: Vec<&[f64]> = variables.iter().map(|values| of_first_chain(run, values)).collect();
    let mut likelihoods = run
        .columns
        .iter()
        .filter(|(name, _)| is_likelihood(name))
        .map(|(_, values)| of_first_chain(run, values));
    likelihoods.any(|values| values.len() >= LEAST_ORDERED_ROWS && order::is_sorted(values))
        || ln_weights.is_some_and(|logs| order::are_weights_in_order(of_first_chain(run, logs), &variables))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Chains,
    /// The rows of each chain take turns among so many walkers.
    Walkers(usize),
    Independent,
    /// Independent, as their order or their repeats show.
    Nested,
    Sorted,
    Resampled,
}

impl Layout {
    /// `variables` are the columns that are no weights.
    pub fn recognise(run: &Run, variables: &[&[f64]], ln_weights: Option<&[f64]>) -> Self {
        let of_first: Vec<&[f64]> = variables.iter().map(|values| of_first_chain(run, values)).collect();
        let is_sorted = |values: &&[f64]| values.len() >= LEAST_ORDERED_ROWS && order::is_sorted(values);
        if is_nested(run, variables, ln_weights) {
            Self::Nested
        } else if ln_weights.is_some() && of_first.iter().all(is_sorted) {
            Self::Sorted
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
            Self::Nested => Some(
                "are in the order of their likelihood, as nested samples are, so they are no chain".into(),
            ),
            Self::Sorted => Some("are values in order, with their weights, so they are no chain".into()),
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
