//! Decoded rows.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use super::words;
use crate::error::Result;

/// Some rows of the wanted fields, column by column.
#[derive(Debug, Clone, Default)]
pub struct Columns {
    row_numbers: Vec<u64>,
    /// One column after another, since a wide table has thousands with a few values each.
    numbers: Vec<f64>,
    labels: Vec<Labels>,
}

impl Columns {
    /// Rows that messages will call by these numbers, with no columns yet.
    pub fn new(row_numbers: Vec<u64>) -> Self {
        Self { row_numbers, ..Self::default() }
    }

    /// Adds the next column of numbers. NaN is a missing cell, as is any that the column is too short for.
    pub fn push_numbers(&mut self, column: impl IntoIterator<Item = f64>) {
        let end = self.numbers.len() + self.rows();
        if end == self.rows() {
            // This takes over a vector without copying it.
            self.numbers = column.into_iter().collect();
        } else {
            self.numbers.extend(column);
        }
        self.numbers.resize(end, f64::NAN);
    }

    /// Adds `width` columns of numbers, which are given row by row.
    pub fn push_rows(&mut self, width: usize, rows: &[f64]) {
        for column in 0..width {
            self.push_numbers(rows.chunks_exact(width).map(|row| row[column]));
            self.numbers.reserve(rows.len() / width * (width - 1 - column));
        }
    }

    /// Adds the next column of labels. Any cell that it is too short for is missing.
    pub fn push_labels(&mut self, mut column: Labels) {
        column.codes.resize(self.rows(), Labels::MISSING);
        self.labels.push(column);
    }

    /// Whether there are so many columns of each kind, and every label's code is one that was listed.
    pub(super) fn has(&self, numbers: usize, labels: usize) -> bool {
        let is_listed = |labels: &Labels| {
            let highest = labels.codes.iter().map(|code| code.wrapping_add(1)).max();
            highest.is_none_or(|from_one| from_one as usize <= labels.listed())
        };
        self.numbers.len() == numbers * self.rows()
            && self.labels.len() == labels
            && self.labels.iter().all(is_listed)
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.row_numbers.len()
    }

    /// What messages call each row.
    pub fn row_numbers(&self) -> &[u64] {
        &self.row_numbers
    }

    /// A column of numbers, by the order in which they were added. Panics if there is no such column.
    pub fn numbers(&self, column: usize) -> &[f64] {
        &self.numbers[column * self.rows()..][..self.rows()]
    }

    /// Leaves out the rows whose numbers `is_kept` refuses.
    pub fn retain(&mut self, is_kept: impl Fn(u64) -> bool) {
        let rows = self.rows();
        let kept: Vec<usize> = (0..rows).filter(|&row| is_kept(self.row_numbers[row])).collect();
        if kept.len() == rows {
            return;
        }
        let columns = self.numbers.chunks_exact(rows);
        self.numbers = columns.flat_map(|column| kept.iter().map(|&row| column[row])).collect();
        self.labels = self.labels.iter().map(|labels| labels.select(&kept)).collect();
        self.row_numbers = kept.iter().map(|&row| self.row_numbers[row]).collect();
    }

    pub(crate) fn labels(&self, column: usize) -> &Labels {
        &self.labels[column]
    }
}

/// A column of text, as a list of texts and each row's position in it. So a group is looked up once in each chunk.
#[derive(Debug, Clone, Default)]
pub struct Labels {
    codes: Vec<u32>,
    /// The texts, end to end.
    joined: String,
    ends: Vec<usize>,
}

impl Labels {
    const MISSING: u32 = u32::MAX;

    /// A column of any cells, where None is missing. `text` is asked once for each distinct one, with its row from 0.
    pub fn of<K: Hash + Eq, T: AsRef<str>>(
        cells: impl IntoIterator<Item = Option<K>>,
        mut text: impl FnMut(&K, usize) -> Result<T>,
    ) -> Result<Self> {
        let mut labels = Self::default();
        let mut known = foldhash::HashMap::default();
        for (row, cell) in cells.into_iter().enumerate() {
            let code = match cell.map(|cell| known.entry(cell)) {
                Some(Entry::Occupied(entry)) => *entry.get(),
                Some(Entry::Vacant(entry)) => {
                    let code = labels.list(text(entry.key(), row)?.as_ref());
                    *entry.insert(code)
                }
                None => None,
            };
            labels.push(code);
        }
        Ok(labels)
    }

    /// Lists a text, and returns its code. Codes count from zero, and a text may be listed more than once.
    ///
    /// Blanks around it are dropped, and its accents are composed. A blank text is a missing cell, and has no code.
    pub fn list(&mut self, text: &str) -> Option<usize> {
        let text = words::label(text);
        (!text.is_empty()).then(|| self.list_as_it_is(&text))
    }

    pub(crate) fn list_as_it_is(&mut self, text: &str) -> usize {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
        self.ends.len() - 1
    }

    /// Adds a row, by a code that [`Self::list`] gave. None is a missing cell.
    #[inline]
    pub fn push(&mut self, code: Option<usize>) {
        self.codes.push(Self::stored(code));
    }

    /// Adds rows, as [`Self::push`] does.
    pub fn extend(&mut self, codes: impl Iterator<Item = Option<usize>>) {
        self.codes.extend(codes.map(Self::stored));
    }

    #[inline]
    fn stored(code: Option<usize>) -> u32 {
        code.map_or(Self::MISSING, |code| code as u32)
    }

    #[inline]
    pub(crate) fn code(&self, row: usize) -> Option<usize> {
        Some(self.codes[row]).filter(|&code| code != Self::MISSING).map(|code| code as usize)
    }

    /// The number of listed texts.
    pub(crate) fn listed(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(crate) fn text(&self, code: usize) -> &str {
        let start = code.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.joined[start..self.ends[code]]
    }

    #[inline]
    pub(crate) fn at(&self, row: usize) -> Option<&str> {
        self.code(row).map(|code| self.text(code))
    }

    /// The first text that has this character.
    pub(crate) fn containing(&self, character: char) -> Option<&str> {
        let at = self.joined.find(character)?;
        Some(self.text(self.ends.partition_point(|&end| end <= at)))
    }

    /// The same texts, with no rows.
    pub(crate) fn without_rows(&self) -> Self {
        self.select(&[])
    }

    /// The same texts, with only these rows.
    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let codes = rows.iter().map(|&row| self.codes[row]).collect();
        Self { codes, joined: self.joined.clone(), ends: self.ends.clone() }
    }

    /// Each row's two labels as one, with `separator` between them. It is missing where either is.
    pub(crate) fn paired_with(&self, other: &Self, separator: char) -> Self {
        let mut paired = Self::default();
        let mut known = foldhash::HashMap::default();
        for row in 0..self.codes.len() {
            let code = self.code(row).zip(other.code(row)).map(|(first, second)| {
                *known.entry((first, second)).or_insert_with(|| {
                    paired.joined.push_str(self.text(first));
                    paired.joined.push(separator);
                    paired.list_as_it_is(other.text(second))
                })
            });
            paired.push(code);
        }
        paired
    }
}
