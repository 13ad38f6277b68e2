//! A table that is read from text.

use std::sync::Arc;

use credint::frame::{Chunk, Frame, Quantity, RowUnit, Scan, Schema, Wanted};
use credint::{Message, Result, Warning, refuse};
use memchr::memchr;

use super::blocks::Text;
use super::bytes::{Kind, Stream};
use super::decode::{Decoder, TextChunk};
use super::header::{self, Header};
use super::options::{ENCODING, Options};
use super::records::{Block, Dialect};
use super::sample::Sample;
use super::split::count_lines;
use super::totals;

/// Well above the parameters of the largest models that are sampled.
pub(super) const MOST_COLUMNS: usize = 1_000_000;
/// A header is looked for once so many lines that are not comments have been read.
const LEAST_LINES: usize = 5;
/// A row of totals is looked for in so many of the first columns.
const COLUMNS_SUMMED: usize = 32;

pub(super) struct TextTable {
    pub schema: Schema,
    /// The text above the header.
    pub preamble: String,
    pub sample: Sample,
    /// How many of the hinted names the header has.
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code, reason = "it chooses among a workbook's sheets"))]
    pub matches: usize,
    /// The file's size, where that is also the size of the text.
    pub size: Option<u64>,
    dialect: Dialect,
    text: Text,
}

fn is_row(line: &[u8]) -> bool {
    !line.trim_ascii().is_empty() && line[0] != b'#'
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

/// Reads the first lines, and finds the header among them.
fn read_header(text: &mut Text, name: &str, kind: Kind, hints: &[String]) -> Result<Header> {
    while !text.has_ended() && lines(&text.pending).filter(|line| is_row(line)).nth(LEAST_LINES - 1).is_none()
    {
        text.read_more()?;
        if memchr(0, &text.pending).is_some() {
            refuse!(
                Data,
                "{name} is not text, gzip, xlsx or Parquet; if it is UTF-16 without a byte-order mark, give {ENCODING} utf-16le"
            );
        }
    }
    let head = text.whole_lines();
    // A separator may have a blank beside it.
    let is_too_wide =
        |line: &[u8]| line.iter().filter(|byte| b",;\t| ".contains(byte)).count() > 2 * MOST_COLUMNS;
    if lines(head).any(|line| line.len() > MOST_COLUMNS && is_too_wide(line)) {
        refuse!(Limit, "{name} has more than the limit of {MOST_COLUMNS} columns");
    }
    let found = match kind {
        Kind::Text => header::in_text(head, hints),
        Kind::Workbook => header::in_sheet(head, hints),
        Kind::Parquet | Kind::NetCdf => header::on_first_line(head),
    };
    match found {
        Some(header) => Ok(header),
        None if lines(head).any(is_row) => refuse!(Data, "{name} has no header row that names its columns"),
        None => refuse!(Data, "{name} is empty"),
    }
}

impl TextTable {
    /// `kind` is that of the file that the text comes from.
    pub fn new(
        name: String,
        kind: Kind,
        stream: Stream,
        options: &Options,
        hints: &[String],
    ) -> Result<Self> {
        let mut text = Text::new(&name, stream);
        let Header { separator, names, start, end, matches } = read_header(&mut text, &name, kind, hints)?;
        let preamble = String::from_utf8_lossy(&text.take(end).text[..start]).into();
        let fields = if names.is_empty() { vec![String::new()] } else { names };
        let width = fields.len();
        let dialect = Dialect {
            separator,
            width,
            is_ragged: kind == Kind::Workbook,
            has_comments: kind != Kind::Parquet,
        };
        let row_unit = if kind == Kind::Text { RowUnit::Line } else { RowUnit::Row };
        let schema = Schema { name, fields, row_unit, warnings: Vec::new() };
        let first_rows =
            Block { text: text.whole_lines().to_vec(), first_line: text.line, is_unfinished: false };
        let sample =
            Sample::new(first_rows.records(dialect, &schema), dialect, options.decimal, kind != Kind::Text);
        let mut table = Self { schema, preamble, sample, matches, size: None, dialect, text };
        if table.text.has_ended() {
            table.leave_out_total(&first_rows);
        }
        Ok(table)
    }

    /// `all_rows` is the whole of a short table.
    fn leave_out_total(&mut self, all_rows: &Block) {
        let Some(start) = totals::labelled_total(&all_rows.text) else { return };
        let adds_up = |field, quantity| {
            totals::adds_up(
                all_rows.records(self.dialect, &self.schema),
                field,
                self.sample.style(field, quantity),
            )
        };
        let mut fields = 0..self.dialect.width.min(COLUMNS_SUMMED);
        if fields.any(|field| adds_up(field, Quantity::Count) || adds_up(field, Quantity::Real)) {
            self.text.pending.truncate(start);
            let place = self.schema.place(self.text.line + count_lines(&self.text.pending));
            self.schema
                .warnings
                .push(Warning::Reading(Message::new(format!("left out the row of totals at {place}"))));
        }
    }

    /// A guess from the length of the first lines.
    pub fn expected_rows(&self) -> Option<usize> {
        let seen = self.text.whole_lines();
        let lines = count_lines(seen) as f64;
        if self.text.has_ended() {
            Some(lines as usize)
        } else {
            Some((lines * self.size? as f64 / seen.len().max(1) as f64) as usize)
        }
    }

    pub fn into_blocks(self, wanted: &Wanted) -> Blocks {
        let style = |&(field, quantity): &(usize, Quantity)| (field, self.sample.style(field, quantity));
        let numbers = wanted.numbers.iter().map(style).collect();
        let decoder =
            Decoder { schema: self.schema, dialect: self.dialect, numbers, labels: wanted.labels.clone() };
        let is_long = !self.text.has_ended();
        Blocks { decoder: Arc::new(decoder), text: self.text, most_lines: wanted.most_rows, is_long }
    }
}

impl Frame for TextTable {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn holds_text(&self, field: usize) -> bool {
        self.sample.holds_text(field)
    }

    fn scan(self: Box<Self>, wanted: &Wanted) -> Result<Scan> {
        let expected_rows = self.expected_rows();
        let chunks = self.into_blocks(wanted).map(|chunk| Ok(Box::new(chunk?) as Box<dyn Chunk>));
        Ok(Scan { chunks: Box::new(chunks), expected_rows })
    }
}

/// A table's rows, in blocks.
pub(super) struct Blocks {
    decoder: Arc<Decoder>,
    text: Text,
    most_lines: Option<usize>,
    /// Its end was not seen along with the header, so a row of totals could not be checked.
    is_long: bool,
}

impl Blocks {
    fn next_chunk(&mut self) -> Result<Option<TextChunk>> {
        let Decoder { dialect, schema, .. } = &*self.decoder;
        let Some(block) = self.text.next_block(*dialect, self.most_lines)? else { return Ok(None) };
        let is_last = self.text.has_ended() && self.text.pending.is_empty();
        if is_last
            && self.is_long
            && dialect.width > 1
            && let Some(start) = totals::labelled_total(&block.text)
        {
            let place = schema.place(block.first_line + count_lines(&block.text[..start]));
            refuse!(
                Data,
                "{place}: this looks like a row of totals, which would count twice; delete it, or rename it if it is data"
            );
        }
        Ok(Some(TextChunk { block, decoder: self.decoder.clone() }))
    }
}

impl Iterator for Blocks {
    type Item = Result<TextChunk>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_chunk().inspect_err(|_| self.text.abandon()).transpose()
    }
}
