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
fn a_remote_pole_is_not_the_mode() {
    // The density of exp(X) is f(x)·e^−x, which peaks where 31·u / (0.3 + u²) = −1 for u = x − 1.
    let answer = json("summary 't(30, 1, 0.1)' --transform 'exp(x)'");
    let u = (959.8f64.sqrt() - 31.0) / 2.0;
    assert_near(&answer["posteriors"][0]["mode"], (1.0 + u).exp(), 1e-9);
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
    assert_near(&answer["posteriors"][0]["probabilities"][0]["p"], 0.01, 1e-13);
    let answer =
        json("summary a='binomial(62, 0.188)' b='beta(27.5, 1.23)' --derive 'd = (100*a - 14)/(100*b - 14)'");
    let ratio = &answer["posteriors"][2];
    assert!(
        ratio["method"] == "quadrature" && ratio["mean"].is_null() && ratio["median"].is_f64(),
        "{ratio}"
    );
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

#[test]
fn a_function_of_a_count_ties_as_on_paper() {
    let above_three = 1.0 - 13.0 * (-3f64).exp();
    let indicator = json("summary 'poisson(3)' --transform 'x*0.1 > 0.3'");
    assert_near(&indicator["posteriors"][0]["mean"], above_three, 1e-13);
    let shifted = json("summary 'poisson(3)' --transform '(x + 1000.1) - 1000' --prob '>3.1'");
    assert_near(&shifted["posteriors"][0]["probabilities"][0]["p"], above_three, 1e-13);
    let simulated = json("summary 'binomial(10, 0.3)' --transform x/10 --simulate 20000");
    assert_eq!(simulated["posteriors"][0]["mode"], 0.3);
}

#[test]
fn a_pole_of_several_arguments_counts_its_dimensions() {
    let normals = "summary a='normal(0, 1)' b='normal(0, 1)' c='normal(0, 1)'";
    let derived =
        |expression: &str| json(&format!("{normals} --derive 'r = {expression}'"))["posteriors"][3].take();
    assert_near(&derived("1/sqrt(a^2 + b^2)")["mean"], std::f64::consts::FRAC_PI_2.sqrt(), 1e-9);
    let inverse_chi_squared = derived("1/(a^2 + b^2 + c^2)");
    assert_near(&inverse_chi_squared["mean"], 1.0, 0.2);
    assert_eq!(inverse_chi_squared["sd"], "inf");
    assert_eq!(derived("exp(a*b)")["mean"], "inf");
}

#[test]
fn the_lift_over_an_empty_pooled_group_has_no_finite_mean() {
    let table = "--successes 0,3,5,2,9,4 --trials 100,120,150,90,200,130 --each-row --prior hierarchical";
    let answer = json(&format!("update binomial {table} --derive 'r = `2`/`1`' --derive 's = 1/`1`'"));
    assert_eq!(crate::each(&answer, "mean")[6..], ["inf", "inf"]);
}

#[test]
fn simulated_draws_split_at_a_shallow_valley() {
    let answer = json("summary 'beta(0.5, 0.5)' --simulate 200000");
    assert_eq!(answer["posteriors"][0]["intervals"][0]["hpd"].as_array().unwrap().len(), 2);
}

#[test]
fn angles_keep_their_arcs_among_other_events_and_in_degrees() {
    // Evenly from 2.905 to 3.395, which wraps at π.
    let angles = (0..50).map(|i| credint::core::draws::shorter_way(2.905 + 0.01 * f64::from(i * 7 % 50)));
    let lines: Vec<String> = angles.map(|angle| format!("{angle},0.5")).collect();
    let folder = crate::Folder::new();
    let file = folder.file("angles.csv", format!("th,e\n{}\n", lines.join("\n")));
    let events = "--prob 'e < 1 and th > 3 and th < 3.3' --prob 'th > 3 and th < -3' --prob 'deg > -180'";
    let answer = json(&format!("draws {file} --circular th --derive 'deg = th*180/pi' {events}"));
    for (i, share) in [0.6, 0.56, 0.52].into_iter().enumerate() {
        assert_near(&answer["probabilities"][i]["p"], share, 1e-12);
    }
}

#[test]
fn an_empty_arm_under_a_vague_prior_has_a_difference() {
    let arms = "--successes 0,4 --trials 50,120 --prior 'beta(0.001, 0.001)' --each-row";
    let answer = json(&format!("update binomial {arms} --derive 'd = `2` - `1`'"));
    assert_near(&answer["posteriors"][2]["median"], 0.03077, 1e-3);
}

#[test]
fn a_lopsided_quadratic_loss_moves_off_the_mean() {
    // For a standard Laplace, the balance at a > 0 is (under − over)·e^−a / 2 = over·a.
    let under = 1.0 + 2.0 * std::f64::consts::E;
    let answer = json(&format!("summary 'laplace(0, 1)' --loss 'quadratic(under={under}, over=1)'"));
    assert_near(&answer["posteriors"][0]["decisions"][0]["estimate"], 1.0, 1e-12);
}

#[test]
fn a_share_of_pooled_groups_has_a_finite_sd() {
    let answer = json(
        "update poisson --counts 0,0,1,1 --exposure 10,7,17,14 --each-row --prior hierarchical \
         --derive 'share = `1`/(`1` + 2.2*`3`)'",
    );
    // Nothing between 0 and 1 has an sd above a half.
    assert!(answer["posteriors"][4]["sd"].as_f64().is_some_and(|sd| 0.0 < sd && sd < 0.5));
}
