//! The `credint` command.

fn main() -> std::process::ExitCode {
    credint_cli::run(std::env::args_os(), &mut std::io::stdout(), &mut std::io::stderr()).into()
}
