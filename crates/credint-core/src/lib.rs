#![doc = include_str!("../README.md")]

#[cfg(feature = "statrs")]
mod adapter;
mod compose;
pub mod draws;
mod enclosure;
mod error;
mod family;
mod formula;
pub mod hpd;
mod jet;
mod mass;
mod moments;
mod numeric;
mod pearson;
mod position;
mod region;
mod rounded;
#[cfg(feature = "rand")]
pub mod simulate;
mod structure;
mod summary;
mod support;
mod tails;
mod univariate;

#[cfg(feature = "statrs")]
pub use adapter::{from_statrs, from_statrs_count};
pub use compose::*;
pub use enclosure::Enclosure;
pub(crate) use error::{Brief, check};
pub use error::{Error, Result};
pub use family::*;
pub use formula::{Formula, Parameters, Signature};
pub use hpd::Landscape;
pub use jet::Jet;
pub use mass::Mass;
pub use moments::{expect_function, ln_expect_exp};
pub use position::Position;
pub use region::{Interval, Piece, Region};
pub use rounded::Rounded;
pub use structure::{Joined, JointFunction, Part, SharedFunction, Structure};
pub use summary::{Intervals, Modes, Summary};
pub use support::{Kind, Support};
pub use tails::{Tails, Tangent};
pub use univariate::{SharedUnivariate, Univariate};

/// What the other credint crates build on. It is no part of this crate's interface, and changes freely.
#[doc(hidden)]
pub mod plumbing {
    pub use crate::error::{Brief, check};
    pub use crate::numeric::*;
}
