//! Distributions from statrs.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use statrs::distribution::{self as theirs, Continuous, ContinuousCDF, Discrete, DiscreteCDF};
use statrs::statistics::{Distribution, Mode};

use crate::formula::{Form, Signature};
use crate::numeric::local;
use crate::numeric::special::times_ln;
use crate::univariate::{cached_landscape, quantiles_from_landmarks};
use crate::{
    Beta, Binomial, Formula, Gamma, InverseGamma, LogNormal, NegativeBinomial, Normal, Poisson, StudentT,
};
use crate::{Position, Result, SharedUnivariate, Support, Tails, Tangent, Univariate, hpd};

const WEIBULL: &Signature = &Signature::new("weibull", Form::Shape).labelled(&["", "scale"]);
const GUMBEL: &Signature = &Signature::new("gumbel", Form::LocationScale);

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
pub fn from_statrs<D>(distribution: D) -> Result<SharedUnivariate>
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
    } else if let Some(triangle) = any.downcast_ref::<theirs::Triangular>() {
        Arc::new(crate::Triangular::new(triangle.min(), known(triangle.mode()), triangle.max())?)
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
    if let Some(laplace) = any.downcast_ref::<theirs::Laplace>() {
        adapter.breaks.push(laplace.location());
    }
    // statrs takes the log of these two densities after they have underflowed, and loses their small tails.
    if let Some(weibull) = any.downcast_ref::<theirs::Weibull>() {
        let (shape, scale) = (weibull.shape(), weibull.scale());
        adapter.formula = Formula::family(WEIBULL, &[shape, scale]);
        adapter.ln_density = Box::new(move |x| {
            let ln_ratio = x.ln() - scale.ln();
            (shape / scale).ln() + times_ln(shape - 1.0, ln_ratio) - (x / scale).powf(shape)
        });
        adapter.slope = Some(Box::new(move |x| (shape - 1.0 - shape * (x / scale).powf(shape)) / x));
        adapter.tails = Box::new(move |x| from_hazard((x / scale).powf(shape)));
    } else if let Some(gumbel) = any.downcast_ref::<theirs::Gumbel>() {
        let (location, scale) = (gumbel.location(), gumbel.scale());
        let fall = move |x: f64| (location - x) / scale;
        adapter.formula = Formula::family(GUMBEL, &[location, scale]);
        adapter.ln_density = Box::new(move |x| fall(x) - fall(x).exp() - scale.ln());
        adapter.slope = Some(Box::new(move |x| fall(x).exp_m1() / scale));
        adapter.tails = Box::new(move |x| from_hazard(fall(x).exp()).swapped());
    } else {
        let distribution = Arc::new(distribution);
        let shared = distribution.clone();
        adapter.ln_density = Box::new(move |x| shared.ln_pdf(x));
        adapter.tails = Box::new(move |x| Tails { below: distribution.cdf(x), above: distribution.sf(x) });
    }
    adapter
}

/// The tails where the upper one is e^−`hazard`.
fn from_hazard(hazard: f64) -> Tails {
    Tails { below: -(-hazard).exp_m1(), above: (-hazard).exp() }
}

/// Any statrs count as a [`Univariate`], on the same terms as [`from_statrs`].
pub fn from_statrs_count<D>(distribution: D) -> Result<SharedUnivariate>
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
        let distribution = Arc::new(distribution);
        let shared = distribution.clone();
        adapter.ln_density =
            Box::new(move |x| if x.fract() == 0.0 { shared.ln_pmf(x as u64) } else { f64::NEG_INFINITY });
        adapter.tails =
            Box::new(move |x| Tails { below: distribution.cdf(x as u64), above: distribution.sf(x as u64) });
        Arc::new(adapter)
    })
}

/// A function that is only called inside the support.
type Function<T> = Box<dyn Fn(f64) -> T + Send + Sync>;

struct Adapter {
    support: Support,
    ln_density: Function<f64>,
    /// The log density's derivative, where that is known.
    slope: Option<Function<f64>>,
    tails: Function<Tails>,
    breaks: Vec<f64>,
    formula: Option<Formula>,
    landmarks: OnceLock<Vec<f64>>,
    landscape: hpd::Cache,
}

impl Adapter {
    fn new(support: Support) -> Self {
        Self {
            support,
            ln_density: Box::new(|_| f64::NAN),
            slope: None,
            tails: Box::new(|_| Tails::UNKNOWN),
            breaks: Vec::new(),
            formula: None,
            landmarks: OnceLock::new(),
            landscape: OnceLock::new(),
        }
    }

    fn ln_density_of(&self, x: f64) -> f64 {
        let is_inside = x.is_finite() && self.support.holds(x.into());
        if is_inside { (self.ln_density)(x).max(f64::NEG_INFINITY) } else { f64::NEG_INFINITY }
    }

    fn tails_of(&self, x: f64) -> Tails {
        if x < self.support.lower || x == f64::NEG_INFINITY {
            Tails::BEFORE
        } else if x > self.support.upper || x == f64::INFINITY {
            Tails::AFTER
        } else {
            (self.tails)(x)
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
            $adapter.ln_density_of(x)
        }

        fn cdf(&$self, x: f64) -> f64 {
            $adapter.tails_of(x).below
        }

        fn sf(&$self, x: f64) -> f64 {
            $adapter.tails_of(x).above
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

    fn tangent(&self, x: Position) -> Tangent {
        match &self.slope {
            Some(slope) => Tangent { ln_density: self.ln_density_at(x), slope: slope(x.get()) },
            None => local::tangent(self.support, &self.breaks, x, |x| self.ln_density_at(x)),
        }
    }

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
