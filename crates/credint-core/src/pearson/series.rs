//! Temme's uniform expansion, solved in normal scores.
//!
//! A Pearson density has (ln f)′ = −(x − m)/Q(x) with Q quadratic. Define z by f(x) = f(m)·exp(−z²/2). Then
//! u = (x − m)/√Q(m) obeys u·u′ = z(1 + p·u + q·u²), which gives its power series in z. Integrating by parts,
//! the cdf is Φ(z) − φ(z)·h(z) for another power series h, and every HPD interval is z ∈ [−r, r].

use crate::Interval;

/// A series that needs more terms than this converges too slowly to be worth its cost.
const MOST_TERMS: usize = 44;
/// Room for the few terms past the last that the recurrences read and write.
const ROOM: usize = MOST_TERMS + 4;
/// Beyond this score, a normal's tail is below the range of doubles.
const FARTHEST_SCORE: f64 = 40.0;
/// Two terms in a row that add less than this to the solution, in sds, are lost in its rounding.
const LOST: f64 = 4e-15;
/// Halley's method cubes the error, so after a step this short what is left is rounding.
const LAST_STEP: f64 = 2e-5;
/// The start is close, so a solve that needs more steps than this is not converging.
const MOST_STEPS: usize = 6;
/// The reach is an estimate, and a solution may pass it by this factor.
const REACH_SLACK: f64 = 1.02;
/// The series of [`normal_gap`] is like that of exp(score · shift), and is trusted for arguments up to this.
const LARGEST_GAP_ARGUMENT: f64 = 3.0;

/// 1/k, which spares the recurrences a division for each term.
const RECIPROCALS: [f64; ROOM] = {
    let mut table = [0.0; ROOM];
    let mut k = 1;
    while k < table.len() {
        table[k] = 1.0 / k as f64;
        k += 1;
    }
    table
};

/// x = mode + scale·u, where u·u′ = z(1 + p·u + q·u²).
#[derive(Debug, Clone, Copy)]
pub(crate) struct Expansion {
    pub mode: f64,
    pub scale: f64,
    pub p: f64,
    pub q: f64,
    /// If not zero, x is mode + scale·v instead, where v + root·v² = u: the square root of a Pearson variable.
    pub root: f64,
}

impl Expansion {
    /// The series is asymptotic: below this power in the density, it turns before it reaches full accuracy.
    pub const LEAST_POWER: f64 = 8.0;
}

/// What to solve for: the point with a normal's cdf at `score`, or the HPD with a normal's mass within ±`score`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Target {
    pub score: f64,
    /// The even part of h cancels between an HPD's two ends.
    even_weight: f64,
}

impl Target {
    pub fn quantile(score: f64) -> Self {
        Self { score, even_weight: 1.0 }
    }

    pub fn hpd(score: f64) -> Self {
        Self { score, even_weight: 0.0 }
    }
}

/// The family's values at a solved z and at −z.
#[derive(Debug, Clone, Copy)]
pub(super) struct Solved {
    pub x: f64,
    mirror: f64,
}

impl Solved {
    /// The HPD interval that ends at `x`.
    #[inline]
    pub fn interval(self) -> Interval {
        Interval::between(self.mirror, self.x)
    }
}

pub(super) struct Series {
    expansion: Expansion,
    /// The coefficients of u and of h, by the power of z.
    u: [f64; ROOM],
    h: [f64; ROOM],
    terms: usize,
    /// The largest |z| at which the terms left out are negligible.
    reach: f64,
}

impl Series {
    /// Takes terms until two in a row are lost in rounding, or declines.
    #[inline]
    pub fn new(expansion: Expansion, farthest_score: f64) -> Option<Self> {
        let Expansion { p, q, root, .. } = expansion;
        // The solved z differs from its score by a share for the kurtosis and a shift for the skew.
        let reach = farthest_score * (1.0 + q.abs()) + 0.8 * p.abs();
        if !(reach < FARTHEST_SCORE) {
            return None;
        }
        // The coefficients of u and of u².
        let (mut u, mut square) = ([0.0; ROOM], [0.0; ROOM]);
        (u[1], square[2]) = (1.0, 1.0);
        // A term's weight is what a unit of it adds to the solution: reachᵏ directly, and more through h.
        let mut power = reach;
        let (mut earlier_weight, mut weight) = (1.0, reach.max(0.5));
        let mut last_size = 1.0;
        let mut terms = 1;
        loop {
            terms += 1;
            let k = terms;
            if k > MOST_TERMS {
                return None;
            }
            square[k + 1] = 2.0 * RECIPROCALS[k + 1] * (p * u[k - 1] + q * square[k - 1]);
            u[k] = 0.5 * square[k + 1] - half_inner_square(&u, k + 1, 2);
            power *= reach;
            (earlier_weight, weight) = (weight, power + k as f64 * earlier_weight);
            let size = u[k].abs() * weight;
            if size + last_size < LOST {
                break;
            }
            last_size = size;
        }
        if root != 0.0 {
            for k in 2..=terms {
                u[k] -= 2.0 * root * half_inner_square(&u, k, 1);
            }
        }
        let mut h = [0.0; ROOM];
        for k in (1..terms).rev() {
            h[k - 1] = (k + 1) as f64 * (u[k + 1] + h[k + 1]);
        }
        let normaliser = 1.0 / (1.0 + h[1]);
        for term in &mut h[..terms] {
            *term *= normaliser;
        }
        Some(Self { expansion, u, h, terms, reach })
    }

