//! The answers about one posterior.

use std::any::Any;
use std::fmt::{self, Debug, Formatter};

use credint_core::draws::{Diagnostics, IntervalErrors};
use credint_core::{Formula, SharedUnivariate, Summary};

use crate::error::{Error, Result};
use crate::method::Method;
use crate::part::Part;
use crate::posterior::{Body, Origin, Posterior, Role};

/// The answers about one posterior. One that it lacks is None, and its reason is among the [`failures`](Self::failures).
pub struct Row {
    pub(crate) posterior: Posterior,
    /// None where that is the posterior's own name.
    full_name: Option<Box<str>>,
    pub(crate) summary: Option<Summary>,
    pub(crate) is_continuous: bool,
    pub(crate) sampling: Option<Box<Sampling>>,
    pub(crate) answers: Answers,
}

/// The Monte Carlo error of answers from draws.
#[derive(Debug, Clone)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Sampling {
    /// R-hat, the effective sample sizes, and the errors of the mean and the median.
    pub diagnostics: Diagnostics,
    /// The error of the highest mode, unless that is the commonest of a few values.
    pub mcse_mode: Option<f64>,
    /// The errors of the intervals' ends, for each mass.
    pub errors: Vec<IntervalErrors>,
    /// The number of chains.
    pub chains: usize,
    /// The HPD's pieces come from chains that sit in different places.
    pub is_stuck: bool,
    /// A few draws are infinite, so the mean is too, or does not exist.
    pub has_infinite_draws: bool,
}

impl Sampling {
    /// The error that decides the last digit of a typical value of the posterior.
    pub fn rounding(&self) -> Option<f64> {
        self.diagnostics.mcse_median.or(self.diagnostics.mcse_mean)
    }
}

/// What one question found. Each question has a type of its own, by which its answer is looked up.
pub(crate) trait Answer: Any + Debug + Send + Sync {}

impl<T: Any + Debug + Send + Sync> Answer for T {}

/// What the questions found, and why they did not find more.
#[derive(Debug, Default)]
pub(crate) struct Answers {
    found: Vec<Box<dyn Answer>>,
    pub failures: Vec<Error>,
}

impl Answers {
    pub fn push(&mut self, answer: impl Answer) {
        self.found.push(Box::new(answer));
    }

    pub fn get<T: Answer>(&self) -> Option<&T> {
        self.found.iter().find_map(|answer| (&**answer as &dyn Any).downcast_ref())
    }

    /// The answer, or None with its failure noted.
    #[inline]
    pub fn noting<T>(&mut self, answer: Result<T>) -> Option<T> {
        answer.map_err(|error| self.failures.push(error)).ok()
    }
}

impl Row {
    #[inline]
    pub(crate) fn unanswered(posterior: Posterior) -> Self {
        let is_own = !posterior.name.is_empty() && posterior.part.is_whole();
        let full_name = (!is_own).then(|| posterior.full_name().into());
        Self {
            posterior,
            full_name,
            summary: None,
            is_continuous: true,
            sampling: None,
            answers: Answers::default(),
        }
    }

    /// Its name, which ends with its part if the run is split, as in `B (Web)`. A lone posterior is `x`.
    #[inline]
    pub fn name(&self) -> &str {
        self.full_name.as_deref().unwrap_or(&self.posterior.name)
    }

    /// Its name without its part, as questions use it.
    pub fn bare_name(&self) -> &str {
        self.posterior.bare_name()
    }

    /// Whether it is a run's only posterior, and was given no name.
    pub fn is_unnamed(&self) -> bool {
        self.posterior.is_unnamed()
    }

    /// The part that it belongs to.
    pub fn part(&self) -> &Part {
        &self.posterior.part
    }

    /// How its answers were found.
    pub fn method(&self) -> Method {
        self.posterior.method
    }

    /// Whether a comparison takes it as an arm, unlike a derived row or the sd beside a mean.
    pub fn is_arm(&self) -> bool {
        self.posterior.role == Role::Main
    }

    /// Whether single values have no probability.
    pub fn is_continuous(&self) -> bool {
        self.is_continuous
    }

    /// Its moments, modes and intervals. None for a lone mode, for draws that are not all numbers, and after a failure.
    #[inline]
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }

    /// Its highest mode, which is all that the lasso gives.
    pub fn mode(&self) -> Option<f64> {
        match self.posterior.body {
            Body::Mode(mode) => Some(mode),
            _ => self.summary()?.modes.highest,
        }
    }

    /// The Monte Carlo error of its answers, if they come from draws.
    #[inline]
    pub fn sampling(&self) -> Option<&Sampling> {
        self.sampling.as_deref()
    }

    /// Whether a failure has cost it even its summary.
    pub fn has_failed(&self) -> bool {
        self.summary.is_none() && !self.failures().is_empty()
    }

    /// Why answers are lacking.
    pub fn failures(&self) -> &[Error] {
        &self.answers.failures
    }

    /// The posterior's formula, if it has one.
    pub fn formula(&self) -> Option<Formula> {
        // A simulated transform holds the distribution from before it.
        let is_own = self.method().is_exact() || self.posterior.link.transform.is_none();
        match &self.posterior.body {
            Body::Distribution(distribution) if is_own => distribution.formula(),
            _ => None,
        }
    }

    /// The position of its prior in [`About::priors`](crate::report::About::priors).
    pub fn prior(&self) -> Option<usize> {
        self.posterior.prior
    }

    pub(crate) fn origin(&self) -> Option<&Origin> {
        self.posterior.origin.as_deref()
    }

    /// An update's data in words, if they were [kept](crate::Keep).
    pub fn data(&self) -> Option<&str> {
        self.origin()?.data.as_deref()
    }

    /// An update's likelihood, scaled to be a density, if it was [kept](crate::Keep).
    pub fn likelihood(&self) -> Option<&SharedUnivariate> {
        self.origin()?.likelihood.as_ref()
    }
}

impl Debug for Row {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Row")
            .field("name", &self.name())
            .field("method", &self.method())
            .field("summary", &self.summary)
            .field("answers", &self.answers)
            .finish_non_exhaustive()
    }
}
