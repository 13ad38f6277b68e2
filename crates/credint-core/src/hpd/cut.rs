//! The set where a density is above a level, and the mass that it holds.

use super::knot::Knot;
use super::landscape::Landscape;
use crate::numeric::expectation::CANCELLING_SHARE;
use crate::numeric::{Rising, gauss};
use crate::{Error, Mass, Position, Result, Tails, Tangent, Univariate};

pub(super) const WHAT: &str = "the highest-density region";
/// Within this of a turn's height, differences of log densities have lost three digits or more.
pub(super) const NEAR_TURN: f64 = 1e-3;
/// The relative rounding in a position, or in an integral of slopes: a few units in the last place.
const ROUNDING: f64 = 1e-15;
/// An end whose height misses the level by more than this, beyond its rounding, sits on a jump of the density.
const LEAST_JUMP: f64 = 1e-6;

/// One end of a piece.
#[derive(Debug, Clone, Copy)]
pub(super) struct End {
    pub x: Position,
    /// How far the end moves for each unit that the level drops: zero at a break.
    pub speed: f64,
    /// The mass that the piece gains at this end for each unit that the level drops.
    pub growth: f64,
    /// The piece's mass between a pole at `x` and the level, where that is nearer than doubles resolve.
    unresolved: f64,
}

impl End {
    /// An end that does not move with the level.
    fn fixed(x: Position) -> Self {
        Self { x, speed: 0.0, growth: 0.0, unresolved: 0.0 }
    }
}

/// Where one piece of a cut lies.
#[derive(Debug, Clone, Copy)]
pub(super) struct Span {
    pub start: End,
    pub end: End,
}

impl Span {
    pub fn fixed(start: Position, end: Position) -> Self {
        Self { start: End::fixed(start), end: End::fixed(end) }
    }
}

pub(super) struct Cut {
    /// Ascending.
    pub spans: Vec<Span>,
    /// One for each span.
    pub masses: Vec<f64>,
    /// The mass in the spans and out of them. Each is summed by itself, so that the smaller keeps its digits.
    pub inside: f64,
    pub outside: f64,
}

impl Cut {
    pub fn ends(&self) -> impl Iterator<Item = &End> {
        self.spans.iter().flat_map(|span| [&span.start, &span.end])
    }

    /// The derivative of the mass by the depth.
    pub fn growth(&self) -> f64 {
        self.ends().map(|end| end.growth).sum()
    }
}

/// Cuts one density at any depth.
pub(super) struct Cutter<'a> {
    pub distribution: &'a dyn Univariate,
    pub landscape: &'a Landscape,
    pub mass: Mass,
    /// Depths are measured from this turn's height, or else from zero.
    pub turn: Option<&'a Knot>,
}

