//! From rows to groups that each have a sufficient statistic.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use credint_conjugate::Statistic;
use indexmap::IndexMap;

use super::data::{Data, Number, Selection, fields_named};
use super::groups::{Group, JOIN, Observed, Pooled, dotted, keys};
use crate::error::{Error, Result, Within};
use crate::exec::batch::{Batch, Emit};
use crate::exec::{Exec, lock};
use crate::frame::expression::Expression;
use crate::frame::{
    Columns, Findings, Frame, LabelUse, Labels, RowUnit, Schema, Skipped, Wanted, checked_scan, look_alike,
};
use crate::message::Setting;
use crate::part::Part;
use crate::refuse;
use crate::setting::{BY, EACH_ROW, LABEL, WITHIN};
use crate::text::excerpt;
use crate::warning::Warning;

/// The most rows in a chunk where each gets a posterior, so that the threads share the work and hold little output.
const ROWS_IN_A_BATCH: usize = 2048;

/// Makes a row's statistic from the values of a model's numbers.
pub(super) trait Build<S>: Fn(&[f64]) -> credint_core::Result<S> + Send + Sync + 'static {}
impl<S, F: Fn(&[f64]) -> credint_core::Result<S> + Send + Sync + 'static> Build<S> for F {}

pub(super) fn observe<S: Statistic>(
    data: &mut Data,
    numbers: &[Number],
    build: impl Build<S>,
    exec: &Exec,
) -> Result<Observed<S>> {
    if data.label.is_some() && !data.each_row {
        refuse!(Request, "{LABEL} names the rows of {EACH_ROW}; for one posterior a group, use {BY}");
    }
    let reading = Reading::new(data, numbers, build)?;
    if data.each_row { reading.each_row() } else { Ok(reading.pooled(exec)?.into_observed()) }
}

/// A table that is about to be read.
pub(super) struct Reading<B> {
    frame: Box<dyn Frame>,
    wanted: Wanted,
    fact: Option<String>,
    reader: Reader<B>,
}

/// Turns decoded rows into statistics.
struct Reader<B> {
    schema: Schema,
    expressions: Vec<Expression>,
    build: B,
    /// The positions among the wanted labels of a row's part, and of its name.
    part: Vec<usize>,
    name: Vec<usize>,
    /// The names of the part's columns.
    within: Vec<Arc<str>>,
    /// Whether an error should say in which row it is.
    has_places: bool,
}

impl<B> Reading<B> {
    pub fn new(data: &mut Data, numbers: &[Number], build: B) -> Result<Self> {
        let Selection { frame, mut wanted, expressions, fact } = data.select(numbers)?;
        let schema = frame.schema().clone();
        let fields = |setting: Setting, text: &Option<String>| {
            text.as_deref().map_or(Ok(Vec::new()), |text| fields_named(&schema, text).within(setting))
        };
        let part = fields(WITHIN, &data.within)?;
        let name = if data.each_row { fields(LABEL, &data.label)? } else { fields(BY, &data.by)? };
        if let Some(&both) = part.iter().find(|field| name.contains(field)).filter(|_| !data.each_row) {
            refuse!(
                Request,
                "`{}` is in both {BY} and {WITHIN}; give it to one of them",
                excerpt(&schema.fields[both])
            );
        }
        let is_one_value = |number: &Number| number.list().is_ok_and(|list| list.len() == 1);
        let reader = Reader {
            expressions,
            build,
            within: part.iter().map(|&field| schema.fields[field].as_str().into()).collect(),
            part: part.into_iter().map(|field| wanted.label(field, LabelUse::Name)).collect(),
            name: name.into_iter().map(|field| wanted.label(field, LabelUse::Name)).collect(),
            has_places: schema.row_unit != RowUnit::Value || !is_one_value(&numbers[0]),
            schema,
        };
        Ok(Self { frame, wanted, fact, reader })
    }

    pub fn schema(&self) -> &Schema {
        &self.reader.schema
    }

