//! The rows of one Parquet file after another, in chunks.

use std::sync::Arc;

use arrow_array::{ArrayRef, StringArray};
use credint::frame::{Chunk, Columns, Labels, Schema, Wanted};
use credint::text::excerpt;
use credint::{Meter, Result, refuse};
use foldhash::HashMap;

use super::file::{Batches, ParquetFile};
use crate::read::arrow::Cells;
use crate::read::bytes::unreadable;
use crate::read::cell::At;
use crate::read::column::Placeholders;
use crate::read::number::Style;
use crate::read::options::{Na, Options};
use crate::read::remarks::Remarks;

/// A chunk of this many cells, and what is made from it, stay in a core's cache.
const CELLS_IN_A_CHUNK: usize = 32_768;
/// Each column of a batch has a cost of its own, which a wide table should not pay for every few rows.
const LEAST_ROWS: usize = 128;

/// A file, with the columns that its folders give all its rows.
pub(super) struct Source {
    pub name: String,
    pub file: ParquetFile,
    pub partition: Vec<(String, String)>,
}

/// Where a wanted field is found.
enum Origin {
    /// At this position in a batch.
    Read(usize),
    Constant(String),
}

/// A source that is being read.
struct Reading {
    name: String,
    batches: Batches,
    /// For each of the wanted numbers, and then each of the labels.
    origins: Vec<Origin>,
}

/// What every chunk needs.
struct Plan {
    schema: Schema,
    wanted: Wanted,
    options: Options,
}

pub(super) struct Rows {
    sources: Box<dyn Iterator<Item = Result<Source>> + Send>,
    reading: Option<Reading>,
    plan: Arc<Plan>,
    /// How each wanted number is written, if it is a string. The first chunk settles that.
    styles: Option<Arc<[Style]>>,
    next_row: u64,
    meter: Meter,
}

impl Plan {
    /// Parts may have their columns in any order, so each is found by its name.
    fn start(&self, Source { name, file, partition }: Source) -> Result<Reading> {
        let leaves: HashMap<&str, usize> =
            file.leaves.iter().map(|leaf| leaf.name.as_str()).zip(0..).collect();
        let leaf_of = |field: usize| leaves.get(self.schema.fields[field].as_str()).copied();
        let mut read: Vec<usize> = self.wanted.fields().filter_map(leaf_of).collect();
        read.sort_unstable();
        read.dedup();
        let origin = |field: usize| {
            let column = &self.schema.fields[field];
            match (leaf_of(field), partition.iter().find(|(key, _)| key == column)) {
                (Some(leaf), _) if file.leaves[leaf].obstacle.is_none() => {
                    Ok(Origin::Read(read.partition_point(|&other| other < leaf)))
                }
                (None, Some((_, value))) => Ok(Origin::Constant(value.clone())),
                _ => refuse!(Data, "{name} lacks the column `{}`, which the first part has", excerpt(column)),
            }
        };
        let origins: Vec<Origin> = self.wanted.fields().map(origin).collect::<Result<_>>()?;
        let rows = (CELLS_IN_A_CHUNK / origins.len().max(1)).max(LEAST_ROWS);
        let rows = rows.min(self.wanted.most_rows.unwrap_or(rows)).max(1);
        let batches = file.batches(&read, rows).map_err(|error| unreadable(&name, error))?;
        Ok(Reading { name, batches, origins })
    }
}

impl Reading {
    /// The number of rows, and the cells of each wanted field.
    fn next(&mut self) -> Result<Option<(usize, Vec<Cells>)>> {
        let batch = self.batches.next().map_err(|error| unreadable(&self.name, error))?;
        let Some((rows, read)) = batch else { return Ok(None) };
        let mut columns = Vec::with_capacity(self.origins.len());
        for origin in &self.origins {
            match origin {
                Origin::Read(position) => columns.push(read[*position].clone()),
                Origin::Constant(value) => {
                    let repeated: ArrayRef = Arc::new(StringArray::new_repeated(value, rows));
                    Cells::flatten(&repeated, None, &mut columns);
                }
            }
        }
        Ok(Some((rows, columns)))
    }
}

impl Rows {
    pub fn new(
        sources: Box<dyn Iterator<Item = Result<Source>> + Send>,
        schema: Schema,
        wanted: Wanted,
        options: Options,
        meter: Meter,
    ) -> Self {
        let plan = Arc::new(Plan { schema, wanted, options });
        Self { sources, reading: None, plan, styles: None, next_row: 1, meter }
    }

    fn next_chunk(&mut self) -> Result<Option<Box<dyn Chunk>>> {
        let (rows, columns) = loop {
            if let Some(batch) = self.reading.as_mut().map(Reading::next).transpose()?.flatten() {
                break batch;
            }
            let Some(source) = self.sources.next() else { return Ok(None) };
            self.reading = Some(self.plan.start(source?)?);
        };
        let Plan { wanted, options, .. } = &*self.plan;
        let style = |(&(_, quantity), cells): (_, &Cells)| cells.style(quantity, options);
        let styles =
            self.styles.get_or_insert_with(|| wanted.numbers.iter().zip(&columns).map(style).collect());
        let batch = Batch {
            first_row: self.next_row,
            rows,
            columns,
            styles: styles.clone(),
            plan: self.plan.clone(),
        };
        self.next_row += rows as u64;
        (self.meter)(rows as u64);
        Ok(Some(Box::new(batch)))
    }
}

impl Iterator for Rows {
    type Item = Result<Box<dyn Chunk>>;

    fn next(&mut self) -> Option<Self::Item> {
        let chunk = self.next_chunk().transpose();
        if !matches!(chunk, Some(Ok(_))) {
            self.sources = Box::new(std::iter::empty());
            self.reading = None;
            self.meter = Box::new(drop);
        }
        chunk
    }
}

struct Batch {
    first_row: u64,
    rows: usize,
    /// The wanted numbers, and then the labels.
    columns: Vec<Cells>,
    styles: Arc<[Style]>,
    plan: Arc<Plan>,
}

impl Chunk for Batch {
    fn count_rows(&self) -> usize {
        self.rows
    }

    fn decode(self: Box<Self>) -> Result<Columns> {
        let Plan { schema, wanted, options } = &*self.plan;
        // Parquet has nulls of its own, so nothing is assumed and there is nothing to remark on.
        let placeholders = Placeholders { are: options.na.unwrap_or(Na::Label), is_assumed: false };
        let remarks = Remarks::default();
        let mut decoded = Columns::new((self.first_row..self.first_row + self.rows as u64).collect());
        for (position, (field, cells)) in wanted.fields().zip(&self.columns).enumerate() {
            let first = At { schema, row: self.first_row, field };
            match self.styles.get(position) {
                Some(&style) => {
                    decoded.push_numbers(wanted.tolerate(field, cells.numbers(first, style), Vec::new())?)
                }
                None => decoded.push_labels(wanted.tolerate(
                    field,
                    cells.labels(first, placeholders, &remarks),
                    Labels::default(),
                )?),
            }
        }
        Ok(decoded)
    }
}
