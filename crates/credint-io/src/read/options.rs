//! What a caller says about a file.

use credint::Setting;

pub(super) const SHEET: Setting = Setting::new("sheet");
pub(super) const ENCODING: Setting = Setting::new("encoding");
pub(super) const DECIMAL: Setting = Setting::new("decimal");

/// How a file is read, where its content does not settle that.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The sheet of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// The text encoding, such as `windows-1252`.
    pub encoding: Option<String>,
    /// The decimal mark, where a number such as `1,234` could be read two ways.
    pub decimal: Option<DecimalMark>,
}

/// What stands before a number's decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in `0.5`.
    Point,
    /// As in `0,5`.
    Comma,
}

/// What a table is opened for. The default suits any request.
#[derive(Debug, Clone, Default)]
pub struct Purpose {
    /// Names that its header probably has, such as [`Update::column_hints`](credint::Update::column_hints) gives.
    pub hints: Vec<String>,
    /// No column but those will be read.
    pub needs_only_hints: bool,
    /// Rows will be written out while it is read.
    pub streams: bool,
}
