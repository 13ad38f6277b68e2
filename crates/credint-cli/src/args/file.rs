//! The flags about reading files.

use clap::{Args, ValueEnum};
use credint_io::read::{self, DecimalMark};

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub struct FileOptions {
    /// The sheet of a workbook, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The text encoding, such as utf-8 or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The decimal mark, where a number such as 1,234 could be read two ways
    #[arg(long, value_name = "MARK")]
    decimal: Option<Mark>,
}

impl FileOptions {
    pub fn options(&self) -> read::Options {
        let decimal = self.decimal.map(|mark| match mark {
            Mark::Point => DecimalMark::Point,
            Mark::Comma => DecimalMark::Comma,
        });
        read::Options { sheet: self.sheet.clone(), encoding: self.encoding.clone(), decimal }
    }
}
