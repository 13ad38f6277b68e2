//! A figure as the plotting library's scene.

use std::sync::Arc;

use kuva::TickFormat;
use kuva::plot::legend::{LegendEntry, LegendShape};
use kuva::plot::line::LineStyle;
use kuva::plot::scatter::MarkerShape;
use kuva::plot::{BandPlot, LinePlot, ScatterPlot};
use kuva::render::layout::Layout;
use kuva::render::plots::Plot;
use kuva::render::render::Scene;

use super::axis::Axis;
use super::figure::{Dash, Figure, Layer, Marker, Panel, Points, Style};

/// The library reads text between dollar signs as mathematics.
pub(super) fn literal(text: &str) -> String {
    credint::text::plain(text).replace('$', "\\$")
}

/// A panel's two axes.
pub(super) struct Frame {
    x: Axis,
    y: Axis,
}

impl Frame {
    pub fn new(panel: &Panel, x_ticks: f64, y_ticks: f64) -> Self {
        let least_step = if panel.is_whole || panel.is_logarithmic { 1.0 } else { 0.0 };
        let y = if panel.rows.is_empty() { Axis::new(panel.y, y_ticks, 0.0) } else { Axis::plain(panel.y) };
        Self { x: Axis::new(panel.x, x_ticks, least_step), y }
    }

    /// A curve that leaves by the top is cut there.
    pub fn place(&self, points: &[(f64, f64)]) -> Points {
        let (bottom, top) = self.y.ends;
        points.iter().map(|&(x, y)| (self.x.place(x), self.y.place(y).clamp(bottom, top))).collect()
    }

    pub fn layout(&self, panel: &Panel) -> Layout {
        let layout = Layout::new(self.x.ends, self.y.ends)
            .with_x_axis_min(self.x.ends.0)
            .with_x_axis_max(self.x.ends.1)
            .with_y_axis_min(self.y.ends.0)
            .with_y_axis_max(self.y.ends.1)
            .with_x_tick_step(1.0)
            .with_x_tick_format(self.x.labels(panel.is_logarithmic))
            .with_show_grid(false);
        if panel.rows.is_empty() {
            // What lies below zero is no height.
            let (labels, zero) = (self.y.labels(false), self.y.place(0.0));
            let label = move |position: f64| {
                if position < zero - 0.5 { String::new() } else { labels.format(position) }
            };
            layout.with_y_tick_step(1.0).with_y_tick_format(TickFormat::Custom(Arc::new(label)))
        } else {
            layout.with_y_categories(panel.rows.iter().map(|name| literal(name)).collect())
        }
    }

    /// A dashed line as many short solid ones, in a panel of this size.
    ///
    /// The library's PNG starts a dash afresh at every point of a curve, which makes it solid.
    fn dashes(&self, layer: &Layer, (width, height): (f64, f64)) -> Vec<Plot> {
        let Style::Line(dash @ (Dash::Dashed | Dash::Dotted | Dash::Mixed), stroke) = layer.style else {
            return vec![self.plot(layer)];
        };
        let size = |axis: Axis| axis.ends.1 - axis.ends.0;
        let points = self.place(&layer.points);
        let (mut runs, mut left) = (vec![Vec::from_iter(points.first().copied())], pattern(dash)[0]);
        for pair in points.windows(2) {
            let (across, up) = (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1);
            let length = (width * across / size(self.x)).hypot(height * up / size(self.y));
            while left < length && length.is_finite() {
                let cut = (pair[0].0 + across * left / length, pair[0].1 + up * left / length);
                left += pattern(dash)[runs.len() % pattern(dash).len()];
                runs.last_mut().into_iter().for_each(|run| run.push(cut));
                runs.push(vec![cut]);
            }
            left -= length;
            runs.last_mut().into_iter().for_each(|run| run.push(pair[1]));
        }
        let solid = |run| {
            Plot::Line(LinePlot::new().with_data(run).with_color(layer.colour).with_stroke_width(stroke))
        };
        runs.into_iter().step_by(2).map(solid).collect()
    }

