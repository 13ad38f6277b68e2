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
pub mod numeric;
mod pearson;
mod point;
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
pub use error::{Brief, Error, Result, check};
pub use family::*;
pub use formula::Formula;
pub use hpd::Landscape;
pub use jet::Jet;
pub use mass::Mass;
pub use moments::{expect_function, ln_expect_exp};
pub use point::Point;
pub use region::{Interval, Piece, Region};
pub use rounded::Rounded;
pub use structure::{Joined, JointFunction, Part, SharedFunction, Structure};
pub use summary::{Intervals, Modes, Summary};
pub use support::{Kind, Support};
pub use tails::{Tails, Tangent};
pub use univariate::{Shared, Univariate};
