//! Options that no other page of tests is about, and that every flag has a test.

use std::collections::BTreeSet;
use std::f64::consts::GOLDEN_RATIO;
use std::fmt::Write;

use crate::{Folder, assert_near, assert_refused, each, fixture, json, run};

#[test]
fn every_flag_has_a_test() {
    let pages = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli")).unwrap();
    // The fuzzer names flags, but knows no right answers.
    let pages = pages.map(|page| page.unwrap().path()).filter(|page| !page.ends_with("fuzz.rs"));
    let tests: String = pages.filter_map(|page| std::fs::read_to_string(page).ok()).collect();
    let commands = ["summary", "update", "draws", "regress", "prior", "coverage"];
    let help = commands.map(|command| run(&format!("{command} --help")).out).concat();
    assert!(flags(&help).len() > 40);
    assert_eq!(&flags(&help) - &flags(&tests), BTreeSet::new());
}

fn flags(text: &str) -> BTreeSet<&str> {
    text.split(|c: char| !c.is_ascii_lowercase() && c != '-').filter(|word| word.starts_with("--")).collect()
}

#[test]
fn the_lowest_can_be_best_and_any_arm_the_baseline() {
    // The difference is normal(1, 5), and Φ(0.2) is 0.57926.
    let answer = json("summary A='normal(0, 3)' B='normal(1, 4)' --compare --lower-is-better --baseline B");
    assert_eq!(each(&answer, "name"), ["A", "B", "A-B"]);
    assert_near(&answer["comparison"][0]["p_best"], 0.579_259_709_439_103, 1e-10);
    assert_near(&answer["posteriors"][2]["mean"], -1.0, 1e-10);
}

#[test]
fn rows_take_their_labels_in_the_stated_encoding() {
    let folder = Folder::new();
    let file = folder.file("koi8.csv", b"store,sold\n\xe1,3\n\xe2,5\n");
    let line =
        format!("update poisson --data {file} --counts sold --each-row --label store --encoding koi8-r");
    assert_eq!(each(&json(&line), "name"), ["\u{410}", "\u{411}"]);
}

#[test]
fn a_sheet_is_chosen_by_number_and_refused_by_name() {
    let folder = Folder::new();
    let file = folder.file("stores.xlsx", fixture("stores.xlsx"));
    let line = format!("update poisson --data {file} --counts sales");
    assert_eq!(json(&format!("{line} --sheet 2")), json(&line));
    assert_refused(&format!("{line} --sheet nowhere"), "nowhere");
}

#[test]
fn weights_and_their_logs_weigh_alike() {
    let folder = Folder::new();
    let mut text = String::from("a,b,w,ln_w\n");
    for weight in (1..=100).map(f64::from) {
        writeln!(text, "{weight},0,{weight},{}", weight.ln() - 900.0).unwrap();
    }
    let file = folder.file("weighted.csv", text);
    for weights in ["--weights w", "--log-weights ln_w"] {
        let answer = json(&format!("draws {file} --vars a {weights}"));
        assert_eq!(each(&answer, "name"), ["a"]);
        // The sum of the first n squares over the sum of the first n numbers is (2n + 1)/3.
        assert_near(&answer["posteriors"][0]["mean"], 67.0, 1e-10);
    }
}

#[test]
fn the_rule_for_the_hpd_of_draws_says_whether_it_may_split() {
    let draws =
        (0..4000).map(|i| format!("{}\n", 10.0 * f64::from(i % 2) + (f64::from(i) * GOLDEN_RATIO).fract()));
    let folder = Folder::new();
    let file = folder.file("two.csv", String::from("x\n") + &draws.collect::<String>());
    for (rule, pieces) in [("interval", 1), ("auto", 2), ("region", 2)] {
        let answer = json(&format!("draws {file} --hpd {rule}"));
        assert_eq!(
            answer["posteriors"][0]["intervals"][0]["hpd"].as_array().unwrap().len(),
            pieces,
            "{rule}"
        );
    }
}

#[test]
fn completions_know_the_flags() {
    let script = run("completions bash");
    assert!(script.status == 0 && script.out.contains("--within"));
}
