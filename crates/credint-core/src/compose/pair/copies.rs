//! A density combined with a count: a copy of the density for each value, shifted or scaled by it.

use std::ops::Range;
use std::sync::OnceLock;

use super::operand::Operand;
use super::{Operation, Pair, from_operands, likely_values};
use crate::compose::Affine;
use crate::numeric::{Mesh, Table, landmarks};
use crate::univariate::{cached_landscape, quantiles_from_landmarks};
use crate::{Error, Position, Result, SharedUnivariate, Support, Tails, Tangent, Univariate, hpd};

/// With more values than this, the result is simulated.
const MOST_COPIES: usize = 20_000;
/// The same for the points that a scan of the density visits, times the copies that overlap at each.
const MOST_OVERLAPS: usize = 1_000_000;
/// Where a copy fades out smoothly, it adds nothing to the density beyond its tail of this size.
const LEFT_OUT: f64 = 1e-100;
/// A copy's tails of this size add nothing to a probability above the second.
const BEYOND_THE_BULK: f64 = 1e-30;
const SIZEABLE: f64 = 1e-14;
/// A tail that reaches this many times the density's width is a power law, and is followed to its end.
const HEAVY: f64 = 1e6;
/// With more copies than this overlapping at a point, a table is quicker than their sum.
const MOST_SUMMED: usize = 6;

/// One copy of the density.
struct Term {
    weight: f64,
    ln_weight: f64,
    distribution: Affine,
    bulk: (f64, f64),
    /// Every copy up to this one ends by here.
    ended_by: f64,
    /// Every copy from this one on starts after here.
    starts_after: f64,
}

pub(super) struct Copies {
    pair: Pair,
    /// Roughly ascending.
    copies: Vec<Term>,
    /// The weight before each copy and from it on, and the same after the last.
    weights: Vec<Tails>,
    support: Support,
    breaks: Vec<f64>,
    landmarks: Vec<f64>,
    /// For expectations, where many copies overlap. The search under a loss takes a hundred of them.
    table: OnceLock<Option<Table>>,
    landscape: hpd::Cache,
}

/// Where a density starts and ends, but for smooth and light tails of this size.
fn reach(distribution: &SharedUnivariate, shape: &Operand, tail: f64) -> [f64; 2] {
    let support = distribution.support();
    let is_rough = |end: f64| shape.rough_edges().any(|edge| edge == end);
    let is_light = |x: &f64| (x - shape.median).abs() < HEAVY * shape.width();
    [(support.lower, distribution.quantile(tail)), (support.upper, distribution.upper_quantile(tail))]
        .map(|(end, quantile)| quantile.ok().filter(|x| is_light(x) && !is_rough(end)).unwrap_or(end))
}

/// A range of the density in the copy for this `value`, widened to cover the rounding of its ends.
fn image(range: [f64; 2], operation: Operation, value: f64) -> (f64, f64) {
    let [a, b] = range.map(|x| operation.apply(x, value));
    let margin = |x: f64| 4.0 * f64::EPSILON * (x.abs() + value.abs()).min(f64::MAX);
    let (least, most) = (a.min(b), a.max(b));
    (least - margin(least), most + margin(most))
}

impl Copies {
    /// `density` is the left operand.
    pub fn new(pair: Pair, density: &Operand) -> Result<Self> {
        let operation = pair.operation;
        let mut values = likely_values(&pair.right)?;
        values.retain(|&(value, _)| value != 0.0 || operation.is_additive());
        if values.len() > MOST_COPIES {
            return Err(Error::NeedsDraws);
        }
        let (reach, bulk) =
            (reach(&pair.left, density, LEFT_OUT), reach(&pair.left, density, BEYOND_THE_BULK));
        let copy = |(value, weight): (f64, f64)| {
            let (scale, shift) = match operation.is_additive() {
                true => (1.0, operation.apply(0.0, value)),
                false => (operation.apply(1.0, value), 0.0),
            };
            let (starts_after, ended_by) = image(reach, operation, value);
            let distribution = Affine::of_shared(density.quick().clone(), scale, shift)?;
            Ok(Term {
                weight,
                ln_weight: weight.ln(),
                distribution,
                bulk: image(bulk, operation, value),
                starts_after,
                ended_by,
            })
        };
        let mut copies: Vec<Term> = values.into_iter().map(copy).collect::<Result<_>>()?;
        copies.sort_by(|a, b| {
            a.starts_after.total_cmp(&b.starts_after).then(a.ended_by.total_cmp(&b.ended_by))
        });
        for i in 1..copies.len() {
            copies[i].ended_by = copies[i].ended_by.max(copies[i - 1].ended_by);
        }
        let this = Self::of(pair, copies, density.is_smooth());
        let overlaps = this.typical_overlap() * (this.breaks.len() + this.landmarks.len());
        if overlaps > MOST_OVERLAPS { Err(Error::NeedsDraws) } else { Ok(this) }
    }

