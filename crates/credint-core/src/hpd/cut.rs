//! The set where a density is above a level, and the mass that it holds.

use super::landscape::{Knot, Landscape};
use crate::numeric::{Rising, gauss};
use crate::{Error, Mass, Position, Result, Tails, Tangent, Univariate};

pub(super) const WHAT: &str = "the highest-density region";
/// Within this of a smooth turn, differences of log densities have lost too many digits.
pub(super) const SHALLOW: f64 = 1e-3;
/// A region with less mass than this has its narrow pieces integrated, since their tails cancel.
const SMALL_MASS: f64 = 1e-3;

/// One end of a piece.
#[derive(Debug, Clone, Copy)]
pub(super) struct End {
    pub x: Position,
    /// How far the end moves for each unit that the level drops: zero at a break.
    pub drift: f64,
    /// The mass that the piece gains at this end for each unit that the level drops.
    pub growth: f64,
    /// The piece's mass between a pole at `x` and the level, where that is nearer than doubles resolve.
    sliver: f64,
}

impl End {
    pub fn fixed(x: Position) -> Self {
        Self { x, drift: 0.0, growth: 0.0, sliver: 0.0 }
    }
}

pub(super) struct Cut {
    pub pieces: Vec<[End; 2]>,
    pub masses: Vec<f64>,
    pub inside: f64,
    pub outside: f64,
}

impl Cut {
    /// The derivative of the mass by the depth.
    pub fn growth(&self) -> f64 {
        self.pieces.iter().flatten().map(|end| end.growth).sum()
    }
}

/// Cuts one density at any level.
///
/// A level is given as a *depth* below a *datum*, the height of a smooth turn, so that one near it keeps its digits.
pub(super) struct Cutter<'a, D: ?Sized> {
    pub distribution: &'a D,
    pub landscape: &'a Landscape,
    pub mass: Mass,
    pub turn: Option<&'a Knot>,
}

