//! What a caller reads from distributions and results, beside the intervals themselves.

use std::fmt::{Debug, Display};
use std::sync::Arc;

use credint_core::*;

#[track_caller]
fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-13 * expected.abs(), "{found}, not {expected}");
}

/// Its `Display`, then its `Debug`, which calls each getter.
fn printed(built: Result<impl Display + Debug>) -> String {
    let distribution = built.unwrap();
    format!("{distribution}\n    {distribution:?}")
}

#[test]
fn families_print_their_parameters() {
    let lines = [
        printed(Beta::new(2.0, 3.0)),
        printed(BetaBinomial::new(9.0, 2.0, 3.0)),
        printed(BetaPrime::with_scale(2.0, 3.0, 4.0)),
        printed(Binomial::new(9.0, 0.25)),
        printed(Exponential::new(2.0)),
        printed(Gamma::new(2.0, 3.0)),
        printed(InverseGamma::new(2.0, 3.0)),
        printed(Laplace::new(2.0, 3.0)),
        printed(LogNormal::new(2.0, 3.0)),
        printed(NegativeBinomial::new(2.0, 0.25)),
        printed(Normal::new(2.0, 3.0)),
        printed(Pareto::new(2.0, 3.0)),
        printed(Poisson::new(2.0)),
        printed(InverseGamma::new(2.0, 3.0).map(RootInverseGamma::new)),
        printed(StudentT::new(2.0, 3.0, 4.0)),
        printed(Triangular::new(2.0, 3.0, 5.0)),
        printed(Uniform::new(2.0, 3.0)),
    ];
    insta::assert_snapshot!(lines.join("\n"), @r"
    beta(2, 3)
        Beta { a: 2.0, b: 3.0 }
    betabinomial(9, 2, 3)
        BetaBinomial { n: 9.0, a: 2.0, b: 3.0 }
    betaprime(2, 3, scale=4)
        BetaPrime { a: 2.0, b: 3.0, scale: 4.0 }
    binomial(9, 0.25)
        Binomial { n: 9.0, p: 0.25 }
    exponential(rate=2)
        Exponential { rate: 2.0 }
    gamma(2, rate=3)
        Gamma { shape: 2.0, rate: 3.0 }
    invgamma(2, scale=3)
        InverseGamma { shape: 2.0, scale: 3.0 }
    laplace(2, 3)
        Laplace { location: 2.0, scale: 3.0 }
    lognormal(2, 3)
        LogNormal { mu: 2.0, sigma: 3.0 }
    negbinomial(2, 0.25)
        NegativeBinomial { r: 2.0, p: 0.25 }
    normal(2, 3)
        Normal { location: 2.0, scale: 3.0 }
    pareto(2, scale=3)
        Pareto { shape: 2.0, scale: 3.0 }
    poisson(2)
        Poisson { lambda: 2.0 }
    sqrtinvgamma(2, scale=3)
        RootInverseGamma { shape: 2.0, scale: 3.0 }
    t(2, 3, 4)
        StudentT { df: 2.0, location: 3.0, scale: 4.0 }
    triangular(2, 3, 5)
        Triangular { lower: 2.0, mode: 3.0, upper: 5.0 }
    uniform(2, 3)
        Uniform { lower: 2.0, upper: 3.0 }
    ");
}

#[test]
fn composites_print_their_parts() -> Result<()> {
    let unit = Uniform::new(0.0, 1.0)?;
    let lines = [
        printed(Mixture::new([(0.25, Poisson::new(1.0)?), (0.75, Poisson::new(9.0)?)])),
        printed(Truncated::new(unit, 0.5, 7.0)),
        printed(Affine::new(unit, -2.0, 5.0)),
        printed(Atoms::new(vec![(4.0, 3.0), (0.5, 1.0)])),
        printed(combine(Arc::new(unit), Operation::Sum, Arc::new(unit))),
    ];
    insta::assert_snapshot!(lines.join("\n"), @r"
    0.25*poisson(1) + 0.75*poisson(9)
        Mixture [(0.25, Poisson { lambda: 1.0 }), (0.75, Poisson { lambda: 9.0 })]
    truncate(uniform(0, 1), 0.5, 7)
        Truncated { base: uniform(0, 1), lower: 0.5, upper: 7.0 }
    a density from 3 to 5
        Affine { base: uniform(0, 1), scale: -2.0, shift: 5.0 }
    a list of values from 0.5 to 4
        Atoms { values: [0.5, 4.0], weights: [0.25, 0.75] }
    a density from 0 to 2
        a density from 0 to 2
    ");
    let nested = Transformed::new(Affine::new(unit, 2.0, 1.0)?, |x| x * x);
    assert!(
        printed(nested).starts_with("a density from 1 to 9\n    Transformed { base: a density from 1 to 3,")
    );
    let flat = LogDensity::new(|_| 0.0, 0.0, 2.0, &[]);
    assert!(printed(flat).starts_with("a density from 0 to 2\n    LogDensity {"));
    assert_eq!((&unit as &dyn Univariate).to_string(), "uniform(0, 1)");
    Ok(())
}

#[test]
fn a_mixture_gives_back_weights_and_not_their_logs() -> Result<()> {
    let mixture =
        Mixture::new([(1.0, Poisson::new(1.0)?), (0.0, Poisson::new(5.0)?), (3.0, Poisson::new(9.0)?)])?;
    let (weights, means): (Vec<f64>, Vec<f64>) =
        mixture.components().map(|(weight, part)| (weight, part.lambda())).unzip();
    assert_eq!(means, [1.0, 9.0]);
    assert_near(weights[0], 0.25);
    assert_near(weights[1], 0.75);
    Ok(())
}

#[test]
fn intervals_print_in_full_without_runs_of_zeros() -> Result<()> {
    assert_eq!(Interval::new(1e-300, 0.1 + 0.2)?.to_string(), "[1e-300, 0.30000000000000004]");
    assert_eq!(Interval::new(f64::NEG_INFINITY, 1e20)?.to_string(), "[-inf, 1e20]");
    Ok(())
}

#[test]
fn a_percentage_is_the_same_double_as_its_decimal() -> Result<()> {
    assert_eq!(Mass::new(0.95)?, Mass::P95);
    for tenths in 1..1000 {
        let mass: Mass = format!("{}.{}%", tenths / 10, tenths % 10).parse()?;
        assert_eq!(mass, format!("0.{tenths:03}").parse()?);
        assert_eq!(mass.get(), f64::from(tenths) / 1000.0);
    }
    assert_eq!("9.5e1 %".parse(), Ok(Mass::P95));
    Ok(())
}

#[test]
fn a_mass_prints_as_a_percentage_that_reads_back() -> Result<()> {
    for (value, text) in
        [(0.5, "50%"), (0.07, "7%"), (0.001, "0.1%"), (1.0 - f64::EPSILON, "99.99999999999998%")]
    {
        assert_eq!(Mass::new(value)?.to_string(), text);
        assert_eq!(text.parse(), Mass::new(value));
    }
    assert_eq!(format!("{:.1} {:>4}", Mass::new(2.0 / 3.0)?, Mass::P95), "66.7%  95%");
    Ok(())
}

#[test]
fn bad_masses_are_told_from_bad_text() {
    for text in ["", "%", "most", "95%%", "0,95", "inf%", "1e-2147483648%"] {
        assert!(matches!(text.parse::<Mass>(), Err(Error::Unreadable(_))), "{text}");
    }
    for text in ["95", "100%", "0", "-5%", "NaN"] {
        assert!(matches!(text.parse::<Mass>(), Err(Error::Parameter { .. })), "{text}");
    }
}

#[test]
fn densities_and_variances_match_their_closed_forms() -> Result<()> {
    let beta: SharedUnivariate = Arc::new(Beta::new(2.0, 3.0)?);
    assert_near(beta.density(0.5), 1.5);
    assert_eq!(beta.density(2.0), 0.0);
    assert_near(beta.variance()?.unwrap(), 0.04);
    assert_near(Poisson::new(3.0)?.density(2.0), 4.5 * (-3f64).exp());
    assert_eq!(Box::new(Poisson::new(3.0)?).variance()?, Some(3.0));
    assert_eq!(BetaBinomial::new(10.0, 1.0, 1.0)?.variance()?, Some(10.0));
    assert_eq!(StudentT::new(2.0, 0.0, 1.0)?.variance()?, Some(f64::INFINITY));
    assert_eq!(StudentT::new(1.0, 0.0, 1.0)?.variance()?, None);
    Ok(())
}

#[test]
fn a_probability_between_doubles_keeps_its_digits() -> Result<()> {
    let exponential = Exponential::new(1.0)?;
    let narrow = 2f64.powi(-40);
    assert_near(exponential.probability_between(1.0, 1.0 + narrow)?, -(-narrow).exp_m1() * (-1f64).exp());
    assert_near(exponential.probability_between(100.0, f64::INFINITY)?, (-100f64).exp());
    assert_eq!(exponential.probability_between(2.0, 1.0)?, 0.0);
    assert!(matches!(exponential.probability_between(f64::NAN, 1.0), Err(Error::Parameter { .. })));
    Ok(())
}

#[test]
fn lists_read_as_slices_and_iterate_both_ways() -> Result<()> {
    let masses = [Mass::new(0.5)?, Mass::P95];
    let Summary { modes, intervals, .. } = Summary::of(&Beta::new(0.5, 0.5)?, &masses)?;
    assert_eq!(modes.all[..], [0.0, 1.0]);
    assert_eq!(Vec::from_iter(&modes.all), [&0.0, &1.0]);
    assert_eq!(Vec::from_iter(modes.all.into_iter().rev()), [1.0, 0.0]);
    assert_eq!(Vec::from_iter(intervals.into_iter().map(|each| each.mass)), masses);
    Ok(())
}
