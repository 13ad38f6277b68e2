//! The one way from a source to the screen.

use std::io::Write;

use crate::args::{self, Ask};
use crate::batch::{self, Batch, Batches};
use crate::error::{Error, Result};
use crate::parallel::in_order;
use crate::plot;
use crate::posterior::{Posterior, Role};
use crate::progress::Progress;
use crate::question::{self, Questions, Settings};
use crate::render::{self, Renderer};
use crate::report::{Relations, Report, Row};
use crate::source::{self, Source};
use crate::warning::Concerns;

/// Rows answered before anything is printed. They settle the columns, and any further rows stream.
const HEAD: usize = 2000;

/// Where the answers and the messages go.
pub struct Console<'a> {
    pub out: &'a mut (dyn Write + Send),
    pub errors: &'a mut dyn Write,
}

impl Console<'_> {
    fn print(&mut self, text: &[u8]) -> Result<()> {
        self.out.write_all(text).map_err(Error::writing)
    }

    /// Draws the plot and prints the warnings, and returns the exit status.
    fn conclude(
        &mut self,
        settings: &Settings,
        figure: Option<plot::Figure>,
        warnings: &[String],
    ) -> Result<u8> {
        if let Some(figure) = figure.filter(|_| settings.plot) {
            if settings.format == args::Format::Text {
                self.print(plot::for_terminal(&figure, &std::io::stdout()).as_bytes())?;
            } else {
                let _ = self.errors.write_all(plot::for_terminal(&figure, &std::io::stderr()).as_bytes());
            }
        }
        self.out.flush().map_err(Error::writing)?;
        for warning in warnings {
            let _ = writeln!(self.errors, "warning: {}", render::plain(warning, false));
        }
        Ok(if settings.is_strict && !warnings.is_empty() { 3 } else { 0 })
    }
}

/// Asks the questions of a source's posteriors, and prints the answers.
pub fn answer(
    ask: &Ask,
    open: impl FnOnce(&Questions) -> Result<Source>,
    console: &mut Console<'_>,
) -> Result<u8> {
    let mut questions = Questions::parse(ask)?;
    let Source { about, mut posteriors, mut count, mut warnings } = open(&questions)?;
    posteriors = questions.transformed(posteriors);
    let (mut relations, mut head) = (Relations::default(), HEAD);
    if questions.relate_rows() {
        let mut all = batch::collect(posteriors, Ok)?;
        relations = question::relate(&mut questions, &mut all)?;
        all.retain(|posterior| posterior.role != Role::Hidden);
        (count, head, posteriors) = (Some(all.len()), usize::MAX, batch::of(all));
    }
    if let Some(count) = count {
        let mut progress = Progress::new("answering", Some(count as u64), count > head);
        posteriors =
            Box::new(posteriors.map(move |batch| batch.inspect(|batch| progress.advance(batch.size as u64))));
    }
    let mut taken = 0;
    let first = std::iter::from_fn(|| {
        let batch = if taken < head { posteriors.next() } else { None };
        batch.inspect(|batch| taken += batch.as_ref().map_or(0, |batch| batch.size))
    });
    let rows = batch::collect(first, |posterior| Ok(questions.answer(posterior)))?;
    check_worth_printing(&rows)?;
    if taken < head {
        // This clears the progress bar, and lets the source refuse its input before anything is printed.
        let known = warnings()?;
        (posteriors, warnings) = (Box::new(std::iter::empty()), Box::new(|| Ok(known)));
    }
    let report = Report { questions: &questions, about, rows, relations };
    let figure = plot::prepare(&questions.settings, || plot::of_report(&report, taken < head))?;
    let (renderer, mut concerns) = (render::for_report(&report), Concerns::default());
    report.rows.iter().for_each(|row| concerns.note(row));
    report.relations.comparison.iter().for_each(|comparison| concerns.note_comparison(comparison));
    console.print(&renderer.start())?;
    let rest =
        stream(posteriors, &questions, &*renderer, &mut concerns, console.out).and_then(|()| warnings());
    let mut warnings = rest.inspect_err(|_| drop(console.print(renderer.abandoned().as_bytes())))?;
    warnings.extend(concerns.warnings().chain(report.relations.warnings.iter().cloned()));
    console.print(&renderer.end(&warnings))?;
    console.conclude(&questions.settings, figure, &warnings)
}

/// A failure costs only its own answer, unless it is in the only row, or no row has anything to show.
fn check_worth_printing(rows: &[Row]) -> Result<()> {
    let is_empty = |row: &Row| row.summary.is_none() && !row.failures.is_empty();
    match rows.first().and_then(|row| Some((row, row.failures.first()?))) {
        Some((row, failure)) if rows.len() == 1 || rows.iter().all(is_empty) => {
            Err(row.posterior.blame(failure.clone()))
        }
        _ => Ok(()),
    }
}

fn stream(
    posteriors: Batches<Posterior>,
    questions: &Questions,
    renderer: &dyn Renderer,
    concerns: &mut Concerns,
    out: &mut (dyn Write + Send),
) -> Result<()> {
    let render = |batch: Batch<Posterior>| {
        let (mut text, mut concerns) = (Vec::with_capacity(200 * batch.size), Concerns::default());
        batch.for_each(|posterior| {
            let row = questions.answer(posterior);
            concerns.note(&row);
            renderer.row(&row, &mut text);
            Ok(())
        })?;
        Ok((text, concerns))
    };
    in_order(posteriors, render, |(text, more)| {
        concerns.merge(more);
        out.write_all(&text).map_err(Error::writing)
    })
}

/// Coverage has no posteriors to ask about, so it has a report of its own.
pub fn coverage(arguments: &args::Coverage, console: &mut Console<'_>) -> Result<u8> {
    let settings = Settings::parse(&arguments.output)?;
    let report = source::coverage(arguments, &settings)?;
    let figure = plot::prepare(&settings, || Ok(plot::of_coverage(&report)))?;
    console.print(&render::coverage(&report, &settings))?;
    console.conclude(&settings, figure, &report.warnings)
}
