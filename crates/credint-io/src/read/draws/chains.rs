//! Telling a table's rows apart into chains.

use std::ops::Range;

use credint::frame::Levels;

/// With fewer values than this, a column may well be a variable that rises or repeats by chance.
const LEAST_ITERATIONS: usize = 10;
/// More than an outcome of 0 or 1 has.
const LEAST_IF_NAMED: usize = 3;
/// The share of a counter's steps that do not fall, in a run that was resumed from an earlier iteration.
const MOSTLY: f64 = 0.9;

/// The rows of each chain, in order.
pub(super) struct Chains(pub Vec<Vec<usize>>);

/// What a column that is named like a counter turns out to be.
pub(super) enum Counting {
    /// It is a variable.
    Not,
    /// It counts each chain's rows, which are these.
    Once(Chains),
    /// It starts again now and then, and these are its runs.
    InRuns(Chains),
    /// It has this value in several rows of one chain.
    Repeatedly(f64),
}

impl Chains {
    /// A chain is a file, or within it the rows with the same `ids`.
    pub fn new(files: &[Range<usize>], ids: &[Levels]) -> Self {
        let id = |row: usize| ids.iter().map(move |ids| ids.code(row));
        let mut chains = Vec::new();
        for rows in files {
            let mut rows: Vec<usize> = rows.clone().collect();
            rows.sort_by(|&a, &b| id(a).cmp(id(b)));
            chains.extend(rows.chunk_by(|&a, &b| id(a).eq(id(b))).map(<[usize]>::to_vec));
        }
        Self(chains)
    }

    /// Rows with the same count keep their order.
    pub fn sorted_by(&self, counter: &[f64]) -> Self {
        let mut sorted = self.0.clone();
        for rows in &mut sorted {
            rows.sort_by(|&a, &b| counter[a].total_cmp(&counter[b]));
        }
        Self(sorted)
    }

    pub fn counting(&self, counter: &[f64], name: &str) -> Counting {
        if self.0.iter().flatten().all(|&row| counter[row].is_nan()) {
            // tidybayes keeps a counter that it has no values for.
            return Counting::Once(Self(self.0.clone()));
        } else if !self.0.iter().flatten().all(|&row| counter[row].fract() == 0.0) {
            return Counting::Not;
        }
        let sorted = self.sorted_by(counter);
        let ties = || sorted.0.iter().flat_map(|rows| rows.chunk_by(|&a, &b| counter[a] == counter[b]));
        let Some(repeated) = ties().find(|rows| rows.len() > 1) else { return Counting::Once(sorted) };

        let rises = |&a: &usize, &b: &usize| counter[a] < counter[b];
        let runs: Vec<Vec<usize>> =
            self.0.iter().flat_map(|rows| rows.chunk_by(rises)).map(<[usize]>::to_vec).collect();
        if runs.iter().all(|rows| rows.len() >= LEAST_ITERATIONS && counter[rows[0]] == counter[runs[0][0]]) {
            return Counting::InRuns(Self(runs));
        }
        let steps = || self.0.iter().flat_map(|rows| rows.array_windows());
        let not_falling = steps().filter(|&&[a, b]| counter[a] <= counter[b]).count();
        // A variable such as a hidden state may stay put, but it is not called an iteration.
        let is_named_so = ["draw", "iter"].iter().any(|word| name.to_lowercase().contains(word));
        let is_in_order = is_named_so && not_falling as f64 > MOSTLY * steps().count() as f64;
        let repeats_evenly = ties().all(|rows| rows.len() == repeated.len());
        let least = if is_named_so && repeats_evenly { LEAST_IF_NAMED } else { LEAST_ITERATIONS };
        if ties().count() >= least * self.0.len() && (repeats_evenly || is_in_order) {
            Counting::Repeatedly(counter[repeated[0]])
        } else {
            Counting::Not
        }
    }
}
