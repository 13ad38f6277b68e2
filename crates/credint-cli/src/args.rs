//! The command line. A command says where the posteriors come from, and the flags ask questions of them.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

/// Exact Bayesian credible intervals, probabilities and decisions.
#[derive(Parser)]
#[command(
    name = "credint",
    version,
    max_term_width = 110,
    after_help = "Examples:
  credint summary 'beta(9, 5)' --prob '>0.5'
  credint update binomial --data players.csv --successes retained --by version --compare
  credint draws fit_*.csv

Each command's --help has more."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Summarise posteriors given as formulas
    #[command(after_help = "Examples:
  credint summary 'beta(9, 5)' --prob '>0.5' --prob '0.4..0.6'
  credint summary p='beta(9, 5)' --derive 'odds = p/(1-p)' --prob 'odds > 2'
  credint summary '0.3*beta(2, 8) + 0.7*beta(9, 5)' --plot
  credint summary 'logdensity(-(x^2-4)^2/2, -inf, inf)'")]
    Summary(Summary),
    /// Update a prior with data
    #[command(after_help = "Examples:
  credint update binomial --successes 8 --trials 12 --prior flat
  credint update binomial --data players.csv --successes retained --by version --compare
  credint update normal --prior 'normal(0, var=0.1)' --n 20 --mean 0.805 --known-var 0.7
  credint update poisson --data sales.csv --counts sold --predict 6 --loss 'linear(under=19, over=1)'

With --data, each data option takes a column's name or an expression over columns ('after - before').
Without it, each takes a number or a list of numbers.")]
    Update(Box<Update>),
    /// Summarise MCMC draws: CmdStan, ArviZ, BEAST, MrBayes, CODA or any table
    #[command(after_help = "Examples:
  credint draws fit_1.csv fit_2.csv fit_3.csv fit_4.csv
  credint draws trace.nc --vars 'mu,theta*' --derive 'gap = theta[a] - theta[b]'
  credint draws run1.log run2.log --burnin 10%
  credint draws CODAindex.txt CODAchain1.txt CODAchain2.txt")]
    Draws(Draws),
    /// Fit a linear regression, with ridge or lasso as a prior
    #[command(after_help = "Examples:
  credint regress 'mpg ~ wt + hp' --data cars.csv --predict 'wt=3, hp=150'
  credint regress 'y ~ .' --data table.csv --standardize --prior 'normal(0, 10)'
  credint regress 'y ~ .' --data table.csv --standardize --prior 'laplace(0, 5)' --known-sd 54")]
    Regress(Regress),
    /// Find the prior that matches two statements of belief
    #[command(after_help = "Examples:
  credint prior beta --quantile 0.025=0.1 --quantile 0.975=0.4
  credint prior gamma --mode 2 --sd 1.5")]
    Prior(Prior),
    /// See how often each interval holds the truth
    #[command(after_help = "Examples:
  credint coverage binomial --prior 'beta(3, 3)' --n 20
  credint coverage binomial --prior 'beta(3, 3)' --n 20 --truth 0.9 --truth 'beta(1, 1)'
  credint coverage normal --prior 'normal(0, 1)' --n 5 --known-sd 2 --simulate 40000")]
    Coverage(Coverage),
    /// Print a shell's completion script
    #[command(after_help = "Example:
  credint completions bash > ~/.local/share/bash-completion/completions/credint")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub struct Summary {
    /// Independent posteriors, such as 'beta(9, 5)' or A='gamma(3, rate=2)'
    #[arg(required = true, value_name = "[NAME=]DIST")]
    pub posteriors: Vec<String>,
    #[command(flatten)]
    pub ask: Ask,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ModelName {
    /// A probability, from --successes [--trials]
    Binomial,
    /// A rate, from --counts [--exposure]
    Poisson,
    /// A rate, from --times [--events]
    Exponential,
    /// A mean (and sd), from --values, or from --n and --mean
    Normal,
    /// Shares, from --counts or --values
    Categorical,
    /// An upper bound, from --values
    Uniform,
}

