//! Numbers or a table, into groups that each have a sufficient statistic.

use std::sync::{Arc, Mutex};

use credint_conjugate::Statistic;
use indexmap::IndexMap;
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use crate::args::Update;
use crate::batch::{self, Batch, Batches};
use crate::error::{Error, Result, excerpt, refuse};
use crate::input::{Block, Column, Label, Record, Request, Schema, Skipped, Table, names_in};
use crate::parallel::{in_order, lock};
use crate::syntax::{option_number, split_list};

/// One of the numbers that each row gives.
pub struct Input {
    option: &'static str,
    text: Option<String>,
    default: Option<f64>,
    is_count: bool,
}

impl Input {
    pub fn real(option: &'static str, text: &Option<String>) -> Self {
        Self { option, text: text.clone(), default: None, is_count: false }
    }

    pub fn count(option: &'static str, text: &Option<String>) -> Self {
        Self { is_count: true, ..Self::real(option, text) }
    }

    pub fn or(self, default: f64) -> Self {
        Self { default: Some(default), ..self }
    }

    pub fn list(&self) -> Result<Vec<f64>> {
        let number = |text: &str| {
            option_number(self.option, text)
                .map_err(|error| error.within("without --data, the options take numbers"))
        };
        match (&self.text, self.default) {
            (Some(text), _) if has_thousands(text) => {
                refuse!(
                    "{} {} could be one number or a list; leave out the commas, or put a space after each",
                    self.option,
                    excerpt(text)
                )
            }
            (Some(text), _) => split_list(text, ',').into_iter().map(number).collect(),
            (None, Some(default)) => Ok(vec![default]),
            (None, None) => {
                refuse!("this model needs {}, with numbers or with --data FILE and a column", self.option)
            }
        }
    }

    fn column(&self, schema: &Schema) -> Result<Column> {
        match (&self.text, self.default, &schema.names[..]) {
            (Some(text), ..) => {
                Column::new(schema, text, self.is_count).map_err(|error| error.within(self.option))
            }
            (None, Some(default), _) => Ok(Column::constant(default)),
            (None, None, [_]) => Ok(Column::at(schema, 0, self.is_count)),
            (None, None, names) => {
                let hint = crate::error::suggestion("", names.iter().map(String::as_str));
                refuse!("{} has several columns; with {}, {hint}", schema.file, self.option)
            }
        }
    }
}

/// No one writes the 050 of 1,050 as a number by itself.
fn has_thousands(list: &str) -> bool {
    list.split(',').skip(1).any(|item| {
        item.len() == 3 && item.starts_with('0') && item.bytes().all(|byte| byte.is_ascii_digit())
    })
}

#[derive(Clone)]
pub struct Group<S> {
    /// From 0, and different for each.
    pub number: usize,
    /// Empty where all the rows are pooled.
    pub name: String,
    pub data: S,
}

pub struct Observed<S> {
    pub groups: Batches<Group<S>>,
    /// None while the rows stream.
    pub count: Option<usize>,
    /// Where the data came from, if that is a file.
    pub fact: Option<String>,
    /// Called once every group has been read.
    pub warnings: Box<dyn FnOnce() -> Result<Vec<String>>>,
}

impl<S: Send + 'static> Observed<S> {
    pub fn of(named: impl Iterator<Item = (String, S)>, fact: Option<String>, warnings: Vec<String>) -> Self {
        let groups: Vec<Group<S>> =
            named.enumerate().map(|(number, (name, data))| Group { number, name, data }).collect();
        Self {
            count: Some(groups.len()),
            groups: batch::of(groups),
            fact,
            warnings: Box::new(|| Ok(warnings)),
        }
    }
}

/// Makes a row's statistic from its inputs' values.
pub trait Build<S>: Fn(&[f64]) -> credint_core::Result<S> + Send + Sync + 'static {}
impl<S, F: Fn(&[f64]) -> credint_core::Result<S> + Send + Sync + 'static> Build<S> for F {}

pub fn observe<S: Statistic>(
    arguments: &Update,
    inputs: Vec<Input>,
    build: impl Build<S>,
) -> Result<Observed<S>> {
    if arguments.data.path.is_none() {
        return from_lists(&inputs, arguments.data.each_row, build);
    }
    let table = open(arguments, &inputs)?;
    let reader = Reader::new(arguments, &table, &inputs, build)?;
    if arguments.data.each_row {
        return Ok(reader.each_row(table));
    }
    let (groups, warnings) = reader.pooled(table, &reader.label)?;
    Ok(Observed::of(groups.into_iter().map(|(name, data)| (dotted(name), data)), Some(reader.fact), warnings))
}

