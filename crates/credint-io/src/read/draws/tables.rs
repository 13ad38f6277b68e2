//! Draws in tables: CmdStan's, BEAST's and MrBayes' traces, and anyone's.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use credint::frame::{self, Chunk, Gathered, Quantity, Scan};
use credint::text::excerpt;
use credint::{Exec, Message, Result, Run, Warning, Worst, refuse};

use super::chains::Chains;
use super::stan::{self, Settings};
use super::variables::{Wanted, check_same_model};
use crate::read::bytes::Opened;
use crate::read::decode::TextChunk;
use crate::read::open::text_table;
use crate::read::options::{Options, Purpose};
use crate::read::table::TextTable;

/// Names of columns that may count the iterations. One is hidden only if it really does.
const COUNTERS: [&str; 10] =
    ["draw", ".draw", "iteration", ".iteration", "iter", "sample", "state", "gen", "generation", "step"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Counter,
    Divergence,
    Variable,
}

/// One file, with its variables' names.
struct File {
    table: TextTable,
    names: Vec<String>,
    stan: Option<Settings>,
}

impl File {
    fn open(opened: Opened, options: &Options) -> Result<Self> {
        let table = text_table(opened, options, &Purpose::default())?;
        let stan = Settings::of(&table.preamble);
        let fields = &table.schema.fields;
        let names = if fields == &[""] {
            vec!["x".into()]
        } else if stan.is_some() || fields.iter().any(|name| name == "lp__") {
            fields.iter().map(|name| stan::variable_name(name)).collect()
        } else {
            fields.clone()
        };
        Ok(Self { table, names, stan })
    }

    fn name(&self) -> &str {
        &self.table.schema.name
    }

    fn model(&self) -> Option<&str> {
        self.stan.as_ref()?.model.as_deref()
    }

    /// Each variable's position. Fails if two share a name.
    fn positions(&self) -> Result<HashMap<&str, usize>> {
        let mut positions = HashMap::new();
        for (position, name) in self.names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            if positions.insert(name.as_str(), position).is_some() {
                refuse!(Data, "{} has two columns named `{}`", self.name(), excerpt(name));
            }
        }
        Ok(positions)
    }
}

/// What is read from every file, which the first one settles.
struct Plan {
    first_file: String,
    model: Option<String>,
    chain: Option<String>,
    numbers: Vec<(String, Role)>,
}

impl Plan {
    fn new(file: &File, wanted: Wanted<'_>, warnings: &mut Vec<Warning>) -> Self {
        let model = file.model().map(String::from);
        let mut plan = Self { first_file: file.name().into(), model, chain: None, numbers: Vec::new() };
        // Stan's variables may have any name, and a lone column is always the variable.
        let is_open_to_guesses = file.stan.is_none() && file.names.len() > 1;
        let holds_text = |field| is_open_to_guesses && file.table.sample.holds_text(field);
        let mut texts = Vec::new();
        for (field, name) in file.names.iter().enumerate() {
            match name.to_lowercase().as_str() {
                _ if file.table.schema.is_index(field) && file.names.len() > 1 => {}
                "chain__" | ".chain" => drop(plan.chain.get_or_insert(name.clone())),
                "chain" if file.stan.is_none() => drop(plan.chain.get_or_insert(name.clone())),
                "divergent__" | "n_divergent__" => plan.numbers.push((name.clone(), Role::Divergence)),
                counter if is_open_to_guesses && COUNTERS.contains(&counter) && !holds_text(field) => {
                    plan.numbers.push((name.clone(), Role::Counter));
                }
                _ if !wanted(name) => {}
                _ if holds_text(field) => texts.push(name),
                _ => plan.numbers.push((name.clone(), Role::Variable)),
            }
        }
        if !texts.is_empty() {
            let texts = Worst::from_iter(texts);
            warnings.push(said(format!("{}: left out {texts}, which hold text", file.name())));
        }
        plan
    }

