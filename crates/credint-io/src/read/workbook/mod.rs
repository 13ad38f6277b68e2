//! A workbook's table: which sheet it is on (here), where on that (`layout`), and its typed cells (`sheet`, `table`).

mod book;
mod layout;
mod sheet;
mod table;
mod xml;

use std::io::Read;

use credint::frame::Frame;
use credint::names::{choices, is_same_name, suggestion};
use credint::text::excerpt;
use credint::{Error, ErrorKind, Exec, Result, refuse};

use self::book::Book;
use self::table::SheetTable;
use super::bytes::{Opened, unreadable};
use super::column::CELLS_SAMPLED;
use super::options::Options;
use super::setting::SHEET;

/// How likely a sheet is to be the one meant. The fields count in this order.
#[derive(PartialEq, Eq, PartialOrd, Ord, Clone, Copy)]
struct Fitness {
    /// How many of the names that may be asked for it has.
    matches: usize,
    has_rows: bool,
    has_numbers: bool,
}

impl Fitness {
    fn of(table: &SheetTable, hints: &[String]) -> Self {
        let fields = &table.schema().fields;
        Self {
            matches: hints.iter().filter(|hint| fields.iter().any(|name| is_same_name(name, hint))).count(),
            has_rows: table.count_rows() > 0,
            has_numbers: table.schema().main_fields().any(|field| !table.holds_text(field)),
        }
    }
}

/// The sheet that was named, or else the only one that fits the `hints`.
pub(super) fn open(opened: Opened, options: &Options, hints: &[String], exec: &Exec) -> Result<SheetTable> {
    let name = opened.name.clone();
    let mut bytes = Vec::new();
    opened.into_file()?.read_to_end(&mut bytes).map_err(|error| unreadable(&name, error))?;
    let mut book = Book::new(bytes).map_err(|error| unreadable(&name, error))?;
    let sheets = book.names();
    let mut read = |sheet: &str, first_cells| {
        let label =
            if sheets.len() == 1 { name.clone() } else { format!("{name} (sheet {})", excerpt(sheet)) };
        let cells = book.sheet(sheet, first_cells, exec);
        exec.check()?;
        SheetTable::new(cells.map_err(|error| unreadable(&label, error))?, label, options)
    };
    let all = || sheets.iter().map(|(sheet, _)| sheet.as_str());
    let visible: Vec<&str> =
        sheets.iter().filter(|(_, is_visible)| *is_visible).map(|(sheet, _)| sheet.as_str()).collect();
    let chosen = match (&options.sheet, &visible[..]) {
        (Some(wanted), _) => {
            let by_number = || all().nth(wanted.parse::<usize>().ok()?.checked_sub(1)?);
            match all().find(|sheet| is_same_name(sheet, wanted)).or_else(by_number) {
                Some(sheet) => sheet,
                None => refuse!(
                    UnknownName,
                    "{name} has no sheet `{}`; {}",
                    excerpt(wanted),
                    suggestion(wanted, all())
                ),
            }
        }
        (None, &[only]) => only,
        (None, _) => {
            only_fitting(&name, &visible, |sheet| Ok(Fitness::of(&read(sheet, Some(CELLS_SAMPLED))?, hints)))?
        }
    };
    read(chosen, None)
}

fn only_fitting<'a>(
    name: &str,
    sheets: &[&'a str],
    fitness: impl FnMut(&str) -> Result<Fitness>,
) -> Result<&'a str> {
    let fitnesses: Vec<Result<Fitness>> = sheets.iter().copied().map(fitness).collect();
    let Some(best) = fitnesses.iter().flatten().max() else {
        let first_failure = fitnesses.into_iter().find_map(Result::err);
        return Err(first_failure
            .unwrap_or_else(|| Error::new(ErrorKind::Data, format!("{name} has no visible sheet"))));
    };
    let is_best =
        |(_, fitness): &(_, &Result<Fitness>)| fitness.as_ref().is_ok_and(|fitness| fitness == best);
    let tied: Vec<&str> = sheets.iter().zip(&fitnesses).filter(is_best).map(|(&sheet, _)| sheet).collect();
    match tied[..] {
        [only] => Ok(only),
        _ => {
            refuse!(Request, "{name} has several sheets that could be meant; with {SHEET}, {}", choices(tied))
        }
    }
}
