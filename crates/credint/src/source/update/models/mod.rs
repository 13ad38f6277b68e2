//! The catalogue of models. Each is one file here, and one entry of [`Model::ALL`].

pub(crate) mod binomial;
mod categorical;
mod exponential;
pub(crate) mod normal;
pub(crate) mod poisson;
mod uniform;

use std::str::FromStr;

use super::model::Model;
use crate::error::{Error, Result};
use crate::names::{self, suggestion};
use crate::refuse;
use crate::text::excerpt;

impl Model {
    /// Every model.
    pub const ALL: &[Self] =
        &[Self::BINOMIAL, Self::POISSON, Self::EXPONENTIAL, Self::NORMAL, Self::CATEGORICAL, Self::UNIFORM];
}

impl FromStr for Model {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = Self::ALL.iter().map(|model| model.name);
        match names::find(name, known.clone()) {
            Ok(position) => Ok(Self::ALL[position]),
            Err(_) => refuse!(UnknownName, "unknown model `{}`; {}", excerpt(name), suggestion(name, known)),
        }
    }
}
