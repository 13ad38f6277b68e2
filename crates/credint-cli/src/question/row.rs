//! The questions about each posterior by itself.

use std::sync::Arc;

use credint_core::draws::Draws;
use credint_core::{Summary, Univariate};
use credint_decide::{estimate_angle, rope, rope_of_angle};

use super::exact::{apply, or_simulated};
use super::{Questions, event};
use crate::args::Format;
use crate::batch::{self, Batches};
use crate::column::{Column, OVERFLOWED};
use crate::error::{Error, Result, excerpt};
use crate::posterior::{Body, Method, Posterior, only_a_mode};
use crate::report::{Row, Sampling};
use crate::syntax::Term;

/// `term` of a posterior. The result has a formula only if it `is_printed`.
pub(super) fn transformed(
    mut posterior: Posterior,
    term: &Arc<Term>,
    text: &str,
    is_printed: bool,
) -> Result<Posterior> {
    let exact = posterior.exact().map(|base| apply(base.clone(), term, is_printed.then_some(text)));
    match (or_simulated(exact.transpose()), &posterior.body) {
        (_, Body::Mode(_)) => return Err(only_a_mode()),
        (_, Body::Missing(_)) => {}
        (_, Body::Draws(column)) => posterior.body = Body::Draws(Column::computed(term, &[column]).into()),
        (Err(error), _) => {
            posterior.body =
                Body::Missing(Error::from(error).within(format!("--transform {}", excerpt(text))));
        }
        (Ok(Some(exact)), Body::Distribution(base)) => {
            posterior.link.then = Some((term.clone(), base.clone()));
            posterior.body = Body::Distribution(exact);
        }
        (Ok(None), Body::Distribution(base)) => {
            posterior.link.then = Some((term.clone(), base.clone()));
            posterior.method = Method::Simulation;
        }
    }
    posterior.origin.iter_mut().for_each(|origin| origin.likelihood = None);
    Ok(posterior)
}

/// A stand-in with the same order among the others. None unless its transform can round different values to one.
pub(super) fn unsaturated(posterior: &Posterior) -> Option<Posterior> {
    let (term, base) = posterior.link.then.as_ref()?;
    let original = Posterior { body: Body::Distribution(base.clone()), ..posterior.clone() };
    let stand_in = transformed(original, &Arc::new(term.unsaturated()?), "", false).ok()?;
    Some(stand_in).filter(|stand_in| !stand_in.is_missing())
}

impl Questions {
    /// Applies `--simulate` and `--transform`.
    pub fn transformed(&self, posteriors: Batches<Posterior>) -> Batches<Posterior> {
        let (is_forced, transform) = (self.settings.simulation.is_forced, self.transform.clone());
        if !is_forced && transform.is_none() {
            return posteriors;
        }
        let is_printed = self.settings.format != Format::Csv;
        batch::expand(posteriors, move |mut posterior: Posterior, emit| {
            if is_forced && posterior.exact().is_some() {
                posterior.method = Method::Simulation;
            }
            let Some((text, term)) = &transform else { return emit(posterior) };
            emit(transformed(posterior, term, text, is_printed)?)
        })
    }

    /// A question that has no answer leaves a gap in the row, and its reason among the row's failures.
    #[inline]
    pub fn answer(&self, posterior: Posterior) -> Row {
        let mut row = Row::unanswered(posterior);
        match (row.posterior.exact().cloned(), &row.posterior.body) {
            (Some(distribution), _) => self.exactly(&*distribution, &mut row),
            (_, Body::Missing(error)) => row.failures.push(error.clone()),
            (_, Body::Mode(_)) if self.events.is_empty() && self.losses.is_empty() && self.rope.is_none() => {
            }
            _ => {
                let answered = self.by_draws(&mut row);
                row.noting(answered);
            }
        }
        row
    }

    /// What needs only the distribution, of whatever kind. `angles` is the same again, if it lies on a circle.
    #[inline]
    fn describe(&self, distribution: &dyn Univariate, angles: Option<&Draws>, row: &mut Row) {
        row.is_continuous = distribution.support().is_continuous();
        row.summary = row.noting(Summary::of(distribution, &self.settings.masses).map_err(Error::from));
        for (text, loss) in &self.losses {
            let best =
                angles.map_or_else(|| loss.estimate(distribution), |angles| estimate_angle(&**loss, angles));
            let best = row
                .noting(best.map_err(|error| Error::from(error).within(format!("--loss {}", excerpt(text)))));
            row.decisions.push(best);
        }
        if let Some((range, summary)) = self.rope.zip(row.summary.as_ref()) {
            let hpd = &summary.intervals[0].hpd;
            let standing = angles
                .map_or_else(|| rope(distribution, hpd, range), |angles| rope_of_angle(angles, hpd, range));
            let standing = row.noting(standing.map_err(|error| Error::from(error).within("--rope")));
            row.rope = standing.map(|standing| (standing.probability.into(), standing.verdict));
        }
    }

    #[inline]
    fn exactly(&self, distribution: &dyn Univariate, row: &mut Row) {
        for event in &self.events {
            let probability = row.noting(event::exactly(distribution, &event.term).map_err(Error::from));
            row.probabilities.push(probability.map(Into::into));
        }
        self.describe(distribution, None, row);
    }

    /// Fails if an interval or the mean would rest on the stand-in for values that have overflowed.
    fn check_range(&self, draws: &Draws) -> Result<()> {
        let overflows = |lower: f64, upper: f64| lower.abs().max(upper.abs()) >= OVERFLOWED / 2.0;
        if !overflows(draws.support().lower, draws.support().upper) {
            return Ok(());
        }
        for mass in &self.settings.masses {
            let ends = draws.equal_tailed(*mass)?;
            if overflows(ends.lower(), ends.upper()) {
                return Err(credint_core::Error::Accuracy("an interval that ends beyond 1e300").into());
            }
        }
        if draws.mean()?.is_some_and(f64::is_finite) {
            return Err(credint_core::Error::Accuracy("the mean of values beyond 1e300").into());
        }
        Ok(())
    }

    fn by_draws(&self, row: &mut Row) -> Result<()> {
        let column = self.settings.simulation.alone(&row.posterior)?;
        let Some(draws) = column.distribution(&column.values()?) else { return Ok(()) };
        for event in &self.events {
            let probability = row.noting(event::by_draws(&[&column], &event.term));
            row.probabilities.push(probability);
        }
        if column.is_computed() || row.posterior.method == Method::Simulation {
            self.check_range(&draws)?;
        }
        self.describe(&draws, draws.is_circular().then_some(&draws), row);
        if let Some((range, (probability, _))) = self.rope.zip(row.rope.as_mut()) {
            *probability = event::by_draws(&[&column], &event::within(range))?;
        }
        let Some(Summary { intervals, mean, sd, .. }) = &row.summary else { return Ok(()) };
        let mut diagnostics = draws.diagnostics();
        // Without a variance, the mean of the draws has no standard error.
        let is_heavy = row.posterior.method == Method::Simulation
            && !mean.zip(*sd).is_some_and(|(_, sd)| sd.is_finite());
        diagnostics.mcse_mean = diagnostics.mcse_mean.filter(|_| !is_heavy);
        row.sampling = Some(Box::new(Sampling {
            diagnostics,
            errors: intervals.iter().map(|each| draws.interval_errors(each.mass, &each.hpd)).collect(),
            chains: column.chains.lengths().len(),
            is_stuck: intervals.iter().any(|each| draws.chains_disagree_on(&each.hpd)),
        }));
        Ok(())
    }
}
