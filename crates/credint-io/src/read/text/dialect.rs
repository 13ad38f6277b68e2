//! How a table's rows are written, and which lines are not rows.

use super::split::Cells;
use crate::read::header::{CELLS_SEEN, ValueColumns};
use crate::read::options::Separator;
use crate::read::remarks::Remark;
use crate::read::shape::{Shape, starts_with_error};

/// Markdown puts this above and below a block of text.
pub(super) const FENCE: &[u8] = b"```";

#[derive(Debug, Clone, Copy)]
pub(super) struct Dialect {
    pub separator: Separator,
    /// The number of columns.
    pub width: usize,
    /// The header's cells, with any empty ones at its end. A row with as many may have a note under those.
    pub padded_width: usize,
    pub values: ValueColumns,
}

/// What a line that starts with `#` is, and what to say if that is not certain.
pub(super) struct Hashed {
    pub is_comment: bool,
    pub doubt: Option<Remark>,
}

pub(super) fn starts_like_comment(line: &[u8]) -> bool {
    line.starts_with(b"#") && !starts_with_error(line)
}

/// Whether a line is only drawn, as `|---|---|` is under the header of a table in Markdown or from a database.
pub(super) fn is_rule(line: &[u8]) -> bool {
    line.iter().all(|byte| b"-=+|:,; \t\r\n".contains(byte))
        && line.array_windows().any(|run| run == b"---" || run == b"===")
}

impl Dialect {
    /// The shapes of a line's first cells, or None if it is misquoted.
    fn shapes(&self, line: &[u8], cells: &mut Cells) -> Option<Vec<Shape>> {
        cells.split(line, 0, self.separator).ok()?;
        Some((0..cells.len().min(CELLS_SEEN)).map(|column| Shape::of(cells.get(line, column))).collect())
    }

    /// After the header, `#` starts a comment, unless the line could be a row: `# 1 store,8,12` is data.
    pub fn hashed(&self, line: &[u8], cells: &mut Cells) -> Hashed {
        let certain = |is_comment| Hashed { is_comment, doubt: None };
        let doubtful = |is_comment| {
            let remark = if is_comment { Remark::TakenForComment } else { Remark::TakenForRow };
            Hashed { is_comment, doubt: Some(remark) }
        };
        if !starts_like_comment(line) {
            return certain(false);
        }
        let Some(shapes) = self.shapes(line, cells) else { return certain(true) };
        let fits = cells.len() >= self.width && cells.filled(line) <= self.width;
        let has_values = shapes.iter().any(|shape| shape.is_value());
        // `########` is how a spreadsheet shows a cell that is too narrow.
        let is_spaced = line.iter().find(|&&byte| byte != b'#').is_none_or(|byte| b" \r\n".contains(byte));
        let could_be_row = fits && self.values.admit(shapes.into_iter());
        if line.starts_with(b"## ") || line.trim_ascii() == b"#" {
            certain(true)
        } else if !is_spaced && (could_be_row || (fits && self.width > 1)) {
            certain(false)
        } else if could_be_row {
            doubtful(!has_values)
        } else if (fits && has_values) || (!is_spaced && (fits || has_values)) {
            doubtful(true)
        } else {
            certain(true)
        }
    }

    /// Whether a line at the end of the text is a note.
    pub fn is_note(&self, line: &[u8], cells: &mut Cells) -> bool {
        // It could end a quoted cell that began on an earlier line.
        let has_odd_quote = line.iter().filter(|&&byte| byte == b'"').count() % 2 == 1;
        let Some(shapes) = self.shapes(line, cells).filter(|_| !has_odd_quote) else { return false };
        let is_short = cells.len() < self.width && !shapes.iter().any(|shape| shape.is_value());
        is_short || line.trim_ascii() == FENCE || self.values.take_for_note(&shapes, line, self.width)
    }
}
