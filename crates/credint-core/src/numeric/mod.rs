//! The numerical tools under the distributions, for layers that build on them.

pub(crate) mod expectation;
pub(crate) mod invert;
pub mod landmarks;
pub(crate) mod local;
mod mesh;
mod quadrature;
mod root;
mod rule;
pub mod special;
pub(crate) mod summation;
mod tabulated;

pub use expectation::{expect_function, ln_expect_exp};
pub(crate) use mesh::Cell;
pub use mesh::Mesh;
pub use quadrature::Nodes;
pub(crate) use root::middle;
pub use root::{Rising, find_root};
pub use rule::NODES;
pub use rule::gauss;
pub(crate) use tabulated::Tabulated;
