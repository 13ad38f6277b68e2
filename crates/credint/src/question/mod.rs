//! The questions, which are written once and work on every source's posteriors.
//!
//! A question is one file and one line of the catalogue. It is asked of each row or across a part's rows (see
//! `kinds`), declares its own columns, and gives `Row` or `Report` a typed method for its answers.

pub(crate) mod answer;

mod bayes_factor;
pub(crate) mod compare;
mod derive;
mod event;
mod exact;
pub(crate) mod kinds;
mod loss;
pub(crate) mod named_event;
mod probability;
pub(crate) mod rope;
pub(crate) mod world;

use kinds::{Context, Question};

use crate::error::Result;

/// Finds a question in a request, if it is asked there.
type Finder = fn(&Context<'_>) -> Result<Option<Question>>;

/// In the order of the columns. Those that add rows do so in this order too.
const CATALOGUE: &[Finder] = &[
    event::asked,
    named_event::asked,
    loss::asked,
    rope::asked,
    bayes_factor::asked,
    compare::asked,
    derive::asked,
];

pub(crate) fn asked(context: &Context<'_>) -> Result<Vec<Question>> {
    CATALOGUE.iter().filter_map(|find| find(context).transpose()).collect()
}
