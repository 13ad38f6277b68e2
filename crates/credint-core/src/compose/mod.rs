//! Distributions made from other distributions, or from a function.

mod affine;
mod atoms;
pub(crate) mod branches;
mod event;
mod expansion;
mod grid;
mod log_density;
mod log_scale;
mod mixture;
mod pair;
mod pins;
mod preimages;
mod transformed;
mod truncated;
mod walk;

pub use affine::Affine;
pub use atoms::Atoms;
pub use event::probability_where;
pub use grid::Grid;
pub use log_density::LogDensity;
pub use log_scale::LogAxis;
pub(crate) use log_scale::{LogScale, on_log_scale};
pub use mixture::Mixture;
pub use pair::{Operation, combine};
pub use transformed::{Transformed, transform};
pub use truncated::Truncated;
