//! Many posteriors, a line each.

use std::collections::HashSet;

use credint::core::Intervals;
use credint::text::{counted, plain};
use credint::{Report, Row};

use super::curve::Window;
use super::densities::common_subject;
use super::figure::{Dash, Figure, GREY, INK, Marker, PURPLE, Panel, Style};
use crate::write::number::percent;

/// More would not fit a page with their names legible.
const MOST_ROWS: usize = 40;
/// A longer one would crowd out the intervals.
const LONGEST_NAME: usize = 24;
/// The room beside the intervals, as a share of their range.
const MARGIN: f64 = 0.03;
/// How far below a row's HPD its equal-tailed interval lies, in rows.
const DROP: f64 = 0.25;

/// A long name loses its middle, since its end may be the part that tells it from the next.
fn short_name(row: &Row) -> String {
    let name: Vec<char> = plain(row.name()).chars().collect();
    if name.len() <= LONGEST_NAME {
        return name.into_iter().collect();
    }
    let kept = (LONGEST_NAME - 1) / 2;
    name[..LONGEST_NAME - 1 - kept].iter().chain(&['…']).chain(&name[name.len() - kept..]).collect()
}

fn first_intervals(row: &Row) -> Option<&Intervals> {
    row.summary()?.intervals.first()
}

/// The values that a row's line reaches.
fn reach(row: &Row) -> Vec<f64> {
    match first_intervals(row) {
        Some(first) => [first.equal_tailed, first.hpd.span()]
            .iter()
            .flat_map(|each| [each.lower(), each.upper()])
            .collect(),
        None => Vec::from_iter(row.mode()),
    }
}

fn add_line(panel: &mut Panel, row: &Row, y: f64) {
    let Some(Intervals { mass, median, equal_tailed, hpd, .. }) = first_intervals(row) else {
        let mode = Vec::from_iter(row.mode().map(|mode| (mode, y)));
        return panel.add(Style::Markers(Marker::Triangle), PURPLE, "mode", mode);
    };
    let mass = percent(*mass);
    let ends = vec![(equal_tailed.lower(), y - DROP), (equal_tailed.upper(), y - DROP)];
    panel.add(Style::Line(Dash::Solid, 1.0), GREY, &format!("{mass} equal-tailed"), ends);
    for piece in hpd.pieces() {
        let ends = vec![(piece.interval.lower(), y), (piece.interval.upper(), y)];
        panel.add(Style::Line(Dash::Solid, 3.0), PURPLE, &format!("{mass} HPD"), ends);
    }
    panel.add(Style::Markers(Marker::Diamond), INK, "median", vec![(*median, y)]);
}

pub(super) fn of(report: &Report, is_whole: bool) -> Figure {
    // A comparison's differences and lifts are on other scales than its arms.
    let wanted: Vec<&Row> =
        report.rows.iter().filter(|row| report.comparisons().is_empty() || row.is_arm()).collect();
    let mut panels = vec![panel(&wanted, common_subject(report))];
    if report.comparisons().len() > 1 {
        let arms = report.comparisons().iter().flat_map(|comparison| &comparison.arms);
        let names: HashSet<&str> = arms.filter_map(|arm| arm.difference.as_deref()).collect();
        let differences: Vec<&Row> = report.rows.iter().filter(|row| names.contains(row.name())).collect();
        panels.push(panel(&differences, "difference".into()));
    }
    let note = (wanted.len() > MOST_ROWS).then(|| {
        let all = counted(wanted.len() as f64, "row", "rows");
        format!("only the first {MOST_ROWS} of {}{all}", if is_whole { "" } else { "at least " })
    });
    Figure { title: "Posteriors".into(), note, panels }
}

fn panel(wanted: &[&Row], x_label: String) -> Panel {
    let rows = &wanted[..wanted.len().min(MOST_ROWS)];
    let ends = || rows.iter().flat_map(|row| reach(row)).filter(|x| x.is_finite());
    let window =
        Window::between(ends().reduce(f64::min).unwrap_or(0.0), ends().reduce(f64::max).unwrap_or(0.0));
    let mut panel = Panel {
        x: (window.lower - MARGIN * window.width(), window.upper + MARGIN * window.width()),
        y: (0.5, rows.len() as f64 + 0.5),
        x_label,
        rows: rows.iter().rev().map(|row| short_name(row)).collect(),
        ..Panel::default()
    };
    panel.add(Style::Line(Dash::Dotted, 1.0), GREY, "", vec![(0.0, panel.y.0 + 0.2), (0.0, panel.y.1)]);
    for (row, y) in rows.iter().rev().zip(1..) {
        add_line(&mut panel, row, f64::from(y));
    }
    panel
}
