//! Numbers for people: no more digits than mean something.

use credint::Mass;
use credint::core::draws::{Bound, Probability};
use credint::core::plumbing::Brief;
use credint::report::Cell;

/// The significant digits of an exact result.
const USUAL_DIGITS: i32 = 4;
/// A double has no more than this.
const MOST_DIGITS: i32 = 17;
/// Half of the last of the usual digits, as a share: so 0.99996 is counted with the numbers that it rounds to.
const HALF_A_DIGIT: f64 = 5e-5;
/// Beyond this, not every whole number is a double.
const LARGEST_WHOLE: f64 = 1e15;
/// A probability nearer to 1 than this is written as a bound.
const ALL_BUT_CERTAIN: f64 = 1e-9;

/// How numbers on one scale are rounded.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Digits {
    /// The decimals that the user fixed.
    pub fixed: Option<usize>,
    /// A distance that must show, to two digits; zero for none.
    pub width: f64,
    /// The Monte Carlo error, which decides the last digit where it is known.
    pub error: Option<f64>,
    /// A width or an error below this is only rounding, and asks for no digits.
    pub noise: f64,
    /// Whole numbers are written without decimals.
    pub is_discrete: bool,
}

/// The power of ten of a number's first digit.
fn place(x: f64) -> i32 {
    x.abs().log10().floor() as i32
}

/// Whether digits from the place `first` to the place `last` would need many zeros around them, written out.
fn needs_exponent(first: i32, last: i32) -> bool {
    // Four zeros after the point are hard to count, once the digits run past the seventh decimal.
    const LEAST_FIRST: i32 = -4;
    const LEAST_LAST: i32 = -7;
    // A double has no more whole digits than this, and from a billion up a rounded number ends in a run of zeros.
    const MOST_FIRST: i32 = 15;
    const MOST_FIRST_IF_ROUNDED: i32 = 8;
    let is_tiny = first.max(last) < LEAST_FIRST && last < LEAST_LAST;
    let is_huge = first > MOST_FIRST || (first > MOST_FIRST_IF_ROUNDED && last > 0);
    is_tiny || is_huge
}

impl Digits {
    pub fn fixed_at(fixed: Option<usize>) -> Self {
        Self { fixed, ..Self::default() }
    }

    pub fn with_error(self, error: Option<f64>) -> Self {
        Self { error: error.or(self.error), ..self }
    }

    /// For a spread or a loss, whose digits do not depend on where the posterior lies.
    pub fn unplaced(self) -> Self {
        Self { width: 0.0, is_discrete: false, ..self }
    }

    /// The place of the last digit that is shown, given that of the first.
    fn last_place(self, first: i32) -> i32 {
        let is_real = |size: f64| size.is_normal() && size > self.noise;
        let supported = match self.error.filter(|&error| is_real(error)) {
            Some(error) => place(2.0 * error),
            None => first - (USUAL_DIGITS - 1),
        };
        let needed = if is_real(self.width) { place(self.width) - 1 } else { supported };
        supported.min(needed).max(first - (MOST_DIGITS - 1))
    }

    pub fn of(self, x: f64) -> String {
        let is_whole = x == 0.0 || (self.is_discrete && x.fract() == 0.0 && x.abs() < LARGEST_WHOLE);
        match self.fixed {
            _ if !x.is_finite() => return x.to_string(),
            Some(decimals) => return rounded(x, decimals),
            None if is_whole => return (x + 0.0).to_string(),
            None => {}
        }
        let first = place(x * (1.0 + HALF_A_DIGIT));
        let last = self.last_place(first);
        if needs_exponent(first, last) {
            format!("{x:.decimals$e}", decimals = (first - last).max(0) as usize)
        } else if last > 0 && self.error.is_some() {
            // Digits that are noise become zeros, but two are always kept.
            let unit = 10f64.powi(last.min(first - 1).max(0));
            rounded((x / unit).round() * unit, 0)
        } else {
            rounded(x, (-last).max(0) as usize)
        }
    }