    /// Where the planned columns are in this file. Fails if it is from another model.
    fn wanted_in(&self, file: &File, all_names: &[String]) -> Result<frame::Wanted> {
        let positions = file.positions()?;
        check_same_model(&file.names, file.name(), all_names, &self.first_file)?;
        if let Some((model, first)) = file.model().zip(self.model.as_deref()).filter(|(a, b)| a != b) {
            let [model, first] = [model, first].map(excerpt);
            refuse!(
                Data,
                "{} is from a different model than {}: {model}, not {first}",
                file.name(),
                self.first_file
            );
        }
        Ok(frame::Wanted {
            numbers: self
                .numbers
                .iter()
                .map(|(name, _)| (positions[name.as_str()], Quantity::Real))
                .collect(),
            labels: self.chain.iter().map(|name| positions[name.as_str()]).collect(),
            most_rows: None,
        })
    }
}

fn said(text: String) -> Warning {
    Warning::Reading(Message::new(text))
}

/// How a file ends, if not with a whole line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    /// Its last row has every cell but no newline, so the last number may be cut short.
    Unterminated,
    /// Its last line lacked cells or stopped inside a number, and was left out.
    Cut,
}

impl Ending {
    fn of(TextChunk { block, decoder }: &TextChunk) -> Option<Self> {
        if !block.is_unfinished {
            return None;
        }
        let rows = block.records(decoder.dialect, &decoder.schema).count();
        if decoder.decode(block).is_ok() {
            return (rows > 0).then_some(Self::Unterminated);
        }
        let stops_in_a_number = block.text.last().is_some_and(|byte| b"eE+-".contains(byte));
        (decoder.dialect.width > 1 && (rows == 0 || stops_in_a_number)).then_some(Self::Cut)
    }
}

/// `count` is the number of `files`.
pub(super) fn read(
    files: impl Iterator<Item = Result<Opened>>,
    count: usize,
    options: &Options,
    wanted: Wanted<'_>,
    exec: &Exec,
) -> Result<Run> {
    let mut files = files.map(|opened| File::open(opened?, options)).peekable();
    let mut run = Run { format: "a table", ..Run::default() };
    let first = match files.peek() {
        Some(first) => first.as_ref().map_err(Clone::clone)?,
        None => return Ok(run),
    };
    let plan = Plan::new(first, wanted, &mut run.warnings);
    run.all_names.clone_from(&first.names);
    if let Some(stan) = &first.stan {
        run.format = stan.format;
        run.is_independent = stan.is_independent;
    }
    if plan.numbers.is_empty() {
        return Ok(run);
    }
    let mut gathered = Gathered::new(plan.numbers.len(), plan.chain.iter().count());
    let mut ranges = Vec::new();
    for file in files {
        let file = file?;
        let wanted = plan.wanted_in(&file, &run.all_names)?;
        let File { table, stan, .. } = file;
        let name = table.schema.name.clone();
        run.warnings.extend(table.schema.warnings.iter().cloned());
        let start = gathered.rows();
        let ending = append(table, &wanted, count, &mut gathered, exec)?;
        ranges.push(draws_in(&name, stan.as_ref(), start..gathered.rows(), ending, &mut run.warnings)?);
    }
    let mut chains = Chains::new(&ranges, gathered.labels.first());
    for ((name, role), values) in plan.numbers.into_iter().zip(gathered.numbers) {
        if role == Role::Divergence {
            run.divergent = Some(values.clone());
        }
        let is_counter = role == Role::Counter && chains.order_by(&values, &name);
        if !is_counter && wanted(&name) {
            run.columns.push((name, values));
        }
    }
    run.select(&chains.0.concat(), chains.0.iter().map(Vec::len).collect());
    Ok(run)
}

/// Appends the rows of one of `count` files that are about as long.
fn append(
    table: TextTable,
    wanted: &frame::Wanted,
    count: usize,
    gathered: &mut Gathered,
    exec: &Exec,
) -> Result<Option<Ending>> {
    let expected_rows = table.expected_rows().map(|rows| rows.saturating_mul(count));
    let ending = Arc::new(OnceLock::new());
    let noted = ending.clone();
    let is_whole = move |chunk: &TextChunk| {
        Ending::of(chunk).is_none_or(|end| *noted.get_or_init(|| end) != Ending::Cut)
    };
    let chunks = table.into_blocks(wanted).filter(move |chunk| chunk.as_ref().map_or(true, &is_whole));
    let chunks = Box::new(chunks.map(|chunk| Ok(Box::new(chunk?) as Box<dyn Chunk>)));
    gathered.append(Scan { chunks, expected_rows }, exec)?;
    Ok(ending.get().copied())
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
