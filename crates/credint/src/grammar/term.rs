//! Expressions whose names have been resolved, ready to evaluate.

use super::number::Number;
use super::operator::{Function, Operator};

/// A comparison is worth 1 where it holds and 0 where it does not.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Term {
    Constant(f64),
    Variable(usize),
    Unary(Function, Box<Term>),
    Binary(Operator, Box<Term>, Box<Term>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Line {
    pub slope: f64,
    pub intercept: f64,
}

impl Term {
    pub fn unary(function: Function, inner: Self) -> Self {
        match inner {
            Self::Constant(value) => Self::Constant(value.unary(function)),
            inner => Self::Unary(function, inner.into()),
        }
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        match (left, right) {
            (Self::Constant(left), Self::Constant(right)) => Self::Constant(left.binary(operator, right)),
            (left, right) => Self::Binary(operator, left.into(), right.into()),
        }
    }

    pub fn evaluate<N: Number>(&self, variable: &impl Fn(usize) -> N) -> N {
        match self {
            Self::Constant(value) => N::from(*value),
            Self::Variable(index) => variable(*index),
            Self::Unary(function, inner) => inner.evaluate(variable).unary(*function),
            Self::Binary(operator, left, right) => {
                left.evaluate(variable).binary(*operator, right.evaluate(variable))
            }
        }
    }

    /// The value of a term with one variable.
    pub fn at<N: Number>(&self, x: N) -> N {
        self.evaluate(&|_| x)
    }

    /// The term itself and everything inside it, outermost first.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            match term {
                Self::Unary(_, inner) => pending.push(inner),
                Self::Binary(_, left, right) => pending.extend([&**right, &**left]),
                Self::Constant(_) | Self::Variable(_) => {}
            }
            Some(term)
        })
    }

    /// Ascending, without repeats.
    pub fn variables(&self) -> Vec<usize> {
        let mut variables: Vec<usize> = self
            .parts()
            .filter_map(|part| if let Self::Variable(index) = part { Some(*index) } else { None })
            .collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// A copy in which each outermost part that `replace` accepts is replaced.
    pub fn rewritten(&self, replace: &impl Fn(&Self) -> Option<Self>) -> Self {
        replace(self).unwrap_or_else(|| match self {
            Self::Unary(function, inner) => Self::unary(*function, inner.rewritten(replace)),
            Self::Binary(operator, left, right) => {
                Self::binary(*operator, left.rewritten(replace), right.rewritten(replace))
            }
            leaf => leaf.clone(),
        })
    }

    /// A copy with each variable replaced.
    pub fn substituted(&self, with: &impl Fn(usize) -> Self) -> Self {
        self.rewritten(&|part| if let Self::Variable(index) = part { Some(with(*index)) } else { None })
    }

    /// The straight line that the term is written as in its one variable, if it is one.
    pub fn line(&self) -> Option<Line> {
        let (slope, intercept) = match self {
            Self::Constant(value) => (0.0, *value),
            Self::Variable(_) => (1.0, 0.0),
            Self::Unary(Function::Negate, inner) => {
                inner.line().map(|line| (-line.slope, -line.intercept))?
            }
            Self::Unary(..) => return None,
            Self::Binary(operator, left, right) => match (operator, left.line()?, right.line()?) {
                (Operator::Add, a, b) => (a.slope + b.slope, a.intercept + b.intercept),
                (Operator::Subtract, a, b) => (a.slope - b.slope, a.intercept - b.intercept),
                (Operator::Multiply, line, Line { slope: 0.0, intercept: factor })
                | (Operator::Multiply, Line { slope: 0.0, intercept: factor }, line) => {
                    (line.slope * factor, line.intercept * factor)
                }
                (Operator::Divide, line, Line { slope: 0.0, intercept: divisor }) if divisor != 0.0 => {
                    (line.slope / divisor, line.intercept / divisor)
                }
                _ => return None,
            },
        };
        Some(Line { slope, intercept })
    }

    /// The term with each variable replaced by its position among the ascending `variables`.
    pub fn among(&self, variables: &[usize]) -> Self {
        self.substituted(&|index| Self::Variable(variables.partition_point(|&known| known < index)))
    }

    /// A term that puts values in the same order without an outer `exp` or `invlogit`, if this one has either.
    ///
    /// Those two round all large arguments to one value, which would make ties where there are none.
    pub fn unsaturated(&self) -> Option<Self> {
        let (inner, is_rising) = match self {
            Self::Unary(Function::Exp | Function::Invlogit, inner) => return Some((**inner).clone()),
            Self::Unary(Function::Negate, inner) => (&**inner, false),
            Self::Binary(operator, left, right) => match (operator, &**left, &**right) {
                (Operator::Subtract, Self::Constant(_), inner) => (inner, false),
                (Operator::Add | Operator::Subtract, inner, Self::Constant(_))
                | (Operator::Add, Self::Constant(_), inner) => (inner, true),
                (Operator::Multiply | Operator::Divide, inner, &Self::Constant(factor))
                | (Operator::Multiply, &Self::Constant(factor), inner)
                    if factor.is_normal() =>
                {
                    (inner, factor > 0.0)
                }
                _ => return None,
            },
            _ => return None,
        };
        let order = inner.unsaturated()?;
        Some(if is_rising { order } else { Self::unary(Function::Negate, order) })
    }

    pub fn is_event(&self) -> bool {
        match self {
            Self::Binary(Operator::And | Operator::Or, left, right) => {
                [left, right].iter().all(|part| part.is_event() || matches!(***part, Self::Constant(_)))
            }
            Self::Binary(operator, ..) => operator.is_comparison(),
            _ => false,
        }
    }
}
