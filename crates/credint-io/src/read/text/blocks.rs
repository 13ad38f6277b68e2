//! Cutting a stream of text into blocks of whole records.

use std::io::Read;

use credint::{Result, refuse};
use memchr::{memchr, memchr_iter, memrchr};

use super::dialect::{Dialect, starts_like_comment};
use super::records::Block;
use super::split::{Cells, Fault, count_lines, line_end};
use crate::read::bytes::{Stream, unreadable};
use crate::read::remarks::{Remark, Remarks};

/// It holds the most columns at 64 bytes each, and stops a quote that is never closed from taking in the whole file.
const MOST_LINE_MB: usize = 64;
const MOST_LINE_BYTES: usize = MOST_LINE_MB << 20;
/// A block and what is made from it stay in a core's cache.
const BLOCK_BYTES: usize = 256 << 10;
/// Lines are taken to end in lone carriage returns if those outnumber newlines by this much. Cells may hold either.
const RETURNS_TO_NEWLINES: u64 = 4;

/// Text that has been read and not yet handed out.
pub(super) struct Text {
    name: String,
    /// None once it has ended.
    stream: Option<Stream>,
    pub pending: Vec<u8>,
    /// The number of the first pending line.
    pub line: u64,
    has_lone_returns: bool,
    is_cleared_of_notes: bool,
}

impl Text {
    pub fn new(name: &str, stream: Stream) -> Self {
        Self {
            name: name.into(),
            stream: Some(stream),
            pending: Vec::new(),
            line: 1,
            has_lone_returns: false,
            is_cleared_of_notes: false,
        }
    }

    /// Whether all that is left is pending.
    pub fn has_ended(&self) -> bool {
        self.stream.is_none()
    }

    pub fn read_more(&mut self) -> Result<()> {
        let Some(stream) = &mut self.stream else { return Ok(()) };
        let before = self.pending.len();
        if before > MOST_LINE_BYTES {
            refuse!(
                Limit,
                "{}: a line is longer than the limit of {MOST_LINE_MB} MB, or a quote is never closed",
                self.name
            );
        }
        // A long line is read in growing steps, since each one searches it again.
        let amount = BLOCK_BYTES.max(before / 2);
        self.pending.reserve(amount);
        let read = stream.take(amount as u64).read_to_end(&mut self.pending);
        if read.map_err(|error| unreadable(&self.name, error))? < amount {
            self.stream = None;
        }
        let returns = || memchr_iter(b'\r', &self.pending).count() as u64;
        self.has_lone_returns |= before == 0 && returns() > RETURNS_TO_NEWLINES * count_lines(&self.pending);
        if self.has_lone_returns {
            for byte in self.pending[before..].iter_mut().filter(|byte| **byte == b'\r') {
                *byte = b'\n';
            }
        }
        Ok(())
    }

    /// The pending lines that have their newline.
    fn ended_lines(&self) -> &[u8] {
        &self.pending[..memrchr(b'\n', &self.pending).map_or(0, |last| last + 1)]
    }

    /// The pending lines that are known to be whole.
    pub fn whole_lines(&self) -> &[u8] {
        if self.has_ended() { &self.pending } else { self.ended_lines() }
    }

    /// Hands out the first `length` pending bytes.
    pub fn take(&mut self, length: usize) -> Block {
        // Whichever part is the shorter is the one that is copied.
        let text = if 2 * length < self.pending.len() {
            self.pending.drain(..length).collect()
        } else {
            let rest = self.pending.split_off(length);
            std::mem::replace(&mut self.pending, rest)
        };
        let first_line = self.line;
        self.line += count_lines(&text);
        Block { text, first_line, is_unfinished: false }
    }

    /// Hands out the lines before this one, or all that there are.
    pub fn take_up_to(&mut self, line: u64) -> Result<Vec<u8>> {
        while !self.has_ended() && self.line + count_lines(&self.pending) < line {
            self.read_more()?;
        }
        let ends = memchr_iter(b'\n', &self.pending).take(line.saturating_sub(self.line) as usize);
        let length = ends.last().map_or(0, |end| end + 1);
        Ok(self.take(length).text)
    }

    /// Drops the notes that end the text.
    fn clear_of_notes(&mut self, dialect: Dialect, remarks: &Remarks) {
        let mut cells = Cells::default();
        let mut number = self.line + count_lines(&self.pending);
        let mut start = self.pending.len();
        let mut length = start;
        for line in self.pending.rsplit(|&byte| byte == b'\n') {
            start -= line.len();
            let is_blank = cells.split(line, 0, dialect.separator).is_ok() && cells.filled(line) == 0;
            if !is_blank && !starts_like_comment(line) {
                if !dialect.is_note(line, &mut cells) {
                    break;
                }
                remarks.note(Remark::NoteBelow, number, line);
                length = start;
            } else if !is_blank && !dialect.hashed(line, &mut cells).is_comment {
                break;
            }
            start = start.saturating_sub(1);
            number -= 1;
        }
        self.pending.truncate(length);
        self.is_cleared_of_notes = true;
    }

    /// The length of the whole records that are pending, in about `most_lines` lines at the most.
    fn whole_records(&self, dialect: Dialect, most_lines: Option<usize>) -> usize {
        let text = self.ended_lines();
        let limit =
            most_lines.and_then(|most| memchr_iter(b'\n', text).nth(most)).map_or(text.len(), |end| end + 1);
        let mut cells = Cells::default();
        let mut at = 0;
        // Only a line with a quote can run on into the next.
        while let Some(quote) = text.get(at..limit).and_then(|rest| memchr(b'"', rest)) {
            let start = memrchr(b'\n', &text[at..at + quote]).map_or(at, |newline| at + newline + 1);
            at = line_end(text, start);
            if dialect.hashed(&text[start..at], &mut cells).is_comment {
                continue;
            }
            match cells.split(text, start, dialect.separator) {
                Ok(next) => at = next,
                Err(Fault::Unclosed) => return start,
                // Whoever reads the block reports it.
                Err(Fault::AfterQuote) => return text.len(),
            }
        }
        at.max(limit)
    }

    pub fn next_block(
        &mut self,
        dialect: Dialect,
        most_lines: Option<usize>,
        remarks: &Remarks,
    ) -> Result<Option<Block>> {
        loop {
            if self.has_ended() && !self.is_cleared_of_notes {
                self.clear_of_notes(dialect, remarks);
            }
            match self.whole_records(dialect, most_lines) {
                0 if !self.has_ended() => self.read_more()?,
                0 if self.pending.is_empty() => return Ok(None),
                0 => return Ok(Some(Block { is_unfinished: true, ..self.take(self.pending.len()) })),
                length => return Ok(Some(self.take(length))),
            }
        }
    }

    /// Gives up on the rest, after an error.
    pub fn abandon(&mut self) {
        self.stream = None;
        self.pending.clear();
    }
}
