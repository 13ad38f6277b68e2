//! Where posteriors come from: one module for each command. A source never prints.

mod coverage;
mod draws;
mod formulas;
mod priors;
mod regress;
mod update;

pub use coverage::coverage;
pub use draws::draws;
pub use formulas::{prior, summary};
pub use regress::regress;
pub use update::update;

use crate::batch::{self, Batches};
use crate::error::Result;
use crate::posterior::Posterior;
use crate::report::About;

pub struct Source {
    pub about: About,
    pub posteriors: Batches<Posterior>,
    /// Roughly how many there are, unless they stream from a file.
    pub count: Option<usize>,
    /// Called once every posterior has been made.
    pub warnings: Box<dyn FnOnce() -> Result<Vec<String>>>,
}

impl Source {
    fn of(about: About, posteriors: Vec<Posterior>, warnings: Vec<String>) -> Self {
        Self {
            about,
            count: Some(posteriors.len()),
            posteriors: batch::of(posteriors),
            warnings: Box::new(|| Ok(warnings)),
        }
    }
}
