//! What the first cells of a column of text show of it. No other column has a say.

use credint::frame::{LabelUse, Quantity, words};

use super::number::{self, Style};
use super::options::{DecimalMark, Na, Options, Separator};
use super::shape::{Shape, are_mostly_values};

/// The cells of a table that are looked at: enough for a few rows of the widest, and quick to read.
pub(super) const CELLS_SAMPLED: usize = 40_000;
/// So many cells that prove a decimal mark are asked whether they agree.
const MOST_PROOFS: usize = 200;
/// The lengths of codes such as `EU` and `LATAM`.
const CODE_LETTERS: std::ops::RangeInclusive<usize> = 2..=5;

/// The first cells of one column, without those that are missing.
pub(super) struct Column<'a>(Vec<&'a [u8]>);

/// What `NA` and the like become in a column that is read as labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Placeholders {
    pub are: Na,
    /// The column does not prove it, so it is said.
    pub is_assumed: bool,
}

impl<'a> Column<'a> {
    pub fn new(cells: impl Iterator<Item = &'a [u8]>) -> Self {
        Self(cells.map(<[u8]>::trim_ascii).filter(|cell| !words::is_missing(cell)).collect())
    }

    fn cells(&self) -> impl Iterator<Item = &'a [u8]> {
        self.0.iter().copied()
    }

    /// Whether it holds words rather than numbers or outcomes.
    pub fn holds_text(&self) -> bool {
        if let Some(letters) = self.letters() {
            // F and T are outcomes. F alone may be followed by M, and N, T and Y are three grades.
            let pair = words::outcome_pair(&letters[..1]);
            return letters.len() != 2 || pair.is_none() || pair != words::outcome_pair(&letters[1..]);
        }
        let is_letter = |cell: &[u8]| matches!(cell, [letter] if letter.is_ascii_alphabetic());
        let shapes = self.cells().map(|cell| if is_letter(cell) { Shape::Word } else { Shape::of(cell) });
        !self.0.is_empty() && !are_mostly_values(shapes)
    }

    #[cfg(feature = "xlsx")]
    pub fn has_only_digits(&self) -> bool {
        !self.0.is_empty() && self.cells().flatten().all(u8::is_ascii_digit)
    }

    /// The distinct letters in lower case, if there are some and nothing else.
    fn letters(&self) -> Option<Vec<u8>> {
        let letter = |cell: &[u8]| match cell {
            [letter] if letter.is_ascii_alphabetic() => Some(letter.to_ascii_lowercase()),
            _ => None,
        };
        let mut letters: Vec<u8> = self.cells().map(letter).collect::<Option<_>>()?;
        letters.sort_unstable();
        letters.dedup();
        (!letters.is_empty()).then_some(letters)
    }

    pub fn placeholders(&self, used_as: LabelUse, options: &Options) -> Placeholders {
        let is_code =
            |cell: &[u8]| CODE_LETTERS.contains(&cell.len()) && cell.iter().all(u8::is_ascii_uppercase);
        let (are, is_assumed) = match (options.na, used_as) {
            (Some(given), _) => (given, false),
            (None, LabelUse::Name) => (Na::Label, false),
            (None, LabelUse::Value) if !self.holds_text() => (Na::Missing, false),
            // Beside EU and APAC, NA is North America.
            (None, LabelUse::Value) if self.cells().all(is_code) => (Na::Label, true),
            (None, LabelUse::Value) => (Na::Missing, true),
        };
        Placeholders { are, is_assumed }
    }

    /// How its numbers are written. `separator` is that of the text that it is in, if it is in one.
    pub fn style(&self, quantity: Quantity, separator: Separator, options: &Options) -> Style {
        let mark = options.decimal.or_else(|| self.decimal_mark(quantity, separator));
        let is_zero_or_one =
            |cell| number::read(cell, Style { mark, has_outcomes: true }).is_ok_and(|x| x == 0.0 || x == 1.0);
        // Among measurements, T is a trace and N is nothing known.
        Style {
            mark,
            has_outcomes: self.cells().all(|cell| is_zero_or_one(cell) || !number::is_number(cell)),
        }
    }

    /// None if that is not settled, so that a cell which can be read in two ways is refused.
    fn decimal_mark(&self, quantity: Quantity, separator: Separator) -> Option<DecimalMark> {
        let mut proofs = self.cells().filter_map(number::proof).take(MOST_PROOFS);
        if let Some(first) = proofs.next() {
            return proofs.all(|mark| mark == first).then_some(first);
        }
        // Semicolons separate the cells where commas are decimal marks.
        let usual = if separator == Separator::Byte(b';') { DecimalMark::Comma } else { DecimalMark::Point };
        // Any mark that there is stands before three digits, as in 1,234.
        let has = |mark: DecimalMark| self.cells().any(|cell| cell.contains(&mark.byte()));
        let seen = match (has(usual), has(usual.other())) {
            (false, false) => return Some(usual),
            (true, false) => usual,
            (false, true) => usual.other(),
            (true, true) => return None,
        };
        if quantity == Quantity::Count {
            // 12.000 is twelve where a program gave every count three decimals.
            let is_padded = |cell: &[u8]| cell.ends_with(&[seen.byte(), b'0', b'0', b'0']);
            return (seen != usual || !self.cells().all(is_padded)).then_some(seen.other());
        } else if seen == DecimalMark::Comma && self.cells().all(number::starts_with_currency) {
            return Some(DecimalMark::Point);
        }
        // Beside 980, 1.250 looks like thousands, but not in a file whose commas could be no decimal marks.
        let is_hundreds = |cell: &[u8]| cell.len() == 3 && cell.iter().all(u8::is_ascii_digit);
        let may_be_thousands = separator != Separator::Byte(b',') && self.cells().any(is_hundreds);
        (seen == usual && !may_be_thousands).then_some(usual)
    }
}

