//! One suite of laws for every model.

use std::sync::Arc;

use credint_conjugate::credint_core::simulate::{Joint, Seed};
use credint_conjugate::credint_core::*;
use credint_conjugate::*;

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance * expected.abs().max(1.0), "{found}, not {expected}");
}

fn merged<S: Statistic>(first: &S, second: &S) -> S {
    let mut all = first.clone();
    all.merge(second);
    all
}

fn quantiles(distribution: &dyn Univariate) -> [f64; 3] {
    [0.01, 0.5, 0.9].map(|p| distribution.quantile(p).unwrap())
}

#[track_caller]
fn assert_same(found: &dyn Univariate, expected: &dyn Univariate, tolerance: f64) {
    let (found, expected) = (quantiles(found), quantiles(expected));
    assert!(
        (0..3).all(|i| (found[i] - expected[i]).abs() <= tolerance * (expected[2] - expected[0])),
        "{found:?}, not {expected:?}"
    );
}

/// `next` is one new observation of `value`, from a sample of this `size`.
fn obeys_bayes_rule<M: Model>(priors: [M::Family; 2], data: M, (next, value, size): (M, f64, f64)) {
    let prior = &priors[0];
    let Update { posterior, ln_evidence } = prior.update(&data).unwrap();
    for x in quantiles(&posterior) {
        let joint = prior.ln_density(x) + data.ln_likelihood(x.into()).ln_density;
        assert_near(joint - ln_evidence, posterior.ln_density(x), 1e-9);
    }
    assert_same(
        &posterior.posterior(&next).unwrap(),
        &prior.posterior(&merged(&data, &next)).unwrap(),
        1e-12,
    );
    let predictive = data.predictive(&posterior, size).unwrap();
    assert_near(predictive.ln_density(value), posterior.ln_evidence(&next).unwrap(), 1e-10);

    // Quadrature, which does not know that the prior is conjugate, agrees with the closed forms.
    let mixture: SharedUnivariate = Arc::new(Mixture::new([0.3, 0.7].into_iter().zip(priors)).unwrap());
    let (exact, numeric) =
        (Prior::<M>::from_distribution(mixture.clone()).unwrap(), Prior::<M>::Other(mixture));
    assert!(matches!(exact, Prior::Blend(_)));
    assert_near(numeric.ln_evidence(&data).unwrap(), exact.ln_evidence(&data).unwrap(), 1e-10);
    let (exact, numeric) = (exact.posterior(&data).unwrap(), numeric.posterior(&data).unwrap());
    assert_same(&numeric.predictive(&data, size).unwrap(), &exact.predictive(&data, size).unwrap(), 1e-8);
    assert_same(&numeric.into_distribution().unwrap(), &exact.into_distribution().unwrap(), 1e-9);
}

#[test]
fn binomial() {
    for (successes, trials) in [(8, 12), (0, 5), (3_000_000, 1_000_000_000)] {
        let priors = [Beta::new(2.0, 3.0).unwrap(), Beta::new(40.0, 10.0).unwrap()];
        obeys_bayes_rule(
            priors,
            Trials::new(successes, trials).unwrap(),
            (Trials::new(2, 7).unwrap(), 2.0, 7.0),
        );
    }
}

fn gammas() -> [Gamma; 2] {
    [Gamma::new(2.0, 0.5).unwrap(), Gamma::new(30.0, 3.0).unwrap()]
}

#[test]
fn poisson() {
    for (count, exposure) in [(7, 2.5), (0, 1.0), (40_000_000, 1e7)] {
        obeys_bayes_rule(
            gammas(),
            Counts::new(count, exposure).unwrap(),
            (Counts::new(4, 1.5).unwrap(), 4.0, 1.5),
        );
    }
}

#[test]
fn exponential() {
    for (events, time) in [(5.0, 2.5), (0.0, 1.0)] {
        obeys_bayes_rule(
            gammas(),
            Lifetimes::new(events, time).unwrap(),
            (Lifetimes::new(1.0, 0.4).unwrap(), 0.4, 1.0),
        );
    }
}

#[test]
fn normal_with_known_sd() {
    let of = |size, mean| KnownSd::new(Sample::from_summary(size, mean, None).unwrap(), 2.0).unwrap();
    for size in [3.0, 1e6] {
        let priors = [Normal::new(0.0, 1.0).unwrap(), Normal::new(5.0, 0.3).unwrap()];
        obeys_bayes_rule(priors, of(size, 2.5), (of(4.0, 1.0), 1.0, 4.0));
    }
}

#[test]
fn uniform() {
    let priors = [Pareto::new(2.0, 1.0).unwrap(), Pareto::new(5.0, 6.0).unwrap()];
    let data = merged(&Maximum::one(3.0).unwrap(), &Maximum::one(4.5).unwrap());
    obeys_bayes_rule(priors, data, (Maximum::one(5.0).unwrap(), 5.0, 1.0));
}

fn sample(values: &[f64]) -> Sample {
    Sample::from_values(values).unwrap()
}

