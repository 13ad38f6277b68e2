//! Finding the rows that add up a run of their neighbours beyond what chance explains.
//!
//! Subtotals follow one another, each after its own run, so they are judged together as a chain, whose chance is the
//! product of its links'. A chain that does not start and end where the table does could have been anywhere, and is
//! that much likelier by chance. Totals that are found are taken out, and the search is repeated for those above them.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::Entry;
use super::sums::Scales;

/// A row is a total if chance would give the like of it this rarely.
const SURE: f64 = 1e-4;
/// Between that and this, the user is asked.
const DOUBTFUL: f64 = 1e-2;
/// A label such as Total is as telling as sums that chance gives this rarely.
const LABELLED: f64 = SURE;
/// Tables rarely have subtotals that stop short of their end.
const LOOSE_END: f64 = 10.0;
/// A chain that stops short ends with a link that has this much evidence of its own.
const TELLING: f64 = 0.1;
/// Levels of subtotals.
const MOST_LEVELS: usize = 8;
/// Where every column has negative numbers, any run could add up. This many are tried in a table, the shortest first.
const MOST_SIGNED_RUNS: usize = 200_000;

/// The numbers of the rows that were found.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Found {
    pub sure: BTreeSet<u64>,
    pub doubtful: BTreeSet<u64>,
}

/// `labelled` are the rows that look like totals, whatever their numbers. Doubts count as sure if the user `vouches`.
pub(super) fn find(mut entries: Vec<Entry>, scales: Scales, labelled: &[u64], vouches: bool) -> Found {
    let mut found = Found::default();
    // The rows that some total adds up, which shows that they are data.
    let mut covered = BTreeSet::new();
    for _ in 0..MOST_LEVELS {
        let reversed: Vec<Entry> = entries.iter().rev().copied().collect();
        let mut searches = [&entries, &reversed].map(|entries| Search::new(entries, scales));
        let labelled = trusted(labelled, &searches);
        let mut level = Found::default();
        for search in &mut searches {
            search.link(labelled);
            // A table that has subtotals is expected to have a total of those.
            let sure = search.totals(if found.sure.is_empty() { SURE } else { DOUBTFUL });
            covered.extend(sure.iter().flat_map(|&total| search.run_of(total)).filter_map(|entry| entry.row));
            level.sure.extend(search.rows_at(sure));
            // Beside sure subtotals, any other row that adds up several may be a small one.
            let doubtful =
                if found.sure.is_empty() { search.totals(DOUBTFUL) } else { search.sums_of_several() };
            level.doubtful.extend(search.rows_at(doubtful));
        }
        level.doubtful.retain(|row| !covered.contains(row));
        if level.sure.is_empty() && vouches {
            level.sure = std::mem::take(&mut level.doubtful);
        }
        if level.sure.is_empty() {
            found.doubtful = level.doubtful;
            break;
        }
        entries.retain(|entry| entry.row.is_none_or(|row| !level.sure.contains(&row)));
        found.sure.append(&mut level.sure);
    }
    found
}

/// The labels count only if most of their rows add up. A brand called Total has many rows, and a few do by chance.
fn trusted<'a>(labelled: &'a [u64], searches: &[Search<'_>; 2]) -> &'a [u64] {
    let [downwards, upwards] = searches;
    let last = downwards.entries.len().saturating_sub(1);
    let is_labelled = |&position: &usize| has(labelled, &downwards.entries[position]);
    let adds_up = |position| downwards.has_run(position) || upwards.has_run(last - position);
    let outcomes: Vec<bool> = (0..downwards.entries.len()).filter(is_labelled).map(adds_up).collect();
    let adding_up = outcomes.iter().filter(|&&adds_up| adds_up).count();
    if 2 * adding_up >= outcomes.len() { labelled } else { &[] }
}

fn has(rows: &[u64], entry: &Entry) -> bool {
    entry.row.is_some_and(|row| rows.binary_search(&row).is_ok())
}

/// A row that adds up the run which ends just before it.
#[derive(Clone, Copy)]
struct Link {
    run_start: usize,
    own_chance: f64,
    /// That of the chain up to here.
    chance: f64,
    /// The chain goes on above its run.
    is_chained: bool,
}

/// The search for totals that follow their runs.
struct Search<'a> {
    entries: &'a [Entry],
    scales: Scales,
    /// The rows in all.
    rows: usize,
    /// By position, for the few entries that have one.
    links: BTreeMap<usize, Link>,
}

