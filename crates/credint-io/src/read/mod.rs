//! Files as typed columns: [`table`] for data, and [`SamplerFiles`] for draws.
//!
//! What a format states is used. What a text proves is used, and said if it drops or changes data. Anything else stops
//! the run, and names the option that settles it.
//!
//! `text`, `workbook` and `parquet` each give a frame. They share the rules for a `header`, for a `column` of text and
//! each `cell` in it, and for `totals`.

#[cfg(feature = "parquet")]
mod arrow;
mod bytes;
mod cell;
mod column;
mod draws;
mod guard;
mod header;
mod kind;
mod number;
mod open;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod remarks;
pub mod setting;
mod shape;
mod text;
#[cfg(any(feature = "netcdf", feature = "parquet", feature = "xlsx"))]
mod time;
mod totals;
#[cfg(feature = "xlsx")]
mod workbook;

pub use draws::SamplerFiles;
pub use guard::is_reading_untrusted_file;
pub use open::table;
pub use options::{DecimalMark, Header, Na, Options, Purpose, Separator, Totals};
