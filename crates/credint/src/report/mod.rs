//! The answers, as typed data and as cells that a writer can lay out without knowing any question.

mod about;
mod concerns;
mod layout;
mod row;
mod whole;

pub use about::{About, Fact, PriorNote};
pub(crate) use concerns::Concerns;
pub use layout::{Appendix, Cell, Column, Entry, Label, Nesting, Section, Span};
pub(crate) use row::Answers;
pub use row::{Row, Sampling};
pub use whole::Report;
