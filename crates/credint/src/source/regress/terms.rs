//! A formula's predictors: its terms, with a column for each level that they indicate.

use std::collections::HashMap;

use credint_conjugate::regression::Design;
use credint_core::plumbing::check;
use indexmap::IndexSet;

use super::factors::{self, Factor, Kind};
use super::formula;
use crate::error::{Error, ErrorKind, Result};
use crate::exec::Exec;
use crate::frame::{Frame, Schema, Wanted, words};
use crate::grammar::lists::list;
use crate::names::suggestion;
use crate::refuse;
use crate::text::excerpt;
use crate::warning::Warning;

/// The most rows times predictors, once text columns have become indicators.
const MOST_VALUES: usize = 400_000_000;
/// With no more rows than this, a different level in each may be a design and not a column of names.
const FEW_ROWS: usize = 3;

/// One factor of a predictor.
#[derive(Clone, Copy, PartialEq)]
struct Multiplier {
    factor: usize,
    /// With a level it is 1 where the factor has that, and 0 elsewhere.
    level: Option<usize>,
}

#[derive(Clone)]
struct Predictor(Vec<Multiplier>);

impl Predictor {
    fn value(&self, of_factor: impl Fn(usize) -> f64) -> f64 {
        let value = |&Multiplier { factor, level }: &Multiplier| match level {
            Some(level) => f64::from(of_factor(factor) == level as f64),
            None => of_factor(factor),
        };
        self.0.iter().map(value).product()
    }

    /// The factor that it is, if it is no more than that.
    fn plain(&self) -> Option<usize> {
        if let [Multiplier { factor, level: None }] = self.0[..] { Some(factor) } else { None }
    }
}

pub(super) struct Terms {
    pub schema: Schema,
    /// The response comes first.
    factors: Vec<Factor>,
    predictors: Vec<Predictor>,
}

/// A formula's two sides.
pub(super) fn sides(formula: &str) -> Result<(&str, &str)> {
    match formula.split_once('~') {
        Some((response, predictors)) => Ok((response.trim(), predictors.trim())),
        None => refuse!(
            Syntax,
            "a formula is written 'y ~ a + b', or 'y ~ .' for every other column, not `{}`",
            excerpt(formula)
        ),
    }
}

pub(super) fn read(
    frame: Box<dyn Frame>,
    formula: &str,
    exec: &Exec,
) -> Result<(Terms, Design, Vec<Warning>)> {
    let (response, right_side) = sides(formula)?;
    let schema = frame.schema().clone();
    let mut wanted = Wanted::default();
    let mut factors = vec![Factor::number(&schema, response, response, &mut wanted)?];
    let taken = factors[0].fields();
    let others = schema.main_fields().filter(|field| !taken.contains(field));
    let others: Vec<&str> = others.map(|field| schema.fields[field].as_str()).collect();

    let mut texts = IndexSet::new();
    let mut position = |text| 1 + texts.insert_full(text).0;
    let terms = formula::terms(&schema, &others, right_side)?;
    let terms: Vec<Vec<usize>> =
        terms.into_iter().map(|term| term.into_iter().map(&mut position).collect()).collect();
    for text in &texts {
        factors.push(Factor::new(&*frame, text, &mut wanted)?);
    }

    let values = factors::read(frame, &wanted, &mut factors, exec)?;
    let terms = Terms { predictors: expand(&factors, &terms, values.columns[0].len())?, factors, schema };
    let design = terms.design(values.columns)?;
    Ok((terms, design, values.warnings))
}

/// Each term's predictors: one for each combination of levels, without the baselines that other terms stand for.
fn expand(factors: &[Factor], terms: &[Vec<usize>], rows: usize) -> Result<Vec<Predictor>> {
    let mut all = Vec::new();
    for (number, term) in terms.iter().enumerate() {
        let mut predictors = vec![Predictor(Vec::new())];
        for (position, &index) in term.iter().enumerate() {
            let factor = &factors[index];
            let has_baseline = || formula::has_baseline(terms, number, position);
            let levels: Vec<Option<usize>> = match factor.levels() {
                Some(levels) => (usize::from(has_baseline())..levels.len()).map(Some).collect(),
                None if factor.is_logical() && !has_baseline() => vec![Some(0), Some(1)],
                None => vec![None],
            };
            check_factor(factor, all.len() + predictors.len() * levels.len(), rows)?;
            let extended = |before: &Predictor, level| {
                Predictor([&before.0[..], &[Multiplier { factor: index, level }]].concat())
            };
            predictors = predictors
                .iter()
                .flat_map(|before| levels.iter().map(|&level| extended(before, level)))
                .collect();
        }
        all.append(&mut predictors);
    }
    Ok(all)
}

