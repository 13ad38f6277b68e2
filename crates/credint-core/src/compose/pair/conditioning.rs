//! The density and tails of a combination at one point, by conditioning on the right operand.

use super::operand::Operand;
use super::operands::Pair;
use super::operation::Operation;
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

/// A range of the right operand that is integrated in the left one's variable.
#[derive(Clone, Copy)]
struct Window {
    start: Position,
    end: Position,
}

/// The shapes of both operands, which say where an integral over one of them needs care.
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
                Tails { below, above }.normalised()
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
        let term = |left: Position, right: Position, ln_weight: f64| {
            let stretch = operation.stretch(right);
            let counts = stretch.is_normal() && ln_weight > f64::NEG_INFINITY;
            if counts { f(Node { left, stretch, ln_weight }) } else { [0.0; N] }
        };
        if pair.right.support().is_continuous() {
            self.integrate(pair, z, |left, right, ln_step| {
                term(left, right, weight.ln_density_at(right) + ln_step)
            })
        } else {
            self.sum(pair, z, |right| term(operation.left_for(z, right), right, 0.0))
        }
    }

    /// The expectation of `f` over a right operand that is a count.
    fn sum<const N: usize>(
        &self,
        pair: &Pair,
        z: Position,
        f: impl Fn(Position) -> [f64; N],
    ) -> Result<[f64; N]> {
        let images = self.left.marks.iter().map(|&x| pair.operation.right_for(z, x.into()).get());
        let kinks: Vec<f64> = images.filter(|k| pair.right.ln_density(k.floor()) > LN_UNDERFLOW).collect();
        let mut sums = [0.0; N];
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum = pair.right.expect(&|right| f(right)[i], &kinks)?;
        }
        Ok(sums)
    }

    /// The integral over the operands that give `z`, of `f(left, right, the log of the measure in right)`.
    fn integrate<const N: usize>(
        &self,
        pair: &Pair,
        z: Position,
        f: impl Fn(Position, Position, f64) -> [f64; N],
    ) -> Result<[f64; N]> {
        let operation = pair.operation;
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
                for (row, term) in values.iter_mut().zip(f(left, right, ln_step)) {
                    row[i] = term;
                }
            }
        };
        let mut sums = [0.0; N];
        sums.copy_from_slice(&integrate_stretches(&stretches, N, &mut integrand)?);
        Ok(sums)
    }

    /// The left operand's features that only its own variable resolves: its poles, and its peak where that is narrow.
    fn delicate(&self, operation: Operation, z: Position) -> Vec<f64> {
        let [first, third] =
            [self.left.lower_quartile, self.left.upper_quartile].map(|x| operation.right_for(z, x.into()));
        let is_narrow = third.minus(first).abs() < NARROW * first.get().abs();
        let poles = self.left.edges.iter().filter(|edge| edge.is_pole()).map(|edge| edge.x);
        let is_at_pole = poles.clone().any(|pole| (self.left.median - pole).abs() <= self.left.width());
        poles.chain((is_narrow && !is_at_pole).then_some(self.left.median)).collect()
    }

    /// The ranges of the right operand, ascending, that lie nearer to those features than to any of its own.
    fn windows(&self, pair: &Pair, centres: impl Iterator<Item = Position>) -> Vec<Window> {
        let zero = (!pair.operation.is_additive()).then_some(0.0);
        let own = self.right.edges.iter().map(|edge| edge.x).chain([self.right.median]).chain(zero);
        let window = |centre: Position| {
            let radius = own.clone().map(|x| centre.minus(x).abs()).fold(f64::INFINITY, f64::min) / 2.0;
            (radius > 0.0 && radius.is_finite() && pair.right.support().holds(centre))
                .then(|| Window { start: centre - radius, end: centre + radius })
        };
        let mut windows: Vec<Window> = centres.filter_map(window).collect();
        windows.sort_by(|a, b| a.start.total_cmp(&b.start));
        windows.dedup_by(|next, kept| {
            let overlaps = next.start <= kept.end;
            if overlaps && next.end > kept.end {
                kept.end = next.end;
            }
            overlaps
        });
        windows
    }

    /// The cells of the whole integral. Each pole is met in its own operand's variable, in which it is a plain double.
    fn stretches(&self, pair: &Pair, z: Position) -> Vec<(Variable, Vec<Cell>)> {
        let operation = pair.operation;
        let support = pair.right.support();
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
        for Window { start, end } in self.windows(pair, delicate.iter().map(|&x| to_right(x))) {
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
        let operation = pair.operation;
        // In a product or a ratio, it is the relative widths that add.
        let width =
            |of: &Operand| if operation.is_additive() { of.width() } else { of.width() / of.median.abs() };
        let is_left_wider = width(&self.left) >= width(&self.right);
        let mut sets = Vec::new();
        for right in anchors(&self.right, &pair.right, operation, is_left_wider)? {
            let images = self.left.marks.iter().map(|&left| operation.apply(left, right));
            sets.push(landmarks::tidy(images.collect()));
        }
        for left in anchors(&self.left, &pair.left, operation, !is_left_wider)? {
            let images = self.right.marks.iter().map(|&right| operation.apply(left, right));
            sets.push(landmarks::tidy(images.collect()));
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
        if operand.lower_quartile * operand.upper_quartile <= 0.0 && !operation.is_additive() {
            anchors.extend([operand.lower_quartile, operand.upper_quartile]);
        }
    }
    Ok(anchors)
}
