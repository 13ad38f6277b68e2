//! The one way from a source to a report.

use crate::ask::Ask;
use crate::error::Result;
use crate::exec::batch::{self, Batch, Batches};
use crate::exec::{Exec, Stage};
use crate::method::Method;
use crate::posterior::{Posterior, Role};
use crate::question;
use crate::question::answer::Answerer;
use crate::question::kinds::{Context, Question, Shown};
use crate::question::world::World;
use crate::report::{Answers, Concerns, Report, Row};
use crate::source::opened::{LateWarnings, Needs, Opened, Source};
use crate::transform::transformed;
use crate::warning::Warning;

/// The rows that [`start`] answers before it returns. They are enough to settle a table's columns and their widths.
const FIRST_ROWS: usize = 2000;
/// It goes on while none of them has an answer, until it holds this many. The fault is then in the request.
const MOST_EMPTY_ROWS: usize = 100_000;

/// Asks the questions of a source's posteriors.
///
/// A row that has no answer gets a gap and a warning, and the others are still answered. Fails if the request or the
/// data are bad, or if no row has an answer.
pub fn run(source: impl Into<Source>, ask: &Ask, exec: &Exec) -> Result<Report> {
    let (mut report, rest) = begin(source.into(), ask, exec, usize::MAX)?;
    report.warnings = rest.finish(|_| (), |(), _| (), |()| Ok(()))?;
    Ok(report)
}

/// As [`run`], for more rows than should be held in memory: the report has the first 2,000 or so, and the rest stream.
///
/// A question across rows needs them all at once, so then the report has them all.
///
/// ```
/// # use credint::{Ask, Exec, Model, Update, input::{SUCCESSES, TRIALS}};
/// let counts: Vec<f64> = (0..5000).map(f64::from).collect();
/// let update = Update::new(Model::BINOMIAL).with(SUCCESSES, counts).with(TRIALS, 5000.0).each_row();
/// let (report, rest) = credint::start(update, &Ask::default(), &Exec::default())?;
/// let mut rows = report.rows.len();
/// rest.finish(|_| 0, |count, _row| *count += 1, |count| Ok(rows += count))?;
/// assert_eq!(rows, 5000);
/// # Ok::<(), credint::Error>(())
/// ```
pub fn start(source: impl Into<Source>, ask: &Ask, exec: &Exec) -> Result<(Report, Rest)> {
    begin(source.into(), ask, exec, FIRST_ROWS)
}

/// The rows that follow a report's own, and the warnings about them all.
#[must_use = "the warnings, and any further rows, come from `finish`"]
pub struct Rest {
    /// None if the report has every row.
    posteriors: Option<Batches<Posterior>>,
    answerer: Answerer,
    exec: Exec,
    of_source: LateWarnings,
    concerns: Concerns,
    /// Whether one of the report's own rows is simulated, so that a table has columns for saying so.
    shows_simulation: bool,
    of_questions: Vec<Warning>,
}

fn begin(source: Source, ask: &Ask, exec: &Exec, first_rows: usize) -> Result<(Report, Rest)> {
    ask.check()?;
    let names = question::names_across(ask);
    let relates_rows = names.is_some();
    let needs = Needs {
        keep: ask.keep,
        names: names.unwrap_or_default(),
        is_simulated: ask.simulate.is_some(),
        exec,
    };
    let Opened { about, posteriors, count, warnings } = source.open(&needs)?;
    let mut report = Report {
        about,
        masses: ask.mass.clone(),
        transform: ask.transform.clone(),
        simulation: ask.simulation(),
        rows: Vec::new(),
        sections: Vec::new(),
        appendices: Vec::new(),
        warnings: Vec::new(),
        answers: Answers::default(),
    };
    let mut rest = Rest {
        posteriors: None,
        answerer: Answerer { masses: ask.mass.clone(), simulation: report.simulation, questions: Vec::new() },
        exec: exec.clone(),
        of_source: warnings,
        concerns: Concerns::default(),
        shows_simulation: false,
        of_questions: Vec::new(),
    };
    let posteriors = prepared(posteriors, ask);
    if relates_rows {
        let all = batch::collect(exec, posteriors, |posterior| posterior)?;
        if all.is_empty() {
            // Only the source can say why it has no rows.
            (rest.of_source)()?;
        }
        report.simulation = ask.simulation_shared_by(all.iter().filter(|each| !each.part.is_whole()).count());
        rest.answerer.simulation = report.simulation;
        let all = rest.plan(ask, all, &mut report)?;
        let count = all.len();
        report.rows = rest.answer_first(batch::of(all), Some(count), usize::MAX)?;
    } else {
        rest.plan(ask, Vec::new(), &mut report)?;
        report.rows = rest.answer_first(posteriors, count, first_rows)?;
    }
    Ok((report, rest))
}

/// The posteriors after a forced simulation and a transform.
fn prepared(posteriors: Batches<Posterior>, ask: &Ask) -> Batches<Posterior> {
    let is_simulated = ask.simulate.is_some();
    let transform = ask.transform.clone();
    let keeps_formula = ask.keep.formula;
    if !is_simulated && transform.is_none() {
        return posteriors;
    }
    batch::expand(posteriors, move |mut posterior: Posterior, emit| {
        if is_simulated && posterior.exact().is_some() {
            posterior.method = Method::Simulation;
        }
        match &transform {
            Some(transform) => emit(transformed(posterior, transform, keeps_formula)?),
            None => emit(posterior),
        }
    })
}

