//! The numerical tools under the distributions, for layers that build on them.
//!
//! [`crate::hpd`] defines the terms: break, mark, mesh, cell and pivot.

#[cfg(test)]
pub(crate) mod assert;
mod cell;
mod chebyshev;
pub(crate) mod expectation;
mod interpolant;
pub(crate) mod invert;
pub mod landmarks;
pub(crate) mod listing;
pub(crate) mod local;
mod mesh;
mod quadrature;
mod root;
mod rule;
pub mod special;
pub(crate) mod summation;
mod table;

pub(crate) use cell::Cell;
pub use interpolant::Interpolant;
pub use mesh::Mesh;
pub use quadrature::Nodes;
pub(crate) use quadrature::integrate_stretches;
pub(crate) use root::middle;
pub use root::{Rising, find_root};
pub use rule::{NODES, gauss};
pub use table::Table;
