#![doc = include_str!("../README.md")]
#![warn(missing_debug_implementations, clippy::missing_errors_doc)]

mod circle;
mod compare;
mod convex;
mod decision;
mod loss;
mod rope;
mod search;
#[cfg(feature = "serde")]
mod serial;
mod zero_one;

pub use circle::{estimate_angle, rope_of_angle};
pub use compare::{Arm, Goal, compare, compare_draws, expected_losses, probability_above};
pub use convex::{Huber, Linear, Linex, Quadratic, Squared};
pub use credint_core;
pub use decision::Decision;
pub use loss::{Custom, Loss};
pub use rope::{Rope, Verdict, rope};
pub use zero_one::ZeroOne;
