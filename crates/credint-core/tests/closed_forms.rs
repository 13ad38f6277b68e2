//! Composed distributions against what algebra says they are.

use std::sync::Arc;

use credint_core::Operation::{Difference, Product, Ratio, Sum};
use credint_core::*;

fn shared(built: Result<impl Univariate + Send + Sync + 'static>) -> SharedUnivariate {
    Arc::new(built.unwrap())
}

fn numbers(distribution: &SharedUnivariate) -> Vec<f64> {
    let summary = Summary::of(distribution, &[Mass::new(0.9).unwrap()]).unwrap();
    let intervals = summary.intervals[0]
        .hpd
        .pieces()
        .iter()
        .map(|piece| piece.interval)
        .chain([summary.intervals[0].equal_tailed]);
    let moments = [summary.mean, summary.sd].map(|moment| moment.unwrap_or(-1.0).min(1e300));
    intervals
        .flat_map(|interval| [interval.lower(), interval.upper()])
        .chain([summary.median])
        .chain(moments)
        .collect()
}

#[track_caller]
fn assert_same(found: Result<SharedUnivariate>, expected: Result<impl Univariate + Send + Sync + 'static>) {
    let (found, expected) = (numbers(&found.unwrap()), numbers(&shared(expected)));
    let width = expected[1] - expected[0];
    let agrees = found.len() == expected.len()
        && found.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-10 * width);
    assert!(agrees, "{found:?}, not {expected:?}");
}

#[test]
fn sums_and_ratios() {
    let gamma = |shape| shared(Gamma::new(shape, 2.0));
    let normal = |mean, sd| shared(Normal::new(mean, sd));
    assert_same(combine(normal(1.0, 3.0), Difference, normal(5.0, 4.0)), Normal::new(-4.0, 5.0));
    assert_same(combine(gamma(0.5), Sum, gamma(1.0)), Gamma::new(1.5, 2.0));
    assert_same(combine(gamma(1.0), Difference, gamma(1.0)), Laplace::new(0.0, 0.5));
    assert_same(combine(gamma(900.0), Ratio, gamma(1.0)), BetaPrime::new(900.0, 1.0));
    assert_same(combine(gamma(0.5), Ratio, gamma(3.5)), BetaPrime::new(0.5, 3.5));
    assert_same(combine(normal(0.0, 2.0), Ratio, normal(0.0, 1.0)), StudentT::new(1.0, 0.0, 2.0));
    assert_same(
        combine(shared(Beta::new(0.5, 2.0)), Product, shared(Beta::new(2.5, 0.7))),
        Beta::new(0.5, 2.7),
    );
    let cauchy = |location, scale| StudentT::new(1.0, location, scale);
    assert_same(combine(shared(cauchy(1.0, 2.0)), Sum, shared(cauchy(3.0, 0.01))), cauchy(4.0, 2.01));
    let levy = |scale| InverseGamma::new(0.5, scale);
    assert_same(combine(shared(levy(1.0)), Sum, shared(levy(4.0))), levy(9.0));
    assert_same(combine(shared(Poisson::new(27.2)), Sum, shared(Poisson::new(110.0))), Poisson::new(137.2));
}

#[test]
fn a_count_plus_a_density_is_a_mixture() {
    let sum = combine(shared(Binomial::new(1.0, 0.3)), Sum, shared(Uniform::new(0.0, 0.5)));
    assert_same(
        sum,
        Mixture::new([(0.7, Uniform::new(0.0, 0.5).unwrap()), (0.3, Uniform::new(1.0, 1.5).unwrap())]),
    );
}

#[test]
fn triangles() {
    let unit = || shared(Uniform::new(0.0, 1.0));
    assert_same(combine(unit(), Sum, unit()), Triangular::new(0.0, 1.0, 2.0));
    assert_same(Ok(shared(Triangular::new(0.0, 0.0, 1.0))), Beta::new(1.0, 2.0));
    assert_same(Ok(shared(Triangular::new(0.0, 1.0, 1.0))), Beta::new(2.0, 1.0));
    let lopsided = |x: Jet| (x - 1.0).min((5.0 - x) / 3.0).ln();
    assert_same(Ok(shared(Triangular::new(1.0, 2.0, 5.0))), LogDensity::from_jets(lopsided, 1.0, 5.0, &[]));
}

#[test]
fn a_cut_at_a_components_edge_leaves_that_component_out() {
    let parts = [(0.5, shared(Uniform::new(-900.0, 0.0))), (0.5, shared(Laplace::new(0.0, 1.0)))];
    let beyond = Truncated::new(Mixture::new(parts).unwrap(), f64::NEG_INFINITY, -900.0);
    assert_same(Ok(shared(beyond)), Affine::new(Exponential::new(1.0).unwrap(), -1.0, -900.0));
}

#[test]
fn transforms() {
    assert_same(transform(shared(Normal::new(0.0, 1.0)), |x| x * x, None), Gamma::new(0.5, 0.5));
    assert_same(transform(shared(Beta::new(9.0, 0.3)), |x| x / (1.0 - x), None), BetaPrime::new(9.0, 0.3));
    assert_same(transform(shared(Gamma::new(1.5, 2.0)), |x| 1.0 / x, None), InverseGamma::new(1.5, 2.0));
    assert_same(transform(shared(Normal::new(1.0, 2.0)), Jet::exp, None), LogNormal::new(1.0, 2.0));
    assert_same(transform(shared(BetaPrime::new(3.0, 1.2)), |x| x / (1.0 + x), None), Beta::new(3.0, 1.2));
    assert!(transform(shared(Normal::new(1.0, 1.0)), Jet::ln, None).is_err());
}

