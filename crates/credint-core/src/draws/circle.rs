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
        let weight = |i: usize| weights.and_then(|weights| weights.get(i).copied()).unwrap_or(1.0);
        let average = |f: &dyn Fn(f64) -> f64| {
            angles.iter().enumerate().map(|(i, &x)| weight(i) * f(x)).sum::<f64>()
                / (0..angles.len()).map(weight).sum::<f64>()
        };
        let mean = into_turn(average(&f64::sin).atan2(average(&f64::cos)), start);
        let shortfall = average(&|x| 2.0 * ((x - mean) / 2.0).sin().powi(2));
        let circle = Self { start, mean, sd: (-2.0 * (-shortfall.min(1.0)).ln_1p()).sqrt() };
        let mut around: Vec<f64> = angles.iter().map(|&x| into_turn(x, start)).collect();
        around.sort_unstable_by(f64::total_cmp);
        let at = |i: usize| around[i % around.len()] + TAU * (i / around.len()) as f64;
        let widest = |from: std::ops::Range<usize>, span: usize| {
            from.max_by(|&a, &b| (at(a + span) - at(a)).total_cmp(&(at(b + span) - at(b))))
        };
        let span = around.len() / 50 + 1;
        let gap = widest(0..around.len(), span).and_then(|first| widest(first..first + span, 1));
        let cut = into_turn(gap.map_or(start, |i| (at(i) + at(i + 1)) / 2.0), mean - TAU);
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

/// The same turn taken the shorter way round, from −π up to π.
pub fn shorter_way(angle: f64) -> f64 {
    into_turn(angle, -PI)
}

/// The same angle within one turn from `start`.
fn into_turn(angle: f64, start: f64) -> f64 {
    angle - TAU * ((angle - start) / TAU).floor()
}
