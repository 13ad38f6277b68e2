//! CODA, as JAGS and BUGS write it: an index of `name first last` lines, and a file of `iteration value` lines a chain.

use std::io::{BufRead, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::{Run, Wanted};
use crate::args::FileOptions;
use crate::error::{Error, Result, excerpt, refuse};
use crate::input::bytes::{Opened, unreadable};

/// Each variable and its lines in a chain file, from 1.
pub type Index = Vec<(String, RangeInclusive<usize>)>;

fn entry(line: &str) -> Option<(String, RangeInclusive<usize>)> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [name, first, last] if name.parse::<f64>().is_err() => {
            Some((name.into(), first.parse().ok()?..=last.parse().ok()?))
        }
        _ => None,
    }
}

/// Whether the file starts as an index does. A table would start with a header.
pub fn is_index(opened: &Opened) -> bool {
    let head = String::from_utf8_lossy(opened.head());
    head.lines().next().and_then(entry).is_some_and(|(_, lines)| *lines.start() == 1)
}

/// Visits each line that is not blank, with its number in the file.
fn for_each_line(
    opened: Opened,
    options: &FileOptions,
    mut visit: impl FnMut(&str) -> Result<(), String>,
) -> Result<()> {
    let name = opened.name.clone();
    let (mut reader, mut line) =
        (BufReader::new(opened.into_text(options.encoding.as_deref())?), String::new());
    for number in 1.. {
        line.clear();
        if reader.by_ref().take(4096).read_line(&mut line).map_err(|error| unreadable(&name, error))? == 0 {
            break;
        } else if !line.trim().is_empty() {
            visit(line.trim()).map_err(|cause| {
                Error::input(format!("{name}, line {number}: `{}` {cause}", excerpt(line.trim())))
            })?;
        }
    }
    Ok(())
}

pub fn read(
    index_file: Opened,
    chains: &[PathBuf],
    options: &FileOptions,
    wanted: Wanted<'_>,
) -> Result<Run> {
    let (index_name, mut index) = (index_file.name.clone(), Index::new());
    for_each_line(index_file, options, |line| {
        let follows = |(_, lines): &(String, RangeInclusive<usize>)| {
            !lines.is_empty() && *lines.start() > index.last().map_or(0, |(_, last)| *last.end())
        };
        let next = entry(line).filter(follows).ok_or("is not a name and the next range of lines")?;
        index.push(next);
        Ok(())
    })?;
    if chains.is_empty() {
        refuse!("{index_name} is a CODA index; give its chain files after it");
    }
    let all_names = index.iter().map(|(name, _)| name.clone()).collect();
    index.retain(|(name, _)| wanted(name));
    let length = |lines: &RangeInclusive<usize>| lines.end() - lines.start() + 1;
    if let Some(other) = index.iter().find(|(_, lines)| length(lines) != length(&index[0].1)) {
        refuse!(
            "{index_name}: `{}` and `{}` have different numbers of draws; pick those that match with --vars",
            excerpt(&index[0].0),
            excerpt(&other.0)
        );
    }
    let mut columns: Vec<(String, Vec<f64>)> =
        index.iter().map(|(name, _)| (name.clone(), Vec::new())).collect();
    for path in chains {
        let (mut number, mut variable) = (0, 0);
        for_each_line(Opened::new(path, false)?, options, |line| {
            number += 1;
            if let Some((_, lines)) = index.get(variable).filter(|(_, lines)| lines.contains(&number)) {
                let value = line
                    .split_once([' ', '\t'])
                    .map(|(_, value)| value.trim_start())
                    .ok_or("is not an iteration and a value")?;
                columns[variable].1.push(if value == "NA" {
                    f64::NAN
                } else {
                    fast_float2::parse(value).map_err(|_| "is not an iteration and a value")?
                });
                variable += usize::from(number == *lines.end());
            }
            Ok(())
        })?;
        if let Some((name, lines)) = index.get(variable) {
            refuse!(
                "{} has {number} lines, but {index_name} puts `{}` on lines up to {}",
                path.display(),
                excerpt(name),
                lines.end()
            );
        }
    }
    let lengths = vec![index.first().map_or(0, |(_, lines)| length(lines)); chains.len()];
    Ok(Run { format: "CODA", all_names, columns, lengths, ..Run::default() })
}
