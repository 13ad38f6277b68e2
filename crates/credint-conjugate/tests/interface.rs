//! Priors print as they are written, and draws come from any generator.

use std::sync::Arc;

use credint_conjugate::coverage::{CountStudy, Study, Truth};
use credint_conjugate::credint_core::simulate::{Joint, Seed};
use credint_conjugate::credint_core::*;
use credint_conjugate::*;
use rand::SeedableRng;
use rand::rngs::Xoshiro128PlusPlus;

#[test]
fn priors_and_posteriors_print_in_the_grammar() -> Result<()> {
    assert_eq!(Prior::<Trials>::Jeffreys.to_string(), "jeffreys");
    assert_eq!(Prior::<Counts>::Flat.to_string(), "flat");
    assert_eq!(Prior::<Counts>::Conjugate(Gamma::new(2.0, 0.5)?).to_string(), "gamma(2, rate=0.5)");
    assert_eq!(Prior::<Counts>::Other(Arc::new(LogNormal::new(0.0, 1.0)?)).to_string(), "lognormal(0, 1)");
    let prior = Prior::Blend(Blend::new([(9.0, Beta::new(1.0, 1.0)?), (1.0, Beta::new(2.0, 1.0)?)])?);
    assert_eq!(prior.to_string(), "0.9*beta(1, 1) + 0.1*beta(2, 1)");
    // A success has the chances 1/2 and 2/3, which makes the weights 27/31 and 4/31.
    let posterior = prior.posterior(&Trials::new(1, 1)?)?;
    assert_eq!(format!("{posterior:#}"), "0.870968*beta(2, 1) + 0.129032*beta(3, 1)");
    Ok(())
}

#[test]
fn families_of_several_parameters_print_every_digit() -> Result<()> {
    let normal = NormalInverseGamma::new(-1.0 / 3.0, 1e-9, 2.0, 1e20)?;
    assert_eq!(normal.to_string(), "nig(-0.3333333333333333, 1e-9, 2, 1e20)");
    assert_eq!([normal.m(), normal.k(), normal.a(), normal.b()], [-1.0 / 3.0, 1e-9, 2.0, 1e20]);
    let (even, uneven) = (Dirichlet::new(vec![0.5; 2])?, Dirichlet::new(vec![1.0, 4.0])?);
    assert_eq!(Blend::from(even.clone()).to_string(), "dirichlet(0.5, 0.5)");
    let blend = Blend::new([(0.25, even), (0.75, uneven)])?;
    assert_eq!(blend.to_string(), "0.25*dirichlet(0.5, 0.5) + 0.75*dirichlet(1, 4)");
    let nested = Blend::new([(0.5, blend.clone()), (0.5, Dirichlet::new(vec![1.0; 2])?.into())])?;
    assert_eq!(nested.to_string(), format!("0.5*({blend}) + 0.5*dirichlet(1, 1)"));
    Ok(())
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[test]
fn a_blend_draws_its_components_by_weight() -> Result<()> {
    let blend =
        Blend::new([(0.25, Dirichlet::new(vec![90.0, 10.0])?), (0.75, Dirichlet::new(vec![10.0, 90.0])?)])?;
    let columns = blend.joint(None).columns(&[0], 10_000, Seed(1))?;
    // The standard error is 0.0035.
    assert!((mean(&columns[0]) - 0.3).abs() < 0.014);
    Ok(())
}

#[test]
fn any_generator_will_do() -> Result<()> {
    const COUNT: usize = 4000;
    let mut generator = Xoshiro128PlusPlus::seed_from_u64(1);
    let normal = NormalInverseGamma::new(5.0, 1.0, 3.0, 2.0)?;
    let mut study = CountStudy::binomial(Prior::Flat, 10.0, Mass::new(0.8)?)?;
    let mut draws = Vec::new();
    let mut hits = Vec::new();
    for _ in 0..COUNT {
        normal.draw(None, &mut generator, &mut draws)?;
        hits.push(f64::from(study.run(0.3, &mut generator)?.hpd));
    }
    let means: Vec<f64> = draws.into_iter().step_by(2).collect();
    // The standard errors are 0.016 and at most 0.008.
    assert!((mean(&means) - 5.0).abs() < 0.064);
    assert!((mean(&hits) - study.exact(&Truth::Fixed(0.3))?.hpd).abs() < 0.032);
    Ok(())
}
