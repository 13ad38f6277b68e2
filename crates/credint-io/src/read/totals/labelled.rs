//! Totals that say what they are. A label alone makes none, but with one the sums need not be beyond chance.

use std::collections::BTreeSet;

use super::ledger::{Entry, Found};
use super::sums::Scales;

/// Levels of subtotals.
pub(super) const MOST_LEVELS: usize = 8;

/// Those of the `labelled` rows that add up the rows between them and the next such row, or all the rows.
/// With them come the rows that they add up.
pub(super) fn find(entries: &[Entry], scales: Scales, labelled: &[u64]) -> (Found, BTreeSet<u64>) {
    // The sums of the first so many rows of data, and each labelled row with the number of those above it.
    let mut sums = vec![Entry::NONE];
    let mut open: Vec<(usize, &Entry)> = Vec::new();
    for entry in entries {
        if !entry.is_among(labelled) {
            sums.push(sums[sums.len() - 1].plus(entry));
        } else {
            open.push((sums.len() - 1, entry));
        }
    }
    let (end, suspects) = (sums.len() - 1, open.len());
    let mut totals = BTreeSet::new();
    // Subtotals of 0 and 1 count only beside others.
    let mut has_evidence = false;
    let mut is_covered = vec![false; end];
    for _ in 0..MOST_LEVELS {
        let bounds: Vec<usize> = [0].into_iter().chain(open.iter().map(|&(at, _)| at)).chain([end]).collect();
        let mut neighbours = bounds.array_windows();
        open.retain(|&(_, total)| {
            let &[above, at, below] = neighbours.next().unwrap_or(&[0; 3]);
            let adds_up = |run: &std::ops::Range<usize>| {
                (total.is_nil() || !run.is_empty())
                    && scales.adds_up(&total.amounts, &sums[run.end].minus(&sums[run.start]))
            };
            let Some(run) = [above..at, at..below, 0..end].into_iter().find(adds_up) else { return true };
            is_covered[run].fill(true);
            totals.extend(total.row);
            has_evidence |= total.may_be_total();
            false
        });
    }
    // A brand called Total has many rows, and a few of them add up by chance.
    if !has_evidence || 4 * totals.len() < 3 * suspects {
        return Default::default();
    } else if is_covered.contains(&false) && suspects == 1 {
        return (Found { doubtful: totals, ..Found::default() }, BTreeSet::new());
    }
    let data = entries.iter().filter(|entry| !entry.is_among(labelled));
    let covered = data.zip(is_covered).filter_map(|(entry, is_covered)| entry.row.filter(|_| is_covered));
    (Found { sure: totals, ..Found::default() }, covered.collect())
}
