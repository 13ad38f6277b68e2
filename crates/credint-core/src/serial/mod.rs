//! Results to and from serde.
//!
//! Each type goes through a record of plain fields, so that what is read back is checked as a constructor would
//! check it. JSON has no infinity, so text formats hold one as the string `"inf"` or `"-inf"`.

pub(crate) mod record;
mod results;
