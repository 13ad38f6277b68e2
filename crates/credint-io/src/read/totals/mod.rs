//! Rows of totals, which would count everything twice.
//!
//! A short table is read whole, and its totals are left out. A long one streams, so a total in it can only stop the
//! run: its start is searched as a short table is, and the rest by a summary of each chunk.

mod chains;
mod grand;
mod labelled;
mod ledger;
mod search;
mod sums;
mod suspects;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use credint::frame::{Chunk, Columns, Frame, Quantity, Scan, Schema, Wanted};
use credint::text::counted;
use credint::{Result, Warning, refuse};

use self::ledger::{COLUMNS_ADDED, Entry, Found, Rows};
use self::sums::Scales;
pub(super) use self::suspects::Suspects;
use super::options::{Options, Totals};
use super::remarks::{said, saying};
use super::setting::TOTALS;

/// A table with more cells than this in its used columns is long. Any text of 256 KB has fewer.
const MOST_CELLS_HELD: usize = 1 << 17;
/// The start of a long table that is searched row by row.
const ROWS_SEARCHED: usize = 10_000;

/// A table that can show its first labels before it is read.
pub(super) trait Labelled: Frame + 'static {
    fn suspects(&self) -> Suspects;
}

pub(super) fn without_totals(table: impl Labelled, options: &Options) -> Box<dyn Frame> {
    if options.totals == Some(Totals::Keep) {
        return Box::new(table);
    }
    let (suspects, drops_doubtful) = (table.suspects(), options.totals == Some(Totals::Drop));
    Box::new(WithoutTotals { frame: Box::new(table), suspects, drops_doubtful })
}

struct WithoutTotals {
    frame: Box<dyn Frame>,
    suspects: Suspects,
    drops_doubtful: bool,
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
        let is_used = |column: usize| !wanted.tolerated.contains(&wanted.numbers[column].0);
        let added = (0..wanted.numbers.len())
            .filter(|&column| is_used(column) && quantity(column) != Quantity::Average);
        let added: Vec<usize> = added.take(COLUMNS_ADDED).collect();
        if added.is_empty() {
            let unchecked =
                suspects.named.first().filter(|_| suspects.named.len() == 1 && schema.fields.len() > 1);
            let warning =
                unchecked.map(|&row| kept(&schema, row, "a total, since no numbers are read to show that"));
            return Ok(saying(scan, Vec::from_iter(warning)));
        }
        let (head, is_whole) = read_head(&mut scan, wanted.numbers.len() + wanted.labels.len())?;
        let rows: Vec<Rows<'_>> = head.iter().map(|columns| Rows { columns, added: &added }).collect();
        let most_rows = if is_whole { usize::MAX } else { ROWS_SEARCHED };
        let entries: Vec<Entry> =
            rows.iter().flat_map(|rows| rows.entries(&suspects.named)).take(most_rows).collect();
        let scales = Scales::new(&entries, &Vec::from_iter(added.iter().map(|&column| quantity(column))));
        let found = search::find(entries.clone(), scales, &suspects, drops_doubtful);
        if !is_whole {
            refuse_any(&found, &schema)?;
            return Ok(watch(scan, head, Watch { schema, added, scales, summaries: Mutex::default() }));
        }
        let totals = to_leave_out(found, &schema)?;
        let is_complete = |&row: &u64| rows.iter().all(|rows| !rows.lacks_a_number(row));
        let unproved = largest_of_its_name(&entries, &suspects.named, &totals).filter(is_complete);
        let warnings = [
            left_out(&totals, &schema),
            unproved.map(|row| kept(&schema, row, "a total but does not add up the others")),
            suspects.summary.filter(is_complete).map(|row| kept(&schema, row, "a mean or the like")),
        ];
        let chunks = head.into_iter().map(move |mut columns| {
            columns.retain(|row| !totals.contains(&row));
            Ok(Box::new(columns) as Box<dyn Chunk>)
        });
        Ok(saying(Scan { chunks: Box::new(chunks), ..scan }, warnings.into_iter().flatten().collect()))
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

fn to_leave_out(Found { sure, doubtful, tangled }: Found, schema: &Schema) -> Result<BTreeSet<u64>> {
    if let Some(row) = tangled {
        refuse!(
            Data,
            "{}: the other rows add up to a multiple of this one, so it seems to be a total among subtotals, as ROLLUP \
             writes them; delete those rows, or give {TOTALS} keep if they are data",
            schema.place(row)
        );
    }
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
    match found.sure.union(&found.doubtful).chain(&found.tangled).next() {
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

fn kept(schema: &Schema, row: u64, what: &str) -> Warning {
    said(format!(
        "{}: kept this row, which is labelled as {what}; delete it if it is not data",
        schema.place(row)
    ))
}

/// The only row left that is `named` a total, if it is the largest in some column. Its rows may have been filtered.
fn largest_of_its_name(entries: &[Entry], named: &[u64], totals: &BTreeSet<u64>) -> Option<u64> {
    let kept = entries.iter().filter(|entry| entry.row.is_some_and(|row| !totals.contains(&row)));
    let (suspects, others): (Vec<&Entry>, Vec<&Entry>) = kept.partition(|entry| entry.is_among(named));
    let [suspect] = suspects[..] else { return None };
    let is_largest_in = |column: usize| {
        others.iter().all(|other| other.amounts[column].abs() < suspect.amounts[column].abs())
    };
    suspect.row.filter(|_| !others.is_empty() && (0..COLUMNS_ADDED).any(is_largest_in))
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
        refuse_any(&search::find(entries, watch.scales, &Suspects::default(), false), &watch.schema)?;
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
