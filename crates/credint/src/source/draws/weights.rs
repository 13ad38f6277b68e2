//! The weights of a run's rows: those that its format has, and those that a request gives.

use credint_core::Jet;
use credint_core::plumbing::check;

use super::run::{Run, Weighting};
use crate::error::{Result, Within};
use crate::frame::expression::names_in;
use crate::grammar::parser::{Node, Syntax};
use crate::grammar::term::Term;
use crate::message::Setting;
use crate::names::{self, is_same_name, suggestion};
use crate::refuse;
use crate::setting::{LOG_WEIGHTS, WEIGHTS};
use crate::text::excerpt;
use crate::warning::Warning;

/// Rows are repeated only up to this many values in all, which take 800 MB. Beyond it, their counts are weights.
const MOST_REPEATED_VALUES: f64 = 1e8;

/// A column or an expression that a request weights the draws by.
#[derive(Clone)]
pub(super) struct Given {
    setting: Setting,
    text: String,
    /// Every name that it could be asking for.
    names: Vec<String>,
}

impl Given {
    pub fn new(weights: Option<String>, log_weights: Option<String>) -> Result<Option<Self>> {
        let given = |setting, text: String| Self { setting, names: names_in(&text), text };
        match (weights, log_weights) {
            (Some(_), Some(_)) => refuse!(Request, "give {WEIGHTS} or {LOG_WEIGHTS}, not both"),
            (Some(text), None) => Ok(Some(given(WEIGHTS, text))),
            (None, text) => Ok(text.map(|text| given(LOG_WEIGHTS, text))),
        }
    }

    /// The column of this name, as plain weights.
    pub fn column(name: &str) -> Self {
        Self { setting: WEIGHTS, text: name.into(), names: vec![name.into()] }
    }

    /// The column of this name as weights or as their logs, if it is named like either.
    pub fn by_its_name(name: &str) -> Option<Self> {
        const PLAIN: [&str; 7] =
            ["weight", "weights", "wt", "wgt", "importanceweight", "importanceweights", "sampleweight"];
        // This is quick for the thousands of names of a large model.
        let letters = name
            .contains(['w', 'W'])
            .then(|| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), ""))?;
        match ["log", "ln"].iter().find_map(|prefix| letters.strip_prefix(prefix)) {
            Some(rest) if rest == "w" || PLAIN.contains(&rest) => {
                Some(Self { setting: LOG_WEIGHTS, ..Self::column(name) })
            }
            _ => PLAIN.contains(&letters.as_str()).then(|| Self::column(name)),
        }
    }

    pub fn into_unused(self) -> Warning {
        Warning::UnusedWeights { name: self.text, setting: self.setting }
    }

    pub fn uses(&self, name: &str) -> bool {
        self.names.iter().any(|used| is_same_name(used, name))
    }

    fn is_column(&self, name: &str) -> bool {
        is_same_name(self.text.trim().trim_matches('`'), name)
    }

    /// Its variables are positions among the run's columns.
    fn term(&self, run: &Run) -> Result<Term> {
        let column = |name: &str| {
            let position =
                names::find(name.trim().trim_matches('`'), run.columns.iter().map(|(name, _)| name.as_str()));
            position
                .map(Term::Variable)
                .map_err(|_| suggestion(name, run.all_names.iter().map(String::as_str)))
        };
        match (column(&self.text), Syntax::parse(&self.text)) {
            (Ok(column), _) => Ok(column),
            (Err(_), Ok(syntax)) if !matches!(syntax.root.node, Node::Name(_)) => {
                syntax.term(&syntax.root, &mut |name, text| match text {
                    Some(_) => Err("draws are numbers, and cannot be compared with a text".into()),
                    None => column(name),
                })
            }
            (Err(hint), _) => refuse!(UnknownName, "there is no column `{}`; {hint}", excerpt(&self.text)),
        }
    }

    fn values(&self, run: &Run) -> Result<Values> {
        let term = self.term(run).within(self.setting)?;
        let rows = 0..run.total();
        let values = match (self.setting == LOG_WEIGHTS, &term) {
            (false, &Term::Variable(column)) => Values::Plain(run.columns[column].1.clone()),
            (true, _) => {
                Values::Logs(rows.map(|row| term.evaluate(&|column| run.columns[column].1[row])).collect())
            }
            // A jet keeps its log, so exp(-chi2/2) is no zero however large chi2 is.
            (false, _) => {
                let ln_weight = |row: usize| {
                    let weight = term.evaluate(&|column| Jet::from(run.columns[column].1[row]));
                    if weight.get().is_sign_negative() && weight.get() != 0.0 {
                        f64::NAN
                    } else {
                        weight.ln_abs()
                    }
                };
                Values::Logs(rows.map(ln_weight).collect())
            }
        };
        values.checked().within(format_args!("{} {}", self.setting, excerpt(&self.text)))
    }
}

/// Plain weights are kept as they are, since their ties decide quantiles.
pub(super) enum Values {
    Plain(Vec<f64>),
    Logs(Vec<f64>),
}

