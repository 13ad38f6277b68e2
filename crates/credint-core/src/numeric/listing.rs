//! The values of a count, or of a list, one by one.

use crate::{Error, Kind, Result, Univariate};

/// The tails that a list of a count's values leaves out.
const LEFT_OUT: f64 = 1e-30;
/// The longest list, which bounds the memory and the time of a sum over it.
pub(crate) const MOST: usize = 5_000_000;

/// Every value with its probability, but for the far tails of a count.
pub(crate) fn list(distribution: &dyn Univariate) -> Result<Vec<(f64, f64)>> {
    list_within(distribution, LEFT_OUT, MOST)
}

/// Every value with its probability, but for tails of `left_out`. Fails if a count has more than `most`.
pub(crate) fn list_within(
    distribution: &dyn Univariate,
    left_out: f64,
    most: usize,
) -> Result<Vec<(f64, f64)>> {
    let with_weight = |x: f64| (x, distribution.ln_density(x).exp());
    match distribution.support().kind {
        Kind::Empirical => Ok(distribution.landmarks().into_iter().map(with_weight).collect()),
        Kind::Integer => match (distribution.quantile(left_out)?, distribution.upper_quantile(left_out)?) {
            (first, last) if last - first < most as f64 => {
                Ok((0..=(last - first) as usize).map(|i| with_weight(first + i as f64)).collect())
            }
            _ => Err(Error::NeedsDraws),
        },
        Kind::Continuous => Err(Error::Mismatch("a density has no list of values".into())),
    }
}
