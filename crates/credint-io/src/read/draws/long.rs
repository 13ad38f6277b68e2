//! A long table, where each draw has a row for each school or parameter. It becomes a variable for each.

use credint::core::plumbing::ordered_bits;
use credint::frame::Levels;

use super::chains::Chains;

/// Names of a column that holds every variable's values, which then take their names from the keys alone.
const VALUES: [&str; 2] = ["value", ".value"];
/// Names of columns that would number the runs of a counter, and not their variables.
const RUNS: [&str; 6] = ["run", "rep", "replicate", "seed", "id", "worker"];

/// A column that may tell the rows of one draw apart.
enum Key<'a> {
    Text(&'a Levels),
    Number(&'a [f64]),
}

impl Key<'_> {
    /// A number that stands for a row's value.
    fn code(&self, row: usize) -> u64 {
        match self {
            Self::Text(levels) => levels.code(row) as u64,
            Self::Number(values) => ordered_bits(values[row]),
        }
    }

    fn label(&self, row: usize) -> String {
        match self {
            Self::Text(levels) => levels.text(row).into(),
            Self::Number(values) => values[row].to_string(),
        }
    }
}

/// Whether a column of this name would number a counter's runs.
pub(super) fn numbers_runs(name: &str) -> bool {
    RUNS.contains(&name.to_lowercase().as_str())
}

/// For a table with no counter, how many earlier rows have each row's label.
pub(super) fn occurrences(labels: &Levels, rows: usize) -> Vec<f64> {
    let mut seen = foldhash::HashMap::<usize, f64>::default();
    let next = |row| {
        let count = seen.entry(labels.code(row)).or_default();
        std::mem::replace(count, *count + 1.0)
    };
    (0..rows).map(next).collect()
}

/// A table with one row for each draw.
pub(super) struct Wide {
    pub columns: Vec<(String, Vec<f64>)>,
    pub lengths: Vec<usize>,
}

/// None unless every draw has the same few rows, which some columns tell apart.
pub(super) fn widen(
    chains: &Chains,
    counter: &[f64],
    numbers: &[(String, Vec<f64>)],
    texts: &[(&String, &Levels)],
) -> Option<Wide> {
    let mut sorted = chains.sorted_by(counter);
    let is_one_draw = |&a: &usize, &b: &usize| counter[a] == counter[b];
    let lengths = sorted.0.iter().map(|rows| rows.chunk_by(is_one_draw).count()).collect();
    let mut draws: Vec<&mut [usize]> =
        sorted.0.iter_mut().flat_map(|rows| rows.chunk_by_mut(is_one_draw)).collect();

    draws.first()?;
    let of_texts = texts.iter().map(|&(name, levels)| (name, Key::Text(levels)));
    let candidates = of_texts.chain(numbers.iter().map(|(name, values)| (name, Key::Number(values))));
    let is_key = |(name, key): &(&String, Key<'_>)| !numbers_runs(name) && is_alike_in_all(key, &draws);
    let (key_names, keys): (Vec<&String>, Vec<Key<'_>>) = candidates.filter(is_key).unzip();
    let codes = |row: usize| keys.iter().map(move |key| key.code(row));
    for rows in &mut draws {
        rows.sort_by(|&a, &b| codes(a).cmp(codes(b)));
    }
    let first = &*draws[0];
    let are_distinct = first.array_windows().all(|&[a, b]| codes(a).ne(codes(b)));
    let is_like_first = |rows: &&mut [usize]| rows.iter().zip(first).all(|(&a, &b)| codes(a).eq(codes(b)));
    if keys.is_empty() || !are_distinct || !draws.iter().all(is_like_first) {
        return None;
    }

    let mut columns = Vec::new();
    for (name, values) in numbers.iter().filter(|(name, _)| !key_names.contains(&name)) {
        let at = |position: usize| draws.iter().map(|rows| values[rows[position]]).collect();
        // A scalar is written again in each of its draw's rows.
        if draws.iter().all(|rows| rows.iter().all(|&row| values[row].total_cmp(&values[rows[0]]).is_eq())) {
            columns.push((name.clone(), at(0)));
            continue;
        }
        for (position, &row) in first.iter().enumerate() {
            let labels: Vec<String> = keys.iter().map(|key| key.label(row)).collect();
            columns.push((element_name(name, &labels), at(position)));
        }
    }
    Some(Wide { columns, lengths })
}

/// Whether every draw has the same values of a key, and several of them.
fn is_alike_in_all(key: &Key<'_>, draws: &[&mut [usize]]) -> bool {
    let sorted_codes = |rows: &[usize]| {
        let mut codes: Vec<u64> = rows.iter().map(|&row| key.code(row)).collect();
        codes.sort_unstable();
        codes
    };
    let first = sorted_codes(draws[0]);
    first.first() != first.last() && draws.iter().all(|rows| sorted_codes(rows) == first)
}

fn element_name(column: &str, labels: &[String]) -> String {
    match labels {
        [name] if VALUES.contains(&column.to_lowercase().as_str()) && name.parse::<f64>().is_err() => {
            name.clone()
        }
        _ => format!("{column}[{}]", labels.join(",")),
    }
}
