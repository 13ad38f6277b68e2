//! The records of a block of text.

use credint::frame::Schema;
use credint::{Error, ErrorKind, Result};

use super::split::{Cells, Fault, Separator, count_lines, line_end};

/// How a table's rows are written.
#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    pub separator: Separator,
    /// The number of columns.
    pub width: usize,
    /// Rows may stop at their last filled cell, as a sheet's do.
    pub is_ragged: bool,
    /// False for Parquet, where every row is data.
    pub has_comments: bool,
}

impl Dialect {
    /// After the header, `#` starts a comment, unless the line has the shape of a row: `#1 store,8,12` is data.
    pub fn is_comment(&self, line: &[u8], cells: &mut Cells) -> bool {
        if !self.has_comments || !line.starts_with(b"#") {
            return false;
        } else if line.get(1).is_none_or(|next| b" #".contains(next)) {
            return true;
        }
        let is_row = match self.width {
            // A spreadsheet's errors, such as #N/A and #DIV/0!.
            1 => line.starts_with(b"#N/A") || line.trim_ascii_end().ends_with(b"!"),
            width => cells.split(line, 0, self.separator).is_ok() && cells.len() == width,
        };
        !is_row
    }
}

/// Whole records of a table, which any thread can read.
#[derive(Clone)]
pub(super) struct Block {
    pub text: Vec<u8>,
    pub first_line: u64,
    /// It is a last line without its newline, as in a file that is still being written.
    pub is_unfinished: bool,
}

/// One row of data.
pub(super) struct Record<'a> {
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

/// Steps through the records that are not comments or empty.
pub(super) struct Records<'a> {
    text: &'a [u8],
    dialect: Dialect,
    /// Names the place of a fault.
    schema: &'a Schema,
    cells: Cells,
    at: usize,
    line: u64,
}

impl Block {
    pub fn records<'a>(&'a self, dialect: Dialect, schema: &'a Schema) -> Records<'a> {
        Records { text: &self.text, dialect, schema, cells: Cells::default(), at: 0, line: self.first_line }
    }
}

impl Records<'_> {
    /// The next record. One with too few or too many cells is an error.
    // Handing a record back through memory costs a tenth of the time to read a narrow table.
    #[inline(always)]
    pub fn next(&mut self) -> Result<Option<Record<'_>>> {
        let Self { text, dialect, .. } = *self;
        while self.at < text.len() {
            let (start, line) = (self.at, self.line);
            if text[start] == b'#' && dialect.is_comment(&text[start..line_end(text, start)], &mut self.cells)
            {
                self.at = line_end(text, start);
                self.line += 1;
                continue;
            }
            self.at = self
                .cells
                .split(text, start, dialect.separator)
                .map_err(|fault| self.misquoted(line, fault))?;
            self.line += if self.cells.is_copied { count_lines(&text[start..self.at]) } else { 1 };
            let filled = self.cells.filled(text);
            if filled == 0 && dialect.has_comments {
                continue;
            } else if filled > dialect.width {
                return Err(self.misshapen(line, filled));
            } else if self.cells.len() < dialect.width && !dialect.is_ragged {
                return Err(self.misshapen(line, self.cells.len()));
            }
            return Ok(Some(Record { line, cells: &self.cells, text }));
        }
        Ok(None)
    }

    /// The number of records before the first fault, if there is one.
    pub fn count(mut self) -> usize {
        let mut count = 0;
        while let Ok(Some(_)) = self.next() {
            count += 1;
        }
        count
    }

    #[cold]
    fn misquoted(&self, line: u64, fault: Fault) -> Error {
        let cause = match fault {
            Fault::Unclosed => "a quote opens here and is never closed",
            Fault::AfterQuote => {
                "text follows a closing quote; a quote inside a quoted cell is written twice"
            }
        };
        Error::new(ErrorKind::Data, cause).within(self.schema.place(line))
    }

    #[cold]
    fn misshapen(&self, line: u64, cells: usize) -> Error {
        let width = self.dialect.width;
        let hint = if cells > width { "; a cell that holds the separator needs quotes" } else { "" };
        let cause = format!("the header has {width} columns, but this row has {cells}{hint}");
        Error::new(ErrorKind::Data, cause).within(self.schema.place(line))
    }
}
