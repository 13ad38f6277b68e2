//! Splitting one record into cells.
//!
//! Quoting follows RFC 4180, and strictly: a quote that is never closed is an error, not a row that swallows
//! the rest of the file.

use std::ops::Range;

use memchr::{memchr, memchr_iter};

use crate::read::options::Separator;

/// The cells of one record.
#[derive(Default)]
pub(super) struct Cells {
    /// In the text, or in `unquoted` if `is_copied`.
    ranges: Vec<Range<usize>>,
    unquoted: Vec<u8>,
    /// The record has quotes or an unusual separator, and may run over several lines.
    pub is_copied: bool,
    /// Whether the first cell stood in quotes.
    pub starts_quoted: bool,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Fault {
    /// The text ends inside a quote.
    Unclosed,
    AfterQuote,
}

/// Eight bytes of text, which are all compared at once.
#[derive(Clone, Copy)]
struct Word(u64);

impl Word {
    /// The text ends as if in newlines.
    #[inline]
    fn at(text: &[u8], start: usize) -> Self {
        Self(u64::from_le_bytes(match text[start..].first_chunk() {
            Some(bytes) => *bytes,
            None => std::array::from_fn(|i| text.get(start + i).copied().unwrap_or(b'\n')),
        }))
    }

    /// A mask with the top bit set of each byte that is `byte`.
    #[inline]
    fn matches(self, byte: u8) -> u64 {
        const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
        let difference = self.0 ^ u64::from_le_bytes([byte; 8]);
        // Adding carries into a byte's top bit unless its low bits are all zero, and never into the next byte.
        !(((difference & LOW_BITS) + LOW_BITS) | difference | LOW_BITS)
    }
}

/// The position of the first byte that a mask marks.
#[inline]
fn first_marked(mask: u64) -> usize {
    mask.trailing_zeros() as usize / 8
}

impl Cells {
    pub fn len(&self) -> usize {
        self.ranges.len()
    }

    /// A cell without its surrounding blanks; empty past the last.
    #[inline]
    pub fn get<'a>(&'a self, text: &'a [u8], index: usize) -> &'a [u8] {
        let source = if self.is_copied { &self.unquoted } else { text };
        self.ranges.get(index).map_or(&[], |range| source[range.clone()].trim_ascii())
    }

    /// The number of cells up to the last that is not empty.
    #[inline]
    pub fn filled(&self, text: &[u8]) -> usize {
        (0..self.len()).rfind(|&i| !self.get(text, i).is_empty()).map_or(0, |last| last + 1)
    }

    /// Splits the record that starts at `start`, and returns where the next one does.
    #[inline]
    pub fn split(&mut self, text: &[u8], start: usize, separator: Separator) -> Result<usize, Fault> {
        if let Separator::Byte(byte) = separator
            && let Some(next) = self.split_plain(text, start, byte)
        {
            return Ok(next);
        }
        self.split_any(Scanner { text, at: start, separator })
    }

    /// The usual case, eight bytes at a time. Declines at a quote.
    #[inline]
    fn split_plain(&mut self, text: &[u8], start: usize, separator: u8) -> Option<usize> {
        self.ranges.clear();
        self.is_copied = false;
        self.starts_quoted = false;
        let mut cell_start = start;
        let mut at = start;
        loop {
            let word = Word::at(text, at);
            let stops = word.matches(b'\n') | word.matches(b'"');
            let up_to_first_stop = stops ^ stops.wrapping_sub(1);
            let mut separators = word.matches(separator) & up_to_first_stop;
            while separators != 0 {
                let end = at + first_marked(separators);
                self.ranges.push(cell_start..end);
                cell_start = end + 1;
                // This clears the lowest bit that is set.
                separators &= separators - 1;
            }
            if stops != 0 {
                let end = at + first_marked(stops);
                self.ranges.push(cell_start..end);
                return (text.get(end) != Some(&b'"')).then_some((end + 1).min(text.len()));
            }
            at += size_of::<Word>();
        }
    }

