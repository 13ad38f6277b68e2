//! From groups and priors to posteriors.

use std::sync::{Arc, Mutex};

use credint_conjugate::{Blend, Conjugate, Model, Multivariate, Statistic};
use credint_core::SharedUnivariate;
use credint_core::plumbing::Brief;

use super::Words;
use super::observe::{Group, Observed};
use crate::args::{self, Format};
use crate::batch::{self, Emit};
use crate::error::{Error, Result, refuse};
use crate::parallel::lock;
use crate::posterior::{Body, Method, Origin, Posterior, Role, SharedJoint};
use crate::question::Questions;
use crate::report::{About, PriorNote};
use crate::source::Source;
use crate::source::priors::{Chosen, Keyword, cannot_pool, choose};
use crate::syntax::option_number;
use crate::warning::Worst;

/// Emits a group's posteriors under one prior. Each is named by its part, if there are several.
///
/// A group that has no posterior is emitted as missing, so any error is that of `emit`.
pub type Updater<S> = Box<dyn Fn(&Group<S>, Emit<'_, Posterior>) -> Result<()> + Send + Sync>;

/// What the options ask of each update.
#[derive(Clone, Copy)]
pub struct Wants {
    pub predict: Option<f64>,
    pub null: Option<f64>,
    pub likelihood: bool,
    /// Some question combines posteriors, so their dependence matters.
    pub joint: bool,
}

/// The parameters of a model that has several.
pub struct Parts<P> {
    pub names: Vec<String>,
    /// How many of the first are of interest in themselves, unlike the sd beside a mean.
    pub main: usize,
    /// Jeffreys' prior and the flat one, each with its formula, if they are proper.
    pub proper_defaults: Option<[(P, String); 2]>,
}

pub struct Job<'a, S> {
    pub priors: Vec<&'a str>,
    pub words: Words<S>,
    pub wants: Wants,
    pub about: About,
    pub warnings: Vec<String>,
    shows_data: bool,
}

impl<'a, S: Statistic> Job<'a, S> {
    pub fn new(arguments: &'a args::Update, questions: &Questions, words: Words<S>) -> Result<Self> {
        let number = |option, text: &Option<String>| {
            text.as_deref().map(|text| option_number(option, text)).transpose()
        };
        let (predict, null) =
            (number("--predict", &arguments.predict)?, number("--bayes-factor", &arguments.bayes_factor)?);
        let subject = match predict {
            Some(1.0) if words.prediction.starts_with("the mean") => "the next value".into(),
            Some(size) => words.prediction.replace('N', &Brief(size).to_string()),
            None => words.parameter.into(),
        };
        let mut facts = vec![("Model", words.model.to_string())];
        facts.extend(predict.map(|_| ("Predicts", subject.clone())));
        facts.extend(null.map(|null| {
            (
                "Null",
                format!(
                    "{} is exactly {}; a BF10 above 1 is evidence against that",
                    words.parameter,
                    Brief(null)
                ),
            )
        }));
        Ok(Self {
            priors: if arguments.prior.is_empty() {
                vec!["jeffreys"]
            } else {
                arguments.prior.iter().map(|text| text.trim()).collect()
            },
            wants: Wants {
                predict,
                null,
                likelihood: predict.is_none() && questions.settings.wants_plot(),
                joint: questions.relate_rows(),
            },
            about: About { facts, subject: Some(subject), ..About::default() },
            warnings: Vec::new(),
            shows_data: questions.settings.format == Format::Text,
            words,
        })
    }

