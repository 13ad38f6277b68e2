//! The groups' marginal likelihood, as a function of the population.

use std::marker::PhantomData;

use credint_core::{Error, Result};

use super::population::{Poolable, StraightTail, Totals};

/// Scans of the log size stop here. Below it the likelihood is a power of the size, and has no peak to find.
pub(super) const LEAST_LN_SIZE: f64 = -9.0;
/// The step of a first scan of the log size, which only has to land near each peak.
pub(super) const SCAN_STEP: f64 = 1.5;
/// Among sizes below 1, a scan ends once it is this far under its top, in logs, since from there it only falls.
pub(super) const SCAN_DEPTH: f64 = 50.0;
/// Scans start this far, in the log size, past where the population is as narrow as the pooled estimate's error.
const PAST_THE_POOLED_ERROR: f64 = 8.0;
/// They start no higher than this, about 1e13, which leaves room under the largest shape.
const MOST_LN_SIZE: f64 = 30.0;

/// Groups with the same data.
struct Alike {
    count: f64,
    size: f64,
    groups: f64,
}

pub(super) struct Marginal<M> {
    distinct: Vec<Alike>,
    totals: Totals,
    /// The centre under complete pooling.
    pub pooled_centre: f64,
    /// The log size past which the likelihood no longer changes shape.
    pub largest_ln_size: f64,
    model: PhantomData<M>,
}

impl<M: Poolable> Marginal<M> {
    pub fn new(groups: &[M]) -> Result<Self> {
        let alone = groups.iter().map(M::totals).map(|(count, size)| Alike { count, size, groups: 1.0 });
        let with_data: Vec<Alike> = alone.filter(|group| group.size > 0.0).collect();
        if with_data.len() < 2 {
            return Err(Error::Improper("pooling needs at least two groups with data".into()));
        }
        if !with_data.iter().any(Self::is_informative) {
            let why = "every group's count is at an extreme, so the groups say nothing of their population; \
                       give a proper prior";
            return Err(Error::Improper(why.into()));
        }
        let count: f64 = with_data.iter().map(|group| group.count).sum();
        let size: f64 = with_data.iter().map(|group| group.size).sum();
        let pooled_centre = M::centre_of(count / size);
        let information = size * M::unit_variance(count / size);
        let as_narrow_as_the_error = (information * M::spread(pooled_centre, 1.0).powi(2)).ln();
        let largest_ln_size = (as_narrow_as_the_error + PAST_THE_POOLED_ERROR).clamp(0.0, MOST_LN_SIZE);
        let distinct = gather(with_data);
        Ok(Self { totals: totals(&distinct), distinct, pooled_centre, largest_ln_size, model: PhantomData })
    }

    fn is_informative(group: &Alike) -> bool {
        M::unit_variance(group.count / group.size) > 0.0
    }

    pub fn distinct_groups(&self) -> usize {
        self.distinct.len()
    }

    /// The number of groups whose count is not at an extreme.
    pub fn informative_groups(&self) -> f64 {
        self.distinct.iter().filter(|alike| Self::is_informative(alike)).map(|alike| alike.groups).sum()
    }

    pub fn straight_tail(&self, ln_size: f64) -> Option<StraightTail> {
        M::straight_tail(ln_size.exp(), &self.totals)
    }

    pub fn ln_likelihood(&self, centre: f64, ln_size: f64) -> f64 {
        let of_group = M::ln_marginal(centre, ln_size.exp());
        self.distinct.iter().map(|alike| alike.groups * of_group(alike.count, alike.size)).sum()
    }

    /// The likelihood times the hyperprior, in logs.
    pub fn ln_hyperposterior(&self, centre: f64, ln_size: f64) -> f64 {
        self.ln_likelihood(centre, ln_size) + M::ln_hyperprior(centre, ln_size)
    }
}

/// One entry for each distinct count and size, so that equal groups cost one term.
fn gather(mut groups: Vec<Alike>) -> Vec<Alike> {
    groups.sort_unstable_by(|a, b| a.count.total_cmp(&b.count).then(a.size.total_cmp(&b.size)));
    groups.dedup_by(|next, kept| {
        let is_same = next.count == kept.count && next.size == kept.size;
        if is_same {
            kept.groups += next.groups;
        }
        is_same
    });
    groups
}

fn totals(distinct: &[Alike]) -> Totals {
    Totals {
        groups: distinct.iter().map(|alike| alike.groups).sum(),
        count: distinct.iter().map(|alike| alike.count * alike.groups).sum(),
        smallest: distinct.iter().map(|alike| alike.size).fold(f64::INFINITY, f64::min),
    }
}
