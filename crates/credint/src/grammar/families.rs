//! The catalogue of families. An entry is all that the grammar knows of one.

use std::sync::Arc;

use credint_core::plumbing::{Brief, check};
use credint_core::{
    Beta, BetaBinomial, BetaPrime, Binomial, Exponential, Gamma, InverseGamma, Laplace, LogNormal,
    NegativeBinomial, Normal, Pareto, Poisson, RootInverseGamma, SharedUnivariate, StudentT, Triangular,
    Uniform, Univariate, from_statrs,
};

use super::arguments::{Arguments, Parameter};
use crate::error::Result;

pub(super) struct Family {
    /// Its spellings, in lower case and without underscores. The usual one comes first.
    pub names: &'static [&'static str],
    pub parameters: &'static [Parameter],
    pub build: Build,
}

type Build = fn(&Arguments<'_>) -> Result<SharedUnivariate>;

const fn family(names: &'static [&'static str], parameters: &'static [Parameter], build: Build) -> Family {
    Family { names, parameters, build }
}

const A: Parameter = &["a", "alpha", "shape1"];
const B: Parameter = &["b", "beta", "shape2"];
const LOCATION: Parameter = &["loc", "location", "mean", "mu"];
const P: Parameter = &["p", "prob"];
const SCALE: Parameter = &["scale"];
const SHAPE: Parameter = &["shape", "alpha", "a", "k"];
const TRIALS: Parameter = &["n", "trials", "size"];
pub(super) const LOWER: Parameter = &["lo", "lower", "min", "low"];
pub(super) const UPPER: Parameter = &["hi", "upper", "max", "high"];

pub(super) const FAMILIES: &[Family] = &[
    family(
        &["normal", "n", "norm", "gaussian"],
        &[&["mean", "mu", "loc", "location"], &["sd", "sigma", "scale", "var", "variance"]],
        |given| given.shared(Normal::new(given.number(0)?, given.sd(1)?)),
    ),
    family(&["lognormal", "lognorm", "lnorm"], &[&["mu", "meanlog"], &["sigma", "sdlog"]], |given| {
        given.shared(LogNormal::new(given.number(0)?, given.number(1)?))
    }),
    family(&["t", "studentt", "student"], &[&["df", "nu"], LOCATION, &["scale", "sigma"]], |given| {
        given.shared(StudentT::new(given.number(0)?, given.number_or(1, 0.0)?, given.number_or(2, 1.0)?))
    }),
    family(&["beta"], &[A, B], |given| given.shared(Beta::new(given.number(0)?, given.number(1)?))),
    family(&["betaprime"], &[A, B, SCALE], |given| {
        given.shared(BetaPrime::with_scale(given.number(0)?, given.number(1)?, given.number_or(2, 1.0)?))
    }),
    family(&["uniform", "unif", "u"], &[LOWER, UPPER], |given| {
        given.shared(Uniform::new(given.number(0)?, given.number(1)?))
    }),
    family(&["laplace", "doubleexponential"], &[LOCATION, &["scale", "b"]], |given| {
        given.shared(Laplace::new(given.number(0)?, given.number(1)?))
    }),
    family(&["gamma"], &[SHAPE, &["rate", "scale"]], |given| {
        let shape = given.number(0)?;
        given.shared(Gamma::new(shape, given.rate(1, given.number_or(1, 1.0)?, shape)?))
    }),
    family(&["invgamma", "inversegamma"], &[SHAPE, SCALE], |given| {
        given.shared(InverseGamma::new(given.number(0)?, given.number_or(1, 1.0)?))
    }),
    family(&["sqrtinvgamma"], &[SHAPE, SCALE], |given| {
        given.shared(InverseGamma::new(given.number(0)?, given.number_or(1, 1.0)?).map(RootInverseGamma::new))
    }),
    family(&["exponential", "exp", "expon"], &[&["rate", "lambda", "scale", "mean"]], |given| {
        given.shared(Exponential::new(given.rate(0, given.number(0)?, 1.0)?))
    }),
    family(&["pareto"], &[SHAPE, &["scale", "xm"]], |given| {
        given.shared(Pareto::new(given.number(0)?, given.number_or(1, 1.0)?))
    }),
    family(&["binomial", "binom"], &[TRIALS, P], |given| {
        given.shared(Binomial::new(given.number(0)?, given.number(1)?))
    }),
    family(&["poisson", "pois"], &[&["mean", "lambda", "mu", "rate"]], |given| {
        given.shared(Poisson::new(given.number(0)?))
    }),
    family(&["betabinomial", "betabinom"], &[TRIALS, A, B], |given| {
        given.shared(BetaBinomial::new(given.number(0)?, given.number(1)?, given.number(2)?))
    }),
    family(&["negbinomial", "negativebinomial", "nbinom", "negbinom"], &[&["r", "size", "n"], P], |given| {
        given.shared(NegativeBinomial::new(given.number(0)?, given.number(1)?))
    }),
    family(&["cauchy"], &[&["loc", "location"], SCALE], |given| {
        given.shared(StudentT::new(1.0, given.number(0)?, given.number(1)?))
    }),
    family(&["weibull"], &[SHAPE, SCALE], |given| {
        let shape = given.check(check::positive("the shape", given.number(0)?))?;
        let scale = given.check(check::positive("the scale", given.number_or(1, 1.0)?))?;
        given.check(statrs::distribution::Weibull::new(shape, scale).map_err(refused).and_then(from_statrs))
    }),
    family(&["gumbel"], &[&["loc", "location", "mu"], &["scale", "beta"]], |given| {
        let location = given.check(check::finite("the location", given.number(0)?))?;
        let scale = given.check(check::positive("the scale", given.number(1)?))?;
        given.check(statrs::distribution::Gumbel::new(location, scale).map_err(refused).and_then(from_statrs))
    }),
    family(&["triangular", "triangle"], &[LOWER, &["mode"], UPPER], |given| {
        given.shared(Triangular::new(given.number(0)?, given.number(1)?, given.number(2)?))
    }),
];

/// statrs' refusal of parameters.
fn refused(error: impl std::error::Error) -> credint_core::Error {
    credint_core::Error::Mismatch(error.to_string().to_lowercase())
}

impl Arguments<'_> {
    pub(super) fn shared(
        &self,
        built: credint_core::Result<impl Univariate + Send + Sync + 'static>,
    ) -> Result<SharedUnivariate> {
        Ok(Arc::new(self.check(built)?))
    }

    /// An sd, which may be given as a variance.
    fn sd(&self, index: usize) -> Result<f64> {
        let value = self.number(index)?;
        match self.spelling(index) {
            Some("var" | "variance") => Ok(self.check(check::positive("the variance", value))?.sqrt()),
            _ => Ok(value),
        }
    }

    /// The rate of a gamma with this `shape`. Its `value` may be given as a scale, but never without saying which.
    fn rate(&self, index: usize, value: f64, shape: f64) -> Result<f64> {
        self.check(check::positive("the rate or scale", value))?;
        match self.spelling(index) {
            Some("scale" | "mean") => Ok(1.0 / value),
            None if value != 1.0 => {
                let [given, as_rate, as_scale] = [value, shape / value, shape * value].map(Brief);
                let hint =
                    format!("write rate={given} (mean {as_rate:.3}) or scale={given} (mean {as_scale:.3})");
                let which = if index == 0 { "" } else { "second " };
                let message = format!("{}'s {which}parameter could be a rate or a scale", self.name);
                Err(self.syntax.error(self.tree(index)?, message, &hint))
            }
            _ => Ok(value),
        }
    }
}
