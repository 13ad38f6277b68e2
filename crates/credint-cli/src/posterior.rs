//! What every source makes and every question takes.

use std::borrow::Cow;
use std::sync::Arc;

use credint_core::draws::{Chains, Draws, HpdRule};
use credint_core::simulate::Joint;
use credint_core::{Brief, Shared};

use crate::error::{Error, Result, excerpt, refuse};
use crate::syntax::Term;

/// How the answers about a posterior are found, from the most exact down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Exact,
    Quadrature,
    Simulation,
    Draws,
}

impl Method {
    pub fn name(self) -> &'static str {
        ["exact", "quadrature", "simulation", "draws"][self as usize]
    }

    pub fn is_exact(self) -> bool {
        self <= Self::Quadrature
    }
}

#[derive(Clone)]
pub struct Posterior {
    pub name: String,
    pub body: Body,
    pub method: Method,
    pub role: Role,
    pub link: Link,
    /// The position of its prior among the source's.
    pub prior: Option<usize>,
    pub origin: Option<Box<Origin>>,
}

#[derive(Clone)]
pub enum Body {
    /// Under [`Method::Simulation`], the distribution to draw from.
    Distribution(Shared),
    Draws(Box<Column>),
    /// Only the mode is known, as for the lasso.
    Mode(f64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Shown, and an arm of `--compare`.
    Main,
    /// Shown but not compared, like the sd beside a mean.
    Secondary,
    /// Read only because an expression names it.
    Hidden,
}

pub type SharedJoint = Arc<dyn Joint + Send + Sync>;

/// How a posterior is drawn together with others.
#[derive(Clone, Default)]
pub struct Link {
    /// Posteriors with different streams are independent. It also seeds their draws.
    pub stream: usize,
    /// The joint posterior that it is a part of, and which part.
    pub part: Option<(SharedJoint, usize)>,
    /// A transform that its draws still need.
    pub then: Option<Arc<Term>>,
}

/// What an update knows beyond the posterior. Each is kept only if it will be shown.
#[derive(Clone, Default)]
pub struct Origin {
    pub data: Option<String>,
    /// Scaled to be a density.
    pub likelihood: Option<Shared>,
    pub ln_bayes_factor: Option<f64>,
}

impl Posterior {
    pub fn new(name: String, body: Body, method: Method, stream: usize) -> Self {
        let link = Link { stream, ..Link::default() };
        Self { name, body, method, role: Role::Main, link, prior: None, origin: None }
    }

    /// The distribution, if its answers are exact.
    pub fn exact(&self) -> Option<&Shared> {
        match &self.body {
            Body::Distribution(distribution) if self.method.is_exact() => Some(distribution),
            _ => None,
        }
    }

    /// Says that an error is about this posterior, unless it is the only one.
    pub fn blame(&self, error: impl Into<Error>) -> Error {
        blame(&self.name, error)
    }
}

pub fn blame(name: &str, error: impl Into<Error>) -> Error {
    if name == "x" { error.into() } else { error.into().within(format!("`{}`", excerpt(name))) }
}

pub fn only_a_mode() -> Error {
    Error::input(
        "the lasso gives only a mode, which cannot answer this; a normal prior gives a whole posterior",
    )
}

/// Draws that are stored, or computed row by row from stored ones when they are needed.
#[derive(Clone)]
pub struct Column {
    inputs: Vec<Arc<Vec<f64>>>,
    /// Its variables are positions in `inputs`. None stands for the one input itself.
    term: Option<Arc<Term>>,
    pub chains: Arc<Chains>,
    pub rule: HpdRule,
    pub is_angle: bool,
}

impl Column {
    pub fn new(values: Vec<f64>, chains: Arc<Chains>, rule: HpdRule) -> Self {
        Self { inputs: vec![Arc::new(values)], term: None, chains, rule, is_angle: false }
    }

    /// `term`, whose variables are positions in `columns`. There is at least one, and all share their chains.
    pub fn computed(term: &Term, columns: &[&Self]) -> Self {
        let (mut inputs, mut parts) = (Vec::new(), Vec::new());
        for column in columns {
            let (offset, own) = (inputs.len(), column.term.as_deref().unwrap_or(&Term::Variable(0)));
            parts.push(own.substituted(&|index| Term::Variable(offset + index)));
            inputs.extend(column.inputs.iter().cloned());
        }
        let term = Some(Arc::new(term.substituted(&|index| parts[index].clone())));
        Self { inputs, term, chains: columns[0].chains.clone(), rule: columns[0].rule, is_angle: false }
    }

    /// The draws that it is computed from, or the first of them.
    pub fn first_input(&self) -> &[f64] {
        &self.inputs[0]
    }

    /// Fails where a function is undefined at draws that are themselves sound.
    pub fn values(&self) -> Result<Cow<'_, [f64]>> {
        let Some(term) = &self.term else { return Ok(Cow::Borrowed(&self.inputs[0])) };
        let rows = 0..self.chains.total();
        let values: Vec<f64> = rows.map(|row| term.evaluate(&|index| self.inputs[index][row])).collect();
        let is_sound = |row: usize| self.inputs.iter().all(|input| input[row].is_finite());
        match (0..values.len()).filter(|&row| !values[row].is_finite() && is_sound(row)).count() {
            0 => Ok(Cow::Owned(values)),
            lost => {
                let share = Brief(100.0 * lost as f64 / values.len() as f64);
                refuse!("the function is undefined or infinite at {share:.3}% of the draws")
            }
        }
    }

    /// The values, for a question that has no answer unless all are numbers.
    pub fn finite_values(&self) -> Result<Cow<'_, [f64]>> {
        let values = self.values()?;
        if !values.iter().all(|value| value.is_finite()) {
            refuse!("some of its draws are NaN or infinite");
        }
        Ok(values)
    }

    /// These `values` of the column as a distribution. None if one is NaN or infinite.
    pub fn distribution(&self, values: &[f64]) -> Option<Draws> {
        let build = if self.is_angle { Draws::of_angles } else { Draws::new };
        build(values, self.chains.clone()).ok().map(|draws| draws.with_rule(self.rule))
    }
}
