//! Draws in tables: CmdStan's, the traces of other samplers, and anyone's.

use std::ops::Range;

use credint::frame::{Gathered, Levels};
use credint::text::excerpt;
use credint::{Exec, Result, Rows, Run, Warning, Within, Worst, refuse};

use super::SamplerFiles;
use super::chains::{Chains, Counting};
use super::file::File;
use super::long::{self, Wide};
use super::plan::{Plan, Role};
use super::stan::Settings;
use super::variables::Wanted;
use crate::read::bytes::Opened;
use crate::read::remarks::said;
use crate::read::setting::CHAIN;
use crate::read::text::Ending;

/// The rows of all the files, before they are put in order.
struct Table {
    /// It has no columns yet.
    run: Run,
    plan: Plan,
    gathered: Gathered,
    chains: Chains,
    /// The positions among the numbers of the columns that count the iterations.
    counters: Vec<usize>,
    /// The first of those that has one value in several rows of a chain.
    repeating: Option<Repeating>,
}

struct Repeating {
    column: usize,
    /// The chains that it was found in.
    chains: Chains,
    how: How,
}

enum How {
    /// It starts again, which may be for a new chain.
    Restarts,
    /// It has this value in several rows.
    Stays(f64),
}

/// `opened` are the `files`.
pub(super) fn read(
    files: &SamplerFiles,
    opened: impl Iterator<Item = Result<Opened>>,
    wanted: Wanted<'_>,
    exec: &Exec,
) -> Result<Run> {
    let table = Table::read(files, opened, wanted, exec)?;
    if let Some(run) = table.widened() {
        return Ok(run);
    }
    table.check_rows_are_draws().within(files.paths[0].display())?;
    Ok(table.into_run())
}

impl Table {
    fn read(
        files: &SamplerFiles,
        opened: impl Iterator<Item = Result<Opened>>,
        wanted: Wanted<'_>,
        exec: &Exec,
    ) -> Result<Self> {
        let open = |(path, opened): (&std::path::PathBuf, Result<Opened>)| {
            File::open(path, opened?, &files.options, exec)
        };
        let mut tables = files.paths.iter().zip(opened).map(open);
        let Some(first) = tables.next().transpose()? else { refuse!(Request, "there are no files of draws") };
        let mut run = first.empty_run();
        let plan = Plan::new(&first, &run, files.chain.as_deref(), wanted)?;
        let labels = plan.chains.len() + plan.keys.len();
        let mut gathered = Gathered::new(plan.numbers.len(), labels);
        let mut ranges = Vec::new();
        for file in [Ok(first)].into_iter().chain(tables).filter(|_| !plan.numbers.is_empty()) {
            let file = file?;
            let wanted = plan.wanted_in(&file, &run.all_names)?;
            let File { frame, format, ending, .. } = file;
            let name = frame.schema().name.clone();
            run.warnings.extend(frame.schema().warnings.iter().cloned());
            let start = gathered.rows();
            let mut scan = frame.scan(&wanted)?;
            // The files are about as long as each other.
            scan.expected_rows = scan.expected_rows.map(|rows| rows.saturating_mul(files.paths.len()));
            let findings = scan.findings.clone();
            gathered.append(scan, exec)?;
            run.warnings.extend(findings()?);
            ranges.push(draws_in(
                &name,
                format.stan(),
                start..gathered.rows(),
                ending.get().copied(),
                &mut run.warnings,
            )?);
        }
        let chains = Chains::new(&ranges, &gathered.labels[..plan.chains.len()]);
        if chains.0.len() > ranges.len() {
            // A column tells them apart, so they are chains.
            run.rows.get_or_insert(Rows::Chain);
        }
        let mut table = Self { run, plan, gathered, chains, counters: Vec::new(), repeating: None };
        table.follow_counters();
        Ok(table)
    }

    /// Puts the chains in the order of each column that counts their iterations.
    fn follow_counters(&mut self) {
        let named = self.plan.numbers.iter().enumerate().filter(|(_, (_, role))| *role == Role::Counter);
        for (column, (name, _)) in named {
            let (chains, how) = match self.chains.counting(&self.gathered.numbers[column], name) {
                Counting::Not => continue,
                Counting::Once(ordered) => {
                    self.counters.push(column);
                    self.chains = ordered;
                    continue;
                }
                Counting::InRuns(runs) => (std::mem::replace(&mut self.chains, runs), How::Restarts),
                Counting::Repeatedly(value) => (Chains(self.chains.0.clone()), How::Stays(value)),
            };
            self.counters.push(column);
            self.repeating.get_or_insert(Repeating { column, chains, how });
        }
    }

    fn keys(&self) -> Vec<(&String, &Levels)> {
        self.plan.keys.iter().zip(&self.gathered.labels[self.plan.chains.len()..]).collect()
    }

