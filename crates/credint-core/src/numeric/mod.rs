//! The numerical tools under the distributions, for layers that build on them.

mod chebyshev;
pub(crate) mod expectation;
mod interpolant;
pub(crate) mod invert;
pub mod landmarks;
pub(crate) mod local;
mod mesh;
mod quadrature;
mod root;
mod rule;
pub mod special;
pub(crate) mod summation;
mod table;

pub use interpolant::Interpolant;
pub(crate) use mesh::Cell;
pub use mesh::Mesh;
pub use quadrature::Nodes;
pub(crate) use quadrature::integrate_stretches;
pub(crate) use root::middle;
pub use root::{Rising, find_root};
pub use rule::NODES;
pub use rule::gauss;
pub use table::Table;
