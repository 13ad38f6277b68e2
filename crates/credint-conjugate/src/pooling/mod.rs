//! Many groups whose parameters come from one population, so that each borrows strength from the rest.
//!
//! [`Hierarchy`] integrates over the population, and [`Empirical`] takes the likeliest one as known.
//! The population is a beta or a gamma with a *centre* (its mean's logit or log) and a *size* (a + b, or the shape).

mod empirical;
mod grid;
mod group;
mod hierarchical;
mod marginal;
mod population;
mod ridge;
mod slices;

pub use empirical::{Empirical, completely_pooled};
pub use hierarchical::Hierarchy;
pub use population::Poolable;
