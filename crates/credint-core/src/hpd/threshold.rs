//! The highest-density region of a continuous distribution.

use super::landscape::{Knot, Landscape, is_level};
use crate::numeric::{Rising, find_root, gauss};
use crate::{Error, Interval, Mass, Piece, Point, Region, Result, Tails, Tangent, Univariate};

const WHAT: &str = "the highest-density region";
/// Within this of a smooth turn, differences of log densities have lost too many digits.
const SHALLOW: f64 = 1e-3;

/// One end of a piece.
#[derive(Debug, Clone, Copy)]
struct End {
    x: Point,
    /// How far the end moves for each unit that the level drops: zero at a break.
    drift: f64,
}

/// The set where the density is above some level.
struct Cut {
    pieces: Vec<[End; 2]>,
    masses: Vec<f64>,
    inside: f64,
    outside: f64,
}

struct Solver<'a, D: ?Sized> {
    distribution: &'a D,
    landscape: &'a Landscape,
    mass: Mass,
    /// Levels are depths below this height, so that those near a smooth turn keep their digits.
    datum: f64,
    turn: Option<&'a Knot>,
}

pub(super) fn solve(
    distribution: &(impl Univariate + ?Sized),
    landscape: &Landscape,
    mass: Mass,
) -> Result<Region> {
    let top =
        landscape.knots.iter().max_by(|a, b| a.height.total_cmp(&b.height)).ok_or(Error::Accuracy(WHAT))?;
    let is_summit =
        |knot: &&Knot| knot.slope == 0.0 && knot.limit_of.is_none() && is_level(knot.height, top.height);
    let summit = landscape.knots.iter().find(is_summit).filter(|knot| knot.height.is_finite());
    let datum = summit.map_or(0.0, |knot| knot.height);
    let region = Solver { distribution, landscape, mass, datum, turn: summit }.region(top.height)?;
    // Just above a valley's floor the heights cancel too, so a narrow gap is solved again from that floor.
    let floor = region.pieces().windows(2).find_map(|pair| {
        let edge = pair[0].interval.upper();
        let turns = landscape.knots.iter().filter(|knot| knot.slope == 0.0 && knot.limit_of.is_none());
        let nearest = turns.min_by(|a, b| a.x.minus(edge).abs().total_cmp(&b.x.minus(edge).abs()));
        nearest.filter(|knot| (-1e-12..SHALLOW).contains(&(distribution.ln_density(edge) - knot.height)))
    });
    let again = |floor: &Knot| {
        Solver { distribution, landscape, mass, datum: floor.height, turn: Some(floor) }
            .search((-2.0 * SHALLOW, 0.0), true)
            .ok()
    };
    Ok(floor.filter(|_| region.is_unique()).and_then(again).unwrap_or(region))
}

