//! What a table's first rows say of its columns.

use std::sync::OnceLock;

use credint::frame::{Quantity, words};

use super::number::{self, Lone, Style};
use super::options::DecimalMark;
use super::records::{Dialect, Records};
use super::split::Separator;

/// Enough for a few rows of the widest tables, and quick to read.
const MOST_CELLS: usize = 40_000;
/// So many cells that prove a decimal mark are asked whether they agree.
const MOST_PROOFS: usize = 200;

pub(super) struct Sample {
    /// Row by row.
    cells: Vec<Vec<u8>>,
    width: usize,
    separator: Separator,
    /// The mark that the user gave.
    given_mark: Option<DecimalMark>,
    /// Numbers were stored as numbers, and so were written here with a point.
    is_typed: bool,
    /// What all the columns together prove.
    of_table: OnceLock<Evidence>,
}

/// What the cells that can be read in only one way say of the decimal mark.
#[derive(Clone, Copy)]
enum Evidence {
    None,
    Agreed(DecimalMark),
    Mixed,
}

impl Evidence {
    fn of<'a>(cells: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut proofs = cells.filter_map(number::proof).take(MOST_PROOFS);
        match proofs.next() {
            None => Self::None,
            Some(first) if proofs.all(|mark| mark == first) => Self::Agreed(first),
            Some(_) => Self::Mixed,
        }
    }

    fn mark(self) -> Option<DecimalMark> {
        if let Self::Agreed(mark) = self { Some(mark) } else { None }
    }
}

impl Sample {
    /// A fault among the records ends the sample. It is reported when the reading gets there.
    pub fn new(
        mut records: Records<'_>,
        Dialect { width, separator, .. }: Dialect,
        given_mark: Option<DecimalMark>,
        is_typed: bool,
    ) -> Self {
        let mut cells = Vec::new();
        while cells.len() < MOST_CELLS
            && let Ok(Some(record)) = records.next()
        {
            cells.extend((0..width).map(|index| record.cell(index).to_vec()));
        }
        Self { cells, width, separator, given_mark, is_typed, of_table: OnceLock::new() }
    }

    pub fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.cells.iter().map(Vec::as_slice)
    }

    /// A column's cells that are not missing.
    fn column(&self, index: usize) -> impl Iterator<Item = &[u8]> {
        self.cells().skip(index).step_by(self.width).filter(|cell| !words::is_missing(cell))
    }

    /// Whether most of a column's cells are words. Letters such as F and T count too, but only beside other words.
    pub fn holds_text(&self, index: usize) -> bool {
        let words = self.column(index).filter(|cell| !number::is_value(cell)).count();
        let letters =
            self.column(index).filter(|cell| matches!(cell, [letter] if letter.is_ascii_alphabetic()));
        words > 0 && 2 * (words + letters.count()) > self.column(index).count()
    }

    /// How a column's points and commas are read: as the user said, as it proves, or as the rest of the table does.
    pub fn style(&self, index: usize, quantity: Quantity) -> Style {
        if self.is_typed {
            return self.style_of_text_among_numbers(index, quantity);
        }
        let own = self.given_mark.map_or_else(|| Evidence::of(self.column(index)), Evidence::Agreed);
        match own {
            Evidence::Agreed(mark) => Style::Known(mark),
            Evidence::Mixed => Style::Open { point: Lone::Unknown, comma: Lone::Unknown },
            Evidence::None => match self.of_table.get_or_init(|| Evidence::of(self.cells())).mark() {
                Some(DecimalMark::Point) => Style::Open { point: Lone::Decimal, comma: Lone::Thousands },
                Some(DecimalMark::Comma) => Style::Open { point: Lone::Thousands, comma: Lone::Decimal },
                None => self.style_by_custom(index, quantity),
            },
        }
    }

    /// Where no cell proves anything.
    fn style_by_custom(&self, index: usize, quantity: Quantity) -> Style {
        // Semicolons separate the cells where commas are decimal marks.
        let has_semicolons = self.separator == Separator::Byte(b';');
        match quantity {
            Quantity::Count => {
                // 12.000 is twelve where a program gave every count three decimals.
                let may_be_padded = !has_semicolons && self.column(index).all(|cell| cell.ends_with(b".000"));
                Style::Open {
                    point: if may_be_padded { Lone::Unknown } else { Lone::Thousands },
                    comma: Lone::Thousands,
                }
            }
            Quantity::Real => Style::Open {
                point: if has_semicolons { Lone::Unknown } else { Lone::Decimal },
                comma: if self.separator == Separator::None { Lone::Decimal } else { Lone::Unknown },
            },
        }
    }

    /// In a typed file only the cells that were stored as text are in doubt, and only those can have a comma.
    fn style_of_text_among_numbers(&self, index: usize, quantity: Quantity) -> Style {
        let with_commas = self.column(index).filter(|cell| cell.contains(&b','));
        let comma = match (self.given_mark.or_else(|| Evidence::of(with_commas).mark()), quantity) {
            (Some(DecimalMark::Comma), _) => Lone::Decimal,
            (Some(DecimalMark::Point), _) | (None, Quantity::Count) => Lone::Thousands,
            (None, Quantity::Real) => Lone::Unknown,
        };
        let is_decimal = quantity == Quantity::Real && comma != Lone::Decimal;
        Style::Open { point: if is_decimal { Lone::Decimal } else { Lone::Thousands }, comma }
    }
}
