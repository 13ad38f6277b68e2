//! A function beside one end of a branch, as a polynomial in the distance from that end.
//!
//! There f(x) − f(end) cancels, and beside a turn so does the slope. The first derivative that does not vanish keeps
//! all its digits, so that is what is interpolated, and the rest is its integral.

use std::f64::consts::PI;

use super::branches::Function;
use crate::{Jet, Position};

/// The reach is short, so a polynomial with this many terms meets the tolerance on a smooth function.
const TERMS: usize = 7;
/// The expansion reaches as far as the value is within this share of the end's, and so has lost four digits.
const CANCELLING: f64 = 1e-4;
/// How closely the polynomial must match the derivative, between the points that it was made from.
const TOLERANCE: f64 = 1e-12;
/// The derivative may differ from its value at the end by this share, which keeps Newton's method safe.
const MOST_VARIATION: f64 = 0.25;
/// How often the reach is quartered before the function is taken to be singular at the end.
const ATTEMPTS: usize = 8;
/// An end is a turn if the slope would reach zero within this share of its position.
const AT_A_TURN: f64 = 1e-13;
/// The shares of the reach at which the polynomial is checked: beside the end, midway and at the far side.
const CHECKED_AT: [f64; 3] = [1e-3, 0.4, 1.0];
/// Newton's method starts within a quarter of the root and settles in a few steps. This ends a cycle in the last bit.
const MOST_NEWTON_STEPS: usize = 20;

/// f(end + reach·u) − f(end) = uᵒʳᵈᵉʳ · Σ terms[k]·uᵏ, for u from 0 to 1.
#[derive(Debug, Clone)]
pub(super) struct Expansion {
    end: Position,
    /// Signed, toward the inside of the branch.
    reach: f64,
    /// 2 at a turn, and otherwise 1.
    order: usize,
    terms: [f64; TERMS],
}

/// An argument of a function, with the derivatives there for each `step` of it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Preimage {
    pub x: Position,
    pub step: f64,
    pub slope: f64,
    pub curvature: f64,
}

impl Expansion {
    /// None where nothing cancels, or where the function is singular at `end`. `room` is signed.
    pub fn at(f: Function<'_>, end: Position, room: f64) -> Option<Self> {
        let at_end = f(Jet::variable(end, 1.0));
        let size = at_end.get().abs();
        let slope = at_end.slope().abs();
        let curvature = at_end.curvature().abs();
        let is_turn = slope <= AT_A_TURN * curvature * end.get().abs();
        let (order, cancelling) = if is_turn {
            (2, (CANCELLING * size / curvature).sqrt().max(CANCELLING.sqrt() * end.get().abs()))
        } else {
            (1, CANCELLING * size / slope)
        };
        if !(cancelling > 0.0 && cancelling.is_finite()) {
            return None;
        }
        let reaches =
            std::iter::successors(Some(cancelling.min(room.abs()).copysign(room)), |reach| Some(reach / 4.0));
        reaches.take(ATTEMPTS).find_map(|reach| Self::fit(f, end, reach, order))
    }

    /// None unless the polynomial matches the derivative of this order all along the reach.
    fn fit(f: Function<'_>, end: Position, reach: f64, order: usize) -> Option<Self> {
        let derivative = |u: f64| {
            let y = f(Jet::variable(end + reach * u, reach));
            if order == 1 { y.slope() } else { y.curvature() }
        };
        // Chebyshev's nodes, from 0 to 1.
        let nodes: [f64; TERMS] =
            std::array::from_fn(|i| (1.0 - (PI * (i as f64 + 0.5) / TERMS as f64).cos()) / 2.0);
        let powers = interpolate(&nodes, nodes.map(derivative));
        let is_sound = |u: f64| {
            let found = derivative(u);
            let interpolated = horner(powers.into_iter(), u);
            (found / interpolated - 1.0).abs() <= TOLERANCE
                && (found / powers[0] - 1.0).abs() <= MOST_VARIATION
        };
        let integrated = |k: usize| powers[k] / (k + 1..=k + order).product::<usize>() as f64;
        CHECKED_AT.into_iter().all(is_sound).then(|| Self {
            end,
            reach,
            order,
            terms: std::array::from_fn(integrated),
        })
    }

