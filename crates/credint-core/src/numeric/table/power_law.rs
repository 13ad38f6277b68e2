//! The last stretch of a density, where it runs into a break or off to infinity.

use crate::numeric::special::times_ln;
use crate::{Position, Tangent};

/// The log of the mass beyond which a density is not followed: about 1e-45.
const LN_LEAST_MASS: f64 = -104.0;
/// The nearest that a break is approached, and the reciprocal of the farthest that a tail is followed.
const LEAST_DISTANCE: f64 = 1e-290;
/// The same as a share of the way to the break. Quadrature needs a long, plain power law beyond it to extrapolate.
const LEAST_SHARE: f64 = 1e-200;
/// The first step toward a break, in the log of the distance from it. Each further step is twice as long.
const FIRST_STEP_INWARD: f64 = -2.0;
/// The same away from the centre. It is shorter, since a light tail is spent within twice the distance.
const FIRST_STEP_OUTWARD: f64 = 0.3;
/// No step is longer than this, since one series may have to span it.
const LONGEST_STEP: f64 = 64.0;
/// Once two steps agree this closely on the power, the later one is good to many more digits.
const SETTLED: f64 = 1e-6;
/// Once they agree this closely, the power is followed even where little mass is left, since a moment may need it.
const SETTLING: f64 = 1e-3;
/// The error in the mass that a power law may make.
const TOLERANCE: f64 = 1e-13;
/// A smaller power than this is rounding, and the density is level.
const LEAST_POWER: f64 = 1e-9;
/// A power that shrinks to this share of itself in one step is on its way to zero.
const VANISHING: f64 = 0.1;
/// A step that the limit cuts to less than this share of its length is too short to show a power.
const SHORTEST_SHARE: f64 = 0.25;

/// A density that is a power of the distance from `origin`.
#[derive(Debug, Clone, Copy)]
pub(super) struct PowerLaw {
    origin: Position,
    /// A distance, and the log density there.
    distance: f64,
    ln_density: f64,
    power: f64,
}

impl PowerLaw {
    /// Roughly the log of the mass beyond its point.
    fn ln_mass(&self) -> f64 {
        self.ln_density + self.distance.ln()
    }

    fn is_spent(&self) -> bool {
        !(self.ln_mass() > LN_LEAST_MASS)
    }

    fn ln_ratio(&self, x: Position) -> f64 {
        x.minus(self.origin).abs().ln() - self.distance.ln()
    }

    pub fn tangent(&self, x: Position) -> Tangent {
        let slope = if self.power == 0.0 { 0.0 } else { self.power / x.minus(self.origin) };
        Tangent { ln_density: self.ln_density + times_ln(self.power, self.ln_ratio(x)), slope }
    }

    /// The law through the same point that has this much mass between there and its origin.
    pub fn holding(self, mass: f64) -> Self {
        Self { power: self.ln_mass().exp() / mass - 1.0, ..self }
    }

    /// Whether it holds mass, and yet starts too near to its origin to have been seen to settle.
    pub fn is_cut_short(&self) -> bool {
        self.distance <= LEAST_SHARE.sqrt() && !self.is_spent()
    }

    /// The mass between two points, either of which may be the origin or infinite.
    pub fn mass(&self, from: Position, to: Position) -> f64 {
        let order = self.power + 1.0;
        let [a, b] =
            [from, to].map(|x| order * if x.get().is_finite() { self.ln_ratio(x) } else { f64::INFINITY });
        let (less, more) = (a.min(b), a.max(b));
        if less == more {
            return 0.0;
        }
        (self.ln_mass() + more).exp() * -(less - more).exp_m1() / order.abs()
    }
}

/// The way from a point to a break or to infinity.
pub(super) struct Approach {
    /// The steps taken, from the start on.
    pub points: Vec<Position>,
    /// The density beyond the last of them. None where it has died away.
    pub law: Option<PowerLaw>,
}

impl Approach {
    /// Steps from `start` toward `end` until the density is a power law or has no mass left.
    ///
    /// It first moves away from `centre`, and then, from half-way, in toward a finite end.
    pub fn follow(
        start: Position,
        end: Position,
        centre: Position,
        ln_density: &dyn Fn(Position) -> f64,
    ) -> Self {
        let mut walk = Walk { points: vec![start], height: ln_density(start), ln_density };
        let gap = end.minus(start);
        let behind = start.minus(centre) * gap.signum();
        if gap.is_infinite() {
            // A tail that starts at the centre has no distance from it to grow.
            let behind = if behind > 0.0 { behind } else { start.get().abs().max(1.0) };
            let (law, is_settled) =
                walk.go(start - behind.copysign(gap), FIRST_STEP_OUTWARD, LEAST_DISTANCE.recip());
            let continues = law.power < -1.0 && (is_settled || !law.is_spent());
            return Self { points: walk.points, law: continues.then_some(law) };
        }
        if behind > 0.0 && gap.abs() > behind {
            walk.go(centre, FIRST_STEP_OUTWARD, behind + gap.abs() / 2.0);
        }
        let (law, _) = walk.go(end, FIRST_STEP_INWARD, LEAST_DISTANCE.max(LEAST_SHARE * gap.abs()));
        Self { points: walk.points, law: (law.power > -1.0 && law.ln_density.is_finite()).then_some(law) }
    }
}

struct Walk<'a> {
    points: Vec<Position>,
    /// The log density at the last point.
    height: f64,
    ln_density: &'a dyn Fn(Position) -> f64,
}

impl Walk<'_> {
    /// Multiplies the distance from `origin` until it reaches `limit`, or the density is spent, NaN or settled.
    ///
    /// Returns the power law of the last step, and whether it had settled.
    fn go(&mut self, origin: Position, mut step: f64, limit: f64) -> (PowerLaw, bool) {
        let start = self.points[self.points.len() - 1].minus(origin);
        let mut law = PowerLaw { origin, distance: start.abs(), ln_density: self.height, power: f64::NAN };
        let mut earlier_power = f64::NAN;
        let mut is_settled = false;
        let mut is_settling = false;
        while !is_settled && (is_settling || !law.is_spent()) {
            let wanted = law.distance * step.exp();
            let distance = if step > 0.0 { wanted.min(limit) } else { wanted.max(limit) };
            let ln_ratio = (distance / law.distance).ln();
            let x = origin + distance.copysign(start);
            let height = if ln_ratio / step > SHORTEST_SHARE { (self.ln_density)(x) } else { f64::NAN };
            if height.is_nan() {
                break;
            }
            self.points.push(x);
            self.height = height;
            earlier_power = law.power;
            law = PowerLaw {
                origin,
                distance,
                ln_density: height,
                power: (height - law.ln_density) / ln_ratio,
            };
            let change = (law.power - earlier_power).abs();
            is_settled =
                change < SETTLED && change * law.ln_mass().exp() < TOLERANCE * (law.power + 1.0).abs();
            is_settling = change < SETTLING;
            step = (2.0 * step).clamp(-LONGEST_STEP, LONGEST_STEP);
        }
        if law.power.abs() < LEAST_POWER.max(VANISHING * earlier_power.abs()) {
            law.power = 0.0;
        }
        (law, is_settled)
    }
}
