//! The right side of a formula, with the meaning that R gives it.
//!
//! A *factor* is a column or an expression, and a *term* is a product of factors. The operators work on sets of terms.

use credint_conjugate::regression::Design;
use indexmap::IndexMap;

use crate::error::Result;
use crate::frame::Schema;
use crate::frame::expression::names_in;
use crate::grammar::lexer::{Dialect, Token, tokens};
use crate::grammar::lists::split_at;
use crate::grammar::operator::Operator;
use crate::grammar::parser::{Node, Syntax, Tree};
use crate::refuse;
use crate::text::excerpt;

/// Crossing multiplies the terms, so it is stopped at the most predictors that a design may have.
const MOST_TERMS: usize = Design::MOST_PREDICTORS;

/// Its factors' texts, without repeats and in the order written.
type Term<'a> = Vec<&'a str>;

/// Terms in the order written, each under its sorted factors. So two with the same factors in another order are one.
#[derive(Clone, Default)]
struct Terms<'a>(IndexMap<Term<'a>, Term<'a>>);

impl<'a> Terms<'a> {
    fn of(factors: impl IntoIterator<Item = &'a str>) -> Self {
        Self(factors.into_iter().map(|factor| (vec![factor], vec![factor])).collect())
    }

    fn add(&mut self, terms: impl IntoIterator<Item = Term<'a>>) -> Result<()> {
        for term in terms {
            let mut sorted = term.clone();
            sorted.sort_unstable();
            self.0.entry(sorted).or_insert(term);
            if self.0.len() > MOST_TERMS {
                refuse!(Limit, "the formula has more terms than the limit of {MOST_TERMS} predictors");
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

/// Every name that the formula could be asking for, before its table's columns are known.
pub(super) fn names(text: &str) -> Vec<String> {
    let tokens = tokens(text, Dialect::Formula(&|_| false)).unwrap_or_default();
    let factors = tokens.into_iter().filter_map(|(token, _)| match token {
        Token::Name(name) | Token::Quoted(name) => Some(name),
        _ => None,
    });
    let mut names: Vec<String> = factors.chain(split_at(text, '+')).flat_map(names_in).collect();
    names.retain(|name| name != "." && !name.is_empty());
    names.sort();
    names.dedup();
    names
}

/// The terms of `text`, as their factors' texts. A dot stands for the columns named in `others`.
pub(super) fn terms(schema: &Schema, others: &[&str], text: &str) -> Result<Vec<Vec<String>>> {
    let syntax = Syntax::parse_as(text, Dialect::Formula(&|name| schema.position(name).is_ok()))?;
    let terms = Reader { syntax: &syntax, schema, others }.read(&syntax.root)?;
    Ok(terms.0.into_values().map(|term| term.into_iter().map(String::from).collect()).collect())
}

struct Reader<'a> {
    syntax: &'a Syntax,
    schema: &'a Schema,
    others: &'a [&'a str],
}

fn has_comparison(tree: &Tree) -> bool {
    matches!(&tree.node, Node::Binary(operator, left, right)
        if operator.is_comparison() || (operator.is_logical() && (has_comparison(right) || has_comparison(left))))
}

impl<'a> Reader<'a> {
    /// The text of an operation, without any brackets around it.
    fn text_between(&self, left: &Tree, right: &Tree) -> &'a str {
        &self.syntax.text[left.span.start..right.span.end]
    }

    fn read(&self, tree: &'a Tree) -> Result<Terms<'a>> {
        match &tree.node {
            Node::Binary(Operator::Add | Operator::Subtract, ..)
            | Node::Negate(_)
            | Node::Number(0.0 | 1.0) => self.sum(tree),
            Node::Binary(Operator::Multiply, left, right) => {
                self.operand(left)?.crossed(&self.operand(right)?)
            }
            Node::Interaction(left, right) => self.operand(left)?.times(&self.operand(right)?),
            Node::Binary(Operator::Power, base, order) => self.power(base, order),
            Node::Binary(Operator::Divide, left, right) => self.quotient(left, right),
            Node::Binary(Operator::Or, left, right) if !has_comparison(tree) => refuse!(
                Syntax,
                "`{}` looks like a random effect, which a regression does not have; for `or`, use I(…)",
                excerpt(self.text_between(left, right))
            ),
            Node::Binary(_, left, right) => self.condition(left, right),
            Node::Name(name) if name == "." => Ok(Terms::of(self.others.iter().copied())),
            Node::Name(name) | Node::Quoted(name) => {
                let column = self.schema.position(name).map(|field| self.schema.fields[field].as_str());
                Ok(Terms::of([column.unwrap_or(name)]))
            }
            Node::Number(_) | Node::Text(_) | Node::Call(..) => self.not_a_term(tree),
        }
    }

    /// What is crossed or multiplied, which cannot be the intercept.
    fn operand(&self, tree: &'a Tree) -> Result<Terms<'a>> {
        if matches!(tree.node, Node::Number(_)) { self.not_a_term(tree) } else { self.read(tree) }
    }

    fn not_a_term(&self, tree: &Tree) -> Result<Terms<'a>> {
        let what = if matches!(tree.node, Node::Number(_)) { "the number " } else { "" };
        let text = excerpt(self.syntax.text_of(tree));
        refuse!(Syntax, "{what}{text} cannot be a term; for arithmetic use I(…), as in I(2*x)")
    }

    fn sum(&self, mut tree: &'a Tree) -> Result<Terms<'a>> {
        // A long sum is as deep as it is long, so it is not followed by recursion.
        let mut summands = Vec::new();
        while let Node::Binary(operator @ (Operator::Add | Operator::Subtract), left, right) = &tree.node {
            summands.push((*operator == Operator::Add, &**right));
            tree = left;
        }
        summands.push((true, tree));
        let mut terms = Terms::default();
        for (is_added, summand) in summands.into_iter().rev() {
            let (is_added, summand) = match &summand.node {
                Node::Negate(inner) => (!is_added, &**inner),
                _ => (is_added, summand),
            };
            match summand.node {
                Node::Number(1.0) if is_added => {}
                Node::Number(0.0 | 1.0) => refuse!(
                    Syntax,
                    "a regression always has an intercept, so the formula cannot remove it; for arithmetic, use I(…)"
                ),
                _ if is_added => terms.add(self.read(summand)?.0.into_values())?,
                _ => self.remove(&self.read(summand)?, &mut terms)?,
            }
        }
        Ok(terms)
    }

    fn remove(&self, removed: &Terms<'a>, terms: &mut Terms<'a>) -> Result<()> {
        // A factor that is neither a column nor among the terms is misspelt, and the one meant would stay in.
        for factor in removed.0.keys().flatten() {
            if let Err(hint) = self.schema.find(factor)
                && !terms.0.keys().any(|term| term.contains(factor))
            {
                refuse!(
                    UnknownName,
                    "the formula removes `{}`, which it does not have; {hint}",
                    excerpt(factor)
                );
            }
        }
        terms.0.retain(|term, _| !removed.0.contains_key(term));
        Ok(())
    }

    /// In R a comparison takes in everything beside it, even a sum, which is seldom what was meant.
    fn condition(&self, left: &Tree, right: &Tree) -> Result<Terms<'a>> {
        let text = self.text_between(left, right);
        if let [_, _, ..] = split_at(text, '+')[..] {
            let part = split_at(text, '+')
                .into_iter()
                .find(|part| part.contains(['<', '>', '=', '&']))
                .unwrap_or(text);
            refuse!(Syntax, "`{0}` is a comparison inside a sum; write I({0})", excerpt(part));
        }
        Ok(Terms::of([text]))
    }

    /// R reads `a/b` as a nesting, but has no meaning for a number as the divisor.
    fn quotient(&self, left: &Tree, right: &Tree) -> Result<Terms<'a>> {
        let text = self.text_between(left, right);
        let is_bracketed = self.syntax.text_of(left).starts_with('(');
        let is_product = matches!(
            left.node,
            Node::Interaction(..) | Node::Binary(Operator::Multiply | Operator::Divide, ..)
        );
        if self.syntax.constant(right).is_err() || (is_product && !is_bracketed) {
            refuse!(
                Syntax,
                "`{0}` could be a quotient or a nesting; write I({0}), or a + a:b",
                excerpt(text)
            );
        }
        Ok(Terms::of([text]))
    }

    /// `(a + b + c)^2` is the terms and their products two at a time.
    fn power(&self, base: &'a Tree, order: &Tree) -> Result<Terms<'a>> {
        let terms = self.operand(base)?;
        match order.node {
            Node::Number(order @ 2.0..) if order.fract() == 0.0 && terms.0.len() >= 2 => {
                (1..terms.0.len().min(order as usize)).try_fold(terms.clone(), |all, _| all.crossed(&terms))
            }
            _ => {
                let text = excerpt(self.text_between(base, order));
                refuse!(Syntax, "in a formula ^ crosses terms, so `{text}` is no power; write I({text})")
            }
        }
    }
}

/// Whether a term leaves out the baseline of its factor number `position`, which R settles like this.
///
/// It does if the rest of the term is part of an earlier one, which then stands for the baseline. Terms with fewer
/// factors count as earlier, and the intercept comes first of all.
pub(super) fn has_baseline(terms: &[Vec<usize>], term: usize, position: usize) -> bool {
    let rest = || terms[term].iter().enumerate().filter(|&(i, _)| i != position).map(|(_, factor)| factor);
    let is_earlier = |other: &usize| (terms[*other].len(), *other) < (terms[term].len(), term);
    rest().next().is_none()
        || (0..terms.len()).filter(is_earlier).any(|other| rest().all(|factor| terms[other].contains(factor)))
}
