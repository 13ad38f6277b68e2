//! The `credint` command as a function, for its binary, its tests and the docs generator.
//!
//! It turns flags into a request for the crate `credint`, and hands the report to `credint-io`.

mod args;
mod console;
mod progress;

use std::ffi::OsString;
use std::io::Write;
use std::sync::Arc;

use clap::{CommandFactory, Parser};
use credint::text::plain_lines;
use credint::{Exec, Result};

use crate::args::{Arguments, Command};
use crate::console::{Console, Status};

/// Runs the command line `arguments`, whose first is the program's name, and returns the exit status.
///
/// That is 0 for success, 2 for bad input, 3 for a warning under `--strict`, and 1 for any other failure.
pub fn run<T: Into<OsString> + Clone>(
    arguments: impl IntoIterator<Item = T>,
    out: &mut (dyn Write + Send),
    errors: &mut dyn Write,
) -> u8 {
    let mut console = Console { out, errors };
    let outcome = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => dispatch(arguments.command, &mut console),
        Err(usage) if usage.use_stderr() => {
            let _ = write!(console.errors, "{}", plain_lines(&usage.render().to_string()));
            Ok(Status::BadInput)
        }
        Err(help) => console.print(help.render().to_string()),
    };
    outcome.unwrap_or_else(|error| console.report(&error)) as u8
}

fn dispatch(command: Command, console: &mut Console<'_>) -> Result<Status> {
    let exec = &Exec::default().with_progress(Arc::new(progress::Bars));
    match command {
        Command::Summary(summary) => console.answer(&summary.ask, || summary.request(), exec),
        Command::Update(update) => console.answer(&update.ask, || update.request(exec), exec),
        Command::Draws(draws) => console.answer(&draws.ask, || draws.request(), exec),
        Command::Regress(regress) => console.answer(&regress.ask, || regress.request(exec), exec),
        Command::Prior(prior) => console.answer(&prior.ask, || prior.request(), exec),
        Command::Coverage(coverage) => console.coverage(&coverage, exec),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "credint", &mut script);
            console.print(script)
        }
    }
}
