//! A density that is dear to compute, replaced by Chebyshev pieces and power laws.

mod fit;
mod piece;
mod power_law;
#[cfg(test)]
mod tests;

use fit::FAILURE;
use piece::{Piece, Shape};

use super::landmarks;
use super::mesh::Mesh;
use crate::family::density_from_tangent;
use crate::univariate::{cached_landscape, quantiles_from_landmarks};
use crate::{Position, Result, Support, Tails, Tangent, Univariate, hpd};

/// How closely the pieces must integrate to 1.
const TOTAL_TOLERANCE: f64 = 1e-9;

/// A normalised density that is computed once at a few hundred points, and interpolated to about 1e-11.
///
/// It covers all but 1e-45 of the mass. Beyond that it is a power law where it has become one, and otherwise zero.
#[derive(Debug, Clone)]
pub struct Table {
    /// Ascending, and without a gap from one end of the support to the other.
    pieces: Vec<Piece>,
    /// Before each piece, and after the last.
    tails: Vec<Tails>,
    ln_total: f64,
    breaks: Vec<f64>,
    landmarks: Vec<f64>,
    landscape: hpd::Cache,
}

impl Table {
    /// Tabulates a log density, which is NaN where it cannot be computed. The mesh must have marks near every peak.
    ///
    /// # Errors
    ///
    /// [`Accuracy`](crate::Error::Accuracy) unless the result integrates to 1, as it does not if some mass was missed.
    pub fn new(mesh: &Mesh, ln_density: &dyn Fn(Position) -> f64) -> Result<Self> {
        Self::normalised(mesh, fit::pieces(mesh, ln_density)?)
    }

    fn normalised(mesh: &Mesh, pieces: Vec<Piece>) -> Result<Self> {
        let masses: Vec<f64> =
            pieces.iter().map(|piece| piece.mass(piece.cell.lower, piece.cell.upper)).collect();
        let total: f64 = masses.iter().sum();
        if !((total - 1.0).abs() < TOTAL_TOLERANCE) {
            return Err(FAILURE);
        }
        Ok(Self {
            tails: Tails::between_masses(&masses),
            ln_total: total.ln(),
            breaks: mesh.breaks[1..mesh.breaks.len() - 1].iter().map(|x| x.get()).collect(),
            landmarks: landmarks_of(&pieces),
            pieces,
            landscape: hpd::Cache::new(),
        })
    }

    /// Continues the lower and the upper tail as an exponential, where wanted and where it has died away.
    ///
    /// That adds no mass to speak of, but it settles whether a moment of exp(X) exists.
    pub fn with_exponential_tails(mut self, [lower, upper]: [bool; 2]) -> Self {
        let last = self.pieces.len() - 1;
        if lower {
            self.continue_into(0, 1);
        }
        if upper {
            self.continue_into(last, last - 1);
        }
        self
    }

    /// Continues the piece at `inner` into its neighbour at `outer`, if that is empty and the density falls that way.
    fn continue_into(&mut self, outer: usize, inner: usize) {
        let Piece { cell, shape } = &self.pieces[outer];
        let (start, inward) = if outer < inner { (cell.upper, 1.0) } else { (cell.lower, -1.0) };
        let tangent = self.pieces[inner].tangent(start);
        if tangent.slope * inward > 0.0 && matches!(shape, Shape::Empty) {
            self.pieces[outer].shape = Shape::Exponential(start, tangent);
        }
    }

    /// A distribution's own density.
    pub(crate) fn of(distribution: &dyn Univariate) -> Result<Self> {
        let mesh = Mesh::over(distribution, landmarks::essential(distribution)).graded();
        let mut pieces = fit::pieces(&mesh, &|x| distribution.ln_density_at(x))?;
        // Nearer to a pole than doubles reach, only the tails know the mass, since it need not follow a power law.
        for Piece { cell, shape } in &mut pieces {
            if let Shape::PowerLaw(law) = shape
                && law.is_cut_short()
            {
                let mass = distribution.tails(cell.lower).until(distribution.tails(cell.upper));
                if mass > 0.0 {
                    *law = law.holding(mass);
                }
            }
        }
        Self::normalised(&mesh, pieces)
    }

    /// The position of the piece that holds `x`. A break belongs to the piece above it.
    fn index_of(&self, x: Position) -> usize {
        self.pieces.partition_point(|piece| piece.cell.upper <= x).min(self.pieces.len() - 1)
    }
}

/// Four points to a series, so that quadrature, which takes every fourth, has about one panel to each.
fn landmarks_of(pieces: &[Piece]) -> Vec<f64> {
    let series = pieces.iter().filter(|piece| matches!(piece.shape, Shape::Series(_)));
    landmarks::tidy(series.flat_map(|piece| piece.cell.quarters()).map(Position::get).collect())
}

impl Univariate for Table {
    density_from_tangent!();
    quantiles_from_landmarks!();
    cached_landscape!();

    fn support(&self) -> Support {
        Support::continuous(
            self.pieces[0].cell.lower.get(),
            self.pieces[self.pieces.len() - 1].cell.upper.get(),
        )
    }

    fn tangent(&self, x: Position) -> Tangent {
        if self.support().holds(x) {
            self.pieces[self.index_of(x)].tangent(x).scaled(-self.ln_total)
        } else {
            Tangent::OUTSIDE
        }
    }

    fn tails(&self, x: Position) -> Tails {
        let Support { lower, upper, .. } = self.support();
        if x <= lower.into() {
            return Tails::BEFORE;
        } else if x >= upper.into() {
            return Tails::AFTER;
        }
        let index = self.index_of(x);
        let piece = &self.pieces[index];
        let (start, end) = (self.tails[index], self.tails[index + 1]);
        let unit = (-self.ln_total).exp();
        Tails::from_smaller(
            start.below < end.above,
            || start.below + unit * piece.mass(piece.cell.lower, x),
            || end.above + unit * piece.mass(x, piece.cell.upper),
        )
    }

    fn landmarks(&self) -> Vec<f64> {
        self.landmarks.clone()
    }

    fn breaks(&self) -> Vec<f64> {
        self.breaks.clone()
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        self.landscape()?.draw(self, generator)
    }
}
