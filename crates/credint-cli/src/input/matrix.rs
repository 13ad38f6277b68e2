//! Reading whole columns into memory, for draws and regressions.

use credint_core::plumbing::check;
use indexmap::IndexSet;

use super::column::{Column, Label, Skipped};
use super::records::Block;
use super::table::{Schema, Table};
use crate::error::Result;
use crate::parallel::in_order;

/// Rows gathered before they are dealt out, so that each column is written a few cache lines at a time.
const ROWS_AT_ONCE: usize = 32;

#[derive(Clone)]
pub enum Field {
    Number(Column),
    /// Stored as the position of its text among the field's levels.
    Level(Label),
}

#[derive(Default)]
pub struct Matrix {
    pub columns: Vec<Vec<f64>>,
    /// For each field, its distinct texts in order of first appearance.
    pub levels: Vec<IndexSet<Vec<u8>, foldhash::fast::RandomState>>,
    pub rows: usize,
    pub skipped: Skipped,
}

/// How a table's rows become a matrix's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rows {
    /// A row with a missing cell is skipped and counted.
    Complete,
    /// A missing cell is NaN, and a last line that was cut short is left out.
    Sampled,
}

#[derive(Default)]
struct Part {
    /// Row by row. A level holds the end of its text in `texts`.
    values: Vec<f64>,
    texts: Vec<u8>,
    skipped: Skipped,
    bytes: usize,
}

/// How a table ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Whole,
    /// Its last row has every cell but no newline, so the last number may be cut short.
    Unterminated,
    /// Its last line lacked cells, and was left out.
    Cut,
}

impl Matrix {
    /// Appends a table's rows. `expected_bytes` is the size of this table and of any to follow, if known.
    pub fn append(
        &mut self,
        table: Table,
        fields: &[Field],
        rule: Rows,
        expected_bytes: Option<u64>,
    ) -> Result<Ending> {
        self.columns.resize_with(fields.len(), Vec::new);
        self.levels.resize_with(fields.len(), Default::default);
        let level_fields: Vec<usize> =
            (0..fields.len()).filter(|&i| matches!(fields[i], Field::Level(_))).collect();
        let (schema, mut ending, mut waiting) = (table.schema.clone(), Ending::Whole, Vec::new());
        let plain_index =
            |field: &Field| if let Field::Number(column) = field { column.plain_index() } else { None };
        let plain: Option<Vec<usize>> = fields.iter().map(plain_index).collect();
        let parse = |block: Block| match parse(&block, &schema, fields, plain.as_deref(), rule) {
            Err(_)
                if block.is_unfinished
                    && rule == Rows::Sampled
                    && fields.len() > 1
                    && is_cut(&block, &schema) =>
            {
                Ok((Part::default(), Ending::Cut))
            }
            part => part.map(|part| {
                let is_open = block.is_unfinished && !part.values.is_empty();
                (part, if is_open { Ending::Unterminated } else { Ending::Whole })
            }),
        };
        in_order(table, parse, |(mut part, end)| {
            let mut start = 0;
            for row in part.values.chunks_exact_mut(fields.len().max(1)).filter(|_| !level_fields.is_empty())
            {
                for &i in &level_fields {
                    let (text, levels) = (&part.texts[start..row[i] as usize], &mut self.levels[i]);
                    start += text.len();
                    row[i] = levels.get_index_of(text).unwrap_or_else(|| levels.insert_full(text.to_vec()).0)
                        as f64;
                }
            }
            if let Some(bytes) = expected_bytes.filter(|_| self.rows == 0 && part.values.len() > fields.len())
            {
                let rows = (part.values.len() / fields.len()) as f64 * bytes as f64 / part.bytes as f64;
                // The estimate may be far too high, so what it cannot have is left to be asked for when it is needed.
                drop(self.reserve((1.03 * rows) as usize + 8));
            }
            (ending, self.rows) = (end, self.rows + part.values.len() / fields.len().max(1));
            self.skipped.merge(part.skipped);
            if waiting.is_empty() {
                waiting = part.values
            } else {
                waiting.append(&mut part.values)
            }
            if waiting.len() >= ROWS_AT_ONCE * fields.len() {
                self.deal(&std::mem::take(&mut waiting))?;
            }
            Ok(())
        })?;
        self.deal(&waiting)?;
        Ok(ending)
    }

    /// Makes room for this many rows in all. Fails, where an allocation would abort, if there is not the memory.
    fn reserve(&mut self, rows: usize) -> Result<()> {
        let room = self.columns.first().map_or(rows, Vec::capacity);
        check::memory(rows.saturating_sub(room).saturating_mul(self.columns.len()))?;
        for column in &mut self.columns {
            let lacking = rows.saturating_sub(column.len());
            column.try_reserve_exact(lacking).map_err(|_| credint_core::Error::Memory { bytes: 8 * rows })?;
        }
        Ok(())
    }

    fn deal(&mut self, rows: &[f64]) -> Result<()> {
        let width = self.columns.len();
        if let Some(first) =
            self.columns.first().filter(|first| first.len() + rows.len() / width > first.capacity())
        {
            // Growing by a quarter keeps the copying linear, and wastes little near a limit.
            self.reserve((first.len() + rows.len() / width) / 4 * 5 + 4)?;
        }
        for (i, column) in self.columns.iter_mut().enumerate() {
            column.extend(rows.chunks_exact(width).map(|row| row[i]));
        }
        Ok(())
    }
}

/// Whether a last line lacks cells, or stops in the middle of a number.
fn is_cut(block: &Block, schema: &Schema) -> bool {
    block.for_each(schema, |_| Ok(())).is_err()
        || block.text.last().is_some_and(|byte| b"eE+-".contains(byte))
}

/// `plain` is the fields' positions, if each is one column with decimal points.
fn parse(
    block: &Block,
    schema: &Schema,
    fields: &[Field],
    plain: Option<&[usize]>,
    rule: Rows,
) -> Result<Part> {
    let mut part =
        Part { values: Vec::with_capacity(block.text.len() / 6), bytes: block.text.len(), ..Part::default() };
    let mut scratch = Vec::new();
    if plain.is_some_and(|indices| block.plain_numbers(schema, indices, &mut part.values).is_some()) {
        return Ok(part);
    }
    part.values.clear();
    block.for_each(schema, |record| {
        let (row_start, text_start, mut is_complete) = (part.values.len(), part.texts.len(), true);
        for field in fields {
            let value = match field {
                Field::Number(column) => column.read(schema, record)?,
                Field::Level(label) => {
                    let key = label.key(record, &mut scratch).filter(|key| *key != b"NA");
                    is_complete &= key.is_some();
                    part.texts.extend_from_slice(key.unwrap_or_default());
                    Some(part.texts.len() as f64)
                }
            };
            is_complete &= value.is_some();
            part.values.push(value.unwrap_or(f64::NAN));
        }
        if !is_complete && rule == Rows::Complete {
            part.values.truncate(row_start);
            part.texts.truncate(text_start);
            part.skipped.note(record.line);
        }
        Ok(())
    })?;
    Ok(part)
}
