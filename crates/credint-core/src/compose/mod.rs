//! Distributions made from other distributions, or from a function.

mod affine;
mod atoms;
pub(crate) mod branches;
mod combined;
mod convolution;
mod event;
mod log_density;
mod mixture;
mod search;
mod transformed;
mod truncated;

pub use affine::Affine;
pub use atoms::Atoms;
pub use combined::{Operation, combine};
pub use event::probability_where;
pub use log_density::LogDensity;
pub use mixture::Mixture;
pub use transformed::{Transformed, transform};
pub use truncated::Truncated;
