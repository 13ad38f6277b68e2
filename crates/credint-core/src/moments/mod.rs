//! Expectations of functions written on jets, and whether they exist.
//!
//! Each is taken over the distribution's parts (see [`Structure`]), and kept as a jet so that it may lie outside the
//! range of doubles.

mod divergence;
mod joint;
mod tilt;

use std::cell::Cell;

use divergence::divergence;

use crate::compose::branches::{self, Function};
use crate::numeric::expectation::{accumulate, times_exp};
use crate::{Atoms, Error, Jet, Joined, Kind, LogAxis, LogScale, Position, Result, Structure, Univariate};

/// The share of the mass on which a function may be undefined, or constant, without being refused.
pub(crate) const NEGLIGIBLE: f64 = 1e-15;
/// The log of the weight below which a combination's table or list of values thins out.
const LN_REMOTE: f64 = -58.0;
/// The share of an expectation that may come from there.
const MOST_REMOTE: f64 = 1e-10;
/// An integral of integrals that needs more of them than this is not converging.
const MOST_INNER_INTEGRALS: usize = 20_000;
/// A density with more breaks than this, as a count leaves in a sum, is dearer to integrate than its parts are.
const MOST_BREAKS_CROSSED: usize = 100;
/// Only a power law has any density this far out.
const FAR_OUT: f64 = 1e299;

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
pub fn expect_function(distribution: &dyn Univariate, f: &dyn Fn(Jet) -> Jet) -> Result<f64> {
    Ok(expectation(distribution, f)?.get())
}

/// ln E exp(rate · (X − centre)), which is infinite where a tail is too heavy.
pub fn ln_expect_exp(distribution: &dyn Univariate, rate: f64, centre: f64) -> Result<f64> {
    Ok(expectation(distribution, &|x| ((x - centre) * rate).exp())?.ln_abs())
}

/// The mean, taken about a central value so that a narrow posterior far from zero keeps its digits.
pub(crate) fn mean(distribution: &dyn Univariate) -> Result<Option<f64>> {
    let marks = distribution.landmarks();
    let at = |index: usize| marks.get(index).copied().unwrap_or(f64::NAN);
    let (middle, nearby) = (at(marks.len() / 2), at(marks.len() / 4));
    let is_narrow = (middle - nearby).abs() < 0.1 * middle.abs();
    let centre = if is_narrow { middle } else { 0.0 };
    let mean = centre + expect_function(distribution, &|x| x - centre)?;
    Ok(Some(mean).filter(|mean| !mean.is_nan()))
}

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

/// The distribution on a log axis, if it has mass that doubles cannot resolve.
fn on_log_scale<D: Univariate>(distribution: D) -> Option<(LogAxis, LogScale<D>)> {
    let axis = LogAxis::of(&distribution).filter(|axis| !axis.resolves(&distribution))?;
    Some((axis, LogScale::new(distribution, axis).ok()?))
}

fn over_whole(distribution: &dyn Univariate, f: Function<'_>) -> Result<Jet> {
    let breaks = breaks_of(distribution, f)?;
    match divergence(distribution, f, &breaks) {
        Some(limit) => Ok(limit.into()),
        None => Ok(integrate(distribution, f, &breaks)?.0),
    }
}

/// By the combination's own density or values, unless that is dear or `f` draws on its remotest tails.
fn over_joined(distribution: &dyn Univariate, joined: &Joined, f: Function<'_>) -> Result<Jet> {
    if let Some(limit) = limit_of(joined, f)? {
        return Ok(limit.into());
    }
    let breaks = breaks_of(distribution, f)?;
    let by_own = || match integrate(distribution, f, &breaks)? {
        (value, remote) if remote <= MOST_REMOTE => Ok(value),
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

/// An expectation that is known to converge, and roughly the share of it that comes from remote tails.
fn integrate(distribution: &dyn Univariate, f: Function<'_>, breaks: &[Position]) -> Result<(Jet, f64)> {
    let tilt = tilt::follow(distribution, f);
    // The largest of all terms and of the remote ones, and the largest weight at which `f` is undefined.
    let [largest, remote, undefined] = [0.0; 3].map(Cell::new);
    let raise = |most: &Cell<f64>, value: f64| most.set(most.get().max(value));
    let is_listed = !distribution.support().is_continuous();
    // A table does not thin out where it has become a power law.
    let is_followed = [-FAR_OUT, FAR_OUT].map(|x| distribution.ln_density(x).is_finite());
    let term = |x: Position, ln_weight: f64| {
        let y = f(x.into());
        // A count's rarest values may be ones that the function has no value at, as with the log of zero.
        let is_left_out = is_listed && y.ln_abs() == f64::INFINITY && ln_weight < NEGLIGIBLE.ln();
        if y.get().is_nan() || is_left_out {
            raise(&undefined, ln_weight.exp());
            return 0.0;
        }
        let ln_factor = ln_weight - tilt.ln_unit;
        let is_plain = y.get().is_normal() && ln_factor < 700.0;
        let term =
            if is_plain { times_exp(y.get(), ln_factor) } else { y.sign() * (y.ln_abs() + ln_factor).exp() };
        let is_remote = ln_weight < LN_REMOTE && !is_followed[usize::from(x.get() > 0.0)];
        raise(if is_remote { &remote } else { &largest }, term.abs());
        term
    };
    let support = distribution.support();
    let is_thin_at = |end: f64| distribution.ln_density(end) < LN_REMOTE;
    let sum = match support.kind {
        Kind::Empirical if is_thin_at(support.lower) || is_thin_at(support.upper) => {
            Atoms::list(distribution)?.into_iter().map(|(x, weight)| term(x.into(), weight.ln())).sum()
        }
        Kind::Empirical => distribution.expect(&|x| term(x, 0.0), &[])?,
        _ => accumulate(distribution, breaks, &tilt.marks, &term)?,
    };
    // A node's weight overstates the mass around it by up to the number of nodes in a panel, and more on a tail.
    if undefined.get() > 1e3 * NEGLIGIBLE {
        return Ok((f64::NAN.into(), 0.0));
    }
    let share = if remote.get() == 0.0 { 0.0 } else { remote.get() / largest.get() };
    Ok((sum * Jet::from(tilt.ln_unit).exp(), share))
}
