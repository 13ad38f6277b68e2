//! What a picture shows, apart from how it is drawn.

pub(super) type Points = Vec<(f64, f64)>;

pub(super) const BLUE: &str = "#2166c4";
pub(super) const RED: &str = "#d62f28";
pub(super) const PURPLE: &str = "#7b3294";
pub(super) const LILAC: &str = "#c2a5cf";
pub(super) const GREY: &str = "#808080";
pub(super) const PALE: &str = "#c8c8c8";
pub(super) const INK: &str = "#303030";

/// Colours that the colour-blind can tell apart, each with a dash for those who see none.
pub(super) const SERIES: [(&str, Dash); 6] = [
    ("#0072b2", Dash::Solid),
    ("#d55e00", Dash::Dashed),
    ("#009e73", Dash::Mixed),
    ("#cc79a7", Dash::Dotted),
    ("#e69f00", Dash::Solid),
    ("#56b4e9", Dash::Dashed),
];

/// A picture, apart from how it is drawn.
pub struct Figure {
    pub(super) title: String,
    /// Says what the picture leaves out.
    pub(super) note: Option<String>,
    pub(super) panels: Vec<Panel>,
}

impl std::fmt::Debug for Figure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Figure").field("title", &self.title).finish_non_exhaustive()
    }
}

#[derive(Default)]
pub(super) struct Panel {
    pub x: (f64, f64),
    pub y: (f64, f64),
    pub x_label: String,
    pub y_label: String,
    /// The x values are logs to base 10.
    pub is_logarithmic: bool,
    /// Ticks fall on whole numbers.
    pub is_whole: bool,
    /// Names in place of the y axis, for y = 1 and up.
    pub rows: Vec<String>,
    /// From the back to the front.
    pub layers: Vec<Layer>,
}

pub(super) struct Layer {
    pub style: Style,
    pub colour: &'static str,
    pub points: Points,
    /// Layers with one label share an entry in the legend, and those with none have no entry.
    pub label: String,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// With its width.
    Line(Dash, f64),
    /// Filled down to zero.
    Area,
    Markers(Marker),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dash {
    Solid,
    Dashed,
    Dotted,
    Mixed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Marker {
    Circle,
    Diamond,
    Triangle,
}

impl Panel {
    pub fn add(&mut self, style: Style, colour: &'static str, label: &str, mut points: Points) {
        points.retain(|(x, y)| !x.is_nan() && !y.is_nan());
        let (left, right) = self.x;
        let is_outside =
            points.iter().all(|point| point.0 < left) || points.iter().all(|point| point.0 > right);
        if !is_outside {
            for (x, _) in &mut points {
                *x = x.clamp(left, right);
            }
            self.layers.push(Layer { style, colour, points, label: credint::text::excerpt(label) });
        }
    }
}

impl Figure {
    /// The first layer with each label.
    pub(super) fn legend(&self) -> Vec<&Layer> {
        let mut entries: Vec<&Layer> = Vec::new();
        for layer in self.panels.iter().flat_map(|panel| &panel.layers) {
            if !layer.label.is_empty() && entries.iter().all(|entry| entry.label != layer.label) {
                entries.push(layer);
            }
        }
        entries
    }
}
