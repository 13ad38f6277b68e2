//! One group's posterior: a mixture with a *member* for each population on the grid.
//!
//! The members are too many to sum at every point, so their density is tabulated once, on the log or logit scale.

use std::sync::Arc;

use credint_core::plumbing::{LogAxis, Mesh, Table, landmarks};
use credint_core::{Jet, LogDensity, Position, Result, SharedUnivariate, Tangent, Transformed, Univariate};

use super::population::{FAILURE, Poolable};
use crate::blend::{Blend, Weighted};

/// A pole is judged by the mass within this share of an sd from its bound.
const BESIDE_A_BOUND: f64 = 1e-4;
/// A pole with less mass than this is below what the grid resolves.
const LEAST_POLE: f64 = 2e-5;
/// A member this far below the highest, in logs, adds nothing to a double.
const LOST: f64 = 36.0;
/// On the log scale, the grid's smallest shapes reach well past this. From there on the tail is a power law.
const FARTHEST: f64 = 1e22;
/// The widest member that matters has the most sd times this power of its weight. A member 1e-10 times as heavy as
/// another must be ten times as wide.
const WEIGHT_POWER: f64 = 0.1;

/// The mixture of these members, as one density.
pub(super) fn posterior<M: Poolable>(members: &Blend<M::Family>) -> Result<SharedUnivariate> {
    let members = members.weighted();
    let moments = members.iter().map(Moments::of).collect::<Result<Vec<_>>>()?;
    let Moments { mean, sd, .. } = Moments::of_mixture(&moments);
    // The heaviest member and the widest that matters set the scales to look at.
    let heaviest = greatest(&moments, |each| each.weight);
    let widest = greatest(&moments, |each| each.weight.powf(WEIGHT_POWER) * each.sd);
    let marks = landmarks::pool([heaviest, widest].map(|i| members[i].component.landmarks()));

    let range = M::RANGE;
    let axis = LogAxis::new(range.lower, range.upper).ok_or(FAILURE)?;
    let table = tabulate::<M>(members, mean, axis, &marks)?;
    if let Some(lower) = followed_to(members, range.lower, sd)
        && let Some(upper) = followed_to(members, range.upper, -sd)
    {
        let mesh = Mesh::new(range.lower, range.upper, [lower, upper], marks);
        let density = WithoutPoles { table, axis, lower, upper };
        return Ok(Arc::new(
            LogDensity::on_mesh(mesh, move |x| density.tangent::<M>(x))?.with_moments(mean, sd),
        ));
    }
    // Toward a bound, every member is a power law, which is an exponential on the axis.
    let table = table.with_exponential_tails([range.lower, range.upper].map(f64::is_finite));
    Ok(Arc::new(Transformed::new(table, move |t| axis.position(t))?))
}

struct Moments {
    weight: f64,
    mean: f64,
    sd: f64,
}

impl Moments {
    fn of(member: &Weighted<impl Univariate>) -> Result<Self> {
        Ok(Self {
            weight: member.ln_weight.exp(),
            mean: member.component.mean()?.unwrap_or(0.0),
            sd: member.component.sd()?.unwrap_or(0.0),
        })
    }

    fn of_mixture(members: &[Self]) -> Self {
        let mean: f64 = members.iter().map(|each| each.weight * each.mean).sum();
        let mean_square = |each: &Self| each.sd.powi(2) + (each.mean - mean).powi(2);
        let variance: f64 = members.iter().map(|each| each.weight * mean_square(each)).sum();
        Self { weight: 1.0, mean, sd: variance.sqrt() }
    }
}

/// The position of the member with the greatest `key`.
fn greatest(members: &[Moments], key: fn(&Moments) -> f64) -> usize {
    (0..members.len()).max_by(|&a, &b| key(&members[a]).total_cmp(&key(&members[b]))).unwrap_or(0)
}

/// A member's weighted log density on the axis, which is linear in two terms that all members share.
/// So each member costs one exponential at a point, and no logarithm.
struct Plane {
    at_reference: f64,
    weights: [f64; 2],
}

