//! Telling a table's rows apart into chains.

use std::ops::Range;

use credint::frame::Levels;

/// A counter that starts again marks a new chain only if every run has this many rows, which chance would not give.
const SHORTEST_RESTART: usize = 10;

/// The rows of each chain, in order.
pub(super) struct Chains(pub Vec<Vec<usize>>);

impl Chains {
    /// A chain is a file, or within it a value of the chain column.
    pub fn new(files: &[Range<usize>], ids: Option<&Levels>) -> Self {
        let id = |row: usize| ids.map(|ids| ids.code(row));
        let mut chains = Vec::new();
        for rows in files {
            let mut rows: Vec<usize> = rows.clone().collect();
            rows.sort_by_key(|&row| id(row));
            chains.extend(rows.chunk_by(|&a, &b| id(a) == id(b)).map(<[usize]>::to_vec));
        }
        Self(chains)
    }

    /// Whether a column counts the iterations. If so, the chains are put in its order, or split where it starts again.
    pub fn order_by(&mut self, counter: &[f64], name: &str) -> bool {
        let rises = |&a: &usize, &b: &usize| counter[a] < counter[b];
        let all_rise = |chains: &[Vec<usize>]| chains.iter().all(|rows| rows.is_sorted_by(rises));
        if !self.0.iter().flatten().all(|&row| counter[row].fract() == 0.0) {
            return false;
        } else if all_rise(&self.0) {
            return true;
        }
        let mut sorted = self.0.clone();
        for rows in &mut sorted {
            rows.sort_by(|&a, &b| counter[a].total_cmp(&counter[b]));
        }
        if all_rise(&sorted) {
            self.0 = sorted;
            return true;
        }
        let runs: Vec<Vec<usize>> =
            self.0.iter().flat_map(|rows| rows.chunk_by(rises)).map(<[usize]>::to_vec).collect();
        if runs.iter().all(|rows| rows.len() >= SHORTEST_RESTART && counter[rows[0]] == counter[runs[0][0]]) {
            self.0 = runs;
            return true;
        }
        // No one calls a parameter so.
        ["draw", "iter"].iter().any(|word| name.to_lowercase().contains(word))
    }
}