impl Cutter<'_> {
    fn reference_height(&self) -> f64 {
        self.turn.map_or(0.0, |turn| turn.height)
    }

    pub fn depth_of(&self, height: f64) -> f64 {
        self.reference_height() - height
    }

    pub fn level_at(&self, depth: f64) -> f64 {
        self.reference_height() - depth
    }

    /// How far a cut overshoots the mass, as a log ratio of whichever side is smaller.
    pub fn excess(&self, cut: &Cut) -> Rising {
        let by_outside = self.mass.get() > 0.5;
        let (wanted, found) =
            if by_outside { (self.mass.outside(), cut.outside) } else { (self.mass.get(), cut.inside) };
        // Any less may be rounding, which would pass for a steep slope.
        let least = f64::EPSILON * wanted;
        let found = if found < least { least } else { found };
        let ln_ratio = (found / wanted).ln();
        Rising { value: if by_outside { -ln_ratio } else { ln_ratio }, slope: cut.growth() / found }
    }

    /// The mass that a cut lacks.
    pub fn missing(&self, cut: &Cut) -> f64 {
        if self.mass.get() > 0.5 { cut.outside - self.mass.outside() } else { self.mass.get() - cut.inside }
    }

    /// The set where the density is no deeper than `depth`.
    pub fn cut(&self, depth: f64) -> Result<Cut> {
        let knots = &self.landscape.knots;
        let is_above = |knot: &Knot| self.depth_of(knot.height) <= depth;
        // A pole passes every level, if only between two doubles.
        let is_inside = |knot: &Knot| is_above(knot) || knot.is_pole();
        let mut spans = Vec::new();
        let mut open = is_inside(&knots[0]).then(|| End::fixed(knots[0].position()));
        for pair in knots.windows(2).filter(|pair| is_inside(&pair[0]) != is_inside(&pair[1])) {
            let (left, right) = (&pair[0], &pair[1]);
            let inner = if open.is_some() { left } else { right };
            let is_jump = left.limit_of.is_some() && left.limit_of == right.limit_of;
            let end = if is_jump {
                End::fixed(inner.position())
            } else if is_above(inner) {
                self.crossing(left, right, depth)?
            } else {
                self.at_pole(inner, depth)
            };
            match open.take() {
                Some(start) => spans.push(Span { start, end }),
                None => open = Some(end),
            }
        }
        if let Some(start) = open {
            spans.push(Span { start, end: End::fixed(knots[knots.len() - 1].position()) });
        }
        self.weigh(spans)
    }

    /// The cut made of these spans.
    pub fn weigh(&self, spans: Vec<Span>) -> Result<Cut> {
        let mut masses = Vec::with_capacity(spans.len());
        let mut outside = 0.0;
        let mut previous = Tails::BEFORE;
        for Span { start, end } in &spans {
            let at_start = self.distribution.tails(start.x);
            let at_end = self.distribution.tails(end.x);
            let difference = at_start.until(at_end);
            // The digits that a narrow piece's tails lose matter only if the whole region is small too.
            let cancels = self.mass.get() < CANCELLING_SHARE
                && difference < CANCELLING_SHARE * at_start.below.min(at_end.above);
            let mass = if cancels { self.distribution.probability(start.x, end.x)? } else { difference };
            let unresolved = start.unresolved + end.unresolved;
            masses.push(mass + unresolved);
            outside += previous.until(at_start) - unresolved;
            previous = at_end;
        }
        if outside.is_nan() {
            return Err(Error::Accuracy(WHAT));
        }
        Ok(Cut { inside: masses.iter().sum(), outside: (outside + previous.above).max(0.0), spans, masses })
    }

    /// The end beside a pole whose nearest knot is still below the level. From there on the density is a power law.
    fn at_pole(&self, knot: &Knot, depth: f64) -> End {
        /// With this much mass within the knot, the order is tiny, and the slope has lost its digits.
        const HEAVY: f64 = 1e-6;
        let pole = knot.position();
        let distance = knot.x.minus(pole);
        let at_pole = self.distribution.tails(pole);
        let at_knot = self.distribution.tails(knot.x);
        let within = if distance > 0.0 { at_pole.until(at_knot) } else { at_knot.until(at_pole) };
        // The mass within a distance d is proportional to d to this power, and the density to d^(order − 1).
        let order = if within > HEAVY {
            knot.height.exp() * distance.abs() / within
        } else {
            1.0 + knot.slope * distance
        };
        // So the mass above a level falls exponentially with that level, at this rate.
        let rate = (order / (1.0 - order)).clamp(0.0, f64::MAX);
        let unresolved = within * (-rate * (self.level_at(depth) - knot.height)).exp();
        End { x: pole, speed: 0.0, growth: rate * unresolved, unresolved }
    }

    /// Where the density passes the level between two knots.
    fn crossing(&self, left: &Knot, right: &Knot, depth: f64) -> Result<End> {
        let level = self.level_at(depth);
        // The depth times this rises from left to right.
        let direction = if left.height > right.height { 1.0 } else { -1.0 };
        let near_turn = self.turn.filter(|_| depth.abs() < NEAR_TURN);
        let tolerance = match near_turn {
            Some(_) => ROUNDING * depth.abs(),
            None => 4.0 * f64::EPSILON * (1.0 + level.abs()),
        };
        let mut last_slope = f64::NAN;
        let mut last_miss = 0.0;
        let cell = right.cell.between(left.x, right.x);
        let x = cell.solve(WHAT, self.guess_share(left, right, depth), tolerance, |x| {
            let Tangent { ln_density, slope } = self.distribution.tangent(x);
            let here = match near_turn {
                Some(turn) => self.depth_by_slopes(turn, x, ln_density),
                None => self.depth_of(ln_density),
            };
            last_slope = slope;
            last_miss = here - depth;
            Ok(Rising { value: direction * last_miss, slope: -direction * slope })
        })?;
        let is_at_level = last_miss.abs() <= LEAST_JUMP + (ROUNDING * last_slope * x.get()).abs();
        let is_free = is_at_level && last_slope * direction < 0.0;
        let speed = if is_free { -1.0 / last_slope } else { 0.0 };
        Ok(End { x, speed, growth: (level + speed.abs().ln()).exp(), unresolved: 0.0 })
    }

    /// Roughly how far from `left` to `right` the depth is reached: on a parabola from a turn, or else on a line.
    fn guess_share(&self, left: &Knot, right: &Knot, depth: f64) -> f64 {
        let (from, to) = (self.depth_of(left.height), self.depth_of(right.height));
        let on_line = (depth - from) / (to - from);
        let share = if left.slope == 0.0 {
            on_line.sqrt()
        } else if right.slope == 0.0 {
            1.0 - (1.0 - on_line).sqrt()
        } else {
            on_line
        };
        if share > 0.0 && share < 1.0 { share } else { 0.5 }
    }

    /// The depth of a point near the turn, where heights cancel but the slope's integral does not.
    fn depth_by_slopes(&self, turn: &Knot, x: Position, height: f64) -> f64 {
        let plain = self.depth_of(height);
        let integral = -gauss(x.minus(turn.x))
            .map(|(offset, weight)| weight * self.distribution.tangent(turn.x + offset).slope)
            .sum::<f64>();
        // One panel is right only if the density is smooth all the way from the turn.
        let agrees = (integral - plain).abs() <= 2.0 * self.landscape.uncertainty(height);
        if agrees { integral } else { plain }
    }
}
