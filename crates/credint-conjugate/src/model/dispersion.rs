//! Noticing that merged observations vary more than their model allows.

use super::one_parameter::CountModel;

/// The test may run on millions of groups, so a statistic must be this many standard errors above its mean.
const STANDARD_ERRORS: f64 = 6.0;
/// It must be this much more besides, since a chi-squared with few degrees of freedom has a long right tail.
const SKEW_ALLOWANCE: f64 = 6.0;
/// A smaller ratio of variances would widen an interval by under 15%, however sure it is.
const LEAST_RATIO: f64 = 1.3;

/// What Pearson's test of one common rate needs, beyond the totals. Rows of no size are left out.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Scatter {
    pub rows: f64,
    /// Σ count² / size.
    pub squares: f64,
    /// Σ 1 / size.
    pub inverse_sizes: f64,
}

impl Scatter {
    #[inline]
    pub fn of(count: f64, size: f64) -> Self {
        let inverse = if size > 0.0 { 1.0 / size } else { 0.0 };
        Self { rows: f64::from(size > 0.0), squares: count * count * inverse, inverse_sizes: inverse }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.rows += other.rows;
        self.squares += other.squares;
        self.inverse_sizes += other.inverse_sizes;
    }

    pub fn overdispersion<M: CountModel>(&self, data: &M) -> Option<f64> {
        let (count, size) = data.totals();
        let variance = M::unit_variance(count / size);
        let statistic = (self.squares - count * count / size) / variance;
        // Small expected counts make the statistic noisier than a chi-squared.
        let extra_variance = self.inverse_sizes / variance;
        clear_excess(statistic, self.rows - 1.0, extra_variance)
    }
}

/// A chi-squared statistic over its degrees of freedom, if that is both large and beyond doubt.
pub(super) fn clear_excess(statistic: f64, freedom: f64, extra_variance: f64) -> Option<f64> {
    let standard_error = (2.0 * freedom + extra_variance).sqrt();
    let is_clear = statistic > freedom + STANDARD_ERRORS * standard_error + SKEW_ALLOWANCE;
    let is_large = statistic > LEAST_RATIO * freedom;
    (freedom >= 1.0 && is_clear && is_large).then(|| statistic / freedom)
}
