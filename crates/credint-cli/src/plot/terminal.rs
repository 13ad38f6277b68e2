//! A figure in characters.

use std::io::IsTerminal;

use kuva::render::layout::ComputedLayout;
use kuva::render::render::{Primitive, TextAnchor, render_multiple};
use kuva::{TerminalBackend, Theme};
use unicode_width::UnicodeWidthStr;

use super::canvas::Frame;
use super::figure::{Dash, Figure, INK, Layer, Marker, Panel, Points, Style};

/// The size of a character in the scene's units.
const CELL: (f64, f64) = (8.0, 16.0);
const HEIGHT: usize = 18;

/// Colour appears only if `stream` is a terminal.
pub fn for_terminal(figure: &Figure, stream: &impl IsTerminal) -> String {
    let size = console::Term::stdout().size_checked().or(console::Term::stderr().size_checked());
    let columns =
        size.filter(|_| stream.is_terminal()).map_or(80, |(_, columns)| usize::from(columns).clamp(50, 120));
    let mut text = format!("\n{}\n", crate::render::plain(&figure.title, false));
    text.extend(figure.note.iter().map(|note| format!("({note})\n")));
    text.extend(figure.panels.iter().map(|panel| draw(panel, columns)));
    let mut used = 0;
    for layer in figure.legend() {
        let width = 3 + key(layer.style).width() + layer.label.width();
        if used + width > columns {
            (used, text) = (0, text + "\n");
        }
        used += width;
        text += &format!("  {} {}", coloured(key(layer.style), layer.colour), layer.label);
    }
    let has_colour =
        stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let text = if has_colour {
        text.replace(DEFAULT_INK, "\x1b[39m")
    } else {
        console::strip_ansi_codes(&text).into()
    };
    text.lines().map(|line| format!("{}\n", line.trim_end())).collect()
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
        Style::Line(Dash::DashDot, _) => "++",
        Style::Area => "⣿⣿",
        Style::Markers(Marker::Circle) => "●",
        Style::Markers(Marker::Diamond) => "◆",
        Style::Markers(Marker::Triangle) => "▲",
    }
}

/// Braille has no dashes or markers, so those layers are spelt with their key's character.
fn is_spelt(layer: &Layer) -> bool {
    !key(layer.style).starts_with(['⠒', '⣿'])
}

fn draw(panel: &Panel, columns: usize) -> String {
    let lines = if panel.rows.is_empty() { HEIGHT } else { panel.rows.len() + 3 };
    let margin = panel.rows.iter().map(|name| name.width() + 3).max().unwrap_or(9);
    let frame = Frame::new(panel, (columns.saturating_sub(margin) / 12).max(2) as f64, 3.5);
    let ink = || String::from(INK);
    let layout = || {
        (frame.layout(panel).with_term_rows(lines as u32))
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
            .with_force_margins_y(
                CELL.1 * if panel.rows.is_empty() { 0.5 } else { 0.0 },
                CELL.1 * if panel.rows.is_empty() { 2.5 } else { 2.99 },
            )
    };
    let computed = ComputedLayout::from_layout(&layout());
    let drawn = panel.layers.iter().filter(|layer| !is_spelt(layer)).map(|layer| frame.plot(layer));
    let mut scene = render_multiple(drawn.collect(), layout());
    for layer in panel.layers.iter().filter(|layer| is_spelt(layer)) {
        let points: Points = frame
            .place(&layer.points)
            .into_iter()
            .map(|(x, y)| (computed.map_x(x), computed.map_y(y)))
            .collect();
        for (x, y) in if matches!(layer.style, Style::Markers(_)) { points } else { along(&points) } {
            scene.add(Primitive::Text {
                x,
                y: (y / CELL.1).floor() * CELL.1 + 0.75 * CELL.1,
                content: key(layer.style).chars().take(1).collect(),
                size: 12,
                anchor: TextAnchor::Start,
                rotate: None,
                bold: false,
                color: Some(layer.colour.into()),
            });
        }
    }
    let picture = TerminalBackend::new(columns, lines).render_scene(&scene);
    let picture: String = picture.lines().take(lines - 1).map(|line| format!("{line}\x1b[0m\n")).collect();
    let label = crate::render::plain(&panel.x_label, false);
    format!("{picture}{}{label}\n", " ".repeat((margin + columns).saturating_sub(5 + label.width()) / 2))
}

/// Points along a line, about a character apart.
fn along(points: &[(f64, f64)]) -> Points {
    let mut spaced = Vec::from_iter(points.first().copied());
    for pair in points.windows(2) {
        let steps = ((pair[1].0 - pair[0].0).abs() + (pair[1].1 - pair[0].1).abs()).ceil().max(1.0);
        for share in (1..=steps as usize).map(|step| step as f64 / steps) {
            let (x, y) =
                (pair[0].0 + share * (pair[1].0 - pair[0].0), pair[0].1 + share * (pair[1].1 - pair[0].1));
            if spaced.last().is_some_and(|last| (x - last.0).abs() >= CELL.0 || (y - last.1).abs() >= CELL.1)
            {
                spaced.push((x, y));
            }
        }
    }
    spaced.extend(points.last());
    spaced
}
