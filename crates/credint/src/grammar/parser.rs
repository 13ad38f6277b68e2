//! Tokens into a tree, with school precedence.

use std::fmt::Display;
use std::ops::Range;

use super::lexer::{Dialect, Token, tokens};
use super::operator::Operator;
use crate::error::{Error, ErrorKind, Result};

/// The deepest nesting of brackets, calls, signs and powers.
const MOST_NESTING: usize = 64;
/// The most operators in an expression, which bounds the depth of its tree.
const MOST_OPERATORS: usize = 3000;
/// The same for a formula, which may list every predictor that a regression can have.
const MOST_FORMULA_OPERATORS: usize = 6000;

#[derive(Debug, Clone)]
pub(crate) struct Tree {
    pub node: Node,
    /// With any brackets around it.
    pub span: Range<usize>,
}

#[derive(Debug, Clone)]
pub(crate) enum Node {
    Number(f64),
    Name(String),
    /// A name that is never a function's or a constant's.
    Quoted(String),
    Text(String),
    Negate(Box<Tree>),
    Binary(Operator, Box<Tree>, Box<Tree>),
    /// `a:b`, which only a formula has.
    Interaction(Box<Tree>, Box<Tree>),
    Call(String, Vec<Argument>),
}

#[derive(Debug, Clone)]
pub(crate) struct Argument {
    pub label: Option<String>,
    pub value: Tree,
}

/// A text and its tree.
#[derive(Debug, Clone)]
pub(crate) struct Syntax {
    pub text: String,
    pub root: Tree,
}

impl Syntax {
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_as(text, Dialect::Expression)
    }

    pub fn parse_as(text: &str, dialect: Dialect<'_>) -> Result<Self> {
        let mut parser = Parser::new(text, dialect)?;
        let root = parser.expression(Strength::Or)?;
        parser.end()?;
        Ok(Self { text: text.into(), root })
    }

    /// The two ends of a range. None unless the first is followed by one of the `separators`.
    pub fn parse_range(text: &str, separators: &[&'static str]) -> Result<Option<[Self; 2]>> {
        let mut parser = Parser::new(text, Dialect::Range)?;
        let lower = parser.expression(Strength::Or)?;
        if !separators.iter().any(|separator| parser.accept(separator)) {
            return Ok(None);
        }
        let upper = parser.expression(Strength::Or)?;
        parser.end()?;
        Ok(Some([lower, upper].map(|root| Self { text: text.into(), root })))
    }

    /// An error of syntax, with carets under one part of the text.
    pub fn error(&self, part: &Tree, message: impl Display, hint: &str) -> Error {
        self.marking(part, Error::new(ErrorKind::Syntax, message), hint)
    }

    /// The error, with carets under one part of the text.
    pub fn marking(&self, part: &Tree, error: Error, hint: &str) -> Error {
        error.under(&self.text, part.span.clone(), hint)
    }

    pub fn text_of(&self, part: &Tree) -> &str {
        &self.text[part.span.clone()]
    }
}

impl Tree {
    /// Every name in the tree, from left to right.
    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let mut pending = vec![self];
        while let Some(tree) = pending.pop() {
            match &tree.node {
                Node::Name(name) | Node::Quoted(name) => names.push(name.as_str()),
                Node::Negate(inner) => pending.push(inner),
                Node::Binary(_, left, right) | Node::Interaction(left, right) => {
                    pending.extend([&**right, &**left])
                }
                Node::Call(_, arguments) => {
                    pending.extend(arguments.iter().rev().map(|argument| &argument.value))
                }
                Node::Number(_) | Node::Text(_) => {}
            }
        }
        names
    }
}

/// How tightly an operator binds, from the loosest up.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Interaction,
    Sign,
    Power,
}

impl Strength {
    /// The loosest operator that the right operand may hold.
    fn of_right_operand(self) -> Self {
        match self {
            Self::Or => Self::And,
            Self::And => Self::Comparison,
            Self::Comparison => Self::Sum,
            Self::Sum => Self::Product,
            Self::Product => Self::Interaction,
            // A power groups to the right, and its exponent may have a sign.
            Self::Interaction | Self::Sign | Self::Power => Self::Sign,
        }
    }
}

/// An operator that stands between two operands. An interaction is no arithmetic, and has none.
fn infix(token: Token<'_>) -> Option<(Option<Operator>, Strength)> {
    let Token::Symbol(symbol) = token else { return None };
    let (operator, strength) = match symbol {
        "or" => (Operator::Or, Strength::Or),
        "and" => (Operator::And, Strength::And),
        "<" => (Operator::Less, Strength::Comparison),
        "<=" => (Operator::AtMost, Strength::Comparison),
        ">" => (Operator::Greater, Strength::Comparison),
        ">=" => (Operator::AtLeast, Strength::Comparison),
        "=" | "==" => (Operator::Equal, Strength::Comparison),
        "!=" => (Operator::Unequal, Strength::Comparison),
        "+" => (Operator::Add, Strength::Sum),
        "-" => (Operator::Subtract, Strength::Sum),
        "*" => (Operator::Multiply, Strength::Product),
        "/" => (Operator::Divide, Strength::Product),
        "^" => (Operator::Power, Strength::Power),
        ":" => return Some((None, Strength::Interaction)),
        _ => return None,
    };
    Some((Some(operator), strength))
}

