//! The rows whose labels look like a total's. A label is only ever evidence beside the sums.

use credint::frame::Frame;

use crate::read::header::CELLS_SEEN;

/// The first or last word of a total's label, in the commonest languages of spreadsheets.
const TOTAL_WORDS: [&str; 14] = [
    "total",
    "totals",
    "subtotal",
    "gesamt",
    "summe",
    "gesamtergebnis",
    "totale",
    "totaal",
    "somme",
    "suma",
    "итого",
    "合计",
    "总计",
    "合計",
];
/// These are in many other labels, so they count only as the whole of one.
const TOTAL_LABELS: [&str; 3] = ["all", "sum", "overall"];
const SUMMARY_LABELS: [&str; 7] = ["mean", "average", "avg", "median", "sd", "stdev", "std"];
/// Rows of means and the like are among so many at the end of a table.
const LAST_ROWS: usize = 6;
/// A longer cell is a remark, not a label.
const LONGEST_LABEL: usize = 60;

/// Rows by their numbers, in order.
#[derive(Debug, Clone, Default)]
pub(in crate::read) struct Suspects {
    /// Those that say they are totals.
    pub(super) named: Vec<u64>,
    /// The few that have nothing in the first column of text, where that is the table's first.
    pub(super) blank: Vec<u64>,
    /// One near the end that says it is a mean or the like, as no earlier row does.
    pub(super) summary: Option<u64>,
}

impl Suspects {
    /// Among a frame's first rows, which have these `numbers`. `cell` takes a position among them, and a field.
    pub fn among<'a>(frame: &dyn Frame, numbers: &[u64], cell: impl Fn(usize, usize) -> &'a [u8]) -> Self {
        let fields = 0..frame.schema().fields.len().min(CELLS_SEEN);
        let rows_where = |is_so: &dyn Fn(usize) -> bool| -> Vec<u64> {
            (0..numbers.len()).filter(|&row| is_so(row)).map(|row| numbers[row]).collect()
        };
        let named = rows_where(&|row| fields.clone().any(|field| names_a_total(cell(row, field))));
        // Further right, a column with blanks holds notes.
        let has_labels = !fields.is_empty() && frame.holds_text(0);
        let mut blank = rows_where(&|row| has_labels && matches!(cell(row, 0), b"" | b"NULL"));
        if 2 * blank.len() >= numbers.len() {
            blank.clear();
        }
        let summaries = rows_where(&|row| fields.len() > 1 && is_among(cell(row, 0), &SUMMARY_LABELS));
        let last_rows = &numbers[numbers.len().saturating_sub(LAST_ROWS).max(numbers.len() / 2)..];
        Self { named, blank, summary: summaries.first().copied().filter(|row| last_rows.contains(row)) }
    }
}

fn is_among(cell: &[u8], labels: &[&str]) -> bool {
    let label = cell.strip_suffix(b":").unwrap_or(cell);
    labels.iter().any(|known| label.eq_ignore_ascii_case(known.as_bytes()))
}

fn names_a_total(cell: &[u8]) -> bool {
    if cell.len() > LONGEST_LABEL || cell.iter().all(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic()) {
        return false;
    }
    let text = String::from_utf8_lossy(cell).to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let ends = [words.next(), words.next_back()];
    is_among(cell, &TOTAL_LABELS) || ends.into_iter().flatten().any(|word| TOTAL_WORDS.contains(&word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn common_words_name_a_total_only_on_their_own() {
        for label in ["Total", "North total", "TOTAL (all shops)", "All", "Sum:", "Итого"] {
            assert!(names_a_total(label.as_bytes()), "{label}");
        }
        for label in ["All Saints", "show all", "Dim Sum", "Totally", "a total mess", "12"] {
            assert!(!names_a_total(label.as_bytes()), "{label}");
        }
    }
}
