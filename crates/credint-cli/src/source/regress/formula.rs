//! The right side of a formula, with the meaning that R gives it.
//!
//! A *factor* is a column or an expression, and a *term* is a product of factors. The operators work on sets of terms.

use crate::error::{Error, Result, excerpt, refuse};
use crate::input::{Schema, names_in};
use crate::syntax::{self, split_list};

/// Crossing multiplies the terms, so it is stopped at the most predictors that a design may have.
const MOST_TERMS: usize = credint_conjugate::regression::Design::MOST_PREDICTORS;
const MOST_NESTING: usize = 64;

/// Its factors' texts, without repeats and in the order written.
pub type Term<'a> = Vec<&'a str>;

/// Terms in the order written. Two with the same factors in another order are one.
#[derive(Clone, Default)]
struct Terms<'a>(indexmap::IndexMap<Term<'a>, Term<'a>>);

fn sorted<'a>(term: &Term<'a>) -> Term<'a> {
    let mut key = term.clone();
    key.sort_unstable();
    key
}

impl<'a> Terms<'a> {
    fn of(factors: impl IntoIterator<Item = &'a str>) -> Self {
        Self(factors.into_iter().map(|factor| (vec![factor], vec![factor])).collect())
    }

    fn add(&mut self, terms: impl IntoIterator<Item = Term<'a>>) -> Result<()> {
        for term in terms {
            self.0.entry(sorted(&term)).or_insert(term);
            if self.0.len() > MOST_TERMS {
                refuse!("the formula has more terms than the limit of {MOST_TERMS} predictors");
            }
        }
        Ok(())
    }

    /// `a:b`: every term of one times every term of the other.
    fn times(&self, other: &Self) -> Result<Self> {
        let mut products = Self::default();
        for left in self.0.values() {
            let product = |right: &Term<'a>| {
                left.iter().chain(right.iter().filter(|factor| !left.contains(factor))).copied().collect()
            };
            products.add(other.0.values().map(product))?;
        }
        Ok(products)
    }

    /// `a*b`, which is `a + b + a:b`.
    fn crossed(mut self, other: &Self) -> Result<Self> {
        let products = self.times(other)?;
        self.add(other.0.values().cloned().chain(products.0.into_values()))?;
        Ok(self)
    }
}

/// The text inside brackets that enclose the whole of it.
fn bracketed(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    let mut depth = 0;
    let stays_open = |c: char| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        depth >= 0
    };
    inside.chars().all(stays_open).then(|| inside.trim())
}

/// Every name that the formula could be asking for.
pub fn names(text: &str) -> Vec<String> {
    let pieces = split_list(text, '+').into_iter().flat_map(|term| split_list(term, ':'));
    let is_whole = |piece: &str| !(piece.starts_with('(') && piece.contains(':'));
    let leaves = pieces.flat_map(|piece| {
        if is_whole(piece) { vec![piece] } else { piece.split(['(', ')', ':', '+', '*', '^']).collect() }
    });
    leaves.flat_map(names_in).filter(|name| name != "." && !name.is_empty()).collect()
}

/// The terms of `text`. A dot stands for the columns named in `others`.
pub fn terms<'a>(schema: &'a Schema, others: &[&'a str], text: &'a str) -> Result<Vec<Term<'a>>> {
    Ok(Reader { schema, others }.sum(text, 0)?.0.into_values().collect())
}

/// Reads one level of precedence at a time. A column's name may hold any operator, so each level tries that first.
struct Reader<'a, 'b> {
    schema: &'a Schema,
    others: &'b [&'a str],
}

