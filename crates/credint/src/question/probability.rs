//! The probability of an event, exactly or from draws.

use credint_core::draws::Probability;
use credint_core::{Jet, Position, Rounded, Univariate, probability_where};

use crate::error::Result;
use crate::grammar::operator::Operator;
use crate::grammar::term::Term;
use crate::refuse;
use crate::sampled::Sampled;

/// The event as (lower, upper], if it only sets bounds on the variable itself.
fn bounds(event: &Term) -> Option<(Position, Position)> {
    let Term::Binary(operator, left, right) = event else { return None };
    let (end, is_mirrored) = match (&**left, &**right) {
        _ if *operator == Operator::And => {
            let ((lower, upper), (other_lower, other_upper)) = (bounds(left)?, bounds(right)?);
            let lower = if lower > other_lower { lower } else { other_lower };
            let upper = if upper < other_upper { upper } else { other_upper };
            return Some((lower, upper));
        }
        (Term::Variable(_), Term::Constant(end)) if !end.is_nan() => (Position::from(*end), false),
        (Term::Constant(end), Term::Variable(_)) if !end.is_nan() => (Position::from(*end), true),
        _ => return None,
    };
    let (least, most) = (f64::NEG_INFINITY.into(), f64::INFINITY.into());
    match (operator, is_mirrored) {
        (Operator::Greater, false) | (Operator::Less, true) => Some((end, most)),
        (Operator::AtLeast, false) | (Operator::AtMost, true) => Some((end.just_below(), most)),
        (Operator::Less, false) | (Operator::Greater, true) => Some((least, end.just_below())),
        (Operator::AtMost, false) | (Operator::AtLeast, true) => Some((least, end)),
        (Operator::Equal, _) => Some((end.just_below(), end)),
        _ => None,
    }
}

/// The probability of an event whose one variable has this distribution.
pub(super) fn exactly(distribution: &dyn Univariate, event: &Term) -> credint_core::Result<f64> {
    let is_continuous = distribution.support().is_continuous();
    if let Some((lower, upper)) = bounds(event) {
        // A density has no mass at an end, so whether that is included is of no account.
        let end = |x: Position| match is_continuous {
            true => x.get().into(),
            false => {
                let on_paper = Position::from(Rounded::from(x.get()).simplest());
                if x.rest() < 0.0 { on_paper.just_below() } else { on_paper }
            }
        };
        return distribution.probability(end(lower), end(upper));
    }
    let margin = |part: &Term| match part {
        Term::Binary(operator, left, right) if operator.is_comparison() => {
            let difference = Term::binary(Operator::Subtract, (**left).clone(), (**right).clone());
            Some(move |x: Jet| difference.at(x))
        }
        _ => None,
    };
    let margins: Vec<_> = event.parts().filter_map(margin).collect();
    let margins: Vec<&dyn Fn(Jet) -> Jet> = margins.iter().map(|margin| margin as _).collect();
    // A count's ties are decided as on paper, where 0.1 * 3 is 0.3.
    let value = |x: Position| {
        if is_continuous { event.at(Jet::from(x)).get() } else { event.at(Rounded::from(x.get())).get() }
    };
    probability_where(distribution, &margins, &|x| {
        Some(value(x)).filter(|value| !value.is_nan()).map(|value| value != 0.0)
    })
}

/// The probability of an event whose variables are positions in `columns`.
pub(super) fn by_draws(columns: &[&Sampled], event: &Term) -> Result<Probability> {
    for column in columns {
        // An infinite draw is above or below any bound.
        if column.values()?.iter().any(|value| value.is_nan()) {
            refuse!(Data, "some of its draws are NaN");
        }
    }
    let holds = Sampled::computed(event, columns);
    let values = holds.values().ok().filter(|values| !values.iter().any(|value| value.is_nan()));
    let Some(values) = values else { refuse!(Data, "the event is undefined at some of the draws") };
    Ok(holds.chains.probability(&values, holds.first_input()))
}
