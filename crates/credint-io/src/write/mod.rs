//! A report as text, JSON or CSV.
//!
//! The writers lay out a row's summary, and then walk the columns and tables that its questions declared.

mod coverage;
mod csv;
mod fields;
mod json;
pub(crate) mod number;
mod options;
mod renderer;
mod table;
mod text;

use std::io::{self, Write};

pub use coverage::coverage;
use credint::{Error, ErrorKind, Report, Rest, Result, Warning};
pub use options::{Format, Options};
use renderer::Renderer;

/// About the length of a row of CSV, so that a batch's buffer seldom grows.
const BYTES_A_ROW: usize = 200;

/// A whole report, as [`credint::run`] gives it. Only JSON includes the warnings.
pub fn report(report: &Report, options: &Options) -> String {
    let renderer = renderer(report, options);
    String::from_utf8_lossy(&[renderer.start(), renderer.end(&report.warnings)].concat()).into()
}

/// Writes a report from [`credint::start`] and then its further rows as they are answered, and returns the warnings.
///
/// If that fails on the way, the output ends so that it cannot be taken for a whole one.
pub fn stream(
    report: &Report,
    rest: Rest,
    options: &Options,
    out: &mut (dyn Write + Send),
) -> Result<Vec<Warning>> {
    let renderer = renderer(report, options);
    out.write_all(&renderer.start()).map_err(failed)?;
    let outcome = rest.finish(
        |rows| Vec::with_capacity(BYTES_A_ROW * rows),
        |text, row| renderer.row(&row, text),
        |text| out.write_all(&text).map_err(failed),
    );
    match &outcome {
        Ok(warnings) => out.write_all(&renderer.end(warnings)).map_err(failed)?,
        // The first error is the one to report.
        Err(_) => drop(out.write_all(renderer.abandoned().as_bytes())),
    }
    outcome
}

/// A failure to write the output, as an [`Error`].
pub fn failed(error: io::Error) -> Error {
    Error::new(ErrorKind::Write(error.kind()), format!("cannot write the output: {error}"))
}

fn renderer<'a>(report: &'a Report, options: &'a Options) -> Box<dyn Renderer + 'a> {
    match options.format {
        Format::Text => Box::new(text::Text::new(report, options)),
        Format::Json => Box::new(json::Json::new(report, options.spelling)),
        Format::Csv => Box::new(csv::Csv::new(report)),
    }
}
