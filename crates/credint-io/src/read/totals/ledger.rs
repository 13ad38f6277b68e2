//! The numbers of a table's rows, in the columns that a total would add up.

use std::collections::BTreeSet;

use credint::frame::Columns;

/// A total is known by so many columns at the most. Chance is far out of the question by then.
pub(super) const COLUMNS_ADDED: usize = 6;

/// A number for each column. Those past the ledger's width are zero.
pub(super) type Amounts = [f64; COLUMNS_ADDED];

/// One row, or the sum of a stretch of them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Entry {
    /// None for a stretch.
    pub row: Option<u64>,
    pub count: usize,
    pub amounts: Amounts,
}

/// The numbers of the rows that a search found.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Found {
    pub sure: BTreeSet<u64>,
    pub doubtful: BTreeSet<u64>,
    /// A grand total, in a table with subtotals that were not all found.
    pub tangled: Option<u64>,
}

impl Entry {
    /// The sum of no rows.
    pub const NONE: Self = Self { row: None, count: 0, amounts: [0.0; COLUMNS_ADDED] };

    #[inline]
    pub fn plus(&self, other: &Self) -> Self {
        let amounts = std::array::from_fn(|column| self.amounts[column] + other.amounts[column]);
        Self { row: None, count: self.count + other.count, amounts }
    }

    /// Without some of the rows that it adds up.
    pub fn minus(&self, part: &Self) -> Self {
        let amounts = std::array::from_fn(|column| self.amounts[column] - part.amounts[column]);
        Self { row: None, count: self.count - part.count, amounts }
    }

    pub fn size(&self) -> f64 {
        self.amounts.iter().map(|amount| amount.abs()).sum()
    }

    /// `rows` are in order.
    pub fn is_among(&self, rows: &[u64]) -> bool {
        self.row.is_some_and(|row| rows.binary_search(&row).is_ok())
    }

    /// A row of zeros and ones is the sum of its neighbours all the time.
    pub fn may_be_total(&self) -> bool {
        self.row.is_some() && self.amounts.iter().any(|&amount| amount != 0.0 && amount != 1.0)
    }

    /// Such an entry adds nothing.
    pub fn is_nil(&self) -> bool {
        self.amounts == Amounts::default()
    }
}

/// A spreadsheet's sum passes over an empty cell.
#[inline]
fn amount(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}

/// Adds in several lanes, which the processor can do at once.
fn sum(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    const LANES: usize = 8;
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for group in groups {
        for (sum, &value) in sums.iter_mut().zip(group) {
            *sum += term(value);
        }
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

/// Some decoded rows, with the positions of the columns that are added up.
pub(super) struct Rows<'a> {
    pub columns: &'a Columns,
    pub added: &'a [usize],
}

impl Rows<'_> {
    fn amounts(&self, of_column: impl Fn(&[f64]) -> f64) -> Amounts {
        std::array::from_fn(|i| {
            self.added.get(i).map_or(0.0, |&column| of_column(self.columns.numbers(column)))
        })
    }

    fn row(&self, row: usize) -> Entry {
        let amounts = self.amounts(|values| amount(values[row]));
        Entry { row: Some(self.columns.row_numbers()[row]), count: 1, amounts }
    }

    fn stretch(&self, rows: std::ops::Range<usize>) -> Entry {
        Entry {
            row: None,
            count: rows.len(),
            amounts: self.amounts(|values| sum(&values[rows.clone()], amount)),
        }
    }

    /// Whether the row of this number is here, and has a missing cell.
    pub fn lacks_a_number(&self, number: u64) -> bool {
        let row = self.columns.row_numbers().binary_search(&number);
        row.is_ok_and(|row| self.added.iter().any(|&column| self.columns.numbers(column)[row].is_nan()))
    }

    /// An entry for each row that adds something, or is `named` a total.
    pub fn entries(&self, named: &[u64]) -> impl Iterator<Item = Entry> {
        (0..self.columns.rows())
            .map(|row| self.row(row))
            .filter(|entry| !entry.is_nil() || entry.is_among(named))
    }

    /// The largest row, between the sums of the others. A total of many rows is far larger than any of them.
    pub fn summary(&self) -> Vec<Entry> {
        let sizes = self.amounts(|values| sum(values, |value| amount(value).abs()));
        let fullest = (0..self.added.len()).max_by(|&a, &b| sizes[a].total_cmp(&sizes[b]));
        let values = fullest.map_or(&[][..], |column| self.columns.numbers(self.added[column]));
        if values.is_empty() {
            return Vec::new();
        }
        let (mut largest, mut size) = (0, 0.0);
        for (row, value) in values.iter().enumerate() {
            if value.abs() > size {
                std::hint::cold_path();
                (largest, size) = (row, value.abs());
            }
        }
        let entries = [self.stretch(0..largest), self.row(largest), self.stretch(largest + 1..values.len())];
        entries.into_iter().filter(|entry| !entry.is_nil()).collect()
    }
}
