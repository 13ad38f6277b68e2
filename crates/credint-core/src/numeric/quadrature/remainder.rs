//! The integral beyond the last probe of a tail, where the integrand has become a power law.

use super::estimate::{Estimate, IMMATERIAL};

/// A slower fall than this is rounding: the integrand is level, and its integral infinite.
const LEAST_RATE: f64 = 1e-9;
/// A tail that follows no power law may hold its last value for this long in logs, about the range of doubles.
const LONGEST_REST: f64 = 1e3;

/// The rate at which the values fall from the first probe to the last.
fn overall_rate(probes: &[f64], values: &[f64]) -> f64 {
    (values[0] / values[values.len() - 1]).ln() / (probes[probes.len() - 1] - probes[0]).abs()
}

/// Whether the values fall at one rate throughout, or are nothing beside `size`.
pub(super) fn is_power_law(probes: &[f64], values: &[f64], size: f64) -> bool {
    /// The rounding of a log density of several hundred.
    const ROUNDING: f64 = 5e-13;
    let rate = overall_rate(probes, values);
    let agrees = |(t, value): (&f64, &f64)| {
        (value / values[0] * (rate * (t - probes[0]).abs()).exp() - 1.0).abs() <= ROUNDING
    };
    values.iter().all(|value| value.abs() <= IMMATERIAL * size)
        || (rate > LEAST_RATE && probes.iter().zip(values).all(agrees))
}

/// The integral past the first probe, of values that [`is_power_law`] accepts.
pub(super) fn settled_rest(probes: &[f64], values: &[f64]) -> Estimate {
    let value = values[0] / overall_rate(probes, values);
    // Values that are nothing beside the integral are accepted without falling.
    let falls = value.is_finite() && value * values[0] > 0.0;
    if falls { Estimate { value, size: value.abs(), error: 0.0 } } else { Estimate::default() }
}

/// The integral past the last probe, if the integrand keeps falling at the rate seen there.
pub(super) fn power_law_rest(probes: &[f64], values: &[f64]) -> Estimate {
    /// A tail that has stopped falling diverges, unless it fell this many times as fast just before: that is noise.
    const ABRUPT: f64 = 1e3;
    let last = values.len() - 1;
    if values[last] == 0.0 || last < 2 {
        return Estimate::default();
    }
    let rate_up_to = |i: usize| (values[i - 1] / values[i]).ln() / (probes[i] - probes[i - 1]).abs();
    let (rate, earlier) = (rate_up_to(last), rate_up_to(last - 1));
    if rate <= LEAST_RATE && earlier <= LEAST_RATE + rate.abs() * ABRUPT {
        return Estimate { value: values[last] * f64::INFINITY, size: f64::INFINITY, error: 0.0 };
    }
    let value = values[last] / rate;
    // The rate goes on drifting over all the length that the rest takes to die away.
    let lengths = (rate * (probes[last] - probes[last - 1]).abs()).recip().max(1.0);
    let error = lengths * (value - values[last] / earlier).abs();
    if rate > 0.0 && error.is_finite() {
        Estimate { value, size: value.abs(), error }
    } else {
        Estimate::only_error(LONGEST_REST * values[last].abs())
    }
}
