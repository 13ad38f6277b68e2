//! Distributions as users write them.

use std::sync::Arc;

use credint_core::plumbing::{Brief, check};
use credint_core::*;
use statrs::distribution as rare;

use super::arguments::{Arguments, Parameter};
use super::parser::{Node, Syntax, Tree};
use super::term::{Function, Operator, Term};
use crate::error::{Error, Result, suggestion};
use crate::posterior::Method;

const MOST_COMPONENTS: usize = 1000;

const LOCATION: Parameter = &["loc", "location", "mean", "mu"];
const SHAPE: Parameter = &["shape", "alpha", "a", "k"];
const A: Parameter = &["a", "alpha", "shape1"];
const B: Parameter = &["b", "beta", "shape2"];
const LOWER: Parameter = &["lo", "lower", "min", "low"];
const UPPER: Parameter = &["hi", "upper", "max", "high"];
const TRIALS: Parameter = &["n", "trials", "size"];
const P: Parameter = &["p", "prob"];

/// Each family's spellings, without underscores, and its parameters.
const FAMILIES: &[(&[&str], &[Parameter])] = &[
    (
        &["normal", "n", "norm", "gaussian"],
        &[&["mean", "mu", "loc", "location"], &["sd", "sigma", "scale", "var", "variance"]],
    ),
    (&["lognormal", "lognorm", "lnorm"], &[&["mu", "meanlog"], &["sigma", "sdlog"]]),
    (&["t", "studentt", "student"], &[&["df", "nu"], LOCATION, &["scale", "sigma"]]),
    (&["beta"], &[A, B]),
    (&["betaprime"], &[A, B, &["scale"]]),
    (&["uniform", "unif", "u"], &[LOWER, UPPER]),
    (&["laplace", "doubleexponential"], &[LOCATION, &["scale", "b"]]),
    (&["gamma"], &[SHAPE, &["rate", "scale"]]),
    (&["invgamma", "inversegamma"], &[SHAPE, &["scale"]]),
    (&["sqrtinvgamma"], &[SHAPE, &["scale"]]),
    (&["exponential", "exp", "expon"], &[&["rate", "lambda", "scale", "mean"]]),
    (&["pareto"], &[SHAPE, &["scale", "xm"]]),
    (&["binomial", "binom"], &[TRIALS, P]),
    (&["poisson", "pois"], &[&["mean", "lambda", "mu", "rate"]]),
    (&["betabinomial", "betabinom"], &[TRIALS, A, B]),
    (&["negbinomial", "negativebinomial", "nbinom", "negbinom"], &[&["r", "size", "n"], P]),
    (&["cauchy"], &[&["loc", "location"], &["scale"]]),
    (&["weibull"], &[SHAPE, &["scale"]]),
    (&["gumbel"], &[&["loc", "location", "mu"], &["scale", "beta"]]),
    (&["triangular", "triangle"], &[LOWER, &["mode"], UPPER]),
    (&["truncate", "truncated"], &[&["distribution"], LOWER, UPPER]),
    (&["transform"], &[&["distribution"], &["expression"]]),
    (&["density"], &[&["expression"], LOWER, UPPER]),
    (&["logdensity"], &[&["expression"], LOWER, UPPER]),
];

/// A distribution, and whether it is in closed form or needs quadrature.
pub fn distribution(text: &str) -> Result<(SharedUnivariate, Method)> {
    let syntax = Syntax::parse(text)?;
    let mut reader = Reader { syntax: &syntax, method: Method::Exact };
    Ok((reader.distribution(&syntax.root)?, reader.method))
}

/// A family with several parameters of its own kind, such as a Dirichlet, or a mixture of them.
///
/// With no `parameters` it takes any number of them.
pub fn family_mixture<P>(
    text: &str,
    name: &str,
    parameters: &[Parameter],
    build: impl Fn(Vec<f64>) -> credint_core::Result<P>,
) -> Result<Vec<(f64, P)>> {
    let syntax = Syntax::parse(text)?;
    let component = |(weight, part): (f64, &Tree)| match &part.node {
        Node::Call(called, given) if called.eq_ignore_ascii_case(name) => {
            let any: Vec<Parameter> = vec![&["a"]; given.len()];
            let parameters = if parameters.is_empty() { &any } else { parameters };
            let arguments = Arguments::new(&syntax, part, name, parameters, given)?;
            Ok((
                weight,
                arguments.check(build(
                    (0..parameters.len()).map(|i| arguments.number(i)).collect::<Result<_>>()?,
                ))?,
            ))
        }
        _ => Err(syntax.error(
            part,
            "this model has several parameters, so its prior must be conjugate",
            &format!("write jeffreys, flat or {name}(…)"),
        )),
    };
    components(&syntax, &syntax.root)?.into_iter().map(component).collect()
}