impl<D: Univariate + ?Sized> Cutter<'_, D> {
    pub fn datum(&self) -> f64 {
        self.turn.map_or(0.0, |turn| turn.height)
    }

    /// How far a cut overshoots the mass, as a log ratio of whichever side is smaller.
    pub fn excess(&self, cut: &Cut) -> Rising {
        let (wanted, found, sign) = match self.mass.get() > 0.5 {
            true => (self.mass.outside(), cut.outside, -1.0),
            false => (self.mass.get(), cut.inside, 1.0),
        };
        // Any less may be rounding, which would pass for a steep slope.
        let found = if found < f64::EPSILON * wanted { f64::EPSILON * wanted } else { found };
        Rising { value: sign * (found / wanted).ln(), slope: cut.growth() / found }
    }

    /// The mass that a cut lacks.
    pub fn missing(&self, cut: &Cut) -> f64 {
        if self.mass.get() > 0.5 { cut.outside - self.mass.outside() } else { self.mass.get() - cut.inside }
    }

    pub fn cut(&self, depth: f64) -> Result<Cut> {
        let knots = &self.landscape.knots;
        let is_above = |knot: &Knot| self.datum() - knot.height <= depth;
        // A pole passes every level, if only between two doubles.
        let is_inside = |knot: &Knot| is_above(knot) || knot.is_pole();
        let mut pieces = Vec::new();
        let mut open = is_inside(&knots[0]).then(|| End::fixed(knots[0].position()));
        for pair in knots.windows(2).filter(|pair| is_inside(&pair[0]) != is_inside(&pair[1])) {
            let inner = if open.is_some() { &pair[0] } else { &pair[1] };
            let end = if pair[0].limit_of.is_some() && pair[0].limit_of == pair[1].limit_of {
                End::fixed(inner.position())
            } else if is_above(inner) {
                self.crossing(&pair[0], &pair[1], depth)?
            } else {
                self.at_pole(inner, depth)
            };
            match open.take() {
                Some(start) => pieces.push([start, end]),
                None => open = Some(end),
            }
        }
        pieces.extend(open.map(|start| [start, End::fixed(knots[knots.len() - 1].position())]));
        self.weigh(pieces)
    }

    pub fn weigh(&self, pieces: Vec<[End; 2]>) -> Result<Cut> {
        let mut masses = Vec::with_capacity(pieces.len());
        let mut outside = 0.0;
        let mut previous = Tails::BEFORE;
        for [start, end] in &pieces {
            let (first, last) = (self.distribution.tails(start.x), self.distribution.tails(end.x));
            let mass = first.until(last);
            let cancels = self.mass.get() < SMALL_MASS && mass < SMALL_MASS * first.below.min(last.above);
            let mass = if cancels { self.distribution.probability(start.x, end.x)? } else { mass };
            let slivers = start.sliver + end.sliver;
            masses.push(mass + slivers);
            outside += previous.until(first) - slivers;
            previous = last;
        }
        if outside.is_nan() {
            return Err(Error::Accuracy(WHAT));
        }
        Ok(Cut { inside: masses.iter().sum(), outside: (outside + previous.above).max(0.0), pieces, masses })
    }

    /// The end beside a pole whose nearest knot is still below the level. From there on the density is a power law.
    fn at_pole(&self, knot: &Knot, depth: f64) -> End {
        /// With this much mass within the knot, the order is tiny, and the slope has lost its digits.
        const HEAVY: f64 = 1e-6;
        let (pole, distance) = (knot.position(), knot.x.minus(knot.position()));
        let [at_pole, at_knot] = [pole, knot.x].map(|x| self.distribution.tails(x));
        let within = if distance > 0.0 { at_pole.until(at_knot) } else { at_knot.until(at_pole) };
        // The mass within a distance d is proportional to d to this power, and the density to d^(order − 1).
        let order = if within > HEAVY {
            knot.height.exp() * distance.abs() / within
        } else {
            1.0 + knot.slope * distance
        };
        let rate = (order / (1.0 - order)).clamp(0.0, f64::MAX);
        let sliver = within * (-rate * (self.datum() - depth - knot.height)).exp();
        End { x: pole, drift: 0.0, growth: rate * sliver, sliver }
    }

    /// Where the density passes the level between two knots.
    fn crossing(&self, a: &Knot, b: &Knot, depth: f64) -> Result<End> {
        let level = self.datum() - depth;
        let direction = if a.height > b.height { 1.0 } else { -1.0 };
        let (from, to) = (self.datum() - a.height, self.datum() - b.height);
        let share = match (depth - from) / (to - from) {
            share if a.slope == 0.0 => share.sqrt(),
            share if b.slope == 0.0 => 1.0 - (1.0 - share).sqrt(),
            share => share,
        };
        let share = if share > 0.0 && share < 1.0 { share } else { 0.5 };
        let near_turn = self.turn.filter(|_| depth.abs() < SHALLOW);
        let noise =
            if near_turn.is_some() { 1e-15 * depth.abs() } else { 4.0 * f64::EPSILON * (1.0 + level.abs()) };
        let (mut last_slope, mut miss) = (f64::NAN, 0.0);
        let x = b.cell.between(a.x, b.x).solve(WHAT, share, noise, |x| {
            let Tangent { ln_density, slope } = self.distribution.tangent(x);
            let here =
                near_turn.map_or(self.datum() - ln_density, |turn| self.depth_by_slopes(turn, x, ln_density));
            (last_slope, miss) = (slope, here - depth);
            Ok(Rising { value: direction * miss, slope: -direction * slope })
        })?;
        // An end that has not reached the level sits on a jump, and stays there.
        let is_free =
            last_slope * direction < 0.0 && miss.abs() <= 1e-6 + (1e-15 * last_slope * x.get()).abs();
        let drift = if is_free { -1.0 / last_slope } else { 0.0 };
        Ok(End { x, drift, growth: (level + drift.abs().ln()).exp(), sliver: 0.0 })
    }

    /// The depth of a point near the turn, where heights cancel but the slope's integral does not.
    fn depth_by_slopes(&self, turn: &Knot, x: Position, height: f64) -> f64 {
        let plain = self.datum() - height;
        let integral = -gauss(x.minus(turn.x))
            .map(|(offset, weight)| weight * self.distribution.tangent(turn.x + offset).slope)
            .sum::<f64>();
        if (integral - plain).abs() <= 2.0 * self.landscape.blur(height) { integral } else { plain }
    }
}