impl Values {
    fn checked(self) -> Result<Self> {
        let logs = self.logs();
        if let Some(row) = logs.iter().position(|&log| !(log < f64::INFINITY)) {
            refuse!(Data, "the weight of draw {} is negative, infinite or not a number", row + 1);
        } else if logs.iter().all(|&log| log == f64::NEG_INFINITY) {
            refuse!(Data, "every weight is zero");
        }
        Ok(self)
    }

    pub fn are_whole(&self) -> bool {
        matches!(self, Self::Plain(weights) if weights.iter().all(|weight| weight.fract() == 0.0))
    }

    pub fn logs(&self) -> Vec<f64> {
        match self {
            Self::Plain(weights) => weights.iter().map(|weight| weight.ln()).collect(),
            Self::Logs(logs) => logs.clone(),
        }
    }
}

/// One of the things that weights are the product of.
#[derive(Clone)]
struct Factor {
    given: Given,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Weights,
    /// It says how often each row was drawn, if it is whole numbers.
    Repeats,
    /// The rows have been written out that often.
    Repeated,
    /// It is the format's own, and the request's expression in it takes its place.
    Replaced,
}

/// The format's own weights, times the request's.
#[derive(Clone)]
pub(super) struct Weights(Vec<Factor>);

impl Weights {
    pub fn new(run: &Run, given: Option<Given>) -> Self {
        let mut own = run.weighting.as_ref().map(|weighting| match weighting {
            Weighting::Repeats(name) => Factor { given: Given::column(name), role: Role::Repeats },
            Weighting::Logs(name) => {
                Factor { given: Given { setting: LOG_WEIGHTS, ..Given::column(name) }, role: Role::Weights }
            }
        });
        if let (Some(own), Some(given)) = (&mut own, &given) {
            if own.given.setting == given.setting && given.is_column(&own.given.text) {
                return Self(vec![own.clone()]);
            } else if given.uses(&own.given.text) {
                own.role = Role::Replaced;
            }
        }
        Self(own.into_iter().chain(given.map(|given| Factor { given, role: Role::Weights })).collect())
    }

    pub fn of(given: Given) -> Self {
        Self(vec![Factor { given, role: Role::Weights }])
    }

    /// The same, as counts of repeats.
    pub fn into_repeats(mut self) -> Self {
        if let [only] = &mut self.0[..] {
            only.role = Role::Repeats;
        }
        self
    }

    pub fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a column is the weights themselves. One that is only part of an expression may be a variable too.
    pub fn is_column(&self, name: &str) -> bool {
        self.0.iter().any(|factor| factor.given.is_column(name))
    }

    pub fn uses(&self, name: &str) -> bool {
        self.0.iter().any(|factor| factor.given.uses(name))
    }

    /// Whether they come from logs or an expression, as a density from a likelihood does.
    pub fn are_computed(&self) -> bool {
        self.0.iter().any(|Factor { given, .. }| given.setting == LOG_WEIGHTS || given.names.len() > 1)
    }

    /// Each row's weight, unless all weigh the same.
    pub fn values(&self, run: &Run) -> Result<Option<Values>> {
        let factors = self.0.iter().filter(|factor| matches!(factor.role, Role::Weights | Role::Repeats));
        let values: Vec<Values> = factors.map(|factor| factor.given.values(run)).collect::<Result<_>>()?;
        Ok(values
            .into_iter()
            .reduce(|a, b| Values::Logs(a.logs().iter().zip(b.logs()).map(|(a, b)| a + b).collect())))
    }

    /// Writes out the draws that whole counts of repeats stand for. Chains that were reweighted have fractions.
    pub fn repeat_rows(&mut self, run: &mut Run) -> Result<()> {
        let Some(factor) = self.0.iter_mut().find(|factor| factor.role == Role::Repeats) else {
            return Ok(());
        };
        let counts = match factor.given.values(run)? {
            values if !values.are_whole() => return Ok(()),
            Values::Plain(counts) | Values::Logs(counts) => counts,
        };
        let values = counts.iter().sum::<f64>() * run.columns.len() as f64;
        if values > MOST_REPEATED_VALUES {
            return Ok(());
        }
        check::memory(values as usize)?;
        let repeated = |row: usize| std::iter::repeat_n(row, counts[row] as usize);
        let chains: Vec<Vec<usize>> = run.chains().map(|chain| chain.flat_map(repeated).collect()).collect();
        run.select(&chains);
        factor.role = Role::Repeated;
        Ok(())
    }

    /// None if there are none.
    pub fn describe(&self) -> Option<String> {
        let texts = self.0.iter().filter_map(|Factor { given, role }| match role {
            Role::Weights | Role::Repeats => Some(given.text.clone()),
            Role::Repeated => Some(format!("{}, as each row's repeats", given.text)),
            Role::Replaced => None,
        });
        texts.reduce(|own, given| format!("{own}, times {given}"))
    }
}
