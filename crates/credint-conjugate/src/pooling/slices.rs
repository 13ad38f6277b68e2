//! The sizes at which the hyperposterior is taken. A *slice* is the hyperposterior along the centre, at one size.

use credint_core::Result;

use super::marginal::{LEAST_LN_SIZE, Marginal, SCAN_DEPTH, SCAN_STEP};
use super::population::{FAILURE, Poolable};
use super::ridge::{Ridge, climb};

/// How far below its top, in logs, the hyperposterior is followed. What is left is about 1e-8 of it.
pub(super) const DEPTH: f64 = 18.0;
/// The widest step in the centre or the log size. The hyperprior itself bends on a scale of about 1.
pub(super) const WIDEST_STEP: f64 = 0.6;
/// Below this log size, a smaller population only scales down the weight and the shapes of a larger one.
const LN_SMALLEST_SLICE: f64 = -12.0;
/// A ridge only anchors a row of nodes that are about an sd apart, so it is placed to this many sds.
const RIDGE_TOLERANCE: f64 = 0.02;
/// A step that is wider than the peak's sd is cut to this many sds, where the trapezoid rule is good to 1e-10.
const STEP_IN_SDS: f64 = 0.9;
/// The sd from a far too wide step is rough, so one round cuts the step to no less than this share.
const DEEPEST_CUT: f64 = 0.25;
/// The rounds of moving to the peak and cutting the step. A handful do, from the first scan's top.
const MOST_ROUNDS: usize = 40;
/// A smooth hyperposterior needs some hundreds of slices at most, so a walk this long has failed.
const MOST_SLICES: usize = 2000;

/// One size, and the top of the hyperposterior there.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub ln_size: f64,
    pub ridge: Ridge,
    /// The population's own sd, on the scale of the centre.
    pub spread: f64,
    /// The ridge's sd, or the length of its straight tail if that is more.
    pub width: f64,
}

impl Slice {
    /// The slice at this size, whose ridge is sought from the centre `near`.
    fn at<M: Poolable>(marginal: &Marginal<M>, ln_size: f64, near: f64) -> Result<Self> {
        let ridge = climb(|centre| marginal.ln_hyperposterior(centre, ln_size), near, RIDGE_TOLERANCE)?;
        let tail = marginal.straight_tail(ln_size).map_or(0.0, |tail| tail.rate.recip());
        let width = if ln_size < 0.0 { ridge.sd.max(tail) } else { ridge.sd };
        Ok(Self { ln_size, ridge, spread: M::spread(ridge.centre, ln_size.exp()), width })
    }

    /// The slice that is `step` further on in the log size.
    fn beside<M: Poolable>(&self, marginal: &Marginal<M>, step: f64) -> Result<Self> {
        Self::at(marginal, self.ln_size + step, self.ridge.centre)
    }

    pub fn ln_mass(&self) -> f64 {
        self.ridge.height + self.width.ln()
    }

    /// The one with more mass, and `other` in a tie.
    fn or_heavier(self, other: Self) -> Self {
        std::cmp::max_by(self, other, |a, b| a.ln_mass().total_cmp(&b.ln_mass()))
    }

    fn counts_beside(&self, peak: &Self) -> bool {
        self.ln_mass() + ln_influence(self.ln_size) > peak.ln_mass() - DEPTH
    }
}

/// How far a small population counts beyond its weight. The log of an empty group's parameter has a variance of about
/// 1 / size² under it.
pub(super) fn ln_influence(ln_size: f64) -> f64 {
    -2.0 * ln_size.min(0.0)
}

/// Evenly spaced slices in ascending order, close enough for the sharpest peak, over every size that has mass.
pub(super) fn slices<M: Poolable>(marginal: &Marginal<M>) -> Result<Vec<Slice>> {
    let scan = Scan::of(marginal)?;
    let (peak, step) = peak_and_step(marginal, scan.top)?;
    let mut slices = vec![peak];
    for direction in [-1.0, 1.0] {
        let mut last = peak;
        // A dip does not end the walk while the scan saw mass beyond it.
        while last.counts_beside(&peak) || scan.has_mass_beyond(&last, direction, &peak) {
            if slices.len() > MOST_SLICES {
                return Err(FAILURE);
            }
            if direction < 0.0 && last.ln_size < LN_SMALLEST_SLICE {
                break;
            }
            last = last.beside(marginal, direction * step)?;
            slices.push(last);
        }
    }
    slices.sort_by(|a, b| a.ln_size.total_cmp(&b.ln_size));
    Ok(slices)
}

/// A first, coarse pass from the largest size down.
struct Scan {
    slices: Vec<Slice>,
    top: Slice,
}

impl Scan {
    fn of<M: Poolable>(marginal: &Marginal<M>) -> Result<Self> {
        let mut last = Slice::at(marginal, marginal.largest_ln_size, marginal.pooled_centre)?;
        let mut slices = vec![last];
        let mut top = last;
        while last.ln_size > LEAST_LN_SIZE
            && (last.ln_size > 0.0 || last.ln_mass() > top.ln_mass() - SCAN_DEPTH)
        {
            last = last.beside(marginal, -SCAN_STEP)?;
            slices.push(last);
            top = top.or_heavier(last);
        }
        Ok(Self { slices, top })
    }

    fn has_mass_beyond(&self, slice: &Slice, direction: f64, peak: &Slice) -> bool {
        self.slices
            .iter()
            .any(|far| far.counts_beside(peak) && (far.ln_size - slice.ln_size) * direction > 0.0)
    }
}

/// The heaviest slice near `peak`, and a step in the log size that is no wider than the sd there.
fn peak_and_step<M: Poolable>(marginal: &Marginal<M>, mut peak: Slice) -> Result<(Slice, f64)> {
    let mut step = WIDEST_STEP;
    for _ in 0..MOST_ROUNDS {
        let (left, right) = (peak.beside(marginal, -step)?, peak.beside(marginal, step)?);
        // For a normal peak this is (step / sd)².
        let fall = 2.0 * peak.ln_mass() - left.ln_mass() - right.ln_mass();
        if left.ln_mass().max(right.ln_mass()) > peak.ln_mass() {
            peak = left.or_heavier(right);
        } else if fall > 1.0 {
            step *= (STEP_IN_SDS / fall.sqrt()).max(DEEPEST_CUT);
        } else {
            break;
        }
    }
    Ok((peak, step))
}
