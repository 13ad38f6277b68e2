//! Which of a table's columns are read, and as what. The first file settles that for all.

use std::collections::HashSet;

use credint::frame::{self, LabelUse, Quantity};
use credint::names::{self, suggestion};
use credint::text::excerpt;
use credint::{Result, Run, Weighting, refuse};

use super::file::File;
use super::variables::{Wanted, check_same_model};
use crate::read::setting::CHAIN;

/// Names of columns that may count the iterations. One is hidden only if it really does.
const COUNTERS: [&str; 10] =
    ["draw", ".draw", "iteration", ".iteration", "iter", "sample", "state", "gen", "generation", "step"];
/// Names of columns that tell chains apart, by their letters.
const CHAINS: [&str; 10] = [
    "chain",
    "chains",
    "chainid",
    "chainidx",
    "chainindex",
    "chainno",
    "chainnumber",
    "walker",
    "walkerid",
    "replicateid",
];
/// No Stan program can call a variable so.
const CHAINS_IN_STAN: [&str; 2] = ["chain__", ".chain"];
/// Names of the column in which `melt` and its like put the variables' names.
pub(super) const NAMES_OF_VARIABLES: [&str; 3] = ["variable", ".variable", "parameter"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Counter,
    Divergence,
    /// The format's own.
    Weights,
    Variable,
    /// A variable that is not wanted, but helps to show what the rows are.
    Telling,
}

pub(super) struct Plan {
    first_file: String,
    model: Option<String>,
    /// Those whose labels together tell a file's chains apart.
    pub chains: Vec<String>,
    pub numbers: Vec<(String, Role)>,
    /// The columns of text that could name the rows of a long table.
    pub keys: Vec<String>,
    /// The wanted columns that hold text.
    pub texts: Vec<String>,
}

impl Plan {
    /// `chain` is the column that the user says tells chains apart.
    pub fn new(file: &File, run: &Run, chain: Option<&str>, wanted: Wanted<'_>) -> Result<Self> {
        let mut plan = Self {
            first_file: file.name().into(),
            model: file.format.stan().and_then(|stan| stan.model.clone()),
            chains: chain_columns(file, chain)?,
            numbers: Vec::new(),
            texts: Vec::new(),
            keys: Vec::new(),
        };
        // Stan's variables may have any name, and a lone column is always the variable.
        let is_open_to_guesses = file.format.stan().is_none() && file.names.len() > 1;
        let holds_text = |field| is_open_to_guesses && file.frame.holds_text(field);
        let schema = file.frame.schema();
        // Row numbers and notes are no variables. Other numbers beside the table may be, and can be left out by name.
        let is_hidden = |&field: &usize| schema.is_unnamed(field) || file.frame.holds_text(field);
        let hidden: HashSet<usize> = schema.incidental.iter().copied().filter(is_hidden).collect();
        let weights = run.weighting.as_ref().map(|(Weighting::Repeats(name) | Weighting::Logs(name))| name);
        let mut telling = if file.format.stan().is_none() { Run::TELLING_COLUMNS } else { 0 };
        for (field, name) in file.names.iter().enumerate() {
            let role = match name.to_lowercase().as_str() {
                _ if plan.chains.contains(name) || hidden.contains(&field) => continue,
                _ if weights == Some(name) => Role::Weights,
                "divergent__" | "n_divergent__" => Role::Divergence,
                _ if !wanted(name) && telling == 0 && !COUNTERS.contains(&name.to_lowercase().as_str()) => {
                    continue;
                }
                _ if holds_text(field) => {
                    plan.keys.push(name.clone());
                    plan.texts.extend(wanted(name).then(|| name.clone()));
                    continue;
                }
                counter if is_open_to_guesses && COUNTERS.contains(&counter) => Role::Counter,
                _ => {
                    telling = telling.saturating_sub(1);
                    if wanted(name) { Role::Variable } else { Role::Telling }
                }
            };
            plan.numbers.push((name.clone(), role));
        }
        if !plan.numbers.iter().any(|(_, role)| *role == Role::Counter) {
            plan.keys.retain(|name| NAMES_OF_VARIABLES.contains(&name.to_lowercase().as_str()));
        }
        Ok(plan)
    }

    /// Where the planned columns are in this file. The labels are the chains, and then the keys.
    ///
    /// Fails if the file is from another model.
    pub fn wanted_in(&self, file: &File, all_names: &[String]) -> Result<frame::Wanted> {
        let positions = file.positions()?;
        check_same_model(&file.names, file.name(), all_names, &self.first_file)?;
        let model = file.format.stan().and_then(|stan| stan.model.as_deref());
        if let Some((model, first)) = model.zip(self.model.as_deref()).filter(|(a, b)| a != b) {
            let [model, first] = [model, first].map(excerpt);
            refuse!(
                Data,
                "{} is from a different model than {}: {model}, not {first}",
                file.name(),
                self.first_file
            );
        }
        let labels = self.chains.iter().chain(&self.keys);
        let telling = self.numbers.iter().filter(|(_, role)| *role == Role::Telling).map(|(name, _)| name);
        Ok(frame::Wanted {
            numbers: self
                .numbers
                .iter()
                .map(|(name, _)| (positions[name.as_str()], Quantity::Real))
                .collect(),
            labels: labels.map(|name| (positions[name.as_str()], LabelUse::Name)).collect(),
            tolerated: telling.chain(&self.keys).map(|name| positions[name.as_str()]).collect(),
            most_rows: None,
        })
    }
}

fn chain_columns(file: &File, given: Option<&str>) -> Result<Vec<String>> {
    let names = || file.names.iter().map(String::as_str);
    let Some(given) = given else {
        let is_usual = |name: &&str| match file.format.stan() {
            Some(_) => CHAINS_IN_STAN.contains(name),
            None => CHAINS.contains(&name.to_lowercase().replace(['.', '_', ' '], "").as_str()),
        };
        return Ok(names().filter(is_usual).map(String::from).collect());
    };
    match names::find(given, names()) {
        Ok(field) => Ok(vec![file.names[field].clone()]),
        Err(_) => refuse!(
            UnknownName,
            "{CHAIN}: {} has no column `{}`; {}",
            file.name(),
            excerpt(given),
            suggestion(given, names())
        ),
    }
}
