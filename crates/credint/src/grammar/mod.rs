//! The one grammar: numbers, distributions, expressions, events, losses and regression formulas.
//!
//! Each type that a request holds is read from text with [`str::parse`]. The functions here read the rest.

pub(crate) mod apply;
pub(crate) mod arguments;
pub(crate) mod distribution;
pub(crate) mod event;
pub(crate) mod expression;
mod families;
pub(crate) mod lexer;
pub(crate) mod lists;
pub(crate) mod loss;
pub(crate) mod mixture;
mod number;
pub(crate) mod operator;
pub(crate) mod parser;
mod resolve;
pub(crate) mod term;

pub use lists::{list, masses, number, quantile, range};
