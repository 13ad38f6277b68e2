//! Opening a table of any format.

use std::path::Path;

use credint::frame::Frame;
use credint::{Exec, Result, refuse};

use super::bytes::Opened;
use super::kind::Kind;
use super::options::{Options, Purpose};
use super::setting::{HEADER, SEPARATOR, SHEET};
use super::text::TextTable;
use super::totals::without_totals;

/// Opens a table: CSV or the like, a workbook or Parquet, perhaps in gzip, or a folder of Parquet parts. The kind comes
/// from the content, and `-` is standard input.
///
/// Fails if the file cannot be read. A fault in its rows is found when they are read.
pub fn table(
    path: impl AsRef<Path>,
    options: &Options,
    purpose: &Purpose,
    exec: &Exec,
) -> Result<Box<dyn Frame>> {
    frame(Opened::new(path.as_ref(), purpose.streams, exec)?, options, purpose, exec)
}

pub(super) fn frame(
    opened: Opened,
    options: &Options,
    purpose: &Purpose,
    exec: &Exec,
) -> Result<Box<dyn Frame>> {
    check_options(&opened, options)?;
    #[cfg(not(any(feature = "parquet", feature = "xlsx")))]
    let _ = (purpose, exec);
    Ok(match opened.kind {
        Kind::Text => without_totals(TextTable::new(opened, options)?, options),
        #[cfg(feature = "xlsx")]
        Kind::Workbook => {
            without_totals(super::workbook::open(opened, options, &purpose.hints, exec)?, options)
        }
        #[cfg(not(feature = "xlsx"))]
        Kind::Workbook => return Err(opened.needs("xlsx")),
        #[cfg(feature = "parquet")]
        Kind::Parquet => {
            without_totals(super::parquet::open(opened, options, purpose.streams, exec)?, options)
        }
        #[cfg(not(feature = "parquet"))]
        Kind::Parquet => return Err(opened.needs("parquet")),
        Kind::NetCdf => refuse!(Data, "{} is a NetCDF or HDF5 file, which only `draws` reads", opened.name),
    })
}

/// Refuses an option that could do nothing for this kind of file.
pub(super) fn check_options(Opened { name, kind, .. }: &Opened, options: &Options) -> Result<()> {
    if options.sheet.is_some() && *kind != Kind::Workbook {
        refuse!(Request, "{SHEET} is for workbooks, and {name} is not one");
    } else if options.separator.is_some() && *kind != Kind::Text {
        refuse!(Request, "{SEPARATOR} is for text, and {name} is not that");
    } else if options.header.is_some() && !matches!(kind, Kind::Text | Kind::Workbook) {
        refuse!(Request, "{HEADER} is for text and workbooks, and {name} names its own columns");
    }
    Ok(())
}