/// The weighted terms of a sum, whose weights must add up to 1 as far as their digits can tell.
fn components<'a>(syntax: &Syntax, whole: &'a Tree) -> Result<Vec<(f64, &'a Tree)>> {
    let (mut terms, mut rest) = (Vec::new(), whole);
    while let Node::Binary(Operator::Add, left, right) = &rest.node {
        terms.push(&**right);
        rest = left;
    }
    terms.push(rest);
    if terms.len() > MOST_COMPONENTS {
        return Err(syntax.error(whole, format!("more than the limit of {MOST_COMPONENTS} components"), ""));
    }
    let (mut parts, mut rounding) = (Vec::new(), 1e-12);
    for &term in terms.iter().rev() {
        let (weight, part) = match &term.node {
            Node::Binary(Operator::Multiply, left, right) if syntax.constant(right).is_ok() => {
                (&**right, &**left)
            }
            Node::Binary(Operator::Multiply, left, right) => (&**left, &**right),
            _ if terms.len() == 1 => return Ok(vec![(1.0, whole)]),
            _ => {
                let hint = "write 0.5*D1 + 0.5*D2; for a sum of posteriors use --derive, and to shift one use --transform";
                return Err(syntax.error(term, "each component of a mixture needs a weight", hint));
            }
        };
        let value = syntax.constant(weight)?;
        if value < 0.0 {
            return Err(syntax.error(
                weight,
                format!("a weight cannot be negative, but this is {}", Brief(value)),
                "",
            ));
        }
        let decimals = syntax.text_of(weight).split_once('.').map_or(0, |(_, decimals)| decimals.len());
        rounding +=
            if decimals >= 2 { 0.5 * 0.1f64.powi(decimals.min(20) as i32) } else { 0.0 } + 1e-6 * value;
        parts.push((value, part));
    }
    let total: f64 = parts.iter().map(|(weight, _)| weight).sum();
    match (terms.len(), (total - 1.0).abs() <= rounding.min(0.011)) {
        (_, true) => Ok(parts),
        (1, _) => Err(syntax.error(
            whole,
            "a number times a distribution is a mixture's weight, not a change of scale",
            &format!("to scale it, use --transform '{}*x'", Brief(total)),
        )),
        _ => Err(syntax.error(whole, format!("the mixture's weights sum to {}, not 1", Brief(total)), "")),
    }
}

struct Reader<'a> {
    syntax: &'a Syntax,
    method: Method,
}