    /// Tells groups apart by these fields too. Their labels come last in a key.
    pub fn also_by(&mut self, fields: &[usize]) {
        self.reader.name.extend(fields.iter().map(|&field| self.wanted.label(field, LabelUse::Name)));
    }

    /// One statistic for each distinct key, in order of first appearance.
    pub fn pooled<S: Statistic>(self, exec: &Exec) -> Result<Pooled<S>>
    where
        B: Build<S>,
    {
        let Self { frame, wanted, fact, reader } = self;
        let mut all = IndexMap::<String, S, foldhash::fast::RandomState>::default();
        let mut all_skipped = Skipped::default();
        let scan = checked_scan(frame, &wanted)?;
        exec.in_order(
            scan.chunks,
            |chunk| reader.pool(&chunk.decode()?),
            |ChunkOfGroups { keys, groups, skipped }| {
                for (code, data) in groups {
                    let key = keys.text(code);
                    match all.get_mut(key) {
                        Some(group) => group.merge(&data),
                        None => drop(all.insert(key.into(), data)),
                    }
                }
                all_skipped.merge(skipped);
                Ok(())
            },
        )?;
        let mut warnings = reader.conclude(all.len(), all_skipped, &scan.findings)?;
        for column in 0..reader.part.len() + reader.name.len() {
            warnings.extend(look_alike(all.keys().filter_map(|key| key.split(JOIN).nth(column))));
        }
        Ok(Pooled { keyed: all.into_iter().collect(), within: reader.within, fact, warnings })
    }

    /// One statistic for each row, made as the rows stream.
    fn each_row<S: Statistic>(mut self) -> Result<Observed<S>>
    where
        B: Build<S>,
    {
        self.wanted.most_rows = Some(ROWS_IN_A_BATCH);
        let scan = checked_scan(self.frame, &self.wanted)?;
        let stream = Arc::new(RowStream { reader: self.reader, tally: Mutex::default() });
        let for_warnings = stream.clone();
        let mut rows_before = 0;
        let batches = scan.chunks.map(move |chunk| {
            let chunk = chunk?;
            let (first, count) = (rows_before, chunk.count_rows());
            rows_before += count;
            let stream = stream.clone();
            Ok(Batch::new(count, move |emit| stream.emit_rows(&chunk.decode()?, first, emit)))
        });
        let warnings = move || {
            let tally = lock(&for_warnings.tally);
            for_warnings.reader.conclude(tally.kept, tally.skipped, &scan.findings)
        };
        Ok(Observed { groups: Box::new(batches), count: None, fact: self.fact, warnings: Box::new(warnings) })
    }
}

/// The groups that one chunk has rows of.
struct ChunkOfGroups<S> {
    /// Only their texts.
    keys: Labels,
    /// Each with its key's code, in order of first appearance.
    groups: Vec<(usize, S)>,
    skipped: Skipped,
}

impl<B> Reader<B> {
    fn conclude(&self, kept: usize, skipped: Skipped, findings: &Findings) -> Result<Vec<Warning>> {
        let mut warnings = self.schema.conclude(kept, skipped, findings)?;
        warnings.extend(self.expressions.iter().flat_map(Expression::warnings));
        Ok(warnings)
    }

    /// Visits each row's statistic, unless one of its numbers is missing or it has no `key`. Returns those rows.
    #[inline]
    fn for_each<S>(
        &self,
        columns: &Columns,
        key: Option<&Labels>,
        visit: impl FnMut(usize, usize, S) -> Result<()>,
    ) -> Result<Skipped>
    where
        B: Build<S>,
    {
        let numbers = self.expressions.iter().map(|expression| expression.values(columns, &self.schema));
        let numbers: Vec<Cow<'_, [f64]>> = numbers.collect::<Result<_>>()?;
        // Most models take one or two numbers, which an array keeps in registers.
        match numbers.len() {
            1 => self.visit_rows(columns, key, &numbers, [0.0], visit),
            2 => self.visit_rows(columns, key, &numbers, [0.0; 2], visit),
            more => self.visit_rows(columns, key, &numbers, vec![0.0; more], visit),
        }
    }

