//! The highest-density region of a continuous distribution: the level whose cut holds the mass.

use super::cut::{Cut, Cutter, End, SHALLOW, WHAT};
use super::landscape::{Knot, Landscape};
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
/// No level lies further below the datum than this.
const DEEPEST: f64 = 1e4;
/// An end beyond this has run into the limit of doubles.
const LARGEST_END: f64 = 1e307;

pub(super) fn solve(
    distribution: &(impl Univariate + ?Sized),
    landscape: &Landscape,
    mass: Mass,
) -> Result<Region> {
    let mut turns = landscape.knots.iter().filter(|knot| knot.is_turn() && knot.height.is_finite());
    let top = landscape.knots.iter().map(|knot| knot.height).fold(f64::NEG_INFINITY, f64::max);
    let summit = turns.find(|knot| landscape.is_level(knot.height, top));
    let cutter = Cutter { distribution, landscape, mass, turn: summit };
    let has_pole = landscape.knots.iter().any(Knot::is_pole);
    let shallowest = if has_pole { f64::NEG_INFINITY } else { cutter.datum() - top };
    let depths = match cutter.among_plateaus((shallowest, DEEPEST))? {
        Found::Region(region) => return Ok(region),
        Found::Between(depths) => depths,
    };
    let (depth, cut) = cutter.search(depths)?;
    // Just above a valley's floor the heights cancel too, so a narrow gap is measured from that floor.
    let level = cutter.datum() - depth;
    // The gap may be so narrow that the search ended a rounding error below the floor, where there is none.
    let is_just_below =
        |floor: &&Knot| (-landscape.blur(level)..SHALLOW / 2.0).contains(&(level - floor.height));
    let floors = landscape.floors().filter(is_just_below);
    match floors.max_by(|a, b| a.height.total_cmp(&b.height)) {
        Some(floor) => {
            let cutter = Cutter { turn: Some(floor), ..cutter };
            let (depth, cut) = cutter.search((-SHALLOW, SHALLOW))?;
            cutter.finish(depth, cut)
        }
        None => cutter.finish(depth, cut),
    }
}

/// Between two knots. A pole's own height holds over next to none of that way.
fn typical_height(a: &Knot, b: &Knot) -> f64 {
    if a.is_pole() || b.is_pole() { a.height.min(b.height) } else { a.height.midpoint(b.height) }
}

enum Found {
    Region(Region),
    /// The level lies between these depths, and the density is nowhere flat between them.
    Between((f64, f64)),
}

