#![doc = include_str!("../README.md")]

mod conjugate;
pub mod coverage;
pub mod elicit;
mod model;
pub mod pooling;
mod predictive;
mod prior;
pub mod regression;

pub use conjugate::{Blend, Conjugate, Statistic, Update};
pub use credint_core;
pub use model::*;
pub use prior::{Posterior, Prior};