/// A key of several cells as a name.
pub fn dotted(key: String) -> String {
    if key.contains(char::from(Label::JOIN)) { key.replace(char::from(Label::JOIN), ".") } else { key }
}

fn from_lists<S: Statistic>(inputs: &[Input], each_row: bool, build: impl Build<S>) -> Result<Observed<S>> {
    let lists: Vec<Vec<f64>> = inputs.iter().map(Input::list).collect::<Result<_>>()?;
    let longest = (0..lists.len()).rev().max_by_key(|&i| lists[i].len()).unwrap_or(0);
    let length = lists[longest].len();
    // One value serves every row, except as the observation itself: 8 successes in "1,200" trials are not two rows.
    if let Some(other) =
        (0..lists.len()).find(|&i| lists[i].len() != length && (lists[i].len() != 1 || i == 0))
    {
        let (a, b) = (inputs[longest].option, inputs[other].option);
        refuse!(
            "{a} has {length} values, but {b} has {}; commas separate values, so leave them out of thousands",
            lists[other].len()
        );
    }
    let row = |i: usize| build(&lists.iter().map(|list| list[i.min(list.len() - 1)]).collect::<Vec<_>>());
    let mut rows = (0..length).map(|i| {
        row(i).map_err(|error| {
            if length > 1 { Error::from(error).within(format!("value {}", i + 1)) } else { error.into() }
        })
    });
    if each_row {
        let rows: Vec<S> = rows.collect::<Result<_>>()?;
        return Ok(Observed::of(
            rows.into_iter().enumerate().map(|(i, data)| ((i + 1).to_string(), data)),
            None,
            Vec::new(),
        ));
    }
    let mut all = rows.next().ok_or_else(|| Error::input("there are no values"))??;
    rows.try_for_each(|row| row.map(|row| all.merge(&row)))?;
    Ok(Observed::of([(String::new(), all)].into_iter(), None, Vec::new()))
}

pub fn open(arguments: &Update, inputs: &[Input]) -> Result<Table> {
    let data = &arguments.data;
    let labels = [&data.by, &data.label, &data.values]
        .into_iter()
        .flatten()
        .flat_map(|list| [list.as_str()].into_iter().chain(split_list(list, ',')));
    let mut names: Vec<String> =
        inputs.iter().filter_map(|input| input.text.as_deref()).chain(labels).flat_map(names_in).collect();
    names.sort();
    names.dedup();
    let needs_others = inputs.iter().any(|input| input.text.is_none() && input.default.is_none());
    let request = Request { options: &arguments.file, names, needs_others, streams: data.each_row };
    Table::open(data.path.as_deref().unwrap_or("-".as_ref()), &request)
}

type Named<S> = Vec<(String, S)>;
type Keyed<S> = IndexMap<SmallVec<[u8; 16]>, S, foldhash::fast::RandomState>;

/// Turns records into statistics.
pub struct Reader<B> {
    schema: Arc<Schema>,
    columns: Vec<Column>,
    /// From `--by`, or from `--label` with `--each-row`.
    pub label: Label,
    pub fact: String,
    build: B,
}

impl<B> Reader<B> {
    pub fn new(arguments: &Update, table: &Table, inputs: &[Input], build: B) -> Result<Self> {
        let (schema, data) = (table.schema.clone(), &arguments.data);
        let columns = inputs.iter().map(|input| input.column(&schema)).collect::<Result<_>>()?;
        let (option, naming) = if data.each_row { ("--label", &data.label) } else { ("--by", &data.by) };
        let label = naming
            .as_deref()
            .map(|text| Label::new(&schema, text).map_err(|error| error.within(option)))
            .transpose()?;
        let used = inputs
            .iter()
            .filter_map(|input| Some(format!("{} {}", &input.option[2..], input.text.as_ref()?)));
        let parts: Vec<String> = [schema.file.clone()]
            .into_iter()
            .chain(used)
            .chain(data.by.iter().map(|by| format!("by {by}")))
            .collect();
        Ok(Self { schema, columns, label: label.unwrap_or_default(), fact: parts.join(", "), build })
    }

