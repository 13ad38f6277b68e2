//! Random requests that compose a source, a transform, derived rows and questions, each held against a simulation
//! that shares no code with the product.
//!
//! `CREDINT_SWEEP=2000 cargo test --release -p credint-cli --test compositions -- --nocapture` runs that many of each
//! kind, and prints the slowest. `CREDINT_SEED` is the first seed.

mod judge;
mod random;
mod request;
mod source;

use std::time::{Duration, Instant};

use random::Random;
use request::Request;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|count| count.parse().expect("a whole number"))
}

/// The JSON answer, or the error.
fn run(request: &Request) -> Result<serde_json::Value, String> {
    let words =
        ["credint".into()].into_iter().chain(request.words.iter().cloned()).chain(["--format=json".into()]);
    let (mut out, mut errors) = (Vec::new(), Vec::new());
    match credint_cli::run(words, &mut out, &mut errors) {
        0 => Ok(serde_json::from_slice(&out).unwrap()),
        _ => Err(String::from_utf8(errors).unwrap().trim().into()),
    }
}

/// No answer may be wrong. Only an extreme request may be refused.
fn hold(usual: u64, is_extreme: bool) {
    let (first, count) = (setting("CREDINT_SEED").unwrap_or(0), setting("CREDINT_SWEEP").unwrap_or(usual));
    let (mut wrong, mut refused) = (Vec::new(), Vec::new());
    let mut times: Vec<(Duration, String)> = Vec::new();
    for seed in first..first + count {
        let request = Request::new(&mut Random::new(seed, is_extreme));
        let line = format!("{seed}: {}", shlex::try_join(request.words.iter().map(String::as_str)).unwrap());
        println!("{line}");
        let start = Instant::now();
        let answer = run(&request);
        times.push((start.elapsed(), line.clone()));
        let verdict = judge::verdict(&request, answer);
        wrong.extend(verdict.faults.first().map(|fault| format!("{line}\n    {fault}")));
        refused.extend(verdict.refusals.first().map(|refusal| format!("{line}\n    {refusal}")));
    }
    times.sort_by(|a, b| b.cmp(a));
    times.iter().take(8).for_each(|(time, line)| println!("{:.3} s for {line}", time.as_secs_f64()));
    println!("{count} requests, {} refused\n{}", refused.len(), refused.join("\n"));
    assert!(wrong.is_empty(), "{} of {count} were wrong:\n{}", wrong.len(), wrong.join("\n"));
    assert!(is_extreme || refused.is_empty(), "{} of {count} were refused", refused.len());
}

#[test]
fn realistic_requests() {
    hold(60, false);
}

#[test]
fn extreme_requests() {
    hold(30, true);
}
