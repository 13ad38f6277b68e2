use std::sync::{Arc, OnceLock};

use super::{LogDensity, search};
use crate::family::density_from_tangent;
use crate::numeric::expectation::mass_between;
use crate::numeric::special::ln_sum_exp;
use crate::numeric::{Mesh, landmarks, summation};
use crate::univariate::{cached_landscape, quantiles_from_landmarks};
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
    bounds: (f64, f64),
    ln_kept: f64,
    cdf: Cdf,
    landmarks: Vec<f64>,
    landscape: hpd::Cache,
}

#[derive(Clone)]
enum Cdf {
    /// The base's own, from its tails at the two bounds.
    Base(Tails, Tails),
    /// By quadrature, where the kept mass underflows or cancels.
    Integrated(Box<LogDensity>),
    /// The same for counts.
    Summed,
}

/// A smaller kept mass is integrated afresh, since a small share of it would underflow.
const LEAST_KEPT: f64 = 1e-250;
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

impl Truncated {
    /// Either bound may be infinite. Fails if the distribution has no mass between them.
    pub fn new(base: impl Univariate + Send + Sync + 'static, lower: f64, upper: f64) -> Result<Self> {
        let (base, bounds): (SharedUnivariate, _) = (Arc::new(base), (lower, upper));
        let whole = base.support();
        let is_count = whole.kind == Kind::Integer;
        check::that(
            upper > lower || (is_count && upper == lower),
            "the upper bound",
            upper,
            "above the lower bound",
        )?;
        let (lower, upper) = if is_count { (lower.ceil(), upper.floor()) } else { (lower, upper) };
        let support =
            Support { lower: lower.max(whole.lower), upper: upper.min(whole.upper), kind: whole.kind };
        let empty = || {
            Error::Impossible(format!(
                "the distribution has no mass from {} to {}",
                Brief(bounds.0),
                Brief(bounds.1)
            ))
        };
        if whole.kind == Kind::Empirical {
            return Err(Error::Mismatch("only a density or a count can be truncated".into()));
        } else if support.lower > support.upper || (!is_count && support.lower == support.upper) {
            return Err(empty());
        }
        let start = base.tails((support.lower - f64::from(u8::from(is_count))).into());
        let end = base.tails(support.upper.into());
        let kept = start.until(end);
        let inside = |x: &f64| support.lower <= *x && *x <= support.upper;
        let own: Vec<f64> = base.landmarks().into_iter().filter(inside).collect();
        let inner = |x: Position| from_inside(support, whole, x);
        let whole_ln =
            |x: f64| if is_count { base.ln_density(x.round()) } else { base.ln_density_at(inner(x.into())) };
        let from_bounds = [(support.lower, support.upper), (support.upper, support.lower)]
            .map(|(bound, toward)| search::walk_down(&whole_ln, bound, toward, is_count));
        let landmarks = landmarks::pool(from_bounds.into_iter().chain([own]));
        let (ln_kept, cdf) = if kept > LEAST_KEPT && kept > 1e-2 * start.below.min(end.above) {
            (kept.ln(), Cdf::Base(start, end))
        } else if is_count {
            let top = ln_sum_exp(landmarks.iter().map(|&k| whole_ln(k)));
            let sum = summation::sum(support.lower, support.upper, &landmarks, &|k| {
                (base.ln_density(k) - top).exp()
            })?;
            (top + sum.ln(), Cdf::Summed)
        } else {
            let (mesh, base) = (
                Mesh::new(
                    support.lower,
                    support.upper,
                    base.breaks().into_iter().map(Position::from),
                    landmarks.clone(),
                ),
                base.clone(),
            );
            let integrated = LogDensity::on_mesh(mesh, move |x| base.tangent(from_inside(support, whole, x)))
                .map_err(|error| match error {
                    Error::Mismatch(_) => empty(),
                    other => other,
                })?;
            (integrated.ln_normaliser(), Cdf::Integrated(integrated.into()))
        };
        if !ln_kept.is_finite() {
            return Err(empty());
        } else if ln_kept < LEAST_LN_KEPT {
            return Err(Error::Accuracy("so remote a tail"));
        }
        Ok(Self { base, support, bounds, ln_kept, cdf, landmarks, landscape: OnceLock::new() })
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
        Tangent { ln_density: tangent.ln_density - self.ln_kept, ..tangent }
    }

    fn tails(&self, x: Position) -> Tails {
        let Support { lower, upper, kind } = self.support;
        if x < lower.into() {
            return Tails::BEFORE;
        } else if x >= upper.into() {
            return Tails::AFTER;
        }
        match &self.cdf {
            Cdf::Base(start, end) => {
                let (here, kept) = (self.base.tails(x), start.until(*end));
                let before = if kind == Kind::Integer { lower - 1.0 } else { lower };
                let below = mass_between(&self.base, (before.into(), *start), (x, here));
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
        self.base.breaks().into_iter().filter(|&x| self.support.lower < x && x < self.support.upper).collect()
    }

    fn formula(&self) -> Option<Formula> {
        Some(Formula::Truncated(Box::new(self.base.formula()?), self.bounds.0, self.bounds.1))
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        for _ in 0..if self.ln_kept > -3.0 { 100 } else { 0 } {
            let x = self.base.draw(generator)?;
            if self.support.holds(x.into()) {
                return Ok(x);
            }
        }
        self.landscape()?.draw(self, generator)
    }
}
