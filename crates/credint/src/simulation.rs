//! Turning posteriors into columns of draws that line up row by row.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use credint_core::draws::{Chains, HpdRule};
use credint_core::simulate::{Seed, sample, sharpen};
use credint_core::{Part, SharedUnivariate};

use crate::error::Result;
use crate::exec::Exec;
use crate::posterior::{Body, Posterior, only_a_mode};
use crate::sampled::{Sampled, Stored};
use crate::text::counted;

/// The most simulated values that are held at once, in all the parts. They take 480 MB.
pub(crate) const MOST_VALUES: usize = 60_000_000;
/// The stream of a posterior's seed that refines its draws near a bound, apart from the draws themselves.
const SHARPENING: usize = 0;

/// How anything without an exact answer is simulated.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Simulation {
    /// The number of draws.
    pub count: usize,
    /// Their seed.
    pub seed: Seed,
}

impl Display for Simulation {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} with seed {}", counted(self.count as f64, "draw", "draws"), self.seed.0)
    }
}

impl Simulation {
    fn seed_of_stream(self, posterior: &Posterior) -> Seed {
        self.seed.stream(posterior.link.stream.0)
    }

    /// The seed of what is drawn for one posterior apart from any others.
    fn seed_of(self, posterior: &Posterior) -> Seed {
        let stream = self.seed_of_stream(posterior);
        posterior.link.member.as_ref().map_or(stream, |member| stream.stream(member.index))
    }

    /// `values` are a posterior's draws before any transform.
    fn finish(self, posterior: &Posterior, values: Vec<f64>) -> Result<Sampled> {
        let distribution = before_transform(posterior)?;
        let stored = Stored {
            sharpened: sharpen(distribution, &values, self.seed_of(posterior).stream(SHARPENING))?,
            source: Some(Part { distribution: distribution.clone(), group: posterior.link.stream.0 }),
            values,
            is_angle: false,
        };
        let drawn = Sampled::new(stored, Arc::new(Chains::independent(self.count)?), HpdRule::Auto);
        Ok(match &posterior.link.transform {
            Some(transform) => Sampled::computed(&transform.term, &[&drawn]),
            None => drawn,
        })
    }

    /// A posterior's draws, for questions about it alone.
    pub(crate) fn alone(self, posterior: &Posterior) -> Result<Sampled> {
        if let Body::Draws(sampled) = &posterior.body {
            return Ok((**sampled).clone());
        }
        self.finish(posterior, sample(before_transform(posterior)?, self.count, self.seed_of(posterior))?)
    }

    /// Draws of several posteriors that keep their dependence.
    pub(crate) fn together(self, posteriors: &[&Posterior], exec: &Exec) -> Result<Vec<Sampled>> {
        let share_a_fit = |a: &&Posterior, b: &&Posterior| {
            a.link.member.is_some() && b.link.member.is_some() && a.link.stream == b.link.stream
        };
        let columns = exec.map(posteriors.chunk_by(share_a_fit), |members| self.of_one_fit(members))?;
        Ok(columns.into_iter().flatten().collect())
    }

    /// Draws of some members of a fit, or of one posterior that belongs to none.
    fn of_one_fit(self, members: &[&Posterior]) -> Result<Vec<Sampled>> {
        let Some(first) = &members[0].link.member else { return Ok(vec![self.alone(members[0])?]) };
        members.iter().try_for_each(|member| member.check_present())?;
        let indices: Vec<usize> =
            members.iter().flat_map(|each| &each.link.member).map(|member| member.index).collect();
        let columns = first.fit.draws(&indices, self.count, self.seed_of_stream(members[0]))?;
        members.iter().zip(columns).map(|(member, values)| self.finish(member, values)).collect()
    }
}

/// The distribution that a posterior's draws come from.
fn before_transform(posterior: &Posterior) -> Result<&SharedUnivariate> {
    posterior.check_present()?;
    match (&posterior.link.transform, &posterior.body) {
        (Some(transform), _) => Ok(&transform.base),
        (None, Body::Distribution(distribution)) => Ok(distribution),
        (None, _) => Err(only_a_mode()),
    }
}
