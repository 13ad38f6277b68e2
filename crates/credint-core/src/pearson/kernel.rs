//! Small shapes: Halley's method on a beta or gamma variable, with the cdf from its power series.
//!
//! The unknown is t = ln y, where y is the gamma variable, or the beta's odds times its larger shape.
//! A gamma is the limit of an infinite larger shape, so both share every formula.

use crate::Mass;
use crate::numeric::invert::Tail;
use crate::numeric::landmarks::gamma_ln_ratio;
use crate::numeric::special::{ln_gamma, ln_rising_excess};

/// An upper tail comes from subtraction, so a smaller one would lose digits.
const LEAST_UPPER_TAIL: f64 = 2e-3;
/// The smaller shape. Below this range y spans too many powers of ten, and above it the cdf's series grows long.
const SHAPES: std::ops::RangeInclusive<f64> = 0.2..=24.0;
/// A beta whose larger shape is below this is steeply U-shaped, and nothing like the gamma that the guesses assume.
const LEAST_LARGER_SHAPE: f64 = 0.5;
/// Beyond this value of the beta variable, the series of the upper tail converges faster than that of the lower.
const LOWER_SERIES_UP_TO: f64 = 0.6;

/// A beta variable's odds `top / bottom`, or a gamma variable `top`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ratio {
    pub top: f64,
    pub bottom: f64,
}

/// A beta variable with shapes a and b, or a gamma variable with shape a.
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
    /// The cdf.
    below: f64,
}

impl Kernel {
    /// None unless the shapes are small enough.
    pub fn beta(a: f64, b: f64, tilt: [f64; 2]) -> Option<Self> {
        let swapped = a > b;
        let (a, b, tilt) = if swapped { (b, a, [tilt[1], tilt[0]]) } else { (a, b, tilt) };
        (SHAPES.contains(&a) && b >= LEAST_LARGER_SHAPE).then(|| {
            let ln_normaliser = ln_gamma(a) - ln_rising_excess(b, a);
            Self { a, b, inverse_b: 1.0 / b, ln_normaliser, tilt, swapped, falling: swapped }
        })
    }

