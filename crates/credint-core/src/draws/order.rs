//! What the order and the ties of a table's rows show of how they were drawn.
//!
//! ```
//! use credint_core::draws::order;
//!
//! let grid: Vec<f64> = (0..30).map(|i| 1.1f64.powi(i)).collect();
//! assert!(order::is_ruled(&grid));
//! assert_eq!(order::repeats(&[&grid]), None);
//! ```

use super::sorted::{Sorted, are_as_one};

/// Only so many columns that could tell are looked at. The rows' order is the same in all.
const COLUMNS_SEEN: usize = 6;
/// With fewer steps a walker, correlations show nothing. Exact repeats show walkers in far fewer.
const LEAST_STEPS: usize = 50;
const LEAST_STEPS_WITH_REPEATS: usize = 4;
const MOST_WALKERS: usize = 4096;
/// Correlations are taken over the last rows, where walkers have had the longest to spread out.
const ROWS_SEEN: usize = 200 * MOST_WALKERS;
/// A correlation is real if it is this many standard errors high, and this high in any case.
const STANDARD_ERRORS: f64 = 5.5;
const LEAST_CORRELATION: f64 = 0.03;
/// A multiple of a number of walkers is the true one if its correlation is higher by this.
const CLEARLY_HIGHER: f64 = 0.1;
/// With fewer distinct draws, ties show nothing.
const LEAST_DISTINCT: usize = 50;
/// Neighbouring gaps within this ratio are alike. Between independent draws that happens once in twenty.
const ALIKE: f64 = 1.1;
const ALIKE_BY_CHANCE: f64 = 0.05;
/// Draws are resampled if this share of the distinct ones repeat, beyond what rounding explains.
const LEAST_REPEATED: f64 = 0.1;
/// Rounding ties about as many values as it leaves alike gaps, and surely under this many times as many.
const TIES_FOR_ALIKE_GAPS: f64 = 3.0;
/// The share of steps or repeats that must keep to a rule.
const MOSTLY: f64 = 0.9;

/// Which side of their median the values are on, as bits.
struct Sides {
    words: Vec<u64>,
    count: usize,
    /// The share that is above.
    share: f64,
}

impl Sides {
    /// None unless there are a few words of them, and both sides have a fair share.
    fn of(values: &[f64]) -> Option<Self> {
        const LEAST_VALUES: usize = 150;
        const LEAST_SHARE: f64 = 0.1;
        let mut copy = values.to_vec();
        let median = *copy.select_nth_unstable_by(values.len().checked_sub(1)? / 2, f64::total_cmp).1;
        let word = |chunk: &[f64]| chunk.iter().rev().fold(0, |word, &x| word << 1 | u64::from(x > median));
        let words: Vec<u64> = values.chunks(64).map(word).collect();
        let share = f64::from(words.iter().map(|word| word.count_ones()).sum::<u32>()) / values.len() as f64;
        (share > LEAST_SHARE && values.len() >= LEAST_VALUES).then_some(Self {
            words,
            count: values.len(),
            share,
        })
    }

    /// Those of the first columns that have two sides, over the last rows.
    fn of_columns(columns: &[&[f64]]) -> Vec<Self> {
        columns
            .iter()
            .filter_map(|values| Self::of(&values[values.len().saturating_sub(ROWS_SEEN)..]))
            .take(COLUMNS_SEEN)
            .collect()
    }

    /// A correlation that independent rows do not reach.
    fn noise(&self) -> f64 {
        LEAST_CORRELATION.max(STANDARD_ERRORS / (self.count as f64).sqrt())
    }

    /// The correlation of the bits at this distance, over the whole words that overlap.
    fn correlation(&self, lag: usize) -> f64 {
        let pairs = self.words[lag / 64..].windows(2).zip(&self.words).take((self.count - lag) / 64);
        let compared = 64 * pairs.len();
        let differing: u32 =
            pairs.map(|(pair, word)| (super::ess::straddle(pair, lag % 64) ^ word).count_ones()).sum();
        1.0 - f64::from(differing) / compared as f64 / (2.0 * self.share * (1.0 - self.share))
    }
}

