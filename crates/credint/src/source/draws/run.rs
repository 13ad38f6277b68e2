//! A sampler's output, as columns.

use std::fmt::Debug;
use std::ops::Range;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::names::one_of;
use crate::refuse;
use crate::text::excerpt;
use crate::warning::Warning;

/// Something that holds a sampler's output, such as its files, or a [`Run`] in memory.
pub trait Output: Debug + Send {
    /// Reads the variables whose names are `wanted`. It may give others too.
    fn read(self: Box<Self>, wanted: &(dyn Fn(&str) -> bool + Sync), exec: &Exec) -> Result<Run>;
}

/// What the rows of a run are. It parses from `chain`, `independent` or `grid`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// The steps of Markov chains.
    Chain,
    /// Draws in no order, as from nested or importance sampling, or resampled ones. They have no R-hat.
    Independent,
    /// The points of one variable, with a density's heights as their weights.
    Grid,
}

impl FromStr for Rows {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        one_of(text, &[("chain", Self::Chain), ("independent", Self::Independent), ("grid", Self::Grid)])
    }
}

/// The name of the column that weights a run's rows. It must be among those that were read.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Weighting {
    /// It counts how often a chain stayed at each row. Fractions are plain weights.
    Repeats(String),
    /// It holds the logs of importance weights.
    Logs(String),
}

/// The draws of a run, chain after chain.
#[derive(Debug, Clone, Default)]
pub struct Run {
    /// What wrote it, such as `CmdStan`.
    pub format: &'static str,
    /// Every variable that it has, whether or not it was read.
    pub all_names: Vec<String>,
    /// The variables that were read.
    pub columns: Vec<(String, Vec<f64>)>,
    /// The number of draws in each chain.
    pub lengths: Vec<usize>,
    /// What the rows are, if the format says.
    pub rows: Option<Rows>,
    /// The format keeps weights apart from the variables, so a variable's name says nothing of it.
    pub has_only_variables: bool,
    /// The weights that the format has.
    pub weighting: Option<Weighting>,
    /// The share of each chain that the format's own tools drop, since its files keep their burn-in.
    pub usual_burnin: Option<f64>,
    /// 1 for each draw that diverged and 0 for the others, where the sampler says.
    pub divergent: Option<Vec<f64>>,
    /// What its reader left out.
    pub warnings: Vec<Warning>,
}

impl Run {
    /// Where a format does not say what its rows are, so many of the first variables show it. A reader gives those
    /// whether or not they are wanted.
    pub const TELLING_COLUMNS: usize = 16;

    /// Chains of these lengths, with no variables yet.
    pub fn of_chains(lengths: impl Into<Vec<usize>>) -> Self {
        Self { format: "memory", lengths: lengths.into(), ..Self::default() }
    }

    /// Adds a variable's draws, chain after chain.
    pub fn with(mut self, name: impl Into<String>, draws: impl Into<Vec<f64>>) -> Self {
        let name = name.into();
        self.all_names.push(name.clone());
        self.columns.push((name, draws.into()));
        self
    }

    pub(super) fn total(&self) -> usize {
        self.lengths.iter().sum()
    }

    /// The rows of each chain.
    pub(super) fn chains(&self) -> impl Iterator<Item = Range<usize>> {
        self.lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        })
    }

    pub(super) fn check_lengths(&self) -> Result<()> {
        let columns = self.columns.iter().map(|(name, draws)| (name.as_str(), draws));
        let mut columns = columns.chain(self.divergent.iter().map(|flags| ("divergent", flags)));
        let total = self.total();
        match columns.find(|(_, draws)| draws.len() != total) {
            Some((name, draws)) => {
                refuse!(Data, "`{}` has {} draws, but the chains hold {total}", excerpt(name), draws.len())
            }
            None => Ok(()),
        }
    }

    /// Makes a chain of each list of rows, and drops the others.
    ///
    /// # Panics
    /// If a row is past the end of a column.
    #[doc(hidden)]
    pub fn select(&mut self, chains: &[Vec<usize>]) {
        let rows = chains.concat();
        let is_ascending = rows.is_sorted_by(|a, b| a < b);
        for values in self.columns.iter_mut().map(|(_, values)| values).chain(&mut self.divergent) {
            if !is_ascending {
                *values = rows.iter().map(|&row| values[row]).collect();
            } else if rows.len() < values.len() {
                for (to, &from) in rows.iter().enumerate() {
                    values[to] = values[from];
                }
                values.truncate(rows.len());
            }
        }
        self.lengths = chains.iter().map(Vec::len).collect();
    }
}

impl Output for Run {
    fn read(self: Box<Self>, _: &(dyn Fn(&str) -> bool + Sync), _: &Exec) -> Result<Run> {
        Ok(*self)
    }
}
