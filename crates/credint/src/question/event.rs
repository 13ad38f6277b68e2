//! The probability of an event about each posterior.

use credint_core::draws::Probability;

use super::kinds::{Context, OfEach, Question, Subject};
use super::probability::{by_draws, exactly};
use crate::error::Result;
use crate::grammar::event::EventOfX;
use crate::grammar::term::Term;
use crate::report::{Answers, Cell, Column, Nesting, Row, Section};

/// Each with its text as the user wrote it.
struct Events(Vec<(String, EventOfX)>);

#[derive(Debug)]
struct Probabilities(Vec<Option<Probability>>);

pub(super) fn asked(context: &Context<'_>) -> Result<Option<Question>> {
    let events =
        context.ask.prob.iter().filter_map(|event| Some((event.text.clone(), context.of_each(event)?)));
    let events: Vec<_> = events.collect();
    Ok((!events.is_empty()).then(|| Question::OfEach(Box::new(Events(events)))))
}

/// The probability of an event about the subject.
pub(super) fn probability_of(event: &Term, subject: &Subject<'_>) -> Result<Probability> {
    match subject.drawn {
        Some((sampled, _)) => by_draws(&[sampled], event),
        None => Ok(exactly(subject.distribution, event)?.into()),
    }
}

impl OfEach for Events {
    fn sections(&self) -> Vec<Section> {
        let section = |(i, (text, event)): (usize, &(String, EventOfX))| Section {
            key: "probabilities",
            nesting: Nesting::Listed,
            columns: vec![
                Column::fixed("event", text),
                Column::new("p", move |row| row.probability(i).map(Cell::Probability))
                    .labelled(format!("P({})", event.label)),
            ],
        };
        self.0.iter().enumerate().map(section).collect()
    }

    fn answer(&self, subject: &Subject<'_>, answers: &mut Answers) {
        let found =
            self.0.iter().map(|(_, event)| answers.noting(probability_of(&event.term, subject))).collect();
        answers.push(Probabilities(found));
    }

    fn needs_only_order(&self) -> bool {
        true
    }
}

impl Row {
    /// The probability of the event with this position among those of [`Ask::prob`](crate::Ask::prob) that are asked
    /// of each posterior. For those with names, see [`Report::events`](crate::Report::events).
    pub fn probability(&self, event: usize) -> Option<Probability> {
        *self.answers.get::<Probabilities>()?.0.get(event)?
    }
}
