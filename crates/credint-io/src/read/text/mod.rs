//! A table that is read from text.
//!
//! Its separator and header are found (`layout`), and it is cut into blocks (`blocks`) that any thread can split into
//! records (`records`, `split`) and read as numbers and labels (`decode`).

mod blocks;
mod decode;
mod dialect;
mod head;
mod layout;
mod records;
mod row_names;
mod split;
mod table;

#[cfg(feature = "netcdf")]
pub(super) use table::MOST_COLUMNS;
pub(super) use table::{Ending, TextTable};
