//! The peaks of a landscape.

use super::knot::{Knot, TIE};
use super::landscape::Landscape;
use crate::Modes;

/// A pole that passes the other peaks on less than e to this power of the mass, about 1e-20, is out in a remote tail.
const LN_REMOTE: f64 = -46.0;

struct Peak {
    x: f64,
    height: f64,
    is_flat: bool,
    pole: Option<Knot>,
}

impl Landscape {
    /// The local modes.
    pub fn modes(&self) -> Modes {
        let peaks: Vec<Peak> = self.peak_knots().into_iter().map(|index| self.peak_at(index)).collect();
        Modes {
            highest: self.highest(&peaks).map(|peak| peak.x),
            all: peaks.iter().map(|peak| peak.x).collect(),
        }
    }

    /// The one pole, or else the first of the highest peaks. None for several poles or a flat top.
    fn highest<'a>(&self, peaks: &'a [Peak]) -> Option<&'a Peak> {
        let mut finite = peaks.iter().filter(|peak| peak.pole.is_none());
        let top = finite.clone().map(|peak| peak.height).fold(f64::NEG_INFINITY, f64::max);
        let mut poles = peaks.iter().filter(|peak| self.is_pole_above(peak, top));
        match (poles.next(), poles.next()) {
            (None, _) => {
                let tied = top - self.noise - TIE * (1.0 + top.abs());
                finite.find(|peak| peak.height >= tied).filter(|peak| !peak.is_flat)
            }
            (pole, None) => pole,
            _ => None,
        }
    }

    /// A pole that passes `top` only between two doubles does not count. Nor does one that a change of variables
    /// makes out of a remote tail, as exp does with a t.
    fn is_pole_above(&self, peak: &Peak, top: f64) -> bool {
        let Some(pole) = peak.pole else { return false };
        let is_remote = self.noise > 0.0 && pole.ln_mass_above(top) < LN_REMOTE;
        peak.height >= top && !is_remote
    }

    /// The index of the highest knot of each peak that stands clear of the valleys beside it.
    fn peak_knots(&self) -> Vec<usize> {
        let height = |i: usize| self.knots[i].height;
        let mut peaks = Vec::new();
        // The highest knot since the last valley, or the lowest since the last peak.
        let mut extreme = 0;
        let mut is_climbing = true;
        for i in 1..self.knots.len() {
            let goes_on = if is_climbing { height(i) > height(extreme) } else { height(i) < height(extreme) };
            if goes_on {
                extreme = i;
            } else if !self.is_level(height(i), height(extreme)) {
                if is_climbing {
                    peaks.push(extreme);
                }
                extreme = i;
                is_climbing = !is_climbing;
            }
        }
        if is_climbing && height(extreme) > f64::NEG_INFINITY {
            peaks.push(extreme);
        }
        peaks
    }

    /// The peak made of the knot at `index` and its neighbours at the same height.
    fn peak_at(&self, index: usize) -> Peak {
        let height = self.knots[index].height;
        let is_level = |knot: &&Knot| self.is_level(knot.height, height);
        let start = index - self.knots[..index].iter().rev().take_while(is_level).count();
        let end = index + self.knots[index..].iter().take_while(is_level).count();
        let run = &self.knots[start..end];
        let (first, last) = (run[0].position().get(), run[run.len() - 1].position().get());
        let is_flat =
            if self.is_integer { last - first > 1.0 } else { (start..end - 1).any(|i| self.is_flat(i)) };
        // Where noise makes turns beside a break, the break is the peak.
        let at_break = run.iter().find(|knot| knot.limit_of.is_some()).filter(|_| self.noise > 0.0);
        let at_break_or_turn = run.iter().find(|knot| knot.limit_of.is_some() || knot.slope == 0.0);
        let top = at_break.or(at_break_or_turn).unwrap_or(&self.knots[index]);
        let x = if is_flat { first.midpoint(last) } else { top.position().get() };
        Peak { x, height, is_flat, pole: run.iter().copied().find(Knot::is_pole) }
    }
}