impl Plane {
    fn height(&self, [first, second]: [f64; 2]) -> f64 {
        self.at_reference + self.weights[0] * first + self.weights[1] * second
    }
}

/// ln Σ exp(height), which skips the exponentials that would be lost. Most are, at any one point.
fn ln_sum(planes: &[Plane], terms: [f64; 2]) -> f64 {
    let heights = planes.iter().map(|plane| plane.height(terms));
    let top = heights.clone().fold(f64::NEG_INFINITY, |top, height| if height > top { height } else { top });
    let total: f64 = heights.filter(|&height| height > top - LOST).map(|height| (height - top).exp()).sum();
    top + total.ln()
}

/// The density on the log scale, where even shapes near zero have a plain tail. `reference` is a typical value.
fn tabulate<M: Poolable>(
    members: &[Weighted<M::Family>],
    reference: f64,
    axis: LogAxis,
    marks: &[f64],
) -> Result<Table> {
    // For both models, dx/dt is the unit variance.
    let ln_jacobian = M::unit_variance(reference).ln();
    let plane = |member: &Weighted<M::Family>| Plane {
        at_reference: member.ln_weight + member.component.ln_density(reference) + ln_jacobian,
        weights: M::weights(&member.component),
    };
    let planes: Vec<Plane> = members.iter().map(plane).collect();
    let ln_density = |t: Position| {
        if t.get().abs() > FARTHEST {
            return f64::NAN;
        }
        ln_sum(&planes, M::terms(axis.position(t.into()), reference))
    };
    let marks = marks.iter().chain([&reference]).map(|&x| axis.coordinate_of(x.into()).get()).collect();
    let marks = landmarks::sparse(&landmarks::pool([marks]));
    Table::new(&Mesh::new(f64::NEG_INFINITY, f64::INFINITY, [], marks).graded(), &ln_density)
}

/// How close to a `bound` the density is followed, or None if it has a real pole there. `inward` is its sd, signed.
///
/// A few unlikely populations put a pole at the bound. Where that holds less mass than the grid resolves, it is
/// left out, or it would be the mode and a piece of every region.
fn followed_to<D: Univariate>(members: &[Weighted<D>], bound: f64, inward: f64) -> Option<Position> {
    if members.iter().all(|member| member.component.ln_density(bound) != f64::INFINITY) {
        return Some(bound.into());
    }
    let end = Position::sum(bound, BESIDE_A_BOUND * inward);
    let beyond = |member: &Weighted<D>| {
        let tails = member.component.tails(end);
        member.ln_weight.exp() * if inward > 0.0 { tails.below } else { tails.above }
    };
    (members.iter().map(beyond).sum::<f64>() < LEAST_POLE).then_some(end)
}

/// The tabulated density from `lower` to `upper`, and from there straight on, in logs, to the bounds.
struct WithoutPoles {
    table: Table,
    axis: LogAxis,
    lower: Position,
    upper: Position,
}

impl WithoutPoles {
    fn tangent<M: Poolable>(&self, x: Position) -> Tangent {
        let end = if x < self.lower {
            self.lower
        } else if x > self.upper {
            self.upper
        } else {
            return self.tabulated::<M>(x);
        };
        let at_end = self.tabulated::<M>(end);
        at_end.scaled(at_end.slope * x.minus(end))
    }

    /// The table's tangent, carried from the axis back to the parameter.
    fn tabulated<M: Poolable>(&self, x: Position) -> Tangent {
        // A step as long as dx/dt keeps the derivatives finite beside a bound.
        let step = M::unit_variance(x.get()).max(f64::MIN_POSITIVE);
        let t = self.axis.coordinate_of(Jet::variable(x, step));
        let on_axis = self.table.tangent(t.position());
        Tangent {
            ln_density: on_axis.ln_density + t.slope().ln() - step.ln(),
            slope: (on_axis.slope * t.slope() + t.curvature() / t.slope()) / step,
        }
    }
}
