//! The `credint` command as a function, for its binary, its tests and the docs generator.
//!
//! Data flows one way: arguments → a source → named posteriors → questions → a report → a renderer.

mod args;
mod batch;
mod column;
mod error;
mod input;
mod parallel;
mod pipeline;
mod plot;
mod posterior;
mod progress;
mod question;
mod render;
mod report;
mod source;
mod syntax;
mod warning;

use std::ffi::OsString;
use std::io::Write;

use clap::{CommandFactory, Parser};

use crate::args::{Arguments, Command};
use crate::error::{Error, Result};
use crate::pipeline::{Console, answer};

/// Runs the command line `arguments`, whose first is the program's name, and returns the exit status.
///
/// That is 0 for success, 2 for bad input, 3 for a warning under `--strict`, and 1 for any other failure.
pub fn run<T: Into<OsString> + Clone>(
    arguments: impl IntoIterator<Item = T>,
    out: &mut (dyn Write + Send),
    errors: &mut dyn Write,
) -> u8 {
    let outcome = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => dispatch(arguments.command, &mut Console { out, errors }),
        Err(usage) if usage.use_stderr() => {
            let _ = write!(errors, "{}", render::plain(&usage.render().to_string(), true));
            return 2;
        }
        Err(help) => write!(out, "{}", help.render()).map(|()| 0).map_err(Error::writing),
    };
    match outcome.and_then(|status| out.flush().map(|()| status).map_err(Error::writing)) {
        Ok(status) => status,
        Err(error) => error.report(errors),
    }
}

fn dispatch(command: Command, console: &mut Console<'_>) -> Result<u8> {
    match command {
        Command::Summary(summary) => answer(&summary.ask, |_| source::summary(&summary), console),
        Command::Update(update) => {
            answer(&update.ask, |questions| source::update(&update, questions), console)
        }
        Command::Draws(draws) => answer(&draws.ask, |questions| source::draws(&draws, questions), console),
        Command::Regress(regress) => answer(&regress.ask, |_| source::regress(&regress), console),
        Command::Prior(prior) => answer(&prior.ask, |_| source::prior(&prior), console),
        Command::Coverage(coverage) => pipeline::coverage(&coverage, console),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "credint", &mut script);
            console.out.write_all(&script).map(|()| 0).map_err(Error::writing)
        }
    }
}
