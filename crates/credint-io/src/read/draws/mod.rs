//! Sampler output of every kind, read into columns.

mod chains;
mod coda;
#[cfg(feature = "netcdf")]
mod netcdf;
mod stan;
mod tables;
mod variables;

use std::path::PathBuf;

use credint::{Exec, Output, Result, Run, refuse};

use super::bytes::Opened;
use super::kind::Kind;
use super::options::Options;

/// The files of one run: CmdStan's, ArviZ's, BEAST's, MrBayes', CODA or any table. They are read by
/// [`credint::Draws`].
#[derive(Debug, Clone)]
pub struct SamplerFiles {
    /// Each is a chain, unless it has a chain column. For CODA, the index comes first.
    pub paths: Vec<PathBuf>,
    /// How they are read.
    pub options: Options,
}

impl Output for SamplerFiles {
    fn read(self: Box<Self>, wanted: &(dyn Fn(&str) -> bool + Sync), exec: &Exec) -> Result<Run> {
        let mut paths = self.paths.iter();
        let Some(first) = paths.next() else { refuse!(Request, "there are no files of draws") };
        let first = Opened::new(first, false, exec)?;
        let count = self.paths.len();
        let others = paths.map(|path| Opened::new(path, false, exec));
        match first.kind {
            #[cfg(feature = "netcdf")]
            Kind::NetCdf => netcdf::read(first, others, wanted),
            #[cfg(not(feature = "netcdf"))]
            Kind::NetCdf => Err(first.needs("netcdf")),
            Kind::Text if self.options.header.is_none() && coda::is_index(&first) => {
                coda::read(first, others, &self.options, wanted)
            }
            _ => tables::read([Ok(first)].into_iter().chain(others), count, &self.options, wanted, exec),
        }
    }
}
