//! Text into tokens.

use std::ops::Range;

use crate::error::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Token<'a> {
    Number(f64),
    /// A name, and whether it stood in backticks.
    Name(&'a str, bool),
    Text(&'a str),
    Symbol(&'static str),
    End,
}

/// Each spelling and the symbol that it means. Longer ones come first.
const SYMBOLS: [(&str, &str); 23] = [
    ("<=", "<="),
    (">=", ">="),
    ("==", "=="),
    ("!=", "!="),
    ("**", "^"),
    ("&&", "and"),
    ("||", "or"),
    ("≤", "<="),
    ("≥", ">="),
    ("−", "-"),
    ("×", "*"),
    ("&", "and"),
    ("|", "or"),
    ("<", "<"),
    (">", ">"),
    ("=", "="),
    ("+", "+"),
    ("-", "-"),
    ("*", "*"),
    ("/", "/"),
    ("^", "^"),
    ("(", "("),
    (")", ")"),
];

pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let fail = |message: &str, hint: &str| {
            Error::input(message).under(text, start..start + first.len_utf8(), hint)
        };
        let (token, length) = if first.is_ascii_digit()
            || (first == '.' && rest[1..].starts_with(|c: char| c.is_ascii_digit()))
        {
            let (value, length) =
                fast_float2::parse_partial(rest).map_err(|_| fail("this is not a number", ""))?;
            (Token::Number(value), length)
        } else if first.is_alphabetic() || first == '_' || first == '.' {
            match &rest[..name_length(rest).ok_or_else(|| fail("this name's [ is never closed", ""))?] {
                word if word.eq_ignore_ascii_case("and") => (Token::Symbol("and"), 3),
                word if word.eq_ignore_ascii_case("or") => (Token::Symbol("or"), 2),
                name => (Token::Name(name, false), name.len()),
            }
        } else if let '`' | '\'' | '"' = first {
            let (inside, _) =
                rest[1..].split_once(first).ok_or_else(|| fail("this quote is never closed", ""))?;
            (if first == '`' { Token::Name(inside, true) } else { Token::Text(inside) }, inside.len() + 2)
        } else if first == ',' {
            (Token::Symbol(","), 1)
        } else {
            let known = SYMBOLS.iter().find(|(spelling, _)| rest.starts_with(spelling));
            let (spelling, symbol) =
                known.ok_or_else(|| fail("unexpected character", "a name that has it goes in backticks"))?;
            (Token::Symbol(symbol), spelling.len())
        };
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    tokens.push((Token::End, text.trim_end().len()..text.trim_end().len()));
    Ok(tokens)
}

/// A name runs over letters, digits, `_` and `.`, and over anything in square brackets.
fn name_length(text: &str) -> Option<usize> {
    let mut length = 0;
    loop {
        length += text[length..]
            .find(|c: char| !(c.is_alphanumeric() || c == '_' || c == '.'))
            .unwrap_or(text.len() - length);
        if !text[length..].starts_with('[') {
            return Some(length);
        }
        length += text[length..].find(']')? + 1;
    }
}
