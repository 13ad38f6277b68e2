//! Times to an event that comes at a steady rate, some of which may be censored.

use credint_conjugate::Lifetimes;
use credint_core::plumbing::Brief;

use crate::error::Result;
use crate::source::opened::Opened;
use crate::source::update::input::{EVENTS, TIMES};
use crate::source::update::job::{Job, Words, mean_of_next};
use crate::source::update::model::Model;
use crate::text::counted;

impl Model {
    /// Times to an event that comes at a steady rate, some of which may be censored.
    pub const EXPONENTIAL: Self =
        Self { name: "exponential", help: "The rate of failure", inputs: &[TIMES, EVENTS], update };
}

const WORDS: Words<Lifetimes> = Words {
    model: "exponential",
    parameter: "the rate",
    jeffreys: "1/rate",
    prediction: |size| mean_of_next(size, "times"),
    data: describe,
};

fn describe(data: &Lifetimes) -> String {
    let (events, time) = data.totals();
    format!("{} in time {}", counted(events, "event", "events"), Brief(time))
}

fn update(mut job: Job<'_>) -> Result<Opened> {
    let numbers = [job.data.real(TIMES), job.data.count(EVENTS).or(1.0)];
    let observed = job.observe(&numbers, |row| Lifetimes::new(row[1], row[0]))?;
    job.with_one_parameter(&WORDS, observed)
}
