#![doc = include_str!("../README.md")]
// The front page links to items that only a feature brings.
#![cfg_attr(not(all(feature = "rand", feature = "statrs")), allow(rustdoc::broken_intra_doc_links))]

#[cfg(feature = "statrs")]
mod adapter;
mod compose;
mod doubles;
pub mod draws;
mod enclosure;
mod error;
mod family;
mod formula;
mod hpd;
mod jet;
pub mod list;
mod mass;
mod moments;
mod numeric;
mod pearson;
mod position;
mod region;
mod rounded;
#[cfg(feature = "serde")]
mod serial;
#[cfg(feature = "rand")]
pub mod simulate;
mod structure;
mod summary;
mod support;
mod tails;
mod univariate;

#[cfg(feature = "statrs")]
pub use adapter::{from_statrs, from_statrs_count};
pub use compose::{
    Affine, Atoms, Grid, LogDensity, Mixture, Operation, Transformed, Truncated, combine, probability_where,
    transform,
};
pub use enclosure::Enclosure;
pub(crate) use error::{Brief, check};
pub use error::{Error, Result};
pub use family::*;
pub use formula::{Formula, Parameters, Signature};
pub(crate) use hpd::Landscape;
pub use jet::Jet;
pub use mass::Mass;
pub use moments::{expect_function, ln_expect_exp};
pub use position::Position;
pub use region::{Interval, Piece, Region};
pub use rounded::Rounded;
pub use structure::{Joined, JointFunction, Part};
pub(crate) use structure::{SharedFunction, Structure};
pub use summary::{Intervals, Modes, Summary};
pub use support::{Kind, Support};
pub use tails::{Tails, Tangent};
pub use univariate::{SharedUnivariate, Univariate};

/// What the other credint crates build on. It is no part of this crate's interface, and changes freely.
#[doc(hidden)]
pub mod plumbing {
    pub use crate::compose::LogAxis;
    pub use crate::doubles::ordered_bits;
    pub use crate::error::{Brief, check};
    pub use crate::hpd::Landscape;
    pub use crate::numeric::*;
    #[cfg(feature = "serde")]
    pub use crate::serial::record::{Number, Record};
    pub use crate::structure::{SharedFunction, Structure};
}
