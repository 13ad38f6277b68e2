//! A model with several parameters that depend on each other.

use std::sync::Arc;

use credint_conjugate::{Blend, Conjugate, Multivariate, Statistic};
use credint_core::SharedUnivariate;
use credint_core::simulate::{Joint, Seed};

use super::groups::{Group, Observed};
use super::job::{Job, Updater, Wants, Words};
use crate::error::{Result, Within};
use crate::grammar::mixture::JointFamily;
use crate::method::Method;
use crate::posterior::{Fit, Posterior, Role, Stream};
use crate::prior::{Prior, cannot_pool};
use crate::refuse;
use crate::report::PriorNote;
use crate::setting::{BAYES_FACTOR, PREDICT, PRIOR};
use crate::source::opened::Opened;

/// The parameters of such a model, whose conjugate prior is `P`.
pub(super) struct Parameters<P> {
    pub names: Vec<String>,
    /// How many of the first are of interest in themselves, unlike the sd beside a mean.
    pub main: usize,
    pub family: JointFamily<P>,
    /// Jeffreys' prior and the flat one, each with its formula, if they are proper.
    pub jeffreys: Option<(P, String)>,
    pub flat: Option<(P, String)>,
}

enum JointPrior<P: Multivariate> {
    Proper(Blend<P>),
    /// Known only by the posterior that it leads to.
    Improper(fn(&P::Data) -> credint_core::Result<P>),
}

/// One group's posterior, or its prediction.
struct GroupFit<P> {
    posterior: Blend<P>,
    predict: Option<f64>,
    /// They are found together, since the shares of many categories all need one total.
    marginals: Vec<SharedUnivariate>,
}

impl<P: Multivariate> Fit for GroupFit<P> {
    fn marginal(&self, member: usize) -> Result<SharedUnivariate> {
        Ok(self.marginals[member].clone())
    }

    fn draws(&self, members: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        Ok(self.posterior.clone().joint(self.predict).columns(members, count, seed)?)
    }
}

impl<S: Statistic, P: Multivariate<Data = S> + Conjugate<S>> Parameters<P> {
    fn choose(&self, prior: &Prior, words: &Words<S>) -> Result<(JointPrior<P>, PriorNote)> {
        let (proper, posterior): (_, fn(&S) -> _) = match prior {
            Prior::Empirical | Prior::Hierarchical => return Err(cannot_pool()),
            Prior::Jeffreys => (&self.jeffreys, P::under_jeffreys),
            Prior::Flat => (&self.flat, P::under_flat),
            Prior::Written(_) | Prior::Given(_) => {
                let text = prior.to_string();
                let blend = Blend::new(self.family.parse(&text).within(PRIOR)?)?;
                return Ok((JointPrior::Proper(blend), PriorNote::named(&text, &text)));
            }
        };
        Ok(match proper {
            Some((proper, formula)) => {
                let note = PriorNote::named(formula, format!("{formula} ({})", prior.title()));
                (JointPrior::Proper(proper.clone().into()), note)
            }
            None => (JointPrior::Improper(posterior), prior.improper_note(words.jeffreys)),
        })
    }

    /// A posterior for each parameter, with no name yet.
    fn update(&self, prior: &JointPrior<P>, wants: Wants, group: &Group<S>) -> Result<Vec<Posterior>> {
        let posterior = match prior {
            JointPrior::Proper(prior) => prior.posterior(&group.data)?,
            JointPrior::Improper(posterior) => posterior(&group.data)?.into(),
        };
        let marginals = posterior.marginals(wants.predict).within(PREDICT)?;
        let count = marginals.len();
        let fit = Arc::new(GroupFit { posterior, predict: wants.predict, marginals });
        let shared: Arc<dyn Fit> = fit.clone();
        let member = |index| {
            let mut member = Posterior::member_of(&shared, index, Method::Exact, Stream(group.number));
            if let (JointPrior::Proper(prior), Some(null)) = (prior, wants.null)
                && index < self.main
            {
                let ln_bayes_factor = prior.ln_bayes_factor(&fit.posterior, index, null).within(BAYES_FACTOR);
                member.origin.get_or_insert_default().ln_bayes_factor = Some(ln_bayes_factor);
            }
            member
        };
        Ok((0..count).map(member).collect())
    }

    /// `note` is the prior's position among the report's.
    fn updater(self: Arc<Self>, prior: JointPrior<P>, wants: Wants, note: usize) -> Updater<S> {
        Box::new(move |group, emit| {
            let members = self.update(&prior, wants, group).unwrap_or_else(|error| {
                vec![Posterior::missing(error, Stream(group.number)); self.names.len()]
            });
            for (index, (member, name)) in members.into_iter().zip(&self.names).enumerate() {
                let role = if index < self.main { Role::Main } else { Role::Secondary };
                emit(Posterior { name: name.clone(), role, prior: Some(note), ..member })?;
            }
            Ok(())
        })
    }
}

impl Job<'_> {
    pub(super) fn with_parameters<S: Statistic, P: Multivariate<Data = S> + Conjugate<S>>(
        mut self,
        words: &Words<S>,
        observed: Observed<S>,
        parameters: Parameters<P>,
    ) -> Result<Opened> {
        let parameters = Arc::new(parameters);
        let priors = self.priors.clone();
        let updater = |prior: &Prior| self.joint_updater(prior, words, parameters.clone());
        let updaters = priors.iter().map(updater).collect::<Result<_>>()?;
        Ok(self.finish(words, observed, updaters))
    }

    pub(super) fn joint_updater<S: Statistic, P: Multivariate<Data = S> + Conjugate<S>>(
        &mut self,
        prior: &Prior,
        words: &Words<S>,
        parameters: Arc<Parameters<P>>,
    ) -> Result<Updater<S>> {
        let (prior, note) = parameters.choose(prior, words)?;
        if matches!(prior, JointPrior::Improper(_)) && self.wants.null.is_some() {
            refuse!(
                Request,
                "{BAYES_FACTOR}: this prior is improper, so it has no Bayes factor; give a proper prior"
            );
        }
        Ok(parameters.updater(prior, self.wants, self.about.add_prior(note)))
    }
}
