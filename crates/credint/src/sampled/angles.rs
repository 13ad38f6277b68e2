//! What arithmetic and comparisons mean when their operands are angles.

use std::f64::consts::TAU;

use crate::grammar::operator::{Function, Operator};
use crate::grammar::term::Term;

/// Says which of a term's variables are angles, and where each of those points on average.
pub(super) struct Circle<'a> {
    pub is_angle: &'a dyn Fn(usize) -> bool,
    pub centre: &'a dyn Fn(usize) -> f64,
}

fn shorter_way(angle: Term) -> Term {
    Term::unary(Function::ShorterWay, angle)
}

/// The angle moved by whole turns to within half a turn of `centre`.
pub(super) fn unwrapped(angle: Term, centre: f64) -> Term {
    let offset = Term::binary(Operator::Subtract, angle, Term::Constant(centre));
    Term::binary(Operator::Add, Term::Constant(centre), shorter_way(offset))
}

/// A comparison of a term with a number.
struct Bound<'a> {
    event: &'a Term,
    compared: &'a Term,
    end: f64,
    is_lower: bool,
}

impl<'a> Bound<'a> {
    fn of(event: &'a Term) -> Option<Self> {
        let Term::Binary(operator, left, right) = event else { return None };
        let is_rising = match operator {
            Operator::Less | Operator::AtMost => true,
            Operator::Greater | Operator::AtLeast => false,
            _ => return None,
        };
        match (&**left, &**right) {
            (&Term::Constant(end), compared) => Some(Self { event, compared, end, is_lower: is_rising }),
            (compared, &Term::Constant(end)) => Some(Self { event, compared, end, is_lower: !is_rising }),
            _ => None,
        }
    }
}

/// The events that a chain of `and`s joins.
fn conjuncts(event: &Term) -> Vec<&Term> {
    match event {
        Term::Binary(Operator::And, left, right) => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![event],
    }
}

impl Circle<'_> {
    /// Whether a term is an angle itself: one that is turned, mirrored or added to another.
    pub fn holds(&self, term: &Term) -> bool {
        match term {
            Term::Variable(index) => (self.is_angle)(*index),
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
            Term::Binary(Operator::And, ..) => self.with_arcs(conjuncts(part)),
            Term::Binary(operator @ (Operator::Multiply | Operator::Divide), left, right)
                if self.holds(left) || self.holds(right) =>
            {
                Some(Term::binary(*operator, self.on_a_line(left), self.on_a_line(right)))
            }
            Term::Binary(operator, left, right)
                if (*operator == Operator::Subtract || operator.is_comparison())
                    && self.holds(left)
                    && self.holds(right) =>
            {
                let difference =
                    Term::binary(Operator::Subtract, self.rewritten(left), self.rewritten(right));
                let gap = shorter_way(difference);
                match operator {
                    Operator::Subtract => Some(gap),
                    _ => Some(Term::binary(*operator, gap, Term::Constant(0.0))),
                }
            }
            _ => None,
        })
    }

    /// A term whose values lie together, for a change of unit that leaves the circle, such as to degrees.
    fn on_a_line(&self, term: &Term) -> Term {
        if !self.holds(term) {
            return self.rewritten(term);
        }
        let together = |index| match (self.is_angle)(index) {
            true => unwrapped(Term::Variable(index), (self.centre)(index)),
            false => Term::Variable(index),
        };
        self.rewritten(term).substituted(&together)
    }

    /// The events joined by `and`, with every two that bound one angle read as an arc.
    fn with_arcs(&self, mut events: Vec<&Term>) -> Option<Term> {
        let mut parts = Vec::new();
        while let Some(event) = events.pop() {
            let paired = events.iter().enumerate().find_map(|(i, other)| Some((i, self.arc(other, event)?)));
            parts.push(match paired {
                Some((i, arc)) => {
                    events.remove(i);
                    arc
                }
                None => self.rewritten(event),
            });
        }
        parts.into_iter().reduce(|all, next| Term::binary(Operator::And, next, all))
    }

    /// Two bounds on one angle, as the arc that runs up from the lower. The circle is cut opposite that arc.
    fn arc(&self, first: &Term, second: &Term) -> Option<Term> {
        let (first, second) = (Bound::of(first)?, Bound::of(second)?);
        let (lower, upper) = if first.is_lower { (first, second) } else { (second, first) };
        let angle = lower.compared;
        let (start, end) = (lower.end, upper.end);
        let is_range = lower.is_lower && !upper.is_lower && angle == upper.compared;
        if !(is_range && self.holds(angle) && (end - start).is_finite()) {
            return None;
        }
        if end - start >= TAU {
            // Always true, but still undefined where the angle is.
            return Some(Term::binary(Operator::Equal, angle.clone(), angle.clone()));
        }
        let length = (end - start).rem_euclid(TAU);
        let about = |event: &Term, centre: f64| {
            event.rewritten(&|part| (part == angle).then(|| unwrapped(self.rewritten(angle), centre)))
        };
        Some(Term::binary(
            Operator::And,
            about(lower.event, start + length / 2.0),
            about(upper.event, end - length / 2.0),
        ))
    }
}
