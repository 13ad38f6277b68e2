//! From a tree to a term, by looking up its names.

use super::operator::{Function, Operator};
use super::parser::{Argument, Node, Syntax, Tree};
use super::term::Term;
use crate::error::{Error, ErrorKind, Result};
use crate::names::{self, suggestion};
use crate::text::excerpt;

/// The most arguments of `min` or `max`, each of which deepens the term.
const MOST_ARGUMENTS: usize = 1000;

#[derive(Clone, Copy)]
enum Callee {
    OfOne(Function),
    /// Applied to two arguments or more, from left to right.
    Fold(Operator),
}

const FUNCTIONS: [(&str, Callee); 14] = [
    ("exp", Callee::OfOne(Function::Exp)),
    ("log", Callee::OfOne(Function::Log)),
    ("ln", Callee::OfOne(Function::Log)),
    ("log10", Callee::OfOne(Function::Log10)),
    ("log1p", Callee::OfOne(Function::Log1p)),
    ("sqrt", Callee::OfOne(Function::Sqrt)),
    ("abs", Callee::OfOne(Function::Abs)),
    ("sin", Callee::OfOne(Function::Sin)),
    ("cos", Callee::OfOne(Function::Cos)),
    ("logit", Callee::OfOne(Function::Logit)),
    ("invlogit", Callee::OfOne(Function::Invlogit)),
    ("inv_logit", Callee::OfOne(Function::Invlogit)),
    ("min", Callee::Fold(Operator::Min)),
    ("max", Callee::Fold(Operator::Max)),
];

/// Turns a name into a term, or says what it might have been. With a text, the term is 1 where the name has that text.
type Resolver<'a> = &'a mut dyn FnMut(&str, Option<&str>) -> Result<Term, String>;

fn constant_named(name: &str) -> Option<f64> {
    match name.to_lowercase().as_str() {
        "pi" => Some(std::f64::consts::PI),
        "inf" | "infinity" => Some(f64::INFINITY),
        _ => None,
    }
}

impl Syntax {
    /// Resolves the names in one part of the text, and folds its constants.
    pub fn term(&self, part: &Tree, resolve: Resolver<'_>) -> Result<Term> {
        let unknown = |name: &str, hint: String| self.unknown(part, "name", name, &hint);
        Ok(match &part.node {
            Node::Number(value) => Term::Constant(*value),
            Node::Name(name) => resolve(name, None).or_else(|hint| {
                constant_named(name).map(Term::Constant).ok_or_else(|| unknown(name, hint))
            })?,
            Node::Quoted(name) => resolve(name, None).map_err(|hint| unknown(name, hint))?,
            Node::Text(_) => {
                return Err(self.error(
                    part,
                    "text can only be compared with a column",
                    "a name goes in backticks",
                ));
            }
            Node::Negate(inner) => Term::unary(Function::Negate, self.term(inner, resolve)?),
            Node::Binary(operator, left, right) => match (operator, &left.node, &right.node) {
                (
                    Operator::Equal | Operator::Unequal,
                    Node::Name(name) | Node::Quoted(name),
                    Node::Text(text),
                ) => {
                    let has_text = resolve(name, Some(text)).map_err(|hint| unknown(name, hint))?;
                    Term::binary(*operator, has_text, Term::Constant(1.0))
                }
                _ => Term::binary(*operator, self.term(left, resolve)?, self.term(right, resolve)?),
            },
            Node::Interaction(..) => {
                return Err(self.error(part, "only a regression's formula has a colon", ""));
            }
            Node::Call(name, arguments) => self.call(part, &name.to_lowercase(), arguments, resolve)?,
        })
    }

    fn unknown(&self, part: &Tree, what: &str, name: &str, hint: &str) -> Error {
        self.marking(
            part,
            Error::new(ErrorKind::UnknownName, format!("unknown {what} `{}`", excerpt(name))),
            hint,
        )
    }

    fn call(&self, part: &Tree, name: &str, arguments: &[Argument], resolve: Resolver<'_>) -> Result<Term> {
        let Some(&(_, callee)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
            return Err(self.unknown(
                part,
                "function",
                name,
                &suggestion(name, FUNCTIONS.map(|(name, _)| name)),
            ));
        };
        let (counts, wanted) = match callee {
            Callee::OfOne(_) => (1..=1, "one argument"),
            Callee::Fold(_) => (2..=MOST_ARGUMENTS, "two arguments or more"),
        };
        if !counts.contains(&arguments.len()) || arguments.iter().any(|argument| argument.label.is_some()) {
            return Err(self.error(part, format!("{name} takes {wanted}, without names"), ""));
        }
        let first = self.term(&arguments[0].value, resolve)?;
        match callee {
            Callee::OfOne(function) => Ok(Term::unary(function, first)),
            Callee::Fold(operator) => arguments[1..].iter().try_fold(first, |sofar, next| {
                Ok(Term::binary(operator, sofar, self.term(&next.value, resolve)?))
            }),
        }
    }

    /// A term whose variables are `variables`, in that order.
    pub fn function_of(&self, part: &Tree, variables: &[&str]) -> Result<Term> {
        self.term(part, &mut |name, text| match names::find(name, variables.iter().copied()) {
            Ok(index) if text.is_none() => Ok(Term::Variable(index)),
            _ => Err(suggestion(name, variables.iter().copied())),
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