    /// Runs every updater on every group.
    pub fn finish(mut self, observed: Observed<S>, updaters: Vec<Updater<S>>) -> Source {
        self.about.facts.splice(1..1, observed.fact.map(|fact| ("File", fact)));
        let labels: Vec<String> =
            self.priors.iter().filter(|_| self.priors.len() > 1).map(|text| text.to_string()).collect();
        let (describe, overdispersed) =
            (self.shows_data.then_some(self.words.data), Arc::new(Mutex::new(Worst::default())));
        let (count, noted) = (observed.count.map(|count| count * updaters.len()), overdispersed.clone());
        let posteriors = batch::expand(observed.groups, move |mut group: Group<S>, emit| {
            if let Some(ratio) = group.data.overdispersion() {
                lock(&noted).note(
                    ratio,
                    if group.name.is_empty() { "the data" } else { &group.name },
                    Some(ratio),
                );
            }
            let name = std::mem::take(&mut group.name);
            for (prior, updater) in updaters.iter().enumerate() {
                let mut data = describe.map(|describe| describe(&group.data));
                updater(&group, &mut |mut posterior| {
                    posterior.name = full_name(&name, labels.get(prior), posterior.name);
                    posterior.prior = Some(prior);
                    posterior.link.stream = posterior.link.stream * updaters.len() + prior;
                    if data.is_some() {
                        posterior.origin.get_or_insert_default().data = data.take();
                    }
                    emit(posterior)
                })?;
            }
            Ok(())
        });
        let (read, mut own, model) = (observed.warnings, self.warnings, self.words.model);
        let warnings = move || {
            own.splice(0..0, read()?);
            own.extend(lock(&overdispersed).names().map(|names| {
                format!("the rows vary more than a {model} model allows, by a factor in variance, for {names}: the intervals are too narrow, so model the mean with `update normal`")
            }));
            Ok(own)
        };
        Source { about: self.about, posteriors, count, warnings: Box::new(warnings) }
    }
}

#[inline]
fn full_name(group: &str, prior: Option<&String>, part: String) -> String {
    match (group, prior, part.as_str()) {
        ("", None, "") => "x".into(),
        ("", None, _) => part,
        (_, None, "") => group.into(),
        ("", Some(prior), "") => prior.clone(),
        (_, Some(prior), "") => format!("{group} ({prior})"),
        (_, None, part) => [group, part].join("."),
        (_, prior, part) => [&full_name(group, prior, String::new()), part].join("."),
    }
}

impl Wants {
    /// A group's posterior under a prior of its own.
    #[inline]
    pub fn update<M: Model>(
        self,
        prior: &credint_conjugate::Prior<M>,
        method: Method,
        group: &Group<M>,
    ) -> Posterior {
        let updated = || {
            let mut posterior = self.finish(prior.posterior(&group.data)?, method, group)?;
            if let Some(null) = self.null {
                posterior.origin.get_or_insert_default().ln_bayes_factor =
                    Some(prior.ln_bayes_factor(&group.data, null).map_err(about_null)?);
            }
            Ok(posterior)
        };
        updated().unwrap_or_else(|error| missing(error, method, group))
    }

    /// The marginals of a posterior with several parameters. The first `main` of them get a Bayes factor.
    fn parts<S, P>(
        self,
        prior: Option<&Blend<P>>,
        posterior: &Blend<P>,
        main: usize,
        group: &Group<S>,
    ) -> Result<Vec<Posterior>>
    where
        P: Multivariate<Data = S> + Conjugate<S>,
    {
        let joint = self.joint.then(|| Arc::new(posterior.clone().joint(self.predict)) as SharedJoint);
        let part = |(i, marginal): (usize, SharedUnivariate)| {
            let mut part =
                Posterior::new(String::new(), Body::Distribution(marginal), Method::Exact, group.number);
            part.link.part = joint.clone().map(|joint| (joint, i));
            if let Some((prior, null)) = prior.zip(self.null).filter(|_| i < main) {
                part.origin.get_or_insert_default().ln_bayes_factor =
                    Some(prior.ln_bayes_factor(posterior, i, null).map_err(about_null)?);
            }
            Ok(part)
        };
        posterior
            .marginals(self.predict)
            .map_err(about_prediction)?
            .into_iter()
            .enumerate()
            .map(part)
            .collect()
    }

    #[inline]
    pub fn finish<M: Model>(
        self,
        posterior: credint_conjugate::Posterior<M>,
        method: Method,
        group: &Group<M>,
    ) -> Result<Posterior> {
        let distribution = match self.predict {
            Some(size) => posterior.predictive(&group.data, size).map_err(about_prediction)?,
            None => posterior.into_distribution()?,
        };
        let likelihood = self.likelihood.then(|| group.data.under_flat().ok()).flatten();
        let origin = likelihood.map(|likelihood| {
            Box::new(Origin {
                likelihood: Some(Arc::new(likelihood) as SharedUnivariate),
                ..Origin::default()
            })
        });
        Ok(Posterior {
            origin,
            ..Posterior::new(String::new(), Body::Distribution(distribution), method, group.number)
        })
    }
}

