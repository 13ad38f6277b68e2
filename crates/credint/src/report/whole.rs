//! The whole answer to a request.

use std::sync::Arc;

use credint_core::{Mass, SharedUnivariate};

use super::about::About;
use super::layout::{Appendix, Section};
use super::row::{Answers, Row};
use crate::error::Result;
use crate::grammar::distribution::Distribution;
use crate::grammar::expression::Transform;
use crate::names::{self, suggestion};
use crate::refuse;
use crate::simulation::Simulation;
use crate::text::excerpt;
use crate::warning::Warning;

/// The answer to a request: a [`Row`] for each posterior, and what was asked across them.
///
/// ```
/// # use credint::{Ask, Exec, Formulas};
/// let report = credint::run(Formulas::parse(["A=beta(9, 5)"])?, &Ask::default(), &Exec::default())?;
/// let row = report.row("A")?;
/// assert_eq!(row.summary().unwrap().mean, Some(9.0 / 14.0));
/// assert!((report.distribution(row)?.sf(0.5) - 0.866_577_148_437_5).abs() < 1e-14);
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Report {
    /// Where the posteriors come from.
    pub about: About,
    /// The mass of each of a row's intervals.
    pub masses: Vec<Mass>,
    /// The function that each of the source's posteriors was replaced with.
    pub transform: Option<Transform>,
    /// How anything without an exact answer was simulated.
    pub simulation: Simulation,
    /// All the rows, or from [`start`](crate::start) only the first.
    pub rows: Vec<Row>,
    /// The columns that the questions add to every row.
    pub sections: Vec<Section>,
    /// The tables of what was asked across rows.
    pub appendices: Vec<Appendix>,
    /// The doubts about it. From [`start`](crate::start) there are none yet.
    pub warnings: Vec<Warning>,
    pub(crate) answers: Answers,
}

impl Report {
    /// The row of this name, whatever its letter case. Fails unless there is exactly one.
    pub fn row(&self, name: &str) -> Result<&Row> {
        let known = self.rows.iter().map(Row::name);
        match names::find(name, known.clone()) {
            Ok(position) => Ok(&self.rows[position]),
            Err(names::Miss::Ambiguous(..)) => {
                refuse!(UnknownName, "several rows are named `{}`", excerpt(name))
            }
            Err(names::Miss::Unknown) => {
                refuse!(UnknownName, "there is no row `{}`; {}", excerpt(name), suggestion(name, known))
            }
        }
    }

    /// The posterior behind a row: exact if its answers are, and otherwise the draws that they came from.
    ///
    /// Fails for a row that has none.
    pub fn distribution(&self, row: &Row) -> Result<Distribution> {
        let inner = match row.posterior.exact() {
            Some(exact) => exact.clone(),
            None => {
                let sampled = self.simulation.alone(&row.posterior)?;
                let Some(draws) = sampled.distribution(&sampled.values()?) else {
                    refuse!(Data, "some draws of `{}` are NaN or infinite", excerpt(row.name()));
                };
                Arc::new(draws) as SharedUnivariate
            }
        };
        Ok(Distribution { inner, method: row.method() })
    }

    /// What a row's posterior is of before any transform, such as "the rate" or `B`. None if nothing says.
    pub fn subject<'a>(&'a self, row: &'a Row) -> Option<&'a str> {
        if row.is_unnamed() { self.about.subject.as_deref() } else { Some(row.name()) }
    }
}
