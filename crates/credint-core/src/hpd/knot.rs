//! One point of a landscape.

use crate::Position;
use crate::numeric::Cell;

#[derive(Debug, Clone, Copy)]
pub(super) struct Knot {
    pub x: Position,
    pub height: f64,
    pub slope: f64,
    /// The break of which this knot is a one-sided limit.
    pub limit_of: Option<Position>,
    /// The cell that the knot was found in, which knows the breaks on each side.
    pub cell: Cell,
}

impl Knot {
    /// The position to report: a limit stands for its break.
    pub fn position(&self) -> Position {
        self.limit_of.unwrap_or(self.x)
    }

    /// Whether it is a smooth peak or valley.
    pub fn is_turn(&self) -> bool {
        self.slope == 0.0 && self.limit_of.is_none()
    }

    /// Whether the log density still climbs like a power law as it reaches its break.
    pub fn is_pole(&self) -> bool {
        /// Where a density has died away to below this, its slope is noise.
        const LEAST_HEIGHT: f64 = -1e4;
        /// A smaller power of the distance than this is rounding, and the density is level.
        const LEAST_POWER: f64 = 1e-9;
        let Some(end) = self.limit_of else { return false };
        let climbs = self.height > LEAST_HEIGHT && self.slope * end.minus(self.x) > LEAST_POWER;
        self.height == f64::INFINITY || climbs
    }

    /// For a pole, roughly the log of the mass where its power law is above `level`.
    pub fn ln_mass_above(&self, level: f64) -> f64 {
        let distance = self.x.minus(self.position());
        let power = self.slope * distance;
        level + distance.abs().ln() + (level - self.height) / power
    }
}

/// The rounding in a log density of about this size.
pub(super) fn rounding(height: f64) -> f64 {
    16.0 * f64::EPSILON * (1.0 + height.abs())
}

/// Whether two log densities are the same but for rounding.
pub(super) fn is_level(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= rounding(a.abs().min(b.abs()))
}

/// The noise in a log density that comes from an inverse or a table.
pub(super) const COMPUTED_NOISE: f64 = 1e-10;
/// Log densities or probabilities closer than this, relative to 1 plus their size, are tied.
pub(super) const TIE: f64 = 1e-13;
