//! The density and tails of a combination at one point, by conditioning on the right operand.

use super::operand::Operand;
use super::{Operation, Pair};
use crate::numeric::{Cell, Mesh, NODES, Nodes, integrate_stretches, landmarks};
use crate::{Position, Result, SharedUnivariate, Tails, Univariate};

/// How closely the two tails, which are integrated apart, must sum to 1.
const TOTAL_TOLERANCE: f64 = 1e-9;
/// Marks are doubles, so they cannot resolve a peak that is narrower than this share of its position.
const NARROW: f64 = 1e-6;

/// A count whose log probability is below this adds nothing to a sum, and may lie beyond where one can reach.
const LN_UNDERFLOW: f64 = -750.0;

/// One pair of operands that gives the result.
struct Node {
    left: Position,
    /// The derivative of the left operand by the result.
    stretch: f64,
    /// The log of the right operand's density there, times the measure.
    ln_weight: f64,
}

/// The variable that a stretch of the integral is taken in.
#[derive(Clone, Copy, PartialEq)]
enum Variable {
    Left,
    Right,
}

pub(super) struct Conditioning {
    pub left: Operand,
    pub right: Operand,
}

impl Conditioning {
    pub fn new(pair: &Pair) -> Result<Self> {
        Ok(Self { left: Operand::new(&pair.left)?, right: Operand::new(&pair.right)? })
    }

    /// NaN where the integral fails.
    pub fn ln_density(&self, pair: &Pair, z: Position) -> f64 {
        // Far out in a heavy tail, the density itself would underflow.
        let ln_unit = if pair.left.support().is_continuous() { -z.get().abs().max(1.0).ln() } else { 0.0 };
        let left = self.left.quick();
        let term = |node: Node| {
            let ln_stretch = if pair.operation.is_additive() { 0.0 } else { node.stretch.abs().ln() };
            [(left.ln_density_at(node.left) + ln_stretch + node.ln_weight - ln_unit).exp()]
        };
        self.average(pair, self.right.quick(), z, term).map_or(f64::NAN, |[density]| ln_unit + density.ln())
    }

    /// NaN where the integrals fail or disagree.
    pub fn tails(&self, pair: &Pair, z: Position) -> Tails {
        let term = |node: Node| {
            let weight = node.ln_weight.exp();
            let tails = if weight == 0.0 { Tails::BEFORE } else { pair.left.tails(node.left) };
            let tails = if node.stretch > 0.0 { tails } else { tails.swapped() };
            [weight * tails.below, weight * tails.above]
        };
        match self.average(pair, &pair.right, z, term) {
            Ok([below, above]) if (below + above - 1.0).abs() <= TOTAL_TOLERANCE => {
                Tails { below: below / (below + above), above: above / (below + above) }
            }
            _ => Tails::UNKNOWN,
        }
    }

