//! An unnormalised density, and its integral panel by panel.

use std::sync::Arc;

use crate::doubles::FARTHEST;
use crate::numeric::{Cell, Mesh, landmarks};
use crate::{Error, Position, Result, Support, Tails, Tangent};

/// A panel with less than this share of the mass adds nothing to the total, and needs no landmarks.
const LEAST_SHARE: f64 = 1e-18;
/// The log of [`FARTHEST`], rounded down. Out there, a density times this factor is its mass for each e-fold of x.
const LN_FARTHEST: f64 = 667.0;

pub(super) type Shared<T> = Arc<dyn Fn(Position) -> T + Send + Sync>;

/// The log of a density, up to a constant.
#[derive(Clone)]
pub(super) struct Unnormalised {
    pub tangent: Shared<Tangent>,
    /// The same without the slope, where that is cheaper.
    pub height: Option<Shared<f64>>,
    /// The breaks, and no marks.
    pub frame: Mesh,
}

/// What integrating a density finds.
pub(super) struct Integral {
    pub ln_total: f64,
    /// The edges of the panels that resolve the density.
    pub edges: Vec<Position>,
    /// At each edge.
    pub tails: Vec<Tails>,
    /// Marks for what the quadrature had to refine, which a scan must see too.
    pub refined: Vec<f64>,
}

fn improper(why: &str) -> Error {
    Error::Improper(format!("the density cannot be normalised: {why}"))
}

impl Unnormalised {
    #[inline]
    pub fn support(&self) -> Support {
        let (lower, upper) = self.frame.range();
        Support::continuous(lower.get(), upper.get())
    }

    #[inline]
    pub fn tangent_at(&self, x: Position) -> Tangent {
        if self.support().holds(x) { (self.tangent)(x).or_outside() } else { Tangent::OUTSIDE }
    }

    #[inline]
    pub fn height_at(&self, x: Position) -> f64 {
        match &self.height {
            // `max` turns a NaN into no density.
            Some(height) => height(x).max(f64::NEG_INFINITY),
            None => self.tangent_at(x).ln_density,
        }
    }

    /// The integral, starting from a few of the landmarks and all of the `surveyed` marks.
    pub fn integrate(&self, marks: &[f64], surveyed: &[f64]) -> Result<Integral> {
        let (lower, upper) = self.frame.range();
        // Masses are in units of the heaviest cell, so that they neither overflow nor underflow.
        let ln_unit = self.ln_heaviest_cell(marks)?;
        let integrand = |x: Position, ln_step: f64| (self.height_at(x) - ln_unit + ln_step).exp();
        let starts = [&landmarks::sparse(marks), surveyed].concat();
        let mesh = Mesh::new(lower.get(), upper.get(), self.frame.breaks.iter().copied(), starts).graded();
        let infinite = || improper("its integral is infinite");
        let mut panels = match mesh.integrate_by_panel(lower, upper, integrand) {
            Err(_) if self.grows_outward(ln_unit) => return Err(infinite()),
            panels => panels?,
        };
        let total: f64 = panels.iter().map(|(_, mass)| mass).sum();
        if !(total.is_finite() && total > 0.0) {
            return Err(infinite());
        }
        panels.sort_by(|(a, _), (b, _)| a.lower.total_cmp(&b.lower));
        let edges = panels.iter().map(|(cell, _)| cell.lower).chain([upper]).collect();
        let masses: Vec<f64> = panels.iter().map(|&(_, mass)| mass).collect();
        panels.retain(|(cell, mass)| *mass > LEAST_SHARE * total && cell.width().is_finite());
        let refined = if surveyed.is_empty() {
            marks_of(&panels, |cell| [cell.lower, cell.centre()])
        } else {
            // A survey leaves far more cells than the density needs, and every later integral would pay for them.
            marks_of(&self.frame.coarsened(panels, integrand), Cell::quarters)
        };
        Ok(Integral { ln_total: ln_unit + total.ln(), edges, tails: Tails::between_masses(&masses), refined })
    }

    /// The log of the greatest mass between two neighbouring marks, going by the lower of their densities.
    fn ln_heaviest_cell(&self, marks: &[f64]) -> Result<f64> {
        let ln_mass = |ends: &[f64]| {
            self.height_at(ends[0].into()).min(self.height_at(ends[1].into())) + (ends[1] - ends[0]).ln()
        };
        marks.windows(2).map(ln_mass).filter(|mass| mass.is_finite()).reduce(f64::max).ok_or_else(|| {
            improper(
                "it is zero or infinite wherever the search looked; give a point where it has mass as a hint",
            )
        })
    }

    /// Whether an endless tail holds clearly more mass at its far end than the heaviest cell does.
    fn grows_outward(&self, ln_heaviest: f64) -> bool {
        let Support { lower, upper, .. } = self.support();
        let is_heavier =
            |end: f64| self.height_at(FARTHEST.copysign(end).into()) + LN_FARTHEST > ln_heaviest + 1.0;
        [lower, upper].into_iter().filter(|end| end.is_infinite()).any(is_heavier)
    }
}

fn marks_of<const N: usize>(panels: &[(Cell, f64)], points: impl Fn(&Cell) -> [Position; N]) -> Vec<f64> {
    panels.iter().flat_map(|(cell, _)| points(cell)).map(Position::get).collect()
}