/// Fails if the factor is of no use, or if the `count` of predictors that it brings the design to is too many.
fn check_factor(factor: &Factor, count: usize, rows: usize) -> Result<()> {
    let name = excerpt(&factor.name);
    let most = Design::MOST_PREDICTORS;
    match factor.levels().map(<[String]>::len) {
        Some(1) => refuse!(Data, "`{name}` has only one level, so it cannot be a predictor"),
        _ if count > most || count * rows > MOST_VALUES => refuse!(
            Limit,
            "with `{name}` there are {count} predictors of {rows} rows, past the limits of {most} predictors and \
             {MOST_VALUES} values"
        ),
        Some(levels) if levels == rows && factor.is_numbers_as_text() => {
            refuse!(
                Data,
                "`{name}` is stored as text, with a different level in every row; I({name}) makes it numbers"
            )
        }
        Some(levels) if levels == rows && rows > FEW_ROWS => refuse!(
            Data,
            "`{name}` has a different text in every row, so it names them; leave it out, as in 'y ~ . - {name}'"
        ),
        _ => Ok(()),
    }
}

impl Terms {
    fn name(&self, predictor: &Predictor) -> String {
        let part = |&Multiplier { factor, level }: &Multiplier| {
            let factor = &self.factors[factor];
            match (level, factor.levels()) {
                (Some(level), Some(levels)) => format!("{}[{}]", factor.name, levels[level]),
                (Some(level), None) => format!("{}[{}]", factor.name, level == 1),
                (None, _) => factor.name.clone(),
            }
        };
        predictor.0.iter().map(part).collect::<Vec<_>>().join(":")
    }

    /// `columns` are the factors' values.
    fn design(&self, mut columns: Vec<Vec<f64>>) -> Result<Design> {
        let rows = columns[0].len();
        check::memory(self.predictors.iter().filter(|predictor| predictor.plain().is_none()).count() * rows)?;
        let computed = |predictor: &Predictor| match predictor.plain() {
            Some(_) => Vec::new(),
            None => (0..rows).map(|row| predictor.value(|factor| columns[factor][row])).collect(),
        };
        let mut values: Vec<Vec<f64>> = self.predictors.iter().map(computed).collect();
        // Plain factors are moved and not copied, once no product needs them.
        for (values, predictor) in values.iter_mut().zip(&self.predictors) {
            if let Some(factor) = predictor.plain() {
                *values = std::mem::take(&mut columns[factor]);
            }
        }
        let names = self.predictors.iter().map(|predictor| self.name(predictor));
        Ok(Design::new(columns.swap_remove(0), names.zip(values).collect::<Vec<_>>())?)
    }

    /// Each text column's baseline, such as `group = control`.
    pub fn baselines(&self) -> Vec<String> {
        let baseline = |(index, factor): (usize, &Factor)| {
            let first = factor.levels()?.first()?;
            let indicator = Multiplier { factor: index, level: Some(0) };
            let is_left_out = !self.predictors.iter().any(|predictor| predictor.0.contains(&indicator));
            is_left_out.then(|| format!("{} = {first}", factor.name))
        };
        self.factors.iter().enumerate().filter_map(baseline).collect()
    }

    /// The predictors' values where the columns are as in `a=3, b=150`.
    pub fn at(&self, text: &str) -> Result<Vec<f64>> {
        let given = self.assignments(text)?;
        let text_of = |field: usize| {
            let lacking = || format!("it needs a value for `{}`", excerpt(&self.schema.fields[field]));
            given.get(&field).copied().ok_or_else(|| Error::new(ErrorKind::Request, lacking()))
        };
        let value = |factor: &Factor| match &factor.kind {
            Kind::Number(expression) => expression.at(text_of),
            Kind::Levels { field, texts, .. } => {
                let text = text_of(*field)?;
                let Some(level) = texts.iter().position(|level| *level == words::label(text)) else {
                    let hint = suggestion(text, texts.iter().map(String::as_str));
                    refuse!(UnknownName, "`{}` has no level `{}`; {hint}", factor.name, excerpt(text));
                };
                Ok(level as f64)
            }
        };
        let values: Vec<f64> = self.factors[1..].iter().map(value).collect::<Result<_>>()?;
        Ok(self.predictors.iter().map(|predictor| predictor.value(|factor| values[factor - 1])).collect())
    }

    /// The text that `a=3, b=150` gives each field.
    fn assignments<'a>(&self, text: &'a str) -> Result<HashMap<usize, &'a str>> {
        let mut given = HashMap::new();
        for part in list(text).into_iter().filter(|part| !part.is_empty()) {
            let Some((name, value)) = part.split_once('=') else {
                refuse!(Syntax, "write each value as name=value, not `{}`", excerpt(part))
            };
            let field = self.schema.field(name)?;
            let is_predictor = self.factors[1..].iter().any(|factor| factor.fields().contains(&field));
            if given.insert(field, value.trim().trim_matches(['"', '\''])).is_some() || !is_predictor {
                refuse!(Request, "`{}` is given twice, or is not a predictor", excerpt(name.trim()));
            }
        }
        Ok(given)
    }
}
