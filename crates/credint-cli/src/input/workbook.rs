//! The sheets of an xlsx workbook, as text.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetVisible, Xlsx};

use super::bytes::{Stream, guarded};
use super::converted::convert;

/// A whole workbook, shared by the readers of its sheets.
pub type Bytes = std::sync::Arc<[u8]>;

/// A workbook's sheets, each with whether it is visible.
pub fn sheets(workbook: Bytes) -> Result<Vec<(String, bool)>, String> {
    guarded(|| {
        let workbook = Xlsx::new(Cursor::new(workbook))
            .map_err(|error| format!("it is not a sound xlsx workbook ({error})"))?;
        Ok(workbook
            .sheets_metadata()
            .iter()
            .map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible))
            .collect())
    })
}

/// One sheet, with a line for each row so that line numbers are row numbers.
pub fn sheet(workbook: Bytes, name: String) -> Stream {
    convert(move |out| {
        let mut workbook = Xlsx::new(Cursor::new(workbook)).map_err(|error| error.to_string())?;
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(|error| error.to_string())?;
        let (mut row, mut column) = (0, 0);
        while let Some(cell) = cells.next_cell().map_err(|error| error.to_string())? {
            let (at_row, at_column) = cell.get_position();
            if (at_row, at_column) < (row, column) || at_row > 1 << 20 || at_column > 1 << 14 {
                return Err("its cells are out of order, or beyond the limits of a sheet".into());
            } else if matches!(cell.get_value(), DataRef::Empty) {
                continue;
            }
            for _ in row..at_row {
                out.end_line()?;
                column = 0;
            }
            (column..at_column).for_each(|_| out.text.push(b','));
            (row, column) = (at_row, at_column);
            match cell.get_value() {
                DataRef::Int(value) => out.plain(value),
                DataRef::Float(value) => out.number(*value),
                DataRef::Bool(value) => out.plain(if *value { "TRUE" } else { "FALSE" }),
                DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                    out.quoted(text)
                }
                DataRef::SharedString(text) => out.quoted(text),
                DataRef::DateTime(time) => match time.to_ymd_hms_milli() {
                    (year, month, day, 0, 0, 0, 0) => out.plain(format_args!("{year}-{month:02}-{day:02}")),
                    (year, month, day, h, m, s, _) => {
                        out.plain(format_args!("{year}-{month:02}-{day:02} {h:02}:{m:02}:{s:02}"))
                    }
                },
                DataRef::Error(error) => out.quoted(&error.to_string()),
                DataRef::Empty => {}
            }
        }
        out.end_line()
    })
}
