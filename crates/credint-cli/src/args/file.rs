//! The flags about reading files.

use clap::Args;
use credint::Result;
use credint_io::read::Options;
use credint_io::read::setting::{DECIMAL, HEADER, NA, SEPARATOR, TOTALS};

use super::values::parse_given;

#[derive(Args)]
#[command(next_help_heading = "Reading files")]
pub struct FileOptions {
    /// The sheet of a workbook, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The header's line, as an editor numbers it. With none, the columns are v1, v2, …
    #[arg(long, value_name = "N|none")]
    header: Option<String>,
    /// What stands between cells: a character, tab, space, or none for one column [default: detected]
    #[arg(long, value_name = "CHAR")]
    separator: Option<String>,
    /// The text encoding, such as utf-8 or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// The decimal mark, where a number such as 1,234 could be read two ways
    #[arg(long, value_name = "point|comma")]
    decimal: Option<String>,
    /// What NA and the like are in a column of text
    #[arg(long, value_name = "missing|label")]
    na: Option<String>,
    /// Keep every row that adds up its neighbours, or drop even one that may be chance
    #[arg(long, value_name = "keep|drop")]
    totals: Option<String>,
}

impl FileOptions {
    pub fn options(&self) -> Result<Options> {
        Ok(Options {
            sheet: self.sheet.clone(),
            encoding: self.encoding.clone(),
            header: parse_given(HEADER, &self.header)?,
            separator: parse_given(SEPARATOR, &self.separator)?,
            decimal: parse_given(DECIMAL, &self.decimal)?,
            na: parse_given(NA, &self.na)?,
            totals: parse_given(TOTALS, &self.totals)?,
        })
    }
}
