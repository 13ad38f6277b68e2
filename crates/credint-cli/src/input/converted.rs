//! Workbooks and Parquet files as comma-separated text, so that one reader serves every format.

use std::fs::File;
use std::io::{self, Cursor, Read, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use calamine::{DataRef, Reader, SheetVisible, Xlsx};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::bytes::{Stream, guarded};
use super::header::same_name;

/// A whole workbook, shared by the readers of its sheets.
pub type Bytes = std::sync::Arc<[u8]>;

/// A workbook's sheets, each with whether it is visible.
pub fn sheets(workbook: Bytes) -> Result<Vec<(String, bool)>, String> {
    guarded(|| {
        let workbook = Xlsx::new(Cursor::new(workbook))
            .map_err(|error| format!("it is not a sound xlsx workbook ({error})"))?;
        Ok(workbook
            .sheets_metadata()
            .iter()
            .map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible))
            .collect())
    })
}

/// One sheet, with a line for each row so that line numbers are row numbers.
pub fn sheet(workbook: Bytes, name: String) -> Stream {
    convert(move |out| {
        let mut workbook = Xlsx::new(Cursor::new(workbook)).map_err(|error| error.to_string())?;
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(|error| error.to_string())?;
        let (mut row, mut column) = (0, 0);
        while let Some(cell) = cells.next_cell().map_err(|error| error.to_string())? {
            let (at_row, at_column) = cell.get_position();
            if (at_row, at_column) < (row, column) || at_row > 1 << 20 || at_column > 1 << 14 {
                return Err("its cells are out of order, or beyond the limits of a sheet".into());
            } else if matches!(cell.get_value(), DataRef::Empty) {
                continue;
            }
            for _ in row..at_row {
                out.end_line()?;
                column = 0;
            }
            (column..at_column).for_each(|_| out.text.push(b','));
            (row, column) = (at_row, at_column);
            match cell.get_value() {
                DataRef::Int(value) => out.plain(value),
                DataRef::Float(value) => out.number(*value),
                DataRef::Bool(value) => out.plain(if *value { "TRUE" } else { "FALSE" }),
                DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                    out.quoted(text)
                }
                DataRef::SharedString(text) => out.quoted(text),
                DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
                    (year, month, day, 0, 0, 0, 0) => out.plain(format_args!("{year}-{month:02}-{day:02}")),
                    (year, month, day, h, m, s, _) => {
                        out.plain(format_args!("{year}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}"))
                    }
                },
                DataRef::Error(error) => out.quoted(&error.to_string()),
                DataRef::Empty => {}
            }
        }
        out.end_line()
    })
}

/// A Parquet file. If any column is `wanted`, the others are left empty and never decoded.
pub fn parquet(file: File, wanted: Vec<String>) -> Stream {
    convert(move |out| {
        let reader = SerializedFileReader::new(file).map_err(|error| error.to_string())?;
        let schema = reader.metadata().file_metadata().schema();
        let is_wanted = |field: &Type| wanted.iter().any(|name| same_name(name, field.name()));
        let takes_all = !schema.get_fields().iter().any(|field| is_wanted(field));
        let taken: Vec<bool> =
            schema.get_fields().iter().map(|field| takes_all || is_wanted(field)).collect();
        for (i, field) in schema.get_fields().iter().enumerate() {
            out.text.extend((i > 0).then_some(b','));
            out.quoted(field.name());
        }
        out.end_line()?;
        let fields = schema
            .get_fields()
            .iter()
            .zip(&taken)
            .filter(|(_, taken)| **taken)
            .map(|(field, _)| field.clone());
        let projection = Type::group_type_builder(schema.name())
            .with_fields(fields.collect())
            .build()
            .map_err(|error| error.to_string())?;
        for row in reader.get_row_iter(Some(projection)).map_err(|error| error.to_string())? {
            let row = row.map_err(|error| error.to_string())?;
            let mut values = row.get_column_iter().map(|(_, value)| value);
            for (i, &is_taken) in taken.iter().enumerate() {
                out.text.extend((i > 0).then_some(b','));
                match is_taken.then(|| values.next()).flatten() {
                    None | Some(Field::Null) => {}
                    Some(Field::Str(text)) => out.quoted(text),
                    Some(Field::Bytes(bytes)) => out.quoted(&String::from_utf8_lossy(bytes.data())),
                    Some(Field::Double(value)) => out.number(*value),
                    Some(Field::Float(value)) => out.number(f64::from(*value)),
                    Some(Field::Long(value)) => out.text.extend(itoa::Buffer::new().format(*value).bytes()),
                    Some(Field::Int(value)) => out.text.extend(itoa::Buffer::new().format(*value).bytes()),
                    Some(other) => out.quoted(&other.to_string()),
                }
            }
            out.end_line()?;
        }
        Ok(())
    })
}

type Chunk = Result<Vec<u8>, String>;

struct Output {
    text: Vec<u8>,
    sender: SyncSender<Chunk>,
}

impl Output {
    fn plain(&mut self, value: impl std::fmt::Display) {
        let _ = write!(self.text, "{value}");
    }

    fn number(&mut self, value: f64) {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value);
        self.text.extend(digits.strip_suffix(".0").unwrap_or(digits).bytes());
    }

    fn quoted(&mut self, text: &str) {
        let needs_quotes = text.contains([',', '"']) || (text.starts_with('#') && !text.starts_with("# "));
        self.text.extend(needs_quotes.then_some(b'"'));
        for byte in text.bytes() {
            self.text.push(if byte == b'\n' || byte == b'\r' { b' ' } else { byte });
            self.text.extend((byte == b'"').then_some(b'"'));
        }
        self.text.extend(needs_quotes.then_some(b'"'));
    }

    fn end_line(&mut self) -> Result<(), String> {
        self.text.push(b'\n');
        if self.text.len() < 60 << 10 {
            return Ok(());
        }
        self.sender
            .send(Ok(std::mem::replace(&mut self.text, Vec::with_capacity(64 << 10))))
            .map_err(|_| "the reader has gone".into())
    }
}

/// Runs a conversion on its own thread, a little ahead of whoever reads it.
fn convert(write: impl FnOnce(&mut Output) -> Result<(), String> + Send + 'static) -> Stream {
    let (sender, receiver) = sync_channel(4);
    let failed = sender.clone();
    let started = std::thread::Builder::new().spawn(move || {
        let mut out = Output { text: Vec::new(), sender };
        let outcome = guarded(|| write(&mut out));
        let _ = out.sender.send(outcome.map(|()| out.text));
    });
    if let Err(error) = started {
        let _ = failed.send(Err(error.to_string()));
    }
    Box::new(Chunks { receiver, current: Cursor::default() })
}

struct Chunks {
    receiver: Receiver<Chunk>,
    current: Cursor<Vec<u8>>,
}

impl Read for Chunks {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(chunk) = self.receiver.recv() else { return Ok(0) };
            self.current = Cursor::new(chunk.map_err(io::Error::other)?);
        }
        self.current.read(buffer)
    }
}
