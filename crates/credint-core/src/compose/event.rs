//! The probability of an event about one posterior.

use super::branches;
use crate::{Brief, Error, Jet, Kind, Position, Result, Univariate};

/// The probability that `holds` is true, where it can only change as one of the `margins` changes sign.
///
/// For the event x² > 2 the margin is x² − 2. `holds` returns None where the event is undefined, and that is an
/// error on a real share of the mass. Ties of a count are decided by `holds` itself.
pub fn probability_where(
    distribution: &(impl Univariate + ?Sized),
    margins: &[&dyn Fn(Jet) -> Jet],
    holds: &dyn Fn(Position) -> Option<bool>,
) -> Result<f64> {
    let support = distribution.support();
    let (mut probability, mut undefined) = (0.0, 0.0);
    if support.kind == Kind::Empirical {
        probability = distribution.expect(&|x| f64::from(u8::from(holds(x) == Some(true))), &[])?;
        undefined = distribution.expect(&|x| f64::from(u8::from(holds(x).is_none())), &[])?;
    } else {
        let mut cuts: Vec<Position> = vec![support.lower.into(), support.upper.into()];
        for margin in margins {
            for branch in branches::split(distribution, margin)? {
                cuts.extend([branch.lower, branch.upper]);
                cuts.extend(branch.is_defined().then(|| branch.invert(margin, Position::ZERO)).transpose()?);
            }
        }
        if support.kind == Kind::Integer {
            cuts = cuts
                .iter()
                .flat_map(|cut| [-2.0, -1.0, 0.0, 1.0].map(|step| (cut.floor() + step).into()))
                .collect();
        }
        cuts.sort_by(Position::total_cmp);
        cuts.dedup();
        let marks = distribution.landmarks();
        for pair in cuts.windows(2) {
            let (lower, upper) = (pair[0], pair[1]);
            let inside = match (lower.get().is_finite(), upper.get().is_finite()) {
                (_, true) if support.kind == Kind::Integer => upper,
                (true, true) => lower + upper.minus(lower) / 2.0,
                (true, false) => lower + lower.get().abs().max(1.0),
                (false, true) => upper - upper.get().abs().max(1.0),
                (false, false) => marks.get(marks.len() / 2).copied().unwrap_or(0.0).into(),
            };
            match holds(inside) {
                Some(true) => probability += distribution.probability(lower, upper)?,
                Some(false) => {}
                None => undefined += distribution.probability(lower, upper)?,
            }
        }
    }
    if undefined > 1e-15 {
        return Err(Error::Undefined(format!(
            "the event is undefined on {:.3}% of the mass",
            Brief(100.0 * undefined)
        )));
    }
    Ok(probability.min(1.0))
}
