//! A density reduced to its monotone stretches.

use super::scan;
use crate::numeric::{Cell, Mesh};
use crate::{Error, Kind, Modes, Position, Result, Tangent, Univariate};

/// Points on a density between which it is monotone.
#[derive(Debug, Clone)]
pub struct Landscape {
    /// Ascending. A break has two knots, its limits from the left and from the right.
    pub(super) knots: Vec<Knot>,
    is_integer: bool,
    /// How far the log density may be off, beyond its rounding.
    noise: f64,
    #[cfg(feature = "rand")]
    staircase: std::sync::OnceLock<super::staircase::Staircase>,
}

/// The noise in a log density that comes from an inverse or a table.
const COMPUTED_NOISE: f64 = 1e-10;

#[derive(Debug, Clone, Copy)]
pub(super) struct Knot {
    pub x: Position,
    pub height: f64,
    pub slope: f64,
    /// The break of which this knot is a one-sided limit.
    pub limit_of: Option<Position>,
    /// The cell that the knot was found in, which knows the breaks on each side.
    pub cell: Cell,
}

impl Knot {
    /// The position to report: a limit stands for its break.
    pub fn position(&self) -> Position {
        self.limit_of.unwrap_or(self.x)
    }

    /// Whether it is a smooth peak or valley.
    pub fn is_turn(&self) -> bool {
        self.slope == 0.0 && self.limit_of.is_none()
    }

    /// Whether the log density still climbs like a power law as it reaches its break.
    pub fn is_pole(&self) -> bool {
        /// Where a density has died away to below this, its slope is noise.
        const LEAST_HEIGHT: f64 = -1e4;
        let climbs = |end: Position| self.height > LEAST_HEIGHT && self.slope * end.minus(self.x) > 1e-9;
        self.limit_of.is_some_and(|end| self.height == f64::INFINITY || climbs(end))
    }

    /// For a pole, roughly the log of the mass where its power law is above `level`.
    fn ln_mass_above(&self, level: f64) -> f64 {
        let distance = self.x.minus(self.position());
        let power = self.slope * distance;
        level + distance.abs().ln() + (level - self.height) / power
    }
}

/// The rounding in a log density of about this size.
fn rounding(height: f64) -> f64 {
    16.0 * f64::EPSILON * (1.0 + height.abs())
}

/// Whether two log densities are the same but for rounding.
pub(super) fn is_level(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= rounding(a.abs().min(b.abs()))
}