impl<'a> Reader<'a, '_> {
    fn column(&self, text: &str) -> Option<&'a str> {
        let name = self.schema.names[self.schema.find(text.trim_matches('`')).ok()?].as_str();
        // A loose match would take the minus of `-b` for spacing.
        Some(name).filter(|name| name.starts_with('-') || !text.starts_with('-'))
    }

    fn split(&self, text: &'a str, operator: char) -> Vec<&'a str> {
        if self.column(text).is_some() { vec![text] } else { split_list(text, operator) }
    }

    fn holds(&self, text: &'a str, operators: &str) -> bool {
        operators.chars().any(|operator| self.split(text, operator).len() > 1)
    }

    fn sum(&self, text: &'a str, depth: usize) -> Result<Terms<'a>> {
        if depth > MOST_NESTING {
            refuse!("the formula's nesting is deeper than the limit of {MOST_NESTING}");
        }
        let mut terms = Terms::default();
        let parts = self.split(text, '+');
        // In R a comparison takes in everything beside it, even a sum.
        if let Some(part) = parts.iter().find(|part| self.holds(part, "<>=!&")) {
            if parts.len() > 1 {
                refuse!("`{0}` is a comparison inside a sum; write I({0})", excerpt(part));
            }
            return Ok(Terms::of([text]));
        }
        for added in parts {
            for (i, part) in self.split(added, '-').into_iter().enumerate() {
                match (part, i) {
                    ("1", 0) => {}
                    ("", 0) if !added.is_empty() => {}
                    ("0" | "1", _) => refuse!(
                        "a regression always has an intercept, so the formula cannot remove it; for arithmetic, use I(…)"
                    ),
                    (_, 0) => terms.add(self.crossing(part, depth)?.0.into_values())?,
                    _ => {
                        let removed = self.crossing(part, depth)?;
                        removed.0.keys().flatten().try_for_each(|factor| self.check_known(factor, &terms))?;
                        terms.0.retain(|term, _| !removed.0.contains_key(term));
                    }
                }
            }
        }
        Ok(terms)
    }

    /// A removed factor that is neither a column nor among the terms is misspelt, and the one meant would stay in.
    fn check_known(&self, factor: &str, terms: &Terms<'a>) -> Result<()> {
        match self.schema.find(factor.trim_matches('`')) {
            Err(hint) if !terms.0.keys().any(|term| term.contains(&factor)) => {
                refuse!("the formula removes `{}`, which it does not have; {hint}", excerpt(factor))
            }
            _ => Ok(()),
        }
    }

    fn crossing(&self, text: &'a str, depth: usize) -> Result<Terms<'a>> {
        if self.holds(text, "|") {
            refuse!(
                "`{}` looks like a random effect, which a regression does not have; for `or`, use I(…)",
                excerpt(text)
            );
        }
        match self.split(text, '/')[..] {
            [_] => {}
            [_, divisor] if syntax::number(divisor).is_ok() && !self.holds(text, ":*") => {
                return Ok(Terms::of([text]));
            }
            _ => refuse!("`{0}` could be a quotient or a nesting; write I({0}), or a + a:b", excerpt(text)),
        }
        let mut parts = self.split(text, '*').into_iter().map(|part| self.product(part, depth));
        let first = parts.next().transpose()?.unwrap_or_default();
        parts.try_fold(first, |all, next| all.crossed(&next?))
    }

    fn product(&self, text: &'a str, depth: usize) -> Result<Terms<'a>> {
        let mut parts = self.split(text, ':').into_iter().map(|part| self.power(part, depth));
        let first = parts.next().transpose()?.unwrap_or_default();
        parts.try_fold(first, |all, next| all.times(&next?))
    }

    /// `(a + b + c)^2` is the terms and their products two at a time.
    fn power(&self, text: &'a str, depth: usize) -> Result<Terms<'a>> {
        let not_arithmetic = || {
            Error::input(format!(
                "in a formula ^ crosses terms, so `{0}` is no power; write I({0})",
                excerpt(text)
            ))
        };
        let (base, order) = match self.split(text, '^')[..] {
            [only] => return self.factor(only, depth),
            [base, order] => {
                (self.factor(base, depth)?, order.parse::<usize>().map_err(|_| not_arithmetic())?)
            }
            _ => return Err(not_arithmetic()),
        };
        if base.0.len() < 2 || order < 2 {
            return Err(not_arithmetic());
        }
        (1..order.min(base.0.len())).try_fold(base.clone(), |all, _| all.crossed(&base))
    }

    fn factor(&self, text: &'a str, depth: usize) -> Result<Terms<'a>> {
        match (self.column(text), bracketed(text)) {
            (Some(name), _) => Ok(Terms::of([name])),
            (_, Some(inside)) => self.sum(inside, depth + 1),
            _ if text == "." => Ok(Terms::of(self.others.iter().copied())),
            _ if text.is_empty() => refuse!("the formula has an empty term; write it as 'y ~ a + b'"),
            _ if syntax::number(text).is_ok() => {
                refuse!(
                    "the number {} cannot be a term; for arithmetic use I(…), as in I(2*x)",
                    excerpt(text)
                )
            }
            _ => Ok(Terms::of([text])),
        }
    }
}

/// Whether a term leaves out the baseline of its factor number `position`, which R settles like this.
///
/// It does if the rest of the term is part of an earlier one, which then stands for the baseline. Terms with fewer
/// factors count as earlier, and the intercept comes first of all.
pub fn has_baseline(terms: &[Vec<usize>], term: usize, position: usize) -> bool {
    let rest = || terms[term].iter().enumerate().filter(|&(i, _)| i != position).map(|(_, factor)| factor);
    let is_earlier = |other: &usize| (terms[*other].len(), *other) < (terms[term].len(), term);
    rest().next().is_none()
        || (0..terms.len()).filter(is_earlier).any(|other| rest().all(|factor| terms[other].contains(factor)))
}
