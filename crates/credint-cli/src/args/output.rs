//! The flags that every command shares.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use credint::setting::{MASS, SIMULATE};
use credint::{Ask, Keep, Result, Within, grammar};
use credint_io::plot::PlotFile;
use credint_io::write::{self, Format};

use super::values::{as_flag, number};

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    Text,
    Json,
    Csv,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The probability that each interval holds: 0.95, 95%, or several such as 0.5,0.89 [default: 0.95]
    #[arg(long, value_name = "MASS", allow_hyphen_values = true)]
    mass: Vec<String>,
    /// JSON and CSV carry full precision
    #[arg(long, default_value = "text", ignore_case = true)]
    format: FormatName,
    /// Fix the decimals of text
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=30))]
    digits: Option<u8>,
    /// Draw a plot in the terminal
    #[arg(long)]
    pub plot: bool,
    /// Save a plot as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot_file: Option<PathBuf>,
    /// Answer from N seeded draws instead of exactly
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    simulate: Option<String>,
    /// The seed of any simulation
    #[arg(long, value_name = "N", default_value_t = Ask::default().seed)]
    seed: u64,
    /// Exit with status 3 if there is a warning
    #[arg(long)]
    pub strict: bool,
}

impl Output {
    pub fn request(&self) -> Result<Ask> {
        let mut ask = Ask { seed: self.seed, ..Ask::default() };
        if !self.mass.is_empty() {
            ask.mass = grammar::masses(&self.mass.join(",")).within(MASS)?;
        }
        ask.simulate = number(SIMULATE, &self.simulate)?.map(Ask::draws).transpose().within(SIMULATE)?;
        ask.keep = if self.wants_plot() { Keep::default() } else { self.options().format.needs() };
        Ok(ask)
    }

    pub fn options(&self) -> write::Options {
        let format = match self.format {
            FormatName::Text => Format::Text,
            FormatName::Json => Format::Json,
            FormatName::Csv => Format::Csv,
        };
        write::Options { format, digits: self.digits, spelling: as_flag }
    }

    pub fn wants_plot(&self) -> bool {
        self.plot || self.plot_file.is_some()
    }

    pub fn plot_file(&self) -> Result<Option<PlotFile>> {
        self.plot_file.as_deref().map(PlotFile::new).transpose()
    }
}
