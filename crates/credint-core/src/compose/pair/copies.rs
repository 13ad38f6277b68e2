//! A density combined with a count: a copy of the density for each value, shifted or scaled by it.

use std::ops::Range;
use std::sync::OnceLock;

use super::operand::Operand;
use super::operands::{Pair, from_operands, likely_values};
use super::operation::Operation;
use crate::compose::Affine;
use crate::doubles::FEW_ROUNDINGS;
use crate::numeric::{Mesh, Table, landmarks};
use crate::univariate::{cached_landscape, quantiles_from_landmarks};
use crate::{Error, Position, Result, SharedUnivariate, Support, Tails, Tangent, Univariate, hpd};

/// With more values than this, the result is simulated.
const MOST_COPIES: usize = 20_000;
/// The same for the points that a scan of the density visits, times the copies that overlap at each.
const MOST_OVERLAPS: usize = 1_000_000;
/// Where a copy fades out smoothly, it adds nothing to the density beyond its tail of this size.
const LEFT_OUT: f64 = 1e-100;
/// A copy's bulk leaves out tails of this size.
const BEYOND_THE_BULK: f64 = 1e-30;
/// Those tails are lost in the rounding of a probability of at least this.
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
    bulk: Span,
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

/// Where a density starts and ends.
#[derive(Clone, Copy)]
struct Span {
    start: f64,
    end: f64,
}

impl Span {
    /// A density's support, without smooth and light tails of this size.
    fn of(distribution: &SharedUnivariate, shape: &Operand, tail: f64) -> Self {
        let support = distribution.support();
        let is_rough = |bound: f64| shape.rough_edges().any(|edge| edge == bound);
        let is_light = |x: f64| (x - shape.median).abs() < HEAVY * shape.width();
        let trimmed = |bound: f64, quantile: Result<f64>| match quantile {
            Ok(x) if is_light(x) && !is_rough(bound) => x,
            _ => bound,
        };
        Self {
            start: trimmed(support.lower, distribution.quantile(tail)),
            end: trimmed(support.upper, distribution.upper_quantile(tail)),
        }
    }

    /// The same in the copy for this `value`, widened to cover the rounding of its ends.
    fn image(self, operation: Operation, value: f64) -> Self {
        let (a, b) = (operation.apply(self.start, value), operation.apply(self.end, value));
        let (least, most) = (a.min(b), a.max(b));
        let margin = |x: f64| FEW_ROUNDINGS * (x.abs() + value.abs()).min(f64::MAX);
        Self { start: least - margin(least), end: most + margin(most) }
    }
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
        let reach = Span::of(&pair.left, density, LEFT_OUT);
        let bulk = Span::of(&pair.left, density, BEYOND_THE_BULK);
        let copy = |(value, weight): (f64, f64)| {
            let distribution = if operation.is_additive() {
                Affine::of_shared(density.quick().clone(), 1.0, operation.apply(0.0, value))?
            } else {
                Affine::of_shared(density.quick().clone(), operation.apply(1.0, value), 0.0)?
            };
            let Span { start: starts_after, end: ended_by } = reach.image(operation, value);
            let bulk = bulk.image(operation, value);
            Ok(Term { weight, ln_weight: weight.ln(), distribution, bulk, starts_after, ended_by })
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
        let support = Support::covering(ends.clone());
        let edges =
            copies.iter().flat_map(|copy| copy.distribution.breaks()).chain(ends).filter(|_| !is_smooth);
        let weights: Vec<f64> = copies.iter().map(|copy| copy.weight).collect();
        Self {
            weights: Tails::between_masses(&weights),
            support,
            breaks: landmarks::tidy(edges.filter(|&x| support.surrounds(x)).collect()),
            landmarks: landmarks::pool(copies.iter().map(|copy| copy.distribution.landmarks())),
            pair,
            copies,
            table: OnceLock::new(),
            landscape: OnceLock::new(),
        }
    }

    /// How many copies overlap in the middle of the mass.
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
            sum.add_weighted(copy.weight, tails_of(copy));
        }
        sum.normalised()
    }

    /// None where the sum is as quick, or cannot be tabulated.
    fn tabulate(&self) -> Option<Table> {
        if self.typical_overlap() <= MOST_SUMMED {
            return None;
        }
        let breaks = self.breaks.iter().map(|&x| x.into());
        let mesh =
            Mesh::new(self.support.lower, self.support.upper, breaks, landmarks::sparse(&self.landmarks));
        Table::new(&mesh.graded(), &|z| self.tangent(z).ln_density).ok()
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
        match self.table.get_or_init(|| self.tabulate()) {
            Some(table) => table.tangent(z).ln_density,
            None => self.tangent(z).ln_density,
        }
    }

    fn tangent(&self, z: Position) -> Tangent {
        let copies = self.copies[self.overlapping(z)].iter();
        Tangent::sum(copies.map(|copy| copy.distribution.tangent(z).or_outside().scaled(copy.ln_weight)))
    }

    fn tails(&self, z: Position) -> Tails {
        let of_bulks = self.sum_of_tails(z, |copy| match copy.bulk {
            bulk if z.get() < bulk.start => Tails::BEFORE,
            bulk if z.get() > bulk.end => Tails::AFTER,
            _ => copy.distribution.tails(z),
        });
        if of_bulks.least() >= SIZEABLE {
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
