#![doc = include_str!("../README.md")]

mod circle;
mod compare;
mod convex;
mod loss;
mod rope;
mod search;
mod zero_one;

pub use circle::{estimate_angle, rope_of_angle};
pub use compare::{Arm, Goal, compare, compare_draws, expected_losses, probability_above};
pub use convex::{Huber, Linear, Linex, Quadratic, Squared};
pub use credint_core;
pub use loss::{Custom, Decision, Loss};
pub use rope::{Rope, Verdict, rope};
pub use zero_one::ZeroOne;
