//! Draws in tables: CmdStan's, BEAST's and MrBayes' traces, and anyone's.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use super::stan::{self, Settings};
use super::{Run, Wanted, check_same_model};
use crate::args::FileOptions;
use crate::error::{Result, excerpt, refuse};
use crate::input::bytes::Opened;
use crate::input::matrix::Ending;
use crate::input::{Column, Field, Label, Matrix, Request, Rows, Schema, Table};

/// Names of columns that may count the iterations. One is hidden only if it really does.
const COUNTERS: [&str; 10] =
    ["draw", ".draw", "iteration", ".iteration", "iter", "sample", "state", "gen", "generation", "step"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Chain,
    Counter,
    Divergence,
    Variable,
}

fn variable_names(schema: &Schema) -> Vec<String> {
    let is_stan = schema.names.iter().any(|name| name == "lp__") || schema.preamble.contains("stan_version");
    match &schema.names[..] {
        [only] if only.is_empty() => vec!["x".into()],
        names => {
            names.iter().map(|name| if is_stan { stan::variable_name(name) } else { name.clone() }).collect()
        }
    }
}

/// The columns to read, by name, and what each is for.
fn plan(
    schema: &Schema,
    names: &[String],
    wanted: Wanted<'_>,
    warnings: &mut Vec<String>,
) -> Vec<(String, Role)> {
    let (mut planned, mut texts) = (Vec::new(), Vec::new());
    let is_stan = schema.preamble.contains("stan_version");
    for (index, name) in
        names.iter().enumerate().filter(|(_, name)| !name.is_empty() && *name != "Unnamed: 0")
    {
        let role = match name.to_lowercase().as_str() {
            "chain__" | ".chain" => Role::Chain,
            "chain" if !is_stan => Role::Chain,
            "divergent__" | "n_divergent__" => Role::Divergence,
            counter
                if !is_stan
                    && names.len() > 1
                    && COUNTERS.contains(&counter)
                    && !schema.holds_text(index) =>
            {
                Role::Counter
            }
            _ if !wanted(name) => continue,
            _ if !is_stan && names.len() > 1 && schema.holds_text(index) => {
                texts.push(format!("`{}`", excerpt(name)));
                continue;
            }
            _ => Role::Variable,
        };
        planned.push((name.clone(), role));
    }
    if !texts.is_empty() {
        warnings.push(format!(
            "{}: left out {}, which hold text",
            schema.file,
            texts[..texts.len().min(5)].join(", ")
        ));
    }
    planned
}

pub fn read(first: Opened, paths: &[PathBuf], options: &FileOptions, wanted: Wanted<'_>) -> Result<Run> {
    let request = Request { options, names: Vec::new(), needs_others: true, streams: false };
    let (mut run, mut matrix, mut first) = (Run::default(), Matrix::default(), Some(first));
    let (mut planned, mut first_file, mut first_model) = (Vec::new(), String::new(), None);
    let mut files: Vec<Range<usize>> = Vec::new();
    for path in paths {
        let table = Table::from_opened(first.take().map_or_else(|| Opened::new(path, false), Ok)?, &request)?;
        let schema = table.schema.clone();
        let (names, settings) = (variable_names(&schema), Settings::of(&schema));
        let model = settings.as_ref().and_then(|settings| settings.model.clone());
        let positions: HashMap<&str, usize> =
            names.iter().enumerate().map(|(index, name)| (name.as_str(), index)).collect();
        if let Some((_, twice)) = names
            .iter()
            .enumerate()
            .find(|(index, name)| !name.is_empty() && positions[name.as_str()] != *index)
        {
            refuse!("{} has two columns named `{}`", schema.file, excerpt(twice));
        }
        if files.is_empty() {
            planned = plan(&schema, &names, wanted, &mut run.warnings);
            run.format = settings.as_ref().map_or("a table", |settings| settings.format);
            run.is_independent = settings.as_ref().is_some_and(|settings| settings.is_independent);
            (first_file, first_model, run.all_names) = (schema.file.clone(), model.clone(), names.clone());
        }
        check_same_model(&names, &schema.file, &run.all_names, &first_file)?;
        if let Some((model, first_model)) = model.as_ref().zip(first_model.as_ref()).filter(|(a, b)| a != b) {
            refuse!(
                "{} is from a different model than {first_file}: {}, not {}",
                schema.file,
                excerpt(model),
                excerpt(first_model)
            );
        }
        let field = |(name, role): &(String, Role)| match (role, positions[name.as_str()]) {
            (Role::Chain, index) => Field::Level(Label::at(index)),
            (_, index) => Field::Number(Column::at(&schema, index, false)),
        };
        let fields: Vec<Field> = planned.iter().map(field).collect();
        if fields.is_empty() {
            return Ok(run);
        }
        let (start, expected_bytes) = (matrix.rows, table.size.map(|size| size * paths.len() as u64));
        let ending = matrix.append(table, &fields, Rows::Sampled, expected_bytes)?;
        run.warnings.extend(matrix.skipped.warning(&schema));
        files.push(draws_in(&schema, settings.as_ref(), start..matrix.rows, ending, &mut run.warnings)?);
    }
    let column_for =
        |role: Role| planned.iter().position(|(_, own)| *own == role).map(|index| &matrix.columns[index][..]);
    let counters = (0..planned.len()).filter(|&index| planned[index].1 == Role::Counter);
    let mut chains = split_chains(&files, column_for(Role::Chain));
    let counters: Vec<usize> = counters
        .filter(|&index| order_by_counter(&mut chains, &matrix.columns[index], &planned[index].0))
        .collect();
    for (index, ((name, role), values)) in planned.into_iter().zip(matrix.columns).enumerate() {
        if role == Role::Divergence {
            run.divergent = Some(values.clone());
        }
        if role != Role::Chain && !counters.contains(&index) && wanted(&name) {
            run.columns.push((name, values));
        }
    }
    run.select(&chains.concat(), chains.iter().map(Vec::len).collect());
    Ok(run)
}

