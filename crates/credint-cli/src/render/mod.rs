//! A report as text, JSON or CSV.

mod coverage;
mod csv;
mod fields;
mod json;
mod number;
mod table;
mod text;

use std::borrow::Cow;

pub use coverage::coverage;
pub use fields::formula;
pub use number::{counted, percent};

use crate::args::Format;
use crate::report::{Report, Row};

/// Prints a report, and then any rows that stream after those it holds.
pub trait Renderer: Sync {
    /// Everything up to and including the report's own rows.
    fn start(&self) -> Vec<u8>;

    fn row(&self, row: &Row, out: &mut Vec<u8>);

    fn end(&self, warnings: &[String]) -> Vec<u8>;

    /// What ends a stream that has failed, so that it cannot be taken for a whole one.
    fn abandoned(&self) -> &'static str;
}

pub fn for_report<'a>(report: &'a Report<'a>) -> Box<dyn Renderer + 'a> {
    match report.questions.settings.format {
        Format::Text => Box::new(text::Text::new(report)),
        Format::Json => Box::new(json::Json(report)),
        Format::Csv => Box::new(csv::Csv::new(report)),
    }
}

/// A user's text with anything that could drive a terminal, or reorder a line, written as an escape.
pub fn plain(text: &str, keep_newlines: bool) -> Cow<'_, str> {
    let is_active = |c: char| {
        (c.is_control() && !(keep_newlines && c == '\n'))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    if !text.contains(is_active) {
        return text.into();
    }
    text.chars().map(|c| if is_active(c) { c.escape_default().to_string() } else { c.into() }).collect()
}
