//! Subtotals that are known only by their sums.
//!
//! Subtotals follow one another, each after its own run, so they are judged together as a chain. In `20, 31, 51, 44,
//! 17, 61` the links are 51 and 61. A run of two matches a row of 51 with a chance of about 4 in 51, and the chain has
//! the product of its links' chances. One that does not start and end where the table does is that much likelier.
//!
//! The "chances" are rough upper bounds on how many such chains a table of data would have, so they may exceed 1.
//! Where every column has negative numbers, sums come back to any value again and again, and no link is made.

use std::collections::{BTreeMap, BTreeSet};

use super::ledger::Entry;
use super::sums::Scales;

/// Runs may lie above a total or below it.
const DIRECTIONS: f64 = 2.0;
/// Tables rarely have subtotals that stop short of their end.
const LOOSE_END: f64 = 10.0;
/// A chain that stops short ends with a link that has this much evidence of its own.
const TELLING: f64 = 0.1;

/// A row that adds up the run which ends just before it.
#[derive(Clone, Copy)]
struct Link {
    run_start: usize,
    own_chance: f64,
    /// That of the chain up to here.
    chance: f64,
    /// The link just above its run is part of the chain.
    is_chained: bool,
}

/// The rows that add up a run above them.
pub(super) struct Chains<'a> {
    entries: &'a [Entry],
    /// By position.
    links: BTreeMap<usize, Link>,
}

impl<'a> Chains<'a> {
    pub fn new(entries: &'a [Entry], scales: Scales) -> Self {
        let mut chains = Self { entries, links: BTreeMap::new() };
        let rows: usize = entries.iter().map(|entry| entry.count).sum();
        for position in 0..entries.len() {
            if let Some((run_start, own_chance)) = chains.run_above(position, scales) {
                chains.links.insert(position, chains.link(run_start, own_chance, rows));
            }
        }
        chains
    }

    /// The start of the run that the entry at `position` adds up, and the chance of that.
    #[inline]
    fn run_above(&self, position: usize, scales: Scales) -> Option<(usize, f64)> {
        let total = &self.entries[position];
        let rising = scales.rising_column(&total.amounts).filter(|_| total.may_be_total())?;
        let mut run = Entry::NONE;
        for start in (0..position).rev() {
            run = run.plus(&self.entries[start]);
            if scales.has_passed(rising, &total.amounts, &run) {
                break;
            } else if scales.adds_up(&total.amounts, &run) {
                // Two arms may well be equal. Longer runs have sums a row apart, and any of those would have done.
                let of_match =
                    || scales.chance_of_match(&total.amounts, &run, &self.entries[start..position]);
                let chance = if run.count == 1 { 1.0 } else { DIRECTIONS * run.count as f64 * of_match() };
                return Some((start, chance.min(1.0)));
            }
        }
        None
    }

    fn link(&self, run_start: usize, own_chance: f64, rows: usize) -> Link {
        // A grand total may stand above the first run.
        let is_at_top = run_start == 0 || (run_start == 1 && self.entries[0].count == 1);
        let as_first_link = if is_at_top { 1.0 } else { DIRECTIONS * rows as f64 };
        let above = run_start.checked_sub(1).and_then(|above| self.links.get(&above));
        let chained = above.map(|link| link.chance).filter(|&chance| chance < as_first_link);
        let chance = chained.unwrap_or(as_first_link) * own_chance;
        Link { run_start, own_chance, chance, is_chained: chained.is_some() }
    }

    /// The chance of the chain that ends at `position`, if it can end there.
    fn chance_as_last(&self, position: usize, link: &Link) -> Option<f64> {
        let below = self.entries.len() - 1 - position;
        // A grand total may stand below the last subtotal.
        if below == 0 || (below == 1 && link.is_chained) {
            return Some(link.chance);
        }
        (link.own_chance < TELLING).then_some(LOOSE_END * link.chance)
    }

    /// The positions of the links in the chains whose chance is at most `limit`.
    pub fn rarer_than(&self, limit: f64) -> BTreeSet<usize> {
        let mut totals = BTreeSet::new();
        for (&last, link) in &self.links {
            let is_rare = self.chance_as_last(last, link).is_some_and(|chance| chance <= limit);
            let mut next = is_rare.then_some(last);
            while let Some(position) = next.filter(|&position| totals.insert(position)) {
                let link = &self.links[&position];
                next = link.is_chained.then(|| link.run_start - 1);
            }
        }
        totals
    }

    /// The positions of all the rows that add up several others, however likely that is.
    pub fn sums_of_several(&self) -> BTreeSet<usize> {
        self.links.keys().copied().filter(|&position| self.run_of(position).len() > 1).collect()
    }

    pub fn run_of(&self, position: usize) -> &[Entry] {
        &self.entries[self.links[&position].run_start..position]
    }

    pub fn rows_at(&self, positions: BTreeSet<usize>) -> impl Iterator<Item = u64> {
        positions.into_iter().filter_map(|position| self.entries[position].row)
    }
}
