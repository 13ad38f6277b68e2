//! Draws in tables: CmdStan's, the traces of other samplers, and anyone's.

use std::ops::Range;

use credint::frame::{Gathered, Levels};
use credint::text::excerpt;
use credint::{Exec, Result, Run, Warning, Worst, refuse};

use super::SamplerFiles;
use super::chains::{Chains, Counting};
use super::file::{File, Format};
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
    /// A value that is repeated. None where the column starts again, which may be for a new chain.
    value: Option<f64>,
}

/// `opened` are the `files`.
pub(super) fn read(
    files: &SamplerFiles,
    opened: impl Iterator<Item = Result<Opened>>,
    wanted: Wanted<'_>,
    exec: &Exec,
) -> Result<Run> {
    let table = Table::read(files, opened, wanted, false, exec)?;
    let Some(repeating) = &table.repeating else { return Ok(table.into_run(wanted)) };
    // Any column may be the one that names a long table's rows. A pipe cannot be read again for it.
    let can_read_again = files.paths.iter().all(|path| path != "-" && (path.is_file() || path.is_dir()));
    let whole = (table.plan.leaves_columns_out && can_read_again)
        .then(|| Table::read(files, files.opened(exec), &|_| true, true, exec));
    if let Some(run) = whole.transpose()?.as_ref().unwrap_or(&table).widened() {
        return Ok(run);
    }
    let Some(value) = repeating.value else { return Ok(table.into_run(wanted)) };
    refuse!(
        Data,
        "{}: `{}` repeats the value {value} within a chain, so the rows are not one for each draw; give {CHAIN} if a \
         column tells chains apart, or else a file in which every draw has the same rows",
        files.paths[0].display(),
        excerpt(&table.plan.numbers[repeating.column].0)
    )
}

impl Table {
    fn read(
        files: &SamplerFiles,
        opened: impl Iterator<Item = Result<Opened>>,
        wanted: Wanted<'_>,
        reads_texts: bool,
        exec: &Exec,
    ) -> Result<Self> {
        let open = |(path, opened): (&std::path::PathBuf, Result<Opened>)| {
            File::open(path, opened?, &files.options, exec)
        };
        let mut tables = files.paths.iter().zip(opened).map(open);
        let Some(first) = tables.next().transpose()? else { refuse!(Request, "there are no files of draws") };
        let mut run = first.empty_run();
        let plan = Plan::new(&first, &run, files.chain.as_deref(), wanted)?;
        let labels = plan.chains.len() + if reads_texts { plan.texts.len() } else { 0 };
        let mut gathered = Gathered::new(plan.numbers.len(), labels);
        let mut ranges = Vec::new();
        for file in [Ok(first)].into_iter().chain(tables).filter(|_| !plan.numbers.is_empty()) {
            let file = file?;
            let wanted = plan.wanted_in(&file, &run.all_names, reads_texts)?;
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
            let stan = if let Format::Stan(settings) = &format { Some(settings) } else { None };
            ranges.push(draws_in(
                &name,
                stan,
                start..gathered.rows(),
                ending.get().copied(),
                &mut run.warnings,
            )?);
        }
        let chains = Chains::new(&ranges, &gathered.labels[..plan.chains.len()]);
        let mut table = Self { run, plan, gathered, chains, counters: Vec::new(), repeating: None };
        table.follow_counters();
        Ok(table)
    }

    /// Puts the chains in the order of each column that counts their iterations.
    fn follow_counters(&mut self) {
        let named = self.plan.numbers.iter().enumerate().filter(|(_, (_, role))| *role == Role::Counter);
        for (column, (name, _)) in named {
            let (chains, value) = match self.chains.counting(&self.gathered.numbers[column], name) {
                Counting::Not => continue,
                Counting::Once(ordered) => {
                    self.counters.push(column);
                    self.chains = ordered;
                    continue;
                }
                Counting::InRuns(runs) => (std::mem::replace(&mut self.chains, runs), None),
                Counting::Repeatedly(value) => (Chains(self.chains.0.clone()), Some(value)),
            };
            self.counters.push(column);
            self.repeating.get_or_insert(Repeating { column, chains, value });
        }
    }

    fn into_run(self, wanted: Wanted<'_>) -> Run {
        let Self { mut run, plan, gathered, chains, counters, .. } = self;
        if !plan.texts.is_empty() {
            run.warnings
                .insert(0, said(format!("left out {}, which hold text", Worst::from_iter(plan.texts))));
        }
        for (column, ((name, role), values)) in plan.numbers.into_iter().zip(gathered.numbers).enumerate() {
            if role == Role::Divergence {
                run.divergent = Some(values.clone());
            }
            if role == Role::Weights || (wanted(&name) && !counters.contains(&column)) {
                run.columns.push((name, values));
            }
        }
        run.select(&chains.0);
        run
    }

    /// The run, if the table is a long one.
    fn widened(&self) -> Option<Run> {
        let Repeating { column, chains, .. } = self.repeating.as_ref()?;
        let numbers = self.plan.numbers.iter().zip(&self.gathered.numbers).enumerate();
        let others = numbers.filter(|(column, _)| !self.counters.contains(column));
        let others: Vec<(String, Vec<f64>)> =
            others.map(|(_, ((name, _), values))| (name.clone(), values.clone())).collect();
        let texts: Vec<(&String, &Levels)> =
            self.plan.texts.iter().zip(&self.gathered.labels[self.plan.chains.len()..]).collect();
        let Wide { columns, lengths } =
            long::widen(chains, &self.gathered.numbers[*column], &others, &texts)?;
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