#[test]
fn a_pole_too_weak_for_doubles_is_not_the_mode() {
    let variance = Transformed::new(Beta::new(9.0, 4365.0).unwrap(), |p| p * (1.0 - p)).unwrap();
    assert!((variance.modes().unwrap().highest.unwrap() - 0.00183).abs() < 1e-5);
}

#[test]
fn truncations_and_densities() {
    let far = Truncated::new(Exponential::new(2.0).unwrap(), 1000.0, f64::INFINITY);
    assert_same(Ok(shared(far)), Affine::new(Exponential::new(2.0).unwrap(), 1.0, 1000.0));
    let arcsine = LogDensity::from_jets(|x| -0.5 * (x * (1.0 - x)).ln(), 0.0, 1.0, &[]);
    assert_same(Ok(shared(arcsine)), Beta::new(0.5, 0.5));
    let distant = LogDensity::new(|x| -0.5 * (x - 3e4).powi(2), f64::NEG_INFINITY, f64::INFINITY, &[]);
    assert_same(Ok(shared(distant)), Normal::new(3e4, 1.0));
    assert!(LogDensity::new(|x| -x.ln(), 1.0, f64::INFINITY, &[]).is_err());
}

#[test]
fn a_narrow_gap_is_centred_on_the_valley() {
    let beta = Beta::new(0.25, 0.5).unwrap();
    let mass = Mass::new(1.0 - 1e-10).unwrap();
    let region = beta.hpd(mass).unwrap();
    let half = mass.tail() / beta.density(0.6);
    let (before, after) = (region.pieces()[0].interval.upper(), region.pieces()[1].interval.lower());
    assert!((before - (0.6 - half)).abs() < 1e-14 && (after - (0.6 + half)).abs() < 1e-14, "{region:?}");
}

#[test]
fn a_pole_is_in_every_region() {
    let region = Beta::new(0.014, 0.97).unwrap().hpd(Mass::new(0.1).unwrap()).unwrap();
    assert_eq!(region.pieces()[1].interval, Interval::new(1.0, 1.0).unwrap());
}

#[test]
fn a_function_that_oscillates_along_a_heavy_tail_is_refused() {
    assert!(Transformed::new(StudentT::new(1.0, 0.0, 1.0).unwrap(), Jet::sin).is_err());
}

#[test]
fn no_turn_of_a_fast_wave_is_stepped_over() {
    let bases = [shared(Normal::new(0.0, 1.0)), shared(Uniform::new(0.0, std::f64::consts::TAU))];
    for frequency in [14.0, 28.0, 50.0, 201.0] {
        let margin = |x: Jet| (frequency * x).sin() - 0.5;
        for base in &bases {
            let p = probability_where(base, &[&margin], &|x| Some(margin(x.into()).get() > 0.0)).unwrap();
            assert!((p - 1.0 / 3.0).abs() < 1e-12, "{p} for {base} at frequency {frequency}");
        }
    }
}

#[test]
fn a_cube_has_a_pole_at_zero() {
    let cube = Transformed::new(Normal::new(4.0, 1.0).unwrap(), |x| (x - 1.0).pow(3.0)).unwrap();
    let region = cube.hpd(Mass::new(0.3).unwrap()).unwrap();
    assert!(region.pieces().len() == 2 && region.contains(0.0), "{region:?}");
}

#[test]
fn poles_share_a_mass_that_no_double_can_divide() {
    // Each piece holds d^shape / (shape · B), where the densities d^(shape − 1) / B are equal.
    let (a, b) = (0.001, 0.002);
    let region = Beta::new(a, b).unwrap().hpd(Mass::new(0.1).unwrap()).unwrap();
    let ln_density = |i: usize, shape: f64| {
        (shape - 1.0) / shape * ((region.pieces()[i].mass * shape).ln() + plumbing::special::ln_beta(a, b))
    };
    assert!((region.pieces()[0].mass + region.pieces()[1].mass - 0.1).abs() < 1e-14, "{region:?}");
    assert!((ln_density(0, a) / ln_density(1, b) - 1.0).abs() < 1e-9, "{region:?}");
}

#[test]
fn a_quantile_is_finite_where_only_its_ratio_to_the_scale_overflows() {
    let quantile = Pareto::new(0.005, 1e-100).unwrap().upper_quantile(0.01).unwrap();
    assert!((quantile / 1e300 - 1.0).abs() < 1e-12);
}

#[test]
fn a_heavy_tail_survives_a_narrow_partner() {
    let heavy = StudentT::new(1.521, 0.0, 2.788).unwrap();
    let difference = combine(shared(Beta::new(51.26, 142.4)), Difference, Arc::new(heavy.clone())).unwrap();
    assert!((difference.ln_density(1e15) - heavy.ln_density(1e15)).abs() < 1e-6);
}

#[test]
fn a_truncation_to_a_gap_has_no_mass() {
    let apart = Mixture::new([0.0, 2.0].map(|lower| (0.5, Uniform::new(lower, lower + 1.0).unwrap())));
    let error = Truncated::new(apart.unwrap(), 1.25, 1.75).unwrap_err();
    assert_eq!(error, Error::Impossible("the distribution has no mass from 1.25 to 1.75".into()));
}
