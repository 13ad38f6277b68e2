//! Angles, laid out on a line that is cut where they are sparsest.

use std::f64::consts::{PI, TAU};

use super::sorted::Sorted;
use crate::{Interval, Piece};

#[derive(Debug, Clone, Copy)]
pub(super) struct Circle {
    /// Where the draws' own range starts: 0 if some exceed π and none is negative, and otherwise −π.
    start: f64,
    pub mean: f64,
    pub sd: f64,
}

impl Circle {
    /// The circle, and the angles moved by whole turns so that they are contiguous around their mean.
    pub fn unwrap(angles: &[f64], weights: Option<&[f64]>) -> (Self, Vec<f64>) {
        let start =
            if angles.iter().all(|&x| x >= 0.0) && angles.iter().any(|&x| x > PI) { 0.0 } else { -PI };
        let sine = average(angles, weights, f64::sin);
        let cosine = average(angles, weights, f64::cos);
        let mean = into_turn(sine.atan2(cosine), start);
        // One less the mean resultant length, in a form that keeps its digits for close angles.
        let shortfall = average(angles, weights, |x| 2.0 * ((x - mean) / 2.0).sin().powi(2));
        let circle = Self { start, mean, sd: (-2.0 * (-shortfall.min(1.0)).ln_1p()).sqrt() };
        let cut = into_turn(sparsest_point(angles, start), mean - TAU);
        (circle, angles.iter().map(|&x| into_turn(x, cut)).collect())
    }

    /// The angle in the draws' own range.
    pub fn wrap(self, angle: f64) -> f64 {
        into_turn(angle, self.start)
    }

    /// A piece in the draws' own range: two, if it crosses the end of that range.
    pub fn split(self, piece: Piece, sorted: &Sorted) -> Vec<Piece> {
        let (lower, upper) = (self.wrap(piece.interval.lower()), self.wrap(piece.interval.upper()));
        if lower <= upper {
            return vec![Piece { interval: Interval::between(lower, upper), ..piece }];
        }
        let seam = piece.interval.lower() + (self.start + TAU - lower);
        let before = sorted.weight_of(sorted.indices_of(Interval::between(piece.interval.lower(), seam)))
            / sorted.total();
        vec![
            Piece { interval: Interval::between(self.start, upper), mass: piece.mass - before },
            Piece { interval: Interval::between(lower, self.start + TAU), mass: before },
        ]
    }
}

fn average(angles: &[f64], weights: Option<&[f64]>, f: impl Fn(f64) -> f64) -> f64 {
    let weight = |i: usize| weights.and_then(|weights| weights.get(i).copied()).unwrap_or(1.0);
    let sum: f64 = angles.iter().enumerate().map(|(i, &x)| weight(i) * f(x)).sum();
    sum / (0..angles.len()).map(weight).sum::<f64>()
}

/// The middle of the widest gap in the sparsest arc, or `start` if there are no angles.
fn sparsest_point(angles: &[f64], start: f64) -> f64 {
    /// An arc holds one in this many draws, so that a chance gap among dense ones does not win.
    const ARCS: usize = 50;
    let mut around: Vec<f64> = angles.iter().map(|&x| into_turn(x, start)).collect();
    around.sort_unstable_by(f64::total_cmp);
    // Positions past the last go round again.
    let at = |i: usize| around[i % around.len()] + TAU * (i / around.len()) as f64;
    let wider = |a: usize, b: usize, gaps: usize| (at(a + gaps) - at(a)).total_cmp(&(at(b + gaps) - at(b)));
    let gaps = around.len() / ARCS + 1;
    let Some(arc) = (0..around.len()).max_by(|&a, &b| wider(a, b, gaps)) else { return start };
    let gap = (arc..arc + gaps).max_by(|&a, &b| wider(a, b, 1)).unwrap_or(arc);
    (at(gap) + at(gap + 1)) / 2.0
}

/// An angle in radians, moved by whole turns to lie from −π up to π.
pub fn shorter_way(angle: f64) -> f64 {
    into_turn(angle, -PI)
}

/// The same angle within one turn from `start`.
fn into_turn(angle: f64, start: f64) -> f64 {
    angle - TAU * ((angle - start) / TAU).floor()
}
