//! Special functions. The incomplete beta and gamma functions come from `xsf`, and only through here.

#[cfg(test)]
mod tests;

use crate::Tails;

pub(crate) const LN_SQRT_2PI: f64 = 0.918_938_533_204_672_8;
/// From here up, seven terms of Stirling's series reach full accuracy.
const STIRLING_FROM: f64 = 12.0;
/// Up to this size of x, ln(1 + x) − x comes from a series. Beyond it, subtraction loses less than a digit.
const SERIES_UP_TO: f64 = 0.25;

/// ln Γ(x).
pub fn ln_gamma(x: f64) -> f64 {
    xsf::gammaln(x)
}

/// ln Γ(x + 1) minus Stirling's approximation to it.
pub(crate) fn stirling_error(x: f64) -> f64 {
    if x < STIRLING_FROM {
        return ln_gamma(x + 1.0) - (x + 0.5) * x.ln() + x - LN_SQRT_2PI;
    }
    // Bernoulli numbers B(2k) / (2k (2k − 1)), highest power first.
    const TERMS: [f64; 7] = [
        1.0 / 156.0,
        -691.0 / 360_360.0,
        1.0 / 1188.0,
        -1.0 / 1680.0,
        1.0 / 1260.0,
        -1.0 / 360.0,
        1.0 / 12.0,
    ];
    let inverse = 1.0 / x;
    inverse * TERMS.iter().fold(0.0, |sum, term| sum * (inverse * inverse) + term)
}

/// ln(Γ(x + k) / (Γ(x) xᵏ)), which stays accurate as it tends to 0 for large x.
pub fn ln_rising_excess(x: f64, k: f64) -> f64 {
    if x < STIRLING_FROM {
        return ln_gamma(x + k) - ln_gamma(x) - k * x.ln();
    }
    let ratio = k / x;
    x * ln_1p_minus(ratio) + (k - 0.5) * ratio.ln_1p() + stirling_error(x + k) - stirling_error(x)
}

/// ln B(a, b).
pub fn ln_beta(a: f64, b: f64) -> f64 {
    let (small, large) = if a < b { (a, b) } else { (b, a) };
    ln_gamma(small) - ln_rising_excess(large, small) - small * large.ln()
}

/// ln(1 + x) − x, without cancellation near 0.
#[inline]
pub(crate) fn ln_1p_minus(x: f64) -> f64 {
    if x.abs() > SERIES_UP_TO {
        return x.ln_1p() - x;
    }
    // With r = x / (2 + x), ln(1 + x) = 2 (r + r³/3 + r⁵/5 + …).
    let r = x / (2.0 + x);
    let (r2, r4) = (r * r, r * r * (r * r));
    let odd = 1.0 / 3.0 + r4 * (1.0 / 7.0 + r4 * (1.0 / 11.0 + r4 * (1.0 / 15.0 + r4 / 19.0)));
    let even = 1.0 / 5.0 + r4 * (1.0 / 9.0 + r4 * (1.0 / 13.0 + r4 / 17.0));
    r * (2.0 * r2 * (odd + r2 * even) - x)
}

/// `power · (ln ratio − (ratio − 1))`, given `ratio − 1` separately: a log density's fall from its mode.
#[inline]
pub(crate) fn fall_from_mode(power: f64, ratio: f64, ratio_minus_one: f64) -> f64 {
    let is_far = ratio_minus_one.abs() > SERIES_UP_TO;
    power * if is_far { ratio.ln() - ratio_minus_one } else { ln_1p_minus(ratio_minus_one) }
}

/// `value · exp(ln)`, in two factors, since the exponential alone may be outside the range of doubles.
#[inline]
pub(crate) fn times_exp_in_halves(value: f64, ln: f64) -> f64 {
    let half = (ln / 2.0).exp();
    value * half * half
}

/// `power · ln`, which is zero for a zero power even where the logarithm is infinite.
#[inline]
pub fn times_ln(power: f64, ln: f64) -> f64 {
    if power == 0.0 { 0.0 } else { power * ln }
}

/// ln Σ exp(term).
pub fn ln_sum_exp(terms: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = terms.clone().fold(f64::NEG_INFINITY, f64::max);
    if top.is_infinite() { top } else { top + terms.map(|term| (term - top).exp()).sum::<f64>().ln() }
}

pub(crate) fn beta_tails(a: f64, b: f64, x: f64) -> Tails {
    Tails::from_smaller(x * (a + b) < a, || xsf::betainc(a, b, x), || xsf::betaincc(a, b, x))
}

pub(crate) fn gamma_tails(shape: f64, x: f64) -> Tails {
    Tails::from_smaller(x < shape, || xsf::gammainc(shape, x), || xsf::gammaincc(shape, x))
}

pub(crate) fn normal_tails(z: f64) -> Tails {
    Tails::from_smaller(z < 0.0, || xsf::ndtr(z), || xsf::ndtr(-z))
}

/// The standard normal quantile.
pub fn normal_quantile(p: f64) -> f64 {
    xsf::ndtri(p)
}
