//! R writes row names under a header that has no cell for them.

use super::head::Head;
use crate::read::header::Cell;
use crate::read::options::Separator;
use crate::read::shape::Shape;

#[derive(Debug, Clone, Copy)]
pub(super) struct RowNames {
    /// The position of the header among the lines.
    pub header: usize,
    /// They are quoted, as R has it by default. Otherwise the header may just lack a name.
    pub are_proved: bool,
}

/// Finds a header that is one name short, above rows whose first cells all differ, and gives it an empty first cell.
pub(super) fn complete_header(head: &mut Head<'_>) -> Option<RowNames> {
    // Above a single row, the header's width is as common as any.
    let width = match &head.lines[..] {
        [_, row] => row.width,
        _ => head.usual_width(),
    };
    let first_row = head.lines.iter().position(|line| line.width == width && !line.is_comment)?;
    let position = first_row.checked_sub(1)?;
    let (header, rows) = (&head.lines[position], &head.lines[first_row..]);
    // A row may end in an empty text, but not in a bare separator.
    let is_full = |row: usize| head.lines[row].reach == width || head.text_of(row).ends_with(b"\"\"");
    let is_one_short =
        header.reach + 1 == width && !header.is_comment && (first_row..head.lines.len()).any(is_full);
    let names: foldhash::HashSet<&str> = rows.iter().map(|row| row.cells[0].text.as_str()).collect();
    if !is_one_short || names.len() < rows.len() {
        return None;
    }
    let are_proved = header.is_quoted && rows.iter().all(|row| row.is_quoted);
    let are_counted =
        rows.len() > 1 && rows.iter().zip(1..).all(|(row, count)| row.cells[0].text == count.to_string());
    // With commas, a cell too many is more often a decimal comma. And a line above names is a title.
    let are_likely = head.separator != Separator::Byte(b',')
        && !rows[0].follows_blank
        && rows[0].shapes().skip(1).any(Shape::is_value);
    // Aligned names leave room above row names. If they do not, the cell too many is a label with a space.
    let is_aligned = head.text_of(position).array_windows().any(|pair| pair == b"  ");
    let has_room = header.reach > 1 && (!is_aligned || head.is_indented(position));
    if !(are_proved || (has_room && (are_counted || are_likely))) {
        return None;
    }
    let header = &mut head.lines[position];
    header.cells.insert(0, Cell { shape: Shape::Empty, text: String::new() });
    (header.width, header.reach) = (width, width);
    Some(RowNames { header: position, are_proved })
}
