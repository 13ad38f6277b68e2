//! The result of a comparison, and how it is shown.

use credint_decide::{Arm, Goal};

use crate::part::Part;
use crate::report::{Appendix, Cell, Column, Entry, Nesting, Report, Section, Span};

const KEY: &str = "comparison";
/// With more parts than this, the table speaks for itself.
const MOST_PARTS_TOLD: usize = 8;

/// The arms of one part, compared.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Comparison {
    /// Where they were compared.
    pub part: Part,
    /// The position of the baseline among the arms, unless this part lacks it.
    pub baseline: Option<usize>,
    /// Those that have a posterior.
    pub arms: Vec<ComparedArm>,
}

/// One arm of a [`Comparison`].
#[derive(Debug, Clone)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ComparedArm {
    /// The name of its row.
    pub name: String,
    /// Its chance of being best, and the expected loss of choosing it.
    pub standing: Arm,
    /// The name of the row with its difference from the baseline.
    pub difference: Option<String>,
    /// The name of the row with that difference as a share of the baseline, if both are positive.
    pub lift: Option<String>,
}

impl Report {
    /// What [`Ask::compare`](crate::Ask::compare) found, in each part that has two arms or more.
    pub fn comparisons(&self) -> &[Comparison] {
        self.answers.get::<Vec<Comparison>>().map_or(&[], Vec::as_slice)
    }
}

impl Comparison {
    /// The arm that is likeliest to be best; the first of any that tie.
    pub fn leader(&self) -> &ComparedArm {
        let chance = |arm: &ComparedArm| arm.standing.p_best.value;
        self.arms.iter().fold(&self.arms[0], |best, arm| if chance(arm) > chance(best) { arm } else { best })
    }

    fn verdict(&self, best: &str) -> Vec<Span> {
        let ComparedArm { name, standing, .. } = self.leader();
        vec![
            Span::Words(format!("{name} is the {best} with probability ")),
            Span::Figure(p_best(standing)),
            Span::Words(format!(". Choosing {name} is expected to cost ")),
            Span::Figure(expected_loss(standing)),
            Span::Words(" against the best arm.".into()),
        ]
    }

    /// What the derived rows are, by the example of the first.
    fn key_to_rows(&self) -> Option<Span> {
        let base = &self.arms[self.baseline?].name;
        let arm = self.arms.iter().find(|arm| arm.difference.is_some())?;
        let lift = arm.lift.as_ref().map(|lift| format!(", and {lift} is that as a share of {base}"));
        let difference = arm.difference.as_ref()?;
        Some(Span::Words(format!(
            " The row {difference} is {} minus {base}{}.",
            arm.name,
            lift.unwrap_or_default()
        )))
    }
}

fn p_best(standing: &Arm) -> Cell<'static> {
    Cell::Probability(standing.p_best)
}

fn expected_loss(standing: &Arm) -> Cell<'static> {
    Cell::Estimate { value: standing.expected_loss, error: standing.loss_error }
}

/// In a flat table, each arm's row has its standing.
pub(super) fn section() -> Section {
    let column = |key, cell: fn(&Arm) -> Cell<'static>| {
        Column::new(key, move |row| row.posterior.standing.as_deref().map(cell))
    };
    let columns = vec![column("p_best", p_best), column("expected_loss", expected_loss)];
    Section { key: KEY, nesting: Nesting::Omitted, columns }
}

pub(super) fn appendix(comparisons: &[Comparison], goal: Goal) -> Appendix {
    let best = if goal == Goal::Highest { "highest" } else { "lowest" };
    let entries = comparisons.iter().flat_map(|comparison| {
        comparison.arms.iter().map(|arm| Entry {
            subject: arm.name.clone(),
            label: arm.name.clone(),
            part: comparison.part.clone(),
            cells: vec![Some(p_best(&arm.standing)), Some(expected_loss(&arm.standing))],
        })
    });
    let told = if comparisons.len() <= MOST_PARTS_TOLD { comparisons } else { &[] };
    let mut remarks: Vec<Vec<Span>> = told.iter().map(|comparison| comparison.verdict(best)).collect();
    if let Some(last) = remarks.last_mut() {
        last.extend(comparisons.iter().find_map(Comparison::key_to_rows));
    }
    Appendix {
        key: KEY,
        subject_key: "name",
        keys: vec!["p_best", "expected_loss"],
        header: vec!["arm".into(), format!("P(it is the {best})"), "expected loss of choosing it".into()],
        entries: entries.collect(),
        remarks,
    }
}
