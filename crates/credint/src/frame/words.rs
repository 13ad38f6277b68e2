//! What the text of a cell stands for. Every reader and every command goes by these rules.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

/// What programs write in any column for a value that is not there.
const PLACEHOLDERS: [&str; 6] = ["na", "n/a", "nan", "#n/a", "null", "<na>"];
/// These are no number, but they are sound labels: a patient may have had the treatment `none`.
const NO_NUMBER: [&str; 3] = ["", "none", "."];
/// The words for 0 and for 1.
const OUTCOMES: [[&str; 2]; 4] = [["false", "true"], ["no", "yes"], ["f", "t"], ["n", "y"]];
const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

fn position(cell: &[u8], words: &[&str]) -> Option<usize> {
    words.iter().position(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a cell is `NA` or the like.
pub fn is_placeholder(cell: &[u8]) -> bool {
    position(cell, &PLACEHOLDERS).is_some()
}

/// Whether a cell stands for a number that is missing.
pub fn is_missing(cell: &[u8]) -> bool {
    position(cell, &NO_NUMBER).is_some() || is_placeholder(cell)
}

/// 1 for a cell such as `TRUE` or `yes`, and 0 for one such as `F`.
pub fn outcome(cell: &[u8]) -> Option<f64> {
    OUTCOMES.iter().find_map(|pair| position(cell, pair)).map(|value| value as f64)
}

/// The pair of words that an outcome is one of.
pub fn outcome_pair(cell: &[u8]) -> Option<[&'static str; 2]> {
    OUTCOMES.into_iter().find(|pair| position(cell, pair).is_some())
}

/// A text as it is compared: without the blanks around it, and with accents and spaces each stored in one way.
pub fn label(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.is_ascii() {
        text.into()
    } else {
        text.nfc().map(|c| if NO_BREAK_SPACES.contains(&c) { ' ' } else { c }).collect()
    }
}

/// A number as a label, which is empty for NaN.
pub fn of_number(number: f64) -> String {
    // Adding zero makes −0 the same label as 0.
    if number.is_nan() { String::new() } else { (number + 0.0).to_string() }
}
