//! An update as a caller asks for it.

use super::data::Data;
use super::input::Input;
use super::job::{Job, Wants};
use super::model::Model;
use super::values::Values;
use crate::error::Result;
use crate::frame::Frame;
use crate::frame::expression::names_in;
use crate::grammar::lists::list;
use crate::prior::Prior;
use crate::refuse;
use crate::report::About;
use crate::setting::{BY, DATA, EACH_ROW, LABEL, WITHIN};
use crate::source::opened::{Needs, Open, Opened, Source};
use crate::text::excerpt;

/// Posteriors from a prior and data: one for all the rows, one for each group, or one for each row.
///
/// ```
/// # use credint::input::{SUCCESSES, TRIALS};
/// # use credint::{Ask, Exec, Model, Prior, Update};
/// let coin = Update::new(Model::BINOMIAL).with(SUCCESSES, 8).with(TRIALS, 12).prior(Prior::Flat);
/// let report = credint::run(coin, &Ask::default(), &Exec::default())?;
/// assert_eq!(report.rows[0].formula().unwrap().to_string(), "beta(9, 5)");
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug)]
pub struct Update {
    /// The model.
    pub model: Model,
    /// What is given for the model's inputs.
    pub inputs: Vec<(Input, Values)>,
    /// The table that the inputs name columns of. Without one, they are lists of numbers.
    pub data: Option<Box<dyn Frame>>,
    /// The column that tells groups apart, or several with commas between them.
    pub by: Option<String>,
    /// The column or columns that split the run into [parts](crate::Part).
    pub within: Option<String>,
    /// Gives each row a posterior.
    pub each_row: bool,
    /// The column that names each row.
    pub label: Option<String>,
    /// With none it is Jeffreys'. Several split the run into [parts](crate::Part).
    pub prior: Vec<Prior>,
    /// Reports what will be observed next, in a sample of this size.
    pub predict: Option<f64>,
    /// Gives each posterior its Bayes factor against this point null.
    pub bayes_factor: Option<f64>,
}

impl Update {
    /// An update of this model, with no data yet.
    pub fn new(model: Model) -> Self {
        Self {
            model,
            inputs: Vec::new(),
            data: None,
            by: None,
            within: None,
            each_row: false,
            label: None,
            prior: Vec::new(),
            predict: None,
            bayes_factor: None,
        }
    }

    /// Gives an input a column, an expression over columns, or numbers.
    pub fn with(mut self, input: Input, values: impl Into<Values>) -> Self {
        self.inputs.push((input, values.into()));
        self
    }

    /// Reads this table.
    pub fn data(self, table: impl Frame + 'static) -> Self {
        Self { data: Some(Box::new(table)), ..self }
    }

    /// Gives a posterior to each group of rows that share their labels in these columns, and in any given before.
    pub fn by(self, columns: impl Into<String>) -> Self {
        Self { by: appended(self.by, columns.into()), ..self }
    }

    /// Pools and compares only groups that share their labels in these columns, and in any given before.
    pub fn within(self, columns: impl Into<String>) -> Self {
        Self { within: appended(self.within, columns.into()), ..self }
    }

    /// Gives each row a posterior.
    pub fn each_row(self) -> Self {
        Self { each_row: true, ..self }
    }

    /// Adds a prior.
    pub fn prior(mut self, prior: impl Into<Prior>) -> Self {
        self.prior.push(prior.into());
        self
    }

    /// Every name that the request could be asking of its table, by which a reader can choose among sheets.
    pub fn column_hints(&self) -> Vec<String> {
        let inputs = self.inputs.iter().map(|(_, values)| values.to_string());
        let texts: Vec<String> =
            inputs.chain([&self.by, &self.within, &self.label].into_iter().flatten().cloned()).collect();
        let items = texts.iter().flat_map(|text| list(text).into_iter().chain([text.as_str()]));
        let mut names: Vec<String> = items.flat_map(names_in).collect();
        names.sort();
        names.dedup();
        names
    }

    fn check(&self) -> Result<()> {
        let own = self.model.inputs;
        if let Some((foreign, _)) = self.inputs.iter().find(|(input, _)| !own.contains(input)) {
            let own: Vec<String> = own.iter().map(|input| input.setting.to_string()).collect();
            refuse!(Request, "this model takes {}, not {}", own.join(", "), foreign.setting);
        }
        for (setting, columns) in [(BY, &self.by), (WITHIN, &self.within), (LABEL, &self.label)] {
            if columns.is_some() && self.data.is_none() {
                refuse!(Request, "{setting} names a column, so it needs {DATA}");
            }
        }
        if self.by.is_some() && self.each_row {
            refuse!(Request, "give {BY} or {EACH_ROW}, not both");
        }
        Ok(())
    }
}

impl From<Update> for Source {
    fn from(update: Update) -> Self {
        Self::new(update)
    }
}

impl Open for Update {
    fn open(self: Box<Self>, needs: &Needs<'_>) -> Result<Opened> {
        self.check()?;
        let Self {
            model,
            inputs,
            data,
            by,
            within,
            each_row,
            label,
            prior: mut priors,
            predict,
            bayes_factor,
        } = *self;
        // A prior that is given twice would put two copies of each arm in one part.
        let mut seen = std::collections::HashSet::new();
        if let Some(twice) = priors.iter().find(|prior| !seen.insert(prior.to_string())) {
            refuse!(Request, "two priors are both `{}`", excerpt(&twice.to_string()));
        }
        if priors.is_empty() {
            priors.push(Prior::Jeffreys);
        }
        (model.update)(Job {
            data: Data { frame: data, inputs, by, within, each_row, label },
            priors,
            wants: Wants { predict, null: bayes_factor, keep: needs.keep },
            exec: needs.exec,
            about: About::default(),
            warnings: Vec::new(),
        })
    }
}

fn appended(list: Option<String>, more: String) -> Option<String> {
    Some(list.map_or(more.clone(), |list| format!("{list},{more}")))
}
