//! A region of practical equivalence.

use std::fmt;

use credint_core::{Interval, Position, Region, Result, Univariate};

/// Where an HPD region lies relative to a range of values that would make no practical difference.
///
/// It prints as `inside`, `outside` or `undecided`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
pub enum Verdict {
    /// The region is wholly within the range.
    Inside,
    /// No piece of the region touches the range.
    Outside,
    /// The region is partly in the range and partly out.
    Undecided,
}

/// How a posterior stands to a region of practical equivalence (ROPE).
#[derive(Debug, Clone, Copy, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Rope {
    /// The share of the whole posterior in the range, ends included.
    pub probability: f64,
    /// Where the HPD region lies relative to the range.
    pub verdict: Verdict,
}

/// Compares a posterior and its `hpd` region with a `range` of values that would make no practical difference.
///
/// ```
/// # use credint_decide::credint_core::{Interval, Mass, Normal, Univariate};
/// use credint_decide::{Verdict, rope};
///
/// let effect = Normal::new(0.0, 0.04)?;
/// let standing = rope(&effect, &effect.hpd(Mass::new(0.95)?)?, Interval::new(-0.1, 0.1)?)?;
/// assert_eq!(standing.verdict, Verdict::Inside);
/// assert!((standing.probability - 0.9876).abs() < 1e-4);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
///
/// # Errors
/// Fails if the probability of the range cannot be computed.
pub fn rope(posterior: &dyn Univariate, hpd: &Region, range: Interval) -> Result<Rope> {
    let before = Position::from(range.lower()).just_below();
    let probability = posterior.probability(before, range.upper().into())?;
    Ok(Rope { probability, verdict: Verdict::of(hpd, &[range]) })
}

impl Verdict {
    /// Where a region lies relative to a range that comes in these parts.
    pub(crate) fn of(hpd: &Region, ranges: &[Interval]) -> Self {
        if hpd.pieces().iter().all(|piece| is_inside(piece.interval, ranges)) {
            Self::Inside
        } else if hpd.pieces().iter().all(|piece| is_apart(piece.interval, ranges)) {
            Self::Outside
        } else {
            Self::Undecided
        }
    }
}

fn is_inside(piece: Interval, ranges: &[Interval]) -> bool {
    ranges.iter().any(|range| range.contains(piece.lower()) && range.contains(piece.upper()))
}

fn is_apart(piece: Interval, ranges: &[Interval]) -> bool {
    ranges.iter().all(|range| piece.upper() < range.lower() || piece.lower() > range.upper())
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Inside => "inside",
            Self::Outside => "outside",
            Self::Undecided => "undecided",
        })
    }
}
