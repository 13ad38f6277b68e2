//! The row of totals that a spreadsheet often ends in, which would count everything twice.

use memchr::memrchr;

use super::column::Column;
use super::records::Block;
use super::table::Schema;

/// Where the last line starts, if its first word says that it is a total.
pub fn labelled_total(text: &[u8]) -> Option<usize> {
    let end = text.iter().rposition(u8::is_ascii_alphanumeric)?;
    let start = memrchr(b'\n', &text[..end]).map_or(0, |newline| newline + 1);
    let first = text[start..]
        .split(|byte| !(byte.is_ascii_alphanumeric() || *byte == b' '))
        .find(|word| !word.trim_ascii().is_empty())?;
    let is_label = |label: &&str| first.trim_ascii().eq_ignore_ascii_case(label.as_bytes());
    ["total", "totals", "grand total", "sum"].iter().any(is_label).then_some(start)
}

/// Whether the last record is the sum of those above it, in one of the first columns.
pub fn adds_up(block: &Block, schema: &Schema) -> bool {
    let column_adds_up = |column: Column| {
        let (mut sum, mut size, mut last, mut count) = (0.0, 0.0, 0.0, 0);
        let read = block.for_each(schema, |record| {
            (sum, size) = (sum + last, size + f64::abs(last));
            (last, count) = (column.read(schema, record)?.unwrap_or(0.0), count + 1);
            Ok(())
        });
        // The rows may have been rounded after they were added up.
        read.is_ok() && count > 2 && last != 0.0 && (sum - last).abs() <= 1e-3 * size
    };
    (0..schema.names.len().min(32)).any(|index| {
        [true, false].into_iter().any(|is_count| column_adds_up(Column::at(schema, index, is_count)))
    })
}
