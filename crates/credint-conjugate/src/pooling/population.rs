//! Each model's population, in terms of a centre and a size.

use std::fmt::Debug;

use credint_core::plumbing::special::ln_rising_excess;
use credint_core::simulate::Rng;
use credint_core::{Beta, Error, Gamma, Jet, Result};

use crate::model::{CountModel, Counts, Trials};

/// The error of a hierarchy whose grid cannot be laid.
pub(super) const FAILURE: Error = Error::Accuracy("the hierarchical posterior");
/// A gamma population's rate that shifts the log likelihood by less than this is nothing beside the exposures.
const NOTHING: f64 = 1e-8;

/// A model whose groups can be pooled: [`Trials`] or [`Counts`].
///
/// It cannot be implemented outside this crate.
pub trait Poolable: CountModel + Population + Debug {
    /// The population and its hyperprior, in words.
    const HYPERPRIOR: &'static str;
}

/// The population is a beta. Its hyperprior is (a + b)^(−5/2): uniform on the mean and on 1/√(a + b).
impl Poolable for Trials {
    const HYPERPRIOR: &'static str = "beta(a, b), with the hyperprior (a + b)^-5/2";
}

/// The population is a gamma. Its hyperprior is uniform on the log of the mean, and half-Cauchy on sd/mean.
impl Poolable for Counts {
    const HYPERPRIOR: &'static str = "a gamma, flat on its log mean and half-Cauchy on its sd/mean";
}

/// What the solvers need of a [`Poolable`] model. It is not exported, which seals that trait.
pub trait Population: CountModel {
    /// The centre of a population with this mean.
    fn centre_of(mean: f64) -> f64;

    /// The population with this centre and size.
    fn population(centre: f64, size: f64) -> Result<Self::Family>;

    /// A function from a group's count and size to its log marginal likelihood, up to a constant of its own.
    fn ln_marginal(centre: f64, size: f64) -> impl Fn(f64, f64) -> f64;

    /// The hyperprior's log density in the centre and the log of the size.
    fn ln_hyperprior(centre: f64, ln_size: f64) -> f64;

    /// The population's sd on the scale of the centre.
    fn spread(centre: f64, size: f64) -> f64;

    /// The straight tail of the groups' log marginal likelihood, or None if it has died away before it has one.
    fn straight_tail(size: f64, totals: &Totals) -> Option<StraightTail>;

    /// A member's log density on the scale of the centre, relative to that at any reference, is the dot product of
    /// these weights with [`Self::terms`].
    fn weights(member: &Self::Family) -> [f64; 2];

    /// The functions of `x` that all members' log densities are made of. They are zero at the `reference`.
    fn terms(x: Jet, reference: f64) -> [f64; 2];
}

/// The groups, taken together.
#[derive(Debug, Clone, Copy)]
pub struct Totals {
    pub groups: f64,
    pub count: f64,
    /// The size of the smallest group.
    pub smallest: f64,
}

/// Past the centre `start`, the log marginal likelihood falls in a straight line at this `rate`.
#[derive(Debug, Clone, Copy)]
pub struct StraightTail {
    pub start: f64,
    pub rate: f64,
}

/// The parameter itself, or with a `size` a count drawn at it.
pub(super) fn observed<M: Poolable>(
    parameter: f64,
    size: Option<f64>,
    generator: &mut dyn Rng,
) -> Result<f64> {
    match size {
        Some(size) => M::count_given(parameter, size)?.draw(generator),
        None => Ok(parameter),
    }
}

fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + (-x).exp())
}

impl Population for Trials {
    fn centre_of(mean: f64) -> f64 {
        (mean / (1.0 - mean)).ln()
    }

    fn population(centre: f64, size: f64) -> Result<Beta> {
        Beta::new(size * logistic(centre), size * logistic(-centre))
    }

    fn ln_marginal(centre: f64, size: f64) -> impl Fn(f64, f64) -> f64 {
        let (a, b) = (size * logistic(centre), size * logistic(-centre));
        let (ln_mean, ln_rest) = (-(-centre).exp().ln_1p(), -centre.exp().ln_1p());
        // The binomial's log likelihood, plus terms that tend to zero as the size grows.
        move |k, n| {
            let excess = ln_rising_excess(a, k) + ln_rising_excess(b, n - k) - ln_rising_excess(size, n);
            excess + k * ln_mean + (n - k) * ln_rest
        }
    }

    fn ln_hyperprior(centre: f64, ln_size: f64) -> f64 {
        (logistic(centre) * logistic(-centre)).ln() - ln_size / 2.0
    }

    fn spread(centre: f64, size: f64) -> f64 {
        (size * logistic(centre) * logistic(-centre)).sqrt().recip()
    }

    fn straight_tail(_: f64, _: &Totals) -> Option<StraightTail> {
        None
    }

    fn weights(member: &Beta) -> [f64; 2] {
        [member.a(), member.b()]
    }

    fn terms(x: Jet, reference: f64) -> [f64; 2] {
        [(x / reference).ln(), ((1.0 - x) / (1.0 - Jet::from(reference))).ln()].map(Jet::get)
    }
}

impl Population for Counts {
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
    fn straight_tail(size: f64, totals: &Totals) -> Option<StraightTail> {
        let rate = totals.groups * size;
        let start = (size * (totals.count + rate + 1.0) / (NOTHING * totals.smallest)).ln();
        Some(StraightTail { start, rate })
    }

    fn weights(member: &Gamma) -> [f64; 2] {
        [member.shape(), member.rate()]
    }

    fn terms(x: Jet, reference: f64) -> [f64; 2] {
        [(x / reference).ln(), reference - x].map(Jet::get)
    }
}
