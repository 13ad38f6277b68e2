//! Opening a table of any format.

use std::path::Path;

use credint::frame::Frame;
use credint::{Exec, Result, refuse};

use super::bytes::{Kind, Opened};
use super::options::{Options, Purpose, SHEET};
use super::table::TextTable;

/// Opens a table: CSV or the like, xlsx or Parquet, perhaps in gzip. The kind comes from the content, and `-` is
/// standard input.
///
/// Fails if the file cannot be read, or has no header. A fault in its rows is found when they are read.
pub fn table(
    path: impl AsRef<Path>,
    options: &Options,
    purpose: &Purpose,
    exec: &Exec,
) -> Result<Box<dyn Frame>> {
    Ok(Box::new(text_table(Opened::new(path.as_ref(), purpose.streams, exec)?, options, purpose)?))
}

pub(super) fn text_table(opened: Opened, options: &Options, purpose: &Purpose) -> Result<TextTable> {
    let name = opened.name.clone();
    if options.sheet.is_some() && opened.kind != Kind::Workbook {
        refuse!(Request, "{SHEET} is for workbooks, and {name} is not one");
    }
    match opened.kind {
        Kind::Text => {
            let size = opened.size();
            let text = opened.into_text(options.encoding.as_deref())?;
            let mut table = TextTable::new(name, Kind::Text, text, options, &purpose.hints)?;
            table.size = size;
            Ok(table)
        }
        #[cfg(feature = "parquet")]
        Kind::Parquet => {
            let wanted = if purpose.needs_only_hints { purpose.hints.clone() } else { Vec::new() };
            TextTable::new(
                name,
                Kind::Parquet,
                super::parquet::text(opened.into_file()?, wanted),
                options,
                &[],
            )
        }
        #[cfg(not(feature = "parquet"))]
        Kind::Parquet => Err(opened.needs("parquet")),
        #[cfg(feature = "xlsx")]
        Kind::Workbook => super::workbook::table(opened, options, &purpose.hints),
        #[cfg(not(feature = "xlsx"))]
        Kind::Workbook => Err(opened.needs("xlsx")),
        Kind::NetCdf => refuse!(Data, "{name} is a NetCDF file, which only `draws` reads"),
    }
}