impl<'a> Search<'a> {
    fn new(entries: &'a [Entry], scales: Scales) -> Self {
        let rows = entries.iter().map(|entry| entry.count).sum();
        Self { entries, scales, rows, links: Default::default() }
    }

    /// Visits the start of each run that the entry at `position` adds up, with the rows in that run.
    #[inline]
    fn for_each_run(&self, position: usize, mut visit: impl FnMut(usize, usize)) {
        let total = &self.entries[position];
        if !total.may_be_total() {
            return;
        }
        let rising = self.scales.rising_column(&total.amounts);
        let is_unbounded = rising.is_some() || position + 1 == self.entries.len();
        let longest = if is_unbounded { position } else { MOST_SIGNED_RUNS / self.entries.len() };
        let mut run = Entry { row: None, count: 0, amounts: Default::default() };
        for start in (0..position).rev().take(longest) {
            run.count += self.entries[start].count;
            for (sum, amount) in run.amounts.iter_mut().zip(self.entries[start].amounts) {
                *sum += amount;
            }
            if rising.is_some_and(|column| self.scales.has_passed(column, &total.amounts, &run)) {
                return;
            } else if self.scales.adds_up(&total.amounts, &run) {
                visit(start, run.count);
            }
        }
    }

    fn has_run(&self, position: usize) -> bool {
        let mut has_run = false;
        self.for_each_run(position, |_, _| has_run = true);
        has_run
    }

    /// Gives each entry that adds up a run the link that chance explains least.
    fn link(&mut self, labelled: &[u64]) {
        for position in 0..self.entries.len() {
            let mut best: Option<Link> = None;
            self.for_each_run(position, |start, count| {
                let link = self.link_of(position, start, count, labelled);
                best = best.filter(|best| best.chance <= link.chance).or(Some(link));
            });
            self.links.extend(best.map(|link| (position, link)));
        }
    }

    fn link_of(&self, position: usize, run_start: usize, count: usize, labelled: &[u64]) -> Link {
        let total = &self.entries[position];
        let of_match = || self.scales.chance_of_match(&total.amounts, &self.entries[run_start..position]);
        let of_sums = match count {
            // Two arms may well be equal.
            1 => 1.0,
            // It has to be the largest row, and could have been the first or the last.
            _ if count + 1 == self.rows => 2.0 * of_match() / self.rows as f64,
            // Runs of any length would have done, and their sums are a row apart.
            _ => (2.0 * count as f64 * of_match()).min(1.0),
        };
        let own_chance = if has(labelled, total) { LABELLED * of_sums } else { of_sums };
        // A grand total may stand above the first run.
        let is_at_top = run_start == 0 || (run_start == 1 && self.entries[0].count == 1);
        let places = if is_at_top { 1.0 } else { 2.0 * self.rows as f64 };
        let above = run_start.checked_sub(1).and_then(|above| self.links.get(&above));
        let chained = above.map(|link| link.chance).filter(|&chance| chance < places || chance == 1.0);
        Link {
            run_start,
            own_chance,
            chance: chained.unwrap_or(places) * own_chance,
            is_chained: chained.is_some(),
        }
    }

    /// The positions in the chains whose chance is at most `limit`.
    fn totals(&self, limit: f64) -> BTreeSet<usize> {
        let mut totals = BTreeSet::new();
        for (&last, link) in &self.links {
            // A grand total may stand below the last subtotal.
            let is_at_end = last + 1 + usize::from(link.is_chained) >= self.entries.len();
            let is_rare = match is_at_end {
                true => link.chance <= limit,
                false => link.own_chance < TELLING && LOOSE_END * link.chance <= limit,
            };
            let mut position = is_rare.then_some(last);
            while let Some(new) = position.filter(|&position| totals.insert(position)) {
                position = self.links[&new].is_chained.then(|| self.links[&new].run_start - 1);
            }
        }
        totals
    }

    fn run_of(&self, position: usize) -> &[Entry] {
        &self.entries[self.links[&position].run_start..position]
    }

    fn sums_of_several(&self) -> BTreeSet<usize> {
        self.links.keys().copied().filter(|&position| self.run_of(position).len() > 1).collect()
    }

    fn rows_at(&self, positions: BTreeSet<usize>) -> impl Iterator<Item = u64> {
        positions.into_iter().filter_map(|position| self.entries[position].row)
    }
}

