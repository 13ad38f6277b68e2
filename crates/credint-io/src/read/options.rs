//! What a caller says about a file.

use std::num::NonZeroU64;
use std::str::FromStr;

use credint::names::one_of;
use credint::text::excerpt;
use credint::{Error, Result, refuse};

/// How a file is read, where its content does not settle that. Each choice parses from the command's word for it.
#[derive(Debug, Clone, Default)]
pub struct Options {
    /// The sheet of a workbook, by name or by number from 1.
    pub sheet: Option<String>,
    /// The text encoding, such as `windows-1252`.
    pub encoding: Option<String>,
    /// Where the columns' names are.
    pub header: Option<Header>,
    /// What stands between the cells of a text.
    pub separator: Option<Separator>,
    /// The decimal mark, where a number such as `1,234` could be read two ways.
    pub decimal: Option<DecimalMark>,
    /// What `NA` and the like are in a column of text.
    pub na: Option<Na>,
    /// What becomes of a row that adds up its neighbours.
    pub totals: Option<Totals>,
}

/// Where a table's header is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Header {
    /// On this line of a text or row of a sheet, from 1.
    At(NonZeroU64),
    /// There is none, and the columns are `v1`, `v2` and so on.
    None,
}

/// What stands between the cells of a line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// A run of at least this many blanks.
    Blanks(usize),
    /// The whole line is one cell.
    None,
}

/// What stands before a number's decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DecimalMark {
    /// As in `0.5`.
    Point,
    /// As in `0,5`.
    Comma,
}

/// What `NA` and the like are in a column of text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Na {
    /// A missing cell.
    Missing,
    /// A label like any other, such as North America's.
    Label,
}

/// What becomes of a row that adds up its neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Totals {
    /// Every row is data.
    Keep,
    /// It is left out, even where chance could perhaps explain it.
    Drop,
}

/// What a table is opened for. The default suits any request.
#[derive(Debug, Clone, Default)]
pub struct Purpose {
    /// Names that may be asked of it, such as [`Update::column_hints`](credint::Update::column_hints) gives. They
    /// choose among a workbook's sheets, and have no say in how a table is read.
    pub hints: Vec<String>,
    /// Rows will be written out while it is read.
    pub streams: bool,
}

impl FromStr for Header {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(line) => Ok(Self::At(line)),
            Err(_) if text.eq_ignore_ascii_case("none") => Ok(Self::None),
            Err(_) => {
                refuse!(Syntax, "give the number of a line, from 1, or `none`, not `{}`", excerpt(text))
            }
        }
    }
}

impl FromStr for Separator {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b" " => Ok(Self::Blanks(1)),
            b"\t" | br"\t" => Ok(Self::Byte(b'\t')),
            &[byte] if byte.is_ascii_punctuation() && !b"\"#+-.".contains(&byte) => Ok(Self::Byte(byte)),
            _ => one_of(
                text,
                &[
                    ("comma", Self::Byte(b',')),
                    ("semicolon", Self::Byte(b';')),
                    ("tab", Self::Byte(b'\t')),
                    ("space", Self::Blanks(1)),
                    ("none", Self::None),
                ],
            ),
        }
    }
}

impl FromStr for DecimalMark {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        one_of(
            text,
            &[("point", Self::Point), ("comma", Self::Comma), (".", Self::Point), (",", Self::Comma)],
        )
    }
}

impl FromStr for Na {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        one_of(text, &[("missing", Self::Missing), ("label", Self::Label)])
    }
}

impl FromStr for Totals {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        one_of(text, &[("keep", Self::Keep), ("drop", Self::Drop)])
    }
}
