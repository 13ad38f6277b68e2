//! Assertions for the unit tests.

/// `found` is within this share of `expected`.
#[track_caller]
pub(crate) fn close(found: f64, expected: f64, tolerance: f64) {
    let error = (found - expected).abs();
    assert!(error <= tolerance * expected.abs(), "{found:e}, not {expected:e}");
}

/// `found` is within this distance of `expected`.
#[track_caller]
pub(crate) fn near(found: f64, expected: f64, distance: f64) {
    assert!((found - expected).abs() <= distance, "{found:e}, not {expected:e}");
}
