//! Reading one thing from each record: a column, an expression over columns, or a label.

use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

use super::header::same_name;
use super::number::{self, Fault, Quantity, Style};
use super::records::{Record, Separator};
use super::table::Schema;
use crate::args::DecimalMark;
use crate::error::{Error, Result, excerpt, suggestion};
use crate::syntax::{Node, Syntax, Term};

/// The names that an option's text could be asking for: the whole of it, and each name in it as an expression.
pub fn names_in(text: &str) -> Vec<String> {
    let inner = Syntax::parse(text)
        .map_or(Vec::new(), |syntax| syntax.root.names().into_iter().map(String::from).collect());
    [text.trim().to_string()]
        .into_iter()
        .chain(inner.into_iter().filter(|name| name != text.trim()))
        .collect()
}

impl Schema {
    /// The column of this name, exactly or else whatever its case and spacing. The error says what to try.
    pub fn find(&self, name: &str) -> Result<usize, String> {
        let name = name.trim();
        let matching = |is_match: &dyn Fn(&str) -> bool| {
            (0..self.names.len()).filter(|&i| is_match(&self.names[i])).collect::<Vec<_>>()
        };
        let exact = matching(&|known| known == name);
        match if exact.is_empty() { matching(&|known| same_name(known, name)) } else { exact }[..] {
            [index] if !name.is_empty() => Ok(index),
            [first, second, ..] => {
                Err(format!("columns {} and {} both have that name; rename one", first + 1, second + 1))
            }
            _ if self.names == [""] => {
                Err("it is one column without a header, so leave the option out".into())
            }
            _ => Err(suggestion(name, self.names.iter().map(String::as_str))),
        }
    }

    fn no_column(&self, name: &str, hint: &str) -> Error {
        Error::input(format!("{}: cannot find the column `{}`; {hint}", self.file, excerpt(name)))
    }

    fn sampled(&self, index: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.sample
            .iter()
            .skip(index)
            .step_by(self.names.len())
            .map(Vec::as_slice)
            .filter(|cell| !number::is_missing(cell))
    }

    /// Whether most of a column's first cells are words, not numbers.
    pub fn holds_text(&self, index: usize) -> bool {
        let is_letter = |cell: &[u8]| cell.len() == 1 && cell[0].is_ascii_alphabetic();
        let words = self.sampled(index).filter(|cell| !number::is_value(cell)).count();
        words > 0
            && 2 * (words + self.sampled(index).filter(|cell| is_letter(cell)).count())
                > self.sampled(index).count()
    }

    /// Whether the one column's name is also among its cells, and so is no header.
    pub fn header_is_data(&self) -> bool {
        self.names.len() == 1 && self.sampled(0).any(|cell| cell == self.names[0].as_bytes())
    }

    /// The decimal mark that the user gave, that the column proves, or that the rest of the table proves.
    fn style(&self, index: usize, quantity: Quantity) -> Style {
        fn agreed<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Option<Option<DecimalMark>> {
            let mut proofs = cells.filter_map(number::proof).take(200);
            proofs.next().map(|first| proofs.all(|mark| mark == first).then_some(first))
        }
        if self.is_typed {
            let comma =
                self.decimal.or(agreed(self.sampled(index).filter(|cell| cell.contains(&b','))).flatten());
            let comma = comma
                .map(|mark| mark == DecimalMark::Comma)
                .or((quantity == Quantity::Count).then_some(false));
            return Style::Open { point: Some(quantity == Quantity::Real && comma != Some(true)), comma };
        }
        let of_table =
            || *self.proven_mark.get_or_init(|| agreed(self.sample.iter().map(Vec::as_slice)).flatten());
        match self.decimal.map(Some).or_else(|| agreed(self.sampled(index))) {
            Some(Some(mark)) => Style::Known(mark),
            Some(None) => Style::Open { point: None, comma: None },
            None => match (of_table(), quantity) {
                (Some(mark), _) => Style::Open {
                    point: Some(mark == DecimalMark::Point),
                    comma: Some(mark == DecimalMark::Comma),
                },
                // 12.000 is twelve where a program gave every count three decimals.
                (None, Quantity::Count) => {
                    let all_padded = self.separator != Separator::Byte(b';')
                        && self.sampled(index).all(|cell| cell.ends_with(b".000"));
                    Style::Open { point: (!all_padded).then_some(false), comma: Some(false) }
                }
                (None, Quantity::Real) => Style::Open {
                    point: (self.separator != Separator::Byte(b';')).then_some(true),
                    comma: (self.separator == Separator::None).then_some(true),
                },
            },
        }
    }

    fn column_name(&self, index: usize) -> String {
        if self.names[index].is_empty() {
            (index + 1).to_string()
        } else {
            format!("`{}`", excerpt(&self.names[index]))
        }
    }