    /// Fails if a table that could not be widened still has rows that would be pooled across variables.
    fn check_rows_are_draws(&self) -> Result<()> {
        let Some(Repeating { column, chains, how }) = &self.repeating else { return Ok(()) };
        let counter = &self.plan.numbers[*column].0;
        let varies = |levels: &Levels| {
            chains.0.iter().any(|rows| rows.iter().any(|&row| levels.code(row) != levels.code(rows[0])))
        };
        let key = self.keys().into_iter().find(|(name, levels)| !long::numbers_runs(name) && varies(levels));
        // An ensemble's walkers each have a row in every step.
        let may_be_walkers = self.plan.chains.is_empty() && !counter.to_lowercase().contains("draw");
        match (key, how) {
            (Some((key, _)), _) => refuse!(
                Data,
                "`{}` repeats within a chain, but its draws do not each have one row for every `{}`; if that column tells chains apart, give {CHAIN}",
                excerpt(counter),
                excerpt(key)
            ),
            (None, How::Stays(value)) if !may_be_walkers || !self.stays_evenly(*column) => refuse!(
                Data,
                "`{}` repeats the value {value} within a chain, and no column names those rows; remove the repeats, or give {CHAIN} if a column tells chains apart",
                excerpt(counter)
            ),
            _ => Ok(()),
        }
    }

    /// Whether a counter keeps each value for as many rows, except perhaps the first and the last.
    fn stays_evenly(&self, column: usize) -> bool {
        let stays: Vec<usize> =
            self.gathered.numbers[column].chunk_by(|a, b| a == b).map(<[f64]>::len).collect();
        matches!(&stays[..], [_, inner @ .., _] if inner.iter().all(|&stay| stay > 1 && stay == inner[0]))
    }

    fn into_run(self) -> Run {
        let Self { mut run, plan, gathered, chains, counters, .. } = self;
        // A table that counts nothing is no trace, whatever its columns are called.
        run.usual_burnin.take_if(|_| counters.is_empty());
        if !plan.texts.is_empty() {
            run.warnings
                .insert(0, said(format!("left out {}, which hold text", Worst::from_iter(plan.texts))));
        }
        for (column, ((name, role), values)) in plan.numbers.into_iter().zip(gathered.numbers).enumerate() {
            if role == Role::Divergence {
                run.divergent = Some(values.clone());
            }
            if !counters.contains(&column) {
                run.columns.push((name, values));
            }
        }
        run.select(&chains.0);
        run
    }

    /// The run, if the table is a long one.
    fn widened(&self) -> Option<Run> {
        let keys = self.keys();
        let (chains, counter) = match (&self.repeating, &keys[..]) {
            (Some(Repeating { column, chains, .. }), _) => (chains, self.gathered.numbers[*column].clone()),
            // A melted table has no counter.
            (None, [(_, names)]) if self.counters.is_empty() => {
                (&self.chains, long::occurrences(names, self.gathered.rows()))
            }
            _ => return None,
        };
        let numbers = self.plan.numbers.iter().zip(&self.gathered.numbers).enumerate();
        let others = numbers.filter(|(column, _)| !self.counters.contains(column));
        let others: Vec<(String, Vec<f64>)> =
            others.map(|(_, ((name, _), values))| (name.clone(), values.clone())).collect();
        let Wide { columns, lengths } = long::widen(chains, &counter, &others, &keys)?;
        let is_divergence = |name: &String| self.plan.numbers.contains(&(name.clone(), Role::Divergence));
        Some(Run {
            format: "a long table",
            all_names: columns.iter().map(|(name, _)| name.clone()).collect(),
            divergent: columns.iter().find(|(name, _)| is_divergence(name)).map(|(_, flags)| flags.clone()),
            columns,
            lengths,
            ..self.run.clone()
        })
    }
}

/// Those of a file's `rows` that are draws.
fn draws_in(
    file: &str,
    stan: Option<&Settings>,
    mut rows: Range<usize>,
    ending: Option<Ending>,
    warnings: &mut Vec<Warning>,
) -> Result<Range<usize>> {
    rows.start += stan.map_or(0, |stan| stan.leading_rows);
    if let Some(expected) =
        stan.and_then(|stan| stan.expected_draws).filter(|&expected| rows.len() < expected)
    {
        if ending == Some(Ending::Unterminated) {
            rows.end -= 1;
        }
        warnings
            .push(said(format!("{file} has {} of its {expected} draws: the run is unfinished", rows.len())));
    } else if ending == Some(Ending::Cut) {
        warnings.push(said(format!("{file}: left out the last line, which is cut short")));
    }
    if rows.is_empty() {
        refuse!(Data, "{file} has no draws{}", if stan.is_some() { " after its warm-up" } else { "" });
    }
    Ok(rows)
}
