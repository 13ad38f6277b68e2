//! Each refusal is of the kind that a caller would match on.

use std::sync::Arc;

use credint_conjugate::coverage::{CountStudy, NormalStudy, Study, Truth};
use credint_conjugate::credint_core::*;
use credint_conjugate::elicit::{Belief, Family, elicit};
use credint_conjugate::pooling::{Empirical, Hierarchy, completely_pooled};
use credint_conjugate::regression::{Design, Lasso, LinearFit, Quantity};
use credint_conjugate::*;

macro_rules! assert_fails {
    ($result:expr, $kind:ident) => {
        let error = $result.unwrap_err();
        assert!(matches!(error, Error::$kind { .. }), "{error:?}");
    };
}

fn design(response: [f64; 4], predictor: [f64; 4]) -> Result<Design> {
    Design::new(response.into(), vec![("x".into(), predictor.into())])
}

const RISING: [f64; 4] = [1.0, 2.0, 3.0, 4.0];
const NOISY: [f64; 4] = [1.1, 2.9, 5.2, 6.8];

#[test]
fn a_number_out_of_range_is_a_parameter() -> Result<()> {
    assert_fails!(Sample::from_values(&[]), Parameter);
    assert_fails!(Sample::from_values(&[1.0, f64::NAN]), Parameter);
    assert_fails!(Counts::new(1, 0.0), Parameter);
    assert_fails!(Blend::new([(-1.0, Beta::new(1.0, 1.0)?)]), Parameter);
    assert_fails!(CountStudy::binomial(Prior::Flat, 0.0, Mass::new(0.9)?), Parameter);
    assert_fails!(Lasso::fit(&design(NOISY, RISING)?, 0.0, None), Parameter);
    Ok(())
}

#[test]
fn arguments_that_do_not_fit_together_are_a_mismatch() -> Result<()> {
    assert_fails!(Dirichlet::new(vec![1.0; 3])?.posterior(&Tally::new(vec![1.0; 2])?), Mismatch);
    assert_fails!(Blend::new([(0.0, Beta::new(1.0, 1.0)?)]), Mismatch);
    assert_fails!(Design::new(vec![1.0], vec![("x".into(), vec![])]), Mismatch);
    let fit = LinearFit::flat(&design(NOISY, RISING)?, Some(1.0))?;
    assert_fails!(fit.marginal(&Quantity::Sd), Mismatch);
    assert_fails!(fit.marginal(&Quantity::Prediction(vec![1.0, 2.0])), Mismatch);
    let mut study = CountStudy::binomial(Prior::Flat, 10.0, Mass::new(0.9)?)?;
    assert_fails!(study.exact(&Truth::Drawn(Arc::new(Normal::new(0.5, 1.0)?))), Mismatch);
    Ok(())
}

#[test]
fn data_that_determine_nothing_are_improper() -> Result<()> {
    assert_fails!(Prior::Jeffreys.posterior(&Lifetimes::new(0.0, 4.0)?), Improper);
    assert_fails!(NormalInverseGamma::under_jeffreys(&Sample::one(1.0)?), Improper);
    assert_fails!(Empirical::fit(&[Trials::new(1, 4)?]), Improper);
    assert_fails!(Hierarchy::fit(vec![Trials::new(0, 4)?, Trials::new(5, 5)?]), Improper);
    assert_fails!(completely_pooled(&Counts::new(0, 0.0)?, None), Improper);
    assert_fails!(LinearFit::flat(&design(NOISY, [2.0; 4])?, None), Improper);
    assert_fails!(LinearFit::flat(&design(RISING, RISING)?, None), Improper);
    assert_fails!(LinearFit::ridge(&design(RISING, RISING)?, 1.0, None), Improper);
    Ok(())
}

#[test]
fn what_nothing_can_meet_is_impossible() -> Result<()> {
    assert_fails!(Trials::new(5, 4), Impossible);
    assert_fails!(Prior::<Trials>::from_distribution(Arc::new(Uniform::new(2.0, 3.0)?)), Impossible);
    assert_fails!(Prior::Other(Arc::new(Uniform::new(0.0, 1.0)?)).posterior(&Maximum::one(2.0)?), Impossible);
    assert_fails!(elicit(Family::Beta, [Belief::Mean(0.1), Belief::Sd(0.4)]), Impossible);
    assert_fails!(design(NOISY, [2.0; 4])?.standardised(), Impossible);
    Ok(())
}

#[test]
fn what_must_be_simulated_is_a_limit() -> Result<()> {
    let mass = Mass::new(0.9)?;
    assert_fails!(CountStudy::binomial(Prior::Flat, 1e13, mass)?.exact(&Truth::Fixed(0.5)), Limit);
    let heavy = Prior::Other(Arc::new(StudentT::new(3.0, 0.0, 1.0)?));
    assert_fails!(NormalStudy::new(heavy, 4.0, 1.0, mass)?.exact(&Truth::Fixed(0.0)), Limit);
    Ok(())
}
