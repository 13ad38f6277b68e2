//! Values that lie evenly between zero and an unknown bound.

use credint_conjugate::Maximum;
use credint_core::plumbing::Brief;

use crate::error::Result;
use crate::source::opened::Opened;
use crate::source::update::input::VALUES;
use crate::source::update::job::{Job, Words, mean_of_next};
use crate::source::update::model::Model;
use crate::text::counted;

impl Model {
    /// Values that lie evenly between zero and an unknown bound.
    pub const UNIFORM: Self = Self { name: "uniform", help: "The upper bound", inputs: &[VALUES], update };
}

const WORDS: Words<Maximum> = Words {
    model: "uniform from zero",
    parameter: "the upper bound",
    jeffreys: "1/bound",
    prediction: |size| mean_of_next(size, "values"),
    data: describe,
};

fn describe(data: &Maximum) -> String {
    let (count, largest) = data.totals();
    format!("{}, largest {}", counted(count, "value", "values"), Brief(largest))
}

fn update(mut job: Job<'_>) -> Result<Opened> {
    let observed = job.observe(&[job.data.real(VALUES)], |row| Maximum::one(row[0]))?;
    job.with_one_parameter(&WORDS, observed)
}
