//! The columns and expressions that a formula's terms are products of, and their values in each row.

use std::borrow::Cow;

use crate::error::Result;
use crate::exec::Exec;
use crate::frame::expression::Expression;
use crate::frame::{
    Columns, Frame, Gathered, LabelUse, Levels, Quantity, Schema, Skipped, Wanted, checked_scan, look_alike,
};
use crate::refuse;
use crate::text::excerpt;
use crate::warning::Warning;

pub(super) struct Factor {
    pub name: String,
    pub kind: Kind,
}

pub(super) enum Kind {
    Number(Expression),
    Levels {
        field: usize,
        /// Its position among the wanted labels.
        column: usize,
        /// In order, once the rows have been read. The first is the baseline.
        texts: Vec<String>,
        /// The formula asks for levels, whatever the column holds.
        is_declared: bool,
    },
}

/// The argument of a call of `function`. It may be a column's name that would not parse.
pub(super) fn inside<'a>(text: &'a str, function: &str) -> Option<&'a str> {
    text.strip_prefix(function)?.trim_start().strip_prefix('(')?.strip_suffix(')')
}

impl Factor {
    pub fn new(frame: &dyn Frame, text: &str, wanted: &mut Wanted) -> Result<Self> {
        let schema = frame.schema();
        let declared = inside(text, "factor").or(inside(text, "C"));
        let field_of_levels = match schema.position(text) {
            Ok(field) => Some(field).filter(|&field| frame.holds_text(field)),
            Err(_) => declared.and_then(|name| schema.field(name).ok()),
        };
        if let Some(field) = field_of_levels {
            let column = wanted.label(field, LabelUse::Value);
            let kind = Kind::Levels { field, column, texts: Vec::new(), is_declared: declared.is_some() };
            return Ok(Self { name: schema.fields[field].clone(), kind });
        }
        let factor = Self::number(schema, text, declared.unwrap_or(text), wanted)?;
        if declared.is_some() && !factor.is_logical() {
            refuse!(
                Syntax,
                "`{}` makes levels of an expression, but only a column can have them",
                excerpt(text)
            );
        }
        Ok(factor)
    }

    pub fn number(schema: &Schema, name: &str, text: &str, wanted: &mut Wanted) -> Result<Self> {
        let text = inside(text, "I").filter(|_| schema.position(text).is_err()).unwrap_or(text);
        Ok(Self {
            name: name.into(),
            kind: Kind::Number(Expression::new(schema, text, Quantity::Real, wanted)?),
        })
    }

    /// Whether it is a comparison, which has the two levels false and true.
    pub fn is_logical(&self) -> bool {
        matches!(&self.kind, Kind::Number(expression) if expression.is_logical())
    }

    pub fn levels(&self) -> Option<&[String]> {
        if let Kind::Levels { texts, .. } = &self.kind { Some(texts) } else { None }
    }

    /// Whether its levels are numbers that a typed file stores as text. A code such as `007` is no number.
    pub fn is_numbers_as_text(&self) -> bool {
        let is_number = |text: &String| {
            text.parse::<f64>().is_ok() && !matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..])
        };
        matches!(&self.kind, Kind::Levels { texts, is_declared: false, .. } if texts.iter().all(is_number))
    }

    fn warnings(&self) -> Vec<Warning> {
        match &self.kind {
            Kind::Number(expression) => expression.warnings().collect(),
            Kind::Levels { texts, .. } => {
                let as_text = self.is_numbers_as_text().then(|| Warning::NumbersAsText(self.name.clone()));
                look_alike(texts.iter().map(String::as_str)).into_iter().chain(as_text).collect()
            }
        }
    }

    /// The fields that it reads.
    pub fn fields(&self) -> Vec<usize> {
        match &self.kind {
            Kind::Number(expression) => expression.fields().collect(),
            Kind::Levels { field, .. } => vec![*field],
        }
    }
}