    pub fn plot(&self, layer: &Layer) -> Plot {
        let points = self.place(&layer.points);
        match layer.style {
            Style::Line(dash, width) => Plot::Line(
                LinePlot::new()
                    .with_data(points)
                    .with_color(layer.colour)
                    .with_stroke_width(width)
                    .with_line_style(line_style(dash, 1.0)),
            ),
            Style::Area => {
                let (x, y): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
                let floor = vec![self.y.place(0.0); x.len()];
                Plot::Band(BandPlot::new(x, floor, y).with_color(layer.colour).with_opacity(1.0))
            }
            Style::Markers(marker) => Plot::Scatter(
                ScatterPlot::new()
                    .with_data(points)
                    .with_color(layer.colour)
                    .with_marker(shape(marker))
                    .with_size(4.0),
            ),
        }
    }
}

/// The lengths of dashes and gaps.
fn pattern(dash: Dash) -> &'static [f64] {
    match dash {
        Dash::Solid => &[],
        Dash::Dashed => &[5.0, 4.0],
        Dash::Dotted => &[1.0, 3.5],
        Dash::Mixed => &[8.0, 3.5, 1.0, 3.5],
    }
}

fn line_style(dash: Dash, scale: f64) -> LineStyle {
    let lengths: Vec<String> = pattern(dash).iter().map(|length| (scale * length).to_string()).collect();
    if dash == Dash::Solid { LineStyle::Solid } else { LineStyle::Custom(lengths.join(" ")) }
}

fn shape(marker: Marker) -> MarkerShape {
    match marker {
        Marker::Circle => MarkerShape::Circle,
        Marker::Diamond => MarkerShape::Diamond,
        Marker::Triangle => MarkerShape::Triangle,
    }
}

fn legend_entry(layer: &Layer, scale: f64) -> LegendEntry {
    let (shape, dasharray) = match layer.style {
        Style::Line(dash, _) => (LegendShape::Line, line_style(dash, scale).dasharray()),
        Style::Area => (LegendShape::Rect, None),
        Style::Markers(marker) => (LegendShape::Marker(shape(marker)), None),
    };
    LegendEntry { label: literal(&layer.label), color: layer.colour.into(), shape, dasharray }
}

/// The panels side by side, with one legend on their right. `pixels` is the scale, if it is for a PNG.
pub(super) fn scene(figure: &Figure, pixels: Option<f64>) -> Scene {
    let (width, x_ticks) = match figure.panels.len() {
        1 => (640.0, 7.0),
        2 => (440.0, 5.0),
        _ => (340.0, 3.5),
    };
    let rows = figure.panels.iter().map(|panel| panel.rows.len()).max().unwrap_or(0);
    let height = if rows == 0 { 400.0 } else { (110.0 + 22.0 * rows as f64).max(220.0) };
    let (mut plots, mut layouts) = (Vec::new(), Vec::new());
    for panel in &figure.panels {
        let frame = Frame::new(panel, x_ticks, 5.0);
        let layout = frame.layout(panel).with_x_label(literal(&panel.x_label)).with_legend_box(false);
        layouts.push(if panel.y_label.is_empty() {
            layout
        } else {
            layout.with_y_label(literal(&panel.y_label))
        });
        let drawn = |layer| {
            if pixels.is_some() {
                frame.dashes(layer, (width - 90.0, height - 70.0))
            } else {
                vec![frame.plot(layer)]
            }
        };
        plots.push(panel.layers.iter().flat_map(drawn).collect());
    }
    let title = figure.note.iter().fold(figure.title.clone(), |title, note| format!("{title} ({note})"));
    kuva::render::figure::Figure::new(1, figure.panels.len())
        .with_title(literal(&title))
        .with_title_size(16)
        .with_cell_size(width, height)
        .with_plots(plots)
        .with_layouts(layouts)
        .with_shared_legend()
        .with_shared_legend_entries(
            figure.legend().into_iter().map(|layer| legend_entry(layer, pixels.unwrap_or(1.0))).collect(),
        )
        .render()
}
