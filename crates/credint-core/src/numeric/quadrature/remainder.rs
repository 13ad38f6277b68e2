//! The integral beyond the last probe of a tail, where the integrand has become a power law.

use super::{Estimate, IMMATERIAL};

/// A slower fall than this is rounding: the integrand is level, and its integral infinite.
const LEAST_RATE: f64 = 1e-9;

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
    let value = Some(values[0] / overall_rate(probes, values))
        .filter(|value| value.is_finite() && value * values[0] > 0.0);
    Estimate { value: value.unwrap_or(0.0), size: value.map_or(0.0, f64::abs), error: 0.0 }
}

/// The integral past the last probe, if the integrand keeps falling at the rate seen there.
pub(super) fn power_law_rest(probes: &[f64], values: &[f64]) -> Estimate {
    let last = values.len() - 1;
    if values[last] == 0.0 || last < 2 {
        return Estimate::default();
    }
    let rate = |i: usize| (values[i - 1] / values[i]).ln() / (probes[i] - probes[i - 1]).abs();
    let (rate, earlier) = (rate(last), rate(last - 1));
    if rate <= LEAST_RATE && earlier <= LEAST_RATE + rate.abs() * 1e3 {
        return Estimate { value: values[last] * f64::INFINITY, size: f64::INFINITY, error: 0.0 };
    }
    let value = values[last] / rate;
    // The rate goes on drifting over all the length that the rest takes to die away.
    let lengths = (rate * (probes[last] - probes[last - 1]).abs()).recip().max(1.0);
    let error = lengths * (value - values[last] / earlier).abs();
    if rate > 0.0 && error.is_finite() {
        Estimate { value, size: value.abs(), error }
    } else {
        Estimate { error: 1e3 * values[last].abs(), ..Estimate::default() }
    }
}
