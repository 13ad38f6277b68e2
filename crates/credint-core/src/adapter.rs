//! Distributions from statrs.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use statrs::distribution::{self as theirs, Continuous, ContinuousCDF, Discrete, DiscreteCDF};
use statrs::statistics::{Distribution, Mode};

use crate::univariate::{cached_landscape, quantiles_from_landmarks};
use crate::{
    Beta, Binomial, Formula, Gamma, InverseGamma, LogNormal, NegativeBinomial, Normal, Poisson, StudentT,
};
use crate::{Result, Shared, Support, Univariate, hpd};

/// Any continuous statrs distribution as a [`Univariate`].
///
/// Those that rest on incomplete beta, gamma or error functions become this crate's own, since statrs loses
/// digits on them and fails at large shapes. For the rest, only its density and tails are used.
///
/// ```
/// # use credint_core::{Mass, Univariate, from_statrs};
/// let region = from_statrs(statrs::distribution::Weibull::new(2.5, 3.0).unwrap())?.hpd(Mass::new(0.95)?)?;
/// assert!((region.span().upper() - 4.842_656_042_303_744).abs() < 1e-11);
/// # Ok::<(), credint_core::Error>(())
/// ```
pub fn from_statrs<D>(distribution: D) -> Result<Shared>
where
    D: Continuous<f64, f64> + ContinuousCDF<f64, f64> + Send + Sync + 'static,
{
    let any: &dyn Any = &distribution;
    let known = |value: Option<f64>| value.unwrap_or(f64::NAN);
    Ok(if let Some(beta) = any.downcast_ref::<theirs::Beta>() {
        Arc::new(Beta::new(beta.shape_a(), beta.shape_b())?)
    } else if let Some(gamma) = any.downcast_ref::<theirs::Gamma>() {
        Arc::new(Gamma::new(gamma.shape(), gamma.rate())?)
    } else if let Some(erlang) = any.downcast_ref::<theirs::Erlang>() {
        Arc::new(Gamma::new(erlang.shape() as f64, erlang.rate())?)
    } else if let Some(chi_squared) = any.downcast_ref::<theirs::ChiSquared>() {
        Arc::new(Gamma::new(chi_squared.shape(), chi_squared.rate())?)
    } else if let Some(chi) = any.downcast_ref::<theirs::Chi>() {
        Arc::new(crate::Transformed::new(Gamma::new(chi.freedom() as f64 / 2.0, 0.5)?, |x| x.sqrt())?)
    } else if let Some(f) = any.downcast_ref::<theirs::FisherSnedecor>() {
        Arc::new(crate::BetaPrime::with_scale(
            f.freedom_1() / 2.0,
            f.freedom_2() / 2.0,
            f.freedom_2() / f.freedom_1(),
        )?)
    } else if let Some(inverse) = any.downcast_ref::<theirs::InverseGamma>() {
        Arc::new(InverseGamma::new(inverse.shape(), inverse.rate())?)
    } else if let Some(normal) = any.downcast_ref::<theirs::Normal>() {
        Arc::new(Normal::new(known(normal.mean()), known(normal.std_dev()))?)
    } else if let Some(log_normal) = any.downcast_ref::<theirs::LogNormal>() {
        Arc::new(LogNormal::new(log_normal.location(), log_normal.scale())?)
    } else if let Some(cauchy) = any.downcast_ref::<theirs::Cauchy>() {
        Arc::new(StudentT::new(1.0, cauchy.location(), cauchy.scale())?)
    } else if let Some(t) = any.downcast_ref::<theirs::StudentsT>() {
        if t.freedom() > 1e15 {
            Arc::new(Normal::new(t.location(), t.scale())?)
        } else {
            Arc::new(StudentT::new(t.freedom(), t.location(), t.scale())?)
        }
    } else {
        Arc::new(continuous(distribution))
    })
}

