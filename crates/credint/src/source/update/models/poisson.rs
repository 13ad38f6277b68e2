//! Counts of events that come at a steady rate.

use credint_conjugate::{CountModel, Counts};
use credint_core::plumbing::Brief;

use crate::error::Result;
use crate::source::opened::Opened;
use crate::source::update::input::{COUNTS, EXPOSURE};
use crate::source::update::job::{Job, Words};
use crate::source::update::model::Model;
use crate::text::counted;

impl Model {
    /// Counts of events that come at a steady rate.
    pub const POISSON: Self =
        Self { name: "poisson", help: "The rate of events", inputs: &[COUNTS, EXPOSURE], update };
}

pub(crate) const WORDS: Words<Counts> = Words {
    model: "Poisson",
    parameter: "the rate",
    jeffreys: "1/sqrt(rate)",
    prediction: |size| format!("the count over the next exposure of {size}"),
    data: describe,
};

fn describe(data: &Counts) -> String {
    let (events, exposure) = data.totals();
    format!("{} in exposure {}", counted(events, "event", "events"), Brief(exposure))
}

fn update(mut job: Job<'_>) -> Result<Opened> {
    let numbers = [job.data.count(COUNTS), job.data.real(EXPOSURE).or(1.0)];
    let observed = job.observe(&numbers, |row| Counts::from_count(row[0], row[1]))?;
    job.with_pooling(&WORDS, observed)
}
