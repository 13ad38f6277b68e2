//! Successes in independent trials.

use credint_conjugate::{CountModel, Trials};

use crate::error::Result;
use crate::source::opened::Opened;
use crate::source::update::input::{SUCCESSES, TRIALS};
use crate::source::update::job::{Job, Words};
use crate::source::update::model::Model;
use crate::text::counted;

impl Model {
    /// Successes in independent trials.
    pub const BINOMIAL: Self =
        Self { name: "binomial", help: "The chance of success", inputs: &[SUCCESSES, TRIALS], update };
}

pub(crate) const WORDS: Words<Trials> = Words {
    model: "binomial",
    parameter: "the chance of success",
    jeffreys: "1/sqrt(p(1 - p))",
    prediction: |size| format!("the number of successes in the next {size} trials"),
    data: describe,
};

fn describe(data: &Trials) -> String {
    let (successes, trials) = data.totals();
    format!("{} in {}", counted(successes, "success", "successes"), counted(trials, "trial", "trials"))
}

fn update(mut job: Job<'_>) -> Result<Opened> {
    let numbers = [job.data.count(SUCCESSES), job.data.count(TRIALS).or(1.0)];
    let observed = job.observe(&numbers, |row| Trials::from_count(row[0], row[1]))?;
    job.with_pooling(&WORDS, observed)
}
