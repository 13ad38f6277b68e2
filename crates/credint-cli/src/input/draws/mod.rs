//! Sampler output of every kind, read into columns.

mod coda;
mod netcdf;
mod stan;
mod tables;

use std::path::PathBuf;

use super::bytes::{Kind, Opened};
use crate::args::FileOptions;
use crate::error::{Result, excerpt, refuse};

/// The draws of a run, chain after chain.
#[derive(Default)]
pub struct Run {
    pub format: &'static str,
    /// Every variable in the files, kept or not.
    pub all_names: Vec<String>,
    pub columns: Vec<(String, Vec<f64>)>,
    pub lengths: Vec<usize>,
    /// The draws are not Markov chains: they come from ADVI, Pathfinder or a Laplace approximation.
    pub is_independent: bool,
    /// Whether each draw diverged, where the sampler says.
    pub divergent: Option<Vec<f64>>,
    pub warnings: Vec<String>,
}

/// Says whether a variable is needed.
pub type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);

pub fn read(paths: &[PathBuf], options: &FileOptions, wanted: Wanted<'_>) -> Result<Run> {
    let first = Opened::new(&paths[0], false)?;
    if first.kind == Kind::NetCdf {
        let mut run = netcdf::read(first, wanted)?;
        for path in &paths[1..] {
            let opened = Opened::new(path, false)?;
            let name = opened.name.clone();
            run.append(netcdf::read(opened, wanted)?, &name, &paths[0].display().to_string())?;
        }
        return Ok(run);
    }
    if coda::is_index(&first) {
        coda::read(first, &paths[1..], options, wanted)
    } else {
        tables::read(first, paths, options, wanted)
    }
}

/// Refuses a file whose variables are not those of the first.
fn check_same_model(names: &[String], file: &str, first_names: &[String], first_file: &str) -> Result<()> {
    let lacking = |from: &[String], of: &[String]| {
        let known: std::collections::HashSet<&String> = from.iter().collect();
        of.iter().find(|name| !known.contains(name)).map(|name| excerpt(name))
    };
    match (lacking(first_names, names), lacking(names, first_names)) {
        (Some(extra), _) => {
            refuse!("{file} is from a different model than {first_file}: only it has `{extra}`")
        }
        (_, Some(missing)) => {
            refuse!("{file} is from a different model than {first_file}: it lacks `{missing}`")
        }
        _ => Ok(()),
    }
}

impl Run {
    fn append(&mut self, other: Self, file: &str, first_file: &str) -> Result<()> {
        check_same_model(&other.all_names, file, &self.all_names, first_file)?;
        let mut others: std::collections::HashMap<String, Vec<f64>> = other.columns.into_iter().collect();
        self.columns
            .iter_mut()
            .for_each(|(name, values)| values.extend(others.remove(name).unwrap_or_default()));
        self.divergent = self.divergent.take().zip(other.divergent).map(|(own, more)| [own, more].concat());
        self.lengths.extend(other.lengths);
        Ok(())
    }

    /// Keeps only these rows, in this order, as chains of these lengths.
    pub fn select(&mut self, rows: &[usize], lengths: Vec<usize>) {
        let is_ascending = rows.is_sorted();
        for values in self.columns.iter_mut().map(|(_, values)| values).chain(&mut self.divergent) {
            if !is_ascending {
                *values = rows.iter().map(|&row| values[row]).collect();
            } else if rows.len() < values.len() {
                rows.iter().enumerate().for_each(|(to, &from)| values[to] = values[from]);
                values.truncate(rows.len());
            }
        }
        self.lengths = lengths;
    }
}