    /// None unless the shape is small enough.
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
        let below = if x < LOWER_SERIES_UP_TO {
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

    /// The t of a beta with these shapes whose cdf is about that of a gamma with the first of them at `y`.
    fn t_like_gamma(&self, y: f64, a: f64, b: f64) -> f64 {
        if b.is_infinite() { y.ln() } else { (self.b * (y / (b + 0.5 * (a - 1.0))).exp_m1()).ln() }
    }

    /// Declines an extreme tail, and a solve that does not converge.
    pub fn quantile(&self, tail: Tail) -> Option<Ratio> {
        /// At the least shape, this tail is at y = 1e-150. Much further out, y underflows.
        const LEAST_LOWER_TAIL: f64 = 1e-30;
        /// The guess is close, so a solve that needs more steps than this is not converging.
        const MOST_STEPS: usize = 12;
        /// Up to this size of step, in units of the cdf's own scale, the inverse function's series converges well.
        const SERIES_REACH: f64 = 0.7;
        /// That series leaves the fourth power of a step's size, so after one this short what is left is rounding.
        const LAST_STEP: f64 = 1e-4;
        /// The longest steps in t. The density falls faster above the mode than below, so upward ones are shorter.
        const LONGEST_DOWN: f64 = -1.5;
        const LONGEST_UP: f64 = 0.7;
        let tail = if self.falling { tail.mirrored() } else { tail };
        let below = match tail {
            Tail::Below(p) if p > LEAST_LOWER_TAIL => p,
            Tail::Above(p) if p >= LEAST_UPPER_TAIL => 1.0 - p,
            _ => return None,
        };
        let mut t = self.guess_quantile(below, tail.normal_score());
        for _ in 0..MOST_STEPS {
            let state = self.at(t);
            let newton = (below - state.below) / state.density;
            let slope = self.density_slope(&state);
            let bend = -self.total_over_b() * state.shrunk * (1.0 - state.x);
            let size = newton.abs() * (1.0 + slope.abs() + bend.abs().sqrt());
            let step = if size < SERIES_REACH {
                // The inverse function's series to third order.
                newton * (1.0 + newton * (-0.5 * slope + newton * (2.0 * slope * slope - bend) / 6.0))
            } else {
                // Halley's step, kept to at most twice Newton's.
                (newton / (1.0 + 0.5 * (newton * slope).max(-1.0))).clamp(LONGEST_DOWN, LONGEST_UP)
            };
            if size < LAST_STEP {
                let exp_step = 1.0 + step * (1.0 + step * (0.5 + step / 6.0));
                return Some(self.ratio(state.y * exp_step));
            }
            t += step;
        }
        None
    }

    /// Roughly the t at which the cdf is `below`, whose normal score is `z`.
    #[inline]
    fn guess_quantile(&self, below: f64, z: f64) -> f64 {
        /// Wilson and Hilferty's cube fails as its root nears zero. Below this, the cdf's first terms are used.
        const LEAST_CUBE_ROOT: f64 = 0.55;
        let cube_root = 1.0 - 1.0 / (9.0 * self.a) + z / (3.0 * self.a.sqrt());
        if cube_root > LEAST_CUBE_ROOT {
            return self.t_like_gamma(self.a * cube_root.powi(3), self.a, self.b);
        }
        let first = ((below * self.a).ln() + self.ln_normaliser) / self.a;
        first + (self.total_over_b() * first.exp() / (self.a + 1.0)).min(1.0)
    }

    /// Both ends at once: equal density, and the mass between them. Declines an extreme mass or a barely peaked shape.
    pub fn hpd(&self, mass: Mass) -> Option<[Ratio; 2]> {
        /// The mass is a difference of two cdfs, so a smaller one would lose digits.
        const LEAST_MASS: f64 = 0.2;
        /// With a smaller power of 1 − x, the density hardly falls toward 1, and the upper end runs far out in t.
        const LEAST_FAR_POWER: f64 = 0.3;
        /// The guess is close, so a solve that needs more steps than this is not converging.
        const MOST_STEPS: usize = 16;
        /// The method cubes the error, so after a step of this size what is left is rounding.
        const LAST_STEP: f64 = 2e-5;
        let (power, far_power) = (self.a + self.tilt[0], self.b + self.tilt[1]);
        let is_peaked = power > 0.0 && far_power > LEAST_FAR_POWER;
        if !(is_peaked && mass.get() >= LEAST_MASS && mass.outside() >= LEAST_UPPER_TAIL) {
            return None;
        }
        let height = Height { power, weight: 1.0 + (power + self.tilt[1]) * self.inverse_b };
        let mode = (power / (1.0 + self.tilt[1] * self.inverse_b)).ln();
        let mut t = self.guess_hpd(power, far_power, mass);
        for _ in 0..MOST_STEPS {
            if !(t[0] < mode && mode < t[1]) {
                return None;
            }
            let ends = [self.at(t[0]), self.at(t[1])];
            let Step { by: step, size } = self.hpd_step(height, t, &ends, mass);
            if size < LAST_STEP {
                let exp_step = step.map(|step| 1.0 + step * (1.0 + 0.5 * step));
                return Some([0, 1].map(|i| self.ratio(ends[i].y * exp_step[i])));
            }
            // An end goes at most three quarters of the way to the mode, so that it stays on its own side.
            let limit = t.map(|t| 0.75 * mode + 0.25 * t);
            t = [(t[0] + step[0]).min(limit[0]), (t[1] + step[1]).max(limit[1])];
        }
        None
    }

    /// Roughly the ends, from a gamma with the same power.
    #[inline]
    fn guess_hpd(&self, power: f64, far_power: f64, mass: Mass) -> [f64; 2] {
        /// Keeps the lower end's y clear of underflow.
        const LEAST_LN_RATIO: f64 = -600.0;
        // A gamma's HPD reaches further in z than a normal's, by 1 / (12·power) for a large power.
        let z = mass.normal_score() * (1.0 + 1.0 / (12.0 * power + 3.5));
        [-z, z].map(|z| {
            let y = power * gamma_ln_ratio(power, z).max(LEAST_LN_RATIO).exp();
            self.t_like_gamma(y, power + 1.0, far_power + 0.5)
        })
    }

    /// One step on the two equations, for the lower and the upper end.
    #[inline]
    fn hpd_step(&self, Height { power, weight }: Height, t: [f64; 2], ends: &[State; 2], mass: Mass) -> Step {
        /// A step too long for its second-order terms to help is scaled to move the upper end no further than this.
        const LONGEST: f64 = 0.5;
        let rise = ends.map(|end| power - weight * end.shrunk);
        let bend = ends.map(|end| -weight * end.shrunk * (1.0 - end.x));
        let determinant = ends[1].density * rise[0] - ends[0].density * rise[1];
        let solve = |height_gap: f64, mass_gap: f64| {
            [0, 1].map(|i| (ends[1 - i].density * height_gap + rise[1 - i] * mass_gap) / determinant)
        };
        let height_gap = power * (t[1] - t[0]) - weight * (ends[1].decay - ends[0].decay);
        let mass_gap = mass.get() - (ends[1].below - ends[0].below);
        let newton = solve(height_gap, mass_gap);
        let size = newton[0].abs() * (1.0 + rise[0]) + newton[1].abs() * (1.0 - rise[1]);
        let by = if size < 1.0 {
            // Chebyshev's correction: solve again with the second-order terms of the first step.
            let second = |of: [f64; 2]| 0.5 * (of[1] * newton[1] * newton[1] - of[0] * newton[0] * newton[0]);
            let cdf_bend = ends.map(|end| end.density * self.density_slope(&end));
            solve(height_gap + second(bend), mass_gap - second(cdf_bend))
        } else {
            newton.map(|step| step * (LONGEST / newton[1].abs()).min(1.0))
        };
        Step { by, size }
    }
}

/// The family's log density, which is power·t − weight·decay.
#[derive(Clone, Copy)]
struct Height {
    power: f64,
    weight: f64,
}

/// How far each end moves in t, and the size of Newton's step in units of the density's own scale.
struct Step {
    by: [f64; 2],
    size: f64,
}

/// A tail over the density of t: Σ Π (rate + j·x) / (shape + 1 + j), over shape. NaN if it is too slow.
#[inline]
fn tail_series(shape: f64, rate: f64, x: f64) -> f64 {
    /// Four terms to a round. Even at a ratio of 0.85, that many reach the last digit.
    const MOST_ROUNDS: usize = 60;
    /// A term below this share of the sum is under half of its last place.
    const LOST: f64 = 5e-17;
    let mut term = 1.0;
    let mut sum = 1.0;
    let (mut top, mut bottom) = (rate, shape + 1.0);
    for _ in 0..MOST_ROUNDS {
        // Four terms share one division.
        let tops = [top, top + x, top + 2.0 * x, top + 3.0 * x];
        let bottoms = [bottom, bottom + 1.0, bottom + 2.0, bottom + 3.0];
        let inverse = 1.0 / ((bottoms[0] * bottoms[1]) * (bottoms[2] * bottoms[3]));
        let nested =
            bottoms[2] * bottoms[3] * (bottoms[1] + tops[1]) + tops[1] * tops[2] * (bottoms[3] + tops[3]);
        sum += term * (tops[0] * nested * inverse);
        term *= (tops[0] * tops[1]) * (tops[2] * tops[3]) * inverse;
        if term < LOST * sum {
            return sum / shape;
        }
        (top, bottom) = (top + 4.0 * x, bottom + 4.0);
    }
    f64::NAN
}
