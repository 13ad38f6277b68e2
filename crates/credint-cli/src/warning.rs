//! Warnings about rows: one line for each kind, however many rows have it.

use credint_core::plumbing::Brief;

use crate::error::excerpt;
use crate::posterior::{Body, Method};
use crate::render::counted;
use crate::report::{Comparison, Row};

const MOST_RHAT: f64 = 1.01;
const LEAST_ESS_PER_CHAIN: f64 = 100.0;
const NAMED: usize = 3;
/// The most reasons for lacking answers that get a warning each. Any further ones share one.
const MOST_REASONS: usize = 8;
const OTHER_REASONS: &str = "there are other reasons, which a run on one such row gives";

/// How many rows have a fault, and those that have it worst.
#[derive(Default)]
pub struct Worst {
    count: usize,
    /// Severity and description, the most severe first.
    named: Vec<(f64, String)>,
}

impl Worst {
    pub fn note(&mut self, severity: f64, name: &str, figure: Option<f64>) {
        let figure = figure.map_or(String::new(), |figure| format!(" ({:.4})", Brief(figure)));
        self.merge(Self { count: 1, named: vec![(severity, excerpt(name) + &figure)] });
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.named.extend(other.named);
        self.named.sort_by(|a, b| b.0.total_cmp(&a.0).then_with(|| a.1.cmp(&b.1)));
        self.named.truncate(NAMED);
    }

    /// The names, if there are any.
    pub fn names(&self) -> Option<String> {
        let named = self.named.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(", ");
        match self.count {
            0 => None,
            1..=NAMED => Some(named),
            count => Some(format!("{named} and {}", counted((count - NAMED) as f64, "other", "others"))),
        }
    }
}

/// The faults of a run's rows.
#[derive(Default)]
pub struct Concerns {
    /// The rows that lack an answer, by the reason.
    unanswered: indexmap::IndexMap<String, Worst>,
    not_compared: Worst,
    not_finite: Worst,
    rhat: Worst,
    ess: Worst,
    stuck: Worst,
}

impl Concerns {
    #[inline]
    pub fn note(&mut self, row: &Row) {
        let name = &row.posterior.name;
        for failure in &row.failures {
            self.lacking(failure.message()).note(0.0, name, None);
        }
        match &row.sampling {
            None if row.summary.is_none()
                && row.failures.is_empty()
                && !matches!(row.posterior.body, Body::Mode(_)) =>
            {
                self.not_finite.note(0.0, name, None);
            }
            Some(sampling) if row.posterior.method == Method::Draws => {
                let diagnostics = sampling.diagnostics;
                if let Some(rhat) = diagnostics.rhat.filter(|&rhat| rhat > MOST_RHAT) {
                    self.rhat.note(rhat, name, Some(rhat));
                }
                let least =
                    [diagnostics.ess_bulk, diagnostics.ess_tail].into_iter().flatten().reduce(f64::min);
                if let Some(ess) = least.filter(|&ess| ess < LEAST_ESS_PER_CHAIN * sampling.chains as f64) {
                    self.ess.note(-ess, name, Some(ess.floor()));
                }
                if sampling.is_stuck {
                    self.stuck.note(0.0, name, None);
                }
            }
            _ => {}
        }
    }

    pub fn note_comparison(&mut self, comparison: &Comparison) {
        comparison.left_out.iter().for_each(|name| self.not_compared.note(0.0, name, None));
    }

    fn lacking(&mut self, reason: &str) -> &mut Worst {
        let has_room = self.unanswered.len() < MOST_REASONS || self.unanswered.contains_key(reason);
        self.unanswered.entry(if has_room { reason } else { OTHER_REASONS }.into()).or_default()
    }

    pub fn merge(&mut self, other: Self) {
        for (reason, rows) in other.unanswered {
            self.lacking(&reason).merge(rows);
        }
        self.not_finite.merge(other.not_finite);
        self.rhat.merge(other.rhat);
        self.ess.merge(other.ess);
        self.stuck.merge(other.stuck);
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let unanswered =
            self.unanswered.iter().map(|(reason, rows)| (rows, "no answer for", reason.as_str()));
        let kinds = [
            (
                &self.not_compared,
                "--compare leaves out",
                "the chances of being best are among the other arms",
            ),
            (&self.not_finite, "NaN or infinity among the draws of", "there is no summary of those"),
            (&self.rhat, "R-hat is above 1.01 for", "the chains have not mixed, so run them longer"),
            (
                &self.ess,
                "the effective sample size is below 100 a chain for",
                "the intervals are rough, so draw more",
            ),
            (
                &self.stuck,
                "chains are stuck in different places for",
                "the HPD's pieces and their masses come from that",
            ),
        ];
        unanswered
            .chain(kinds)
            .filter_map(|(worst, what, advice)| Some(format!("{what} {}: {advice}", worst.names()?)))
    }
}
