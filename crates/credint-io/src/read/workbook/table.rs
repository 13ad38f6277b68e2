//! The table in a sheet, as a [`Frame`].

use std::ops::Range;
use std::sync::Arc;

use credint::Result;
use credint::frame::{Chunk, Columns, Frame, Labels, Quantity, Scan, Schema, Wanted};

use super::layout::{Layout, number_of};
use super::sheet::{Cell, Sheet, Value, find};
use crate::read::cell::At;
use crate::read::column::{CELLS_SAMPLED, Column, Context, Placeholders};
use crate::read::number::{self, Style};
use crate::read::options::Options;
use crate::read::remarks::{Remark, Remarks};
use crate::read::shape::are_mostly_values;
use crate::read::totals::{Labelled, Suspects};

/// Enough for the threads to share, and little to hold.
const ROWS_IN_A_CHUNK: usize = 2048;

pub(in crate::read) struct SheetTable {
    sheet: Sheet,
    layout: Layout,
    options: Options,
    remarks: Remarks,
}

impl SheetTable {
    pub(super) fn new(sheet: Sheet, name: String, options: &Options) -> Result<Self> {
        let remarks = Remarks::default();
        let layout = Layout::new(&sheet, name, options.header, &remarks)?;
        Ok(Self { sheet, layout, options: options.clone(), remarks })
    }

    fn row(&self, row: usize) -> &[Cell] {
        &self.sheet.cells[self.layout.rows[row].clone()]
    }

    fn cell(&self, row: usize, field: usize) -> Option<&Cell> {
        find(self.row(row), self.layout.columns[field])
    }

    pub(super) fn count_rows(&self) -> usize {
        self.layout.rows.len()
    }

    /// A field's first values.
    fn sample(&self, field: usize) -> impl Iterator<Item = Value> {
        (0..self.count_rows().min(CELLS_SAMPLED)).filter_map(move |row| Some(self.cell(row, field)?.value))
    }

    fn strings(&self, field: usize) -> impl Iterator<Item = &[u8]> {
        self.sample(field).filter_map(|value| self.sheet.string(value)).map(str::as_bytes)
    }

    fn number(&self, cell: &Cell, at: At<'_>, quantity: Quantity, style: Style) -> Result<f64> {
        let number = match cell.value {
            Value::Number(number) => number,
            Value::Truth(truth) => truth.into(),
            Value::Days(days) => {
                self.remarks.note(Remark::Days(at.field), at.row, self.sheet.label(cell.value).as_bytes());
                days
            }
            Value::Text(_) => {
                let text = self.sheet.string(cell.value).unwrap_or_default().as_bytes();
                number::read(text, style).map_err(|fault| at.bad_number(text, fault))?
            }
            Value::Date(_) => {
                return Err(at.error(format!("`{}` is a date, not a number", self.sheet.label(cell.value))));
            }
            Value::Uncalculated => return Err(uncalculated(at)),
        };
        if cell.is_merged && !number.is_nan() {
            if quantity == Quantity::Count {
                return Err(at.error(
                    "a count is merged over several rows, and could count once or in each; unmerge it",
                ));
            }
            self.remarks.note(Remark::MergedNumber(at.field), at.row, b"");
        }
        Ok(number)
    }
}

fn uncalculated(at: At<'_>) -> credint::Error {
    at.error("this formula has never been calculated; recalculate the workbook in a spreadsheet program, and save it")
}

impl Labelled for SheetTable {
    fn suspects(&self) -> Suspects {
        let rows = self.count_rows().min(CELLS_SAMPLED / self.layout.columns.len().max(1));
        let numbers: Vec<u64> = (0..rows).map(|row| number_of(self.row(row))).collect();
        // Any value that is no string stands as a number here: it is not empty, and names nothing.
        let text = |cell: &Cell| self.sheet.string(cell.value).unwrap_or("0");
        Suspects::among(self, &numbers, |row, field| self.cell(row, field).map_or("", text).as_bytes())
    }
}

impl Frame for SheetTable {
    fn schema(&self) -> &Schema {
        &self.layout.schema
    }

    fn holds_text(&self, field: usize) -> bool {
        if self.sample(field).any(|value| self.sheet.string(value).is_none()) {
            return !are_mostly_values(self.sample(field).map(|value| self.sheet.shape(value)));
        }
        // Digits that were stored as text are codes. With decimals, they are numbers that were pasted in.
        let column = Column::new(self.strings(field));
        column.holds_text() || column.has_only_digits()
    }

    fn scan(self: Box<Self>, wanted: &Wanted) -> Result<Scan> {
        let column = |field| Column::new(self.strings(field));
        let has_numbers = |field| self.sample(field).any(|value| matches!(value, Value::Number(_)));
        let context = |field| if has_numbers(field) { Context::AmongNumbers } else { Context::Alone };
        let number = |&(field, quantity)| {
            (field, quantity, column(field).style(quantity, context(field), &self.options))
        };
        let label = |&(field, used_as)| (field, column(field).placeholders(used_as, &self.options));
        let numbers = wanted.numbers.iter().map(number).collect();
        let labels = wanted.labels.iter().map(label).collect();
        let findings = self.remarks.findings(self.schema());
        let rows = self.count_rows();
        let step = wanted.most_rows.unwrap_or(ROWS_IN_A_CHUNK).clamp(1, ROWS_IN_A_CHUNK);
        let plan = Arc::new(Plan { table: *self, numbers, labels, wanted: wanted.clone() });
        let chunks = (0..rows).step_by(step).map(move |start| {
            Ok(Box::new(Slice { plan: plan.clone(), rows: start..rows.min(start + step) }) as Box<dyn Chunk>)
        });
        Ok(Scan { findings, ..Scan::new(chunks, Some(rows)) })
    }
}

/// A table, and how each wanted field is read.
struct Plan {
    table: SheetTable,
    numbers: Vec<(usize, Quantity, Style)>,
    labels: Vec<(usize, Placeholders)>,
    wanted: Wanted,
}

struct Slice {
    plan: Arc<Plan>,
    rows: Range<usize>,
}

impl Chunk for Slice {
    fn count_rows(&self) -> usize {
        self.rows.len()
    }

    fn decode(self: Box<Self>) -> Result<Columns> {
        let Plan { table, numbers, labels, wanted } = &*self.plan;
        let rows = || self.rows.clone();
        let at = |row, field| At { schema: table.schema(), row: number_of(table.row(row)), field };
        let mut columns = Columns::new(rows().map(|row| number_of(table.row(row))).collect());
        for &(field, quantity, style) in numbers {
            let number = |row| {
                table
                    .cell(row, field)
                    .map_or(Ok(f64::NAN), |cell| table.number(cell, at(row, field), quantity, style))
            };
            columns.push_numbers(wanted.tolerate(field, rows().map(number).collect(), Vec::new())?);
        }
        for &(field, placeholders) in labels {
            let text = |row| match table.cell(row, field).map(|cell| cell.value) {
                Some(Value::Uncalculated) => Err(uncalculated(at(row, field))),
                value => Ok(value.map(|value| table.sheet.label(value))),
            };
            let labels = rows().map(text).collect::<Result<Vec<_>>>().and_then(|texts| {
                Labels::of(texts.iter().map(Option::as_deref), |text, offset| {
                    at(self.rows.start + offset, field).label(text, placeholders, &table.remarks)
                })
            });
            columns.push_labels(wanted.tolerate(field, labels, Labels::default())?);
        }
        Ok(columns)
    }
}
