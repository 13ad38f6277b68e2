//! The two kinds of question.

use credint_core::draws::Draws;
use credint_core::{Summary, Univariate};

use super::world::World;
use crate::ask::Ask;
use crate::error::Result;
use crate::grammar::event::{Event, EventOfX, Form};
use crate::names::is_same_name;
use crate::posterior::{Posterior, UNNAMED};
use crate::report::{About, Answers, Appendix, Section};
use crate::sampled::Sampled;
use crate::warning::Warning;

pub(crate) enum Question {
    OfEach(Box<dyn OfEach>),
    Across(Box<dyn Across>),
}

/// A question about each posterior by itself.
pub(crate) trait OfEach: Send + Sync {
    fn sections(&self) -> Vec<Section>;

    /// Adds what it finds to a row's `answers`, or why it finds nothing.
    fn answer(&self, subject: &Subject<'_>, answers: &mut Answers);

    /// Whether it can still be answered from draws whose largest have overflowed, and kept only their rank.
    fn needs_only_order(&self) -> bool {
        false
    }
}

/// The posterior that a question is asked of.
pub(crate) struct Subject<'a> {
    pub distribution: &'a dyn Univariate,
    /// The same in its other two forms, unless it is exact.
    pub drawn: Option<(&'a Sampled, &'a Draws)>,
    pub summary: Option<&'a Summary>,
}

impl Subject<'_> {
    /// Its draws, if they lie on a circle.
    pub fn angles(&self) -> Option<&Draws> {
        self.drawn.map(|(_, draws)| draws).filter(|draws| draws.is_circular())
    }
}

/// A question about the posteriors of each part together.
pub(crate) trait Across {
    /// Those that do are answered first, so that the others can name their rows.
    fn adds_rows(&self) -> bool;

    /// Adds what it finds to the report's `answers`, and returns how that is shown.
    fn answer(&self, worlds: &mut [World], answers: &mut Answers) -> Result<Shown>;
}

/// What a question across rows adds to a report.
#[derive(Default)]
pub(crate) struct Shown {
    pub sections: Vec<Section>,
    pub appendix: Option<Appendix>,
    pub warnings: Vec<Warning>,
}

/// What the questions are found from.
pub(crate) struct Context<'a> {
    pub ask: &'a Ask,
    pub about: &'a About,
    /// All of them if some question needs them at once, and otherwise none.
    pub posteriors: &'a [Posterior],
}

impl Context<'_> {
    /// The event as one about each posterior. It is that even with the name x, unless a posterior is called so.
    pub fn of_each(&self, event: &Event) -> Option<EventOfX> {
        let derived = self.ask.derive.iter().map(|derived| derived.name.as_str());
        // A part's only posterior is shown by the part's name, so x is each of those unless rows are derived from it.
        let is_plain_split =
            |each: &Posterior| each.name.is_empty() && !each.part.is_whole() && self.ask.derive.is_empty();
        let named = self.posteriors.iter().filter(|each| !is_plain_split(each));
        let mut names = named.map(Posterior::bare_name).chain(derived);
        match &event.form {
            Form::OfEach(event) => Some(event.clone()),
            Form::WithNames(syntax) => {
                EventOfX::new(syntax).ok().filter(|_| !names.any(|name| is_same_name(name, UNNAMED)))
            }
        }
    }
}
