//! Integrals and sums against a density.

use super::special::times_exp_in_halves;
use super::{Mesh, NODES, Nodes, landmarks, summation};
use crate::{Error, Kind, Position, Result, Tails, Univariate};

/// How closely the density must integrate to 1 on the nodes of an expectation.
const TOTAL_TOLERANCE: f64 = 1e-7;
/// A difference of two tails that is less than this share of them has lost more than three digits.
pub(crate) const CANCELLING_SHARE: f64 = 1e-3;
/// The exponential of anything up to this size is a normal double.
pub(crate) const LN_RANGE: f64 = 700.0;

/// The integral or sum of `f(x, ln weight)`, where the weight is the density times the measure.
///
/// `marks` are further places to look. Fails unless the density itself integrates to 1 alongside.
pub(crate) fn accumulate(
    distribution: &dyn Univariate,
    kinks: &[Position],
    marks: &[f64],
    f: &dyn Fn(Position, f64) -> f64,
) -> Result<f64> {
    let support = distribution.support();
    let term =
        |x: Position, ln_weight: f64| if ln_weight == f64::NEG_INFINITY { 0.0 } else { f(x, ln_weight) };
    let mut marks = [&landmarks::sparse(&distribution.landmarks()), marks].concat();
    if support.kind == Kind::Integer {
        marks = Mesh::new(support.lower, support.upper, [], marks).graded().marks;
        let steps = distribution.breaks().into_iter().chain(kinks.iter().map(|x| x.get()));
        marks.extend(steps.flat_map(|x| [x.floor(), x.floor() + 1.0]));
        let term = |k: f64| term(k.into(), distribution.ln_density(k));
        return summation::sum(support.lower, support.upper, &marks, &term);
    }
    let breaks = distribution.breaks().into_iter().map(Position::from).chain(kinks.iter().copied());
    let mesh = Mesh::new(support.lower, support.upper, breaks, marks).graded();
    let sums = mesh.integrate_many(2, &mut |nodes: &Nodes, values: &mut [[f64; NODES]]| {
        for (i, (&x, ln_step)) in nodes.x.iter().zip(nodes.ln_step).enumerate() {
            let ln_weight = distribution.ln_density_at(x) + ln_step;
            values[0][i] = term(x, ln_weight);
            values[1][i] = ln_weight.exp();
        }
    })?;
    let (integral, total_mass) = (sums[0], sums[1]);
    if (total_mass - 1.0).abs() <= TOTAL_TOLERANCE {
        Ok(integral)
    } else {
        Err(Error::Accuracy("an expectation"))
    }
}

/// The expectation of `f`, which is smooth except at `kinks`.
pub(crate) fn expect(
    distribution: &dyn Univariate,
    f: &dyn Fn(Position) -> f64,
    kinks: &[f64],
) -> Result<f64> {
    let kinks: Vec<Position> = kinks.iter().map(|&x| x.into()).collect();
    accumulate(distribution, &kinks, &[], &|x, ln_weight| {
        // So small a weight leaves next to nothing of even the largest double.
        if ln_weight < -2.0 * LN_RANGE { 0.0 } else { times_exp(f(x), ln_weight) }
    })
}

/// `value · exp(ln)`, where the exponential alone might underflow.
pub(crate) fn times_exp(value: f64, ln: f64) -> f64 {
    if ln > -LN_RANGE { value * ln.exp() } else { times_exp_in_halves(value, ln) }
}

/// P(lower < X ≤ upper): from the tails unless they cancel, and then from the density.
pub(crate) fn probability(distribution: &dyn Univariate, lower: Position, upper: Position) -> Result<f64> {
    if lower >= upper {
        return Ok(0.0);
    }
    let (start, end) = (distribution.tails(lower), distribution.tails(upper));
    let difference = start.until(end);
    if difference.is_nan() {
        return Err(Error::Accuracy("a probability"));
    } else if by_subtraction(start, end).is_some() {
        return Ok(difference);
    }
    match distribution.support().kind {
        Kind::Continuous => Mesh::for_quadrature(distribution, &[])
            .integrate(lower, upper, |x, ln_step| (distribution.ln_density_at(x) + ln_step).exp()),
        Kind::Integer => {
            summation::sum(lower.floor() + 1.0, upper.floor(), &distribution.landmarks(), &|k| {
                distribution.ln_density(k).exp()
            })
        }
        Kind::Empirical => Ok(difference),
    }
}

/// The probability between two points whose tails are known, by subtraction unless that cancels.
pub(crate) fn mass_between(
    distribution: &dyn Univariate,
    (from, start): (Position, Tails),
    (to, end): (Position, Tails),
) -> f64 {
    by_subtraction(start, end).or_else(|| distribution.probability(from, to).ok()).unwrap_or(start.until(end))
}

/// The probability between two points with these tails, unless subtracting them loses more than three digits.
pub(crate) fn by_subtraction(start: Tails, end: Tails) -> Option<f64> {
    Some(start.until(end)).filter(|&mass| mass >= CANCELLING_SHARE * start.below.min(end.above))
}