impl Landscape {
    /// Scans a distribution's density from its landmarks.
    pub fn of(distribution: &(impl Univariate + ?Sized)) -> Result<Self> {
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
        if knots.is_empty() {
            Err(Error::Accuracy("the shape of the density"))
        } else {
            Ok(Self::through(knots))
        }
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
    fn of_counts(distribution: &(impl Univariate + ?Sized), mesh: Mesh) -> Result<Self> {
        let support = distribution.support();
        let (lower, upper) = (support.lower.max(-9e15), support.upper.min(9e15));
        let steps = distribution.breaks().into_iter().flat_map(|x| [x - 1.0, x, x + 1.0]);
        let mut counts: Vec<f64> =
            mesh.marks.iter().map(|x| x.floor()).chain(steps).chain([lower, upper]).collect();
        if upper > lower {
            let line = |x: Position| {
                let k = x.floor().clamp(lower, upper - 1.0);
                let (here, next) = (distribution.ln_density(k), distribution.ln_density(k + 1.0));
                let slope = if is_level(here, next) { 0.0 } else { next - here };
                Tangent {
                    ln_density: if slope.is_finite() { here + slope * x.minus(k) } else { here },
                    slope,
                }
            };
            let halves = Mesh::new(lower, upper, [], counts.iter().map(|k| k + 0.5).collect());
            counts.extend(
                scan::knots(&halves, &line)?.iter().flat_map(|knot| [knot.x.floor(), knot.x.floor() + 1.0]),
            );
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
    pub(super) fn blur(&self, height: f64) -> f64 {
        self.noise + rounding(height)
    }

    pub(super) fn is_level(&self, a: f64, b: f64) -> bool {
        a == b || (a - b).abs() <= self.blur(a.abs().min(b.abs()))
    }

    /// Whether the density is flat from knot `i` to the next.
    pub(super) fn is_flat(&self, i: usize) -> bool {
        let (a, b) = (&self.knots[i], &self.knots[i + 1]);
        // Beside a smooth summit heights also agree, but only over a sliver of the mass.
        let sliver = if a.slope == 0.0 && b.slope == 0.0 && self.noise == 0.0 {
            1e-12
        } else {
            1e-5 + 10.0 * self.noise.sqrt()
        };
        self.is_level(a.height, b.height) && a.height.exp() * b.x.minus(a.x) > sliver
    }

    /// The lowest knot of each smooth valley.
    pub(super) fn floors(&self) -> impl Iterator<Item = &Knot> {
        let is_floor =
            |three: &&[Knot]| three[1].is_turn() && three[1].height < three[0].height.min(three[2].height);
        self.knots.windows(3).filter(is_floor).map(|three| &three[1])
    }

    /// The highest knot of each peak that stands clear of the valleys beside it.
    fn summits(&self) -> Vec<usize> {
        let height = |i: usize| self.knots[i].height;
        let mut summits = Vec::new();
        // The highest knot since the last valley, or the lowest since the last summit.
        let mut extreme = 0;
        let mut is_climbing = true;
        for i in 1..self.knots.len() {
            let goes_on = if is_climbing { height(i) > height(extreme) } else { height(i) < height(extreme) };
            if goes_on {
                extreme = i;
            } else if !self.is_level(height(i), height(extreme)) {
                summits.extend(is_climbing.then_some(extreme));
                (extreme, is_climbing) = (i, !is_climbing);
            }
        }
        summits.extend((is_climbing && height(extreme) > f64::NEG_INFINITY).then_some(extreme));
        summits
    }

    /// The peak made of a summit and its neighbours at the same height.
    fn peak_at(&self, summit: usize) -> Peak {
        let height = self.knots[summit].height;
        let is_level = |knot: &&Knot| self.is_level(knot.height, height);
        let start = summit - self.knots[..summit].iter().rev().take_while(is_level).count();
        let end = summit + self.knots[summit..].iter().take_while(is_level).count();
        let run = &self.knots[start..end];
        let (first, last) = (run[0].position().get(), run[run.len() - 1].position().get());
        let is_flat =
            if self.is_integer { last - first > 1.0 } else { (start..end - 1).any(|i| self.is_flat(i)) };
        // Where noise makes turns beside a break, the break is the peak.
        let at_break = run.iter().find(|knot| knot.limit_of.is_some()).filter(|_| self.noise > 0.0);
        let top = at_break.or(run.iter().find(|knot| knot.limit_of.is_some() || knot.slope == 0.0));
        let x =
            if is_flat { first.midpoint(last) } else { top.unwrap_or(&self.knots[summit]).position().get() };
        Peak { x, height, is_flat, pole: run.iter().copied().find(Knot::is_pole) }
    }

    /// The local modes.
    pub fn modes(&self) -> Modes {
        let peaks: Vec<Peak> = self.summits().into_iter().map(|summit| self.peak_at(summit)).collect();
        let highest_of = |peaks: &mut dyn Iterator<Item = &Peak>| {
            peaks.map(|peak| peak.height).fold(f64::NEG_INFINITY, f64::max)
        };
        // A pole that passes the other peaks only between two doubles is not the highest. Nor is one that a change
        // of variables makes out of a remote tail, as exp does with a t.
        const LN_REMOTE: f64 = -46.0;
        let finite_top = highest_of(&mut peaks.iter().filter(|peak| peak.pole.is_none()));
        let is_remote = |pole: Knot| self.noise > 0.0 && pole.ln_mass_above(finite_top) < LN_REMOTE;
        let (poles, finite): (Vec<&Peak>, Vec<&Peak>) = peaks
            .iter()
            .filter(|peak| peak.pole.is_none_or(|pole| peak.height >= finite_top && !is_remote(pole)))
            .partition(|peak| peak.pole.is_some());
        let ties_with_top =
            |peak: &&Peak| peak.height >= finite_top - self.noise - 1e-13 * (1.0 + finite_top.abs());
        let highest = match poles[..] {
            [] => finite.into_iter().find(ties_with_top).filter(|peak| !peak.is_flat),
            [pole] => Some(pole),
            _ => None,
        };
        Modes { highest: highest.map(|peak| peak.x), all: peaks.iter().map(|peak| peak.x).collect() }
    }
}

struct Peak {
    x: f64,
    height: f64,
    is_flat: bool,
    pole: Option<Knot>,
}
