//! Weighted sums of distributions.

use credint_core::plumbing::Brief;

use super::arguments::{Arguments, Parameter};
use super::operator::Operator;
use super::parser::{Node, Syntax, Tree};
use crate::error::{Error, ErrorKind, Result};
use crate::names::is_same_name;
use crate::setting::{DERIVE, TRANSFORM};

/// The time to find an HPD grows with the square of the components, and this many take under a second.
const MOST_COMPONENTS: usize = 1000;
/// The share by which a weight that was printed to six digits may be off.
const PRINTING_ERROR: f64 = 1e-6;
/// However the weights were rounded, they sum to 1 within this, which lets 0.33 three times pass.
const MOST_SHORTFALL: f64 = 0.011;

/// The weighted terms of a sum, whose weights must add up to 1 as far as their digits can tell.
///
/// Anything but a sum or a product is its own only component.
pub(super) fn components<'a>(syntax: &Syntax, whole: &'a Tree) -> Result<Vec<(f64, &'a Tree)>> {
    if !matches!(whole.node, Node::Binary(Operator::Add | Operator::Multiply, ..)) {
        return Ok(vec![(1.0, whole)]);
    }
    let terms = summands(whole);
    if terms.len() > MOST_COMPONENTS {
        let error =
            Error::new(ErrorKind::Limit, format!("more than the limit of {MOST_COMPONENTS} components"));
        return Err(syntax.marking(whole, error, ""));
    }
    let mut parts = Vec::new();
    let mut rounding = 0.0;
    for term in terms {
        let (weight, part) = weighted(syntax, term)?;
        let value = syntax.constant(weight)?;
        if value < 0.0 {
            let message = format!("a weight cannot be negative, but this is {}", Brief(value));
            return Err(syntax.error(weight, message, ""));
        }
        rounding += last_half_digit(syntax.text_of(weight)) + PRINTING_ERROR * value;
        parts.push((value, part));
    }
    let total: f64 = parts.iter().map(|(weight, _)| weight).sum();
    if (total - 1.0).abs() <= rounding.min(MOST_SHORTFALL) {
        Ok(parts)
    } else if parts.len() == 1 {
        let hint = format!("to scale it, use {TRANSFORM} '{}*x'", Brief(total));
        Err(syntax.error(
            whole,
            "a number times a distribution is a mixture's weight, not a change of scale",
            &hint,
        ))
    } else {
        Err(syntax.error(whole, format!("the mixture's weights sum to {}, not 1", Brief(total)), ""))
    }
}

/// From left to right.
fn summands(mut sum: &Tree) -> Vec<&Tree> {
    let mut terms = Vec::new();
    while let Node::Binary(Operator::Add, left, right) = &sum.node {
        terms.push(&**right);
        sum = left;
    }
    terms.push(sum);
    terms.reverse();
    terms
}

/// A term's weight, and what it weighs.
fn weighted<'a>(syntax: &Syntax, term: &'a Tree) -> Result<(&'a Tree, &'a Tree)> {
    match &term.node {
        Node::Binary(Operator::Multiply, left, right) if syntax.constant(right).is_ok() => Ok((right, left)),
        Node::Binary(Operator::Multiply, left, right) => Ok((left, right)),
        _ => {
            let hint = format!(
                "write 0.5*D1 + 0.5*D2; for a sum of posteriors use {DERIVE}, and to shift one use {TRANSFORM}"
            );
            Err(syntax.error(term, "each component of a mixture needs a weight", &hint))
        }
    }
}

/// How far a weight may be from the number that it was rounded from. One with a single decimal is taken as exact.
fn last_half_digit(weight: &str) -> f64 {
    match weight.split_once('.').map_or(0, |(_, decimals)| decimals.len()) {
        0 | 1 => 0.0,
        decimals => 0.5 * 0.1f64.powf(decimals as f64),
    }
}

/// A prior with several parameters of its own kind, such as a Dirichlet.
pub(crate) struct JointFamily<P> {
    pub name: &'static str,
    /// With none, it takes any number of them.
    pub parameters: &'static [Parameter],
    pub build: fn(Vec<f64>) -> credint_core::Result<P>,
}

impl<P> JointFamily<P> {
    /// One member of the family or a mixture of them, as weighted components.
    pub fn parse(&self, text: &str) -> Result<Vec<(f64, P)>> {
        let syntax = Syntax::parse(text)?;
        let parts = components(&syntax, &syntax.root)?;
        parts.into_iter().map(|(weight, part)| Ok((weight, self.member(&syntax, part)?))).collect()
    }

    fn member(&self, syntax: &Syntax, call: &Tree) -> Result<P> {
        let given = match &call.node {
            Node::Call(called, given) if is_same_name(called, self.name) => given,
            _ => {
                let message = "this model has several parameters, so its prior must be conjugate";
                return Err(syntax.error(
                    call,
                    message,
                    &format!("write jeffreys, flat or {}(…)", self.name),
                ));
            }
        };
        let as_many: Vec<Parameter> = vec![&["a"]; given.len()];
        let parameters = if self.parameters.is_empty() { &as_many } else { self.parameters };
        let arguments = Arguments::new(syntax, call, self.name, parameters, given)?;
        let numbers = (0..parameters.len()).map(|index| arguments.number(index)).collect::<Result<_>>()?;
        arguments.check((self.build)(numbers))
    }
}
