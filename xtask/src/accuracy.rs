//! The command's errors against references worked in 256-bit arithmetic.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::command::{json, numbers};
use crate::{Result, markdown};

const SUITES: [&str; 6] = ["intervals", "regions", "discrete", "transforms", "compare", "losses"];
/// Below this, an error depends on the system's maths library.
const FLOOR: f64 = 1e-14;

/// The keys of a case that put its question. Every other key holds a value to compare.
const QUESTION_KEYS: [&str; 7] = ["kind", "dist", "a", "b", "mass", "transform", "loss"];

/// The distance beyond what rounding to a double explains, as a share of `scale`. NaN stands for no value.
fn error(found: f64, expected: f64, scale: f64) -> f64 {
    if found == expected || (found.is_nan() && expected.is_nan()) {
        return 0.0;
    }
    let rounding = 4.0 * f64::EPSILON * expected.abs() + f64::MIN_POSITIVE;
    let excess = (found - expected).abs() - rounding;
    if excess.is_nan() { f64::INFINITY } else { excess.max(0.0) / scale }
}

/// The worst end of some intervals, against its own interval's width.
fn worst_end(found: &[f64], expected: &[f64]) -> f64 {
    if found.len() != expected.len() {
        return f64::INFINITY;
    }
    let of_end = |i: usize| error(found[i], expected[i], expected[i | 1] - expected[i & !1]);
    (0..found.len()).map(of_end).fold(0.0, f64::max)
}

/// The error of the answer to one `key` of a case.
fn error_at(key: &str, expected: &Value, answer: &Value) -> Result<f64> {
    let (rows, arms) = (&answer["posteriors"], &answer["comparison"]);
    let (first, interval, best) = (&rows[0], &rows[0]["intervals"][0], &rows[0]["decisions"][0]);
    let equal_tailed = |row: usize| numbers(&rows[row]["intervals"][0]["eti"]);
    let width = equal_tailed(0)[1] - equal_tailed(0)[0];
    let wanted = numbers(expected);
    let against = |found: &Value, scale: f64| error(numbers(found)[0], wanted[0], scale);
    let size = wanted[0].abs();
    Ok(match key {
        "eti" | "hpd" => worst_end(&numbers(&interval[key]), &wanted),
        "hpd_mass" => against(&interval[key], size),
        "median" => against(&first[key], width),
        "mean" => against(&first[key], size.max(width)),
        "sd" => against(&first[key], size),
        "estimate" => against(&best[key], numbers(&first["sd"])[0]),
        "expected_loss" => against(&best[key], size),
        "p_b_greater" => against(&arms[1]["p_best"], size),
        "loss_a" => against(&arms[0]["expected_loss"], size),
        "loss_b" => against(&arms[1]["expected_loss"], size),
        "diff_eti" => worst_end(&equal_tailed(2), &wanted),
        // Arms that can be negative have no ratio, and then no row for their lift.
        "ratio_eti" if expected.is_null() => error(equal_tailed(3)[0], f64::NAN, 1.0),
        "ratio_eti" => worst_end(&equal_tailed(3), &[wanted[0] - 1.0, wanted[1] - 1.0]),
        _ => return Err(format!("nothing compares the references' `{key}`").into()),
    })
}

/// The command's arguments for a case.
fn arguments(case: &Value) -> String {
    let argument = |key: &str| {
        let value = case.get(key)?;
        Some(match key {
            "dist" => value.to_string(),
            "a" => format!("A={value}"),
            "b" => format!("B={value} --compare"),
            "kind" => return None,
            _ => format!("--{key} {value}"),
        })
    };
    format!("summary {}", QUESTION_KEYS.into_iter().filter_map(argument).collect::<Vec<_>>().join(" "))
}

/// A case's row in the table, and its worst error.
fn measure(suite: &str, case: &Value) -> Result<([String; 2], f64)> {
    let text = |key: &str| case[key].as_str().unwrap_or_default();
    let subject = match suite {
        "intervals" => text("dist").split('(').next().unwrap_or_default(),
        "regions" => "mixture or truncation",
        "discrete" => "count",
        "losses" => "loss",
        "compare" => "comparison",
        _ => "transform",
    };
    let answer = json(&arguments(case))?;
    let mut worst: f64 = 0.0;
    for (key, expected) in case.as_object().into_iter().flatten() {
        if !QUESTION_KEYS.contains(&key.as_str()) {
            worst = worst.max(error_at(key, expected, &answer)?);
        }
    }
    Ok(([subject.into(), text("kind").replace('-', " ")], worst))
}

/// For each subject and regime, the number of cases and the worst error.
fn worst_errors() -> Result<BTreeMap<[String; 2], (usize, f64)>> {
    let mut rows = BTreeMap::<_, (usize, f64)>::new();
    for suite in SUITES {
        for line in
            std::fs::read_to_string(format!("{}/references/{suite}.jsonl", env!("CARGO_MANIFEST_DIR")))?
                .lines()
        {
            let (key, error) = measure(suite, &serde_json::from_str(line)?)?;
            let row = rows.entry(key).or_default();
            *row = (row.0 + 1, row.1.max(error));
        }
    }
    Ok(rows)
}

/// Regimes with the same bound share a row.
pub fn table() -> Result<String> {
    let mut rows = BTreeMap::<(String, i32), (Vec<String>, usize)>::new();
    for ([subject, regime], (cases, error)) in worst_errors()? {
        let row = rows.entry((subject, (error.max(FLOOR).log10() - 1e-9).ceil() as i32)).or_default();
        row.0.push(regime);
        row.1 += cases;
    }
    let cells = |((subject, power), (regimes, cases)): ((String, i32), (Vec<String>, usize))| {
        vec![subject, regimes.join(", "), cases.to_string(), format!("1e{power}")]
    };
    Ok(markdown::table(
        &["Family or question", "Regimes", "Cases", "Worst error is below"],
        rows.into_iter().map(cells),
    ))
}

#[test]
fn every_reference_is_met_to_nine_digits() {
    let rows = worst_errors().unwrap();
    assert!(rows.values().map(|row| row.0).sum::<usize>() > 600);
    assert!(rows.values().all(|row| row.1 < 1e-9), "{rows:#?}");
}
