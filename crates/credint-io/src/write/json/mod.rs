//! JSON, with one posterior a line so that a long run can stream.

pub(super) mod writer;

use credint::core::draws::IntervalErrors;
use credint::core::{Interval, Intervals};
use credint::report::{Appendix, Cell, Entry, Nesting, Sampling, Section};
use credint::{Report, Row, Spelling, Warning};
use writer::{Document, Fields, List, Value, object};

use super::renderer::{Renderer, bound_name};

pub(super) struct Json<'a> {
    report: &'a Report,
    spelling: Spelling,
    /// Those that a row shows.
    sections: Vec<&'a Section>,
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report, spelling: Spelling) -> Self {
        let sections = report.sections.iter().filter(|section| section.nesting != Nesting::Omitted).collect();
        Self { report, spelling, sections }
    }

    fn posterior(&self, row: &Row) -> impl Value {
        object(move |fields| {
            fields.add("name", row.name());
            fields.add_if_any("distribution", row.formula().map(|formula| formula.to_string()));
            fields.add_if_any(
                "prior",
                row.prior().map(|index| self.report.about.priors[index].written.as_str()),
            );
            fields.add("method", row.method().name());
            add_summary(row, fields);
            for alike in self.sections.chunk_by(|a, b| a.key == b.key) {
                add_sections(alike, row, fields);
            }
            fields.add_if_any("diagnostics", row.sampling().map(diagnostics));
        })
    }
}

fn add_summary(row: &Row, fields: &mut Fields<'_>) {
    let summary = row.summary();
    // A row without an answer has a null summary, and a lone mode has none.
    if summary.is_some() || row.mode().is_none() {
        fields.add("mean", summary.and_then(|summary| summary.mean));
        fields.add("sd", summary.and_then(|summary| summary.sd));
        fields.add("median", summary.map(|summary| summary.median));
    }
    fields.add("mode", row.mode());
    let Some(summary) = summary else { return };
    if summary.modes.all.len() > 1 {
        fields.add("modes", List(summary.modes.all.iter().copied()));
    }
    let errors = |index: usize| row.sampling().map(|sampling| &sampling.errors[index]);
    fields.add(
        "intervals",
        List(summary.intervals.iter().enumerate().map(|(i, each)| intervals(each, errors(i)))),
    );
}

fn intervals(intervals: &Intervals, errors: Option<&IntervalErrors>) -> impl Value {
    let ends = |interval: Interval| [interval.lower(), interval.upper()];
    object(move |fields| {
        let pieces = intervals.hpd.pieces();
        fields.add("mass", intervals.mass.get());
        fields.add("eti", ends(intervals.equal_tailed));
        fields.add("hpd", List(pieces.iter().map(|piece| ends(piece.interval))));
        fields.add("hpd_mass", intervals.hpd.mass());
        if pieces.len() > 1 {
            fields.add("hpd_piece_masses", List(pieces.iter().map(|piece| piece.mass)));
        }
        if !intervals.hpd.is_unique() {
            fields.add("hpd_unique", false);
        }
        if let Some(errors) = errors {
            fields.add("mcse_eti", errors.equal_tailed);
            fields.add_if_any("mcse_hpd", (!errors.hpd.is_empty()).then(|| List(errors.hpd.iter().copied())));
        }
    })
}

fn diagnostics(&Sampling { diagnostics: of, mcse_mode, .. }: &Sampling) -> impl Value {
    object(move |fields| {
        fields.add("rhat", of.rhat);
        fields.add("ess_bulk", of.ess_bulk);
        fields.add("ess_tail", of.ess_tail);
        fields.add("mcse_mean", of.mcse_mean);
        fields.add("mcse_median", of.mcse_median);
        fields.add("mcse_mode", mcse_mode);
    })
}

/// The sections share one key. Only an item of a list is written where the row lacks its answer.
fn add_sections(alike: &[&Section], row: &Row, fields: &mut Fields<'_>) {
    let add_cells = |section: &Section, fields: &mut Fields<'_>| {
        for column in &section.columns {
            add_cell(column.key, column.cell(row), fields);
        }
    };
    let first = alike[0];
    match first.nesting {
        Nesting::Listed => {
            fields.add(
                first.key,
                List(alike.iter().map(|section| object(|fields| add_cells(section, fields)))),
            );
        }
        _ if first.columns.iter().all(|column| column.cell(row).is_none()) => {}
        Nesting::Keyed => fields.add(first.key, object(|fields| add_cells(first, fields))),
        Nesting::Inline | Nesting::Omitted => add_cells(first, fields),
    }
}

fn add_cell(key: &str, cell: Option<Cell<'_>>, fields: &mut Fields<'_>) {
    match cell {
        Some(Cell::Text(text)) => fields.add(key, text),
        _ => fields.add(key, cell.and_then(Cell::number)),
    }
    match cell {
        Some(Cell::Probability(p)) => {
            fields.add_if_any("mcse", p.error);
            fields.add_if_any("bound", bound_name(p));
        }
        Some(Cell::Estimate { error: Some(error), .. }) => fields.add(&format!("mcse_{key}"), error),
        _ => {}
    }
}

fn entry(appendix: &Appendix, entry: &Entry) -> impl Value {
    object(move |fields| {
        fields.add(appendix.subject_key, entry.subject.as_str());
        if !entry.part.is_whole() {
            let labels = |fields: &mut Fields<'_>| {
                for (column, label) in entry.part.labels() {
                    fields.add_escaped(column, label);
                }
            };
            fields.add("within", object(labels));
        }
        for (key, &cell) in appendix.keys.iter().zip(&entry.cells) {
            add_cell(key, cell, fields);
        }
    })
}

impl Renderer for Json<'_> {
    fn start(&self) -> Vec<u8> {
        let mut document = Document::new();
        for &(key, value) in &self.report.about.figures {
            document.add(key, value);
        }
        document.open_list("posteriors", self.report.rows.iter().map(|row| self.posterior(row)));
        document.0
    }

    fn row(&self, row: &Row, out: &mut Vec<u8>) {
        Document::further_item(self.posterior(row), out);
    }

    fn end(&self, warnings: &[Warning]) -> Vec<u8> {
        let mut document = Document::after_items();
        for appendix in &self.report.appendices {
            document.add_list(appendix.key, appendix.entries.iter().map(|each| entry(appendix, each)));
        }
        document.close(warnings, self.spelling)
    }

    /// The brackets stay open, so no parser takes it.
    fn abandoned(&self) -> &'static str {
        "\n"
    }
}
