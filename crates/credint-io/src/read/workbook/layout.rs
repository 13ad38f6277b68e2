//! Finding the table in a sheet: its header, its columns and its rows.

use std::collections::BTreeMap;
use std::ops::Range;

use credint::frame::{RowUnit, Schema};
use credint::{Result, refuse};

use super::sheet::{COLUMNS_OF_A_SHEET, Cell, Sheet, find};
use crate::read::header::{self, Body, CELLS_SEEN, LINES_SEEN, Line, Role, Search};
use crate::read::options::Header;
use crate::read::remarks::{Remark, Remarks};
use crate::read::setting::HEADER;
use crate::read::shape::Shape;

/// Every row of a sheet is as wide as the sheet, so every one fits its table.
const ROW_WIDTH: usize = COLUMNS_OF_A_SHEET as usize;

pub(super) struct Layout {
    pub schema: Schema,
    /// The column of the sheet that each field is in.
    pub columns: Vec<u16>,
    /// Where each row is among the sheet's cells.
    pub rows: Vec<Range<usize>>,
}

/// The number that a sheet shows beside a row.
pub(super) fn number_of(row: &[Cell]) -> u64 {
    u64::from(row[0].row) + 1
}

/// A row from column `left` on.
fn line(sheet: &Sheet, row: &[Cell], left: u16) -> Line {
    let reach = row.last().map_or(0, |last| usize::from(last.column.saturating_sub(left)) + 1);
    let cell = |offset: usize| match find(row, left + offset as u16) {
        Some(cell) => header::Cell { shape: sheet.shape(cell.value), text: sheet.label(cell.value) },
        None => header::Cell { shape: Shape::Empty, text: String::new() },
    };
    Line {
        number: number_of(row),
        cells: (0..reach.min(CELLS_SEEN)).map(cell).collect(),
        width: ROW_WIDTH,
        reach,
        ..Line::default()
    }
}

impl Layout {
    pub fn new(sheet: &Sheet, name: String, given: Option<Header>, remarks: &Remarks) -> Result<Self> {
        let first_number = if let Some(Header::At(number)) = given { number.get() } else { 0 };
        let all: Vec<&[Cell]> = sheet.rows().skip_while(|row| number_of(row) < first_number).collect();
        if first_number > 0 && all.first().is_none_or(|row| number_of(row) > first_number) {
            refuse!(Request, "{HEADER} is {first_number}, but {name} has no names in that row");
        }
        let top = &all[..all.len().min(LINES_SEEN)];
        let left = top.iter().map(|row| row[0].column).min().unwrap_or(0);
        let mut lines: Vec<Line> = top.iter().map(|row| line(sheet, row, left)).collect();
        for position in 1..lines.len() {
            lines[position].follows_blank = lines[position].number > lines[position - 1].number + 1;
        }
        let body = Body::new(&lines, ROW_WIDTH);
        let search = Search { lines: &lines, body: &body, given };
        let Some(start) = search.start() else { refuse!(Data, "{name} is empty") };
        let names = (start.role != Role::Row).then(|| all[start.position]);
        let mut rows = all[start.position + usize::from(names.is_some())..].to_vec();

        let (mut schema, columns) = fields(sheet, name, names, &rows);
        schema.warnings = search.warnings(start, &schema);
        rows.retain(|row| row.iter().any(|cell| columns.binary_search(&cell.column).is_ok()));
        let text = |row: &[Cell]| sheet.label(row[0].value);
        let is_note_below = |row: &mut &[Cell]| {
            let shapes: Vec<Shape> = line(sheet, row, left).shapes().collect();
            body.values.take_for_note(&shapes, text(row).as_bytes(), columns.len())
        };
        while let Some(note) = rows.pop_if(is_note_below) {
            remarks.note(Remark::NoteBelow, number_of(note), text(note).as_bytes());
        }
        let rows =
            rows.into_iter().filter_map(|row| sheet.cells.subslice_range(row)).map(Into::into).collect();
        Ok(Self { schema, columns, rows })
    }
}

/// The columns that have a name or are mostly filled. One that is mostly empty and stands apart holds notes.
fn fields(sheet: &Sheet, name: String, names: Option<&[Cell]>, rows: &[&[Cell]]) -> (Schema, Vec<u16>) {
    let mut filled = BTreeMap::<u16, usize>::new();
    for cell in names.into_iter().chain(rows.iter().copied()).flatten() {
        *filled.entry(cell.column).or_default() += 1;
    }
    let fullest = filled.values().copied().max().unwrap_or(0);
    let is_full = |column: &u16| filled.get(column).is_some_and(|&count| 2 * count > fullest);
    let full = || filled.keys().copied().filter(is_full);
    let span = full().next().unwrap_or(0)..=full().next_back().unwrap_or(0);
    let Some(names) = names else {
        let columns: Vec<u16> = filled.keys().copied().filter(|column| span.contains(column)).collect();
        return (Schema::new(name, header::numbered(columns.len()), RowUnit::Row), columns);
    };
    let is_field = |column: &u16| is_full(column) || find(names, *column).is_some();
    let columns: Vec<u16> = filled.keys().copied().filter(is_field).collect();
    let name_of = |&column: &u16| {
        find(names, column).map_or(String::new(), |cell| header::name(&sheet.label(cell.value)))
    };
    let mut schema = Schema::new(name, columns.iter().map(name_of).collect(), RowUnit::Row);
    let first_gap = (*span.end()..).find(|column| !filled.contains_key(column)).unwrap_or(u16::MAX);
    let has_only_its_name = |column: u16| filled[&column] == 1 && !is_full(&column);
    let holds_notes = |&field: &usize| columns[field] > first_gap || has_only_its_name(columns[field]);
    schema.incidental.extend((0..columns.len()).filter(holds_notes));
    (schema, columns)
}
