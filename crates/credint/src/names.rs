//! Finding a column, a posterior or a keyword by the name that a user gave.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use crate::refuse;
use crate::text::excerpt;

/// The most names that a message lists.
const MOST_LISTED: usize = 12;
/// The most names that are offered as what was meant.
const MOST_GUESSES: usize = 3;
/// The Jaro–Winkler likeness of a name with a slip or two in it.
const LEAST_LIKENESS: f64 = 0.78;
/// A further guess is offered only if it is within this of the best.
const AS_LIKELY: f64 = 0.06;

/// Whether two names are the same but for letter case and the way that their words are joined.
///
/// `Sale Price` is `sale_price` and `sale-price`, and `theta[1, 2]` is `theta[1,2]`. A minus sign, and an underscore at
/// either end, still tell names apart.
pub fn is_same_name(a: &str, b: &str) -> bool {
    // Composed, an accent is part of its letter, however it was stored.
    let [a, b] = [a, b].map(|name| if name.is_ascii() { Cow::from(name) } else { name.nfc().collect() });
    folded(&a).eq(folded(&b))
}

/// Whether a name is the same as any of the `known` ones.
pub(crate) fn is_among(name: &str, known: &[&str]) -> bool {
    known.iter().any(|known| is_same_name(known, name))
}

/// The name in lower case, with one space between words and none elsewhere.
fn folded(name: &str) -> impl Iterator<Item = char> {
    let mut rest = name;
    let mut follows_word = false;
    let characters = std::iter::from_fn(move || {
        if follows_word && let Some(next_word) = after_joint(rest) {
            rest = next_word;
            follows_word = false;
            return Some(' ');
        }
        let mut characters = rest.trim_start().chars();
        let next = characters.next()?;
        rest = characters.as_str();
        follows_word = next.is_alphanumeric();
        Some(next)
    });
    characters.flat_map(char::to_lowercase)
}

/// The text after the blanks, underscores or lone hyphen that lead to another word, if it starts so.
fn after_joint(text: &str) -> Option<&str> {
    let is_blank = |c: char| c.is_whitespace() || c == '_';
    let rest = text.strip_prefix('-').unwrap_or_else(|| text.trim_start_matches(is_blank));
    (rest.len() < text.len() && rest.starts_with(char::is_alphanumeric)).then_some(rest)
}

/// Why a name picks out nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Miss {
    /// Nothing has it.
    Unknown,
    /// These two positions both have it.
    Ambiguous(usize, usize),
}

/// The position of the one name that is `wanted`: exactly, or failing that by [`is_same_name`].
pub fn find<'a>(
    wanted: &str,
    names: impl IntoIterator<Item = &'a str, IntoIter: Clone>,
) -> Result<usize, Miss> {
    let names = names.into_iter().enumerate();
    let only = |is_match: &dyn Fn(&str) -> bool| {
        let mut matches = names.clone().filter(|(_, name)| is_match(name)).map(|(position, _)| position);
        match (matches.next(), matches.next()) {
            (None, _) => Err(Miss::Unknown),
            (Some(position), None) => Ok(position),
            (Some(first), Some(second)) => Err(Miss::Ambiguous(first, second)),
        }
    };
    match only(&|name| name == wanted) {
        Err(Miss::Unknown) => only(&|name| is_same_name(name, wanted)),
        exact => exact,
    }
}

/// The meaning of one of some words, in any letter case.
pub fn one_of<T: Copy>(text: &str, words: &[(&str, T)]) -> crate::Result<T> {
    match words.iter().find(|(word, _)| word.eq_ignore_ascii_case(text)) {
        Some(&(_, meaning)) => Ok(meaning),
        None => refuse!(
            UnknownName,
            "unknown `{}`; {}",
            excerpt(text),
            choices(words.iter().map(|(word, _)| *word))
        ),
    }
}

fn quoted<'a>(names: impl Iterator<Item = &'a str>, separator: &str) -> String {
    names.map(|name| format!("`{}`", excerpt(name))).collect::<Vec<_>>().join(separator)
}

/// The words "choose from" and the first of the names.
pub fn choices<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter().filter(|name| !name.is_empty());
    let listed = quoted(names.by_ref().take(MOST_LISTED), ", ");
    if listed.is_empty() {
        return "only numbers can stand here".into();
    }
    format!("choose from {listed}{}", if names.next().is_some() { ", …" } else { "" })
}

/// A pointer to the names most like `wanted`, or else the [`choices`].
pub fn suggestion<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<&str> = names.into_iter().collect();
    let wanted = excerpt(wanted).to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&wanted, &excerpt(name).to_lowercase());
    let mut alike: Vec<(f64, &str)> = names.iter().map(|&name| (likeness(name), name)).collect();
    alike.retain(|&(likeness, name)| likeness > LEAST_LIKENESS && !name.is_empty());
    alike.sort_by(|a, b| b.0.total_cmp(&a.0));
    let Some(&(best, _)) = alike.first() else { return choices(names) };
    let guesses = alike.iter().take(MOST_GUESSES).filter(|(likeness, _)| *likeness > best - AS_LIKELY);
    format!("did you mean {}?", quoted(guesses.map(|&(_, name)| name), " or "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_case_and_the_joints_between_words_are_ignored() {
        for (a, b) in [("Sale Price", "sale_price"), ("sale-price", "SALE  price"), ("t[1, 2]", "T[1,2]")] {
            assert!(is_same_name(a, b), "{a} and {b}");
        }
        for (a, b) in [("lp__", "lp"), ("t[-1]", "t[1]"), ("-b", "b"), ("a - b", "a_b"), ("a-b", "ab")] {
            assert!(!is_same_name(a, b), "{a} and {b}");
        }
    }

    #[test]
    fn an_exact_name_wins_and_two_loose_ones_are_ambiguous() {
        assert_eq!(find("a", ["A", "a"]), Ok(1));
        assert_eq!(find("a b", ["A B", "c", "a_b"]), Err(Miss::Ambiguous(0, 2)));
        assert_eq!(find("z", ["a"]), Err(Miss::Unknown));
    }
}
