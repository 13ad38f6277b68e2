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

/// Only so many columns are looked at. The rows' order is the same in all.
const COLUMNS_SEEN: usize = 6;
/// With fewer steps a walker, or fewer distinct draws, nothing can be told.
const LEAST_STEPS: usize = 50;
const LEAST_DISTINCT: usize = 50;
/// Walkers are told from the last rows, where they have had the longest to spread out.
const MOST_WALKERS: usize = 4096;
const ROWS_SEEN: usize = 4 * LEAST_STEPS * MOST_WALKERS;
/// A peak of correlation must be this many standard errors high, and this high in any case.
const STANDARD_ERRORS: f64 = 5.5;
const LEAST_PEAK: f64 = 0.03;
/// Neighbouring gaps within this ratio are alike. Between independent draws that happens once in twenty.
const ALIKE: f64 = 1.1;
const ALIKE_BY_CHANCE: f64 = 0.05;
/// Draws are resampled if this share of the distinct ones repeat, beyond what rounding explains.
const LEAST_REPEATED: f64 = 0.1;
/// Rounding ties about as many values as it leaves alike gaps, and surely under this many times as many.
const TIES_FOR_ALIKE_GAPS: f64 = 3.0;
/// The share of steps that must keep to a rule, which leaves room for a change of spacing.
const MOSTLY: f64 = 0.9;

/// Which side of their median the values are on, as bits.
struct Sides {
    words: Vec<u64>,
    count: usize,
    /// The share that is above.
    share: f64,
}

impl Sides {
    /// None unless both sides have a fair share.
    fn of(values: &[f64]) -> Option<Self> {
        let mut copy = values.to_vec();
        let median = *copy.select_nth_unstable_by(values.len().checked_sub(1)? / 2, f64::total_cmp).1;
        let word = |chunk: &[f64]| chunk.iter().rev().fold(0, |word, &x| word << 1 | u64::from(x > median));
        let words: Vec<u64> = values.chunks(64).map(word).collect();
        let share = f64::from(words.iter().map(|word| word.count_ones()).sum::<u32>()) / values.len() as f64;
        (share > 1.0 - MOSTLY).then_some(Self { words, count: values.len(), share })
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
    let last_rows = |values: &&[f64]| Sides::of(&values[values.len().saturating_sub(ROWS_SEEN)..]);
    let sides: Vec<Sides> =
        columns.iter().take(4 * COLUMNS_SEEN).filter_map(last_rows).take(COLUMNS_SEEN).collect();
    let count = sides.first()?.count;
    let (mut highest, mut lowest) = (0.0f64, 0.0f64);
    // Columns may be copies of each other, so their number does not lessen the noise.
    let mut to_beat = LEAST_PEAK.max(STANDARD_ERRORS / (count as f64).sqrt());
    let mut walkers = None;
    for lag in 1..=(count / LEAST_STEPS).min(MOST_WALKERS) {
        let correlation = sides.iter().map(|sides| sides.correlation(lag)).sum::<f64>() / sides.len() as f64;
        if lag > 2 && correlation - highest > to_beat && correlation > -lowest {
            to_beat = correlation - highest;
            walkers = Some(lag);
        }
        highest = highest.max(correlation);
        lowest = lowest.min(correlation);
    }
    walkers
}

/// The share of neighbouring gaps that are alike.
fn share_alike(values: &[f64]) -> f64 {
    let is_alike = |[a, b, c]: &&[f64; 3]| (1.0 / ALIKE..ALIKE).contains(&((c - b) / (b - a)));
    values.array_windows().filter(is_alike).count() as f64 / values.len().saturating_sub(2).max(1) as f64
}

/// For each row, the first row that it is a copy of, if the rows are draws that were resampled.
///
/// Rounded draws tie too, but their distinct values are then evenly spaced.
pub fn repeats(columns: &[&[f64]]) -> Option<Vec<u32>> {
    let columns = &columns[..columns.len().min(4 * COLUMNS_SEEN)];
    let is_fractional = |values: &&&[f64]| values.iter().any(|value| value.fract() != 0.0);
    for values in columns.iter().filter(is_fractional).take(COLUMNS_SEEN) {
        let sorted = Sorted::new(values, None);
        let distinct: Vec<f64> =
            sorted.values().chunk_by(|&a, &b| are_as_one(a, b)).map(|tied| tied[0]).collect();
        let by_rounding = TIES_FOR_ALIKE_GAPS * (share_alike(&distinct) - ALIKE_BY_CHANCE).max(0.0);
        if distinct.len() >= LEAST_DISTINCT && by_rounding < 1.0 - LEAST_REPEATED {
            let (first_copies, repeated) = first_copies(&sorted, columns);
            return (repeated as f64 > (LEAST_REPEATED + by_rounding) * distinct.len() as f64)
                .then_some(first_copies);
        }
    }
    None
}

/// The first copy of each row, and the number of rows that have copies. `sorted` is one of the columns.
fn first_copies(sorted: &Sorted, columns: &[&[f64]]) -> (Vec<u32>, usize) {
    let mut first_copies: Vec<u32> = (0..sorted.len() as u32).collect();
    let mut repeated = 0;
    let mut start = 0;
    for tied in sorted.values().chunk_by(|a, b| a == b) {
        let rows = &sorted.order()[start..start + tied.len()];
        start += tied.len();
        let first = rows.iter().copied().min().unwrap_or(0);
        let is_copy = |&&row: &&u32| {
            row != first
                && columns
                    .iter()
                    .all(|values| values[row as usize].total_cmp(&values[first as usize]).is_eq())
        };
        let mut copies = rows.iter().filter(is_copy).peekable();
        repeated += usize::from(copies.peek().is_some());
        copies.for_each(|&row| first_copies[row as usize] = first);
    }
    (first_copies, repeated)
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

/// Whether the values follow a curve. Steps of noise or of a chain differ from the next by more than their own size.
pub fn is_smooth(values: &[f64]) -> bool {
    let steps: f64 = values.array_windows().map(|[a, b]| (b - a).abs()).sum();
    let bends: f64 = values.array_windows().map(|[a, b, c]| ((c - b) - (b - a)).abs()).sum();
    bends <= steps
}

/// Whether weights rise and fall once while a column is fresh in each row, as in nested sampling. A chain's weights
/// cannot move more slowly than all of its state.
pub fn are_weights_in_order(ln_weights: &[f64], columns: &[&[f64]]) -> bool {
    /// A few crossings of the median among at least a hundred times as many rows.
    const STEADY: f64 = 0.97;
    const FRESH: f64 = 0.5;
    let with_next = |values: &[f64]| {
        Sides::of(values).filter(|sides| sides.count > 4 * LEAST_STEPS).map(|sides| sides.correlation(1))
    };
    !is_sorted(ln_weights)
        && with_next(ln_weights).is_some_and(|correlation| correlation > STEADY)
        && columns
            .iter()
            .take(COLUMNS_SEEN)
            .all(|values| is_sorted(values) || with_next(values).is_none_or(|r| r < FRESH))
}
