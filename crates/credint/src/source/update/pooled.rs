//! The priors that are learnt from all the groups of a part.

use std::collections::HashMap;
use std::sync::Arc;

use credint_conjugate::pooling::{Empirical, Hierarchy, Poolable, completely_pooled};
use credint_conjugate::{Posterior as ModelPosterior, Prior as ModelPrior};
use credint_core::SharedUnivariate;
use credint_core::simulate::{Joint, Seed};

use super::groups::{Group, Observed};
use super::job::{Job, Updater, Wants, Words};
use crate::error::{Error, Result, Within};
use crate::exec::batch;
use crate::method::Method;
use crate::part::{Part, by_part, unless_all_fail};
use crate::posterior::{Fit, Posterior, Stream};
use crate::prior::Prior;
use crate::refuse;
use crate::report::PriorNote;
use crate::setting::{BY, EACH_ROW, PRIOR};
use crate::source::opened::Opened;
use crate::warning::{Warning, Worst};

/// The groups of one part, whose numbers run on from `first`.
struct Population<M> {
    part: Part,
    first: usize,
    data: Vec<M>,
}

/// Groups that depend on each other through what they have in common.
struct Pool<M, F> {
    data: Vec<M>,
    posterior: F,
    joint: Box<dyn Joint + Send + Sync>,
    wants: Wants,
}

impl<M: Poolable, F> Fit for Pool<M, F>
where
    F: Fn(&M) -> credint_core::Result<ModelPosterior<M>> + Send + Sync,
{
    fn marginal(&self, member: usize) -> Result<SharedUnivariate> {
        let data = &self.data[member];
        self.wants.distribution((self.posterior)(data)?, data)
    }

    fn draws(&self, members: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        Ok(self.joint.columns(members, count, seed)?)
    }
}

impl<M: Poolable> Population<M> {
    /// Makes each of its groups a member of one fit. `note` is the prior's position among the report's.
    fn pooled(
        &self,
        joint: impl Joint + Send + Sync + 'static,
        posterior: impl Fn(&M) -> credint_core::Result<ModelPosterior<M>> + Send + Sync + 'static,
        method: Method,
        (wants, note): (Wants, usize),
    ) -> Updater<M> {
        let fit: Arc<dyn Fit> =
            Arc::new(Pool { data: self.data.clone(), posterior, joint: Box::new(joint), wants });
        let first = self.first;
        Box::new(move |group, emit| {
            let mut posterior = Posterior::member_of(&fit, group.number - first, method, Stream(first));
            posterior.prior = Some(note);
            wants.keep_likelihood(&mut posterior, &group.data);
            emit(posterior)
        })
    }
}

/// Puts the groups in order of their parts, and numbers them afresh.
fn populations<M: Poolable>(groups: Vec<Group<M>>) -> (Vec<Group<M>>, Vec<Population<M>>) {
    let mut ordered = Vec::new();
    let mut populations = Vec::new();
    for (part, groups) in by_part(groups, |group| &group.part) {
        let first = ordered.len();
        populations.push(Population {
            part,
            first,
            data: groups.iter().map(|group| group.data.clone()).collect(),
        });
        ordered.extend(groups.into_iter().zip(first..).map(|(group, number)| Group { number, ..group }));
    }
    (ordered, populations)
}

/// Hands each group to the updater of its part. A part that has none does not cost the others theirs.
fn dispatch<M: Poolable>(
    populations: &[Population<M>],
    updaters: Vec<Result<Updater<M>>>,
) -> Result<Updater<M>> {
    let parts = populations.iter().map(|population| population.part.clone());
    let updaters: HashMap<Part, Result<Updater<M>>> = parts.zip(unless_all_fail(updaters)?).collect();
    Ok(Box::new(move |group, emit| match &updaters[&group.part] {
        Ok(updater) => updater(group, emit),
        Err(error) => emit(Posterior::missing(error.clone(), Stream(group.number))),
    }))
}

