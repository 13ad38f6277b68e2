//! A weighted sum of distributions.

use std::fmt;
use std::sync::OnceLock;

use crate::doubles::FEW_ROUNDINGS;
use crate::family::density_from_tangent;
use crate::numeric::landmarks;
use crate::numeric::special::ln_sum_exp;
use crate::univariate::{cached_landscape, describe, quantiles_from_landmarks};
use crate::{
    Brief, Error, Formula, Kind, Position, Result, SharedUnivariate, Structure, Support, Tails, Tangent,
    Univariate, check, hpd,
};

/// A weighted sum of distributions. Use [`SharedUnivariate`] components to mix different types.
///
/// ```
/// # use credint_core::{Mass, Mixture, Normal, Univariate};
/// let mixture = Mixture::new([(0.3, Normal::new(0.0, 1.0)?), (0.7, Normal::new(6.0, 0.5)?)])?;
/// assert_eq!(mixture.hpd(Mass::P95)?.pieces().len(), 2);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Mixture<D = SharedUnivariate> {
    components: Vec<Component<D>>,
    support: Support,
    landmarks: OnceLock<Vec<f64>>,
    landscape: hpd::Cache,
}

#[derive(Clone)]
struct Component<D> {
    weight: f64,
    ln_weight: f64,
    distribution: D,
}

impl<D: Univariate> Mixture<D> {
    /// From weights and their components. Weights are rescaled to sum to 1, and components with none are
    /// dropped.
    ///
    /// # Errors
    /// On a negative weight, if none is positive, or unless the components are all continuous or all counts.
    pub fn new(components: impl IntoIterator<Item = (f64, D)>) -> Result<Self> {
        let (weights, parts): (Vec<f64>, Vec<D>) = components.into_iter().unzip();
        let in_logs = weights
            .iter()
            .zip(parts)
            .map(|(&weight, part)| Ok((check::non_negative("a weight", weight)?.ln(), part)));
        let mut mixture = Self::from_ln_weights(in_logs.collect::<Result<_>>()?)?;
        // Weights that already sum to 1 stay as they were written.
        if (weights.iter().sum::<f64>() - 1.0).abs() <= FEW_ROUNDINGS {
            let written = weights.into_iter().filter(|&weight| weight > 0.0);
            for (part, weight) in mixture.components.iter_mut().zip(written) {
                part.weight = weight;
                part.ln_weight = weight.ln();
            }
        }
        Ok(mixture)
    }

    /// From the logs of the weights, so that the weights may be far outside the range of doubles.
    ///
    /// # Errors
    /// Unless the weights have a positive and finite sum, and the components are all continuous or all counts.
    pub fn from_ln_weights(components: Vec<(f64, D)>) -> Result<Self> {
        let ln_total = ln_sum_exp(components.iter().map(|(ln_weight, _)| *ln_weight));
        if !ln_total.is_finite() {
            return Err(Error::Mismatch(format!("a mixture's weights sum to {}", Brief(ln_total.exp()))));
        }
        let mut components: Vec<Component<D>> = (components.into_iter())
            .filter(|(ln_weight, _)| *ln_weight > f64::NEG_INFINITY)
            .map(|(ln, distribution)| Component {
                weight: (ln - ln_total).exp(),
                ln_weight: ln - ln_total,
                distribution,
            })
            .collect();
        let total: f64 = components.iter().map(|part| part.weight).sum();
        for part in &mut components {
            part.weight /= total;
        }
        let mut support = components[0].distribution.support();
        for part in &components {
            let Support { lower, upper, kind } = part.distribution.support();
            if kind != support.kind || kind == Kind::Empirical {
                return Err(Error::Mismatch(
                    "a mixture's components must be all continuous or all counts".into(),
                ));
            }
            support = Support { lower: lower.min(support.lower), upper: upper.max(support.upper), kind };
        }
        Ok(Self { components, support, landmarks: OnceLock::new(), landscape: OnceLock::new() })
    }

