//! Text into tokens.

use std::ops::Range;

use crate::error::{Error, ErrorKind, Result};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Token<'a> {
    Number(f64),
    Name(&'a str),
    /// A name in backticks, which is never a function's or a constant's.
    Quoted(&'a str),
    Text(&'a str),
    Symbol(&'static str),
    End,
}

/// What a text is, where that changes how it is cut up.
#[derive(Clone, Copy)]
pub(crate) enum Dialect<'a> {
    Expression,
    /// Two expressions. Two dots stand between them, and so cannot be in a name.
    Range,
    /// A regression's terms, with a test for its columns' names. Those may hold spaces and operators, and a call is
    /// one name.
    Formula(&'a dyn Fn(&str) -> bool),
}

/// Each spelling and the symbol that it means. Longer ones come first.
const SYMBOLS: [(&str, &str); 24] = [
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
    (",", ","),
];
/// A column's name in a formula is followed through no more operators than this, which keeps the search linear.
const MOST_OPERATORS_IN_A_NAME: usize = 8;

/// A token and its length, or what is wrong with the first character and a hint.
type Scanned<'a> = Result<(Token<'a>, usize), (&'static str, &'static str)>;

pub(crate) fn tokens<'a>(text: &'a str, dialect: Dialect<'_>) -> Result<Vec<(Token<'a>, Range<usize>)>> {
    let mut tokens: Vec<(Token<'a>, Range<usize>)> = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let follows_operand =
            tokens.last().is_some_and(|(last, _)| !matches!(last, Token::Symbol(s) if *s != ")"));
        let scanned = match dialect {
            Dialect::Expression => scan(rest),
            Dialect::Range => scan_in_range(rest),
            Dialect::Formula(_) if first == ':' => Ok((Token::Symbol(":"), 1)),
            Dialect::Formula(_) if follows_operand => scan(rest),
            Dialect::Formula(is_column) => scan_factor(rest, is_column),
        };
        let (token, length) = scanned.map_err(|(message, hint)| {
            Error::new(ErrorKind::Syntax, message).under(text, start..start + first.len_utf8(), hint)
        })?;
        tokens.push((token, start..start + length));
        rest = rest[length..].trim_start();
    }
    let end = text.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

fn scan(text: &str) -> Scanned<'_> {
    let is_digit = |c: char| c.is_ascii_digit();
    if text.strip_prefix('.').unwrap_or(text).starts_with(is_digit) {
        scan_number(text)
    } else if text.starts_with(|c: char| c.is_alphabetic() || c == '_' || c == '.') {
        scan_name(text)
    } else if text.starts_with(['`', '\'', '"']) {
        let (quote, rest) = text.split_at(1);
        let (inside, _) = rest.split_once(quote).ok_or(("this quote is never closed", ""))?;
        Ok((if quote == "`" { Token::Quoted(inside) } else { Token::Text(inside) }, inside.len() + 2))
    } else {
        let (spelling, symbol) =
            symbol_at(text).ok_or(("unexpected character", "a name that has it goes in backticks"))?;
        Ok((Token::Symbol(symbol), spelling.len()))
    }
}

fn symbol_at(text: &str) -> Option<(&'static str, &'static str)> {
    SYMBOLS.into_iter().find(|(spelling, _)| text.starts_with(spelling))
}

fn scan_number(text: &str) -> Scanned<'_> {
    let (value, length): (f64, _) =
        fast_float2::parse_partial(text).map_err(|_| ("this is not a number", ""))?;
    let Some(after_percent) = text[length..].trim_start().strip_prefix('%') else {
        return Ok((Token::Number(value), length));
    };
    // Moving the point in the text keeps 99.9% the same double as 0.999.
    let share = format!("{}e-2", &text[..length]).parse().unwrap_or(value / 100.0);
    Ok((Token::Number(share), text.len() - after_percent.len()))
}

/// A name runs over letters, digits, `_` and `.`, and over anything in square brackets.
fn scan_name(text: &str) -> Scanned<'_> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '.';
    let mut rest = text.trim_start_matches(is_in_name);
    while rest.starts_with('[') {
        let (_, after) = rest.split_once(']').ok_or(("this name's [ is never closed", ""))?;
        rest = after.trim_start_matches(is_in_name);
    }
    let name = &text[..text.len() - rest.len()];
    let keyword = ["and", "or"].into_iter().find(|keyword| name.eq_ignore_ascii_case(keyword));
    Ok((keyword.map_or(Token::Name(name), Token::Symbol), name.len()))
}

fn scan_in_range(text: &str) -> Scanned<'_> {
    match text.find("..") {
        Some(0) => Ok((Token::Symbol(".."), 2)),
        Some(dots) => scan(&text[..dots]),
        None => scan(text),
    }
}

/// Where a formula expects an operand: the longest column's name that stands here, or else the words up to the next
/// operator, with any brackets that follow them.
fn scan_factor<'a>(text: &'a str, is_column: &dyn Fn(&str) -> bool) -> Scanned<'a> {
    let is_operator_at = |&at: &usize| text[at..].starts_with(':') || symbol_at(&text[at..]).is_some();
    let stops = text.char_indices().map(|(at, _)| at).filter(is_operator_at).chain([text.len()]);
    let stops: Vec<usize> = stops.take(MOST_OPERATORS_IN_A_NAME + 1).collect();
    // A name just before a bracket is a function's, whatever the columns are called.
    let ends = stops.iter().rev().filter(|&&stop| !text[stop..].starts_with('('));
    if let Some(name) = ends.map(|&stop| text[..stop].trim_end()).find(|name| is_column(name)) {
        return Ok((Token::Quoted(name), name.len()));
    }
    let (Token::Name(_), first_word) = scan(text)? else { return scan(text) };
    let words = stops.iter().copied().find(|&stop| stop >= first_word).unwrap_or(first_word);
    let name = text[..words + bracketed_length(&text[words..])?].trim_end();
    Ok((Token::Name(name), name.len()))
}

/// The length of the brackets that the text starts with, or zero.
fn bracketed_length(text: &str) -> Result<usize, (&'static str, &'static str)> {
    if !text.starts_with('(') {
        return Ok(0);
    }
    let mut nesting = Nesting::default();
    let close = text.find(|c| nesting.is_outside_after(c));
    close.map(|at| at + 1).ok_or(("this call's bracket is not closed", ""))
}

/// Follows the brackets and quotes of a text, a character at a time.
#[derive(Default)]
pub(crate) struct Nesting {
    depth: i32,
    quote: Option<char>,
    /// An apostrophe then opens a quote. Anywhere else it may be part of a label.
    follows_equals: bool,
}

impl Nesting {
    /// Takes the next character, and says whether every bracket and quote is then closed.
    pub fn is_outside_after(&mut self, c: char) -> bool {
        match (self.quote, c) {
            (Some(open), _) if c == open => self.quote = None,
            (None, '`' | '"') => self.quote = Some(c),
            (None, '\'') if self.follows_equals => self.quote = Some(c),
            (None, '(' | '[') => self.depth += 1,
            (None, ')' | ']') => self.depth -= 1,
            _ => {}
        }
        self.follows_equals = c == '=' || (self.follows_equals && c.is_whitespace());
        self.depth <= 0 && self.quote.is_none()
    }
}
