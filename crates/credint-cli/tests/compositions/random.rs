//! Random parameters, and draws that keep their digits beside 0 and 1.

use rand::{RngExt, SeedableRng};
use rand_distr::Distribution;

/// The draws that each answer is held against.
pub const DRAWS: usize = 20_000;

/// A value, with the logs of itself and of its distance from 1. Under a tiny shape only those are left.
#[derive(Clone, Copy)]
pub struct Draw {
    pub x: f64,
    pub ln: f64,
    pub ln_rest: f64,
}

impl Draw {
    pub fn from_ln(ln: f64) -> Self {
        Self { x: ln.exp(), ln, ln_rest: (-ln.exp()).ln_1p() }
    }

    pub fn from_logit(t: f64) -> Self {
        let ln_share = |t: f64| t.min(0.0) - (-t.abs()).exp().ln_1p();
        Self { x: ln_share(t).exp(), ln: ln_share(t), ln_rest: ln_share(-t) }
    }
}

impl From<f64> for Draw {
    fn from(x: f64) -> Self {
        Self { x, ln: x.ln(), ln_rest: (-x).ln_1p() }
    }
}

pub struct Random {
    generator: rand::rngs::Xoshiro256PlusPlus,
    pub is_extreme: bool,
}

impl Random {
    pub fn new(seed: u64, is_extreme: bool) -> Self {
        Self { generator: SeedableRng::seed_from_u64(2 * seed + u64::from(is_extreme)), is_extreme }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.generator.random_range(0..count)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn sample<T>(&mut self, distribution: impl Distribution<T>) -> T {
        self.generator.sample(distribution)
    }

    pub fn unit(&mut self) -> f64 {
        self.sample(rand::distr::Open01)
    }

    pub fn normal(&mut self) -> f64 {
        self.sample(rand_distr::StandardNormal)
    }

    /// Evenly in the log between two powers of ten.
    pub fn decades(&mut self, from: f64, to: f64) -> f64 {
        short(10f64.powf(self.generator.random_range(from..to)))
    }

    pub fn shape(&mut self) -> f64 {
        match self.below(6) {
            0 => self.pick(&[0.5, 1.0, 2.0]),
            1 | 2 if self.is_extreme => self.decades(-3.0, 0.0),
            _ if self.is_extreme => self.decades(0.0, 9.0),
            _ => self.decades(0.0, 3.5),
        }
    }

    pub fn scale(&mut self) -> f64 {
        if self.is_extreme { self.decades(-8.0, 8.0) } else { self.decades(-1.0, 2.0) }
    }

    /// The log of a draw from a gamma with rate 1.
    pub fn ln_gamma(&mut self, shape: f64) -> f64 {
        self.sample(rand_distr::Gamma::new(shape + 1.0, 1.0).unwrap()).ln() + self.unit().ln() / shape
    }

    pub fn beta(&mut self, a: f64, b: f64) -> Draw {
        Draw::from_logit(self.ln_gamma(a) - self.ln_gamma(b))
    }

    pub fn binomial(&mut self, n: f64, p: f64) -> f64 {
        self.sample(rand_distr::Binomial::new(n as u64, p).unwrap()) as f64
    }

    pub fn poisson(&mut self, mean: f64) -> f64 {
        if mean < 1e-100 { 0.0 } else { self.sample(rand_distr::Poisson::new(mean).unwrap()) }
    }

    pub fn draws<T: Into<Draw>>(&mut self, mut draw: impl FnMut(&mut Self) -> T) -> Vec<Draw> {
        (0..DRAWS).map(|_| draw(self).into()).collect()
    }

    /// Positions among `ln_weights`, each as likely as its weight.
    pub fn positions(&mut self, ln_weights: &[f64]) -> Vec<usize> {
        let top = ln_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let index =
            rand::distr::weighted::WeightedIndex::new(ln_weights.iter().map(|ln| (ln - top).exp())).unwrap();
        (0..DRAWS).map(|_| self.sample(&index)).collect()
    }
}

/// Three digits, as a user would type it.
pub fn short(x: f64) -> f64 {
    format!("{x:.2e}").parse().unwrap()
}
