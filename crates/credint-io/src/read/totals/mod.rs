//! Rows of totals, which would count everything twice.
//!
//! A short table is read whole, and its totals are left out. A long one streams, so a total in it can only stop the
//! run: its start is searched as a short table is, and the rest by a summary of each chunk.

mod ledger;
mod search;
mod sums;
mod suspects;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use credint::frame::{Chunk, Columns, Frame, Quantity, Scan, Schema, Wanted};
use credint::text::counted;
use credint::{Result, Warning, refuse};

use self::ledger::{Entry, MOST_COLUMNS, Rows};
use self::search::Found;
use self::sums::Scales;
pub(super) use self::suspects::Suspects;
use super::options::Totals;
use super::remarks::said;
use super::setting::TOTALS;

/// A table with more cells than this in its used columns is long. Any text of 256 KB has fewer.
const MOST_CELLS_HELD: usize = 1 << 17;
/// The start of a long table that is searched row by row.
const ROWS_SEARCHED: usize = 10_000;

/// A frame without its totals.
pub(super) struct WithoutTotals {
    frame: Box<dyn Frame>,
    suspects: Suspects,
    drops_doubtful: bool,
}

impl WithoutTotals {
    pub fn around(frame: Box<dyn Frame>, suspects: Suspects, given: Option<Totals>) -> Box<dyn Frame> {
        match given {
            Some(Totals::Keep) => frame,
            _ => Box::new(Self { frame, suspects, drops_doubtful: given == Some(Totals::Drop) }),
        }
    }
}

impl Frame for WithoutTotals {
    fn schema(&self) -> &Schema {
        self.frame.schema()
    }

    fn holds_text(&self, field: usize) -> bool {
        self.frame.holds_text(field)
    }

    fn scan(self: Box<Self>, wanted: &Wanted) -> Result<Scan> {
        let Self { frame, suspects, drops_doubtful } = *self;
        let schema = frame.schema().clone();
        let mut scan = frame.scan(wanted)?;
        let quantity = |column: usize| wanted.numbers[column].1;
        let added = (0..wanted.numbers.len()).filter(|&column| quantity(column) != Quantity::Average);
        let added: Vec<usize> = added.take(MOST_COLUMNS).collect();
        if added.is_empty() {
            return Ok(scan);
        }
        let (head, is_whole) = read_head(&mut scan, wanted.numbers.len() + wanted.labels.len())?;
        let rows: Vec<Rows<'_>> = head.iter().map(|columns| Rows { columns, added: &added }).collect();
        let most_rows = if is_whole { usize::MAX } else { ROWS_SEARCHED };
        let entries: Vec<Entry> = rows.iter().flat_map(Rows::entries).take(most_rows).collect();
        let scales = Scales::new(&entries, &Vec::from_iter(added.iter().map(|&column| quantity(column))));
        let found = search::find(entries.clone(), scales, &suspects.rows, drops_doubtful);
        if !is_whole {
            refuse_any(&found, &schema)?;
            return Ok(watch(scan, head, Watch { schema, added, scales, summaries: Mutex::default() }));
        }
        let totals = to_leave_out(found, &schema)?;
        let warnings =
            [left_out(&totals, &schema), kept_despite_label(&entries, &suspects, &totals, &schema)];
        let findings = move || Ok(warnings.iter().flatten().cloned().chain((scan.findings)()?).collect());
        let chunks = head.into_iter().map(move |mut columns| {
            columns.retain(|row| !totals.contains(&row));
            Ok(Box::new(columns) as Box<dyn Chunk>)
        });
        Ok(Scan { chunks: Box::new(chunks), expected_rows: scan.expected_rows, findings: Arc::new(findings) })
    }
}

/// Decodes the first chunks, and says whether they are all that there are.
fn read_head(scan: &mut Scan, width: usize) -> Result<(Vec<Columns>, bool)> {
    let mut head = Vec::new();
    let mut cells = 0;
    while cells <= MOST_CELLS_HELD {
        let Some(chunk) = scan.chunks.next() else { return Ok((head, true)) };
        let columns = chunk?.decode()?;
        cells += columns.rows() * width;
        head.push(columns);
    }
    Ok((head, false))
}

