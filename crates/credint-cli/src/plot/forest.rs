//! Many posteriors, a line each.

use super::curve::Window;
use super::densities::common_subject;
use super::figure::{Dash, Figure, GREY, INK, Marker, PURPLE, Panel, Style};
use crate::posterior::Role;
use crate::render::{counted, percent};
use crate::report::{Report, Row};

const MOST_ROWS: usize = 40;
const LONGEST_NAME: usize = 24;

fn short_name(row: &Row) -> String {
    let name = crate::render::plain(&row.posterior.name, false);
    if name.chars().count() > LONGEST_NAME {
        name.chars().take(LONGEST_NAME - 1).chain(['…']).collect()
    } else {
        name.into()
    }
}

pub fn of(report: &Report<'_>, is_whole: bool) -> Figure {
    // A comparison's differences and lifts are on other scales than its arms.
    let is_wanted = |row: &&Row| report.relations.comparison.is_none() || row.posterior.role == Role::Main;
    let rows: Vec<&Row> = report.rows.iter().filter(is_wanted).take(MOST_ROWS).collect();
    let ends = rows.iter().flat_map(|row| match row.summary.as_ref().map(|summary| &summary.intervals[0]) {
        Some(first) => vec![
            first.equal_tailed.lower(),
            first.equal_tailed.upper(),
            first.hpd.span().lower(),
            first.hpd.span().upper(),
        ],
        None => Vec::from_iter(row.mode()),
    });
    let (lower, upper) = ends
        .filter(|x| x.is_finite())
        .map(|x| (x, x))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or_default();
    let window = Window::between(lower, upper);
    let mut panel = Panel {
        x: (window.lower - 0.03 * window.width(), window.upper + 0.03 * window.width()),
        y: (0.5, rows.len() as f64 + 0.5),
        x_label: common_subject(report),
        rows: rows.iter().rev().map(|row| short_name(row)).collect(),
        ..Panel::default()
    };
    panel.add(Style::Line(Dash::Dotted, 1.0), GREY, "", vec![(0.0, panel.y.0 + 0.2), (0.0, panel.y.1)]);
    for (row, y) in rows.iter().rev().zip((1..).map(f64::from)) {
        let Some(first) = row.summary.as_ref().map(|summary| &summary.intervals[0]) else {
            panel.add(
                Style::Markers(Marker::Triangle),
                PURPLE,
                "mode",
                Vec::from_iter(row.mode().map(|mode| (mode, y))),
            );
            continue;
        };
        let (mass, equal_tailed) = (percent(first.mass), first.equal_tailed);
        let ends = vec![(equal_tailed.lower(), y - 0.25), (equal_tailed.upper(), y - 0.25)];
        panel.add(Style::Line(Dash::Solid, 1.0), GREY, &format!("{mass} equal-tailed"), ends);
        for piece in first.hpd.pieces() {
            panel.add(
                Style::Line(Dash::Solid, 3.0),
                PURPLE,
                &format!("{mass} HPD"),
                vec![(piece.interval.lower(), y), (piece.interval.upper(), y)],
            );
        }
        panel.add(Style::Markers(Marker::Diamond), INK, "median", vec![(first.median, y)]);
    }
    let all = counted(report.rows.iter().filter(is_wanted).count() as f64, "row", "rows");
    let is_partial = report.rows.iter().filter(is_wanted).nth(MOST_ROWS).is_some();
    let note = is_partial
        .then(|| format!("only the first {MOST_ROWS} of {}{all}", if is_whole { "" } else { "at least " }));
    Figure { title: "Posteriors".into(), note, panels: vec![panel] }
}
