//! A table: its header, and its rows in blocks.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memrchr};

use super::bytes::{Kind, Opened, Stream, unreadable};
use super::header::{self, SEPARATORS, same_name};
use super::records::{Block, Cells, Fault, Separator, count_lines, line_end};
use super::{parquet, totals, workbook};
use crate::args::{DecimalMark, FileOptions};
use crate::error::{Error, Result, excerpt, refuse, suggestion};

const MOST_LINE_BYTES: usize = 64 << 20;
const MOST_COLUMNS: usize = 1_000_000;
const BLOCK_BYTES: usize = 256 << 10;
/// Rows kept from the start, to tell what each column holds.
const SAMPLE_CELLS: usize = 40_000;

/// What a command wants from a table.
pub struct Request<'a> {
    pub options: &'a FileOptions,
    /// Names that the header probably has.
    pub names: Vec<String>,
    /// Whether columns other than those may be read.
    pub needs_others: bool,
    /// Whether each row is printed as it is read, which calls for short blocks.
    pub streams: bool,
}

/// What is known of a table once its header is found.
pub struct Schema {
    pub file: String,
    /// A single column without a header has one empty name.
    pub names: Vec<String>,
    /// The text above the header.
    pub preamble: String,
    pub(super) separator: Separator,
    pub(super) least_cells: usize,
    /// False for Parquet, where every row is data.
    pub(super) has_comments: bool,
    /// The mark that the user gave.
    pub(super) decimal: Option<DecimalMark>,
    /// Whether numbers were stored as numbers, and so were written here with a point.
    pub(super) is_typed: bool,
    /// The line of a row of totals that was left out.
    pub(super) total_line: Option<u64>,
    /// The first rows' cells, row by row.
    pub(super) sample: Vec<Vec<u8>>,
    /// The decimal mark, if the sample proves one and only one.
    pub(super) proven_mark: std::sync::OnceLock<Option<DecimalMark>>,
}

/// Iterates over the blocks of rows.
pub struct Table {
    pub schema: Arc<Schema>,
    /// The file's size, where that is also the size of the text.
    pub size: Option<u64>,
    text: Text,
    next_line: u64,
    most_lines: usize,
    matches: usize,
    /// All of it was seen along with the header.
    is_short: bool,
}

/// Text that has been read and not yet handed out.
struct Text {
    stream: Option<Stream>,
    pending: Vec<u8>,
    /// Lines end in a lone carriage return.
    has_returns: bool,
}

impl Text {
    fn read_more(&mut self, file: &str) -> Result<()> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let (before, amount) = (self.pending.len(), BLOCK_BYTES.max(self.pending.len() / 2));
        if before > MOST_LINE_BYTES {
            refuse!("{file}: a line is longer than the limit of 64 MB, or a quote is never closed");
        }
        self.pending.reserve(amount);
        if stream
            .take(amount as u64)
            .read_to_end(&mut self.pending)
            .map_err(|error| unreadable(file, error))?
            < amount
        {
            self.stream = None;
        }
        self.has_returns |=
            before == 0 && count_lines(&self.pending) * 4 < memchr_iter(b'\r', &self.pending).count() as u64;
        if self.has_returns {
            self.pending[before..].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        Ok(())
    }

    /// The length of the whole lines that are pending.
    fn whole_lines(&self) -> usize {
        if self.stream.is_none() {
            self.pending.len()
        } else {
            memrchr(b'\n', &self.pending).map_or(0, |last| last + 1)
        }
    }
}

impl Table {
    pub fn open(path: &Path, request: &Request<'_>) -> Result<Self> {
        Self::from_opened(Opened::new(path, request.streams)?, request)
    }

    pub(super) fn from_opened(opened: Opened, request: &Request<'_>) -> Result<Self> {
        let (name, kind, size) = (opened.name.clone(), opened.kind, opened.size);
        if request.options.sheet.is_some() && kind != Kind::Workbook {
            refuse!("--sheet is for workbooks, and {name} is not one");
        }
        match kind {
            Kind::Text => Ok(Self {
                size,
                ..Self::new(name, kind, opened.into_text(request.options.encoding.as_deref())?, request)?
            }),
            Kind::Parquet => {
                let wanted = if request.needs_others { Vec::new() } else { request.names.clone() };
                Self::new(name, kind, parquet::text(opened.into_file()?, wanted), request)
            }
            Kind::Workbook => Self::from_workbook(&name, opened.into_file()?, request),
            Kind::NetCdf => refuse!("{name} is a NetCDF file, which only `credint draws` reads"),
        }
    }