    fn bad_cell(&self, record: &Record<'_>, index: usize, what: &str) -> Error {
        let text = excerpt(&String::from_utf8_lossy(record.cell(index)));
        Error::input(format!(
            "{}, column {}: `{text}` {what}",
            self.place(record.line),
            self.column_name(index)
        ))
    }

    /// Places a model's refusal of the numbers that `columns` read from a record.
    pub fn bad_row(&self, record: &Record<'_>, columns: &[Column], error: credint_core::Error) -> Error {
        let is_culprit = |column: &&Column| matches!(error, credint_core::Error::Parameter { value, .. } if column.read(self, record).ok() == Some(Some(value)));
        let culprits = columns.iter().find(is_culprit).map_or(columns, std::slice::from_ref);
        let names: Vec<String> =
            culprits.iter().flat_map(Column::indices).map(|index| self.column_name(index)).collect();
        let columns =
            if names.is_empty() { String::new() } else { format!(", column {}", names.join(" and ")) };
        Error::from(error).within(format!("{}{columns}", self.place(record.line)))
    }
}

/// One cell of each record, as a number.
#[derive(Debug, Clone)]
struct Cell {
    index: usize,
    style: Style,
    /// If set, the number is whether the cell is this text.
    equals: Option<String>,
}

impl Cell {
    #[inline(always)]
    fn read(&self, schema: &Schema, record: &Record<'_>) -> Result<Option<f64>> {
        let cell = record.cell(self.index);
        if let Some(text) = &self.equals {
            return Ok((!number::is_missing(cell) || cell == text.as_bytes())
                .then(|| f64::from(u8::from(cell == text.as_bytes()))));
        }
        number::read(cell, self.style).map_err(|fault| self.error(fault, schema, record))
    }

    #[cold]
    fn error(&self, fault: Fault, schema: &Schema, record: &Record<'_>) -> Error {
        let what = match fault {
            Fault::NotANumber => "is not a number",
            Fault::Ambiguous => {
                "could have a decimal mark or a separator of thousands; give --decimal point or --decimal comma"
            }
            Fault::OtherMark => "has a different decimal mark from the other cells, or from --decimal",
        };
        schema.bad_cell(record, self.index, what)
    }
}

/// A number from each record: one cell, or an expression over several.
#[derive(Debug, Clone)]
pub struct Column {
    cells: SmallVec<[Cell; 1]>,
    term: Option<Term>,
}

impl Column {
    pub fn constant(value: f64) -> Self {
        Self { cells: SmallVec::new(), term: Some(Term::Constant(value)) }
    }

    pub fn at(schema: &Schema, index: usize, is_count: bool) -> Self {
        let style = schema.style(index, if is_count { Quantity::Count } else { Quantity::Real });
        Self { cells: [Cell { index, style, equals: None }].into(), term: None }
    }

    /// The column that `text` names, or else `text` as an expression over columns.
    pub fn new(schema: &Schema, text: &str, is_count: bool) -> Result<Self> {
        let hint = match schema.find(text) {
            Ok(index) => return Ok(Self::at(schema, index, is_count)),
            Err(hint) => hint,
        };
        let syntax = match Syntax::parse(text) {
            Ok(syntax) if !matches!(syntax.root.node, Node::Name(_, false)) => syntax,
            Err(error) if text.contains(['(', '<', '>', '=', '*', '+']) => return Err(error),
            _ => return Err(schema.no_column(text, &hint)),
        };
        // Sums and differences of counts are counts; anything else may be built from measurements.
        let is_count = is_count && !text.contains(['(', '<', '>', '=', '*', '/', '^']);
        let mut cells = SmallVec::new();
        let term = syntax.term(&syntax.root, &mut |name, equals| {
            let cell = Self::at(schema, schema.find(name)?, is_count).cells.remove(0);
            cells.push(Cell { equals: equals.map(String::from), ..cell });
            Ok(Term::Variable(cells.len() - 1))
        });
        Ok(Self { term: Some(term.map_err(|error| error.within(&schema.file))?), cells })
    }

    /// Its position, if it is one column whose decimal mark is a point.
    pub(super) fn plain_index(&self) -> Option<usize> {
        self.cells
            .first()
            .filter(|cell| self.term.is_none() && cell.style.point_is_decimal())
            .map(|cell| cell.index)
    }

    /// The columns that it reads.
    pub fn indices(&self) -> impl Iterator<Item = usize> {
        self.cells.iter().map(|cell| cell.index)
    }

    /// None if a cell is missing.
    #[inline(always)]
    pub fn read(&self, schema: &Schema, record: &Record<'_>) -> Result<Option<f64>> {
        match &self.term {
            None => self.cells[0].read(schema, record),
            Some(Term::Constant(value)) => Ok(Some(*value)),
            Some(term) => self.evaluate(term, schema, record),
        }
    }

