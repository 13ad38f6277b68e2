//! The questions of a request.

use credint_core::plumbing::check;
use credint_core::simulate::Seed;
use credint_core::{Interval, Mass};

use crate::error::{Result, Within};
use crate::grammar::event::Event;
use crate::grammar::expression::{Derived, Transform};
use crate::grammar::loss::Loss;
use crate::refuse;
use crate::setting::{BASELINE, COMPARE, LOWER_IS_BETTER, MASS, SIMULATE};
use crate::simulation::{MOST_VALUES, Simulation};

/// Enough to trace every level of a density, and each one adds columns to every row.
const MOST_MASSES: usize = 1000;
/// A column of these takes 80 MB, and gives a probability to about 0.0002.
const MOST_DRAWS: usize = 10_000_000;
/// The draws of a question that has no exact answer. They give a probability to about 0.001.
const USUAL_DRAWS: usize = 200_000;
/// The fewest that a run with many parts makes do with. They give a probability to about 0.005.
const FEWEST_DRAWS: usize = 10_000;

/// What is asked of a source's posteriors. The default asks for the summary alone, with 95% intervals.
///
/// The transform is applied first, then the comparison and the derived rows are added, and then the rest is asked of
/// every row.
///
/// ```
/// # use credint::Ask;
/// let ask = Ask { prob: vec!["B > A".parse()?], loss: vec!["absolute".parse()?], compare: true, ..Ask::default() };
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Ask {
    /// The mass of each interval. There must be at least one.
    pub mass: Vec<Mass>,
    /// Events whose probabilities are wanted.
    pub prob: Vec<Event>,
    /// Replaces each posterior with this function of it.
    pub transform: Option<Transform>,
    /// Adds posteriors that are computed from named ones, earlier derived ones among them.
    pub derive: Vec<Derived>,
    /// Losses under which the best estimate is wanted.
    pub loss: Vec<Loss>,
    /// A range of practical equivalence.
    pub rope: Option<Interval>,
    /// Finds each arm's chance of being best, and adds its difference from the baseline and its lift.
    pub compare: bool,
    /// The arm that the others are held against, if not the first.
    pub baseline: Option<String>,
    /// The lowest arm is the best.
    pub lower_is_better: bool,
    /// Answers from this many seeded draws, even where there is an exact answer.
    pub simulate: Option<usize>,
    /// The seed of any simulation.
    pub seed: u64,
    /// What each row keeps beside its answers.
    pub keep: Keep,
}

/// What each row keeps beside its answers. The default is everything; a long run is faster without what it never shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Keep {
    /// An update's data, in words.
    pub data: bool,
    /// An update's likelihood.
    pub likelihood: bool,
    /// The formula of a transformed posterior.
    pub formula: bool,
}

impl Default for Keep {
    fn default() -> Self {
        Self { data: true, likelihood: true, formula: true }
    }
}

impl Default for Ask {
    fn default() -> Self {
        Self {
            mass: vec![Mass::P95],
            prob: Vec::new(),
            transform: None,
            derive: Vec::new(),
            loss: Vec::new(),
            rope: None,
            compare: false,
            baseline: None,
            lower_is_better: false,
            simulate: None,
            seed: 1,
            keep: Keep::default(),
        }
    }
}

impl Ask {
    /// A number of draws to simulate. Fails unless it is whole, and within the limits.
    pub fn draws(count: f64) -> Result<usize> {
        let is_valid = (2.0..=MOST_DRAWS as f64).contains(&count) && count.fract() == 0.0;
        let requirement = "a whole number from 2 to the limit of 10000000";
        Ok(check::that(is_valid, "the number of draws", count, requirement)? as usize)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if !(1..=MOST_MASSES).contains(&self.mass.len()) {
            refuse!(
                Limit,
                "{MASS} takes from 1 to the limit of {MOST_MASSES} values, not {}",
                self.mass.len()
            );
        }
        if let Some(count) = self.simulate {
            Self::draws(count as f64).within(SIMULATE)?;
        }
        for (setting, is_given) in
            [(BASELINE, self.baseline.is_some()), (LOWER_IS_BETTER, self.lower_is_better)]
        {
            if is_given && !self.compare {
                refuse!(Request, "{setting} needs {COMPARE}");
            }
        }
        Ok(())
    }

    pub(crate) fn simulation(&self) -> Simulation {
        self.simulation_shared_by(1)
    }

    /// For a split run with this many posteriors in all, whose draws may be held at once.
    pub(crate) fn simulation_shared_by(&self, posteriors: usize) -> Simulation {
        let affordable = MOST_VALUES / posteriors.max(1);
        let count = self.simulate.unwrap_or(affordable.clamp(FEWEST_DRAWS, USUAL_DRAWS));
        Simulation { count, seed: Seed(self.seed) }
    }
}
