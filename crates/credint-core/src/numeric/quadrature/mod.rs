//! Adaptive quadrature over a mesh, with poles and infinite tails taken in the log of the distance.

mod nodes;
mod remainder;

pub use nodes::Nodes;
use nodes::weigh;
use remainder::{is_power_law, power_law_rest, settled_rest};

use super::mesh::{Cell, Mesh};
use super::rule::{ABSCISSAE, GAUSS, KRONROD, NODES};
use crate::{Error, Position, Result};

/// The error aimed for, relative to the integral of the absolute value.
const TOLERANCE: f64 = 1e-13;
/// The error accepted where rounding in the integrand keeps the aim out of reach.
const NOISE_LIMIT: f64 = 1e-8;
const MOST_SPLITS: usize = 4000;
const FARTHEST: f64 = 1e300;
/// A probe with less than this share of the integral cannot change a digit of it.
const IMMATERIAL: f64 = 1e-20;

#[derive(Debug, Clone, Copy)]
enum Shape {
    /// Evenly spaced, or in the log of the distance if the cell has a pivot.
    Plain,
    /// Reaches a break or infinity, and has only been probed.
    Tail(Ray),
    /// Cannot be improved: its error is noise, or it lies beyond the range of doubles.
    Final,
}

/// The points `origin + start · e^t`, for t from 0 to `reach`.
#[derive(Debug, Clone, Copy)]
struct Ray {
    origin: Position,
    start: f64,
    reach: f64,
}

impl Ray {
    fn at(&self, t: f64) -> Position {
        self.origin + self.start * (t / 2.0).exp() * (t / 2.0).exp()
    }

    /// Dense near the start, where light tails end, and sparse far out, where only power laws remain.
    fn probes(&self) -> [f64; NODES] {
        std::array::from_fn(|i| self.reach * (i as f64 / (NODES - 1) as f64).powi(3))
    }

    fn nodes(
        &self,
        t: [f64; NODES],
        ln_scale: f64,
        stretch: usize,
        ends: Option<(Position, Position)>,
    ) -> Nodes {
        let ln_start = self.start.abs().ln() + ln_scale;
        Nodes { x: t.map(|t| self.at(t)), ln_step: t.map(|t| ln_start + t), stretch, ends }
    }
}

#[derive(Debug, Clone, Copy)]
struct Panel {
    cell: Cell,
    shape: Shape,
    depth: u32,
    stretch: usize,
    /// Where this panel's estimates start in `Integrator::estimates`.
    index: usize,
}

#[derive(Debug, Clone, Copy, Default)]
struct Estimate {
    value: f64,
    size: f64,
    error: f64,
}

type Integrand<'a> = &'a mut dyn FnMut(&Nodes, &mut [[f64; NODES]]);

struct Integrator<'a> {
    integrand: Integrand<'a>,
    values: Vec<[f64; NODES]>,
    panels: Vec<Panel>,
    estimates: Vec<Estimate>,
    /// The stretch that new panels belong to.
    stretch: usize,
}

/// The sums of `count` integrals over several stretches of cells, each of which may have a variable of its own.
pub(crate) fn integrate_stretches(
    stretches: &[Vec<Cell>],
    count: usize,
    integrand: Integrand<'_>,
) -> Result<Vec<f64>> {
    Ok(Integrator::run(stretches, count, integrand)?.totals().iter().map(|total| total.value).collect())
}

impl Mesh {
    /// Integrates `count` functions at once, each to 1e-13 of the integral of its absolute value, or to 1e-8 where
    /// rounding in the integrand allows no better.
    ///
    /// A result is infinite where a power law makes it diverge. Fails if the tolerance cannot be met.
    pub fn integrate_many(&self, count: usize, integrand: Integrand<'_>) -> Result<Vec<f64>> {
        let (from, to) = self.range();
        integrate_stretches(&[self.cells(from, to)], count, integrand)
    }

