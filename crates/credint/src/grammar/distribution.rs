//! Distributions as users write them.

use std::fmt::{self, Display, Formatter};
use std::str::FromStr;
use std::sync::Arc;

use credint_core::{Formula, LogDensity, Mixture, SharedUnivariate, Truncated, Univariate};

use super::apply::apply;
use super::arguments::{Arguments, Parameter};
use super::families::{FAMILIES, LOWER, UPPER};
use super::mixture::components;
use super::operator::{Function, Operator};
use super::parser::{Argument, Node, Syntax, Tree};
use super::term::Term;
use crate::error::{Error, ErrorKind, Result};
use crate::method::Method;
use crate::names::suggestion;
use crate::setting::TRANSFORM;

/// Any distribution of one number: read from text, or made from any [`Univariate`], whose methods it has.
///
/// It prints as text that reads back to the same doubles.
///
/// ```
/// # use credint::{Distribution, Mass};
/// let two_peaks: Distribution = "0.4*normal(-3, 1) + 0.6*normal(3, 1)".parse()?;
/// assert_eq!(two_peaks.hpd(Mass::new(0.9)?)?.pieces().len(), 2);
/// assert_eq!(two_peaks.to_string(), "0.4*normal(-3, 1) + 0.6*normal(3, 1)");
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Distribution {
    pub(crate) inner: SharedUnivariate,
    pub(crate) method: Method,
}

impl Distribution {
    /// Wraps a distribution of any type.
    pub fn new(distribution: impl Univariate + Send + Sync + 'static) -> Self {
        Self::from(Arc::new(distribution) as SharedUnivariate)
    }
}

impl From<SharedUnivariate> for Distribution {
    fn from(inner: SharedUnivariate) -> Self {
        Self { inner, method: Method::Exact }
    }
}

impl From<Distribution> for SharedUnivariate {
    fn from(distribution: Distribution) -> Self {
        distribution.inner
    }
}

impl std::ops::Deref for Distribution {
    type Target = dyn Univariate + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.inner
    }
}

impl Display for Distribution {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.inner.fmt(f)
    }
}

impl FromStr for Distribution {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let syntax = Syntax::parse(text.trim())?;
        read(&syntax, &syntax.root)
    }
}

/// A call that makes a distribution from another one, or from an expression.
struct Maker {
    names: &'static [&'static str],
    build: fn(Call<'_>) -> Result<Distribution>,
}

const MAKERS: [Maker; 4] = [
    Maker { names: &["truncate", "truncated"], build: truncate },
    Maker { names: &["transform"], build: transform },
    Maker { names: &["density"], build: |call| density(call, |term| Term::unary(Function::Log, term)) },
    Maker { names: &["logdensity"], build: |call| density(call, |term| term) },
];

#[derive(Clone, Copy)]
struct Call<'a> {
    syntax: &'a Syntax,
    tree: &'a Tree,
    name: &'a str,
    given: &'a [Argument],
}

impl<'a> Call<'a> {
    fn arguments(self, parameters: &'a [Parameter]) -> Result<Arguments<'a>> {
        Arguments::new(self.syntax, self.tree, self.name, parameters, self.given)
    }
}

fn read(syntax: &Syntax, tree: &Tree) -> Result<Distribution> {
    match &tree.node {
        Node::Call(name, given) => called(Call { syntax, tree, name, given }),
        Node::Name(name) | Node::Quoted(name) => called(Call { syntax, tree, name, given: &[] }),
        Node::Binary(Operator::Add | Operator::Multiply, ..) => mixture(syntax, tree),
        _ => {
            let hint = format!("for a function of one, use {TRANSFORM}");
            Err(syntax.error(tree, "expected a distribution, such as beta(9, 5)", &hint))
        }
    }
}

fn called(call: Call<'_>) -> Result<Distribution> {
    let spelling = call.name.to_lowercase().replace(['_', '.'], "");
    if let Some(family) = FAMILIES.iter().find(|family| family.names.contains(&spelling.as_str())) {
        let arguments = Call { name: family.names[0], ..call }.arguments(family.parameters)?;
        return Ok((family.build)(&arguments)?.into());
    }
    if let Some(maker) = MAKERS.iter().find(|maker| maker.names.contains(&spelling.as_str())) {
        return (maker.build)(Call { name: maker.names[0], ..call });
    }
    let known =
        FAMILIES.iter().map(|family| family.names[0]).chain(MAKERS.iter().map(|maker| maker.names[0]));
    let error = Error::new(ErrorKind::UnknownName, format!("unknown distribution `{}`", call.name));
    let start = call.tree.span.start;
    let end = call.syntax.text.ceil_char_boundary(start + call.name.len());
    Err(error.under(&call.syntax.text, start..end, &suggestion(call.name, known)))
}

fn mixture(syntax: &Syntax, tree: &Tree) -> Result<Distribution> {
    let components = components(syntax, tree)?;
    if let [(_, only)] = components[..] {
        return read(syntax, only);
    }
    let mut parts = Vec::new();
    let mut method = Method::Exact;
    for (weight, component) in components {
        let component = read(syntax, component)?;
        method = method.max(component.method);
        parts.push((weight, component.inner));
    }
    let mixture = Mixture::new(parts).map_err(|error| syntax.marking(tree, error.into(), ""))?;
    Ok(Distribution { inner: Arc::new(mixture), method })
}

fn truncate(call: Call<'_>) -> Result<Distribution> {
    let given = call.arguments(&[&["distribution"], LOWER, UPPER])?;
    let lower = given.number_or(1, f64::NEG_INFINITY)?;
    let upper = given.number_or(2, f64::INFINITY)?;
    let base = read(call.syntax, given.tree(0)?)?;
    Ok(Distribution { inner: given.shared(Truncated::new(base.inner, lower, upper))?, method: base.method })
}

fn transform(call: Call<'_>) -> Result<Distribution> {
    let given = call.arguments(&[&["distribution"], &["expression"]])?;
    let base = read(call.syntax, given.tree(0)?)?;
    let expression = given.tree(1)?;
    let term = call.syntax.function_of(expression, &["x"])?;
    let inner = given.check(apply(base.inner, &term, Some(call.syntax.text_of(expression))))?;
    Ok(Distribution { inner, method: base.method })
}

/// `in_logs` turns the expression into the log density. Any arguments after the bounds are points near its peaks.
fn density(call: Call<'_>, in_logs: fn(Term) -> Term) -> Result<Distribution> {
    const PARAMETERS: &[Parameter] = &[&["expression"], LOWER, UPPER];
    let (given, hints) = call.given.split_at(call.given.len().min(PARAMETERS.len()));
    let given = Call { given, ..call }.arguments(PARAMETERS)?;
    let term = in_logs(call.syntax.function_of(given.tree(0)?, &["x"])?);
    let hints: Vec<f64> =
        hints.iter().map(|hint| call.syntax.constant(&hint.value)).collect::<Result<_>>()?;
    let (lower, upper) = (given.number(1)?, given.number(2)?);
    let on_jets = term.clone();
    let density = LogDensity::from_expression(move |x| on_jets.at(x), |x| term.at(x), lower, upper, &hints);
    let formula = Formula::Text(call.syntax.text_of(call.tree).into());
    let inner = given.shared(density.map(|density| density.with_formula(formula)))?;
    Ok(Distribution { inner, method: Method::Quadrature })
}
