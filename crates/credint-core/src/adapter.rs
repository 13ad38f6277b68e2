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
    Beta, BetaPrime, Binomial, Formula, Gamma, InverseGamma, LogNormal, NegativeBinomial, Normal, Poisson,
    Position, Result, SharedUnivariate, StudentT, Support, Tails, Tangent, Transformed, Triangular,
    Univariate, check, hpd,
};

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
///
/// # Errors
/// If a parameter is outside the range of the family that it becomes.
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
        Arc::new(Transformed::new(Gamma::new(chi.freedom() as f64 / 2.0, 0.5)?, |x| x.sqrt())?)
    } else if let Some(f) = any.downcast_ref::<theirs::FisherSnedecor>() {
        let (top, bottom) = (f.freedom_1(), f.freedom_2());
        Arc::new(BetaPrime::with_scale(top / 2.0, bottom / 2.0, bottom / top)?)
    } else if let Some(inverse) = any.downcast_ref::<theirs::InverseGamma>() {
        Arc::new(InverseGamma::new(inverse.shape(), inverse.rate())?)
    } else if let Some(normal) = any.downcast_ref::<theirs::Normal>() {
        Arc::new(Normal::new(known(normal.mean()), known(normal.std_dev()))?)
    } else if let Some(log_normal) = any.downcast_ref::<theirs::LogNormal>() {
        Arc::new(LogNormal::new(log_normal.location(), log_normal.scale())?)
    } else if let Some(cauchy) = any.downcast_ref::<theirs::Cauchy>() {
        Arc::new(StudentT::new(1.0, cauchy.location(), cauchy.scale())?)
    } else if let Some(triangle) = any.downcast_ref::<theirs::Triangular>() {
        Arc::new(Triangular::new(triangle.min(), known(triangle.mode()), triangle.max())?)
    } else if let Some(t) = any.downcast_ref::<theirs::StudentsT>() {
        if t.freedom() > check::LARGEST_SHAPE {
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
    let support = Support::continuous(distribution.min(), distribution.max());
    // statrs takes the log of these two densities after they have underflowed, and loses their small tails.
    if let Some(given) = any.downcast_ref::<theirs::Weibull>() {
        return weibull(support, given.shape(), given.scale());
    } else if let Some(given) = any.downcast_ref::<theirs::Gumbel>() {
        return gumbel(support, given.location(), given.scale());
    }
    let breaks = Vec::from_iter(any.downcast_ref::<theirs::Laplace>().map(theirs::Laplace::location));
    let for_density = Arc::new(distribution);
    let for_tails = for_density.clone();
    let tails = move |x| Tails { below: for_tails.cdf(x), above: for_tails.sf(x) };
    Adapter { breaks, ..Adapter::new(support, move |x| for_density.ln_pdf(x), tails) }
}

fn weibull(support: Support, shape: f64, scale: f64) -> Adapter {
    let hazard = move |x: f64| (x / scale).powf(shape);
    let ln_density =
        move |x: f64| (shape / scale).ln() + times_ln(shape - 1.0, x.ln() - scale.ln()) - hazard(x);
    Adapter {
        formula: Formula::family(WEIBULL, &[shape, scale]),
        slope: Some(Box::new(move |x| (shape - 1.0 - shape * hazard(x)) / x)),
        ..Adapter::new(support, ln_density, move |x| from_hazard(hazard(x)))
    }
}

fn gumbel(support: Support, location: f64, scale: f64) -> Adapter {
    let fall = move |x: f64| (location - x) / scale;
    let ln_density = move |x| fall(x) - fall(x).exp() - scale.ln();
    Adapter {
        formula: Formula::family(GUMBEL, &[location, scale]),
        slope: Some(Box::new(move |x| fall(x).exp_m1() / scale)),
        ..Adapter::new(support, ln_density, move |x| from_hazard(fall(x).exp()).swapped())
    }
}

/// The tails where the upper one is e^−`hazard`.
fn from_hazard(hazard: f64) -> Tails {
    Tails { below: -(-hazard).exp_m1(), above: (-hazard).exp() }
}

/// Any statrs count as a [`Univariate`], on the same terms as [`from_statrs`].
///
/// # Errors
/// If a parameter is outside the range of the family that it becomes.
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
        let support = Support::integer(distribution.min() as f64, upper);
        let for_density = Arc::new(distribution);
        let for_tails = for_density.clone();
        let ln_density =
            move |x: f64| if x.fract() == 0.0 { for_density.ln_pmf(x as u64) } else { f64::NEG_INFINITY };
        let tails = move |x| Tails { below: for_tails.cdf(x as u64), above: for_tails.sf(x as u64) };
        Arc::new(Adapter::new(support, ln_density, tails))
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
    fn new(
        support: Support,
        ln_density: impl Fn(f64) -> f64 + Send + Sync + 'static,
        tails: impl Fn(f64) -> Tails + Send + Sync + 'static,
    ) -> Self {
        Self {
            support,
            ln_density: Box::new(ln_density),
            slope: None,
            tails: Box::new(tails),
            breaks: Vec::new(),
            formula: None,
            landmarks: OnceLock::new(),
            landscape: OnceLock::new(),
        }
    }

    fn ln_density_of(&self, x: f64) -> f64 {
        let is_inside = x.is_finite() && self.support.holds(x.into());
        // `max` turns a NaN into no density.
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
