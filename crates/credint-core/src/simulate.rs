//! Seeded simulation, for questions that have no exact answer.

pub use rand::Rng;
use rand::SeedableRng;
use rand::distr::Distribution;

use crate::compose::LogAxis;
use crate::{Error, Jet, Result, SharedUnivariate, Transformed, Univariate};

/// The random generator. It is a named algorithm, so a seed means the same on every machine.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// A seed, from which any number of independent streams can be split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of stream number `index`.
    pub fn stream(self, index: usize) -> Self {
        /// 2⁶⁴ over the golden ratio, whose multiples spread neighbouring indices over all the bits.
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let offset = (index as u64 + 1).wrapping_mul(GOLDEN);
        Self(Self(self.0 ^ offset).generator().next_u64())
    }

    /// A generator that starts from this seed.
    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}

/// Any [`Univariate`], owned or borrowed, as one of `rand`'s distributions.
///
/// `rand` has no way to report a failure, so a value that a solver cannot find is NaN. [`Univariate::draw`] takes the
/// same generators and returns the error.
///
/// ```
/// use credint_core::Beta;
/// use credint_core::simulate::Sampler;
/// use rand::{RngExt, SeedableRng, rngs::SmallRng};
///
/// let sampler = Sampler::new(Beta::new(9.0, 5.0)?);
/// let mut generator = SmallRng::seed_from_u64(1);
/// assert!((0.0..=1.0).contains(&generator.sample(&sampler)));
///
/// let total: f64 = generator.sample_iter(&sampler).take(10_000).sum();
/// assert!((total / 10_000.0 - 9.0 / 14.0).abs() < 0.01);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct Sampler<D>(D);

impl<D: Univariate> Sampler<D> {
    /// The sampler of `distribution`.
    pub fn new(distribution: D) -> Self {
        Self(distribution)
    }

    /// The distribution that values are drawn from.
    pub fn distribution(&self) -> &D {
        &self.0
    }
}

impl<D: Univariate> Distribution<f64> for Sampler<D> {
    fn sample<R: Rng + ?Sized>(&self, mut generator: &mut R) -> f64 {
        self.0.draw(&mut generator).unwrap_or(f64::NAN)
    }
}

/// `count` independent values from a distribution. A seed gives the same ones every time.
///
/// ```
/// # use credint_core::Poisson;
/// # use credint_core::simulate::{Seed, sample};
/// let counts = Poisson::new(3.0)?;
/// assert_eq!(sample(&counts, 5, Seed(7))?, sample(&counts, 5, Seed(7))?);
/// # Ok::<(), credint_core::Error>(())
/// ```
///
/// # Errors
/// If a solver fails on one of the draws.
pub fn sample(distribution: &(impl Univariate + ?Sized), count: usize, seed: Seed) -> Result<Vec<f64>> {
    let mut generator = seed.generator();
    (0..count).map(|_| distribution.draw(&mut generator)).collect()
}

/// The positions among `values` of the draws that have all but rounded to a bound, each with a value that has not.
///
/// Under a tiny shape many draws do, and would tie with each other. Each is drawn again from the distribution's own
/// tail there, as a jet that holds the log of its distance from the bound.
#[doc(hidden)]
pub fn sharpen(distribution: &SharedUnivariate, values: &[f64], seed: Seed) -> Result<Vec<(usize, Jet)>> {
    let Some(axis) = LogAxis::of(distribution) else { return Ok(Vec::new()) };
    let [least, most] = axis.drawn_range();
    if !(least < most) {
        return Ok(Vec::new());
    }
    let mut generator = seed.generator();
    let mut sharpened = Vec::new();
    for (edge, side) in [(least, -1.0), (most, 1.0)] {
        let limit = axis.position(edge.into()).get();
        let rounded: Vec<usize> =
            (0..values.len()).filter(|&row| side * (values[row] - limit) > 0.0).collect();
        if rounded.is_empty() {
            continue;
        }
        let outward = Transformed::new(distribution.clone(), move |x| side * axis.coordinate_of(x))?;
        check_tail_count(rounded.len(), outward.sf(side * edge) * values.len() as f64)?;
        let tail = TailQuantiles::beyond(&outward, side * edge)?;
        sharpened.extend(
            rounded.into_iter().map(|row| (row, axis.position((side * tail.draw(&mut generator)).into()))),
        );
    }
    sharpened.sort_by_key(|&(row, _)| row);
    Ok(sharpened)
}

/// The draws in a tail must bear out the mass from which they are drawn again.
fn check_tail_count(found: usize, expected: f64) -> Result<()> {
    /// Chance never takes a count this far past twice its expectation: that is at least 20 standard deviations.
    const ROOM_FOR_CHANCE: f64 = 100.0;
    if found as f64 <= 2.0 * expected + ROOM_FOR_CHANCE {
        Ok(())
    } else {
        Err(Error::Accuracy("the draws beside a bound"))
    }
}

/// The quantiles of an upper tail, at even steps in the log of its mass. A power law is straight between them.
struct TailQuantiles(Vec<f64>);

impl TailQuantiles {
    /// The fall in the log of the mass from each quantile to the next.
    const STEP: f64 = 0.25;
    /// They reach a chance of one in ten million.
    const COUNT: u32 = 65;

    fn beyond(distribution: &dyn Univariate, start: f64) -> Result<Self> {
        let mass = distribution.sf(start);
        // A joint draw can fall where the margin, which is computed apart, has no mass that a double holds.
        let quantile = |i: u32| match mass * (-Self::STEP * f64::from(i)).exp() {
            tail if tail.is_normal() => distribution.upper_quantile(tail),
            _ => Ok(start + Self::STEP * f64::from(i)),
        };
        (0..Self::COUNT).map(quantile).collect::<Result<_>>().map(Self)
    }

    fn draw(&self, generator: &mut Generator) -> f64 {
        let steps = rand::RngExt::sample::<f64, _>(generator, rand_distr::Exp1) / Self::STEP;
        let i = (steps as usize).min(self.0.len() - 2);
        self.0[i] + (steps - i as f64) * (self.0[i + 1] - self.0[i])
    }
}

/// Several quantities that depend on each other, such as a Dirichlet's shares.
pub trait Joint {
    /// `count` joint draws of the quantities numbered `parts`, as one column each.
    ///
    /// A column depends only on its part and the seed, so columns from separate calls still line up.
    ///
    /// # Errors
    /// If a part does not exist, or cannot be drawn.
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>>;
}

/// One value from a sampler of `rand_distr`'s, which may have refused its parameters.
pub(crate) fn draw<T, E: std::fmt::Display>(
    sampler: Result<impl Distribution<T>, E>,
    generator: &mut dyn Rng,
) -> Result<T> {
    Ok(sampler.map_err(|error| Error::Limit(format!("cannot simulate: {error}")))?.sample(generator))
}
