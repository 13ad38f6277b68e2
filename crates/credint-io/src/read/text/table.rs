//! A text as a [`Frame`].

use std::sync::{Arc, OnceLock};

use credint::frame::{Chunk, Frame, Scan, Schema, Wanted};
use credint::{Result, refuse};
use memchr::memchr;

use super::blocks::Text;
use super::decode::{Decoder, TextChunk};
use super::dialect::{Dialect, FENCE, is_rule, starts_like_comment};
use super::layout::{self, Layout};
use super::records::{Block, Records};
use super::split::{count_lines, line_end};
use crate::read::bytes::Opened;
use crate::read::column::{CELLS_SAMPLED, Column, Context};
use crate::read::number::{Evidence, Style};
use crate::read::options::{Header, Options, Separator};
use crate::read::remarks::{Remark, Remarks};
use crate::read::setting::{ENCODING, HEADER};
use crate::read::totals::{Labelled, Suspects};

/// Well above the parameters of the largest models that are sampled.
pub(in crate::read) const MOST_COLUMNS: usize = 1_000_000;
/// A header is looked for once so many lines that are not comments have been read.
const LEAST_LINES: usize = 5;

pub(in crate::read) struct TextTable {
    schema: Schema,
    /// The text above the table.
    pub preamble: String,
    /// Where to note how the text ends, if it may be a file that is still being written.
    pub ending: Option<Arc<OnceLock<Ending>>>,
    sample: Sample,
    /// The file's size, where that is also the size of the text.
    size: Option<u64>,
    dialect: Dialect,
    options: Options,
    text: Text,
}

/// How a text ends, if not with a whole line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::read) enum Ending {
    /// Its last row has every cell but no newline, so the last number may be cut short.
    Unterminated,
    /// Its last line lacked cells or stopped inside a number, and was left out.
    Cut,
}

impl Ending {
    fn of(TextChunk { block, decoder }: &TextChunk) -> Option<Self> {
        if !block.is_unfinished {
            return None;
        }
        let rows = block.records(decoder.dialect, &decoder.schema).count();
        if decoder.decode(block, &Remarks::default()).is_ok() {
            return (rows > 0).then_some(Self::Unterminated);
        }
        let stops_in_a_number = block.text.last().is_some_and(|byte| b"eE+-".contains(byte));
        (decoder.dialect.width > 1 && (rows == 0 || stops_in_a_number)).then_some(Self::Cut)
    }
}

/// The first rows.
struct Sample {
    lines: Vec<u64>,
    /// Row by row.
    cells: Vec<Vec<u8>>,
    width: usize,
}

impl Sample {
    /// A fault among the records ends the sample. It is reported when the reading gets there.
    fn new(mut records: Records<'_>, width: usize) -> Self {
        let mut sample = Self { lines: Vec::new(), cells: Vec::new(), width };
        while sample.cells.len() < CELLS_SAMPLED
            && let Ok(Some(record)) = records.next()
        {
            sample.lines.push(record.line);
            sample.cells.extend((0..width).map(|field| record.cell(field).to_vec()));
        }
        sample
    }

    fn column(&self, field: usize) -> Column<'_> {
        Column::new(self.cells.iter().skip(field).step_by(self.width).map(Vec::as_slice))
    }
}

fn is_row(line: &[u8]) -> bool {
    !line.trim_ascii().is_empty() && !starts_like_comment(line)
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| byte == b'\n')
}

fn read_first_lines(text: &mut Text, name: &str) -> Result<()> {
    while !text.has_ended() && lines(&text.pending).filter(|line| is_row(line)).nth(LEAST_LINES - 1).is_none()
    {
        text.read_more()?;
        if memchr(0, &text.pending).is_some() {
            refuse!(
                Data,
                "{name} has zero bytes, so it is not text, gzip, a workbook or Parquet; \
                 if it is UTF-16 without a byte-order mark, give {ENCODING} utf-16le"
            );
        }
    }
    // A separator may have a blank beside it.
    let is_too_wide =
        |line: &[u8]| line.iter().filter(|byte| b",;\t| ".contains(byte)).count() > 2 * MOST_COLUMNS;
    if lines(text.whole_lines()).any(|line| line.len() > MOST_COLUMNS && is_too_wide(line)) {
        refuse!(Limit, "{name} has more than the limit of {MOST_COLUMNS} columns");
    }
    Ok(())
}

/// A table that was copied from Markdown may start with its fence.
fn take_fence(text: &mut Text) {
    if text.pending.starts_with(FENCE) {
        text.take(line_end(&text.pending, 0));
    }
}

/// Excel's way to state the separator: a first line such as `sep=;`.
fn take_separator_line(text: &mut Text, options: &mut Options) {
    let end = line_end(&text.pending, 0);
    let line = String::from_utf8_lossy(&text.pending[..end]).to_lowercase();
    if let Some(stated) = line.trim_end_matches(['\r', '\n']).trim_matches('"').strip_prefix("sep=")
        && let Ok(separator) = stated.parse()
    {
        options.separator.get_or_insert(separator);
        text.take(end);
    }
}