#[cfg(test)]
mod tests {
    use credint::frame::Quantity;
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn search(rows: &[Vec<f64>], quantity: Quantity, labelled: &[u64]) -> Found {
        let entry = |(values, row): (&Vec<f64>, u64)| Entry {
            row: Some(row),
            count: 1,
            amounts: std::array::from_fn(|column| values.get(column).copied().unwrap_or(0.0)),
        };
        let is_something = |entry: &Entry| entry.amounts.iter().any(|&amount| amount != 0.0);
        let entries: Vec<Entry> = rows.iter().zip(1..).map(entry).filter(is_something).collect();
        let scales = Scales::new(&entries, &vec![quantity; rows[0].len()]);
        find(entries, scales, labelled, false)
    }

    #[test]
    fn each_rule_finds_its_totals() {
        // A star marks a row that is labelled as a total.
        let cases: [(&str, &str, &[u64], &[u64]); 15] = [
            ("last", "163 766, 133 615, 141 775, 437 2156", &[4], &[]),
            ("first", "437 2156, 163 766, 133 615, 141 775", &[1], &[]),
            ("subtotals", "16 76, 13 61, 29 137, 14 78, 9 49, 23 127", &[3, 6], &[]),
            ("and a grand total", "16 76, 13 61, 29 137, 14 78, 9 49, 23 127, 52 264", &[3, 6, 7], &[]),
            ("a pivot table", "29 137, 16 76, 13 61, 23 127, 14 78, 9 49, 52 264", &[1, 4, 7], &[]),
            ("a group of one", "5 9, 5 9, 1630 7661, 1333 6150, 2963 13811, 7 9, 7 9", &[2, 5, 7], &[]),
            ("rounded", "10.13, 20.27, 31.44, 17.52, 15.01, 94.38", &[], &[6]),
            ("signed", "-10.137, 20.271, 31.449, -17.523, 24.06", &[5], &[]),
            ("small, with a label", "3 10, 4 10, 7 20*", &[3], &[]),
            ("small, without", "3 10, 4 10, 7 20", &[], &[]),
            ("a label alone", "10 100, 20 150, 30 170*", &[], &[]),
            ("in doubt", "12, 15, 9, 14, 50", &[], &[5]),
            ("round numbers", "1000, 2000, 3000", &[], &[]),
            ("equal arms", "1234 56789, 1234 56789", &[], &[]),
            ("chance", "2 9, 1 7, 3 16, 2 11, 4 13, 1 8", &[], &[]),
        ];
        for (rule, text, sure, doubtful) in cases {
            let number = |cell: &str| cell.trim_end_matches('*').parse().unwrap();
            let rows: Vec<Vec<f64>> =
                text.split(", ").map(|row| row.split(' ').map(number).collect()).collect();
            let labelled =
                text.split(", ").zip(1..).filter(|(row, _)| row.ends_with('*')).map(|(_, row)| row);
            let quantity = if text.contains('.') { Quantity::Real } else { Quantity::Count };
            let found = search(&rows, quantity, &Vec::from_iter(labelled));
            assert_eq!(
                (Vec::from_iter(found.sure), Vec::from_iter(found.doubtful)),
                (sure.into(), doubtful.into()),
                "{rule}"
            );
        }
    }

    #[test]
    fn tables_without_totals_are_hardly_ever_doubted() {
        const TABLES: usize = 20_000;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        let (mut dropped, mut doubted) = (0, 0);
        for _ in 0..TABLES {
            let rows = 3 * 100f64.powf(random.random::<f64>().powi(2)) as usize;
            let size = 1e5f64.powf(random.random());
            let skew = [0.1, 1.0, 2.0][random.random_range(0..3)];
            let (is_binomial, is_signed) = (random.random_bool(0.5), random.random_bool(0.2));
            let mut row = || {
                let n = (size * (-random.random::<f64>().ln()).powf(skew)).round();
                let k = (0.2 * n + n.sqrt() * (random.random::<f64>() - 0.5)).round().max(0.0);
                if is_binomial { vec![k, n] } else { vec![n - if is_signed { size.round() } else { 0.0 }] }
            };
            let table: Vec<Vec<f64>> = (0..rows).map(|_| row()).collect();
            let found = search(&table, if is_binomial { Quantity::Count } else { Quantity::Real }, &[]);
            dropped += usize::from(!found.sure.is_empty());
            doubted += usize::from(!found.doubtful.is_empty());
        }
        assert!(
            dropped <= TABLES / 10_000 && doubted <= TABLES / 1000,
            "{dropped} dropped, {doubted} doubted"
        );
    }
}
