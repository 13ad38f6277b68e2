//! Rows that tabulate a density or a count's probabilities, and are no draws.

use std::sync::Arc;

use credint_core::draws::order;
use credint_core::plumbing::Brief;
use credint_core::{Atoms, Grid, SharedUnivariate};

use super::run::Run;
use super::weights::{Given, Weights};
use crate::error::{Result, Within};
use crate::method::Method;
use crate::names::{choices, is_among};
use crate::posterior::{Body, Posterior, Stream};
use crate::refuse;
use crate::report::About;
use crate::setting::{LOG_WEIGHTS, ROWS, TRANSFORM, VARS, WEIGHTS};
use crate::source::opened::Opened;
use crate::text::excerpt;
use crate::warning::Warning;

/// Fewer rows than this may step evenly by chance, or by hand.
const LEAST_POINTS: usize = 20;
/// Names that say a column holds a density, whatever it looks like.
const DENSITIES: [&str; 2] = ["density", "pdf"];
/// Names that a grid's heights or masses may have, and so may a chain's variables.
const CHANCES: [&str; 7] = ["posterior", "post", "p", "prob", "probability", "weight", "weights"];
/// Numbers that were rounded are taken to be equal within this share.
const AS_ROUNDED: f64 = 1e-2;
/// A peak with fewer points than this above that share of its height rests on the interpolation.
const POINTS_ON_A_PEAK: usize = 4;

/// A column, with its name.
pub(super) type Column<'a> = &'a (String, Vec<f64>);

/// Whether all steps are the same, as a counter's or a constant's are.
fn is_line(values: &[f64]) -> bool {
    let step = (values[values.len() - 1] - values[0]) / (values.len() - 1) as f64;
    // Each value may have been rounded by nearly half a step.
    values
        .iter()
        .enumerate()
        .all(|(i, value)| (value - values[0] - step * i as f64).abs() <= step.abs() / 2.0)
}

fn is_consecutive(values: &[f64]) -> bool {
    values[0].fract() == 0.0 && values.array_windows().all(|[a, b]| (b - a).abs() == 1.0)
}

/// The likeliest of the columns that step by a rule. It is none unless the others are smooth functions of it.
fn axis<'a>(columns: &[Column<'a>], is_preferred: &dyn Fn(&str) -> bool) -> Option<Column<'a>> {
    let is_ruled = |(_, values): &&Column<'_>| values.len() >= LEAST_POINTS && order::is_ruled(values);
    let likelihood = |(name, values): &&Column<'_>| {
        let is_row_number = is_consecutive(values) && (values[0] == 0.0 || values[0] == 1.0);
        let is_height = is_among(name, &DENSITIES) || is_among(name, &CHANCES);
        (!is_height, !is_row_number, is_line(values), is_preferred(name))
    };
    let axis = columns.iter().filter(is_ruled).rev().max_by_key(likelihood)?;
    columns
        .iter()
        .all(|(name, values)| is_among(name, &DENSITIES) || order::is_smooth(values))
        .then_some(axis)
}

/// The column of heights in a grid that was given no weights. Fails if that would be a guess.
pub(super) fn heights(columns: &[Column<'_>], is_said: bool) -> Result<Option<Given>> {
    let axis = axis(columns, &|_| true).map(|(name, _)| name);
    if axis.is_none() && !is_said {
        return Ok(None);
    }
    let others = || columns.iter().filter(|(name, _)| Some(name) != axis);
    let is_named = |(name, values): &&Column<'_>| {
        (is_among(name, &DENSITIES) || is_among(name, &CHANCES)) && values.iter().all(|&value| value >= 0.0)
    };
    let is_curve =
        |(_, values): &Column<'_>| values.iter().any(|value| value.fract() != 0.0) && !is_line(values);
    match others().filter(is_named).collect::<Vec<_>>()[..] {
        [(name, _)] => Ok(Some(Given::column(name))),
        _ if is_said || others().any(is_curve) => refuse!(
            Request,
            "the rows are a grid{}, not draws; for its density with {WEIGHTS} or {LOG_WEIGHTS}, {}; if they are draws, \
             give {ROWS} chain",
            axis.map_or(String::new(), |axis| format!(" in `{}`", excerpt(axis))),
            choices(others().map(|(name, _)| name.as_str()))
        ),
        _ => Ok(None),
    }
}

/// What the weights of a grid's points are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Heights,
    /// The masses of the cells around them, which differs from heights only where the spacing is uneven.
    Masses,
    /// The probabilities of whole numbers.
    Probabilities,
}

pub(super) struct Tabulated {
    name: String,
    points: Vec<f64>,
    ln_weights: Vec<f64>,
    meaning: Meaning,
    /// The weights could as well have had the other meaning.
    is_in_doubt: bool,
}

