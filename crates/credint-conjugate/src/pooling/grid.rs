//! The grid of populations on which the hyperposterior is integrated, by the trapezoid rule.
//!
//! Each slice gets a row of nodes across its centres. Two ends would need too many, and get stand-ins: the
//! *needles*, populations so narrow that they all look alike, and the sizes below the smallest slice.

use credint_core::Result;
use credint_core::plumbing::special::ln_sum_exp;

use super::marginal::Marginal;
use super::population::{FAILURE, Poolable};
use super::slices::{DEPTH, Slice, WIDEST_STEP, ln_influence, slices};
use crate::blend::{Blend, Weighted};

/// Each node is a term in every group's density, so a larger grid is refused.
const MOST_NODES: usize = 200_000;
/// A grid has dozens of rows, so one this long has already failed.
const MOST_IN_A_ROW: usize = MOST_NODES / 10;
/// The log of the least size that still gives a valid shape, with room for the centre.
const LN_SMALLEST_SIZE: f64 = -60.0;
/// A population is a needle if its centre is this many times as uncertain as it is wide.
const NEEDLE: f64 = 20.0;
/// With many groups, each one's own data barely move a needle, so a wider one can stand in.
const NEEDLE_AMONG_MANY: f64 = 3.0;
/// Groups are many past this number of distinct ones, each of which is a term at every node.
const MANY_GROUPS: usize = 300;

/// The hyperposterior, as a mixture of the populations at the nodes.
pub(super) fn populations<M: Poolable>(groups: &[M]) -> Result<Blend<M::Family>> {
    let marginal = Marginal::new(groups)?;
    let slices = slices(&marginal)?;
    let top = slices.iter().map(Slice::ln_mass).fold(f64::NEG_INFINITY, f64::max);
    let mut nodes = Grid { marginal, top }.nodes(&slices)?;
    // With many groups the logs are so large that their total would lose digits, so they are first brought near zero.
    for node in &mut nodes {
        node.ln_weight -= top;
    }
    let populations: Vec<_> = nodes.into_iter().filter_map(Node::population::<M>).collect();
    if populations.len() > MOST_NODES {
        return Err(FAILURE);
    }
    Blend::normalised(populations).ok_or(FAILURE)
}

#[derive(Clone, Copy)]
struct Node {
    ln_weight: f64,
    centre: f64,
    ln_size: f64,
}

impl Node {
    /// None where the population's parameters are out of range.
    fn population<M: Poolable>(self) -> Option<Weighted<M::Family>> {
        let component = M::population(self.centre, self.ln_size.exp()).ok()?;
        Some(Weighted { ln_weight: self.ln_weight, component })
    }
}

struct Grid<M> {
    marginal: Marginal<M>,
    /// The log mass of the heaviest slice.
    top: f64,
}

impl<M: Poolable> Grid<M> {
    fn nodes(&self, slices: &[Slice]) -> Result<Vec<Node>> {
        let last_broad = slices.iter().rposition(|slice| self.is_broad(slice));
        let (broad, needles) = slices.split_at(last_broad.map_or(0, |i| i + 1));
        let mut nodes = Vec::new();
        for slice in broad {
            nodes.extend(self.row(slice, self.floor(slice))?);
        }
        if let [smallest, next, ..] = broad {
            nodes.extend(self.smaller(&nodes, smallest.ln_size, next.ln_size - smallest.ln_size));
        }
        if !needles.is_empty() {
            nodes.extend(self.needles(needles)?);
        }
        Ok(nodes)
    }

    fn is_broad(&self, slice: &Slice) -> bool {
        let needle = if self.marginal.distinct_groups() > MANY_GROUPS { NEEDLE_AMONG_MANY } else { NEEDLE };
        slice.spread * needle > slice.ridge.sd
    }

    /// The log density below which a slice adds nothing that counts.
    fn floor(&self, slice: &Slice) -> f64 {
        self.top - DEPTH - slice.width.ln() - ln_influence(slice.ln_size)
    }

