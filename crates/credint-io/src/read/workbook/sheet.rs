//! The cells of one sheet, in memory.

use calamine::{DataRef, Dimensions};
use credint::frame::words;
use indexmap::IndexSet;
use jiff::SignedDuration;
use jiff::civil::DateTime;

use crate::read::shape::Shape;
use crate::read::time;

/// A million rows of fifty columns, which take over a gigabyte.
const MOST_CELLS: usize = 50_000_000;
/// The most columns that any format gives a sheet.
pub(super) const COLUMNS_OF_A_SHEET: u32 = 1 << 14;
const SECONDS_IN_A_DAY: f64 = 86_400.0;
const NANOSECONDS_IN_A_MILLISECOND: i32 = 1_000_000;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Value {
    Number(f64),
    Truth(bool),
    /// A duration or a time of day.
    Days(f64),
    /// Each has its position among the sheet's texts.
    Text(usize),
    Date(usize),
    /// A formula that has never been given its value.
    Uncalculated,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    /// From 0.
    pub row: u32,
    pub column: u16,
    /// It is in the merged cell of a row above.
    pub is_merged: bool,
    pub value: Value,
}

#[derive(Default)]
pub(super) struct Sheet {
    /// Those that are not empty, row by row once the sheet is finished.
    pub cells: Vec<Cell>,
    texts: IndexSet<Box<str>, foldhash::fast::RandomState>,
}

impl Sheet {
    fn text_of(&mut self, text: &str) -> usize {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0)
    }

    /// None if it is empty.
    pub fn value_of(&mut self, data: &DataRef<'_>) -> Option<Value> {
        let mut text = |text: &str| {
            Some(text.trim()).filter(|text| !text.is_empty()).map(|text| Value::Text(self.text_of(text)))
        };
        match data {
            DataRef::Empty => None,
            DataRef::Int(value) => Some(Value::Number(*value as f64)),
            DataRef::Float(value) => Some(Value::Number(*value)),
            DataRef::Bool(value) => Some(Value::Truth(*value)),
            DataRef::String(string) => text(string),
            DataRef::SharedString(string) => text(string),
            DataRef::Error(error) => text(&error.to_string()),
            DataRef::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
                Some(Value::Days(time.as_f64()))
            }
            DataRef::DateTime(time) => {
                let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
                let [month, day, hour, minute, second] =
                    [month, day, hour, minute, second].map(u8::cast_signed);
                let nanosecond = i32::from(milli) * NANOSECONDS_IN_A_MILLISECOND;
                let moment = DateTime::new(year.cast_signed(), month, day, hour, minute, second, nanosecond);
                // Excel has a 29 February 1900, and any number may be formatted as a date.
                let label = moment.map_or_else(|_| words::of_number(time.as_f64()), time::date_time);
                Some(Value::Date(self.text_of(&label)))
            }
            DataRef::DateTimeIso(iso) => {
                Some(Value::Date(self.text_of(&iso.parse().map_or(iso.clone(), time::date_time))))
            }
            DataRef::DurationIso(iso) => match iso.parse::<jiff::Span>().and_then(in_days) {
                Ok(days) => Some(Value::Days(days)),
                Err(_) => text(iso),
            },
        }
    }

    pub fn push(&mut self, (row, column): (u32, u32), value: Value) -> Result<(), String> {
        if column >= COLUMNS_OF_A_SHEET || self.cells.len() >= MOST_CELLS {
            return Err(format!("it passes the limit of {COLUMNS_OF_A_SHEET} columns or {MOST_CELLS} cells"));
        }
        self.cells.push(Cell { row, column: column as u16, is_merged: false, value });
        Ok(())
    }

    /// Puts the cells in order. Of two in one place, the first stays.
    pub fn sort(&mut self) {
        self.cells.sort_by_key(|cell| (cell.row, cell.column));
        self.cells.dedup_by_key(|cell| (cell.row, cell.column));
    }

    pub fn rows(&self) -> impl Iterator<Item = &[Cell]> + Clone {
        self.cells.chunk_by(|a, b| a.row == b.row)
    }

    /// Whether a row lacks a cell that the row above it has, as it does under a merged one.
    pub fn has_gaps(&self) -> bool {
        let has_all =
            |(above, row): (&[Cell], &[Cell])| above.iter().all(|cell| find(row, cell.column).is_some());
        !self.rows().zip(self.rows().skip(1)).all(has_all)
    }

    /// Gives the value of each merged cell to the rows that it spans. Across columns it stays one cell, as a title is.
    pub fn fill_down(&mut self, merged: &[Dimensions]) -> Result<(), String> {
        let rows: Vec<u32> = self.rows().map(|row| row[0].row).collect();
        let own = self.cells.len();
        for &Dimensions { start, end } in merged {
            let found = self.cells[..own].binary_search_by_key(&start, |cell| (cell.row, cell.column.into()));
            let Ok(value) = found.map(|position| self.cells[position].value) else { continue };
            let below = &rows[rows.partition_point(|&row| row <= start.0)..];
            for &row in below.iter().take_while(|&&row| row <= end.0) {
                self.push((row, start.1), value)?;
            }
        }
        self.cells[own..].iter_mut().for_each(|cell| cell.is_merged = true);
        self.sort();
        Ok(())
    }

    /// The text of a string, and nothing for any other value.
    pub fn string(&self, value: Value) -> Option<&str> {
        if let Value::Text(position) = value { Some(&self.texts[position]) } else { None }
    }

    /// Any value as a label.
    pub fn label(&self, value: Value) -> String {
        match value {
            Value::Number(number) => words::of_number(number),
            Value::Truth(truth) => if truth { "TRUE" } else { "FALSE" }.into(),
            Value::Days(days) => {
                let milliseconds = (days * SECONDS_IN_A_DAY * 1e3).round();
                time::clock(SignedDuration::from_millis(milliseconds as i64))
            }
            Value::Text(position) | Value::Date(position) => self.texts[position].to_string(),
            Value::Uncalculated => "a formula".into(),
        }
    }

    pub fn shape(&self, value: Value) -> Shape {
        match value {
            Value::Number(_) | Value::Days(_) | Value::Uncalculated => Shape::Number,
            Value::Date(_) => Shape::Word,
            Value::Truth(_) | Value::Text(_) => Shape::of(self.label(value).as_bytes()),
        }
    }
}

fn in_days(span: jiff::Span) -> Result<f64, jiff::Error> {
    span.total(jiff::SpanTotal::from(jiff::Unit::Day).days_are_24_hours())
}

/// A row's cell in this column, unless it is empty.
#[inline]
pub(super) fn find(row: &[Cell], column: u16) -> Option<&Cell> {
    row.binary_search_by_key(&column, |cell| cell.column).ok().map(|position| &row[position])
}
