//! A user's text, made fit for a message or a terminal.

use std::borrow::Cow;

/// The most bytes of a user's text that a message quotes.
pub(crate) const LONGEST_EXCERPT: usize = 60;

/// Whether a character could drive a terminal, or reorder a line.
fn is_active(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

fn escaped(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&needs_escape) {
        return text.into();
    }
    text.chars().map(|c| if needs_escape(c) { c.escape_default().to_string() } else { c.into() }).collect()
}

/// The text on one line, with anything that could drive a terminal written as an escape.
pub fn plain(text: &str) -> Cow<'_, str> {
    escaped(text, is_active)
}

/// As [`plain`], but with its line breaks kept.
pub fn plain_lines(text: &str) -> Cow<'_, str> {
    escaped(text, |c| c != '\n' && is_active(c))
}

/// The start of the text, short enough for a message.
pub fn excerpt(text: &str) -> String {
    let end = text.floor_char_boundary(LONGEST_EXCERPT);
    let ellipsis = if end < text.len() { "…" } else { "" };
    [&plain(&text[..end]), ellipsis].concat()
}

/// A count with its noun, such as "1 row" or "90,189 rows".
pub fn counted(count: f64, one: &str, many: &str) -> String {
    let digits = (count.round() as u128).to_string();
    let mut text = String::with_capacity(32);
    for (i, digit) in digits.chars().enumerate() {
        let starts_group = i > 0 && (digits.len() - i).is_multiple_of(3);
        if starts_group {
            text.push(',');
        }
        text.push(digit);
    }
    text.push(' ');
    text + if count == 1.0 { one } else { many }
}
