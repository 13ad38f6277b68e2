//! Runs that `--within` or several priors split into parts.

use serde_json::{Value, json as object};

use crate::{Folder, assert_near, assert_refused, each, json};

const HEADER: &str = "channel,arm,bought,visits\n";
const WEB: &str = "Web,A,41,528\nWeb,B,62,643\nWeb,C,30,310\n";
const SHOP: &str = "Shop,A,47,385\nShop,B,20,408\nShop,C,88,402\n";

fn test(rows: &str, options: &str) -> Value {
    let folder = Folder::new();
    let file = folder.file("test.csv", [HEADER, rows].concat());
    json(&format!("update binomial --data {file} --successes bought --trials visits {options}"))
}

fn of_all(answer: &Value, list: &str, key: &str) -> Vec<Value> {
    answer[list].as_array().unwrap().iter().map(|entry| entry[key].clone()).collect()
}

#[test]
fn each_part_is_answered_as_if_it_were_alone() {
    let options = "--by arm --compare --baseline B --derive 'odds = C/(1 - C)' --prob 'C > A'";
    let both = test(&[WEB, SHOP].concat(), &format!("{options} --within channel"));
    let alone = [WEB, SHOP].map(|rows| test(rows, options));
    for (list, key) in [("posteriors", "intervals"), ("comparison", "p_best"), ("probabilities", "p")] {
        let expected = alone.each_ref().map(|answer| of_all(answer, list, key)).concat();
        assert_eq!(of_all(&both, list, key), expected, "{list}");
    }
    let names = ["A", "B", "C", "A-B", "A/B-1", "C-B", "C/B-1", "odds"];
    let in_part = |part: &str| names.map(|name| format!("{name} ({part})"));
    assert_eq!(each(&both, "name"), [in_part("Web"), in_part("Shop")].concat());
    assert_eq!(both["probabilities"][1]["within"], object!({"channel": "Shop"}));
}

#[test]
fn groups_are_pooled_only_inside_their_part() {
    for prior in ["empirical", "hierarchical"] {
        let both = test(&[WEB, SHOP].concat(), &format!("--by arm --within channel --prior {prior}"));
        let alone = [WEB, SHOP].map(|rows| each(&test(rows, &format!("--by arm --prior {prior}")), "mean"));
        assert_eq!(each(&both, "mean"), alone.concat(), "{prior}");
    }
}

#[test]
fn an_arm_never_competes_with_itself_under_another_prior() {
    // Under a flat prior these are beta(1, 2) and beta(2, 1), and the second is higher with probability 5/6.
    let answer = test("Web,A,0,1\nWeb,B,1,1\n", "--by arm --prior flat --prior jeffreys --compare");
    assert_eq!(
        of_all(&answer, "comparison", "name"),
        ["A (flat)", "B (flat)", "A (jeffreys)", "B (jeffreys)"]
    );
    assert_near(&answer["comparison"][1]["p_best"], 5.0 / 6.0, 1e-10);
    assert_near(&answer["comparison"][3]["p_best"], 0.5 + 4.0 / std::f64::consts::PI.powi(2), 1e-10);
}

#[test]
fn a_lone_posterior_is_named_by_its_part() {
    let rows = [WEB, SHOP].concat();
    assert_eq!(each(&test(&rows, "--within channel"), "name"), ["Web", "Shop"]);
    let names = each(&test(&rows, "--by arm --within channel --prior flat --prior jeffreys"), "name");
    assert_eq!(names.len(), 12);
    assert!(names.contains(&"B (Web, flat)".into()), "{names:?}");
}

#[test]
fn a_part_that_lacks_an_arm_does_not_cost_the_others() {
    let answer = test(&[WEB, "Shop,A,47,385\n"].concat(), "--by arm --within channel --prob 'B > A'");
    let probabilities = of_all(&answer, "probabilities", "p");
    assert!(probabilities[0].is_f64() && probabilities[1].is_null(), "{probabilities:?}");
    assert!(answer["warnings"][0].as_str().unwrap().contains("Shop"));
}

#[test]
fn a_column_cannot_both_split_and_group() {
    let folder = Folder::new();
    let file = folder.file("test.csv", [HEADER, WEB].concat());
    let line =
        format!("update binomial --data {file} --successes bought --trials visits --by arm --within arm");
    assert_refused(&line, "both --by and --within");
}

#[test]
fn a_part_has_only_its_own_categories_unless_the_prior_lists_them_all() {
    let folder = Folder::new();
    let file =
        folder.file("votes.csv", "land,party,votes\nUK,a,12\nUK,b,8\nDE,c,1\nDE,a,2\nDE,d,3\nVA,e,9\n");
    let line = format!("update categorical --data {file} --values party --counts votes --within land");
    let answer = json(&line);
    assert_eq!(each(&answer, "name"), ["a (UK)", "b (UK)", "c (DE)", "a (DE)", "d (DE)", "e (VA)"]);
    let shares = each(&answer, "distribution");
    assert_eq!([&shares[0], &shares[3], &shares[5]], ["beta(12.5, 8.5)", "beta(2.5, 5)", "null"]);
    let answer = json(&format!("{line} --prior 'dirichlet(1, 1, 1, 1, 1)'"));
    assert_eq!(each(&answer, "distribution")[0], "beta(13, 12)");
}

#[test]
fn a_part_with_another_baseline_is_warned_of() {
    let answer =
        test(&[WEB, "Shop,B,20,408\nShop,C,88,402\n"].concat(), "--by arm --within channel --compare");
    assert!(each(&answer, "name").contains(&"C-B (Shop)".into()));
    assert!(answer["warnings"][0].as_str().unwrap().contains("in Shop, so another is the baseline"));
}

#[test]
fn many_parts_share_the_draws_that_memory_holds() {
    let rows: String =
        (0..200).map(|part| format!("{part},A,5,10\n{part},B,5,10\n{part},C,5,10\n")).collect();
    let answer = test(&rows, "--by arm --within channel --prob 'A + B > 2*C'");
    let last = &answer["probabilities"][199];
    assert_near(&last["p"], 0.5, 8.0 * last["mcse"].as_f64().unwrap());
}

#[test]
fn x_is_each_row_of_a_split_run() {
    let answer =
        json("update binomial --successes 1 --trials 1 --prior flat --prior jeffreys --prob 'x > 0.5'");
    assert_near(&answer["posteriors"][0]["probabilities"][0]["p"], 0.75, 1e-12);
}

#[test]
fn a_prior_without_a_bayes_factor_keeps_its_row() {
    let answer =
        json("update poisson --counts 3 --prior jeffreys --prior 'gamma(2, rate=1)' --bayes-factor 1");
    assert_near(&answer["posteriors"][0]["mean"], 3.5, 1e-12);
    assert!(answer["posteriors"][0]["bayes_factor"].is_null() && answer["warnings"][0].is_string());
}
