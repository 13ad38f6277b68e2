//! Pooling, elicitation and coverage.

use std::sync::Arc;

use credint_conjugate::coverage::{CountStudy, NormalStudy, Study, Truth};
use credint_conjugate::credint_core::simulate::Seed;
use credint_conjugate::credint_core::*;
use credint_conjugate::elicit::{Belief, Family, elicit};
use credint_conjugate::pooling::{Empirical, Hierarchy};
use credint_conjugate::{Conjugate, Counts, Prior, Trials};

fn groups(successes: &[u64], trials: u64) -> Vec<Trials> {
    successes.iter().map(|&successes| Trials::new(successes, trials).unwrap()).collect()
}

#[test]
fn the_empirical_prior_has_the_most_evidence() {
    let groups = groups(&[2, 9, 4, 15, 7, 1, 12, 6], 30);
    let Empirical::Fitted { prior, .. } = Empirical::fit(&groups).unwrap() else {
        panic!("no finite optimum")
    };
    let evidence = |a: f64, b: f64| {
        groups.iter().map(|group| Beta::new(a, b).unwrap().ln_evidence(group).unwrap()).sum::<f64>()
    };
    for (a, b) in [(1.001, 1.0), (0.999, 1.0), (1.001, 1.001), (0.999, 0.999)] {
        assert!(evidence(a * prior.a(), b * prior.b()) < evidence(prior.a(), prior.b()));
    }
}

#[test]
fn alike_groups_are_pooled_completely() {
    assert!(matches!(Empirical::fit(&groups(&[10, 11, 10, 9], 30)), Ok(Empirical::Complete(_))));
}

#[test]
fn the_hierarchy_agrees_with_a_plain_grid() {
    let groups = groups(&[0, 9, 4, 15, 7, 1, 12, 6], 30);
    let (mut total, mut below) = (0.0, 0.0);
    for (logit, ln_size) in
        (-60..50).flat_map(|i| (-20..100).map(move |j| (f64::from(i) / 10.0, f64::from(j) / 5.0)))
    {
        let (mean, size) = (1.0 / (1.0 + (-logit).exp()), ln_size.exp());
        let prior = Beta::new(size * mean, size * (1.0 - mean)).unwrap();
        let evidence: f64 = groups.iter().map(|group| prior.ln_evidence(group).unwrap()).sum();
        let weight = evidence.exp() * prior.a() * prior.b() * size.powf(-2.5);
        (total, below) = (total + weight, below + weight * prior.posterior(&groups[3]).unwrap().cdf(0.4));
    }
    let posterior = Hierarchy::fit(groups.clone()).unwrap().posterior(&groups[3]).unwrap();
    assert!((posterior.cdf(0.4) - below / total).abs() < 1e-5);
}

#[test]
fn a_group_without_events_gets_no_sliver_at_zero_from_unlikely_populations() {
    let counts = [0, 3, 2, 5, 1, 4, 2, 7, 3, 0, 2, 6, 1, 3, 9, 2, 4, 1, 3, 2];
    let groups: Vec<Counts> =
        counts.iter().cycle().take(80).map(|&count| Counts::new(count, 1.0).unwrap()).collect();
    let posterior = Hierarchy::fit(groups.clone()).unwrap().posterior(&groups[0]).unwrap();
    assert_eq!(posterior.hpd(Mass::new(0.95).unwrap()).unwrap().pieces().len(), 1);
    assert!(posterior.modes().unwrap().highest.unwrap() > 1.0);
}

#[test]
fn an_elicited_prior_meets_its_beliefs_at_any_scale() {
    for family in [Family::Normal, Family::LogNormal, Family::Beta, Family::Gamma, Family::InverseGamma] {
        for unit in [1e-9, 0.1, 1e9].into_iter().filter(|&unit| family != Family::Beta || unit < 1.0) {
            let prior = elicit(family, [Belief::Quantile(0.1, unit), Belief::Quantile(0.95, 3.0 * unit)])
                .unwrap()
                .prior;
            assert!(
                (prior.cdf(unit) - 0.1).abs() < 1e-10 && (prior.sf(3.0 * unit) - 0.05).abs() < 1e-10,
                "{family:?}"
            );
            let prior = elicit(family, [Belief::Sd(unit), Belief::Mode(2.0 * unit)]).unwrap().prior;
            let found = [prior.sd().unwrap().unwrap(), prior.modes().unwrap().highest.unwrap() / 2.0];
            assert!(found.iter().all(|value| (value / unit - 1.0).abs() < 1e-10), "{family:?}");
        }
    }
}

/// Credible intervals are calibrated over their prior, and simulation agrees at a fixed truth.
fn is_calibrated(mut study: impl Study, prior: SharedUnivariate, truth: f64) {
    let over_prior = study.exact(&Truth::Drawn(prior)).unwrap();
    assert!(
        (over_prior.equal_tailed - 0.9).abs() < 1e-10 && (over_prior.hpd - 0.9).abs() < 1e-10,
        "{over_prior:?}"
    );
    let (exact, simulated) = (
        study.exact(&Truth::Fixed(truth)).unwrap(),
        study.simulate(&Truth::Fixed(truth), 20_000, Seed(1)).unwrap(),
    );
    assert!(
        (0..3).all(|i| (exact.shares()[i] - simulated.shares()[i]).abs() < 4.0 * exact.errors(20_000)[i]),
        "{exact:?} {simulated:?}"
    );
}

#[test]
fn coverage_over_the_prior_is_the_mass() {
    let mass = Mass::new(0.9).unwrap();
    let (beta, gamma, normal) =
        (Beta::new(3.0, 3.0).unwrap(), Gamma::new(4.0, 2.0).unwrap(), Normal::new(1.0, 0.5).unwrap());
    is_calibrated(
        CountStudy::binomial(Prior::Conjugate(beta.clone()), 20.0, mass).unwrap(),
        Arc::new(beta),
        0.9,
    );
    is_calibrated(
        CountStudy::poisson(Prior::Conjugate(gamma.clone()), 3.0, mass).unwrap(),
        Arc::new(gamma),
        5.0,
    );
    is_calibrated(NormalStudy::new(Prior::Conjugate(normal), 5.0, 2.0, mass).unwrap(), Arc::new(normal), 2.0);
}

#[test]
fn no_experiments_give_no_coverage() -> Result<()> {
    let mut study = CountStudy::binomial(Prior::Flat, 10.0, Mass::new(0.9)?)?;
    let error = study.simulate(&Truth::Fixed(0.5), 0, Seed(1)).unwrap_err();
    assert!(matches!(error, Error::Parameter { name: "the number of experiments", .. }));
    Ok(())
}
