use std::collections::HashMap;

use credint_core::plumbing::{Mesh, check};
use credint_core::simulate::Rng;
use credint_core::{Error, Gamma, Interval, Mass, Position, Region, Result, SharedUnivariate, Univariate};

use super::study::{Coverage, Held, Regions, Study, Truth};
use crate::conjugate::{Conjugate, Update};
use crate::model::{CountModel, Counts, Trials};
use crate::prior::Prior;

/// The most outcomes that an exact answer goes through, since each needs its own intervals.
const MOST_OUTCOMES: f64 = 5e6;
/// The most where each outcome also needs a posterior by quadrature.
const MOST_NUMERIC_OUTCOMES: f64 = 2e5;
/// The most outcomes whose intervals are kept, which bounds their memory to about 200 MB.
const MOST_REMEMBERED: usize = 500_000;
/// Outcomes beyond a tail this small are left out: they are below the rounding of a share near 1.
const OUTCOME_TAIL: f64 = 1e-17;
/// A drawn truth may be followed no further than a tail this small, and may have as much outside the range.
/// It is below the error of the integrals.
const TRUTH_TAIL: f64 = 1e-15;

/// A study whose outcome is one count: binomial or Poisson.
///
/// ```
/// # use credint_conjugate::credint_core::{Beta, Mass};
/// use credint_conjugate::Prior;
/// use credint_conjugate::coverage::{CountStudy, Study, Truth};
///
/// let mut study = CountStudy::binomial(Prior::Conjugate(Beta::new(3.0, 3.0)?), 20.0, Mass::new(0.95)?)?;
/// assert!((study.exact(&Truth::Fixed(0.9))?.equal_tailed - 0.867_046_676_565_665).abs() < 1e-12);
/// # Ok::<(), credint_conjugate::credint_core::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct CountStudy<M: CountModel> {
    prior: Prior<M>,
    size: f64,
    mass: Mass,
    confidence: fn(count: f64, size: f64, mass: Mass) -> Result<Interval>,
    /// The intervals so far, by the bits of their count.
    known: HashMap<u64, Regions>,
}

impl CountStudy<Trials> {
    /// Experiments of this many trials.
    ///
    /// # Errors
    /// Fails unless `trials` is a whole number from 1.
    pub fn binomial(prior: Prior<Trials>, trials: f64, mass: Mass) -> Result<Self> {
        check::that(check::count("n", trials)? >= 1.0, "n", trials, "at least 1")?;
        Ok(Self { prior, size: trials, mass, confidence: wilson, known: HashMap::new() })
    }
}

impl CountStudy<Counts> {
    /// Experiments that count events over this exposure.
    ///
    /// # Errors
    /// Fails unless `exposure` is positive.
    pub fn poisson(prior: Prior<Counts>, exposure: f64, mass: Mass) -> Result<Self> {
        check::positive("n", exposure)?;
        Ok(Self { prior, size: exposure, mass, confidence: garwood, known: HashMap::new() })
    }
}

/// Wilson's score interval for k successes in n trials, in a form that subtracts nothing from a small end.
fn wilson(k: f64, n: f64, mass: Mass) -> Result<Interval> {
    let z = mass.normal_score();
    let lower = |k: f64| k * k / n / (k + z * z / 2.0 + z * (k * (n - k) / n + z * z / 4.0).sqrt());
    Interval::new(lower(k), 1.0 - lower(n - k))
}

/// Garwood's exact interval for a rate.
fn garwood(count: f64, exposure: f64, mass: Mass) -> Result<Interval> {
    let lower = if count == 0.0 { 0.0 } else { Gamma::new(count, exposure)?.quantile(mass.tail())? };
    Interval::new(lower, Gamma::new(count + 1.0, exposure)?.upper_quantile(mass.tail())?)
}

impl<M: CountModel> CountStudy<M> {
    fn regions(&self, count: f64) -> Result<Regions> {
        let data = M::from_count(count, self.size)?;
        let confidence = (self.confidence)(count, self.size, self.mass)?;
        Regions::of(&self.prior, &data, self.mass, confidence)
    }

    fn held(&mut self, count: f64, truth: f64) -> Result<Held> {
        if let Some(regions) = self.known.get(&count.to_bits()) {
            return Ok(regions.hold(truth));
        }
        if self.known.len() > MOST_REMEMBERED {
            self.known.clear();
        }
        let regions = self.regions(count)?;
        let held = regions.hold(truth);
        self.known.insert(count.to_bits(), regions);
        Ok(held)
    }

