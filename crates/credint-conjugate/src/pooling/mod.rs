//! Many groups whose parameters come from one population, so that each borrows strength from the rest.
//!
//! The population is a beta or a gamma with a *centre* (its mean's logit or log) and a *size* (a + b, or the shape).

mod empirical;
mod grid;
mod group;
mod hierarchical;
mod marginal;

use credint_core::plumbing::special::ln_rising_excess;
use credint_core::simulate::Generator;
use credint_core::{Beta, Gamma, Jet, Result};
pub use empirical::{Empirical, completely_pooled};
pub use hierarchical::Hierarchy;

use crate::{CountModel, Counts, Trials};

/// A model whose groups can be pooled.
pub trait Poolable: CountModel {
    /// The population and its hyperprior, in words.
    const HYPERPRIOR: &'static str;

    /// The population's mean at this centre.
    fn mean_at(centre: f64) -> f64;

    /// The centre for this mean.
    fn centre_of(mean: f64) -> f64;

    /// The population.
    fn population(centre: f64, size: f64) -> Result<Self::Family>;

    /// A function from a group's count and size to its log marginal likelihood, up to a constant of its own.
    fn ln_marginal(centre: f64, size: f64) -> impl Fn(f64, f64) -> f64;

    /// The hyperprior's log density in the centre and the log of the size.
    fn ln_hyperprior(centre: f64, ln_size: f64) -> f64;

    /// The population's sd on the scale of the centre.
    fn spread(centre: f64, size: f64) -> f64;

    /// Where the marginal likelihood of `groups` becomes a straight line in the centre, and how fast it then falls.
    ///
    /// None if it has died away by then. The groups have `count` events in all, and none is smaller than `smallest`.
    fn straight_tail(size: f64, groups: f64, count: f64, smallest: f64) -> Option<(f64, f64)>;

    /// A member's log density on the scale of the centre, relative to that at any reference, is these two weights
    /// times [`Self::terms`].
    fn weights(member: &Self::Family) -> [f64; 2];

    /// The two terms at `x`.
    fn terms(x: Jet, reference: f64) -> [f64; 2];
}

/// The parameter itself, or with a `size` a count drawn at it.
fn observed<M: Poolable>(parameter: f64, size: Option<f64>, generator: &mut Generator) -> Result<f64> {
    size.map_or(Ok(parameter), |size| M::count_given(parameter, size)?.draw(generator))
}

/// The hyperprior is (a + b)^(−5/2): uniform on the mean and on 1/√(a + b).
impl Poolable for Trials {
    const HYPERPRIOR: &'static str = "beta(a, b), with the hyperprior (a + b)^-5/2";

    fn mean_at(centre: f64) -> f64 {
        1.0 / (1.0 + (-centre).exp())
    }

    fn centre_of(mean: f64) -> f64 {
        (mean / (1.0 - mean)).ln()
    }

    fn population(centre: f64, size: f64) -> Result<Beta> {
        Beta::new(size * Self::mean_at(centre), size * Self::mean_at(-centre))
    }

    fn ln_marginal(centre: f64, size: f64) -> impl Fn(f64, f64) -> f64 {
        let (mean, rest) = (Self::mean_at(centre), Self::mean_at(-centre));
        let (ln_mean, ln_rest) = (-(-centre).exp().ln_1p(), -centre.exp().ln_1p());
        move |k, n| {
            let excess = ln_rising_excess(size * mean, k) + ln_rising_excess(size * rest, n - k)
                - ln_rising_excess(size, n);
            excess + k * ln_mean + (n - k) * ln_rest
        }
    }

    fn ln_hyperprior(centre: f64, ln_size: f64) -> f64 {
        (Self::mean_at(centre) * Self::mean_at(-centre)).ln() - ln_size / 2.0
    }

    fn spread(centre: f64, size: f64) -> f64 {
        (size * Self::mean_at(centre) * Self::mean_at(-centre)).sqrt().recip()
    }

    fn straight_tail(_: f64, _: f64, _: f64, _: f64) -> Option<(f64, f64)> {
        None
    }

    fn weights(member: &Beta) -> [f64; 2] {
        [member.a(), member.b()]
    }

    fn terms(x: Jet, reference: f64) -> [f64; 2] {
        [(x / reference).ln(), ((1.0 - x) / (1.0 - Jet::from(reference))).ln()].map(Jet::get)
    }
}

/// The hyperprior is uniform on the log of the mean, and half-Cauchy on the coefficient of variation 1/√shape.
impl Poolable for Counts {
    const HYPERPRIOR: &'static str = "a gamma, flat on its log mean and half-Cauchy on its sd/mean";

    fn mean_at(centre: f64) -> f64 {
        centre.exp()
    }

    fn centre_of(mean: f64) -> f64 {
        mean.ln()
    }

    fn population(centre: f64, size: f64) -> Result<Gamma> {
        Gamma::new(size, size / centre.exp())
    }

    fn ln_marginal(centre: f64, size: f64) -> impl Fn(f64, f64) -> f64 {
        let scale = centre.exp() / size;
        move |k, exposure| ln_rising_excess(size, k) + k * centre - (size + k) * (scale * exposure).ln_1p()
    }

    fn ln_hyperprior(_: f64, ln_size: f64) -> f64 {
        -ln_size / 2.0 - (-ln_size).exp().ln_1p()
    }

    fn spread(_: f64, size: f64) -> f64 {
        size.sqrt().recip()
    }

    /// Once the population's rate is nothing beside any exposure, a larger mean changes no group's posterior.
    fn straight_tail(size: f64, groups: f64, count: f64, smallest: f64) -> Option<(f64, f64)> {
        const NOTHING: f64 = 1e-8;
        Some(((size * (count + groups * size + 1.0) / (NOTHING * smallest)).ln(), groups * size))
    }

    fn weights(member: &Gamma) -> [f64; 2] {
        [member.shape(), member.rate()]
    }

    fn terms(x: Jet, reference: f64) -> [f64; 2] {
        [(x / reference).ln(), reference - x].map(Jet::get)
    }
}
