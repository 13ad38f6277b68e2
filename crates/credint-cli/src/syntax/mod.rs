//! The one grammar: distributions, expressions, events and losses all parse to the same tree.

mod arguments;
mod distribution;
mod lexer;
mod loss;
mod number;
mod parser;
mod print;
mod term;

pub use distribution::{distribution, family_mixture};
pub use loss::{SharedLoss, loss};
pub use parser::{Node, Syntax};
pub use print::{Precision, formula_text};
pub use term::{Function, Operator, Term};

use crate::error::{Error, Result};

/// One number, which may be arithmetic or a percentage.
pub fn number(text: &str) -> Result<f64> {
    if let Some(percent) = text.trim().strip_suffix('%') {
        // Moving the point in the text keeps 99.9% the same double as 0.999.
        return format!("{}e-2", percent.trim()).parse().or_else(|_| Ok(number_in(percent)? / 100.0));
    }
    number_in(text)
}

fn number_in(text: &str) -> Result<f64> {
    let syntax = Syntax::parse(text)?;
    syntax.constant(&syntax.root)
}

/// The value of an option that takes one number.
pub fn option_number(option: &str, text: &str) -> Result<f64> {
    number(text).map_err(|error: Error| error.within(option))
}

/// The parts of `text` between separators that are not inside brackets or quotes.
pub fn split_list(text: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut quote) = (0i32, None);
    let is_split = |c: char| {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '`' | '"') => quote = Some(c),
            (None, '(' | '[') => depth += 1,
            (None, ')' | ']') => depth -= 1,
            _ => {}
        }
        c == separator && depth <= 0 && quote.is_none()
    };
    text.split(is_split).map(str::trim).collect()
}

/// Splits `NAME = rest`, if an equals sign comes before any bracket.
pub fn named(text: &str) -> Option<(&str, &str)> {
    let text = text.trim();
    if let Some((name, rest)) = text.strip_prefix('`').and_then(|quoted| quoted.split_once('`')) {
        return Some((name, rest.trim_start().strip_prefix('=')?));
    }
    let (name, rest) = text
        .split_once('=')
        .filter(|(name, rest)| !name.contains(['(', '<', '>', '!']) && !rest.starts_with('='))?;
    Some((name.trim(), rest))
}