#[derive(Args)]
pub struct Update {
    /// The model
    #[arg(ignore_case = true)]
    pub model: ModelName,
    /// jeffreys (the default), flat, a distribution, empirical or hierarchical. Repeat it to compare priors
    #[arg(long, value_name = "DIST")]
    pub prior: Vec<String>,
    /// Report what will be observed next: successes in N trials, counts over exposure N, or the mean of N values
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    pub predict: Option<String>,
    /// The Bayes factor BF10 against this point null. It needs a proper prior
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub bayes_factor: Option<String>,
    #[command(flatten)]
    pub data: Data,
    #[command(flatten)]
    pub file: FileOptions,
    #[command(flatten)]
    pub ask: Ask,
}

#[derive(Args)]
#[command(next_help_heading = "Data")]
pub struct Data {
    /// A table: CSV or the like, gzip, xlsx or Parquet. - is standard input
    #[arg(long = "data", value_name = "FILE")]
    pub path: Option<PathBuf>,
    /// Successes, or outcomes such as TRUE/FALSE
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    pub successes: Option<String>,
    /// Trials [default: 1 a row]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    pub trials: Option<String>,
    /// Counts of events, or of each category
    #[arg(long, value_name = "K", allow_hyphen_values = true)]
    pub counts: Option<String>,
    /// The exposure of each count [default: 1 a row]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub exposure: Option<String>,
    /// Times to an event
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    pub times: Option<String>,
    /// Events at each time; 0 marks a censored time [default: 1 a row]
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    pub events: Option<String>,
    /// Measurements, or categories
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    pub values: Option<String>,
    /// The size of a sample that is given by its summary
    #[arg(long, value_name = "N", allow_hyphen_values = true, requires = "mean", conflicts_with = "values")]
    pub n: Option<String>,
    /// That sample's mean
    #[arg(long, value_name = "M", allow_hyphen_values = true, requires = "n")]
    pub mean: Option<String>,
    /// That sample's sd, with divisor n - 1
    #[arg(long, value_name = "S", allow_hyphen_values = true, requires = "n")]
    pub sample_sd: Option<String>,
    /// The true sd of one value
    #[arg(long, value_name = "S", allow_hyphen_values = true, conflicts_with = "known_var")]
    pub known_sd: Option<String>,
    /// The true variance of one value
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    pub known_var: Option<String>,
    /// One posterior for each group
    #[arg(long, value_name = "COL[,COL]", requires = "path", conflicts_with = "each_row")]
    pub by: Option<String>,
    /// One posterior for each row
    #[arg(long)]
    pub each_row: bool,
    /// The column that names each row
    #[arg(long, value_name = "COL", requires = "path")]
    pub label: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, ValueEnum)]
