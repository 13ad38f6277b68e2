//! Splitting text into records and cells.
//!
//! Quoting follows RFC 4180, and strictly: a quote that is never closed is an error, not a row that swallows
//! the rest of the file.

use memchr::{memchr, memchr_iter};

use super::table::Schema;
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    Byte(u8),
    /// A run of at least this many blanks.
    Blanks(usize),
    /// The whole line is one cell.
    None,
}

/// The cells of one record.
#[derive(Default)]
pub struct Cells {
    /// Ranges in the text, or in `unquoted` if `is_copied`.
    ranges: Vec<(usize, usize)>,
    unquoted: Vec<u8>,
    is_copied: bool,
    /// Whether the first cell stood in quotes.
    pub starts_quoted: bool,
}

pub enum Fault {
    /// The text ends inside a quote.
    Unclosed,
    AfterQuote,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// A cell without its surrounding blanks; empty past the last.
    #[inline]
    pub fn get<'a>(&'a self, text: &'a [u8], index: usize) -> &'a [u8] {
        let source = if self.is_copied { &self.unquoted } else { text };
        self.ranges.get(index).map_or(&[], |&(start, end)| source[start..end].trim_ascii())
    }

    /// The number of cells up to the last that is not empty.
    #[inline]
    pub fn filled(&self, text: &[u8]) -> usize {
        (0..self.len()).rfind(|&i| !self.get(text, i).is_empty()).map_or(0, |last| last + 1)
    }

    /// Splits the record that starts at `start`, and returns where the next one does.
    #[inline]
    pub fn split(&mut self, text: &[u8], start: usize, separator: Separator) -> Result<usize, Fault> {
        self.ranges.clear();
        (self.is_copied, self.starts_quoted) = (false, false);
        match separator {
            Separator::Byte(byte) => {
                self.split_plain(text, start, byte).map_or_else(|| self.split_any(text, start, separator), Ok)
            }
            _ => self.split_any(text, start, separator),
        }
    }

    /// The usual case, eight bytes at a time. Declines at a quote.
    #[inline]
    fn split_plain(&mut self, text: &[u8], start: usize, separator: u8) -> Option<usize> {
        const LOW: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let equal = |word: u64, byte: u8| {
            let difference = word ^ (0x0101_0101_0101_0101 * u64::from(byte));
            !(((difference & LOW) + LOW) | difference | LOW)
        };
        let (mut cell, mut at) = (start, start);
        loop {
            let word = u64::from_le_bytes(match text[at..].first_chunk::<8>() {
                Some(bytes) => *bytes,
                None => std::array::from_fn(|i| text.get(at + i).copied().unwrap_or(b'\n')),
            });
            let stops = equal(word, b'\n') | equal(word, b'"');
            let mut separators = equal(word, separator) & (stops ^ stops.wrapping_sub(1));
            while separators != 0 {
                let end = at + separators.trailing_zeros() as usize / 8;
                self.ranges.push((cell, end));
                (cell, separators) = (end + 1, separators & (separators - 1));
            }
            if stops != 0 {
                let end = at + stops.trailing_zeros() as usize / 8;
                self.ranges.push((cell, end));
                return (text.get(end) != Some(&b'"')).then_some((end + 1).min(text.len()));
            }
            at += 8;
        }
    }

    fn split_any(&mut self, text: &[u8], mut at: usize, separator: Separator) -> Result<usize, Fault> {
        self.ranges.clear();
        self.unquoted.clear();
        self.is_copied = true;
        let is_blank = |at: usize| {
            text.get(at).is_some_and(|&byte| {
                matches!(byte, b' ' | b'\t' | b'\r') && separator != Separator::Byte(byte)
            })
        };
        let ends_line = |at: usize| text.get(at).is_none_or(|&byte| byte == b'\n');
        let separates = |at: usize| match separator {
            Separator::Byte(byte) => text[at] == byte,
            Separator::Blanks(least) => text[at] == b'\t' || (at..at + least).all(is_blank),
            Separator::None => false,
        };
        loop {
            while is_blank(at) {
                at += 1;
            }
            let start = self.unquoted.len();
            if text.get(at) == Some(&b'"') {
                self.starts_quoted |= self.ranges.is_empty();
                loop {
                    let length = memchr(b'"', &text[at + 1..]).ok_or(Fault::Unclosed)?;
                    self.unquoted.extend_from_slice(&text[at + 1..][..length]);
                    at += length + 2;
                    if text.get(at) != Some(&b'"') {
                        break;
                    }
                    self.unquoted.push(b'"');
                }
                while is_blank(at) && !separates(at) {
                    at += 1;
                }
                if !ends_line(at) && !separates(at) {
                    return Err(Fault::AfterQuote);
                }
            } else {
                let from = at;
                while !ends_line(at) && !separates(at) {
                    at += 1;
                }
                self.unquoted.extend_from_slice(&text[from..at]);
            }
            self.ranges.push((start, self.unquoted.len()));
            if ends_line(at) {
                return Ok((at + 1).min(text.len()));
            }
            at += 1;
        }
    }
}

