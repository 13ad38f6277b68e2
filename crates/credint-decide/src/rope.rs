//! A region of practical equivalence.

use credint_core::{Interval, Position, Region, Result, Univariate};

/// Where an HPD region lies relative to a range of values that would make no practical difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    /// Wholly within the range.
    Inside,
    /// No piece touches the range.
    Outside,
    /// Partly in and partly out.
    Undecided,
}

/// How a posterior stands to such a range.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rope {
    /// The share of the whole posterior in the range, ends included.
    pub probability: f64,
    /// Where the HPD region lies.
    pub verdict: Verdict,
}

/// Compares a posterior and its `hpd` region with `range`.
pub fn rope(posterior: &dyn Univariate, hpd: &Region, range: Interval) -> Result<Rope> {
    Ok(Rope {
        probability: posterior
            .probability(Position::from(range.lower()).just_below(), range.upper().into())?,
        verdict: Verdict::of(hpd, &[range]),
    })
}

impl Verdict {
    /// Where a region lies relative to a range that comes in these parts.
    pub(crate) fn of(hpd: &Region, ranges: &[Interval]) -> Self {
        let mut pieces = hpd.pieces().iter().map(|piece| piece.interval);
        let is_inside = |piece: Interval| {
            ranges.iter().any(|range| range.contains(piece.lower()) && range.contains(piece.upper()))
        };
        let is_apart = |piece: Interval| {
            ranges.iter().all(|range| piece.upper() < range.lower() || piece.lower() > range.upper())
        };
        if pieces.clone().all(is_inside) {
            Self::Inside
        } else if pieces.all(is_apart) {
            Self::Outside
        } else {
            Self::Undecided
        }
    }
}
