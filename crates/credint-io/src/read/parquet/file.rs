//! One Parquet file: its columns, and batches of those that are wanted.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Fields, Schema};
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};
use serde_json::Value;

use crate::read::arrow::Cells;
use crate::read::guard::guarded;

/// A column that is no struct. One inside a struct is named `outer.inner`.
#[derive(Clone)]
pub(super) struct Leaf {
    pub name: String,
    pub data_type: DataType,
    /// Why it is not read, and the way out.
    pub obstacle: Option<&'static str>,
    /// The file's columns that store it. A list may take several.
    stored: Range<usize>,
    /// Its position at the top of the schema, unless it is in a struct.
    top: Option<usize>,
}

pub(super) struct ParquetFile {
    file: File,
    metadata: ArrowReaderMetadata,
    pub leaves: Vec<Leaf>,
}

fn stored_columns(data_type: &DataType) -> usize {
    use DataType::*;
    match data_type {
        Struct(fields) => fields.iter().map(|field| stored_columns(field.data_type())).sum(),
        List(item)
        | LargeList(item)
        | ListView(item)
        | LargeListView(item)
        | FixedSizeList(item, _)
        | Map(item, _) => stored_columns(item.data_type()),
        _ => 1,
    }
}

fn obstacle(field: &Field) -> Option<&'static str> {
    if field.data_type().is_nested() {
        Some("holds lists; unnest it into rows or columns first")
    } else if field.extension_type_name() == Some("pandas.period") {
        Some("holds pandas' periods, which are stored as counts since 1970; save it with astype(str)")
    } else {
        None
    }
}

fn add_leaves(fields: &Fields, outer: Option<&str>, leaves: &mut Vec<Leaf>) {
    for (position, field) in fields.iter().enumerate() {
        let name = outer.map_or_else(|| field.name().clone(), |outer| format!("{outer}.{}", field.name()));
        if let DataType::Struct(inner) = field.data_type() {
            add_leaves(inner, Some(&name), leaves);
            continue;
        }
        let start = leaves.last().map_or(0, |leaf| leaf.stored.end);
        let stored = start..start + stored_columns(field.data_type());
        leaves.push(Leaf {
            name,
            data_type: field.data_type().clone(),
            obstacle: obstacle(field),
            stored,
            top: outer.is_none().then_some(position),
        });
    }
}

impl ParquetFile {
    pub fn new(file: File) -> Result<Self, String> {
        let load =
            || ArrowReaderMetadata::load(&file, ArrowReaderOptions::new()).map_err(|error| error.to_string());
        let metadata = guarded(load)?;
        let mut leaves = Vec::new();
        add_leaves(metadata.schema().fields(), None, &mut leaves);
        Ok(Self { file, metadata, leaves })
    }

    pub fn rows(&self) -> usize {
        usize::try_from(self.metadata.metadata().file_metadata().num_rows()).unwrap_or(0)
    }

    /// The names of the columns that pandas saved its index in.
    pub fn index_names(&self) -> Vec<String> {
        let described = self.metadata.schema().metadata().get("pandas");
        let pandas: Value = described.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        pandas["index_columns"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .map(String::from)
            .collect()
    }

    /// Reads the leaves at these positions, which rise, so many rows at a time.
    pub fn batches(&self, positions: &[usize], rows: usize) -> Result<Batches, String> {
        let leaves = || positions.iter().map(|&position| &self.leaves[position]);
        let mask = ProjectionMask::leaves(
            self.metadata.parquet_schema(),
            leaves().flat_map(|leaf| leaf.stored.clone()),
        );
        // Strings are nearly always stored with a dictionary. Keeping it saves copying and hashing each one.
        let mut fields = self.metadata.schema().fields().to_vec();
        for top in leaves().filter(|leaf| leaf.data_type.is_string()).filter_map(|leaf| leaf.top) {
            let coded = DataType::Dictionary(Box::new(DataType::Int32), Box::new(DataType::Utf8));
            fields[top] = Arc::new(Field::clone(&fields[top]).with_data_type(coded));
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
        let recoded =
            guarded(|| Ok(ArrowReaderMetadata::try_new(self.metadata.metadata().clone(), options)))?;
        // The reader refuses a schema that it cannot give, and its own only takes longer.
        let metadata = recoded.unwrap_or_else(|_| self.metadata.clone());
        let groups = 0..metadata.metadata().num_row_groups();
        let file = self.file.try_clone().map_err(|error| error.to_string())?;
        Ok(Batches { file, metadata, mask, rows, groups, reader: None })
    }
}

/// Each group of rows has dictionaries of its own, so no batch spans two.
pub(super) struct Batches {
    file: File,
    metadata: ArrowReaderMetadata,
    mask: ProjectionMask,
    rows: usize,
    /// The groups that have not been started, and the reader of the one that has.
    groups: Range<usize>,
    reader: Option<ParquetRecordBatchReader>,
}

impl Batches {
    /// The number of rows, and a column for each leaf.
    pub fn next(&mut self) -> Result<Option<(usize, Vec<Cells>)>, String> {
        let batch = guarded(|| self.next_batch().map_err(|error| error.to_string()))?;
        Ok(batch.map(|batch| {
            let mut columns = Vec::new();
            batch.columns().iter().for_each(|array| Cells::flatten(array, None, &mut columns));
            (batch.num_rows(), columns)
        }))
    }

    fn next_batch(&mut self) -> Result<Option<RecordBatch>, Box<dyn std::error::Error>> {
        loop {
            if let Some(batch) = self.reader.as_mut().and_then(Iterator::next) {
                return Ok(Some(batch?));
            }
            let Some(group) = self.groups.next() else { return Ok(None) };
            let builder = ParquetRecordBatchReaderBuilder::new_with_metadata(
                self.file.try_clone()?,
                self.metadata.clone(),
            );
            let builder = builder.with_projection(self.mask.clone()).with_row_groups(vec![group]);
            self.reader = Some(builder.with_batch_size(self.rows).build()?);
        }
    }
}
