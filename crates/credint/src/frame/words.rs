//! The words that a cell may hold in place of a number.

fn is_among(cell: &[u8], words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether a cell stands for a number that is missing.
pub fn is_missing(cell: &[u8]) -> bool {
    is_among(cell, &["", "na", "n/a", "nan", "#n/a", "null", "none", "<na>", "."])
}

/// 1 for a cell such as `TRUE` or `yes`, and 0 for one such as `F`.
pub fn outcome(cell: &[u8]) -> Option<f64> {
    if is_among(cell, &["false", "no", "f", "n"]) {
        Some(0.0)
    } else {
        is_among(cell, &["true", "yes", "t", "y"]).then_some(1.0)
    }
}
