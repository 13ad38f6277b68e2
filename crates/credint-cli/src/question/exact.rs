//! Recognising the expressions that have an exact answer: a function of one posterior, or of the sum,
//! difference, product or ratio of two independent ones.

use std::sync::Arc;

use credint_core::{
    Affine, Atoms, Formula, Jet, Operation, Position, Result, Rounded, SharedUnivariate, Univariate, combine,
    transform,
};
use credint_decide::probability_above;

use super::event;
use crate::posterior::Posterior;
use crate::syntax::{Function, Operator, Precision, Term, formula_text};

/// The distribution of `term` of `base`. With its `text`, the result can be printed and read back.
pub fn apply(base: SharedUnivariate, term: &Term, text: Option<&str>) -> Result<SharedUnivariate> {
    if let Term::Variable(_) = term {
        return Ok(base);
    }
    let written = |text| {
        Some(Formula::Text(format!("transform({}, {text})", formula_text(&base.formula()?, Precision::Full))))
    };
    let formula = text.and_then(written);
    match term.line() {
        Some((0.0, value)) => Ok(Arc::new(Atoms::new(vec![(value, 1.0)])?.with_formula(formula))),
        Some((scale, shift)) if base.support().is_continuous() => {
            Ok(Arc::new(Affine::new(base, scale, shift)?.with_formula(formula)))
        }
        _ => {
            let (term, is_continuous) = (term.clone(), base.support().is_continuous());
            transform(base, move |x| if is_continuous { term.at(x) } else { on_paper(&term, x) }, formula)
        }
    }
}

/// A function of a count, with its value and its comparisons as they are on paper, where 0.1 * 3 is 0.3.
fn on_paper(term: &Term, x: Jet) -> Jet {
    /// With more error than this, doubles have cancelled, and the jet's finer value is the better one.
    const MOST_ERROR: f64 = 1e-9;
    let (jet, rounded) = (term.at(x), term.at(Rounded::from(x.get())));
    let correction = Position::from(rounded.simplest()) - jet.position();
    let is_sound = correction.get().is_normal() && rounded.error() <= MOST_ERROR * (1.0 + jet.get().abs());
    if is_sound { jet + correction } else { jet }
}

/// The power by which the term grows when all its variables are scaled by one positive factor.
fn degree(term: &Term) -> Option<f64> {
    match term {
        Term::Constant(_) => Some(0.0),
        Term::Variable(_) => Some(1.0),
        Term::Unary(Function::Negate | Function::Abs, inner) => degree(inner),
        Term::Unary(Function::Sqrt, inner) => Some(degree(inner)? / 2.0),
        Term::Unary(_, inner) => degree(inner).filter(|&degree| degree == 0.0),
        Term::Binary(operator, left, right) => match (operator, degree(left)?, degree(right)?, &**right) {
            (Operator::Multiply, a, b, _) => Some(a + b),
            (Operator::Divide, a, b, _) => Some(a - b),
            (Operator::Power, a, _, Term::Constant(power)) => Some(a * power),
            (Operator::Add | Operator::Subtract | Operator::Min | Operator::Max, a, b, _) => {
                (a == b).then_some(a)
            }
            (_, a, b, _) if operator.is_comparison() => (a == b).then_some(0.0),
            (_, a, b, _) => (a == 0.0 && b == 0.0).then_some(0.0),
        },
    }
}

/// Stands for the combination of two posteriors, inside the function that is then applied to it.
const INNER: Term = Term::Variable(usize::MAX);

/// One distribution, and the function of it that equals `term`, whose variables are positions in `posteriors`.
///
/// None where there is no such pair, and the answer needs draws.
pub fn reduce(term: &Term, posteriors: &[Posterior]) -> Result<Option<(SharedUnivariate, Term)>> {
    let variables = term.variables();
    let exact: Option<Vec<&SharedUnivariate>> =
        variables.iter().map(|&index| posteriors[index].exact()).collect();
    match (&variables[..], exact.as_deref()) {
        (_, Some(&[only])) => Ok(Some((only.clone(), term.clone()))),
        (&[a, b], Some(&[first, second])) if posteriors[a].link.stream != posteriors[b].link.stream => {
            let side =
                |part: &Term| apply(if part.variables() == [a] { first } else { second }.clone(), part, None);
            if let Some((left, operation, right, outer)) = separated(&as_differences(term)) {
                return Ok(Some((combine(side(&left)?, operation, side(&right)?)?, outer)));
            }
            // What does not change with scale, like (B − A)/A, depends only on the ratio.
            let is_positive = first.support().is_continuous() && first.support().lower >= 0.0;
            if !(is_positive && degree(term) == Some(0.0)) {
                return Ok(None);
            }
            let outer = term.substituted(&|index| if index == a { Term::Constant(1.0) } else { INNER });
            Ok(Some((combine(second.clone(), Operation::Ratio, first.clone())?, outer)))
        }
        _ => Ok(None),
    }
}

