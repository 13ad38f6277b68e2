//! How often intervals hold the truth, over repeated experiments.

use std::collections::HashMap;

use credint_core::plumbing::{Mesh, check};
use credint_core::simulate::{Generator, Seed};
use credint_core::{Error, Gamma, Interval, Mass, Normal, Region, Result, SharedUnivariate, Univariate};

use crate::{Conjugate, CountModel, Counts, KnownSd, Model, Posterior, Prior, Sample, Trials};

/// The most outcomes that an exact answer goes through.
const MOST_OUTCOMES: f64 = 5e6;
/// The same where each needs a posterior by quadrature.
const MOST_NUMERIC_OUTCOMES: f64 = 2e5;

/// Where the true parameter comes from in each experiment.
#[derive(Clone)]
pub enum Truth {
    /// It is always this value.
    Fixed(f64),
    /// It is drawn afresh from this distribution.
    Drawn(SharedUnivariate),
}

/// The share of experiments in which each kind of interval holds the truth.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Coverage {
    /// The equal-tailed credible interval.
    pub equal_tailed: f64,
    /// The highest-density region.
    pub hpd: f64,
    /// The confidence interval: Wilson's for trials, Garwood's for counts, and z for a normal mean.
    pub confidence: f64,
}

impl From<[f64; 3]> for Coverage {
    fn from([equal_tailed, hpd, confidence]: [f64; 3]) -> Self {
        Self { equal_tailed: equal_tailed.min(1.0), hpd: hpd.min(1.0), confidence: confidence.min(1.0) }
    }
}

impl Coverage {
    /// The three shares, in the order of the fields.
    pub fn shares(self) -> [f64; 3] {
        [self.equal_tailed, self.hpd, self.confidence]
    }

    /// Their standard errors, if they come from this many simulated experiments.
    pub fn errors(self, trials: usize) -> [f64; 3] {
        self.shares().map(|share| (share * (1.0 - share) / trials as f64).sqrt())
    }
}

/// An experiment that can be repeated.
pub trait Study {
    /// The exact coverage. Fails if the truth can leave the parameter's range, or there are too many outcomes.
    fn exact(&mut self, truth: &Truth) -> Result<Coverage>;

    /// Runs the experiment once, and says which of the three intervals held `truth`.
    fn run(&mut self, truth: f64, generator: &mut Generator) -> Result<[bool; 3]>;

    /// The coverage in `trials` seeded experiments.
    fn simulate(&mut self, truth: &Truth, trials: usize, seed: Seed) -> Result<Coverage> {
        let (mut generator, mut held) = (seed.generator(), [0.0; 3]);
        for _ in 0..trials {
            let truth = match truth {
                Truth::Fixed(value) => *value,
                Truth::Drawn(distribution) => distribution.draw(&mut generator)?,
            };
            held.iter_mut()
                .zip(self.run(truth, &mut generator)?)
                .for_each(|(count, holds)| *count += f64::from(u8::from(holds)));
        }
        Ok(held.map(|count| count / trials as f64).into())
    }
}

/// The equal-tailed interval, the HPD region and the confidence interval for one outcome.
fn regions<M: Model>(prior: &Prior<M>, data: &M, mass: Mass, confidence: Interval) -> Result<[Region; 3]> {
    let credible = prior.posterior(data)?.into_distribution()?.intervals(mass)?;
    Ok([
        Region::single(credible.equal_tailed, mass.get()),
        credible.hpd,
        Region::single(confidence, mass.get()),
    ])
}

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
pub struct CountStudy<M: CountModel> {
    prior: Prior<M>,
    size: f64,
    mass: Mass,
    confidence: fn(f64, f64, Mass) -> Result<Interval>,
    known: HashMap<u64, [Region; 3]>,
}

