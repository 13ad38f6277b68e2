//! A distribution kept between two bounds.

use std::sync::{Arc, OnceLock};

use super::LogDensity;
use super::walk::walk_down;
use crate::family::density_from_tangent;
use crate::numeric::expectation::mass_between;
use crate::numeric::special::ln_sum_exp;
use crate::numeric::{Mesh, landmarks, summation};
use crate::univariate::{cached_landscape, printed, quantiles_from_landmarks};
use crate::{
    Brief, Error, Formula, Kind, Position, Result, SharedUnivariate, Support, Tails, Tangent, Univariate,
    check, hpd,
};

/// A distribution kept between two bounds, ends included, however little of its mass lies there.
///
/// ```
/// # use credint_core::{Normal, Truncated, Univariate};
/// let far = Truncated::new(Normal::new(0.0, 1.0)?, 40.0, f64::INFINITY)?;
/// assert!((far.mean()?.unwrap() - 40.024_968_847_207_26).abs() < 1e-12);
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Truncated {
    base: SharedUnivariate,
    support: Support,
    /// The bounds as they were given, which may lie beyond the support.
    lower: f64,
    upper: f64,
    ln_kept: f64,
    cdf: Cdf,
    landmarks: Vec<f64>,
    landscape: hpd::Cache,
}

printed!(Truncated { base, lower, upper });

/// Where the tails come from.
#[derive(Clone)]
enum Cdf {
    /// The base's own, from its tails at the two bounds.
    Base { start: Tails, end: Tails },
    /// By quadrature, where the kept mass underflows or cancels.
    Integrated(Box<LogDensity>),
    /// The same for counts.
    Summed,
}

/// A smaller kept mass is integrated afresh, since a small share of it would underflow.
const LEAST_KEPT: f64 = 1e-250;
/// So is one below this share of the tails that it is the difference of, since it has lost two digits.
const LEAST_SHARE_OF_TAIL: f64 = 1e-2;
/// A log density below this has been rounded by more than 1e-8.
const LEAST_LN_KEPT: f64 = -4e7;

/// A point, moved just inside if it is on a cut. The density on the cut itself may be that of the side cut off.
fn from_inside(kept: Support, whole: Support, x: Position) -> Position {
    if x == kept.lower.into() && kept.lower > whole.lower {
        x.nudged(1.0)
    } else if x == kept.upper.into() && kept.upper < whole.upper {
        x.nudged(-1.0)
    } else {
        x
    }
}

/// The greatest point that the kept values all lie above, but for a set with no mass.
fn just_before(kept: Support) -> f64 {
    if kept.kind == Kind::Integer { kept.lower - 1.0 } else { kept.lower }
}

/// The base's landmarks that are kept, and more down from each bound, where a remote tail has none of its own.
fn kept_landmarks(base: &SharedUnivariate, kept: Support) -> Vec<f64> {
    let whole = base.support();
    let is_count = kept.kind == Kind::Integer;
    let ln_density = |x: f64| {
        if is_count {
            base.ln_density(x.round())
        } else {
            base.ln_density_at(from_inside(kept, whole, x.into()))
        }
    };
    landmarks::pool([
        walk_down(&ln_density, kept.lower, kept.upper, is_count),
        walk_down(&ln_density, kept.upper, kept.lower, is_count),
        base.landmarks().into_iter().filter(|x| (kept.lower..=kept.upper).contains(x)).collect(),
    ])
}

/// The log of the kept mass, and the way to its tails.
fn weigh(base: &SharedUnivariate, kept: Support, landmarks: &[f64]) -> Result<(f64, Cdf)> {
    let start = base.tails(just_before(kept).into());
    let end = base.tails(kept.upper.into());
    let mass = start.until(end);
    if mass > LEAST_KEPT && mass > LEAST_SHARE_OF_TAIL * start.below.min(end.above) {
        return Ok((mass.ln(), Cdf::Base { start, end }));
    }
    if kept.kind == Kind::Integer {
        let ln_unit = ln_sum_exp(landmarks.iter().map(|&k| base.ln_density(k.round())));
        let sum =
            summation::sum(kept.lower, kept.upper, landmarks, &|k| (base.ln_density(k) - ln_unit).exp())?;
        return Ok((ln_unit + sum.ln(), Cdf::Summed));
    }
    let whole = base.support();
    let breaks = base.breaks().into_iter().map(Position::from);
    let mesh = Mesh::new(kept.lower, kept.upper, breaks, landmarks.to_vec());
    let base = base.clone();
    let integrated = LogDensity::on_mesh(mesh, move |x| base.tangent(from_inside(kept, whole, x)))?;
    Ok((integrated.ln_normaliser(), Cdf::Integrated(integrated.into())))
}

