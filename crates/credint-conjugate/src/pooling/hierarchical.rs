use std::sync::Arc;

use credint_core::numeric::special::ln_sum_exp;
use credint_core::numeric::{Mesh, landmarks};
use credint_core::simulate::{Joint, Seed};
use credint_core::{Atoms, Error, LogDensity, Point, Result, Shared, Tangent, Univariate};

use super::Poolable;
use super::marginal::{Marginal, Ridge, climb};
use crate::Conjugate;

/// How far below its top, in logs, the hyperposterior is followed.
const DEPTH: f64 = 18.0;
const MOST_NODES: usize = 200_000;

/// The full hierarchical posterior: each group's parameter, integrated over the population's centre and size.
///
/// The integral is a trapezoid rule on a grid fitted to the hyperposterior. Interval ends are good to about
/// 1e-5 of their width. The implementations of [`Poolable`] state the hyperpriors.
pub struct Hierarchy<M: Poolable> {
    groups: Vec<M>,
    /// Log weights that sum to one, and the population at each node.
    nodes: Vec<(f64, M::Family)>,
}

/// One size, and the top of the hyperposterior there.
#[derive(Clone, Copy)]
struct Slice {
    ln_size: f64,
    ridge: Ridge,
    /// The population's own sd, on the scale of the centre.
    spread: f64,
}

impl Slice {
    fn ln_mass(&self) -> f64 {
        self.ridge.height + self.ridge.sd.ln()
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
        Ok(Slice { ln_size, ridge, spread: M::spread(ridge.centre, ln_size.exp()) })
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
        let has_mass = |slice: &Slice| slice.ln_mass() > peak.ln_mass() - DEPTH;
        let mut slices = vec![peak];
        for direction in [-1.0, 1.0] {
            let mut last = peak;
            // A dip does not end the walk while the coarse scan saw mass beyond it.
            while has_mass(&last)
                || coarse.iter().any(|far| has_mass(far) && (far.ln_size - last.ln_size) * direction > 0.0)
            {
                if slices.len() > 2000 || last.ln_size < -45.0 {
                    return Err(Error::Accuracy("the hierarchical posterior"));
                }
                last = self.slice(last.ln_size + direction * step, last.ridge.centre)?;
                slices.push(last);
            }
        }
        slices.sort_by(|a, b| a.ln_size.total_cmp(&b.ln_size));
        Ok(slices)
    }

    /// Centres across one slice, closer than both its sd and the population's, with their log weights.
    fn across(&self, slice: &Slice, floor: f64) -> Result<Vec<(f64, f64)>> {
        let Ridge { centre, sd, .. } = slice.ridge;
        let step = (sd * slice.spread / sd.hypot(slice.spread)).min(0.6);
        let mut nodes = Vec::new();
        for (first, direction) in [(0, 1.0), (1, -1.0)] {
            for i in first.. {
                let centre = centre + direction * step * f64::from(i);
                let height = self.ln_density(centre, slice.ln_size);
                if !(height > floor) || centre.abs() > 600.0 {
                    break;
                } else if nodes.len() > MOST_NODES / 10 {
                    return Err(Error::Accuracy("the hierarchical posterior"));
                }
                nodes.push((height + step.ln(), centre));
            }
        }
        Ok(nodes)
    }

    /// Sizes so large that the population is a needle would each need a very fine grid, and all look alike.
    /// The first stands in for them, with their total mass, and moved to have their mean and variance.
    fn needles(&self, slices: &[Slice], floor: f64) -> Result<Vec<(f64, f64)>> {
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
        Ok(nodes
            .into_iter()
            .map(|(ln_weight, x)| (ln_weight + gain, centre + shrink * (x - first.ridge.centre)))
            .collect())
    }
}

impl<M: Poolable> Hierarchy<M> {
    /// Fails with fewer than two groups, or if every count is at an extreme, which leaves the posterior improper.
    pub fn fit(groups: Vec<M>) -> Result<Self> {
        let grid = Grid { marginal: Marginal::new(&groups)? };
        let slices = grid.slices()?;
        let top = slices.iter().map(Slice::ln_mass).fold(f64::NEG_INFINITY, f64::max);
        let floor = |slice: &Slice| top - DEPTH - slice.ridge.sd.ln();
        // With many groups, each one's own data barely move a needle, so a wider one can stand in.
        let narrowness = if grid.marginal.distinct_groups() > 300 { 3.0 } else { 20.0 };
        let (broad, needles) = slices.split_at(
            slices.iter().rposition(|slice| slice.spread * narrowness > slice.ridge.sd).map_or(0, |i| i + 1),
        );
        let mut nodes = Vec::new();
        for (slice, is_needle) in
            broad.iter().map(|slice| (slice, false)).chain(needles.first().map(|slice| (slice, true)))
        {
            let across = if is_needle {
                grid.needles(needles, floor(slice))?
            } else {
                grid.across(slice, floor(slice))?
            };
            let size = slice.ln_size.exp();
            nodes.extend(
                across
                    .into_iter()
                    .filter_map(|(ln_weight, centre)| Some((ln_weight, M::population(centre, size).ok()?))),
            );
        }
        if nodes.is_empty() || nodes.len() > MOST_NODES {
            return Err(Error::Accuracy("the hierarchical posterior"));
        }
        let ln_total = ln_sum_exp(nodes.iter().map(|node| node.0));
        nodes.iter_mut().for_each(|node| node.0 -= ln_total);
        Ok(Self { groups, nodes })
    }

