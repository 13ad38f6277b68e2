//! Where the answers and the messages go, and the exit status that they earn.

use std::io::{self, Write};

use credint::text::{plain, plain_lines};
use credint::{Error, ErrorKind, Exec, Result, Source, Warning};
use credint_io::plot::{Figure, PlotFile, Terminal};
use credint_io::write::{self, Format, failed};

use crate::args::ask::Questions;
use crate::args::coverage::Coverage;
use crate::args::output::Output;
use crate::args::values::as_flag;

#[derive(Debug, Clone, Copy)]
pub enum Status {
    Success = 0,
    Failure = 1,
    BadInput = 2,
    /// There was a warning, under `--strict`.
    Warned = 3,
}

pub struct Console<'a> {
    pub out: &'a mut (dyn Write + Send),
    /// A failure to write here has nowhere to be reported, and is passed over.
    pub errors: &'a mut dyn Write,
}

impl Console<'_> {
    pub fn print(&mut self, text: impl AsRef<[u8]>) -> Result<Status> {
        self.out.write_all(text.as_ref()).and_then(|()| self.out.flush()).map_err(failed)?;
        Ok(Status::Success)
    }

    /// The flags are read before the `source` is opened, so that a slip in one costs no waiting.
    pub fn answer<S: Into<Source>>(
        &mut self,
        questions: &Questions,
        source: impl FnOnce() -> Result<S>,
        exec: &Exec,
    ) -> Result<Status> {
        let output = &questions.output;
        let ask = questions.request()?;
        let plot_file = output.plot_file()?;
        let (report, rest) = credint::start(source()?, &ask, exec)?;
        let figure = drawn(output, plot_file, || Figure::of(&report, rest.is_empty()))?;
        let warnings = write::stream(&report, rest, &output.options(), self.out)?;
        self.conclude(output, figure, &warnings)
    }

    pub fn coverage(&mut self, arguments: &Coverage, exec: &Exec) -> Result<Status> {
        let output = &arguments.output;
        let plot_file = output.plot_file()?;
        let report = arguments.request()?.run(&output.request()?, exec)?;
        let figure = drawn(output, plot_file, || Figure::of_coverage(&report))?;
        self.print(write::coverage(&report, &output.options()))?;
        self.conclude(output, figure, &report.warnings)
    }

    /// Shows the plot and the warnings.
    fn conclude(&mut self, output: &Output, figure: Option<Figure>, warnings: &[Warning]) -> Result<Status> {
        self.out.flush().map_err(failed)?;
        if let Some(figure) = figure.filter(|_| output.plot) {
            if output.options().format == Format::Text {
                self.print(figure.to_text(Terminal::of(&io::stdout())))?;
            } else {
                let _ = write!(self.errors, "{}", figure.to_text(Terminal::of(&io::stderr())));
            }
        }
        for warning in warnings {
            let _ = writeln!(self.errors, "warning: {}", plain(&warning.message().spelled(as_flag)));
        }
        Ok(if output.strict && !warnings.is_empty() { Status::Warned } else { Status::Success })
    }

    pub fn report(&mut self, error: &Error) -> Status {
        use credint::core::Error::{Accuracy, Memory};
        let status = match error.kind() {
            // Whoever reads the output has seen enough.
            ErrorKind::Write(io::ErrorKind::BrokenPipe) => return Status::Success,
            ErrorKind::Write(_) | ErrorKind::Statistics(Accuracy(_) | Memory { .. }) => Status::Failure,
            _ => Status::BadInput,
        };
        let _ = writeln!(self.errors, "error: {}", plain_lines(&error.message().spelled(as_flag)));
        status
    }
}

/// Builds the figure if one is wanted, and saves it if there is a file for it.
fn drawn(
    output: &Output,
    file: Option<PlotFile>,
    build: impl FnOnce() -> Result<Figure>,
) -> Result<Option<Figure>> {
    let figure = output.wants_plot().then(build).transpose()?;
    if let Some((file, figure)) = file.zip(figure.as_ref()) {
        file.save(figure)?;
    }
    Ok(figure)
}
