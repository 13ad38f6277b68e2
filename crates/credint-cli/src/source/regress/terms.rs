//! A regression's formula, and the table's columns that it stands for.

use credint_conjugate::regression::Design;
use credint_core::plumbing::check;

use super::formula;
use crate::args::Regress;
use crate::error::{Error, Result, excerpt, refuse, suggestion};
use crate::input::{Column, Field, Label, Matrix, Request, Rows, Schema, Table, names_in};
use crate::syntax::{Node, Syntax, split_list};

/// The most rows times predictors, once text columns have become indicators.
const MOST_VALUES: usize = 400_000_000;

/// A column, an expression or a set of levels. A term is a product of these.
struct Factor {
    name: String,
    field: Field,
    /// The column that holds the levels, and their texts in alphabetical order. The first is the baseline.
    levels: Option<(usize, Vec<String>)>,
    /// A comparison, which has the two levels false and true.
    is_logical: bool,
}

/// A predictor: each factor in its product, with the level that it indicates.
type Product = Vec<(usize, Option<usize>)>;

/// What a prediction needs to know of the formula.
pub struct Terms {
    schema: std::sync::Arc<Schema>,
    /// The response comes first.
    factors: Vec<Factor>,
    products: Vec<Product>,
}

pub struct Read {
    pub terms: Terms,
    pub design: Design,
    pub file: String,
    pub warning: Option<String>,
}

fn inside<'a>(text: &'a str, function: &str) -> Option<&'a str> {
    text.strip_prefix(function)?.strip_prefix('(')?.strip_suffix(')')
}

impl Factor {
    fn column(schema: &Schema, index: usize, is_level: bool) -> Self {
        let is_level = is_level || schema.holds_text(index);
        let field = if is_level {
            Field::Level(Label::at(index))
        } else {
            Field::Number(Column::at(schema, index, false))
        };
        Self {
            name: schema.names[index].clone(),
            field,
            levels: is_level.then(|| (index, Vec::new())),
            is_logical: false,
        }
    }

    fn new(schema: &Schema, text: &str) -> Result<Self> {
        let declared = inside(text, "factor").or(inside(text, "C"));
        if let Ok(index) = schema.find(text) {
            return Ok(Self::column(schema, index, false));
        } else if let Some(Ok(index)) = declared.map(|name| schema.find(name.trim_matches('`'))) {
            return Ok(Self::column(schema, index, true));
        }
        let expression = inside(text, "I").or(declared).unwrap_or(text);
        let factor = Self::number(text, Column::new(schema, expression, false)?);
        let is_logical = Syntax::parse(expression).is_ok_and(
            |syntax| matches!(syntax.root.node, Node::Binary(operator, ..) if operator.is_logical()),
        );
        if declared.is_some() && !is_logical {
            refuse!("`{}` makes levels of an expression, but only a column can have them", excerpt(text));
        }
        Ok(Self { is_logical, ..factor })
    }

    fn number(name: &str, column: Column) -> Self {
        Self { name: name.into(), field: Field::Number(column), levels: None, is_logical: false }
    }

    fn indices(&self) -> Vec<usize> {
        match &self.field {
            Field::Number(column) => column.indices().collect(),
            Field::Level(_) => self.levels.iter().map(|(index, _)| *index).collect(),
        }
    }
}

/// The factors, the response first, and each term as positions among them.
fn parse(schema: &Schema, response: &str, predictors: &str) -> Result<(Vec<Factor>, Vec<Vec<usize>>)> {
    let response =
        Factor::number(response, Column::new(schema, inside(response, "I").unwrap_or(response), false)?);
    let taken = response.indices();
    let is_predictor = |&(index, name): &(usize, &String)| {
        !taken.contains(&index) && !["", "Unnamed: 0"].contains(&name.as_str())
    };
    let others: Vec<&str> =
        schema.names.iter().enumerate().filter(is_predictor).map(|(_, name)| name.as_str()).collect();
    let mut texts = indexmap::IndexSet::new();
    let mut position = |text| 1 + texts.insert_full(text).0;
    let terms = formula::terms(schema, &others, predictors)?;
    let terms = terms.into_iter().map(|term| term.into_iter().map(&mut position).collect()).collect();
    let factors = [Ok(response)].into_iter().chain(texts.into_iter().map(|text| Factor::new(schema, text)));
    Ok((factors.collect::<Result<_>>()?, terms))
}

