//! Effective sample size and R-hat of split chains (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021).

use std::ops::Range;

use super::fft::all_lags;
use super::lanes::lanes;

/// Lags computed one by one before all of them are had from an FFT.
const DIRECT_LAGS: usize = 128;
/// The same for an indicator, whose lags cost a sixty-fourth as much.
const DIRECT_BIT_LAGS: usize = 2048;

/// The effective sample sizes of one series.
#[derive(Clone, Copy)]
pub(super) struct Ess {
    pub overall: Option<f64>,
    /// As if the half-chains agreed on their mean.
    pub within: Option<f64>,
}

/// A series cut into half-chains of equal length, each centred on its own mean.
pub(super) struct Split<'a> {
    series: &'a [f64],
    halves: &'a [Range<usize>],
    spread: Spread,
}

/// The variance within half-chains (divisor n) and the variance of their means.
#[derive(Clone, Copy)]
struct Spread {
    length: usize,
    count: usize,
    within: f64,
    between: f64,
}

impl Spread {
    fn new(length: usize, means: &[f64], within: f64) -> Self {
        let count = means.len();
        let grand = means.iter().sum::<f64>() / count as f64;
        Self {
            length,
            count,
            within,
            between: means.iter().map(|mean| (mean - grand).powi(2)).sum::<f64>() / (count - 1) as f64,
        }
    }

    /// Geyer's initial monotone sequence, given the mean autocovariance at each lag in turn.
    fn ess(self, mut autocovariance: impl FnMut(usize) -> f64) -> Option<f64> {
        let length = self.length as f64;
        let pooled = self.within + self.between;
        if self.length < 3 || !(pooled > 0.0 && pooled.is_finite()) {
            return None;
        }
        let mut correlation =
            |lag: usize| 1.0 - (self.within * length / (length - 1.0) - autocovariance(lag)) / pooled;
        let mut lag = 0;
        let (mut even, mut odd) = (1.0, correlation(1));
        let mut sum = 0.0;
        // Pairs are summed while they are positive, and each is capped by the one before.
        let mut ceiling = f64::INFINITY;
        while lag + 5 < self.length && even + odd > 0.0 {
            ceiling = ceiling.min(even + odd);
            sum += ceiling;
            lag += 2;
            (even, odd) = (correlation(lag), correlation(lag + 1));
        }
        let last = if even > 0.0 || even + odd >= 0.0 { even } else { 0.0 };
        // With no pair to sum, the reference implementation counts lag zero in both places.
        let time = if lag == 0 { 2.0 } else { 2.0 * sum + last - 1.0 };
        let draws = length * self.count as f64;
        // Antithetic chains may be worth more than their draws, but by no more than this factor.
        Some(draws / time.max(1.0 / draws.log10()))
    }
}

impl<'a> Split<'a> {
    /// Centres each half of `series` in place.
    pub fn new(series: &'a mut [f64], halves: &'a [Range<usize>]) -> Self {
        let length = halves[0].len();
        let means: Vec<f64> = halves.iter().map(|half| centre(&mut series[half.clone()])).collect();
        let spread = Spread::new(length, &means, lagged(series, halves, 0));
        Self { series, halves, spread }
    }

    pub fn rhat(&self) -> Option<f64> {
        let Spread { length, within, between, .. } = self.spread;
        let length = length as f64;
        Some(((length - 1.0) / length * (1.0 + between / within)).sqrt())
            .filter(|rhat| !rhat.is_nan() && length > 1.0)
    }

    pub fn ess(&self) -> Ess {
        let mut known = vec![self.spread.within];
        let mut autocovariance = |lag: usize| {
            if lag == known.len() {
                let halves = self.halves.iter().map(|half| self.series[half.clone()].to_vec());
                match (lag > DIRECT_LAGS).then(|| all_lags(halves, self.spread.length)).flatten() {
                    Some(all) => known = all,
                    None => known.push(lagged(self.series, self.halves, lag)),
                }
            }
            known[lag]
        };
        Ess {
            overall: self.spread.ess(&mut autocovariance),
            within: Spread { between: 0.0, ..self.spread }.ess(&mut autocovariance),
        }
    }
}

