//! `regress`.

use std::path::PathBuf;

use clap::Args;
use credint::setting::{KNOWN_SD, PRIOR};
use credint::{Exec, Result};
use credint_io::read::{self, Purpose};

use super::ask::Questions;
use super::file::FileOptions;
use super::values::{number, parse};

#[derive(Args)]
pub struct Regress {
    /// Such as 'y ~ a + b', or 'y ~ .' for every other column
    formula: String,
    /// A table: CSV or the like, gzip, a workbook, or Parquet in a file or a folder. - is standard input
    #[arg(long, value_name = "FILE")]
    data: PathBuf,
    /// The prior on each slope: flat, 'normal(0, tau)' for ridge, or 'laplace(0, b)' for the lasso
    #[arg(long, value_name = "DIST", default_value = "flat")]
    prior: String,
    /// The true sd of the noise
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    known_sd: Option<String>,
    /// Centre the predictors, divide each by its sd, and report on that scale
    #[arg(long, alias = "standardise")]
    standardize: bool,
    /// Add a new observation at these predictors, such as 'a=3, b=150'
    #[arg(long, value_name = "VALUES")]
    predict: Vec<String>,
    #[command(flatten)]
    file: FileOptions,
    #[command(flatten)]
    pub ask: Questions,
}

impl Regress {
    pub fn request(&self, exec: &Exec) -> Result<credint::Regress> {
        let purpose = Purpose { hints: credint::Regress::column_hints(&self.formula)?, ..Purpose::default() };
        Ok(credint::Regress {
            formula: self.formula.clone(),
            prior: parse(PRIOR, &self.prior)?,
            known_sd: number(KNOWN_SD, &self.known_sd)?,
            standardize: self.standardize,
            predict: self.predict.clone(),
            data: read::table(&self.data, &self.file.options()?, &purpose, exec)?,
        })
    }
}
