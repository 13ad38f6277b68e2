//! Tokens into a tree, with school precedence.

use std::ops::Range;

use super::lexer::{Token, tokens};
use super::term::Operator;
use crate::error::{Error, Result};

/// The deepest nesting of brackets, calls, signs and powers.
const MOST_NESTING: usize = 64;
/// The most operators in one text, which bounds the depth of its tree.
const MOST_OPERATORS: usize = 3000;

#[derive(Debug, Clone)]
pub struct Tree {
    pub node: Node,
    pub span: Range<usize>,
}

#[derive(Debug, Clone)]
pub enum Node {
    Number(f64),
    /// A name, and whether it stood in backticks.
    Name(String, bool),
    Text(String),
    Negate(Box<Tree>),
    Binary(Operator, Box<Tree>, Box<Tree>),
    /// Each argument may have a name.
    Call(String, Vec<(Option<String>, Tree)>),
}

/// A text and its tree.
#[derive(Debug, Clone)]
pub struct Syntax {
    pub text: String,
    pub root: Tree,
}

impl Syntax {
    pub fn parse(text: &str) -> Result<Self> {
        let mut parser = Parser { text, tokens: tokens(text)?, next: 0, depth: 0, operators: 0 };
        let root = parser.expression(0)?;
        match parser.peek() {
            Token::End => Ok(Self { text: text.into(), root }),
            Token::Symbol(")") => Err(parser.error("this bracket closes nothing", "")),
            _ => Err(parser.error(
                "expected an operator or the end",
                "a product needs *, and a name with spaces needs backticks",
            )),
        }
    }

    /// An error with carets under one part of the text.
    pub fn error(&self, part: &Tree, message: impl std::fmt::Display, hint: &str) -> Error {
        Error::input(message).under(&self.text, part.span.clone(), hint)
    }

    pub fn text_of(&self, part: &Tree) -> &str {
        &self.text[part.span.clone()]
    }
}

impl Tree {
    /// Every name in the tree.
    pub fn names(&self) -> Vec<&str> {
        let (mut names, mut pending) = (Vec::new(), vec![self]);
        while let Some(tree) = pending.pop() {
            match &tree.node {
                Node::Name(name, _) => names.push(name.as_str()),
                Node::Negate(inner) => pending.push(inner),
                Node::Binary(_, left, right) => pending.extend([&**right, &**left]),
                Node::Call(_, arguments) => {
                    pending.extend(arguments.iter().rev().map(|(_, argument)| argument))
                }
                Node::Number(_) | Node::Text(_) => {}
            }
        }
        names
    }
}

struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    depth: usize,
    operators: usize,
}

const COMPARISON: u8 = 3;
const SIGN: u8 = 6;

fn infix(token: Token<'_>) -> Option<(Operator, u8)> {
    let Token::Symbol(symbol) = token else { return None };
    Some(match symbol {
        "or" => (Operator::Or, 1),
        "and" => (Operator::And, 2),
        "<" => (Operator::Less, COMPARISON),
        "<=" => (Operator::AtMost, COMPARISON),
        ">" => (Operator::Greater, COMPARISON),
        ">=" => (Operator::AtLeast, COMPARISON),
        "=" | "==" => (Operator::Equal, COMPARISON),
        "!=" => (Operator::Unequal, COMPARISON),
        "+" => (Operator::Add, 4),
        "-" => (Operator::Subtract, 4),
        "*" => (Operator::Multiply, 5),
        "/" => (Operator::Divide, 5),
        "^" => (Operator::Power, 7),
        _ => return None,
    })
}

fn join(operator: Operator, left: Tree, right: Tree) -> Tree {
    Tree { span: left.span.start..right.span.end, node: Node::Binary(operator, left.into(), right.into()) }
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn error(&self, message: impl std::fmt::Display, hint: &str) -> Error {
        Error::input(message).under(self.text, self.tokens[self.next].1.clone(), hint)
    }

    fn accept(&mut self, symbol: &'static str) -> bool {
        let is_next = self.peek() == Token::Symbol(symbol);
        self.next += usize::from(is_next);
        is_next
    }

    fn count_operators(&mut self, count: usize) -> Result<()> {
        self.operators += count;
        if self.operators > MOST_OPERATORS {
            Err(self.error(format!("more than the limit of {MOST_OPERATORS} operators"), ""))
        } else {
            Ok(())
        }
    }

    /// An expression whose operators all bind at least as tightly as `least`.
    fn expression(&mut self, least: u8) -> Result<Tree> {
        self.depth += 1;
        if self.depth > MOST_NESTING {
            return Err(self.error(format!("the nesting is deeper than the limit of {MOST_NESTING}"), ""));
        }
        let mut left = self.operand()?;
        let mut compared: Option<(Tree, usize)> = None;
        while let Some((operator, strength)) = infix(self.peek()).filter(|&(_, strength)| strength >= least) {
            self.count_operators(1)?;
            self.next += 1;
            let before = self.operators;
            let right = self.expression(if operator == Operator::Power { SIGN } else { strength + 1 })?;
            let shared = (strength == COMPARISON).then(|| (right.clone(), self.operators - before));
            // a < b < c means a < b and b < c.
            left = match compared.filter(|_| strength == COMPARISON) {
                Some((middle, size)) => self
                    .count_operators(size + 1)
                    .map(|()| join(Operator::And, left, join(operator, middle, right)))?,
                None => join(operator, left, right),
            };
            compared = shared;
        }
        self.depth -= 1;
        Ok(left)
    }

    fn operand(&mut self) -> Result<Tree> {
        let (token, span) = self.tokens[self.next].clone();
        if !matches!(
            token,
            Token::Number(_) | Token::Name(..) | Token::Text(_) | Token::Symbol("-" | "+" | "(")
        ) {
            return Err(self.error("expected a number, a name or a bracket", ""));
        }
        self.next += 1;
        let node = match token {
            Token::Number(value) => Node::Number(value),
            Token::Text(text) => Node::Text(text.into()),
            Token::Name(name, false) if self.accept("(") => Node::Call(name.into(), self.arguments()?),
            Token::Name(name, quoted) => Node::Name(name.into(), quoted),
            Token::Symbol("-") => Node::Negate(self.expression(SIGN)?.into()),
            Token::Symbol("+") => self.expression(SIGN)?.node,
            _ => {
                let inner = self.expression(0)?;
                self.close()?;
                inner.node
            }
        };
        Ok(Tree { node, span: span.start..self.tokens[self.next - 1].1.end })
    }

    fn close(&mut self) -> Result<()> {
        if self.accept(")") { Ok(()) } else { Err(self.error("a bracket is not closed", "expected )")) }
    }

    fn arguments(&mut self) -> Result<Vec<(Option<String>, Tree)>> {
        let mut arguments = Vec::new();
        while self.peek() != Token::Symbol(")") {
            let name = match self.tokens[self.next..] {
                [(Token::Name(name, _), _), (Token::Symbol("="), _), ..] => Some(name.to_string()),
                _ => None,
            };
            self.next += if name.is_some() { 2 } else { 0 };
            arguments.push((name, self.expression(0)?));
            if !self.accept(",") {
                break;
            }
        }
        self.close().map(|()| arguments)
    }
}
