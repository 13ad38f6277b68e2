//! What a model is to the rest of the engine.

use std::fmt::{self, Debug, Formatter};

use super::input::Input;
use super::job::Job;
use crate::error::Result;
use crate::source::opened::Opened;

/// A model for an [`Update`](crate::Update), such as [`Model::BINOMIAL`]. It can be read from its name.
#[derive(Clone, Copy)]
pub struct Model {
    /// Its name, in lower case.
    pub name: &'static str,
    /// What its posterior is of.
    pub help: &'static str,
    /// Every input that it can take.
    pub inputs: &'static [Input],
    pub(super) update: fn(Job<'_>) -> Result<Opened>,
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Model {}

impl Debug for Model {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
