//! What a run's rows are, where neither the request nor the format says.
//!
//! Only the run's first columns and the names of the others have a say, so that the variables which a request shows do
//! not change the reading.

use credint_core::draws::order;

use super::grid::{self, Column, Tabulated};
use super::layout::Layout;
use super::run::{Rows, Run};
use super::weights::{Given, Values, Weights};
use crate::error::Result;
use crate::names::is_among;
use crate::refuse;
use crate::setting::{LOG_WEIGHTS, ROWS, WEIGHTS};

/// Names of columns that a nested sampler's rows are in the order of.
const LIKELIHOODS: [&str; 9] = [
    "logl",
    "lnl",
    "loglike",
    "lnlike",
    "loglikelihood",
    "log_likelihood",
    "log_lik",
    "minuslogpost",
    "chi2",
];
/// Fewer rows than these may be in order by chance, or by hand.
const LEAST_NESTED_ROWS: usize = 20;
const LEAST_SORTED_VALUES: usize = 8;

pub(super) fn is_likelihood(name: &str) -> bool {
    is_among(name, &LIKELIHOODS)
}

pub(super) enum Reading {
    Draws(Layout),
    Tabulated(Tabulated),
}

/// The first columns that are no weights.
fn telling<'a>(run: &'a Run, weights: &Weights) -> Vec<Column<'a>> {
    run.columns.iter().take(Run::TELLING_COLUMNS).filter(|(name, _)| !weights.is_column(name)).collect()
}

/// The values of the first columns that are no weights.
pub(super) fn telling_values<'a>(run: &'a Run, weights: &Weights) -> Vec<&'a [f64]> {
    telling(run, weights).into_iter().map(|(_, values)| &values[..]).collect()
}

fn of_first_chain<'a>(run: &Run, values: &'a [f64]) -> &'a [f64] {
    &values[..run.lengths.first().copied().unwrap_or(0)]
}

/// The reading, and the weights that go with it. Those are a column that the rows show to be such, if none are given.
pub(super) fn read(
    run: &Run,
    weights: Weights,
    stated: Option<Rows>,
    is_shown: &dyn Fn(&str) -> bool,
) -> Result<(Reading, Weights)> {
    if stated == Some(Rows::Chain) {
        return Ok((Reading::Draws(Layout::Chains), weights));
    } else if stated != Some(Rows::Independent) {
        let heights =
            if weights.is_none() { grid::heights(&telling(run, &weights), stated.is_some())? } else { None };
        let weights = heights.map_or_else(|| weights.clone(), Weights::of);
        if let Some(tabulated) =
            Tabulated::new(run, &telling(run, &weights), &weights, stated.is_some(), is_shown)?
        {
            return Ok((Reading::Tabulated(tabulated), weights));
        }
        if weights.is_none() && is_mesh(&telling_values(run, &weights)) {
            refuse!(
                Request,
                "the rows are a grid of several variables, not draws; give each point's mass to {WEIGHTS} or {LOG_WEIGHTS}, or {ROWS} chain if they are draws"
            );
        }
    }
    let weights = if weights.is_none() && !run.has_only_variables {
        of_nested_samples(run).unwrap_or(weights)
    } else {
        weights
    };
    let layout = match layout(run, &weights) {
        layout if stated.is_none() || layout == Layout::Nested => layout,
        _ => Layout::Independent,
    };
    Ok((Reading::Draws(layout), if layout == Layout::Tallied { weights.into_repeats() } else { weights }))
}

/// Nested samples are no posterior without their weights, so their order proves what a column of that name is.
fn of_nested_samples(run: &Run) -> Option<Weights> {
    let named = |name: &str| {
        Given::by_its_name(name).or_else(|| name.eq_ignore_ascii_case("w").then(|| Given::column(name)))
    };
    let shows_nesting = |weights: &Weights| {
        let values = weights.values(run).ok().flatten();
        values.is_some_and(|values| order::rises_and_falls(of_first_chain(run, &values.logs())))
            && layout(run, weights) == Layout::Nested
    };
    run.columns.iter().filter_map(|(name, _)| named(name)).map(Weights::of).find(shows_nesting)
}

fn layout(run: &Run, weights: &Weights) -> Layout {
    let variables = telling_values(run, weights);
    let first: Vec<&[f64]> = variables.iter().map(|values| of_first_chain(run, values)).collect();
    // A bad weight is refused later, unless it is in the burn-in.
    let weights = weights.values(run).ok().flatten();

    let likelihoods = run.columns.iter().filter(|(name, _)| is_likelihood(name));
    let mut likelihoods = likelihoods.map(|(_, values)| of_first_chain(run, values));
    let outpace = |weights: &Values| {
        order::rises_and_falls(of_first_chain(run, &weights.logs())) && order::are_fresh(&first)
    };
    if likelihoods.any(|values| values.len() >= LEAST_NESTED_ROWS && order::is_sorted(values))
        || weights.as_ref().is_some_and(outpace)
    {
        return Layout::Nested;
    }
    if let Some(weights) = weights.filter(|_| is_table_of_values(&first)) {
        return if weights.are_whole() { Layout::Tallied } else { Layout::Sorted };
    }
    // A column that numbers the rows says nothing of how they were drawn.
    let [variables, first] = [variables, first]
        .map(|columns| Vec::from_iter(columns.into_iter().filter(|values| !order::is_ruled(values))));
    let first_copies = order::repeats(&variables);
    let period = first_copies.as_ref().and_then(|copies| order::period(&copies[..run.lengths[0]]));
    match (period.or_else(|| order::walkers(&first)), first_copies) {
        (Some(walkers), _) => Layout::Walkers(walkers),
        (None, Some(copies)) if order::are_scattered(&copies) && order::are_shuffled(&variables) => {
            Layout::Resampled
        }
        (None, _) => Layout::Chains,
    }
}

fn runs(values: &[f64]) -> usize {
    values.chunk_by(|a, b| a == b).count()
}

fn is_in_order(values: &[f64]) -> bool {
    order::is_sorted(values) && runs(values) >= LEAST_SORTED_VALUES
}

/// Whether all the columns that vary are sorted, or they are a grid of several variables.
fn is_table_of_values(columns: &[&[f64]]) -> bool {
    let varying: Vec<&[f64]> = columns.iter().copied().filter(|values| runs(values) > 1).collect();
    (!varying.is_empty() && varying.iter().all(|values| is_in_order(values))) || is_mesh(&varying)
}

/// Whether one column is sorted with many rows for each value, another goes round its own, and none is noise.
fn is_mesh(columns: &[&[f64]]) -> bool {
    let is_outer_axis =
        |values: &&[f64]| is_in_order(values) && runs(values) * LEAST_SORTED_VALUES <= values.len();
    let is_inner_axis = |values: &&[f64]| {
        let period = values.iter().skip(1).position(|&value| value == values[0]).map(|before| before + 1);
        period.is_some_and(|period| period > 1 && values[period..] == values[..values.len() - period])
    };
    columns.iter().any(is_outer_axis)
        && columns.iter().any(is_inner_axis)
        && columns.iter().all(|values| order::is_smooth(values))
}
