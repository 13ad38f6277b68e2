//! Reading a cell of text as a number or a label, whatever file it is in.

use credint::frame::{Schema, words};
use credint::text::excerpt;
use credint::{Error, ErrorKind, Result};

use super::column::Placeholders;
use super::number::Fault;
use super::options::Na;
use super::remarks::{Remark, Remarks};
use super::setting::{DECIMAL, ENCODING};
use super::shape::is_spreadsheet_error;

/// The place of a cell.
#[derive(Clone, Copy)]
pub(super) struct At<'a> {
    pub schema: &'a Schema,
    pub row: u64,
    pub field: usize,
}

impl At<'_> {
    /// The place of the cell so many rows further down.
    #[cfg(feature = "parquet")]
    pub fn below(self, rows: usize) -> Self {
        Self { row: self.row + rows as u64, ..self }
    }

    #[cold]
    pub fn error(self, cause: impl std::fmt::Display) -> Error {
        Error::new(ErrorKind::Data, cause).within(self.schema.place_of_cells(self.row, [self.field]))
    }

    /// The cause of a `fault` in a cell that should hold a number.
    #[cold]
    pub fn bad_number(self, cell: &[u8], fault: Fault) -> Error {
        let text = String::from_utf8_lossy(cell);
        let what = match fault {
            _ if text.contains(char::REPLACEMENT_CHARACTER) => return self.undecodable(&text),
            _ if text == self.schema.fields[self.field] => "repeats the header; delete that line".into(),
            Fault::NotANumber => "is not a number".into(),
            Fault::Ambiguous => format!(
                "could have a decimal mark or a separator of thousands; give {DECIMAL} point or {DECIMAL} comma"
            ),
            Fault::OtherMark => {
                format!(
                    "has a different decimal mark from the one that the column is read with; {DECIMAL} sets that"
                )
            }
        };
        self.error(format!("`{}` {what}{}", excerpt(&text), self.schema.caveats()))
    }

    #[cold]
    pub fn undecodable(self, text: &str) -> Error {
        self.error(format!(
            "`{}` has bytes that are not in the encoding that the file starts in; give {ENCODING}, such as windows-1252",
            excerpt(text)
        ))
    }

    /// A cell as a label, which is empty if it is missing.
    pub fn label<'t>(self, text: &'t str, placeholders: Placeholders, remarks: &Remarks) -> Result<&'t str> {
        let cell = text.trim().as_bytes();
        if !words::is_placeholder(cell) {
            if is_spreadsheet_error(cell) {
                return Err(self.error(format!("`{}` is a spreadsheet's error, not a label", excerpt(text))));
            }
            if text == self.schema.fields[self.field] {
                remarks.note(Remark::RepeatedName(self.field), self.row, cell);
            }
            return Ok(text);
        }
        let (label, remark) = match placeholders {
            // Of the placeholders, only NA can be a code.
            Placeholders { are: Na::Label, is_assumed } if !is_assumed || cell == b"NA" => {
                (text, Remark::PlaceholderKept(self.field))
            }
            _ => ("", Remark::PlaceholderMissing(self.field)),
        };
        if placeholders.is_assumed {
            remarks.note(remark, self.row, cell);
        }
        Ok(label)
    }
}
