#![doc = include_str!("../README.md")]

#[cfg(feature = "plot")]
pub mod plot;
pub mod read;
pub mod write;

pub use credint;
