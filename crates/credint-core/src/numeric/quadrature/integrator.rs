//! Refining panels until their errors add up to no more than the tolerance.

use super::estimate::{Estimate, IMMATERIAL, TOLERANCE};
use super::nodes::Nodes;
use super::ray::Ray;
use super::remainder::{is_power_law, power_law_rest, settled_rest};
use crate::numeric::cell::Cell;
use crate::numeric::rule::{ABSCISSAE, NODES};
use crate::{Error, Position, Result};

/// The error accepted where the aim is out of reach, because of noise in the integrand or a spent budget.
const LOOSE_TOLERANCE: f64 = 1e-8;
/// The budget of splits: this many, and a few more for each cell.
const MOST_SPLITS: usize = 4000;
const SPLITS_A_CELL: usize = 8;
/// After this many halvings, a panel is narrower than the 106 bits of a position resolve.
const MOST_HALVINGS: u32 = 120;
/// A power law is read from two rates, so from three probes beyond a tail's first.
const LEAST_PROBES: usize = 4;

/// Writes each function's values at the nodes, times the Jacobian.
pub(super) type Integrand<'a> = &'a mut dyn FnMut(&Nodes, &mut [[f64; NODES]]);

#[derive(Debug, Clone, Copy)]
enum Shape {
    /// Evenly spaced, or in the log of the distance if the cell has a pivot.
    Plain,
    /// Reaches a break or infinity, and has only been probed.
    Tail(Ray),
    /// Cannot be improved: its error is noise, or it lies beyond the range of doubles.
    Final,
}

#[derive(Debug, Clone, Copy)]
struct Panel {
    cell: Cell,
    shape: Shape,
    halvings: u32,
    stretch: usize,
    /// Where this panel's estimates start in `Integrator::estimates`.
    index: usize,
}

pub(super) struct Integrator<'a> {
    integrand: Integrand<'a>,
    /// Each function's values at the latest nodes.
    values: Vec<[f64; NODES]>,
    panels: Vec<Panel>,
    /// One for each function, for every panel that there has been.
    estimates: Vec<Estimate>,
    /// The stretch that new panels belong to.
    stretch: usize,
}

impl<'a> Integrator<'a> {
    /// Integrates `count` functions over the stretches.
    pub fn run(stretches: &[Vec<Cell>], count: usize, integrand: Integrand<'a>) -> Result<Self> {
        let cell_count: usize = stretches.iter().map(Vec::len).sum();
        let mut this = Self {
            integrand,
            values: vec![[0.0; NODES]; count],
            panels: Vec::with_capacity(2 * cell_count),
            estimates: Vec::with_capacity(4 * cell_count * count),
            stretch: 0,
        };
        for (stretch, cells) in stretches.iter().enumerate() {
            this.stretch = stretch;
            this.add_cells(cells);
        }
        let totals = this.refine(MOST_SPLITS + SPLITS_A_CELL * cell_count);
        if totals.iter().all(|total| total.meets(LOOSE_TOLERANCE)) {
            Ok(this)
        } else {
            Err(Error::Accuracy("an integral"))
        }
    }

