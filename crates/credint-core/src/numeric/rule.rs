//! The 21-point Gauss–Kronrod rule on [−1, 1].

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

/// The number of points at which each panel is evaluated.
pub const NODES: usize = 21;

pub(super) const ABSCISSAE: [f64; NODES] = [
    -0.9956571630258081,
    -0.9739065285171717,
    -0.9301574913557082,
    -0.8650633666889845,
    -0.7808177265864169,
    -0.6794095682990244,
    -0.5627571346686047,
    -0.4333953941292472,
    -0.2943928627014602,
    -0.14887433898163122,
    0.0,
    0.14887433898163122,
    0.2943928627014602,
    0.4333953941292472,
    0.5627571346686047,
    0.6794095682990244,
    0.7808177265864169,
    0.8650633666889845,
    0.9301574913557082,
    0.9739065285171717,
    0.9956571630258081,
];

pub(super) const KRONROD: [f64; NODES] = [
    0.011694638867371874,
    0.032558162307964725,
    0.054755896574351995,
    0.07503967481091996,
    0.0931254545836976,
    0.10938715880229764,
    0.12349197626206584,
    0.13470921731147334,
    0.14277593857706009,
    0.14773910490133849,
    0.1494455540029169,
    0.14773910490133849,
    0.14277593857706009,
    0.13470921731147334,
    0.12349197626206584,
    0.10938715880229764,
    0.0931254545836976,
    0.07503967481091996,
    0.054755896574351995,
    0.032558162307964725,
    0.011694638867371874,
];

/// The embedded 10-point Gauss rule, whose disagreement measures the error.
pub(super) const GAUSS: [f64; NODES] = [
    0.0,
    0.06667134430868814,
    0.0,
    0.1494513491505806,
    0.0,
    0.21908636251598204,
    0.0,
    0.26926671930999635,
    0.0,
    0.29552422471475287,
    0.0,
    0.29552422471475287,
    0.0,
    0.26926671930999635,
    0.0,
    0.21908636251598204,
    0.0,
    0.1494513491505806,
    0.0,
    0.06667134430868814,
    0.0,
];

/// `PARTIAL[j][i]` is the integral from −1 to node i of the polynomial that is 1 at node j and 0 at the others.
pub(super) static PARTIAL: LazyLock<[[f64; NODES]; NODES]> =
    LazyLock::new(|| std::array::from_fn(|j| ABSCISSAE.map(|end| basis_integral(j, end))));

/// The polynomial that is 1 at node `j` and 0 at the others.
fn basis(j: usize, x: f64) -> f64 {
    (0..NODES).filter(|&k| k != j).map(|k| (x - ABSCISSAE[k]) / (ABSCISSAE[j] - ABSCISSAE[k])).product()
}

/// The integral of [`basis`] from −1 to `end`, which the rule itself gives exactly.
fn basis_integral(j: usize, end: f64) -> f64 {
    let half = (end + 1.0) / 2.0;
    half * weigh(&KRONROD, &ABSCISSAE.map(|t| basis(j, half * (t + 1.0) - 1.0)))
}

/// A rule's sum of the values at its nodes.
pub(super) fn weigh(weights: &[f64; NODES], values: &[f64; NODES]) -> f64 {
    weights.iter().zip(values).map(|(weight, value)| weight * value).sum()
}

/// The points and weights of the 10-point Gauss rule from 0 to `width`.
pub fn gauss(width: f64) -> impl Iterator<Item = (f64, f64)> {
    (1..NODES).step_by(2).map(move |i| (width / 2.0 * (ABSCISSAE[i] + 1.0), width / 2.0 * GAUSS[i]))
}
