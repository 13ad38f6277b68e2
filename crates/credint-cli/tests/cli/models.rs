//! Each model, prior and kind of regression, against its textbook formula.

use serde_json::Value;
use statrs::function::beta::ln_beta;

use crate::{Folder, assert_near, each, json};

#[track_caller]
fn assert_each_near(answer: &Value, key: &str, expected: &[f64]) {
    for (row, &expected) in expected.iter().enumerate() {
        assert_near(&answer["posteriors"][row][key], expected, 1e-10);
    }
}

#[test]
fn a_censored_time_adds_exposure_and_no_event() {
    let answer = json("update exponential --times 2,3,5 --events 1,1,0");
    assert_eq!(each(&answer, "distribution"), ["gamma(2, rate=10)"]);
}

#[test]
fn a_uniform_bound_is_pareto_above_the_largest_value() {
    assert_each_near(&json("update uniform --values 3,7,5"), "median", &[7.0 * 2f64.cbrt()]);
}

#[test]
fn a_known_variance_adds_precisions() {
    let answer = json("update normal --prior 'normal(0, var=0.1)' --n 20 --mean 0.805 --known-var 0.7");
    let of_data: f64 = 20.0 / 0.7;
    assert_each_near(&answer, "mean", &[0.805 * of_data / (10.0 + of_data)]);
    assert_each_near(&answer, "sd", &[(10.0 + of_data).powf(-0.5)]);
}

#[test]
fn an_unknown_sd_gives_the_t_interval() {
    const T_OF_9: f64 = 2.262_157_162_798_205;
    let answer = json("update normal --n 10 --mean 5 --sample-sd 2");
    assert_near(&answer["posteriors"][0]["intervals"][0]["eti"][1], 5.0 + T_OF_9 * 2.0 / 10f64.sqrt(), 1e-12);
}

#[test]
fn a_normal_inverse_gamma_prior_is_conjugate() {
    // The posterior has m = 1.6, k = 5, a = 4 and b = 6.1, so the mean's variance is b / (k (a − 1)).
    let answer = json("update normal --prior 'nig(0, 1, 2, 3)' --n 4 --mean 2 --sample-sd 1");
    assert_each_near(&answer, "mean", &[1.6]);
    assert_each_near(&answer, "sd", &[(6.1f64 / 15.0).sqrt()]);
}

#[test]
fn a_dirichlet_prior_adds_to_the_counts() {
    let answer = json("update categorical --counts 4,0,2 --prior 'dirichlet(1, 2, 3)'");
    assert_eq!(each(&answer, "distribution"), ["beta(5, 7)", "beta(2, 10)", "beta(5, 7)"]);
}

#[test]
fn an_empirical_prior_has_the_highest_marginal_likelihood() {
    let answer = json("update binomial --successes 2,9,25,14,40 --trials 60 --each-row --prior empirical");
    let prior = each(&answer, "prior").remove(0);
    let shapes = prior.trim_start_matches("beta(").trim_end_matches(')').split(", ");
    let [a, b] = *Vec::from_iter(shapes.map(|shape| shape.parse::<f64>().unwrap())) else {
        panic!("{prior}")
    };
    let evidence = |a: f64, b: f64| -> f64 {
        [2.0, 9.0, 25.0, 14.0, 40.0].map(|k| ln_beta(a + k, b + 60.0 - k) - ln_beta(a, b)).iter().sum()
    };
    for (times_a, times_b) in [(1.001, 1.0), (1.0, 1.001), (1.001, 1.001)] {
        assert!(evidence(a, b) > evidence(a * times_a, b * times_b).max(evidence(a / times_a, b / times_b)));
    }
    assert_each_near(&answer, "mean", &[(a + 2.0) / (a + b + 60.0)]);
}

#[test]
fn one_slope_is_shrunk_as_ridge_and_the_lasso_say() {
    // About their means, the sum of squares of x is 10 and its sum of products with y is 6.
    let folder = Folder::new();
    let file = folder.file("line.csv", "x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n");
    for (options, slope) in [
        ("", 0.6),
        ("--standardize", 0.6 * 2f64.sqrt()),
        ("--prior 'normal(0, 0.5)'", 6.0 / (10.0 + 4.0)),
        ("--prior 'laplace(0, 0.5)'", (6.0 - 2.0) / 10.0),
        ("--prior 'laplace(0, 0.1)'", 0.0),
    ] {
        let answer = json(&format!("regress 'y ~ x' --data {file} --known-sd 1 {options}"));
        assert_near(&answer["posteriors"][1]["mode"], slope, 1e-9);
    }
}

#[test]
fn a_factor_gives_differences_from_its_first_level() {
    let folder = Folder::new();
    let file = folder.file("doses.csv", "dose,y\n1,2\n1,4\n2,10\n2,12\n3,5\n3,9\n");
    assert_each_near(&json(&format!("regress 'y ~ factor(dose)' --data {file}")), "median", &[3.0, 8.0, 4.0]);
}

#[test]
fn a_prior_is_found_from_two_quantiles() {
    const Z: f64 = 1.959_963_984_540_054;
    let answer = json("prior normal --quantile 0.025=2 --quantile 0.975=8");
    assert_each_near(&answer, "mean", &[5.0]);
    assert_each_near(&answer, "sd", &[3.0 / Z]);
}

#[test]
fn intervals_cover_at_their_mass_when_the_truth_comes_from_the_prior() {
    for model in ["poisson --prior 'gamma(3, rate=2)'", "normal --prior 'normal(1, 2)' --known-sd 3"] {
        let answer = json(&format!("coverage {model} --n 7 --mass 0.9"));
        assert_near(&answer["coverage"][0]["eti"], 0.9, 1e-9);
        assert_near(&answer["coverage"][0]["hpd"], 0.9, 1e-9);
    }
}
