//! Running the real command, in this process.

use serde_json::Value;

use crate::Result;

pub fn words(line: &str) -> Result<Vec<String>> {
    shlex::split(line).ok_or_else(|| format!("a quote is not closed in: {line}").into())
}

/// The exit status, and what a terminal would show. The first word is the program's name.
pub fn shown(words: &[String]) -> Result<(u8, String)> {
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let status = credint_cli::run(words, &mut out, &mut errors);
    Ok((status, String::from_utf8([out, errors].concat())?))
}

/// The JSON answer to these arguments.
pub fn json(arguments: &str) -> Result<Value> {
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    match credint_cli::run(words(&format!("credint {arguments} --format json"))?, &mut out, &mut errors) {
        0 => Ok(serde_json::from_slice(&out)?),
        _ => Err(format!("credint {arguments}: {}", String::from_utf8_lossy(&errors)).into()),
    }
}

/// Every number in a value, in order. Null is NaN.
pub fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        Value::String(text) => vec![text.parse().unwrap_or(f64::NAN)],
        other => vec![other.as_f64().unwrap_or(f64::NAN)],
    }
}