    fn of(pair: Pair, copies: Vec<Term>, is_smooth: bool) -> Self {
        let supports = copies.iter().map(|copy| copy.distribution.support());
        let ends = supports.flat_map(|support| [support.lower, support.upper]);
        let support = Support::continuous(
            ends.clone().fold(f64::INFINITY, f64::min),
            ends.clone().fold(f64::NEG_INFINITY, f64::max),
        );
        let edges =
            copies.iter().flat_map(|copy| copy.distribution.breaks()).chain(ends).filter(|_| !is_smooth);
        let weights: Vec<f64> = copies.iter().map(|copy| copy.weight).collect();
        Self {
            weights: Tails::between_masses(&weights),
            support,
            breaks: landmarks::tidy(edges.filter(|&x| support.lower < x && x < support.upper).collect()),
            landmarks: landmarks::pool(copies.iter().map(|copy| copy.distribution.landmarks())),
            pair,
            copies,
            table: OnceLock::new(),
            landscape: OnceLock::new(),
        }
    }

    fn typical_overlap(&self) -> usize {
        self.landmarks
            .get(self.landmarks.len() / 2)
            .map_or(0, |&middle| self.overlapping(middle.into()).len())
    }

    fn sum_of_tails(&self, z: Position, tails_of: impl Fn(&Term) -> Tails) -> Tails {
        let overlapping = self.overlapping(z);
        let mut sum = Tails {
            below: self.weights[overlapping.start].below,
            above: self.weights[overlapping.end].above,
        };
        for copy in &self.copies[overlapping] {
            let tails = tails_of(copy);
            sum.below += copy.weight * tails.below;
            sum.above += copy.weight * tails.above;
        }
        let total = sum.below + sum.above;
        Tails { below: sum.below / total, above: sum.above / total }
    }

    /// The copies that may have a density at `z`. Those before lie wholly below it, and those after wholly above.
    fn overlapping(&self, z: Position) -> Range<usize> {
        let first = self.copies.partition_point(|copy| copy.ended_by < z.get());
        first..self.copies.partition_point(|copy| copy.starts_after <= z.get()).max(first)
    }
}

impl Univariate for Copies {
    quantiles_from_landmarks!();
    cached_landscape!();
    from_operands!();

    fn support(&self) -> Support {
        self.support
    }

    /// By the sum itself, since a quantile asks too seldom to repay the table.
    fn ln_density(&self, z: f64) -> f64 {
        self.tangent(z.into()).ln_density
    }

    fn cdf(&self, z: f64) -> f64 {
        self.tails(z.into()).below
    }

    fn sf(&self, z: f64) -> f64 {
        self.tails(z.into()).above
    }

    /// From the table where there is one, which agrees with the sum to about 1e-11.
    fn ln_density_at(&self, z: Position) -> f64 {
        let tabulate = || {
            let breaks = self.breaks.iter().map(|&x| x.into());
            let mesh =
                Mesh::new(self.support.lower, self.support.upper, breaks, landmarks::sparse(&self.landmarks));
            Table::new(&mesh.graded(), &|z| self.tangent(z).ln_density).ok()
        };
        let table =
            self.table.get_or_init(|| (self.typical_overlap() > MOST_SUMMED).then(tabulate).flatten());
        table.as_ref().map_or_else(|| self.tangent(z), |table| table.tangent(z)).ln_density
    }

    fn tangent(&self, z: Position) -> Tangent {
        let copies = self.copies[self.overlapping(z)].iter();
        Tangent::sum(copies.map(|copy| copy.distribution.tangent(z).or_outside().scaled(copy.ln_weight)))
    }

    fn tails(&self, z: Position) -> Tails {
        let of_bulks = self.sum_of_tails(z, |copy| match copy.bulk {
            (start, _) if z.get() < start => Tails::BEFORE,
            (_, end) if z.get() > end => Tails::AFTER,
            _ => copy.distribution.tails(z),
        });
        if of_bulks.below.min(of_bulks.above) >= SIZEABLE {
            return of_bulks;
        }
        self.sum_of_tails(z, |copy| copy.distribution.tails(z))
    }

    fn probability(&self, lower: Position, upper: Position) -> Result<f64> {
        let touched = self.overlapping(lower).start..self.overlapping(upper).end;
        let share = |copy: &Term| Ok(copy.weight * copy.distribution.probability(lower, upper)?);
        let sum: f64 = self.copies.get(touched).unwrap_or_default().iter().map(share).sum::<Result<f64>>()?;
        Ok(sum.clamp(0.0, 1.0) + 0.0)
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }

    fn breaks(&self) -> Vec<f64> {
        self.breaks.clone()
    }
}