/// Each factor's values in the rows that have them all. A level is its position among the factor's.
pub(super) struct Values {
    pub columns: Vec<Vec<f64>>,
    pub warnings: Vec<Warning>,
}

/// Reads the table, and fills in the factors' levels.
pub(super) fn read(
    frame: Box<dyn Frame>,
    wanted: &Wanted,
    factors: &mut [Factor],
    exec: &Exec,
) -> Result<Values> {
    let schema = frame.schema().clone();
    let level_count = factors.iter().filter(|factor| factor.levels().is_some()).count();
    let mut gathered = Gathered::new(factors.len() - level_count, level_count);
    let scan = checked_scan(frame, wanted)?;
    let findings = scan.findings.clone();
    let skipped = gathered.append_with(scan, exec, &|columns| complete_rows(columns, factors, &schema))?;
    let rows = gathered.rows();
    let mut warnings = schema.conclude(rows, skipped, &findings)?;
    let mut numbers = gathered.numbers.into_iter();
    let mut labels = gathered.labels.iter();
    let column = |factor: &mut Factor| match &mut factor.kind {
        Kind::Number(_) => numbers.next(),
        Kind::Levels { texts, .. } => labels.next().map(|levels| ranked(levels, rows, texts)),
    };
    let columns = factors.iter_mut().filter_map(column).collect();
    warnings.extend(factors.iter().flat_map(Factor::warnings));
    Ok(Values { columns, warnings })
}

/// Sorts the levels into `texts`, whole numbers by their size, and returns each row's position among them.
fn ranked(levels: &Levels, rows: usize, texts: &mut Vec<String>) -> Vec<f64> {
    let mut sorted: Vec<(usize, &str)> = levels.texts().enumerate().collect();
    sorted.sort_by_cached_key(|&(_, text)| (text.parse::<i64>().ok(), text));
    let mut ranks = vec![0.0; sorted.len()];
    for (rank, (code, text)) in sorted.into_iter().enumerate() {
        ranks[code] = rank as f64;
        texts.push(text.into());
    }
    (0..rows).map(|row| ranks[levels.code(row)]).collect()
}

/// A column for each factor, without the rows that lack one of them.
fn complete_rows(columns: Columns, factors: &[Factor], schema: &Schema) -> Result<(Columns, Skipped)> {
    let mut numbers = Vec::new();
    let mut labels = Vec::new();
    for factor in factors {
        match &factor.kind {
            Kind::Number(expression) => {
                let values = expression.values(&columns, schema)?;
                if let Some(row) = values.iter().position(|value| value.is_infinite()) {
                    let place = schema.place_of_cells(columns.row_numbers()[row], expression.fields());
                    refuse!(Data, "{place}: a value must be a finite number, not {}", values[row]);
                }
                numbers.push(values);
            }
            Kind::Levels { column, .. } => labels.push(columns.labels(*column)),
        }
    }
    let mut is_complete = vec![true; columns.rows()];
    for values in &numbers {
        for (is_complete, value) in is_complete.iter_mut().zip(values.iter()) {
            *is_complete &= !value.is_nan();
        }
    }
    for labels in &labels {
        for (row, is_complete) in is_complete.iter_mut().enumerate() {
            *is_complete &= labels.code(row).is_some();
        }
    }
    let (kept, dropped): (Vec<usize>, Vec<usize>) = (0..columns.rows()).partition(|&row| is_complete[row]);
    let mut skipped = Skipped::default();
    for row in dropped {
        skipped.note(columns.row_numbers()[row]);
    }
    let mut complete = Columns::new(kept.iter().map(|&row| columns.row_numbers()[row]).collect());
    for values in numbers.iter().map(Cow::as_ref) {
        complete.push_numbers(kept.iter().map(|&row| values[row]));
    }
    for labels in labels {
        complete.push_labels(labels.select(&kept));
    }
    Ok((complete, skipped))
}
