//! The highest-density region of a continuous distribution: the level whose cut holds the mass.
//!
//! The mass of a cut rises with its depth, smoothly except at a plateau, where it jumps. So the plateaus are tried
//! first, and Newton's method then runs between two of them. Its last step moves the ends instead of the level.

use super::cut::{Cut, Cutter, End, NEAR_TURN, Span, WHAT};
use super::knot::Knot;
use super::landscape::Landscape;
use super::plateau;
use crate::numeric::find_root;
use crate::{Error, Interval, Mass, Piece, Region, Result, Univariate};

/// The relative error in the mass that the last Newton step can be trusted to remove.
const TOLERANCE: f64 = 1e-9;
/// A plateau's cut that is this close to the mass, relatively, needs nothing added or taken away.
const EXACTLY: f64 = 1e-13;
/// Over a longer change of level than this, the ends no longer move in straight lines.
const LONGEST_STEP: f64 = 1e-3;
/// A piece's mass may fall short of its width at the level by this share, which the last step can account for.
const MOST_SHORTFALL: f64 = LONGEST_STEP;
/// No level lies deeper than this: the logs of all positive doubles span less than 1,500.
const DEEPEST: f64 = 1e4;
/// An end beyond this has run into the limit of doubles.
const LARGEST_END: f64 = 1e307;
/// An end nearer to zero than this is about to underflow, so it is no more exact than that.
const LEAST_ROUNDING: f64 = 1e-300;

pub(super) fn solve(distribution: &dyn Univariate, landscape: &Landscape, mass: Mass) -> Result<Region> {
    let cutter = Cutter { distribution, landscape, mass, turn: landscape.smooth_top() };
    let shallow = if landscape.has_pole() { f64::NEG_INFINITY } else { cutter.depth_of(landscape.top()) };
    let depths = match cutter.among_plateaus(Depths { shallow, deep: DEEPEST })? {
        Found::Region(region) => return Ok(region),
        Found::Between(depths) => depths,
    };
    let trial = cutter.search(depths)?;
    let Some(valley) = valley_just_below(landscape, cutter.level_at(trial.depth)) else {
        return cutter.finish(trial);
    };
    // Heights cancel near a valley as they do near a peak, so a narrow gap is solved again from that valley.
    let cutter = Cutter { turn: Some(valley), ..cutter };
    cutter.finish(cutter.search(Depths { shallow: -NEAR_TURN, deep: NEAR_TURN })?)
}

/// The highest valley in which `level` opens a narrow gap.
fn valley_just_below(landscape: &Landscape, level: f64) -> Option<&Knot> {
    // The gap may be so narrow that the search ended a rounding error below the valley, where there is none.
    let clearances = -landscape.uncertainty(level)..NEAR_TURN / 2.0;
    let close = landscape.valleys().filter(|valley| clearances.contains(&(level - valley.height)));
    close.max_by(|a, b| a.height.total_cmp(&b.height))
}

/// The depths between which the level lies.
#[derive(Clone, Copy)]
struct Depths {
    shallow: f64,
    deep: f64,
}

enum Found {
    Region(Region),
    /// The density is nowhere flat between these depths.
    Between(Depths),
}

/// A depth that was tried, and its cut.
struct Trial {
    depth: f64,
    cut: Cut,
}

/// The stretch between two knots, as if the density were constant there.
struct Slab {
    depth: f64,
    mass: f64,
}

