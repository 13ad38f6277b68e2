//! The first lines of a text, split with one separator.

use std::ops::Range;

use super::dialect::{is_rule, starts_like_comment};
use super::split::{Cells, count_lines, line_end};
use crate::read::header::{CELLS_SEEN, Cell, LINES_SEEN, Line};
use crate::read::options::Separator;
use crate::read::shape::Shape;

/// Of very long lines, only the first few are looked at.
const LONG_LINES_SEEN: usize = 4;
const MOST_BYTES: usize = 256 << 10;

pub(super) struct Head<'a> {
    text: &'a [u8],
    pub separator: Separator,
    /// Of a run of comments at the top only the last is kept, since it may be the header.
    pub lines: Vec<Line>,
    /// Where each line is in the text.
    pub spans: Vec<Range<usize>>,
}

impl<'a> Head<'a> {
    /// The text starts on line `number`. That line is kept whatever it is, if it `starts_with_header`.
    pub fn new(text: &'a [u8], mut number: u64, separator: Separator, starts_with_header: bool) -> Self {
        let mut head = Self { text, separator, lines: Vec::new(), spans: Vec::new() };
        let mut cells = Cells::default();
        let mut follows_blank = false;
        let mut at = 0;
        while at < text.len() && head.has_room(at) {
            // Above the first line with a value, a comment may be the header.
            let is_preamble = |line: &Line| line.is_comment || !line.has_value();
            let is_at_top = head.lines.iter().all(is_preamble) && !(starts_with_header && at > 0);
            let is_hashed = starts_like_comment(&text[at..]);
            let (mut line, end) = head.split(at, is_hashed && is_at_top, &mut cells);
            if line.reach == 0 {
                follows_blank |= !is_hashed;
            } else if (!is_hashed || is_at_top || head.is_like_a_row(&line)) && !is_rule(&text[at..end]) {
                if let Some(above) = head.lines.pop_if(|above| above.is_comment && line.is_comment) {
                    head.spans.pop();
                    line.like_it_above = above.like_it_above + usize::from(above.width == line.width);
                }
                head.lines.push(Line { number, follows_blank, ..line });
                head.spans.push(at..end);
                follows_blank = false;
            }
            number += count_lines(&text[at..end]);
            at = end;
        }
        head
    }

    fn has_room(&self, at: usize) -> bool {
        let count = self.lines.len();
        count < LONG_LINES_SEEN || (count < LINES_SEEN && at < self.spans[1].start + MOST_BYTES)
    }

    fn is_like_a_row(&self, line: &Line) -> bool {
        line.has_value() && self.lines.last().is_some_and(|above| above.width == line.width)
    }

    /// Splits the line at `at` into `cells`, and returns where it ends. That is None if it is misquoted.
    fn split_cells(&self, at: usize, is_comment: bool, cells: &mut Cells) -> Option<usize> {
        // A quote in a comment does not run on.
        let limit = if self.text[at] == b'#' { line_end(self.text, at) } else { self.text.len() };
        cells.split(&self.text[..limit], at + usize::from(is_comment), self.separator).ok()
    }

    fn split(&self, at: usize, is_comment: bool, cells: &mut Cells) -> (Line, usize) {
        let cell = |text: &[u8]| Cell { shape: Shape::of(text), text: String::from_utf8_lossy(text).into() };
        let Some(end) = self.split_cells(at, is_comment, cells) else {
            let end = line_end(self.text, at);
            let cells = vec![cell(self.text[at..end].trim_ascii())];
            return (Line { cells, width: 1, reach: 1, is_comment, ..Line::default() }, end);
        };
        let line = Line {
            cells: (0..cells.len().min(CELLS_SEEN))
                .map(|column| cell(cells.get(self.text, column)))
                .collect(),
            width: cells.len(),
            reach: cells.filled(self.text),
            is_quoted: cells.starts_quoted,
            is_comment,
            ..Line::default()
        };
        (line, end)
    }

    pub fn is_indented(&self, position: usize) -> bool {
        self.text[self.spans[position].start] == b' '
    }

    /// The whole of a line.
    pub fn text_of(&self, position: usize) -> &'a [u8] {
        self.text[self.spans[position].clone()].trim_ascii()
    }

    /// All the cells of a line, up to the last that is not empty.
    pub fn all_cells(&self, position: usize) -> Vec<String> {
        let mut cells = Cells::default();
        let line = &self.lines[position];
        if self.split_cells(self.spans[position].start, line.is_comment, &mut cells).is_none() {
            return line.texts().map(String::from).collect();
        }
        (0..cells.filled(self.text))
            .map(|column| String::from_utf8_lossy(cells.get(self.text, column)).into())
            .collect()
    }

    /// The commonest number of cells above one, or else one. Of those that are as common, it is the first.
    pub fn usual_width(&self) -> usize {
        let widths = || self.lines.iter().filter(|line| !line.is_comment).map(|line| line.width);
        let count = |&width: &usize| widths().filter(|&other| other == width).count();
        widths().filter(|&width| width > 1).rev().max_by_key(count).unwrap_or(1)
    }
}
