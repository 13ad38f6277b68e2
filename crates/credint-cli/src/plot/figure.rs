//! What a picture shows, apart from how it is drawn.

pub type Points = Vec<(f64, f64)>;

pub const BLUE: &str = "#2166c4";
pub const RED: &str = "#d62f28";
pub const PURPLE: &str = "#7b3294";
pub const LILAC: &str = "#c2a5cf";
pub const GREY: &str = "#808080";
pub const PALE: &str = "#c8c8c8";
pub const INK: &str = "#303030";

/// Colours that the colour-blind can tell apart, each with a dash for those who see none.
pub const SERIES: [(&str, Dash); 6] = [
    ("#0072b2", Dash::Solid),
    ("#d55e00", Dash::Dashed),
    ("#009e73", Dash::Mixed),
    ("#cc79a7", Dash::Dotted),
    ("#e69f00", Dash::Solid),
    ("#56b4e9", Dash::Dashed),
];

pub struct Figure {
    pub title: String,
    /// Says what the picture leaves out.
    pub note: Option<String>,
    pub panels: Vec<Panel>,
}

#[derive(Default)]
pub struct Panel {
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

pub struct Layer {
    pub style: Style,
    pub colour: &'static str,
    pub points: Points,
    /// Layers with one label share an entry in the legend, and those with none have no entry.
    pub label: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// With its width.
    Line(Dash, f64),
    /// Filled down to zero.
    Area,
    Markers(Marker),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dash {
    Solid,
    Dashed,
    Dotted,
    Mixed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Marker {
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
            points.iter_mut().for_each(|point| point.0 = point.0.clamp(left, right));
            self.layers.push(Layer { style, colour, points, label: crate::error::excerpt(label) });
        }
    }
}

impl Figure {
    /// The first layer with each label.
    pub fn legend(&self) -> Vec<&Layer> {
        let mut entries: Vec<&Layer> = Vec::new();
        for layer in self.panels.iter().flat_map(|panel| &panel.layers) {
            if !layer.label.is_empty() && entries.iter().all(|entry| entry.label != layer.label) {
                entries.push(layer);
            }
        }
        entries
    }
}
