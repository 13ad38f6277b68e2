//! What is known of a table before its rows are read, and how places in it are named.

use std::sync::Arc;

use crate::error::{Error, ErrorKind, Result};
use crate::names::{self, Miss, suggestion};
use crate::text::excerpt;
use crate::warning::Warning;

/// A table's name and fields.
#[derive(Debug, Clone)]
pub struct Schema {
    /// What messages call it, such as its file's path.
    pub name: String,
    /// The fields' names.
    pub fields: Vec<String>,
    /// The positions of the fields that are read only if they are named, such as a data frame's index.
    pub incidental: Vec<usize>,
    /// What messages call a row.
    pub row_unit: RowUnit,
    /// What its reader has left out or assumed so far.
    pub warnings: Vec<Warning>,
}

/// Gives the warnings about a frame's rows, or a fault that only all of them together show.
pub type Findings = Arc<dyn Fn() -> Result<Vec<Warning>> + Send + Sync>;

/// What the numbers of a table's rows count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowUnit {
    /// The lines of a text, as an editor numbers them.
    Line,
    /// The rows of a sheet or a data frame.
    Row,
    /// The values of lists that were given in place of a table.
    Value,
}

impl Schema {
    /// A schema with no warnings. Its incidental fields are the row numbers that R and pandas write, under no name
    /// of their own.
    pub fn new(name: impl Into<String>, fields: Vec<String>, row_unit: RowUnit) -> Self {
        let mut schema =
            Self { name: name.into(), fields, incidental: Vec::new(), row_unit, warnings: Vec::new() };
        schema.incidental = (0..schema.fields.len()).filter(|&field| schema.is_unnamed(field)).collect();
        schema
    }

    /// Whether a field has no name, or the one that pandas gives such a column.
    pub fn is_unnamed(&self, field: usize) -> bool {
        let name = self.fields[field].as_str();
        ["", "Unnamed: 0"].contains(&name) || name.starts_with("__index_level_")
    }

    /// Where a row is, such as `shops.csv, line 7`.
    pub fn place(&self, row: u64) -> String {
        match self.row_unit {
            RowUnit::Line => format!("{}, line {row}", self.name),
            RowUnit::Row => format!("{}, row {row}", self.name),
            RowUnit::Value => format!("value {row}"),
        }
    }

    /// Where some cells of a row are, such as ``shops.csv, line 7, column `sales` ``.
    pub fn place_of_cells(&self, row: u64, fields: impl IntoIterator<Item = usize>) -> String {
        let name = |field: usize| match self.fields[field].as_str() {
            "" => (field + 1).to_string(),
            name => format!("`{}`", excerpt(name)),
        };
        let names: Vec<String> = fields.into_iter().map(name).collect();
        if names.is_empty() || self.row_unit == RowUnit::Value {
            return self.place(row);
        }
        format!("{}, column {}", self.place(row), names.join(" and "))
    }

    /// The positions of the fields that are not incidental.
    pub fn main_fields(&self) -> impl Iterator<Item = usize> {
        let incidental: foldhash::HashSet<usize> = self.incidental.iter().copied().collect();
        (0..self.fields.len()).filter(move |field| !incidental.contains(field))
    }

    /// The field that a request means if it names none.
    pub(crate) fn only_field(&self) -> Option<usize> {
        let mut fields = self.main_fields();
        fields.next().filter(|_| fields.next().is_none())
    }

    /// What its reader has assumed, to follow an error that this may have caused.
    pub fn caveats(&self) -> String {
        self.warnings.iter().map(|warning| format!(". Note: {}", warning.message().unspelled())).collect()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.fields.iter().map(String::as_str)
    }

    pub(crate) fn position(&self, name: &str) -> Result<usize, Miss> {
        match name.trim() {
            "" => Err(Miss::Unknown),
            // A header that starts with `#` is read as numpy means it, without that.
            name => names::find(name, self.names()).or_else(|miss| match name.strip_prefix('#') {
                Some(bare) if miss == Miss::Unknown => names::find(bare.trim(), self.names().take(1)),
                _ => Err(miss),
            }),
        }
    }

    /// The field of this name. The error says what to try.
    pub(crate) fn find(&self, name: &str) -> Result<usize, String> {
        self.position(name).map_err(|miss| match miss {
            Miss::Ambiguous(first, second) => {
                format!("columns {} and {} both have that name; rename one", first + 1, second + 1)
            }
            Miss::Unknown => suggestion(name.trim(), self.names()) + &self.caveats(),
        })
    }

    /// The field of this name, which may stand in backticks.
    pub(crate) fn field(&self, name: &str) -> Result<usize> {
        self.find(name.trim().trim_matches('`')).map_err(|hint| {
            let message = format!("{}: cannot find the column `{}`; {hint}", self.name, excerpt(name));
            Error::new(ErrorKind::UnknownName, message)
        })
    }

    /// The warnings about a reading that has ended with `kept` rows. Fails if that is none.
    pub(crate) fn conclude(
        &self,
        kept: usize,
        skipped: Skipped,
        findings: &Findings,
    ) -> Result<Vec<Warning>> {
        let skipped = skipped
            .first
            .map(|first| Warning::SkippedRows { count: skipped.count, first: self.place(first) });
        let warnings: Vec<Warning> =
            skipped.into_iter().chain(self.warnings.clone()).chain(findings()?).collect();
        if kept > 0 {
            return Ok(warnings);
        }
        let why: String =
            warnings.iter().map(|warning| format!(": {}", warning.message().unspelled())).collect();
        Err(Error::new(ErrorKind::Data, format!("{} has no rows of data{why}", self.name)))
    }
}

/// The rows that were left out for a missing cell.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Skipped {
    count: u64,
    first: Option<u64>,
}

impl Skipped {
    pub fn note(&mut self, row: u64) {
        self.merge(Self { count: 1, first: Some(row) });
    }

    pub fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.first = self.first.into_iter().chain(other.first).min();
    }
}
