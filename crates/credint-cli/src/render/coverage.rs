//! A coverage study in each format.

use serde::Serialize;

use super::json::{self, Number};
use super::number::{Digits, percent};
use super::table::{Table, pairs, wrapped};
use super::{csv, plain};
use crate::args::Format;
use crate::question::Settings;
use crate::report::{CoverageReport, CoverageRow};

#[derive(Serialize)]
#[serde(untagged)]
enum TruthJson<'a> {
    Fixed(Number),
    Drawn(&'a str),
}

#[derive(Serialize)]
struct RowJson<'a> {
    truth: TruthJson<'a>,
    mass: f64,
    eti: f64,
    hpd: f64,
    confidence: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    mcse: Option<Errors>,
}

#[derive(Serialize)]
struct Errors {
    eti: f64,
    hpd: f64,
    confidence: f64,
}

pub fn coverage(report: &CoverageReport, settings: &Settings) -> Vec<u8> {
    match settings.format {
        Format::Text => text(report, Digits { fixed: settings.digits, ..Digits::default() }).into(),
        Format::Json => {
            let mut out = json::open();
            json::write_list("coverage", report.rows.iter().map(row_json), &mut out);
            json::close(&report.warnings, &mut out);
            out
        }
        Format::Csv => {
            let errors =
                if settings.simulation.is_forced { ",mcse_eti,mcse_hpd,mcse_confidence" } else { "" };
            let mut out = format!("truth,mass,eti,hpd,confidence{errors}\n").into_bytes();
            for row in &report.rows {
                csv::write_text(&row.truth, &mut out);
                let cells =
                    [row.mass.get()].into_iter().chain(row.shares).chain(row.errors.into_iter().flatten());
                cells.for_each(|cell| csv::write_cell(Some(cell), &mut out));
                out.push(b'\n');
            }
            out
        }
    }
}

fn row_json(row: &CoverageRow) -> RowJson<'_> {
    let [eti, hpd, confidence] = row.shares;
    RowJson {
        truth: row.fixed_truth.map_or(TruthJson::Drawn(&row.truth), |value| TruthJson::Fixed(Number(value))),
        mass: row.mass.get(),
        eti,
        hpd,
        confidence,
        mcse: row.errors.map(|[eti, hpd, confidence]| Errors { eti, hpd, confidence }),
    }
}

fn text(report: &CoverageReport, digits: Digits) -> String {
    let header = ["the truth", "mass", "equal-tailed", "HPD", report.confidence_name].map(String::from);
    let cells = |row: &CoverageRow| {
        let truth = match row.fixed_truth {
            Some(_) => format!("always {}", row.truth),
            None if row.is_prior => "drawn from the prior".into(),
            None => format!("drawn from {}", plain(&row.truth, false)),
        };
        let shares = (0..3).map(|i| digits.plus_or_minus(row.shares[i], row.errors.map(|errors| errors[i])));
        [truth, percent(row.mass)].into_iter().chain(shares).collect()
    };
    let lesson = "Each figure is the share of repeated experiments whose interval holds the truth. A credible interval is \
                  calibrated on average over its prior, not at each fixed truth: it covers more where the prior is \
                  dense, and less where it is thin. A confidence interval aims at its level for every truth.";
    let rows: Vec<Vec<String>> = report.rows.iter().map(cells).collect();
    format!("{}\n{}\n{}", pairs(&report.facts), Table::whole(&header, &rows, 2), wrapped(lesson))
}
