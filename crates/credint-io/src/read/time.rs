//! Dates and times as labels, in ISO order, so that they sort and compare as text.

use jiff::civil::{DateTime, Time};

/// Midnight is the date alone.
pub(super) fn date_time(moment: DateTime) -> String {
    if moment.time() == Time::midnight() {
        moment.date().to_string()
    } else {
        format!("{} {}", moment.date(), moment.time())
    }
}

/// A time of day or a duration, such as `36:05:00`.
#[cfg(any(feature = "parquet", feature = "xlsx"))]
pub(super) fn clock(span: jiff::SignedDuration) -> String {
    let sign = if span.is_negative() { "-" } else { "" };
    let span = span.unsigned_abs();
    let seconds = span.as_secs();
    let fraction = format!(".{:09}", span.subsec_nanos());
    let fraction = fraction.trim_end_matches('0').trim_end_matches('.');
    format!("{sign}{:02}:{:02}:{:02}{fraction}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
