//! Sampler output of every kind, read into columns.

mod chains;
mod coda;
mod file;
mod getdist;
mod long;
#[cfg(feature = "netcdf")]
mod netcdf;
mod plan;
mod stan;
mod tables;
mod variables;

use std::path::PathBuf;

use credint::{Exec, Output, Result, Run, refuse};

use super::bytes::Opened;
use super::kind::Kind;
use super::options::Options;
use super::setting::{CHAIN, GROUP};

/// The files of one run: CmdStan's, ArviZ's, BEAST's, MrBayes', RevBayes', Cobaya's, GetDist's, CODA or any table.
/// They are read by [`credint::Draws`].
#[derive(Debug, Clone, Default)]
pub struct SamplerFiles {
    /// Each is a chain, unless it has a chain column. For CODA, the index is among them.
    pub paths: Vec<PathBuf>,
    /// How they are read.
    pub options: Options,
    /// The column of a table that tells chains apart, if it does not have one of the usual names.
    pub chain: Option<String>,
    /// The group of a NetCDF file, if that is not `posterior`.
    pub group: Option<String>,
}

impl SamplerFiles {
    /// Opens each in turn.
    fn opened(&self, exec: &Exec) -> impl Iterator<Item = Result<Opened>> {
        self.paths.iter().map(|path| Opened::new(path, false, exec))
    }
}

impl Output for SamplerFiles {
    fn read(self: Box<Self>, wanted: &(dyn Fn(&str) -> bool + Sync), exec: &Exec) -> Result<Run> {
        let mut others = self.opened(exec);
        let Some(first) = others.next().transpose()? else { refuse!(Request, "there are no files of draws") };
        if self.group.is_some() && first.kind != Kind::NetCdf {
            refuse!(Request, "{GROUP} is for NetCDF, and {} is not that", first.name);
        }
        let may_be_coda = first.kind == Kind::Text && self.options.header.is_none() && self.chain.is_none();
        match first.kind {
            Kind::NetCdf if self.chain.is_some() => {
                refuse!(Request, "{CHAIN} is for tables, and {} has a dimension of chains", first.name)
            }
            #[cfg(feature = "netcdf")]
            Kind::NetCdf => netcdf::read(first, others, self.group.as_deref(), wanted),
            #[cfg(not(feature = "netcdf"))]
            Kind::NetCdf => Err(first.needs("netcdf")),
            _ if may_be_coda && (coda::is_index(&first) || coda::is_chain(&first)) => {
                let mut files: Vec<Opened> = [Ok(first)].into_iter().chain(others).collect::<Result<_>>()?;
                match files.iter().position(coda::is_index) {
                    Some(index) => coda::read(files.remove(index), files, &self.options, wanted),
                    None => tables::read(&self, files.into_iter().map(Ok), wanted, exec),
                }
            }
            _ => tables::read(&self, [Ok(first)].into_iter().chain(others), wanted, exec),
        }
    }
}
