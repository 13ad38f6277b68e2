//! `draws`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use credint::Result;
use credint::core::draws::HpdRule;
use credint::setting::{BURNIN, ROWS};
use credint_io::read::SamplerFiles;

use super::ask::Questions;
use super::file::FileOptions;
use super::values::parse_given;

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
    /// Each file is a chain, unless it has a chain column. For CODA, give the index too
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The variables to show, separated by commas; * is the only wildcard
    #[arg(long, value_name = "NAMES")]
    vars: Vec<String>,
    /// Draws to drop from the start of each chain: a count, or a share such as 10% [default: 10% for BEAST, 25% for MrBayes]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    burnin: Option<String>,
    /// The weights: a column, or an expression
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    weights: Option<String>,
    /// The logs of the weights, such as -chi2/2
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    log_weights: Option<String>,
    /// What the rows are [default: what their format or order shows]
    #[arg(long, value_name = "chain|independent|grid")]
    rows: Option<String>,
    /// The rows take turns among N walkers, as in a flattened emcee chain
    #[arg(long, value_name = "N")]
    walkers: Option<usize>,
    /// The column that tells chains apart
    #[arg(long, value_name = "COL")]
    chain: Option<String>,
    /// The group of a NetCDF file [default: posterior]
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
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
        let files = SamplerFiles {
            paths: self.files.clone(),
            options: self.file.options()?,
            chain: self.chain.clone(),
            group: self.group.clone(),
        };
        Ok(credint::Draws {
            output: Box::new(files),
            vars: self.vars.clone(),
            burnin: parse_given(BURNIN, &self.burnin)?,
            rows: parse_given(ROWS, &self.rows)?,
            walkers: self.walkers,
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
