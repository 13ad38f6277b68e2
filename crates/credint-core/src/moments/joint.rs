//! Whether the expectation of a function of several distributions is infinite.
//!
//! It may diverge as one argument nears an end or a pole, or only as several move together. Each such set of moves is
//! a *ray*, which is probed as a single argument's way is.
//!
//! Dependent arguments cannot move freely. A mean and its sd both have heavy tails, but the mean is huge only when the
//! sd is, so mean / sd has every moment. Such arguments *escape* to infinity together or not at all.

use std::sync::Arc;

use super::divergence::{Approach, DECADES, Probe, along_each, limit_along};
use crate::compose::{branches, on_log_scale};
use crate::structure::flattened;
use crate::{Jet, Part, Position, Result, SharedFunction, SharedUnivariate, Support, Univariate};

/// Up to this many parts, every combination of their ends is tried.
const MOST_PARTS_TOGETHER: usize = 6;
/// Up to this many, so is every combination with zero, where a function such as 1 / (a² + b²) has its pole.
const MOST_PARTS_AT_ZERO: usize = 4;
/// Up to this many parts, each is searched for the function's poles.
const MOST_PARTS_SEARCHED: usize = 50;
/// While one part moves, the others are held near the middle, and then far into each tail. The middle is off the
/// median, which is often a special value such as zero.
const HELD_AT: [f64; 3] = [0.47, 1e-9, 1.0 - 1e-9];
/// An argument beyond this is on its way to infinity, and one below its reciprocal to zero.
const FAR: f64 = 1e30;

/// One argument of a function of several, as a function of a distribution that doubles resolve.
struct Leaf {
    distribution: SharedUnivariate,
    value: SharedFunction,
    group: usize,
    /// Another argument shares its group.
    is_dependent: bool,
    /// Of the argument itself.
    support: Support,
}

impl Leaf {
    fn new(part: &Part, all: &[Part]) -> Self {
        let (mut distribution, mut value) = flattened(part.distribution.clone(), Arc::new(|x| x));
        if let Some((axis, scaled)) = on_log_scale(distribution.clone()) {
            distribution = Arc::new(scaled);
            value = Arc::new(move |t| value(axis.position(t)));
        }
        let is_dependent = all.iter().filter(|other| other.group == part.group).count() > 1;
        Self { distribution, value, group: part.group, is_dependent, support: part.distribution.support() }
    }

    /// Its value at the quantile `p`, but no further out than another argument's probes can follow. In a / (a + b),
    /// with `a` held beyond them, a vanishing `b` would look like a pole.
    fn held_at(&self, p: f64) -> Result<Jet> {
        let value = (self.value)(self.distribution.quantile(p)?.into());
        let ln_size = value.ln_abs();
        let nearer = value.sign() * FAR.powf(ln_size.signum());
        let is_far = ln_size.is_finite() && ln_size.abs() > FAR.ln();
        Ok(if is_far && self.support.holds(nearer.into()) { nearer.into() } else { value })
    }

    /// Where the argument is heading along a way to an end of the support.
    fn heading(&self, way: Approach) -> f64 {
        let farthest = DECADES.into_iter().map_while(|decades| way.at(decades)).last();
        farthest.map_or(f64::NAN, |(x, _)| (self.value)(x.into()).get())
    }

    /// Dependent parts with heavy tails, such as a mean and its sd, run off to infinity only together.
    fn escapes_with_its_group(&self, way: Approach) -> bool {
        self.is_dependent && self.heading(way).abs() > FAR
    }

    fn can_escape(&self) -> bool {
        self.ends().into_iter().any(|way| self.escapes_with_its_group(way))
    }

    /// The ways to its ends. A dependent argument goes only to zero or infinity, since a share, for one, cannot near 1
    /// while the others stay where they are.
    fn ends(&self) -> Vec<Approach> {
        let is_zero_or_infinite = |way: Approach| !(FAR.recip()..FAR).contains(&self.heading(way).abs());
        let ends = Approach::all(&*self.distribution, &[]).into_iter();
        ends.filter(|&way| !self.is_dependent || is_zero_or_infinite(way)).collect()
    }

