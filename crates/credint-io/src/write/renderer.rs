//! What each format must do.

use credint::core::draws::{Bound, Probability};
use credint::{Row, Warning};

/// Writes a report, and then any rows that stream after those it holds.
pub(super) trait Renderer: Sync {
    /// Everything up to and including the report's own rows.
    fn start(&self) -> Vec<u8>;

    fn row(&self, row: &Row, out: &mut Vec<u8>);

    fn end(&self, warnings: &[Warning]) -> Vec<u8>;

    /// What ends a stream that has failed, so that it cannot be taken for a whole one.
    fn abandoned(&self) -> &'static str;
}

/// What programs are told of a probability that is only a bound.
pub(super) fn bound_name(p: Probability) -> Option<&'static str> {
    p.bound.map(|bound| if bound == Bound::Upper { "upper" } else { "lower" })
}
