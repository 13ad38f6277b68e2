//! The answers, as data for the renderers and the plots.

use credint_core::draws::{Diagnostics, IntervalErrors, Probability};
use credint_core::{Mass, SharedUnivariate, Summary};
use credint_decide::{Arm, Decision, Goal, Verdict};

use crate::error::{Error, Result};
use crate::posterior::{Body, Posterior};
use crate::question::Questions;

/// What a source says of itself.
#[derive(Default)]
pub struct About {
    /// Labelled lines, such as the model and the data.
    pub facts: Vec<(&'static str, String)>,
    /// Numbers from those lines, by their names in JSON.
    pub figures: Vec<(&'static str, f64)>,
    pub priors: Vec<PriorNote>,
    /// What a lone posterior is of, such as "the rate".
    pub subject: Option<String>,
    /// The distribution shown is a prior that the user will paste elsewhere.
    pub is_prior: bool,
    /// Sentences that follow the answers.
    pub remarks: Vec<String>,
}

pub struct PriorNote {
    /// As `--prior` reads it.
    pub written: String,
    /// As people read it.
    pub described: String,
    pub distribution: Option<SharedUnivariate>,
}

/// The answers about one posterior.
pub struct Row {
    pub posterior: Posterior,
    /// None for a lone mode, for draws that are not all numbers, and after a failure.
    pub summary: Option<Summary>,
    /// Whether single values have no probability.
    pub is_continuous: bool,
    /// One for each of the questions' events, and one for each of their losses, unless there is no posterior.
    pub probabilities: Vec<Option<Probability>>,
    pub decisions: Vec<Option<Decision>>,
    pub rope: Option<(Probability, Verdict)>,
    pub sampling: Option<Box<Sampling>>,
    /// Why answers are lacking.
    pub failures: Vec<Error>,
}

/// The Monte Carlo error of answers from draws.
pub struct Sampling {
    pub diagnostics: Diagnostics,
    /// One for each mass.
    pub errors: Vec<IntervalErrors>,
    pub chains: usize,
    /// The HPD's pieces come from chains that sit in different places.
    pub is_stuck: bool,
}

impl Row {
    #[inline]
    pub fn unanswered(posterior: Posterior) -> Self {
        Self {
            posterior,
            summary: None,
            is_continuous: true,
            probabilities: Vec::new(),
            decisions: Vec::new(),
            rope: None,
            sampling: None,
            failures: Vec::new(),
        }
    }

    /// The answer, or None with its failure noted.
    #[inline]
    pub fn noting<T>(&mut self, answer: Result<T>) -> Option<T> {
        answer.map_err(|error| self.failures.push(error)).ok()
    }

    pub fn probability(&self, event: usize) -> Option<Probability> {
        *self.probabilities.get(event)?
    }

    pub fn decision(&self, loss: usize) -> Option<Decision> {
        *self.decisions.get(loss)?
    }

    pub fn mode(&self) -> Option<f64> {
        match self.posterior.body {
            Body::Mode(mode) => Some(mode),
            _ => self.summary.as_ref()?.modes.highest,
        }
    }

    pub fn ln_bayes_factor(&self) -> Option<f64> {
        self.posterior.origin.as_ref()?.ln_bayes_factor
    }
}

pub struct Comparison {
    pub goal: Goal,
    pub baseline: String,
    /// The arms that have no posterior.
    pub left_out: Vec<String>,
    pub arms: Vec<(String, Arm)>,
    pub has_lift: bool,
}

/// The answers that involve several posteriors.
#[derive(Default)]
pub struct Relations {
    /// None where an event has no answer.
    pub events: Vec<(String, Option<Probability>)>,
    /// Why those have none.
    pub warnings: Vec<String>,
    pub comparison: Option<Comparison>,
}

pub struct Report<'a> {
    pub questions: &'a Questions,
    pub about: About,
    /// All the rows, or the first of a long stream.
    pub rows: Vec<Row>,
    pub relations: Relations,
}

pub fn verdict_name(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Inside => "inside",
        Verdict::Outside => "outside",
        Verdict::Undecided => "undecided",
    }
}

/// How often each kind of interval holds the truth.
pub struct CoverageReport {
    pub facts: Vec<(&'static str, String)>,
    pub confidence_name: &'static str,
    pub rows: Vec<CoverageRow>,
    /// Fixed truths and their shares at the first mass, if there is to be a plot.
    pub curve: Vec<(f64, [f64; 3])>,
    pub warnings: Vec<String>,
}

pub struct CoverageRow {
    /// A number or a distribution.
    pub truth: String,
    pub fixed_truth: Option<f64>,
    pub is_prior: bool,
    pub mass: Mass,
    /// Of the equal-tailed interval, the HPD and the confidence interval.
    pub shares: [f64; 3],
    pub errors: Option<[f64; 3]>,
}