impl Tabulated {
    /// None unless the rows are `said` or seen to be a grid. `columns` are no weights.
    pub fn new(
        run: &Run,
        columns: &[Column<'_>],
        weights: &Weights,
        is_said: bool,
        is_shown: &dyn Fn(&str) -> bool,
    ) -> Result<Option<Self>> {
        // What the weights are worked out from is the axis only if nothing else is.
        let (inputs, others): (Vec<Column<'_>>, Vec<Column<'_>>) =
            columns.iter().partition(|(name, _)| weights.uses(name));
        let columns = [others, inputs].concat();
        let shown: Vec<Column<'_>> =
            run.columns.iter().filter(|(name, _)| is_shown(name) && !weights.is_column(name)).collect();
        let (name, points) = match (axis(&columns, is_shown), &shown[..]) {
            _ if weights.is_none() => return Ok(None),
            (_, &[only]) if is_said => only,
            (Some(axis), _) => axis,
            (None, _) if !is_said => return Ok(None),
            (None, _) => refuse!(
                Request,
                "a grid is of one variable; with {VARS}, {}",
                choices(shown.iter().map(|(name, _)| name.as_str()))
            ),
        };
        let Some(values) = weights.values(run)? else { return Ok(None) };
        let is_density = is_said || DENSITIES.iter().any(|name| weights.is_column(name));
        let ln_weights = values.logs();
        if !is_density && (values.are_whole() || !order::is_smooth(&ln_weights)) {
            return Ok(None);
        } else if !is_shown(name) {
            let name = excerpt(name);
            refuse!(
                Request,
                "the rows are a grid in `{name}`; {TRANSFORM} gives a function of it, and {ROWS} grid makes another column the axis"
            );
        }
        let mut table = Self {
            name: name.clone(),
            points: points.clone(),
            ln_weights,
            meaning: Meaning::Heights,
            is_in_doubt: false,
        };
        if !is_density {
            table.weigh_meaning(weights);
        }
        Ok(Some(table))
    }

    fn weigh_meaning(&mut self, weights: &Weights) {
        if is_consecutive(&self.points) {
            self.meaning = Meaning::Probabilities;
        } else if !is_line(&self.points) {
            let is_one = |sum: f64| (sum - 1.0).abs() < AS_ROUNDED;
            let values = || self.ln_weights.iter().map(|log| log.exp());
            let integrates_to_one =
                is_one(values().zip(self.cell_widths()).map(|(height, width)| height * width).sum());
            let are_named_weights = ["w", "weight", "weights"].iter().any(|name| weights.is_column(name));
            if !integrates_to_one && (is_one(values().sum()) || are_named_weights) {
                self.meaning = Meaning::Masses;
            }
            self.is_in_doubt = !integrates_to_one && !weights.are_computed();
        }
    }

    /// Each point's cell reaches halfway to its neighbours, and as far again at an end.
    fn cell_widths(&self) -> impl Iterator<Item = f64> {
        let last = self.points.len() - 1;
        (0..=last).map(move |i| {
            let (before, after) = (i.saturating_sub(1), last.min(i + 1));
            (self.points[after] - self.points[before]).abs() / (after - before) as f64
        })
    }

    fn distribution(&self) -> credint_core::Result<SharedUnivariate> {
        Ok(match self.meaning {
            Meaning::Heights => Arc::new(Grid::new(&self.points, &self.ln_weights)?),
            Meaning::Masses => {
                let heights =
                    self.ln_weights.iter().zip(self.cell_widths()).map(|(log, width)| log - width.ln());
                Arc::new(Grid::new(&self.points, &Vec::from_iter(heights))?)
            }
            Meaning::Probabilities => {
                let weights = self.shares_of_top();
                Arc::new(Atoms::new(
                    self.points.iter().copied().zip(weights).filter(|&(_, weight)| weight > 0.0).collect(),
                )?)
            }
        })
    }

    fn shares_of_top(&self) -> impl Iterator<Item = f64> {
        let top = self.ln_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        self.ln_weights.iter().map(move |log| (log - top).exp())
    }

    /// `weights` says where they are from.
    pub fn open(self, weights: &str, mut warnings: Vec<Warning>) -> Result<Opened> {
        let distribution =
            self.distribution().within(format_args!("the grid in `{}`", excerpt(&self.name)))?;
        let [least, most] = [f64::min, f64::max]
            .map(|pick| Brief(self.points.iter().copied().reduce(pick).unwrap_or(f64::NAN)));
        let (meaning, method) = match self.meaning {
            Meaning::Heights => ("the heights of a density, which is interpolated", Method::Quadrature),
            Meaning::Masses => {
                ("the masses around the points, from which a density is interpolated", Method::Quadrature)
            }
            Meaning::Probabilities => ("the probabilities of a count", Method::Exact),
        };
        let mut about = About::default();
        about.state(
            "Rows",
            format!(
                "are a grid of {} points, with {} from {least:.6} to {most:.6}",
                self.points.len(),
                self.name
            ),
        );
        about.state("Weights", format!("{weights}, as {meaning}"));
        if self.is_in_doubt {
            warnings.push(Warning::UnevenGrid { takes_masses: self.meaning == Meaning::Masses });
        }
        if method == Method::Quadrature
            && self.shares_of_top().filter(|&share| share > AS_ROUNDED).count() < POINTS_ON_A_PEAK
        {
            warnings.push(Warning::CoarseGrid);
        }
        let posterior = Posterior::new(self.name, Body::Distribution(distribution), method, Stream(0));
        Ok(Opened::of(about, vec![posterior], warnings))
    }
}
