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
/// Names of columns that tell chains apart. No Stan program can call a variable by the first two.
const CHAINS: [&str; 5] = ["chain__", ".chain", "chain", "replicate_id", "walker"];
const CHAINS_IN_STAN: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Counter,
    Divergence,
    /// The format's own.
    Weights,
    Variable,
}

pub(super) struct Plan {
    first_file: String,
    model: Option<String>,
    /// Those whose labels together tell a file's chains apart.
    pub chains: Vec<String>,
    pub numbers: Vec<(String, Role)>,
    /// The wanted columns that hold text.
    pub texts: Vec<String>,
    /// Whether there are columns that are not among the `numbers`, and could name the rows of a long table.
    pub leaves_columns_out: bool,
}

impl Plan {
    /// `chain` is the column that the user says tells chains apart.
    pub fn new(file: &File, run: &Run, chain: Option<&str>, wanted: Wanted<'_>) -> Result<Self> {
        let mut plan = Self {
            first_file: file.name().into(),
            model: file.stan().and_then(|stan| stan.model.clone()),
            chains: chain_columns(file, chain)?,
            numbers: Vec::new(),
            texts: Vec::new(),
            leaves_columns_out: false,
        };
        // Stan's variables may have any name, and a lone column is always the variable.
        let is_open_to_guesses = file.stan().is_none() && file.names.len() > 1;
        let holds_text = |field| is_open_to_guesses && file.frame.holds_text(field);
        let schema = file.frame.schema();
        // Row numbers and notes are no variables. Other numbers beside the table may be, and can be left out by name.
        let is_hidden = |&field: &usize| schema.is_unnamed(field) || file.frame.holds_text(field);
        let hidden: HashSet<usize> = schema.incidental.iter().copied().filter(is_hidden).collect();
        let weights = run.weighting.as_ref().map(|(Weighting::Repeats(name) | Weighting::Logs(name))| name);
        for (field, name) in file.names.iter().enumerate() {
            let mut read_as = |role| plan.numbers.push((name.clone(), role));
            match name.to_lowercase().as_str() {
                _ if plan.chains.contains(name) || hidden.contains(&field) => {}
                _ if weights == Some(name) => read_as(Role::Weights),
                "divergent__" | "n_divergent__" => read_as(Role::Divergence),
                counter if is_open_to_guesses && COUNTERS.contains(&counter) && !holds_text(field) => {
                    read_as(Role::Counter)
                }
                _ if !wanted(name) => plan.leaves_columns_out = true,
                _ if holds_text(field) => {
                    plan.texts.push(name.clone());
                    plan.leaves_columns_out = true;
                }
                _ => read_as(Role::Variable),
            }
        }
        Ok(plan)
    }

    /// Where the planned columns are in this file. The labels are the chains, and then the texts if it `reads_texts`.
    ///
    /// Fails if the file is from another model.
    pub fn wanted_in(&self, file: &File, all_names: &[String], reads_texts: bool) -> Result<frame::Wanted> {
        let positions = file.positions()?;
        check_same_model(&file.names, file.name(), all_names, &self.first_file)?;
        let model = file.stan().and_then(|stan| stan.model.as_deref());
        if let Some((model, first)) = model.zip(self.model.as_deref()).filter(|(a, b)| a != b) {
            let [model, first] = [model, first].map(excerpt);
            refuse!(
                Data,
                "{} is from a different model than {}: {model}, not {first}",
                file.name(),
                self.first_file
            );
        }
        let labels = self.chains.iter().chain(self.texts.iter().filter(|_| reads_texts));
        Ok(frame::Wanted {
            numbers: self
                .numbers
                .iter()
                .map(|(name, _)| (positions[name.as_str()], Quantity::Real))
                .collect(),
            labels: labels.map(|name| (positions[name.as_str()], LabelUse::Name)).collect(),
            most_rows: None,
        })
    }
}

fn chain_columns(file: &File, given: Option<&str>) -> Result<Vec<String>> {
    let names = || file.names.iter().map(String::as_str);
    let Some(given) = given else {
        let usual = if file.stan().is_some() { &CHAINS[..CHAINS_IN_STAN] } else { &CHAINS };
        return Ok(names()
            .filter(|name| usual.iter().any(|usual| usual.eq_ignore_ascii_case(name)))
            .map(String::from)
            .collect());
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