pub fn read(arguments: &Regress) -> Result<Read> {
    let Some((response, predictors)) =
        arguments.formula.split_once('~').map(|(left, right)| (left.trim(), right.trim()))
    else {
        refuse!(
            "a formula is written 'y ~ a + b', or 'y ~ .' for every other column, not `{}`",
            excerpt(&arguments.formula)
        );
    };
    let names = [names_in(response), formula::names(predictors)].concat();
    let table = Table::open(
        &arguments.data,
        &Request { options: &arguments.file, names, needs_others: true, streams: false },
    )?;
    let (schema, size) = (table.schema.clone(), table.size);
    let (mut factors, terms) = parse(&schema, response, predictors)?;
    let mut matrix = Matrix::default();
    matrix.append(
        table,
        &factors.iter().map(|factor| factor.field.clone()).collect::<Vec<_>>(),
        Rows::Complete,
        size,
    )?;
    if matrix.rows == 0 {
        return Err(schema.no_rows(matrix.skipped));
    }
    for ((factor, seen), codes) in factors.iter_mut().zip(&matrix.levels).zip(&mut matrix.columns) {
        let Some((_, levels)) = &mut factor.levels else { continue };
        let texts: Vec<String> = seen.iter().map(|key| Label::text(&schema, key)).collect::<Result<_>>()?;
        let order = |text: &String| (text.parse::<i64>().ok(), text.clone());
        levels.clone_from(&texts);
        levels.sort_by_cached_key(order);
        let ranks: Vec<usize> =
            texts.iter().map(|text| levels.partition_point(|level| order(level) < order(text))).collect();
        codes.iter_mut().for_each(|code| *code = ranks[*code as usize] as f64);
    }
    let terms = Terms { products: expand(&factors, &terms, matrix.rows)?, factors, schema };
    let warning = matrix.skipped.warning(&terms.schema);
    Ok(Read { design: terms.design(matrix.columns)?, file: terms.schema.file.clone(), warning, terms })
}

/// Each term's predictors: one for each combination of levels, without the baselines that other terms stand for.
fn expand(factors: &[Factor], terms: &[Vec<usize>], rows: usize) -> Result<Vec<Product>> {
    let mut all = Vec::new();
    for (number, term) in terms.iter().enumerate() {
        let mut products: Vec<Product> = vec![Vec::new()];
        for (position, &index) in term.iter().enumerate() {
            let Factor { name, levels, is_logical, .. } = &factors[index];
            let has_baseline = || formula::has_baseline(terms, number, position);
            let level_count = levels.as_ref().map(|(_, levels)| levels.len());
            let levels: Vec<Option<usize>> = match level_count {
                Some(count) => (usize::from(has_baseline())..count).map(Some).collect(),
                None if *is_logical && !has_baseline() => vec![Some(0), Some(1)],
                None => vec![None],
            };
            let count = all.len() + products.len() * levels.len();
            if level_count == Some(1) {
                refuse!("`{}` has only one level, so it cannot be a predictor", excerpt(name));
            } else if count > Design::MOST_PREDICTORS || count * rows > MOST_VALUES {
                refuse!(
                    "with `{}` there are {count} predictors of {rows} rows, past the limits of {} predictors and {MOST_VALUES} values",
                    excerpt(name),
                    Design::MOST_PREDICTORS
                );
            } else if level_count == Some(rows) && rows > 3 {
                refuse!(
                    "`{0}` has a different text in every row, so it names them; leave it out, as in 'y ~ . - {0}'",
                    excerpt(name)
                );
            }
            products = products
                .iter()
                .flat_map(|before| levels.iter().map(move |&level| [&before[..], &[(index, level)]].concat()))
                .collect();
        }
        all.append(&mut products);
    }
    Ok(all)
}

