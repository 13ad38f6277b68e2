//! From a block of text to typed columns.

use std::sync::Arc;

use credint::Result;
use credint::frame::{Chunk, Columns, Labels, Schema, Wanted};
use foldhash::HashMap;

use super::dialect::Dialect;
use super::records::Block;
use super::split::count_lines;
use crate::read::cell::At;
use crate::read::column::Placeholders;
use crate::read::number::{self, Style};
use crate::read::options::Separator;
use crate::read::remarks::Remarks;

/// Reads the wanted fields of any block of one table.
pub(super) struct Decoder {
    pub schema: Schema,
    pub dialect: Dialect,
    /// Each with the field that it is read from.
    pub numbers: Vec<(usize, Style)>,
    pub labels: Vec<(usize, Placeholders)>,
    pub wanted: Wanted,
    pub remarks: Remarks,
}

pub(super) struct TextChunk {
    pub block: Block,
    pub decoder: Arc<Decoder>,
}

impl Chunk for TextChunk {
    fn count_rows(&self) -> usize {
        self.block.records(self.decoder.dialect, &self.decoder.schema).count()
    }

    fn decode(self: Box<Self>) -> Result<Columns> {
        self.decoder.decode(&self.block, &self.decoder.remarks)
    }
}

/// A column of labels as it is read, with the code of each cell that it has had.
#[derive(Default)]
struct Dictionary {
    /// Most labels fit in an integer, which is much quicker to hash and compare.
    short: HashMap<u128, Option<usize>>,
    long: HashMap<Box<[u8]>, Option<usize>>,
    labels: Labels,
}

impl Dictionary {
    /// The cell's bytes after a leading 1, which keeps its length. None if they do not fit.
    #[inline]
    fn packed(cell: &[u8]) -> Option<u128> {
        let pack = || cell.iter().fold(1, |packed, &byte| packed << 8 | u128::from(byte));
        (cell.len() < size_of::<u128>()).then(pack)
    }

    /// None if the cell is new.
    #[inline]
    fn code(&self, cell: &[u8]) -> Option<Option<usize>> {
        match Self::packed(cell) {
            Some(packed) => self.short.get(&packed).copied(),
            None => self.long.get(cell).copied(),
        }
    }

    /// Lists a new cell as this text, and returns its code.
    fn add(&mut self, cell: &[u8], text: &str) -> Option<usize> {
        let code = self.labels.list(text);
        match Self::packed(cell) {
            Some(packed) => self.short.insert(packed, code),
            None => self.long.insert(cell.into(), code),
        };
        code
    }
}

impl Decoder {
    pub fn decode(&self, block: &Block, remarks: &Remarks) -> Result<Columns> {
        let most_rows = count_lines(&block.text) as usize + 1;
        // A block of blank lines would otherwise reserve room for rows that it does not have.
        let mut values = Vec::with_capacity((most_rows * self.numbers.len()).min(block.text.len()));
        if let Some(rows) = self.read_bare_numbers(&block.text, &mut values) {
            let mut columns = Columns::new((block.first_line..).take(rows).collect());
            columns.push_rows(self.numbers.len(), &values);
            return Ok(columns);
        }
        values.clear();
        let mut lines = Vec::with_capacity(most_rows);
        let mut dictionaries: Vec<Dictionary> = self.labels.iter().map(|_| Dictionary::default()).collect();
        let mut records = block.records(self.dialect, &self.schema);
        records.remarks = Some(remarks);
        while let Some(record) = records.next()? {
            let at = |field| At { schema: &self.schema, row: record.line, field };
            lines.push(record.line);
            for &(field, style) in &self.numbers {
                let value = number::read(record.cell(field), style);
                let refuse = |fault| Err(at(field).bad_number(record.cell(field), fault));
                values.push(value.or_else(|fault| self.wanted.tolerate(field, refuse(fault), f64::NAN))?);
            }
            for (&(field, placeholders), dictionary) in self.labels.iter().zip(&mut dictionaries) {
                let cell = record.cell(field);
                let code = match dictionary.code(cell) {
                    Some(known) => known,
                    None => dictionary.add(
                        cell,
                        self.wanted.tolerate(field, label(cell, at(field), placeholders, remarks), "")?,
                    ),
                };
                dictionary.labels.push(code);
            }
        }
        let mut columns = Columns::new(lines);
        columns.push_rows(self.numbers.len(), &values);
        for dictionary in dictionaries {
            columns.push_labels(dictionary.labels);
        }
        Ok(columns)
    }

