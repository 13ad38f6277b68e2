//! From a posterior to its row.

use credint_core::draws::Draws;
use credint_core::{Mass, Summary, Univariate};

use super::kinds::{OfEach, Subject};
use crate::error::{Error, Result};
use crate::method::Method;
use crate::posterior::{Body, Posterior};
use crate::report::{Row, Sampling};
use crate::sampled::{OVERFLOWED, Sampled};
use crate::simulation::Simulation;

/// The summary and the questions that every row gets.
pub(crate) struct Answerer {
    pub masses: Vec<Mass>,
    pub simulation: Simulation,
    pub questions: Vec<Box<dyn OfEach>>,
}

impl Answerer {
    /// A question that has no answer leaves a gap in the row, and its reason among the row's failures.
    #[inline]
    pub fn answer(&self, posterior: Posterior) -> Row {
        let mut row = Row::unanswered(posterior);
        if let Some(Err(error)) = row.origin().and_then(|origin| origin.ln_bayes_factor.clone()) {
            row.answers.failures.push(error);
        }
        match (row.posterior.exact().cloned(), &row.posterior.body) {
            (Some(distribution), _) => self.ask(&*distribution, None, &mut row),
            (_, Body::Missing(error)) => row.answers.failures.push(error.clone()),
            (_, Body::Mode(_)) if self.questions.is_empty() => {}
            _ => {
                let answered = self.by_draws(&mut row);
                row.answers.noting(answered);
            }
        }
        row
    }

    #[inline]
    fn ask(&self, distribution: &dyn Univariate, drawn: Option<(&Sampled, &Draws)>, row: &mut Row) {
        row.is_continuous = distribution.support().is_continuous();
        row.summary = row.answers.noting(Summary::of(distribution, &self.masses).map_err(Error::from));
        let subject = Subject { distribution, drawn, summary: row.summary.as_ref() };
        for question in &self.questions {
            question.answer(&subject, &mut row.answers);
        }
    }

    fn by_draws(&self, row: &mut Row) -> Result<()> {
        let sampled = self.simulation.alone(&row.posterior)?;
        let Some(draws) = sampled.distribution(&sampled.values()?) else { return Ok(()) };
        let is_simulated = row.method() == Method::Simulation;
        let may_overflow = (sampled.is_computed() || is_simulated) && !has_infinite_draws(&draws);
        if may_overflow && let Err(error) = self.check_range(&draws) {
            let subject = Subject { distribution: &draws, drawn: Some((&sampled, &draws)), summary: None };
            for question in self.questions.iter().filter(|question| question.needs_only_order()) {
                question.answer(&subject, &mut row.answers);
            }
            return Err(error);
        }
        self.ask(&draws, Some((&sampled, &draws)), row);
        let chains = sampled.chains.lengths().len();
        row.sampling = row.summary().map(|summary| Box::new(sampling(&draws, summary, chains, is_simulated)));
        Ok(())
    }

    /// Fails if an interval or the mean would rest on the stand-in for values that have overflowed.
    fn check_range(&self, draws: &Draws) -> Result<()> {
        // A quantile may lie between a real draw and the stand-in.
        let overflows = |lower: f64, upper: f64| lower.abs().max(upper.abs()) >= OVERFLOWED / 2.0;
        if !overflows(draws.support().lower, draws.support().upper) {
            return Ok(());
        }
        for &mass in &self.masses {
            let ends = draws.equal_tailed(mass)?;
            if overflows(ends.lower(), ends.upper()) {
                return Err(credint_core::Error::Accuracy("an interval that ends beyond 1e300").into());
            }
        }
        if draws.mean()?.is_some_and(f64::is_finite) {
            return Err(credint_core::Error::Accuracy("the mean of values beyond 1e300").into());
        }
        Ok(())
    }
}

fn has_infinite_draws(draws: &Draws) -> bool {
    draws.support().lower.is_infinite() || draws.support().upper.is_infinite()
}

fn sampling(draws: &Draws, summary: &Summary, chains: usize, is_simulated: bool) -> Sampling {
    let mut diagnostics = draws.diagnostics();
    let has_variance = summary.mean.is_some() && summary.sd.is_some_and(f64::is_finite);
    if is_simulated && !has_variance {
        // The mean of the draws then has no standard error.
        diagnostics.mcse_mean = None;
    }
    Sampling {
        diagnostics,
        mcse_mode: draws.mode_error(),
        has_infinite_draws: has_infinite_draws(draws),
        errors: summary.intervals.iter().map(|each| draws.interval_errors(each.mass, &each.hpd)).collect(),
        chains,
        is_stuck: summary.intervals.iter().any(|each| draws.chains_disagree_on(&each.hpd)),
    }
}