/// The number of walkers that the rows take turns among, as in a flattened ensemble. It is at least 3.
///
/// A row is then more like the one so many rows back than like any nearer one. In a single chain that happens only
/// if it swings to and fro, and then some nearer row is as much unlike it.
pub fn walkers(columns: &[&[f64]]) -> Option<usize> {
    let sides = Sides::of_columns(columns);
    // Columns may be copies of each other, so their number does not lessen the noise.
    let (count, noise) = sides.first().map(|sides| (sides.count, sides.noise()))?;
    let (mut highest, mut lowest) = (0.0f64, 0.0f64);
    let mut best: Option<(usize, f64)> = None;
    for lag in 1..=(count / LEAST_STEPS).min(MOST_WALKERS) {
        let correlation = sides.iter().map(|sides| sides.correlation(lag)).sum::<f64>() / sides.len() as f64;
        let jump = correlation - highest;
        let is_better = match best {
            Some((walkers, best_jump)) => {
                jump > best_jump || (lag % walkers == 0 && jump > CLEARLY_HIGHER.max(noise / 2.0))
            }
            None => jump > noise && lag > 2,
        };
        if is_better && correlation > -lowest {
            best = Some((lag, jump.max(noise)));
        }
        highest = highest.max(correlation);
        lowest = lowest.min(correlation);
    }
    best.map(|(walkers, _)| walkers)
}

/// Whether each row is as unlike the next as any other.
pub fn are_shuffled(columns: &[&[f64]]) -> bool {
    Sides::of_columns(columns).iter().all(|sides| sides.correlation(1).abs() < sides.noise())
}

/// The share of neighbouring gaps that are alike.
fn share_alike(values: &[f64]) -> f64 {
    let is_alike = |[a, b, c]: &&[f64; 3]| (1.0 / ALIKE..ALIKE).contains(&((c - b) / (b - a)));
    values.array_windows().filter(is_alike).count() as f64 / values.len().saturating_sub(2).max(1) as f64
}

/// For each row, the first row that it is a copy of, if many rows are copies of others.
///
/// Rounded draws tie too, but their distinct values are then evenly spaced. Half of the other columns must have the
/// ties: a prediction that was drawn afresh for each row has none.
pub fn repeats(columns: &[&[f64]]) -> Option<Vec<u32>> {
    let is_fractional = |values: &&&[f64]| values.iter().any(|value| value.fract() != 0.0);
    let mut fine =
        columns.iter().filter(is_fractional).filter_map(|values| Ties::of(values)).take(COLUMNS_SEEN);
    // A chain's first two columns settle it, and spare sorting the others.
    let mut seen: Vec<Ties> = fine.by_ref().take(2).collect();
    seen.iter().find(|ties| ties.are_many)?;
    seen.extend(fine);
    let with_copies = seen.iter().filter(|ties| ties.are_many).count();
    let first = seen.iter().find(|ties| ties.are_many).filter(|_| 2 * with_copies >= seen.len())?;
    Some(first.first_copies())
}

/// A column whose values are fine enough for a tie to be a copy.
struct Ties {
    sorted: Sorted,
    are_many: bool,
}

impl Ties {
    fn of(values: &[f64]) -> Option<Self> {
        let sorted = Sorted::new(values, None);
        let distinct: Vec<f64> =
            sorted.values().chunk_by(|&a, &b| are_as_one(a, b)).map(|tied| tied[0]).collect();
        let explained =
            LEAST_REPEATED + TIES_FOR_ALIKE_GAPS * (share_alike(&distinct) - ALIKE_BY_CHANCE).max(0.0);
        let repeated = sorted.values().chunk_by(|a, b| a == b).filter(|tied| tied.len() > 1).count();
        let are_many = repeated as f64 > explained * distinct.len() as f64;
        (distinct.len() >= LEAST_DISTINCT && explained < 1.0).then_some(Self { sorted, are_many })
    }