    /// Appends the wanted numbers of each row without first splitting it, and returns the number of rows.
    ///
    /// Declines unless every cell is a bare number, as in most of a sampler's output, and most columns are wanted.
    fn read_bare_numbers(&self, mut text: &[u8], values: &mut Vec<f64>) -> Option<usize> {
        let Dialect { separator: Separator::Byte(separator), width, .. } = self.dialect else { return None };
        let has_points = self.numbers.iter().all(|(_, style)| style.point_is_decimal());
        if !(has_points && self.labels.is_empty() && 2 * self.numbers.len() > width) {
            return None;
        }
        let mut row = vec![0.0; width];
        let mut rows = 0;
        while !text.is_empty() {
            for (i, cell) in row.iter_mut().enumerate() {
                let (value, length) = fast_float2::parse_partial(text).ok()?;
                *cell = value;
                text = text[length..].strip_prefix(&[if i + 1 == width { b'\n' } else { separator }])?;
            }
            values.extend(self.numbers.iter().map(|&(field, _)| row[field]));
            rows += 1;
        }
        Some(rows)
    }
}

/// A cell's text as a label, which is empty if it is missing.
fn label<'a>(cell: &'a [u8], at: At<'_>, placeholders: Placeholders, remarks: &Remarks) -> Result<&'a str> {
    match std::str::from_utf8(cell) {
        // Bytes that were lost in decoding could merge two groups.
        Ok(text) if !text.contains(char::REPLACEMENT_CHARACTER) => at.label(text, placeholders, remarks),
        _ => Err(at.undecodable(&String::from_utf8_lossy(cell))),
    }
}

#[cfg(test)]
mod tests {
    use credint::frame::RowUnit;

    use super::*;
    use crate::read::options::DecimalMark;

    #[test]
    fn cells_of_every_length_keep_their_own_codes() {
        let runs = (1..20).flat_map(|length| [0, 1, b'a'].map(|byte| vec![byte; length]));
        let cells: Vec<Vec<u8>> = runs.collect();
        let mut dictionary = Dictionary::default();
        for cell in &cells {
            assert_eq!(dictionary.code(cell), None);
            dictionary.add(cell, "label");
        }
        assert!(cells.iter().enumerate().all(|(code, cell)| dictionary.code(cell) == Some(Some(code))));
    }

    #[test]
    fn bare_numbers_are_read_at_once_and_anything_else_is_declined() {
        let fields = ["a", "b", "c"].map(String::from).into();
        let decoder = Decoder {
            schema: Schema::new("t", fields, RowUnit::Line),
            dialect: Dialect {
                separator: Separator::Byte(b','),
                width: 3,
                padded_width: 3,
                values: Default::default(),
            },
            numbers: [2, 0]
                .map(|field| {
                    (
                        field,
                        Style { evidence: number::Evidence::Shows(DecimalMark::Point), has_outcomes: false },
                    )
                })
                .into(),
            labels: Vec::new(),
            wanted: Wanted::default(),
            remarks: Remarks::default(),
        };
        let mut values = Vec::new();
        assert_eq!(decoder.read_bare_numbers(b"1,2,3.5\n-4e1,5,6\n", &mut values), Some(2));
        assert_eq!(values, [3.5, 1.0, 6.0, -40.0]);
        for text in ["1,2\n", "1,2,3,4\n", "1,,3\n", "1,2,3%\n", "# 1\n", "1,2,3"] {
            assert_eq!(decoder.read_bare_numbers(text.as_bytes(), &mut values), None, "{text}");
        }
    }
}
