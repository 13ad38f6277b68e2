//! Expectations, and whether they exist.

use super::{Mesh, landmarks, summation};
use crate::compose::branches::{self, Function};
use crate::{Jet, Kind, Point, Result, Tails, Univariate};

/// The integral or sum of `f(x, ln weight)`, where the weight is the density times the measure.
fn accumulate(
    distribution: &(impl Univariate + ?Sized),
    kinks: &[Point],
    f: &dyn Fn(Point, f64) -> f64,
) -> Result<f64> {
    let support = distribution.support();
    let weighted = |x: Point, ln_step: f64| match distribution.ln_density_at(x) + ln_step {
        f64::NEG_INFINITY => 0.0,
        ln_weight => f(x, ln_weight),
    };
    let mut marks = landmarks::sparse(&distribution.landmarks());
    if support.kind == Kind::Integer {
        marks = Mesh::new(support.lower, support.upper, [], marks).graded().marks;
        let steps = distribution.breaks().into_iter().chain(kinks.iter().map(|x| x.get()));
        marks.extend(steps.flat_map(|x| [x.floor(), x.floor() + 1.0]));
        return summation::sum(support.lower, support.upper, &marks, &|k| weighted(k.into(), 0.0));
    }
    let breaks = distribution.breaks().into_iter().map(Point::from).chain(kinks.iter().copied());
    let mesh = Mesh::new(support.lower, support.upper, breaks, marks).graded();
    mesh.integrate(support.lower.into(), support.upper.into(), weighted)
}

pub(crate) fn expect(
    distribution: &(impl Univariate + ?Sized),
    f: &dyn Fn(Point) -> f64,
    kinks: &[f64],
) -> Result<f64> {
    let kinks: Vec<Point> = kinks.iter().map(|&x| x.into()).collect();
    accumulate(distribution, &kinks, &|x, ln_weight| {
        if ln_weight < -1400.0 { 0.0 } else { times_exp(f(x), ln_weight) }
    })
}

/// `value · exp(ln)`, where the exponential alone might underflow.
fn times_exp(value: f64, ln: f64) -> f64 {
    if ln > -700.0 { value * ln.exp() } else { value * (ln / 2.0).exp() * (ln / 2.0).exp() }
}