fn to_leave_out(Found { sure, doubtful }: Found, schema: &Schema) -> Result<BTreeSet<u64>> {
    if let Some(&row) = doubtful.first() {
        refuse!(
            Data,
            "{}: this row adds up its neighbours, so it may be a total; give {TOTALS} drop if it is, or {TOTALS} keep",
            schema.place(row)
        );
    }
    Ok(sure)
}

fn refuse_any(found: &Found, schema: &Schema) -> Result<()> {
    match found.sure.union(&found.doubtful).next() {
        Some(&row) => refuse!(
            Data,
            "{}: this row adds up its neighbours, and a total would count twice; the table is too long to leave it \
             out, so delete it, or give {TOTALS} keep if it is data",
            schema.place(row)
        ),
        None => Ok(()),
    }
}

fn left_out(totals: &BTreeSet<u64>, schema: &Schema) -> Option<Warning> {
    let place = schema.place(*totals.first()?);
    let what = match totals.len() {
        1 => format!("the row of totals at {place}"),
        count => format!("{} of totals, first at {place}", counted(count as f64, "row", "rows")),
    };
    Some(said(format!("left out {what}; if sums are data here, give {TOTALS} keep")))
}

/// A lone row that is called a total and is the largest may be the total of rows that were filtered out.
fn kept_despite_label(
    entries: &[Entry],
    suspects: &Suspects,
    totals: &BTreeSet<u64>,
    schema: &Schema,
) -> Option<Warning> {
    let kept = || entries.iter().filter(|entry| entry.row.is_some_and(|row| !totals.contains(&row)));
    let mut named =
        kept().filter(|entry| entry.row.is_some_and(|row| suspects.rows.binary_search(&row).is_ok()));
    let suspect = named.next().filter(|_| suspects.are_named && named.next().is_none())?;
    let others = || kept().filter(|entry| entry.row != suspect.row);
    let is_largest_in =
        |column: usize| others().all(|other| other.amounts[column].abs() < suspect.amounts[column].abs());
    let place = schema.place(suspect.row?);
    (others().next().is_some() && (0..MOST_COLUMNS).any(is_largest_in)).then(|| {
        said(format!("{place}: kept this row, which is labelled as a total but does not add up the others"))
    })
}

/// What the threads that decode a long table share.
struct Watch {
    schema: Schema,
    added: Vec<usize>,
    scales: Scales,
    /// By the number of the chunk.
    summaries: Mutex<BTreeMap<usize, Vec<Entry>>>,
}

/// The whole of a long table, whose `head` was taken from `scan`.
fn watch(scan: Scan, head: Vec<Columns>, watch: Watch) -> Scan {
    let watch = Arc::new(watch);
    let shared = watch.clone();
    let chunks = head.into_iter().map(|columns| Ok(Box::new(columns) as Box<dyn Chunk>)).chain(scan.chunks);
    let chunks = chunks.enumerate().map(move |(number, chunk)| {
        Ok(Box::new(Watched { chunk: chunk?, number, watch: shared.clone() }) as Box<dyn Chunk>)
    });
    let findings = move || {
        let summaries = watch.summaries.lock().unwrap_or_else(PoisonError::into_inner);
        let entries = summaries.values().flatten().copied().collect();
        refuse_any(&search::find(entries, watch.scales, &[], false), &watch.schema)?;
        (scan.findings)()
    };
    Scan { chunks: Box::new(chunks), expected_rows: scan.expected_rows, findings: Arc::new(findings) }
}

struct Watched {
    chunk: Box<dyn Chunk>,
    number: usize,
    watch: Arc<Watch>,
}

impl Chunk for Watched {
    fn count_rows(&self) -> usize {
        self.chunk.count_rows()
    }

    fn decode(self: Box<Self>) -> Result<Columns> {
        let columns = self.chunk.decode()?;
        let summary = Rows { columns: &columns, added: &self.watch.added }.summary();
        self.watch.summaries.lock().unwrap_or_else(PoisonError::into_inner).insert(self.number, summary);
        Ok(columns)
    }
}
