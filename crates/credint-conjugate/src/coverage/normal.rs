use credint_core::plumbing::check;
use credint_core::simulate::Rng;
use credint_core::{Error, Mass, Normal, Result, Univariate};

use super::study::{Coverage, Held, Regions, Study, Truth};
use crate::model::{KnownSd, Model, Sample};
use crate::prior::{Posterior, Prior};

/// Landmarks are about half an sd apart, and one in this many is enough to show an integral where a step is.
const LANDMARK_STRIDE: usize = 4;

/// A study whose outcome is the mean of normal values with a known sd.
///
/// ```
/// # use credint_conjugate::credint_core::{Mass, Normal};
/// use credint_conjugate::Prior;
/// use credint_conjugate::coverage::{NormalStudy, Study, Truth};
///
/// // A confident prior covers well where it is right, and badly where it is wrong.
/// let mut study = NormalStudy::new(Prior::Conjugate(Normal::new(0.0, 0.5)?), 4.0, 1.0, Mass::new(0.95)?)?;
/// assert!(study.exact(&Truth::Fixed(0.0))?.hpd > 0.99);
/// assert!(study.exact(&Truth::Fixed(2.0))?.hpd < 0.12);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct NormalStudy {
    prior: Prior<KnownSd>,
    /// The sd of the mean.
    error: f64,
    mass: Mass,
}

impl NormalStudy {
    /// Experiments of `size` values, each with this `sd`.
    ///
    /// # Errors
    /// Fails unless `size` is a whole number from 1, and `sd` is positive.
    pub fn new(prior: Prior<KnownSd>, size: f64, sd: f64, mass: Mass) -> Result<Self> {
        let design = KnownSd::new(Sample::from_summary(size, 0.0, None)?, sd)?;
        Ok(Self { prior, error: design.under_flat()?.scale(), mass })
    }

    fn data(&self, mean: f64) -> Result<KnownSd> {
        KnownSd::new(Sample::one(mean)?, self.error)
    }

    fn shrinkage(&self) -> Result<Shrinkage> {
        let centre = self.prior.as_conjugate().map_or(0.0, |prior| prior.location());
        let Posterior::Conjugate(posterior) = self.prior.posterior(&self.data(centre)?)? else {
            return Err(Error::Limit(
                "a normal mean's exact coverage needs a normal or flat prior; simulate it instead".into(),
            ));
        };
        let pull = (posterior.scale() / self.error).powi(2);
        let noise = Normal::new(0.0, pull * self.error)?;
        Ok(Shrinkage { centre, pull, noise, half_width: self.mass.normal_score() * posterior.scale() })
    }
}

/// How a normal posterior's interval moves with the data.
struct Shrinkage {
    /// The prior's mean.
    centre: f64,
    /// The posterior mean moves this share of the way from the prior's mean to the data's.
    pull: f64,
    /// The posterior mean's scatter about its own average.
    noise: Normal,
    half_width: f64,
}

impl Shrinkage {
    fn coverage_at(&self, truth: f64) -> f64 {
        let bias = (1.0 - self.pull) * (truth - self.centre);
        let lower = self.noise.tails((bias - self.half_width).into());
        lower.until(self.noise.tails((bias + self.half_width).into()))
    }

    /// The truths about which the coverage falls away.
    fn edges(&self) -> Vec<f64> {
        let noises = self.noise.landmarks().into_iter().step_by(LANDMARK_STRIDE);
        let biases = noises.flat_map(|noise| [noise - self.half_width, noise + self.half_width]);
        biases.map(|bias| self.centre + bias / (1.0 - self.pull)).collect()
    }
}

impl Study for NormalStudy {
    fn exact(&mut self, truth: &Truth) -> Result<Coverage> {
        let shrinkage = self.shrinkage()?;
        let credible = match truth {
            Truth::Fixed(value) => shrinkage.coverage_at(check::finite("the truth", *value)?),
            Truth::Drawn(truth) => truth.expect(&|x| shrinkage.coverage_at(x.get()), &shrinkage.edges())?,
        };
        Ok(Coverage { equal_tailed: credible, hpd: credible, confidence: self.mass.get() }.capped())
    }

    fn run(&mut self, truth: f64, generator: &mut dyn Rng) -> Result<Held> {
        let data = self.data(Normal::new(truth, self.error)?.draw(generator)?)?;
        let confidence = data.under_flat()?.equal_tailed(self.mass)?;
        Ok(Regions::of(&self.prior, &data, self.mass, confidence)?.hold(truth))
    }
}
