//! Losses as users write them.

use std::sync::Arc;

use credint_core::{Jet, Kind, Univariate};
use credint_decide::{Custom, Decision, Huber, Linear, Linex, Loss, Quadratic, Squared, ZeroOne};

use super::arguments::{Arguments, Parameter};
use super::parser::{Node, Syntax};
use super::term::Term;
use crate::error::{Result, suggestion};

pub type SharedLoss = Arc<dyn Loss + Send + Sync>;

const SIDES: &[Parameter] = &[&["under"], &["over"]];
const LOSSES: [(&str, &[Parameter]); 7] = [
    ("squared", &[]),
    ("absolute", &[]),
    ("zero-one", &[&["tolerance", "tol"]]),
    ("linear", SIDES),
    ("quadratic", SIDES),
    ("linex", &[&["c"]]),
    ("huber", &[&["delta"]]),
];

pub fn loss(text: &str) -> Result<SharedLoss> {
    // The hyphen would parse as a minus; an underscore keeps every position in the text.
    let is_zero_one = text.trim_start().get(..8).is_some_and(|start| start.eq_ignore_ascii_case("zero-one"));
    let syntax = Syntax {
        text: text.into(),
        ..Syntax::parse(&if is_zero_one { text.replacen('-', "_", 1) } else { text.into() })?
    };
    let root = &syntax.root;
    let (called, given) = match &root.node {
        Node::Name(name, _) => (name.to_lowercase().replace('_', "-"), &[][..]),
        Node::Call(name, given) => (name.to_lowercase().replace('_', "-"), &given[..]),
        _ => (String::new(), &[][..]),
    };
    let Some((name, parameters)) = LOSSES.iter().find(|(name, _)| *name == called) else {
        if !root.names().iter().any(|name| name.eq_ignore_ascii_case("estimate")) {
            let hint = suggestion(&called, LOSSES.map(|(name, _)| name));
            return Err(syntax.error(
                root,
                "a loss is a name, or an expression in `estimate` and `x`",
                &hint,
            ));
        }
        let term = syntax.function_of(root, &["estimate", "x"])?;
        return Ok(Arc::new(Written(term)));
    };
    let arguments = Arguments::new(&syntax, root, name, parameters, given)?;
    Ok(match *name {
        "squared" => Arc::new(Squared),
        "absolute" => Arc::new(Linear::ABSOLUTE),
        "zero-one" => Arc::new(arguments.check(ZeroOne::within(arguments.number_or(0, 0.0)?))?),
        "linear" => Arc::new(arguments.check(Linear::new(arguments.number(0)?, arguments.number(1)?))?),
        "quadratic" => Arc::new(arguments.check(Quadratic::new(arguments.number(0)?, arguments.number(1)?))?),
        "linex" => Arc::new(arguments.check(Linex::new(arguments.number(0)?))?),
        _ => Arc::new(arguments.check(Huber::new(arguments.number(0)?))?),
    })
}

/// A loss that the user wrote, in `estimate` and `x`.
struct Written(Term);

/// The same in plain doubles, which are ten times quicker on a long list but blind to a tail beyond it.
struct InDoubles<'a>(&'a Term);

impl Written {
    fn on_jets(&self) -> impl Loss {
        Custom(|estimate: Jet, x: Jet| self.0.evaluate(&|index| [estimate, x][index]))
    }
}

impl Loss for InDoubles<'_> {
    fn loss(&self, estimate: f64, truth: f64) -> f64 {
        self.0.evaluate(&|index| [estimate, truth][index])
    }
}

impl Loss for Written {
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