pub(crate) fn probability(
    distribution: &(impl Univariate + ?Sized),
    lower: Point,
    upper: Point,
) -> Result<f64> {
    if lower >= upper {
        return Ok(0.0);
    }
    let (start, end) = (distribution.tails(lower), distribution.tails(upper));
    let difference = start.until(end);
    if difference >= 1e-3 * start.below.min(end.above) {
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
    distribution: &(impl Univariate + ?Sized),
    from: (Point, Tails),
    to: (Point, Tails),
) -> f64 {
    match from.1.until(to.1) {
        mass if mass >= 1e-3 * from.1.below.min(to.1.above) => mass,
        mass => distribution.probability(from.0, to.0).unwrap_or(mass),
    }
}

/// The expectation of a function written on jets, whose kinks and poles are found for it.
///
/// It is infinite where the integral diverges one way, and NaN where it diverges both ways.
pub fn expect_function(distribution: &(impl Univariate + ?Sized), f: &dyn Fn(Jet) -> Jet) -> Result<f64> {
    if distribution.support().kind == Kind::Empirical {
        return distribution.expect(&|x| f(x.into()).get(), &[]);
    }
    expect_with_breaks(distribution, f, &branches::breaks_of(distribution, f)?)
}

fn expect_with_breaks(
    distribution: &(impl Univariate + ?Sized),
    f: Function<'_>,
    breaks: &[Point],
) -> Result<f64> {
    if let Some(limit) = divergence(distribution, f, breaks) {
        return Ok(limit);
    }
    accumulate(distribution, breaks, &|x, ln_weight| {
        let y = f(x.into());
        if y.get().is_finite() {
            times_exp(y.get(), ln_weight)
        } else if y.get().is_nan() && ln_weight < -50.0 {
            0.0
        } else {
            y.get().signum() * (y.ln_abs() + ln_weight).exp()
        }
    })
}

/// ln E exp(rate · (X − centre)), which is infinite where a tail is too heavy.
pub fn ln_expect_exp(distribution: &(impl Univariate + ?Sized), rate: f64, centre: f64) -> Result<f64> {
    let power = |x: Point| rate * x.minus(centre);
    let support = distribution.support();
    if support.kind == Kind::Empirical {
        let top = power(if rate > 0.0 { support.upper } else { support.lower }.into());
        return Ok(top + distribution.expect(&|x| (power(x) - top).exp(), &[])?.ln());
    }
    if divergence(distribution, &|x| ((x - centre) * rate).exp(), &[]).is_some() {
        return Ok(f64::INFINITY);
    }
    // The tilted density can peak far out in the tail, so walk there before integrating.
    let tilted = |x: f64| distribution.ln_density(x) + power(x.into());
    let round = |x: f64| if support.kind == Kind::Integer { x.round() } else { x };
    let mut marks: Vec<f64> = distribution.landmarks().into_iter().map(round).collect();
    let mut top =
        marks.iter().map(|&x| tilted(x)).filter(|y| y.is_finite()).fold(f64::NEG_INFINITY, f64::max);
    let (first, last) = (marks.first().copied().unwrap_or(centre), marks.last().copied().unwrap_or(centre));
    let (mut x, bound) = if rate > 0.0 { (last, support.upper) } else { (first, support.lower) };
    let mut step = rate.signum() * (last - first) / 8.0;
    marks.clear();
    while marks.len() < 2000 && tilted(x) > top - 60.0 && (rate * (bound - x)).abs() > 1.0 {
        top = top.max(tilted(x).min(f64::MAX));
        x = round(if (bound - x) / step > 2.0 { x + step } else { x / 2.0 + bound / 2.0 });
        step *= 1.05;
        if marks.last() == Some(&x) {
            break;
        }
        marks.push(x);
    }
    let kinks: Vec<Point> = marks.into_iter().step_by(2).map(Point::from).collect();
    let spread = ((last - first).abs() + f64::MIN_POSITIVE).ln();
    let shift = top + if support.is_continuous() { spread } else { 0.0 };
    let shift = if shift.abs() < 500.0 { 0.0 } else { shift };
    Ok(shift + accumulate(distribution, &kinks, &|x, ln_weight| (ln_weight + power(x) - shift).exp())?.ln())
}

/// The limit of E f(X) if it diverges at an end of the support or at one of f's breaks.
///
/// It compares the integrand far apart and in logs, so a pole counts however little mass lies beside it.
fn divergence(distribution: &(impl Univariate + ?Sized), f: Function<'_>, breaks: &[Point]) -> Option<f64> {
    let support = distribution.support();
    let marks = distribution.landmarks();
    let scale = marks
        .get(marks.len() / 4)
        .zip(marks.get(3 * marks.len() / 4))
        .map_or(1.0, |(a, b)| (b - a).max(b.abs()).max(1e-300));
    let inner = breaks.iter().flat_map(|&x| [(x, 1.0), (x, -1.0)]);
    let mut limit: Option<f64> = None;
    for (end, side) in [(support.lower.into(), 1.0), (support.upper.into(), -1.0)].into_iter().chain(inner) {
        let is_infinite = end.get().is_infinite();
        if !is_infinite && !support.is_continuous() {
            continue;
        }
        let mut seen: Vec<(f64, f64)> = Vec::new();
        for decades in [3.0, 6.0, 9.0, 12.0, 20.0, 40.0, 80.0, 160.0, 280.0] {
            let distance = scale * 10f64.powf(if is_infinite { decades } else { -decades });
            let x = if is_infinite { Point::from(-side * distance.ceil()) } else { end + side * distance };
            let (y, ln_density) = (f(x.into()), distribution.ln_density_at(x));
            let height = y.ln_abs() + ln_density + distance.ln();
            let is_noise = height.abs() < 1e-12 * ln_density.abs() && ln_density.abs() > 1e6;
            if !(1e-300..1e300).contains(&distance)
                || distance < end.resolution()
                || height.is_nan()
                || is_noise
            {
                break;
            }
            // A pole that falls between doubles looks finite from closer than their spacing.
            if !is_infinite && decades > 12.0 && f(end.into()).get().is_finite() {
                break;
            }
            seen.push((height, y.get()));
        }
        if let [.., (earlier, _), (later, y)] = seen[..]
            && later > f64::NEG_INFINITY
            && later >= earlier - if is_infinite || seen.len() > 4 { 1e-7 } else { 1e-2 }
            && (is_infinite || y.abs() > 1e3 * f((end + side * scale * 1e-3).into()).get().abs().min(1e300))
        {
            limit = Some(limit.unwrap_or(0.0) + y.signum() * f64::INFINITY);
        }
    }
    limit
}

/// The mean of f(X), taken about a central value so that a narrow posterior far from zero keeps its digits.
pub(crate) fn mean(distribution: &(impl Univariate + ?Sized), f: Function<'_>) -> Result<Option<f64>> {
    let marks = distribution.landmarks();
    let at = |index: usize| marks.get(index).map_or(f64::NAN, |&x| f(x.into()).get());
    let (centre, nearby) = (at(marks.len() / 2), at(marks.len() / 4));
    let centre = if (centre - nearby).abs() < 0.1 * centre.abs() { centre } else { 0.0 };
    let mean = centre + expect_function(distribution, &|x| f(x) - centre)?;
    Ok(Some(mean).filter(|mean| !mean.is_nan()))
}

pub(crate) fn sd(
    distribution: &(impl Univariate + ?Sized),
    f: Function<'_>,
    mean: Option<f64>,
) -> Result<Option<f64>> {
    let Some(mean) = mean.filter(|mean| mean.is_finite()) else { return Ok(None) };
    // Squares are taken in a unit near the mean, so that they stay within the range of doubles.
    let unit = if (1e-100..1e100).contains(&mean.abs()) || mean == 0.0 { 1.0 } else { mean.abs() };
    Ok(Some(unit * expect_function(distribution, &|x| ((f(x) - mean) / unit).pow(2.0))?.sqrt()))
}
