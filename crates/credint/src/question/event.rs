//! The probability of an event about each posterior.

use credint_core::draws::Probability;

use super::kinds::{Context, OfEach, Subject};
use super::probability::{by_draws, exactly};
use crate::error::Result;
use crate::grammar::event::{Event, EventOfX};
use crate::grammar::term::Term;
use crate::report::{Answers, Cell, Column, Nesting, Row, Section};

struct Events(Vec<Asked>);

struct Asked {
    /// Among all the request's events.
    position: usize,
    /// As the user wrote it.
    text: String,
    event: EventOfX,
}

/// Each with its event's position.
#[derive(Debug)]
struct Probabilities(Vec<(usize, Probability)>);

pub(super) fn asked(context: &Context<'_>) -> Option<Box<dyn OfEach>> {
    let asked = |(position, event): (usize, &Event)| {
        Some(Asked { position, text: event.text.clone(), event: context.of_each(event)? })
    };
    let events: Vec<Asked> = context.ask.prob.iter().enumerate().filter_map(asked).collect();
    (!events.is_empty()).then(|| Box::new(Events(events)) as _)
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
        let section = |&Asked { position, ref text, ref event }: &Asked| Section {
            key: "probabilities",
            nesting: Nesting::Listed,
            columns: vec![
                Column::fixed("event", text),
                Column::new("p", move |row| row.probability(position).map(Cell::Probability))
                    .labelled(format!("P({})", event.label)),
            ],
        };
        self.0.iter().map(section).collect()
    }

    fn answer(&self, subject: &Subject<'_>, answers: &mut Answers) {
        let answer = |asked: &Asked| {
            Some((asked.position, answers.noting(probability_of(&asked.event.term, subject))?))
        };
        let found = self.0.iter().filter_map(answer).collect();
        answers.push(Probabilities(found));
    }

    fn needs_only_order(&self) -> bool {
        true
    }
}

impl Row {
    /// The probability of the event with this position in [`Ask::prob`](crate::Ask::prob).
    ///
    /// It is None for an event with names, which is in [`Report::events`](crate::Report::events).
    pub fn probability(&self, event: usize) -> Option<Probability> {
        let found = &self.answers.get::<Probabilities>()?.0;
        found.iter().find(|&&(position, _)| position == event).map(|&(_, probability)| probability)
    }
}
