//! Aligned text. A table lines its numbers up on their decimal points, and can take further rows once it is laid out.

use credint::report::Fact;
use credint::text::plain;
use unicode_width::UnicodeWidthStr;

/// A cell wider than this overflows, and does not widen its column.
const WIDEST_CELL: usize = 60;
/// The spaces between columns.
const GAP: usize = 2;
/// The width that a paragraph is wrapped to.
const WIDEST_LINE: usize = 100;

pub(super) struct Table {
    columns: Vec<Widths>,
    /// How many of the first columns are words, which line up on the left.
    words: usize,
}

/// On each side of the point on which a column's cells line up.
#[derive(Clone, Copy, Default)]
struct Widths {
    before: usize,
    after: usize,
}

impl Widths {
    /// An interval lines up on its first comma, and a number on its decimal point.
    fn of(cell: &str, is_words: bool) -> Self {
        let anchor = match cell {
            _ if is_words => 0,
            _ if cell.starts_with('[') => cell.find(',').unwrap_or(0),
            _ => cell.find(['.', 'e', '±']).unwrap_or(cell.len()),
        };
        let width = |part: &str| if part.is_ascii() { part.len() } else { part.width() };
        Self { before: width(&cell[..anchor]), after: width(&cell[anchor..]) }
    }

    fn total(self) -> usize {
        self.before + self.after
    }
}

impl Table {
    pub fn fitting(header: &[String], rows: &[Vec<String>], words: usize) -> Self {
        let column = |(i, label): (usize, &String)| {
            let cells = rows
                .iter()
                .map(|row| Widths::of(&row[i], i < words))
                .filter(|cell| cell.total() <= WIDEST_CELL);
            let before = cells.clone().map(|cell| cell.before).max().unwrap_or(0);
            let after = cells.map(|cell| cell.after).max().unwrap_or(0);
            Widths { before, after: after.max(label.width().saturating_sub(before)) }
        };
        Self { columns: header.iter().enumerate().map(column).collect(), words }
    }

    /// The header and the rows.
    pub fn whole(header: &[String], rows: &[Vec<String>], words: usize) -> String {
        Self::fitting(header, rows, words).start(header, rows)
    }

    pub fn start(&self, header: &[String], rows: &[Vec<String>]) -> String {
        let mut text = self.line(header, header.len());
        text.extend(rows.iter().map(|row| self.row(row)));
        text
    }

    pub fn row(&self, cells: &[String]) -> String {
        self.line(cells, self.words)
    }

    fn line(&self, cells: &[String], words: usize) -> String {
        let mut line = String::with_capacity(256);
        for (i, (cell, column)) in cells.iter().zip(&self.columns).enumerate() {
            let own = Widths::of(cell, i < words);
            let indent = if i < words { 0 } else { column.before.saturating_sub(own.before) };
            line.extend(std::iter::repeat_n(' ', indent));
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', GAP + column.total().saturating_sub(indent + own.total())));
        }
        line.truncate(line.trim_end().len());
        line + "\n"
    }
}

/// Labels and their values, one pair a line.
pub(super) fn pairs(pairs: &[(&str, String)]) -> String {
    let widths = pairs.iter().map(|(label, _)| label.width());
    let width = widths.filter(|&width| width <= WIDEST_CELL).max().unwrap_or(0);
    let line = |(label, value): &(&str, String)| {
        format!("{label}{}{}\n", " ".repeat(GAP + width.saturating_sub(label.width())), plain(value))
    };
    pairs.iter().map(line).collect()
}

pub(super) fn facts(facts: &[Fact]) -> String {
    pairs(&facts.iter().map(|fact| (fact.label, fact.text.clone())).collect::<Vec<_>>())
}

/// A paragraph, in lines that fit a terminal.
pub(super) fn wrapped(text: &str) -> String {
    let mut lines = String::new();
    let mut used = 0;
    for word in plain(text).split(' ') {
        let is_full = used + 1 + word.width() > WIDEST_LINE;
        if !lines.is_empty() {
            lines.push(if is_full { '\n' } else { ' ' });
        }
        used = if is_full { word.width() } else { used + 1 + word.width() };
        lines.push_str(word);
    }
    lines + "\n"
}
