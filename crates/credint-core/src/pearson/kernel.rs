//! Small shapes: Halley's method on a beta or gamma variable, with the cdf from its power series.
//!
//! The unknown is t = ln y, where y is the gamma variable, or the beta's odds times its larger shape.
//! A gamma is the limit of an infinite larger shape, so both share every formula.

use crate::Mass;
use crate::numeric::invert::Tail;
use crate::numeric::special::{ln_gamma, ln_rising_excess};

/// An upper tail comes from subtraction, so a smaller one would lose digits.
const LEAST_UPPER_TAIL: f64 = 2e-3;
const SHAPES: std::ops::RangeInclusive<f64> = 0.2..=24.0;

/// A beta variable's odds `top / bottom`, or a gamma variable `top`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ratio {
    pub top: f64,
    pub bottom: f64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Kernel {
    a: f64,
    /// At least `a`; infinite for a gamma.
    b: f64,
    inverse_b: f64,
    ln_normaliser: f64,
    /// The family's density is proportional to xᵖ(1 − x)ᑫ, with p = a + tilt[0] and q = b + tilt[1].
    tilt: [f64; 2],
    /// The shapes were swapped to put the smaller first.
    swapped: bool,
    /// The family's value falls as t rises.
    falling: bool,
}

/// The kernel at one point.
#[derive(Clone, Copy)]
struct State {
    y: f64,
    /// The beta variable, and zero for a gamma.
    x: f64,
    /// y / (1 + y/b).
    shrunk: f64,
    /// b·ln(1 + y/b), and y for a gamma.
    decay: f64,
    /// The density of t.
    density: f64,
    below: f64,
}

impl Kernel {
    pub fn beta(a: f64, b: f64, tilt: [f64; 2]) -> Option<Self> {
        let swapped = a > b;
        let (a, b, tilt) = if swapped { (b, a, [tilt[1], tilt[0]]) } else { (a, b, tilt) };
        (SHAPES.contains(&a) && b >= 0.5).then(|| {
            let ln_normaliser = ln_gamma(a) - ln_rising_excess(b, a);
            Self { a, b, inverse_b: 1.0 / b, ln_normaliser, tilt, swapped, falling: swapped }
        })
    }

    pub fn gamma(shape: f64, tilt: f64, falling: bool) -> Option<Self> {
        SHAPES.contains(&shape).then(|| Self {
            a: shape,
            b: f64::INFINITY,
            inverse_b: 0.0,
            ln_normaliser: ln_gamma(shape),
            tilt: [tilt, 0.0],
            swapped: false,
            falling,
        })
    }

    fn ratio(&self, y: f64) -> Ratio {
        if self.swapped { Ratio { top: self.b, bottom: y } } else { Ratio { top: y, bottom: self.b } }
    }

    /// (a + b) / b.
    fn total_over_b(&self) -> f64 {
        1.0 + self.a * self.inverse_b
    }

    #[inline]
    fn at(&self, t: f64) -> State {
        let y = t.exp();
        let odds = y * self.inverse_b;
        let complement = 1.0 / (1.0 + odds);
        let (x, shrunk) = (odds * complement, y * complement);
        let decay = if self.inverse_b == 0.0 { y } else { self.b * odds.ln_1p() };
        let density = (self.a * t - self.total_over_b() * decay - self.ln_normaliser).exp();
        let below = if x < 0.6 {
            density * tail_series(self.a, self.total_over_b() * shrunk, x)
        } else {
            1.0 - density * tail_series(self.b, (self.a + self.b) * complement, complement)
        };
        State { y, x, shrunk, decay, density, below }
    }

    /// The derivative by t of the log of t's density.
    fn density_slope(&self, state: &State) -> f64 {
        self.a - self.total_over_b() * state.shrunk
    }

    /// The t that matches the point `y` of a gamma with the given first shape, and the second shape `b`.
    fn t_like_gamma(y: f64, shape: f64, b: f64, kernel_b: f64) -> f64 {
        if b.is_infinite() { y.ln() } else { (kernel_b * (y / (b + 0.5 * (shape - 1.0))).exp_m1()).ln() }
    }

