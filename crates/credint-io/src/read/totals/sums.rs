//! Whether a row adds up a run of others, and how likely that is by chance.

use credint::frame::Quantity;

use super::ledger::{Amounts, COLUMNS_ADDED, Entry};

/// A column with more decimals than this is taken not to have been rounded.
const MOST_DECIMALS: i32 = 6;
/// Adding doubles in another order changes a sum by less than this share.
const FLOATING_ERROR: f64 = 1e-11;
/// A common divisor below this share of a total is lost in the errors of Euclid's steps.
const FINEST_STEP: f64 = 1e-7;
/// So many cells show the step of their column.
const ROWS_FOR_A_STEP: usize = 64;

/// What is known of the columns that are added up.
#[derive(Debug, Clone, Copy)]
pub(super) struct Scales {
    width: usize,
    /// The last decimal place of each column whose cells may have been rounded after they were added.
    rounding: Amounts,
    has_negatives: [bool; COLUMNS_ADDED],
}

impl Scales {
    pub fn new(entries: &[Entry], quantities: &[Quantity]) -> Self {
        let values = |column: usize| entries.iter().map(move |entry| entry.amounts[column]);
        let last_place = |column: usize| {
            let is_whole = |x: f64| (x - x.round()).abs() <= FLOATING_ERROR * x.abs();
            let has_decimals = |&decimals: &i32| values(column).all(|x| is_whole(x * 10f64.powi(decimals)));
            (0..=MOST_DECIMALS).find(has_decimals).map_or(0.0, |decimals| 0.1f64.powi(decimals))
        };
        let may_be_rounded = |column: usize| quantities.get(column) == Some(&Quantity::Real);
        Self {
            width: quantities.len(),
            rounding: std::array::from_fn(
                |column| if may_be_rounded(column) { last_place(column) } else { 0.0 },
            ),
            has_negatives: std::array::from_fn(|column| {
                column < quantities.len() && values(column).any(|x| x < 0.0)
            }),
        }
    }

    /// How far a total of `count` rows may be from their sum in one column.
    #[inline]
    fn slack(&self, column: usize, total: f64, count: usize) -> f64 {
        let exact = FLOATING_ERROR * total.abs();
        if self.rounding[column] == 0.0 || count == 1 {
            return exact;
        }
        // This is over three sds of the sum of the errors.
        exact + self.rounding[column] * (count as f64).sqrt()
    }

    /// A column in which a run only grows, so that the search can end once it has passed `total`.
    #[inline]
    pub fn rising_column(&self, total: &Amounts) -> Option<usize> {
        (0..self.width).rfind(|&column| !self.has_negatives[column] && total[column] > 0.0)
    }

    #[inline]
    pub fn has_passed(&self, column: usize, total: &Amounts, run: &Entry) -> bool {
        run.amounts[column] > total[column] + self.slack(column, total[column], run.count)
    }

    #[inline]
    pub fn adds_up(&self, total: &Amounts, run: &Entry) -> bool {
        (0..self.width).all(|column| {
            (total[column] - run.amounts[column]).abs() <= self.slack(column, total[column], run.count)
        })
    }

    /// The chance that a row of about this size comes so near to a `sum` of `rows`.
    ///
    /// That is one in the number of steps that its largest cell has, where a step divides all the cells of that
    /// column. The other cells follow the largest one, as successes follow trials, so they count as a square root.
    pub fn chance_of_match(&self, total: &Amounts, sum: &Entry, rows: &[Entry]) -> f64 {
        let of_column = |column: usize| {
            let size = total[column].abs();
            let values = rows.iter().take(ROWS_FOR_A_STEP).map(|entry| entry.amounts[column].abs());
            let step = values.fold(size, |step, value| common_divisor(step, value, FINEST_STEP * size));
            let miss = (total[column] - sum.amounts[column]).abs();
            if size == 0.0 { 1.0 } else { ((step + 2.0 * miss) / size).min(1.0) }
        };
        let largest = (0..self.width).max_by(|&a, &b| total[a].abs().total_cmp(&total[b].abs()));
        let weighed =
            |column| if Some(column) == largest { of_column(column) } else { of_column(column).sqrt() };
        (0..self.width).map(weighed).product()
    }
}

/// Euclid's method, where anything below `finest` is zero.
fn common_divisor(mut a: f64, mut b: f64, finest: f64) -> f64 {
    while b > finest && a > finest {
        (a, b) = (b, (a - (a / b).round() * b).abs());
    }
    a.max(finest)
}
