//! Questions across posteriors, and the dependence between them.

use crate::{Folder, assert_near, each, json, run};

#[test]
fn tiny_probabilities_keep_their_digits() {
    // The difference is normal(35, 5), and Φ(−7) is 1.2798e-12.
    let answer = json("summary A='normal(0, 3)' B='normal(35, 4)' --prob 'A > B' --derive 'gap = B - A'");
    assert_near(&answer["probabilities"][0]["p"], 1.279812543885835e-12, 1e-10);
    assert_eq!(each(&answer, "method"), ["exact", "exact", "quadrature"]);
}

#[test]
fn ties_between_counts_are_exact() {
    let answer = json(
        "summary A='binomial(1, 0.5)' B='binomial(1, 0.2)' --prob 'A > B' --prob 'A >= B' --prob 'A = B'",
    );
    (0..3).for_each(|i| assert_near(&answer["probabilities"][i]["p"], [0.4, 0.9, 0.5][i], 1e-14));
}

#[test]
fn a_derived_row_depends_on_its_source() {
    let answer = json(
        "summary p='beta(9, 5)' --derive 'odds = p/(1-p)' --prob 'odds > 2 and p < 0.5' --prob 'odds > p'",
    );
    assert_eq!(answer["probabilities"][0]["p"], 0.0);
    assert_near(&answer["probabilities"][1]["p"], 1.0, 1e-14);
}

#[test]
fn the_parts_of_a_joint_posterior_are_drawn_together() {
    let answer =
        json("update categorical --counts 12,7,3 --values a,b,c --derive 'all = a + b + c' --prob 'a > b'");
    assert!(answer["posteriors"][3]["sd"].as_f64().unwrap() < 1e-12);
    let exact = json("summary 'beta(12.5, 7.5)' --prob '>0.5'")["posteriors"][0]["probabilities"][0]["p"]
        .as_f64()
        .unwrap();
    let drawn = &answer["probabilities"][0];
    assert_near(&drawn["p"], exact, 4.0 * drawn["mcse"].as_f64().unwrap());
}

#[test]
fn a_probability_that_no_draw_reaches_is_a_bound() {
    let answer = json("summary 'normal(0, 1)' --simulate 1000 --prob '>10'");
    assert_eq!(answer["posteriors"][0]["probabilities"][0]["bound"], "upper");
    assert_near(&answer["posteriors"][0]["probabilities"][0]["p"], 0.003, 0.01);
}

#[test]
fn a_seed_fixes_the_answer() {
    let answer = |seed: u32| {
        run(&format!("summary a='beta(2, 3)' b='gamma(2)' c='t(4)' --derive 'd = a*b + c' --simulate 5000 --seed {seed}")).out
    };
    assert!(answer(1) == answer(1) && answer(1) != answer(2));
}

#[test]
fn a_regression_gives_the_intervals_of_least_squares() {
    // The slope is 1.94, and the residuals' squares add up to 0.082 on 2 degrees of freedom.
    let folder = Folder::new();
    let file = folder.file("line.csv", "y,x\n1.1,0\n2.9,1\n5.2,2\nNA,9\n6.8,3\n");
    let answer = json(&format!("regress 'y ~ x' --data {file} --predict 'x=1.5'"));
    assert_eq!(each(&answer, "name"), ["intercept", "x", "sd", "prediction"]);
    assert_near(
        &answer["posteriors"][1]["intervals"][0]["eti"][1],
        1.94 + 4.302652729749464 * (0.082f64 / 2.0 / 5.0).sqrt(),
        1e-12,
    );
    assert_near(&answer["posteriors"][3]["median"], 4.0, 1e-14);
    assert!(answer["warnings"][0].as_str().unwrap().contains("skipped 1 row"));
}