fn join(operator: Option<Operator>, left: Tree, right: Tree) -> Tree {
    let span = left.span.start..right.span.end;
    let node = match operator {
        Some(operator) => Node::Binary(operator, left.into(), right.into()),
        None => Node::Interaction(left.into(), right.into()),
    };
    Tree { node, span }
}

/// The right side of a comparison, which the next one in a chain repeats as its left.
struct Compared {
    tree: Tree,
    operators: usize,
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
    operators: usize,
    most_operators: usize,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, dialect: Dialect<'_>) -> Result<Self> {
        let is_formula = matches!(dialect, Dialect::Formula(_));
        let most_operators = if is_formula { MOST_FORMULA_OPERATORS } else { MOST_OPERATORS };
        Ok(Self { text, tokens: tokens(text, dialect)?, next: 0, depth: 0, operators: 0, most_operators })
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    /// An error with carets under the next token.
    fn error(&self, kind: ErrorKind, message: impl Display, hint: &str) -> Error {
        Error::new(kind, message).under(self.text, self.tokens[self.next].1.clone(), hint)
    }

    fn accept(&mut self, symbol: &'static str) -> bool {
        let is_next = self.peek() == Token::Symbol(symbol);
        self.next += usize::from(is_next);
        is_next
    }

    fn end(&self) -> Result<()> {
        let (message, hint) = match self.peek() {
            Token::End => return Ok(()),
            Token::Symbol(")") => ("this bracket closes nothing", ""),
            _ => (
                "expected an operator or the end",
                "a product needs *, and a name with spaces needs backticks",
            ),
        };
        Err(self.error(ErrorKind::Syntax, message, hint))
    }

    fn close(&mut self) -> Result<()> {
        if self.accept(")") {
            return Ok(());
        }
        Err(self.error(ErrorKind::Syntax, "a bracket is not closed", "expected )"))
    }

    fn count_operators(&mut self, count: usize) -> Result<()> {
        self.operators += count;
        if self.operators > self.most_operators {
            let message = format!("more than the limit of {} operators", self.most_operators);
            return Err(self.error(ErrorKind::Limit, message, ""));
        }
        Ok(())
    }

    /// An expression whose operators all bind at least as tightly as `least`.
    fn expression(&mut self, least: Strength) -> Result<Tree> {
        self.depth += 1;
        if self.depth > MOST_NESTING {
            let message = format!("the nesting is deeper than the limit of {MOST_NESTING}");
            return Err(self.error(ErrorKind::Limit, message, ""));
        }
        let mut left = self.operand()?;
        let mut compared: Option<Compared> = None;
        while let Some((operator, strength)) = infix(self.peek()).filter(|&(_, strength)| strength >= least) {
            self.count_operators(1)?;
            self.next += 1;
            let operators_before = self.operators;
            let right = self.expression(strength.of_right_operand())?;
            let is_comparison = strength == Strength::Comparison;
            let earlier = compared.filter(|_| is_comparison);
            compared = is_comparison
                .then(|| Compared { tree: right.clone(), operators: self.operators - operators_before });
            left = match earlier {
                // a < b < c means a < b and b < c.
                Some(middle) => {
                    self.count_operators(middle.operators + 1)?;
                    join(Some(Operator::And), left, join(operator, middle.tree, right))
                }
                None => join(operator, left, right),
            };
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Tree> {
        let (token, span) = self.tokens[self.next].clone();
        self.next += 1;
        let node = match token {
            Token::Number(value) => Node::Number(value),
            Token::Text(text) => Node::Text(text.into()),
            Token::Name(name) if self.accept("(") => Node::Call(name.into(), self.arguments()?),
            Token::Name(name) => Node::Name(name.into()),
            Token::Quoted(name) => Node::Quoted(name.into()),
            Token::Symbol("-") => Node::Negate(self.expression(Strength::Sign)?.into()),
            Token::Symbol("+") => self.expression(Strength::Sign)?.node,
            Token::Symbol("(") => {
                let inner = self.expression(Strength::Or)?;
                self.close()?;
                inner.node
            }
            Token::Symbol(_) | Token::End => {
                let error = Error::new(ErrorKind::Syntax, "expected a number, a name or a bracket");
                return Err(error.under(self.text, span, ""));
            }
        };
        Ok(Tree { node, span: span.start..self.tokens[self.next - 1].1.end })
    }

    fn label(&mut self) -> Option<String> {
        let [(Token::Name(name) | Token::Quoted(name), _), (Token::Symbol("="), _), ..] =
            self.tokens[self.next..]
        else {
            return None;
        };
        self.next += 2;
        Some(name.into())
    }

    fn arguments(&mut self) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        while self.peek() != Token::Symbol(")") {
            arguments.push(Argument { label: self.label(), value: self.expression(Strength::Or)? });
            if !self.accept(",") {
                break;
            }
        }
        self.close()?;
        Ok(arguments)
    }
}
