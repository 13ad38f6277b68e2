//! One smooth and monotone stretch of a function, and its inverse.

use std::ops::RangeInclusive;

use crate::doubles::{FEW_ROUNDINGS, ROOT_OF_HUGE, ROOT_OF_TINY};
use crate::numeric::{Cell, Rising};
use crate::structure::Function;
use crate::{Jet, Position, Result};

/// Over a ratio of distances from its limit in this range, a power law is nearly straight without logs.
const NEARLY_STRAIGHT: RangeInclusive<f64> = 0.25..=4.0;

/// An argument of a function, and the value there.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Sample {
    pub x: Position,
    pub y: Position,
}

impl Sample {
    pub fn of(f: Function<'_>, x: Position) -> Self {
        Self { x, y: f(x.into()).position() }
    }

    fn is_defined(&self) -> bool {
        !self.y.get().is_nan()
    }
}

/// A stretch on which the function is smooth and monotone, or undefined.
#[derive(Debug, Clone)]
pub(crate) struct Branch {
    pub lower: Position,
    pub upper: Position,
    /// Ascending, from just inside one end to just inside the other.
    pub table: Vec<Sample>,
}

impl Branch {
    pub fn is_defined(&self) -> bool {
        self.table.iter().all(Sample::is_defined)
    }

    /// Just inside the lower end.
    pub fn first(&self) -> Sample {
        self.table[0]
    }

    /// Just inside the upper end.
    pub fn last(&self) -> Sample {
        self.table[self.table.len() - 1]
    }

    pub fn is_rising(&self) -> bool {
        self.first().y <= self.last().y
    }

    /// Drops the far samples that overflow has lost, where the rest are fine.
    pub(super) fn drop_overflows(&mut self) {
        if self.table.iter().filter(|sample| sample.is_defined()).count() >= 2 {
            self.table.retain(Sample::is_defined);
        }
    }

    /// The argument at which `f` takes the value `y`, or the nearer end if it never does.
    pub fn invert(&self, f: Function<'_>, y: Position) -> Result<Position> {
        let is_rising = self.is_rising();
        let next = self.table.partition_point(|sample| if is_rising { sample.y < y } else { sample.y > y });
        if next == 0 {
            return Ok(self.lower);
        }
        match self.table.get(next) {
            None => Ok(self.upper),
            Some(end) if end.y == y => Ok(end.x),
            Some(&end) => self.solve_between(f, y, self.table[next - 1], end),
        }
    }

    fn solve_between(&self, f: Function<'_>, y: Position, start: Sample, end: Sample) -> Result<Position> {
        // Measured in logs from the value that it tends to, a power law is a straight line.
        let limit = self.limit_nearest(y);
        let distance = y.minus(limit);
        let (from, to) = (start.y.minus(limit), end.y.minus(limit));
        let in_logs = !NEARLY_STRAIGHT.contains(&(to / from)) && to * from.signum() >= 0.0;

        let share = y.minus(start.y) / end.y.minus(start.y);
        let guess = if share > 0.0 && share < 1.0 && !in_logs { share } else { 0.5 };
        let tolerance =
            if in_logs { FEW_ROUNDINGS } else { 2.0 * f64::EPSILON * distance.abs().min(y.get().abs()) };
        let sign = if self.is_rising() { 1.0 } else { -1.0 };
        let cell = Cell { lower: start.x, upper: end.x, behind: self.lower, ahead: self.upper };
        let x = cell.solve("the inverse of the transform", guess, tolerance, |x| {
            let step = self.step_at(x);
            let here = f(Jet::variable(x, step));
            let miss =
                if in_logs && distance != 0.0 { miss_in_logs(here, y, limit) } else { plain_miss(here, y) };
            Ok(Rising { value: sign * miss.value, slope: miss.slope / step })
        })?;
        // A wide cell has no use for digits beyond a double, and they would crowd out the 1 in x + 1.
        let is_wide = cell.origin() == Position::ZERO && cell.width() > x.get().abs() / 2.0;
        Ok(if is_wide { x.get().into() } else { x })
    }

    /// The end value that is nearer to `y`. One that is all but zero, or all but infinite, is a power law from zero.
    fn limit_nearest(&self, y: Position) -> f64 {
        let limit_at = |end: Sample| if end.y.get().abs() < ROOT_OF_TINY { 0.0 } else { end.y.get() };
        let by_distance = |a: &f64, b: &f64| y.minus(*a).abs().total_cmp(&y.minus(*b).abs());
        let nearest = std::cmp::min_by(limit_at(self.first()), limit_at(self.last()), by_distance);
        if nearest.abs() < ROOT_OF_HUGE { nearest } else { 0.0 }
    }

    /// A step for derivatives at `x` that keeps them within the range of doubles.
    pub fn step_at(&self, x: Position) -> f64 {
        let room = x.minus(self.lower).abs().min(x.minus(self.upper).abs());
        room.min(x.get().abs().max(1.0)).max(f64::MIN_POSITIVE)
    }
}

/// How far a value is above `y`, and the size of that miss's slope.
fn plain_miss(here: Jet, y: Position) -> Rising {
    Rising { value: here.position().minus(y), slope: here.slope().abs() }
}

/// The same in the log of the distance from `limit`.
fn miss_in_logs(here: Jet, y: Position, limit: f64) -> Rising {
    let wanted = y.minus(limit);
    let reached = here.position().minus(limit);
    let excess = here.position().minus(y) / wanted;
    let ln_ratio = if excess.abs() < 0.5 { excess.ln_1p() } else { (reached / wanted).max(0.0).ln() };
    Rising { value: wanted.signum() * ln_ratio, slope: (here.slope() / reached).abs() }
}
