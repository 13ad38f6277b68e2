//! Files as typed columns: [`table`] for data, and [`SamplerFiles`] for draws.
//!
//! A file becomes UTF-8 text (`bytes`, `workbook`, `parquet`), its header is found (`header`), and it is cut into blocks
//! (`blocks`) that any thread can split into records (`records`) and read as numbers and labels (`decode`, `number`).

mod blocks;
mod bytes;
#[cfg(any(feature = "parquet", feature = "xlsx"))]
mod converted;
mod decode;
mod draws;
mod guard;
mod header;
mod number;
mod open;
mod options;
#[cfg(feature = "parquet")]
mod parquet;
mod records;
mod sample;
mod split;
mod table;
mod totals;
#[cfg(feature = "xlsx")]
mod workbook;

pub use draws::SamplerFiles;
pub use guard::is_reading_untrusted_file;
pub use open::table;
pub use options::{DecimalMark, Options, Purpose};