impl Reader<'_> {
    fn distribution(&mut self, tree: &Tree) -> Result<SharedUnivariate> {
        let syntax = self.syntax;
        let (called, given) = match (&tree.node, &components(syntax, tree)?[..]) {
            (Node::Call(name, given), _) => (name, &given[..]),
            (Node::Name(name, _), _) => (name, &[][..]),
            (Node::Binary(Operator::Multiply, ..), [(_, only)]) => return self.distribution(only),
            (Node::Binary(Operator::Add, ..), parts) => {
                let parts = parts
                    .iter()
                    .map(|&(weight, part)| Ok((weight, self.distribution(part)?)))
                    .collect::<Result<Vec<_>>>()?;
                return Ok(Arc::new(Mixture::new(parts).map_err(|error| syntax.error(tree, error, ""))?));
            }
            _ => {
                return Err(syntax.error(
                    tree,
                    "expected a distribution, such as beta(9, 5)",
                    "for a function of one, use --transform",
                ));
            }
        };
        let spelling = called.to_lowercase().replace(['_', '.'], "");
        let Some((names, parameters)) = FAMILIES.iter().find(|(names, _)| names.contains(&spelling.as_str()))
        else {
            let hint = suggestion(called, FAMILIES.iter().map(|(names, _)| names[0]));
            return Err(Error::input(format!("unknown distribution `{called}`")).under(
                &syntax.text,
                tree.span.start..tree.span.start + called.len(),
                &hint,
            ));
        };
        let (given, hints) =
            given.split_at(if names[0].ends_with("density") { given.len().min(3) } else { given.len() });
        let arguments = Arguments::new(syntax, tree, names[0], parameters, given)?;
        match names[0] {
            "truncate" => {
                let (lower, upper) =
                    (arguments.number_or(1, f64::NEG_INFINITY)?, arguments.number_or(2, f64::INFINITY)?);
                Ok(Arc::new(arguments.check(Truncated::new(
                    self.distribution(arguments.tree(0)?)?,
                    lower,
                    upper,
                ))?))
            }
            "transform" => {
                let (base, expression) = (self.distribution(arguments.tree(0)?)?, arguments.tree(1)?);
                arguments.check(crate::question::apply(
                    base,
                    &syntax.function_of(expression, &["x"])?,
                    Some(syntax.text_of(expression)),
                ))
            }
            name @ ("density" | "logdensity") => self.density(tree, name == "density", &arguments, hints),
            name => self.family(name, &arguments),
        }
    }

    fn density(
        &mut self,
        tree: &Tree,
        needs_log: bool,
        arguments: &Arguments<'_>,
        hints: &[(Option<String>, Tree)],
    ) -> Result<SharedUnivariate> {
        self.method = Method::Quadrature;
        let term = self.syntax.function_of(arguments.tree(0)?, &["x"])?;
        let hints: Vec<f64> =
            hints.iter().map(|(_, hint)| self.syntax.constant(hint)).collect::<Result<_>>()?;
        let term = if needs_log { Term::unary(Function::Log, term) } else { term };
        let (lower, upper) = (arguments.number(1)?, arguments.number(2)?);
        let on_jets = term.clone();
        let density =
            LogDensity::from_expression(move |x| on_jets.at(x), |x| term.at(x), lower, upper, &hints);
        Ok(Arc::new(arguments.check(density)?.with_formula(Formula::Text(self.syntax.text_of(tree).into()))))
    }

    /// A rate, which may be given as a scale but never without saying which.
    fn rate(&self, name: &str, arguments: &Arguments<'_>, index: usize, shape: f64) -> Result<f64> {
        let value =
            arguments.check(check::positive("the rate or scale", arguments.number_or(index, 1.0)?))?;
        match arguments.spelling(index) {
            Some("scale" | "mean") => Ok(1.0 / value),
            None if value != 1.0 => {
                let (given, as_rate, as_scale) = (Brief(value), Brief(shape / value), Brief(shape * value));
                let hint =
                    format!("write rate={given} (mean {as_rate:.3}) or scale={given} (mean {as_scale:.3})");
                let which = if index == 0 { "" } else { "second " };
                Err(self.syntax.error(
                    arguments.tree(index)?,
                    format!("{name}'s {which}parameter could be a rate or a scale"),
                    &hint,
                ))
            }
            _ => Ok(value),
        }
    }

    fn family(&self, name: &str, arguments: &Arguments<'_>) -> Result<SharedUnivariate> {
        fn shared(
            built: credint_core::Result<impl Univariate + Send + Sync + 'static>,
        ) -> credint_core::Result<SharedUnivariate> {
            Ok(Arc::new(built?))
        }
        let refused =
            |error: &dyn std::error::Error| credint_core::Error::Mismatch(error.to_string().to_lowercase());
        let (number, number_or) =
            (|index| arguments.number(index), |index, default| arguments.number_or(index, default));
        let positive = |name, value| arguments.check(check::positive(name, value));
        let finite = |name, index| arguments.check(check::finite(name, number(index)?));
        arguments.check(match name {
            "normal" if matches!(arguments.spelling(1), Some("var" | "variance")) => {
                shared(Normal::new(number(0)?, positive("the variance", number(1)?)?.sqrt()))
            }
            "normal" => shared(Normal::new(number(0)?, number(1)?)),
            "lognormal" => shared(LogNormal::new(number(0)?, number(1)?)),
            "t" => shared(StudentT::new(number(0)?, number_or(1, 0.0)?, number_or(2, 1.0)?)),
            "cauchy" => shared(StudentT::new(1.0, number(0)?, number(1)?)),
            "beta" => shared(Beta::new(number(0)?, number(1)?)),
            "betaprime" => shared(BetaPrime::with_scale(number(0)?, number(1)?, number_or(2, 1.0)?)),
            "uniform" => shared(Uniform::new(number(0)?, number(1)?)),
            "laplace" => shared(Laplace::new(number(0)?, number(1)?)),
            "gamma" => shared(Gamma::new(number(0)?, self.rate(name, arguments, 1, number(0)?)?)),
            "exponential" => {
                shared(Exponential::new(arguments.tree(0).and_then(|_| self.rate(name, arguments, 0, 1.0))?))
            }
            "invgamma" => shared(InverseGamma::new(number(0)?, number_or(1, 1.0)?)),
            "sqrtinvgamma" => {
                shared(InverseGamma::new(number(0)?, number_or(1, 1.0)?).map(RootInverseGamma::new))
            }
            "pareto" => shared(Pareto::new(number(0)?, number_or(1, 1.0)?)),
            "binomial" => shared(Binomial::new(number(0)?, number(1)?)),
            "poisson" => shared(Poisson::new(number(0)?)),
            "betabinomial" => shared(BetaBinomial::new(number(0)?, number(1)?, number(2)?)),
            "negbinomial" => shared(NegativeBinomial::new(number(0)?, number(1)?)),
            "weibull" => {
                let weibull = rare::Weibull::new(
                    positive("the shape", number(0)?)?,
                    positive("the scale", number_or(1, 1.0)?)?,
                );
                weibull.map_err(|error| refused(&error)).and_then(from_statrs)
            }
            "gumbel" => rare::Gumbel::new(finite("the location", 0)?, positive("the scale", number(1)?)?)
                .map_err(|error| refused(&error))
                .and_then(from_statrs),
            _ => shared(Triangular::new(number(0)?, number(1)?, number(2)?)),
        })
    }
}
