//! A figure in characters.

use std::io::IsTerminal;

use kuva::plot::LinePlot;
use kuva::render::layout::ComputedLayout;
use kuva::render::plots::Plot;
use kuva::render::render::{Primitive, TextAnchor, render_multiple};
use kuva::{TerminalBackend, Theme};
use unicode_width::UnicodeWidthStr;

use super::canvas::Frame;
use super::figure::{Dash, Figure, INK, Marker, Panel, Points, Style};

/// The size of a character in the scene's units.
const CELL: (f64, f64) = (8.0, 16.0);
const HEIGHT: usize = 18;

/// The columns of a picture that is not shown on a terminal, and the range of those of one that is.
const USUAL_COLUMNS: usize = 80;
const LEAST_COLUMNS: usize = 50;
const MOST_COLUMNS: usize = 120;

/// Where a figure is drawn in characters.
#[derive(Debug, Clone, Copy)]
pub struct Terminal {
    /// Its width. A picture takes from 50 to 120 columns.
    pub columns: usize,
    /// Whether it shows colours.
    pub has_colour: bool,
}

impl Terminal {
    /// What suits a stream: its own width and colours if it is a terminal, and otherwise 80 plain columns.
    pub fn of(stream: &impl IsTerminal) -> Self {
        if !stream.is_terminal() {
            return Self { columns: USUAL_COLUMNS, has_colour: false };
        }
        let size = console::Term::stdout().size_checked().or(console::Term::stderr().size_checked());
        let has_colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { columns: size.map_or(USUAL_COLUMNS, |(_, columns)| columns.into()), has_colour }
    }
}

impl Figure {
    /// The picture in characters.
    pub fn to_text(&self, terminal: Terminal) -> String {
        let columns = terminal.columns.clamp(LEAST_COLUMNS, MOST_COLUMNS);
        let mut text = format!("\n{}\n", credint::text::plain(&self.title));
        text.extend(self.note.iter().map(|note| format!("({note})\n")));
        text.extend(self.panels.iter().map(|panel| draw(panel, columns)));
        text += &legend(self, columns);
        let text = if terminal.has_colour {
            text.replace(DEFAULT_INK, "\x1b[39m")
        } else {
            console::strip_ansi_codes(&text).into()
        };
        text.lines().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

fn legend(figure: &Figure, columns: usize) -> String {
    let mut text = String::new();
    let mut used = 0;
    for layer in figure.legend() {
        let width = format!("  {} {}", key(layer.style), layer.label).width();
        if used + width > columns {
            text.push('\n');
            used = 0;
        }
        used += width;
        text += &format!("  {} {}", coloured(key(layer.style), layer.colour), layer.label);
    }
    text
}

/// What the library prints for [`INK`], which stands for the terminal's own text colour on any background.
const DEFAULT_INK: &str = "\x1b[38;2;48;48;48m";

fn coloured(text: &str, colour: &str) -> String {
    let [_, red, green, blue] = u32::from_str_radix(&colour[1..], 16).unwrap_or(0).to_be_bytes();
    format!("\x1b[38;2;{red};{green};{blue}m{text}\x1b[0m")
}

fn key(style: Style) -> &'static str {
    match style {
        Style::Line(Dash::Solid, width) if width > 2.5 => "━━",
        Style::Line(Dash::Solid, _) => "⠒⠒",
        Style::Line(Dash::Dashed, _) => "--",
        Style::Line(Dash::Dotted, _) => "··",
        Style::Line(Dash::Mixed, _) => "++",
        Style::Area => "⣿⣿",
        Style::Markers(Marker::Circle) => "●",
        Style::Markers(Marker::Diamond) => "◆",
        Style::Markers(Marker::Triangle) => "▲",
    }
}

fn draw(panel: &Panel, columns: usize) -> String {
    // A named row is one line high, and the axis runs through the middle of the line below the last.
    let (lines, top) = if panel.rows.is_empty() { (HEIGHT, 0.5) } else { (panel.rows.len() + 3, 0.1) };
    let margin = panel.rows.iter().map(|name| name.width() + 3).max().unwrap_or(9);
    let frame = Frame::new(panel, (columns.saturating_sub(margin) / 12).max(2) as f64, 3.5);
    let ink = || String::from(INK);
    let layout = || {
        let layout = frame.layout(panel).with_term_rows(lines as u32);
        (if panel.rows.is_empty() { layout } else { layout.with_y_axis_min(0.1) })
            .with_theme(Theme {
                axis_color: ink(),
                tick_color: ink(),
                text_color: ink(),
                show_grid: false,
                ..Theme::light()
            })
            .with_width(CELL.0 * columns as f64)
            .with_height(CELL.1 * lines as f64)
            .with_force_margins(CELL.0 * (margin as f64 + 0.5), CELL.0 * 5.0)
            .with_force_margins_y(CELL.1 * top, CELL.1 * 2.5)
    };
    let computed = ComputedLayout::from_layout(&layout());
    // The library has no dashes or markers here, so lines are set dot by dot or in their key's character.
    let areas = panel.layers.iter().filter(|layer| layer.style == Style::Area).map(|layer| frame.plot(layer));
    let mut scene = render_multiple(areas.chain([Plot::Line(LinePlot::new())]).collect(), layout());
    for layer in panel.layers.iter().filter(|layer| layer.style != Style::Area) {
        let points: Points = frame
            .place(&layer.points)
            .into_iter()
            .map(|(x, y)| (computed.map_x(x), computed.map_y(y)))
            .collect();
        let glyph: String = key(layer.style).chars().take(1).collect();
        let dot = |(cx, cy)| Primitive::Circle {
            cx,
            cy,
            r: 1.0,
            fill: layer.colour.into(),
            fill_opacity: None,
            stroke: None,
            stroke_width: None,
        };
        let character = |(x, y): (f64, f64)| Primitive::Text {
            x: x + 0.5 * CELL.0,
            y: y + 0.75 * CELL.1,
            content: glyph.clone(),
            size: 12,
            anchor: TextAnchor::Start,
            rotate: None,
            bold: false,
            color: Some(layer.colour.into()),
        };
        if glyph == "⠒" {
            cells_along(&points, (CELL.0 / 2.0, CELL.1 / 4.0))
                .into_iter()
                .for_each(|cell| scene.add(dot(cell)));
        } else {
            cells_along(&points, CELL).into_iter().for_each(|cell| scene.add(character(cell)));
        }
    }
    let picture = TerminalBackend::new(columns, lines).render_scene(&scene);
    let picture: String = picture.lines().take(lines - 1).map(|line| format!("{line}\x1b[0m\n")).collect();
    let label = credint::text::plain(&panel.x_label);
    format!("{picture}{}{label}\n", " ".repeat((margin + columns).saturating_sub(5 + label.width()) / 2))
}

/// The corners of the grid's cells that a line passes through.
fn cells_along(points: &[(f64, f64)], (width, height): (f64, f64)) -> Points {
    let between = |pair: &[(f64, f64)]| {
        let ((x, y), (across, down)) = (pair[0], (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1));
        let steps = (across.abs() / width).max(down.abs() / height).ceil();
        (0..steps as usize)
            .map(move |step| (x + across * step as f64 / steps, y + down * step as f64 / steps))
    };
    let all = points.windows(2).flat_map(between).chain(points.last().copied());
    let mut cells: Points =
        all.map(|(x, y)| ((x / width).floor() * width, (y / height).floor() * height)).collect();
    cells.dedup();
    cells
}
