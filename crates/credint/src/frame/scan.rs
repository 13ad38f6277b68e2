//! What a source of rows must do.

use std::sync::Arc;

use super::columns::Columns;
use super::schema::{Findings, Schema};
use crate::error::Result;
use crate::refuse;

/// A table that can be read once, from top to bottom.
pub trait Frame: Send {
    /// Its name and its fields.
    fn schema(&self) -> &Schema;

    /// Whether the field at this position holds words rather than numbers.
    fn holds_text(&self, field: usize) -> bool;

    /// Starts to read the `wanted` fields. No other field may make that fail.
    fn scan(self: Box<Self>, wanted: &Wanted) -> Result<Scan>;
}

impl Frame for Box<dyn Frame> {
    fn schema(&self) -> &Schema {
        (**self).schema()
    }

    fn holds_text(&self, field: usize) -> bool {
        (**self).holds_text(field)
    }

    fn scan(self: Box<Self>, wanted: &Wanted) -> Result<Scan> {
        (*self).scan(wanted)
    }
}

impl std::fmt::Debug for dyn Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.schema().fmt(f)
    }
}

/// A frame's rows, in order.
pub struct Scan {
    /// Each holds a few thousand rows, or fewer.
    pub chunks: Box<dyn Iterator<Item = Result<Box<dyn Chunk>>> + Send>,
    /// A guess at the rows in all, by which memory is reserved.
    pub expected_rows: Option<usize>,
    /// Asked once every chunk has been decoded.
    pub findings: Findings,
}

impl Scan {
    /// A scan with no findings.
    pub fn new(
        chunks: impl Iterator<Item = Result<Box<dyn Chunk>>> + Send + 'static,
        expected_rows: Option<usize>,
    ) -> Self {
        Self { chunks: Box::new(chunks), expected_rows, findings: Arc::new(|| Ok(Vec::new())) }
    }
}

/// Consecutive rows that have not been decoded yet, so that any thread can do that.
pub trait Chunk: Send {
    /// The number of rows that it decodes to. This is asked only where rows are numbered as they stream.
    fn count_rows(&self) -> usize;

    /// The wanted fields, in the order asked.
    fn decode(self: Box<Self>) -> Result<Columns>;
}

/// Rows that have been decoded already.
impl Chunk for Columns {
    fn count_rows(&self) -> usize {
        self.rows()
    }

    fn decode(self: Box<Self>) -> Result<Columns> {
        Ok(*self)
    }
}

/// [`Frame::scan`], where a chunk that lacks what was wanted is an error. A frame may be anyone's.
pub(crate) fn checked_scan(frame: Box<dyn Frame>, wanted: &Wanted) -> Result<Scan> {
    let scan = frame.scan(wanted)?;
    let (numbers, labels) = (wanted.numbers.len(), wanted.labels.len());
    let chunks = scan.chunks.map(move |chunk| Ok(Box::new(Checked { chunk: chunk?, numbers, labels }) as _));
    Ok(Scan { chunks: Box::new(chunks), ..scan })
}

struct Checked {
    chunk: Box<dyn Chunk>,
    numbers: usize,
    labels: usize,
}

impl Chunk for Checked {
    fn count_rows(&self) -> usize {
        self.chunk.count_rows()
    }

    fn decode(self: Box<Self>) -> Result<Columns> {
        let Self { chunk, numbers, labels } = *self;
        let columns = chunk.decode()?;
        if !columns.has(numbers, labels) {
            refuse!(
                Data,
                "a chunk must have {numbers} columns of numbers and {labels} of labels that it lists"
            );
        }
        Ok(columns)
    }
}

/// The fields to read, by position, and how each is read. One field may be wanted in several ways.
#[derive(Debug, Clone, Default)]
pub struct Wanted {
    /// Those that are read as numbers.
    pub numbers: Vec<(usize, Quantity)>,
    /// Those that are read as text.
    pub labels: Vec<(usize, LabelUse)>,
    /// Those of the fields that are only looked at, and not used. A bad cell in one of them is a missing one.
    pub tolerated: Vec<usize>,
    /// The most rows that a chunk should have, where each leads to much work.
    pub most_rows: Option<usize>,
}

/// What a column of numbers stands for, which can settle how text such as `1,200` is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    /// Whole numbers.
    Count,
    /// Any numbers.
    Real,
    /// Means, sds and the like, which a row of totals does not add up.
    Average,
}

/// What a column of text is for, which settles what becomes of a row that says `NA` there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LabelUse {
    /// It names rows of the report, so such rows can be shown apart.
    Name,
    /// Numbers are worked out from it, so such rows are left out.
    Value,
}

impl Wanted {
    /// What was `read` from a field, or a `missing` in place of its error if it is tolerated.
    #[inline]
    pub fn tolerate<T>(&self, field: usize, read: Result<T>, missing: T) -> Result<T> {
        read.or_else(|error| if self.tolerated.contains(&field) { Ok(missing) } else { Err(error) })
    }

    /// The field of each of the numbers, and then of each of the labels.
    pub fn fields(&self) -> impl Iterator<Item = usize> {
        self.numbers.iter().map(|&(field, _)| field).chain(self.labels.iter().map(|&(field, _)| field))
    }

    /// Asks for a field as numbers, and returns its position among them.
    pub fn number(&mut self, field: usize, quantity: Quantity) -> usize {
        position_in(&mut self.numbers, (field, quantity))
    }

    /// Asks for a field as text, and returns its position among the labels.
    pub fn label(&mut self, field: usize, used_as: LabelUse) -> usize {
        position_in(&mut self.labels, (field, used_as))
    }
}

fn position_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
