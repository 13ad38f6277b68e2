//! One suite of laws over every family and combinator, on seeded random parameters.
//!
//! `CREDINT_SWEEP=1000000 cargo test --release -p credint-core --test laws -- --nocapture` runs that many sets,
//! with extreme parameters too.

mod fast_paths;
mod laws;
mod random;

use credint_core::Error;
use random::{Kind, Random};

/// The sets that a sweep asks for.
fn sweep() -> Option<usize> {
    std::env::var("CREDINT_SWEEP").ok().map(|count| count.parse().expect("CREDINT_SWEEP is a count"))
}

/// Checks `usual` sets, or in a sweep this `share` of them all. Only a sweep's extreme sets may be refused.
fn hold(kind: Kind, usual: usize, share: f64) {
    let count = sweep().map_or(usual, |all| (share * all as f64) as usize);
    let (mut broken, mut refused) = (Vec::new(), Vec::new());
    for seed in 0..count as u64 {
        let is_extreme = sweep().is_some() && seed % 2 == 1;
        let mut random = Random::new(seed, is_extreme);
        let (name, distribution) = random.distribution(kind);
        let mass = random.mass();
        let case = |what: String| format!("{name} at mass {}: {what}", mass.get());
        match distribution.and_then(|distribution| laws::check(&distribution, mass)) {
            Ok(None) => {}
            Ok(Some(law)) => broken.push(case(law)),
            Err(error @ (Error::Accuracy(_) | Error::NoAnswer(_) | Error::NeedsDraws)) if is_extreme => {
                refused.push(case(error.to_string()))
            }
            Err(error) => broken.push(case(error.to_string())),
        }
    }
    let some = |cases: &[String]| cases[..cases.len().min(12)].join("\n");
    println!("{kind:?}: {count} sets, {} refused\n{}", refused.len(), some(&refused));
    assert!(broken.is_empty(), "{} of {count} broke a law:\n{}", broken.len(), some(&broken));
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