    /// Nodes across one slice, closer than both its sd and the population's, out to the log density `floor`.
    fn row(&self, slice: &Slice, floor: f64) -> Result<Vec<Node>> {
        let Slice { ln_size, ridge, spread, .. } = *slice;
        let step = (ridge.sd * spread / ridge.sd.hypot(spread)).min(WIDEST_STEP);
        let upper_tail = self.marginal.straight_tail(ln_size);
        let mut nodes = Vec::new();
        // The walk up takes the ridge's own node, so the walk down starts one step out.
        for (first, direction, tail) in [(0, 1.0, upper_tail), (1, -1.0, None)] {
            for i in first.. {
                let centre = ridge.centre + direction * step * f64::from(i);
                let height = self.marginal.ln_hyperposterior(centre, ln_size);
                if !(height > floor) {
                    break;
                }
                if nodes.len() > MOST_IN_A_ROW {
                    return Err(FAILURE);
                }
                let ln_weight = height + step.ln();
                if let Some(tail) = tail.filter(|tail| centre > tail.start) {
                    // The nodes from here on are all alike, and their weights are a geometric series.
                    let one_minus_ratio = -(-tail.rate * step).exp_m1();
                    nodes.push(Node { ln_weight: ln_weight - one_minus_ratio.ln(), centre, ln_size });
                    break;
                }
                nodes.push(Node { ln_weight, centre, ln_size });
            }
        }
        Ok(nodes)
    }

    /// One node for each size below the smallest slice, for as long as the log of an empty group's parameter feels it.
    ///
    /// The hyperposterior there is size^(m − ½), where m groups have a count that is not at an extreme.
    fn smaller(&self, nodes: &[Node], ln_smallest: f64, step: f64) -> Vec<Node> {
        let row = nodes.iter().filter(|node| node.ln_size == ln_smallest);
        let Some(heaviest) = row.clone().max_by(|a, b| a.ln_weight.total_cmp(&b.ln_weight)) else {
            return Vec::new();
        };
        let whole_row = Node { ln_weight: ln_sum_exp(row.map(|node| node.ln_weight)), ..*heaviest };
        let fall = (self.marginal.informative_groups() - 0.5) * step;
        let next = |node: &Node| {
            Some(Node { ln_weight: node.ln_weight - fall, ln_size: node.ln_size - step, ..*node })
        };
        let is_felt = |node: &Node| {
            node.ln_weight + ln_influence(node.ln_size) > self.top - DEPTH && node.ln_size > LN_SMALLEST_SIZE
        };
        std::iter::successors(next(&whole_row), next).take_while(is_felt).collect()
    }

    /// The first needle's row stands in for them all, with their total mass, and moved to have their mean and variance.
    fn needles(&self, slices: &[Slice]) -> Result<Vec<Node>> {
        let first = &slices[0];
        let ln_total = ln_sum_exp(slices.iter().map(Slice::ln_mass));
        let share = |slice: &Slice| (slice.ln_mass() - ln_total).exp();
        let centre: f64 = slices.iter().map(|slice| share(slice) * slice.ridge.centre).sum();
        let variance: f64 = slices.iter().map(|slice| share(slice) * mean_square_about(centre, slice)).sum();
        // The stand-in's own spread supplies a part of that variance, and its centres the rest.
        let stretch = (variance - first.spread.powi(2)).sqrt() / first.ridge.sd;
        let ln_gain = ln_total - first.ln_mass();
        let mut nodes = self.row(first, self.floor(first) - ln_gain)?;
        for node in &mut nodes {
            node.ln_weight += ln_gain;
            node.centre = centre + stretch * (node.centre - first.ridge.centre);
        }
        Ok(nodes)
    }
}

/// The mean square distance from `centre` of a new group's parameter under one slice, on the scale of the centre.
fn mean_square_about(centre: f64, slice: &Slice) -> f64 {
    slice.ridge.sd.powi(2) + slice.spread.powi(2) + (slice.ridge.centre - centre).powi(2)
}
