//! The grid of populations on which the hyperposterior is integrated.

use credint_core::plumbing::special::ln_sum_exp;
use credint_core::{Error, Result};

use super::Poolable;
use super::marginal::{Marginal, Ridge, climb};

/// How far below its top, in logs, the hyperposterior is followed.
const DEPTH: f64 = 18.0;
const MOST_NODES: usize = 200_000;
/// Below this log size, a smaller population only scales down the weight and the shapes of a larger one.
const LN_SMALLEST_SLICE: f64 = -12.0;
/// The log of the least size that still gives a valid shape, with room for the centre.
const LN_SMALLEST_SIZE: f64 = -60.0;
/// A population is a needle if its centre is this many times as uncertain as it is wide.
const NEEDLE: f64 = 20.0;
/// With many groups, each one's own data barely move a needle, so a wider one can stand in.
const NEEDLE_AMONG_MANY: f64 = 3.0;
const MANY_GROUPS: usize = 300;
const FAILURE: Error = Error::Accuracy("the hierarchical posterior");

/// Log weights that sum to one, and the population at each node.
pub(super) fn nodes<M: Poolable>(groups: &[M]) -> Result<Vec<(f64, M::Family)>> {
    let grid = Grid { marginal: Marginal::new(groups)? };
    let slices = grid.slices()?;
    let top = slices.iter().map(Slice::ln_mass).fold(f64::NEG_INFINITY, f64::max);
    let floor = |slice: &Slice| top - DEPTH - slice.width.ln() - ln_influence(slice.ln_size);
    let narrowness = if grid.marginal.distinct_groups() > MANY_GROUPS { NEEDLE_AMONG_MANY } else { NEEDLE };
    let is_broad = |slice: &Slice| slice.spread * narrowness > slice.ridge.sd;
    let (broad, needles) = slices.split_at(slices.iter().rposition(is_broad).map_or(0, |i| i + 1));
    let mut nodes = Vec::new();
    for slice in broad {
        nodes.extend(grid.across(slice, floor(slice))?);
    }
    if let [smallest, next, ..] = broad {
        nodes.extend(grid.smaller(&nodes, smallest.ln_size, next.ln_size - smallest.ln_size, top));
    }
    if let Some(first) = needles.first() {
        nodes.extend(grid.needles(needles, floor(first))?);
    }
    let population =
        |node: Node| Some((node.ln_weight, M::population(node.centre, node.ln_size.exp()).ok()?));
    let mut nodes: Vec<(f64, M::Family)> = nodes.into_iter().filter_map(population).collect();
    if nodes.is_empty() || nodes.len() > MOST_NODES {
        return Err(FAILURE);
    }
    // With many groups the logs are so large that their total has lost digits, so they are first brought near zero.
    nodes.iter_mut().for_each(|node| node.0 -= top);
    let ln_total = ln_sum_exp(nodes.iter().map(|node| node.0));
    nodes.iter_mut().for_each(|node| node.0 -= ln_total);
    Ok(nodes)
}

/// How far a small population counts beyond its weight. The log of an empty group's parameter has a variance of about
/// 1 / size² under it.
fn ln_influence(ln_size: f64) -> f64 {
    -2.0 * ln_size.min(0.0)
}

#[derive(Clone, Copy)]
struct Node {
    ln_weight: f64,
    centre: f64,
    ln_size: f64,
}

/// One size, and the top of the hyperposterior there.
#[derive(Clone, Copy)]
struct Slice {
    ln_size: f64,
    ridge: Ridge,
    /// The population's own sd, on the scale of the centre.
    spread: f64,
    /// The ridge's sd, or the length of its straight tail if that is more.
    width: f64,
}

impl Slice {
    fn ln_mass(&self) -> f64 {
        self.ridge.height + self.width.ln()
    }
}

struct Grid<M> {
    marginal: Marginal<M>,
}

impl<M: Poolable> Grid<M> {
    fn ln_density(&self, centre: f64, ln_size: f64) -> f64 {
        self.marginal.ln_likelihood(centre, ln_size) + M::ln_hyperprior(centre, ln_size)
    }

    fn slice(&self, ln_size: f64, near: f64) -> Result<Slice> {
        let ridge = climb(|centre| self.ln_density(centre, ln_size), near, 0.02)?;
        let tail = self.marginal.straight_tail(ln_size).map_or(0.0, |(_, rate)| rate.recip());
        let width = if ln_size < 0.0 { ridge.sd.max(tail) } else { ridge.sd };
        Ok(Slice { ln_size, ridge, spread: M::spread(ridge.centre, ln_size.exp()), width })
    }

