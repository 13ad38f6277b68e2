//! How often intervals hold the truth, over repeated experiments.

mod count;
mod normal;
mod study;

pub use count::CountStudy;
pub use normal::NormalStudy;
pub use study::{Coverage, Held, Study, Truth};