impl Cutter<'_> {
    /// Bisects on the plateaus, until one's jump passes the mass or the level lies between two.
    fn among_plateaus(&self, mut depths: Depths) -> Result<Found> {
        let levels = plateau::levels(self.landscape);
        let mut candidates = &levels[..];
        while !candidates.is_empty() {
            let middle = candidates.len() / 2;
            let level = candidates[middle];
            let margin = 2.0 * self.landscape.uncertainty(level);
            let just_above = self.depth_of(level) - margin;
            let just_below = self.depth_of(level) + margin;
            let without = self.cut(just_above)?;
            let with = self.cut(just_below)?;
            if self.excess(&with).value < -EXACTLY {
                depths.shallow = depths.shallow.max(just_below);
                candidates = &candidates[middle + 1..];
            } else if self.excess(&without).value > EXACTLY {
                depths.deep = just_above;
                candidates = &candidates[..middle];
            } else {
                return self.on_plateau(level, &without, &with).map(Found::Region);
            }
        }
        Ok(Found::Between(depths))
    }

    /// The region at a plateau's level, given the cuts without and with that plateau.
    fn on_plateau(&self, level: f64, without: &Cut, with: &Cut) -> Result<Region> {
        let share = (self.missing(without) / (with.inside - without.inside)).clamp(0.0, 1.0);
        let is_all_or_none = !(share < 1.0 - EXACTLY) || share < EXACTLY * without.inside;
        if is_all_or_none {
            return self.report(level, if share < 0.5 { without } else { with }, true);
        }
        // A computed density's slope is noise where it is flat.
        let is_computed = self.distribution.structure().is_computed();
        let slope = |x| if is_computed { 0.0 } else { self.distribution.tangent(x).slope };
        let cut = self.weigh(plateau::spans(without, with, share, slope))?;
        if self.missing(&cut).abs() < TOLERANCE {
            self.report(level, &cut, false)
        } else {
            Err(Error::Accuracy(WHAT))
        }
    }

    /// Newton's method on the depth. Returns its last trial.
    fn search(&self, Depths { shallow, deep }: Depths) -> Result<Trial> {
        let mut last = None;
        let root = find_root(WHAT, (shallow, deep), self.first_guess(), TOLERANCE, |depth| {
            let cut = self.cut(depth)?;
            let excess = self.excess(&cut);
            last = Some(Trial { depth, cut });
            Ok(excess)
        })?;
        match last {
            Some(trial) => Ok(trial),
            None => Ok(Trial { depth: root.get(), cut: self.cut(root.get())? }),
        }
    }

    /// The depth at which the slabs, taken from the highest down, hold the mass. NaN if there are none.
    fn first_guess(&self) -> f64 {
        let slabs = self.landscape.knots.windows(2).map(|pair| self.slab(&pair[0], &pair[1]));
        let mut slabs: Vec<Slab> =
            slabs.filter(|slab| slab.depth.is_finite() && slab.mass.is_finite()).collect();
        slabs.sort_unstable_by(|a, b| a.depth.total_cmp(&b.depth));
        let mut missing = self.mass.get() * slabs.iter().map(|slab| slab.mass).sum::<f64>();
        for slab in slabs {
            missing -= slab.mass;
            if missing <= 0.0 {
                return slab.depth;
            }
        }
        f64::NAN
    }

    fn slab(&self, a: &Knot, b: &Knot) -> Slab {
        // A pole's own height holds over next to none of the way.
        let height =
            if a.is_pole() || b.is_pole() { a.height.min(b.height) } else { a.height.midpoint(b.height) };
        Slab { depth: self.depth_of(height), mass: (height + b.x.minus(a.x).ln()).exp() }
    }

    /// Takes the last Newton step on the ends themselves, which are finer than the level.
    fn finish(&self, Trial { depth, mut cut }: Trial) -> Result<Region> {
        let missing = self.missing(&cut);
        let step = missing / cut.growth();
        if step.is_finite() {
            // A longer step means that the ends are right to rounding, if at all, and only their masses change.
            let travel = if step.abs() <= LONGEST_STEP { step } else { 0.0 };
            for (span, mass) in cut.spans.iter_mut().zip(&mut cut.masses) {
                for end in [&mut span.start, &mut span.end] {
                    end.x = end.x + end.speed * travel;
                    *mass += end.growth * step;
                }
            }
        }
        let overflows = cut.ends().any(|end| end.x.get().abs() > LARGEST_END);
        if overflows || !(missing.abs() <= self.allowance() || self.is_right_to_rounding(&cut)?) {
            return Err(Error::Accuracy(WHAT));
        }
        self.report(self.level_at(depth), &cut, true)
    }

    /// How much mass a finished cut may lack or have to spare.
    fn allowance(&self) -> f64 {
        TOLERANCE * self.mass.get().min(self.mass.outside())
    }

    /// Whether moving the ends by a few doubles passes the mass. It is the test where a double spans a real share.
    fn is_right_to_rounding(&self, cut: &Cut) -> Result<bool> {
        Ok(self.missing_if_moved(cut, 1.0)? <= self.allowance()
            && self.missing_if_moved(cut, -1.0)? >= -self.allowance())
    }

    /// The mass that a cut lacks once its ends have moved by their rounding: out if `outward` is 1, and in if −1.
    fn missing_if_moved(&self, cut: &Cut, outward: f64) -> Result<f64> {
        let moved = |&Span { start, end }: &Span| {
            let from = start.x - outward * self.rounding(start);
            let to = end.x + outward * self.rounding(end);
            Span::fixed(from, if to < from { from } else { to })
        };
        Ok(self.missing(&self.weigh(cut.spans.iter().map(moved).collect())?))
    }

    /// How far rounding may have put an end from its place. One at a break is exact.
    fn rounding(&self, end: End) -> f64 {
        let is_break = self.landscape.knots.iter().any(|knot| knot.limit_of == Some(end.x));
        if is_break { 0.0 } else { 2.0 * f64::EPSILON * end.x.get().abs() + LEAST_ROUNDING }
    }

    /// Fails if a piece holds less than its width at the level would, for then the density and the tails disagree.
    fn report(&self, level: f64, cut: &Cut, is_unique: bool) -> Result<Region> {
        let mut pieces = Vec::with_capacity(cut.spans.len());
        for (Span { start, end }, &mass) in cut.spans.iter().zip(&cut.masses) {
            let rounding = 4.0 * f64::EPSILON * start.x.get().abs().max(end.x.get().abs());
            let least_width = (end.x.minus(start.x) - rounding).max(0.0);
            let least_mass = (level + least_width.ln()).exp();
            if mass < least_mass * (1.0 - MOST_SHORTFALL) - TOLERANCE {
                return Err(Error::Accuracy(WHAT));
            }
            pieces.push(Piece { interval: Interval::between(start.x.get(), end.x.get()), mass });
        }
        Region::new(pieces, self.mass.get(), is_unique)
    }
}
