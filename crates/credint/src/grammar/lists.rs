//! Numbers, ranges and lists as users write them.

use credint_core::{Interval, Mass};

use super::lexer::Nesting;
use super::parser::Syntax;
use crate::error::{Error, ErrorKind, Result};
use crate::refuse;
use crate::text::excerpt;

/// One number, which may be arithmetic or a percentage.
///
/// ```
/// assert_eq!(credint::grammar::number("1/4 + 25%")?, 0.5);
/// # Ok::<(), credint::Error>(())
/// ```
pub fn number(text: &str) -> Result<f64> {
    let syntax = Syntax::parse(text)?;
    syntax.constant(&syntax.root)
}

/// Two numbers with a comma or two dots between them, such as `-0.1,0.1`.
pub fn range(text: &str) -> Result<Interval> {
    let Some([lower, upper]) = Syntax::parse_range(text, &["..", ","])? else {
        refuse!(Syntax, "it needs two numbers, such as -0.1,0.1, not `{}`", excerpt(text));
    };
    Ok(Interval::new(lower.constant(&lower.root)?, upper.constant(&upper.root)?)?)
}

/// A probability and the value that has that much below it, such as `0.975=0.4`.
pub fn quantile(text: &str) -> Result<(f64, f64)> {
    let Some((p, x)) = text.split_once('=') else {
        refuse!(Syntax, "it needs a probability and a value, such as 0.975=0.4, not `{}`", excerpt(text));
    };
    Ok((number(p)?, number(x)?))
}

/// A list of masses, such as `0.5,89%`.
pub fn masses(text: &str) -> Result<Vec<Mass>> {
    list(text).into_iter().map(mass).collect()
}

fn mass(text: &str) -> Result<Mass> {
    let value = number(text)?;
    Mass::new(value).map_err(|error| {
        let could_be_percent = value > 1.0 && value < 100.0;
        let hint = if could_be_percent { format!("; for a percentage write {text}%") } else { String::new() };
        let message = format!("{error}{hint}");
        Error::new(ErrorKind::Statistics(error), message)
    })
}

/// The items between the commas that are not inside brackets or quotes. An item may be any label, so none is parsed.
pub fn list(text: &str) -> Vec<&str> {
    split_at(text, ',')
}

pub(crate) fn split_at(text: &str, separator: char) -> Vec<&str> {
    let mut nesting = Nesting::default();
    text.split(|c| nesting.is_outside_after(c) && c == separator).map(str::trim).collect()
}

/// Splits `NAME = rest`, if an equals sign comes before any bracket. The name may be any label.
pub(crate) fn named(text: &str) -> Option<(&str, &str)> {
    let text = text.trim();
    if let Some((name, rest)) = text.strip_prefix('`').and_then(|quoted| quoted.split_once('`')) {
        return Some((name, rest.trim_start().strip_prefix('=')?.trim()));
    }
    let (name, rest) = text.split_once('=')?;
    let is_comparison = name.contains(['<', '>', '!']) || rest.starts_with('=');
    (!is_comparison && !name.contains('(')).then(|| (name.trim(), rest.trim()))
}
