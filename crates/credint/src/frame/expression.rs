//! A number from each row: one cell, or an expression over several.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use super::alike::plain_form;
use super::columns::{Columns, Labels};
use super::scan::{LabelUse, Quantity, Wanted};
use super::schema::Schema;
use super::words;
use crate::error::{Result, Within};
use crate::exec::lock;
use crate::grammar::lists::number;
use crate::grammar::operator::Operator;
use crate::grammar::parser::{Node, Syntax, Tree};
use crate::grammar::term::Term;
use crate::refuse;
use crate::text::excerpt;
use crate::warning::Warning;

/// The names that a setting's text could be asking for: the whole of it, and each name in it as an expression.
pub(crate) fn names_in(text: &str) -> Vec<String> {
    let mut names = vec![text.trim().to_string()];
    if let Ok(syntax) = Syntax::parse(text) {
        names.extend(syntax.root.names().into_iter().filter(|&name| name != text.trim()).map(String::from));
    }
    names
}

#[derive(Debug, Clone)]
pub(crate) struct Expression {
    operands: Vec<Operand>,
    /// Its variables are positions in `operands`.
    term: Term,
}

#[derive(Debug, Clone)]
struct Operand {
    field: usize,
    /// Its position among the wanted numbers, or with `equals` among the wanted labels.
    column: usize,
    /// If set, the number is whether the cell is this text.
    equals: Option<String>,
    /// The labels that were seen to be nearly that text.
    near_misses: Arc<Mutex<BTreeSet<String>>>,
}

impl Operand {
    /// Its value in each row. A comparison also notes its near misses.
    fn values<'a>(&self, columns: &'a Columns) -> Cow<'a, [f64]> {
        match &self.equals {
            None => columns.numbers(self.column).into(),
            Some(text) => {
                let labels = columns.labels(self.column);
                let plain = plain_form(text);
                let is_near = |label: &&str| label != text && plain_form(label) == plain;
                let listed = (0..labels.listed()).map(|code| labels.text(code));
                let near: Vec<String> = listed.filter(is_near).map(String::from).collect();
                lock(&self.near_misses).extend(near);
                indicator(labels, text, columns.rows()).into()
            }
        }
    }
}

/// 1 where a label is `text` and 0 where it is another. An empty `text` asks whether it is missing.
fn indicator(labels: &Labels, text: &str, rows: usize) -> Vec<f64> {
    let by_code: Vec<f64> = (0..labels.listed()).map(|code| f64::from(labels.text(code) == text)).collect();
    let of_missing = if text.is_empty() { 1.0 } else { f64::NAN };
    (0..rows).map(|row| labels.code(row).map_or(of_missing, |code| by_code[code])).collect()
}

/// Whether a tree only adds and subtracts, so that a count is made of counts.
fn is_sum(tree: &Tree) -> bool {
    match &tree.node {
        Node::Binary(Operator::Add | Operator::Subtract, left, right) => is_sum(right) && is_sum(left),
        Node::Negate(inner) => is_sum(inner),
        Node::Name(_) | Node::Quoted(_) | Node::Number(_) => true,
        _ => false,
    }
}

/// Fails if `text` is only nearly the name of this field, and is also arithmetic on others, as `after-before` can be.
fn check_not_arithmetic(schema: &Schema, text: &str, field: usize) -> Result<()> {
    let name = &schema.fields[field];
    if text.trim() != name
        && let Ok(Syntax { root: root @ Tree { node: Node::Binary(..), .. }, .. }) = Syntax::parse(text)
        && !root.names().is_empty()
        && root.names().iter().all(|operand| schema.position(operand).is_ok())
    {
        let [text, name] = [text, name].map(excerpt);
        refuse!(
            Request,
            "`{text}` could be the column `{name}` or a difference; write that name, or spaces around the minus"
        );
    }
    Ok(())
}

impl Expression {
    pub fn constant(value: f64) -> Self {
        Self { operands: Vec::new(), term: Term::Constant(value) }
    }

    pub fn of_field(field: usize, quantity: Quantity, wanted: &mut Wanted) -> Self {
        let operand = Operand {
            field,
            column: wanted.number(field, quantity),
            equals: None,
            near_misses: Arc::default(),
        };
        Self { operands: vec![operand], term: Term::Variable(0) }
    }