pub enum DecimalMark {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading files")]
pub struct FileOptions {
    /// The sheet of a workbook, by name or by number from 1
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The text encoding, such as utf-8 or windows-1252 [default: detected]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<String>,
    /// The decimal mark, where a number such as 1,234 could be read two ways
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum HpdChoice {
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
    pub files: Vec<PathBuf>,
    /// The variables to show, separated by commas; * is the only wildcard
    #[arg(long, value_name = "NAMES")]
    pub vars: Vec<String>,
    /// Draws to drop from the start of each chain: a count, or a share such as 10%
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    pub burnin: Option<String>,
    /// The column of weights
    #[arg(long, value_name = "COL", conflicts_with = "log_weights")]
    pub weights: Option<String>,
    /// The column of log weights
    #[arg(long, value_name = "COL")]
    pub log_weights: Option<String>,
    /// Variables that are angles in radians
    #[arg(long, value_name = "NAMES")]
    pub circular: Vec<String>,
    /// How the HPD is found
    #[arg(long, value_name = "RULE", default_value = "auto")]
    pub hpd: HpdChoice,
    #[command(flatten)]
    pub file: FileOptions,
    #[command(flatten)]
    pub ask: Ask,
}

#[derive(Args)]
pub struct Regress {
    /// Such as 'y ~ a + b', or 'y ~ .' for every other column
    pub formula: String,
    /// A table: CSV or the like, gzip, xlsx or Parquet. - is standard input
    #[arg(long, value_name = "FILE")]
    pub data: PathBuf,
    /// The prior on each slope: flat, 'normal(0, tau)' for ridge, or 'laplace(0, b)' for the lasso
    #[arg(long, value_name = "DIST", default_value = "flat")]
    pub prior: String,
    /// The true sd of the noise
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    pub known_sd: Option<String>,
    /// Centre the predictors, divide each by its sd, and report on that scale
    #[arg(long, alias = "standardise")]
    pub standardize: bool,
    /// Add a new observation at these predictors, such as 'a=3, b=150'
    #[arg(long, value_name = "VALUES")]
    pub predict: Vec<String>,
    #[command(flatten)]
    pub file: FileOptions,
    #[command(flatten)]
    pub ask: Ask,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FamilyName {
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
    pub family: FamilyName,
    /// The prior's mean
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    pub mean: Option<String>,
    /// Its mode
    #[arg(long, value_name = "M", allow_hyphen_values = true)]
    pub mode: Option<String>,
    /// Its standard deviation
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    pub sd: Option<String>,
    /// The probability P that it lies below X
    #[arg(long, value_name = "P=X", allow_hyphen_values = true)]
    pub quantile: Vec<String>,
    #[command(flatten)]
    pub ask: Ask,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum CoverageModel {
    Binomial,
    Poisson,
    Normal,
}

#[derive(Args)]
pub struct Coverage {
    /// The model
    #[arg(ignore_case = true)]
    pub model: CoverageModel,
    /// The prior behind the credible intervals
    #[arg(long, value_name = "DIST", default_value = "jeffreys")]
    pub prior: String,
    /// The trials, the exposure, or the number of values
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    pub n: String,
    /// The true sd of one value, for the normal model
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    pub known_sd: Option<String>,
    /// A fixed true value, or a distribution to draw it from [default: the prior]
    #[arg(long, value_name = "X|DIST", allow_hyphen_values = true)]
    pub truth: Vec<String>,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Args)]
#[command(next_help_heading = "Questions")]
pub struct Ask {
    /// A probability: '>0.5' or '0.4..0.6' of each posterior, or an event with names such as 'B > A'
    #[arg(long, value_name = "EVENT", allow_hyphen_values = true)]
    pub prob: Vec<String>,
    /// Replace each posterior with this function of x
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    pub transform: Option<String>,
    /// Add a posterior computed from named ones
    #[arg(long, value_name = "NAME = EXPR")]
    pub derive: Vec<String>,
    /// The best estimate under squared, absolute, zero-one[(tolerance)], linear(under=U, over=O),
    /// quadratic(under=U, over=O), linex(c), huber(delta), or an expression in `estimate` and `x`
    #[arg(long, value_name = "LOSS", allow_hyphen_values = true)]
    pub loss: Vec<String>,
    /// The share of the posterior in a range of practical equivalence, and where the HPD lies
    #[arg(long, value_name = "LO,HI", allow_hyphen_values = true)]
    pub rope: Option<String>,
    /// P(best) and the expected loss of each posterior, and its difference and lift against the first
    #[arg(long)]
    pub compare: bool,
    /// Compare against this posterior instead of the first
    #[arg(long, value_name = "NAME", requires = "compare", allow_hyphen_values = true)]
    pub baseline: Option<String>,
    /// The lowest is best
    #[arg(long, requires = "compare")]
    pub lower_is_better: bool,
    #[command(flatten)]
    pub output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Csv,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// The probability that each interval holds: 0.95, 95%, or several such as 0.5,0.89
    #[arg(long, value_name = "MASS", default_value = "0.95", allow_hyphen_values = true)]
    pub mass: Vec<String>,
    /// JSON and CSV carry full precision
    #[arg(long, default_value = "text", ignore_case = true)]
    pub format: Format,
    /// Fix the decimals of text
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(0..=30))]
    pub digits: Option<u8>,
    /// Draw a plot in the terminal
    #[arg(long)]
    pub plot: bool,
    /// Save a plot as .svg or .png
    #[arg(long, value_name = "FILE")]
    pub plot_file: Option<PathBuf>,
    /// Answer from N seeded draws instead of exactly
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    pub simulate: Option<String>,
    /// The seed of any simulation
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// Exit with status 3 if there is a warning
    #[arg(long)]
    pub strict: bool,
}
