//! Keeping a corrupt file from ending the program.

use std::cell::Cell;

thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });

/// Whether this thread is inside another library's reader of a binary format.
///
/// Such a reader may panic on a corrupt file. That is caught and becomes an error, so a program's panic hook can ask
/// this, and keep quiet.
pub fn is_reading_untrusted_file() -> bool {
    IS_GUARDED.get()
}

#[cfg(any(feature = "netcdf", feature = "parquet", feature = "xlsx"))]
pub(super) fn guarded<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    IS_GUARDED.set(true);
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(read));
    IS_GUARDED.set(false);
    outcome.unwrap_or_else(|_| Err("the file is corrupt".into()))
}
