//! Seeded simulation, for questions that have no exact answer.

pub use rand::Rng;
use rand::SeedableRng;

use crate::{Error, Jet, LogAxis, Result, SharedUnivariate, Transformed, Univariate};

/// The random generator. It is a named algorithm, so a seed means the same on every machine.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// A seed, from which any number of independent streams can be split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of stream number `index`.
    pub fn stream(self, index: usize) -> Self {
        let mut generator = Self(self.0 ^ (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)).generator();
        Self(generator.next_u64())
    }

    /// A generator that starts from this seed.
    pub fn generator(self) -> Generator {
        Generator::seed_from_u64(self.0)
    }
}

/// `count` independent values from a distribution.
pub fn sample(distribution: &(impl Univariate + ?Sized), count: usize, seed: Seed) -> Result<Vec<f64>> {
    let mut generator = seed.generator();
    (0..count).map(|_| distribution.draw(&mut generator)).collect()
}

/// The positions among `values` of the draws that have all but rounded to a bound, each with a value that has not.
///
/// Under a tiny shape many draws do, and would tie with each other. Each is drawn again from the distribution's own
/// tail there, as a jet that holds the log of its distance from the bound.
pub fn sharpen(distribution: &SharedUnivariate, values: &[f64], seed: Seed) -> Result<Vec<(usize, Jet)>> {
    let Some(axis) = LogAxis::of(distribution) else { return Ok(Vec::new()) };
    let [least, most] = axis.drawn_range();
    let mut generator = seed.generator();
    let mut sharpened = Vec::new();
    for (edge, side) in [(least, -1.0), (most, 1.0)].into_iter().filter(|_| least < most) {
        let limit = axis.position(edge.into()).get();
        let rounded: Vec<usize> =
            (0..values.len()).filter(|&row| side * (values[row] - limit) > 0.0).collect();
        if rounded.is_empty() {
            continue;
        }
        let outward = Transformed::new(distribution.clone(), move |x| side * axis.coordinate_of(x))?;
        // The draws out there must bear out the tail from which they are drawn again, with ample room for chance.
        let expected = outward.sf(side * edge) * values.len() as f64;
        if !(rounded.len() as f64 <= 2.0 * expected + 100.0) {
            return Err(Error::Accuracy("the draws beside a bound"));
        }
        let tail = TailQuantiles::beyond(&outward, side * edge)?;
        sharpened.extend(
            rounded.into_iter().map(|row| (row, axis.position((side * tail.draw(&mut generator)).into()))),
        );
    }
    sharpened.sort_by_key(|&(row, _)| row);
    Ok(sharpened)
}

/// The quantiles of an upper tail, at even steps in the log of its mass. A power law is straight between them.
struct TailQuantiles(Vec<f64>);

impl TailQuantiles {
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
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>>;
}

pub(crate) fn draw<T, E: std::fmt::Display>(
    sampler: Result<impl rand::distr::Distribution<T>, E>,
    generator: &mut dyn Rng,
) -> Result<T> {
    Ok(sampler.map_err(|error| Error::Limit(format!("cannot simulate: {error}")))?.sample(generator))
}
