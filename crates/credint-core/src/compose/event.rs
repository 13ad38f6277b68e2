//! The probability of an event about one posterior.

use super::branches::{self, Function};
use crate::moments::NEGLIGIBLE;
use crate::{Error, Jet, Kind, Position, Result, Univariate};

/// A count is cut at each whole number this near a change, since rounding may put the change on either side of one.
const AROUND_A_CHANGE: [f64; 4] = [-2.0, -1.0, 0.0, 1.0];

/// The probability that `holds` is true, where it can only change as one of the `margins` changes sign.
///
/// For the event x² > 2 the margin is x² − 2. `holds` returns None where the event is undefined, and decides the ties
/// of a count.
///
/// ```
/// # use credint_core::{Uniform, probability_where};
/// let p = probability_where(&Uniform::new(-4.0, 4.0)?, &[&|x| x * x - 4.0], &|x| Some(x.get().abs() > 2.0))?;
/// assert!((p - 0.5).abs() < 1e-15);
/// # Ok::<(), credint_core::Error>(())
/// ```
///
/// # Errors
/// [`Error::Undefined`] if the event is undefined on a real share of the mass, and [`Error::NeedsDraws`] if a margin
/// turns too often.
pub fn probability_where(
    distribution: &(impl Univariate + ?Sized),
    margins: &[&dyn Fn(Jet) -> Jet],
    holds: &dyn Fn(Position) -> Option<bool>,
) -> Result<f64> {
    let kind = distribution.support().kind;
    let mut probability = 0.0;
    let mut undefined = 0.0;
    if kind == Kind::Empirical {
        probability = distribution.expect(&|x| f64::from(holds(x) == Some(true)), &[])?;
        undefined = distribution.expect(&|x| f64::from(holds(x).is_none()), &[])?;
    } else {
        let cuts = cuts(&distribution, margins)?;
        let marks = distribution.landmarks();
        let typical = marks.get(marks.len() / 2).copied().unwrap_or(0.0);
        for pair in cuts.windows(2) {
            let (lower, upper) = (pair[0], pair[1]);
            match holds(point_between(lower, upper, kind, typical)) {
                Some(true) => probability += distribution.probability(lower, upper)?,
                Some(false) => {}
                None => undefined += distribution.probability(lower, upper)?,
            }
        }
    }
    if undefined > NEGLIGIBLE {
        return Err(Error::undefined_on("the event", undefined));
    }
    Ok(probability.min(1.0))
}

/// Ascending points, from one end of the support to the other, between which no margin changes sign.
fn cuts(distribution: &dyn Univariate, margins: &[Function<'_>]) -> Result<Vec<Position>> {
    let support = distribution.support();
    let mut cuts: Vec<Position> = vec![support.lower.into(), support.upper.into()];
    for margin in margins {
        for branch in branches::split(distribution, margin)? {
            cuts.extend([branch.lower, branch.upper]);
            if branch.is_defined() {
                cuts.push(branch.invert(margin, Position::ZERO)?);
            }
        }
    }
    if support.kind == Kind::Integer {
        cuts = cuts.into_iter().flat_map(counts_around).collect();
    }
    cuts.sort_by(Position::total_cmp);
    cuts.dedup();
    Ok(cuts)
}

fn counts_around(change: Position) -> [Position; AROUND_A_CHANGE.len()] {
    AROUND_A_CHANGE.map(|step| (change.floor() + step).into())
}

/// A value that stands for all those above `lower` and up to `upper`. On the whole line it is the `typical` one.
fn point_between(lower: Position, upper: Position, kind: Kind, typical: f64) -> Position {
    match (lower.get().is_finite(), upper.get().is_finite()) {
        (_, true) if kind == Kind::Integer => upper,
        (true, true) => lower + upper.minus(lower) / 2.0,
        (true, false) => lower + lower.get().abs().max(1.0),
        (false, true) => upper - upper.get().abs().max(1.0),
        (false, false) => typical.into(),
    }
}
