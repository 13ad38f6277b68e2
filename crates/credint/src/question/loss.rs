//! The best estimate under each loss.

use credint_decide::{Decision, estimate_angle};

use super::kinds::{Context, OfEach, Subject};
use crate::error::{Error, Result};
use crate::grammar::loss::Loss;
use crate::report::{Answers, Cell, Column, Nesting, Row, Section};
use crate::setting::LOSS;
use crate::text::excerpt;

struct Losses(Vec<Loss>);

#[derive(Debug)]
struct Decisions(Vec<Option<Decision>>);

pub(super) fn asked(context: &Context<'_>) -> Option<Box<dyn OfEach>> {
    let losses = &context.ask.loss;
    (!losses.is_empty()).then(|| Box::new(Losses(losses.clone())) as _)
}

impl OfEach for Losses {
    fn sections(&self) -> Vec<Section> {
        let section = |(i, loss): (usize, &Loss)| Section {
            key: "decisions",
            nesting: Nesting::Listed,
            columns: vec![
                Column::fixed("loss", &loss.text),
                Column::new("estimate", move |row| Some(Cell::Value(row.decision(i)?.estimate)))
                    .labelled(format!("best under {loss}")),
                Column::new("expected_loss", move |row| Some(expected_loss(row, row.decision(i)?)))
                    .labelled_apart("expected loss", "  expected loss"),
            ],
        };
        self.0.iter().enumerate().map(section).collect()
    }

    fn answer(&self, subject: &Subject<'_>, answers: &mut Answers) {
        let found = self.0.iter().map(|loss| answers.noting(best_under(loss, subject))).collect();
        answers.push(Decisions(found));
    }
}

fn best_under(loss: &Loss, subject: &Subject<'_>) -> Result<Decision> {
    let best = match subject.angles() {
        Some(angles) => estimate_angle(&*loss.inner, angles),
        None => loss.inner.estimate(subject.distribution),
    };
    best.map_err(|error| Error::from(error).within(format!("{LOSS} {}", excerpt(&loss.text))))
}

/// A loss varies between draws by about its own size, which says how many digits their average has.
fn expected_loss(row: &Row, decision: Decision) -> Cell<'static> {
    let value = decision.expected_loss;
    let draws = row.sampling().and_then(|sampling| sampling.diagnostics.ess_bulk);
    Cell::Amount { value, rounding: draws.map(|draws| value.abs() / draws.sqrt()) }
}

impl Row {
    /// The best estimate under the loss with this position in [`Ask::loss`](crate::Ask::loss).
    pub fn decision(&self, loss: usize) -> Option<Decision> {
        *self.answers.get::<Decisions>()?.0.get(loss)?
    }
}
