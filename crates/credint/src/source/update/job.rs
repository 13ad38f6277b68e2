//! Running every prior on every group.

use std::sync::{Arc, Mutex};

use credint_conjugate::Statistic;
use credint_core::plumbing::Brief;

use super::data::{Data, Number};
use super::groups::{Group, Observed};
use super::observe::{Build, observe};
use crate::ask::Keep;
use crate::error::Result;
use crate::exec::batch::{self, Emit};
use crate::exec::{Exec, lock};
use crate::posterior::Posterior;
use crate::prior::Prior;
use crate::report::{About, Fact};
use crate::source::opened::Opened;
use crate::warning::{Warning, Worst};

/// Emits a group's posteriors under one prior. Each is named by its parameter, if there are several.
///
/// A group that has no posterior is emitted as missing, so any error is that of `emit`.
pub(super) type Updater<S> = Box<dyn Fn(&Group<S>, Emit<'_, Posterior>) -> Result<()> + Send + Sync>;

/// How a model is spoken of.
pub(crate) struct Words<S> {
    pub model: &'static str,
    pub parameter: &'static str,
    /// Jeffreys' prior, where it is improper.
    pub jeffreys: &'static str,
    /// What a prediction of this size is of.
    pub prediction: fn(Brief) -> String,
    pub data: fn(&S) -> String,
}

/// The prediction of a model whose observations are these `things`.
pub(super) fn mean_of_next(size: Brief, things: &str) -> String {
    if size.0 == 1.0 { "the next value".into() } else { format!("the mean of the next {size} {things}") }
}

/// What is wanted of each group.
#[derive(Clone, Copy)]
pub(crate) struct Wants {
    pub predict: Option<f64>,
    /// The point null of a Bayes factor.
    pub null: Option<f64>,
    pub keep: Keep,
}

/// An update on its way through a model.
pub(crate) struct Job<'a> {
    pub data: Data,
    /// At least one, and no two alike.
    pub priors: Vec<Prior>,
    pub wants: Wants,
    pub exec: &'a Exec,
    pub about: About,
    pub warnings: Vec<Warning>,
}

impl Job<'_> {
    pub(super) fn observe<S: Statistic>(
        &mut self,
        numbers: &[Number],
        build: impl Build<S>,
    ) -> Result<Observed<S>> {
        observe(&mut self.data, numbers, build, self.exec)
    }

    /// Puts the model's facts before any that have been stated.
    fn describe<S>(&mut self, words: &Words<S>, file: Option<String>) {
        let prediction = self.wants.predict.map(|size| (words.prediction)(Brief(size)));
        let null = self.wants.null.map(|null| {
            format!("{} is exactly {}; a BF10 above 1 is evidence against that", words.parameter, Brief(null))
        });
        let facts = [
            ("Model", Some(words.model.into())),
            ("File", file),
            ("Predicts", prediction.clone()),
            ("Null", null),
        ];
        let facts = facts.into_iter().filter_map(|(label, text)| Some(Fact::new(label, text?)));
        self.about.facts.splice(0..0, facts);
        self.about.subject = Some(prediction.unwrap_or_else(|| words.parameter.into()));
        self.about.has_bayes_factors = self.wants.null.is_some();
    }

    /// There is one updater for each prior.
    pub(super) fn finish<S: Statistic>(
        mut self,
        words: &Words<S>,
        observed: Observed<S>,
        updaters: Vec<Updater<S>>,
    ) -> Opened {
        self.describe(words, observed.fact);
        let splits_by_prior = self.priors.len() > 1;
        let runner = Arc::new(Runner {
            prior_names: self
                .priors
                .iter()
                .filter(|_| splits_by_prior)
                .map(|prior| prior.to_string().into())
                .collect(),
            describe: self.wants.keep.data.then_some(words.data),
            overdispersed: Mutex::default(),
            updaters,
        });
        let count = observed.count.map(|groups| groups * runner.updaters.len());
        let (of_reading, of_priors) = (observed.warnings, self.warnings);
        let model = words.model;
        let for_warnings = runner.clone();
        let warnings = move || {
            let groups = lock(&for_warnings.overdispersed).clone();
            let of_groups = groups.into_warning(|groups| Warning::Overdispersed { model, groups });
            Ok(of_reading()?.into_iter().chain(of_priors.clone()).chain(of_groups).collect())
        };
        let posteriors = batch::expand(observed.groups, move |group, emit| runner.run(&group, emit));
        Opened { about: self.about, posteriors, count, warnings: Box::new(warnings) }
    }
}

/// What the threads share.
struct Runner<S> {
    updaters: Vec<Updater<S>>,
    /// Empty if there is only one prior.
    prior_names: Vec<Arc<str>>,
    describe: Option<fn(&S) -> String>,
    overdispersed: Mutex<Worst>,
}

impl<S: Statistic> Runner<S> {
    #[inline]
    fn run(&self, group: &Group<S>, emit: Emit<'_, Posterior>) -> Result<()> {
        if let Some(ratio) = group.data.overdispersion() {
            let name = group.part.qualify(if group.name.is_empty() { "the data" } else { &group.name });
            lock(&self.overdispersed).note_figure(&name, ratio, ratio);
        }
        for (prior, updater) in self.updaters.iter().enumerate() {
            // Of a group's several parameters, only the first shows the data.
            let mut data = self.describe.map(|describe| describe(&group.data));
            updater(group, &mut |mut posterior| {
                posterior.name = joined(&group.name, posterior.name);
                posterior.part = group.part.under_prior(self.prior_names.get(prior));
                posterior.link.stream = posterior.link.stream.under_prior(prior, self.updaters.len());
                if data.is_some() {
                    posterior.origin.get_or_insert_default().data = data.take();
                }
                emit(posterior)
            })?;
        }
        Ok(())
    }
}

#[inline]
fn joined(group: &str, parameter: String) -> String {
    match (group, parameter.as_str()) {
        ("", _) => parameter,
        (_, "") => group.into(),
        (_, parameter) => [group, parameter].join("."),
    }
}
