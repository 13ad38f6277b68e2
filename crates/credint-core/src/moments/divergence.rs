//! Whether an expectation is infinite.
//!
//! The integrand is followed toward each end of the support and each pole of the function, over hundreds of powers
//! of ten and in logs. If it has stopped falling, the integral diverges, however little mass lies there.

use std::sync::Arc;

use super::on_log_scale;
use crate::compose::branches::{self, Function};
use crate::structure::flattened;
use crate::{Jet, Kind, Part, Point, Result, Shared, SharedFunction, Support, Univariate};

/// How many powers of ten each probe lies along its way.
const DECADES: [f64; 9] = [3.0, 6.0, 9.0, 12.0, 20.0, 40.0, 80.0, 160.0, 280.0];
/// A pole that falls between two doubles looks finite from any closer than this.
const DECADES_OF_A_DOUBLE: f64 = 12.0;
/// A function that grows by less than e to this power is left to the integral, since the density has a finite one.
const LEAST_GROWTH: f64 = 7.0;
/// Up to this many parts, every combination of their ends is tried.
const MOST_PARTS_TOGETHER: usize = 6;
/// Up to this many parts, each is searched for the function's poles.
const MOST_PARTS_SEARCHED: usize = 50;
/// While one part moves, the others are held at their median, and then this far into each tail.
const HELD_TAIL: f64 = 1e-9;

/// A way toward a point or toward infinity.
#[derive(Debug, Clone, Copy)]
struct Approach {
    target: Point,
    /// The side of the target that it comes from.
    side: f64,
    scale: f64,
    /// The target is inside the support, and known only to a double.
    is_inner: bool,
}

impl Approach {
    /// Toward each end of the support, and toward each of `breaks` from both sides.
    fn all(distribution: &dyn Univariate, breaks: &[Point]) -> Vec<Self> {
        let Support { lower, upper, kind } = distribution.support();
        if kind == Kind::Empirical {
            return Vec::new();
        }
        let marks = distribution.landmarks();
        let middle = marks.get(marks.len() / 4).zip(marks.get(3 * marks.len() / 4));
        let scale = middle.map_or(1.0, |(a, b)| (b - a).max(b.abs()).max(1e-300));
        let ends = [(lower, 1.0), (upper, -1.0)].map(|(end, side)| Self {
            target: end.into(),
            side,
            scale,
            is_inner: false,
        });
        let inner = breaks
            .iter()
            .flat_map(|&target| [1.0, -1.0].map(|side| Self { target, side, scale, is_inner: true }));
        ends.into_iter().chain(inner).filter(|way| kind == Kind::Continuous || way.is_endless()).collect()
    }

    fn is_endless(self) -> bool {
        self.target.get().is_infinite()
    }

    /// The position so many powers of ten along, and the log of the length that it stands for.
    fn at(self, decades: f64) -> Option<(Point, f64)> {
        let distance = self.scale * 10f64.powf(if self.is_endless() { decades } else { -decades });
        let x = match self.is_endless() {
            true => Point::from(-self.side * distance.ceil()),
            false => self.target + self.side * distance,
        };
        ((1e-300..1e300).contains(&distance) && distance >= self.target.resolution())
            .then_some((x, distance.ln()))
    }
}

/// The function's value at one probe, and the log of the mass that the probe stands for.
struct Probe {
    value: Jet,
    ln_mass: f64,
}

impl Probe {
    fn height(&self) -> f64 {
        self.value.ln_abs() + self.ln_mass
    }

    /// Whether two huge logs have cancelled, and left only their rounding.
    fn is_noise(&self) -> bool {
        self.ln_mass.abs() > 1e6 && self.height().abs() < 1e-12 * self.ln_mass.abs()
    }
}

