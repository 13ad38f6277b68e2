//! Finding a table's totals: first by their labels, and then by their sums alone, a level at a time.

use std::collections::BTreeSet;

use super::chains::Chains;
use super::labelled::MOST_LEVELS;
use super::ledger::{Entry, Found};
use super::sums::Scales;
use super::suspects::Suspects;
use super::{grand, labelled};

/// A row is a total if chance would give the like of it this rarely.
const SURE: f64 = 1e-4;
/// Between that and this, the user is asked.
const DOUBTFUL: f64 = 1e-2;
/// The chance that a row of data is the only one without a label.
const UNLABELLED: f64 = 1e-2;

/// A search, with the rows that are still taken for data.
struct Search<'a> {
    entries: Vec<Entry>,
    scales: Scales,
    suspects: &'a Suspects,
    found: Found,
    /// The rows that some total adds up, which shows that they are data.
    covered: BTreeSet<u64>,
}

/// Doubts count as sure if the user `vouches` for them.
pub(super) fn find(entries: Vec<Entry>, scales: Scales, suspects: &Suspects, vouches: bool) -> Found {
    let is_suspect = |total: &Entry| total.is_among(&suspects.named) || total.is_among(&suspects.blank);
    let rolled_up = grand::among_subtotals(&entries, scales)
        .filter(|(total, chance)| *chance <= DOUBTFUL || (is_suspect(total) && *chance <= 1.0));
    let mut search = Search { entries, scales, suspects, found: Found::default(), covered: BTreeSet::new() };
    let (by_label, covered) = labelled::find(&search.entries, scales, &suspects.named);
    search.covered = covered;
    search.remove(by_label.sure);
    search.entries.retain(|entry| !entry.is_nil());
    search.by_sums(by_label.doubtful, vouches);
    // Subtotals that do not stand beside their rows are not found, and the table then adds up to too much.
    let tangled = rolled_up.filter(|(total, _)| !grand::is_total_of(total, &search.entries, scales));
    Found { tangled: tangled.and_then(|(total, _)| total.row), ..search.found }
}

impl Search<'_> {
    fn remove(&mut self, mut totals: BTreeSet<u64>) {
        self.entries.retain(|entry| entry.row.is_none_or(|row| !totals.contains(&row)));
        self.found.sure.append(&mut totals);
    }

    /// The row that adds up all the others, if chance gives that no more often than `limit`.
    fn grand_total(&self, limit: f64) -> Option<u64> {
        let (total, chance) = grand::find(&self.entries, self.scales)?;
        let is_alone_unlabelled = self.suspects.blank == total.row.as_slice();
        let chance = if is_alone_unlabelled { UNLABELLED * chance } else { chance };
        total.row.filter(|row| chance <= limit && !self.covered.contains(row))
    }

    fn by_sums(&mut self, mut doubtful: BTreeSet<u64>, vouches: bool) {
        for _ in 0..MOST_LEVELS {
            // A table that has subtotals is expected to have a total of those.
            let limit = if self.found.sure.is_empty() { SURE } else { DOUBTFUL };
            if let Some(total) = self.grand_total(limit) {
                return self.remove([total].into());
            }
            let mut level = self.subtotals(limit);
            doubtful.extend(self.grand_total(DOUBTFUL));
            doubtful.append(&mut level.doubtful);
            if !level.sure.is_empty() {
                doubtful.clear();
                self.remove(level.sure);
            } else if vouches && !doubtful.is_empty() {
                self.remove(std::mem::take(&mut doubtful));
            } else {
                self.found.doubtful = doubtful;
                return;
            }
        }
    }

    /// The lowest level of subtotals that is left, whether they stand above their rows or below.
    fn subtotals(&mut self, limit: f64) -> Found {
        let is_first_level = self.found.sure.is_empty();
        let reversed: Vec<Entry> = self.entries.iter().rev().copied().collect();
        let mut level = Found::default();
        let mut covered = BTreeSet::new();
        for entries in [&self.entries, &reversed] {
            let chains = Chains::new(entries, self.scales);
            let sure = chains.rarer_than(limit);
            covered.extend(sure.iter().flat_map(|&total| chains.run_of(total)).filter_map(|entry| entry.row));
            level.sure.extend(chains.rows_at(sure));
            // Beside sure subtotals, any other row that adds up several may be a small one.
            let doubtful =
                if is_first_level { chains.rarer_than(DOUBTFUL) } else { chains.sums_of_several() };
            level.doubtful.extend(chains.rows_at(doubtful));
        }
        level.sure.retain(|row| !self.covered.contains(row));
        // Where one total would add up another, they cannot both be what they seem.
        if !level.sure.is_disjoint(&covered) {
            return Found { doubtful: level.sure, ..Found::default() };
        }
        self.covered.append(&mut covered);
        level.doubtful.retain(|row| !self.covered.contains(row));
        level
    }
}

#[cfg(test)]
mod tests;
