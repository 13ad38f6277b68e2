//! Numbers for people: no more digits than mean something.

use credint_core::Mass;
use credint_core::draws::{Bound, Probability};
use credint_core::plumbing::Brief;

/// How numbers on one scale are rounded.
#[derive(Debug, Clone, Copy, Default)]
pub struct Digits {
    /// The decimals that the user fixed.
    pub fixed: Option<usize>,
    /// A distance that must show, to two digits; zero for none.
    pub width: f64,
    /// The Monte Carlo error, which decides the last digit where it is known.
    pub error: Option<f64>,
    /// Whole numbers are written without decimals.
    pub is_discrete: bool,
}

fn magnitude(x: f64) -> i32 {
    x.abs().log10().floor() as i32
}

impl Digits {
    pub fn with_error(self, error: Option<f64>) -> Self {
        Self { error: error.or(self.error), ..self }
    }

    /// For a spread or a loss, whose digits do not depend on where the posterior lies.
    pub fn unplaced(self) -> Self {
        Self { width: 0.0, is_discrete: false, ..self }
    }

    pub fn of(self, x: f64) -> String {
        match self.fixed {
            _ if !x.is_finite() => return x.to_string(),
            Some(decimals) => return rounded(x, decimals),
            None if x == 0.0 || (self.is_discrete && x.fract() == 0.0 && x.abs() < 1e15) => {
                return (x + 0.0).to_string();
            }
            None => {}
        }
        // The margin counts 0.99996 with the numbers that it rounds to.
        let leading = magnitude(x * (1.0 + 5e-5));
        let last = match self.error.filter(|error| error.is_normal()) {
            Some(error) if self.width.is_normal() => magnitude(2.0 * error).min(magnitude(self.width) - 1),
            Some(error) => magnitude(2.0 * error),
            None if self.width.is_normal() => (leading - 3).min(magnitude(self.width) - 1),
            None => leading - 3,
        };
        let last = last.max(leading - 16);
        if (leading.max(last) < -4 && last < -7) || (leading > 8 && last > 0) || leading > 15 {
            format!("{x:.decimals$e}", decimals = (leading - last).max(0) as usize)
        } else if last > 0 && self.error.is_some() {
            let unit = 10f64.powi(last.min(leading - 1).max(0));
            rounded((x / unit).round() * unit, 0)
        } else {
            rounded(x, (-last).max(0) as usize)
        }
    }

    /// The estimate and its Monte Carlo error, if it has one.
    pub fn plus_or_minus(self, x: f64, error: Option<f64>) -> String {
        match error.filter(|error| error.is_normal()) {
            Some(error) => format!(
                "{} ± {}",
                self.with_error(Some(error / 2.0)).of(x),
                self.with_error(Some(error / 2.0)).of(error)
            ),
            None => self.of(x),
        }
    }
}

/// `x` to so many decimals, and never a negative zero.
fn rounded(x: f64, decimals: usize) -> String {
    let scaled = x.abs() * 10f64.powi(decimals as i32);
    let whole = (scaled + 0.5) as u64;
    // Integer digits are five times as fast as the standard formatting, and the same unless near a tie.
    if scaled > 1e12 || (scaled - whole as f64).abs() > 0.499 {
        let text = format!("{:.decimals$}", x.abs());
        return if x < 0.0 && !text.trim_matches(['0', '.']).is_empty() { format!("-{text}") } else { text };
    }
    let (mut buffer, mut text) = (itoa::Buffer::new(), String::with_capacity(16 + decimals));
    let digits = buffer.format(whole);
    text.extend((x < 0.0 && whole > 0).then_some('-'));
    text.extend(std::iter::repeat_n('0', (decimals + 1).saturating_sub(digits.len())));
    text.push_str(digits);
    if decimals > 0 {
        text.insert(text.len() - decimals, '.');
    }
    text
}

/// Never rounded to a certainty.
pub fn probability(p: Probability, fixed: Option<usize>) -> String {
    let (digits, rest) = (Digits { fixed, ..Digits::default() }, 1.0 - p.value);
    match p.bound {
        Some(Bound::Upper) => format!("< {:.2}", Brief(p.value)),
        Some(Bound::Lower) => format!("> {}", Digits { width: rest, ..Digits::default() }.of(p.value)),
        None if fixed.is_none() && rest < 1e-9 => "> 0.999999999".into(),
        None => {
            Digits { width: if rest < 5e-5 { rest } else { 0.0 }, ..digits }.plus_or_minus(p.value, p.error)
        }
    }
}

/// A number from its log, which may be beyond the range of doubles.
pub fn from_ln(ln: f64, digits: Digits) -> String {
    let log10 = ln / std::f64::consts::LN_10;
    if log10.abs() < 300.0 || !log10.is_finite() {
        digits.of(ln.exp())
    } else {
        format!("{:.3}e{}", 10f64.powf(log10 - log10.floor()), log10.floor())
    }
}

pub fn percent(mass: Mass) -> String {
    format!("{:.14}%", Brief(100.0 * mass.get()))
}

/// Such as "1 row" or "90,189 rows".
pub fn counted(count: f64, one: &str, many: &str) -> String {
    let (mut text, digits) = (String::with_capacity(32), rounded(count, 0));
    for (i, digit) in digits.chars().enumerate() {
        text.extend((i > 0 && (digits.len() - i) % 3 == 0).then_some(','));
        text.push(digit);
    }
    text + " " + if count == 1.0 { one } else { many }
}

/// The shortest digits that read back as the same double.
#[inline]
pub fn write_full(x: f64, out: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(x + 0.0);
    out.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

#[test]
fn rounding_agrees_with_the_standard_formatting() {
    for i in 1..20_000 {
        let (x, decimals) =
            (f64::from(i * 7919 % 10_007) * 1.0625f64.powi(i % 400 - 200) / 8.0, i as usize % 9);
        assert_eq!(rounded(x, decimals), format!("{x:.decimals$}"));
    }
    assert_eq!([rounded(-0.004, 2), rounded(-0.006, 2), rounded(-0.5, 0)], ["0.00", "-0.01", "0"]);
}
