//! A density reduced to its monotone stretches.

use super::knot::{COMPUTED_NOISE, Knot, is_level, rounding};
use super::scan;
use crate::numeric::invert::LARGEST_COUNT;
use crate::numeric::{Cell, Mesh};
use crate::{Error, Kind, Position, Result, Tangent, Univariate};

/// Points on a density between which it is monotone.
#[derive(Debug, Clone)]
pub struct Landscape {
    /// Ascending. A break has two knots, its limits from the left and from the right.
    pub(super) knots: Vec<Knot>,
    pub(super) is_integer: bool,
    /// How far the log density may be off, beyond its rounding.
    pub(super) noise: f64,
    #[cfg(feature = "rand")]
    staircase: std::sync::OnceLock<super::staircase::Staircase>,
}

impl Landscape {
    /// Scans a distribution's density from its landmarks.
    ///
    /// # Errors
    ///
    /// [`Error::Accuracy`] if the density is NaN somewhere or turns too often, and [`Error::Mismatch`] for a list of
    /// values.
    pub fn of(distribution: &dyn Univariate) -> Result<Self> {
        let mesh = Mesh::for_scan(distribution);
        match distribution.support().kind {
            Kind::Continuous => {
                let noise = if distribution.structure().is_computed() { COMPUTED_NOISE } else { 0.0 };
                Ok(Self { noise, ..Self::scan(&mesh, &|x| distribution.tangent(x))? })
            }
            Kind::Integer => Self::of_counts(distribution, mesh),
            Kind::Empirical => Err(Error::Mismatch("a list of values has no density to scan".into())),
        }
    }

    pub(crate) fn scan(mesh: &Mesh, tangent: &dyn Fn(Position) -> Tangent) -> Result<Self> {
        let knots = scan::knots(mesh, tangent)?;
        if knots.is_empty() { Err(Error::Accuracy(scan::WHAT)) } else { Ok(Self::through(knots)) }
    }

    fn through(knots: Vec<Knot>) -> Self {
        Self {
            knots,
            is_integer: false,
            noise: 0.0,
            #[cfg(feature = "rand")]
            staircase: Default::default(),
        }
    }

    /// One random value from the distribution whose landscape this is, at a fraction of the cost of a quantile.
    #[cfg(feature = "rand")]
    pub(crate) fn draw(
        &self,
        distribution: &dyn Univariate,
        generator: &mut dyn crate::simulate::Rng,
    ) -> Result<f64> {
        if self.is_integer {
            return distribution.quantile(rand::RngExt::sample(generator, rand::distr::Open01));
        }
        let build = || super::staircase::Staircase::over(distribution, &self.knots);
        self.staircase.get_or_init(build).draw(distribution, generator)
    }

    /// Each knot's position and log density.
    pub(crate) fn heights(&self) -> impl Iterator<Item = (f64, f64)> {
        self.knots.iter().map(|knot| (knot.x.get(), knot.height))
    }

    /// Scans the line through a count's log probabilities, and keeps the integers on each side of every knot.
    fn of_counts(distribution: &dyn Univariate, mesh: Mesh) -> Result<Self> {
        let support = distribution.support();
        let (lower, upper) = (support.lower.max(-LARGEST_COUNT), support.upper.min(LARGEST_COUNT));
        let steps = distribution.breaks().into_iter().flat_map(|x| [x - 1.0, x, x + 1.0]);
        let mut counts: Vec<f64> =
            mesh.marks.iter().map(|x| x.floor()).chain(steps).chain([lower, upper]).collect();
        if upper > lower {
            let line = |x: Position| line_from(distribution, x.floor().clamp(lower, upper - 1.0), x);
            let halves = Mesh::new(lower, upper, [], counts.iter().map(|k| k + 0.5).collect());
            let knots = scan::knots(&halves, &line)?;
            counts.extend(knots.iter().flat_map(|knot| [knot.x.floor(), knot.x.floor() + 1.0]));
        }
        counts.retain(|k| (lower..=upper).contains(k));
        counts.sort_by(f64::total_cmp);
        counts.dedup();
        let cell =
            Cell { lower: lower.into(), upper: upper.into(), behind: lower.into(), ahead: upper.into() };
        let knot = |k: f64| Knot {
            x: k.into(),
            height: distribution.ln_density(k),
            slope: 0.0,
            limit_of: None,
            cell,
        };
        Ok(Self { is_integer: true, ..Self::through(counts.into_iter().map(knot).collect()) })
    }

    /// Two log densities near `height` that are closer than this cannot be told apart.
    pub(super) fn uncertainty(&self, height: f64) -> f64 {
        self.noise + rounding(height)
    }

    pub(super) fn is_level(&self, a: f64, b: f64) -> bool {
        a == b || (a - b).abs() <= self.uncertainty(a.abs().min(b.abs()))
    }

    /// Whether the density is flat from knot `i` to the next.
    pub(super) fn is_flat(&self, i: usize) -> bool {
        /// Between two exact slopes of zero the density is flat, and any mass that could move a region counts.
        const LEAST_MASS: f64 = 1e-12;
        /// Beside a turn heights also agree, over a mass of about the square root of their uncertainty. This is well
        /// above that mass for rounding alone.
        const BESIDE_A_TURN: f64 = 1e-5;
        let (a, b) = (&self.knots[i], &self.knots[i + 1]);
        let is_exactly_flat = a.slope == 0.0 && b.slope == 0.0 && self.noise == 0.0;
        let least_mass = if is_exactly_flat { LEAST_MASS } else { BESIDE_A_TURN + 10.0 * self.noise.sqrt() };
        self.is_level(a.height, b.height) && a.height.exp() * b.x.minus(a.x) > least_mass
    }

    /// The greatest height of any knot.
    pub(super) fn top(&self) -> f64 {
        self.knots.iter().map(|knot| knot.height).fold(f64::NEG_INFINITY, f64::max)
    }

    /// The first turn at the greatest height, unless only breaks are that high.
    pub(super) fn smooth_top(&self) -> Option<&Knot> {
        let top = self.top();
        self.knots
            .iter()
            .find(|knot| knot.is_turn() && knot.height.is_finite() && self.is_level(knot.height, top))
    }

    pub(super) fn has_pole(&self) -> bool {
        self.knots.iter().any(Knot::is_pole)
    }

    /// The lowest knot of each smooth valley.
    pub(super) fn valleys(&self) -> impl Iterator<Item = &Knot> {
        let is_valley =
            |three: &&[Knot]| three[1].is_turn() && three[1].height < three[0].height.min(three[2].height);
        self.knots.windows(3).filter(is_valley).map(|three| &three[1])
    }
}

/// The line from a count's log probability at `k` to that at `k + 1`, read at `x`.
fn line_from(distribution: &dyn Univariate, k: f64, x: Position) -> Tangent {
    let here = distribution.ln_density(k);
    let next = distribution.ln_density(k + 1.0);
    let slope = if is_level(here, next) { 0.0 } else { next - here };
    Tangent { ln_density: if slope.is_finite() { here + slope * x.minus(k) } else { here }, slope }
}