/// The rows of one file that are draws.
fn draws_in(
    schema: &Schema,
    settings: Option<&Settings>,
    mut rows: Range<usize>,
    ending: Ending,
    warnings: &mut Vec<String>,
) -> Result<Range<usize>> {
    rows.start += settings.map_or(0, |settings| settings.leading_rows);
    match settings.and_then(|settings| settings.expected_draws).filter(|&expected| rows.len() < expected) {
        Some(expected) => {
            rows.end = rows.end.saturating_sub(usize::from(ending == Ending::Unterminated));
            warnings.push(format!(
                "{} has {} of its {expected} draws: the run is unfinished",
                schema.file,
                rows.len()
            ));
        }
        None if ending == Ending::Cut => {
            warnings.push(format!("{}: left out the last line, which is cut short", schema.file))
        }
        None => {}
    }
    if rows.is_empty() {
        refuse!("{} has no draws{}", schema.file, if settings.is_some() { " after its warm-up" } else { "" });
    }
    Ok(rows)
}

/// The rows of each chain: a file, or within it a value of the chain column.
fn split_chains(files: &[Range<usize>], ids: Option<&[f64]>) -> Vec<Vec<usize>> {
    let Some(ids) = ids else { return files.iter().map(|rows| rows.clone().collect()).collect() };
    let mut chains = Vec::new();
    for rows in files {
        let mut rows: Vec<usize> = rows.clone().collect();
        rows.sort_by_key(|&row| ids[row] as usize);
        chains.extend(rows.chunk_by(|&a, &b| ids[a] == ids[b]).map(<[usize]>::to_vec));
    }
    chains
}

/// Whether a column counts the iterations. If so, the chains are put in its order, or split where it starts again.
fn order_by_counter(chains: &mut Vec<Vec<usize>>, counter: &[f64], name: &str) -> bool {
    let is_rising = |rows: &[usize]| rows.is_sorted_by(|&a, &b| counter[a] < counter[b]);
    if !chains.iter().flatten().all(|&row| counter[row].fract() == 0.0) {
        return false;
    } else if chains.iter().all(|rows| is_rising(rows)) {
        return true;
    }
    let mut sorted = chains.clone();
    sorted.iter_mut().for_each(|rows| rows.sort_by(|&a, &b| counter[a].total_cmp(&counter[b])));
    let restarted: Vec<Vec<usize>> = chains
        .iter()
        .flat_map(|rows| rows.chunk_by(|&a, &b| counter[a] < counter[b]))
        .map(<[usize]>::to_vec)
        .collect();
    if sorted.iter().all(|rows| is_rising(rows)) {
        *chains = sorted;
    } else if restarted.iter().all(|rows| rows.len() >= 10 && counter[rows[0]] == counter[restarted[0][0]]) {
        *chains = restarted;
    } else {
        return name.to_lowercase().contains("draw") || name.to_lowercase().contains("iter");
    }
    true
}
