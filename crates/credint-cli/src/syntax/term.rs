//! Expressions whose names have been resolved, ready to evaluate.

use super::number::Number;
use super::parser::{Node, Syntax, Tree};
use crate::error::{Result, suggestion};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    And,
    Or,
}

impl Operator {
    /// Whether its result is true or false.
    pub fn is_logical(self) -> bool {
        self.is_comparison() || matches!(self, Self::And | Self::Or)
    }

    pub fn is_comparison(self) -> bool {
        matches!(
            self,
            Self::Less | Self::AtMost | Self::Greater | Self::AtLeast | Self::Equal | Self::Unequal
        )
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Function {
    Negate,
    Exp,
    Log,
    Log10,
    Log1p,
    Sqrt,
    Abs,
    Sin,
    Cos,
    Logit,
    Invlogit,
    /// An angle as a turn from −π to π. It has no name: terms about angles are rewritten to use it.
    ShorterWay,
}

const FUNCTIONS: [(&str, Function); 12] = [
    ("exp", Function::Exp),
    ("log", Function::Log),
    ("ln", Function::Log),
    ("log10", Function::Log10),
    ("log1p", Function::Log1p),
    ("sqrt", Function::Sqrt),
    ("abs", Function::Abs),
    ("sin", Function::Sin),
    ("cos", Function::Cos),
    ("logit", Function::Logit),
    ("invlogit", Function::Invlogit),
    ("inv_logit", Function::Invlogit),
];

/// A comparison is worth 1 where it holds and 0 where it does not.
#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    Constant(f64),
    Variable(usize),
    Unary(Function, Box<Term>),
    Binary(Operator, Box<Term>, Box<Term>),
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

    /// The slope and intercept, if the term is written as a straight line in its one variable.
    pub fn line(&self) -> Option<(f64, f64)> {
        match self {
            Self::Constant(value) => Some((0.0, *value)),
            Self::Variable(_) => Some((1.0, 0.0)),
            Self::Unary(Function::Negate, inner) => {
                inner.line().map(|(slope, intercept)| (-slope, -intercept))
            }
            Self::Unary(..) => None,
            Self::Binary(operator, left, right) => match (operator, left.line()?, right.line()?) {
                (Operator::Add, a, b) => Some((a.0 + b.0, a.1 + b.1)),
                (Operator::Subtract, a, b) => Some((a.0 - b.0, a.1 - b.1)),
                (Operator::Multiply, a, (0.0, factor)) | (Operator::Multiply, (0.0, factor), a) => {
                    Some((a.0 * factor, a.1 * factor))
                }
                (Operator::Divide, a, (0.0, divisor)) if divisor != 0.0 => {
                    Some((a.0 / divisor, a.1 / divisor))
                }
                _ => None,
            },
        }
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

/// Turns a name into a term, or says what it might have been. With a text, it is the test that the name equals it.
pub type Resolver<'a> = &'a mut dyn FnMut(&str, Option<&str>) -> Result<Term, String>;

impl Syntax {
    /// Resolves the names in one part of the text, and folds its constants.
    pub fn term(&self, part: &Tree, resolve: Resolver<'_>) -> Result<Term> {
        let unknown = |name: &str, hint: String| {
            self.error(part, format!("unknown name `{}`", crate::error::excerpt(name)), &hint)
        };
        Ok(match &part.node {
            Node::Number(value) => Term::Constant(*value),
            Node::Name(name, quoted) => match (resolve(name, None), name.to_lowercase().as_str()) {
                (Ok(term), _) => term,
                (_, "pi") if !quoted => Term::Constant(std::f64::consts::PI),
                (_, "inf" | "infinity") if !quoted => Term::Constant(f64::INFINITY),
                (Err(hint), _) => return Err(unknown(name, hint)),
            },
            Node::Text(_) => {
                return Err(self.error(
                    part,
                    "text can only be compared with a column",
                    "a name goes in backticks",
                ));
            }
            Node::Negate(inner) => Term::unary(Function::Negate, self.term(inner, resolve)?),
            Node::Binary(operator, left, right) => match (operator, &left.node, &right.node) {
                (Operator::Equal | Operator::Unequal, Node::Name(name, _), Node::Text(text)) => Term::binary(
                    *operator,
                    resolve(name, Some(text)).map_err(|hint| unknown(name, hint))?,
                    Term::Constant(1.0),
                ),
                _ => Term::binary(*operator, self.term(left, resolve)?, self.term(right, resolve)?),
            },
            Node::Call(name, arguments) => self.call(part, &name.to_lowercase(), arguments, resolve)?,
        })
    }

    fn call(
        &self,
        part: &Tree,
        name: &str,
        arguments: &[(Option<String>, Tree)],
        resolve: Resolver<'_>,
    ) -> Result<Term> {
        let function = FUNCTIONS.iter().find(|(known, _)| *known == name).map(|(_, function)| *function);
        if function.is_none() && name != "min" && name != "max" {
            let known = FUNCTIONS.iter().map(|(name, _)| *name).chain(["min", "max"]);
            return Err(self.error(part, format!("unknown function `{name}`"), &suggestion(name, known)));
        }
        let fits =
            if function.is_some() { arguments.len() == 1 } else { (2..=1000).contains(&arguments.len()) };
        if !fits || arguments.iter().any(|(name, _)| name.is_some()) {
            let wanted = if function.is_some() { "one argument" } else { "two arguments or more" };
            return Err(self.error(part, format!("{name} takes {wanted}, without names"), ""));
        }
        let first = self.term(&arguments[0].1, resolve)?;
        let operator = if name == "min" { Operator::Min } else { Operator::Max };
        match function {
            Some(function) => Ok(Term::unary(function, first)),
            None => arguments[1..].iter().try_fold(first, |sofar, (_, next)| {
                Ok(Term::binary(operator, sofar, self.term(next, resolve)?))
            }),
        }
    }

    /// A term whose variables are `names`, in that order.
    pub fn function_of(&self, part: &Tree, names: &[&str]) -> Result<Term> {
        self.term(part, &mut |name, text| match names
            .iter()
            .position(|known| known.eq_ignore_ascii_case(name))
        {
            Some(index) if text.is_none() => Ok(Term::Variable(index)),
            _ => Err(suggestion(name, names.iter().copied())),
        })
    }

    /// The value of a part that has no variables.
    pub fn constant(&self, part: &Tree) -> Result<f64> {
        match self.function_of(part, &[])? {
            Term::Constant(value) if !value.is_nan() => Ok(value),
            _ => Err(self.error(part, "this is not a number", "")),
        }
    }
}
