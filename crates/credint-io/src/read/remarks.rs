//! What a reader finds among the rows, and tells the user once they have all been read.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use credint::frame::{Findings, Scan, Schema};
use credint::text::{counted, excerpt};
use credint::{Message, Warning};

use super::setting::{DECIMAL, NA};

pub(super) fn said(text: String) -> Warning {
    Warning::Reading(Message::new(text))
}

/// The words that follow the first of `count` things.
pub(super) fn and_others(count: usize) -> String {
    if count > 1 { format!(" and {}", counted((count - 1) as f64, "other", "others")) } else { String::new() }
}

/// A scan whose findings start with these warnings.
pub(super) fn saying(scan: Scan, warnings: Vec<Warning>) -> Scan {
    let findings = move || Ok([warnings.clone(), (scan.findings)()?].concat());
    Scan { chunks: scan.chunks, expected_rows: scan.expected_rows, findings: Arc::new(findings) }
}

/// A kind of finding. Some are about one field.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Remark {
    TakenForComment,
    TakenForRow,
    NoteBelow,
    LinesInACell,
    RepeatedName(usize),
    Thousands(usize),
    OtherMarkNearby(usize),
    PlaceholderMissing(usize),
    PlaceholderKept(usize),
    #[cfg(feature = "xlsx")]
    MergedNumber(usize),
    #[cfg(feature = "xlsx")]
    Days(usize),
}

/// The first place where each kind was found, and how often it was. Any thread may add to it.
#[derive(Clone, Default)]
pub(super) struct Remarks(Arc<Mutex<BTreeMap<Remark, Found>>>);

struct Found {
    row: u64,
    text: String,
    count: usize,
}

impl Remarks {
    #[cold]
    pub fn note(&self, remark: Remark, row: u64, text: &[u8]) {
        let mut all = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = all.entry(remark).or_insert(Found { row: u64::MAX, text: String::new(), count: 0 });
        found.count += 1;
        if row < found.row {
            found.row = row;
            found.text = excerpt(String::from_utf8_lossy(text).trim());
        }
    }

    pub fn findings(&self, schema: &Schema) -> Findings {
        let (all, schema) = (self.0.clone(), schema.clone());
        Arc::new(move || {
            let all = all.lock().unwrap_or_else(PoisonError::into_inner);
            Ok(all.iter().map(|(&remark, found)| said(found.describe(remark, &schema))).collect())
        })
    }
}

impl Found {
    fn describe(&self, remark: Remark, schema: &Schema) -> String {
        let Self { row, text, count } = self;
        let line = schema.place(*row);
        let cell = |field| schema.place_of_cells(*row, [field]);
        let more = and_others(*count);
        match remark {
            Remark::TakenForComment => {
                format!(
                    "{line}: took `{text}`{more} for a comment; if it is a row, put its first cell in quotes"
                )
            }
            Remark::TakenForRow => {
                format!(
                    "{line}: took `{text}`{more} for a row, since it fits the table; if it is a comment, start it with ##"
                )
            }
            Remark::NoteBelow => format!("{line}: took `{text}`{more} for a note below the table"),
            Remark::LinesInACell => {
                format!(
                    "{line}: a quoted cell runs over lines that look like rows; if the quote is a stray one, remove it"
                )
            }
            Remark::RepeatedName(field) => {
                format!(
                    "{}: took `{text}` for a label; if the line repeats the header, delete it",
                    cell(field)
                )
            }
            Remark::OtherMarkNearby(field) => format!(
                "{}: took the marks for decimal ones, though another column has the other kind; {DECIMAL} settles it",
                cell(field)
            ),
            Remark::Thousands(field) => {
                format!(
                    "{}: took the commas for thousands; if they are decimal marks, give {DECIMAL} comma",
                    cell(field)
                )
            }
            Remark::PlaceholderMissing(field) => {
                format!(
                    "{}: took `{text}` for a missing cell; if it is a label, give {NA} label",
                    cell(field)
                )
            }
            Remark::PlaceholderKept(field) => {
                format!(
                    "{}: took `{text}` for a code like the others; if it is missing, give {NA} missing",
                    cell(field)
                )
            }
            #[cfg(feature = "xlsx")]
            Remark::MergedNumber(field) => {
                format!("{}: the number in a merged cell is read in each of its rows", cell(field))
            }
            #[cfg(feature = "xlsx")]
            Remark::Days(field) => {
                format!("{}: times such as {text} are read in days, as a sheet stores them", cell(field))
            }
        }
    }
}
