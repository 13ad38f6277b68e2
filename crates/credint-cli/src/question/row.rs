//! The questions about each posterior by itself.

use credint_core::{Summary, Univariate};
use credint_decide::rope;

use super::exact::{apply, or_simulated};
use super::{Questions, event};
use crate::args::Format;
use crate::batch::{self, Batches};
use crate::error::{Error, Result, excerpt};
use crate::posterior::{Body, Column, Method, Posterior, only_a_mode};
use crate::report::{Row, Sampling};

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
            let exact = posterior.exact().map(|base| apply(base.clone(), term, is_printed.then_some(text)));
            let failed =
                |error| posterior.blame(Error::from(error).within(format!("--transform {}", excerpt(text))));
            match (or_simulated(exact.transpose()).map_err(failed)?, &posterior.body) {
                (_, Body::Mode(_)) => return Err(only_a_mode()),
                (_, Body::Draws(column)) => {
                    posterior.body = Body::Draws(Column::computed(term, &[column]).into())
                }
                (Some(exact), _) => {
                    posterior.body = Body::Distribution(exact);
                    posterior.link.then = posterior.link.part.as_ref().map(|_| term.clone());
                }
                (None, _) => {
                    (posterior.method, posterior.link.then) = (Method::Simulation, Some(term.clone()))
                }
            }
            posterior.origin.iter_mut().for_each(|origin| origin.likelihood = None);
            emit(posterior)
        })
    }

    #[inline]
    pub fn answer(&self, posterior: Posterior) -> Result<Row> {
        let mut row = Row {
            posterior,
            summary: None,
            is_continuous: true,
            probabilities: Vec::new(),
            decisions: Vec::new(),
            rope: None,
            sampling: None,
        };
        let answered = match (row.posterior.exact().cloned(), &row.posterior.body) {
            (Some(distribution), _) => self.exactly(&*distribution, &mut row),
            (_, Body::Mode(_)) if self.events.is_empty() && self.losses.is_empty() && self.rope.is_none() => {
                Ok(())
            }
            _ => self.by_draws(&mut row),
        };
        answered.map_err(|error| row.posterior.blame(error)).map(|()| row)
    }

    /// What needs only the distribution, of whatever kind.
    #[inline]
    fn describe(&self, distribution: &dyn Univariate, row: &mut Row) -> Result<()> {
        row.is_continuous = distribution.support().is_continuous();
        let summary = row.summary.insert(Summary::of(distribution, &self.settings.masses)?);
        for (text, loss) in &self.losses {
            let failed = |error| Error::from(error).within(format!("--loss {}", excerpt(text)));
            row.decisions.push(loss.estimate(distribution).map_err(failed)?);
        }
        if let Some(range) = self.rope {
            let standing = rope(distribution, &summary.intervals[0].hpd, range)?;
            row.rope = Some((standing.probability.into(), standing.verdict));
        }
        Ok(())
    }

    #[inline]
    fn exactly(&self, distribution: &dyn Univariate, row: &mut Row) -> Result<()> {
        for event in &self.events {
            row.probabilities.push(event::exactly(distribution, &event.term)?.into());
        }
        self.describe(distribution, row)
    }

    fn by_draws(&self, row: &mut Row) -> Result<()> {
        let column = self.settings.simulation.alone(&row.posterior)?;
        let Some(draws) = column.distribution(&column.values()?) else { return Ok(()) };
        self.describe(&draws, row)?;
        for event in &self.events {
            row.probabilities.push(event::by_draws(&[&column], &event.term)?);
        }
        if let Some((range, (probability, _))) = self.rope.zip(row.rope.as_mut()) {
            *probability = event::by_draws(&[&column], &event::within(range))?;
        }
        let intervals = || row.summary.iter().flat_map(|summary| &summary.intervals);
        row.sampling = Some(Box::new(Sampling {
            diagnostics: draws.diagnostics(),
            errors: intervals().map(|each| draws.interval_errors(each.mass, &each.hpd)).collect(),
            chains: column.chains.lengths().len(),
            is_stuck: intervals().any(|each| draws.chains_disagree_on(&each.hpd)),
        }));
        Ok(())
    }
}
