//! The row of totals that a spreadsheet often ends in, which would count everything twice.

use memchr::memrchr;

use super::number::{self, Style};
use super::records::Records;

const LABELS: [&str; 4] = ["total", "totals", "grand total", "sum"];
/// The rows may have been rounded after they were added up, by this share of their sizes.
const ROUNDING: f64 = 1e-3;

/// Where the last line starts, if its first word says that it is a total.
pub(super) fn labelled_total(text: &[u8]) -> Option<usize> {
    let end = text.iter().rposition(u8::is_ascii_alphanumeric)?;
    let start = memrchr(b'\n', &text[..end]).map_or(0, |newline| newline + 1);
    let phrases = text[start..].split(|&byte| !(byte.is_ascii_alphanumeric() || byte == b' '));
    let first = phrases.map(<[u8]>::trim_ascii).find(|phrase| !phrase.is_empty())?;
    LABELS.iter().any(|label| first.eq_ignore_ascii_case(label.as_bytes())).then_some(start)
}

/// Whether, in this field, the last record is the sum of two or more above it.
pub(super) fn adds_up(mut records: Records<'_>, field: usize, style: Style) -> bool {
    let mut values = Vec::new();
    loop {
        match records.next().map(|record| record.map(|record| number::read(record.cell(field), style))) {
            Ok(Some(Ok(value))) => values.push(if value.is_nan() { 0.0 } else { value }),
            Ok(None) => break,
            _ => return false,
        }
    }
    let Some((&total, rows @ [_, _, ..])) = values.split_last() else { return false };
    let size: f64 = rows.iter().map(|value| value.abs()).sum();
    total != 0.0 && (rows.iter().sum::<f64>() - total).abs() <= ROUNDING * size
}
