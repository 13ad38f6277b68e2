//! The command's errors against references worked in 256-bit arithmetic.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::command::{json, numbers};
use crate::{Result, markdown};

const SUITES: [&str; 6] = ["intervals", "regions", "discrete", "transforms", "compare", "losses"];
/// Below this, an error depends on the system's maths library.
const FLOOR: f64 = 1e-14;

/// The distance beyond what rounding to a double explains, as a share of `scale`.
fn error(found: f64, expected: f64, scale: f64) -> f64 {
    match (found - expected).abs() - 4.0 * f64::EPSILON * expected.abs() - f64::MIN_POSITIVE {
        _ if found == expected => 0.0,
        excess if excess <= 0.0 => 0.0,
        excess if excess > 0.0 => excess / scale,
        _ => f64::INFINITY,
    }
}

fn relative(found: &Value, expected: &Value) -> f64 {
    error(numbers(found)[0], numbers(expected)[0], numbers(expected)[0].abs())
}

/// The worst end of some intervals, against its own interval's width.
fn worst_end(found: &[f64], expected: &Value) -> f64 {
    let expected = numbers(expected);
    let of_end = |i: usize| error(found[i], expected[i], expected[i | 1] - expected[i & !1]);
    if found.len() == expected.len() {
        (0..found.len()).map(of_end).fold(0.0, f64::max)
    } else {
        f64::INFINITY
    }
}

/// A case's row in the table, and its worst error.
fn measure(suite: &str, case: &Value) -> Result<([String; 2], f64)> {
    let text = |key: &str| case[key].as_str().unwrap_or_default();
    let (dist, mass, kind) = (text("dist"), &case["mass"], text("kind").replace('-', " "));
    let first =
        |answer: &Value, row: usize, key: &str| numbers(&answer["posteriors"][row]["intervals"][0][key]);
    let (subject, errors) = match suite {
        "losses" => {
            let answer = json(&format!("summary '{dist}' --loss '{}'", text("loss")))?;
            let best = &answer["posteriors"][0]["decisions"][0];
            let estimate = error(
                numbers(&best["estimate"])[0],
                numbers(&case["estimate"])[0],
                numbers(&answer["posteriors"][0]["sd"])[0],
            );
            ("loss", vec![estimate, relative(&best["expected_loss"], &case["expected_loss"])])
        }
        "compare" => {
            let answer = json(&format!("summary 'A={}' 'B={}' --compare", text("a"), text("b")))?;
            let arms = &answer["comparison"];
            let pairs = [
                (&arms[1]["p_best"], "p_b_greater"),
                (&arms[0]["expected_loss"], "loss_a"),
                (&arms[1]["expected_loss"], "loss_b"),
            ];
            ("comparison", pairs.map(|(found, key)| relative(found, &case[key])).into())
        }
        _ => {
            let transform = case.get("transform").map_or(String::new(), |text| format!("--transform {text}"));
            let answer = json(&format!("summary '{dist}' --mass {mass} {transform}"))?;
            let subject = match suite {
                "intervals" => dist.split('(').next().unwrap_or(dist),
                "regions" => "mixture or truncation",
                "discrete" => "count",
                _ => "transform",
            };
            (subject, ["eti", "hpd"].map(|key| worst_end(&first(&answer, 0, key), &case[key])).into())
        }
    };
    Ok(([subject.into(), kind], errors.into_iter().fold(0.0, f64::max)))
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
