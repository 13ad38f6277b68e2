//! Names that repeat, clash, or look like something else.

use crate::{Folder, assert_near, assert_refused, each, json, run};

#[test]
fn rows_with_one_label_keep_their_own_standings() {
    let folder = Folder::new();
    let file = folder.file("arms.csv", "arm,k\nA,0\nA,1\n");
    let line =
        format!("update binomial --data {file} --successes k --each-row --label arm --prior flat --compare");
    let csv = run(&format!("{line} --format csv")).out;
    let column = csv.split(',').position(|name| name == "p_best").unwrap();
    for (row, expected) in csv.lines().skip(1).zip([1.0 / 6.0, 5.0 / 6.0]) {
        assert_near(&row.split(',').nth(column).unwrap().parse().unwrap(), expected, 1e-10);
    }
}

#[test]
fn a_difference_is_not_taken_for_a_column_that_is_spelled_like_it() {
    let folder = Folder::new();
    let file = folder.file("pairs.csv", "after,before,after_before,sale price\n5,1,100,2\n9,3,300,4\n");
    let line = format!("update normal --known-sd 1 --data {file} --values");
    assert_refused(&format!("{line} after-before"), "could be the column `after_before`");
    for (values, mean) in [("'after - before'", 5.0), ("after_before", 200.0), ("sale-price", 3.0)] {
        assert_near(&json(&format!("{line} {values}"))["posteriors"][0]["mean"], mean, 1e-12);
    }
}

#[test]
fn a_predictor_keeps_its_name_from_the_rows_of_the_fit() {
    let folder = Folder::new();
    let file = folder.file("line.csv", "sd,y\n1,2\n2,4\n3,5\n4,4\n5,5\n");
    assert_eq!(each(&json(&format!("regress 'y ~ sd' --data {file}")), "name"), ["intercept", "sd", "(sd)"]);
}

#[test]
fn a_level_may_hold_a_comma() {
    let folder = Folder::new();
    let file = folder.file("levels.csv", "g,y\n\"a,b\",2\n\"a,b\",4\nc,10\nc,12\n");
    let answer = json(&format!("regress 'y ~ g' --data {file} --predict \"g='a,b'\""));
    assert_near(&answer["posteriors"][3]["median"], 3.0, 1e-10);
}

#[test]
fn a_column_called_prior_is_told_from_the_prior() {
    let folder = Folder::new();
    let file = folder.file("odd.csv", "prior,arm,k\nu,A,0\nu,B,1\n");
    let line = format!("update binomial --data {file} --successes k --by arm --within prior --compare");
    let answer = json(&format!("{line} --prior flat --prior jeffreys"));
    assert_eq!(answer["comparison"][0]["within"], serde_json::json!({"prior": "u", "(prior)": "flat"}));
}

#[test]
fn a_label_cannot_move_its_rows_to_another_part() {
    let folder = Folder::new();
    let file = folder.file("odd.csv", "part,arm,k\nx,A,0\nx\u{1f}y,A,1\n");
    assert_refused(
        &format!("update binomial --data {file} --successes k --by arm --within part"),
        "unit separator",
    );
}
