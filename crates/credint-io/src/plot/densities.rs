//! Pictures of one posterior, of a few, and of a comparison.

use credint::core::plumbing::Brief;
use credint::core::{Intervals, Region, SharedUnivariate, Summary};
use credint::text::excerpt;
use credint::{ComparedArm, Comparison, Report, Result, Row, refuse};

use super::curve::{Outline, Window};
use super::figure::{BLUE, Dash, Figure, GREY, INK, LILAC, Marker, PALE, PURPLE, Panel, RED, SERIES, Style};
use crate::write::number::percent;

/// The longest formula that goes in a title.
const LONGEST_FORMULA: usize = 48;
/// The prior and the likelihood widen the view by no more than this, or the posterior would shrink to a line.
const MOST_WIDENING: f64 = 5.0;
/// Posteriors share an axis unless it is this many times as wide as one of them.
const MOST_SHRINKING: f64 = 20.0;
/// The width of a density's line.
const CURVE: f64 = 2.0;
/// Intervals and estimates sit under the axis, this share of the height apart.
const LANE: f64 = 0.075;

/// A row with the distribution behind it.
struct Shown<'a> {
    row: &'a Row,
    summary: &'a Summary,
    distribution: SharedUnivariate,
}

impl<'a> Shown<'a> {
    fn new(report: &Report, row: &'a Row) -> Result<Self> {
        let Some(summary) = row.summary() else { refuse!(Request, "there is no density to plot") };
        Ok(Self { row, summary, distribution: report.distribution(row)?.into() })
    }

    fn intervals(&self) -> &Intervals {
        &self.summary.intervals[0]
    }

    fn window(&self) -> Window {
        Window::around(&self.distribution, self.intervals())
    }
}

/// An empty panel that has room for these outlines. A note says so if it cuts off a peak.
fn panel(window: Window, outlines: &[&Outline], x_label: &str, note: &mut Option<String>) -> Panel {
    let (peak, top) = outlines
        .iter()
        .map(|outline| outline.heights(window))
        .fold((0.0f64, 0.0f64), |a, b| (a.0.max(b.0), a.1.max(b.1)));
    if peak > top {
        *note = Some(if peak > 1e6 * top {
            "the peak rises off the top".into()
        } else {
            format!("the peak rises to {:.3}", Brief(peak))
        });
    }
    let half_bar = outlines.iter().filter_map(|outline| outline.half_bar).reduce(f64::max);
    let margin = half_bar.map_or(0.0, |half| 1.5 * half).max(0.01 * window.width());
    let y_label = match half_bar {
        Some(_) => "probability",
        None if window.is_logarithmic => "probability per decade",
        None => "density",
    };
    Panel {
        x: (window.lower - margin, window.upper + margin),
        y: (0.0, if top > 0.0 { top } else { 1.0 } * if peak > top { 1.0 } else { 1.05 }),
        x_label: excerpt(x_label),
        y_label: y_label.into(),
        is_logarithmic: window.is_logarithmic,
        is_whole: half_bar.is_some_and(|half| half >= 0.4),
        ..Panel::default()
    }
}

/// The log density at the region's edge: at an end inside the support, where it is the same for all.
fn threshold(shown: &Shown<'_>, region: &Region) -> Option<f64> {
    let support = shown.distribution.support();
    let ends = region.pieces().iter().flat_map(|piece| [piece.interval.lower(), piece.interval.upper()]);
    let heights = ends
        .filter(|&x| !support.is_continuous() || (support.lower < x && x < support.upper))
        .map(|x| shown.distribution.ln_density(x));
    heights.filter(|height| height.is_finite() && shown.row.method().is_exact()).reduce(f64::min)
}

