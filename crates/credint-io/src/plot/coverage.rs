//! Coverage against the true value.

use credint::coverage::Report;
use credint::{Result, refuse};

use super::figure::{Dash, Figure, INK, Panel, SERIES, Style};
use crate::write::number::percent;

impl Figure {
    /// Coverage against the true value. Fails unless the study was asked for its curve.
    pub fn of_coverage(report: &Report) -> Result<Self> {
        if report.curve.is_empty() {
            refuse!(Request, "the study has no curve to plot");
        }
        Ok(figure(report))
    }
}

fn figure(report: &Report) -> Figure {
    let curve = &report.curve;
    let mass = report.rows[0].mass;
    let least =
        curve.iter().flat_map(|(_, shares)| *shares).fold(mass.get() - mass.outside(), f64::min).max(0.0);
    let mut panel = Panel {
        x: (curve[0].0, curve[curve.len() - 1].0),
        y: (least - 0.02 * (1.0 - least), 1.0 + 0.02 * (1.0 - least)),
        x_label: "true value".into(),
        y_label: "share of intervals that hold it".into(),
        ..Panel::default()
    };
    panel.add(
        Style::Line(Dash::Dotted, 1.0),
        INK,
        &percent(mass),
        vec![(panel.x.0, mass.get()), (panel.x.1, mass.get())],
    );
    for (i, label) in ["equal-tailed", "HPD", report.confidence_name].into_iter().enumerate() {
        let points = curve.iter().map(|(truth, shares)| (*truth, shares[i])).collect();
        panel.add(Style::Line(SERIES[i].1, 1.4), SERIES[i].0, label, points);
    }
    Figure { title: format!("Coverage: {}", report.facts[0].text), note: None, panels: vec![panel] }
}