    /// The derivative of this degree by u, with its power of u left out.
    fn reduced(&self, degree: usize, u: f64) -> f64 {
        horner((0..TERMS).map(|k| falling_factorial(k + self.order, degree) * self.terms[k]), u)
    }

    /// Where the function has changed by `change` from the end, if that is within reach.
    pub fn invert(&self, change: f64) -> Option<Preimage> {
        if !(change.abs() <= self.reduced(0, 1.0).abs()) {
            return None;
        }
        // The roots are taken apart, since their quotient can underflow.
        let root = |value: f64| if self.order == 1 { value.abs() } else { value.abs().sqrt() };
        let mut u = root(change) / root(self.terms[0]);
        for _ in 0..MOST_NEWTON_STEPS {
            let (value, slope) = (self.reduced(0, u), self.reduced(1, u));
            let next = u + (root(change) / root(value) - u) * self.order as f64 * value / slope;
            let has_settled = (next - u).abs() <= f64::EPSILON * u;
            u = next;
            if has_settled {
                break;
            }
        }
        let (slope, curvature) = match self.order {
            1 => (self.reduced(1, u), horner((1..TERMS).map(|k| (k * (k + 1)) as f64 * self.terms[k]), u)),
            _ => (u * self.reduced(1, u), self.reduced(2, u)),
        };
        let step = self.reach.abs();
        Some(Preimage { x: self.end + self.reach * u, step, slope: slope * self.reach.signum(), curvature })
    }
}

/// The factor that this many derivatives bring down from a power.
fn falling_factorial(power: usize, degree: usize) -> f64 {
    (0..degree).map(|i| power as f64 - i as f64).product()
}

/// The polynomial with these coefficients, from the constant up.
fn horner(coefficients: impl DoubleEndedIterator<Item = f64>, u: f64) -> f64 {
    coefficients.rev().fold(0.0, |sum, coefficient| sum * u + coefficient)
}

/// The coefficients of the polynomial through `values`, by Newton's divided differences.
fn interpolate(nodes: &[f64; TERMS], mut values: [f64; TERMS]) -> [f64; TERMS] {
    for gap in 1..TERMS {
        for i in (gap..TERMS).rev() {
            values[i] = (values[i] - values[i - 1]) / (nodes[i] - nodes[i - gap]);
        }
    }
    for first in (0..TERMS - 1).rev() {
        for i in first..TERMS - 1 {
            values[i] -= nodes[first] * values[i + 1];
        }
    }
    values
}

#[cfg(test)]
mod tests {
    use super::Expansion;
    use crate::Jet;

    #[test]
    fn a_turn_is_inverted_to_full_precision_however_near() {
        // 3 + cos x falls from its top by 2·sin²(h/2).
        let expansion = Expansion::at(&|x: Jet| 3.0 + (x - 2.0).cos(), 2.0.into(), -1.0).unwrap();
        for h in [1e-2, 1e-7, 1e-30, 1e-150] {
            let found = expansion.invert(-2.0 * (h / 2.0f64).sin().powi(2)).unwrap();
            assert!((found.x.minus(2.0) / h + 1.0).abs() < 1e-12, "{h}: {found:?}");
            assert!((found.slope / found.step / h.sin() - 1.0).abs() < 1e-12, "{h}: {found:?}");
        }
    }

    #[test]
    fn a_singular_end_has_no_expansion() {
        assert!(Expansion::at(&|x: Jet| 1.0 + x.pow(1.5) + x, 0.0.into(), 1.0).is_none());
    }
}