impl Truncated {
    /// `base`, given that it lies from `lower` to `upper`. Either bound may be infinite.
    ///
    /// # Errors
    /// If the bounds are out of order, or the distribution has no mass between them or is a list of values.
    pub fn new(base: impl Univariate + Send + Sync + 'static, lower: f64, upper: f64) -> Result<Self> {
        let base: SharedUnivariate = Arc::new(base);
        let whole = base.support();
        let is_count = whole.kind == Kind::Integer;
        let has_room = |lower: f64, upper: f64| upper > lower || (is_count && upper == lower);
        check::that(has_room(lower, upper), "the upper bound", upper, "above the lower bound")?;
        if whole.kind == Kind::Empirical {
            return Err(Error::Mismatch("only a density or a count can be truncated".into()));
        }
        let empty = || {
            Error::Impossible(format!(
                "the distribution has no mass from {} to {}",
                Brief(lower),
                Brief(upper)
            ))
        };
        let (least, most) = if is_count { (lower.ceil(), upper.floor()) } else { (lower, upper) };
        let support = Support { lower: least.max(whole.lower), upper: most.min(whole.upper), ..whole };
        if !has_room(support.lower, support.upper) {
            return Err(empty());
        }
        let landmarks = kept_landmarks(&base, support);
        let (ln_kept, cdf) = match weigh(&base, support, &landmarks) {
            Err(Error::Improper(_)) => return Err(empty()),
            weighed => weighed?,
        };
        if !ln_kept.is_finite() {
            return Err(empty());
        } else if ln_kept < LEAST_LN_KEPT {
            return Err(Error::Accuracy("so remote a tail"));
        }
        Ok(Self { base, support, lower, upper, ln_kept, cdf, landmarks, landscape: OnceLock::new() })
    }

    /// The distribution before it was truncated.
    pub fn base(&self) -> &SharedUnivariate {
        &self.base
    }

    /// The lower bound, as it was given.
    pub fn lower(&self) -> f64 {
        self.lower
    }

    /// The upper bound, as it was given.
    pub fn upper(&self) -> f64 {
        self.upper
    }

    fn sum(&self, from: f64, to: f64) -> f64 {
        summation::sum(from, to, &self.landmarks, &|k| self.ln_density(k).exp()).unwrap_or(f64::NAN)
    }
}

impl Univariate for Truncated {
    density_from_tangent!();
    quantiles_from_landmarks!();
    cached_landscape!();

    fn support(&self) -> Support {
        self.support
    }

    fn tangent(&self, x: Position) -> Tangent {
        let tangent = match self.support.kind {
            _ if !self.support.holds(x) => return Tangent::OUTSIDE,
            Kind::Continuous => self.base.tangent(from_inside(self.support, self.base.support(), x)),
            _ => Tangent { ln_density: self.base.ln_density_at(x), slope: 0.0 },
        };
        tangent.scaled(-self.ln_kept)
    }

    fn tails(&self, x: Position) -> Tails {
        let Support { lower, upper, .. } = self.support;
        if x < lower.into() {
            return Tails::BEFORE;
        } else if x >= upper.into() {
            return Tails::AFTER;
        }
        match &self.cdf {
            Cdf::Base { start, end } => {
                let here = self.base.tails(x);
                let kept = start.until(*end);
                let below = mass_between(&self.base, (just_before(self.support).into(), *start), (x, here));
                let above = mass_between(&self.base, (x, here), (upper.into(), *end));
                Tails { below: (below / kept).min(1.0), above: (above / kept).min(1.0) }
            }
            Cdf::Integrated(integrated) => integrated.tails(x),
            Cdf::Summed => {
                Tails { below: self.sum(lower, x.floor()), above: self.sum(x.floor() + 1.0, upper) }
            }
        }
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }

    fn breaks(&self) -> Vec<f64> {
        self.base.breaks().into_iter().filter(|&x| self.support.surrounds(x)).collect()
    }

    fn formula(&self) -> Option<Formula> {
        Some(Formula::Truncated(Box::new(self.base.formula()?), self.lower, self.upper))
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        /// With a twentieth of the mass kept, it is quick to draw from the base until a value falls inside.
        const LN_OFTEN_KEPT: f64 = -3.0;
        /// So many tries seldom all miss, and then the slower way serves.
        const MOST_TRIES: usize = 100;
        let tries = if self.ln_kept > LN_OFTEN_KEPT { MOST_TRIES } else { 0 };
        for _ in 0..tries {
            let x = self.base.draw(generator)?;
            if self.support.holds(x.into()) {
                return Ok(x);
            }
        }
        self.landscape()?.draw(self, generator)
    }
}