    /// Each function's integral over all the panels.
    pub fn totals(&self) -> Vec<Estimate> {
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

    /// Each panel's cell, and the first function's integral over it.
    pub fn by_panel(&self) -> Vec<(Cell, f64)> {
        self.panels.iter().map(|panel| (panel.cell, self.estimates[panel.index].value)).collect()
    }

    /// Improves the coarse panels, round by round, until none is left or the budget is spent. Returns the totals.
    fn refine(&mut self, mut budget: usize) -> Vec<Estimate> {
        loop {
            let totals = self.totals();
            let mut coarse = self.take_coarse(&totals);
            if coarse.is_empty() || coarse.len() > budget {
                self.panels.append(&mut coarse);
                return totals;
            }
            budget -= coarse.len();
            for panel in coarse {
                self.stretch = panel.stretch;
                match panel.shape {
                    Shape::Tail(ray) => self.expand(panel.cell, ray, &totals),
                    _ => self.split(panel, &totals),
                }
            }
        }
    }

    /// Removes the panels that have more than an equal share of the error allowed to an unfinished integral.
    fn take_coarse(&mut self, totals: &[Estimate]) -> Vec<Panel> {
        let unfinished: Vec<usize> = (0..totals.len()).filter(|&k| !totals[k].meets(TOLERANCE)).collect();
        let share = TOLERANCE / self.panels.len() as f64;
        let estimates = &self.estimates;
        let is_coarse = |panel: &mut Panel| {
            !matches!(panel.shape, Shape::Final)
                && unfinished.iter().any(|&k| !(estimates[panel.index + k].error <= share * totals[k].size))
        };
        self.panels.extract_if(.., is_coarse).collect()
    }

    fn add_cells(&mut self, cells: &[Cell]) {
        let finite_width = |i: usize| cells.get(i).map(Cell::width).filter(|width| width.is_finite());
        for (i, &cell) in cells.iter().enumerate() {
            if cell.lower.get().is_infinite() {
                self.add_infinite(cell, -1.0, finite_width(i + 1));
            } else if cell.upper.get().is_infinite() {
                self.add_infinite(cell, 1.0, finite_width(i.wrapping_sub(1)));
            } else {
                self.add_plain(cell, 0);
            }
        }
    }

    /// Adds a panel, with an estimate from each function's latest values.
    fn push(
        &mut self,
        cell: Cell,
        shape: Shape,
        halvings: u32,
        estimate: impl Fn(&[f64; NODES]) -> Estimate,
    ) {
        self.panels.push(Panel { cell, shape, halvings, stretch: self.stretch, index: self.estimates.len() });
        self.estimates.extend(self.values.iter().map(estimate));
    }

    fn add_plain(&mut self, cell: Cell, halvings: u32) {
        let mut nodes = match cell.pivot() {
            Some(pivot) => {
                let ray = Ray::across(cell, pivot);
                let t = ABSCISSAE.map(|t| ray.reach * (t + 1.0) / 2.0);
                ray.nodes(t, (ray.reach.abs() / 2.0).ln(), self.stretch)
            }
            None => {
                let half = cell.width() / 2.0;
                let x = ABSCISSAE.map(|t| cell.lower + half * (t + 1.0));
                Nodes { x, ln_step: [half.ln(); NODES], stretch: self.stretch, ends: None }
            }
        };
        nodes.ends = Some((cell.lower, cell.upper));
        (self.integrand)(&nodes, &mut self.values);
        self.push(cell, Shape::Plain, halvings, Estimate::by_rule);
    }

    /// A cell that runs to infinity on this `side`, −1 or 1. `inner_width` is that of the cell beside it.
    fn add_infinite(&mut self, cell: Cell, side: f64, inner_width: Option<f64>) {
        let end = if side > 0.0 { cell.lower } else { cell.upper };
        let step = side * tail_scale(end, inner_width);
        // A ray cannot start at its own origin. From a break, one plain step comes first.
        let is_break = end == cell.behind || end == cell.ahead;
        let origin = if is_break { end } else { end - step };
        let first = origin + step;
        let (near, far) = if side > 0.0 {
            (cell.between(end, first), cell.between(first, cell.upper))
        } else {
            (cell.between(first, end), cell.between(cell.lower, first))
        };
        if first != end && origin == end {
            self.add_plain(near, 0);
        }
        self.add_tail(far, Ray::to_infinity(origin, step));
    }

    /// Evaluates the functions along a ray, and returns where.
    fn probe(&mut self, ray: Ray) -> [f64; NODES] {
        let probes = ray.probes();
        (self.integrand)(&ray.nodes(probes, 0.0, self.stretch), &mut self.values);
        probes
    }

    fn add_tail(&mut self, cell: Cell, ray: Ray) {
        let probes = self.probe(ray);
        self.push(cell, Shape::Tail(ray), 0, |values| Estimate::by_probes(&probes, values));
    }

    /// Turns a tail into panels as far as it matters, and a power law for what lies beyond them.
    fn expand(&mut self, cell: Cell, ray: Ray, totals: &[Estimate]) {
        let probes = self.probe(ray);
        let finite = (0..NODES).take_while(|&i| self.are_finite(i)).count();
        if finite < LEAST_PROBES {
            return self.push(cell, Shape::Final, 0, |_| Estimate::FAILED);
        }
        // The probe after the last that matters, or else the last that has a value.
        let farthest = (0..finite).rfind(|&i| self.matters(i, totals)).map_or(1, |i| i + 1).min(finite - 1);
        let still_matters = self.matters(farthest, totals);
        // Panels are needed only until every function that matters has become a power law.
        let mut candidates = LEAST_PROBES - 1..farthest.saturating_sub(2);
        let settled = candidates.find(|&i| self.are_power_laws(&probes, i, farthest, totals));
        let last = settled.unwrap_or(farthest);
        let (start, end) = if ray.ascends() { (cell.lower, cell.upper) } else { (cell.upper, cell.lower) };
        self.push(cell.spanning(ray.at(probes[last]), end), Shape::Final, 0, |values| match settled {
            Some(_) => settled_rest(&probes[last..=farthest], &values[last..=farthest]),
            None if still_matters => power_law_rest(&probes[..=last], &values[..=last]),
            None => Estimate::default(),
        });
        // The first probes are close together, so one panel takes three of their steps, and each later one two.
        let mut near = start;
        for i in (3..last).step_by(2).chain([last]) {
            let far = ray.at(probes[i]);
            self.add_plain(cell.spanning(near, far), 0);
            near = far;
        }
    }

    fn are_finite(&self, probe: usize) -> bool {
        self.values.iter().all(|values| values[probe].is_finite())
    }

    fn matters(&self, probe: usize, totals: &[Estimate]) -> bool {
        self.values.iter().zip(totals).any(|(values, total)| values[probe].abs() > IMMATERIAL * total.size)
    }

    fn are_power_laws(&self, probes: &[f64], first: usize, last: usize, totals: &[Estimate]) -> bool {
        let mut functions = self.values.iter().zip(totals);
        functions
            .all(|(values, total)| is_power_law(&probes[first..=last], &values[first..=last], total.size))
    }

    fn split(&mut self, panel: Panel, totals: &[Estimate]) {
        let cell = panel.cell;
        let centre = cell.centre();
        let halvings = panel.halvings + 1;
        if !(cell.lower < centre && centre < cell.upper) || halvings > MOST_HALVINGS {
            return self.panels.push(Panel { shape: Shape::Final, ..panel });
        }
        let first_half = self.panels.len();
        let break_below = (cell.lower == cell.behind).then_some(cell.lower);
        let break_above = (cell.upper == cell.ahead).then_some(cell.upper);
        self.add_half(cell.between(cell.lower, centre), centre, break_below, halvings);
        self.add_half(cell.between(centre, cell.upper), centre, break_above, halvings);
        if self.is_noise(&panel, &self.panels[first_half..], totals) {
            for half in &mut self.panels[first_half..] {
                half.shape = Shape::Final;
            }
        }
    }

    /// Adds the half of a panel that runs from its `centre` to an end, which may be a break.
    fn add_half(&mut self, half: Cell, centre: Position, at_break: Option<Position>, halvings: u32) {
        // Error that survives halving beside a break is a singularity there.
        let singularity = at_break.filter(|_| halvings >= 2 && half.pivot().is_none());
        match singularity.and_then(|end| Ray::to_break(centre, end)) {
            Some(ray) => self.add_tail(half, ray),
            None => self.add_plain(half, halvings),
        }
    }

    /// Whether halving again would be in vain: for every function, the error is spent or is the integrand's noise.
    fn is_noise(&self, whole: &Panel, halves: &[Panel], totals: &[Estimate]) -> bool {
        /// A thousand panels with this share of the integral as their error would still meet the tolerance.
        const SPENT: f64 = 1e-3 * TOLERANCE;
        /// Halving leaves half the error of a jump, and less of anything smoother. Only noise keeps this share.
        const STALLED: f64 = 0.7;
        /// A tenth of the loose tolerance. A larger error is a shape that the panels have yet to resolve.
        const MOST_NOISE: f64 = 1e-9;
        if !halves.iter().all(|half| matches!(half.shape, Shape::Plain)) {
            return false;
        }
        totals.iter().enumerate().all(|(k, total)| {
            let before = self.estimates[whole.index + k];
            let error: f64 = halves.iter().map(|half| self.estimates[half.index + k].error).sum();
            let has_stalled = error >= STALLED * before.error && error <= MOST_NOISE * before.size;
            error <= SPENT * total.size || has_stalled
        })
    }
}

/// The length over which a tail that starts at `end` is expected to change: that of the cell before it, if any.
fn tail_scale(end: Position, inner_width: Option<f64>) -> f64 {
    /// A few doubles, so that a step from the end is a different number.
    const LEAST_SHARE: f64 = 1e-15;
    /// Just above where doubles underflow.
    const LEAST: f64 = 1e-300;
    if inner_width.is_none() && end == Position::ZERO {
        return 1.0;
    }
    let size = end.get().abs();
    inner_width.unwrap_or(size).max(LEAST_SHARE * size).max(LEAST)
}
