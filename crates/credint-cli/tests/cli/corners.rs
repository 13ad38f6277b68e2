//! Features used together, and data at an edge, against values that were worked independently.
//!
//! Each line of `files/corners.jsonl` is a case: its arguments and files, why it is there, and what must come out.

use serde_json::Value;

use crate::{Folder, Outcome, fixture, run_words};

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Follows keys and positions. In a list, a name picks the entry that has it.
fn look_up<'a>(answer: &'a Value, path: &[Value]) -> &'a Value {
    path.iter().fold(answer, |part, step| match (part, step) {
        (Value::Array(rows), Value::String(_)) => {
            rows.iter().find(|row| row["name"] == *step).unwrap_or(&Value::Null)
        }
        (_, Value::String(key)) => &part[key],
        _ => &part[step.as_u64().unwrap() as usize],
    })
}

fn is_near(found: &Value, expected: &Value, tolerance: f64) -> bool {
    match (found, expected) {
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| is_near(a, b, tolerance))
        }
        _ => match found.as_f64().zip(expected.as_f64()) {
            Some((a, b)) => (a - b).abs() <= tolerance.max(4.0 * f64::EPSILON * b.abs()),
            None => found == expected,
        },
    }
}

fn meets(found: &Value, want: &Value) -> bool {
    want.as_object().unwrap().iter().all(|(key, expected)| match key.as_str() {
        "at" | "within" => true,
        "is" => is_near(found, expected, want["within"].as_f64().unwrap_or(0.0)),
        "among" => items(expected).contains(found),
        "length" => items(found).len() == *expected,
        "absent" => found.is_null(),
        _ => panic!("`{key}` is no kind of check"),
    })
}

/// The first way in which an outcome falls short. A key of `choice` overrides that of the case.
fn fault(case: &Value, choice: &Value, outcome: &Outcome) -> Option<String> {
    let field = |key: &str| choice.get(key).unwrap_or(&case[key]);
    let is_said = |words: &Value| outcome.errors.contains(words.as_str().unwrap());
    if u64::from(outcome.status) != field("exit").as_u64().unwrap_or(0)
        || !items(field("says")).iter().all(is_said)
    {
        return Some(format!("exit status {}: {}", outcome.status, outcome.errors));
    } else if outcome.status != 0 {
        return None;
    }
    let answer: Value = serde_json::from_str(&outcome.out).unwrap();
    if field("warns").as_bool() == Some(items(&answer["warnings"]).is_empty()) {
        return Some(format!("the warnings are {}", answer["warnings"]));
    }
    items(field("expect")).iter().find_map(|want| {
        let found = look_up(&answer, items(&want["at"]));
        (!meets(found, want)).then(|| format!("{found} does not meet {want}"))
    })
}

fn run_case(case: &Value) -> Outcome {
    let folder = Folder::new();
    let word = |argument: &Value| {
        let word = argument.as_str().unwrap();
        let path = case["files"][word].as_str().map(|content| folder.file(word, content));
        path.map_or(word.to_string(), |quoted| quoted.trim_matches('\'').to_string())
    };
    run_words(items(&case["args"]).iter().map(word).chain(["--format=json".into()]))
}

#[test]
fn every_corner_is_right() {
    let cases = String::from_utf8(fixture("corners.jsonl")).unwrap();
    let mut faults = Vec::new();
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let outcome = run_case(&case);
        // Some cases have several right outcomes.
        let choices = case.get("any").map_or(&[Value::Null][..], items);
        let each: Option<Vec<String>> = choices.iter().map(|choice| fault(&case, choice, &outcome)).collect();
        faults.extend(each.map(|each| format!("{}, where {}: {}", case["id"], case["why"], each[0])));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
