//! A table that is a folder of Parquet parts, as Spark, DuckDB and pyarrow write it.

use std::io;
use std::path::{Path, PathBuf};

/// Deeper than any partitioning, so that a link which leads back up is an error.
const MOST_LEVELS: usize = 16;
/// Hive's name for the partition of nulls.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

pub(super) struct Part {
    pub path: PathBuf,
    /// The columns that folders such as `arm=B` give all its rows. An empty value is missing.
    pub partition: Vec<(String, String)>,
}

/// The parts in the order of their names, where part 2 comes before part 10.
pub(super) fn parts(folder: &Path) -> io::Result<Vec<Part>> {
    let mut parts = Vec::new();
    collect(folder, &[], MOST_LEVELS, &mut parts)?;
    Ok(parts)
}

fn collect(
    folder: &Path,
    partition: &[(String, String)],
    levels: usize,
    parts: &mut Vec<Part>,
) -> io::Result<()> {
    if levels == 0 {
        return Err(io::Error::other(format!("its folders are more than {MOST_LEVELS} deep")));
    } else if ["_delta_log", ".hoodie"].iter().any(|log| folder.join(log).exists()) {
        return Err(io::Error::other(
            "it is a Delta or Hudi table, whose parts include deleted rows; save its current rows as Parquet",
        ));
    }
    let names = std::fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name()));
    let mut names = names.collect::<io::Result<Vec<_>>>()?;
    names.sort_by_cached_key(|name| (name.len(), name.clone()));
    for name in names {
        let (path, name) = (folder.join(&name), name.to_string_lossy());
        let key_and_value = name.split_once('=').filter(|_| path.is_dir());
        // These are markers and checksums, such as _SUCCESS.
        if name.starts_with(['_', '.']) && key_and_value.is_none() {
            continue;
        } else if !path.is_dir() {
            parts.push(Part { path, partition: partition.into() });
            continue;
        }
        let mut partition = partition.to_vec();
        partition.extend(key_and_value.map(|(key, value)| (unescaped(key), unescaped(value))));
        collect(&path, &partition, levels - 1, parts)?;
    }
    Ok(())
}

fn unescaped(text: &str) -> String {
    if text == NULL_PARTITION {
        String::new()
    } else {
        percent_encoding::percent_decode_str(text).decode_utf8_lossy().into()
    }
}