/// One posterior with its region, its interval and its estimates. `others` are curves to draw behind it.
fn detailed(
    shown: &Shown<'_>,
    window: Window,
    others: &[(&str, &'static str, Dash, &SharedUnivariate)],
    x_label: &str,
    note: &mut Option<String>,
) -> Panel {
    let (outline, intervals) = (Outline::of(&shown.distribution, window), shown.intervals());
    let behind: Vec<Outline> =
        others.iter().map(|(.., distribution)| Outline::of(distribution, window)).collect();
    let own_top = outline.heights(window).1;
    let fitting = behind.iter().filter(|other| other.heights(window).0 < 2.0 * own_top);
    let mut panel = panel(window, &fitting.chain([&outline]).collect::<Vec<_>>(), x_label, note);
    let (top, mass) = (panel.y.1, percent(intervals.mass));
    panel.y.0 = -2.7 * LANE * top;
    if outline.half_bar.is_some() {
        panel.add(Style::Line(Dash::Solid, 1.0), PALE, "", outline.points.clone());
    }
    for piece in intervals.hpd.pieces() {
        let part =
            outline.part(window.position(piece.interval.lower()), window.position(piece.interval.upper()));
        panel.add(Style::Area, LILAC, &format!("{mass} HPD"), part);
    }
    panel.add(Style::Line(Dash::Solid, 0.6), GREY, "", vec![(panel.x.0, 0.0), (panel.x.1, 0.0)]);
    for ((label, colour, dash, _), other) in others.iter().zip(behind) {
        panel.add(Style::Line(*dash, CURVE), colour, label, other.points);
    }
    let width = if outline.half_bar.is_some() { 0.8 } else { CURVE };
    panel.add(
        Style::Line(Dash::Solid, width),
        PURPLE,
        if others.is_empty() { "" } else { "posterior" },
        outline.points,
    );
    if let Some(level) = threshold(shown, &intervals.hpd) {
        let mut line = window.trace(&[], |_| level);
        line.retain(|point| point.1 <= top);
        panel.add(Style::Line(Dash::Dotted, 1.0), INK, "HPD threshold", line);
    }
    let ends = [intervals.equal_tailed.lower(), intervals.equal_tailed.upper()]
        .map(|x| (window.position(x), -LANE * top));
    panel.add(Style::Line(Dash::Solid, 3.0), GREY, &format!("{mass} equal-tailed"), ends.into());
    let summary = shown.summary;
    let estimates = [
        ("mode", Marker::Triangle, summary.modes.highest, 0.0),
        ("median", Marker::Diamond, Some(summary.median), 1.0),
        ("mean", Marker::Circle, summary.mean, 2.0),
    ];
    for (label, marker, value, lane) in estimates {
        panel.add(
            Style::Markers(marker),
            INK,
            label,
            Vec::from_iter(value.map(|x| (window.position(x), -lane * LANE * top))),
        );
    }
    panel
}

/// What the x axis measures.
fn subject(report: &Report, row: &Row) -> String {
    match (&report.transform, report.subject(row)) {
        (Some(transform), None) => transform.to_string(),
        (Some(transform), Some(subject)) => format!("{transform}, where x is {subject}"),
        (None, subject) => subject.unwrap_or(row.name()).trim_start_matches("the ").into(),
    }
}

/// A lone posterior, with the prior and the likelihood if it comes from an update.
pub(super) fn one(report: &Report, row: &Row) -> Result<Figure> {
    let shown = Shown::new(report, row)?;
    let mut windows = Window::for_one(&shown.distribution, shown.intervals());
    let mut others = Vec::new();
    let mut note = None;
    if let Some(likelihood) = row.likelihood() {
        let prior = row.prior().and_then(|index| report.about.priors[index].distribution.as_ref());
        others.extend(prior.map(|prior| ("prior", BLUE, Dash::Dashed, prior)));
        others.push(("likelihood (scaled)", RED, Dash::Mixed, likelihood));
    }
    if let [window @ Window { is_logarithmic: false, .. }] = &mut windows[..] {
        let widest = MOST_WIDENING * window.width();
        for (.., other) in &others {
            let wider = other
                .intervals(shown.intervals().mass)
                .map(|intervals| window.joined(Window::around(other, &intervals)));
            *window = wider.ok().filter(|wider| wider.width() < widest).unwrap_or(*window);
        }
    }
    let mut panels: Vec<Panel> = windows
        .iter()
        .map(|&window| detailed(&shown, window, &others, &subject(report, row), &mut note))
        .collect();
    panels.iter_mut().skip(1).for_each(|panel| panel.y_label.clear());
    if panels.len() > 1 {
        note = Some("the axis is broken between the pieces".into());
    }
    let kind = if report.about.is_prior { "Prior" } else { "Posterior" };
    let title = row
        .formula()
        .map(|formula| format!("{formula:#}"))
        .filter(|text| text.len() <= LONGEST_FORMULA)
        .map_or(kind.into(), |text| format!("{kind}: {text}"));
    Ok(Figure { title, note, panels })
}

/// Several curves on one axis, each with its HPD under it. Each comes with its place in the palette.
fn overlaid(
    all: &[(usize, Shown<'_>)],
    also: Option<f64>,
    x_label: &str,
    note: &mut Option<String>,
) -> Panel {
    let window = all
        .iter()
        .map(|(_, shown)| shown.window())
        .reduce(Window::joined)
        .unwrap_or(Window::between(0.0, 1.0));
    let margin = 0.03 * window.width();
    let window =
        also.map_or(window, |x| Window::between(window.lower.min(x - margin), window.upper.max(x + margin)));
    let outlines: Vec<Outline> =
        all.iter().map(|(_, shown)| Outline::of(&shown.distribution, window)).collect();
    let mut panel = panel(window, &outlines.iter().collect::<Vec<_>>(), x_label, note);
    let lane = -LANE * panel.y.1 * (2.0 / all.len() as f64).min(1.0);
    panel.y.0 = lane * (all.len() as f64 + 0.7);
    for (i, ((series, shown), outline)) in all.iter().zip(outlines).enumerate() {
        let (colour, dash) = SERIES[*series];
        panel.add(Style::Line(dash, CURVE), colour, shown.row.name(), outline.points);
        for piece in shown.intervals().hpd.pieces() {
            let ends = [piece.interval.lower(), piece.interval.upper()].map(|x| (x, lane * (i + 1) as f64));
            panel.add(Style::Line(Dash::Solid, 3.0), colour, "", ends.into());
        }
    }
    panel
}

fn with_bars(report: &Report, title: &str) -> String {
    format!("{title}, with bars for the {} HPD", percent(report.masses[0]))
}

/// Posteriors of one kind share an axis, and others get a panel each.
pub(super) fn few(report: &Report) -> Result<Figure> {
    let all: Vec<Shown<'_>> = report.rows.iter().map(|row| Shown::new(report, row)).collect::<Result<_>>()?;
    let whole = all.iter().map(Shown::window).reduce(Window::joined).map_or(0.0, Window::width);
    let mut note = None;
    let is_alike = |shown: &Shown<'_>| {
        shown.row.is_arm()
            && shown.row.method().is_exact()
            && shown.row.is_continuous()
            && MOST_SHRINKING * shown.window().width() > whole
    };
    if all.iter().all(is_alike) {
        let panel = overlaid(
            &all.into_iter().enumerate().collect::<Vec<_>>(),
            None,
            &common_subject(report),
            &mut note,
        );
        return Ok(Figure { title: with_bars(report, "Posteriors"), note, panels: vec![panel] });
    }
    let panels = all
        .iter()
        .map(|shown| detailed(shown, shown.window(), &[], &subject(report, shown.row), &mut note))
        .collect();
    Ok(Figure { title: "Posteriors".into(), note, panels })
}

pub(super) fn common_subject(report: &Report) -> String {
    match &report.transform {
        Some(transform) => transform.to_string(),
        None => report.about.subject.as_deref().unwrap_or("value").trim_start_matches("the ").into(),
    }
}

/// The arms, and their differences from the baseline against zero.
pub(super) fn comparison(report: &Report, comparison: &Comparison) -> Result<Figure> {
    let shown = |name: fn(&ComparedArm) -> Option<&String>| -> Result<Vec<(usize, Shown<'_>)>> {
        let rows = comparison
            .arms
            .iter()
            .map(|arm| report.rows.iter().find(|row| name(arm).is_some_and(|name| name == row.name())));
        rows.enumerate()
            .filter_map(|(i, row)| Some(Shown::new(report, row?).map(|shown| (i, shown))))
            .collect()
    };
    let baseline = &comparison.arms[comparison.baseline.unwrap_or(0)].name;
    let mut note = None;
    let arms = overlaid(&shown(|arm| Some(&arm.name))?, None, &common_subject(report), &mut note);
    let x_label = format!("difference from {baseline}");
    let mut gaps = overlaid(&shown(|arm| arm.difference.as_ref())?, Some(0.0), &x_label, &mut note);
    gaps.layers.iter_mut().for_each(|layer| layer.label.clear());
    gaps.add(Style::Line(Dash::Dotted, 1.0), INK, "no difference", vec![(0.0, gaps.y.0), (0.0, gaps.y.1)]);
    Ok(Figure { title: with_bars(report, "Comparison"), note, panels: vec![arms, gaps] })
}