    /// None if a cell is missing.
    #[inline(always)]
    fn read<S>(&self, record: &Record<'_>, values: &mut [f64]) -> Result<Option<S>>
    where
        B: Build<S>,
    {
        let mut is_complete = true;
        for (value, column) in values.iter_mut().zip(&self.columns) {
            let read = column.read(&self.schema, record)?;
            (*value, is_complete) = (read.unwrap_or(f64::NAN), is_complete && read.is_some());
        }
        is_complete
            .then(|| (self.build)(values))
            .transpose()
            .map_err(|error| self.schema.bad_row(record, &self.columns, error))
    }

    /// The groups by `label`, in order of first appearance, and any warnings.
    pub fn pooled<S: Statistic>(&self, table: Table, label: &Label) -> Result<(Named<S>, Vec<String>)>
    where
        B: Build<S>,
    {
        let read_block = |block: Block| {
            let (mut groups, mut skipped) = (Keyed::<S>::default(), Skipped::default());
            let (mut values, mut scratch) = (vec![0.0; self.columns.len()], Vec::new());
            block.for_each(&self.schema, |record| {
                match self.read(record, &mut values)?.zip(label.key(record, &mut scratch)) {
                    Some((data, key)) => match groups.get_mut(key) {
                        Some(group) => group.merge(&data),
                        None => drop(groups.insert(key.into(), data)),
                    },
                    None => skipped.note(record.line),
                }
                Ok(())
            })?;
            Ok((groups, skipped))
        };
        let (mut all, mut skipped) = (Keyed::<S>::default(), Skipped::default());
        in_order(table, read_block, |(groups, more)| {
            for (key, data) in groups {
                all.entry(key).and_modify(|group| group.merge(&data)).or_insert(data);
            }
            skipped.merge(more);
            Ok(())
        })?;
        let mut warnings = Vec::from_iter(skipped.warning(&self.schema));
        if all.is_empty() {
            return Err(self.schema.no_rows(skipped));
        }
        let is_ascii = all.keys().all(|key| key.is_ascii());
        let mut groups: Vec<(String, S)> = all
            .into_iter()
            .map(|(key, data)| Ok((Label::text(&self.schema, &key)?, data)))
            .collect::<Result<_>>()?;
        if !is_ascii {
            // An accented letter can be stored in two ways.
            let mut merged = IndexMap::<String, S>::new();
            for (name, data) in groups {
                merged.entry(name).and_modify(|group| group.merge(&data)).or_insert(data);
            }
            groups = merged.into_iter().collect();
        }
        warnings.extend(look_alike(&groups));
        Ok((groups, warnings))
    }

    fn each_row<S: Statistic>(self, table: Table) -> Observed<S>
    where
        B: Build<S>,
    {
        let (fact, shared) = (Some(self.fact.clone()), Arc::new((self, Mutex::new((Skipped::default(), 0)))));
        let (for_warnings, mut next) = (shared.clone(), 0);
        let batches = table.map(move |block| {
            let (block, first, shared) = (block?, next, shared.clone());
            next += block.count_records(&shared.0.schema);
            Ok(Batch::new(next - first, move |emit| {
                let (reader, tally) = &*shared;
                let (mut number, mut skipped) = (first, Skipped::default());
                let (mut values, mut scratch) = (vec![0.0; reader.columns.len()], Vec::new());
                block.for_each(&reader.schema, |record| {
                    number += 1;
                    let Some(data) = reader.read(record, &mut values)? else {
                        skipped.note(record.line);
                        return Ok(());
                    };
                    let name = match reader.label.key(record, &mut scratch).filter(|key| !key.is_empty()) {
                        Some(key) => dotted(Label::text(&reader.schema, key)?),
                        None => itoa::Buffer::new().format(number).into(),
                    };
                    emit(Group { number: number - 1, name, data })
                })?;
                let (all_skipped, rows) = &mut *lock(tally);
                all_skipped.merge(skipped);
                *rows += number - first;
                Ok(())
            }))
        });
        let warnings = move || {
            let (schema, (skipped, rows)) = (&for_warnings.0.schema, *lock(&for_warnings.1));
            if rows as u64 == skipped.count() {
                Err(schema.no_rows(skipped))
            } else {
                Ok(Vec::from_iter(skipped.warning(schema)))
            }
        };
        Observed { groups: Box::new(batches), count: None, fact, warnings: Box::new(warnings) }
    }
}

/// Groups such as `Control` and `control.` are kept apart, which may not be what was meant.
fn look_alike<S>(groups: &[(String, S)]) -> Option<String> {
    let is_plain = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase())
            && !name.ends_with('.')
            && !name.contains("  ")
    };
    let plain = |name: &str| {
        name.nfkc()
            .collect::<String>()
            .to_lowercase()
            .trim_end_matches('.')
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let (names, mut seen) = (|| groups.iter().map(|(name, _)| name), foldhash::HashMap::default());
    let twins =
        names().filter(|name| !is_plain(name)).find_map(|name| Some((seen.insert(plain(name), name)?, name)));
    let twins = twins
        .or_else(|| names().find_map(|name| Some((*seen.get(name).filter(|other| **other != name)?, name))));
    twins.map(|(a, b)| {
        format!(
            "`{}` and `{}` differ only in letter case or punctuation, and are kept apart",
            excerpt(a),
            excerpt(b)
        )
    })
}
