//! Text for people: a list for one posterior, and a table for several.

use credint_core::plumbing::Brief;
use credint_decide::Goal;

use super::fields::{self, Field};
use super::number::{self, Digits, counted, percent};
use super::table::{Table, pairs, wrapped};
use super::{Renderer, plain};
use crate::error::excerpt;
use crate::posterior::Method;
use crate::report::{Comparison, Report, Row};
use crate::syntax::Precision;

/// The longest formula that gets a column in a table.
const LONGEST_FORMULA: usize = 32;

pub struct Text<'a> {
    report: &'a Report<'a>,
    fields: Vec<Field<'a>>,
    /// None for a lone posterior.
    table: Option<Table>,
    body: String,
}

fn data(row: &Row) -> Option<String> {
    row.posterior.origin.as_ref()?.data.clone()
}

impl<'a> Text<'a> {
    pub fn new(report: &'a Report<'a>) -> Self {
        if let [only] = &report.rows[..] {
            let list: Vec<(String, String)> = fields::of(report, true)
                .into_iter()
                .map(|field| (field.label.clone(), field.text(only)))
                .collect();
            return Self { report, fields: Vec::new(), table: None, body: pairs(&list) };
        }
        let short_formula = |row: &Row| {
            fields::formula(row, Precision::Readable)
                .filter(|text| text.len() <= LONGEST_FORMULA && *text != row.posterior.name)
        };
        let mut fields = vec![
            Field {
                label: "name".into(),
                cell: Box::new(|row| Some(plain(&row.posterior.name, false).into())),
            },
            Field { label: "data".into(), cell: Box::new(data) },
            Field {
                label: "posterior".into(),
                cell: Box::new(move |row| Some(plain(&short_formula(row)?, false).into())),
            },
        ];
        fields.retain(|field| report.rows.iter().any(|row| (field.cell)(row).is_some()));
        let words = fields.len();
        fields.extend(fields::of(report, false));
        let header: Vec<String> = fields.iter().map(|field| field.label.clone()).collect();
        let rows: Vec<Vec<String>> =
            report.rows.iter().map(|row| fields.iter().map(|field| field.text(row)).collect()).collect();
        let table = Table::fitting(&header, &rows, words);
        Self { report, fields, body: table.start(&header, &rows), table: Some(table) }
    }

    fn lone(&self) -> Option<&Row> {
        self.report.rows.first().filter(|_| self.table.is_none())
    }

    fn heading(&self) -> String {
        let (about, mut facts) = (&self.report.about, self.report.about.facts.clone());
        facts.extend(about.priors.iter().map(|prior| ("Prior", prior.described.clone())));
        facts.extend(self.report.questions.transform.iter().map(|(text, _)| ("Transform", text.clone())));
        if let Some(row) = self.lone() {
            facts.extend(data(row).map(|data| ("Data", data)));
            facts.extend(
                fields::formula(row, Precision::Readable)
                    .map(|formula| (if about.is_prior { "Prior" } else { "Posterior" }, formula)),
            );
        }
        facts.push(("Method", self.methods()));
        pairs(&facts)
    }

    fn methods(&self) -> String {
        let simulation = self.report.questions.settings.simulation;
        let describe = |method| match method {
            Method::Simulation => format!(
                "simulation, {} with seed {}",
                counted(simulation.count as f64, "draw", "draws"),
                simulation.seed.0
            ),
            Method::Draws => "from the draws, to the digits that their Monte Carlo error supports".into(),
            method => method.name().into(),
        };
        let mut methods: Vec<Method> = self.report.rows.iter().map(|row| row.posterior.method).collect();
        methods.sort();
        methods.dedup();
        let each = |&method: &Method| {
            let names: Vec<String> = self
                .report
                .rows
                .iter()
                .filter(|row| row.posterior.method == method)
                .take(4)
                .map(|row| excerpt(&row.posterior.name))
                .collect();
            let more = if names.len() > 3 { ", …" } else { "" };
            if method == methods[0] {
                describe(method)
            } else {
                format!("for {}{more}: {}", names[..names.len().min(3)].join(", "), describe(method))
            }
        };
        let mut parts: Vec<String> = methods.iter().map(each).collect();
        let relations = &self.report.relations;
        let mut related = relations.events.iter().filter_map(|(_, p)| p.as_ref()).chain(
            relations
                .comparison
                .iter()
                .flat_map(|comparison| comparison.arms.iter().map(|(_, arm)| &arm.p_best)),
        );
        if methods.iter().all(|method| method.is_exact())
            && related.any(|p| p.error.is_some() || p.bound.is_some())
        {
            parts.push(format!("for ± and bounds: {}", describe(Method::Simulation)));
        }
        parts.join("; ")
    }

