//! All of a chain's autocovariances at once, for one that mixes so slowly that lag by lag would be dear.

/// None without the feature `fft`, when the caller goes on lag by lag.
#[cfg(not(feature = "fft"))]
pub(super) fn all_lags(_: impl Iterator<Item = Vec<f64>>, _: usize) -> Option<Vec<f64>> {
    None
}

/// The mean autocovariance of centred half-chains at every lag.
#[cfg(feature = "fft")]
pub(super) fn all_lags(halves: impl Iterator<Item = Vec<f64>>, length: usize) -> Option<Vec<f64>> {
    let size = (2 * length).next_power_of_two();
    let mut planner = realfft::RealFftPlanner::<f64>::new();
    let (forward, inverse) = (planner.plan_fft_forward(size), planner.plan_fft_inverse(size));
    let mut spectrum = forward.make_output_vec();
    let mut power = forward.make_output_vec();
    let mut count = 0;
    // The transforms fail only on buffers of the wrong length, and these come from the plans.
    for mut half in halves {
        half.resize(size, 0.0);
        let _ = forward.process(&mut half, &mut spectrum);
        for (power, term) in power.iter_mut().zip(&spectrum) {
            power.re += term.norm_sqr();
        }
        count += 1;
    }
    let mut sums = inverse.make_output_vec();
    let _ = inverse.process(&mut power, &mut sums);
    Some(sums[..length].iter().map(|sum| sum / (size * length * count) as f64).collect())
}
