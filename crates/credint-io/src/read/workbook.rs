//! The sheets of an xlsx workbook, as text.

use std::io::{Cursor, Read};

use calamine::{DataRef, Reader, SheetVisible, Xlsx};
use credint::names::{choices, is_same_name, suggestion};
use credint::text::excerpt;
use credint::{Error, ErrorKind, Result, refuse};

use super::bytes::{Kind, Opened, Stream, unreadable};
use super::converted::{Output, convert};
use super::guard::guarded;
use super::number::is_value;
use super::options::{Options, SHEET};
use super::table::TextTable;

/// The limits of a sheet.
const MOST_ROWS: u32 = 1 << 20;
const MOST_COLUMNS: u32 = 1 << 14;

/// A whole workbook, shared by the readers of its sheets.
type Bytes = std::sync::Arc<[u8]>;

struct Sheet {
    name: String,
    is_visible: bool,
}

/// How likely a sheet is to be the one meant. The fields count in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
struct Fitness {
    matches: usize,
    has_rows: bool,
    has_numbers: bool,
}

impl Fitness {
    fn of(table: &TextTable) -> Self {
        let cells = || table.sample.cells();
        Self {
            matches: table.matches,
            has_rows: cells().next().is_some(),
            has_numbers: cells().any(is_value),
        }
    }
}

/// The sheet that was named, or else the only one that fits.
pub(super) fn table(opened: Opened, options: &Options, hints: &[String]) -> Result<TextTable> {
    let name = opened.name.clone();
    let mut bytes = Vec::new();
    opened.into_file()?.read_to_end(&mut bytes).map_err(|error| unreadable(&name, error))?;
    let bytes = Bytes::from(bytes);
    let sheets = sheets(bytes.clone()).map_err(|error| unreadable(&name, error))?;
    let open = |sheet: &Sheet| {
        let label =
            if sheets.len() == 1 { name.clone() } else { format!("{name} (sheet {})", excerpt(&sheet.name)) };
        TextTable::new(label, Kind::Workbook, text(bytes.clone(), sheet.name.clone()), options, hints)
    };
    let Some(wanted) = &options.sheet else { return only_fitting(&name, &sheets, open) };
    let by_number = || sheets.get(wanted.parse::<usize>().ok()?.checked_sub(1)?);
    match sheets.iter().find(|sheet| is_same_name(&sheet.name, wanted)).or_else(by_number) {
        Some(sheet) => open(sheet),
        None => {
            let hint = suggestion(wanted, sheets.iter().map(|sheet| sheet.name.as_str()));
            refuse!(UnknownName, "{name} has no sheet `{wanted}`; {hint}")
        }
    }
}

fn only_fitting(
    name: &str,
    sheets: &[Sheet],
    open: impl Fn(&Sheet) -> Result<TextTable>,
) -> Result<TextTable> {
    let mut best: Option<(Fitness, TextTable)> = None;
    let mut tied = Vec::new();
    let mut first_failure = None;
    for sheet in sheets.iter().filter(|sheet| sheet.is_visible) {
        let Ok(table) = open(sheet).map_err(|error| first_failure.get_or_insert(error)) else { continue };
        let fitness = Fitness::of(&table);
        match best.as_ref().map(|(best, _)| fitness.cmp(best)) {
            Some(std::cmp::Ordering::Less) => {}
            Some(std::cmp::Ordering::Equal) => tied.push(sheet.name.as_str()),
            _ => {
                best = Some((fitness, table));
                tied = vec![&sheet.name];
            }
        }
    }
    match best {
        Some((_, table)) if tied.len() == 1 => Ok(table),
        Some(_) => {
            refuse!(Request, "{name} has several sheets that could be meant; with {SHEET}, {}", choices(tied))
        }
        None => Err(first_failure
            .unwrap_or_else(|| Error::new(ErrorKind::Data, format!("{name} has no visible sheet")))),
    }
}

fn sheets(workbook: Bytes) -> Result<Vec<Sheet>, String> {
    guarded(|| {
        let workbook = Xlsx::new(Cursor::new(workbook))
            .map_err(|error| format!("it is not a sound xlsx workbook ({error})"))?;
        let sheets = workbook.sheets_metadata().iter();
        Ok(sheets
            .map(|sheet| Sheet {
                name: sheet.name.clone(),
                is_visible: sheet.visible == SheetVisible::Visible,
            })
            .collect())
    })
}

/// One sheet, with a line for each row so that line numbers are row numbers.
fn text(workbook: Bytes, name: String) -> Stream {
    convert(move |out| {
        let mut workbook = Xlsx::new(Cursor::new(workbook)).map_err(|error| error.to_string())?;
        let mut cells = workbook.worksheet_cells_reader(&name).map_err(|error| error.to_string())?;
        let (mut row, mut column) = (0, 0);
        while let Some(cell) = cells.next_cell().map_err(|error| error.to_string())? {
            let (at_row, at_column) = cell.get_position();
            if (at_row, at_column) < (row, column) || at_row > MOST_ROWS || at_column > MOST_COLUMNS {
                return Err("its cells are out of order, or beyond the limits of a sheet".into());
            } else if matches!(cell.get_value(), DataRef::Empty) {
                continue;
            }
            for _ in row..at_row {
                out.end_line()?;
                column = 0;
            }
            out.text.extend((column..at_column).map(|_| b','));
            (row, column) = (at_row, at_column);
            write_cell(cell.get_value(), out);
        }
        out.end_line()
    })
}

fn write_cell(cell: &DataRef<'_>, out: &mut Output) {
    match cell {
        DataRef::Int(value) => out.plain(value),
        DataRef::Float(value) => out.number(*value),
        DataRef::Bool(value) => out.plain(if *value { "TRUE" } else { "FALSE" }),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => out.quoted(text),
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
