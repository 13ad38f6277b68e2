//! One group's posterior: a mixture with a *member* for each population on the grid.

use std::sync::Arc;

use credint_core::plumbing::{Mesh, Table, landmarks};
use credint_core::{
    Error, Jet, LogAxis, LogDensity, Position, Result, SharedUnivariate, Tangent, Transformed, Univariate,
};

use super::Poolable;

/// A pole is judged by the mass within this share of an sd from its bound.
const BESIDE_A_BOUND: f64 = 1e-4;
/// A pole with less mass than this is below what the grid resolves.
const LEAST_POLE: f64 = 2e-5;
/// A member this far below the highest, in logs, adds nothing to a double.
const LOST: f64 = 36.0;
/// On the log scale, the grid's smallest shapes reach well past this. From there on the tail is a power law.
const FARTHEST: f64 = 1e22;

/// The mixture of these members, each with the log of its weight.
pub(super) fn posterior<M: Poolable>(members: &[(f64, M::Family)]) -> Result<SharedUnivariate> {
    let moments = members
        .iter()
        .map(|(ln_weight, member)| Moments::of(*ln_weight, member))
        .collect::<Result<Vec<_>>>()?;
    let mean: f64 = moments.iter().map(|each| each.weight * each.mean).sum();
    let sd = moments
        .iter()
        .map(|each| each.weight * (each.sd.powi(2) + (each.mean - mean).powi(2)))
        .sum::<f64>()
        .sqrt();
    // The heaviest member and the widest that matters set the scales to look at.
    let greatest = |key: fn(&Moments) -> f64| {
        (0..members.len()).max_by(|&a, &b| key(&moments[a]).total_cmp(&key(&moments[b])))
    };
    let guides = [greatest(|each| each.weight), greatest(|each| each.weight.powf(0.1) * each.sd)];
    let marks = landmarks::pool(guides.into_iter().flatten().map(|i| members[i].1.landmarks()));
    let axis =
        LogAxis::new(M::RANGE.lower, M::RANGE.upper).ok_or(Error::Accuracy("the hierarchical posterior"))?;
    let table = tabulate::<M>(members, mean, axis, &marks)?;
    match [(M::RANGE.lower, sd), (M::RANGE.upper, -sd)]
        .map(|(bound, inward)| followed_to(members, bound, inward))
    {
        [Some(lower), Some(upper)] => {
            let mesh = Mesh::new(M::RANGE.lower, M::RANGE.upper, [lower, upper], marks);
            let density =
                LogDensity::on_mesh(mesh, move |x| without_poles::<M>(&table, axis, (lower, upper), x))?;
            Ok(Arc::new(density.with_moments(mean, sd)))
        }
        _ => {
            // Toward a bound, every member is a power law, which is an exponential on the axis.
            let table = table.with_exponential_tails([M::RANGE.lower, M::RANGE.upper].map(f64::is_finite));
            Ok(Arc::new(Transformed::new(table, move |t| axis.position(t))?))
        }
    }
}

struct Moments {
    weight: f64,
    mean: f64,
    sd: f64,
}

impl Moments {
    fn of(ln_weight: f64, member: &impl Univariate) -> Result<Self> {
        Ok(Self {
            weight: ln_weight.exp(),
            mean: member.mean()?.unwrap_or(0.0),
            sd: member.sd()?.unwrap_or(0.0),
        })
    }
}

/// The density on the log scale, where even shapes near zero have a plain tail. `reference` is a typical value.
fn tabulate<M: Poolable>(
    members: &[(f64, M::Family)],
    reference: f64,
    axis: LogAxis,
    marks: &[f64],
) -> Result<Table> {
    // All members share two logarithms, so each costs one exponential.
    let ln_jacobian = M::unit_variance(reference).ln();
    let line = |(ln_weight, member): &(f64, M::Family)| {
        (ln_weight + member.ln_density(reference) + ln_jacobian, M::weights(member))
    };
    let lines: Vec<(f64, [f64; 2])> = members.iter().map(line).collect();
    let ln_density = |t: Position| {
        let [first, second] = M::terms(axis.position(t.into()), reference);
        let heights = lines.iter().map(|(start, weights)| start + weights[0] * first + weights[1] * second);
        let top =
            heights.clone().fold(f64::NEG_INFINITY, |top, height| if height > top { height } else { top });
        let total: f64 =
            heights.filter(|&height| height > top - LOST).map(|height| (height - top).exp()).sum();
        if t.get().abs() > FARTHEST { f64::NAN } else { top + total.ln() }
    };
    let marks = marks.iter().chain([&reference]).map(|&x| axis.coordinate_of(x.into()).get()).collect();
    let marks = landmarks::sparse(&landmarks::pool([marks]));
    Table::new(&Mesh::new(f64::NEG_INFINITY, f64::INFINITY, [], marks).graded(), &ln_density)
}

/// How close to a `bound` the density is followed, or None if it has a real pole there. `inward` is its sd, signed.
///
/// A few unlikely populations put a pole at the bound. Where that holds less mass than the grid resolves, it is
/// left out, or it would be the mode and a piece of every region.
fn followed_to(members: &[(f64, impl Univariate)], bound: f64, inward: f64) -> Option<Position> {
    if members.iter().all(|(_, member)| member.ln_density(bound) != f64::INFINITY) {
        return Some(bound.into());
    }
    let end = Position::sum(bound, BESIDE_A_BOUND * inward);
    let beyond = |(ln_weight, member): &(f64, _)| {
        let tails = Univariate::tails(member, end);
        ln_weight.exp() * if inward > 0.0 { tails.below } else { tails.above }
    };
    (members.iter().map(beyond).sum::<f64>() < LEAST_POLE).then_some(end)
}

/// The density from `lower` to `upper`, and from there straight on to the bounds.
fn without_poles<M: Poolable>(
    table: &Table,
    axis: LogAxis,
    (lower, upper): (Position, Position),
    x: Position,
) -> Tangent {
    let near = if x < lower {
        lower
    } else if x > upper {
        upper
    } else {
        x
    };
    // A step as long as dx/dt keeps the derivatives finite beside a bound.
    let step = M::unit_variance(near.get()).max(f64::MIN_POSITIVE);
    let t = axis.coordinate_of(Jet::variable(near, step));
    let on_axis = table.tangent(t.position());
    let tangent = Tangent {
        ln_density: on_axis.ln_density + t.slope().ln() - step.ln(),
        slope: (on_axis.slope * t.slope() + t.curvature() / t.slope()) / step,
    };
    if near == x { tangent } else { tangent.scaled(tangent.slope * x.minus(near)) }
}
