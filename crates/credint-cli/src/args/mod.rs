//! The command line. A command says where the posteriors come from, and the flags ask questions of them.
//!
//! Each file has a command's flags, and the request that they stand for.

pub mod ask;
pub mod coverage;
pub mod draws;
pub mod file;
pub mod formulas;
pub mod output;
pub mod regress;
pub mod update;
pub mod values;

use clap::{Parser, Subcommand};
use coverage::Coverage;
use draws::Draws;
use formulas::{Prior, Summary};
use regress::Regress;
use update::Update;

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
  credint update binomial --data test.csv --successes bought --by arm --within country --compare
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