    /// Each component with its weight. The weights sum to 1.
    pub fn components(&self) -> impl ExactSizeIterator<Item = (f64, &D)> {
        self.components.iter().map(|part| (part.weight, &part.distribution))
    }

    /// The weighted sum of `f` over the components.
    fn weighted(&self, f: impl Fn(&D) -> Result<f64>) -> Result<f64> {
        self.components.iter().map(|part| Ok(times(part.weight, f(&part.distribution)?))).sum()
    }
}

/// What is infinite stays so, even under a weight that has underflowed to zero.
fn times(weight: f64, x: f64) -> f64 {
    if x.is_finite() { weight * x } else { x }
}

impl<D: Univariate> fmt::Display for Mixture<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        describe(self, f)
    }
}

impl<D: fmt::Debug> fmt::Debug for Mixture<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Mixture ")?;
        f.debug_list().entries(self.components.iter().map(|part| (part.weight, &part.distribution))).finish()
    }
}

impl<D: Univariate> Univariate for Mixture<D> {
    density_from_tangent!();
    quantiles_from_landmarks!();
    cached_landscape!();

    fn support(&self) -> Support {
        self.support
    }

    fn tangent(&self, x: Position) -> Tangent {
        let term = |part: &Component<D>| match self.support.kind {
            Kind::Continuous => part.distribution.tangent(x).or_outside().scaled(part.ln_weight),
            _ => Tangent { ln_density: part.ln_weight + part.distribution.ln_density_at(x), slope: 0.0 },
        };
        Tangent::sum(self.components.iter().map(term))
    }

    fn tails(&self, x: Position) -> Tails {
        let mut sum = Tails::ZERO;
        for part in &self.components {
            sum.add_weighted(part.weight, part.distribution.tails(x));
        }
        sum.normalised()
    }

    fn probability(&self, lower: Position, upper: Position) -> Result<f64> {
        self.weighted(|part| part.probability(lower, upper))
    }

    fn mean(&self) -> Result<Option<f64>> {
        let mean = self.weighted(|part| Ok(part.mean()?.unwrap_or(f64::NAN)))?;
        Ok(Some(mean).filter(|mean| !mean.is_nan()))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let Some(mean) = self.mean()?.filter(|mean| mean.is_finite()) else { return Ok(None) };
        let mut sd: f64 = 0.0;
        for Component { weight, distribution, .. } in &self.components {
            let own_sd = distribution.sd()?.unwrap_or(f64::INFINITY);
            let offset = distribution.mean()?.unwrap_or(mean) - mean;
            sd = sd.hypot(times(weight.sqrt(), own_sd.hypot(offset)));
        }
        Ok(Some(sd))
    }

    fn expect(&self, f: &dyn Fn(Position) -> f64, kinks: &[f64]) -> Result<f64> {
        self.weighted(|part| part.expect(f, kinks))
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks
            .get_or_init(|| landmarks::pool(self.components.iter().map(|part| part.distribution.landmarks())))
            .clone()
    }

    fn breaks(&self) -> Vec<f64> {
        let of_part = |part: &Component<D>| {
            let support = part.distribution.support();
            part.distribution.breaks().into_iter().chain([support.lower, support.upper])
        };
        let inside = |x: &f64| self.support.surrounds(*x);
        landmarks::tidy(self.components.iter().flat_map(of_part).filter(inside).collect())
    }

    fn structure(&self) -> Structure<'_> {
        Structure::Mixture(
            self.components.iter().map(|part| (part.weight, &part.distribution as _)).collect(),
        )
    }

    fn formula(&self) -> Option<Formula> {
        let parts = self.components.iter().map(|part| Some((part.weight, part.distribution.formula()?)));
        parts.collect::<Option<_>>().map(Formula::Mixture)
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        let mut left: f64 = rand::RngExt::random(generator);
        for part in &self.components {
            left -= part.weight;
            if left < 0.0 {
                return part.distribution.draw(generator);
            }
        }
        // Rounding left the weights just short of 1.
        self.components[0].distribution.draw(generator)
    }
}