    /// The integral from `from` to `to` of a function that takes a point and the log of the Jacobian there.
    pub fn integrate(&self, from: Position, to: Position, f: impl Fn(Position, f64) -> f64) -> Result<f64> {
        Ok(self.integrate_by_panel(from, to, f)?.iter().map(|(_, value)| value).sum())
    }

    /// The same, as the cells that the refinement ended with and the integral over each, in no order.
    pub(crate) fn integrate_by_panel(
        &self,
        from: Position,
        to: Position,
        f: impl Fn(Position, f64) -> f64,
    ) -> Result<Vec<(Cell, f64)>> {
        let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
            values[0] = std::array::from_fn(|i| f(nodes.x[i], nodes.ln_step[i]));
        };
        let integrator = Integrator::run(&[self.cells(from, to)], 1, &mut integrand)?;
        Ok(integrator
            .panels
            .iter()
            .map(|panel| (panel.cell, integrator.estimates[panel.index].value))
            .collect())
    }

    /// Ascending panels of `f`, with neighbours joined wherever one panel gives their sum.
    pub(crate) fn coarsened(
        &self,
        panels: Vec<(Cell, f64)>,
        f: impl Fn(Position, f64) -> f64,
    ) -> Vec<(Cell, f64)> {
        let mut joined = panels;
        joined.dedup_by(|(next, next_sum), (kept, sum)| {
            let both = *sum + *next_sum;
            let is_one_panel = || match self.integrate_by_panel(kept.lower, next.upper, &f).as_deref() {
                Ok([(_, alone)]) => (alone - both).abs() <= 10.0 * TOLERANCE * both,
                _ => false,
            };
            let joins = kept.upper == next.lower && is_one_panel();
            if joins {
                (kept.upper, *sum) = (next.upper, both);
            }
            joins
        });
        joined
    }
}

impl<'a> Integrator<'a> {
    fn run(stretches: &[Vec<Cell>], count: usize, integrand: Integrand<'a>) -> Result<Self> {
        let cell_count: usize = stretches.iter().map(Vec::len).sum();
        let mut this = Self {
            integrand,
            values: vec![[0.0; NODES]; count],
            panels: Vec::with_capacity(2 * cell_count),
            estimates: Vec::with_capacity(4 * cell_count * count),
            stretch: 0,
        };
        let mut budget = MOST_SPLITS + 8 * cell_count;
        for (stretch, cells) in stretches.iter().enumerate() {
            this.stretch = stretch;
            this.add_cells(cells);
        }
        loop {
            let totals = this.totals();
            let unmet = |limit: f64| -> Vec<usize> {
                let is_unmet = |total: &Estimate| {
                    total.size != f64::INFINITY && !(total.error <= limit * total.size + 1e-305)
                };
                (0..count).filter(|&k| is_unmet(&totals[k])).collect()
            };
            let (wanting, share) = (unmet(TOLERANCE), TOLERANCE / this.panels.len() as f64);
            let mut coarse = Vec::new();
            this.panels.retain(|panel| {
                let is_coarse = !matches!(panel.shape, Shape::Final)
                    && wanting
                        .iter()
                        .any(|&k| !(this.estimates[panel.index + k].error <= share * totals[k].size));
                coarse.extend(is_coarse.then_some(*panel));
                !is_coarse
            });
            if coarse.is_empty() || coarse.len() > budget {
                this.panels.append(&mut coarse);
                return if unmet(NOISE_LIMIT).is_empty() {
                    Ok(this)
                } else {
                    Err(Error::Accuracy("an integral"))
                };
            }
            budget -= coarse.len();
            for panel in coarse {
                this.stretch = panel.stretch;
                match panel.shape {
                    Shape::Tail(ray) => this.expand(panel.cell, ray, &totals),
                    _ => this.split(panel, &totals),
                }
            }
        }
    }

