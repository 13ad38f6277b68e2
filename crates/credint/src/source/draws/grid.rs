//! Rows that tabulate a density, and are no draws.

use std::sync::Arc;

use credint_core::Grid;
use credint_core::draws::order;
use credint_core::plumbing::Brief;

use super::layout::LEAST_ORDERED_ROWS;
use super::run::Run;
use super::weights::Given;
use crate::error::{Result, Within};
use crate::method::Method;
use crate::names::{choices, is_same_name};
use crate::posterior::{Body, Posterior, Stream};
use crate::refuse;
use crate::report::About;
use crate::setting::{LOG_WEIGHTS, ROWS, VARS, WEIGHTS};
use crate::source::opened::Opened;
use crate::text::excerpt;

/// Names of columns that hold a density's heights.
const DENSITIES: [&str; 9] =
    ["density", "pdf", "posterior", "post", "p", "prob", "probability", "weight", "weights"];
/// Probabilities that were rounded add up to 1 within this.
const SUMS_TO_ONE: f64 = 1e-3;

/// A column, with its name.
pub(super) type Column<'a> = &'a (String, Vec<f64>);

/// The one of the `variables` that is the axis of a grid, if the others are smooth functions of it.
fn axis<'a>(variables: &[Column<'a>]) -> Option<Column<'a>> {
    let axis =
        variables.iter().find(|(_, values)| values.len() >= LEAST_ORDERED_ROWS && order::is_ruled(values))?;
    variables.iter().all(|(_, values)| order::is_ruled(values) || order::is_smooth(values)).then_some(axis)
}

/// The axis, if weighted rows are a grid.
pub(super) fn recognise<'a>(variables: &[Column<'a>], ln_heights: &[f64]) -> Option<Column<'a>> {
    let axis = axis(variables)?;
    let top = ln_heights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let heights: Vec<f64> = ln_heights.iter().map(|ln_height| (ln_height - top).exp()).collect();
    let finite_logs: Vec<f64> = ln_heights.iter().copied().filter(|log| log.is_finite()).collect();
    let is_smooth = order::is_smooth(&heights) || order::is_smooth(&finite_logs);
    (is_smooth && !is_table_of_a_count(&axis.1, ln_heights)).then_some(axis)
}

/// Whether they are every whole number in a range, with its probability or how often it was seen.
fn is_table_of_a_count(points: &[f64], ln_heights: &[f64]) -> bool {
    let heights = || ln_heights.iter().map(|ln_height| ln_height.exp());
    let are_frequencies = heights().all(|height| (height - height.round()).abs() <= 1e-9 * height);
    let is_consecutive =
        points[0].fract() == 0.0 && points.array_windows().all(|[a, b]| (b - a).abs() == 1.0);
    is_consecutive && (are_frequencies || (heights().sum::<f64>() - 1.0).abs() < SUMS_TO_ONE)
}

/// The heights of a grid that was given no weights, if its column is named as such. Fails if that is a guess.
pub(super) fn heights_among(variables: &[Column<'_>]) -> Result<Option<Given>> {
    let Some((axis, _)) = axis(variables) else { return Ok(None) };
    let is_curve =
        |(_, values): &&Column<'_>| values.iter().any(|value| value.fract() != 0.0) && !is_line(values);
    let curves: Vec<&str> = variables
        .iter()
        .filter(is_curve)
        .map(|(name, _)| name.as_str())
        .filter(|name| name != axis)
        .collect();
    let mut densities = curves.iter().filter(|name| DENSITIES.iter().any(|known| is_same_name(known, name)));
    match (densities.next(), densities.next(), curves.first()) {
        (Some(name), None, _) => Ok(Some(Given::column(name))),
        (.., Some(curve)) => refuse!(
            Request,
            "the rows are a grid in `{}`, not draws; give its density with {WEIGHTS} or {LOG_WEIGHTS}, such as `{}`, \
             or else give {ROWS} chain",
            excerpt(axis),
            excerpt(curve)
        ),
        (.., None) => Ok(None),
    }
}

/// The axis of rows that are said to be a grid.
pub(super) fn said_axis<'a>(variables: &[Column<'a>]) -> Result<Column<'a>> {
    let names = variables.iter().map(|(name, _)| name.as_str());
    match (variables, variables.iter().find(|(_, values)| order::is_ruled(values))) {
        ([only], _) | (_, Some(only)) => Ok(only),
        _ => refuse!(Request, "a grid is of one variable; with {VARS}, {}", choices(names)),
    }
}

pub(super) fn open(
    run: &Run,
    (name, points): Column<'_>,
    ln_heights: &[f64],
    weights: &str,
) -> Result<Opened> {
    let grid = Grid::new(points, ln_heights).within(format_args!("the grid in `{}`", excerpt(name)))?;
    let [least, most] =
        [f64::min, f64::max].map(|pick| Brief(points.iter().copied().reduce(pick).unwrap_or(f64::NAN)));
    let mut about = About::default();
    about.state(
        "Rows",
        format!("are a grid of {} points, with {name} from {least:.6} to {most:.6}", points.len()),
    );
    about.state("Density", format!("from {weights}, interpolated, and zero outside the grid"));
    let posterior =
        Posterior::new(name.clone(), Body::Distribution(Arc::new(grid)), Method::Quadrature, Stream(0));
    Ok(Opened::of(about, vec![posterior], run.warnings.clone()))
}

/// Whether all steps are the same, as a counter's or a constant's are.
fn is_line(values: &[f64]) -> bool {
    const SAME: f64 = 1e-3;
    values.array_windows().all(|[a, b, c]| ((c - b) - (b - a)).abs() <= SAME * (b - a).abs())
}