/// Subtracts the mean, and returns it.
fn centre(values: &mut [f64]) -> f64 {
    // Summing from the first value makes a constant's mean exact.
    let first = values.first().copied().unwrap_or(0.0);
    let mean = first + lanes(values, values, |x, _| x - first) / values.len() as f64;
    for value in values {
        *value -= mean;
    }
    mean
}

/// The mean autocovariance of centred half-chains at one lag.
fn lagged(series: &[f64], halves: &[Range<usize>], lag: usize) -> f64 {
    let product =
        |half: &Range<usize>| lanes(&series[half.clone()], &series[half.start + lag..half.end], |a, b| a * b);
    halves.iter().map(product).sum::<f64>() / (halves.len() * halves[0].len()) as f64
}

/// The effective sample size of the series that is 1 at the `chosen` positions and 0 elsewhere.
pub(super) fn indicator_ess(chosen: &[u32], total: usize, halves: &[Range<usize>]) -> Option<f64> {
    let mut all = vec![0u64; total / 64 + 2];
    for &index in chosen {
        all[index as usize / 64] |= 1 << (index % 64);
    }
    let length = halves[0].len();
    let mut parts: Vec<Bits> = halves.iter().map(|half| Bits::new(&all, half)).collect();
    let means: Vec<f64> = parts.iter().map(|part| part.mean).collect();
    let within = means.iter().map(|mean| mean * (1.0 - mean)).sum::<f64>() / means.len() as f64;
    let mut by_fft = None;
    Spread::new(length, &means, within).ess(|lag| {
        if lag > DIRECT_BIT_LAGS && by_fft.is_none() {
            by_fft = all_lags(parts.iter().map(|part| part.centred(length)), length);
        }
        match &by_fft {
            Some(all) => all[lag],
            None => {
                parts.iter_mut().map(|part| part.next_lag(lag, length)).sum::<f64>()
                    / (length * parts.len()) as f64
            }
        }
    })
}

/// One half-chain of an indicator.
struct Bits {
    /// With a spare zero word at the end.
    words: Vec<u64>,
    mean: f64,
    /// The ones among the first and among the last (length − lag) positions, added together.
    overlapping: f64,
}

/// The 64 bits that start `shift` bits into a pair of words.
#[inline]
pub(super) fn straddle(pair: &[u64], shift: usize) -> u64 {
    (pair[0] >> shift) | (pair[1] << 1 << (63 - shift))
}

impl Bits {
    fn new(all: &[u64], half: &Range<usize>) -> Self {
        let pairs = all[half.start / 64..].windows(2).take(half.len() / 64 + 1);
        let mut words: Vec<u64> = pairs.map(|pair| straddle(pair, half.start % 64)).collect();
        words[half.len() / 64] &= (1 << (half.len() % 64)) - 1;
        words.push(0);
        let ones = f64::from(words.iter().map(|word| word.count_ones()).sum::<u32>());
        Self { words, mean: ones / half.len() as f64, overlapping: 2.0 * ones }
    }

    fn at(&self, i: usize) -> f64 {
        (self.words[i / 64] >> (i % 64) & 1) as f64
    }

    fn centred(&self, length: usize) -> Vec<f64> {
        (0..length).map(|i| self.at(i) - self.mean).collect()
    }

    /// The sum of centred products at `lag`, which must be one more than at the last call.
    fn next_lag(&mut self, lag: usize, length: usize) -> f64 {
        self.overlapping -= self.at(lag - 1) + self.at(length - lag);
        let shifted = self.words[lag / 64..].windows(2).map(|pair| straddle(pair, lag % 64));
        let both: u64 = shifted.zip(&self.words).map(|(a, b)| u64::from((a & b).count_ones())).sum();
        both as f64 - self.mean * self.overlapping + (length - lag) as f64 * self.mean * self.mean
    }
}
