//! A density in the log of the distance to its bounds.
//!
//! Half of a gamma with shape 0.001 lies below 1e-300. On the log scale that mass is an ordinary exponential tail.

use crate::doubles::FEW_ROUNDINGS;
use crate::family::{density_from_tangent, exponential_landmarks};
use crate::numeric::landmarks;
use crate::univariate::quantiles_from_landmarks;
use crate::{Error, Jet, Position, Result, Structure, Support, Tails, Tangent, Univariate};

/// The base is asked about distances down to e^−640, and its slopes there still fit in a double.
const REACH: f64 = 640.0;
/// The log of a mass that no answer depends on.
const LN_NEGLIGIBLE: f64 = -42.0;
/// How closely the density's slope and its tail must agree on a power law's exponent.
const POWER_TOLERANCE: f64 = 1e-7;

/// The map between a range with a finite end and the whole line: t = ln((x − lower) / (upper − x)).
///
/// An infinite end's factor is left out.
#[derive(Debug, Clone, Copy)]
pub struct LogAxis {
    lower: f64,
    upper: f64,
}

impl LogAxis {
    /// None unless one of the ends is finite.
    pub fn new(lower: f64, upper: f64) -> Option<Self> {
        (lower.is_finite() || upper.is_finite()).then_some(Self { lower, upper })
    }

    /// The axis of a distribution's own support.
    pub fn of(distribution: &dyn Univariate) -> Option<Self> {
        let support = distribution.support();
        Self::new(support.lower, support.upper).filter(|_| support.is_continuous())
    }

    /// The x at `t`. Its distance from the nearer bound keeps its digits, however small it is.
    pub fn position(self, t: Jet) -> Jet {
        let width = Position::sum(self.upper, -self.lower);
        match (self.lower.is_finite(), self.upper.is_finite()) {
            (true, true) if t.get() < 0.0 => self.lower + t.invlogit() * width,
            (true, true) => self.upper - (-t).invlogit() * width,
            (true, false) => self.lower + t.exp(),
            (false, _) => self.upper - (-t).exp(),
        }
    }

    /// The t at `x`.
    pub fn coordinate_of(self, x: Jet) -> Jet {
        let ln_distance = |bound: f64| if bound.is_finite() { (x - bound).abs().ln() } else { 0.0.into() };
        ln_distance(self.lower) - ln_distance(self.upper)
    }

    fn coordinate(self, x: Position) -> f64 {
        self.coordinate_of(x.into()).get()
    }

    /// The t, on this side of zero, beyond which doubles no longer resolve x.
    fn edge(self, side: f64) -> f64 {
        side * (REACH + (self.upper - self.lower).ln().min(0.0))
    }

    /// The range of t in which a double keeps a few digits of its distance from each bound.
    #[cfg(feature = "rand")]
    pub(crate) fn drawn_range(self) -> [f64; 2] {
        /// A distance of this share of a bound keeps four digits.
        const NEAREST: f64 = 1e-12;
        let near =
            |bound: f64, side: f64| self.coordinate(Position::sum(bound, -side * NEAREST * bound.abs()));
        [near(self.lower, -1.0).max(self.edge(-1.0)), near(self.upper, 1.0).min(self.edge(1.0))]
    }

    /// The density of t, where doubles resolve x.
    fn tangent(self, base: &dyn Univariate, t: Position) -> Tangent {
        let x = self.position(Jet::variable(t, 1.0));
        let Tangent { ln_density, slope } = base.tangent(x.position());
        Tangent {
            ln_density: ln_density + x.slope().ln(),
            slope: slope * x.slope() + x.curvature() / x.slope(),
        }
    }

    /// Whether a distribution has mass beyond the reach of doubles on this side.
    fn overflows(self, base: &dyn Univariate, side: f64) -> bool {
        self.tangent(base, self.edge(side).into()).ln_density > LN_NEGLIGIBLE
    }

    /// The positions, at the edge of what doubles resolve, that still have mass beyond them.
    pub fn overflowing_edges(self, base: &dyn Univariate) -> impl Iterator<Item = f64> {
        [-1.0, 1.0]
            .into_iter()
            .filter(move |&side| self.overflows(base, side))
            .map(move |side| self.edge(side))
    }

    /// Whether doubles can tell apart all of a distribution's mass.
    pub fn resolves(self, base: &dyn Univariate) -> bool {
        self.overflowing_edges(base).next().is_none()
    }
}

/// An exponential tail in t, from the edge of a fringe outward.
#[derive(Debug, Clone, Copy)]
struct Law {
    mass: f64,
    rate: f64,
}

impl Law {
    /// Distances from the centre of the axis: doublings out to the law's own scale, then those of an exponential.
    fn landmarks(self) -> impl Iterator<Item = f64> {
        let doublings =
            std::iter::successors(Some(1.0), |t| Some(2.0 * t)).take_while(move |t| t * self.rate < 1.0);
        doublings.chain(exponential_landmarks(self.rate))
    }
}

/// The mass beyond the reach of doubles on one side, where each power law in x is an exponential in t.
#[derive(Debug, Clone)]
struct Fringe {
    side: f64,
    edge: f64,
    /// A mixture has one for each component.
    laws: Vec<Law>,
}

impl Fringe {
    fn of(base: &dyn Univariate, axis: LogAxis, side: f64) -> Result<Self> {
        let mut fringe = Self { side, edge: axis.edge(side), laws: Vec::new() };
        fringe.add(1.0, base, axis)?;
        Ok(fringe)
    }