/// Where the line that starts at `start` ends, after its newline.
pub fn line_end(text: &[u8], start: usize) -> usize {
    memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1)
}

pub fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}

/// Whole records of a table, which any thread can read.
pub struct Block {
    pub text: Vec<u8>,
    pub first_line: u64,
    /// It is a last line without its newline, as in a file that is still being written.
    pub is_unfinished: bool,
}

/// One row of data.
pub struct Record<'a> {
    pub line: u64,
    cells: &'a Cells,
    text: &'a [u8],
}

impl<'a> Record<'a> {
    #[inline]
    pub fn cell(&self, index: usize) -> &'a [u8] {
        self.cells.get(self.text, index)
    }
}

impl Schema {
    /// After the header, `#` starts a comment, unless the line has the shape of a row: `#1 store,8,12` is data.
    pub(super) fn is_comment(&self, line: &[u8], cells: &mut Cells) -> bool {
        let is_row = |cells: &mut Cells| match self.names.len() {
            1 => line.starts_with(b"#N/A") || line.trim_ascii_end().ends_with(b"!"),
            width => cells.split(line, 0, self.separator).is_ok() && cells.len() == width,
        };
        self.has_comments && (line.get(1).is_none_or(|&next| next == b' ' || next == b'#') || !is_row(cells))
    }
}

impl Block {
    /// Appends these columns of each row, without first splitting it. Declines unless every cell is a bare number,
    /// as in most of a sampler's output, and most columns are wanted.
    pub(super) fn plain_numbers(
        &self,
        schema: &Schema,
        indices: &[usize],
        values: &mut Vec<f64>,
    ) -> Option<()> {
        let (Separator::Byte(separator), width) = (schema.separator, schema.names.len()) else { return None };
        if 2 * indices.len() <= width {
            return None;
        }
        let (mut rest, mut row, last) = (&self.text[..], vec![0.0; width], width - 1);
        while !rest.is_empty() {
            for (i, cell) in row.iter_mut().enumerate() {
                let (value, length): (f64, _) =
                    fast_float2::parse_partial(rest).ok().filter(|(value, _)| !f64::is_nan(*value))?;
                (*cell, rest) =
                    (value, rest[length..].strip_prefix(&[if i == last { b'\n' } else { separator }])?);
            }
            values.extend(indices.iter().map(|&index| row[index]));
        }
        Some(())
    }

    /// The number of records before the first fault, if there is one.
    pub fn count_records(&self, schema: &Schema) -> usize {
        let mut count = 0;
        let _ = self.for_each(schema, |_| {
            count += 1;
            Ok(())
        });
        count
    }

    /// Visits every record that is not a comment or empty. One with too few or too many cells is an error.
    #[inline]
    pub fn for_each(&self, schema: &Schema, mut visit: impl FnMut(&Record<'_>) -> Result<()>) -> Result<()> {
        let (text, mut cells) = (&self.text[..], Cells::default());
        let (mut at, mut line) = (0, self.first_line);
        while at < text.len() {
            if text[at] == b'#' && schema.is_comment(&text[at..line_end(text, at)], &mut cells) {
                (at, line) = (line_end(text, at), line + 1);
                continue;
            }
            let next = cells
                .split(text, at, schema.separator)
                .map_err(|fault| schema.quoting_error(line, &fault))?;
            let filled = cells.filled(text);
            if filled > 0 || !schema.has_comments {
                if filled > schema.names.len() || cells.len() < schema.least_cells {
                    return Err(schema
                        .width_error(line, if filled > schema.names.len() { filled } else { cells.len() }));
                }
                visit(&Record { line, cells: &cells, text })?;
            }
            line += if cells.is_copied { count_lines(&text[at..next]) } else { 1 };
            at = next;
        }
        Ok(())
    }
}
