//! Draws from densities that have no sampler of their own, against the closed forms that they equal.

use credint_core::simulate::{Seed, sample};
use credint_core::*;

const DRAWS: usize = 40_000;

/// Kolmogorov's statistic passes 2 in one sample of 1,500.
#[track_caller]
fn assert_drawn_from(drawn: &dyn Univariate, truth: &dyn Univariate) {
    let mut draws = sample(drawn, DRAWS, Seed(1)).unwrap();
    draws.sort_by(f64::total_cmp);
    let gap = |(rank, &x): (usize, &f64)| (truth.cdf(x) - (rank as f64 + 0.5) / DRAWS as f64).abs();
    let statistic = draws.iter().enumerate().map(gap).fold(0.0, f64::max) * (DRAWS as f64).sqrt();
    assert!(statistic < 2.0, "{statistic}");
}

#[test]
fn poles_at_both_ends() {
    let density = LogDensity::from_jets(|x| -0.7 * x.ln() - 0.4 * (1.0 - x).ln(), 0.0, 1.0, &[]).unwrap();
    assert_drawn_from(&density, &Beta::new(0.3, 0.6).unwrap());
}

#[test]
fn heavy_tails() {
    let density = LogDensity::from_jets(|x| -(x * x).ln_1p(), f64::NEG_INFINITY, f64::INFINITY, &[]).unwrap();
    assert_drawn_from(&density, &StudentT::new(1.0, 0.0, 1.0).unwrap());
}

#[test]
fn a_remote_tail() {
    let exponential = || Exponential::new(2.0).unwrap();
    let far = Truncated::new(exponential(), 1000.0, f64::INFINITY).unwrap();
    assert_drawn_from(&far, &Affine::new(exponential(), 1.0, 1000.0).unwrap());
}
