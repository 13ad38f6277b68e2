//! Recognising the expressions that have an exact answer: a function of one posterior, or of the sum,
//! difference, product or ratio of two independent ones.

use credint_core::{Operation, Result, SharedUnivariate, combine};
use credint_decide::probability_above;

use super::probability::exactly;
use crate::grammar::apply::apply;
use crate::grammar::operator::{Function, Operator};
use crate::grammar::term::Term;
use crate::posterior::Posterior;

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

/// A term as a function of one distribution.
pub(super) struct Reduced {
    pub base: SharedUnivariate,
    pub outer: Term,
}

/// Two posteriors' distributions, if they are exact and independent.
fn independent<'a>(
    a: &'a Posterior,
    b: &'a Posterior,
) -> Option<(&'a SharedUnivariate, &'a SharedUnivariate)> {
    a.exact().zip(b.exact()).filter(|_| a.link.stream != b.link.stream)
}

/// `term`, whose variables are positions in `posteriors`. None where it has no such form, and needs draws.
pub(super) fn reduce(term: &Term, posteriors: &[Posterior]) -> Result<Option<Reduced>> {
    let (a, b) = match term.variables()[..] {
        [only] => {
            return Ok(posteriors[only]
                .exact()
                .map(|base| Reduced { base: base.clone(), outer: term.clone() }));
        }
        [a, b] => (a, b),
        _ => return Ok(None),
    };
    let Some((first, second)) = independent(&posteriors[a], &posteriors[b]) else { return Ok(None) };
    if let Some(Separated { left, operation, right, outer }) = separated(&as_differences(term)) {
        let side =
            |part: &Term| apply(if part.variables() == [a] { first } else { second }.clone(), part, None);
        return Ok(Some(Reduced { base: combine(side(&left)?, operation, side(&right)?)?, outer }));
    }
    // What does not change with scale, like (B − A)/A, depends only on the ratio.
    let is_positive = first.support().is_continuous() && first.support().lower >= 0.0;
    if !(is_positive && degree(term) == Some(0.0)) {
        return Ok(None);
    }
    let outer = term.substituted(&|index| if index == a { Term::Constant(1.0) } else { INNER });
    Ok(Some(Reduced { base: combine(second.clone(), Operation::Ratio, first.clone())?, outer }))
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
struct Separated {
    left: Term,
    operation: Operation,
    right: Term,
    outer: Term,
}

fn separated(term: &Term) -> Option<Separated> {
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
    (outer.variables().len() == 1).then(|| Separated {
        left: (**left).clone(),
        operation,
        right: (**right).clone(),
        outer,
    })
}

/// The probability of an event, unless it needs draws.
pub(super) fn probability(event: &Term, posteriors: &[Posterior]) -> Result<Option<f64>> {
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
    reduce(event, posteriors)?.map(|Reduced { base, outer }| exactly(&base, &outer)).transpose()
}

/// The higher and the lower side of an event such as `B > 1.1*A`, if they are independent densities.
fn ordered_densities(event: &Term, posteriors: &[Posterior]) -> Result<Option<[SharedUnivariate; 2]>> {
    let (higher, lower) = match event {
        Term::Binary(Operator::Greater | Operator::AtLeast, left, right) => (left, right),
        Term::Binary(Operator::Less | Operator::AtMost, left, right) => (right, left),
        _ => return Ok(None),
    };
    let (&[a], &[b]) = (&higher.variables()[..], &lower.variables()[..]) else { return Ok(None) };
    let Some((first, second)) = independent(&posteriors[a], &posteriors[b]) else { return Ok(None) };
    let sides = [apply(first.clone(), higher, None)?, apply(second.clone(), lower, None)?];
    Ok(Some(sides).filter(|sides| sides.iter().all(|side| side.support().is_continuous())))
}
