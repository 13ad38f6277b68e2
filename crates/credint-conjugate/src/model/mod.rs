//! The models. Each file holds a sufficient statistic and its conjugate update.

mod binomial;
mod categorical;
mod exponential;
mod known_sd;
mod normal;
mod poisson;
mod uniform;

pub use binomial::Trials;
pub use categorical::{Dirichlet, Tally};
use credint_core::simulate::Joint;
use credint_core::{Error, Position, Result, SharedUnivariate, Signature, Support, Tangent, Univariate};
pub use exponential::Lifetimes;
pub use known_sd::KnownSd;
pub use normal::{NormalInverseGamma, Sample};
pub use poisson::Counts;
pub use uniform::Maximum;

use crate::{Blend, Conjugate, Statistic};

/// The data of a model with one parameter.
pub trait Model: Statistic {
    /// The conjugate family.
    type Family: Univariate + Conjugate<Self> + Clone + Send + Sync + 'static;

    /// The values that the parameter can take.
    const RANGE: Support;

    /// The log likelihood and its slope.
    fn ln_likelihood(&self, parameter: Position) -> Tangent;

    /// The posterior under a flat prior. Fails if it is improper.
    fn under_flat(&self) -> Result<Self::Family>;

    /// The posterior under Jeffreys' prior. Fails if it is improper.
    fn under_jeffreys(&self) -> Result<Self::Family>;

    /// Jeffreys' prior and the flat one, if they are proper.
    fn proper_defaults() -> Option<[Self::Family; 2]> {
        None
    }

    /// The member of the conjugate family that a named family with these parameters is, if any.
    fn recognise(family: &Signature, parameters: &[f64]) -> Option<Self::Family>;

    /// The posterior predictive for a new sample of this size.
    fn predictive(&self, posterior: &Self::Family, size: f64) -> Result<SharedUnivariate>;

    /// The same for any posterior.
    fn predictive_by_quadrature(&self, posterior: SharedUnivariate, size: f64) -> Result<SharedUnivariate>;

    /// The parameters that these data leave possible.
    fn possible_range(&self) -> Support {
        Self::RANGE
    }

    /// Points that resolve the likelihood.
    fn landmarks(&self) -> Vec<f64> {
        self.under_flat().map_or(Vec::new(), |likelihood| likelihood.landmarks())
    }
}

/// A model whose data are a count out of some size: trials or exposure.
pub trait CountModel: Model {
    /// The data for one count.
    fn from_count(count: f64, size: f64) -> Result<Self>;

    /// The same unchecked, for a count that need not be whole. The likelihood is smooth in it.
    fn from_amount(amount: f64, size: f64) -> Self;

    /// The total count and the total size.
    fn totals(&self) -> (f64, f64);

    /// The count's distribution at a known parameter.
    fn count_given(parameter: f64, size: f64) -> Result<SharedUnivariate>;

    /// The variance of the count for each unit of size.
    fn unit_variance(parameter: f64) -> f64;

    /// The variable that exceeds the parameter just when the count is at most `count`. Fails if that is certain.
    fn threshold(count: f64, size: f64) -> Result<Self::Family>;
}

/// A conjugate family with several dependent parameters.
pub trait Multivariate: Clone + Send + Sync + 'static {
    /// The data that update it.
    type Data: Statistic;

    /// The posterior under Jeffreys' prior. Fails if it is improper.
    fn under_jeffreys(data: &Self::Data) -> Result<Self>;

    /// The posterior under a flat prior. Fails if it is improper.
    fn under_flat(data: &Self::Data) -> Result<Self>;

    /// The number of parameters.
    fn parts(&self) -> usize;

    /// One parameter's distribution.
    fn marginal(&self, part: usize) -> Result<SharedUnivariate>;

    /// The posterior predictive of each thing observed in a new sample of this size.
    fn predictives(&self, size: f64) -> Result<Vec<SharedUnivariate>>;

    /// One joint draw of the parameters, or with a `size` of the things observed next.
    fn draw(
        &self,
        size: Option<f64>,
        generator: &mut credint_core::simulate::Generator,
        into: &mut Vec<f64>,
    ) -> Result<()>;
}