    /// The estimate and its Monte Carlo error, if it has one.
    pub fn plus_or_minus(self, x: f64, error: Option<f64>) -> String {
        let Some(error) = error.filter(|error| error.is_normal()) else { return self.of(x) };
        let digits = self.with_error(Some(error / 2.0));
        format!("{} ± {}", digits.of(x), digits.of(error))
    }

    /// A cell, where these are the digits of its posterior's own values.
    pub fn of_cell(self, cell: Cell<'_>) -> String {
        let on_own_scale = Self::fixed_at(self.fixed);
        match cell {
            Cell::Text(text) => credint::text::plain(text).into(),
            Cell::Value(value) => self.of(value),
            Cell::Amount { value, rounding } => on_own_scale.with_error(rounding).of(value),
            Cell::Estimate { value, error } => on_own_scale.plus_or_minus(value, error),
            Cell::Probability(p) => on_own_scale.of_probability(p),
            Cell::FromLog(ln) => on_own_scale.of_exponential(ln),
        }
    }

    /// Never rounded to a certainty.
    fn of_probability(self, p: Probability) -> String {
        let rest = 1.0 - p.value;
        match p.bound {
            Some(Bound::Upper) => format!("< {:.2}", Brief(p.value)),
            Some(Bound::Lower) => format!("> {}", Self { width: rest, ..Self::default() }.of(p.value)),
            None if self.fixed.is_none() && rest < ALL_BUT_CERTAIN => format!("> {}", 1.0 - ALL_BUT_CERTAIN),
            None if rest < HALF_A_DIGIT => Self { width: rest, ..self }.plus_or_minus(p.value, p.error),
            None => self.plus_or_minus(p.value, p.error),
        }
    }

    /// A number from its log, which may be beyond the range of doubles.
    fn of_exponential(self, ln: f64) -> String {
        let log10 = ln / std::f64::consts::LN_10;
        if ln.exp().is_normal() || !ln.is_finite() {
            self.of(ln.exp())
        } else {
            format!("{:.3}e{}", 10f64.powf(log10 - log10.floor()), log10.floor())
        }
    }
}

/// `x` to so many decimals, and never a negative zero.
///
/// Integer digits are five times as fast as the standard formatting, and the same unless the scaling has rounded.
fn rounded(x: f64, decimals: usize) -> String {
    /// Below this, the scaling is off by far less than the distance from a tie that is asked for.
    const LARGEST_SCALED: f64 = 1e12;
    const NEAR_A_TIE: f64 = 0.499;
    let scaled = x.abs() * 10f64.powi(decimals as i32);
    let whole = (scaled + 0.5) as u64;
    if scaled > LARGEST_SCALED || (scaled - whole as f64).abs() > NEAR_A_TIE {
        let text = format!("{:.decimals$}", x.abs());
        let is_zero = text.trim_matches(['0', '.']).is_empty();
        return if x < 0.0 && !is_zero { format!("-{text}") } else { text };
    }
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(whole);
    let mut text = String::with_capacity(16 + decimals);
    if x < 0.0 && whole > 0 {
        text.push('-');
    }
    text.extend(std::iter::repeat_n('0', (decimals + 1).saturating_sub(digits.len())));
    text.push_str(digits);
    if decimals > 0 {
        text.insert(text.len() - decimals, '.');
    }
    text
}

/// To 14 digits, which hide the rounding of the product.
pub(crate) fn percent(mass: Mass) -> String {
    format!("{:.14}%", Brief(100.0 * mass.get()))
}

/// The shortest digits that read back as the same double.
#[inline]
pub(super) fn write_full(x: f64, out: &mut Vec<u8>) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(x + 0.0);
    out.extend_from_slice(digits.strip_suffix(".0").unwrap_or(digits).as_bytes());
}

#[test]
fn rounding_agrees_with_the_standard_formatting() {
    for i in 1..20_000 {
        let x = f64::from(i * 7919 % 10_007) * 1.0625f64.powi(i % 400 - 200) / 8.0;
        let decimals = i as usize % 9;
        assert_eq!(rounded(x, decimals), format!("{x:.decimals$}"));
    }
    assert_eq!([rounded(-0.004, 2), rounded(-0.006, 2), rounded(-0.5, 0)], ["0.00", "-0.01", "0"]);
}