    /// Solves for each target, or declines. The targets advance together, which vectorises.
    #[inline]
    pub fn solve<const N: usize>(&self, targets: [Target; N]) -> Option<[Solved; N]> {
        let scores = targets.map(|target| target.score);
        let even_weights = targets.map(|target| target.even_weight);
        let h = &self.h;
        // Start from the root of the equation's leading terms.
        let mut shift: [f64; N] = std::array::from_fn(|i| {
            let (z, even) = (scores[i], even_weights[i]);
            let first = even * (h[0] + h[2] * z * z) + z * (h[1] + h[3] * z * z);
            first * (1.0 + h[1] - 0.5 * z * first - first * first / 3.0)
        });
        for _ in 0..MOST_STEPS {
            let z: [f64; N] = std::array::from_fn(|i| scores[i] + shift[i]);
            let gap = normal_gap(scores, shift);
            let [h0, h1, h2] = self.h_and_derivatives(z, even_weights);
            let mut total_step: f64 = 0.0;
            for i in 0..N {
                // Halley's step on φ(z)·(gap − h), with φ divided out.
                let value = gap[i] - h0[i];
                let slope = 1.0 + z[i] * h0[i] - h1[i];
                let bend = h0[i] + z[i] * (h1[i] - slope) - h2[i];
                let step = value * slope / (slope * slope - 0.5 * value * bend);
                shift[i] -= step;
                total_step += step.abs() * (1.0 + z[i].abs());
            }
            if total_step < LAST_STEP {
                let z: [f64; N] = std::array::from_fn(|i| scores[i] + shift[i]);
                let trusted = (0..N).all(|i| {
                    z[i].abs() <= self.reach * REACH_SLACK
                        && (shift[i] * (1.0 + scores[i].abs())).abs() < LARGEST_GAP_ARGUMENT
                });
                return trusted.then(|| self.values(z));
            }
        }
        None
    }

    /// h, h′ and h″, with the even part weighted. Horner's rule runs in z², on both parts at once.
    #[inline]
    fn h_and_derivatives<const N: usize>(&self, z: [f64; N], even_weights: [f64; N]) -> [[f64; N]; 3] {
        let square = z.map(|z| z * z);
        // Each part as a polynomial in z², and its derivative by z².
        let (mut even, mut even_slope) = ([0.0; N], [0.0; N]);
        let (mut odd, mut odd_slope) = ([0.0; N], [0.0; N]);
        for pair in self.h[..self.terms].as_chunks::<2>().0.iter().rev() {
            for i in 0..N {
                even_slope[i] = even_slope[i] * square[i] + even[i];
                even[i] = even[i] * square[i] + pair[0];
                odd_slope[i] = odd_slope[i] * square[i] + odd[i];
                odd[i] = odd[i] * square[i] + pair[1];
            }
        }
        let h = &self.h;
        [
            std::array::from_fn(|i| even_weights[i] * even[i] + z[i] * odd[i]),
            std::array::from_fn(|i| {
                even_weights[i] * 2.0 * z[i] * even_slope[i] + odd[i] + 2.0 * square[i] * odd_slope[i]
            }),
            // The second derivative only shapes the step, so its leading terms are enough.
            std::array::from_fn(|i| {
                even_weights[i] * (2.0 * even_slope[i] + 8.0 * square[i] * (h[4] + 3.0 * square[i] * h[6]))
                    + z[i] * (6.0 * odd_slope[i] + 8.0 * square[i] * (h[5] + 3.0 * square[i] * h[7]))
            }),
        ]
    }

    #[inline]
    fn values<const N: usize>(&self, z: [f64; N]) -> [Solved; N] {
        let (mut even, mut odd) = ([0.0; N], [0.0; N]);
        for pair in self.u[..self.terms / 2 * 2 + 2].as_chunks::<2>().0.iter().rev() {
            for i in 0..N {
                even[i] = even[i] * (z[i] * z[i]) + pair[0];
                odd[i] = odd[i] * (z[i] * z[i]) + pair[1];
            }
        }
        let Expansion { mode, scale, .. } = self.expansion;
        std::array::from_fn(|i| Solved {
            x: mode + scale * (even[i] + z[i] * odd[i]),
            mirror: mode + scale * (even[i] - z[i] * odd[i]),
        })
    }
}

/// Half the sum of u[i]·u[total − i] over i from `first` to `total − first`.
#[inline]
fn half_inner_square(u: &[f64], total: usize, first: usize) -> f64 {
    let middle =
        if total.is_multiple_of(2) && total / 2 >= first { 0.5 * u[total / 2] * u[total / 2] } else { 0.0 };
    // The newest terms come last, so the sum can start before they are ready.
    (first..total.div_ceil(2)).rev().fold(middle, |sum, i| sum + u[i] * u[total - i])
}

/// (Φ(score + shift) − Φ(score)) / φ(score + shift), by its Taylor series, which needs no special function.
#[inline]
fn normal_gap<const N: usize>(scores: [f64; N], shift: [f64; N]) -> [f64; N] {
    /// Terms this small, in sds, no longer move the solution.
    const NEGLIGIBLE: f64 = 1e-15;
    let (mut earlier, mut term) = ([0.0; N], shift);
    let mut sum = shift;
    let linear: [f64; N] = std::array::from_fn(|i| scores[i] * shift[i]);
    let square = shift.map(|shift| shift * shift);
    for pair in RECIPROCALS[2..].as_chunks::<2>().0 {
        let mut size = 0.0;
        for i in 0..N {
            earlier[i] = term[i] * (linear[i] * pair[0]) + earlier[i] * (square[i] * pair[0]);
            term[i] = earlier[i] * (linear[i] * pair[1]) + term[i] * (square[i] * pair[1]);
            sum[i] += earlier[i] + term[i];
            size += earlier[i].abs() + term[i].abs();
        }
        if size < NEGLIGIBLE {
            break;
        }
    }
    sum
}
