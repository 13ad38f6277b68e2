//! The speed table, from the criterion benchmarks.

use std::process::{Command, Stdio};

use crate::{Result, markdown};

pub const TABLE: &str = "speed";
const PAGE: &str = "docs/performance.md";

fn readable(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (size, unit) = units.into_iter().find(|(size, _)| nanoseconds >= *size).unwrap_or((1.0, "ns"));
    format!("{:.decimals$} {unit}", nanoseconds / size, decimals = usize::from(nanoseconds < 10.0 * size))
}

/// From a line such as `test hpd/beta 5 ... bench: 1,234 ns/iter (+/- 5)`: what was timed, on what, and how long it took.
fn timing(line: &str) -> Option<(&str, &str, String)> {
    let (name, time) = line.strip_prefix("test ")?.split_once(" ... bench:")?;
    let (job, input) = name.split_once('/')?;
    Some((job, input, readable(time.split_whitespace().next()?.replace(',', "").parse().ok()?)))
}

fn tables(output: &str) -> String {
    let timings: Vec<(&str, &str, String)> = output.lines().filter_map(timing).collect();
    let of = |wanted: &str, input: &str| {
        timings
            .iter()
            .find(|(job, other, _)| *job == wanted && *other == input)
            .map_or(String::new(), |found| found.2.clone())
    };
    let regions = timings
        .iter()
        .filter(|(job, ..)| *job == "hpd")
        .map(|(_, input, time)| vec![input.to_string(), time.clone(), of("eti", input)]);
    let others = timings
        .iter()
        .filter(|(job, ..)| !["hpd", "eti"].contains(job))
        .map(|(job, input, time)| vec![job.to_string(), input.to_string(), time.clone()]);
    markdown::table(&["Posterior", "HPD", "Equal-tailed"], regions)
        + "\n"
        + &markdown::table(&["Job", "Input", "Time"], others)
}

pub fn run() -> Result<()> {
    let output = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()))
        .args([
            "bench",
            "--workspace",
            "--bench",
            "*",
            "--",
            "--output-format=bencher",
            "--warm-up-time=0.3",
            "--measurement-time=1",
        ])
        .stderr(Stdio::inherit())
        .output()?;
    if !output.status.success() {
        return Err("the benchmarks failed".into());
    }
    let tables = tables(&String::from_utf8(output.stdout)?);
    print!("{tables}");
    let page = markdown::refill_tables(&std::fs::read_to_string(PAGE)?, |name, old| {
        Ok(if name == TABLE { &tables } else { old }.into())
    })?;
    Ok(std::fs::write(PAGE, page)?)
}

#[test]
fn a_line_of_criterion_becomes_a_row() {
    assert_eq!(
        timing("test hpd/beta 5 ... bench:       1,234 ns/iter (+/- 5)"),
        Some(("hpd", "beta 5", "1.2 µs".into()))
    );
}
