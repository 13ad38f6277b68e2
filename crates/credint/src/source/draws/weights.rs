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

    pub fn logs(&self) -> Vec<f64> {
        match self {
            Self::Plain(weights) => weights.iter().map(|weight| weight.ln()).collect(),
            Self::Logs(logs) => logs.clone(),
        }
    }
}

/// Both kinds of weights. They multiply.
pub(super) struct Weights {
    own: Option<Given>,
    /// The format's own, if an expression in them has taken their place.
    replaced: Option<Given>,
    /// The format's own say how often a chain stayed at each row.
    counts_repeats: bool,
    given: Option<Given>,
    has_repeated_rows: bool,
}

impl Weights {
    pub fn new(run: &Run, mut given: Option<Given>) -> Self {
        let (mut own, counts_repeats) = match &run.weighting {
            Some(Weighting::Repeats(name)) => (Some(Given::column(name)), true),
            Some(Weighting::Logs(name)) => {
                (Some(Given { setting: LOG_WEIGHTS, ..Given::column(name) }), false)
            }
            None => (None, false),
        };
        // Asking for the format's own weights changes nothing, and an expression in them takes their place.
        given.take_if(|given| {
            own.as_ref()
                .is_some_and(|own| own.setting == given.setting && is_same_name(&own.text, &given.text))
        });
        let replaced = own.take_if(|own| given.as_ref().is_some_and(|given| given.uses(&own.text)));
        Self { own, replaced, counts_repeats, given, has_repeated_rows: false }
    }

    fn each(&self) -> impl Iterator<Item = &Given> {
        self.own.iter().chain(&self.given)
    }

    pub fn is_none(&self) -> bool {
        self.each().next().is_none()
    }

    /// Whether a column is the weights themselves. One that is only part of an expression may be a variable too.
    pub fn are(&self, name: &str) -> bool {
        self.each().any(|weights| is_same_name(weights.text.trim().trim_matches('`'), name))
            || self.replaced.as_ref().is_some_and(|own| own.text == name)
    }

    /// Each row's weight, unless all weigh the same.
    pub fn values(&self, run: &Run) -> Result<Option<Values>> {
        let own = self.own.as_ref().filter(|_| !self.has_repeated_rows);
        let values = |weights: Option<&Given>| weights.map(|weights| weights.values(run)).transpose();
        Ok(match (values(own)?, values(self.given.as_ref())?) {
            (Some(own), Some(given)) => Some(Values::Logs(
                own.logs().iter().zip(given.logs()).map(|(own, given)| own + given).collect(),
            )),
            (own, given) => own.or(given),
        })
    }

    /// Writes out the chain that whole counts of repeats stand for.
    pub fn repeat_rows(&mut self, run: &mut Run) -> Result<()> {
        let Some(own) = self.own.as_ref().filter(|_| self.counts_repeats) else { return Ok(()) };
        let Values::Plain(counts) = own.values(run)? else { return Ok(()) };
        let values = counts.iter().sum::<f64>() * run.columns.len() as f64;
        // Chains that were reweighted have fractions.
        if counts.iter().any(|&count| count < 1.0 || count.fract() != 0.0) || values > MOST_REPEATED_VALUES {
            return Ok(());
        }
        check::memory(values as usize)?;
        let repeated = |chain: std::ops::Range<usize>| {
            chain.flat_map(|row| std::iter::repeat_n(row, counts[row] as usize)).collect()
        };
        let chains: Vec<Vec<usize>> = run.chains().map(repeated).collect();
        run.select(&chains);
        self.has_repeated_rows = true;
        Ok(())
    }

    /// None if there are none.
    pub fn describe(&self) -> Option<String> {
        let own = self.own.iter().map(|own| match self.has_repeated_rows {
            true => format!("{}, as each row's repeats", own.text),
            false => own.text.clone(),
        });
        own.chain(self.given.iter().map(|given| given.text.clone()))
            .reduce(|own, given| format!("{own}, times {given}"))
    }
}
