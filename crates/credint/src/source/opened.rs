//! What every source is, and what it gives.

use std::fmt::Debug;

use crate::ask::Keep;
use crate::error::Result;
use crate::exec::Exec;
use crate::exec::batch::{self, Batches};
use crate::posterior::Posterior;
use crate::report::About;
use crate::warning::Warning;

/// Where posteriors come from. [`Formulas`](crate::Formulas), [`Update`](crate::Update), [`Draws`](crate::Draws),
/// [`Regress`](crate::Regress) and [`Beliefs`](crate::Beliefs) each convert into one.
#[derive(Debug)]
pub struct Source(Box<dyn Open>);

impl Source {
    pub(crate) fn new(source: impl Open + 'static) -> Self {
        Self(Box::new(source))
    }

    pub(crate) fn open(self, needs: &Needs<'_>) -> Result<Opened> {
        self.0.open(needs)
    }
}

pub(crate) trait Open: Debug + Send {
    fn open(self: Box<Self>, needs: &Needs<'_>) -> Result<Opened>;
}

/// All that a source is told of the run.
pub(crate) struct Needs<'a> {
    pub keep: Keep,
    /// The names that expressions use, which must be read even if they are not shown.
    pub names: Vec<&'a str>,
    /// Simulation was asked for.
    pub is_simulated: bool,
    pub exec: &'a Exec,
}

/// Gives a source's warnings once every posterior has been made. It fails if the input turns out to have none.
pub(crate) type LateWarnings = Box<dyn Fn() -> Result<Vec<Warning>> + Send + Sync>;

pub(crate) struct Opened {
    pub about: About,
    pub posteriors: Batches<Posterior>,
    /// Roughly how many there are, unless they stream.
    pub count: Option<usize>,
    pub warnings: LateWarnings,
}

impl Opened {
    pub fn of(about: About, posteriors: Vec<Posterior>, warnings: Vec<Warning>) -> Self {
        let count = Some(posteriors.len());
        Self {
            about,
            count,
            posteriors: batch::of(posteriors),
            warnings: Box::new(move || Ok(warnings.clone())),
        }
    }
}
