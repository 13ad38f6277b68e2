//! CSV, with a row for each posterior, mass and piece.

use std::collections::HashMap;

use credint_core::draws::{Diagnostics, Probability};
use credint_decide::Arm;

use super::json::bound_name;
use super::number::write_full;
use super::{Renderer, plain};
use crate::posterior::Method;
use crate::report::{Report, Row, verdict_name};

const HEADER: &str = "name,mass,mean,sd,median,mode,eti_lower,eti_upper,hpd_lower,hpd_upper,hpd_piece";

/// One line's place in a row.
#[derive(Clone, Copy)]
struct At<'a> {
    row: &'a Row,
    mass: usize,
    piece: usize,
}

enum Cell<'a> {
    Number(Option<f64>),
    Text(&'a str),
}

type Read<'a> = Box<dyn Fn(At<'_>) -> Cell<'a> + Sync + 'a>;

pub struct Csv<'a> {
    report: &'a Report<'a>,
    /// The columns after the fixed ones.
    further: Vec<(String, Read<'a>)>,
}

/// Quotes where needed, and marks what a spreadsheet would take for a formula as text.
pub fn write_text(text: &str, out: &mut Vec<u8>) {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_') {
        return out.extend_from_slice(text.as_bytes());
    }
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    let text = format!("{}{}", if is_formula { "'" } else { "" }, plain(text, true));
    if text.contains([',', '"', '\n', ';']) {
        out.extend(format!("\"{}\"", text.replace('"', "\"\"")).bytes());
    } else {
        out.extend(text.bytes());
    }
}

#[inline]
pub fn write_cell(value: Option<f64>, out: &mut Vec<u8>) {
    out.push(b',');
    if let Some(value) = value {
        write_full(value, out);
    }
}

/// Repeated questions number their columns from the second on.
fn suffix(index: usize) -> String {
    if index == 0 { String::new() } else { format!("_{}", index + 1) }
}

impl<'a> Csv<'a> {
    pub fn new(report: &'a Report<'a>) -> Self {
        let mut csv = Self { report, further: Vec::new() };
        if report.rows.iter().any(|row| !row.is_continuous) {
            csv.number("hpd_mass", |at| Some(at.row.summary.as_ref()?.intervals[at.mass].hpd.mass()));
        }
        csv.add_questions();
        csv.add_comparison();
        if report.rows.iter().any(|row| !row.posterior.method.is_exact()) {
            csv.add_diagnostics();
        }
        csv
    }

