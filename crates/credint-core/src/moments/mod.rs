//! Expectations of functions written on jets, and whether they exist.
//!
//! Each is taken over the distribution's parts (see [`Structure`]), and kept as a jet so that it may lie outside the
//! range of doubles.

mod divergence;
mod integral;
mod joint;
mod tilt;

use std::cell::Cell;

use divergence::divergence;
pub(crate) use integral::NEGLIGIBLE;
use integral::{Integral, integrate};

use crate::compose::branches::{self, Function};
use crate::compose::on_log_scale;
use crate::{Error, Jet, Joined, Kind, Position, Result, Structure, Univariate};

/// The share of an expectation that may come from a combination's remote tails, where it thins out.
const MOST_REMOTE: f64 = 1e-10;
/// An integral of integrals that needs more of them than this is not converging.
const MOST_INNER_INTEGRALS: usize = 20_000;
/// A density with more breaks than this, as a count leaves in a sum, is dearer to integrate than its parts are.
const MOST_BREAKS_CROSSED: usize = 100;

/// The expectation of a function written on jets, whose kinks and poles are found for it.
///
/// It is infinite where the integral diverges one way, and NaN where it diverges both ways or `f` is undefined.
///
/// ```
/// # use credint_core::{Gamma, expect_function};
/// assert!((expect_function(&Gamma::new(3.0, 1.0)?, &|x| 1.0 / x)? - 0.5).abs() < 1e-13);
/// assert_eq!(expect_function(&Gamma::new(1.0, 1.0)?, &|x| 1.0 / x)?, f64::INFINITY);
/// # Ok::<(), credint_core::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Accuracy`] if the integral misses its tolerance, and [`Error::NeedsDraws`] if `f` turns too often.
pub fn expect_function(distribution: &dyn Univariate, f: &dyn Fn(Jet) -> Jet) -> Result<f64> {
    Ok(expectation(distribution, f)?.get())
}

/// ln E exp(rate · (X − centre)), which is infinite where a tail is too heavy.
///
/// # Errors
///
/// Those of [`expect_function`].
pub fn ln_expect_exp(distribution: &dyn Univariate, rate: f64, centre: f64) -> Result<f64> {
    Ok(expectation(distribution, &|x| ((x - centre) * rate).exp())?.ln_abs())
}

/// The mean, taken about a central value so that a narrow posterior far from zero keeps its digits.
pub(crate) fn mean(distribution: &dyn Univariate) -> Result<Option<f64>> {
    /// A posterior is narrow if its spread is less than this share of its centre, so that a digit is at stake.
    const NARROW: f64 = 0.1;
    let marks = distribution.landmarks();
    let at = |index: usize| marks.get(index).copied().unwrap_or(f64::NAN);
    let (middle, nearby) = (at(marks.len() / 2), at(marks.len() / 4));
    let is_narrow = (middle - nearby).abs() < NARROW * middle.abs();
    let centre = if is_narrow { middle } else { 0.0 };
    let mean = centre + expect_function(distribution, &|x| x - centre)?;
    Ok(Some(mean).filter(|mean| !mean.is_nan()))
}

/// The sd, given the mean. None unless that is finite.
pub(crate) fn sd(distribution: &dyn Univariate, mean: Option<f64>) -> Result<Option<f64>> {
    sd_of(distribution, &|x| x, mean)
}

/// The sd of f(X), given its mean.
pub(crate) fn sd_of(
    distribution: &dyn Univariate,
    f: Function<'_>,
    mean: Option<f64>,
) -> Result<Option<f64>> {
    let Some(mean) = mean.filter(|mean| mean.is_finite()) else { return Ok(None) };
    let variance = expectation(distribution, &|x| (f(x) - mean).pow(2.0))?;
    Ok(Some(variance.sqrt().get()))
}

/// The limit of the expectation of `f` of a joined function, if it diverges.
pub(crate) fn limit_of(joined: &Joined, f: Function<'_>) -> Result<Option<f64>> {
    joint::of_parts(&joined.parts, &|values| f((joined.f)(values)))
}

fn expectation(distribution: &dyn Univariate, f: Function<'_>) -> Result<Jet> {
    match distribution.structure() {
        Structure::Image { base, f: inner } => expectation(&*base, &|x| f(inner(x))),
        Structure::Mixture(parts) => parts
            .into_iter()
            .try_fold(Jet::from(0.0), |sum, (weight, part)| Ok(sum + weight * expectation(part, f)?)),
        Structure::Joined(joined) => over_joined(distribution, joined, f),
        Structure::Whole => match on_log_scale(distribution) {
            Some((axis, scaled)) => over_whole(&scaled, &|t| f(axis.position(t))),
            None => over_whole(distribution, f),
        },
    }
}

impl Joined {
    /// The limit of its mean if that diverges: infinite, or NaN if it does so both ways.
    ///
    /// # Errors
    /// If the tails of its parts cannot be examined.
    pub fn divergent_mean(&self) -> Result<Option<f64>> {
        limit_of(self, &|x| x)
    }
}

fn over_whole(distribution: &dyn Univariate, f: Function<'_>) -> Result<Jet> {
    let breaks = breaks_of(distribution, f)?;
    match divergence(distribution, f, &breaks) {
        Some(limit) => Ok(limit.into()),
        None => Ok(integrate(distribution, f, &breaks)?.value),
    }
}

/// By the combination's own density or values, unless that is dear or `f` draws on its remotest tails.
fn over_joined(distribution: &dyn Univariate, joined: &Joined, f: Function<'_>) -> Result<Jet> {
    if let Some(limit) = limit_of(joined, f)? {
        return Ok(limit.into());
    }
    let breaks = breaks_of(distribution, f)?;
    let by_own = || match integrate(distribution, f, &breaks)? {
        Integral { value, remote_share } if remote_share <= MOST_REMOTE => Ok(value),
        _ => Err(Error::Accuracy("an expectation")),
    };
    let by_parts = || over_each_in_turn(joined, f);
    if breaks.is_empty() && distribution.breaks().len() > MOST_BREAKS_CROSSED {
        by_parts().or_else(|_| by_own())
    } else {
        by_own().or_else(|_| by_parts())
    }
}

/// As an expectation of expectations, for two independent parts.
fn over_each_in_turn(joined: &Joined, f: Function<'_>) -> Result<Jet> {
    let failure = Error::Accuracy("an expectation");
    let (left, right) = match &joined.parts[..] {
        [left, right] if left.group != right.group => (left, right),
        _ => return Err(failure),
    };
    let budget = Cell::new(MOST_INNER_INTEGRALS);
    let given = |y: Jet| {
        let Some(left_over) = budget.get().checked_sub(1) else { return f64::NAN.into() };
        budget.set(left_over);
        let y = Jet::from(y.position());
        expectation(&*left.distribution, &|x| f((joined.f)(&[x, y]))).unwrap_or(f64::NAN.into())
    };
    let nested = expectation(&*right.distribution, &given)?;
    if nested.get().is_nan() || budget.get() == 0 { Err(failure) } else { Ok(nested) }
}

fn breaks_of(distribution: &dyn Univariate, f: Function<'_>) -> Result<Vec<Position>> {
    if distribution.support().kind == Kind::Empirical {
        Ok(Vec::new())
    } else {
        branches::breaks_of(distribution, f)
    }
}
