//! What a user should know about an answer that was still given.

use std::fmt::{self, Display, Formatter};

use credint_core::plumbing::Brief;

use crate::message::{Message, Setting};
use crate::setting::{BASELINE, CIRCULAR, COMPARE, LOG_WEIGHTS, PRIOR, ROWS, WEIGHTS};
use crate::text::{counted, excerpt};

/// Above this R-hat, chains have not mixed (Vehtari and others, 2021).
pub(crate) const MOST_RHAT: f64 = 1.01;
/// Below this effective sample size for each chain, R-hat and the errors are themselves unsure (the same source).
pub(crate) const LEAST_ESS_PER_CHAIN: f64 = 100.0;
/// The most rows or parts that a warning names.
const MOST_NAMED: usize = 3;

/// A doubt about a report. It prints as the cause and what to try.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// Rows with a missing cell were left out.
    SkippedRows {
        /// How many.
        count: u64,
        /// Where the first is.
        first: String,
    },
    /// The reader of a file left something out, or found it unfinished.
    Reading(Message),
    /// Two labels are kept apart though they are nearly the same.
    LookAlike(String, String),
    /// This predictor has levels, since its numbers are stored as text.
    NumbersAsText(String),
    /// Groups' rows vary more than the model allows. Each figure is the ratio of the variances.
    Overdispersed {
        /// The model's name.
        model: &'static str,
        /// The groups.
        groups: Worst,
    },
    /// This share of a prior lies outside the parameter's range.
    PriorCutOff(f64),
    /// The groups of these parts hardly determine an empirical prior. A run with one part names none.
    WeakEmpiricalPrior(Worst),
    /// The groups of these parts differ no more than chance. A run with one part names none.
    CompletePooling(Worst),
    /// Some of a sampler's draws diverged.
    Divergences {
        /// How many did.
        count: usize,
        /// How many draws there are.
        total: usize,
    },
    /// A variable that is taken for an angle in radians reaches this far.
    MaybeDegrees(String, f64),
    /// Rows, events or parts lack an answer.
    Unanswered {
        /// Which.
        what: Worst,
        /// Why.
        reason: Message,
    },
    /// These arms have no posterior, and are not compared.
    NotCompared(Worst),
    /// These parts lack the baseline, so their arms have no differences from it.
    NoBaseline(Worst),
    /// These parts lack the run's first arm, so each has its own first arm as the baseline.
    OtherBaseline(Worst),
    /// These rows of a stream are simulated, though none of its first rows was.
    SimulatedLate(Worst),
    /// These variables have a draw that is NaN, or many that are infinite.
    NotFinite(Worst),
    /// These variables have a few infinite draws.
    InfiniteDraws(Worst),
    /// A column is named like weights, and is not used as such.
    UnusedWeights {
        /// Its name.
        name: String,
        /// What would take it as weights, or as their logs.
        setting: Setting,
    },
    /// Rows in the order of their likelihood have neither weights nor repeats.
    Unweighted,
    /// The weights of an uneven grid could be heights or masses.
    UnevenGrid {
        /// They are taken for masses.
        takes_masses: bool,
    },
    /// A grid has hardly any points on its peak.
    CoarseGrid,
    /// These variables have a high R-hat.
    Unmixed(Worst),
    /// These variables have a small effective sample size.
    FewEffectiveDraws(Worst),
    /// These variables' regions are split only because their chains sit in different places.
    StuckChains(Worst),
}

