//! Decoded rows.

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
        self.numbers.extend(column);
        self.numbers.resize(end, f64::NAN);
    }

    /// Adds `width` columns of numbers, which are given row by row.
    pub fn push_rows(&mut self, width: usize, rows: &[f64]) {
        self.numbers.reserve(rows.len());
        for column in 0..width {
            self.push_numbers(rows.chunks_exact(width).map(|row| row[column]));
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

    pub(crate) fn rows(&self) -> usize {
        self.row_numbers.len()
    }

    pub(crate) fn row_numbers(&self) -> &[u64] {
        &self.row_numbers
    }

    pub(crate) fn numbers(&self, column: usize) -> &[f64] {
        &self.numbers[column * self.rows()..][..self.rows()]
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

    /// Lists a text, and returns its code. Codes count from zero, and a text may be listed more than once.
    pub fn list(&mut self, text: &str) -> usize {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
        self.ends.len() - 1
    }

    /// Adds a row, by a code that [`Self::list`] gave. None is a missing cell.
    #[inline]
    pub fn push(&mut self, code: Option<usize>) {
        self.codes.push(code.map_or(Self::MISSING, |code| code as u32));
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
                    paired.list(other.text(second))
                })
            });
            paired.push(code);
        }
        paired
    }
}
