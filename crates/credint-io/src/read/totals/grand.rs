//! A row that adds up the whole table.

use super::ledger::Entry;
use super::sums::Scales;

/// A grand total is nearly always first or last, so one between other rows needs this much more evidence.
const IN_THE_MIDDLE: f64 = 10.0;
/// SQL's CUBE of three columns counts each row eight times.
const MOST_COPIES: f64 = 8.0;

fn sum(entries: &[Entry]) -> Entry {
    entries.iter().fold(Entry::NONE, |sum, entry| sum.plus(entry))
}

/// The position of the row that is larger than every other.
fn largest(entries: &[Entry]) -> Option<usize> {
    let rows = || (0..entries.len()).filter(|&position| entries[position].row.is_some());
    let size = |position: usize| entries[position].size();
    let largest = rows().max_by(|&a, &b| size(a).total_cmp(&size(b)))?;
    rows().all(|other| other == largest || size(other) < size(largest)).then_some(largest)
}

/// The row that is the sum of all the others, and how often chance would give such a one.
pub(super) fn find(entries: &[Entry], scales: Scales) -> Option<(Entry, f64)> {
    let (all, last, largest) = (sum(entries), entries.len().checked_sub(1)?, largest(entries));
    let candidate = |position: usize| {
        let total = entries[position];
        let others = all.minus(&total);
        if !(total.may_be_total() && others.count > 1 && scales.adds_up(&total.amounts, &others)) {
            return None;
        }
        // A table has two ends, and its largest row is at one of them only by chance.
        let of_place = match (position == 0 || position == last, Some(position) == largest) {
            (true, true) => 2.0 / all.count as f64,
            (true, false) => 2.0,
            (false, _) => IN_THE_MIDDLE,
        };
        Some((total, of_place * scales.chance_of_match(&total.amounts, &others, entries)))
    };
    [0, last].into_iter().chain(largest).filter_map(candidate).min_by(|a, b| a.1.total_cmp(&b.1))
}

/// The largest row, if the others add up to several times it, as in the output of SQL's ROLLUP. With its chance.
pub(super) fn among_subtotals(entries: &[Entry], scales: Scales) -> Option<(Entry, f64)> {
    let total = entries[largest(entries)?];
    let others = sum(entries).minus(&total);
    let copies = (others.size() / total.size()).round();
    let one_copy = Entry { amounts: others.amounts.map(|amount| amount / copies), ..others };
    let is_multiple = (2.0..MOST_COPIES).contains(&copies) && scales.adds_up(&total.amounts, &one_copy);
    (is_multiple && total.may_be_total() && scales.rising_column(&total.amounts).is_some())
        .then(|| (total, IN_THE_MIDDLE * scales.chance_of_match(&total.amounts, &one_copy, entries)))
}

/// Whether `total` adds up these entries.
pub(super) fn is_total_of(total: &Entry, entries: &[Entry], scales: Scales) -> bool {
    scales.adds_up(&total.amounts, &sum(entries))
}