    fn add_cells(&mut self, cells: &[Cell]) {
        let inner_width = |pick: Option<&Cell>| pick.map(Cell::width).filter(|width| width.is_finite());
        for (i, cell) in cells.iter().enumerate() {
            match (cell.lower.get().is_infinite(), cell.upper.get().is_infinite()) {
                (true, _) => self.add_infinite(*cell, -1.0, inner_width(cells.get(i + 1))),
                (_, true) => self.add_infinite(*cell, 1.0, inner_width(cells.get(i.wrapping_sub(1)))),
                _ => self.add_plain(*cell, 0),
            }
        }
    }

    fn totals(&self) -> Vec<Estimate> {
        let mut totals = vec![Estimate::default(); self.values.len()];
        for panel in &self.panels {
            for (total, part) in totals.iter_mut().zip(&self.estimates[panel.index..]) {
                total.value += part.value;
                total.size += part.size;
                total.error += part.error;
            }
        }
        totals
    }

    fn push(&mut self, cell: Cell, shape: Shape, depth: u32, estimate: impl Fn(&[f64; NODES]) -> Estimate) {
        self.panels.push(Panel { cell, shape, depth, stretch: self.stretch, index: self.estimates.len() });
        self.estimates.extend(self.values.iter().map(estimate));
    }

    fn add_plain(&mut self, cell: Cell, depth: u32) {
        let ends = Some((cell.lower, cell.upper));
        let nodes = match cell.pivot() {
            Some(origin) => {
                let (start, end) = (cell.lower.minus(origin), cell.upper.minus(origin));
                let ratio = end / start;
                let reach = if ratio.is_normal() { ratio.ln() } else { end.abs().ln() - start.abs().ln() };
                let t = ABSCISSAE.map(|t| reach * (t + 1.0) / 2.0);
                Ray { origin, start, reach }.nodes(t, (reach.abs() / 2.0).ln(), self.stretch, ends)
            }
            None => {
                let half = cell.width() / 2.0;
                Nodes {
                    x: ABSCISSAE.map(|t| cell.lower + half * (t + 1.0)),
                    ln_step: [half.ln(); NODES],
                    stretch: self.stretch,
                    ends,
                }
            }
        };
        (self.integrand)(&nodes, &mut self.values);
        self.push(cell, Shape::Plain, depth, |values| {
            let (value, size) = (weigh(&KRONROD, values), weigh(&KRONROD, &values.map(f64::abs)));
            if !size.is_finite() {
                return Estimate { value: 0.0, size: 0.0, error: f64::INFINITY };
            }
            // Once the rules nearly agree, the finer one is far better than their difference.
            let difference = (value - weigh(&GAUSS, values)).abs();
            let error = if size > 0.0 { difference * (1e4 * difference / size).sqrt().min(1.0) } else { 0.0 };
            Estimate { value, size, error }
        });
    }

    /// A cell that runs to infinity: one plain step, then a tail.
    fn add_infinite(&mut self, cell: Cell, side: f64, inner_width: Option<f64>) {
        let end = if side > 0.0 { cell.lower } else { cell.upper };
        let step = side * inner_width.unwrap_or(end.get().abs()).max(1e-15 * end.get().abs()).max(1e-300);
        let step = if inner_width.is_none() && end == Position::ZERO { side } else { step };
        let (origin, start) =
            if end == cell.behind || end == cell.ahead { (end, step) } else { (end - step, step) };
        let first = origin + start;
        if first != end && origin == end {
            self.add_plain(if side > 0.0 { cell.between(end, first) } else { cell.between(first, end) }, 0);
        }
        let rest = if side > 0.0 { cell.between(first, cell.upper) } else { cell.between(cell.lower, first) };
        self.add_tail(rest, Ray { origin, start, reach: (FARTHEST.ln() - start.abs().ln()).max(1.0) });
    }

    fn probe(&mut self, ray: Ray) -> [f64; NODES] {
        let probes = ray.probes();
        (self.integrand)(&ray.nodes(probes, 0.0, self.stretch, None), &mut self.values);
        probes
    }

