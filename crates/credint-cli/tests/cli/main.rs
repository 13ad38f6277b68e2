//! The command, as a user runs it.

mod corners;
mod draws;
mod edges;
mod files;
mod formulas;
mod fuzz;
mod gaps;
mod grammar;
mod models;
mod names;
mod options;
mod parts;
mod process;
mod questions;
mod reading;
mod samplers;
mod streams;
mod text;
mod typed;

use std::path::Path;

use serde_json::Value;

struct Outcome {
    status: u8,
    out: String,
    errors: String,
}

fn run_words(words: impl IntoIterator<Item = String>) -> Outcome {
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    let status = credint_cli::run(["credint".into()].into_iter().chain(words), &mut out, &mut errors);
    Outcome { status, out: String::from_utf8(out).unwrap(), errors: String::from_utf8(errors).unwrap() }
}

fn run(line: &str) -> Outcome {
    run_words(shlex::split(line).unwrap())
}

#[track_caller]
fn json(line: &str) -> Value {
    let outcome = run(&format!("{line} --format json"));
    assert_eq!(outcome.status, 0, "{line}: {}", outcome.errors);
    serde_json::from_str(&outcome.out).unwrap()
}

#[track_caller]
fn assert_refused(line: &str, cause: &str) {
    let outcome = run(line);
    assert!(
        outcome.status == 2 && outcome.errors.contains(cause) && outcome.out.is_empty(),
        "{line}: {}",
        outcome.errors
    );
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(
        found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance * expected.abs()),
        "{found}, not {expected}"
    );
}

/// One key of every posterior, as text.
fn each(answer: &Value, key: &str) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    answer["posteriors"].as_array().unwrap().iter().map(|posterior| text(&posterior[key])).collect()
}

/// A folder for a test's files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// Writes a file, and returns its path quoted for a command line.
    fn file(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        std::fs::write(self.0.path().join(name), content).unwrap();
        format!("'{}'", self.0.path().join(name).display())
    }
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name)).unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    std::io::copy(&mut flate2::read::GzEncoder::new(bytes, Default::default()), &mut packed).unwrap();
    packed
}
