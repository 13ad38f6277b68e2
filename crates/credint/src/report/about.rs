//! What a source says of itself.

use credint_core::SharedUnivariate;

use crate::message::Message;

/// Where a report's posteriors come from.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct About {
    /// Labelled lines, such as the model and the data.
    pub facts: Vec<Fact>,
    /// Numbers from those lines, each with a name in snake case.
    pub figures: Vec<(&'static str, f64)>,
    /// The priors, to which [`Row::prior`](crate::Row::prior) points.
    pub priors: Vec<PriorNote>,
    /// What a lone posterior is of, such as "the rate".
    pub subject: Option<String>,
    /// The distribution shown is a prior.
    pub is_prior: bool,
    /// Each row with a prior of its own has a Bayes factor.
    pub has_bayes_factors: bool,
    /// Sentences that follow the answers.
    pub remarks: Vec<Message>,
}

/// One labelled line about a source.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fact {
    /// One capitalised word.
    pub label: &'static str,
    /// The rest of the line.
    pub text: String,
}

impl Fact {
    /// The line with this label and text.
    pub fn new(label: &'static str, text: impl Into<String>) -> Self {
        Self { label, text: text.into() }
    }
}

/// A prior, as a report shows it.
#[derive(Debug, Clone)]
pub struct PriorNote {
    /// In the grammar.
    pub written: String,
    /// As people read it.
    pub described: String,
    /// None if it is improper, or not of one number.
    pub distribution: Option<SharedUnivariate>,
}

impl About {
    pub(crate) fn state(&mut self, label: &'static str, text: impl Into<String>) {
        self.facts.push(Fact::new(label, text));
    }

    /// Lists a prior, and returns its position.
    pub(crate) fn add_prior(&mut self, note: PriorNote) -> usize {
        self.priors.push(note);
        self.priors.len() - 1
    }
}

impl PriorNote {
    pub(crate) fn named(written: impl Into<String>, described: impl Into<String>) -> Self {
        Self { written: written.into(), described: described.into(), distribution: None }
    }

    /// `origin` says where the distribution came from, if the user did not write it.
    pub(crate) fn of(distribution: SharedUnivariate, origin: Option<&str>) -> Self {
        let described = match origin {
            Some(origin) => format!("{distribution:#} ({origin})"),
            None => format!("{distribution:#}"),
        };
        Self { written: distribution.to_string(), described, distribution: Some(distribution) }
    }
}
