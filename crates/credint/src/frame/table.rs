//! Columns in memory.

use std::ops::Range;
use std::sync::Arc;

use super::columns::{Columns, Labels};
use super::numeric::Numeric;
use super::scan::{Chunk, Frame, Scan, Wanted};
use super::schema::{RowUnit, Schema};
use super::words;
use crate::error::Result;
use crate::refuse;
use crate::text::excerpt;

/// A chunk of about this many cells stays in a core's cache.
const CELLS_IN_A_CHUNK: usize = 32_768;

/// Named columns in memory, as a [`Frame`].
///
/// ```
/// # use credint::frame::Table;
/// let visits = Table::new().with_labels("arm", ["A", "B", "A"]).with_numbers("bought", [false, true, true]);
/// ```
#[derive(Debug, Clone)]
pub struct Table {
    schema: Schema,
    fields: Vec<Field>,
}

#[derive(Debug, Clone)]
enum Field {
    Numbers(Vec<f64>),
    Labels(Vec<String>),
}

impl Field {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Labels(labels) => labels.len(),
        }
    }
}

impl Default for Table {
    fn default() -> Self {
        Self::new()
    }
}

impl Table {
    /// A table with no columns yet.
    pub fn new() -> Self {
        Self::named("the table", RowUnit::Row)
    }

    pub(crate) fn named(name: &str, row_unit: RowUnit) -> Self {
        Self { schema: Schema::new(name, Vec::new(), row_unit), fields: Vec::new() }
    }

    /// Adds a column of numbers or booleans. NaN or None is a missing cell.
    pub fn with_numbers(self, name: impl Into<String>, numbers: impl IntoIterator<Item: Numeric>) -> Self {
        self.with(name.into(), Field::Numbers(numbers.into_iter().map(|number| number.to_f64()).collect()))
    }

    /// Adds a column of text. Only a blank text is a missing cell.
    pub fn with_labels(self, name: impl Into<String>, labels: impl IntoIterator<Item: Into<String>>) -> Self {
        self.with(name.into(), Field::Labels(labels.into_iter().map(Into::into).collect()))
    }

    fn with(mut self, name: String, field: Field) -> Self {
        self.schema.fields.push(name);
        self.fields.push(field);
        self
    }

    fn rows(&self) -> Result<usize> {
        let rows = self.fields.first().map_or(0, Field::len);
        if let Some(other) = self.fields.iter().position(|field| field.len() != rows) {
            let [first_name, other_name] = [0, other].map(|field| excerpt(&self.schema.fields[field]));
            refuse!(
                Data,
                "`{first_name}` has {rows} rows, but `{other_name}` has {}",
                self.fields[other].len()
            );
        }
        Ok(rows)
    }

    fn number_in_text(&self, text: &str, field: usize, row: usize) -> Result<f64> {
        let cell = text.trim().as_bytes();
        match words::outcome(cell).or_else(|| fast_float2::parse(cell).ok()) {
            Some(number) => Ok(number),
            None if words::is_missing(cell) => Ok(f64::NAN),
            None => {
                let place = self.schema.place_of_cells(row as u64 + 1, [field]);
                refuse!(Data, "{place}: `{}` is not a number", excerpt(text))
            }
        }
    }
}

impl Frame for Table {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn holds_text(&self, field: usize) -> bool {
        matches!(self.fields[field], Field::Labels(_))
    }

    fn scan(self: Box<Self>, wanted: &Wanted) -> Result<Scan> {
        let rows = self.rows()?;
        let width = wanted.numbers.len() + wanted.labels.len();
        let step = (CELLS_IN_A_CHUNK / width.max(1)).min(wanted.most_rows.unwrap_or(usize::MAX)).max(1);
        let table: Arc<Self> = self.into();
        let wanted = Arc::new(wanted.clone());
        let chunks = (0..rows).step_by(step).map(move |start| {
            let slice =
                Slice { table: table.clone(), wanted: wanted.clone(), rows: start..rows.min(start + step) };
            Ok(Box::new(slice) as Box<dyn Chunk>)
        });
        Ok(Scan::new(chunks, Some(rows)))
    }
}

struct Slice {
    table: Arc<Table>,
    wanted: Arc<Wanted>,
    rows: Range<usize>,
}

impl Chunk for Slice {
    fn count_rows(&self) -> usize {
        self.rows.len()
    }

    fn decode(self: Box<Self>) -> Result<Columns> {
        let Self { table, wanted, rows } = *self;
        let mut columns = Columns::new(rows.clone().map(|row| row as u64 + 1).collect());
        for &(field, _) in &wanted.numbers {
            match &table.fields[field] {
                Field::Numbers(numbers) => columns.push_numbers(numbers[rows.clone()].iter().copied()),
                Field::Labels(labels) => {
                    let numbers = rows.clone().map(|row| table.number_in_text(&labels[row], field, row));
                    columns.push_numbers(numbers.collect::<Result<Vec<f64>>>()?);
                }
            }
        }
        for &(field, _) in &wanted.labels {
            columns.push_labels(match &table.fields[field] {
                Field::Labels(labels) => {
                    Labels::of(labels[rows.clone()].iter().map(Some), |&label, _| Ok(label))?
                }
                Field::Numbers(numbers) => {
                    let cells = numbers[rows.clone()].iter().map(|number| Some(number.to_bits()));
                    Labels::of(cells, |&bits, _| Ok(words::of_number(f64::from_bits(bits))))?
                }
            });
        }
        Ok(columns)
    }
}