    /// The sheet that was named, or else the only one that fits.
    fn from_workbook(name: &str, mut file: std::fs::File, request: &Request<'_>) -> Result<Self> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| unreadable(name, error))?;
        let bytes = workbook::Bytes::from(bytes);
        let sheets = workbook::sheets(bytes.clone()).map_err(|error| unreadable(name, error))?;
        let open = |sheet: &str| {
            let label =
                if sheets.len() == 1 { name.into() } else { format!("{name} (sheet {})", excerpt(sheet)) };
            Self::new(label, Kind::Workbook, workbook::sheet(bytes.clone(), sheet.into()), request)
        };
        if let Some(wanted) = &request.options.sheet {
            let by_number =
                wanted.parse::<usize>().ok().and_then(|number| sheets.get(number.wrapping_sub(1)));
            let found = sheets.iter().find(|(sheet, _)| same_name(sheet, wanted)).or(by_number);
            let hint = || suggestion(wanted, sheets.iter().map(|(sheet, _)| sheet.as_str()));
            return open(
                &found.ok_or_else(|| Error::input(format!("{name} has no sheet `{wanted}`; {}", hint())))?.0,
            );
        }
        let (mut fitting, mut failure): (Vec<(&str, Self)>, _) = (Vec::new(), None);
        let fitness = |table: &Self| {
            (
                table.matches,
                !table.schema.sample.is_empty(),
                table.schema.sample.iter().any(|cell| super::number::is_value(cell)),
            )
        };
        for (sheet, _) in sheets.iter().filter(|(_, is_visible)| *is_visible) {
            match open(sheet) {
                Ok(table) if fitting.first().is_none_or(|(_, best)| fitness(&table) >= fitness(best)) => {
                    fitting.retain(|(_, other)| fitness(other) == fitness(&table));
                    fitting.truncate(8);
                    fitting.push((sheet, table));
                }
                Ok(_) => {}
                Err(error) => failure = failure.or(Some(error)),
            }
        }
        if fitting.len() > 1 {
            refuse!(
                "{name} has several sheets that could be meant; with --sheet, {}",
                suggestion("", fitting.iter().map(|(sheet, _)| *sheet))
            );
        }
        fitting
            .pop()
            .map(|(_, table)| table)
            .ok_or_else(|| failure.unwrap_or_else(|| Error::input(format!("{name} has no visible sheet"))))
    }

    fn new(file: String, kind: Kind, stream: Stream, request: &Request<'_>) -> Result<Self> {
        let mut text = Text { stream: Some(stream), pending: Vec::new(), has_returns: false };
        let is_row = |line: &&[u8]| !line.trim_ascii().is_empty() && line[0] != b'#';
        while text.stream.is_some()
            && text.pending.split(|&byte| byte == b'\n').filter(is_row).nth(4).is_none()
        {
            text.read_more(&file)?;
            if memchr(0, &text.pending).is_some() {
                refuse!(
                    "{file} is not text, gzip, xlsx or Parquet; if it is UTF-16 without a byte-order mark, give --encoding utf-16le"
                );
            }
        }
        let head = &text.pending[..text.whole_lines()];
        if head.split(|&byte| byte == b'\n').take(1000).any(|line| {
            line.len() > MOST_COLUMNS
                && line.iter().filter(|byte| b",;\t| ".contains(byte)).count() > 2 * MOST_COLUMNS
        }) {
            refuse!("{file} has more than the limit of {MOST_COLUMNS} columns");
        }
        let found = match kind {
            Kind::Text => header::find(head, &SEPARATORS, &request.names, false),
            Kind::Parquet => header::first_line(head),
            _ => header::find(head, &[Separator::Byte(b',')], &request.names, true),
        };
        let Some(header) = found else {
            refuse!(
                "{file} {}",
                if head.split(|&byte| byte == b'\n').any(|line| is_row(&line)) {
                    "has no header row that names its columns"
                } else {
                    "is empty"
                }
            );
        };
        let names = if header.names.is_empty() { vec![String::new()] } else { header.names };
        let mut schema = Schema {
            file,
            least_cells: if kind == Kind::Workbook { 0 } else { names.len() },
            names,
            preamble: String::from_utf8_lossy(&head[..header.start]).into(),
            separator: header.separator,
            has_comments: kind != Kind::Parquet,
            decimal: request.options.decimal,
            is_typed: kind != Kind::Text,
            total_line: None,
            sample: Vec::new(),
            proven_mark: Default::default(),
        };
        let next_line = 1 + count_lines(&head[..header.end]);
        let mut sample = Vec::new();
        // A fault among these rows is reported when the reading gets there.
        let _ = Block { text: head[header.end..].to_vec(), first_line: next_line, is_unfinished: false }
            .for_each(&schema, |record| {
                sample.extend((0..schema.names.len()).map(|index| record.cell(index).to_vec()));
                if sample.len() < SAMPLE_CELLS { Ok(()) } else { Err(Error::input("")) }
            });
        schema.sample = sample;
        text.pending.drain(..header.end);
        let is_short = text.stream.is_none();
        if let Some(start) = totals::labelled_total(&text.pending).filter(|_| is_short)
            && totals::adds_up(
                &Block { text: text.pending.clone(), first_line: next_line, is_unfinished: false },
                &schema,
            )
        {
            text.pending.truncate(start);
            schema.total_line = Some(next_line + count_lines(&text.pending));
        }
        let most_lines = if request.streams { 2048 } else { usize::MAX };
        Ok(Self {
            schema: Arc::new(schema),
            size: None,
            text,
            next_line,
            most_lines,
            matches: header.matches,
            is_short,
        })
    }

