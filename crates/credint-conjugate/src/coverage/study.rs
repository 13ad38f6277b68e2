use credint_core::plumbing::check;
use credint_core::simulate::{Rng, Seed};
use credint_core::{Interval, Mass, Region, Result, SharedUnivariate, Univariate};

use crate::model::Model;
use crate::prior::Prior;

/// Where the true parameter comes from in each experiment.
#[derive(Debug, Clone)]
pub enum Truth {
    /// The truth is always this value.
    Fixed(f64),
    /// The truth is drawn afresh from this distribution.
    Drawn(SharedUnivariate),
}

/// The share of experiments in which each kind of interval holds the truth.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Coverage {
    /// The share for the equal-tailed credible interval.
    pub equal_tailed: f64,
    /// The share for the highest-density region.
    pub hpd: f64,
    /// The share for the confidence interval: Wilson's for trials, Garwood's for counts, and z for a normal mean.
    pub confidence: f64,
}

/// Which kinds of interval held the truth in one experiment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Held {
    /// Whether the equal-tailed credible interval held the truth.
    pub equal_tailed: bool,
    /// Whether the highest-density region held the truth.
    pub hpd: bool,
    /// Whether the confidence interval held the truth.
    pub confidence: bool,
}

impl Coverage {
    /// The three shares, in the order of the fields.
    pub fn shares(self) -> [f64; 3] {
        [self.equal_tailed, self.hpd, self.confidence]
    }

    /// The standard errors of the three shares, if they come from this many simulated experiments.
    pub fn errors(self, trials: usize) -> [f64; 3] {
        self.shares().map(|share| (share * (1.0 - share) / trials as f64).sqrt())
    }

    /// Counts an outcome of this weight toward the intervals that held the truth.
    pub(super) fn count(&mut self, held: Held, weight: f64) {
        let weight_if = |holds: bool| if holds { weight } else { 0.0 };
        self.equal_tailed += weight_if(held.equal_tailed);
        self.hpd += weight_if(held.hpd);
        self.confidence += weight_if(held.confidence);
    }

    /// Rounding can take a sum of probabilities past 1.
    pub(super) fn capped(self) -> Self {
        self.map(|share| share.min(1.0))
    }

    fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self { equal_tailed: f(self.equal_tailed), hpd: f(self.hpd), confidence: f(self.confidence) }
    }
}

/// An experiment that can be repeated.
pub trait Study {
    /// The exact coverage, from a sum or an integral over the outcomes.
    ///
    /// # Errors
    /// Fails if the truth can leave the parameter's range, or if the study is one that must be simulated.
    fn exact(&mut self, truth: &Truth) -> Result<Coverage>;

    /// Runs the experiment once, and says which intervals held `truth`.
    ///
    /// # Errors
    /// Fails if the truth is outside the parameter's range, or the outcome has no posterior.
    fn run(&mut self, truth: f64, generator: &mut dyn Rng) -> Result<Held>;

    /// The coverage in `trials` seeded experiments.
    ///
    /// # Errors
    /// Fails if there are no experiments, or if any one does.
    fn simulate(&mut self, truth: &Truth, trials: usize, seed: Seed) -> Result<Coverage> {
        check::that(trials >= 1, "the number of experiments", trials as f64, "at least 1")?;
        let mut generator = seed.generator();
        let mut hits = Coverage::default();
        for _ in 0..trials {
            let truth = match truth {
                Truth::Fixed(value) => *value,
                Truth::Drawn(distribution) => distribution.draw(&mut generator)?,
            };
            hits.count(self.run(truth, &mut generator)?, 1.0);
        }
        Ok(hits.map(|count| count / trials as f64).capped())
    }
}

/// Each kind of interval for one outcome.
#[derive(Debug, Clone)]
pub(super) struct Regions {
    pub equal_tailed: Region,
    pub hpd: Region,
    pub confidence: Region,
}

impl Regions {
    pub fn of<M: Model>(prior: &Prior<M>, data: &M, mass: Mass, confidence: Interval) -> Result<Self> {
        let credible = prior.posterior(data)?.into_distribution()?.intervals(mass)?;
        Ok(Self {
            equal_tailed: Region::single(credible.equal_tailed, mass.get()),
            hpd: credible.hpd,
            confidence: Region::single(confidence, mass.get()),
        })
    }

    pub fn hold(&self, truth: f64) -> Held {
        Held {
            equal_tailed: self.equal_tailed.contains(truth),
            hpd: self.hpd.contains(truth),
            confidence: self.confidence.contains(truth),
        }
    }
}
