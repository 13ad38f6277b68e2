#![doc = include_str!("../README.md")]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod blend;
mod conjugate;
pub mod coverage;
pub mod elicit;
mod model;
pub mod pooling;
mod predictive;
mod prior;
#[cfg(feature = "regression")]
pub mod regression;

pub use blend::Blend;
pub use conjugate::{Conjugate, Statistic, Update};
pub use credint_core;
pub use model::{
    CountModel, Counts, Dirichlet, KnownSd, Lifetimes, Maximum, Model, Multivariate, NormalInverseGamma,
    Sample, Tally, Trials,
};
pub use prior::{Posterior, Prior};
