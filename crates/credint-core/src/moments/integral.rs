//! An expectation that is known to converge.

use std::cell::Cell;

use super::tilt;
use crate::compose::branches::Function;
use crate::numeric::expectation::{LN_RANGE, accumulate, times_exp};
use crate::numeric::listing;
use crate::{Jet, Kind, Position, Result, Univariate};

/// The share of the mass on which a function may be undefined, or constant, without being refused.
pub(crate) const NEGLIGIBLE: f64 = 1e-15;
/// A node's weight overstates the mass around it by up to the number of nodes in a panel, and more on a tail.
const MOST_UNDEFINED_WEIGHT: f64 = 1e3 * NEGLIGIBLE;
/// The log of the weight below which a combination's table or list of values thins out.
const LN_REMOTE: f64 = -58.0;
/// Only a power law has any density this far out.
const FAR_OUT: f64 = 1e299;

pub(super) struct Integral {
    /// NaN if the function is undefined on part of the mass.
    pub value: Jet,
    /// Roughly the share of it that comes from remote tails.
    pub remote_share: f64,
}

pub(super) fn integrate(
    distribution: &dyn Univariate,
    f: Function<'_>,
    breaks: &[Position],
) -> Result<Integral> {
    let tilt = tilt::follow(distribution, f);
    let terms = Terms::new(distribution, f, tilt.ln_unit);
    let support = distribution.support();
    let is_thin_at = |end: f64| distribution.ln_density(end) < LN_REMOTE;
    let sum = match support.kind {
        Kind::Empirical if is_thin_at(support.lower) || is_thin_at(support.upper) => {
            listing::list(distribution)?.into_iter().map(|(x, weight)| terms.at(x.into(), weight.ln())).sum()
        }
        Kind::Empirical => distribution.expect(&|x| terms.at(x, 0.0), &[])?,
        _ => accumulate(distribution, breaks, &tilt.marks, &|x, ln_weight| terms.at(x, ln_weight))?,
    };
    if terms.undefined_weight.get() > MOST_UNDEFINED_WEIGHT {
        return Ok(Integral { value: f64::NAN.into(), remote_share: 0.0 });
    }
    let remote = terms.largest_remote.get();
    Ok(Integral {
        value: sum * Jet::from(tilt.ln_unit).exp(),
        remote_share: if remote == 0.0 { 0.0 } else { remote / terms.largest_near.get() },
    })
}

/// The terms of an expectation, and a record of the largest ones.
struct Terms<'a> {
    f: Function<'a>,
    /// The log of the unit that the terms are in.
    ln_unit: f64,
    is_listed: bool,
    /// Whether each tail is a power law, which a table follows without thinning out.
    is_followed_down: bool,
    is_followed_up: bool,
    largest_near: Cell<f64>,
    largest_remote: Cell<f64>,
    /// The largest weight at which `f` has no value.
    undefined_weight: Cell<f64>,
}

impl<'a> Terms<'a> {
    fn new(distribution: &dyn Univariate, f: Function<'a>, ln_unit: f64) -> Self {
        Self {
            f,
            ln_unit,
            is_listed: !distribution.support().is_continuous(),
            is_followed_down: distribution.ln_density(-FAR_OUT).is_finite(),
            is_followed_up: distribution.ln_density(FAR_OUT).is_finite(),
            largest_near: Cell::new(0.0),
            largest_remote: Cell::new(0.0),
            undefined_weight: Cell::new(0.0),
        }
    }

    /// f(x) times its weight, or zero where `f` has no value.
    fn at(&self, x: Position, ln_weight: f64) -> f64 {
        let y = (self.f)(x.into());
        // A count's rarest values may be ones that the function has no value at, as with the log of zero.
        let is_left_out = self.is_listed && y.ln_abs() == f64::INFINITY && ln_weight < NEGLIGIBLE.ln();
        if y.get().is_nan() || is_left_out {
            raise(&self.undefined_weight, ln_weight.exp());
            return 0.0;
        }
        let ln_factor = ln_weight - self.ln_unit;
        let is_plain = y.get().is_normal() && ln_factor < LN_RANGE;
        let term =
            if is_plain { times_exp(y.get(), ln_factor) } else { y.sign() * (y.ln_abs() + ln_factor).exp() };
        let is_followed = if x.get() > 0.0 { self.is_followed_up } else { self.is_followed_down };
        let is_remote = ln_weight < LN_REMOTE && !is_followed;
        raise(if is_remote { &self.largest_remote } else { &self.largest_near }, term.abs());
        term
    }
}

fn raise(largest: &Cell<f64>, value: f64) {
    largest.set(largest.get().max(value));
}
