use std::fmt::{self, Debug};
use std::sync::Arc;

use credint_core::simulate::{Joint, Seed};
use credint_core::{Error, Result, SharedUnivariate, Univariate};

use super::population::{Poolable, observed};
use super::{grid, group};
use crate::blend::Blend;
use crate::conjugate::Conjugate;

/// The full hierarchical posterior: each group's parameter, integrated over the population's centre and size.
///
/// The integral is a trapezoid rule on a grid fitted to the hyperposterior. Interval ends are good to about
/// 1e-5 of their width. The implementations of [`Poolable`] state the hyperpriors.
///
/// ```
/// use credint_conjugate::Trials;
/// use credint_conjugate::pooling::Hierarchy;
///
/// let wards = vec![Trials::new(0, 5)?, Trials::new(12, 40)?, Trials::new(9, 50)?, Trials::new(20, 60)?];
/// let hierarchy = Hierarchy::fit(wards)?;
/// // The small ward saw nothing, and is drawn toward the others.
/// let small = hierarchy.posterior(&hierarchy.groups()[0])?;
/// assert!(small.quantile(0.5)? > 0.1);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Hierarchy<M: Poolable> {
    groups: Vec<M>,
    /// The hyperposterior, which has one population for each node of the grid.
    populations: Blend<M::Family>,
}

impl<M: Poolable> Hierarchy<M> {
    /// Finds the posterior of the population that these groups come from.
    ///
    /// # Errors
    /// Fails with fewer than two groups, or if every count is at an extreme, which leaves the posterior improper.
    pub fn fit(groups: Vec<M>) -> Result<Self> {
        Ok(Self { populations: grid::populations(&groups)?, groups })
    }

    /// The groups that were fitted, in their order.
    pub fn groups(&self) -> &[M] {
        &self.groups
    }

    /// The posterior of a group with these data, which must be one of those fitted.
    ///
    /// # Errors
    /// Fails if its density cannot be tabulated to full accuracy.
    pub fn posterior(&self, group: &M) -> Result<SharedUnivariate> {
        // The weights already hold this group's evidence.
        group::posterior::<M>(&self.populations.try_map(|population| population.posterior(group))?)
    }

    /// Joint draws of the groups' parameters, or with a `size` of each group's next count.
    pub fn joint(self: Arc<Self>, size: Option<f64>) -> impl Joint + Debug + Send + Sync {
        JointOfGroups { hierarchy: self, size }
    }
}

// The thousands of populations would bury the groups.
impl<M: Poolable> Debug for Hierarchy<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hierarchy").field("groups", &self.groups).finish_non_exhaustive()
    }
}

#[derive(Debug)]
struct JointOfGroups<M: Poolable> {
    hierarchy: Arc<Hierarchy<M>>,
    size: Option<f64>,
}

impl<M: Poolable> JointOfGroups<M> {
    /// One group's draws, each under the population drawn for that row.
    fn column(&self, part: usize, populations: &[&M::Family], seed: Seed) -> Result<Vec<f64>> {
        let Some(group) = self.hierarchy.groups.get(part) else {
            return Err(Error::Mismatch(format!("there is no group {part}")));
        };
        let mut generator = seed.stream(part).generator();
        let draw = |population: &&M::Family| {
            let parameter = population.posterior(group)?.draw(&mut generator)?;
            observed::<M>(parameter, self.size, &mut generator)
        };
        populations.iter().map(draw).collect()
    }
}

impl<M: Poolable> Joint for JointOfGroups<M> {
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        let picker = self.hierarchy.populations.picker()?;
        let mut generator = seed.generator();
        let populations = (0..count).map(|_| picker.pick(&mut generator)).collect::<Result<Vec<_>>>()?;
        parts.iter().map(|&part| self.column(part, &populations, seed)).collect()
    }
}