    /// The length of the whole records that are pending, up to the limit on lines.
    fn whole_records(&self) -> usize {
        let text = &self.text.pending[..memrchr(b'\n', &self.text.pending).map_or(0, |last| last + 1)];
        let limit = if self.most_lines < text.len() {
            memchr_iter(b'\n', text).nth(self.most_lines).map_or(text.len(), |end| end + 1)
        } else {
            text.len()
        };
        let (mut at, mut cells) = (0, Cells::default());
        // Only a line with a quote can run on into the next.
        while let Some(quote) = text.get(at..limit).and_then(|rest| memchr(b'"', rest)) {
            let start = memrchr(b'\n', &text[at..at + quote]).map_or(at, |newline| at + newline + 1);
            let end = line_end(text, start);
            at = match text[start] == b'#' && self.schema.is_comment(&text[start..end], &mut cells) {
                true => end,
                false => match cells.split(text, start, self.schema.separator) {
                    Ok(next) => next,
                    Err(Fault::Unclosed) => return start,
                    Err(Fault::AfterQuote) => return text.len(),
                },
            };
        }
        at.max(limit)
    }

    fn next_block(&mut self) -> Result<Option<Block>> {
        let mut length = self.whole_records();
        while length == 0 && self.text.stream.is_some() {
            self.text.read_more(&self.schema.file)?;
            length = self.whole_records();
        }
        let is_unfinished = length == 0;
        let pending = &mut self.text.pending;
        let text = match length {
            0 => std::mem::take(pending),
            length if 2 * length < pending.len() => pending.drain(..length).collect(),
            length => {
                let rest = pending.split_off(length);
                std::mem::replace(pending, rest)
            }
        };
        let (first_line, is_last) =
            (self.next_line, self.text.stream.is_none() && self.text.pending.is_empty());
        if let Some(start) =
            totals::labelled_total(&text).filter(|_| is_last && !self.is_short && self.schema.names.len() > 1)
        {
            let place = self.schema.place(first_line + count_lines(&text[..start]));
            refuse!(
                "{place}: this looks like a row of totals, which would count twice; delete it, or rename it if it is data"
            );
        }
        self.next_line += count_lines(&text);
        Ok((!text.is_empty()).then_some(Block { text, first_line, is_unfinished }))
    }
}

impl Iterator for Table {
    type Item = Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        let block = self.next_block();
        if block.is_err() {
            (self.text.stream, self.text.pending) = (None, Vec::new());
        }
        block.transpose()
    }
}

impl Schema {
    pub fn place(&self, line: u64) -> String {
        format!("{}, {} {line}", self.file, if self.is_typed { "row" } else { "line" })
    }

    pub fn no_rows(&self, skipped: super::Skipped) -> Error {
        let why = skipped.warning(self).map_or(String::new(), |skipped| format!(": {skipped}"));
        Error::input(format!("{} has no rows of data{why}", self.file))
    }

    pub(super) fn quoting_error(&self, line: u64, fault: &Fault) -> Error {
        let cause = match fault {
            Fault::Unclosed => "a quote opens here and is never closed",
            Fault::AfterQuote => {
                "text follows a closing quote; a quote inside a quoted cell is written twice"
            }
        };
        Error::input(cause).within(self.place(line))
    }

    pub(super) fn width_error(&self, line: u64, cells: usize) -> Error {
        let hint =
            if cells > self.names.len() { "; a cell that holds the separator needs quotes" } else { "" };
        Error::input(format!("the header has {} columns, but this row has {cells}{hint}", self.names.len()))
            .within(self.place(line))
    }
}
