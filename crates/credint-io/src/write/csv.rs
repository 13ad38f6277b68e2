//! CSV, with a line for each posterior, mass and piece.

use std::collections::HashMap;

use credint::core::draws::{Diagnostics, IntervalErrors, Probability};
use credint::core::{Interval, Intervals};
use credint::report::{Cell, Column, Nesting};
use credint::text::plain_lines;
use credint::{Method, Report, Row, Warning};

use super::number::write_full;
use super::renderer::{Renderer, bound_name};

/// What one line is about.
#[derive(Clone, Copy)]
struct Line<'a> {
    row: &'a Row,
    /// Positions among the masses, and among that mass's pieces.
    mass: usize,
    piece: usize,
}

impl<'a> Line<'a> {
    #[inline]
    fn intervals(self) -> Option<&'a Intervals> {
        self.row.summary()?.intervals.get(self.mass)
    }

    #[inline]
    fn hpd(self) -> Option<Interval> {
        Some(self.intervals()?.hpd.pieces().get(self.piece)?.interval)
    }

    fn diagnostics(self) -> Option<Diagnostics> {
        Some(self.row.sampling()?.diagnostics)
    }

    fn errors(self) -> Option<&'a IntervalErrors> {
        self.row.sampling()?.errors.get(self.mass)
    }
}

type Number = (&'static str, fn(Line<'_>) -> Option<f64>);

/// The columns that every report has, between the name and the number of the piece.
const SUMMARY: [Number; 9] = [
    ("mass", |line| Some(line.intervals()?.mass.get())),
    ("mean", |line| line.row.summary()?.mean),
    ("sd", |line| line.row.summary()?.sd),
    ("median", |line| Some(line.row.summary()?.median)),
    ("mode", |line| line.row.mode()),
    ("eti_lower", |line| Some(line.intervals()?.equal_tailed.lower())),
    ("eti_upper", |line| Some(line.intervals()?.equal_tailed.upper())),
    ("hpd_lower", |line| Some(line.hpd()?.lower())),
    ("hpd_upper", |line| Some(line.hpd()?.upper())),
];

/// For counts and draws, whose regions hold more than was asked.
const HPD_MASS: Number = ("hpd_mass", |line| Some(line.intervals()?.hpd.mass()));

const DIAGNOSTICS: [Number; 9] = [
    ("rhat", |line| line.diagnostics()?.rhat),
    ("ess_bulk", |line| line.diagnostics()?.ess_bulk),
    ("ess_tail", |line| line.diagnostics()?.ess_tail),
    ("mcse_mean", |line| line.diagnostics()?.mcse_mean),
    ("mcse_median", |line| line.diagnostics()?.mcse_median),
    ("mcse_eti_lower", |line| line.errors()?.equal_tailed[0]),
    ("mcse_eti_upper", |line| line.errors()?.equal_tailed[1]),
    ("mcse_hpd_lower", |line| line.errors()?.hpd.get(line.piece)?[0]),
    ("mcse_hpd_upper", |line| line.errors()?.hpd.get(line.piece)?[1]),
];

type Read<'a> = Box<dyn Fn(Line<'_>) -> Option<Cell<'a>> + Sync + 'a>;

pub(super) struct Csv<'a> {
    report: &'a Report,
    /// The columns that only some reports have.
    further: Vec<(String, Read<'a>)>,
}

/// Quotes where needed, and marks what a spreadsheet would take for a formula as text.
pub(super) fn write_text(text: &str, out: &mut Vec<u8>) {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_') {
        return out.extend_from_slice(text.as_bytes());
    }
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    let text = format!("{}{}", if is_formula { "'" } else { "" }, plain_lines(text));
    if text.contains([',', '"', '\n', ';']) {
        out.extend(format!("\"{}\"", text.replace('"', "\"\"")).bytes());
    } else {
        out.extend(text.bytes());
    }
}

/// A comma, and then the number if there is one.
#[inline]
pub(super) fn write_number(value: Option<f64>, out: &mut Vec<u8>) {
    out.push(b',');
    if let Some(value) = value {
        write_full(value, out);
    }
}

fn probability(cell: Option<Cell<'_>>) -> Option<Probability> {
    if let Cell::Probability(p) = cell? { Some(p) } else { None }
}