/// Writes `B > A` as `B − A > 0`.
fn as_differences(term: &Term) -> Term {
    term.rewritten(&|part| match part {
        Term::Binary(operator, left, right)
            if operator.is_comparison() && !left.variables().is_empty() && !right.variables().is_empty() =>
        {
            let difference = Term::binary(Operator::Subtract, (**left).clone(), (**right).clone());
            Some(Term::binary(*operator, difference, Term::Constant(0.0)))
        }
        _ => None,
    })
}

/// The one operation that joins a function of each variable, and what is then done to its result.
fn separated(term: &Term) -> Option<(Term, Operation, Term, Term)> {
    // The innermost part with both variables comes last, since each part comes before those inside it.
    let joint = term.parts().filter(|part| part.variables().len() == 2).last()?;
    let Term::Binary(operator, left, right) = joint else { return None };
    let operation = match operator {
        Operator::Add => Operation::Sum,
        Operator::Subtract => Operation::Difference,
        Operator::Multiply => Operation::Product,
        Operator::Divide => Operation::Ratio,
        _ => return None,
    };
    let outer = term.rewritten(&|part| (part == joint).then_some(INNER));
    (outer.variables().len() == 1).then(|| ((**left).clone(), operation, (**right).clone(), outer))
}

/// The probability of an event, unless it needs draws.
pub fn probability(event: &Term, posteriors: &[Posterior]) -> Result<Option<f64>> {
    if let Term::Binary(operator @ (Operator::And | Operator::Or), left, right) = event {
        let streams = |part: &Term| {
            part.variables().iter().map(|&index| posteriors[index].link.stream).collect::<Vec<_>>()
        };
        let (on_left, on_right) = (streams(left), streams(right));
        if !on_left.iter().any(|stream| on_right.contains(stream)) {
            let both = probability(left, posteriors)?.zip(probability(right, posteriors)?);
            return Ok(both.map(|(a, b)| if *operator == Operator::And { a * b } else { a + b * (1.0 - a) }));
        }
    }
    if let Some([higher, lower]) = ordered_densities(event, posteriors)? {
        return probability_above(&higher, &lower).map(Some);
    }
    reduce(event, posteriors)?.map(|(distribution, event)| event::exactly(&distribution, &event)).transpose()
}

/// The higher and the lower side of an event such as `B > 1.1*A`, if they are independent densities.
fn ordered_densities(event: &Term, posteriors: &[Posterior]) -> Result<Option<[SharedUnivariate; 2]>> {
    let (higher, lower) = match event {
        Term::Binary(Operator::Greater | Operator::AtLeast, left, right) => (left, right),
        Term::Binary(Operator::Less | Operator::AtMost, left, right) => (right, left),
        _ => return Ok(None),
    };
    let (&[a], &[b]) = (&higher.variables()[..], &lower.variables()[..]) else { return Ok(None) };
    let (a, b) = (&posteriors[a], &posteriors[b]);
    let Some((first, second)) = a.exact().zip(b.exact()).filter(|_| a.link.stream != b.link.stream) else {
        return Ok(None);
    };
    let sides = [apply(first.clone(), higher, None)?, apply(second.clone(), lower, None)?];
    Ok(Some(sides).filter(|sides| sides.iter().all(|side| side.support().is_continuous())))
}

/// None for a result that has no exact form, which is left to simulation.
pub fn or_simulated<T>(exact: Result<Option<T>>) -> Result<Option<T>> {
    if matches!(exact, Err(credint_core::Error::NeedsDraws)) { Ok(None) } else { exact }
}