#[cfg(test)]
mod tests {
    use DecimalMark::{Comma, Point};
    use Quantity::{Count, Real};

    use super::*;

    fn column(cells: &str) -> Column<'_> {
        Column::new(cells.split('|').map(str::as_bytes))
    }

    #[test]
    fn each_rule_settles_its_decimal_mark() {
        let cases = [
            ("a proof", "1.250|2,5", Real, b'\t', Some(Comma)),
            ("proofs that disagree", "1.5|2,5", Real, b'\t', None),
            ("the usual mark", "1.234|2.105", Real, b'\t', Some(Point)),
            ("the usual mark of semicolons", "1,234|2,105", Real, b';', Some(Comma)),
            ("the other mark", "1,234|2,105", Real, b'\t', None),
            ("the other mark of semicolons", "1.234|2.105", Real, b';', None),
            ("hundreds beside it", "1.250|980", Real, b'\t', None),
            ("hundreds between commas", "1.250|980", Real, b',', Some(Point)),
            ("money", "$950|$1,200", Real, b',', Some(Point)),
            ("counts", "1.175|8", Count, b';', Some(Comma)),
            ("padded counts", "12.000|8.000", Count, b',', None),
            ("round counts", "12,000|8,000", Count, b',', Some(Point)),
        ];
        for (rule, cells, quantity, separator, mark) in cases {
            assert_eq!(column(cells).decimal_mark(quantity, Separator::Byte(separator)), mark, "{rule}");
        }
    }

    #[test]
    fn outcomes_are_no_text_but_other_letters_are() {
        for cells in ["1|2|x", "T|F|NA", "y|N", "yes|yes", "NA", "TRUE|0"] {
            assert!(!column(cells).holds_text(), "{cells}");
        }
        for cells in ["F|F", "F|M", "N|T|Y", "N|T", "a|b|1", "N|Y|maybe"] {
            assert!(column(cells).holds_text(), "{cells}");
        }
    }
}
