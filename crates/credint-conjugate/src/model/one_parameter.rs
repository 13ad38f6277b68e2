//! What a model with one parameter supplies, so that it can take any prior.

use std::fmt::Debug;

use credint_core::{Position, Result, SharedUnivariate, Signature, Support, Tangent, Univariate};

use crate::conjugate::{Conjugate, Statistic};

/// The data of a model with one parameter. [`Prior`](crate::Prior) updates any prior with them.
pub trait Model: Statistic {
    /// The family of conjugate priors.
    type Family: Univariate + Conjugate<Self> + Debug + Clone + Send + Sync + 'static;

    /// The values that the parameter can take.
    const RANGE: Support;

    /// The log likelihood of a value of the parameter, and its slope.
    fn ln_likelihood(&self, parameter: Position) -> Tangent;

    /// The posterior under a flat prior.
    ///
    /// # Errors
    /// Fails if it is improper.
    fn under_flat(&self) -> Result<Self::Family>;

    /// The posterior under Jeffreys' prior.
    ///
    /// # Errors
    /// Fails if it is improper.
    fn under_jeffreys(&self) -> Result<Self::Family>;

    /// The flat prior, if it is proper.
    fn flat_prior() -> Option<Self::Family> {
        None
    }

    /// Jeffreys' prior, if it is proper.
    fn jeffreys_prior() -> Option<Self::Family> {
        None
    }

    /// The member of the conjugate family that a named family with these parameters is, if any.
    fn recognise(family: &Signature, parameters: &[f64]) -> Option<Self::Family>;

    /// The predictive for a new sample of this size, from a conjugate posterior.
    ///
    /// # Errors
    /// Fails if no sample can have this size.
    fn predictive(&self, posterior: &Self::Family, size: f64) -> Result<SharedUnivariate>;

    /// The predictive for a new sample of this size, from any posterior.
    ///
    /// # Errors
    /// Fails if no sample can have this size, or if an integral misses its tolerance.
    fn predictive_by_quadrature(&self, posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate>;

    /// The values of the parameter that these data leave possible.
    fn possible_range(&self) -> Support {
        Self::RANGE
    }

    /// Values of the parameter that resolve the likelihood, as [`Univariate::landmarks`] do a density.
    fn landmarks(&self) -> Vec<f64> {
        self.under_flat().map_or(Vec::new(), |likelihood| likelihood.landmarks())
    }
}

/// A model whose data are a count out of some size: [`Trials`](crate::Trials) or [`Counts`](crate::Counts).
///
/// It cannot be implemented outside this crate.
pub trait CountModel: Model + Counting {
    /// The data for one count out of `size` trials, or over the exposure `size`.
    ///
    /// # Errors
    /// Fails unless the count is whole, and possible at that size.
    fn from_count(count: f64, size: f64) -> Result<Self>;

    /// The total count and the total size.
    fn totals(&self) -> (f64, f64);

    /// The distribution of the count out of `size`, at a known parameter.
    ///
    /// # Errors
    /// Fails if the parameter or the size is out of range.
    fn count_given(parameter: f64, size: f64) -> Result<SharedUnivariate>;
}

/// What this crate's solvers need of a [`CountModel`]. It is not exported, which seals that trait.
pub trait Counting: Model {
    /// The data, unchecked, for a count that need not be whole. The likelihood is smooth in it.
    fn from_amount(amount: f64, size: f64) -> Self;

    /// The variance of the count for each unit of size.
    fn unit_variance(parameter: f64) -> f64;

    /// The variable that exceeds the parameter just when the count is at most `count`. Fails if that is certain.
    fn threshold(count: f64, size: f64) -> Result<Self::Family>;
}
