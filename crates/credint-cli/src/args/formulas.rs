//! `summary` and `prior`.

use clap::{Args, ValueEnum};
use credint::conjugate::elicit::Family;
use credint::setting::{MEAN, MODE, QUANTILE, SD};
use credint::{Beliefs, Formulas, Result, Within, grammar};

use super::ask::Questions;
use super::values::number;

#[derive(Args)]
pub struct Summary {
    /// Independent posteriors, such as 'beta(9, 5)' or A='gamma(3, rate=2)'
    #[arg(required = true, value_name = "[NAME=]DIST")]
    posteriors: Vec<String>,
    #[command(flatten)]
    pub ask: Questions,
}

impl Summary {
    pub fn request(&self) -> Result<Formulas> {
        Formulas::parse(&self.posteriors)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum FamilyName {
    Normal,
    Lognormal,
    Beta,
    Gamma,
    #[value(aliases = ["inverse-gamma", "inv_gamma"])]
    Invgamma,
}

#[derive(Args)]
pub struct Prior {
    /// The family
    #[arg(ignore_case = true)]
    family: FamilyName,
    /// The prior's mean
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    mean: Option<String>,
    /// Its mode
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    mode: Option<String>,
    /// Its standard deviation
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    sd: Option<String>,
    /// The probability P that it lies below X
    #[arg(long, value_name = "P=X", allow_hyphen_values = true)]
    quantile: Vec<String>,
    #[command(flatten)]
    pub ask: Questions,
}

impl Prior {
    pub fn request(&self) -> Result<Beliefs> {
        Ok(Beliefs {
            family: match self.family {
                FamilyName::Normal => Family::Normal,
                FamilyName::Lognormal => Family::LogNormal,
                FamilyName::Beta => Family::Beta,
                FamilyName::Gamma => Family::Gamma,
                FamilyName::Invgamma => Family::InverseGamma,
            },
            mean: number(MEAN, &self.mean)?,
            mode: number(MODE, &self.mode)?,
            sd: number(SD, &self.sd)?,
            quantile: self
                .quantile
                .iter()
                .map(|text| grammar::quantile(text).within(QUANTILE))
                .collect::<Result<_>>()?,
        })
    }
}
