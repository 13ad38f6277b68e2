//! A coverage study in each format.

use credint::coverage::{Report, Row, Truth};
use credint::text::plain;

use super::csv;
use super::json::writer::{Document, Fields, Value, object};
use super::number::{Digits, percent};
use super::options::{Format, Options};
use super::table::{Table, facts, wrapped};

/// The intervals, in the order of a row's shares.
const KEYS: [&str; 3] = ["eti", "hpd", "confidence"];
const LESSON: &str = "Each figure is the share of repeated experiments whose interval holds the truth. A credible \
    interval is calibrated on average over its prior, not at each fixed truth: it covers more where the prior is dense, \
    and less where it is thin. A confidence interval aims at its level for every truth.";

/// A coverage study. Only JSON includes the warnings.
pub fn coverage(report: &Report, options: &Options) -> String {
    let bytes = match options.format {
        Format::Text => return text(report, Digits::fixed_at(options.decimals())),
        Format::Csv => csv(report),
        Format::Json => {
            let mut document = Document::new();
            document.add_list("coverage", report.rows.iter().map(json));
            document.close(&report.warnings, options.spelling)
        }
    };
    String::from_utf8_lossy(&bytes).into()
}

fn json(row: &Row) -> impl Value {
    let add_each = |values: [f64; 3], fields: &mut Fields<'_>| {
        for (key, value) in KEYS.into_iter().zip(values) {
            fields.add(key, value);
        }
    };
    object(move |fields| {
        match &row.truth {
            Truth::Fixed(value) => fields.add("truth", *value),
            Truth::Drawn(distribution) => fields.add("truth", distribution.to_string()),
        }
        fields.add("mass", row.mass.get());
        add_each(row.shares, fields);
        fields.add_if_any("mcse", row.errors.map(|errors| object(move |fields| add_each(errors, fields))));
    })
}

fn csv(report: &Report) -> Vec<u8> {
    let mut header = format!("truth,mass,{}", KEYS.join(","));
    if report.rows.iter().any(|row| row.errors.is_some()) {
        header.extend(KEYS.map(|key| format!(",mcse_{key}")));
    }
    let mut out = (header + "\n").into_bytes();
    for row in &report.rows {
        csv::write_text(&row.truth.to_string(), &mut out);
        for value in [row.mass.get()].into_iter().chain(row.shares).chain(row.errors.into_iter().flatten()) {
            csv::write_number(Some(value), &mut out);
        }
        out.push(b'\n');
    }
    out
}

fn text(report: &Report, digits: Digits) -> String {
    let header = ["the truth", "mass", "equal-tailed", "HPD", report.confidence_name].map(String::from);
    let cells = |row: &Row| {
        let truth = match &row.truth {
            Truth::Fixed(value) => format!("always {value}"),
            Truth::Drawn(_) if row.is_prior => "drawn from the prior".into(),
            Truth::Drawn(distribution) => format!("drawn from {}", plain(&format!("{distribution:#}"))),
        };
        let shares =
            (0..KEYS.len()).map(|i| digits.plus_or_minus(row.shares[i], row.errors.map(|errors| errors[i])));
        [truth, percent(row.mass)].into_iter().chain(shares).collect()
    };
    let rows: Vec<Vec<String>> = report.rows.iter().map(cells).collect();
    format!("{}\n{}\n{}", facts(&report.facts), Table::whole(&header, &rows, 2), wrapped(LESSON))
}
