//! Each posterior against a range of practical equivalence.

use credint_core::draws::Probability;
use credint_core::plumbing::Brief;
use credint_core::{Interval, Region};
use credint_decide::{Verdict, rope, rope_of_angle};

use super::event::probability_of;
use super::kinds::{Context, OfEach, Subject};
use crate::error::{Result, Within};
use crate::grammar::event::within;
use crate::report::{Answers, Cell, Column, Nesting, Row, Section};
use crate::setting::ROPE;

struct Rope(Interval);

/// Where a posterior stands against a range of practical equivalence.
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Equivalence {
    /// The share of the posterior in the range.
    pub probability: Probability,
    /// Where the HPD of the first mass lies.
    pub verdict: Verdict,
}

pub(super) fn asked(context: &Context<'_>) -> Option<Box<dyn OfEach>> {
    context.ask.rope.map(|range| Box::new(Rope(range)) as _)
}

impl Rope {
    fn standing(&self, subject: &Subject<'_>, hpd: &Region) -> Result<Equivalence> {
        let standing = match subject.angles() {
            Some(angles) => rope_of_angle(angles, hpd, self.0)?,
            None => rope(subject.distribution, hpd, self.0)?,
        };
        // Counting draws gives the Monte Carlo error too.
        let probability = match subject.drawn {
            Some(_) => probability_of(&within(self.0), subject)?,
            None => standing.probability.into(),
        };
        Ok(Equivalence { probability, verdict: standing.verdict })
    }
}

impl OfEach for Rope {
    fn sections(&self) -> Vec<Section> {
        let label = format!("P(in ROPE [{}, {}])", Brief(self.0.lower()), Brief(self.0.upper()));
        let columns = vec![
            Column::new("p", |row| Some(Cell::Probability(row.rope()?.probability))).labelled(label),
            Column::new("verdict", |row| Some(Cell::Text(name(row.rope()?.verdict)))).labelled("HPD vs ROPE"),
        ];
        vec![Section { key: "rope", nesting: Nesting::Keyed, columns }]
    }

    fn answer(&self, subject: &Subject<'_>, answers: &mut Answers) {
        let Some(summary) = subject.summary else { return };
        if let Some(standing) = answers.noting(self.standing(subject, &summary.intervals[0].hpd).within(ROPE))
        {
            answers.push(standing);
        }
    }
}

fn name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Inside => "inside",
        Verdict::Outside => "outside",
        Verdict::Undecided => "undecided",
    }
}

impl Row {
    /// Where it stands against [`Ask::rope`](crate::Ask::rope).
    pub fn rope(&self) -> Option<Equivalence> {
        self.answers.get().copied()
    }
}
