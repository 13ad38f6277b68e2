//! A Parquet file, or a folder of them, as a [`Frame`].

mod file;
mod folder;
mod rows;

use std::collections::VecDeque;

use arrow_schema::DataType;
use credint::frame::{Frame, RowUnit, Scan, Schema, Wanted};
use credint::text::excerpt;
use credint::{Exec, Result, Stage, refuse};

use self::file::ParquetFile;
use self::folder::Part;
use self::rows::{Rows, Source};
use super::arrow;
use super::bytes::{Opened, unreadable};
use super::column::{CELLS_SAMPLED, Column};
use super::header::CELLS_SEEN;
use super::kind::Kind;
use super::options::Options;
use super::remarks::{said, saying};
use super::totals::{Labelled, Suspects};

pub(super) struct ParquetTable {
    /// The first file's leaves, and then the columns that its folders give.
    schema: Schema,
    first: Source,
    others: VecDeque<Part>,
    options: Options,
    streams: bool,
    exec: Exec,
}

pub(super) fn open(opened: Opened, options: &Options, streams: bool, exec: &Exec) -> Result<ParquetTable> {
    let name = opened.name.clone();
    let (first, others) = match &opened.folder {
        Some(folder) => {
            let mut parts = VecDeque::from(folder::parts(folder).map_err(|error| unreadable(&name, error))?);
            let Some(first) = parts.pop_front() else {
                refuse!(Data, "{name} is a folder with no Parquet parts")
            };
            (Source::of_part(first)?, parts)
        }
        None => (Source::new(opened, Vec::new())?, VecDeque::new()),
    };
    let leaves = &first.file.leaves;
    let mut fields: Vec<String> = leaves.iter().map(|leaf| leaf.name.clone()).collect();
    let keys: Vec<String> =
        first.partition.iter().map(|(key, _)| key.clone()).filter(|key| !fields.contains(key)).collect();
    fields.extend(keys);
    let mut schema = Schema::new(name, fields, RowUnit::Row);
    let index_names = first.file.index_names();
    let is_incidental =
        |&field: &usize| leaves[field].obstacle.is_some() || index_names.contains(&leaves[field].name);
    schema.incidental.extend((0..leaves.len()).filter(is_incidental));
    Ok(ParquetTable { schema, first, others, options: options.clone(), streams, exec: exec.clone() })
}

impl Source {
    fn new(opened: Opened, partition: Vec<(String, String)>) -> Result<Self> {
        let name = opened.name.clone();
        let file = ParquetFile::new(opened.into_file()?).map_err(|error| unreadable(&name, error))?;
        Ok(Self { name, file, partition })
    }

    fn of_part(Part { path, partition }: Part) -> Result<Self> {
        let opened = Opened::new(&path, false, &Exec::default())?;
        if opened.kind != Kind::Parquet {
            refuse!(
                Data,
                "{} is not Parquet; a folder is read only if it holds Parquet parts and nothing else",
                opened.name
            );
        }
        Self::new(opened, partition)
    }
}

impl ParquetTable {
    /// None for a column that the folders give.
    fn data_type(&self, field: usize) -> Option<&DataType> {
        self.first.file.leaves.get(field).map(|leaf| arrow::plain(&leaf.data_type))
    }
}

impl Labelled for ParquetTable {
    /// Only a small file's labels are looked at, since the totals of a large one are plain from their sums.
    fn suspects(&self) -> Suspects {
        let file = &self.first.file;
        let fields = 0..file.leaves.len().min(CELLS_SEEN);
        let strings: Vec<usize> =
            fields.filter(|&field| self.data_type(field).is_some_and(DataType::is_string)).collect();
        if strings.is_empty() || file.rows().saturating_mul(strings.len()) > CELLS_SAMPLED {
            return Suspects::default();
        }
        let mut texts: Vec<Vec<Vec<u8>>> = vec![Vec::new(); strings.len()];
        // A column that cannot be read says nothing, and fails the run only if it is used.
        let mut batches = file.batches(&strings, CELLS_SAMPLED).ok();
        while let Some(Ok(Some((_, columns)))) = batches.as_mut().map(|batches| batches.next()) {
            for (texts, cells) in texts.iter_mut().zip(&columns) {
                texts.extend(cells.strings());
            }
        }
        let numbers: Vec<u64> = (1..=texts[0].len() as u64).collect();
        // Any other value stands as a number here: it is not empty, and names nothing.
        let cell =
            |row: usize, field| strings.binary_search(&field).map_or(&b"0"[..], |column| &texts[column][row]);
        Suspects::among(self, &numbers, cell)
    }
}

impl Frame for ParquetTable {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn holds_text(&self, field: usize) -> bool {
        if let Some(data_type) = self.data_type(field) {
            return !arrow::holds_numbers(data_type) || self.first.file.leaves[field].obstacle.is_some();
        }
        let pairs = self.others.iter().flat_map(|part| &part.partition).chain(&self.first.partition);
        let values =
            pairs.filter(|(key, _)| *key == self.schema.fields[field]).map(|(_, value)| value.as_bytes());
        Column::new(values).holds_text()
    }

    fn scan(self: Box<Self>, wanted: &Wanted) -> Result<Scan> {
        let (name, column) = (&self.schema.name, |field: usize| excerpt(&self.schema.fields[field]));
        let obstacle = |field: usize| Some((field, self.first.file.leaves.get(field)?.obstacle?));
        if let Some((field, obstacle)) = wanted.fields().find_map(obstacle) {
            refuse!(Data, "{name}: the column `{}` {obstacle}", column(field));
        }
        let numbers =
            wanted.numbers.iter().map(|&(field, _)| field).filter(|field| !wanted.tolerated.contains(field));
        let durations = numbers.filter(|&field| matches!(self.data_type(field), Some(DataType::Duration(_))));
        let warnings: Vec<_> = durations
            .map(|field| said(format!("{name}: the durations in `{}` are read in seconds", column(field))))
            .collect();

        let Self { schema, first, others, options, streams, exec } = *self;
        let expected_rows = first.file.rows().saturating_mul(1 + others.len());
        let meter = exec.begin(Stage { label: &schema.name, total: Some(expected_rows as u64), streams });
        let sources = std::iter::once(Ok(first)).chain(others.into_iter().map(Source::of_part));
        let rows = Rows::new(Box::new(sources), schema, wanted.clone(), options, meter);
        Ok(saying(Scan::new(rows, Some(expected_rows)), warnings))
    }
}
