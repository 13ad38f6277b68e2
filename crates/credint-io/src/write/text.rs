//! Text for people: a list for one posterior, and a table for several.

use std::collections::BTreeSet;

use credint::core::plumbing::Brief;
use credint::report::{Appendix, Cell, Entry, Fact, Span};
use credint::text::{excerpt, plain};
use credint::{Method, Report, Row, Warning};

use super::fields::{ABSENT, Field, Fields, hpd_ends};
use super::number::{Digits, percent};
use super::options::Options;
use super::renderer::Renderer;
use super::table::{Table, facts, pairs, wrapped};

/// The longest formula that gets a column in a table.
const LONGEST_FORMULA: usize = 32;
/// The most rows that are named as having a rougher method than the rest.
const MOST_NAMED: usize = 3;
/// The most priors that the heading lists. Each part may have fitted its own.
const MOST_PRIORS: usize = 12;
/// The most pieces of a region that a sentence spells out.
const MOST_PIECES_TOLD: usize = 4;

pub(super) struct Text<'a> {
    report: &'a Report,
    options: &'a Options,
    fields: Vec<Field<'a>>,
    /// None for a lone posterior.
    table: Option<Table>,
    body: String,
}

fn short_formula(row: &Row) -> Option<String> {
    let text = format!("{:#}", row.formula()?);
    (text.len() <= LONGEST_FORMULA && text != row.name()).then(|| plain(&text).into())
}

impl<'a> Text<'a> {
    pub fn new(report: &'a Report, options: &'a Options) -> Self {
        let mut fields = Fields::new(report, options.decimals());
        if let [only] = &report.rows[..] {
            fields.add_answers();
            let list: Vec<_> =
                fields.all.iter().map(|field| (field.label.as_str(), field.text(only))).collect();
            return Self { report, options, fields: Vec::new(), table: None, body: pairs(&list) };
        }
        fields.add("name", |row| Some(plain(row.name()).into()));
        fields.add("data", |row| row.data().map(String::from));
        fields.add("posterior", short_formula);
        let words = fields.all.len();
        fields.add_answers();
        let fields = fields.all;
        let header: Vec<String> = fields.iter().map(|field| field.label.clone()).collect();
        let rows: Vec<Vec<String>> = report.rows.iter().map(|row| cells(&fields, row)).collect();
        let table = Table::fitting(&header, &rows, words);
        Self { report, options, fields, body: table.start(&header, &rows), table: Some(table) }
    }

    fn lone(&self) -> Option<&Row> {
        self.report.rows.first().filter(|_| self.table.is_none())
    }

    fn heading(&self) -> String {
        let about = &self.report.about;
        let mut all = about.facts.clone();
        all.extend(about.priors.iter().take(MOST_PRIORS).map(|prior| Fact::new("Prior", &prior.described)));
        if about.priors.len() > MOST_PRIORS {
            all.push(Fact::new(
                "Prior",
                format!("and {} more, which JSON gives", about.priors.len() - MOST_PRIORS),
            ));
        }
        all.extend(
            self.report.transform.iter().map(|transform| Fact::new("Transform", transform.to_string())),
        );
        if let Some(row) = self.lone() {
            let label = if about.is_prior { "Prior" } else { "Posterior" };
            all.extend(row.data().map(|data| Fact::new("Data", data)));
            all.extend(row.formula().map(|formula| Fact::new(label, format!("{formula:#}"))));
        }
        all.push(Fact::new("Method", self.methods()));
        facts(&all)
    }

    fn describe(&self, method: Method) -> String {
        match method {
            Method::Simulation => format!("simulation, {}", self.report.simulation),
            Method::Draws => "from the draws, to the digits that their Monte Carlo error supports".into(),
            Method::Exact | Method::Quadrature => method.name().into(),
        }
    }

    /// The most exact method, and then each other one with the rows that have it.
    fn methods(&self) -> String {
        let rows = self.report.rows.iter().filter(|row| !row.has_failed());
        let methods: BTreeSet<Method> = rows.clone().map(Row::method).collect();
        let mut parts = Vec::from_iter(methods.first().map(|&method| self.describe(method)));
        for &method in methods.iter().skip(1) {
            let mut names = rows.clone().filter(|row| row.method() == method).map(|row| excerpt(row.name()));
            let named = names.by_ref().take(MOST_NAMED).collect::<Vec<_>>().join(", ");
            let more = if names.next().is_some() { ", …" } else { "" };
            parts.push(format!("for {named}{more}: {}", self.describe(method)));
        }
        let entries = self.report.appendices.iter().flat_map(|appendix| &appendix.entries);
        let is_drawn = |cell: &Option<Cell<'_>>| matches!(cell, Some(Cell::Probability(p)) if p.error.is_some() || p.bound.is_some());
        if methods.iter().all(|method| method.is_exact())
            && entries.flat_map(|entry| &entry.cells).any(is_drawn)
        {
            parts.push(format!("for ± and bounds: {}", self.describe(Method::Simulation)));
        }
        parts.join("; ")
    }

