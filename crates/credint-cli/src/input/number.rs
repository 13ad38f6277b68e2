//! Numbers as people write them in tables.

use crate::args::DecimalMark;

/// What a column holds, which decides how `1,200` is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Quantity {
    Count,
    Real,
}

/// How a column's separators are read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// This is the decimal mark, and the other can only group thousands.
    Known(DecimalMark),
    /// Each cell speaks for itself. Where a lone point or comma comes before three digits, these say whether it is
    /// a decimal mark (true), groups thousands (false), or cannot be told.
    Open { point: Option<bool>, comma: Option<bool> },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    NotANumber,
    Ambiguous,
    /// It is a number, but with the other decimal mark than the rest.
    OtherMark,
}

impl Style {
    pub fn point_is_decimal(self) -> bool {
        matches!(self, Self::Known(DecimalMark::Point) | Self::Open { point: Some(true), .. })
    }
}

impl DecimalMark {
    fn of(byte: u8) -> Self {
        if byte == b',' { Self::Comma } else { Self::Point }
    }

    fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

/// A cell's number, or None if it is missing.
#[inline(always)]
pub fn read(cell: &[u8], style: Style) -> Result<Option<f64>, Fault> {
    if let [digit @ b'0'..=b'9'] = cell {
        return Ok(Some(f64::from(digit - b'0')));
    }
    match fast_float2::parse::<f64, _>(cell) {
        Ok(value) if style.point_is_decimal() || !cell.contains(&b'.') => {
            Ok(Some(value).filter(|value| !value.is_nan()))
        }
        _ => read_slowly(cell, style),
    }
}

pub fn is_missing(cell: &[u8]) -> bool {
    ["", "na", "n/a", "nan", "#n/a", "null", "none", "<na>", "."]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a cell is a number or an outcome in any style.
pub fn is_value(cell: &[u8]) -> bool {
    matches!(read(cell, Style::Open { point: Some(true), comma: Some(true) }), Ok(Some(_)))
}

#[inline(never)]
fn read_slowly(cell: &[u8], style: Style) -> Result<Option<f64>, Fault> {
    let is_any = |words: [&str; 4]| words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()));
    if is_any(["false", "no", "f", "n"]) {
        return Ok(Some(0.0));
    } else if is_any(["true", "yes", "t", "y"]) {
        return Ok(Some(1.0));
    } else if is_missing(cell) {
        return Ok(None);
    }
    let written = Written::new(cell).ok_or(Fault::NotANumber)?;
    match (style, written.readings()) {
        (_, [None, None]) => Err(Fault::NotANumber),
        (Style::Known(mark), readings) => readings[mark as usize].map(Some).ok_or(Fault::OtherMark),
        (Style::Open { point, comma }, [Some(a), Some(b)]) if a != b => {
            let lone = DecimalMark::of(if written.digits.contains(&b',') { b',' } else { b'.' });
            let is_decimal =
                if lone == DecimalMark::Point { point } else { comma }.ok_or(Fault::Ambiguous)?;
            Ok(Some([a, b][if is_decimal { lone } else { lone.other() } as usize]))
        }
        (_, [a, b]) => Ok(a.or(b)),
    }
}

/// The decimal mark that a cell proves, if it can be read in only one way.
pub fn proof(cell: &[u8]) -> Option<DecimalMark> {
    match Written::new(cell).filter(|_| cell.iter().any(|byte| b".,".contains(byte)))?.readings() {
        [Some(_), None] => Some(DecimalMark::Point),
        [None, Some(_)] => Some(DecimalMark::Comma),
        _ => None,
    }
}

/// A number taken apart from its sign, unit and exponent.
struct Written {
    is_negative: bool,
    /// Digits, points and commas, with a space for any other separator of thousands.
    digits: smallvec::SmallVec<[u8; 32]>,
    exponent: i32,
    /// Scientific notation never groups its digits.
    is_scientific: bool,
}

impl Written {
    fn new(cell: &[u8]) -> Option<Self> {
        const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];
        let text = std::str::from_utf8(cell).ok().filter(|text| text.len() < 400)?.trim();
        // Accountants write a negative number in brackets, and a leading apostrophe keeps a spreadsheet's cell as text.
        let bracketed = text.strip_prefix('(').and_then(|text| text.strip_suffix(')'));
        let text =
            bracketed.unwrap_or(text.trim_start_matches('\'')).trim_start_matches(CURRENCIES).trim_start();
        let unsigned = text.strip_prefix(['-', '−']);
        let text = unsigned.or(text.strip_prefix('+')).unwrap_or(text).trim_matches(CURRENCIES).trim();
        let (text, percent) = text.strip_suffix('%').map_or((text, 0), |text| (text.trim_end(), 2));
        let (mantissa, exponent) = text
            .split_once(['e', 'E'])
            .map_or(Some((text, 0)), |(m, e)| Some((m, e.parse::<i16>().ok()?)))?;
        let byte = |c: char| match c {
            '0'..='9' | '.' | ',' => Some(c as u8),
            ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’' => Some(b' '),
            _ => None,
        };
        let digits = mantissa.chars().map(byte).collect::<Option<_>>()?;
        Some(Self {
            is_negative: bracketed.is_some() || unsigned.is_some(),
            digits,
            exponent: i32::from(exponent) - percent,
            is_scientific: mantissa.len() < text.len(),
        })
    }

    /// The value if the decimal mark is a point, and if it is a comma.
    fn readings(&self) -> [Option<f64>; 2] {
        [b'.', b','].map(|mark| self.with_mark(mark))
    }

    fn with_mark(&self, mark: u8) -> Option<f64> {
        let (whole, fraction) = self
            .digits
            .split_at(self.digits.iter().position(|&byte| byte == mark).unwrap_or(self.digits.len()));
        let fraction = fraction.get(1..).unwrap_or_default();
        if let Some(&separator) = whole.iter().find(|byte| !byte.is_ascii_digit()) {
            // Groups have three digits; in India all but the last have two.
            let groups = || {
                whole
                    .split(|&byte| byte == separator)
                    .map(|group| if group.iter().all(u8::is_ascii_digit) { group.len() } else { 0 })
            };
            let inner = || groups().skip(1).take(groups().count().saturating_sub(2));
            let is_regular =
                inner().all(|length| length == 3) || (separator == b',' && inner().all(|length| length == 2));
            if self.is_scientific
                || !(is_regular
                    && groups().next_back() == Some(3)
                    && matches!(groups().next(), Some(1..=3))
                    && whole[0] != b'0')
            {
                return None;
            }
        }
        let mut plain: smallvec::SmallVec<[u8; 64]> =
            whole.iter().copied().filter(u8::is_ascii_digit).collect();
        if !fraction.iter().all(u8::is_ascii_digit) || plain.len() + fraction.len() == 0 {
            return None;
        }
        plain.extend_from_slice(fraction);
        plain.push(b'e');
        plain.extend_from_slice(itoa::Buffer::new().format(self.exponent - fraction.len() as i32).as_bytes());
        fast_float2::parse::<f64, _>(&plain).ok().map(|value| if self.is_negative { -value } else { value })
    }
}
