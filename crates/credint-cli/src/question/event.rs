//! Events about one posterior.

use credint_core::draws::Probability;
use credint_core::{Interval, Jet, Position, Rounded, Univariate, probability_where};

use crate::column::Column;
use crate::error::{Result, refuse};
use crate::syntax::{self, Operator, Syntax, Term};

/// An event that is asked of each posterior.
pub struct Event {
    /// As the user wrote it.
    pub text: String,
    /// With x for the posterior.
    pub label: String,
    pub term: Term,
}

impl Event {
    /// Reads `>0.5` or `0.4..0.6`. None for any other form.
    pub fn without_names(text: &str) -> Result<Option<Self>> {
        let text = text.trim();
        let ends = text
            .split_once("..")
            .and_then(|(a, b)| Some((a.trim(), syntax::number(a).ok()?, b.trim(), syntax::number(b).ok()?)));
        if let Some((from, lower, to, upper)) = ends {
            let term = within(Interval::new(lower, upper)?);
            return Ok(Some(Self { text: text.into(), label: format!("{from} <= x <= {to}"), term }));
        }
        let rest = text.trim_start_matches(['<', '>', '=', '!', '≤', '≥']);
        if rest.len() == text.len() {
            return Ok(None);
        }
        let syntax = Syntax::parse(&format!("x {} {}", &text[..text.len() - rest.len()], rest.trim()))?;
        Ok(Some(Self { text: text.into(), ..Self::about_x(&syntax)? }))
    }

    pub fn about_x(syntax: &Syntax) -> Result<Self> {
        let term = checked(syntax, syntax.function_of(&syntax.root, &["x"])?)?;
        Ok(Self { text: syntax.text.clone(), label: syntax.text.clone(), term })
    }
}

/// Refuses a term that is a number, not an event.
pub fn checked(syntax: &Syntax, term: Term) -> Result<Term> {
    let hint = "write '>0.5', '0.4..0.6' or 'B > A'; a name that is a number goes in backticks";
    if term.is_event() {
        Ok(term)
    } else {
        Err(syntax.error(&syntax.root, "an event compares a posterior with something", hint))
    }
}

/// The event that the variable is in `range`, ends included.
pub fn within(range: Interval) -> Term {
    let side = |operator, end| Term::binary(operator, Term::Variable(0), Term::Constant(end));
    Term::binary(Operator::And, side(Operator::AtLeast, range.lower()), side(Operator::AtMost, range.upper()))
}

/// The event as (lower, upper], if it only sets bounds on the variable itself.
fn bounds(event: &Term) -> Option<(Position, Position)> {
    let Term::Binary(operator, left, right) = event else { return None };
    let (end, is_mirrored) = match (&**left, &**right) {
        _ if *operator == Operator::And => {
            let (a, b) = (bounds(left)?, bounds(right)?);
            return Some((if a.0 > b.0 { a.0 } else { b.0 }, if a.1 < b.1 { a.1 } else { b.1 }));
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
pub fn exactly(distribution: &dyn Univariate, event: &Term) -> credint_core::Result<f64> {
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
pub fn by_draws(columns: &[&Column], event: &Term) -> Result<Probability> {
    for column in columns {
        column.finite_values()?;
    }
    let holds = Column::computed(event, columns);
    let Ok(values) = holds.values() else { refuse!("the event is undefined at some of the draws") };
    Ok(holds.chains.probability(&values, holds.first_input()))
}
