//! Reading the sheets of an xlsx, xls, xlsb or ods file.

use std::io::Cursor;
use std::sync::Arc;

use calamine::{Data, DataRef, Dimensions, Reader, SheetVisible, Sheets, Xlsx};
use credint::Exec;
use foldhash::HashSet;

use super::sheet::{Sheet, Value};
use super::xml;
use crate::read::guard::guarded;

type Bytes = Cursor<Arc<[u8]>>;

pub(super) struct Book {
    bytes: Bytes,
    sheets: Sheets<Bytes>,
}

fn cause(error: impl std::fmt::Display) -> String {
    error.to_string()
}

impl Book {
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        let bytes = Cursor::new(Arc::from(bytes));
        let unsound =
            |_| "it is not a sound xlsx, xls, xlsb or ods workbook, or it has a password".to_string();
        let sheets = guarded(|| calamine::open_workbook_auto_from_rs(bytes.clone()).map_err(unsound))?;
        Ok(Self { bytes, sheets })
    }

    /// Each sheet's name, and whether it is visible.
    pub fn names(&self) -> Vec<(String, bool)> {
        let sheets = self.sheets.sheets_metadata().iter();
        sheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    /// The whole of a sheet, or only its `first_cells`.
    pub fn sheet(&mut self, name: &str, first_cells: Option<usize>, exec: &Exec) -> Result<Sheet, String> {
        guarded(|| {
            let most = first_cells.unwrap_or(usize::MAX);
            let mut sheet = match &mut self.sheets {
                Sheets::Xlsx(book) => {
                    read_xlsx(book, name, most, xml::asks_for_calculation(self.bytes.clone())?, exec)?
                }
                other => read_other(other, name, most)?,
            };
            sheet.sort();
            // Finding the merged cells takes as long as reading the sheet.
            if first_cells.is_none() && sheet.has_gaps() {
                sheet.fill_down(&self.merged_cells(name)?)?;
            }
            Ok(sheet)
        })
    }

    fn merged_cells(&mut self, name: &str) -> Result<Vec<Dimensions>, String> {
        match &mut self.sheets {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(name).map_err(cause),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(name).map_err(cause),
            Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(name).map_err(cause),
            Sheets::Ods(_) => xml::merged_cells_of_ods(self.bytes.clone(), name),
        }
    }
}

/// A program that writes formulas and cannot work them out stores no value, or stores 0 and `asks_for_calculation`.
fn read_xlsx(
    book: &mut Xlsx<Bytes>,
    name: &str,
    most: usize,
    asks_for_calculation: bool,
    exec: &Exec,
) -> Result<Sheet, String> {
    let mut sheet = Sheet::default();
    let mut cells = book.worksheet_cells_reader(name).map_err(cause)?;
    let mut zeros = Vec::new();
    let mut calculated_columns = HashSet::default();
    while sheet.cells.len() < most
        && let Some(cell) = cells.next_cell_with_formula_metadata().map_err(cause)?
    {
        exec.check().map_err(cause)?;
        let value = match (sheet.value_of(&cell.value), cell.formula.is_some()) {
            (None, true) if cell.value == DataRef::Empty => Value::Uncalculated,
            (None, _) => continue,
            (Some(value), is_formula) => {
                if is_formula && matches!(value, Value::Number(0.0) | Value::Days(0.0)) {
                    zeros.push(sheet.cells.len());
                } else if is_formula {
                    calculated_columns.insert(cell.pos.1);
                }
                value
            }
        };
        sheet.push(cell.pos, value)?;
    }
    for position in zeros.into_iter().filter(|_| asks_for_calculation) {
        let cell = &mut sheet.cells[position];
        if !calculated_columns.contains(&cell.column.into()) {
            cell.value = Value::Uncalculated;
        }
    }
    Ok(sheet)
}

fn read_other(book: &mut Sheets<Bytes>, name: &str, most: usize) -> Result<Sheet, String> {
    let mut sheet = Sheet::default();
    let range = book.worksheet_range(name).map_err(cause)?;
    let (top, left) = range.start().unwrap_or_default();
    for (row, column, data) in range.used_cells().take(most) {
        if let Some(value) = sheet.value_of(&borrowed(data)) {
            sheet.push((top + row as u32, left + column as u32), value)?;
        }
    }
    Ok(sheet)
}

fn borrowed(data: &Data) -> DataRef<'_> {
    match data {
        Data::Int(value) => DataRef::Int(*value),
        Data::Float(value) => DataRef::Float(*value),
        Data::String(text) => DataRef::SharedString(text),
        Data::Bool(value) => DataRef::Bool(*value),
        Data::DateTime(time) => DataRef::DateTime(*time),
        Data::DateTimeIso(text) => DataRef::DateTimeIso(text.clone()),
        Data::DurationIso(text) => DataRef::DurationIso(text.clone()),
        Data::Error(error) => DataRef::Error(error.clone()),
        Data::Empty => DataRef::Empty,
    }
}
