//! The rows whose labels look like a total's. A label is only ever evidence beside the sums.

use credint::frame::Frame;

use crate::read::header::CELLS_SEEN;

/// A label's first or last word, in the commonest languages of spreadsheets.
const WORDS: [&str; 16] = [
    "total",
    "totals",
    "subtotal",
    "sum",
    "all",
    "overall",
    "gesamt",
    "summe",
    "totale",
    "totaal",
    "somme",
    "suma",
    "итого",
    "合计",
    "总计",
    "合計",
];
/// A longer cell is a remark, not a label.
const LONGEST_LABEL: usize = 60;

#[derive(Debug, Clone, Default)]
pub(in crate::read) struct Suspects {
    /// Their numbers, in order.
    pub(super) rows: Vec<u64>,
    /// They say so in words. If not, they are the few rows without any label.
    pub(super) are_named: bool,
}

impl Suspects {
    /// Among a frame's first rows, which have these `numbers`. `cell` takes a position among them, and a field.
    pub fn among<'a>(frame: &dyn Frame, numbers: &[u64], cell: impl Fn(usize, usize) -> &'a [u8]) -> Self {
        let fields = 0..frame.schema().fields.len().min(CELLS_SEEN);
        let rows_where = |is_so: &dyn Fn(usize) -> bool| -> Vec<u64> {
            (0..numbers.len()).filter(|&row| is_so(row)).map(|row| numbers[row]).collect()
        };
        let named = rows_where(&|row| fields.clone().any(|field| names_a_total(cell(row, field))));
        if !named.is_empty() {
            return Self { rows: named, are_named: true };
        }
        let has_gap = |&field: &usize| (0..numbers.len()).any(|row| cell(row, field).is_empty());
        let first_text = fields.clone().find(|&field| frame.holds_text(field)).filter(has_gap);
        let blank = first_text.map(|field| rows_where(&|row| cell(row, field).is_empty()));
        Self {
            rows: blank.filter(|blank| 2 * blank.len() < numbers.len()).unwrap_or_default(),
            are_named: false,
        }
    }
}

fn names_a_total(cell: &[u8]) -> bool {
    if cell.len() > LONGEST_LABEL || cell.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()) {
        return false;
    }
    let text = String::from_utf8_lossy(cell).to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    [words.next(), words.next_back()].into_iter().flatten().any(|word| WORDS.contains(&word))
}
