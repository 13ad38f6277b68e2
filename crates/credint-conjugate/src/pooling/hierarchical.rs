use std::sync::Arc;

use credint_core::simulate::{Joint, Seed};
use credint_core::{Atoms, Error, Result, SharedUnivariate, Univariate};

use super::{Poolable, grid, group};
use crate::Conjugate;

/// The full hierarchical posterior: each group's parameter, integrated over the population's centre and size.
///
/// The integral is a trapezoid rule on a grid fitted to the hyperposterior. Interval ends are good to about
/// 1e-5 of their width. The implementations of [`Poolable`] state the hyperpriors.
pub struct Hierarchy<M: Poolable> {
    groups: Vec<M>,
    /// Log weights that sum to one, and the population at each node.
    nodes: Vec<(f64, M::Family)>,
}

impl<M: Poolable> Hierarchy<M> {
    /// Fails with fewer than two groups, or if every count is at an extreme, which leaves the posterior improper.
    pub fn fit(groups: Vec<M>) -> Result<Self> {
        Ok(Self { nodes: grid::nodes(&groups)?, groups })
    }

    /// The posterior of a group with these data, which must be one of those fitted.
    pub fn posterior(&self, group: &M) -> Result<SharedUnivariate> {
        let members =
            self.nodes.iter().map(|(ln_weight, population)| Ok((*ln_weight, population.posterior(group)?)));
        group::posterior::<M>(&members.collect::<Result<Vec<_>>>()?)
    }

    /// Joint draws of the groups' parameters, or with a `size` of each group's next count.
    pub fn joint(self: Arc<Self>, size: Option<f64>) -> impl Joint + Send + Sync {
        Groups(self, size)
    }
}

struct Groups<M: Poolable>(Arc<Hierarchy<M>>, Option<f64>);

impl<M: Poolable> Joint for Groups<M> {
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        let Hierarchy { groups, nodes } = &*self.0;
        let which = Atoms::new(nodes.iter().enumerate().map(|(i, node)| (i as f64, node.0.exp())).collect())?;
        let picks = credint_core::simulate::sample(&which, count, seed)?;
        let column = |&part: &usize| {
            let group =
                groups.get(part).ok_or_else(|| Error::Mismatch(format!("there is no group {part}")))?;
            let mut generator = seed.stream(part).generator();
            let draw = |&pick: &f64| {
                let parameter = nodes[pick as usize].1.posterior(group)?.draw(&mut generator)?;
                super::observed::<M>(parameter, self.1, &mut generator)
            };
            picks.iter().map(draw).collect()
        };
        parts.iter().map(column).collect()
    }
}