fn value_of(product: &Product, factor: impl Fn(usize) -> f64) -> f64 {
    product
        .iter()
        .map(|&(index, level)| {
            level.map_or(factor(index), |level| f64::from(u8::from(factor(index) == level as f64)))
        })
        .product()
}

impl Terms {
    fn name(&self, product: &Product) -> String {
        let part = |&(index, level): &(usize, Option<usize>)| match (&self.factors[index], level) {
            (Factor { name, levels: Some((_, levels)), .. }, Some(level)) => {
                format!("{name}[{}]", levels[level])
            }
            (factor, Some(level)) => format!("{}[{}]", factor.name, level == 1),
            (factor, None) => factor.name.clone(),
        };
        product.iter().map(part).collect::<Vec<_>>().join(":")
    }

    fn design(&self, mut columns: Vec<Vec<f64>>) -> Result<Design> {
        let plain = |product: &Product| if let [(index, None)] = product[..] { Some(index) } else { None };
        let computed_count = self.products.iter().filter(|product| plain(product).is_none()).count();
        check::memory(computed_count * columns[0].len())?;
        let computed = |product: &Product| {
            (0..columns[0].len()).map(|row| value_of(product, |index| columns[index][row])).collect()
        };
        let mut predictors: Vec<(String, Vec<f64>)> = self
            .products
            .iter()
            .map(|product| {
                (self.name(product), if plain(product).is_some() { Vec::new() } else { computed(product) })
            })
            .collect();
        for ((_, values), index) in predictors.iter_mut().zip(self.products.iter().map(plain)) {
            index.into_iter().for_each(|index| *values = std::mem::take(&mut columns[index]));
        }
        Ok(Design::new(columns.swap_remove(0), predictors)?)
    }

    /// Each text column's baseline, such as `group = control`.
    pub fn baselines(&self) -> Vec<String> {
        let has_baseline = |&(index, _): &(usize, &Factor)| {
            !self.products.iter().flatten().any(|&part| part == (index, Some(0)))
        };
        let baseline = |(_, factor): (usize, &Factor)| {
            Some(format!("{} = {}", factor.name, factor.levels.as_ref()?.1.first()?))
        };
        self.factors
            .iter()
            .enumerate()
            .filter(|(_, factor)| factor.levels.is_some())
            .filter(has_baseline)
            .filter_map(baseline)
            .collect()
    }

    /// The predictors' values where the columns are as in `a=3, b=150`.
    pub fn at(&self, text: &str) -> Result<Vec<f64>> {
        let mut given = std::collections::HashMap::new();
        for part in split_list(text, ',').into_iter().filter(|part| !part.is_empty()) {
            let Some((name, value)) = part.split_once('=') else {
                refuse!("write each value as name=value, not `{}`", excerpt(part))
            };
            let index = self
                .schema
                .find(name.trim().trim_matches('`'))
                .map_err(|hint| Error::input(format!("there is no column `{}`; {hint}", excerpt(name))))?;
            if given.insert(index, value.trim().trim_matches(['"', '\''])).is_some()
                || !self.factors[1..].iter().any(|factor| factor.indices().contains(&index))
            {
                refuse!("`{}` is given twice, or is not a predictor", excerpt(name.trim()));
            }
        }
        let text_of = |index: usize| {
            given.get(&index).map(|text| text.to_string()).ok_or_else(|| {
                Error::input(format!("it needs a value for `{}`", excerpt(&self.schema.names[index])))
            })
        };
        let value = |factor: &Factor| match (&factor.field, &factor.levels) {
            (Field::Number(column), _) => column.at_values(text_of),
            (_, None) => Ok(f64::NAN),
            (_, Some((index, levels))) => {
                let text = text_of(*index)?;
                let unknown = || {
                    Error::input(format!(
                        "`{}` has no level `{}`; {}",
                        factor.name,
                        excerpt(&text),
                        suggestion(&text, levels.iter().map(String::as_str))
                    ))
                };
                levels.iter().position(|level| *level == text).map(|level| level as f64).ok_or_else(unknown)
            }
        };
        let values: Vec<f64> = self.factors[1..].iter().map(value).collect::<Result<_>>()?;
        Ok(self.products.iter().map(|product| value_of(product, |index| values[index - 1])).collect())
    }
}