impl<'a> Csv<'a> {
    pub fn new(report: &'a Report) -> Self {
        let mut csv = Self { report, further: Vec::new() };
        let some_row = |has: fn(&Row) -> bool| report.rows.iter().any(has);
        if some_row(|row| !row.is_continuous()) {
            csv.add_numbers(&[HPD_MASS]);
        }
        csv.add_sections();
        if some_row(|row| row.method() == Method::Simulation) {
            csv.add("method", |line| Some(Cell::Text(line.row.method().name())));
        }
        if some_row(|row| !row.method().is_exact()) {
            csv.add_numbers(&DIAGNOSTICS);
        }
        csv
    }

    fn add(&mut self, name: impl Into<String>, read: impl Fn(Line<'_>) -> Option<Cell<'a>> + Sync + 'a) {
        self.further.push((name.into(), Box::new(read)));
    }

    fn add_numbers(&mut self, numbers: &[Number]) {
        for &(name, read) in numbers {
            self.add(name, move |line| read(line).map(Cell::Value));
        }
    }

    /// A repeated question numbers its columns from the second on. A name that another question has taken, or that
    /// JSON nests under a key, starts with its section's key.
    fn add_sections(&mut self) {
        let mut repeats: HashMap<&str, usize> = HashMap::new();
        let mut owners: HashMap<&str, &str> = HashMap::new();
        for section in &self.report.sections {
            let repeat = *repeats.entry(section.key).and_modify(|count| *count += 1).or_insert(1);
            let suffix = if repeat == 1 { String::new() } else { format!("_{repeat}") };
            for column in &section.columns {
                let is_prefixed = section.nesting == Nesting::Keyed
                    || *owners.entry(column.key).or_insert(section.key) != section.key;
                let prefix = if is_prefixed { format!("{}_", section.key) } else { String::new() };
                self.add_column(format!("{prefix}{}{suffix}", column.key), column);
            }
        }
    }

    fn add_column(&mut self, name: String, column: &'a Column) {
        self.add(&name, |line| column.cell(line.row));
        let mut probabilities = self.report.rows.iter().filter_map(|row| probability(column.cell(row)));
        if probabilities.any(|p| p.error.is_some() || p.bound.is_some()) {
            self.add(format!("{name}_mcse"), |line| {
                probability(column.cell(line.row))?.error.map(Cell::Value)
            });
            self.add(format!("{name}_bound"), |line| {
                bound_name(probability(column.cell(line.row))?).map(Cell::Text)
            });
        }
    }

    #[inline]
    fn write_line(&self, line: Line<'_>, out: &mut Vec<u8>) {
        write_text(line.row.name(), out);
        for (_, read) in &SUMMARY {
            write_number(read(line), out);
        }
        out.push(b',');
        if line.row.summary().is_some() {
            out.extend_from_slice(itoa::Buffer::new().format(line.piece + 1).as_bytes());
        }
        for (_, read) in &self.further {
            match read(line) {
                Some(Cell::Text(text)) => {
                    out.push(b',');
                    write_text(text, out);
                }
                cell => write_number(cell.and_then(Cell::number), out),
            }
        }
        out.push(b'\n');
    }
}

impl Renderer for Csv<'_> {
    fn start(&self) -> Vec<u8> {
        let mut names = vec!["name"];
        names.extend(SUMMARY.map(|(name, _)| name));
        names.push("hpd_piece");
        names.extend(self.further.iter().map(|(name, _)| name.as_str()));
        let mut out = (names.join(",") + "\n").into_bytes();
        for row in &self.report.rows {
            self.row(row, &mut out);
        }
        out
    }

    fn row(&self, row: &Row, out: &mut Vec<u8>) {
        let Some(summary) = row.summary() else {
            return self.write_line(Line { row, mass: 0, piece: 0 }, out);
        };
        for (mass, intervals) in summary.intervals.iter().enumerate() {
            for piece in 0..intervals.hpd.pieces().len() {
                self.write_line(Line { row, mass, piece }, out);
            }
        }
    }

    fn end(&self, _: &[Warning]) -> Vec<u8> {
        Vec::new()
    }

    /// The quote is never closed, so a strict parser refuses the file and a lenient one shows this.
    fn abandoned(&self) -> &'static str {
        "\"incomplete: an error stopped the run here\n"
    }
}
