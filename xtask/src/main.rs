//! The maintainers' commands: `cargo xtask docs [--check]`, `accuracy` and `bench`.

mod accuracy;
mod bench;
mod command;
mod docs;
mod markdown;
mod worked;

use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "usage: cargo xtask <task>
  docs [--check]  rewrite the manual's transcripts, figures and computed tables, or fail if one is stale
  accuracy        print the worst errors against the references
  bench           run the benchmarks, and rewrite the table in docs/performance.md";

fn run(arguments: &[&str]) -> Result<()> {
    // The manual's commands name their files from the top of the repository.
    std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))?;
    match arguments {
        ["docs"] => docs::rewrite(),
        ["docs", "--check"] => docs::check(),
        ["accuracy"] => accuracy::table().map(|table| print!("{table}")),
        ["bench"] => bench::run(),
        _ => Err(USAGE.into()),
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match run(&arguments.iter().map(String::as_str).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
