//! Which variables a file has, and which are wanted.

use std::collections::HashSet;

use credint::text::excerpt;
use credint::{Result, refuse};

/// Says whether a variable is needed.
pub(super) type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

/// Refuses a file whose variables are not those of the first.
pub(super) fn check_same_model(
    names: &[String],
    file: &str,
    first_names: &[String],
    first_file: &str,
) -> Result<()> {
    let lacking = |from: &[String], of: &[String]| {
        let known: HashSet<&String> = from.iter().collect();
        of.iter().find(|name| !known.contains(name)).map(|name| excerpt(name))
    };
    if let Some(extra) = lacking(first_names, names) {
        refuse!(Data, "{file} is from a different model than {first_file}: only it has `{extra}`");
    } else if let Some(missing) = lacking(names, first_names) {
        refuse!(Data, "{file} is from a different model than {first_file}: it lacks `{missing}`");
    }
    Ok(())
}
