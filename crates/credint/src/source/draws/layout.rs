//! How a run's draws are arranged: as chains, as an ensemble's walkers, or as no chain at all.

use credint_core::draws::{Chains, order};

use super::run::Run;
use super::weights::Values;
use crate::error::Result;
use crate::refuse;
use crate::setting::WALKERS;
use crate::text::counted;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Chains,
    /// The rows of each chain take turns among so many walkers.
    Walkers(usize),
    /// The request or the format says that they are no chain.
    Independent,
    /// They are in the order of their likelihood.
    Nested,
    /// They are values in order, with weights.
    Sorted,
    /// They are values in order, with how often each was drawn.
    Tallied,
    /// They repeat here and there.
    Resampled,
}

impl Layout {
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
            Self::Tallied => {
                Some("are values in order, with how often each was drawn, so they are no chain".into())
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
        } else if self == Self::Tallied {
            Chains::independent(run.total())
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
