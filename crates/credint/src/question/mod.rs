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

use kinds::{Across, Context, OfEach, Question};

use crate::ask::Ask;

/// Finds a question in a request, if it is asked there.
type Finder<Q> = fn(&Context<'_>) -> Option<Box<Q>>;

enum Entry {
    OfEach(Finder<dyn OfEach>),
    /// With the rows that it names, or None if it is not asked. They must be known before the source is read.
    Across(Finder<dyn Across>, fn(&Ask) -> Option<Vec<&str>>),
}

/// In the order of the columns. Those that add rows do so in this order too.
const CATALOGUE: &[Entry] = &[
    Entry::OfEach(event::asked),
    Entry::Across(named_event::asked, named_event::names),
    Entry::OfEach(loss::asked),
    Entry::OfEach(rope::asked),
    Entry::OfEach(bayes_factor::asked),
    Entry::Across(compare::asked, compare::names),
    Entry::Across(derive::asked, derive::names),
];

pub(crate) fn asked(context: &Context<'_>) -> Vec<Question> {
    let find = |entry: &Entry| match entry {
        Entry::OfEach(find) => find(context).map(Question::OfEach),
        Entry::Across(find, _) => find(context).map(Question::Across),
    };
    CATALOGUE.iter().filter_map(find).collect()
}

/// The names in the questions across rows, or None if no question needs all the rows at once.
pub(crate) fn names_across(ask: &Ask) -> Option<Vec<&str>> {
    let names = CATALOGUE.iter().filter_map(|entry| match entry {
        Entry::OfEach(_) => None,
        Entry::Across(_, names) => names(ask),
    });
    names.reduce(|all, more| [all, more].concat())
}
