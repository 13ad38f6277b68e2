//! An update's data, and what is to be read from them.

use indexmap::IndexSet;

use super::input::Input;
use super::values::Values;
use crate::error::{Result, Within};
use crate::frame::expression::Expression;
use crate::frame::{Frame, Quantity, RowUnit, Schema, Table, Wanted};
use crate::grammar::lists::list;
use crate::message::Setting;
use crate::names::choices;
use crate::refuse;
use crate::setting::DATA;
use crate::text::excerpt;

/// The settings of a request that say what the rows are, and how they are grouped.
pub(crate) struct Data {
    pub frame: Option<Box<dyn Frame>>,
    pub inputs: Vec<(Input, Values)>,
    pub by: Option<String>,
    pub within: Option<String>,
    pub each_row: bool,
    pub label: Option<String>,
}

/// One of the numbers that a model takes from each row.
pub(super) struct Number {
    setting: Setting,
    given: Option<Values>,
    default: Option<f64>,
    quantity: Quantity,
}

impl Number {
    pub fn new(input: Input, given: Option<Values>, quantity: Quantity) -> Self {
        Self { setting: input.setting, given, default: None, quantity }
    }

    pub fn or(self, default: f64) -> Self {
        Self { default: Some(default), ..self }
    }

    /// Its values, where there is no table.
    pub fn list(&self) -> Result<Vec<f64>> {
        match (&self.given, self.default) {
            (Some(given), _) => given.numbers(self.setting),
            (None, Some(default)) => Ok(vec![default]),
            (None, None) => refuse!(
                Request,
                "this model needs {}, with numbers or with {DATA} and a column",
                self.setting
            ),
        }
    }

    fn expression(&self, schema: &Schema, wanted: &mut Wanted) -> Result<Expression> {
        let setting = self.setting;
        match (&self.given, self.default) {
            (Some(Values::Text(text)), _) => {
                Expression::new(schema, text, self.quantity, wanted).within(setting)
            }
            (Some(Values::Numbers(numbers)), _) => match numbers[..] {
                [only] => Ok(Expression::constant(only)),
                _ => refuse!(Request, "with {DATA}, {setting} takes a column or one number, not a list"),
            },
            (None, Some(default)) => Ok(Expression::constant(default)),
            (None, None) => match schema.only_field() {
                Some(field) => Ok(Expression::of_field(field, self.quantity, wanted)),
                None => refuse!(
                    Request,
                    "{} has several columns; with {setting}, {}{}",
                    schema.name,
                    choices(schema.names()),
                    schema.caveats()
                ),
            },
        }
    }
}

/// A table, with the expression for each of a model's numbers.
pub(super) struct Selection {
    pub frame: Box<dyn Frame>,
    pub wanted: Wanted,
    pub expressions: Vec<Expression>,
    /// What is read from where, unless the numbers were given as lists.
    pub fact: Option<String>,
}

impl Data {
    pub(super) fn given(&self, input: Input) -> Option<&Values> {
        self.inputs.iter().rfind(|(known, _)| *known == input).map(|(_, values)| values)
    }

    pub(super) fn count(&self, input: Input) -> Number {
        Number::new(input, self.given(input).cloned(), Quantity::Count)
    }

    pub(super) fn real(&self, input: Input) -> Number {
        Number::new(input, self.given(input).cloned(), Quantity::Real)
    }

    pub(super) fn average(&self, input: Input) -> Number {
        Number::new(input, self.given(input).cloned(), Quantity::Average)
    }

    /// Takes the table, or makes one of the lists, and finds the numbers in it.
    pub(super) fn select(&mut self, numbers: &[Number]) -> Result<Selection> {
        let mut wanted = Wanted::default();
        let Some(frame) = self.frame.take() else {
            let field = |field| Expression::of_field(field, Quantity::Real, &mut wanted);
            let expressions = (0..numbers.len()).map(field).collect();
            return Ok(Selection {
                frame: Box::new(table_of_lists(numbers)?),
                wanted,
                expressions,
                fact: None,
            });
        };
        let expressions = numbers.iter().map(|number| number.expression(frame.schema(), &mut wanted));
        let expressions = expressions.collect::<Result<_>>()?;
        let fact = Some(self.describe(frame.schema(), numbers));
        Ok(Selection { frame, wanted, expressions, fact })
    }

    fn describe(&self, schema: &Schema, numbers: &[Number]) -> String {
        let mut text = schema.name.clone();
        for Number { setting, given, default, .. } in numbers {
            let implied =
                || Some(excerpt(&schema.fields[schema.only_field().filter(|_| default.is_none())?]));
            let column = given.as_ref().map(Values::to_string).or_else(implied);
            text.extend(column.map(|column| format!(", {} {column}", setting.name().replace('_', "-"))));
        }
        text.extend(self.by.iter().map(|by| format!(", by {by}")));
        text.extend(self.within.iter().map(|within| format!(", within {within}")));
        text
    }
}

/// The field that `text` names, or else the fields that it lists, each once.
pub(super) fn fields_named(schema: &Schema, text: &str) -> Result<Vec<usize>> {
    match schema.position(text) {
        Ok(field) => Ok(vec![field]),
        Err(_) => {
            let fields: Result<IndexSet<usize>> =
                list(text).into_iter().map(|name| schema.field(name)).collect();
            Ok(fields?.into_iter().collect())
        }
    }
}

fn table_of_lists(numbers: &[Number]) -> Result<Table> {
    let lists: Vec<Vec<f64>> = numbers.iter().map(Number::list).collect::<Result<_>>()?;
    let rows = lists.iter().map(Vec::len).max().unwrap_or(0);
    let mut table = Table::named("the request", RowUnit::Value);
    for (i, (number, list)) in numbers.iter().zip(&lists).enumerate() {
        // One value serves every row, except as the observation itself: 8 successes in "1,200" trials are not two rows.
        let serves_all = list.len() == 1 && i > 0;
        if list.is_empty() {
            refuse!(Request, "{} has no values", number.setting);
        } else if list.len() != rows && !serves_all {
            let longest = numbers[lists.iter().position(|list| list.len() == rows).unwrap_or(0)].setting;
            refuse!(
                Request,
                "{longest} has {rows} values, but {} has {}; commas separate values, so leave them out of thousands",
                number.setting,
                list.len()
            );
        }
        table = table.with_numbers(number.setting.name(), list.iter().copied().cycle().take(rows));
    }
    Ok(table)
}