impl CountStudy<Trials> {
    /// Experiments of this many trials.
    pub fn binomial(prior: Prior<Trials>, trials: f64, mass: Mass) -> Result<Self> {
        check::that(check::count("n", trials)? >= 1.0, "n", trials, "at least 1")?;
        let wilson = |k: f64, n: f64, mass: Mass| {
            let z = mass.normal_score();
            let lower = |k: f64| k * k / n / (k + z * z / 2.0 + z * (k * (n - k) / n + z * z / 4.0).sqrt());
            Interval::new(lower(k), 1.0 - lower(n - k))
        };
        Ok(Self { prior, size: trials, mass, confidence: wilson, known: HashMap::new() })
    }
}

impl CountStudy<Counts> {
    /// Experiments with this exposure.
    pub fn poisson(prior: Prior<Counts>, exposure: f64, mass: Mass) -> Result<Self> {
        let garwood = |k: f64, exposure: f64, mass: Mass| {
            let lower = if k == 0.0 { 0.0 } else { Gamma::new(k, exposure)?.quantile(mass.tail())? };
            Interval::new(lower, Gamma::new(k + 1.0, exposure)?.upper_quantile(mass.tail())?)
        };
        Ok(Self {
            prior,
            size: check::positive("n", exposure)?,
            mass,
            confidence: garwood,
            known: HashMap::new(),
        })
    }
}

impl<M: CountModel> CountStudy<M> {
    fn solve(&self, count: f64) -> Result<[Region; 3]> {
        regions(
            &self.prior,
            &M::from_count(count, self.size)?,
            self.mass,
            (self.confidence)(count, self.size, self.mass)?,
        )
    }

    fn holds(&mut self, count: f64, truth: f64) -> Result<[bool; 3]> {
        if !self.known.contains_key(&count.to_bits()) {
            if self.known.len() > 500_000 {
                self.known.clear();
            }
            self.known.insert(count.to_bits(), self.solve(count)?);
        }
        Ok(self.known[&count.to_bits()].each_ref().map(|region| region.contains(truth)))
    }

    /// Every count that a parameter from `lower` to `upper` can plausibly give.
    fn outcomes(&self, lower: f64, upper: f64) -> Result<impl Iterator<Item = f64> + use<M>> {
        let most = if matches!(self.prior, Prior::Other(_)) { MOST_NUMERIC_OUTCOMES } else { MOST_OUTCOMES };
        let too_many = || {
            Error::Limit(format!("the experiment has more than {most} likely outcomes; simulate it instead"))
        };
        let first = M::count_given(lower, self.size)?.quantile(1e-17)?;
        let last = M::count_given(upper, self.size).map_err(|_| too_many())?.upper_quantile(1e-17)?;
        if last - first > most {
            Err(too_many())
        } else {
            Ok((first as u64..=last as u64).map(|count| count as f64))
        }
    }

    /// Σ over counts of P(that count, and the truth in its interval).
    fn drawn(&self, truth: &SharedUnivariate) -> Result<Coverage> {
        let conjugate = match Prior::<M>::from_distribution(truth.clone())? {
            Prior::Conjugate(conjugate) => Some(conjugate),
            _ => None,
        };
        let (mesh, mut sums) = (Mesh::for_quadrature(truth, &[]), [0.0; 3]);
        for count in self.outcomes(truth.quantile(1e-15)?, truth.upper_quantile(1e-15)?)? {
            let data = M::from_count(count, self.size)?;
            let update = conjugate.as_ref().map(|truth| truth.update(&data)).transpose()?;
            for (sum, region) in sums.iter_mut().zip(self.solve(count)?) {
                for piece in region.pieces() {
                    let (lower, upper) = (piece.interval.lower().into(), piece.interval.upper().into());
                    *sum += match &update {
                        Some(update) => {
                            update.ln_evidence.exp()
                                * update.posterior.tails(lower).until(update.posterior.tails(upper))
                        }
                        None => mesh.integrate(lower, upper, |x, ln_step| {
                            (truth.ln_density_at(x) + data.ln_likelihood(x).ln_density + ln_step).exp()
                        })?,
                    };
                }
            }
        }
        Ok(sums.into())
    }
}

