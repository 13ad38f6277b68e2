//! A model with one parameter, under a prior that each group has for itself.

use std::sync::Arc;

use credint_conjugate::{Model, Prior as ModelPrior};
use credint_core::SharedUnivariate;

use super::groups::{Group, Observed};
use super::job::{Job, Updater, Wants, Words};
use crate::error::{Result, Within};
use crate::method::Method;
use crate::posterior::{Posterior, Stream};
use crate::prior::{Chosen, Prior};
use crate::setting::{BAYES_FACTOR, PREDICT};
use crate::source::opened::Opened;

impl Job<'_> {
    pub(super) fn with_one_parameter<M: Model>(
        mut self,
        words: &Words<M>,
        observed: Observed<M>,
    ) -> Result<Opened> {
        let updaters =
            self.priors.clone().iter().map(|prior| self.updater(prior, words)).collect::<Result<_>>()?;
        Ok(self.finish(words, observed, updaters))
    }

    pub(super) fn updater<M: Model>(&mut self, prior: &Prior, words: &Words<M>) -> Result<Updater<M>> {
        let Chosen { prior, method, note, warning } = prior.choose::<M>(words.jeffreys)?;
        self.warnings.extend(warning);
        Ok(self.wants.updater(prior, method, self.about.add_prior(note)))
    }
}

impl Wants {
    /// `note` is the prior's position among the report's.
    pub(super) fn updater<M: Model>(self, prior: ModelPrior<M>, method: Method, note: usize) -> Updater<M> {
        Box::new(move |group, emit| {
            let mut posterior = self.update(&prior, method, group);
            posterior.prior = Some(note);
            emit(posterior)
        })
    }

    #[inline]
    fn update<M: Model>(self, prior: &ModelPrior<M>, method: Method, group: &Group<M>) -> Posterior {
        let data = &group.data;
        let distribution =
            prior.posterior(data).map_err(Into::into).and_then(|found| self.distribution(found, data));
        let mut posterior = Posterior::new(String::new(), distribution.into(), method, Stream(group.number));
        self.keep_likelihood(&mut posterior, data);
        if let Some(null) = self.null.filter(|_| !posterior.is_missing()) {
            let ln_bayes_factor = prior.ln_bayes_factor(data, null).within(BAYES_FACTOR);
            posterior.origin.get_or_insert_default().ln_bayes_factor = Some(ln_bayes_factor);
        }
        posterior
    }

    /// The distribution of the parameter, or of what is to be predicted.
    #[inline]
    pub(super) fn distribution<M: Model>(
        self,
        posterior: credint_conjugate::Posterior<M>,
        data: &M,
    ) -> Result<SharedUnivariate> {
        match self.predict {
            Some(size) => posterior.predictive(data, size).within(PREDICT),
            None => Ok(posterior.into_distribution()?),
        }
    }

    /// A prediction is on another scale than the likelihood, and gets none.
    #[inline]
    pub(super) fn keep_likelihood<M: Model>(self, posterior: &mut Posterior, data: &M) {
        if self.keep.likelihood
            && self.predict.is_none()
            && let Ok(likelihood) = data.under_flat()
        {
            posterior.origin.get_or_insert_default().likelihood = Some(Arc::new(likelihood));
        }
    }
}