    fn number(&mut self, name: impl Into<String>, read: impl Fn(At<'_>) -> Option<f64> + Sync + 'a) {
        self.further.push((name.into(), Box::new(move |at| Cell::Number(read(at)))));
    }

    fn text(&mut self, name: impl Into<String>, read: impl Fn(At<'_>) -> Option<&'a str> + Sync + 'a) {
        self.further.push((name.into(), Box::new(move |at| Cell::Text(read(at).unwrap_or_default()))));
    }

    fn probability(&mut self, name: &str, read: impl Fn(&Row) -> Option<Probability> + Clone + Sync + 'a) {
        let is_drawn =
            self.report.rows.iter().filter_map(&read).any(|p| p.error.is_some() || p.bound.is_some());
        let (error, bound) = (read.clone(), read.clone());
        self.number(name, move |at| Some(read(at.row)?.value));
        if is_drawn {
            self.number(format!("{name}_mcse"), move |at| error(at.row)?.error);
            self.text(format!("{name}_bound"), move |at| bound_name(bound(at.row)?));
        }
    }

    fn add_questions(&mut self) {
        let (report, questions) = (self.report, self.report.questions);
        for (i, event) in questions.events.iter().enumerate() {
            self.text(format!("event{}", suffix(i)), |_| Some(&event.text));
            self.probability(&format!("p{}", suffix(i)), move |row| row.probability(i));
        }
        for (i, (text, p)) in (questions.events.len()..).zip(&report.relations.events) {
            self.text(format!("event{}", suffix(i)), |_| Some(text));
            self.probability(&format!("p{}", suffix(i)), |_| *p);
        }
        for (i, (text, _)) in questions.losses.iter().enumerate() {
            self.text(format!("loss{}", suffix(i)), |_| Some(text));
            self.number(format!("estimate{}", suffix(i)), move |at| Some(at.row.decision(i)?.estimate));
            self.number(format!("expected_loss{}", suffix(i)), move |at| {
                Some(at.row.decision(i)?.expected_loss)
            });
        }
        if questions.rope.is_some() {
            self.probability("rope_p", |row| Some(row.rope?.0));
            self.text("rope_verdict", |at| Some(verdict_name(at.row.rope?.1)));
        }
        if report.rows.iter().any(|row| row.ln_bayes_factor().is_some()) {
            self.number("bayes_factor", |at| Some(at.row.ln_bayes_factor()?.exp()));
            self.number("log10_bayes_factor", |at| Some(at.row.ln_bayes_factor()? / std::f64::consts::LN_10));
        }
    }

    fn add_comparison(&mut self) {
        let Some(comparison) = &self.report.relations.comparison else { return };
        let arms: HashMap<&str, Arm> =
            comparison.arms.iter().map(|(name, arm)| (name.as_str(), *arm)).collect();
        let arm = move |row: &Row| arms.get(row.posterior.name.as_str()).copied();
        let p_best = arm.clone();
        self.probability("p_best", move |row| Some(p_best(row)?.p_best));
        let name = if self.report.questions.losses.is_empty() {
            "expected_loss"
        } else {
            "comparison_expected_loss"
        };
        self.number(name, move |at| Some(arm(at.row)?.expected_loss));
    }

    fn add_diagnostics(&mut self) {
        if self.report.rows.iter().any(|row| row.posterior.method == Method::Simulation) {
            self.text("method", |at| Some(at.row.posterior.method.name()));
        }
        let mut add = |name, read: fn(Diagnostics) -> Option<f64>| {
            self.number(name, move |at| read(at.row.sampling.as_ref()?.diagnostics))
        };
        add("rhat", |of| of.rhat);
        add("ess_bulk", |of| of.ess_bulk);
        add("ess_tail", |of| of.ess_tail);
        add("mcse_mean", |of| of.mcse_mean);
        add("mcse_median", |of| of.mcse_median);
        for (side, name) in ["lower", "upper"].into_iter().enumerate() {
            self.number(format!("mcse_eti_{name}"), move |at| {
                at.row.sampling.as_ref()?.errors[at.mass].equal_tailed[side]
            });
        }
        for (side, name) in ["lower", "upper"].into_iter().enumerate() {
            self.number(format!("mcse_hpd_{name}"), move |at| {
                at.row.sampling.as_ref()?.errors[at.mass].hpd.get(at.piece)?[side]
            });
        }
    }

    #[inline]
    fn line(&self, at: At<'_>, cells: [Option<f64>; 9], out: &mut Vec<u8>) {
        write_text(&at.row.posterior.name, out);
        cells.into_iter().for_each(|cell| write_cell(cell, out));
        out.push(b',');
        if at.row.summary.is_some() {
            out.extend_from_slice(itoa::Buffer::new().format(at.piece + 1).as_bytes());
        }
        for (_, read) in &self.further {
            match read(at) {
                Cell::Number(value) => write_cell(value, out),
                Cell::Text(text) => {
                    out.push(b',');
                    write_text(text, out);
                }
            }
        }
        out.push(b'\n');
    }
}

impl Renderer for Csv<'_> {
    fn start(&self) -> Vec<u8> {
        let names: Vec<&str> =
            [HEADER].into_iter().chain(self.further.iter().map(|(name, _)| name.as_str())).collect();
        let mut out = (names.join(",") + "\n").into_bytes();
        self.report.rows.iter().for_each(|row| self.row(row, &mut out));
        out
    }

    fn row(&self, row: &Row, out: &mut Vec<u8>) {
        let Some(summary) = &row.summary else {
            return self.line(
                At { row, mass: 0, piece: 0 },
                std::array::from_fn(|i| row.mode().filter(|_| i == 4)),
                out,
            );
        };
        for (mass, intervals) in summary.intervals.iter().enumerate() {
            for (piece, hpd) in intervals.hpd.pieces().iter().map(|piece| piece.interval).enumerate() {
                let eti = intervals.equal_tailed;
                let [a, b, c, d] = [eti.lower(), eti.upper(), hpd.lower(), hpd.upper()].map(Some);
                let cells = [
                    Some(intervals.mass.get()),
                    summary.mean,
                    summary.sd,
                    Some(summary.median),
                    summary.modes.highest,
                    a,
                    b,
                    c,
                    d,
                ];
                self.line(At { row, mass, piece }, cells, out);
            }
        }
    }

    fn end(&self, _: &[String]) -> Vec<u8> {
        Vec::new()
    }

    /// The quote is never closed, so a strict parser refuses the file and a lenient one shows this.
    fn abandoned(&self) -> &'static str {
        "\"incomplete: an error stopped the run here\n"
    }
}