    /// What a lone posterior's first region means.
    fn meaning(&self, row: &Row) -> Option<String> {
        let (about, questions) = (&self.report.about, self.report.questions);
        let first = &row.summary.as_ref()?.intervals[0];
        let subject =
            about.subject.as_deref().filter(|_| row.posterior.name == "x").unwrap_or(&row.posterior.name);
        let subject = match &questions.transform {
            Some((text, _)) if subject == "x" => text.clone(),
            Some((text, _)) => format!("{text}, where x is {subject},"),
            None => subject.into(),
        };
        let is_count = !row.is_continuous && row.posterior.method.is_exact();
        let share =
            if is_count { format!("{:.3}%", Brief(100.0 * first.hpd.mass())) } else { percent(first.mass) };
        let range = |[lower, upper]: [String; 2]| {
            if lower == upper { format!("at {lower}") } else { format!("from {lower} to {upper}") }
        };
        let ranges = match fields::hpd_ends(row, 0, questions.settings.digits) {
            pieces if pieces.len() > 4 => format!("in one of the HPD's {} pieces", pieces.len()),
            pieces => pieces.into_iter().map(range).collect::<Vec<_>>().join(" or "),
        };
        let given = if about.is_prior {
            "Under this prior, the"
        } else if about.priors.is_empty() {
            "The"
        } else {
            "Given the prior and the data, the"
        };
        Some(format!("{given} probability is {share} that {subject} lies {ranges}."))
    }

    fn comparison(&self, comparison: &Comparison) -> String {
        let digits = Digits { fixed: self.report.questions.settings.digits, ..Digits::default() };
        let best = if comparison.goal == Goal::Highest { "highest" } else { "lowest" };
        let header = ["arm".into(), format!("P(it is the {best})"), "expected loss of choosing it".into()];
        let rows: Vec<Vec<String>> = (comparison.arms.iter())
            .map(|(name, arm)| {
                vec![
                    plain(name, false).into(),
                    number::probability(arm.p_best, digits.fixed),
                    digits.plus_or_minus(arm.expected_loss, arm.loss_error),
                ]
            })
            .collect();
        let leader = (0..rows.len())
            .rev()
            .max_by(|&a, &b| comparison.arms[a].1.p_best.value.total_cmp(&comparison.arms[b].1.p_best.value));
        let [name, p_best, loss] = &rows[leader.unwrap_or(0)][..] else { return String::new() };
        let (base, other) = (
            &comparison.baseline,
            comparison.arms.iter().map(|(name, _)| name).find(|name| **name != comparison.baseline),
        );
        let other = other.unwrap_or(base);
        let lift = if comparison.has_lift {
            format!(", and {other}/{base}-1 is that as a share of {base}")
        } else {
            String::new()
        };
        let words = format!(
            "{name} is the {best} with probability {p_best}. Choosing {name} is expected to cost {loss} against the best arm. \
             The row {other}-{base} is {other} minus {base}{lift}."
        );
        format!("{}\n{}", Table::whole(&header, &rows, 1), wrapped(&words))
    }
}

impl Renderer for Text<'_> {
    fn start(&self) -> Vec<u8> {
        format!("{}\n{}", self.heading(), self.body).into()
    }

    fn row(&self, row: &Row, out: &mut Vec<u8>) {
        let cells: Vec<String> = self.fields.iter().map(|field| field.text(row)).collect();
        self.table.iter().for_each(|table| out.extend_from_slice(table.row(&cells).as_bytes()));
    }

    fn end(&self, _: &[String]) -> Vec<u8> {
        let (report, fixed) = (self.report, self.report.questions.settings.digits);
        let events: Vec<(String, String)> = (report.relations.events.iter())
            .map(|(text, p)| {
                (
                    format!("P({})", plain(text, false)),
                    p.map_or("-".into(), |p| number::probability(p, fixed)),
                )
            })
            .collect();
        let mut parts = vec![pairs(&events)];
        parts.extend(report.relations.comparison.iter().map(|comparison| self.comparison(comparison)));
        let mut sentences = Vec::from_iter(self.lone().and_then(|row| self.meaning(row)));
        let mut regions =
            report.rows.iter().filter_map(|row| row.summary.as_ref()).flat_map(|summary| &summary.intervals);
        if regions.any(|each| !each.hpd.is_unique()) {
            let which = if self.lone().is_some() { "The HPD is" } else { "Some HPDs are" };
            sentences.push(format!("{which} not unique: values inside and outside are equally probable, so other regions are as short."));
        }
        sentences.extend(report.about.remarks.iter().cloned());
        parts.push(sentences.iter().map(|sentence| wrapped(sentence)).collect());
        parts
            .iter()
            .filter(|part| !part.is_empty())
            .flat_map(|part| format!("\n{part}").into_bytes())
            .collect()
    }

    fn abandoned(&self) -> &'static str {
        "(incomplete: an error stopped the run here)\n"
    }
}
