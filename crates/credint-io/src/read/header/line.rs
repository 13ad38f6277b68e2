//! The first lines of a text or rows of a sheet, as the search for a header sees them.

use crate::read::shape::Shape;

/// Only a line's first cells are looked at, so that a wide table costs no more than a narrow one.
pub(in crate::read) const CELLS_SEEN: usize = 64;
/// The lines that are looked at.
pub(in crate::read) const LINES_SEEN: usize = 60;

#[derive(Debug, Clone)]
pub(in crate::read) struct Cell {
    pub shape: Shape,
    pub text: String,
}

/// A line that is not empty.
#[derive(Debug, Clone, Default)]
pub(in crate::read) struct Line {
    /// As an editor numbers it.
    pub number: u64,
    /// The first of its cells.
    pub cells: Vec<Cell>,
    /// How many cells it has in all, and how many up to the last that is not empty.
    pub width: usize,
    pub reach: usize,
    /// Its first cell stands in quotes.
    pub is_quoted: bool,
    /// It started with `#`, which its first cell is without.
    pub is_comment: bool,
    /// The comments above it that were not kept, and had its shape.
    pub like_it_above: usize,
    pub follows_blank: bool,
}

impl Line {
    pub fn shape(&self, column: usize) -> Shape {
        self.cells.get(column).map_or(Shape::Empty, |cell| cell.shape)
    }

    pub fn shapes(&self) -> impl Iterator<Item = Shape> + Clone {
        self.cells.iter().map(|cell| cell.shape)
    }

    /// The texts of the cells that are not empty.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().filter(|cell| cell.shape != Shape::Empty).map(|cell| cell.text.as_str())
    }

    pub fn filled(&self) -> usize {
        self.texts().count()
    }

    pub fn has_value(&self) -> bool {
        self.shapes().any(Shape::is_value)
    }

    pub fn has_word(&self) -> bool {
        self.shapes().any(|shape| shape == Shape::Word)
    }
}

/// Which of a table's first columns hold numbers or outcomes, as a bit for each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::read) struct ValueColumns(u64);

impl ValueColumns {
    pub fn new(holds_values: impl Fn(usize) -> bool) -> Self {
        Self((0..CELLS_SEEN).filter(|&column| holds_values(column)).map(|column| 1 << column).sum())
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, column: usize) -> bool {
        column < CELLS_SEEN && self.0 & (1 << column) != 0
    }

    /// Whether a row could have these cells: none of them is a word where values are.
    pub fn admit(self, shapes: impl Iterator<Item = Shape>) -> bool {
        shapes.take(CELLS_SEEN).enumerate().all(|(column, shape)| shape != Shape::Word || !self.has(column))
    }

    /// Whether a row with this `text`, at the end of a table of `width` columns, is a note.
    ///
    /// That is one cell of words, which reads like `Source: …`, `(6 rows)` or `* provisional`, or stands where values do. In a table of one column
    /// it would then be a bad value.
    pub fn take_for_note(self, shapes: &[Shape], text: &[u8], width: usize) -> bool {
        let mut filled = shapes.iter().filter(|&&shape| shape != Shape::Empty);
        let is_one_word = (filled.next(), filled.next()) == (Some(&Shape::Word), None);
        let is_marked = matches!(text, [b'(' | b'*', ..]) || text.array_windows().any(|pair| pair == b": ");
        let has_caption = is_marked && !self.is_empty();
        is_one_word && (has_caption || (width > 1 && !self.admit(shapes.iter().copied())))
    }
}
