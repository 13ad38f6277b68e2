//! The first look at an unnormalised density.

use std::ops::Range;

use crate::doubles::LN_HUGE;
use crate::numeric::{Mesh, landmarks};
use crate::{Brief, Error, Position, Result, check};

/// Sizes from `from`, each `ratio` times the last, that stay below `to`.
struct Ladder {
    from: f64,
    to: f64,
    ratio: f64,
}

impl Ladder {
    fn rungs(&self) -> impl Iterator<Item = f64> {
        std::iter::successors(Some(self.from), |x| Some(x * self.ratio)).take_while(|&x| x < self.to)
    }
}

/// Distances from zero: close together where parameters usually lie, and ever coarser toward the ends of doubles.
const FROM_ZERO: [Ladder; 7] = [
    Ladder { from: 1e-280, to: 1e-40, ratio: 1e20 },
    Ladder { from: 1e-40, to: 1e-8, ratio: 1e4 },
    Ladder { from: 1e-8, to: 1e-2, ratio: 1.6 },
    Ladder { from: 1e-2, to: 1e3, ratio: 1.09 },
    Ladder { from: 1e3, to: 1e10, ratio: 1.3 },
    Ladder { from: 1e10, to: 1e40, ratio: 1e4 },
    Ladder { from: 1e40, to: 1e281, ratio: 1e20 },
];
/// Distances from a bound or a hint, as shares of its size.
const FROM_A_POINT: Ladder = Ladder { from: 1e-12, to: 1.0, ratio: 8.0 };
/// The even steps across a finite range.
const EVEN_STEPS: u32 = 512;
/// At these sizes a formula's terms seldom overflow or cancel, so a NaN is the formula's own fault.
const MODERATE: Range<f64> = 1e-8..1e8;

/// A mesh of the places to look first. Fails if the density is undefined where that matters.
pub(super) fn mesh(
    lower: f64,
    upper: f64,
    hints: &[f64],
    ln_density: &dyn Fn(Position) -> f64,
) -> Result<Mesh> {
    check::that(upper > lower, "the upper bound", upper, "above the lower bound")?;
    let probes = positions(lower, upper, hints);
    let heights: Vec<f64> = probes.iter().map(|&x| ln_density(x.into())).collect();
    match undefined_at(&probes, &heights) {
        Some(x) => {
            Err(Error::Undefined(format!("the density is negative or undefined at x = {:.4}", Brief(x))))
        }
        None => Ok(Mesh::new(lower, upper, [], probes)),
    }
}

/// Ladders out from zero, each bound and each hint, and an even grid on a finite range.
fn positions(lower: f64, upper: f64, hints: &[f64]) -> Vec<f64> {
    let mut probes: Vec<f64> = FROM_ZERO.iter().flat_map(Ladder::rungs).flat_map(|x| [x, -x]).collect();
    probes.push(0.0);
    for &centre in hints.iter().chain([&lower, &upper]).filter(|x| x.is_finite() && **x != 0.0) {
        probes
            .extend(FROM_A_POINT.rungs().flat_map(|share| [centre * (1.0 - share), centre * (1.0 + share)]));
        probes.push(centre);
    }
    let width = upper - lower;
    if width.is_finite() {
        probes.extend((1..EVEN_STEPS).map(|i| lower + width * f64::from(i) / f64::from(EVEN_STEPS)));
    }
    probes.retain(|&x| lower < x && x < upper);
    landmarks::tidy(probes)
}

/// Of the probes at which a NaN is a fault, the one whose size is nearest to 1.
///
/// A lone NaN, such as 0/0 makes, is no fault. Nor is one beside zero, or one far out where the density has died away.
fn undefined_at(probes: &[f64], heights: &[f64]) -> Option<f64> {
    let top = heights.iter().copied().filter(|height| height.is_finite()).fold(f64::NEG_INFINITY, f64::max);
    let is_alive = |height: f64| height > top - LN_HUGE;
    let is_fault = |&i: &usize| {
        let size = probes[i].abs();
        let matters =
            MODERATE.contains(&size) || (size > MODERATE.start && neighbours(heights, i).any(is_alive));
        neighbours(heights, i).any(f64::is_nan) && matters
    };
    let faults = (0..probes.len()).filter(|&i| heights[i].is_nan()).filter(is_fault).map(|i| probes[i]);
    faults.min_by(|a, b| a.abs().ln().abs().total_cmp(&b.abs().ln().abs()))
}

fn neighbours(heights: &[f64], i: usize) -> impl Iterator<Item = f64> {
    [i.wrapping_sub(1), i + 1].into_iter().filter_map(|j| heights.get(j).copied())
}