    /// The integral or sum of `f` over the right operand, whose density is that of `weight`.
    fn average<const N: usize>(
        &self,
        pair: &Pair,
        weight: &dyn Univariate,
        z: Position,
        f: impl Fn(Node) -> [f64; N],
    ) -> Result<[f64; N]> {
        let operation = pair.operation;
        let at = |left: Position, right: Position, ln_weight: f64| match operation.stretch(right) {
            stretch if stretch.is_normal() && ln_weight > f64::NEG_INFINITY => {
                f(Node { left, stretch, ln_weight })
            }
            _ => [0.0; N],
        };
        let mut sums = [0.0; N];
        if !pair.right.support().is_continuous() {
            let images = self.left.marks.iter().map(|&x| operation.right_for(z, x.into()).get());
            let kinks: Vec<f64> =
                images.filter(|k| pair.right.ln_density(k.floor()) > LN_UNDERFLOW).collect();
            for (i, sum) in sums.iter_mut().enumerate() {
                *sum = pair.right.expect(&|right| at(operation.left_for(z, right), right, 0.0)[i], &kinks)?;
            }
            return Ok(sums);
        }
        let (variables, stretches): (Vec<Variable>, Vec<Vec<Cell>>) =
            self.stretches(pair, z).into_iter().unzip();
        let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
            for (i, (&x, ln_step)) in nodes.x.iter().zip(nodes.ln_step).enumerate() {
                let (left, right, ln_step) = match variables[nodes.stretch] {
                    Variable::Right => (operation.left_for(z, x), x, ln_step),
                    Variable::Left if operation.is_additive() => (x, operation.right_for(z, x), ln_step),
                    Variable::Left => {
                        let right = operation.right_for(z, x);
                        (x, right, ln_step + (right / x).get().abs().ln())
                    }
                };
                let terms = at(left, right, weight.ln_density_at(right) + ln_step);
                values.iter_mut().zip(terms).for_each(|(row, term)| row[i] = term);
            }
        };
        sums.copy_from_slice(&integrate_stretches(&stretches, N, &mut integrand)?);
        Ok(sums)
    }

    /// The left operand's features that only its own variable resolves: its poles, and its peak where that is narrow.
    fn delicate(&self, operation: Operation, z: Position) -> Vec<f64> {
        let [first, third] = self.left.quartiles.map(|x| operation.right_for(z, x.into()));
        let is_narrow = third.minus(first).abs() < NARROW * first.get().abs();
        let poles = self.left.edges.iter().filter(|edge| edge.is_pole()).map(|edge| edge.x);
        let is_at_pole = poles.clone().any(|pole| (self.left.median - pole).abs() <= self.left.width());
        poles.chain((is_narrow && !is_at_pole).then_some(self.left.median)).collect()
    }

    /// The ranges of the right operand, ascending, that lie nearer to those features than to any of its own.
    fn windows(&self, pair: &Pair, centres: impl Iterator<Item = Position>) -> Vec<(Position, Position)> {
        let zero = (!pair.operation.is_additive()).then_some(0.0);
        let own = self.right.edges.iter().map(|edge| edge.x).chain([self.right.median]).chain(zero);
        let window = |centre: Position| {
            let radius = own.clone().map(|x| centre.minus(x).abs()).fold(f64::INFINITY, f64::min) / 2.0;
            (radius > 0.0 && radius.is_finite() && pair.right.support().holds(centre))
                .then(|| (centre - radius, centre + radius))
        };
        let mut windows: Vec<(Position, Position)> = centres.filter_map(window).collect();
        windows.sort_by(|a, b| a.0.total_cmp(&b.0));
        windows.dedup_by(|next, kept| {
            let overlaps = next.0 <= kept.1;
            if overlaps && next.1 > kept.1 {
                kept.1 = next.1;
            }
            overlaps
        });
        windows
    }

    /// The cells of the whole integral. Each pole is met in its own operand's variable, in which it is a plain double.
    fn stretches(&self, pair: &Pair, z: Position) -> Vec<(Variable, Vec<Cell>)> {
        let (operation, support) = (pair.operation, pair.right.support());
        let to_right = |x: f64| operation.right_for(z, x.into());
        let to_left = |y: Position| operation.left_for(z, y);
        let delicate = self.delicate(operation, z);
        let zero = (!operation.is_additive()).then_some(Position::ZERO);
        let left_breaks = self.left.edges.iter().map(|edge| edge.x).chain(delicate.iter().copied());
        let right_breaks = self.right.edges.iter().map(|edge| Position::from(edge.x));
        let in_right = {
            let marks =
                [self.left.marks.iter().map(|&x| to_right(x).get()).collect(), self.right.marks.clone()];
            let breaks = left_breaks.clone().map(to_right).chain(right_breaks.clone()).chain(zero);
            Mesh::new(support.lower, support.upper, breaks, landmarks::pool(marks)).graded()
        };
        let in_left = std::cell::LazyCell::new(|| {
            let marks = [
                self.right.marks.iter().map(|&y| to_left(y.into()).get()).collect(),
                self.left.marks.clone(),
            ];
            let breaks = left_breaks.map(Position::from).chain(right_breaks.map(to_left)).chain(zero);
            Mesh::new(f64::NEG_INFINITY, f64::INFINITY, breaks, landmarks::pool(marks)).graded()
        });
        let mut stretches = Vec::new();
        let mut reached = Position::from(support.lower);
        for (start, end) in self.windows(pair, delicate.iter().map(|&x| to_right(x))) {
            let (a, b) = (to_left(start), to_left(end));
            stretches.push((Variable::Right, in_right.cells(reached, start)));
            stretches.push((Variable::Left, if a < b { in_left.cells(a, b) } else { in_left.cells(b, a) }));
            reached = end;
        }
        stretches.push((Variable::Right, in_right.cells(reached, support.upper.into())));
        stretches
    }

    /// Where the result must be looked at: the wider operand's shape shows around each peak of the other, and each
    /// one's shape around every edge of the other.
    pub fn marks(&self, pair: &Pair) -> Result<Vec<f64>> {
        let width =
            |of: &Operand| of.width() / if pair.operation.is_additive() { 1.0 } else { of.median.abs() };
        let is_left_wider = width(&self.left) >= width(&self.right);
        let (operation, mut sets) = (pair.operation, Vec::new());
        for right in anchors(&self.right, &pair.right, operation, is_left_wider)? {
            sets.push(landmarks::tidy(
                self.left.marks.iter().map(|&left| operation.apply(left, right)).collect(),
            ));
        }
        for left in anchors(&self.left, &pair.left, operation, !is_left_wider)? {
            sets.push(landmarks::tidy(
                self.right.marks.iter().map(|&right| operation.apply(left, right)).collect(),
            ));
        }
        Ok(landmarks::pool(sets.into_iter().filter(|set| set.len() > 1)))
    }
}

/// The values of an operand around which the other one's shape shows in the result.
fn anchors(
    operand: &Operand,
    distribution: &SharedUnivariate,
    operation: Operation,
    is_narrower: bool,
) -> Result<Vec<f64>> {
    let mut anchors: Vec<f64> = operand.rough_edges().collect();
    if is_narrower {
        anchors.extend(distribution.modes()?.all);
        anchors.push(operand.median);
        // A factor that changes sign mirrors the other's shape.
        if operand.quartiles[0] * operand.quartiles[1] <= 0.0 && !operation.is_additive() {
            anchors.extend(operand.quartiles);
        }
    }
    Ok(anchors)
}