    /// What a lone posterior's first region means.
    fn meaning(&self, row: &Row) -> Option<String> {
        let about = &self.report.about;
        let first = &row.summary()?.intervals[0];
        let subject = match (&self.report.transform, self.report.subject(row)) {
            (Some(transform), None) => transform.to_string(),
            (Some(transform), Some(subject)) => format!("{transform}, where x is {subject},"),
            (None, subject) => subject.unwrap_or(row.name()).into(),
        };
        let is_count = !row.is_continuous() && row.method().is_exact();
        let share =
            if is_count { format!("{:.3}%", Brief(100.0 * first.hpd.mass())) } else { percent(first.mass) };
        let range = |[lower, upper]: [String; 2]| {
            if lower == upper { format!("at {lower}") } else { format!("from {lower} to {upper}") }
        };
        let ranges = match hpd_ends(row, 0, self.options.decimals()) {
            pieces if pieces.len() > MOST_PIECES_TOLD => {
                format!("in one of the HPD's {} pieces", pieces.len())
            }
            pieces => pieces.into_iter().map(range).collect::<Vec<_>>().join(" or "),
        };
        let given = match (about.is_prior, about.priors.is_empty()) {
            (true, _) => "Under this prior, the",
            (false, true) => "The",
            (false, false) => "Given the prior and the data, the",
        };
        Some(format!("{given} probability is {share} that {subject} lies {ranges}."))
    }

    /// The sentences that follow everything else.
    fn remarks(&self) -> String {
        let mut sentences = Vec::from_iter(self.lone().and_then(|row| self.meaning(row)));
        let mut regions =
            self.report.rows.iter().filter_map(Row::summary).flat_map(|summary| &summary.intervals);
        if regions.any(|each| !each.hpd.is_unique()) {
            let which = if self.lone().is_some() { "The HPD is" } else { "Some HPDs are" };
            sentences.push(format!(
                "{which} not unique: values inside and outside are equally probable, so other regions are as short."
            ));
        }
        sentences
            .extend(self.report.about.remarks.iter().map(|remark| remark.spelled(self.options.spelling)));
        sentences.iter().map(|sentence| wrapped(sentence)).collect()
    }
}

fn cells(fields: &[Field<'_>], row: &Row) -> Vec<String> {
    fields.iter().map(|field| field.text(row)).collect()
}

fn appendix(appendix: &Appendix, digits: Digits) -> String {
    let line = |entry: &Entry| {
        let cells = entry.cells.iter().map(|cell| cell.map_or(ABSENT.into(), |cell| digits.of_cell(cell)));
        [plain(&entry.label).into()].into_iter().chain(cells).collect()
    };
    let lines: Vec<Vec<String>> = appendix.entries.iter().map(line).collect();
    let mut text = if appendix.header.is_empty() {
        pairs(&lines.iter().map(|line| (line[0].as_str(), line[1..].join("  "))).collect::<Vec<_>>())
    } else {
        Table::whole(&appendix.header, &lines, 1)
    };
    let words = |span: &Span| match span {
        Span::Words(words) => words.clone(),
        Span::Figure(cell) => digits.of_cell(*cell),
    };
    if !appendix.remarks.is_empty() {
        text.push('\n');
        text.extend(
            appendix.remarks.iter().map(|spans| wrapped(&spans.iter().map(words).collect::<String>())),
        );
    }
    text
}

impl Renderer for Text<'_> {
    fn start(&self) -> Vec<u8> {
        format!("{}\n{}", self.heading(), self.body).into()
    }

    fn row(&self, row: &Row, out: &mut Vec<u8>) {
        if let Some(table) = &self.table {
            out.extend_from_slice(table.row(&cells(&self.fields, row)).as_bytes());
        }
    }

    fn end(&self, _: &[Warning]) -> Vec<u8> {
        let digits = Digits::fixed_at(self.options.decimals());
        let parts = self.report.appendices.iter().map(|each| appendix(each, digits)).chain([self.remarks()]);
        parts.filter(|part| !part.is_empty()).flat_map(|part| format!("\n{part}").into_bytes()).collect()
    }

    fn abandoned(&self) -> &'static str {
        "(incomplete: an error stopped the run here)\n"
    }
}