#[test]
fn normal_with_unknown_sd() {
    let (prior, values) = (NormalInverseGamma::new(1.0, 2.0, 3.0, 4.0).unwrap(), [2.5, 0.5, 4.0]);
    let (data, next) = (sample(&values), sample(&[3.0]));
    let Update { posterior, ln_evidence } = prior.update(&data).unwrap();
    let ln_density = |of: &NormalInverseGamma, mean: f64, variance: f64| {
        let [m, k, a, b] = of.parameters();
        InverseGamma::new(a, b).unwrap().ln_density(variance)
            + Normal::new(m, (variance / k).sqrt()).unwrap().ln_density(mean)
    };
    for (mean, variance) in [(0.0, 1.0), (2.0, 5.0)] {
        let likelihood: f64 =
            values.iter().map(|&x| Normal::new(mean, f64::sqrt(variance)).unwrap().ln_density(x)).sum();
        assert_near(
            ln_density(&prior, mean, variance) + likelihood - ln_evidence,
            ln_density(&posterior, mean, variance),
            1e-12,
        );
    }
    let at_once = prior.update(&merged(&data, &next)).unwrap();
    let in_steps = posterior.posterior(&next).unwrap().parameters();
    (0..4).for_each(|i| assert_near(in_steps[i], at_once.posterior.parameters()[i], 1e-14));
    assert_near(
        posterior.predictives(1.0).unwrap()[0].ln_density(3.0),
        at_once.ln_evidence - ln_evidence,
        1e-12,
    );
}

#[test]
fn categorical() {
    let tally = |counts: [f64; 3]| Tally::new(counts.into()).unwrap();
    let (prior, data, next) =
        (Dirichlet::new(vec![1.0; 3]).unwrap(), tally([12.0, 7.0, 3.0]), tally([0.0, 1.0, 0.0]));
    let Update { posterior, ln_evidence } = prior.update(&data).unwrap();
    // A flat prior makes all 276 ways to split 22 in three equally likely.
    assert_near(ln_evidence, -276f64.ln(), 1e-13);
    assert_eq!(posterior.posterior(&next), prior.posterior(&merged(&data, &next)));
    assert_near(
        posterior.predictives(1.0).unwrap()[1].ln_density(1.0),
        posterior.ln_evidence(&next).unwrap(),
        1e-13,
    );
    assert_same(&posterior.marginal(1).unwrap(), &Beta::new(8.0, 17.0).unwrap(), 1e-15);
}

#[test]
fn values_far_from_zero_keep_their_spread() {
    assert_near(sample(&[1e12 + 1.0, 1e12 + 2.0, 1e12 + 4.0]).sd().unwrap(), (7f64 / 3.0).sqrt(), 1e-14);
}

#[test]
fn bayes_factors_are_exact_and_need_a_proper_prior() {
    // The flat prior gives 8 of 12 the probability 1/13, and a fair coin gives it 495/4096.
    let ln_factor = Prior::Flat.ln_bayes_factor(&Trials::new(8, 12).unwrap(), 0.5).unwrap();
    assert_near(ln_factor.exp(), 4096.0 / (13.0 * 495.0), 1e-13);
    let error = Prior::Jeffreys.ln_bayes_factor(&Counts::new(3, 1.0).unwrap(), 1.0).unwrap_err();
    assert!(matches!(error, Error::Improper(_)));
}

#[test]
fn overdispersion_is_noticed() {
    let all = |counts: &[u64]| {
        counts.iter().map(|&count| Counts::new(count, 1.0).unwrap()).reduce(|a, b| merged(&a, &b)).unwrap()
    };
    assert!(all(&[0, 1, 0, 250, 3, 90, 2, 0]).overdispersion().unwrap() > 100.0);
    assert_eq!(all(&[4, 7, 5, 2, 6, 9, 3, 5]).overdispersion(), None);
}

#[test]
fn a_draw_of_shares_leaves_earlier_values_alone() -> Result<()> {
    let mut row = vec![7.0];
    Dirichlet::new(vec![2.0, 3.0, 4.0])?.draw(None, &mut Seed(1).generator(), &mut row)?;
    assert_eq!(row[0], 7.0);
    assert_near(row[1..].iter().sum(), 1.0, 1e-14);
    Ok(())
}

#[test]
fn a_part_that_does_not_exist_is_refused() -> Result<()> {
    let normal = NormalInverseGamma::new(0.0, 1.0, 2.0, 2.0)?;
    assert!(matches!(normal.marginal(2).unwrap_err(), Error::Parameter { name: "the part", .. }));
    let joint = Blend::from(normal).joint(None);
    assert!(matches!(joint.columns(&[2], 1, Seed(1)).unwrap_err(), Error::Mismatch(_)));
    for [first, second] in [[3, 2], [2, 3]] {
        let uneven = Blend::new([
            (0.5, Dirichlet::new(vec![1.0; first])?),
            (0.5, Dirichlet::new(vec![1.0; second])?),
        ])?;
        assert!(matches!(uneven.marginals(None).unwrap_err(), Error::Mismatch(_)));
    }
    Ok(())
}

#[test]
fn many_large_groups_each_have_a_posterior() {
    // The log of their joint likelihood is so large that its rounding alone is above 1e-9.
    let group = |i: u64| Trials::new(20_000 + i * 7919 % 300_000, 1_000_000 + i).unwrap();
    let groups: Vec<Trials> = (0..4000).map(group).collect();
    let hierarchy = pooling::Hierarchy::fit(groups.clone()).unwrap();
    // A million trials leave the population almost no say.
    let median = hierarchy.posterior(&groups[0]).unwrap().quantile(0.5).unwrap();
    assert!((median - 0.02).abs() < 1e-5, "{median}");
}
