use std::f64::consts::TAU;
use std::fmt;
use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::plumbing::special::ln_rising_excess;
use credint_core::simulate::Rng;
use credint_core::{InverseGamma, Normal, Result, RootInverseGamma, SharedUnivariate, StudentT, Univariate};

use super::multivariate::Multivariate;
use super::sample::Sample;
use super::shared::{improper, new_values, write_family};
use crate::conjugate::{Conjugate, Statistic};

/// A normal's mean and variance: variance ~ InverseGamma(a, b), and mean ~ Normal(m, variance / k).
///
/// Part 0 is the mean and part 1 the standard deviation. Jeffreys' prior is 1/variance, and the flat one is flat
/// in the mean and the sd. It prints as `nig(m, k, a, b)`.
///
/// ```
/// use credint_conjugate::{Conjugate, Multivariate, NormalInverseGamma, Sample};
///
/// let prior = NormalInverseGamma::new(0.0, 1.0, 2.0, 2.0)?;
/// let posterior = prior.posterior(&Sample::from_values(&[2.0, 4.0, 6.0])?)?;
/// assert_eq!(posterior.to_string(), "nig(3, 4, 3.5, 12)");
/// assert_eq!(posterior.marginal(0)?.mean()?, Some(3.0));
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct NormalInverseGamma {
    m: f64,
    k: f64,
    variance: InverseGamma,
}

impl NormalInverseGamma {
    /// The distribution with these parameters.
    ///
    /// # Errors
    /// Fails unless `m` is finite, and `k`, `a` and `b` are positive.
    pub fn new(m: f64, k: f64, a: f64, b: f64) -> Result<Self> {
        let variance = InverseGamma::new(check::shape("a", a)?, check::positive("b", b)?)?;
        Ok(Self { m: check::finite("m", m)?, k: check::positive("k", k)?, variance })
    }

    /// The centre of the mean's distribution.
    pub fn m(&self) -> f64 {
        self.m
    }

    /// The number of values that the belief about the mean is worth.
    pub fn k(&self) -> f64 {
        self.k
    }

    /// The shape of the variance's distribution.
    pub fn a(&self) -> f64 {
        self.variance.shape()
    }

    /// The scale of the variance's distribution.
    pub fn b(&self) -> f64 {
        self.variance.scale()
    }

    /// The parameters in the order of [`Self::new`]: m, k, a and b.
    pub fn parameters(&self) -> [f64; 4] {
        [self.m, self.k, self.a(), self.b()]
    }

    /// The posterior under an improper prior that uses up `lost` degrees of freedom.
    fn under_default(data: &Sample, lost: f64, too_few: &str) -> Result<Self> {
        if data.size <= lost {
            Err(improper(too_few))
        } else if !(data.squares > 0.0) {
            Err(improper("the values show no spread, so it needs a known sd"))
        } else {
            Self::new(data.mean(), data.size, (data.size - lost) / 2.0, data.squares / 2.0)
        }
    }

    /// The t of a quantity whose variance is `share` times the normal's.
    fn t(&self, share: f64) -> Result<SharedUnivariate> {
        let scale = (self.b() / self.a() * share).sqrt();
        Ok(Arc::new(StudentT::new(2.0 * self.a(), self.m, scale)?))
    }
}

impl PartialEq for NormalInverseGamma {
    fn eq(&self, other: &Self) -> bool {
        self.parameters() == other.parameters()
    }
}

impl fmt::Display for NormalInverseGamma {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_family("nig", &self.parameters(), f)
    }
}

impl Conjugate<Sample> for NormalInverseGamma {
    fn posterior(&self, data: &Sample) -> Result<Self> {
        let prior = Sample { size: self.k, mean: self.m.into(), squares: 2.0 * self.b() };
        // Merging into the weightier side keeps a vague mean from costing digits.
        let (mut all, lighter) = if prior.size < data.size { (*data, prior) } else { (prior, *data) };
        all.merge(&lighter);
        Self::new(all.mean(), all.size, self.a() + data.size / 2.0, all.squares / 2.0)
    }

    fn ln_evidence(&self, data: &Sample) -> Result<f64> {
        let after = self.posterior(data)?;
        let half = data.size / 2.0;
        let ln_gamma_ratio = ln_rising_excess(self.a(), half) + half * self.a().ln();
        let of_variance =
            ln_gamma_ratio + self.a() * (self.b() / after.b()).ln() - half * (TAU * after.b()).ln();
        Ok(of_variance + 0.5 * (self.k / after.k).ln())
    }
}

impl Multivariate for NormalInverseGamma {
    type Data = Sample;

    fn under_jeffreys(data: &Sample) -> Result<Self> {
        let too_few = "one value says nothing of the spread, so it needs a second value, a known sd";
        Self::under_default(data, 1.0, too_few)
    }

    fn under_flat(data: &Sample) -> Result<Self> {
        Self::under_default(data, 2.0, "under a flat prior it needs three values, a known sd")
    }

    fn parts(&self) -> usize {
        2
    }

    fn marginal(&self, part: usize) -> Result<SharedUnivariate> {
        check::that(part < self.parts(), "the part", part as f64, "0 for the mean or 1 for the sd")?;
        if part == 0 {
            self.t(1.0 / self.k)
        } else {
            Ok(Arc::new(RootInverseGamma::new(self.variance.clone())))
        }
    }

    fn predictives(&self, size: f64) -> Result<Vec<SharedUnivariate>> {
        Ok(vec![self.t(1.0 / self.k + 1.0 / new_values(size)?)?])
    }

    /// With a `size`, the draw is the mean of the new values and then the sd that they were drawn at.
    fn draw(&self, size: Option<f64>, generator: &mut dyn Rng, into: &mut Vec<f64>) -> Result<()> {
        let sd = self.variance.draw(generator)?.sqrt();
        let share = 1.0 / self.k + size.map_or(0.0, f64::recip);
        let mean = self.m + sd * share.sqrt() * Normal::new(0.0, 1.0)?.draw(generator)?;
        into.extend([mean, sd]);
        Ok(())
    }
}
