//! A regression's formula, and the table's columns that it stands for.

use credint_conjugate::regression::Design;

use crate::args::Regress;
use crate::error::{Error, Result, excerpt, refuse, suggestion};
use crate::input::{Column, Field, Label, Matrix, Request, Rows, Schema, Table, names_in};
use crate::syntax::split_list;

/// The most rows times predictors, once text columns have become indicators.
const MOST_VALUES: usize = 400_000_000;

/// A column, an expression or a set of levels. A term is a product of these.
struct Factor {
    name: String,
    field: Field,
    /// The column that holds the levels, and their texts in alphabetical order. The first is the baseline.
    levels: Option<(usize, Vec<String>)>,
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
        Self { name: schema.names[index].clone(), field, levels: is_level.then(|| (index, Vec::new())) }
    }

    fn new(schema: &Schema, text: &str) -> Result<Self> {
        let declared = inside(text, "factor").or(inside(text, "C"));
        if let Ok(index) = schema.find(declared.unwrap_or(text).trim_matches('`')) {
            return Ok(Self::column(schema, index, declared.is_some()));
        } else if split_list(text, '*').len() > 1 {
            refuse!(
                "`{}` could be a product, or that and its factors; write a + b + a:b, or I(a*b)",
                excerpt(text)
            );
        }
        let column = Column::new(schema, inside(text, "I").or(declared).unwrap_or(text), false)?;
        Ok(Self { name: text.into(), field: Field::Number(column), levels: None })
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
    let response = Factor {
        name: response.into(),
        field: Field::Number(Column::new(schema, inside(response, "I").unwrap_or(response), false)?),
        levels: None,
    };
    let (taken, mut factors, mut terms) = (response.indices(), vec![response], indexmap::IndexSet::new());
    let mut positions = std::collections::HashMap::new();
    let mut position = |factor: Factor| {
        *positions.entry(factor.name.clone()).or_insert_with(|| {
            factors.push(factor);
            factors.len() - 1
        })
    };
    for added in split_list(predictors, '+') {
        let signed = if schema.find(added).is_ok() { vec![added] } else { split_list(added, '-') };
        for (i, text) in signed.into_iter().enumerate() {
            let found: Vec<Vec<usize>> = match (text, i) {
                ("1", 0) => Vec::new(),
                ("0" | "1", _) => {
                    refuse!("a regression always has an intercept, so the formula cannot remove it")
                }
                ("", _) => refuse!("the formula has an empty term; write it as 'y ~ a + b'"),
                (".", _) => {
                    let others = (0..schema.names.len()).filter(|index| {
                        !taken.contains(index) && !["", "Unnamed: 0"].contains(&schema.names[*index].as_str())
                    });
                    others
                        .map(|index| {
                            schema
                                .find(&schema.names[index])
                                .map(|_| vec![position(Factor::column(schema, index, false))])
                                .map_err(Error::input)
                        })
                        .collect::<Result<_>>()?
                }
                _ => {
                    let parts = if schema.find(text).is_ok() { vec![text] } else { split_list(text, ':') };
                    vec![
                        parts
                            .into_iter()
                            .map(|part| Factor::new(schema, part).map(&mut position))
                            .collect::<Result<_>>()?,
                    ]
                }
            };
            if i == 0 {
                terms.extend(found);
            } else {
                terms.retain(|term| !found.contains(term));
            }
        }
    }
    // A factor that was taken out again must not be read, or its missing cells would cost rows.
    let mut used = vec![false; factors.len()];
    terms.iter().flatten().for_each(|&factor| used[factor] = true);
    for (factor, _) in factors.iter_mut().zip(used).skip(1).filter(|(_, is_used)| !is_used) {
        (factor.field, factor.levels) = (Field::Number(Column::constant(0.0)), None);
    }
    Ok((factors, terms.into_iter().collect()))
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
    let listed = split_list(predictors, '+').into_iter().flat_map(|term| split_list(term, ':'));
    let names = [response].into_iter().chain(listed).flat_map(names_in).filter(|name| name != ".").collect();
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

/// Each term's predictors: one for each combination of levels other than the baselines.
fn expand(factors: &[Factor], terms: &[Vec<usize>], rows: usize) -> Result<Vec<Product>> {
    let mut all = Vec::new();
    for term in terms {
        let mut products: Vec<Product> = vec![Vec::new()];
        for &index in term {
            let Factor { name, levels, .. } = &factors[index];
            let levels: Vec<Option<usize>> =
                levels.as_ref().map_or(vec![None], |(_, levels)| (1..levels.len()).map(Some).collect());
            let count = all.len() + products.len() * levels.len();
            if levels.is_empty() {
                refuse!("`{}` has only one level, so it cannot be a predictor", excerpt(name));
            } else if count > Design::MOST_PREDICTORS || count * rows > MOST_VALUES {
                refuse!(
                    "with `{}` there are {count} predictors of {rows} rows, past the limits of {} predictors and {MOST_VALUES} values",
                    excerpt(name),
                    Design::MOST_PREDICTORS
                );
            } else if levels.len() + 1 == rows && rows > 3 {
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
            (factor, _) => factor.name.clone(),
        };
        product.iter().map(part).collect::<Vec<_>>().join(":")
    }

    fn design(&self, mut columns: Vec<Vec<f64>>) -> Result<Design> {
        let plain = |product: &Product| if let [(index, None)] = product[..] { Some(index) } else { None };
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
        self.factors
            .iter()
            .filter_map(|factor| Some(format!("{} = {}", factor.name, factor.levels.as_ref()?.1.first()?)))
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
