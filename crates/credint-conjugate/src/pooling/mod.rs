//! Many groups whose parameters come from one population, so that each borrows strength from the rest.
//!
//! The population is a beta or a gamma with a *centre* (its mean's logit or log) and a *size* (a + b, or the shape).

mod empirical;
mod hierarchical;
mod marginal;

use credint_core::numeric::special::ln_rising_excess;
use credint_core::simulate::Generator;
use credint_core::{Beta, Gamma, Point, Result};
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

    /// A member's log density, relative to that at any reference, is these two powers times [`Self::terms`].
    fn powers(member: &Self::Family) -> [f64; 2];

    /// The two terms at `x`, each with its derivative.
    fn terms(x: Point, reference: f64) -> [(f64, f64); 2];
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

    fn powers(member: &Beta) -> [f64; 2] {
        [member.a() - 1.0, member.b() - 1.0]
    }

    fn terms(x: Point, reference: f64) -> [(f64, f64); 2] {
        let rest = Point::ONE - x;
        [((x / reference).ln(), 1.0 / x.get()), ((rest / (Point::ONE - reference)).ln(), -1.0 / rest.get())]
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

    fn powers(member: &Gamma) -> [f64; 2] {
        [member.shape() - 1.0, member.rate()]
    }

    fn terms(x: Point, reference: f64) -> [(f64, f64); 2] {
        [((x / reference).ln(), 1.0 / x.get()), (-x.minus(reference), -1.0)]
    }
}
