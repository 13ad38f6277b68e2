//! Landmarks around the peaks of an unnormalised density.

use super::survey::LN_NEGLIGIBLE;
use crate::compose::walk::walk_down;
use crate::doubles::{HUGE, TINY};
use crate::numeric::{Mesh, landmarks};
use crate::{Landscape, Position, Result, Tangent};

/// How far below the top, in logs, a peak can be and still get landmarks. Its mass is only a rough bound as yet.
const RELEVANT: f64 = 100.0;
/// The probes with mass are thinned to about as many as two peaks have landmarks.
const PROBES_KEPT: usize = 48;

/// What a scan of the density finds.
pub(super) struct Peaks {
    pub landmarks: Vec<f64>,
    pub poles: Vec<Position>,
}

impl Peaks {
    /// Those that matter, of the peaks that show on `mesh`.
    pub fn find(mesh: &Mesh, tangent: &dyn Fn(Position) -> Tangent) -> Result<Self> {
        let ln_density = |x: f64| tangent(x.into()).ln_density;
        let landscape = Landscape::scan(mesh, tangent)?;
        let profile = Profile(landscape.heights().map(|(x, height)| Knot { x, height }).collect());
        let top = profile.ln_heaviest_cell();
        let (lower, upper) = mesh.range();
        let mut sets = Vec::new();
        let mut poles = Vec::new();
        for peak in landscape.modes().all {
            if profile.reaches(peak, top - RELEVANT) {
                poles.extend(pole_beside(peak, &ln_density));
                let mut around = walk_down(&ln_density, peak, lower.get(), false);
                around.extend(walk_down(&ln_density, peak, upper.get(), false));
                sets.push(around);
            }
        }
        // The probes themselves cover what has no peak: flat stretches, poles and heavy tails.
        sets.push(profile.some_heavier_than(top + LN_NEGLIGIBLE));
        Ok(Self { landmarks: landmarks::pool(sets), poles })
    }
}

/// The double at or beside a peak where the density is infinite.
fn pole_beside(peak: f64, ln_density: &dyn Fn(f64) -> f64) -> Option<Position> {
    let rounded = if peak.abs() < TINY { 0.0 } else { peak };
    let candidates = [peak, peak.next_down(), peak.next_up(), rounded];
    candidates.into_iter().find(|&x| ln_density(x) == f64::INFINITY).map(Position::from)
}

struct Knot {
    x: f64,
    /// The log density.
    height: f64,
}

/// Ascending knots, between which the density is monotone. They bound its mass, by which peaks are compared.
struct Profile(Vec<Knot>);

impl Profile {
    fn ln_width(&self, from: usize, to: usize) -> f64 {
        (self.0[to.min(self.0.len() - 1)].x - self.0[from].x).min(HUGE).ln()
    }

    /// The log of the mass that the cells on both sides of a knot would have at its height.
    fn ln_mass_around(&self, i: usize) -> f64 {
        self.0[i].height + self.ln_width(i.saturating_sub(1), i + 1)
    }

    /// The log of the greatest mass that some cell is sure to have.
    fn ln_heaviest_cell(&self) -> f64 {
        let at_least = |i: usize| self.0[i - 1].height.min(self.0[i].height) + self.ln_width(i - 1, i);
        (1..self.0.len()).map(at_least).filter(|mass| mass.is_finite()).fold(f64::NEG_INFINITY, f64::max)
    }

    /// Whether a peak reaches `level`, in the log of either its mass or its density.
    fn reaches(&self, peak: f64, level: f64) -> bool {
        let i = self.0.partition_point(|knot| knot.x < peak).min(self.0.len() - 1);
        self.ln_mass_around(i) >= level || self.0[i].height >= level
    }

    /// An even selection of the knots with at least this much mass around them.
    fn some_heavier_than(&self, ln_mass: f64) -> Vec<f64> {
        let heavy = (0..self.0.len()).filter(|&i| self.ln_mass_around(i) >= ln_mass);
        let stride = (heavy.clone().count() / PROBES_KEPT).max(1);
        heavy.step_by(stride).map(|i| self.0[i].x).collect()
    }
}
