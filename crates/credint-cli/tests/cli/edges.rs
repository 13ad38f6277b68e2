//! Answers that turn on the last doubles beside a pole or a limit. The plain numbers are from SciPy.

use crate::{assert_near, json};

#[test]
fn a_density_that_has_died_away_has_no_pole_at_its_limit() {
    let answer = json("summary 'gamma(1.07, scale=0.764)' --transform 'x/(x + 0.288)'");
    let pieces = answer["posteriors"][0]["intervals"][0]["hpd"].as_array().unwrap();
    assert_eq!(pieces.len(), 1);
    assert_near(&pieces[0][0], 0.1358273560460176, 1e-10);
    assert_near(&pieces[0][1], 0.9371356434209405, 1e-10);
}

#[test]
fn a_region_crosses_the_gap_to_a_distant_plateau() {
    let answer = json("summary '0.625*exponential(rate=5) + 0.375*uniform(19, 26)' --mass 0.99");
    let pieces = &answer["posteriors"][0]["intervals"][0]["hpd"];
    assert_near(&pieces[0][1], 62.5f64.ln() / 5.0, 1e-12);
    assert_eq!(pieces[1], serde_json::json!([19.0, 26.0]));
}

#[test]
fn a_window_keeps_the_pole_at_its_edge() {
    let answer = json("summary 'beta(0.0754, 0.5)' --transform '0.1*x - 0.214' --loss 'zero-one(0.00653)'");
    let best = &answer["posteriors"][0]["decisions"][0];
    assert_near(&best["estimate"], 0.00653 - 0.214, 1e-14);
    assert_near(&best["expected_loss"], 0.21711075959252923, 1e-12);
}

#[test]
fn a_median_below_the_doubles_costs_the_mean() {
    let answer =
        json("update binomial --successes 0 --trials 32 --prior 'beta(0.001, 0.001)' --loss absolute");
    assert_near(&answer["posteriors"][0]["decisions"][0]["expected_loss"], 0.001 / 32.002, 1e-13);
}

#[test]
fn simulated_logs_reach_beyond_the_doubles() {
    let answer = json("summary 'beta(0.00104, 2)' --transform 'log(x)' --simulate 20000");
    // The mean is ψ(a) − ψ(a + b), and its standard error is 7.
    let mean = answer["posteriors"][0]["mean"].as_f64().unwrap();
    assert!((mean + 962.537).abs() < 30.0, "{mean}");
}

#[test]
fn a_transform_that_rounds_values_together_keeps_their_order() {
    let answer =
        json("summary a='poisson(50)' b='normal(45, 5)' --transform 'invlogit(x)' --compare --prob 'a > b'");
    assert_near(&answer["comparison"][0]["p_best"], 0.7152627302321017, 1e-12);
    assert_near(&answer["probabilities"][0]["p"], 0.7152627302321017, 1e-12);
}

#[test]
fn a_pole_between_two_doubles_is_a_pole() {
    let answer = json("summary 'uniform(0, 1)' --transform '1/(100*x - 14)' --prob '>1'");
    assert!(answer["posteriors"][0]["mean"].is_null());
    assert_near(&answer["posteriors"][0]["probabilities"][0]["p"], 0.01, 1e-13);
}

#[test]
fn a_wide_forecast_is_the_same_by_quadrature() {
    let forecast = |prior: &str| {
        let data = "--successes 3 --trials 20 --predict 5000 --transform 'sqrt(x)' --prob '>50'";
        json(&format!("update binomial {data} --prior '{prior}'"))["posteriors"][0].take()
    };
    let (found, exact) = (forecast("density(x*(1 - x)^2, 0, 1)"), forecast("beta(2, 3)"));
    assert_eq!(found["intervals"][0]["hpd"], exact["intervals"][0]["hpd"]);
    assert_near(&found["mean"], exact["mean"].as_f64().unwrap(), 1e-11);
    assert_near(&found["probabilities"][0]["p"], exact["probabilities"][0]["p"].as_f64().unwrap(), 1e-13);
}
