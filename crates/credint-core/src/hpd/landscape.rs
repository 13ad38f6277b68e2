//! A density reduced to its monotone stretches.

use super::scan;
use crate::numeric::{Cell, Mesh};
use crate::{Error, Kind, Modes, Point, Result, Tangent, Univariate};

/// Points on a density between which it is monotone.
#[derive(Debug, Clone)]
pub struct Landscape {
    /// Ascending. A break has two knots, its limits from the left and from the right.
    pub(super) knots: Vec<Knot>,
    is_integer: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Knot {
    pub x: Point,
    pub height: f64,
    pub slope: f64,
    /// The break of which this knot is a one-sided limit.
    pub limit_of: Option<Point>,
    /// The cell that the knot was found in, which knows the breaks on each side.
    pub cell: Cell,
}

impl Knot {
    /// The position to report: a limit stands for its break.
    pub fn position(&self) -> Point {
        self.limit_of.unwrap_or(self.x)
    }

    /// Whether the log density still climbs like a power law as it reaches its break.
    pub fn is_pole(&self) -> bool {
        self.limit_of.is_some_and(|end| self.height == f64::INFINITY || self.slope * end.minus(self.x) > 1e-9)
    }
}

/// Whether two log densities are the same but for rounding.
pub(super) fn is_level(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 16.0 * f64::EPSILON * (1.0 + a.abs().min(b.abs()))
}

impl Landscape {
    /// Scans a distribution's density from its landmarks.
    pub fn of(distribution: &(impl Univariate + ?Sized)) -> Result<Self> {
        let mesh = Mesh::for_scan(distribution);
        match distribution.support().kind {
            Kind::Continuous => Self::scan(&mesh, &|x| distribution.tangent(x)),
            Kind::Integer => Self::of_counts(distribution, mesh),
            Kind::Empirical => Err(Error::NoAnswer("a list of values has no density to scan".into())),
        }
    }

    pub(crate) fn scan(mesh: &Mesh, tangent: &dyn Fn(Point) -> Tangent) -> Result<Self> {
        let knots = scan::knots(mesh, tangent)?;
        if knots.is_empty() {
            Err(Error::Accuracy("the shape of the density"))
        } else {
            Ok(Self { knots, is_integer: false })
        }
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
            let line = |x: Point| {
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
        Ok(Self { knots: counts.into_iter().map(knot).collect(), is_integer: true })
    }

    /// The breaks toward which the density climbs without bound.
    pub(super) fn poles(&self) -> impl Iterator<Item = f64> {
        self.knots.iter().filter(|knot| knot.is_pole()).map(|knot| knot.position().get())
    }

    /// Whether the density is flat from knot `i` to the next.
    pub(super) fn is_flat(&self, i: usize) -> bool {
        let (a, b) = (&self.knots[i], &self.knots[i + 1]);
        // Beside a smooth summit heights also agree, but only over a sliver of the mass.
        let least_mass = if a.slope == 0.0 && b.slope == 0.0 { 1e-12 } else { 1e-5 };
        is_level(a.height, b.height) && a.height.exp() * b.x.minus(a.x) > least_mass
    }

    /// The local modes.
    pub fn modes(&self) -> Modes {
        struct Peak {
            x: f64,
            height: f64,
            is_flat: bool,
            is_pole: bool,
        }
        let knots = &self.knots;
        let mut peaks: Vec<Peak> = Vec::new();
        let mut start = 0;
        while start < knots.len() {
            let level = knots[start].height;
            let end =
                start + knots[start..].iter().take_while(|knot| is_level(knot.height, level)).count().max(1);
            let is_lower = |i: usize| knots.get(i).is_none_or(|knot| knot.height < level);
            if is_lower(start.wrapping_sub(1)) && is_lower(end) && level > f64::NEG_INFINITY {
                let run = &knots[start..end];
                let (first, last) = (run[0].position().get(), run[run.len() - 1].position().get());
                let is_flat = if self.is_integer {
                    last - first > 1.0
                } else {
                    (start..end - 1).any(|i| self.is_flat(i))
                };
                let summit =
                    run.iter().find(|knot| knot.limit_of.is_some() || knot.slope == 0.0).unwrap_or(&run[0]);
                let x = if is_flat { first / 2.0 + last / 2.0 } else { summit.position().get() };
                peaks.push(Peak { x, height: level, is_flat, is_pole: run.iter().any(Knot::is_pole) });
            }
            start = end;
        }
        // A pole so weak that it passes the other peaks only between two doubles is not the highest.
        let finite_top = peaks
            .iter()
            .filter(|peak| !peak.is_pole)
            .map(|peak| peak.height)
            .fold(f64::NEG_INFINITY, f64::max);
        let poles: Vec<&Peak> =
            peaks.iter().filter(|peak| peak.is_pole && peak.height >= finite_top).collect();
        let top = peaks.iter().map(|peak| peak.height).fold(f64::NEG_INFINITY, f64::max);
        let highest = match poles[..] {
            [] => peaks
                .iter()
                .find(|peak| peak.height >= top - 1e-13 * (1.0 + top.abs()))
                .filter(|peak| !peak.is_flat),
            [pole] => Some(pole),
            _ => None,
        };
        Modes { highest: highest.map(|peak| peak.x), all: peaks.iter().map(|peak| peak.x).collect() }
    }
}
