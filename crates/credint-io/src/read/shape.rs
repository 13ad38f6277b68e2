//! What a cell looks like, before it is known how its column is read.

use credint::frame::words;

use super::number;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Empty,
    /// `NA` or the like, or a spreadsheet's error, which may stand in any column.
    Lost,
    Number,
    /// One of this pair of words, such as no and yes.
    Outcome([&'static str; 2]),
    Word,
}

impl Shape {
    pub fn of(cell: &[u8]) -> Self {
        if cell.is_empty() {
            Self::Empty
        } else if words::is_missing(cell) || starts_with_error(cell) {
            Self::Lost
        } else if number::is_number(cell) {
            Self::Number
        } else {
            words::outcome_pair(cell).map_or(Self::Word, Self::Outcome)
        }
    }

    pub fn is_value(self) -> bool {
        matches!(self, Self::Number | Self::Outcome(_))
    }
}

/// What a spreadsheet shows for a formula that failed.
const SPREADSHEET_ERRORS: [&str; 10] =
    ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!", "#ERROR!"];

pub(super) fn is_spreadsheet_error(cell: &[u8]) -> bool {
    SPREADSHEET_ERRORS.iter().any(|error| cell == error.as_bytes())
}

/// Whether a text starts with a spreadsheet's error in any language, such as `#WERT!` or `#N/D`.
pub(super) fn starts_with_error(text: &[u8]) -> bool {
    let Some(rest) = text.strip_prefix(b"#") else { return false };
    let is_in_name = |byte: &&u8| byte.is_ascii_uppercase() || !byte.is_ascii() || b"/0".contains(byte);
    let (name, after) = rest.split_at(rest.iter().take_while(is_in_name).count());
    matches!(name, b"N/A" | b"N/D" | b"NV")
        || (!name.is_empty() && matches!(after.first(), Some(b'!' | b'?')))
}

/// Whether, of the cells that are there, some are values and no more are words.
pub(super) fn are_mostly_values(shapes: impl Iterator<Item = Shape>) -> bool {
    let (mut values, mut words) = (0, 0);
    for shape in shapes {
        values += usize::from(shape.is_value());
        words += usize::from(shape == Shape::Word);
    }
    values > 0 && values >= words
}