    /// The posterior of a group with these data, which must be one of those fitted.
    pub fn posterior(&self, group: &M) -> Result<Shared> {
        let members =
            self.nodes.iter().map(|(ln_weight, population)| Ok((*ln_weight, population.posterior(group)?)));
        let members: Vec<(f64, M::Family)> = members.collect::<Result<_>>()?;
        let moments = members
            .iter()
            .map(|(ln, member)| Ok((ln.exp(), member.mean()?.unwrap_or(0.0), member.sd()?.unwrap_or(0.0))));
        let moments: Vec<(f64, f64, f64)> = moments.collect::<Result<_>>()?;
        let mean: f64 = moments.iter().map(|(weight, mean, _)| weight * mean).sum();
        let sd = moments
            .iter()
            .map(|(weight, own, sd)| weight * (sd * sd + (own - mean).powi(2)))
            .sum::<f64>()
            .sqrt();
        // The heaviest member and the widest that matters set the scales to look at.
        let by = |key: &dyn Fn(usize) -> f64| {
            (0..members.len()).max_by(|&a, &b| key(a).total_cmp(&key(b))).unwrap_or(0)
        };
        let guides = [by(&|i| moments[i].0), by(&|i| moments[i].0.powf(0.1) * moments[i].2)];
        let marks = landmarks::pool(guides.map(|i| members[i].1.landmarks()));
        // All members share two logarithms, so each costs one exponential.
        let lines: Vec<(f64, [f64; 2])> =
            members.iter().map(|(ln, member)| (ln + member.ln_density(mean), M::powers(member))).collect();
        let exact = move |x: Point| {
            let [first, second] = M::terms(x, mean);
            let height =
                |(at_mean, powers): &(f64, [f64; 2])| at_mean + powers[0] * first.0 + powers[1] * second.0;
            let top = lines
                .iter()
                .map(height)
                .fold(f64::NEG_INFINITY, |top, height| if height > top { height } else { top });
            let mut sums = [0.0; 3];
            for line in &lines {
                if height(line) > top - 36.0 {
                    let share = (height(line) - top).exp();
                    sums = [sums[0] + share, sums[1] + share * line.1[0], sums[2] + share * line.1[1]];
                }
            }
            Tangent {
                ln_density: top + sums[0].ln(),
                slope: (sums[1] * first.1 + sums[2] * second.1) / sums[0],
            }
        };
        let (lower, upper) =
            (resolved_end(&members, M::RANGE.lower, sd), resolved_end(&members, M::RANGE.upper, -sd));
        let mesh = Mesh::new(M::RANGE.lower, M::RANGE.upper, [lower, upper], marks);
        let density = LogDensity::on_mesh(mesh, move |x| {
            let near = if x < lower {
                lower
            } else if x > upper {
                upper
            } else {
                return exact(x);
            };
            let Tangent { ln_density, slope } = exact(near);
            Tangent { ln_density: ln_density + slope * x.minus(near), slope }
        })?;
        Ok(Arc::new(density.with_moments(mean, sd)))
    }

    /// Joint draws of the groups' parameters, or with a `size` of each group's next count.
    pub fn joint(self: Arc<Self>, size: Option<f64>) -> impl Joint + Send + Sync {
        Groups(self, size)
    }
}

/// How close to a `bound` the density is followed; beyond that it runs on straight. `inward` is its sd, signed.
///
/// A few unlikely populations put a pole at the bound. Where that holds less mass than the grid resolves, it is
/// left out, or it would be the mode and a piece of every region.
fn resolved_end(members: &[(f64, impl Univariate)], bound: f64, inward: f64) -> Point {
    let end = Point::sum(bound, 1e-4 * inward);
    let beyond = |(ln_weight, member): &(f64, _)| {
        let tails = Univariate::tails(member, end);
        ln_weight.exp() * if inward > 0.0 { tails.below } else { tails.above }
    };
    let has_pole = members.iter().any(|(_, member)| member.ln_density(bound) == f64::INFINITY);
    if has_pole && members.iter().map(beyond).sum::<f64>() < 2e-5 { end } else { bound.into() }
}

struct Groups<M: Poolable>(Arc<Hierarchy<M>>, Option<f64>);

impl<M: Poolable> Joint for Groups<M> {
    fn columns(&self, parts: &[usize], count: usize, seed: Seed) -> Result<Vec<Vec<f64>>> {
        let Hierarchy { groups, nodes } = &*self.0;
        let which = Atoms::new(nodes.iter().enumerate().map(|(i, node)| (i as f64, node.0.exp())).collect())?;
        let picks = credint_core::simulate::sample(&which, count, seed)?;
        let column = |&part: &usize| {
            let group =
                groups.get(part).ok_or_else(|| Error::NoAnswer(format!("there is no group {part}")))?;
            let mut generator = seed.stream(part).generator();
            let draw = |&pick: &f64| {
                let parameter = nodes[pick as usize].1.posterior(group)?.draw(&mut generator)?;
                super::observed::<M>(parameter, self.1, &mut generator)
            };
            picks.iter().map(draw).collect()
        };
        parts.iter().map(column).collect()
    }
}