/// Infinity with the function's sign, if the integrand has stopped falling by the last of the probes.
fn limit_along(probes: impl Iterator<Item = Probe>, is_roughly_placed: bool) -> Option<f64> {
    // A density that is exactly zero so far out has usually overflowed, and says nothing.
    let sound =
        probes.take_while(|probe| !probe.is_noise()).filter(|probe| probe.ln_mass > f64::NEG_INFINITY);
    let seen: Vec<Probe> = sound.filter(|probe| probe.height() > f64::NEG_INFINITY).collect();
    let [.., earlier, last] = &seen[..] else { return None };
    let slack = if is_roughly_placed { 1e-2 } else { 1e-7 };
    let grows = !(last.value.ln_abs() - seen[0].value.ln_abs() < LEAST_GROWTH);
    (grows && last.height() >= earlier.height() - slack).then(|| last.value.sign() * f64::INFINITY)
}

/// The limit of E f(X) if it diverges at an end of the support or at one of f's `breaks`: NaN if both ways.
pub(super) fn divergence(distribution: &dyn Univariate, f: Function<'_>, breaks: &[Point]) -> Option<f64> {
    along_each(distribution, f, Approach::all(distribution, breaks))
}

fn along_each(distribution: &dyn Univariate, f: Function<'_>, ways: Vec<Approach>) -> Option<f64> {
    let limit = |way: Approach| {
        let is_roughly_placed = way.is_inner && f(way.target.into()).get().is_finite();
        let decades =
            DECADES.into_iter().filter(|&decades| !is_roughly_placed || decades <= DECADES_OF_A_DOUBLE);
        let probes = decades.map_while(|decades| way.at(decades)).map(|(x, ln_length)| Probe {
            value: f(x.into()),
            ln_mass: distribution.ln_density_at(x) + ln_length,
        });
        limit_along(probes, is_roughly_placed)
    };
    ways.into_iter().filter_map(limit).reduce(|sum, limit| sum + limit)
}

/// One argument of a function of several, as a function of a distribution that doubles resolve.
struct Leaf {
    distribution: Shared,
    value: SharedFunction,
    group: usize,
    /// Another argument shares its group.
    is_dependent: bool,
}

impl Leaf {
    fn new(part: &Part, all: &[Part]) -> Self {
        let (mut distribution, mut value) = flattened(part.distribution.clone(), Arc::new(|x| x));
        if let Some((axis, scaled)) = on_log_scale(distribution.clone()) {
            distribution = Arc::new(scaled);
            value = Arc::new(move |t| value(axis.position(t)));
        }
        let is_dependent = all.iter().filter(|other| other.group == part.group).count() > 1;
        Self { distribution, value, group: part.group, is_dependent }
    }

    /// Where the argument is heading along a way to an end of the support.
    fn heading(&self, way: Approach) -> f64 {
        let farthest = DECADES.into_iter().map_while(|decades| way.at(decades)).last();
        farthest.map_or(f64::NAN, |(x, _)| (self.value)(x.into()).get())
    }

    /// Dependent parts with heavy tails, such as a mean and its sd, run off to infinity only together.
    fn escapes_with_its_group(&self, way: Approach) -> bool {
        self.is_dependent && self.heading(way).abs() > 1e30
    }

    /// A dependent share cannot near its upper bound while the others stay where they are.
    fn ends(&self) -> Vec<Approach> {
        let is_open =
            |&way: &Approach| !self.is_dependent || !(1e-30..1e30).contains(&self.heading(way).abs());
        Approach::all(&*self.distribution, &[]).into_iter().filter(is_open).collect()
    }
}

