//! Draws in tables: CmdStan's, BEAST's and MrBayes' traces, and anyone's.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use credint::frame::{self, Frame, Gathered, LabelUse, Quantity};
use credint::text::excerpt;
use credint::{Exec, Result, Run, Warning, Worst, refuse};

use super::chains::Chains;
use super::stan::{self, Settings};
use super::variables::{Wanted, check_same_model};
use crate::read::bytes::Opened;
use crate::read::kind::Kind;
use crate::read::open;
use crate::read::options::{Options, Purpose};
use crate::read::remarks::said;
use crate::read::text::{Ending, TextTable};
use crate::read::totals::without_totals;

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
    frame: Box<dyn Frame>,
    names: Vec<String>,
    stan: Option<Settings>,
    /// Set once it has been read, if it does not end with a whole line.
    ending: Arc<OnceLock<Ending>>,
}

impl File {
    fn open(opened: Opened, options: &Options, exec: &Exec) -> Result<Self> {
        let ending = Arc::default();
        let mut stan = None;
        let frame = if opened.kind == Kind::Text {
            open::check_options(&opened, options)?;
            let mut table = TextTable::new(opened, options)?;
            table.ending = Some(Arc::clone(&ending));
            stan = Settings::of(&table.preamble);
            if stan.is_some() { Box::new(table) } else { without_totals(table, options) }
        } else {
            open::frame(opened, options, &Purpose::default(), exec)?
        };
        let fields = &frame.schema().fields;
        let names = if fields == &["v1"] && options.header.is_none() {
            vec!["x".into()]
        } else if stan.is_some() || fields.iter().any(|name| name == "lp__") {
            fields.iter().map(|name| stan::variable_name(name)).collect()
        } else {
            fields.clone()
        };
        Ok(Self { frame, names, stan, ending })
    }

    fn name(&self) -> &str {
        &self.frame.schema().name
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
        let holds_text = |field| is_open_to_guesses && file.frame.holds_text(field);
        let schema = file.frame.schema();
        // Row numbers and notes are no variables. Other numbers beside the table may be, and can be left out by name.
        let is_hidden = |&field: &usize| schema.is_unnamed(field) || file.frame.holds_text(field);
        let hidden: HashSet<usize> = schema.incidental.iter().copied().filter(is_hidden).collect();
        let mut texts = Vec::new();
        for (field, name) in file.names.iter().enumerate() {
            match name.to_lowercase().as_str() {
                "chain__" | ".chain" => drop(plan.chain.get_or_insert(name.clone())),
                "chain" if file.stan.is_none() => drop(plan.chain.get_or_insert(name.clone())),
                "divergent__" | "n_divergent__" => plan.numbers.push((name.clone(), Role::Divergence)),
                counter if is_open_to_guesses && COUNTERS.contains(&counter) && !holds_text(field) => {
                    plan.numbers.push((name.clone(), Role::Counter));
                }
                _ if !wanted(name) || hidden.contains(&field) => {}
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
            labels: self.chain.iter().map(|name| (positions[name.as_str()], LabelUse::Name)).collect(),
            most_rows: None,
        })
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
    let mut files = files.map(|opened| File::open(opened?, options, exec)).peekable();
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
        let File { frame, stan, ending, .. } = file;
        let name = frame.schema().name.clone();
        run.warnings.extend(frame.schema().warnings.iter().cloned());
        let start = gathered.rows();
        let mut scan = frame.scan(&wanted)?;
        // The files are about as long as each other.
        scan.expected_rows = scan.expected_rows.map(|rows| rows.saturating_mul(count));
        let findings = scan.findings.clone();
        gathered.append(scan, exec)?;
        run.warnings.extend(findings()?);
        let ending = ending.get().copied();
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
