//! A figure as the plotting library's scene.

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
pub fn literal(text: &str) -> String {
    crate::render::plain(text, false).replace('$', "\\$")
}

/// A panel's two axes.
pub struct Frame {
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
            layout.with_y_tick_step(1.0).with_y_tick_format(self.y.labels(false))
        } else {
            layout.with_y_categories(panel.rows.iter().map(|name| literal(name)).collect())
        }
    }

    pub fn plot(&self, layer: &Layer) -> Plot {
        let points = self.place(&layer.points);
        match layer.style {
            Style::Line(dash, width) => Plot::Line(
                LinePlot::new()
                    .with_data(points)
                    .with_color(layer.colour)
                    .with_stroke_width(width)
                    .with_line_style(line_style(dash)),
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

fn line_style(dash: Dash) -> LineStyle {
    match dash {
        Dash::Solid => LineStyle::Solid,
        Dash::Dashed => LineStyle::Dashed,
        Dash::Dotted => LineStyle::Dotted,
        Dash::DashDot => LineStyle::DashDot,
    }
}

fn shape(marker: Marker) -> MarkerShape {
    match marker {
        Marker::Circle => MarkerShape::Circle,
        Marker::Diamond => MarkerShape::Diamond,
        Marker::Triangle => MarkerShape::Triangle,
    }
}

fn legend_entry(layer: &Layer) -> LegendEntry {
    let (shape, dasharray) = match layer.style {
        Style::Line(dash, _) => (LegendShape::Line, line_style(dash).dasharray()),
        Style::Area => (LegendShape::Rect, None),
        Style::Markers(marker) => (LegendShape::Marker(shape(marker)), None),
    };
    LegendEntry { label: literal(&layer.label), color: layer.colour.into(), shape, dasharray }
}

/// The panels side by side, with one legend on their right.
pub fn scene(figure: &Figure) -> Scene {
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
        plots.push(panel.layers.iter().map(|layer| frame.plot(layer)).collect());
    }
    let title = figure.note.iter().fold(figure.title.clone(), |title, note| format!("{title} ({note})"));
    kuva::render::figure::Figure::new(1, figure.panels.len())
        .with_title(literal(&title))
        .with_title_size(16)
        .with_cell_size(width, height)
        .with_plots(plots)
        .with_layouts(layouts)
        .with_shared_legend()
        .with_shared_legend_entries(figure.legend().into_iter().map(legend_entry).collect())
        .render()
}