impl Warning {
    /// The cause and what to try.
    pub fn message(&self) -> Message {
        let in_parts = |parts: &Worst| if parts.is_empty() { String::new() } else { format!("in {parts}, ") };
        Message::new(match self {
            Self::SkippedRows { count, first } => {
                format!(
                    "skipped {} with a missing cell, first at {first}",
                    counted(*count as f64, "row", "rows")
                )
            }
            Self::Reading(message) => return message.clone(),
            Self::LookAlike(a, b) => format!(
                "`{}` and `{}` differ only in letter case or punctuation, and are kept apart",
                excerpt(a),
                excerpt(b)
            ),
            Self::NumbersAsText(name) => format!(
                "`{0}` is stored as text, so each of its numbers is a level; I({0}) makes them numbers, and factor({0}) levels",
                excerpt(name)
            ),
            Self::Overdispersed { model, groups } => format!(
                "the rows vary more than a {model} model allows, by a factor in variance, for {groups}: \
                 the intervals are too narrow, so model the mean with `update normal`"
            ),
            Self::PriorCutOff(share) => format!(
                "{:.3}% of the prior lies outside the parameter's range, and is cut off; truncate(…) says so",
                Brief(100.0 * share)
            ),
            Self::WeakEmpiricalPrior(parts) => format!(
                "{}the groups determine the fitted prior only weakly, so the intervals are too narrow; \
                 use {PRIOR} hierarchical",
                in_parts(parts)
            ),
            Self::CompletePooling(parts) => format!(
                "{}the groups differ no more than chance, so the fit is complete pooling and all get one posterior; \
                 {PRIOR} hierarchical keeps the doubt",
                in_parts(parts)
            ),
            Self::Divergences { count, total } => format!(
                "{} of {total} diverged: the sampler may have missed part of the posterior",
                counted(*count as f64, "draw", "draws")
            ),
            Self::MaybeDegrees(name, largest) => format!(
                "{CIRCULAR} takes radians, but `{}` reaches {:.4}; if it is in degrees, multiply the column by pi/180",
                excerpt(name),
                Brief(*largest)
            ),
            Self::Unanswered { what, reason } => format!("no answer for {what}: {}", reason.unspelled()),
            Self::NotCompared(arms) => {
                format!("{COMPARE} leaves out {arms}: the chances of being best are among the other arms")
            }
            Self::NoBaseline(parts) => {
                format!("the baseline has no posterior in {parts}: the arms there have no difference or lift")
            }
            Self::OtherBaseline(parts) => format!(
                "the first arm has no posterior in {parts}, so another is the baseline there; {BASELINE} names one for all"
            ),
            Self::SimulatedLate(names) => {
                format!("unlike the first rows, {names} had to be simulated, and have Monte Carlo error")
            }
            Self::NotFinite(names) => {
                format!("NaN or infinity among the draws of {names}: there is no summary of those")
            }
            Self::InfiniteDraws(names) => {
                format!(
                    "a few draws of {names} are infinite: the mean and sd are lost, but the median and intervals stand"
                )
            }
            Self::UnusedWeights { name, setting } => format!(
                "`{}` is taken for a variable; if it holds the draws' weights, give it to {setting}",
                excerpt(name)
            ),
            Self::Unweighted => format!(
                "the rows are in the order of their likelihood; unless they are of equal weight, give {WEIGHTS} or {LOG_WEIGHTS}"
            ),
            Self::UnevenGrid { takes_masses: true } => {
                format!(
                    "the points are unevenly spaced, and their weights are taken for masses; if they are heights, give {ROWS} grid"
                )
            }
            Self::UnevenGrid { takes_masses: false } => format!(
                "the points are unevenly spaced, and their weights are taken for heights; if they are masses, give {ROWS} independent"
            ),
            Self::CoarseGrid => {
                "only a few points of the grid lie on its peak, so the answers are rough; use a finer one"
                    .into()
            }
            Self::Unmixed(names) => {
                format!(
                    "R-hat is above {MOST_RHAT} for {names}: the chains have not mixed, so run them longer"
                )
            }
            Self::FewEffectiveDraws(names) => format!(
                "the effective sample size is below {LEAST_ESS_PER_CHAIN} a chain for {names}: \
                 the intervals are rough, so draw more"
            ),
            Self::StuckChains(names) => format!(
                "chains are stuck in different places for {names}: the HPD's pieces and their masses come from that"
            ),
        })
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.message().fmt(f)
    }
}

/// How many rows or parts have a fault, and the few that have it worst. So one warning serves a million rows.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Worst {
    count: usize,
    /// The most severe first.
    named: Vec<Case>,
}

#[derive(Debug, Clone, PartialEq)]
struct Case {
    name: String,
    severity: f64,
    figure: Option<f64>,
}

impl Worst {
    /// How many have the fault.
    pub fn count(&self) -> usize {
        self.count
    }

    /// The names of the worst, with the figure that shows the fault if there is one.
    pub fn named(&self) -> impl Iterator<Item = (&str, Option<f64>)> {
        self.named.iter().map(|case| (case.name.as_str(), case.figure))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub(crate) fn note(&mut self, name: &str) {
        self.merge(Self { count: 1, named: vec![Case { name: name.into(), severity: 0.0, figure: None }] });
    }

    pub(crate) fn note_figure(&mut self, name: &str, figure: f64, severity: f64) {
        self.merge(Self {
            count: 1,
            named: vec![Case { name: name.into(), severity, figure: Some(figure) }],
        });
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.named.extend(other.named);
        // Ties go by name, so that the order in which threads finish does not show.
        self.named.sort_by(|a, b| b.severity.total_cmp(&a.severity).then_with(|| a.name.cmp(&b.name)));
        self.named.truncate(MOST_NAMED);
    }

    /// The warning about these, unless there are none.
    pub(crate) fn into_warning(self, warning: impl FnOnce(Self) -> Warning) -> Option<Warning> {
        (!self.is_empty()).then(|| warning(self))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Worst {
    fn from_iter<I: IntoIterator<Item = S>>(names: I) -> Self {
        let mut worst = Self::default();
        for name in names {
            worst.note(name.as_ref());
        }
        worst
    }
}

impl Display for Worst {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (i, (name, figure)) in self.named().enumerate() {
            write!(f, "{}{}", if i == 0 { "" } else { ", " }, excerpt(name))?;
            if let Some(figure) = figure {
                write!(f, " ({:.4})", Brief(figure))?;
            }
        }
        match self.count - self.named.len() {
            0 => Ok(()),
            others => write!(f, " and {}", counted(others as f64, "other", "others")),
        }
    }
}

/// The rows, events or parts that lack an answer, by the reason.
#[derive(Default)]
pub(crate) struct Gaps(indexmap::IndexMap<Message, Worst>);

impl Gaps {
    /// The most reasons that get a warning each. Any further ones share one.
    const MOST_REASONS: usize = 8;

    fn with_reason(&mut self, reason: &Message) -> &mut Worst {
        let has_room = self.0.len() < Self::MOST_REASONS || self.0.contains_key(reason);
        let other = || Message::new("there are other reasons, which a run on one such row gives");
        self.0.entry(if has_room { reason.clone() } else { other() }).or_default()
    }

    pub fn note(&mut self, name: &str, reason: &Message) {
        self.with_reason(reason).note(name);
    }

    pub fn merge(&mut self, other: Self) {
        for (reason, what) in other.0 {
            self.with_reason(&reason).merge(what);
        }
    }

    pub fn warnings(self) -> impl Iterator<Item = Warning> {
        self.0.into_iter().map(|(reason, what)| Warning::Unanswered { what, reason })
    }
}
