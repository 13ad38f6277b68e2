//! Turning posteriors into columns of draws that line up row by row.

use std::sync::Arc;

use credint_core::draws::{Chains, HpdRule};
use credint_core::simulate::{Seed, sample, sharpen};
use credint_core::{Part, SharedUnivariate};

use crate::batch;
use crate::column::{Column, Input};
use crate::error::{Result, refuse};
use crate::posterior::{Body, Posterior, only_a_mode};

/// The most simulated values held at once.
const MOST_VALUES: usize = 60_000_000;

#[derive(Clone, Copy)]
pub struct Simulation {
    pub count: usize,
    pub seed: Seed,
    /// The user asked for draws even where there is an exact answer.
    pub is_forced: bool,
}

impl Simulation {
    /// The seed of what is drawn for one posterior apart from any others.
    fn seed_of(self, posterior: &Posterior) -> Seed {
        let stream = self.seed.stream(posterior.link.stream);
        posterior.link.part.as_ref().map_or(stream, |(_, part)| stream.stream(*part))
    }

    /// `values` are drawn from `distribution`, and have not yet been transformed.
    fn finish(
        self,
        posterior: &Posterior,
        distribution: &SharedUnivariate,
        values: Vec<f64>,
    ) -> Result<Column> {
        let input = Input {
            sharpened: sharpen(distribution, &values, self.seed_of(posterior).stream(0))?,
            source: Some(Part { distribution: distribution.clone(), group: posterior.link.stream }),
            values,
            is_angle: false,
        };
        let column = Column::new(input, Arc::new(Chains::independent(self.count)?), HpdRule::Auto);
        Ok(posterior.link.then.as_ref().map(|(term, _)| Column::computed(term, &[&column])).unwrap_or(column))
    }

    /// A posterior's draws, for questions about it alone.
    pub fn alone(self, posterior: &Posterior) -> Result<Column> {
        if let Body::Draws(column) = &posterior.body {
            return Ok((**column).clone());
        }
        let distribution = before_transform(posterior)?;
        self.finish(posterior, distribution, sample(distribution, self.count, self.seed_of(posterior))?)
    }

    /// Draws of several posteriors that keep their dependence. The parts of one joint posterior must be adjacent.
    pub fn together(self, posteriors: &[&Posterior]) -> Result<Vec<Column>> {
        let simulated =
            posteriors.iter().filter(|posterior| matches!(posterior.body, Body::Distribution(_))).count();
        if simulated * self.count > MOST_VALUES {
            let fewer = MOST_VALUES / simulated;
            refuse!(
                "simulating {simulated} posteriors passes the limit of {MOST_VALUES} values; give --simulate {fewer} or less"
            );
        }
        let families = posteriors.chunk_by(|a, b| a.link.part.is_some() && a.link.stream == b.link.stream);
        let families: Vec<Vec<Posterior>> =
            families.map(|family| family.iter().copied().cloned().collect()).collect();
        let columns = batch::collect(batch::of(families), |family| {
            let Some((joint, _)) = &family[0].link.part else { return Ok(vec![self.alone(&family[0])?]) };
            let parts: Vec<usize> =
                family.iter().filter_map(|member| Some(member.link.part.as_ref()?.1)).collect();
            let columns = joint.columns(&parts, self.count, self.seed.stream(family[0].link.stream))?;
            family
                .iter()
                .zip(columns)
                .map(|(member, values)| self.finish(member, before_transform(member)?, values))
                .collect()
        })?;
        Ok(columns.into_iter().flatten().collect())
    }
}

/// The distribution that a posterior's draws come from.
fn before_transform(posterior: &Posterior) -> Result<&SharedUnivariate> {
    match (&posterior.body, &posterior.link.then) {
        (Body::Missing(error), _) => Err(posterior.blame(error.clone())),
        (_, Some((_, distribution))) | (Body::Distribution(distribution), _) => Ok(distribution),
        _ => Err(only_a_mode()),
    }
}