    fn add(&mut self, weight: f64, part: &dyn Univariate, axis: LogAxis) -> Result<()> {
        if let Structure::Mixture(components) = part.structure() {
            for (share, component) in components {
                self.add(weight * share, component, axis)?;
            }
            return Ok(());
        }
        let Tangent { ln_density, slope } = axis.tangent(part, self.edge.into());
        let rate_by_slope = -self.side * slope;
        if !axis.overflows(part, self.side) {
            // There is no mass to speak of, but a moment can still turn on the rate.
            let mass = weight * ln_density.exp() / rate_by_slope;
            if mass > 0.0 && mass.is_finite() {
                self.laws.push(Law { mass, rate: rate_by_slope });
            }
            return Ok(());
        }
        let tails = part.tails(axis.position(self.edge.into()).position());
        let mass = if self.side < 0.0 { tails.below } else { tails.above };
        // The slope is a difference from 1, which leaves a tiny rate few digits.
        let rate = ln_density.exp() / mass;
        if !((rate - rate_by_slope).abs() <= POWER_TOLERANCE * rate + FEW_ROUNDINGS) {
            return Err(Error::Accuracy("the mass beyond the range of doubles"));
        }
        self.laws.push(Law { mass: weight * mass, rate });
        Ok(())
    }

    /// How far into the fringe `t` lies, if it does.
    fn depth(&self, t: Position) -> Option<f64> {
        Some(self.side * t.minus(self.edge)).filter(|&depth| depth > 0.0)
    }

    fn tangent(&self, depth: f64) -> Tangent {
        let term = |&Law { mass, rate }: &Law| Tangent {
            ln_density: mass.ln() + rate.ln() - rate * depth,
            slope: -self.side * rate,
        };
        Tangent::sum(self.laws.iter().map(term))
    }

    fn tails(&self, depth: f64) -> Tails {
        let beyond: f64 = self.laws.iter().map(|law| law.mass * (-law.rate * depth).exp()).sum();
        let tails = Tails { below: beyond, above: 1.0 - beyond };
        if self.side < 0.0 { tails } else { tails.swapped() }
    }

    /// Those of each exponential that has mass, from the centre of the axis outward.
    fn landmarks(&self) -> impl Iterator<Item = Vec<f64>> {
        let with_mass = self.laws.iter().filter(|law| law.mass.ln() > LN_NEGLIGIBLE);
        with_mass.map(|law| law.landmarks().map(|t| self.side * t).collect())
    }
}

/// The distribution of a density's coordinate on a [`LogAxis`].
#[derive(Debug, Clone)]
pub(crate) struct LogScale<D> {
    base: D,
    axis: LogAxis,
    fringes: [Fringe; 2],
    landmarks: Vec<f64>,
}

/// The distribution on a log axis, if it has mass that doubles cannot resolve.
pub(crate) fn on_log_scale<D: Univariate>(distribution: D) -> Option<(LogAxis, LogScale<D>)> {
    let axis = LogAxis::of(&distribution).filter(|axis| !axis.resolves(&distribution))?;
    Some((axis, LogScale::new(distribution, axis).ok()?))
}

impl<D: Univariate> LogScale<D> {
    /// The axis must cover the base's support. Fails if the mass beyond the reach of doubles is no power law.
    pub fn new(base: D, axis: LogAxis) -> Result<Self> {
        let fringes = [Fringe::of(&base, axis, -1.0)?, Fringe::of(&base, axis, 1.0)?];
        let own = base.landmarks().into_iter().map(|x| axis.coordinate(x.into())).collect();
        let landmarks = landmarks::pool(fringes.iter().flat_map(Fringe::landmarks).chain([own]));
        Ok(Self { base, axis, fringes, landmarks })
    }

    fn fringe_at(&self, t: Position) -> Option<(&Fringe, f64)> {
        self.fringes.iter().find_map(|fringe| Some((fringe, fringe.depth(t)?)))
    }
}

impl<D: Univariate> Univariate for LogScale<D> {
    density_from_tangent!();
    quantiles_from_landmarks!();

    fn support(&self) -> Support {
        let Support { lower, upper, .. } = self.base.support();
        let end = |x: f64| if x.is_finite() { self.axis.coordinate(x.into()) } else { x };
        Support::continuous(end(lower), end(upper))
    }

    fn tangent(&self, t: Position) -> Tangent {
        match self.fringe_at(t) {
            Some((fringe, depth)) => fringe.tangent(depth),
            None => self.axis.tangent(&self.base, t).or_outside(),
        }
    }

    fn tails(&self, t: Position) -> Tails {
        match self.fringe_at(t) {
            Some((fringe, depth)) => fringe.tails(depth),
            None => self.base.tails(self.axis.position(t.into()).position()),
        }
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }

    fn breaks(&self) -> Vec<f64> {
        self.base.breaks().into_iter().map(|x| self.axis.coordinate(x.into())).collect()
    }

    /// The base's own draw serves, unless it has all but rounded to a bound. Then it is drawn again from that tail.
    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        let t = self.axis.coordinate(self.base.draw(generator)?.into());
        let [least, most] = self.axis.drawn_range();
        if (least..=most).contains(&t) {
            return Ok(t);
        }
        let share: f64 = rand::RngExt::sample(generator, rand::distr::Open01);
        if t < least {
            self.quantile(share * self.cdf(least))
        } else {
            self.upper_quantile(share * self.sf(most))
        }
    }
}
