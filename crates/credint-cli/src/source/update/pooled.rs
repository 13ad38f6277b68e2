//! The priors that are learnt from all the groups together.

use std::sync::Arc;

use credint_conjugate::pooling::{Empirical, Hierarchy, Poolable, completely_pooled};
use credint_conjugate::{Posterior, Prior};

use super::observe::{Group, Observed};
use super::updater::{Job, Updater, missing};
use crate::batch;
use crate::error::{Error, Result, refuse};
use crate::posterior::{Link, Method, SharedJoint};
use crate::report::PriorNote;
use crate::source::Source;
use crate::source::priors::Keyword;

impl<M: Poolable> Job<'_, M> {
    pub fn with_pooling(mut self, mut observed: Observed<M>) -> Result<Source> {
        let pools =
            |text: &&str| matches!(Keyword::of(text), Some(Keyword::Empirical | Keyword::Hierarchical));
        if !self.priors.iter().any(pools) {
            return self.with_one_parameter(observed);
        }
        let mut groups: Vec<Group<M>> = batch::collect(observed.groups, Ok)?;
        groups.iter_mut().enumerate().for_each(|(number, group)| group.number = number);
        let data: Vec<M> = groups.iter().map(|group| group.data.clone()).collect();
        if data.len() < 2 {
            refuse!("this prior is learnt from several groups; give --by or --each-row");
        }
        (observed.count, observed.groups) = (Some(groups.len()), batch::of(groups));
        let priors = self.priors.clone();
        let updater = |text| match Keyword::of(text) {
            Some(Keyword::Empirical) => {
                self.empirical(&data).map_err(|error| error.within("--prior empirical"))
            }
            Some(Keyword::Hierarchical) => {
                self.hierarchical(&data).map_err(|error| error.within("--prior hierarchical"))
            }
            _ => self.updater(text),
        };
        let updaters = priors.into_iter().map(updater).collect::<Result<_>>()?;
        Ok(self.finish(observed, updaters))
    }

    fn empirical(&mut self, data: &[M]) -> Result<Updater<M>> {
        let wants = self.wants;
        match Empirical::fit(data)? {
            Empirical::Fitted { prior, is_weak } => {
                self.about.priors.push(PriorNote::of(Arc::new(prior.clone()), Some("fitted to the groups")));
                if is_weak {
                    self.warnings.push("the groups determine the fitted prior only weakly, so the intervals are too narrow; use --prior hierarchical".into());
                }
                let prior = Prior::Conjugate(prior);
                Ok(Box::new(move |group, emit| emit(wants.update(&prior, Method::Exact, group))))
            }
            Empirical::Complete(merged) => {
                self.without_bayes_factor()?;
                self.about.priors.push(PriorNote::named(
                    "empirical",
                    "complete pooling: one parameter for all groups, under Jeffreys' prior",
                ));
                self.warnings.push("the groups differ no more than chance, so the fit is complete pooling and all get one posterior; --prior hierarchical keeps the doubt".into());
                let (common, joint) =
                    (merged.under_jeffreys()?, Arc::new(completely_pooled(&merged, wants.predict)?));
                Ok(self.dependent(joint, Method::Exact, move |_| Ok(Posterior::Conjugate(common.clone()))))
            }
        }
    }

    fn hierarchical(&mut self, data: &[M]) -> Result<Updater<M>> {
        self.without_bayes_factor()?;
        let hierarchy = Arc::new(Hierarchy::fit(data.to_vec())?);
        self.about.priors.push(PriorNote::named("hierarchical", format!("hierarchical: {}", M::HYPERPRIOR)));
        let joint = Arc::new(hierarchy.clone().joint(self.wants.predict));
        Ok(self.dependent(joint, Method::Quadrature, move |data| {
            hierarchy.posterior(data).map(Posterior::Other)
        }))
    }

    fn without_bayes_factor(&self) -> Result<()> {
        self.wants.null.map_or(Ok(()), |_| {
            Err(Error::input("it gives no group a proper prior of its own, so there is no Bayes factor"))
        })
    }

    /// Groups that are all parts of one joint posterior.
    fn dependent(
        &self,
        joint: SharedJoint,
        method: Method,
        of: impl Fn(&M) -> credint_core::Result<Posterior<M>> + Send + Sync + 'static,
    ) -> Updater<M> {
        let wants = self.wants;
        Box::new(move |group, emit| {
            let posterior = of(&group.data)
                .map_err(Error::from)
                .and_then(|posterior| wants.finish(posterior, method, group));
            let mut posterior = posterior.unwrap_or_else(|error| missing(error, method, group));
            posterior.link = Link { part: Some((joint.clone(), group.number)), ..Link::default() };
            emit(posterior)
        })
    }
}