impl<D: Univariate + ?Sized> Solver<'_, D> {
    fn region(&self, top: f64) -> Result<Region> {
        let (mut shallow, mut deep) = (if self.turn.is_some() { 0.0 } else { (-top).max(-1e4) }, 1e4);
        for level in self.plateau_levels() {
            let margin = 32.0 * f64::EPSILON * (1.0 + level.abs());
            let (depth, without) = (self.datum - level, self.cut(self.datum - level - margin)?);
            let with = self.cut(depth + margin)?;
            if self.excess(&with) < -1e-14 {
                shallow = shallow.max(depth + margin);
            } else if self.excess(&without) > 1e-14 {
                deep = depth - margin;
                break;
            } else {
                return self.on_plateau(level, &without, &with);
            }
        }
        // Beside a pole the ends' slopes can be lost to rounding, and then only the masses can be trusted.
        self.search((shallow, deep), true).or_else(|_| self.search((shallow, deep), false))
    }

    fn search(&self, depths: (f64, f64), with_slopes: bool) -> Result<Region> {
        let mut last = None;
        let root =
            find_root(WHAT, depths, self.first_guess(), if with_slopes { 1e-9 } else { 1e-14 }, |depth| {
                let cut = self.cut(depth)?;
                let smaller = if self.mass.get() > 0.5 { cut.outside } else { cut.inside };
                let slope = if with_slopes { self.growth(&cut, depth) / smaller } else { f64::NAN };
                let rising = Rising { value: self.excess(&cut), slope };
                last = Some((depth, cut));
                Ok(rising)
            })?;
        let (depth, cut) = match last {
            Some(last) => last,
            None => (root.get(), self.cut(root.get())?),
        };
        self.finish(depth, cut)
    }

    /// The heights at which the density is flat, from the highest down.
    fn plateau_levels(&self) -> Vec<f64> {
        let knots = &self.landscape.knots;
        let mut levels: Vec<f64> =
            (1..knots.len()).filter(|&i| self.landscape.is_flat(i - 1)).map(|i| knots[i].height).collect();
        levels.sort_by(|a, b| b.total_cmp(a));
        levels.dedup_by(|a, b| is_level(*a, *b));
        levels
    }

    /// The depth at which trapezoids through the knots hold the mass.
    fn first_guess(&self) -> f64 {
        let mut slabs: Vec<(f64, f64)> = (self.landscape.knots.windows(2))
            .map(|pair| ((pair[0].height + pair[1].height) / 2.0, pair[1].x.minus(pair[0].x)))
            .map(|(height, width)| (self.datum - height, (height + width.ln()).exp()))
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

    /// How far a cut overshoots the mass, as a log ratio of whichever side is smaller.
    fn excess(&self, cut: &Cut) -> f64 {
        if self.mass.get() > 0.5 {
            (self.mass.outside() / cut.outside).ln()
        } else {
            (cut.inside / self.mass.get()).ln()
        }
    }

    fn missing(&self, cut: &Cut) -> f64 {
        if self.mass.get() > 0.5 { cut.outside - self.mass.outside() } else { self.mass.get() - cut.inside }
    }

    /// The derivative of a cut's mass by its depth.
    fn growth(&self, cut: &Cut, depth: f64) -> f64 {
        let drift: f64 = cut.pieces.iter().flatten().map(|end| end.drift.abs()).sum();
        (self.datum - depth + drift.ln()).exp()
    }

    fn cut(&self, depth: f64) -> Result<Cut> {
        let knots = &self.landscape.knots;
        let is_inside = |knot: &Knot| self.datum - knot.height <= depth;
        let fixed = |knot: &Knot| End { x: knot.position(), drift: 0.0 };
        let mut pieces = Vec::new();
        let mut open = is_inside(&knots[0]).then(|| fixed(&knots[0]));
        for pair in knots.windows(2).filter(|pair| is_inside(&pair[0]) != is_inside(&pair[1])) {
            let at_break = pair[0].limit_of.is_some() && pair[0].limit_of == pair[1].limit_of;
            let end = if at_break { fixed(&pair[0]) } else { self.crossing(&pair[0], &pair[1], depth)? };
            match open.take() {
                Some(start) => pieces.push([start, end]),
                None => open = Some(end),
            }
        }
        pieces.extend(open.map(|start| [start, fixed(&knots[knots.len() - 1])]));
        self.weigh(pieces)
    }

    fn weigh(&self, pieces: Vec<[End; 2]>) -> Result<Cut> {
        let (mut masses, mut outside, mut previous) = (Vec::with_capacity(pieces.len()), 0.0, Tails::BEFORE);
        for [start, end] in &pieces {
            let (first, last) = (self.distribution.tails(start.x), self.distribution.tails(end.x));
            let mass = first.until(last);
            let cancels = self.mass.get() < 1e-3 && mass < 1e-3 * first.below.min(last.above);
            masses.push(if cancels { self.distribution.probability(start.x, end.x)? } else { mass });
            outside += previous.until(first);
            previous = last;
        }
        Ok(Cut { inside: masses.iter().sum(), outside: outside + previous.above, pieces, masses })
    }

    /// Where the density passes the level between two knots.
    fn crossing(&self, a: &Knot, b: &Knot, depth: f64) -> Result<End> {
        let direction = if a.height > b.height { 1.0 } else { -1.0 };
        let (from, to) = (self.datum - a.height, self.datum - b.height);
        let share = match (depth - from) / (to - from) {
            share if a.slope == 0.0 => share.sqrt(),
            share if b.slope == 0.0 => 1.0 - (1.0 - share).sqrt(),
            share => share,
        };
        let share = if share > 0.0 && share < 1.0 { share } else { 0.5 };
        let near_turn = self.turn.filter(|_| depth.abs() < SHALLOW);
        let noise = if near_turn.is_some() {
            1e-15 * depth.abs()
        } else {
            4.0 * f64::EPSILON * (1.0 + (self.datum - depth).abs())
        };
        let mut last = (f64::NAN, 0.0);
        let x = b.cell.between(a.x, b.x).solve(WHAT, share, noise, |x| {
            let Tangent { ln_density, slope } = self.distribution.tangent(x);
            let here =
                near_turn.map_or(self.datum - ln_density, |turn| self.depth_by_slopes(turn, x, ln_density));
            last = (slope, here - depth);
            Ok(Rising { value: direction * (here - depth), slope: -direction * slope })
        })?;
        // An end that has not reached the level sits on a jump, and stays there.
        let (slope, miss) = last;
        let is_free = slope * direction < 0.0 && miss.abs() <= 1e-6 + (1e-15 * slope * x.get()).abs();
        Ok(End { x, drift: if is_free { -1.0 / slope } else { 0.0 } })
    }

    /// The depth of a point near the turn, where heights cancel but the slope's integral does not.
    fn depth_by_slopes(&self, turn: &Knot, x: Point, height: f64) -> f64 {
        let plain = self.datum - height;
        let integral = -gauss(x.minus(turn.x))
            .map(|(offset, weight)| weight * self.distribution.tangent(turn.x + offset).slope)
            .sum::<f64>();
        if (integral - plain).abs() <= 32.0 * f64::EPSILON * (1.0 + height.abs()) { integral } else { plain }
    }

    /// Takes the last Newton step on the ends themselves, which are finer than the level.
    fn finish(&self, depth: f64, mut cut: Cut) -> Result<Region> {
        let (missing, growth) = (self.missing(&cut), self.growth(&cut, depth));
        let step = missing / growth;
        if step.abs() <= 1e-3 {
            let density = (self.datum - depth).exp();
            for (piece, mass) in cut.pieces.iter_mut().zip(&mut cut.masses) {
                for end in piece {
                    end.x = end.x + end.drift * step;
                    *mass += density * end.drift.abs() * step;
                }
            }
        }
        let overflows = cut.pieces.iter().flatten().any(|end| end.x.get().abs() > 1e307);
        let is_converged = missing.abs() <= self.allowance();
        if overflows || !(is_converged || self.is_right_to_rounding(&cut)?) {
            return Err(Error::Accuracy(WHAT));
        }
        let is_at_poles = self.datum - depth > 670.0 && self.landscape.poles().next().is_some();
        let total: f64 = cut.masses.iter().sum();
        if !is_converged && total > 0.0 {
            cut.masses.iter_mut().for_each(|mass| *mass *= self.mass.get() / total);
        }
        if is_at_poles && cut.pieces.iter().all(|[start, end]| end.x.minus(start.x) < 1e-300) {
            return super::poles::region(self.landscape, self.mass);
        }
        self.report(&cut, true)
    }

    /// The error in the mass that the last Newton step can be trusted to remove.
    fn allowance(&self) -> f64 {
        1e-9 * self.mass.get().min(self.mass.outside())
    }

    /// Whether moving the ends by a few doubles passes the mass. It is the test where a double spans a real share.
    fn is_right_to_rounding(&self, cut: &Cut) -> Result<bool> {
        let moved = |outward: f64| {
            let piece = |&[start, end]: &[End; 2]| {
                let shift = |end: End| outward * (2.0 * f64::EPSILON * end.x.get().abs() + 1e-300);
                let (from, to) = (start.x - shift(start), end.x + shift(end));
                [from, if to < from { from } else { to }].map(|x| End { x, drift: 0.0 })
            };
            self.weigh(cut.pieces.iter().map(piece).collect()).map(|cut| self.missing(&cut))
        };
        Ok(moved(1.0)? <= self.allowance() && moved(-1.0)? >= -self.allowance())
    }

    fn report(&self, cut: &Cut, unique: bool) -> Result<Region> {
        let pieces = cut.pieces.iter().zip(&cut.masses).map(|([start, end], &mass)| Piece {
            interval: Interval::between(start.x.get(), end.x.get()),
            mass,
        });
        // A pole is in every region, even where its piece is narrower than any double.
        let is_left_out = |x: &f64| {
            !pieces.clone().any(|piece| piece.interval.contains(*x))
                && self.distribution.ln_density(*x) == f64::INFINITY
        };
        let mut poles: Vec<f64> = self.landscape.poles().filter(is_left_out).collect();
        poles.dedup();
        let points = poles.into_iter().map(|x| Piece { interval: Interval::between(x, x), mass: 0.0 });
        Region::new(pieces.clone().chain(points), self.mass.get(), unique)
    }

    /// Keeps the same share of every flat stretch at `level`: next to the denser parts, or else in the centre.
    fn on_plateau(&self, level: f64, without: &Cut, with: &Cut) -> Result<Region> {
        let share = (self.missing(without) / (with.inside - without.inside)).clamp(0.0, 1.0);
        if !(share < 1.0 - 1e-13) || share < 1e-13 * without.inside {
            return self.report(if share < 0.5 { without } else { with }, true);
        }
        let mut spans: Vec<(Point, Point)> = Vec::new();
        let mut keep = |start: Point, end: Point| match spans.last_mut() {
            Some(last) if last.1 >= start => last.1 = end,
            _ => spans.push((start, end)),
        };
        for [first, last] in &with.pieces {
            let denser = without.pieces.iter().filter(|[start, end]| start.x >= first.x && end.x <= last.x);
            let (mut start, mut follows_denser) = (first.x, false);
            for next in denser.map(Some).chain([None]) {
                let end = next.map_or(last.x, |piece| piece[0].x);
                let kept = (end - start) * share;
                match (follows_denser, next.is_some()) {
                    (false, false) => {
                        keep(start + (end - start - kept) / 2.0, end - (end - start - kept) / 2.0)
                    }
                    (false, true) => keep(end - kept, end),
                    (true, false) => keep(start, start + kept),
                    (true, true) => {
                        keep(start, start + kept / 2.0);
                        keep(end - kept / 2.0, end);
                    }
                }
                if let Some([from, to]) = next {
                    keep(from.x, to.x);
                    (start, follows_denser) = (to.x, true);
                }
            }
        }
        let cut = self.weigh(
            spans.into_iter().map(|(start, end)| [start, end].map(|x| End { x, drift: 0.0 })).collect(),
        )?;
        if self.missing(&cut).abs() < 1e-9 && level.is_finite() {
            self.report(&cut, false)
        } else {
            Err(Error::Accuracy(WHAT))
        }
    }
}