impl Job<'_> {
    /// For a model with one parameter whose groups can share a prior.
    pub(super) fn with_pooling<M: Poolable>(
        mut self,
        words: &Words<M>,
        mut observed: Observed<M>,
    ) -> Result<Opened> {
        if !self.priors.iter().any(|prior| matches!(prior, Prior::Empirical | Prior::Hierarchical)) {
            return self.with_one_parameter(words, observed);
        }
        let (groups, populations) = populations(batch::collect(self.exec, observed.groups, |group| group)?);
        // The reading may have ended with no rows, which it explains best.
        (observed.warnings)()?;
        if populations.iter().all(|population| population.data.len() < 2) {
            refuse!(Request, "this prior is learnt from several groups; give {BY} or {EACH_ROW}");
        }
        observed.count = Some(groups.len());
        observed.groups = batch::of(groups);
        let mut updaters = Vec::new();
        for prior in self.priors.clone() {
            let place = format!("{PRIOR} {prior}");
            updaters.push(match prior {
                Prior::Empirical => self.empirical(&populations).within(place)?,
                Prior::Hierarchical => self.hierarchical(&populations).within(place)?,
                _ => self.updater(&prior, words)?,
            });
        }
        Ok(self.finish(words, observed, updaters))
    }

    fn hierarchical<M: Poolable>(&mut self, populations: &[Population<M>]) -> Result<Updater<M>> {
        self.check_no_bayes_factor()?;
        let note = self
            .about
            .add_prior(PriorNote::named("hierarchical", format!("hierarchical: {}", M::HYPERPRIOR)));
        let wants = self.wants;
        let fit = |population: &Population<M>| {
            let hierarchy = Arc::new(Hierarchy::fit(population.data.clone())?);
            let joint = hierarchy.clone().joint(wants.predict);
            let posterior = move |data: &M| hierarchy.posterior(data).map(ModelPosterior::Other);
            Ok(population.pooled(joint, posterior, Method::Quadrature, (wants, note)))
        };
        dispatch(populations, self.exec.map(populations, |population| Ok(fit(population)))?)
    }

    fn empirical<M: Poolable>(&mut self, populations: &[Population<M>]) -> Result<Updater<M>> {
        let fits = self.exec.map(populations, |population| Ok(Empirical::fit(&population.data)))?;
        let fitted = || populations.iter().zip(&fits);
        let mut weak = Vec::new();
        let mut complete = Vec::new();
        for (population, fit) in fitted() {
            match fit {
                Ok(Empirical::Fitted { is_weak: true, .. }) => weak.push(&population.part),
                Ok(Empirical::Complete(_)) => complete.push(&population.part),
                _ => {}
            }
        }
        self.warnings.extend(named(&weak).map(Warning::WeakEmpiricalPrior));
        self.warnings.extend(named(&complete).map(Warning::CompletePooling));
        let updaters = fitted().map(|(population, fit)| match fit {
            Ok(Empirical::Fitted { prior, .. }) => Ok(self.fitted_prior(population, prior)),
            Ok(Empirical::Complete(merged)) => self.complete_pooling(population, merged),
            Err(error) => Err(Error::from(error.clone())),
        });
        dispatch(populations, updaters.collect())
    }

    fn fitted_prior<M: Poolable>(&mut self, population: &Population<M>, prior: &M::Family) -> Updater<M> {
        let origin = format!("fitted to the groups{}", in_part(&population.part));
        let note = self.about.add_prior(PriorNote::of(Arc::new(prior.clone()), Some(&origin)));
        self.wants.updater(ModelPrior::Conjugate(prior.clone()), Method::Exact, note)
    }

    fn complete_pooling<M: Poolable>(
        &mut self,
        population: &Population<M>,
        merged: &M,
    ) -> Result<Updater<M>> {
        self.check_no_bayes_factor()?;
        let part = in_part(&population.part);
        let described =
            format!("complete pooling: one parameter for all groups{part}, under Jeffreys' prior");
        let note = self.about.add_prior(PriorNote::named("empirical", described));
        let common = merged.under_jeffreys()?;
        let joint = completely_pooled(merged, self.wants.predict)?;
        let posterior = move |_: &M| Ok(ModelPosterior::Conjugate(common.clone()));
        Ok(population.pooled(joint, posterior, Method::Exact, (self.wants, note)))
    }

    fn check_no_bayes_factor(&self) -> Result<()> {
        if self.wants.null.is_some() {
            refuse!(Request, "it gives no group a proper prior of its own, so there is no Bayes factor");
        }
        Ok(())
    }
}

fn in_part(part: &Part) -> String {
    if part.is_whole() { String::new() } else { format!(" in {part}") }
}

/// These parts for a warning, unless there are none. The whole of a run has no name.
fn named(parts: &[&Part]) -> Option<Worst> {
    let names = parts.iter().filter(|part| !part.is_whole()).map(ToString::to_string);
    (!parts.is_empty()).then(|| names.collect())
}
