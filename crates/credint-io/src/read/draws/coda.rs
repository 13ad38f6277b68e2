//! CODA, as JAGS and BUGS write it: an index of `name first last` lines, and a file of `iteration value` lines a chain.

use std::io::{BufRead, BufReader, Read};

use credint::frame::words;
use credint::setting::VARS;
use credint::text::excerpt;
use credint::{Result, Rows, Run, Warning, refuse};

use super::variables::Wanted;
use crate::read::bytes::{Opened, unreadable};
use crate::read::options::Options;

/// No line of either file is longer, so a file of another kind is not read whole.
const LONGEST_LINE: u64 = 4096;

/// A variable, and its lines in a chain's file. They count from 1, and include both ends.
struct Entry {
    name: String,
    first: usize,
    last: usize,
}

impl Entry {
    fn parse(line: &str) -> Option<Self> {
        let [name, first, last] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let entry = Self { name: name.into(), first: first.parse().ok()?, last: last.parse().ok()? };
        (name.parse::<f64>().is_err() && (1..=entry.last).contains(&entry.first)).then_some(entry)
    }

    fn draws(&self) -> usize {
        self.last - self.first + 1
    }
}

/// Whether the file starts as an index does. A table would start with a header.
pub(super) fn is_index(opened: &Opened) -> bool {
    String::from_utf8_lossy(opened.head())
        .lines()
        .next()
        .and_then(Entry::parse)
        .is_some_and(|entry| entry.first == 1)
}

/// Whether the file starts as a chain does, with an iteration and a value. So may a bare table.
pub(super) fn is_chain(opened: &Opened) -> bool {
    let head = String::from_utf8_lossy(opened.head());
    let cells: Vec<&str> = head.lines().next().unwrap_or_default().split_whitespace().collect();
    matches!(cells[..], [iteration, _] if iteration.parse::<u64>().is_ok())
}

/// Visits each line that is not blank. The visitor says what is wrong with a bad one.
///
/// Returns the warning about a guessed encoding.
fn for_each_line(
    opened: Opened,
    options: &Options,
    mut visit: impl FnMut(&str) -> Result<(), &'static str>,
) -> Result<Option<Warning>> {
    let name = opened.name.clone();
    let (text, guess) = opened.into_text(options.encoding.as_deref())?;
    let mut reader = BufReader::new(text);
    let mut line = String::new();
    for number in 1u64.. {
        line.clear();
        if reader
            .by_ref()
            .take(LONGEST_LINE)
            .read_line(&mut line)
            .map_err(|error| unreadable(&name, error))?
            == 0
        {
            break;
        }
        let line = line.trim();
        if !line.is_empty()
            && let Err(cause) = visit(line)
        {
            refuse!(Data, "{name}, line {number}: `{}` {cause}", excerpt(line));
        }
    }
    Ok(guess)
}

fn read_index(file: Opened, options: &Options) -> Result<(Vec<Entry>, Option<Warning>)> {
    let mut index: Vec<Entry> = Vec::new();
    let guess = for_each_line(file, options, |line| {
        let taken = index.last().map_or(0, |entry| entry.last);
        let entry = Entry::parse(line).filter(|entry| entry.first > taken);
        index.push(entry.ok_or("is not a name and the next range of lines")?);
        Ok(())
    })?;
    Ok((index, guess))
}

fn value_in(line: &str) -> Option<f64> {
    let cell = line.split_once([' ', '\t'])?.1.trim_start().as_bytes();
    fast_float2::parse(cell).ok().or_else(|| words::is_missing(cell).then_some(f64::NAN))
}

pub(super) fn read(
    index_file: Opened,
    chains: Vec<Opened>,
    options: &Options,
    wanted: Wanted<'_>,
) -> Result<Run> {
    let index_name = index_file.name.clone();
    let (mut index, guess) = read_index(index_file, options)?;
    let mut run = Run {
        format: "CODA",
        rows: Some(Rows::Chain),
        has_only_variables: true,
        warnings: Vec::from_iter(guess),
        ..Run::default()
    };
    run.all_names = index.iter().map(|entry| entry.name.clone()).collect();
    index.retain(|entry| wanted(&entry.name));
    if let Some(other) = index.iter().find(|entry| entry.draws() != index[0].draws()) {
        let [first, other] = [&index[0], other].map(|entry| excerpt(&entry.name));
        refuse!(
            Data,
            "{index_name}: `{first}` and `{other}` have different numbers of draws; pick those that match with {VARS}"
        );
    }
    run.columns = index.iter().map(|entry| (entry.name.clone(), Vec::new())).collect();
    for chain in chains {
        let chain_name = chain.name.clone();
        let mut lines = 0;
        let mut variable = 0;
        for_each_line(chain, options, |line| {
            lines += 1;
            if let Some(entry) = index.get(variable).filter(|entry| lines >= entry.first) {
                run.columns[variable].1.push(value_in(line).ok_or("is not an iteration and a value")?);
                variable += usize::from(lines == entry.last);
            }
            Ok(())
        })?;
        if let Some(Entry { name, last, .. }) = index.get(variable) {
            refuse!(
                Data,
                "{chain_name} has {lines} lines, but {index_name} puts `{}` on lines up to {last}",
                excerpt(name)
            );
        }
        run.lengths.push(index.first().map_or(0, Entry::draws));
    }
    if run.lengths.is_empty() {
        refuse!(Request, "{index_name} is a CODA index; give its chain files too");
    }
    Ok(run)
}
