use std::fmt;
use std::sync::Arc;

use credint_core::plumbing::check;
use credint_core::plumbing::special::ln_sum_exp;
use credint_core::simulate::Rng;
use credint_core::{
    Beta, BetaBinomial, Binomial, Error, Gamma, Result, SharedUnivariate, Uniform, Univariate,
};

use super::multivariate::Multivariate;
use super::shared::{new_trials, write_family};
use crate::conjugate::{Conjugate, Statistic};

/// How often each category was seen.
///
/// It updates a [`Dirichlet`], and the evidence is the probability of these counts.
#[derive(Debug, Clone, PartialEq)]
pub struct Tally {
    counts: Vec<f64>,
}

impl Tally {
    /// The tally with one count for each category.
    ///
    /// # Errors
    /// Fails unless every count is a whole number.
    pub fn new(counts: Vec<f64>) -> Result<Self> {
        for &count in &counts {
            check::count("a count", count)?;
        }
        Ok(Self { counts })
    }

    /// Each category's count.
    pub fn counts(&self) -> &[f64] {
        &self.counts
    }
}

impl Statistic for Tally {
    /// Categories match by position, and the shorter tally has none of the rest.
    fn merge(&mut self, other: &Self) {
        self.counts.resize(self.counts.len().max(other.counts.len()), 0.0);
        for (count, more) in self.counts.iter_mut().zip(&other.counts) {
            *count += more;
        }
    }
}

/// Shares that sum to 1, with density ∝ Π shareᵢ^(aᵢ − 1). Part i is the i-th share.
///
/// It prints as `dirichlet(a, …)`.
///
/// ```
/// use credint_conjugate::{Conjugate, Dirichlet, Multivariate, Tally};
///
/// let posterior = Dirichlet::new(vec![1.0; 3])?.posterior(&Tally::new(vec![12.0, 7.0, 3.0])?)?;
/// assert_eq!(posterior.to_string(), "dirichlet(13, 8, 4)");
/// assert_eq!(posterior.marginal(0)?.to_string(), "beta(13, 12)");
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Dirichlet {
    shapes: Vec<f64>,
    others: Vec<Others>,
}

/// The sums of the shapes to each side of one. Neither comes by subtraction, so a huge shape costs them no digits.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Others {
    before: f64,
    after: f64,
}

impl Others {
    fn total(self) -> f64 {
        self.before + self.after
    }
}

impl Dirichlet {
    /// The distribution with one shape for each category.
    ///
    /// # Errors
    /// Fails unless there are at least two shapes, all positive.
    pub fn new(shapes: Vec<f64>) -> Result<Self> {
        let count = shapes.len();
        check::that(count >= 2, "the number of categories", count as f64, "at least 2")?;
        for &shape in &shapes {
            check::shape("a shape", shape)?;
        }
        let mut others = vec![Others { before: 0.0, after: 0.0 }; count];
        for i in 1..count {
            others[i].before = others[i - 1].before + shapes[i - 1];
        }
        for i in (0..count - 1).rev() {
            others[i].after = others[i + 1].after + shapes[i + 1];
        }
        Ok(Self { shapes, others })
    }

    /// Each category's shape.
    pub fn shapes(&self) -> &[f64] {
        &self.shapes
    }

    fn check_fits(&self, data: &Tally) -> Result<()> {
        let (expected, found) = (self.shapes.len(), data.counts.len());
        if expected == found {
            return Ok(());
        }
        Err(Error::Mismatch(format!("the prior has {expected} categories, but the data have {found}")))
    }

    /// Each count is binomial among the trials that the earlier categories left.
    fn draw_counts(&self, trials: f64, generator: &mut dyn Rng, into: &mut Vec<f64>) -> Result<()> {
        let mut left = trials;
        for (&shape, others) in self.shapes.iter().zip(&self.others) {
            let share =
                if others.after > 0.0 { Beta::new(shape, others.after)?.draw(generator)? } else { 1.0 };
            let count = Binomial::new(left, share)?.draw(generator)?;
            into.push(count);
            left -= count;
        }
        Ok(())
    }

    /// Gammas over their sum. One with a small shape underflows, so each is Gamma(shape + 1)·U^(1/shape), in logs.
    fn draw_shares(&self, generator: &mut dyn Rng, into: &mut Vec<f64>) -> Result<()> {
        let start = into.len();
        for &shape in &self.shapes {
            let boosted = Gamma::new(shape + 1.0, 1.0)?.draw(generator)?;
            let uniform = Uniform::new(0.0, 1.0)?.draw(generator)?;
            into.push(boosted.ln() + uniform.ln() / shape);
        }
        let shares = &mut into[start..];
        let ln_total = ln_sum_exp(shares.iter().copied());
        for share in shares {
            *share = (*share - ln_total).exp();
        }
        Ok(())
    }
}

impl fmt::Display for Dirichlet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_family("dirichlet", &self.shapes, f)
    }
}

impl Conjugate<Tally> for Dirichlet {
    fn posterior(&self, data: &Tally) -> Result<Self> {
        self.check_fits(data)?;
        Self::new(self.shapes.iter().zip(&data.counts).map(|(shape, count)| shape + count).collect())
    }

    fn ln_evidence(&self, data: &Tally) -> Result<f64> {
        self.check_fits(data)?;
        // Each count is beta-binomial among those that the earlier categories left.
        let mut left: f64 = data.counts.iter().sum();
        let mut sum = 0.0;
        for i in 0..self.shapes.len() - 1 {
            sum += BetaBinomial::new(left, self.shapes[i], self.others[i].after)?.ln_density(data.counts[i]);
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
        Ok(Arc::new(Beta::new(self.shapes[part], self.others[part].total())?))
    }

    fn predictives(&self, size: f64) -> Result<Vec<SharedUnivariate>> {
        let trials = new_trials(size)?;
        let of_part = |part: usize| -> Result<SharedUnivariate> {
            Ok(Arc::new(BetaBinomial::new(trials, self.shapes[part], self.others[part].total())?))
        };
        (0..self.parts()).map(of_part).collect()
    }

    fn draw(&self, size: Option<f64>, generator: &mut dyn Rng, into: &mut Vec<f64>) -> Result<()> {
        match size {
            Some(trials) => self.draw_counts(trials, generator, into),
            None => self.draw_shares(generator, into),
        }
    }
}
