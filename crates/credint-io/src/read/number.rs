//! Numbers as people write them in tables.

use credint::frame::words;
use smallvec::SmallVec;

use super::options::DecimalMark;

/// No number is written longer than this, so a longer cell is not looked into.
const LONGEST_NUMBER: usize = 400;
const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

/// How a column's numbers are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Style {
    pub evidence: Evidence,
    /// Words such as `yes` stand for 1 and 0.
    pub has_outcomes: bool,
}

/// What is known of a column's decimal mark. The other mark can only group thousands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Evidence {
    Shows(DecimalMark),
    /// It is the usual mark in such a file, and nothing in the column speaks against it.
    Custom(DecimalMark),
    /// Its commas are taken for thousands only because the file has commas between its cells.
    CommasBetweenCells,
    /// Each cell must speak for itself.
    Unsettled,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    NotANumber,
    Ambiguous,
    /// It is a number, but with the other decimal mark than the rest.
    OtherMark,
}

impl Style {
    #[inline]
    fn mark(self) -> Option<DecimalMark> {
        match self.evidence {
            Evidence::Shows(mark) | Evidence::Custom(mark) => Some(mark),
            Evidence::CommasBetweenCells => Some(DecimalMark::Point),
            Evidence::Unsettled => None,
        }
    }

    #[inline]
    pub fn point_is_decimal(self) -> bool {
        self.mark() == Some(DecimalMark::Point)
    }
}

impl DecimalMark {
    pub(super) fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// A cell's number, which is NaN if it is missing.
#[inline(always)]
pub(super) fn read(cell: &[u8], style: Style) -> Result<f64, Fault> {
    if let [digit @ b'0'..=b'9'] = cell {
        return Ok(f64::from(digit - b'0'));
    }
    match fast_float2::parse(cell) {
        Ok(value) if style.point_is_decimal() || !cell.contains(&b'.') => Ok(value),
        _ => read_slowly(cell, style),
    }
}

/// Whether a cell is a number with either decimal mark.
pub(super) fn is_number(cell: &[u8]) -> bool {
    let is_written = |written: Written| written.with_mark(b'.').or_else(|| written.with_mark(b',')).is_some();
    fast_float2::parse::<f64, _>(cell).is_ok() || Written::new(cell).is_some_and(is_written)
}

pub(super) fn starts_with_currency(cell: &[u8]) -> bool {
    std::str::from_utf8(cell).is_ok_and(|text| text.trim_start_matches(['-', '(']).starts_with(CURRENCIES))
}

#[inline(never)]
fn read_slowly(cell: &[u8], style: Style) -> Result<f64, Fault> {
    if let Some(outcome) = words::outcome(cell).filter(|_| style.has_outcomes) {
        return Ok(outcome);
    } else if words::is_missing(cell) {
        return Ok(f64::NAN);
    }
    let written = Written::new(cell).ok_or(Fault::NotANumber)?;
    match (style.mark(), written.with_mark(b'.'), written.with_mark(b',')) {
        (_, None, None) => Err(Fault::NotANumber),
        (Some(DecimalMark::Point), value, _) | (Some(DecimalMark::Comma), _, value) => {
            value.ok_or(Fault::OtherMark)
        }
        (None, Some(by_point), Some(by_comma)) if by_point != by_comma => Err(Fault::Ambiguous),
        (None, Some(value), _) | (None, _, Some(value)) => Ok(value),
    }
}

/// The decimal mark that a cell proves, if it can be read in only one way.
pub(super) fn proof(cell: &[u8]) -> Option<DecimalMark> {
    let has_mark = cell.iter().any(|byte| b".,".contains(byte));
    let written = has_mark.then(|| Written::new(cell))??;
    match (written.with_mark(b'.'), written.with_mark(b',')) {
        (Some(_), None) => Some(DecimalMark::Point),
        (None, Some(_)) => Some(DecimalMark::Comma),
        _ => None,
    }
}

/// A number taken apart from its sign, unit and exponent.
struct Written {
    is_negative: bool,
    /// Digits, points and commas, with a space for any other separator of thousands.
    digits: SmallVec<u8, 32>,
    exponent: i32,
    /// Scientific notation never groups its digits.
    is_scientific: bool,
}

impl Written {
    fn new(cell: &[u8]) -> Option<Self> {
        let text = std::str::from_utf8(cell).ok().filter(|text| text.len() < LONGEST_NUMBER)?.trim();
        // A leading apostrophe keeps a spreadsheet's cell as text.
        let text = text.trim_start_matches('\'');
        let amount = text.trim_matches(CURRENCIES).trim();
        // Accountants write zero as a dash beside the currency, and a negative number in brackets.
        let amount = if amount == "-" && amount.len() < text.len() { "0" } else { amount };
        let bracketed = amount.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        let text = bracketed.unwrap_or(amount).trim_start_matches(CURRENCIES).trim_start();
        let unsigned = text.strip_prefix(['-', '−']);
        let text = unsigned.or(text.strip_prefix('+')).unwrap_or(text).trim_matches(CURRENCIES).trim();
        let (text, of_percent) = text.strip_suffix('%').map_or((text, 0), |text| (text.trim_end(), -2));
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, Some(exponent.parse::<i16>().ok()?)),
            None => (text, None),
        };
        let byte = |c: char| match c {
            '0'..='9' | '.' | ',' => Some(c as u8),
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => Some(b' '),
            _ => None,
        };
        Some(Self {
            is_negative: bracketed.is_some() || unsigned.is_some(),
            digits: mantissa.chars().map(byte).collect::<Option<_>>()?,
            exponent: i32::from(exponent.unwrap_or(0)) + of_percent,
            is_scientific: exponent.is_some(),
        })
    }

    /// Its value if this is the decimal mark.
    fn with_mark(&self, mark: u8) -> Option<f64> {
        let mut sides = self.digits.splitn(2, |&byte| byte == mark);
        let whole = sides.next().unwrap_or_default();
        let fraction = sides.next().unwrap_or_default();
        if let Some(&separator) = whole.iter().find(|byte| !byte.is_ascii_digit())
            && (self.is_scientific || !is_grouped(whole, separator))
        {
            return None;
        }
        let mut plain: SmallVec<u8, 64> = whole.iter().copied().filter(u8::is_ascii_digit).collect();
        if !fraction.iter().all(u8::is_ascii_digit) || plain.len() + fraction.len() == 0 {
            return None;
        }
        plain.extend(fraction);
        plain.push(b'e');
        plain.extend(itoa::Buffer::new().format(self.exponent - fraction.len() as i32).as_bytes());
        let size: f64 = fast_float2::parse(&plain).ok()?;
        Some(if self.is_negative { -size } else { size })
    }
}

/// Whether digits stand in groups of three. In India, all but the last group have two, between commas.
fn is_grouped(whole: &[u8], separator: u8) -> bool {
    let groups: SmallVec<&[u8], 8> = whole.split(|&byte| byte == separator).collect();
    let [first, inner @ .., last] = &groups[..] else { return false };
    let all_have = |length: usize| inner.iter().all(|group| group.len() == length);
    groups.iter().all(|group| group.iter().all(u8::is_ascii_digit))
        && (1..=3).contains(&first.len())
        && first[0] != b'0'
        && (all_have(3) || (separator == b',' && all_have(2)))
        && last.len() == 3
}
