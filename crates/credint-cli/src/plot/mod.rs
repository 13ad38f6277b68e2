//! Pictures of a report. One description (`figure`) feeds the terminal, SVG and PNG.

mod axis;
mod canvas;
mod coverage;
mod curve;
mod densities;
mod figure;
mod file;
mod forest;
mod terminal;

pub use coverage::of_coverage;
pub use figure::Figure;
pub use file::PlotFile;
pub use terminal::for_terminal;

use crate::error::Result;
use crate::question::Settings;
use crate::report::Report;

/// The most posteriors that are drawn as densities, without `--compare` and with it.
const MOST_DENSITIES: usize = 3;
const MOST_ARMS: usize = 6;

/// Builds the figure if one is wanted, and saves it if there is a file for it.
pub fn prepare(settings: &Settings, build: impl FnOnce() -> Result<Figure>) -> Result<Option<Figure>> {
    let figure = settings.wants_plot().then(build).transpose()?;
    if let Some((figure, file)) = figure.as_ref().zip(settings.plot_file.as_ref()) {
        file.save(figure)?;
    }
    Ok(figure)
}

/// `is_whole` is false where more rows stream after the report's own.
pub fn of_report(report: &Report<'_>, is_whole: bool) -> Result<Figure> {
    let has_densities = report.rows.iter().all(|row| row.summary.is_some());
    match (&report.relations.comparison, &report.rows[..]) {
        (Some(comparison), _) if has_densities && comparison.arms.len() <= MOST_ARMS => {
            densities::comparison(report, comparison)
        }
        (None, [only]) if has_densities => densities::one(report, only),
        (None, rows) if has_densities && rows.len() <= MOST_DENSITIES => densities::few(report),
        _ => Ok(forest::of(report, is_whole)),
    }
}