    #[inline(never)]
    fn evaluate(&self, term: &Term, schema: &Schema, record: &Record<'_>) -> Result<Option<f64>> {
        let values =
            self.cells.iter().map(|cell| cell.read(schema, record)).collect::<Result<SmallVec<[_; 4]>>>()?;
        if values.contains(&None) {
            return Ok(None);
        }
        match term.evaluate(&|index| values[index].unwrap_or(f64::NAN)) {
            value if value.is_finite() => Ok(Some(value)),
            _ => Err(schema.bad_cell(
                record,
                self.cells[0].index,
                "leaves the expression undefined or infinite",
            )),
        }
    }

    /// The value of the expression where its columns have these values, for a prediction.
    pub fn at_values(&self, value_of: impl Fn(usize) -> Result<String>) -> Result<f64> {
        let value = |cell: &Cell| {
            let text = value_of(cell.index)?;
            match (&cell.equals, number::read(text.as_bytes(), Style::Known(DecimalMark::Point))) {
                (Some(equals), _) => Ok(f64::from(u8::from(*equals == text))),
                (None, Ok(Some(value))) => Ok(value),
                _ => crate::syntax::number(&text),
            }
        };
        let values = self.cells.iter().map(value).collect::<Result<Vec<f64>>>()?;
        Ok(self.term.as_ref().map_or_else(|| values[0], |term| term.evaluate(&|index| values[index])))
    }
}

/// A name from each record: the text of one or more cells.
#[derive(Debug, Clone, Default)]
pub struct Label {
    indices: Vec<usize>,
}

impl Label {
    /// Stands between the parts of a key.
    pub const JOIN: u8 = 0x1f;

    pub fn at(index: usize) -> Self {
        Self { indices: vec![index] }
    }

    /// The column that `text` names, or else the columns that it lists.
    pub fn new(schema: &Schema, text: &str) -> Result<Self> {
        let each =
            |name: &str| schema.find(name.trim_matches('`')).map_err(|hint| schema.no_column(name, &hint));
        let indices = schema
            .find(text)
            .map(|index| vec![index])
            .or_else(|_| crate::syntax::split_list(text, ',').into_iter().map(each).collect())?;
        Ok(Self { indices })
    }

    pub fn followed_by(mut self, other: &Self) -> Self {
        self.indices.extend(&other.indices);
        self
    }

    /// The key of a record, or None if a cell is empty. Only an empty cell is missing: NA may be North America.
    #[inline]
    pub fn key<'a>(&self, record: &Record<'a>, scratch: &'a mut Vec<u8>) -> Option<&'a [u8]> {
        if let [index] = self.indices[..] {
            return Some(record.cell(index)).filter(|cell| !cell.is_empty());
        }
        scratch.clear();
        for &index in &self.indices {
            scratch.extend_from_slice(Some(record.cell(index)).filter(|cell| !cell.is_empty())?);
            scratch.push(Self::JOIN);
        }
        Some(&scratch[..scratch.len().saturating_sub(1)])
    }

    /// A key as text. Bytes that were lost in decoding could merge two groups, so they are refused.
    pub fn text(schema: &Schema, key: &[u8]) -> Result<String> {
        let text = String::from_utf8_lossy(key);
        if !key.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER) {
            let cause = format!(
                "{}: the label `{}` is not in the encoding that the file starts in",
                schema.file,
                excerpt(&text)
            );
            return Err(Error::input(format!("{cause}; give --encoding, such as windows-1252")));
        }
        Ok(if key.is_ascii() { text.into() } else { text.trim().nfc().collect() })
    }
}

/// The rows that were left out for a missing cell.
#[derive(Debug, Clone, Copy, Default)]
pub struct Skipped {
    count: u64,
    first_line: u64,
}

impl Skipped {
    pub fn note(&mut self, line: u64) {
        self.merge(Self { count: 1, first_line: line });
    }

    pub fn count(self) -> u64 {
        self.count
    }

    pub fn merge(&mut self, other: Self) {
        if other.count > 0 && (self.count == 0 || other.first_line < self.first_line) {
            self.first_line = other.first_line;
        }
        self.count += other.count;
    }

    pub fn warning(self, schema: &Schema) -> Option<String> {
        let rows = crate::render::counted(self.count as f64, "row", "rows");
        let missing = (self.count > 0).then(|| {
            format!("skipped {rows} with a missing cell, first at {}", schema.place(self.first_line))
        });
        let total =
            schema.total_line.map(|line| format!("left out the row of totals at {}", schema.place(line)));
        [missing, total].into_iter().flatten().reduce(|first, second| format!("{first}; {second}"))
    }
}
