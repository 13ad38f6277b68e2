//! Conjugate families with several parameters, and mixtures of them.

use std::fmt::Debug;

use credint_core::plumbing::check;
use credint_core::simulate::{Joint, Rng, Seed};
use credint_core::{Error, Result, SharedUnivariate, Univariate};

use crate::blend::Blend;
use crate::conjugate::Statistic;

/// A conjugate family with several dependent parameters, which are its *parts*.
pub trait Multivariate: Debug + Clone + Send + Sync + 'static {
    /// The sufficient statistic that updates this family.
    type Data: Statistic;

    /// The posterior under Jeffreys' prior.
    ///
    /// # Errors
    /// Fails if it is improper.
    fn under_jeffreys(data: &Self::Data) -> Result<Self>;

    /// The posterior under a flat prior.
    ///
    /// # Errors
    /// Fails if it is improper.
    fn under_flat(data: &Self::Data) -> Result<Self>;

    /// The number of parameters.
    fn parts(&self) -> usize;

    /// The distribution of one parameter, counted from zero.
    ///
    /// # Errors
    /// Fails if there is no such part.
    fn marginal(&self, part: usize) -> Result<SharedUnivariate>;

    /// The predictive of each thing observed in a new sample of this size.
    ///
    /// # Errors
    /// Fails if no sample can have this size.
    fn predictives(&self, size: f64) -> Result<Vec<SharedUnivariate>>;

    /// Appends one joint draw of the parameters to `into`, or with a `size` of the things observed next.
    ///
    /// # Errors
    /// Fails if a parameter or the size is beyond what can be simulated.
    fn draw(&self, size: Option<f64>, generator: &mut dyn Rng, into: &mut Vec<f64>) -> Result<()>;
}

impl<P: Multivariate> Blend<P> {
    /// The distribution of each parameter, or with a `size` of each thing observed next.
    ///
    /// # Errors
    /// Fails if no sample can have this size, or if the components differ in their number of parameters.
    pub fn marginals(&self, size: Option<f64>) -> Result<Vec<SharedUnivariate>> {
        if let Some(only) = self.only() {
            return marginals_of(only, size);
        }
        let each = self.parts().map(|(weight, component)| Ok((weight, marginals_of(component, size)?)));
        let each = Blend::new(each.collect::<Result<Vec<_>>>()?)?;
        let count = each.components().next().map_or(0, Vec::len);
        if each.components().any(|marginals| marginals.len() != count) {
            return Err(Error::Mismatch(
                "the mixture's components differ in their number of parameters".into(),
            ));
        }
        (0..count).map(|i| each.mixture_of(|marginals| Ok(marginals[i].clone()))).collect()
    }

    /// Joint draws of the parameters, or with a `size` of the things observed next.
    pub fn joint(self, size: Option<f64>) -> impl Joint + Debug + Send + Sync {
        JointOfBlend { blend: self, size }
    }

    /// ln BF₁₀ against one parameter being exactly `null`, by the Savage–Dickey ratio. `self` is the prior.
    ///
    /// # Errors
    /// Fails if there is no such part, or unless its prior density at `null` is finite and positive.
    pub fn ln_bayes_factor(&self, posterior: &Self, part: usize, null: f64) -> Result<f64> {
        let before = self.marginal(part)?.ln_density(null);
        let requirement = "where the prior has a finite, positive density";
        check::that(before.is_finite(), "the null value", null, requirement)?;
        Ok(before - posterior.marginal(part)?.ln_density(null))
    }

    fn marginal(&self, part: usize) -> Result<SharedUnivariate> {
        self.mixture_of(|component| component.marginal(part))
    }
}

fn marginals_of(family: &impl Multivariate, size: Option<f64>) -> Result<Vec<SharedUnivariate>> {
    match size {
        Some(size) => family.predictives(size),
        None => (0..family.parts()).map(|part| family.marginal(part)).collect(),
    }
}

#[derive(Debug)]
struct JointOfBlend<P> {
    blend: Blend<P>,
    size: Option<f64>,
}

impl<P: Multivariate> Joint for JointOfBlend<P> {
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        let picker = self.blend.picker()?;
        let mut generator = seed.generator();
        let mut row = Vec::new();
        let mut columns = vec![Vec::with_capacity(count); parts.len()];
        for _ in 0..count {
            row.clear();
            picker.pick(&mut generator)?.draw(self.size, &mut generator, &mut row)?;
            for (column, &part) in columns.iter_mut().zip(parts) {
                column
                    .push(*row.get(part).ok_or_else(|| Error::Mismatch(format!("there is no part {part}")))?);
            }
        }
        Ok(columns)
    }
}
