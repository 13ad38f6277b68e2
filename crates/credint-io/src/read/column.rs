//! What the first cells of a column of text show of it. No other column has a say.

use credint::frame::{LabelUse, Quantity, words};

use super::number::{self, Evidence, Style};
use super::options::{DecimalMark, Na, Options};
use super::shape::{Shape, are_mostly_values};

/// The cells of a table that are looked at: enough for a few rows of the widest, and quick to read.
pub(super) const CELLS_SAMPLED: usize = 40_000;
/// So many cells that prove a decimal mark are asked whether they agree.
const MOST_PROOFS: usize = 200;
/// The lengths of codes such as `EU` and `LATAM`.
const CODE_LETTERS: std::ops::RangeInclusive<usize> = 2..=5;

/// The first cells of one column, without those that are missing.
pub(super) struct Column<'a>(Vec<&'a [u8]>);

/// What a column's cells stand among.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// They are in a text with this separator.
    Between(u8),
    /// They are in a sheet, and other cells of the column are stored as numbers.
    #[cfg(feature = "xlsx")]
    AmongNumbers,
    Alone,
}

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

    /// How its numbers are written.
    pub fn style(&self, quantity: Quantity, context: Context, options: &Options) -> Style {
        let evidence = options.decimal.map_or_else(|| self.evidence(quantity, context), Evidence::Shows);
        let style = Style { evidence, has_outcomes: true };
        let is_zero_or_one = |cell| number::read(cell, style).is_ok_and(|x| x == 0.0 || x == 1.0);
        // Among measurements, T is a trace and N is nothing known.
        Style {
            has_outcomes: self.cells().all(|cell| is_zero_or_one(cell) || !number::is_number(cell)),
            ..style
        }
    }

    /// What the cells that can be read in only one way show, if there are any.
    pub fn proved(&self) -> Option<Evidence> {
        let mut proofs = self.cells().filter_map(number::proof).take(MOST_PROOFS);
        let first = proofs.next()?;
        Some(if proofs.all(|mark| mark == first) { Evidence::Shows(first) } else { Evidence::Unsettled })
    }

    fn evidence(&self, quantity: Quantity, context: Context) -> Evidence {
        if let Some(proved) = self.proved() {
            return proved;
        }
        // Semicolons separate the cells where commas are decimal marks.
        let usual = if context == Context::Between(b';') { DecimalMark::Comma } else { DecimalMark::Point };
        // From here on, any mark that there is stands before three digits, as in 1,234.
        let has = |mark: DecimalMark| self.cells().any(|cell| cell.contains(&mark.byte()));
        match (has(usual), has(usual.other())) {
            (false, false) if quantity == Quantity::Count || context == Context::Between(b',') => {
                Evidence::Shows(usual)
            }
            (true, false) => self.evidence_of_usual_mark(usual, quantity, context),
            (false, true) => self.evidence_of_other_mark(usual, quantity, context),
            _ => Evidence::Unsettled,
        }
    }

    /// Beside 980, 1.250 looks like thousands.
    fn has_hundreds(&self) -> bool {
        self.cells().any(|cell| cell.len() == 3 && cell.iter().all(u8::is_ascii_digit))
    }

    /// The cells have the mark that is the `usual` one for decimals.
    fn evidence_of_usual_mark(&self, usual: DecimalMark, quantity: Quantity, context: Context) -> Evidence {
        // 12.000 is twelve where a program gave every count three decimals.
        let is_padded = |cell: &[u8]| !cell.contains(&usual.byte()) || cell.ends_with(b"000");
        match (quantity, context) {
            (Quantity::Count, Context::Between(b',')) if self.cells().all(is_padded) => {
                Evidence::Shows(usual)
            }
            (Quantity::Count, Context::Between(b',')) => Evidence::Unsettled,
            (Quantity::Count, _) if self.cells().all(is_padded) => Evidence::Unsettled,
            (Quantity::Count, _) => Evidence::Shows(usual.other()),
            (_, Context::Between(b',')) => Evidence::Shows(usual),
            // Had it been a plain number to the spreadsheet, it would have been stored as one.
            #[cfg(feature = "xlsx")]
            (_, Context::AmongNumbers) => Evidence::Unsettled,
            _ if self.has_hundreds() => Evidence::Unsettled,
            _ => Evidence::Custom(usual),
        }
    }

    /// The cells have the mark that groups thousands where the `usual` one is for decimals.
    fn evidence_of_other_mark(&self, usual: DecimalMark, quantity: Quantity, context: Context) -> Evidence {
        if quantity == Quantity::Count
            || self.has_hundreds()
            || self.cells().all(number::starts_with_currency)
        {
            Evidence::Shows(usual)
        } else if context == Context::Between(b',') {
            Evidence::CommasBetweenCells
        } else {
            Evidence::Unsettled
        }
    }
}

#[cfg(test)]
mod tests {
    use DecimalMark::{Comma, Point};
    use Evidence::{CommasBetweenCells, Custom, Shows, Unsettled};
    use Quantity::{Count, Real};

    use super::*;

    fn column(cells: &str) -> Column<'_> {
        Column::new(cells.split('|').map(str::as_bytes))
    }

    #[test]
    fn each_rule_settles_its_decimal_mark() {
        let cases = [
            ("a proof", "1.250|2,5", Real, b'\t', Shows(Comma)),
            ("proofs that disagree", "1.5|2,5", Real, b'\t', Unsettled),
            ("the usual mark", "1.234|2.105", Real, b'\t', Custom(Point)),
            ("the usual mark of semicolons", "1,234|2,105", Real, b';', Custom(Comma)),
            ("the other mark", "1,234|2,105", Real, b'\t', Unsettled),
            ("the other mark of semicolons", "1.234|2.105", Real, b';', Unsettled),
            ("hundreds beside it", "1.250|980", Real, b'\t', Unsettled),
            ("hundreds between commas", "1.250|980", Real, b',', Shows(Point)),
            ("hundreds beside the other mark", "1.250|980", Real, b';', Shows(Comma)),
            ("thousands between commas", "52,300|61,250", Real, b',', CommasBetweenCells),
            ("money", "$950|$1,200", Real, b',', Shows(Point)),
            ("counts", "1.175|8", Count, b';', Shows(Comma)),
            ("padded counts", "12.000|8.000|0", Count, b',', Shows(Point)),
            ("padded counts, or round ones", "12.000|8.000|0", Count, b'\t', Unsettled),
            ("counts with points between commas", "12.000|5.500", Count, b',', Unsettled),
            ("no marks yet", "980|12", Real, b'\t', Unsettled),
            ("round counts", "12,000|8,000", Count, b',', Shows(Point)),
        ];
        for (rule, cells, quantity, separator, mark) in cases {
            assert_eq!(column(cells).evidence(quantity, Context::Between(separator)), mark, "{rule}");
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
