//! What the rows of a table are like, as the lower of its first lines show.

use super::line::{Line, ValueColumns};
use crate::read::shape::{Shape, are_mostly_values};

pub(in crate::read) struct Body {
    /// The number of cells in a row.
    width: usize,
    /// The furthest that a row's filled cells reach, and how far they usually do.
    most_reach: usize,
    pub(super) usual_reach: usize,
    /// A row usually has one filled cell.
    pub(super) is_one_column: bool,
    pub values: ValueColumns,
}

/// The higher of the middle ones.
fn median(mut numbers: Vec<usize>) -> usize {
    numbers.sort_unstable();
    numbers.get(numbers.len() / 2).copied().unwrap_or(0)
}

impl Body {
    /// The rows are those of the `lines` that have `width` cells.
    pub fn new(lines: &[Line], width: usize) -> Self {
        let mut rows: Vec<&Line> =
            lines.iter().filter(|line| line.width == width && !line.is_comment).collect();
        let has_values = rows.iter().any(|row| row.has_value());
        let telling = rows.iter().filter(|row| row.has_value() || !has_values);
        let is_one_column = median(telling.map(|row| row.filled()).collect()) <= 1;
        // Titles and notes have one cell, and a header is in the upper half.
        rows.retain(|row| is_one_column || row.filled() > 1);
        let rows = &rows[rows.len() / 2..];
        let holds_values = |column| {
            let shapes = || rows.iter().map(|row| row.shape(column)).filter(|&shape| shape != Shape::Empty);
            // A column that is mostly empty may be a note beside the table.
            2 * shapes().count() >= rows.len() && are_mostly_values(shapes())
        };
        Self {
            width,
            most_reach: rows.iter().map(|row| row.reach).max().unwrap_or(width),
            usual_reach: median(rows.iter().map(|row| row.reach).collect()),
            is_one_column,
            values: ValueColumns::new(holds_values),
        }
    }

    /// Whether a line has a row's cells, give or take empty ones at its end.
    pub fn fits(&self, line: &Line) -> bool {
        line.width >= self.most_reach && line.reach <= self.width
    }

    /// Whether a line is one cell, in a table whose rows reach further.
    pub(super) fn is_title(&self, line: &Line) -> bool {
        line.filled() == 1 && line.reach < self.usual_reach && (line.has_word() || !self.fits(line))
    }

    pub(super) fn could_be_row(&self, line: &Line) -> bool {
        self.fits(line) && !self.is_title(line) && self.values.admit(line.shapes())
    }
}
