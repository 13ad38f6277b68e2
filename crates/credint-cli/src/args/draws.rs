//! `draws`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use credint::Result;
use credint::core::draws::HpdRule;
use credint::setting::BURNIN;
use credint_io::read::SamplerFiles;

use super::ask::Questions;
use super::file::FileOptions;
use super::values::parse;

#[derive(Clone, Copy, ValueEnum)]
enum HpdChoice {
    /// One interval, unless the draws show separate modes
    Auto,
    /// The narrowest window of sorted draws
    Interval,
    /// A threshold on a density estimate
    Region,
}

#[derive(Args)]
pub struct Draws {
    /// Each file is a chain, unless it has a chain column. For CODA, give the index first
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The variables to show, separated by commas; * is the only wildcard
    #[arg(long, value_name = "NAMES")]
    vars: Vec<String>,
    /// Draws to drop from the start of each chain: a count, or a share such as 10%
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    burnin: Option<String>,
    /// The column of weights
    #[arg(long, value_name = "COL")]
    weights: Option<String>,
    /// The column of log weights
    #[arg(long, value_name = "COL")]
    log_weights: Option<String>,
    /// Variables that are angles in radians
    #[arg(long, value_name = "NAMES")]
    circular: Vec<String>,
    /// How the HPD is found
    #[arg(long, value_name = "RULE", default_value = "auto")]
    hpd: HpdChoice,
    #[command(flatten)]
    file: FileOptions,
    #[command(flatten)]
    pub ask: Questions,
}

impl Draws {
    pub fn request(&self) -> Result<credint::Draws> {
        Ok(credint::Draws {
            output: Box::new(SamplerFiles { paths: self.files.clone(), options: self.file.options()? }),
            vars: self.vars.clone(),
            burnin: self.burnin.as_deref().map(|text| parse(BURNIN, text)).transpose()?,
            weights: self.weights.clone(),
            log_weights: self.log_weights.clone(),
            circular: self.circular.clone(),
            hpd: match self.hpd {
                HpdChoice::Auto => HpdRule::Auto,
                HpdChoice::Interval => HpdRule::Interval,
                HpdChoice::Region => HpdRule::Region,
            },
        })
    }
}