    fn first_copies(&self) -> Vec<u32> {
        let mut first_copies = vec![0; self.sorted.len()];
        let mut rows = self.sorted.order();
        for tied in self.sorted.values().chunk_by(|a, b| a == b) {
            let copies = rows.split_off(..tied.len()).unwrap_or_default();
            let first = copies.iter().copied().min().unwrap_or(0);
            copies.iter().for_each(|&row| first_copies[row as usize] = first);
        }
        first_copies
    }
}

/// The number of walkers, if nearly every copy that [`repeats`] found comes that many rows after the last, as a
/// walker that rejects its move leaves it.
pub fn period(first_copies: &[u32]) -> Option<usize> {
    let mut last_seen: Vec<usize> = (0..first_copies.len()).collect();
    let distance =
        |(row, &first): (usize, &u32)| row - std::mem::replace(&mut last_seen[first as usize], row);
    let mut distances: Vec<usize> =
        first_copies.iter().enumerate().map(distance).filter(|&distance| distance > 0).collect();
    distances.sort_unstable();
    let usual = *distances.get(distances.len() / 2)?;
    let keeping = distances.iter().filter(|&&distance| distance == usual).count();
    let is_rule = keeping as f64 > MOSTLY * distances.len() as f64;
    (is_rule && usual > 1 && usual * LEAST_STEPS_WITH_REPEATS <= first_copies.len()).then_some(usual)
}

/// Whether most of the copies that [`repeats`] found lie apart. A chain that rejects has them one after another.
pub fn are_scattered(first_copies: &[u32]) -> bool {
    let copies = || first_copies.iter().zip(0..).filter(|&(&first, row)| first != row);
    let apart = copies().filter(|&(&first, row)| first_copies[row as usize - 1] != first).count();
    2 * apart > copies().count()
}

/// Whether the values never fall, or never rise, and are not all the same.
pub fn is_sorted(values: &[f64]) -> bool {
    values.first() != values.last() && (values.is_sorted() || values.is_sorted_by(|a, b| a >= b))
}

/// Whether the values step one way by a rule, as a grid's do, evenly or not.
pub fn is_ruled(values: &[f64]) -> bool {
    /// A logarithmic grid of a few points a decade has steps in this ratio.
    const MOST_RATIO: f64 = 2.0;
    let ratios = || values.array_windows().map(|[a, b, c]| (c - b) / (b - a));
    let steady = ratios().filter(|ratio| (1.0 / MOST_RATIO..=MOST_RATIO).contains(ratio)).count();
    ratios().all(|ratio| ratio > 0.0 && ratio.is_finite()) && steady as f64 > MOSTLY * ratios().count() as f64
}

/// Whether the values follow a curve, which seldom turns. Noise and chains turn at every other step or more.
pub fn is_smooth(values: &[f64]) -> bool {
    /// Any curve may turn this often, and a longer one once in so many steps.
    const FEW_TURNS: usize = 5;
    let rises: Vec<bool> = values.array_windows().filter(|[a, b]| a != b).map(|[a, b]| b > a).collect();
    let turns = rises.array_windows().filter(|[a, b]| a != b).count();
    turns <= FEW_TURNS.max(rises.len() / FEW_TURNS)
}

/// Whether weights cross their median only a few times in hundreds of rows, as those of nested sampling do.
pub fn rises_and_falls(ln_weights: &[f64]) -> bool {
    const STEADY: f64 = 0.97;
    !is_sorted(ln_weights) && Sides::of(ln_weights).is_some_and(|sides| sides.correlation(1) > STEADY)
}

/// Whether half of the columns that are not sorted are drawn afresh in each row. A chain's weights cannot move far
/// more slowly than most of its state.
pub fn are_fresh(columns: &[&[f64]]) -> bool {
    const FRESH: f64 = 0.5;
    let unsorted: Vec<&[f64]> = columns.iter().copied().filter(|values| !is_sorted(values)).collect();
    let sides = Sides::of_columns(&unsorted);
    let fresh = sides.iter().filter(|sides| sides.correlation(1) < FRESH).count();
    fresh > 0 && 2 * fresh >= sides.len()
}
