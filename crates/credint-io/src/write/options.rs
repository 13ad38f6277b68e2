//! How a report is to be written.

use credint::{Keep, Spelling};

/// The forms of a report.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    /// For people, with no more digits than mean something.
    #[default]
    Text,
    /// At full precision, with one posterior a line.
    Json,
    /// At full precision, with a line for each posterior, mass and piece.
    Csv,
}

impl Format {
    /// What rows must keep for this format to show. A plot needs everything.
    pub fn needs(self) -> Keep {
        Keep { data: self == Self::Text, likelihood: false, formula: self != Self::Csv }
    }
}

/// How a report is to be written. The default is text.
#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Its form.
    pub format: Format,
    /// Fixes the decimals of text.
    pub digits: Option<u8>,
    /// How warnings and remarks name a setting.
    pub spelling: Spelling,
}

impl Options {
    pub(super) fn decimals(&self) -> Option<usize> {
        self.digits.map(usize::from)
    }
}

impl Default for Options {
    fn default() -> Self {
        Format::default().into()
    }
}

impl From<Format> for Options {
    fn from(format: Format) -> Self {
        Self { format, digits: None, spelling: credint::as_field }
    }
}
