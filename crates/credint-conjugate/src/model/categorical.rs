use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::simulate::Generator;
use credint_core::{
    Beta, BetaBinomial, Binomial, Error, Gamma, Result, SharedUnivariate, Uniform, Univariate,
};

use super::Multivariate;
use crate::{Conjugate, Statistic};

/// How often each category was seen. The evidence is the probability of these counts.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    counts: Vec<f64>,
}

impl Tally {
    /// Fails unless every count is a whole number.
    pub fn new(counts: Vec<f64>) -> Result<Self> {
        counts.iter().try_for_each(|&count| check::count("a count", count).map(drop))?;
        Ok(Self { counts })
    }

    /// The counts.
    pub fn counts(&self) -> &[f64] {
        &self.counts
    }
}

impl Statistic for Tally {
    /// Categories match by position, and the shorter tally has none of the rest.
    fn merge(&mut self, other: &Self) {
        self.counts.resize(self.counts.len().max(other.counts.len()), 0.0);
        self.counts.iter_mut().zip(&other.counts).for_each(|(count, more)| *count += more);
    }
}

/// Shares that sum to 1, with density ∝ Π shareᵢ^(aᵢ − 1). Part i is the i-th share.
#[derive(Debug, Clone, PartialEq)]
pub struct Dirichlet {
    shapes: Vec<f64>,
    /// For each share, the sum of the shapes before it and of those after it, neither by subtraction.
    around: Vec<(f64, f64)>,
}

impl Dirichlet {
    /// Fails unless there are at least two shapes, all positive.
    pub fn new(shapes: Vec<f64>) -> Result<Self> {
        check::that(shapes.len() >= 2, "the number of categories", shapes.len() as f64, "at least 2")?;
        let mut around = vec![(0.0, 0.0); shapes.len()];
        for (i, j) in (1..shapes.len()).zip((0..shapes.len() - 1).rev()) {
            (around[i].0, around[j].1) = (around[i - 1].0 + shapes[i - 1], around[j + 1].1 + shapes[j + 1]);
        }
        shapes.iter().try_for_each(|&shape| check::shape("a shape", shape).map(drop))?;
        Ok(Self { shapes, around })
    }

    /// The shapes.
    pub fn shapes(&self) -> &[f64] {
        &self.shapes
    }

    fn others(&self, part: usize) -> f64 {
        self.around[part].0 + self.around[part].1
    }

    fn check_fits(&self, data: &Tally) -> Result<()> {
        match (self.shapes.len(), data.counts.len()) {
            (prior, data) if prior != data => {
                Err(Error::Mismatch(format!("the prior has {prior} categories, but the data have {data}")))
            }
            _ => Ok(()),
        }
    }
}

impl Conjugate<Tally> for Dirichlet {
    fn posterior(&self, data: &Tally) -> Result<Self> {
        self.check_fits(data)?;
        Self::new(self.shapes.iter().zip(&data.counts).map(|(shape, count)| shape + count).collect())
    }

    /// Each count is beta-binomial among those that the earlier categories left.
    fn ln_evidence(&self, data: &Tally) -> Result<f64> {
        self.check_fits(data)?;
        let (mut left, mut sum) = (data.counts.iter().sum::<f64>(), 0.0);
        for i in 0..self.shapes.len() - 1 {
            sum += BetaBinomial::new(left, self.shapes[i], self.around[i].1)?.ln_density(data.counts[i]);
            left -= data.counts[i];
        }
        Ok(sum)
    }
}

impl Multivariate for Dirichlet {
    type Data = Tally;

    fn under_jeffreys(data: &Tally) -> Result<Self> {
        Self::new(vec![0.5; data.counts.len()])?.posterior(data)
    }

    fn under_flat(data: &Tally) -> Result<Self> {
        Self::new(vec![1.0; data.counts.len()])?.posterior(data)
    }

    fn parts(&self) -> usize {
        self.shapes.len()
    }

    fn marginal(&self, part: usize) -> Result<SharedUnivariate> {
        check::that(part < self.parts(), "the part", part as f64, "one of the categories")?;
        Ok(Arc::new(Beta::new(self.shapes[part], self.others(part))?))
    }

    fn predictives(&self, size: f64) -> Result<Vec<SharedUnivariate>> {
        let size = check::count("the number of new trials", size)?;
        (0..self.parts())
            .map(|i| {
                Ok(Arc::new(BetaBinomial::new(size, self.shapes[i], self.others(i))?) as SharedUnivariate)
            })
            .collect()
    }

    fn draw(&self, size: Option<f64>, generator: &mut Generator, into: &mut Vec<f64>) -> Result<()> {
        if let Some(mut left) = size {
            for (&shape, &(_, after)) in self.shapes.iter().zip(&self.around) {
                let share = if after > 0.0 { Beta::new(shape, after)?.draw(generator)? } else { 1.0 };
                let count = Binomial::new(left, share)?.draw(generator)?;
                into.push(count);
                left -= count;
            }
            return Ok(());
        }
        // In logs, since a gamma with a small shape underflows.
        for &shape in &self.shapes {
            let (boosted, uniform) =
                (Gamma::new(shape + 1.0, 1.0)?.draw(generator)?, Uniform::new(0.0, 1.0)?.draw(generator)?);
            into.push(boosted.ln() + uniform.ln() / shape);
        }
        let total = credint_core::plumbing::special::ln_sum_exp(into.iter().copied());
        into.iter_mut().for_each(|share| *share = (*share - total).exp());
        Ok(())
    }
}
