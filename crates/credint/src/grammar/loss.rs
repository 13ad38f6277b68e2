//! Losses as users write them, and the catalogue of those that have a name.

use std::fmt::{self, Debug, Display, Formatter};
use std::str::FromStr;
use std::sync::Arc;

use credint_core::{Jet, Kind, Univariate};
use credint_decide::{Custom, Decision, Huber, Linear, Linex, Quadratic, Squared, ZeroOne};

use super::arguments::{Arguments, Parameter};
use super::operator::Operator;
use super::parser::{Argument, Node, Syntax, Tree};
use super::term::Term;
use crate::error::{Error, ErrorKind, Result};
use crate::names::{is_same_name, suggestion};

type SharedLoss = Arc<dyn credint_decide::Loss + Send + Sync>;

struct NamedLoss {
    name: &'static str,
    parameters: &'static [Parameter],
    build: Build,
}

type Build = fn(&Arguments<'_>) -> Result<SharedLoss>;

const fn named(name: &'static str, parameters: &'static [Parameter], build: Build) -> NamedLoss {
    NamedLoss { name, parameters, build }
}

const SIDES: &[Parameter] = &[&["under"], &["over"]];

const LOSSES: &[NamedLoss] = &[
    named("squared", &[], |_| Ok(Arc::new(Squared))),
    named("absolute", &[], |_| Ok(Arc::new(Linear::ABSOLUTE))),
    named("zero-one", &[&["tolerance", "tol"]], |given| {
        given.loss(ZeroOne::within(given.number_or(0, 0.0)?))
    }),
    named("linear", SIDES, |given| given.loss(Linear::new(given.number(0)?, given.number(1)?))),
    named("quadratic", SIDES, |given| given.loss(Quadratic::new(given.number(0)?, given.number(1)?))),
    named("linex", &[&["c"]], |given| given.loss(Linex::new(given.number(0)?))),
    named("huber", &[&["delta"]], |given| given.loss(Huber::new(given.number(0)?))),
];

impl Arguments<'_> {
    fn loss(
        &self,
        built: credint_core::Result<impl credint_decide::Loss + Send + Sync + 'static>,
    ) -> Result<SharedLoss> {
        Ok(Arc::new(self.check(built)?))
    }
}

/// A loss with the words that a report calls it by.
///
/// It is read from a name such as `linear(under=19, over=1)`, or from an expression in `estimate` and `x`.
#[derive(Clone)]
pub struct Loss {
    pub(crate) text: String,
    pub(crate) inner: SharedLoss,
}

impl Loss {
    /// Wraps a loss of any type.
    ///
    /// ```
    /// let running_out = credint::Loss::new("running out", credint::decide::Linear::new(19.0, 1.0)?);
    /// assert_eq!(running_out.to_string(), "running out");
    /// # Ok::<(), credint::Error>(())
    /// ```
    pub fn new(name: impl Into<String>, loss: impl credint_decide::Loss + Send + Sync + 'static) -> Self {
        Self { text: name.into(), inner: Arc::new(loss) }
    }
}

impl FromStr for Loss {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let syntax = Syntax::parse(text.trim())?;
        let root = &syntax.root;
        let (called, given) = as_call(root).unwrap_or_default();
        let inner = if let Some(loss) = LOSSES.iter().find(|loss| is_same_name(loss.name, &called)) {
            (loss.build)(&Arguments::new(&syntax, root, loss.name, loss.parameters, given)?)?
        } else if root.names().iter().any(|name| is_same_name(name, "estimate")) {
            Arc::new(Written(syntax.function_of(root, &["estimate", "x"])?))
        } else {
            let error = Error::new(
                ErrorKind::UnknownName,
                "a loss is a name, or an expression in `estimate` and `x`",
            );
            return Err(syntax.marking(
                root,
                error,
                &suggestion(&called, LOSSES.iter().map(|loss| loss.name)),
            ));
        };
        Ok(Self { text: syntax.text, inner })
    }
}

/// The name and the arguments of a call. A name with a hyphen has been parsed as a difference.
fn as_call(tree: &Tree) -> Option<(String, &[Argument])> {
    match &tree.node {
        Node::Name(name) => Some((name.clone(), &[])),
        Node::Call(name, given) => Some((name.clone(), given)),
        Node::Binary(Operator::Subtract, left, right) => {
            let Node::Name(start) = &left.node else { return None };
            as_call(right).map(|(end, given)| (format!("{start}-{end}"), given))
        }
        _ => None,
    }
}

impl Display for Loss {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Debug for Loss {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Loss").field(&self.text).finish()
    }
}

/// A loss that the user wrote, in `estimate` and `x`.
struct Written(Term);

/// The same in plain doubles, which are ten times quicker on a long list but blind to a tail beyond it.
struct InDoubles<'a>(&'a Term);

impl Written {
    fn on_jets(&self) -> impl credint_decide::Loss {
        Custom(|estimate: Jet, x: Jet| self.0.evaluate(&|index| [estimate, x][index]))
    }
}

impl credint_decide::Loss for InDoubles<'_> {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0.evaluate(&|index| [estimate, truth][index])
    }
}

impl credint_decide::Loss for Written {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        InDoubles(&self.0).loss(estimate, truth)
    }

    fn risk(&self, posterior: &dyn Univariate, estimate: f64) -> credint_core::Result<f64> {
        self.on_jets().risk(posterior, estimate)
    }

    fn estimate(&self, posterior: &dyn Univariate) -> credint_core::Result<Decision> {
        /// The two sums differ by no more than this share unless doubles missed something.
        const AGREEMENT: f64 = 1e-10;
        // Heavy tails can make the risk infinite, which doubles would take long to miss.
        let is_worth_a_try = || -> credint_core::Result<bool> {
            Ok(posterior.sd()?.is_some_and(f64::is_finite)
                || self.risk(posterior, posterior.quantile(0.5)?)?.is_finite())
        };
        if posterior.support().kind == Kind::Empirical
            && is_worth_a_try()?
            && let Ok(found) = InDoubles(&self.0).estimate(posterior)
            && (self.risk(posterior, found.estimate)? / found.expected_loss - 1.0).abs() <= AGREEMENT
        {
            return Ok(found);
        }
        self.on_jets().estimate(posterior)
    }
}
