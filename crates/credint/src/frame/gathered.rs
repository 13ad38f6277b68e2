//! Whole columns in memory, for draws and regressions.

use credint_core::plumbing::check;
use indexmap::IndexSet;

use super::columns::{Columns, Labels};
use super::scan::Scan;
use super::schema::Skipped;
use crate::error::Result;
use crate::exec::Exec;

/// Rows held back before they are appended, so that a wide table's columns grow a few cache lines at a time.
const ROWS_AT_ONCE: usize = 32;
/// Columns that outgrow their room get this share more, which keeps the copying linear and wastes little near a limit.
const GROWTH: f64 = 1.25;
/// The margin on a guess at the number of rows.
const GUESS_MARGIN: f64 = 1.03;

/// All the rows of one or more scans.
#[derive(Debug, Clone)]
pub struct Gathered {
    /// The columns of numbers, with NaN for a missing cell.
    pub numbers: Vec<Vec<f64>>,
    /// The columns of labels.
    pub labels: Vec<Levels>,
    rows: usize,
}

/// A whole column of labels.
#[derive(Debug, Clone, Default)]
pub struct Levels {
    /// In order of first appearance. A missing cell's is empty.
    texts: IndexSet<String, foldhash::fast::RandomState>,
    codes: Vec<u32>,
}

impl Levels {
    /// The position of a row's label among the distinct ones, which are in order of first appearance.
    pub fn code(&self, row: usize) -> usize {
        self.codes[row] as usize
    }

    /// A row's label, which is empty if it is missing.
    pub fn text(&self, row: usize) -> &str {
        &self.texts[self.code(row)]
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(String::as_str)
    }

    fn code_of(&mut self, text: &str) -> u32 {
        self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.into()).0) as u32
    }

    fn append(&mut self, labels: &Labels, rows: usize) {
        let mut known = vec![None; labels.listed()];
        for row in 0..rows {
            let code = match labels.code(row) {
                Some(own) => *known[own].get_or_insert_with(|| self.code_of(labels.text(own))),
                None => self.code_of(""),
            };
            self.codes.push(code);
        }
    }
}

impl Gathered {
    /// So many empty columns of each kind.
    pub fn new(numbers: usize, labels: usize) -> Self {
        Self { numbers: vec![Vec::new(); numbers], labels: vec![Levels::default(); labels], rows: 0 }
    }

    /// The rows so far.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Appends the rows of a scan that has as many columns of each kind.
    pub fn append(&mut self, scan: Scan, exec: &Exec) -> Result<()> {
        self.append_with(scan, exec, &|columns| Ok((columns, Skipped::default()))).map(drop)
    }

    /// Appends what `prepare` makes of each chunk, and returns the rows that it left out.
    pub(crate) fn append_with(
        &mut self,
        scan: Scan,
        exec: &Exec,
        prepare: &(dyn Fn(Columns) -> Result<(Columns, Skipped)> + Sync),
    ) -> Result<Skipped> {
        if let Some(rows) = scan.expected_rows.filter(|_| self.rows == 0) {
            // The guess may be far too high, so what it cannot have is left to be asked for when it is needed.
            let _ = self.reserve((GUESS_MARGIN * rows as f64) as usize + ROWS_AT_ONCE);
        }
        let mut all_skipped = Skipped::default();
        let mut waiting = Vec::new();
        exec.in_order(
            scan.chunks,
            |chunk| prepare(chunk.decode()?),
            |(columns, skipped)| {
                all_skipped.merge(skipped);
                waiting.push(columns);
                if waiting.iter().map(Columns::rows).sum::<usize>() >= ROWS_AT_ONCE {
                    self.push(&std::mem::take(&mut waiting))?;
                }
                Ok(())
            },
        )?;
        self.push(&waiting)?;
        Ok(all_skipped)
    }

    fn push(&mut self, chunks: &[Columns]) -> Result<()> {
        self.rows += chunks.iter().map(Columns::rows).sum::<usize>();
        if self.numbers.first().is_some_and(|first| self.rows > first.capacity()) {
            self.reserve((GROWTH * self.rows as f64) as usize)?;
        }
        for (index, column) in self.numbers.iter_mut().enumerate() {
            for chunk in chunks {
                column.extend_from_slice(chunk.numbers(index));
            }
        }
        for (index, levels) in self.labels.iter_mut().enumerate() {
            for chunk in chunks {
                levels.append(chunk.labels(index), chunk.rows());
            }
        }
        Ok(())
    }

    /// Makes room for this many rows in all. Fails, where an allocation would abort, if there is not the memory.
    fn reserve(&mut self, rows: usize) -> Result<()> {
        let room = self.numbers.first().map_or(rows, Vec::capacity);
        check::memory(rows.saturating_sub(room).saturating_mul(self.numbers.len()))?;
        let lacks_memory = |_| credint_core::Error::Memory { bytes: rows * size_of::<f64>() };
        for column in &mut self.numbers {
            column.try_reserve_exact(rows.saturating_sub(column.len())).map_err(lacks_memory)?;
        }
        Ok(())
    }
}
