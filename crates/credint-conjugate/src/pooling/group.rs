//! One group's posterior: a mixture with a *member* for each population on the grid.

use std::sync::Arc;

use credint_core::numeric::{Mesh, Table, landmarks};
use credint_core::{
    Error, Jet, LogAxis, LogDensity, Point, Result, Shared, Tangent, Transformed, Univariate,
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
pub(super) fn posterior<M: Poolable>(members: &[(f64, M::Family)]) -> Result<Shared> {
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
    let sum = Sum::new::<M>(members, mean);
    match [(M::RANGE.lower, sd), (M::RANGE.upper, -sd)]
        .map(|(bound, inward)| followed_to(members, bound, inward))
    {
        [Some(lower), Some(upper)] => {
            Ok(Arc::new(without_poles::<M>(sum, marks, lower, upper)?.with_moments(mean, sd)))
        }
        _ => with_poles::<M>(&sum, marks),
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

/// The members' densities on the log scale. All share two logarithms, so each costs one exponential.
struct Sum {
    reference: f64,
    /// Each member's weighted log density at the reference, and its weights on the two terms.
    lines: Vec<(f64, [f64; 2])>,
}

impl Sum {
    fn new<M: Poolable>(members: &[(f64, M::Family)], reference: f64) -> Self {
        let ln_jacobian = M::unit_variance(reference).ln();
        let line = |(ln_weight, member): &(f64, M::Family)| {
            (ln_weight + member.ln_density(reference) + ln_jacobian, M::weights(member))
        };
        Self { reference, lines: members.iter().map(line).collect() }
    }

    fn tangent(&self, [first, second]: [Jet; 2]) -> Tangent {
        let height =
            |(start, weights): &(f64, [f64; 2])| start + weights[0] * first.get() + weights[1] * second.get();
        let top = self
            .lines
            .iter()
            .map(height)
            .fold(f64::NEG_INFINITY, |top, height| if height > top { height } else { top });
        let mut total = 0.0;
        let mut weights = [0.0; 2];
        for line in self.lines.iter().filter(|line| height(line) > top - LOST) {
            let share = (height(line) - top).exp();
            total += share;
            weights = [weights[0] + share * line.1[0], weights[1] + share * line.1[1]];
        }
        Tangent {
            ln_density: top + total.ln(),
            slope: (weights[0] * first.slope() + weights[1] * second.slope()) / total,
        }
    }
}

/// How close to a `bound` the density is followed, or None if it has a real pole there. `inward` is its sd, signed.
///
/// A few unlikely populations put a pole at the bound. Where that holds less mass than the grid resolves, it is
/// left out, or it would be the mode and a piece of every region.
fn followed_to(members: &[(f64, impl Univariate)], bound: f64, inward: f64) -> Option<Point> {
    if members.iter().all(|(_, member)| member.ln_density(bound) != f64::INFINITY) {
        return Some(bound.into());
    }
    let end = Point::sum(bound, BESIDE_A_BOUND * inward);
    let beyond = |(ln_weight, member): &(f64, _)| {
        let tails = Univariate::tails(member, end);
        ln_weight.exp() * if inward > 0.0 { tails.below } else { tails.above }
    };
    (members.iter().map(beyond).sum::<f64>() < LEAST_POLE).then_some(end)
}

/// The density from `lower` to `upper`, and from there straight on to the bounds.
fn without_poles<M: Poolable>(sum: Sum, marks: Vec<f64>, lower: Point, upper: Point) -> Result<LogDensity> {
    let exact = move |x: Point| {
        let terms = M::terms(Jet::variable(x, 1.0), sum.reference);
        let ln_jacobian = M::JACOBIAN[0] * terms[0] + M::JACOBIAN[1] * terms[1];
        let Tangent { ln_density, slope } = sum.tangent(terms);
        Tangent { ln_density: ln_density - ln_jacobian.get(), slope: slope - ln_jacobian.slope() }
    };
    LogDensity::on_mesh(Mesh::new(M::RANGE.lower, M::RANGE.upper, [lower, upper], marks), move |x| {
        let Some(near) = (x < lower).then_some(lower).or((x > upper).then_some(upper)) else {
            return exact(x);
        };
        let tangent = exact(near);
        tangent.scaled(tangent.slope * x.minus(near))
    })
}

/// Shapes near zero put mass closer to a bound than any double, so the density is tabulated on the log scale.
fn with_poles<M: Poolable>(sum: &Sum, marks: Vec<f64>) -> Result<Shared> {
    let axis =
        LogAxis::new(M::RANGE.lower, M::RANGE.upper).ok_or(Error::Accuracy("the hierarchical posterior"))?;
    let marks: Vec<f64> =
        marks.into_iter().chain([sum.reference]).map(|x| axis.coordinate_of(x.into()).get()).collect();
    let marks = landmarks::sparse(&landmarks::pool([marks]));
    let ln_density = |t: Point| match t.get().abs() {
        far if far > FARTHEST => f64::NAN,
        _ => sum.tangent(M::terms(axis.position(t.into()), sum.reference)).ln_density,
    };
    let table = Table::new(&Mesh::new(f64::NEG_INFINITY, f64::INFINITY, [], marks).graded(), &ln_density)?;
    Ok(Arc::new(Transformed::new(table, move |t| axis.position(t))?))
}