    /// `room` holds one value of each of the `numbers`.
    #[inline]
    fn visit_rows<S>(
        &self,
        columns: &Columns,
        key: Option<&Labels>,
        numbers: &[Cow<'_, [f64]>],
        mut room: impl AsMut<[f64]>,
        mut visit: impl FnMut(usize, usize, S) -> Result<()>,
    ) -> Result<Skipped>
    where
        B: Build<S>,
    {
        let values = room.as_mut();
        let mut skipped = Skipped::default();
        for (row, &row_number) in columns.row_numbers().iter().enumerate() {
            for (position, value) in values.iter_mut().enumerate() {
                *value = numbers[position][row];
            }
            match key.map_or(Some(0), |key| key.code(row)) {
                Some(code) if !values.iter().any(|value| value.is_nan()) => {
                    let data =
                        (self.build)(values).map_err(|error| self.placed(error, row_number, values))?;
                    visit(row, code, data)?;
                }
                _ => skipped.note(row_number),
            }
        }
        Ok(skipped)
    }

    /// Says which cells a model has refused: the one with the value that it names, or else all of them.
    #[cold]
    fn placed(&self, error: credint_core::Error, row_number: u64, values: &[f64]) -> Error {
        if !self.has_places {
            return error.into();
        }
        let culprit = match error {
            credint_core::Error::Parameter { value, .. } => values.iter().position(|&given| given == value),
            _ => None,
        };
        let culprits = culprit.map_or(&self.expressions[..], |i| &self.expressions[i..=i]);
        Error::from(error)
            .within(self.schema.place_of_cells(row_number, culprits.iter().flat_map(Expression::fields)))
    }

    fn pool<S: Statistic>(&self, columns: &Columns) -> Result<ChunkOfGroups<S>>
    where
        B: Build<S>,
    {
        let keys = keys(columns, &[&self.part[..], &self.name].concat())?;
        let mut groups: Vec<(usize, S)> = Vec::new();
        let mut positions: Vec<Option<usize>> = vec![None; keys.as_ref().map_or(1, |keys| keys.listed())];
        let skipped = self.for_each(columns, keys.as_deref(), |_, code, data: S| {
            match positions[code] {
                Some(position) => groups[position].1.merge(&data),
                None => {
                    positions[code] = Some(groups.len());
                    groups.push((code, data));
                }
            }
            Ok(())
        })?;
        let mut texts = keys.as_deref().map(Labels::without_rows).unwrap_or_default();
        if keys.is_none() {
            texts.list_as_it_is("");
        }
        Ok(ChunkOfGroups { keys: texts, groups, skipped })
    }
}

/// A reader that the threads share, with what they have seen so far.
struct RowStream<B> {
    reader: Reader<B>,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    kept: usize,
    skipped: Skipped,
}

impl<B> RowStream<B> {
    /// `first` is the number of rows before these. A row without a label is named by its number.
    fn emit_rows<S>(&self, columns: &Columns, first: usize, emit: Emit<'_, Group<S>>) -> Result<()>
    where
        B: Build<S>,
    {
        let reader = &self.reader;
        let names = keys(columns, &reader.name)?;
        let part_keys = keys(columns, &reader.part)?;
        let parts: Vec<Part> = match &part_keys {
            Some(keys) => (0..keys.listed())
                .map(|code| Part::of_labels(&reader.within, keys.text(code).split(JOIN)))
                .collect(),
            None => vec![Part::default()],
        };
        let mut kept = 0;
        let skipped = reader.for_each(columns, part_keys.as_deref(), |row, part, data| {
            let number = first + row;
            let name = match names.as_ref().and_then(|names| names.at(row)) {
                Some(label) => dotted(label.into()),
                None => itoa::Buffer::new().format(number + 1).into(),
            };
            kept += 1;
            emit(Group { number, name, part: parts[part].clone(), data })
        })?;
        let mut tally = lock(&self.tally);
        tally.kept += kept;
        tally.skipped.merge(skipped);
        Ok(())
    }
}
