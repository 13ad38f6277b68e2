//! One suite of laws over every family and combinator, on seeded random parameters.
//!
//! `CREDINT_SWEEP=1000000 cargo test --release -p credint-core --test laws -- --nocapture` runs that many sets.
//! `CREDINT_SEED` is the first seed of each kind.

mod fast_paths;
mod laws;
mod random;

use credint_core::Error;
use random::{Kind, Random};

fn setting(name: &str) -> Option<usize> {
    std::env::var(name).ok().map(|count| count.parse().expect("a whole number"))
}

/// The sets that a sweep asks for.
fn sweep() -> Option<usize> {
    setting("CREDINT_SWEEP")
}

/// Checks `usual` sets, or in a sweep this `share` of them all. Every other one is extreme, and only those may be refused.
fn hold(kind: Kind, usual: usize, share: f64) {
    let count = sweep().map_or(usual, |all| (share * all as f64) as usize);
    let (mut broken, mut refused) = (Vec::new(), Vec::new());
    let first = setting("CREDINT_SEED").unwrap_or(0);
    for seed in (first..first + count).map(|seed| seed as u64) {
        let is_extreme = seed % 2 == 1;
        let mut random = Random::new(seed, is_extreme);
        let (name, distribution) = random.distribution(kind);
        let mass = random.mass();
        let case = |what: String| format!("{seed}: {name} at mass {}: {what}", mass.get());
        match distribution.and_then(|distribution| laws::check(&distribution, mass)) {
            Ok(None) => {}
            Ok(Some(law)) => broken.push(case(law)),
            Err(
                error @ (Error::Accuracy(_)
                | Error::Improper(_)
                | Error::Impossible(_)
                | Error::Undefined(_)
                | Error::Mismatch(_)
                | Error::NeedsDraws),
            ) if is_extreme => refused.push(case(error.to_string())),
            Err(error) => broken.push(case(error.to_string())),
        }
    }
    let some = |cases: &[String]| cases[..cases.len().min(12)].join("\n");
    println!("{kind:?}: {count} sets, {} refused\n{}", refused.len(), some(&refused));
    assert!(broken.is_empty(), "{} of {count} broke a law:\n{}", broken.len(), broken.join("\n"));
}

#[test]
fn families() {
    hold(Kind::Family, 1500, 0.88);
}

#[test]
fn counts() {
    hold(Kind::Count, 300, 0.01);
}

#[test]
fn mixtures() {
    hold(Kind::Mixture, 300, 0.05);
}

#[test]
fn truncations() {
    hold(Kind::Truncated, 200, 0.03);
}

#[test]
fn transforms() {
    hold(Kind::Transformed, 150, 0.02);
}

#[test]
fn densities() {
    hold(Kind::Density, 60, 0.0095);
}

#[test]
fn sums_and_ratios() {
    hold(Kind::Combined, 20, 0.0005);
}