impl<M: CountModel> Study for CountStudy<M> {
    fn exact(&mut self, truth: &Truth) -> Result<Coverage> {
        let truth = match truth {
            Truth::Fixed(value) => *value,
            Truth::Drawn(truth)
                if !truth.support().is_continuous()
                    || Prior::<M>::Other(truth.clone()).mass_in_range()? < 1.0 - 1e-15 =>
            {
                return Err(Error::Mismatch(
                    "the truth's distribution must be a density within the parameter's range; truncate it"
                        .into(),
                ));
            }
            Truth::Drawn(truth) => return self.drawn(truth),
        };
        check::that(
            (M::RANGE.lower..=M::RANGE.upper).contains(&truth),
            "the truth",
            truth,
            "a value that the parameter can take",
        )?;
        let (outcome, mut sums) = (M::count_given(truth, self.size)?, [0.0; 3]);
        for count in self.outcomes(truth, truth)? {
            let probability = outcome.ln_density(count).exp();
            sums.iter_mut()
                .zip(self.holds(count, truth)?)
                .for_each(|(sum, holds)| *sum += if holds { probability } else { 0.0 });
        }
        Ok(sums.into())
    }

    fn run(&mut self, truth: f64, generator: &mut Generator) -> Result<[bool; 3]> {
        self.holds(M::count_given(truth, self.size)?.draw(generator)?, truth)
    }
}

/// A study whose outcome is the mean of normal values with a known sd.
pub struct NormalStudy {
    prior: Prior<KnownSd>,
    /// The sd of the mean.
    error: f64,
    mass: Mass,
}

impl NormalStudy {
    /// Experiments of `size` values, each with this `sd`.
    pub fn new(prior: Prior<KnownSd>, size: f64, sd: f64, mass: Mass) -> Result<Self> {
        let design = KnownSd::new(Sample::from_summary(size, 0.0, None)?, sd)?;
        Ok(Self { prior, error: design.under_flat()?.scale(), mass })
    }

    fn data(&self, mean: f64) -> Result<KnownSd> {
        KnownSd::new(Sample::one(mean)?, self.error)
    }
}

impl Study for NormalStudy {
    fn exact(&mut self, truth: &Truth) -> Result<Coverage> {
        let centre = if let Prior::Conjugate(prior) = &self.prior { prior.location() } else { 0.0 };
        let Posterior::Conjugate(posterior) = self.prior.posterior(&self.data(centre)?)? else {
            return Err(Error::Limit(
                "a normal mean's exact coverage needs a normal or flat prior; simulate it instead".into(),
            ));
        };
        // The posterior mean moves this share of the way from the prior's mean to the data's.
        let pull = (posterior.scale() / self.error).powi(2);
        let (miss, half) =
            (Normal::new(0.0, pull * self.error)?, self.mass.normal_score() * posterior.scale());
        let at = |truth: f64| {
            let bias = (1.0 - pull) * (truth - centre);
            miss.tails((bias - half).into()).until(miss.tails((bias + half).into()))
        };
        let credible = match truth {
            Truth::Fixed(value) => at(check::finite("the truth", *value)?),
            Truth::Drawn(truth) => {
                let edges = miss.landmarks().into_iter().step_by(4).flat_map(|x| [x - half, x + half]);
                truth.expect(
                    &|x| at(x.get()),
                    &edges.map(|bias| centre + bias / (1.0 - pull)).collect::<Vec<_>>(),
                )?
            }
        };
        Ok([credible, credible, self.mass.get()].into())
    }

    fn run(&mut self, truth: f64, generator: &mut Generator) -> Result<[bool; 3]> {
        let data = self.data(Normal::new(truth, self.error)?.draw(generator)?)?;
        Ok(regions(&self.prior, &data, self.mass, data.under_flat()?.equal_tailed(self.mass)?)?
            .map(|region| region.contains(truth)))
    }
}