/// The limit of E f(X₁, …, Xₙ) if it diverges: NaN if both ways.
pub(super) fn of_parts(parts: &[Part], f: &dyn Fn(&[Jet]) -> Jet) -> Result<Option<f64>> {
    let leaves: Vec<Leaf> = parts.iter().map(|part| Leaf::new(part, parts)).collect();
    let ends: Vec<Vec<Approach>> = leaves.iter().map(Leaf::ends).collect();
    let rays = rays(&leaves, &ends);
    let mut limits = Vec::new();
    for p in [0.5, HELD_TAIL, 1.0 - HELD_TAIL].into_iter().take(if parts.len() > 1 { 3 } else { 1 }) {
        let hold = |leaf: &Leaf| Ok((leaf.value)(leaf.distribution.quantile(p)?.into()));
        let held: Vec<Jet> = leaves.iter().map(hold).collect::<Result<_>>()?;
        limits.extend(rays.iter().filter_map(|ray| along_ray(&leaves, ray, &held, f)));
        if leaves.len() <= MOST_PARTS_SEARCHED {
            limits.extend((0..leaves.len()).filter_map(|i| at_poles(&leaves[i], i, &held, f)));
        }
    }
    Ok(limits.into_iter().reduce(|sum, limit| sum + limit))
}

/// The limit at the function's poles along one argument, the others being held.
fn at_poles(leaf: &Leaf, index: usize, held: &[Jet], f: &dyn Fn(&[Jet]) -> Jet) -> Option<f64> {
    // The other parts may rule out the pole of a dependent part that has bounds, as with shares that sum to 1.
    if leaf.is_dependent && !leaf.ends().into_iter().all(|way| leaf.escapes_with_its_group(way)) {
        return None;
    }
    let along = |x: Jet| {
        let mut values = held.to_vec();
        values[index] = (leaf.value)(x);
        f(&values)
    };
    let distribution = &*leaf.distribution;
    let breaks =
        branches::breaks_of(distribution, &along).ok().filter(|_| distribution.support().is_continuous())?;
    let ways = Approach::all(distribution, &breaks).into_iter().filter(|way| way.is_inner).collect();
    along_each(distribution, &along, ways)
}

/// Some of the leaves, by position, each on its way to an end.
type Ray = Vec<(usize, Approach)>;

fn rays(leaves: &[Leaf], ends: &[Vec<Approach>]) -> Vec<Ray> {
    let mut rays: Vec<Ray> = vec![Vec::new()];
    for (i, ways) in ends.iter().enumerate() {
        let starts = if leaves.len() <= MOST_PARTS_TOGETHER { &rays[..] } else { &rays[..1] };
        let longer =
            starts.iter().flat_map(|ray| ways.iter().map(move |&way| [&ray[..], &[(i, way)]].concat()));
        rays.extend(longer.collect::<Vec<Ray>>());
    }
    let can_escape = |i: usize| ends[i].iter().any(|&way| leaves[i].escapes_with_its_group(way));
    let is_possible = |ray: &Ray| {
        let escapes = |i: usize| ray.iter().any(|&(j, way)| j == i && leaves[j].escapes_with_its_group(way));
        let is_joined = |i: usize| {
            (0..leaves.len()).all(|j| leaves[j].group != leaves[i].group || escapes(j) || !can_escape(j))
        };
        ray.iter().all(|&(i, _)| !escapes(i) || is_joined(i))
    };
    rays.into_iter().skip(1).filter(is_possible).collect()
}

fn along_ray(leaves: &[Leaf], ray: &Ray, held: &[Jet], f: &dyn Fn(&[Jet]) -> Jet) -> Option<f64> {
    let escapes: Vec<bool> = ray.iter().map(|&(i, way)| leaves[i].escapes_with_its_group(way)).collect();
    let probe = |decades: f64| {
        let mut values = held.to_vec();
        let mut ln_mass = 0.0;
        // A group that escapes together is as likely as any one of its parts, so only the first counts.
        let mut escaped = Vec::new();
        for (&(i, way), &escapes) in ray.iter().zip(&escapes) {
            let Leaf { distribution, value, group, .. } = &leaves[i];
            let (x, ln_length) = way.at(decades)?;
            values[i] = value(x.into());
            if !(escapes && escaped.contains(group)) {
                ln_mass += distribution.ln_density_at(x) + ln_length;
            }
            escaped.extend(escapes.then_some(*group));
        }
        Some(Probe { value: f(&values), ln_mass })
    };
    limit_along(DECADES.into_iter().map_while(probe), false)
}
