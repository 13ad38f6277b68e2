//! The named families. Each file gives the density, the constructor, then the trait.

mod beta;
mod beta_binomial;
mod beta_prime;
mod binomial;
mod exponential;
mod gamma;
mod inverse_gamma;
mod laplace;
mod log_normal;
mod negative_binomial;
mod normal;
mod pareto;
mod poisson;
mod root_inverse_gamma;
mod student_t;
mod triangular;
mod uniform;

pub use beta::Beta;
pub use beta_binomial::BetaBinomial;
pub use beta_prime::BetaPrime;
pub use binomial::Binomial;
pub use exponential::Exponential;
pub use gamma::Gamma;
pub use inverse_gamma::InverseGamma;
pub use laplace::Laplace;
pub use log_normal::LogNormal;
pub use negative_binomial::NegativeBinomial;
pub use normal::Normal;
pub use pareto::Pareto;
pub use poisson::Poisson;
pub use root_inverse_gamma::RootInverseGamma;
pub use student_t::StudentT;
pub use triangular::Triangular;
pub use uniform::Uniform;

use crate::numeric::invert::Tail;
use crate::numeric::landmarks;
use crate::{Result, check};

/// Above this shape, a density is so narrow for its position that rounding a point to a double shows in its tails.
const NARROW_SHAPE: f64 = 100.0;

/// `ln_density_at`, for a family whose slope comes almost free with its density.
macro_rules! density_from_tangent {
    () => {
        crate::univariate::in_doubles!();

        #[inline]
        fn ln_density_at(&self, x: crate::Position) -> f64 {
            self.tangent(x).ln_density
        }
    };
}
pub(crate) use density_from_tangent;

/// Both quantiles, for a family with a method `at_tail` that takes the smaller tail.
macro_rules! quantiles_in_closed_form {
    () => {
        fn quantile(&self, p: f64) -> crate::Result<f64> {
            Ok(self.at_tail(crate::numeric::invert::Tail::Below(p).smaller()?))
        }

        fn upper_quantile(&self, p: f64) -> crate::Result<f64> {
            Ok(self.at_tail(crate::numeric::invert::Tail::Above(p).smaller()?))
        }
    };
}
use quantiles_in_closed_form;

/// The methods of a count that follow from `count_mean()`, `count_variance()` and `one_peak()`, and from
/// `ln_probability(k)` and `tails_at(k)` inside the support.
macro_rules! count_methods {
    () => {
        crate::univariate::quantiles_from_landmarks!();

        fn ln_density(&self, x: f64) -> f64 {
            if x.fract() == 0.0 && self.support().holds(x.into()) {
                self.ln_probability(x)
            } else {
                f64::NEG_INFINITY
            }
        }

        fn intervals(&self, mass: crate::Mass) -> crate::Result<crate::Intervals> {
            let fast = self.one_peak().and_then(|count| count.intervals(mass));
            fast.map_or_else(|| crate::Intervals::one_by_one(self, mass), Ok)
        }

        fn modes(&self) -> crate::Result<crate::Modes> {
            Ok(match self.one_peak() {
                Some(count) => crate::Modes::one(count.peak()),
                None => self.landscape()?.modes(),
            })
        }

        fn mean(&self) -> crate::Result<Option<f64>> {
            Ok(Some(self.count_mean()))
        }

        fn sd(&self) -> crate::Result<Option<f64>> {
            Ok(Some(self.count_variance().sqrt()))
        }

        fn variance(&self) -> crate::Result<Option<f64>> {
            Ok(Some(self.count_variance()))
        }

        fn cdf(&self, x: f64) -> f64 {
            self.tails(x.into()).below
        }

        fn sf(&self, x: f64) -> f64 {
            self.tails(x.into()).above
        }

        fn tails(&self, x: crate::Position) -> crate::Tails {
            match x.floor() {
                k if k < self.support().lower => crate::Tails::BEFORE,
                k if k >= self.support().upper => crate::Tails::AFTER,
                k => self.tails_at(k),
            }
        }
    };
}
use count_methods;

/// Landmarks of a count, from the gamma with its mean and variance.
fn count_landmarks(mean: f64, variance: f64) -> Vec<f64> {
    // These put the count in the middle of its step, and keep the gamma proper for a count that is always zero.
    let mean = mean + 0.5;
    let variance = variance + 0.25;
    let shape = mean * mean / variance;
    landmarks::from_scores(|z| (mean * landmarks::gamma_ln_ratio(shape, z).exp()).floor())
}

/// Landmarks of an exponential with this rate, whose tail at normal score z is about z²/2 long.
pub(crate) fn exponential_landmarks(rate: f64) -> Vec<f64> {
    landmarks::from_scores(|z| z.abs() * (0.5 + z.abs() / 2.0) / rate)
}

/// Landmarks at even steps of the mass, for a density of straight lines on a finite range.
fn even_landmarks(at_tail: impl Fn(Tail) -> f64) -> Vec<f64> {
    /// An even number puts a mark on the median, and straight lines need few.
    const STEPS: u32 = 14;
    landmarks::tidy((1..STEPS).map(|i| at_tail(Tail::Below(f64::from(i) / f64::from(STEPS)))).collect())
}

/// Fails unless both ends of a range are finite, and in order.
fn check_ends(lower: f64, upper: f64) -> Result<()> {
    check::finite("the lower end", lower)?;
    check::finite("the upper end", upper)?;
    check::that(upper > lower, "the upper end", upper, "above the lower end")?;
    check::positive("the width", upper - lower)?;
    Ok(())
}

/// Adds landmarks around a peak that holds so little of a heavy tail's mass that normal scores step over it.
fn with_mode(marks: Vec<f64>, mode: f64) -> Vec<f64> {
    landmarks::pool([marks, (-4..=4).map(|i| mode * 2f64.powi(i)).collect()])
}
