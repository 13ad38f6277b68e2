//! The one table reader, and the readers of sampler output built on it.
//!
//! A file becomes UTF-8 text (`bytes`, `workbook`, `parquet`), its header is found (`header`), and it is cut into blocks
//! (`table`) that any thread can split into records (`records`) and read as numbers (`column`, `number`).

mod bytes;
mod column;
mod converted;
pub mod draws;
mod header;
mod matrix;
mod number;
mod parquet;
mod records;
mod table;
mod totals;
mod workbook;

pub use column::{Column, Label, Skipped, names_in};
pub use matrix::{Field, Matrix, Rows};
pub use records::{Block, Record};
pub use table::{Request, Schema, Table};