    fn add_tail(&mut self, cell: Cell, ray: Ray) {
        let probes = self.probe(ray);
        self.push(cell, Shape::Tail(ray), 0, |values| {
            let finite = values.iter().zip(probes).take_while(|(value, _)| value.is_finite());
            let bound = finite.map(|(value, t)| value.abs() * (1.0 + t.abs())).sum();
            Estimate {
                error: if values[0].is_finite() { bound } else { f64::INFINITY },
                ..Estimate::default()
            }
        });
    }

    /// Turns a tail into panels as far as it matters, and a power law for what lies beyond doubles.
    fn expand(&mut self, cell: Cell, ray: Ray, totals: &[Estimate]) {
        let probes = self.probe(ray);
        let finite =
            (0..NODES).take_while(|&i| self.values.iter().all(|values| values[i].is_finite())).count();
        if finite < 4 {
            return self
                .push(cell, Shape::Final, 0, |_| Estimate { error: f64::INFINITY, ..Estimate::default() });
        }
        let matters = |i: usize| {
            self.values.iter().zip(totals).any(|(values, total)| values[i].abs() > IMMATERIAL * total.size)
        };
        let last = (0..finite).rfind(|&i| matters(i)).map_or(1, |i| i + 1).min(finite - 1);
        let reaches_the_end = matters(last);
        // Panels are needed only until every function that matters has become a power law.
        let settles = |&i: &usize| {
            let mut all = self.values.iter().zip(totals);
            all.all(|(values, total)| is_power_law(&probes[i..=last], &values[i..=last], total.size))
        };
        let (seen, last) = (last, (3..last.saturating_sub(2)).find(settles).unwrap_or(last));
        let span = |a: Position, b: Position| if a < b { cell.between(a, b) } else { cell.between(b, a) };
        let outward = ray.start * ray.reach > 0.0;
        let beyond = span(ray.at(probes[last]), if outward { cell.upper } else { cell.lower });
        self.push(beyond, Shape::Final, 0, |values| {
            if last < seen {
                settled_rest(&probes[last..=seen], &values[last..=seen])
            } else if reaches_the_end {
                power_law_rest(&probes[..=last], &values[..=last])
            } else {
                Estimate::default()
            }
        });
        let mut near = if outward { cell.lower } else { cell.upper };
        for i in (1..=last).filter(|&i| i == last || (i >= 3 && i % 2 == 1)) {
            let far = ray.at(probes[i]);
            self.add_plain(span(near, far), 0);
            near = far;
        }
    }

    fn split(&mut self, panel: Panel, totals: &[Estimate]) {
        let (cell, depth) = (panel.cell, panel.depth + 1);
        let centre = cell.centre();
        if !(cell.lower < centre && centre < cell.upper) || depth > 120 {
            return self.panels.push(Panel { shape: Shape::Final, ..panel });
        }
        let first_child = self.panels.len();
        for (half, end, is_break) in [
            (cell.between(cell.lower, centre), cell.lower, cell.lower == cell.behind),
            (cell.between(centre, cell.upper), cell.upper, cell.upper == cell.ahead),
        ] {
            // Error that survives halving beside a break is a singularity there.
            let start = centre.minus(end);
            let reach = end.resolution().max(1.0 / FARTHEST).ln() - start.abs().ln();
            if is_break && depth >= 2 && reach < -1.0 && half.pivot().is_none() {
                self.add_tail(half, Ray { origin: end, start, reach });
            } else {
                self.add_plain(half, depth);
            }
        }
        let children = &mut self.panels[first_child..];
        let is_noise = children.iter().all(|child| matches!(child.shape, Shape::Plain))
            && totals.iter().enumerate().all(|(k, total)| {
                let parent = self.estimates[panel.index + k];
                let error: f64 = children.iter().map(|child| self.estimates[child.index + k].error).sum();
                error <= 1e-3 * TOLERANCE * total.size
                    || (error >= 0.7 * parent.error && error <= 1e-9 * parent.size)
            });
        if is_noise {
            children.iter_mut().for_each(|child| child.shape = Shape::Final);
        }
    }
}
