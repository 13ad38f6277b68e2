//! Seeded simulation, for questions that have no exact answer.

use rand::SeedableRng;

use crate::{Error, Result, Univariate};

/// The random generator. It is a named algorithm, so a seed means the same on every machine.
pub type Generator = rand::rngs::Xoshiro256PlusPlus;

/// A seed, from which any number of independent streams can be split.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Seed(pub u64);

impl Seed {
    /// The seed of stream number `index`.
    pub fn stream(self, index: usize) -> Self {
        let mut generator = Self(self.0 ^ (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15)).generator();
        Self(rand::Rng::next_u64(&mut generator))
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

/// Several quantities that depend on each other, such as a Dirichlet's shares.
pub trait Joint {
    /// `count` joint draws of the quantities numbered `parts`, as one column each.
    ///
    /// A column depends only on its part and the seed, so columns from separate calls still line up.
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>>;
}

pub(crate) fn draw<T, E: std::fmt::Display>(
    sampler: Result<impl rand::distr::Distribution<T>, E>,
    generator: &mut Generator,
) -> Result<T> {
    Ok(sampler.map_err(|error| Error::NoAnswer(format!("cannot simulate: {error}")))?.sample(generator))
}
