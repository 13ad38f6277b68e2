//! The answers about one posterior as labelled text, for a list or for a row of a table.

use credint_core::plumbing::Brief;
use credint_core::{Interval, Intervals};

use super::number::{self, Digits, percent};
use super::plain;
use crate::posterior::{Body, Method};
use crate::report::{Report, Row, verdict_name};
use crate::syntax::{Precision, formula_text};

const ABSENT: &str = "-";

type Cell<'a> = Box<dyn Fn(&Row) -> Option<String> + Sync + 'a>;

pub struct Field<'a> {
    pub label: String,
    pub cell: Cell<'a>,
}

impl Field<'_> {
    pub fn text(&self, row: &Row) -> String {
        (self.cell)(row).unwrap_or_else(|| ABSENT.into())
    }
}

#[derive(Default)]
struct Fields<'a>(Vec<Field<'a>>);

impl<'a> Fields<'a> {
    fn add(&mut self, label: impl AsRef<str>, cell: impl Fn(&Row) -> Option<String> + Sync + 'a) {
        self.0.push(Field { label: plain(label.as_ref(), false).into(), cell: Box::new(cell) });
    }
}

pub fn formula(row: &Row, precision: Precision) -> Option<String> {
    match &row.posterior.body {
        Body::Distribution(distribution)
            if row.posterior.method.is_exact() || row.posterior.link.then.is_none() =>
        {
            Some(formula_text(&distribution.formula()?, precision))
        }
        _ => None,
    }
}

/// The rounding of values on a posterior's own scale.
pub fn digits(row: &Row, fixed: Option<usize>) -> Digits {
    let pieces =
        row.summary.iter().flat_map(|summary| &summary.intervals).map(|each| each.equal_tailed.width());
    Digits {
        fixed,
        width: pieces.fold(f64::INFINITY, f64::min),
        error: row
            .sampling
            .as_ref()
            .and_then(|sampling| sampling.diagnostics.mcse_median.or(sampling.diagnostics.mcse_mean)),
        is_discrete: !row.is_continuous,
    }
}

/// An interval's ends, each to the digits that it supports.
fn ends(interval: Interval, digits: Digits, errors: Option<&[Option<f64>; 2]>) -> [String; 2] {
    // Both ends get the same decimals, unless one is far better known.
    let errors = errors.copied().unwrap_or_default().map(|error| error.filter(|error| error.is_normal()));
    let shared = errors[0].zip(errors[1]).filter(|(a, b)| a.max(*b) < 8.0 * a.min(*b)).map(|(a, b)| a.min(b));
    let digits = Digits { width: digits.width.min(interval.width()), ..digits };
    [(interval.lower(), errors[0]), (interval.upper(), errors[1])]
        .map(|(end, error)| digits.with_error(shared.or(error)).of(end))
}

/// The ends of each piece of the HPD at the mass numbered `index`.
pub fn hpd_ends(row: &Row, index: usize, fixed: Option<usize>) -> Vec<[String; 2]> {
    let pieces = row.summary.iter().flat_map(|summary| summary.intervals[index].hpd.pieces());
    let errors = |piece: usize| row.sampling.as_ref()?.errors[index].hpd.get(piece);
    pieces.enumerate().map(|(i, piece)| ends(piece.interval, digits(row, fixed), errors(i))).collect()
}

fn bracketed([lower, upper]: &[String; 2]) -> String {
    ["[", lower, ", ", upper, "]"].concat()
}

fn intervals(row: &Row, index: usize) -> Option<&Intervals> {
    Some(&row.summary.as_ref()?.intervals[index])
}

/// The fields that some row of the report has. A list for one posterior has room for more than a table.
pub fn of<'a>(report: &'a Report<'a>, is_list: bool) -> Vec<Field<'a>> {
    let mut fields = Fields::default();
    add_estimates(&mut fields, report, is_list);
    add_intervals(&mut fields, report, is_list);
    add_questions(&mut fields, report, is_list);
    add_diagnostics(&mut fields, is_list);
    fields.0.retain(|field| report.rows.iter().any(|row| (field.cell)(row).is_some()));
    fields.0
}

fn add_estimates<'a>(fields: &mut Fields<'a>, report: &'a Report<'a>, is_list: bool) {
    let fixed = report.questions.settings.digits;
    let by_mean = move |row: &Row| {
        digits(row, fixed)
            .with_error(row.sampling.as_ref().and_then(|sampling| sampling.diagnostics.mcse_mean))
    };
    let absent = if is_list { "does not exist" } else { ABSENT };
    fields.add("mean", move |row| {
        Some(row.summary.as_ref()?.mean.map_or(absent.into(), |mean| by_mean(row).of(mean)))
    });
    fields.add("sd", move |row| {
        Some(row.summary.as_ref()?.sd.map_or(absent.into(), |sd| by_mean(row).unplaced().of(sd)))
    });
    fields.add("median", move |row| Some(digits(row, fixed).of(row.summary.as_ref()?.median)));
    let by_mode = move |row: &Row| {
        // A density's peak is known far less well than its median.
        let digits = digits(row, fixed);
        digits.with_error(digits.error.map(|error| 4.0 * error))
    };
    fields.add("mode", move |row| {
        Some(
            row.mode().map_or(if is_list { "none is highest" } else { ABSENT }.into(), |mode| {
                by_mode(row).of(mode)
            }),
        )
    });
    fields.add("local modes", move |row| {
        let modes = Some(&row.summary.as_ref()?.modes.all).filter(|modes| is_list && modes.len() > 1)?;
        Some(modes.iter().map(|&mode| by_mode(row).of(mode)).collect::<Vec<_>>().join(", "))
    });
}