fn continuous<D>(distribution: D) -> Adapter
where
    D: Continuous<f64, f64> + ContinuousCDF<f64, f64> + Send + Sync + 'static,
{
    let any: &dyn Any = &distribution;
    let mut adapter = Adapter::new(Support::continuous(distribution.min(), distribution.max()));
    if let Some(triangular) = any.downcast_ref::<theirs::Triangular>() {
        let (lower, mode, upper) =
            (triangular.min(), triangular.mode().unwrap_or(f64::NAN), triangular.max());
        adapter.formula = Formula::family("triangular", &[lower, mode, upper]);
        adapter.breaks.extend((lower < mode && mode < upper).then_some(mode));
    } else if let Some(laplace) = any.downcast_ref::<theirs::Laplace>() {
        adapter.breaks.push(laplace.location());
    }
    // statrs takes the log of these two densities after they have underflowed, and loses their small tails.
    if let Some(weibull) = any.downcast_ref::<theirs::Weibull>() {
        let (shape, scale) = (weibull.shape(), weibull.scale());
        adapter.formula = Formula::family("weibull", &[shape, scale]);
        adapter.functions = Box::new(move |x| {
            let (ln_ratio, hazard) = (x.ln() - scale.ln(), (x / scale).powf(shape));
            let ln_density =
                (shape / scale).ln() + crate::numeric::special::times_ln(shape - 1.0, ln_ratio) - hazard;
            [ln_density, -(-hazard).exp_m1(), (-hazard).exp()]
        });
    } else if let Some(gumbel) = any.downcast_ref::<theirs::Gumbel>() {
        let (location, scale) = (gumbel.location(), gumbel.scale());
        adapter.formula = Formula::family("gumbel", &[location, scale]);
        adapter.functions = Box::new(move |x| {
            let z = (x - location) / scale;
            [-z - (-z).exp() - scale.ln(), (-(-z).exp()).exp(), -(-(-z).exp()).exp_m1()]
        });
    } else {
        adapter.functions =
            Box::new(move |x| [distribution.ln_pdf(x), distribution.cdf(x), distribution.sf(x)]);
    }
    adapter
}

/// Any statrs count as a [`Univariate`], on the same terms as [`from_statrs`].
pub fn from_statrs_count<D>(distribution: D) -> Result<Shared>
where
    D: Discrete<u64, f64> + DiscreteCDF<u64, f64> + Send + Sync + 'static,
{
    let any: &dyn Any = &distribution;
    Ok(if let Some(binomial) = any.downcast_ref::<theirs::Binomial>() {
        Arc::new(Binomial::new(binomial.n() as f64, binomial.p())?)
    } else if let Some(poisson) = any.downcast_ref::<theirs::Poisson>() {
        Arc::new(Poisson::new(poisson.lambda())?)
    } else if let Some(negative) = any.downcast_ref::<theirs::NegativeBinomial>() {
        Arc::new(NegativeBinomial::new(negative.r(), negative.p())?)
    } else {
        let upper = if distribution.max() == u64::MAX { f64::INFINITY } else { distribution.max() as f64 };
        let mut adapter = Adapter::new(Support::integer(distribution.min() as f64, upper));
        adapter.functions = Box::new(move |x| {
            let ln_probability =
                if x.fract() == 0.0 { distribution.ln_pmf(x as u64) } else { f64::NEG_INFINITY };
            [ln_probability, distribution.cdf(x as u64), distribution.sf(x as u64)]
        });
        Arc::new(adapter)
    })
}

struct Adapter {
    support: Support,
    /// The log density, the cdf and the upper tail, inside the support.
    functions: Box<dyn Fn(f64) -> [f64; 3] + Send + Sync>,
    breaks: Vec<f64>,
    formula: Option<Formula>,
    landmarks: OnceLock<Vec<f64>>,
    landscape: hpd::Cache,
}

impl Adapter {
    fn new(support: Support) -> Self {
        let functions = Box::new(|_| [f64::NAN; 3]);
        Self {
            support,
            functions,
            breaks: Vec::new(),
            formula: None,
            landmarks: OnceLock::new(),
            landscape: OnceLock::new(),
        }
    }

    fn at(&self, x: f64) -> [f64; 3] {
        if x < self.support.lower || x == f64::NEG_INFINITY {
            [f64::NEG_INFINITY, 0.0, 1.0]
        } else if x > self.support.upper || x == f64::INFINITY {
            [f64::NEG_INFINITY, 1.0, 0.0]
        } else {
            let [ln_density, below, above] = (self.functions)(x);
            [ln_density.max(f64::NEG_INFINITY), below, above]
        }
    }
}

/// The adapter without its cached landmarks, which are found from its quantiles.
struct Bare<'a>(&'a Adapter);

macro_rules! three_methods_and_sf {
    ($self:ident => $adapter:expr) => {
        fn support(&$self) -> Support {
            $adapter.support
        }

        fn ln_density(&$self, x: f64) -> f64 {
            $adapter.at(x)[0]
        }

        fn cdf(&$self, x: f64) -> f64 {
            $adapter.at(x)[1]
        }

        fn sf(&$self, x: f64) -> f64 {
            $adapter.at(x)[2]
        }
    };
}

impl Univariate for Bare<'_> {
    three_methods_and_sf!(self => self.0);
}

impl Univariate for Adapter {
    three_methods_and_sf!(self => self);
    quantiles_from_landmarks!();
    cached_landscape!();

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.get_or_init(|| Bare(self).landmarks()).clone()
    }

    fn breaks(&self) -> Vec<f64> {
        self.breaks.clone()
    }

    fn formula(&self) -> Option<Formula> {
        self.formula.clone()
    }
}