    /// The ways to zero from both sides, if that lies inside an independent argument's range.
    fn to_zero(&self) -> Vec<Approach> {
        let support = self.distribution.support();
        let is_inside = support.lower < 0.0 && support.upper > 0.0 && !self.is_dependent;
        let ways = Approach::all(&*self.distribution, &[Position::ZERO]).into_iter();
        ways.filter(|way| way.is_inner && is_inside).collect()
    }
}

/// The limit of E f(X₁, …, Xₙ) if it diverges: NaN if both ways.
pub(super) fn of_parts(parts: &[Part], f: &dyn Fn(&[Jet]) -> Jet) -> Result<Option<f64>> {
    let leaves: Vec<Leaf> = parts.iter().map(|part| Leaf::new(part, parts)).collect();
    let rays = rays(&leaves);
    let mut limits = Vec::new();
    // A lone part has no others to hold.
    let held_at = if parts.len() > 1 { &HELD_AT[..] } else { &HELD_AT[..1] };
    for &p in held_at {
        let held: Vec<Jet> = leaves.iter().map(|leaf| leaf.held_at(p)).collect::<Result<_>>()?;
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

/// The leaf at this index, on its way to an end or to zero.
#[derive(Clone, Copy)]
struct Move {
    leaf: usize,
    way: Approach,
}

impl Move {
    fn escapes(self, leaves: &[Leaf]) -> bool {
        leaves[self.leaf].escapes_with_its_group(self.way)
    }
}

type Ray = Vec<Move>;

/// Every way in which some of the leaves can move at once.
fn rays(leaves: &[Leaf]) -> Vec<Ray> {
    let mut rays: Vec<Ray> = vec![Vec::new()];
    for (i, leaf) in leaves.iter().enumerate() {
        let mut ways = leaf.ends();
        if leaves.len() <= MOST_PARTS_AT_ZERO {
            ways.extend(leaf.to_zero());
        }
        // Each ray so far goes on with each of these ways. With many parts, only the first, empty one does.
        let starts = if leaves.len() <= MOST_PARTS_TOGETHER { rays.len() } else { 1 };
        for start in 0..starts {
            for &way in &ways {
                rays.push([&rays[start][..], &[Move { leaf: i, way }]].concat());
            }
        }
    }
    let can_escape: Vec<bool> = leaves.iter().map(Leaf::can_escape).collect();
    rays.into_iter().skip(1).filter(|ray| !leaves_one_behind(leaves, &can_escape, ray)).collect()
}

/// Whether a leaf escapes along the ray while another of its group, which could, does not.
fn leaves_one_behind(leaves: &[Leaf], can_escape: &[bool], ray: &Ray) -> bool {
    let escaping: Vec<usize> = ray.iter().filter(|each| each.escapes(leaves)).map(|each| each.leaf).collect();
    let mut staying = (0..leaves.len()).filter(|j| can_escape[*j] && !escaping.contains(j));
    staying.any(|j| escaping.iter().any(|&i| leaves[i].group == leaves[j].group))
}

fn along_ray(leaves: &[Leaf], ray: &Ray, held: &[Jet], f: &dyn Fn(&[Jet]) -> Jet) -> Option<f64> {
    let escapes: Vec<bool> = ray.iter().map(|each| each.escapes(leaves)).collect();
    let probe = |decades: f64| {
        let mut values = held.to_vec();
        let mut ln_mass = 0.0;
        // A group that escapes together is as likely as any one of its parts, so only the first counts.
        let mut escaped = Vec::new();
        for (&Move { leaf, way }, &escapes) in ray.iter().zip(&escapes) {
            let Leaf { distribution, value, group, .. } = &leaves[leaf];
            let (x, ln_length) = way.at(decades)?;
            values[leaf] = value(x.into());
            if !(escapes && escaped.contains(group)) {
                ln_mass += distribution.ln_density_at(x) + ln_length;
            }
            if escapes {
                escaped.push(*group);
            }
        }
        Some(Probe { value: f(&values), ln_mass })
    };
    limit_along(DECADES.into_iter().map_while(probe), false)
}
