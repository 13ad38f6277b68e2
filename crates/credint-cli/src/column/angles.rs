//! What arithmetic and comparisons mean when their operands are angles.

use std::f64::consts::TAU;

use crate::syntax::{Function, Operator, Term};

/// Says which of a term's variables are angles.
pub(super) struct Circle<'a>(pub &'a dyn Fn(usize) -> bool);

fn shorter_way(angle: Term) -> Term {
    Term::unary(Function::ShorterWay, angle)
}

/// The angle moved by whole turns to within half a turn of `centre`.
pub fn unwrapped(angle: Term, centre: f64) -> Term {
    let offset = Term::binary(Operator::Subtract, angle, Term::Constant(centre));
    Term::binary(Operator::Add, Term::Constant(centre), shorter_way(offset))
}

/// A comparison with a number, as what is compared, the number, and whether that is a bound from below.
fn bound(event: &Term) -> Option<(&Term, f64, bool)> {
    let Term::Binary(operator, left, right) = event else { return None };
    let is_rising = match operator {
        Operator::Less | Operator::AtMost => true,
        Operator::Greater | Operator::AtLeast => false,
        _ => return None,
    };
    match (&**left, &**right) {
        (Term::Constant(end), compared) => Some((compared, *end, is_rising)),
        (compared, Term::Constant(end)) => Some((compared, *end, !is_rising)),
        _ => None,
    }
}

impl Circle<'_> {
    /// Whether a term is an angle itself: one that is turned, mirrored or added to another.
    pub fn holds(&self, term: &Term) -> bool {
        match term {
            Term::Variable(index) => (self.0)(*index),
            Term::Unary(Function::Negate | Function::ShorterWay, inner) => self.holds(inner),
            Term::Binary(Operator::Add | Operator::Subtract, left, right) => {
                self.holds(left) || self.holds(right)
            }
            _ => false,
        }
    }

    /// The term with its differences and distances taken the shorter way round, and its ranges read as arcs.
    pub fn rewritten(&self, term: &Term) -> Term {
        term.rewritten(&|part| match part {
            Term::Unary(Function::Abs, inner) if self.holds(inner) => {
                Some(Term::unary(Function::Abs, shorter_way(self.rewritten(inner))))
            }
            Term::Binary(Operator::Power, inner, power)
                if self.holds(inner) && **power == Term::Constant(2.0) =>
            {
                Some(Term::binary(Operator::Power, shorter_way(self.rewritten(inner)), Term::Constant(2.0)))
            }
            Term::Binary(Operator::And, first, second) => self.arc(first, second),
            Term::Binary(operator, left, right) if self.holds(left) && self.holds(right) => {
                let gap = || {
                    shorter_way(Term::binary(Operator::Subtract, self.rewritten(left), self.rewritten(right)))
                };
                match operator {
                    Operator::Subtract => Some(gap()),
                    _ => {
                        operator.is_comparison().then(|| Term::binary(*operator, gap(), Term::Constant(0.0)))
                    }
                }
            }
            _ => None,
        })
    }

    /// Two bounds on one angle, with the circle cut opposite the arc between them.
    fn arc(&self, first: &Term, second: &Term) -> Option<Term> {
        let ((angle, a, is_lower), (same, b, is_also_lower)) = (bound(first)?, bound(second)?);
        if angle != same || is_lower == is_also_lower || !self.holds(angle) || !(a - b).is_finite() {
            return None;
        } else if if is_lower { b - a } else { a - b } >= TAU {
            return Some(Term::binary(Operator::Equal, angle.clone(), angle.clone()));
        }
        let on_line = unwrapped(self.rewritten(angle), a.midpoint(b));
        let [first, second] =
            [first, second].map(|event| event.rewritten(&|part| (part == angle).then(|| on_line.clone())));
        Some(Term::binary(Operator::And, first, second))
    }
}
