//! A prior and data.
//!
//! The data become groups, each with a sufficient statistic (`observe`). Each prior becomes a function from a group to
//! its posteriors (`single`, `pooled`, `several`), and a `job` runs those. A model's file only says which of these it
//! takes, and in what words.

mod data;
mod groups;
pub mod input;
mod job;
pub(crate) mod model;
pub(crate) mod models;
mod observe;
mod pooled;
pub(crate) mod request;
mod several;
mod single;
pub(crate) mod values;
