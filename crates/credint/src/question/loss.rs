//! The best estimate under each loss.

use credint_core::draws::shorter_way;
use credint_decide::{Decision, estimate_angle};

use super::kinds::{Context, OfEach, Subject};
use crate::error::{Error, Result};
use crate::grammar::loss::Loss;
use crate::report::{Answers, Cell, Column, Nesting, Row, Section};
use crate::setting::LOSS;
use crate::text::excerpt;

struct Losses(Vec<Loss>);

#[derive(Debug)]
struct Decisions(Vec<Option<Decided>>);

#[derive(Debug, Clone, Copy)]
struct Decided {
    decision: Decision,
    /// The Monte Carlo error of the expected loss, if that is from draws.
    error: Option<f64>,
}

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
                Column::new("expected_loss", move |row| expected_loss(row, i))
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

fn best_under(loss: &Loss, subject: &Subject<'_>) -> Result<Decided> {
    let best = match subject.angles() {
        Some(angles) => estimate_angle(&*loss.inner, angles),
        None => loss.inner.estimate(subject.distribution),
    };
    let decision =
        best.map_err(|error| Error::from(error).within(format!("{LOSS} {}", excerpt(&loss.text))))?;
    Ok(Decided { decision, error: error_of_risk(loss, decision.estimate, subject) })
}

/// The expected loss is a mean over the draws. At its least, the estimate's own error adds nothing to that.
fn error_of_risk(loss: &Loss, estimate: f64, subject: &Subject<'_>) -> Option<f64> {
    let (sampled, draws) = subject.drawn?;
    let nearest =
        |truth: f64| if draws.is_circular() { estimate + shorter_way(truth - estimate) } else { truth };
    let losses: Vec<f64> =
        sampled.values().ok()?.iter().map(|&truth| loss.inner.loss(estimate, nearest(truth))).collect();
    sampled.chains.average(&losses).1
}

fn expected_loss(row: &Row, loss: usize) -> Option<Cell<'static>> {
    let Decided { decision, error } = row.decided(loss)?;
    Some(Cell::Amount { value: decision.expected_loss, rounding: error })
}

impl Row {
    /// The best estimate under the loss with this position in [`Ask::loss`](crate::Ask::loss).
    pub fn decision(&self, loss: usize) -> Option<Decision> {
        Some(self.decided(loss)?.decision)
    }

    fn decided(&self, loss: usize) -> Option<Decided> {
        *self.answers.get::<Decisions>()?.0.get(loss)?
    }
}
