//! Aligned text.

use unicode_width::UnicodeWidthStr;

/// A cell wider than this overflows, and does not widen its column.
const WIDEST: usize = 60;

/// The widths of each column before and after the point on which its cells line up.
pub struct Table {
    columns: Vec<[usize; 2]>,
    /// How many of the first columns are words, which line up on the left.
    words: usize,
}

/// An interval lines up on its first comma, and a number on its decimal point.
fn halves(cell: &str, is_words: bool) -> [usize; 2] {
    let anchor = match cell {
        _ if is_words => 0,
        _ if cell.starts_with('[') => cell.find(',').unwrap_or(0),
        _ => cell.find(['.', 'e', '±']).unwrap_or(cell.len()),
    };
    if cell.is_ascii() {
        [anchor, cell.len() - anchor]
    } else {
        [cell[..anchor].width(), cell[anchor..].width()]
    }
}

impl Table {
    pub fn fitting(header: &[String], rows: &[Vec<String>], words: usize) -> Self {
        let mut columns = vec![[0, 0]; header.len()];
        for (i, column) in columns.iter_mut().enumerate() {
            for [before, after] in
                rows.iter().map(|row| halves(&row[i], i < words)).filter(|[a, b]| a + b <= WIDEST)
            {
                *column = [column[0].max(before), column[1].max(after)];
            }
            column[1] = column[1].max(header[i].width().saturating_sub(column[0]));
        }
        Self { columns, words }
    }

    /// The header and the rows.
    pub fn whole(header: &[String], rows: &[Vec<String>], words: usize) -> String {
        Self::fitting(header, rows, words).start(header, rows)
    }

    pub fn start(&self, header: &[String], rows: &[Vec<String>]) -> String {
        let mut text = self.line(header, usize::MAX);
        text.extend(rows.iter().map(|row| self.row(row)));
        text
    }

    pub fn row(&self, cells: &[String]) -> String {
        self.line(cells, self.words)
    }

    fn line(&self, cells: &[String], words: usize) -> String {
        let mut line = String::with_capacity(256);
        for (i, (cell, [before, after])) in cells.iter().zip(&self.columns).enumerate() {
            let [left, right] = halves(cell, i < words);
            let indent = if i < words { 0 } else { before.saturating_sub(left) };
            line.extend(std::iter::repeat_n(' ', indent));
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', 2 + (before + after).saturating_sub(indent + left + right)));
        }
        line.truncate(line.trim_end().len());
        line + "\n"
    }
}

/// Labels and their values, one pair a line.
pub fn pairs<L: AsRef<str>>(pairs: &[(L, String)]) -> String {
    let width = pairs
        .iter()
        .map(|(label, _)| label.as_ref().width())
        .filter(|&width| width <= WIDEST)
        .max()
        .unwrap_or(0);
    let line = |(label, value): &(L, String)| {
        let (label, value) = (label.as_ref(), super::plain(value, false));
        format!("{label}{}  {value}\n", " ".repeat(width.saturating_sub(label.width())))
    };
    pairs.iter().map(line).collect()
}

/// A paragraph, in lines that fit a terminal.
pub fn wrapped(text: &str) -> String {
    let (mut lines, mut width) = (String::new(), 0);
    for word in super::plain(text, false).split(' ') {
        let is_full = width + 1 + word.width() > 100;
        lines.push_str(if lines.is_empty() {
            ""
        } else if is_full {
            "\n"
        } else {
            " "
        });
        width = word.width() + if is_full { 0 } else { width + 1 };
        lines.push_str(word);
    }
    lines + "\n"
}
