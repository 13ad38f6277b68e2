//! `update`. Its models and their data flags come from the engine's catalogue.

use std::path::PathBuf;

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use credint::input::Input;
use credint::setting::{BAYES_FACTOR, PREDICT, PRIOR};
use credint::{Exec, Model, Result, Values};
use credint_io::read::{self, Purpose};

use super::ask::Questions;
use super::file::FileOptions;
use super::values::{any_model, number, parse_each};

#[derive(Args)]
pub struct Update {
    /// The model
    #[arg(ignore_case = true, value_parser = any_model())]
    model: Model,
    /// jeffreys (the default), flat, a distribution, empirical or hierarchical. Repeat it for the answers under each
    #[arg(long, value_name = "DIST")]
    prior: Vec<String>,
    /// Report what will be observed next: successes in N trials, counts over exposure N, or the mean of N values
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    predict: Option<String>,
    /// The Bayes factor BF10 against this point null. It needs a proper prior
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    bayes_factor: Option<String>,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    file: FileOptions,
    #[command(flatten)]
    pub ask: Questions,
}

#[derive(Args)]
#[command(next_help_heading = "Data")]
struct Data {
    /// A table: CSV or the like, gzip, a workbook, or Parquet in a file or a folder. - is standard input
    #[arg(long = "data", value_name = "FILE")]
    path: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
    /// One posterior for each group
    #[arg(long, value_name = "COL[,COL]")]
    by: Option<String>,
    /// Split first: pool, compare and derive only inside each part
    #[arg(long, value_name = "COL[,COL]")]
    within: Option<String>,
    /// One posterior for each row
    #[arg(long)]
    each_row: bool,
    /// The column that names each row
    #[arg(long, value_name = "COL")]
    label: Option<String>,
}

impl Update {
    pub fn request(&self, exec: &Exec) -> Result<credint::Update> {
        let Data { path, inputs, by, within, each_row, label } = &self.data;
        let mut update = credint::Update {
            model: self.model,
            inputs: inputs.0.clone(),
            data: None,
            by: by.clone(),
            within: within.clone(),
            each_row: *each_row,
            label: label.clone(),
            prior: parse_each(PRIOR, &self.prior)?,
            predict: number(PREDICT, &self.predict)?,
            bayes_factor: number(BAYES_FACTOR, &self.bayes_factor)?,
        };
        if let Some(path) = path {
            let purpose = Purpose { hints: update.column_hints(), streams: *each_row };
            update.data = Some(read::table(path, &self.file.options()?, &purpose, exec)?);
        }
        Ok(update)
    }
}

/// The flags that the models take their data from.
struct Inputs(Vec<(Input, Values)>);

impl Inputs {
    fn all() -> Vec<Input> {
        let mut all = Vec::new();
        for input in Model::ALL.iter().flat_map(|model| model.inputs) {
            if !all.contains(input) {
                all.push(*input);
            }
        }
        all
    }
}

impl Args for Inputs {
    fn augment_args(command: Command) -> Command {
        command.args(Self::all().into_iter().map(|Input { setting, symbol, help }| {
            let flag = Arg::new(setting.name()).long(setting.name().replace('_', "-"));
            flag.value_name(symbol).help(help).allow_hyphen_values(true)
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Inputs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given =
            |input: Input| Some((input, matches.get_one::<String>(input.setting.name())?.as_str().into()));
        Ok(Self(Self::all().into_iter().filter_map(given).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
