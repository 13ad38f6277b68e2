//! Intervals, and regions made of them.

use std::fmt;

use smallvec::SmallVec;

use crate::formula::ALL_DIGITS;
use crate::{Brief, Error, Result, check};

/// A closed interval. For a count it is a run of integers.
///
/// ```
/// # use credint_core::Interval;
/// let interval = Interval::new(0.25, 2.0)?;
/// assert!(interval.contains(2.0));
/// assert_eq!(interval.to_string(), "[0.25, 2]");
/// assert_eq!(format!("{interval:.3}"), "[0.250, 2.000]");
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    lower: f64,
    upper: f64,
}

impl Interval {
    /// The interval from `lower` to `upper`, either of which may be infinite.
    ///
    /// # Errors
    /// Unless `lower <= upper`.
    pub fn new(lower: f64, upper: f64) -> Result<Self> {
        check::that(lower <= upper, "the upper end", upper, "at least the lower end")?;
        Ok(Self { lower, upper })
    }

    /// The interval between two solved ends, which rounding may have left in either order.
    pub(crate) fn between(a: f64, b: f64) -> Self {
        // Adding zero turns −0 into 0.
        if a <= b { Self { lower: a + 0.0, upper: b + 0.0 } } else { Self { lower: b + 0.0, upper: a + 0.0 } }
    }

    /// The lower end.
    pub fn lower(self) -> f64 {
        self.lower
    }

    /// The upper end.
    pub fn upper(self) -> f64 {
        self.upper
    }

    /// The distance between the ends.
    pub fn width(self) -> f64 {
        self.upper - self.lower
    }

    /// Whether `x` is inside, ends included.
    pub fn contains(self, x: f64) -> bool {
        self.lower <= x && x <= self.upper
    }
}

impl fmt::Display for Interval {
    /// `[lower, upper]`, to the format's number of decimals or else in full.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match f.precision() {
            Some(decimals) => write!(f, "[{:.decimals$}, {:.decimals$}]", self.lower, self.upper),
            None => write!(f, "[{:.ALL_DIGITS$}, {:.ALL_DIGITS$}]", Brief(self.lower), Brief(self.upper)),
        }
    }
}

/// One piece of a [`Region`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Piece {
    /// Where it lies.
    pub interval: Interval,
    /// The probability that it holds.
    pub mass: f64,
}

/// A highest-density region: one or more pieces, in ascending order.
///
/// ```
/// # use credint_core::{Beta, Mass, Univariate};
/// let region = Beta::new(0.5, 0.5)?.hpd(Mass::new(0.5)?)?;
/// assert_eq!(format!("{region:.3}"), "[0.000, 0.146] ∪ [0.854, 1.000]");
/// assert!(region.span().contains(0.5) && !region.contains(0.5));
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
pub struct Region {
    pieces: SmallVec<Piece, 1>,
    mass: f64,
    unique: bool,
}

impl Region {
    /// A region of one piece that holds `mass`.
    pub fn single(interval: Interval, mass: f64) -> Self {
        Self { pieces: [Piece { interval, mass }].into(), mass, unique: true }
    }

    /// From pieces in any order. A lone piece is given the whole mass, and to have none is a solver's failure.
    pub(crate) fn new(pieces: impl IntoIterator<Item = Piece>, mass: f64, unique: bool) -> Result<Self> {
        let mut pieces: SmallVec<Piece, 1> = pieces.into_iter().collect();
        pieces.sort_by(|a, b| a.interval.lower.total_cmp(&b.interval.lower));
        match pieces.as_mut_slice() {
            [] => return Err(Error::Accuracy("the highest-density region")),
            [only] => only.mass = mass,
            _ => {}
        }
        Ok(Self { pieces, mass, unique })
    }

    /// The region's image under a monotone function that leaves the order of densities alone.
    pub(crate) fn map(&self, f: impl Fn(f64) -> f64) -> Result<Self> {
        let pieces = self.pieces.iter().map(|piece| Piece {
            interval: Interval::between(f(piece.interval.lower), f(piece.interval.upper)),
            mass: piece.mass,
        });
        Self::new(pieces, self.mass, self.unique)
    }

    /// The pieces: at least one.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The probability that the region really holds. For counts and draws it can exceed the mass asked for.
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// False where the density is flat at the threshold, so that other regions are just as short.
    pub fn is_unique(&self) -> bool {
        self.unique
    }

    /// The interval from the start of the first piece to the end of the last.
    pub fn span(&self) -> Interval {
        Interval::between(self.pieces[0].interval.lower, self.pieces[self.pieces.len() - 1].interval.upper)
    }

    /// The summed width of the pieces.
    pub fn width(&self) -> f64 {
        self.pieces.iter().map(|piece| piece.interval.width()).sum()
    }

    /// Whether any piece holds `x`.
    pub fn contains(&self, x: f64) -> bool {
        self.pieces.iter().any(|piece| piece.interval.contains(x))
    }
}

impl fmt::Display for Region {
    /// Its pieces, each written as an [`Interval`] is, joined by `∪`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (i, piece) in self.pieces.iter().enumerate() {
            f.write_str(if i == 0 { "" } else { " ∪ " })?;
            piece.interval.fmt(f)?;
        }
        Ok(())
    }
}
