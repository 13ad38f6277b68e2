//! `coverage`.

use clap::Args;
use credint::setting::{KNOWN_SD, N, PRIOR, TRUTH};
use credint::{Model, Result, Within, coverage, grammar};

use super::output::Output;
use super::values::{model_among, number, parse, parse_each};

#[derive(Args)]
pub struct Coverage {
    /// The model
    #[arg(ignore_case = true, value_parser = model_among(coverage::Coverage::MODELS))]
    model: Model,
    /// The prior behind the credible intervals
    #[arg(long, value_name = "DIST", default_value = "jeffreys")]
    prior: String,
    /// The trials, the exposure, or the number of values
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    n: String,
    /// The true sd of one value, for the normal model
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    known_sd: Option<String>,
    /// A fixed true value, or a distribution to draw it from [default: the prior]
    #[arg(long, value_name = "X|DIST", allow_hyphen_values = true)]
    truth: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

impl Coverage {
    pub fn request(&self) -> Result<coverage::Coverage> {
        Ok(coverage::Coverage {
            model: self.model,
            n: grammar::number(&self.n).within(N)?,
            prior: parse(PRIOR, &self.prior)?,
            known_sd: number(KNOWN_SD, &self.known_sd)?,
            truth: parse_each(TRUTH, &self.truth)?,
            with_curve: self.output.wants_plot(),
        })
    }
}