/// A failure costs only its own answer, unless it is in the only row, or no row has anything to show.
fn check_worth_showing(rows: &[Row]) -> Result<()> {
    match rows.first().and_then(|row| Some((row, row.failures().first()?))) {
        Some((row, failure)) if rows.len() == 1 || rows.iter().all(Row::has_failed) => {
            Err(row.posterior.blame(failure.clone()))
        }
        _ => Ok(()),
    }
}

impl Rest {
    /// Lays out the report, and answers the questions across `posteriors`. Returns those that get a row, part by part.
    fn plan(&mut self, ask: &Ask, posteriors: Vec<Posterior>, report: &mut Report) -> Result<Vec<Posterior>> {
        let questions = question::asked(&Context { ask, about: &report.about, posteriors: &posteriors });
        let mut worlds = World::split(posteriors, report.simulation, &self.exec);
        let mut shown: Vec<Shown> = questions.iter().map(|_| Shown::default()).collect();
        for adds_rows in [true, false] {
            for (question, shown) in questions.iter().zip(&mut shown) {
                if let Question::Across(question) = question
                    && question.adds_rows() == adds_rows
                {
                    *shown = question.answer(&mut worlds, &mut report.answers)?;
                }
            }
        }
        for (question, shown) in questions.into_iter().zip(shown) {
            report.sections.extend(shown.sections);
            report.appendices.extend(shown.appendix);
            self.of_questions.extend(shown.warnings);
            if let Question::OfEach(question) = question {
                report.sections.extend(question.sections());
                self.answerer.questions.push(question);
            }
        }
        let posteriors = worlds.into_iter().flat_map(|world| world.posteriors);
        Ok(posteriors.filter(|posterior| posterior.role != Role::Hidden).collect())
    }

    /// Answers about `most` of the `count` posteriors, and keeps any others for later.
    fn answer_first(
        &mut self,
        mut posteriors: Batches<Posterior>,
        count: Option<usize>,
        most: usize,
    ) -> Result<Vec<Row>> {
        if let Some(count) = count {
            let mut meter = self.exec.begin(Stage {
                label: "answering",
                total: Some(count as u64),
                streams: count > most,
            });
            posteriors =
                Box::new(posteriors.map(move |batch| batch.inspect(|batch| meter(batch.size as u64))));
        }
        let mut rows = Vec::new();
        let mut has_more = true;
        while has_more && rows.len() < MOST_EMPTY_ROWS && rows.iter().all(Row::has_failed) {
            let mut taken = 0;
            let next = std::iter::from_fn(|| {
                let batch = if taken < most { posteriors.next()? } else { return None };
                taken += batch.as_ref().map_or(0, |batch| batch.size);
                Some(batch)
            });
            rows.extend(batch::collect(&self.exec, next, |posterior| self.answerer.answer(posterior))?);
            has_more = taken >= most;
        }
        check_worth_showing(&rows)?;
        for row in &rows {
            self.concerns.note(row);
        }
        if has_more {
            self.posteriors = Some(posteriors);
            self.shows_simulation = rows.iter().any(|row| row.method() == Method::Simulation);
        } else {
            // The source may yet refuse its input, and should do so before anything is shown.
            (self.of_source)()?;
        }
        Ok(rows)
    }

    /// Whether the report has every row.
    pub fn is_empty(&self) -> bool {
        self.posteriors.is_none()
    }

    /// Answers the remaining rows a batch at a time, and returns the warnings about the whole run.
    ///
    /// On any thread, `new` makes a buffer for about so many rows, and `add` puts each of them in it. `sink` then takes
    /// the buffers in order.
    pub fn finish<B>(
        self,
        new: impl Fn(usize) -> B + Sync,
        add: impl Fn(&mut B, Row) + Sync,
        mut sink: impl FnMut(B) -> Result<()> + Send,
    ) -> Result<Vec<Warning>> {
        let Self { posteriors, answerer, exec, of_source, mut concerns, shows_simulation, of_questions } =
            self;
        let answer = |batch: Batch<Posterior>| {
            let mut buffer = new(batch.size);
            let mut concerns = Concerns::default();
            batch.for_each(&mut |posterior| {
                let row = answerer.answer(posterior);
                concerns.note(&row);
                if row.method() == Method::Simulation && !shows_simulation {
                    concerns.simulated_late.note(row.name());
                }
                add(&mut buffer, row);
                exec.check()
            })?;
            Ok((buffer, concerns))
        };
        exec.in_order(posteriors.into_iter().flatten(), answer, |(buffer, more)| {
            concerns.merge(more);
            sink(buffer)
        })?;
        Ok(of_source()?.into_iter().chain(concerns.warnings()).chain(of_questions).collect())
    }
}

impl std::fmt::Debug for Rest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rest").field("is_empty", &self.is_empty()).finish_non_exhaustive()
    }
}