/// Stands in for a group that has no posterior.
pub fn missing<S>(error: Error, method: Method, group: &Group<S>) -> Posterior {
    Posterior::new(String::new(), Body::Missing(error), method, group.number)
}

fn about_null(error: credint_core::Error) -> Error {
    Error::from(error).within("--bayes-factor")
}

fn about_prediction(error: credint_core::Error) -> Error {
    Error::from(error).within("--predict")
}

impl<M: Model> Job<'_, M> {
    pub fn updater(&mut self, text: &str) -> Result<Updater<M>> {
        let (Chosen { prior, method, note, warning }, wants) =
            (choose::<M>(text, self.words.jeffreys)?, self.wants);
        self.about.priors.push(note);
        self.warnings.extend(warning);
        Ok(Box::new(move |group, emit| emit(wants.update(&prior, method, group))))
    }

    pub fn with_one_parameter(mut self, observed: Observed<M>) -> Result<Source> {
        let updaters =
            self.priors.clone().into_iter().map(|text| self.updater(text)).collect::<Result<_>>()?;
        Ok(self.finish(observed, updaters))
    }
}

impl<S: Statistic> Job<'_, S> {
    /// For a model with several dependent parameters, whose prior `parse` reads as weighted components.
    pub fn with_parts<P>(
        mut self,
        observed: Observed<S>,
        parts: Parts<P>,
        parse: impl Fn(&str) -> Result<Vec<(f64, P)>>,
    ) -> Result<Source>
    where
        P: Multivariate<Data = S> + Conjugate<S>,
    {
        let (parts, wants, mut updaters) = (Arc::new(parts), self.wants, Vec::<Updater<S>>::new());
        for text in &self.priors {
            let keyword = Keyword::of(text);
            let (name, density) = if keyword == Some(Keyword::Flat) {
                ("flat", "constant")
            } else {
                ("Jeffreys", self.words.jeffreys)
            };
            let (prior, note) = match (keyword, &parts.proper_defaults) {
                (Some(Keyword::Empirical | Keyword::Hierarchical), _) => return Err(cannot_pool()),
                (None, _) => (
                    Some(Blend::new(parse(text).map_err(|error| error.within("--prior"))?)?),
                    PriorNote::named(text, *text),
                ),
                (Some(keyword), Some(defaults)) => {
                    let (prior, formula) = &defaults[usize::from(keyword == Keyword::Flat)];
                    (Some(prior.clone().into()), PriorNote::named(formula, format!("{formula} ({name})")))
                }
                (Some(_), None) => {
                    (None, PriorNote::named(&name.to_lowercase(), format!("{name} (improper, {density})")))
                }
            };
            if prior.is_none() && wants.null.is_some() {
                refuse!(
                    "--bayes-factor: this prior is improper, so it has no Bayes factor; give a proper prior"
                );
            }
            self.about.priors.push(note);
            let parts = parts.clone();
            updaters.push(Box::new(move |group, emit| {
                let posterior = match &prior {
                    Some(prior) => prior.posterior(&group.data),
                    None if keyword == Some(Keyword::Flat) => P::under_flat(&group.data).map(Blend::from),
                    None => P::under_jeffreys(&group.data).map(Blend::from),
                };
                let updated = posterior
                    .map_err(Error::from)
                    .and_then(|posterior| wants.parts(prior.as_ref(), &posterior, parts.main, group));
                let updated = updated
                    .unwrap_or_else(|error| vec![missing(error, Method::Exact, group); parts.names.len()]);
                for (i, (part, name)) in updated.into_iter().zip(&parts.names).enumerate() {
                    let role = if i < parts.main { Role::Main } else { Role::Secondary };
                    emit(Posterior { name: name.clone(), role, ..part })?;
                }
                Ok(())
            }));
        }
        Ok(self.finish(observed, updaters))
    }
}