    pub fn quantile(&self, tail: Tail) -> Option<Ratio> {
        let tail = if self.falling { tail.mirrored() } else { tail };
        let (below, z) = match tail {
            Tail::Below(p) if p > 1e-30 => (p, tail.normal_score()),
            Tail::Above(p) if p >= LEAST_UPPER_TAIL => (1.0 - p, tail.normal_score()),
            _ => return None,
        };
        // Wilson and Hilferty's cube, or the series' first terms where that fails.
        let cube_root = 1.0 - 1.0 / (9.0 * self.a) + z / (3.0 * self.a.sqrt());
        let mut t = if cube_root > 0.55 {
            Self::t_like_gamma(self.a * cube_root.powi(3), self.a, self.b, self.b)
        } else {
            let first = ((below * self.a).ln() + self.ln_normaliser) / self.a;
            first + (self.total_over_b() * first.exp() / (self.a + 1.0)).min(1.0)
        };
        for _ in 0..12 {
            let state = self.at(t);
            // The inverse function's series to third order.
            let newton = (below - state.below) / state.density;
            let slope = self.density_slope(&state);
            let bend = -self.total_over_b() * state.shrunk * (1.0 - state.x);
            let size = newton.abs() * (1.0 + slope.abs() + bend.abs().sqrt());
            let step = if size < 0.7 {
                newton * (1.0 + newton * (-0.5 * slope + newton * (2.0 * slope * slope - bend) / 6.0))
            } else {
                (newton / (1.0 + 0.5 * (newton * slope).max(-1.0))).clamp(-1.5, 0.7)
            };
            if size < 1e-4 {
                return Some(self.ratio(state.y * (1.0 + step * (1.0 + step * (0.5 + step / 6.0)))));
            }
            t += step;
        }
        None
    }

    /// Both ends at once: equal density, and the mass between them.
    pub fn hpd(&self, mass: Mass) -> Option<[Ratio; 2]> {
        let (power, far_power) = (self.a + self.tilt[0], self.b + self.tilt[1]);
        if !(power > 0.0 && far_power > 0.3 && mass.get() >= 0.2 && mass.outside() >= LEAST_UPPER_TAIL) {
            return None;
        }
        // The family's log density is power·t − weight·decay.
        let weight = 1.0 + (power + self.tilt[1]) * self.inverse_b;
        let mode = (power / (1.0 + self.tilt[1] * self.inverse_b)).ln();
        let z = mass.normal_score() * (1.0 + 1.0 / (12.0 * power + 3.5));
        let mut t = [-z, z].map(|z| {
            let y = power * crate::numeric::landmarks::gamma_ln_ratio(power, z).max(-600.0).exp();
            Self::t_like_gamma(y, power + 1.0, far_power + 0.5, self.b)
        });
        for _ in 0..16 {
            if !(t[0] < mode && mode < t[1]) {
                return None;
            }
            let ends = [self.at(t[0]), self.at(t[1])];
            let rise = ends.map(|end| power - weight * end.shrunk);
            let bend = ends.map(|end| -weight * end.shrunk * (1.0 - end.x));
            let determinant = ends[1].density * rise[0] - ends[0].density * rise[1];
            let solve = |height_gap: f64, mass_gap: f64| {
                [0, 1].map(|i| (ends[1 - i].density * height_gap + rise[1 - i] * mass_gap) / determinant)
            };
            let height_gap = power * (t[1] - t[0]) - weight * (ends[1].decay - ends[0].decay);
            let mass_gap = mass.get() - (ends[1].below - ends[0].below);
            let newton = solve(height_gap, mass_gap);
            // Chebyshev's correction: solve again with the second-order terms of the first step.
            let second = |of: [f64; 2]| 0.5 * (of[1] * newton[1] * newton[1] - of[0] * newton[0] * newton[0]);
            let size = newton[0].abs() * (1.0 + rise[0]) + newton[1].abs() * (1.0 - rise[1]);
            let step = if size < 1.0 {
                solve(
                    height_gap + second(bend),
                    mass_gap - second(ends.map(|end| end.density * self.density_slope(&end))),
                )
            } else {
                newton.map(|step| step * (0.5 / newton[1].abs()).min(1.0))
            };
            if size < 2e-5 {
                return Some([0, 1].map(|i| self.ratio(ends[i].y * (1.0 + step[i] * (1.0 + 0.5 * step[i])))));
            }
            t = [
                (t[0] + step[0]).min(0.75 * mode + 0.25 * t[0]),
                (t[1] + step[1]).max(0.75 * mode + 0.25 * t[1]),
            ];
        }
        None
    }
}

/// A tail over the density of t: Σ Π (rate + j·x) / (shape + 1 + j), over shape. NaN if it is too slow.
#[inline]
fn tail_series(shape: f64, rate: f64, x: f64) -> f64 {
    let (mut term, mut sum, mut top, mut bottom) = (1.0, 1.0, rate, shape + 1.0);
    for _ in 0..60 {
        // Four terms share one division.
        let tops = [top, top + x, top + 2.0 * x, top + 3.0 * x];
        let bottoms = [bottom, bottom + 1.0, bottom + 2.0, bottom + 3.0];
        let inverse = 1.0 / ((bottoms[0] * bottoms[1]) * (bottoms[2] * bottoms[3]));
        let nested =
            bottoms[2] * bottoms[3] * (bottoms[1] + tops[1]) + tops[1] * tops[2] * (bottoms[3] + tops[3]);
        sum += term * (tops[0] * nested * inverse);
        term *= (tops[0] * tops[1]) * (tops[2] * tops[3]) * inverse;
        if term < 5e-17 * sum {
            return sum / shape;
        }
        (top, bottom) = (top + 4.0 * x, bottom + 4.0);
    }
    f64::NAN
}