    fn split_any(&mut self, mut scanner: Scanner<'_>) -> Result<usize, Fault> {
        self.ranges.clear();
        self.unquoted.clear();
        self.is_copied = true;
        self.starts_quoted = false;
        loop {
            while scanner.is_blank(scanner.at) {
                scanner.at += 1;
            }
            let start = self.unquoted.len();
            if scanner.is_at_quote() {
                self.starts_quoted |= self.ranges.is_empty();
                scanner.copy_quoted(&mut self.unquoted)?;
            } else {
                scanner.copy_bare(&mut self.unquoted);
            }
            self.ranges.push(start..self.unquoted.len());
            if scanner.is_at_line_end() {
                return Ok((scanner.at + 1).min(scanner.text.len()));
            }
            scanner.at += 1;
        }
    }
}

/// Walks a record a byte at a time.
struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    separator: Separator,
}

impl Scanner<'_> {
    fn is_blank(&self, at: usize) -> bool {
        let is_blank =
            |&byte: &u8| matches!(byte, b' ' | b'\t' | b'\r') && self.separator != Separator::Byte(byte);
        self.text.get(at).is_some_and(is_blank)
    }

    fn is_at_quote(&self) -> bool {
        self.text.get(self.at) == Some(&b'"')
    }

    fn is_at_line_end(&self) -> bool {
        self.text.get(self.at).is_none_or(|&byte| byte == b'\n')
    }

    fn is_at_cell_end(&self) -> bool {
        self.is_at_line_end()
            || match self.separator {
                Separator::Byte(byte) => self.text[self.at] == byte,
                Separator::Blanks(least) => {
                    self.text[self.at] == b'\t' || (self.at..self.at + least).all(|at| self.is_blank(at))
                }
                Separator::None => false,
            }
    }

    fn copy_bare(&mut self, cell: &mut Vec<u8>) {
        let start = self.at;
        while !self.is_at_cell_end() {
            self.at += 1;
        }
        cell.extend_from_slice(&self.text[start..self.at]);
    }

    fn copy_quoted(&mut self, cell: &mut Vec<u8>) -> Result<(), Fault> {
        loop {
            let inside = &self.text[self.at + 1..];
            let length = memchr(b'"', inside).ok_or(Fault::Unclosed)?;
            cell.extend_from_slice(&inside[..length]);
            self.at += length + 2;
            // Two quotes stand for one.
            if !self.is_at_quote() {
                break;
            }
            cell.push(b'"');
        }
        while self.is_blank(self.at) && !self.is_at_cell_end() {
            self.at += 1;
        }
        if self.is_at_cell_end() { Ok(()) } else { Err(Fault::AfterQuote) }
    }
}

/// Where the line that starts at `start` ends, after its newline.
pub(super) fn line_end(text: &[u8], start: usize) -> usize {
    memchr(b'\n', &text[start..]).map_or(text.len(), |length| start + length + 1)
}

pub(super) fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn texts(cells: &Cells, text: &[u8]) -> Vec<String> {
        (0..cells.len()).map(|i| String::from_utf8_lossy(cells.get(text, i)).into()).collect()
    }

    #[test]
    fn the_quick_scanner_answers_and_agrees_with_the_general_one() {
        // 0xac and 0x8a are a comma and a newline but for their top bits.
        const BYTES: &[u8] = b"ab1 ,,\r\n\xac\x8a";
        let mut generator = Xoshiro256PlusPlus::seed_from_u64(1);
        let (mut quick, mut general) = (Cells::default(), Cells::default());
        for length in (0..5000).map(|round| round % 40) {
            let text: Vec<u8> = (0..length).map(|_| BYTES[generator.random_range(0..BYTES.len())]).collect();
            let next = general.split_any(Scanner { text: &text, at: 0, separator: Separator::Byte(b',') });
            assert_eq!(quick.split_plain(&text, 0, b','), Some(next.unwrap()));
            assert_eq!(texts(&quick, &text), texts(&general, &text));
        }
    }

    #[test]
    fn quotes_hold_separators_newlines_and_doubled_quotes() {
        let text = b"\"a,\n\"\"b\"\"\" , c\nnext";
        let mut cells = Cells::default();
        assert_eq!(cells.split(text, 0, Separator::Byte(b',')).unwrap(), text.len() - 4);
        assert_eq!(texts(&cells, text), ["a,\n\"b\"", "c"]);
        assert!(matches!(cells.split(b"\"a", 0, Separator::None), Err(Fault::Unclosed)));
        assert!(matches!(cells.split(b"\"a\"b", 0, Separator::None), Err(Fault::AfterQuote)));
    }
}
