//! Drawing from a density whose quantiles are dear, by rejection under steps that bound it.

use rand::RngExt;

use super::knot::Knot;
use crate::numeric::Cell;
use crate::simulate::Rng;
use crate::{Error, Position, Result, Univariate};

/// A step is halved while more mass than this lies between its bounds. Only a draw that falls there needs the density.
const MOST_GAP: f64 = 1e-4;
/// Nearly every try succeeds, so this many failures in a row mean that the density is not what its scan found.
const MOST_TRIES: usize = 1000;

#[derive(Debug, Clone)]
pub(super) struct Staircase {
    steps: Vec<Step>,
    /// The area under the steps, up to and including each.
    areas: Vec<f64>,
}

#[derive(Debug, Clone, Copy)]
struct Step {
    start: Position,
    width: f64,
    /// The log of the greatest density on it.
    ln_top: f64,
    /// The least density on it, as a share of the greatest.
    floor: f64,
}

impl Staircase {
    /// The density must be monotone from each knot to the next.
    pub fn over(distribution: &dyn Univariate, knots: &[Knot]) -> Self {
        let mut this = Self { steps: Vec::new(), areas: Vec::new() };
        for pair in knots.windows(2).filter(|pair| pair[0].position() < pair[1].position()) {
            let (left, right) = (&pair[0], &pair[1]);
            this.cover(distribution, right.cell.between(left.x, right.x), left.height, right.height);
        }
        // What lies between a break and its knot is too near the break for a double to tell them apart.
        for knot in knots.iter().filter(|knot| knot.limit_of.is_some()) {
            let [at_break, at_knot] = [knot.position(), knot.x].map(|x| distribution.tails(x));
            let mass = at_break.until(at_knot).max(at_knot.until(at_break));
            this.add(Step { start: knot.position(), width: 0.0, ln_top: 0.0, floor: 1.0 }, mass);
        }
        this
    }

    /// Adds steps over a cell, given the heights at its `first` and `last` point.
    fn cover(&mut self, distribution: &dyn Univariate, cell: Cell, first: f64, last: f64) {
        let ln_top = first.max(last);
        let width = cell.width();
        let floor = (first.min(last) - ln_top).exp();
        let area = (ln_top + width.ln()).exp();
        let centre = cell.centre();
        if area * (1.0 - floor) > MOST_GAP && cell.lower < centre && centre < cell.upper {
            let height = distribution.ln_density_at(centre);
            self.cover(distribution, cell.between(cell.lower, centre), first, height);
            self.cover(distribution, cell.between(centre, cell.upper), height, last);
        } else {
            self.add(Step { start: cell.lower, width, ln_top, floor }, area);
        }
    }

    fn add(&mut self, step: Step, area: f64) {
        if area > 0.0 && area.is_finite() {
            self.steps.push(step);
            self.areas.push(self.total() + area);
        }
    }

    fn total(&self) -> f64 {
        self.areas.last().copied().unwrap_or(0.0)
    }

    pub fn draw(&self, distribution: &dyn Univariate, generator: &mut dyn Rng) -> Result<f64> {
        for _ in 0..MOST_TRIES {
            let [pick, across, up]: [f64; 3] = generator.random();
            let index = self.areas.partition_point(|&area| area <= pick * self.total());
            let Some(step) = self.steps.get(index) else { continue };
            let x = step.start + across * step.width;
            if up < step.floor || up.ln() < distribution.ln_density_at(x) - step.ln_top {
                return Ok(x.get());
            }
        }
        Err(Error::Accuracy("a random value"))
    }
}
