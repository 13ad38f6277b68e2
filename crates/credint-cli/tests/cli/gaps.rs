//! A row or a question that has no answer costs only that answer.

use crate::{Folder, assert_near, assert_refused, each, json, run};

/// The second group has seen no event, so its posterior under 1/rate is improper.
const ONE_IMPROPER: &str = "update exponential --times 5,9,4 --events 2,0,3 --each-row";

#[test]
fn a_row_without_a_posterior_has_nulls_and_a_warning() {
    let answer = json(&format!("{ONE_IMPROPER} --prob '>0.1'"));
    assert_eq!(each(&answer, "mean"), ["0.4", "null", "0.75"]);
    assert!(answer["posteriors"][1]["probabilities"][0]["p"].is_null());
    let warning = answer["warnings"][0].as_str().unwrap();
    assert!(warning.starts_with("no answer for") && warning.contains("improper"), "{warning}");
    assert_eq!(run(&format!("{ONE_IMPROPER} --strict")).status, 3);
}

#[test]
fn every_format_keeps_the_other_rows() {
    for option in ["--format csv", "--format text", "--plot"] {
        let outcome = run(&format!("{ONE_IMPROPER} --loss squared --rope 0,1 {option}"));
        assert!(outcome.status == 0 && outcome.out.contains("0.75"), "{option}: {}", outcome.errors);
    }
}

#[test]
fn a_comparison_is_among_the_arms_that_have_a_posterior() {
    let answer = json(&format!("{ONE_IMPROPER} --compare"));
    // With rates 5 and 4, the first is higher if a beta(2, 3) is above 5/9.
    assert_near(&answer["comparison"][0]["p_best"], 1536.0 / 6561.0, 1e-12);
    assert!(answer["warnings"].to_string().contains("--compare leaves out"));
}

#[test]
fn an_infinite_loss_leaves_the_rows_other_answers() {
    let answer = json("summary a='cauchy(3, 1)' b='normal(2, 1)' --loss squared");
    assert_eq!(each(&answer, "median"), ["3.0", "2.0"]);
    assert!(answer["posteriors"][0]["decisions"][0]["estimate"].is_null());
    assert_near(&answer["posteriors"][1]["decisions"][0]["estimate"], 2.0, 1e-14);
}

#[test]
fn the_only_row_still_fails_the_run() {
    assert_refused("summary 'cauchy(3, 1)' --loss squared", "infinite");
}

#[test]
fn an_event_without_an_answer_leaves_the_table() {
    let answer = json("summary a='poisson(3)' b='poisson(4)' --prob 'a/b > 1' --prob 'a > 0 and b > 0'");
    assert!(answer["probabilities"][0]["p"].is_null() && answer["probabilities"][1]["p"].is_f64());
    assert!(answer["warnings"].to_string().contains("the divisor can be zero"));
}

#[test]
fn answers_are_found_after_thousands_of_rows_that_have_none() {
    let lone: String = (0..5000).map(|group| format!("{group},1\n")).collect();
    let folder = Folder::new();
    let file = folder.file("late.csv", format!("group,y\n{lone}last,1\nlast,2\nlast,6\n"));
    let outcome = run(&format!("update normal --data {file} --values y --by group"));
    let row = outcome.out.lines().find(|line| line.starts_with("last.mean"));
    assert!(row.is_some_and(|row| row.contains("3.000")), "{}", outcome.errors);
}
