//! The one way in for tables: typed columns, a chunk at a time.
//!
//! A [`Table`] holds columns in memory, and `credint-io` opens files. To feed credint from anywhere else, implement
//! [`Frame`].

mod alike;
mod columns;
pub(crate) mod expression;
mod gathered;
mod numeric;
mod scan;
mod schema;
mod table;
#[doc(hidden)]
pub mod words;

pub(crate) use alike::look_alike;
pub use columns::{Columns, Labels};
#[doc(hidden)]
pub use gathered::{Gathered, Levels};
pub use numeric::Numeric;
pub(crate) use scan::checked_scan;
pub use scan::{Chunk, Frame, LabelUse, Quantity, Scan, Wanted};
pub(crate) use schema::Skipped;
pub use schema::{Findings, RowUnit, Schema};
pub use table::Table;