    /// Every count that a parameter from `lower` to `upper` can plausibly give.
    fn outcomes(&self, lower: f64, upper: f64) -> Result<impl Iterator<Item = f64> + use<M>> {
        let most = if matches!(self.prior, Prior::Other(_)) { MOST_NUMERIC_OUTCOMES } else { MOST_OUTCOMES };
        let too_many = || {
            Error::Limit(format!("the experiment has more than {most} likely outcomes; simulate it instead"))
        };
        let first = M::count_given(lower, self.size)?.quantile(OUTCOME_TAIL)?;
        let last = M::count_given(upper, self.size).map_err(|_| too_many())?.upper_quantile(OUTCOME_TAIL)?;
        if last - first > most {
            return Err(too_many());
        }
        Ok((first as u64..=last as u64).map(|count| count as f64))
    }

    /// Σ P(count), over the counts whose interval holds the truth.
    fn at_fixed(&mut self, truth: f64) -> Result<Coverage> {
        let is_in_range = (M::RANGE.lower..=M::RANGE.upper).contains(&truth);
        check::that(is_in_range, "the truth", truth, "a value that the parameter can take")?;
        let outcome = M::count_given(truth, self.size)?;
        let mut coverage = Coverage::default();
        for count in self.outcomes(truth, truth)? {
            coverage.count(self.held(count, truth)?, outcome.ln_density(count).exp());
        }
        Ok(coverage.capped())
    }

    /// Σ over counts of P(that count, and the truth in its interval).
    fn over_drawn(&self, truth: &SharedUnivariate) -> Result<Coverage> {
        if !truth.support().is_continuous()
            || Prior::<M>::Other(truth.clone()).mass_in_range()? < 1.0 - TRUTH_TAIL
        {
            return Err(Error::Mismatch(
                "the truth's distribution must be a density within the parameter's range; truncate it".into(),
            ));
        }
        let as_prior = Prior::<M>::from_distribution(truth.clone())?;
        let mesh = Mesh::for_quadrature(truth, &[]);
        let mut coverage = Coverage::default();
        for count in self.outcomes(truth.quantile(TRUTH_TAIL)?, truth.upper_quantile(TRUTH_TAIL)?)? {
            let data = M::from_count(count, self.size)?;
            let joint = match as_prior.as_conjugate() {
                Some(conjugate) => WithCount::Conjugate(conjugate.update(&data)?),
                None => WithCount::Integrated { truth, mesh: &mesh, data },
            };
            let regions = self.regions(count)?;
            joint.add_within(&regions.equal_tailed, &mut coverage.equal_tailed)?;
            joint.add_within(&regions.hpd, &mut coverage.hpd)?;
            joint.add_within(&regions.confidence, &mut coverage.confidence)?;
        }
        Ok(coverage.capped())
    }
}

/// The joint distribution of a drawn truth and one count.
enum WithCount<'a, M: CountModel> {
    Conjugate(Update<M::Family>),
    Integrated { truth: &'a SharedUnivariate, mesh: &'a Mesh, data: M },
}

impl<M: CountModel> WithCount<'_, M> {
    /// Adds the probability of the count and of a truth in `region`.
    fn add_within(&self, region: &Region, sum: &mut f64) -> Result<()> {
        for piece in region.pieces() {
            *sum += self.between(piece.interval.lower().into(), piece.interval.upper().into())?;
        }
        Ok(())
    }

    fn between(&self, lower: Position, upper: Position) -> Result<f64> {
        match self {
            Self::Conjugate(Update { posterior, ln_evidence }) => {
                Ok(ln_evidence.exp() * posterior.tails(lower).until(posterior.tails(upper)))
            }
            Self::Integrated { truth, mesh, data } => mesh.integrate(lower, upper, |x, ln_step| {
                (truth.ln_density_at(x) + data.ln_likelihood(x).ln_density + ln_step).exp()
            }),
        }
    }
}

impl<M: CountModel> Study for CountStudy<M> {
    fn exact(&mut self, truth: &Truth) -> Result<Coverage> {
        match truth {
            Truth::Fixed(value) => self.at_fixed(*value),
            Truth::Drawn(distribution) => self.over_drawn(distribution),
        }
    }

    fn run(&mut self, truth: f64, generator: &mut dyn Rng) -> Result<Held> {
        let count = M::count_given(truth, self.size)?.draw(generator)?;
        self.held(count, truth)
    }
}
