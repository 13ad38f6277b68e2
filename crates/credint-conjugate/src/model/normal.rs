use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::plumbing::special::ln_rising_excess;
use credint_core::simulate::Generator;
use credint_core::{
    InverseGamma, Normal, Position, Result, RootInverseGamma, SharedUnivariate, StudentT, Univariate,
};

use super::{Multivariate, improper, new_values};
use crate::{Conjugate, Statistic};

/// The size, mean and spread of some values. Merging stays accurate however far they lie from zero.
///
/// The evidence is the density of the values.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    size: f64,
    mean: Position,
    /// The sum of squares about the mean, or NaN if it was not given.
    squares: f64,
}

impl Sample {
    /// One value. Fails unless it is finite.
    #[inline]
    pub fn one(value: f64) -> Result<Self> {
        Ok(Self { size: 1.0, mean: check::finite("a value", value)?.into(), squares: 0.0 })
    }

    /// From a published summary. `sd` divides by n − 1, and may be left out where the true sd is known.
    pub fn from_summary(size: f64, mean: f64, sd: Option<f64>) -> Result<Self> {
        check::that(check::count("n", size)? >= 1.0, "n", size, "at least 1")?;
        let squares = sd.map_or(Ok(f64::NAN), |sd| {
            check::non_negative("the sample sd", sd).map(|sd| (size - 1.0) * sd * sd)
        })?;
        Ok(Self { size, mean: check::finite("the mean", mean)?.into(), squares })
    }

    /// The number of values.
    pub fn size(&self) -> f64 {
        self.size
    }

    /// Their mean.
    pub fn mean(&self) -> f64 {
        self.mean.get()
    }

    /// Their standard deviation, with divisor n − 1, if it is known.
    pub fn sd(&self) -> Option<f64> {
        Some((self.squares / (self.size - 1.0)).sqrt()).filter(|sd| !sd.is_nan())
    }

    pub(super) fn squares(&self) -> f64 {
        self.squares
    }

    /// The same values, each counted `weight` times.
    pub(super) fn weighted(self, weight: f64) -> Self {
        Self { size: weight * self.size, squares: weight * self.squares, ..self }
    }

    /// The posterior under a prior that uses up `lost` degrees of freedom.
    fn under_default(&self, lost: f64, too_few: &str) -> Result<NormalInverseGamma> {
        if self.size <= lost {
            Err(improper(too_few))
        } else if !(self.squares > 0.0) {
            Err(improper("the values show no spread, so it needs a known sd"))
        } else {
            NormalInverseGamma::new(self.mean(), self.size, (self.size - lost) / 2.0, self.squares / 2.0)
        }
    }
}

impl Statistic for Sample {
    #[inline]
    fn merge(&mut self, other: &Self) {
        let (gap, share) = (other.mean.minus(self.mean), other.size / (self.size + other.size));
        self.squares += other.squares + gap * gap * self.size * share;
        self.mean = self.mean + gap * share;
        self.size += other.size;
    }
}

/// A normal's mean and variance: variance ~ InverseGamma(a, b), and mean ~ Normal(m, variance / k).
///
/// Part 0 is the mean and part 1 the standard deviation. Jeffreys' prior is 1/variance, and the flat one is flat
/// in the mean and the sd.
#[derive(Debug, Clone)]
pub struct NormalInverseGamma {
    m: f64,
    k: f64,
    variance: InverseGamma,
}

impl NormalInverseGamma {
    /// Fails unless `k`, `a` and `b` are positive.
    pub fn new(m: f64, k: f64, a: f64, b: f64) -> Result<Self> {
        let variance = InverseGamma::new(check::shape("a", a)?, check::positive("b", b)?)?;
        Ok(Self { m: check::finite("m", m)?, k: check::positive("k", k)?, variance })
    }

    /// m, k, a and b.
    pub fn parameters(&self) -> [f64; 4] {
        [self.m, self.k, self.variance.shape(), self.variance.scale()]
    }

    /// The t of a quantity whose variance is `share` times the normal's.
    fn t(&self, share: f64) -> Result<SharedUnivariate> {
        let [m, _, a, b] = self.parameters();
        Ok(Arc::new(StudentT::new(2.0 * a, m, (b / a * share).sqrt())?))
    }
}

impl Conjugate<Sample> for NormalInverseGamma {
    fn posterior(&self, data: &Sample) -> Result<Self> {
        let [m, k, a, b] = self.parameters();
        let prior = Sample { size: k, mean: m.into(), squares: 2.0 * b };
        // Merging into the weightier side keeps a vague mean from costing digits.
        let (mut all, lighter) = if k < data.size { (*data, prior) } else { (prior, *data) };
        all.merge(&lighter);
        Self::new(all.mean(), all.size, a + data.size / 2.0, all.squares / 2.0)
    }

    fn ln_evidence(&self, data: &Sample) -> Result<f64> {
        let ([_, k, a, b], [_, k_after, _, b_after]) =
            (self.parameters(), self.posterior(data)?.parameters());
        let half = data.size / 2.0;
        let gammas = ln_rising_excess(a, half) + half * a.ln();
        Ok(gammas + a * (b / b_after).ln() - half * (std::f64::consts::TAU * b_after).ln()
            + 0.5 * (k / k_after).ln())
    }
}

impl Multivariate for NormalInverseGamma {
    type Data = Sample;

    fn under_jeffreys(data: &Sample) -> Result<Self> {
        data.under_default(
            1.0,
            "one value says nothing of the spread, so it needs a second value, a known sd",
        )
    }

    fn under_flat(data: &Sample) -> Result<Self> {
        data.under_default(2.0, "under a flat prior it needs three values, a known sd")
    }

    fn parts(&self) -> usize {
        2
    }

    fn marginal(&self, part: usize) -> Result<SharedUnivariate> {
        if part == 0 {
            self.t(1.0 / self.k)
        } else {
            Ok(Arc::new(RootInverseGamma::new(self.variance.clone())))
        }
    }

    fn predictives(&self, size: f64) -> Result<Vec<SharedUnivariate>> {
        Ok(vec![self.t(1.0 / self.k + 1.0 / new_values(size)?)?])
    }

    fn draw(&self, size: Option<f64>, generator: &mut Generator, into: &mut Vec<f64>) -> Result<()> {
        let sd = self.variance.draw(generator)?.sqrt();
        let share = 1.0 / self.k + size.map_or(0.0, f64::recip);
        into.extend([self.m + sd * share.sqrt() * Normal::new(0.0, 1.0)?.draw(generator)?, sd]);
        Ok(())
    }
}