impl<D: Univariate + ?Sized> Cutter<'_, D> {
    /// The mass jumps at a level where the density is flat, so those levels are tried first.
    fn among_plateaus(&self, (mut shallow, mut deep): (f64, f64)) -> Result<Found> {
        let levels = plateau::levels(self.landscape);
        let margin = |level: f64| 2.0 * self.landscape.blur(level);
        let above = |level: f64| self.datum() - level - margin(level);
        let below = |level: f64| self.datum() - level + margin(level);
        let mut candidates = &levels[..];
        while let Some(&level) = candidates.get(candidates.len() / 2) {
            let (without, with) = (self.cut(above(level))?, self.cut(below(level))?);
            if self.excess(&with).value < -EXACTLY {
                shallow = shallow.max(below(level));
                candidates = &candidates[candidates.len() / 2 + 1..];
            } else if self.excess(&without).value > EXACTLY {
                deep = above(level);
                candidates = &candidates[..candidates.len() / 2];
            } else {
                return self.on_plateau(level, &without, &with).map(Found::Region);
            }
        }
        Ok(Found::Between((shallow, deep)))
    }

    fn on_plateau(&self, level: f64, without: &Cut, with: &Cut) -> Result<Region> {
        let share = (self.missing(without) / (with.inside - without.inside)).clamp(0.0, 1.0);
        if !(share < 1.0 - EXACTLY) || share < EXACTLY * without.inside {
            return self.report(level, if share < 0.5 { without } else { with }, true);
        }
        // A computed density's slope is noise where it is flat.
        let is_computed = self.distribution.structure().is_computed();
        let slope = |x| if is_computed { 0.0 } else { self.distribution.tangent(x).slope };
        let cut = self.weigh(plateau::pieces(without, with, share, slope))?;
        if self.missing(&cut).abs() < TOLERANCE {
            self.report(level, &cut, false)
        } else {
            Err(Error::Accuracy(WHAT))
        }
    }

    /// Newton's method on the depth. Returns the last depth tried, and its cut.
    fn search(&self, depths: (f64, f64)) -> Result<(f64, Cut)> {
        let mut last = None;
        let root = find_root(WHAT, depths, self.first_guess(), TOLERANCE, |depth| {
            let (_, cut) = last.insert((depth, self.cut(depth)?));
            Ok(self.excess(cut))
        })?;
        last.map_or_else(|| Ok((root.get(), self.cut(root.get())?)), Ok)
    }

    /// The depth at which trapezoids through the knots hold the mass.
    fn first_guess(&self) -> f64 {
        let mut slabs: Vec<(f64, f64)> = (self.landscape.knots.windows(2))
            .map(|pair| (typical_height(&pair[0], &pair[1]), pair[1].x.minus(pair[0].x)))
            .map(|(height, width)| (self.datum() - height, (height + width.ln()).exp()))
            .filter(|(depth, mass)| depth.is_finite() && mass.is_finite())
            .collect();
        slabs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut missing = self.mass.get() * slabs.iter().map(|slab| slab.1).sum::<f64>();
        let reached = slabs.iter().find(|slab| {
            missing -= slab.1;
            missing <= 0.0
        });
        reached.map_or(f64::NAN, |slab| slab.0)
    }

    /// Takes the last Newton step on the ends themselves, which are finer than the level.
    fn finish(&self, depth: f64, mut cut: Cut) -> Result<Region> {
        let missing = self.missing(&cut);
        let step = missing / cut.growth();
        // A longer step means that the ends are right to rounding, if at all, and only their masses change.
        let travel = if step.abs() <= LONGEST_STEP { step } else { 0.0 };
        for (piece, mass) in cut.pieces.iter_mut().zip(&mut cut.masses).filter(|_| step.is_finite()) {
            for end in piece {
                end.x = end.x + end.drift * travel;
                *mass += end.growth * step;
            }
        }
        let overflows = cut.pieces.iter().flatten().any(|end| end.x.get().abs() > LARGEST_END);
        if overflows || !(missing.abs() <= self.allowance() || self.is_right_to_rounding(&cut)?) {
            return Err(Error::Accuracy(WHAT));
        }
        self.report(self.datum() - depth, &cut, true)
    }

    fn allowance(&self) -> f64 {
        TOLERANCE * self.mass.get().min(self.mass.outside())
    }

    /// Whether moving the ends by a few doubles passes the mass. It is the test where a double spans a real share.
    ///
    /// An end at a break is exact, and stays.
    fn is_right_to_rounding(&self, cut: &Cut) -> Result<bool> {
        let is_break = |end: End| self.landscape.knots.iter().any(|knot| knot.limit_of == Some(end.x));
        let moved = |outward: f64| {
            let piece = |&[start, end]: &[End; 2]| {
                let rounding = |end: End| 2.0 * f64::EPSILON * end.x.get().abs() + 1e-300;
                let shift = |end: End| if is_break(end) { 0.0 } else { outward * rounding(end) };
                let (from, to) = (start.x - shift(start), end.x + shift(end));
                [from, if to < from { from } else { to }].map(End::fixed)
            };
            self.weigh(cut.pieces.iter().map(piece).collect()).map(|cut| self.missing(&cut))
        };
        Ok(moved(1.0)? <= self.allowance() && moved(-1.0)? >= -self.allowance())
    }

    /// Fails if a piece holds less than its width at the level would, for then the density and the tails disagree.
    fn report(&self, level: f64, cut: &Cut, unique: bool) -> Result<Region> {
        let mut pieces = Vec::with_capacity(cut.pieces.len());
        for ([start, end], &mass) in cut.pieces.iter().zip(&cut.masses) {
            let rounding = 4.0 * f64::EPSILON * start.x.get().abs().max(end.x.get().abs());
            let least = (level + (end.x.minus(start.x) - rounding).max(0.0).ln()).exp();
            if mass < least * (1.0 - MOST_SHORTFALL) - TOLERANCE {
                return Err(Error::Accuracy(WHAT));
            }
            pieces.push(Piece { interval: Interval::between(start.x.get(), end.x.get()), mass });
        }
        Region::new(pieces, self.mass.get(), unique)
    }
}