    /// Evenly spaced slices, close enough for the sharpest peak, over every size that has mass.
    fn slices(&self) -> Result<Vec<Slice>> {
        let (least, most) = self.marginal.ln_sizes;
        let mut coarse = vec![self.slice(most, self.marginal.pooled_centre)?];
        let top = |slices: &[Slice]| {
            slices.iter().copied().max_by(|a, b| a.ln_mass().total_cmp(&b.ln_mass())).unwrap_or(slices[0])
        };
        while let Some(&last) = coarse.last().filter(|last| {
            last.ln_size > least && (last.ln_size > 0.0 || last.ln_mass() > top(&coarse).ln_mass() - 50.0)
        }) {
            coarse.push(self.slice(last.ln_size - 1.5, last.ridge.centre)?);
        }
        let (mut peak, mut step) = (top(&coarse), 0.6);
        for _ in 0..40 {
            let [left, right] = [-step, step].map(|step| self.slice(peak.ln_size + step, peak.ridge.centre));
            let (left, right) = (left?, right?);
            let fall = 2.0 * peak.ln_mass() - left.ln_mass() - right.ln_mass();
            if left.ln_mass().max(right.ln_mass()) > peak.ln_mass() {
                peak = top(&[left, right]);
            } else if fall > 1.0 {
                step *= (0.9 / fall.sqrt()).max(0.25);
            } else {
                break;
            }
        }
        let has_mass = |slice: &Slice| slice.ln_mass() + ln_influence(slice.ln_size) > peak.ln_mass() - DEPTH;
        let mut slices = vec![peak];
        for direction in [-1.0, 1.0] {
            let mut last = peak;
            // A dip does not end the walk while the coarse scan saw mass beyond it.
            while has_mass(&last)
                || coarse.iter().any(|far| has_mass(far) && (far.ln_size - last.ln_size) * direction > 0.0)
            {
                if slices.len() > 2000 {
                    return Err(FAILURE);
                } else if direction < 0.0 && last.ln_size < LN_SMALLEST_SLICE {
                    break;
                }
                last = self.slice(last.ln_size + direction * step, last.ridge.centre)?;
                slices.push(last);
            }
        }
        slices.sort_by(|a, b| a.ln_size.total_cmp(&b.ln_size));
        Ok(slices)
    }

    /// Centres across one slice, closer than both its sd and the population's, with their log weights.
    fn across(&self, slice: &Slice, floor: f64) -> Result<Vec<Node>> {
        let Slice { ln_size, ridge, spread, .. } = *slice;
        let step = (ridge.sd * spread / ridge.sd.hypot(spread)).min(0.6);
        let tail = self.marginal.straight_tail(ln_size);
        let mut nodes = Vec::new();
        for (first, direction) in [(0, 1.0), (1, -1.0)] {
            for i in first.. {
                let centre = ridge.centre + direction * step * f64::from(i);
                let height = self.ln_density(centre, ln_size);
                let node = Node { ln_weight: height + step.ln(), centre, ln_size };
                if !(height > floor) {
                    break;
                } else if nodes.len() > MOST_NODES / 10 {
                    return Err(FAILURE);
                } else if let Some((_, rate)) = tail.filter(|&(start, _)| direction > 0.0 && centre > start) {
                    // The nodes from here on are all alike, and their weights are a geometric series.
                    nodes.push(Node { ln_weight: node.ln_weight - (-(-rate * step).exp_m1()).ln(), ..node });
                    break;
                }
                nodes.push(node);
            }
        }
        Ok(nodes)
    }

    /// One node for each size below the smallest slice, for as long as the log of an empty group's parameter feels it.
    ///
    /// The hyperposterior there is size^(m − ½), where m groups have a count that is not at an extreme.
    fn smaller(&self, nodes: &[Node], smallest: f64, step: f64, top: f64) -> Vec<Node> {
        let slice = nodes.iter().filter(|node| node.ln_size == smallest);
        let Some(heaviest) = slice.clone().max_by(|a, b| a.ln_weight.total_cmp(&b.ln_weight)) else {
            return Vec::new();
        };
        let whole = Node { ln_weight: ln_sum_exp(slice.map(|node| node.ln_weight)), ..*heaviest };
        let fall = (self.marginal.informative_groups() - 0.5) * step;
        let next = |node: &Node| {
            Some(Node { ln_weight: node.ln_weight - fall, ln_size: node.ln_size - step, ..*node })
        };
        let is_felt = |node: &Node| {
            node.ln_weight + ln_influence(node.ln_size) > top - DEPTH && node.ln_size > LN_SMALLEST_SIZE
        };
        std::iter::successors(next(&whole), next).take_while(is_felt).collect()
    }

    /// Sizes so large that the population is a needle would each need a very fine grid, and all look alike.
    /// The first stands in for them, with their total mass, and moved to have their mean and variance.
    fn needles(&self, slices: &[Slice], floor: f64) -> Result<Vec<Node>> {
        let first = slices[0];
        let ln_total = ln_sum_exp(slices.iter().map(Slice::ln_mass));
        let average = |f: &dyn Fn(&Slice) -> f64| {
            slices.iter().map(|slice| (slice.ln_mass() - ln_total).exp() * f(slice)).sum::<f64>()
        };
        let centre = average(&|slice| slice.ridge.centre);
        let variance = average(&|slice| {
            slice.ridge.sd.powi(2) + slice.spread.powi(2) + (slice.ridge.centre - centre).powi(2)
        });
        let (shrink, gain) =
            ((variance - first.spread.powi(2)).sqrt() / first.ridge.sd, ln_total - first.ln_mass());
        let nodes = self.across(&first, floor - gain)?;
        let moved = |node: Node| Node {
            ln_weight: node.ln_weight + gain,
            centre: centre + shrink * (node.centre - first.ridge.centre),
            ..node
        };
        Ok(nodes.into_iter().map(moved).collect())
    }
}