    /// The field that `text` names, or else `text` as an expression over fields. Adds what it reads to `wanted`.
    pub fn new(schema: &Schema, text: &str, quantity: Quantity, wanted: &mut Wanted) -> Result<Self> {
        let unknown = match schema.field(text) {
            Ok(field) => {
                check_not_arithmetic(schema, text, field)?;
                return Ok(Self::of_field(field, quantity, wanted));
            }
            Err(unknown) => unknown,
        };
        let looks_like_arithmetic = text.contains(['(', '<', '>', '=', '*', '+']);
        let syntax = match Syntax::parse(text) {
            Ok(syntax) if !matches!(syntax.root.node, Node::Name(_)) => syntax,
            Err(error) if looks_like_arithmetic => return Err(error),
            _ => return Err(unknown),
        };
        let is_of_any_numbers = quantity == Quantity::Count && !is_sum(&syntax.root);
        let quantity = if is_of_any_numbers { Quantity::Real } else { quantity };
        let mut operands = Vec::new();
        let term = syntax.term(&syntax.root, &mut |name, equals| {
            let field = schema.find(name)?;
            let equals = equals.map(|text| words::label(text).into_owned());
            let column = match &equals {
                // Whoever asks for `NA` means it as it is written.
                Some(text) if words::is_placeholder(text.as_bytes()) => wanted.label(field, LabelUse::Name),
                Some(_) => wanted.label(field, LabelUse::Value),
                None => wanted.number(field, quantity),
            };
            operands.push(Operand { field, column, equals, near_misses: Arc::default() });
            Ok(Term::Variable(operands.len() - 1))
        });
        Ok(Self { term: term.within(&schema.name)?, operands })
    }

    /// The fields that it reads.
    pub fn fields(&self) -> impl Iterator<Item = usize> {
        self.operands.iter().map(|operand| operand.field)
    }

    /// Once the rows have been read: the labels that failed a comparison only by their case or punctuation.
    pub fn warnings(&self) -> impl Iterator<Item = Warning> {
        self.operands.iter().filter_map(|operand| {
            Some(Warning::LookAlike(lock(&operand.near_misses).first()?.clone(), operand.equals.clone()?))
        })
    }

    /// Whether its values are true and false.
    pub fn is_logical(&self) -> bool {
        matches!(self.term, Term::Binary(operator, ..) if operator.is_logical())
    }

    /// Its position among the wanted numbers, if it is just one of them.
    pub fn plain_column(&self) -> Option<usize> {
        if let Term::Variable(index) = self.term { Some(self.operands[index].column) } else { None }
    }

    /// Its value in each row, which is NaN where a cell is missing.
    pub fn values<'a>(&self, columns: &'a Columns, schema: &Schema) -> Result<Cow<'a, [f64]>> {
        if let Some(column) = self.plain_column() {
            return Ok(columns.numbers(column).into());
        } else if let Term::Constant(value) = self.term {
            return Ok(vec![value; columns.rows()].into());
        }
        let operands: Vec<Cow<'_, [f64]>> =
            self.operands.iter().map(|operand| operand.values(columns)).collect();
        let value = |row: usize| {
            if operands.iter().any(|values| values[row].is_nan()) {
                return Ok(f64::NAN);
            }
            let value = self.term.evaluate(&|index| operands[index][row]);
            if !value.is_finite() {
                let place = schema.place_of_cells(columns.row_numbers()[row], self.fields().take(1));
                refuse!(Data, "{place}: `{}` leaves the expression undefined or infinite", operands[0][row]);
            }
            Ok(value)
        };
        (0..columns.rows()).map(value).collect()
    }

    /// Its value where the fields have these texts, for a prediction.
    pub fn at<'a>(&self, text_of: impl Fn(usize) -> Result<&'a str>) -> Result<f64> {
        let value = |operand: &Operand| {
            let text = text_of(operand.field)?;
            match &operand.equals {
                Some(equals) => Ok(f64::from(*equals == words::label(text))),
                None => words::outcome(text.as_bytes()).map_or_else(|| number(text), Ok),
            }
        };
        let values: Vec<f64> = self.operands.iter().map(value).collect::<Result<_>>()?;
        Ok(self.term.evaluate(&|index| values[index]))
    }
}
