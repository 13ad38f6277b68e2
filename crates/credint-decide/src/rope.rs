//! A region of practical equivalence.

use credint_core::{Interval, Point, Region, Result, Univariate};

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
    let is_apart = |piece: Interval| piece.upper() < range.lower() || piece.lower() > range.upper();
    let verdict = if range.contains(hpd.span().lower()) && range.contains(hpd.span().upper()) {
        Verdict::Inside
    } else if hpd.pieces().iter().all(|piece| is_apart(piece.interval)) {
        Verdict::Outside
    } else {
        Verdict::Undecided
    };
    Ok(Rope {
        probability: posterior.probability(Point::from(range.lower()).just_below(), range.upper().into())?,
        verdict,
    })
}
