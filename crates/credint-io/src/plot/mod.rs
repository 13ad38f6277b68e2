//! Pictures of a report. One description, a [`Figure`], feeds the terminal, SVG and PNG.
//!
//! ```
//! # use credint_io::credint::{self, Ask, Exec, Formulas};
//! let report = credint::run(Formulas::parse(["beta(9, 5)"])?, &Ask::default(), &Exec::default())?;
//! assert!(credint_io::plot::Figure::of(&report, true)?.to_svg().contains("95% HPD"));
//! # Ok::<(), credint::Error>(())
//! ```

mod axis;
mod canvas;
mod coverage;
mod curve;
mod densities;
mod figure;
mod file;
mod forest;
mod terminal;

use credint::{Report, Result};
pub use figure::Figure;
pub use file::PlotFile;
pub use terminal::Terminal;

/// The most posteriors that are drawn as densities, without a comparison and with one.
const MOST_DENSITIES: usize = 3;
const MOST_ARMS: usize = figure::SERIES.len();

impl Figure {
    /// The picture that suits a report. `is_whole` is false where more rows stream after the report's own.
    pub fn of(report: &Report, is_whole: bool) -> Result<Self> {
        let has_densities = report.rows.iter().all(|row| row.summary().is_some());
        let is_one_part = report.rows.iter().all(|row| row.part() == report.rows[0].part());
        match (report.comparisons(), &report.rows[..]) {
            ([only], _) if has_densities && is_one_part && only.arms.len() <= MOST_ARMS => {
                densities::comparison(report, only)
            }
            ([], [only]) if has_densities => densities::one(report, only),
            ([], rows) if has_densities && rows.len() <= MOST_DENSITIES => densities::few(report),
            _ => Ok(forest::of(report, is_whole)),
        }
    }
}
