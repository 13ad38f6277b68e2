//! The probability of an event that names posteriors, such as `B > A`.

use std::collections::HashMap;

use credint_core::draws::Probability;

use super::kinds::{Across, Context, Shown};
use super::world::{World, in_each};
use crate::ask::Ask;
use crate::error::{Error, Result, Within};
use crate::grammar::event::{Form, checked};
use crate::grammar::parser::Syntax;
use crate::part::Part;
use crate::report::{Answers, Appendix, Cell, Column, Entry, Nesting, Report, Section};
use crate::setting::PROB;
use crate::warning::Gaps;

const KEY: &str = "probabilities";

struct NamedEvents(Vec<Syntax>);

/// The probability of an event with names, in one part.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct NamedEvent {
    /// As it was written.
    pub event: String,
    /// Where it was answered.
    pub part: Part,
    /// Its probability, or why it has none there.
    pub probability: Result<Probability>,
}

pub(super) fn asked(context: &Context<'_>) -> Option<Box<dyn Across>> {
    let events = context.ask.prob.iter().filter_map(|event| match &event.form {
        Form::WithNames(syntax) if context.of_each(event).is_none() => Some(syntax.clone()),
        _ => None,
    });
    let events: Vec<Syntax> = events.collect();
    (!events.is_empty()).then(|| Box::new(NamedEvents(events)) as _)
}

pub(super) fn names(ask: &Ask) -> Option<Vec<&str>> {
    let names = ask.prob.iter().filter_map(|event| match &event.form {
        Form::WithNames(syntax) => Some(syntax.root.names()),
        Form::OfEach(_) => None,
    });
    names.reduce(|all, more| [all, more].concat())
}

/// The inner error is the event's own. The outer is a fault in the text or in some draws, or a limit on simulating.
fn answer_in(world: &mut World, syntax: &Syntax) -> Result<Result<Probability>> {
    let event = checked(syntax, world.term(syntax)?)?;
    let mut sources = event.variables().into_iter().map(|index| &world.posteriors[index]);
    let is_about_distributions = sources.all(|source| source.exact().is_some() || source.is_missing());
    match world.probability(&event) {
        Err(error) if !is_about_distributions => Err(error),
        probability => Ok(probability),
    }
}

impl Across for NamedEvents {
    fn adds_rows(&self) -> bool {
        false
    }

    fn answer(&self, worlds: &mut [World], answers: &mut Answers) -> Result<Shown> {
        let mut all = Vec::new();
        let mut sections = Vec::new();
        for syntax in &self.0 {
            let found = in_each(worlds, |world| answer_in(world, syntax)).within(PROB)?;
            let first = all.len();
            all.extend(worlds.iter().zip(found).map(|(world, probability)| NamedEvent {
                event: syntax.text.clone(),
                part: world.part.clone(),
                probability: probability.flatten().map_err(Error::in_brief),
            }));
            sections.push(section(&syntax.text, &all[first..]));
        }
        let mut gaps = Gaps::default();
        for event in &all {
            if let Err(error) = &event.probability {
                gaps.note(&event.label(), error.message());
            }
        }
        let entries = all.iter().map(NamedEvent::entry).collect();
        let appendix = Appendix {
            key: KEY,
            subject_key: "event",
            keys: vec!["p"],
            header: Vec::new(),
            entries,
            remarks: Vec::new(),
        };
        answers.push(all);
        Ok(Shown { sections, appendix: Some(appendix), warnings: gaps.warnings().collect() })
    }
}

/// In a flat table, every row repeats the answer in its part.
fn section(text: &str, in_parts: &[NamedEvent]) -> Section {
    let by_part: HashMap<Part, Option<Cell<'static>>> =
        in_parts.iter().map(|event| (event.part.clone(), event.cell())).collect();
    let columns = vec![Column::fixed("event", text), Column::new("p", move |row| *by_part.get(row.part())?)];
    Section { key: KEY, nesting: Nesting::Omitted, columns }
}

impl NamedEvent {
    fn label(&self) -> String {
        self.part.qualify(&format!("P({})", self.event))
    }

    fn cell(&self) -> Option<Cell<'static>> {
        self.probability.as_ref().ok().copied().map(Cell::Probability)
    }

    fn entry(&self) -> Entry {
        Entry {
            subject: self.event.clone(),
            label: self.label(),
            part: self.part.clone(),
            cells: vec![self.cell()],
        }
    }
}

impl Report {
    /// The events of [`Ask::prob`](crate::Ask::prob) that have names, in order, and each in every part.
    pub fn events(&self) -> &[NamedEvent] {
        self.answers.get::<Vec<NamedEvent>>().map_or(&[], Vec::as_slice)
    }
}
