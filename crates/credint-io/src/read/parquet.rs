//! A Parquet file, as text.

use std::fs::File;

use credint::names::is_same_name;
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::Result;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::ColumnDescPtr;

use super::bytes::Stream;
use super::converted::{Output, convert};

/// The most cells decoded at a time.
const CELLS_AT_ONCE: usize = 8192;

/// If any column is `wanted`, the others are left empty and never decoded. Lists are always left out.
pub(super) fn text(file: File, wanted: Vec<String>) -> Stream {
    convert(move |out| write(file, &wanted, out).map_err(|error| error.to_string()))
}

fn write(file: File, wanted: &[String], out: &mut Output) -> Result<(), Box<dyn std::error::Error>> {
    let reader = SerializedFileReader::new(file)?;
    let leaves = reader.metadata().file_metadata().schema_descr().columns().iter().enumerate();
    let columns: Vec<(usize, &ColumnDescPtr)> =
        leaves.filter(|(_, column)| column.max_rep_level() == 0).collect();
    let is_wanted =
        |column: &ColumnDescPtr| wanted.iter().any(|name| is_same_name(name, &column.path().string()));
    let takes_all = !columns.iter().any(|(_, column)| is_wanted(column));
    for (i, (_, column)) in columns.iter().enumerate() {
        out.text.extend((i > 0).then_some(b','));
        out.quoted(&column.path().string());
    }
    out.end_line()?;
    for group in
        (0..reader.num_row_groups()).filter(|_| !columns.is_empty()).map(|index| reader.get_row_group(index))
    {
        let group = group?;
        let open = |&(index, column): &(usize, &ColumnDescPtr)| {
            (takes_all || is_wanted(column)).then(|| group.get_column_reader(index)).transpose()
        };
        let mut readers = columns.iter().map(open).collect::<Result<Vec<_>>>()?;
        let (mut cells, mut left) =
            (vec![Vec::new(); columns.len()], usize::try_from(group.metadata().num_rows())?);
        while left > 0 {
            let rows = left.min((CELLS_AT_ONCE / readers.iter().flatten().count()).max(16));
            for ((reader, cells), (_, column)) in readers.iter_mut().zip(&mut cells).zip(&columns) {
                let Some(reader) = reader else { continue };
                read(reader, column, rows, cells)?;
                if cells.len() != rows {
                    return Err(format!("the column `{}` is cut short", column.path().string()).into());
                }
            }
            for row in 0..rows {
                for (i, cells) in cells.iter().enumerate() {
                    out.text.extend((i > 0).then_some(b','));
                    write_cell(cells.get(row).unwrap_or(&Field::Null), out);
                }
                out.end_line()?;
            }
            left -= rows;
        }
    }
    Ok(())
}

/// Replaces `cells` with a column's next `rows`.
fn read(
    reader: &mut ColumnReader,
    column: &ColumnDescPtr,
    rows: usize,
    cells: &mut Vec<Field>,
) -> Result<()> {
    fn typed<T: DataType>(
        reader: &mut ColumnReaderImpl<T>,
        (column, rows, cells): (&ColumnDescPtr, usize, &mut Vec<Field>),
        field: impl Fn(T::T) -> Result<Field>,
    ) -> Result<()> {
        let (mut levels, mut values) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        let (count, ..) = reader.read_records(rows, Some(&mut levels), None, &mut values)?;
        let mut values = values.into_iter();
        for row in 0..count {
            let is_null = levels.get(row).is_some_and(|&level| level < column.max_def_level());
            cells.push(if is_null { None } else { values.next() }.map_or(Ok(Field::Null), &field)?);
        }
        Ok(())
    }
    cells.clear();
    let job = (column, rows, cells);
    match reader {
        ColumnReader::BoolColumnReader(reader) => typed(reader, job, |value| Ok(Field::Bool(value))),
        ColumnReader::Int32ColumnReader(reader) => {
            typed(reader, job, |value| Ok(Field::convert_int32(column, value)))
        }
        ColumnReader::Int64ColumnReader(reader) => {
            typed(reader, job, |value| Ok(Field::convert_int64(column, value)))
        }
        ColumnReader::Int96ColumnReader(reader) => {
            typed(reader, job, |value| Ok(Field::convert_int96(column, value)))
        }
        ColumnReader::FloatColumnReader(reader) => {
            typed(reader, job, |value| Ok(Field::Double(value.into())))
        }
        ColumnReader::DoubleColumnReader(reader) => typed(reader, job, |value| Ok(Field::Double(value))),
        ColumnReader::ByteArrayColumnReader(reader) => {
            typed(reader, job, |value| Field::convert_byte_array(column, value))
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            typed(reader, job, |value| Field::convert_byte_array(column, value.into()))
        }
    }
}

fn write_cell(cell: &Field, out: &mut Output) {
    match cell {
        Field::Null => {}
        Field::Str(text) => out.quoted(text),
        Field::Bytes(bytes) => out.quoted(&String::from_utf8_lossy(bytes.data())),
        Field::Double(value) => out.number(*value),
        Field::Bool(value) => out.quoted(if *value { "true" } else { "false" }),
        Field::Long(value) => out.text.extend_from_slice(itoa::Buffer::new().format(*value).as_bytes()),
        Field::Int(value) => out.text.extend_from_slice(itoa::Buffer::new().format(*value).as_bytes()),
        other => out.quoted(&other.to_string()),
    }
}
