//! The columns and tables that questions declare.

use std::fmt::{self, Debug, Formatter};

use credint_core::draws::Probability;

use super::row::Row;
use crate::part::Part;

/// One answer, with what a writer needs to know to round it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Cell<'a> {
    /// A word, or a user's own text.
    Text(&'a str),
    /// A value that the posterior could take.
    Value(f64),
    /// An amount on a scale of its own, such as a loss.
    Amount {
        /// The amount.
        value: f64,
        /// A rough error that only decides its last digit.
        rounding: Option<f64>,
    },
    /// An amount that may have a Monte Carlo error to state.
    Estimate {
        /// The amount.
        value: f64,
        /// Its standard error.
        error: Option<f64>,
    },
    /// A probability.
    Probability(Probability),
    /// A number that is given by its natural log, since it may lie beyond the range of doubles.
    FromLog(f64),
}

impl Cell<'_> {
    /// Its number at full precision, unless it is text.
    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Text(_) => None,
            Self::Value(value) | Self::Amount { value, .. } | Self::Estimate { value, .. } => Some(value),
            Self::Probability(probability) => Some(probability.value),
            Self::FromLog(ln) => Some(ln.exp()),
        }
    }
}

/// The columns that one question adds to every row.
#[derive(Debug)]
pub struct Section {
    /// Its name in snake case. Repeated questions share theirs.
    pub key: &'static str,
    /// Where it goes in a format that nests.
    pub nesting: Nesting,
    /// At least one.
    pub columns: Vec<Column>,
}

/// Where a [`Section`] goes in a format that nests, such as JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    /// It is an item of a list under its key.
    Listed,
    /// It is an object under its key.
    Keyed,
    /// Its columns stand among the row's own.
    Inline,
    /// Nowhere, since an [`Appendix`] has the same. Only a flat table needs it.
    Omitted,
}

/// One column of a [`Section`].
pub struct Column {
    /// Its name in snake case.
    pub key: &'static str,
    /// What people read. A column without one is for programs only.
    pub label: Option<Label>,
    content: Content,
}

enum Content {
    Fixed(String),
    Read(CellOfRow),
}

type CellOfRow = Box<dyn Fn(&Row) -> Option<Cell<'static>> + Send + Sync>;

/// A column's name for people.
#[derive(Debug, Clone)]
pub struct Label {
    /// At the head of a table.
    pub in_table: String,
    /// In a list for one posterior, which has more room.
    pub in_list: String,
}

impl Column {
    pub(crate) fn new(
        key: &'static str,
        read: impl Fn(&Row) -> Option<Cell<'static>> + Send + Sync + 'static,
    ) -> Self {
        Self { key, label: None, content: Content::Read(Box::new(read)) }
    }

    /// The same text in every row.
    pub(crate) fn fixed(key: &'static str, text: &str) -> Self {
        Self { key, label: None, content: Content::Fixed(text.into()) }
    }

    pub(crate) fn labelled(self, label: impl Into<String>) -> Self {
        let label = label.into();
        self.labelled_apart(label.clone(), label)
    }

    pub(crate) fn labelled_apart(self, in_table: impl Into<String>, in_list: impl Into<String>) -> Self {
        Self { label: Some(Label { in_table: in_table.into(), in_list: in_list.into() }), ..self }
    }

    /// The column's cell in a row, unless the row lacks that answer.
    #[inline]
    pub fn cell(&self, row: &Row) -> Option<Cell<'_>> {
        match &self.content {
            Content::Fixed(text) => Some(Cell::Text(text)),
            Content::Read(read) => read(row),
        }
    }
}

impl Debug for Column {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_struct("Column").field("key", &self.key).field("label", &self.label).finish_non_exhaustive()
    }
}

/// A table of answers that involve several posteriors.
#[derive(Debug, Clone)]
pub struct Appendix {
    /// Its name in snake case.
    pub key: &'static str,
    /// The name of its entries' subjects, in snake case.
    pub subject_key: &'static str,
    /// The names of their cells, likewise.
    pub keys: Vec<&'static str>,
    /// All those names for people. It is empty where the entries' labels say it all.
    pub header: Vec<String>,
    /// Its lines.
    pub entries: Vec<Entry>,
    /// Paragraphs that say what it means.
    pub remarks: Vec<Vec<Span>>,
}

/// One line of an [`Appendix`].
#[derive(Debug, Clone)]
pub struct Entry {
    /// What it is about, for programs.
    pub subject: String,
    /// The same for people.
    pub label: String,
    /// Where it was answered.
    pub part: Part,
    /// None where there is no answer.
    pub cells: Vec<Option<Cell<'static>>>,
}

/// A piece of a remark.
#[derive(Debug, Clone)]
pub enum Span {
    /// Text.
    Words(String),
    /// A number, for the writer to round.
    Figure(Cell<'static>),
}
