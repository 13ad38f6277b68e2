//! The chains of GetDist, CosmoMC and MontePython, whose names are in a `.paramnames` file beside them.

use std::path::{Path, PathBuf};

use credint::{Result, refuse};

use crate::read::bytes::unreadable;

/// The first two columns, as Cobaya names them.
pub(super) const LEADING_COLUMNS: [&str; 2] = ["weight", "minuslogpost"];

/// The file of names for `root.txt`, `root_1.txt` or `root.1.txt`, if there is one.
fn names_file(chain: &Path) -> Option<PathBuf> {
    let file_name = chain.file_name()?.to_str()?;
    let stem = file_name.strip_suffix(".gz").unwrap_or(file_name).strip_suffix(".txt")?;
    let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit()).strip_suffix(['_', '.']);
    let roots = [Some(stem), unnumbered, stem.strip_suffix("_equal_weights")].into_iter().flatten();
    roots.map(|root| chain.with_file_name(format!("{root}.paramnames"))).find(|path| path.is_file())
}

pub(super) struct ParamNames {
    path: PathBuf,
    /// Those of all the columns.
    names: Vec<String>,
}

impl ParamNames {
    /// None if there is no such file beside the `chain`.
    pub fn beside(chain: &Path) -> Result<Option<Self>> {
        let Some(path) = names_file(chain) else { return Ok(None) };
        let bytes = std::fs::read(&path).map_err(|error| unreadable(&path.display().to_string(), error))?;
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        // Each line has a name, with a star if it is derived, and then a label in LaTeX.
        let own = text
            .lines()
            .filter_map(|line| line.split_whitespace().next())
            .map(|name| name.trim_end_matches('*'));
        let names = LEADING_COLUMNS
            .into_iter()
            .chain(own.filter(|name| !name.starts_with('#')))
            .map(String::from)
            .collect();
        Ok(Some(Self { path, names }))
    }

    /// Fails unless a chain with so many `columns` has one for each name.
    pub fn of_columns(self, chain: &str, columns: usize) -> Result<Vec<String>> {
        if self.names.len() != columns {
            let (path, names) = (self.path.display(), self.names.len() - LEADING_COLUMNS.len());
            refuse!(
                Data,
                "{path} has {names} names, so {chain} should have two columns more, but it has {columns}"
            );
        }
        Ok(self.names)
    }
}