impl TextTable {
    pub fn new(opened: Opened, options: &Options) -> Result<Self> {
        let (name, size) = (opened.name.clone(), opened.size());
        let (stream, guess) = opened.into_text(options.encoding.as_deref())?;
        let mut options = options.clone();
        let mut text = Text::new(&name, stream);
        read_first_lines(&mut text, &name)?;
        take_fence(&mut text);
        take_separator_line(&mut text, &mut options);
        let mut preamble = Vec::new();
        if let Some(Header::At(line)) = options.header {
            preamble = text.take_up_to(line.get())?;
            read_first_lines(&mut text, &name)?;
            if text.line != line.get()
                || lines(&text.pending).take(1).all(|line| line.trim_ascii().is_empty())
            {
                refuse!(Request, "{HEADER} is {line}, but {name} has no names on that line");
            }
        }
        let Some(layout) = layout::find(text.whole_lines(), text.line, &name, &options) else {
            let what =
                if text.pending.trim_ascii().is_empty() { "is empty" } else { "has nothing but comments" };
            refuse!(Data, "{name} {what}");
        };
        let Layout { mut schema, dialect, start, rows_start } = layout;
        schema.warnings.extend(guess);
        preamble.extend(&text.take(rows_start).text[..start]);
        if is_rule(&text.pending[..line_end(&text.pending, 0)]) {
            text.take(line_end(&text.pending, 0));
        }
        let first_rows =
            Block { text: text.whole_lines().to_vec(), first_line: text.line, is_unfinished: false };
        let sample = Sample::new(first_rows.records(dialect, &schema), dialect.width);
        let preamble = String::from_utf8_lossy(&preamble).into();
        Ok(Self { schema, preamble, ending: None, sample, size, dialect, options, text })
    }

    /// How each of the wanted numbers is written.
    ///
    /// No other column can settle that. But one with the other decimal mark casts doubt on what is only custom.
    fn styles(&self, wanted: &Wanted, remarks: &Remarks) -> Vec<(usize, Style)> {
        let context = if let Separator::Byte(byte) = self.dialect.separator {
            Context::Between(byte)
        } else {
            Context::Alone
        };
        let style =
            |&(field, quantity)| (field, self.sample.column(field).style(quantity, context, &self.options));
        let mut styles: Vec<(usize, Style)> = wanted.numbers.iter().map(style).collect();
        let custom = |(_, style): &(usize, Style)| {
            if let Evidence::Custom(mark) = style.evidence { Some(mark) } else { None }
        };
        let rival = styles.iter().find_map(custom).map(|mark| Evidence::Shows(mark.other()));
        let is_rival = |field| rival.is_some() && self.sample.column(field).proved() == rival;
        let is_used = |field| !wanted.tolerated.contains(&field);
        let has_used_rival = wanted.numbers.iter().any(|&(field, _)| is_used(field) && is_rival(field));
        let has_rival = (0..self.dialect.width).any(is_rival);
        for (field, style) in styles.iter_mut().filter(|(field, _)| is_used(*field)) {
            match style.evidence {
                Evidence::Custom(_) if has_used_rival => style.evidence = Evidence::Unsettled,
                Evidence::Custom(_) if has_rival => {
                    remarks.note(Remark::OtherMarkNearby(*field), self.text.line, b"")
                }
                Evidence::CommasBetweenCells => remarks.note(Remark::Thousands(*field), self.text.line, b""),
                _ => {}
            }
        }
        styles
    }

    /// A guess from the length of the first lines.
    fn expected_rows(&self) -> Option<usize> {
        let seen = self.text.whole_lines();
        let lines = count_lines(seen) as f64;
        if self.text.has_ended() {
            Some(lines as usize)
        } else {
            Some((lines * self.size? as f64 / seen.len().max(1) as f64) as usize)
        }
    }
}

impl Labelled for TextTable {
    fn suspects(&self) -> Suspects {
        let Sample { lines, cells, width } = &self.sample;
        Suspects::among(self, lines, |row, field| &cells[row * width + field])
    }
}

impl Frame for TextTable {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn holds_text(&self, field: usize) -> bool {
        self.sample.column(field).holds_text()
    }

    fn scan(self: Box<Self>, wanted: &Wanted) -> Result<Scan> {
        let expected_rows = self.expected_rows();
        let remarks = Remarks::default();
        let numbers = self.styles(wanted, &remarks);
        let Self { schema, ending, sample, dialect, options, text, .. } = *self;
        let placeholders = |&(field, used_as)| (field, sample.column(field).placeholders(used_as, &options));
        let findings = remarks.findings(&schema);
        let decoder = Decoder {
            numbers,
            wanted: wanted.clone(),
            labels: wanted.labels.iter().map(placeholders).collect(),
            schema,
            dialect,
            remarks,
        };
        let blocks = Blocks { decoder: Arc::new(decoder), text, most_lines: wanted.most_rows, ending };
        Ok(Scan { chunks: Box::new(blocks), expected_rows, findings })
    }
}

/// A table's rows, in blocks.
struct Blocks {
    decoder: Arc<Decoder>,
    text: Text,
    most_lines: Option<usize>,
    ending: Option<Arc<OnceLock<Ending>>>,
}

impl Blocks {
    fn next_chunk(&mut self) -> Result<Option<Box<dyn Chunk>>> {
        let Decoder { dialect, remarks, .. } = &*self.decoder;
        let Some(block) = self.text.next_block(*dialect, self.most_lines, remarks)? else { return Ok(None) };
        let chunk = TextChunk { block, decoder: self.decoder.clone() };
        if let Some(noted) = &self.ending
            && let Some(ending) = Ending::of(&chunk)
            && *noted.get_or_init(|| ending) == Ending::Cut
        {
            return Ok(None);
        }
        Ok(Some(Box::new(chunk)))
    }
}

impl Iterator for Blocks {
    type Item = Result<Box<dyn Chunk>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.next_chunk().inspect_err(|_| self.text.abandon()).transpose()
    }
}
