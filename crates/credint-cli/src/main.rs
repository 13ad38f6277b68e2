//! The `credint` command.

fn main() -> std::process::ExitCode {
    // A panic in the reader of a corrupt file becomes an error, which is all that the user should see.
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !credint_io::read::is_reading_untrusted_file() {
            usual(panic);
        }
    }));
    credint_cli::run(std::env::args_os(), &mut std::io::stdout(), &mut std::io::stderr()).into()
}