fn add_intervals<'a>(fields: &mut Fields<'a>, report: &'a Report<'a>, is_list: bool) {
    let fixed = report.questions.settings.digits;
    for (i, &mass) in report.questions.settings.masses.iter().enumerate() {
        fields.add(format!("{} equal-tailed", percent(mass)), move |row| {
            let errors = row.sampling.as_ref().map(|sampling| &sampling.errors[i].equal_tailed);
            Some(bracketed(&ends(intervals(row, i)?.equal_tailed, digits(row, fixed), errors)))
        });
        fields.add(format!("{} HPD", percent(mass)), move |row| {
            intervals(row, i)
                .map(|_| hpd_ends(row, i, fixed).iter().map(bracketed).collect::<Vec<_>>().join(" ∪ "))
        });
        fields.add(if is_list { "  which holds" } else { "HPD holds" }, move |row| {
            let hpd = &intervals(row, i)?.hpd;
            let is_telling = (is_list && hpd.pieces().len() > 1)
                || (!row.is_continuous && row.posterior.method.is_exact());
            let masses: Vec<f64> = if is_list {
                hpd.pieces().iter().map(|piece| piece.mass).collect()
            } else {
                vec![hpd.mass()]
            };
            is_telling.then(|| {
                masses
                    .iter()
                    .map(|mass| format!("{:.4}%", Brief(100.0 * mass)))
                    .collect::<Vec<_>>()
                    .join(" + ")
            })
        });
        fields.add("  its ends' MCSE", move |row| {
            let errors = row.sampling.as_ref().filter(|_| is_list)?.errors[i].hpd.iter().flatten();
            errors
                .map(|error| Some(format!("{:.2}", Brief((*error)?))))
                .collect::<Option<Vec<_>>>()
                .filter(|all| !all.is_empty())
                .map(|all| all.join(", "))
        });
    }
}

fn add_questions<'a>(fields: &mut Fields<'a>, report: &'a Report<'a>, is_list: bool) {
    let (questions, fixed) = (report.questions, report.questions.settings.digits);
    let unplaced = Digits { fixed, ..Digits::default() };
    for (i, event) in questions.events.iter().enumerate() {
        fields.add(format!("P({})", event.label), move |row| {
            Some(number::probability(row.probability(i)?, fixed))
        });
    }
    for (i, (text, _)) in questions.losses.iter().enumerate() {
        fields.add(format!("best under {text}"), move |row| {
            Some(digits(row, fixed).of(row.decision(i)?.estimate))
        });
        fields.add(if is_list { "  expected loss" } else { "expected loss" }, move |row| {
            let loss = row.decision(i)?.expected_loss;
            let draws = row.sampling.as_ref().and_then(|sampling| sampling.diagnostics.ess_bulk);
            Some(unplaced.with_error(draws.map(|draws| loss.abs() / draws.sqrt())).of(loss))
        });
    }
    if let Some(range) = questions.rope {
        let label = format!("P(in ROPE [{}, {}])", Brief(range.lower()), Brief(range.upper()));
        fields.add(label, move |row| Some(number::probability(row.rope?.0, fixed)));
        fields.add("HPD vs ROPE", |row| Some(verdict_name(row.rope?.1).into()));
    }
    fields.add(if is_list { "Bayes factor BF10" } else { "BF10" }, move |row| {
        Some(number::from_ln(row.ln_bayes_factor()?, unplaced))
    });
}

fn add_diagnostics(fields: &mut Fields<'_>, is_list: bool) {
    let of_chains = |row: &Row| {
        row.sampling
            .as_ref()
            .filter(|_| row.posterior.method == Method::Draws)
            .map(|sampling| sampling.diagnostics)
    };
    fields.add(if is_list { "MCSE of the mean" } else { "MCSE" }, |row| {
        Some(format!("{:.2}", Brief(row.sampling.as_ref()?.diagnostics.mcse_mean?)))
    });
    fields.add("R-hat", move |row| Some(format!("{:.3}", of_chains(row)?.rhat?)));
    fields.add("bulk ESS", move |row| Some(format!("{:.0}", of_chains(row)?.ess_bulk?)));
    fields.add("tail ESS", move |row| Some(format!("{:.0}", of_chains(row)?.ess_tail?)));
}
