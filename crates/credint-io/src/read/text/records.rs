//! The records of a block of text.

use credint::frame::Schema;
use credint::{Error, ErrorKind, Result};
use memchr::memchr_iter;

use super::dialect::Dialect;
use super::split::{Cells, Fault, count_lines, line_end};
use crate::read::options::Separator;
use crate::read::remarks::{Remark, Remarks};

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
    /// Hears of the lines whose reading is not certain.
    pub remarks: Option<&'a Remarks>,
    cells: Cells,
    at: usize,
    line: u64,
}

impl Block {
    pub fn records<'a>(&'a self, dialect: Dialect, schema: &'a Schema) -> Records<'a> {
        Records {
            text: &self.text,
            dialect,
            schema,
            remarks: None,
            cells: Cells::default(),
            at: 0,
            line: self.first_line,
        }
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
            if text[start] == b'#' && self.is_at_comment() {
                self.at = line_end(text, start);
                self.line += 1;
                continue;
            }
            self.at = self
                .cells
                .split(text, start, dialect.separator)
                .map_err(|fault| self.misquoted(line, fault))?;
            self.line += if self.cells.is_copied { count_lines(&text[start..self.at]) } else { 1 };
            if self.line > line + 1 {
                self.check_lines_in_a_cell(&text[start..self.at], line);
            }
            let filled = self.cells.filled(text);
            if filled == 0 {
                continue;
            } else if filled > dialect.width && self.cells.len() != dialect.padded_width {
                return Err(self.misshapen(line, filled));
            } else if self.cells.len() < dialect.width {
                return Err(self.misshapen(line, self.cells.len()));
            }
            return Ok(Some(Record { line, cells: &self.cells, text }));
        }
        Ok(None)
    }

    #[cold]
    fn is_at_comment(&mut self) -> bool {
        let line = &self.text[self.at..line_end(self.text, self.at)];
        let hashed = self.dialect.hashed(line, &mut self.cells);
        if let Some((remarks, doubt)) = self.remarks.zip(hashed.doubt) {
            remarks.note(doubt, self.line, line);
        }
        hashed.is_comment
    }

    /// Two stray quotes, such as ditto marks, make one cell of the rows between them.
    #[cold]
    fn check_lines_in_a_cell(&self, record: &[u8], line: u64) {
        let (Some(remarks), Separator::Byte(separator)) = (self.remarks, self.dialect.separator) else {
            return;
        };
        let is_like_a_row = |text: &[u8]| memchr_iter(separator, text).count() + 1 == self.dialect.width;
        if self.dialect.width > 1 && record.trim_ascii_end().split(|&byte| byte == b'\n').all(is_like_a_row) {
            remarks.note(Remark::LinesInACell, line, b"");
        }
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
        let cause = format!(
            "the header has {width} columns, but this row has {cells}{hint}{}",
            self.schema.caveats()
        );
        Error::new(ErrorKind::Data, cause).within(self.schema.place(line))
    }
}
