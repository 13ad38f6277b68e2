//! Distributions as text that reads back.

use credint_core::Formula;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Precision {
    Full,
    Readable,
}

pub fn formula_text(formula: &Formula, precision: Precision) -> String {
    if precision == Precision::Full { format!("{formula}") } else { format!("{formula:#}") }
}