impl<P: Multivariate> Blend<P> {
    /// The distribution of each parameter, or with a `size` of each thing observed next.
    pub fn marginals(&self, size: Option<f64>) -> Result<Vec<SharedUnivariate>> {
        let of_part = |part: &P| match size {
            Some(size) => part.predictives(size),
            None => (0..part.parts()).map(|i| part.marginal(i)).collect(),
        };
        if let Some(only) = self.only() {
            return of_part(only);
        }
        let each =
            self.parts().map(|(weight, part)| Ok((weight, of_part(part)?))).collect::<Result<Vec<_>>>()?;
        let count = each[0].1.len();
        let each = Blend::new(each)?;
        (0..count).map(|i| each.mixture_of(|marginals| Ok(marginals[i].clone()))).collect()
    }

    /// Joint draws of the same quantities.
    pub fn joint(self, size: Option<f64>) -> impl Joint + Send + Sync {
        JointOf(self, size)
    }

    /// ln BF₁₀ against one parameter being exactly `null`, by the Savage–Dickey ratio. `self` is the prior.
    pub fn ln_bayes_factor(&self, posterior: &Self, part: usize, null: f64) -> Result<f64> {
        let height = |blend: &Self| Ok(blend.mixture_of(|each| each.marginal(part))?.ln_density(null));
        let prior = height(self)?;
        credint_core::plumbing::check::that(
            f64::is_finite(prior),
            "the null value",
            null,
            "where the prior has a finite, positive density",
        )?;
        Ok(prior - height(posterior)?)
    }
}

struct JointOf<P>(Blend<P>, Option<f64>);

impl<P: Multivariate> Joint for JointOf<P> {
    fn columns(
        &self,
        parts: &[usize],
        count: usize,
        seed: credint_core::simulate::Seed,
    ) -> Result<Vec<Vec<f64>>> {
        let (mut generator, mut row) = (seed.generator(), Vec::new());
        let mut columns = vec![Vec::with_capacity(count); parts.len()];
        for _ in 0..count {
            row.clear();
            self.0.pick(&mut generator)?.draw(self.1, &mut generator, &mut row)?;
            columns
                .iter_mut()
                .zip(parts)
                .for_each(|(column, &part)| column.push(row.get(part).copied().unwrap_or(f64::NAN)));
        }
        Ok(columns)
    }
}

/// By Bayes' rule at the posterior's centre, where all three densities are accurate at any sample size.
fn ln_evidence_at<M: Model>(centre: Position, prior: &M::Family, posterior: &M::Family, data: &M) -> f64 {
    data.ln_likelihood(centre).ln_density + prior.ln_density_at(centre) - posterior.ln_density_at(centre)
}

fn improper(remedy: &str) -> Error {
    Error::Improper(format!("the posterior is improper: {remedy}, or a proper prior"))
}

fn new_values(size: f64) -> Result<f64> {
    let is_valid = size >= 1.0 && size.fract() == 0.0;
    credint_core::plumbing::check::that(is_valid, "the number of new values", size, "a whole number from 1")
}

/// What Pearson's test of one common rate needs, beyond the totals.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Scatter {
    rows: f64,
    /// Σ count² / size.
    squares: f64,
    /// Σ 1 / size.
    inverse_sizes: f64,
}

impl Scatter {
    #[inline]
    fn of(count: f64, size: f64) -> Self {
        let inverse = if size > 0.0 { 1.0 / size } else { 0.0 };
        Self {
            rows: f64::from(u8::from(size > 0.0)),
            squares: count * count * inverse,
            inverse_sizes: inverse,
        }
    }

    #[inline]
    fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.squares += other.squares;
        self.inverse_sizes += other.inverse_sizes;
    }

    fn overdispersion<M: CountModel>(&self, data: &M) -> Option<f64> {
        let (count, size) = data.totals();
        let variance = M::unit_variance(count / size);
        // Small expected counts make the statistic noisier than a chi-squared.
        excess(
            (self.squares - count * count / size) / variance,
            self.rows - 1.0,
            self.inverse_sizes / variance,
        )
    }
}

/// A chi-squared statistic over its degrees of freedom, if it is both large and six standard errors out.
fn excess(statistic: f64, freedom: f64, extra_variance: f64) -> Option<f64> {
    let is_clear = statistic > freedom + 6.0 * (2.0 * freedom + extra_variance).sqrt() + 6.0;
    (freedom >= 1.0 && is_clear && statistic > 1.3 * freedom).then(|| statistic / freedom)
}
