//! From a run whose rows are draws to its posteriors.

use std::sync::Arc;

use credint_core::draws::{Chains, HpdRule};
use credint_core::plumbing::Brief;

use super::burnin::Burnin;
use super::layout::Layout;
use super::patterns::{Patterns, is_internal};
use super::radians::check_radians;
use super::recognise::telling_values;
use super::run::Run;
use super::weights::{Given, Weights};
use crate::error::Result;
use crate::message::Message;
use crate::method::Method;
use crate::names::is_same_name;
use crate::posterior::{Body, Posterior, Role, Stream};
use crate::refuse;
use crate::report::About;
use crate::sampled::{Sampled, Stored};
use crate::setting::{BURNIN, ROWS, SIMULATE, WALKERS};
use crate::source::opened::{Needs, Opened};
use crate::text::counted;
use crate::warning::Warning;

/// What a request says of the variables.
pub(super) struct Choice<'a> {
    pub vars: Patterns<'a>,
    pub angles: Patterns<'a>,
    pub needs: &'a Needs<'a>,
    pub hpd: HpdRule,
}

impl Choice<'_> {
    pub fn shows(&self, name: &str) -> bool {
        if self.vars.is_empty() { !is_internal(name) } else { self.vars.include(name) }
    }

    /// A column that is the weights gets a row only if it is named.
    pub fn gives_a_row(&self, name: &str, weights: &Weights) -> bool {
        self.shows(name) && !(self.vars.is_empty() && weights.is_column(name))
    }

    /// Whether a question names it.
    pub fn uses(&self, name: &str) -> bool {
        self.needs.names.iter().any(|used| is_same_name(used, name))
    }
}

pub(super) struct Sample<'a> {
    pub run: Run,
    pub weights: Weights,
    pub layout: Layout,
    pub choice: Choice<'a>,
}

impl Sample<'_> {
    /// A layout that `is_recognised`, and was not given, is stated.
    pub fn open(mut self, burnin: Option<Burnin>, is_recognised: bool) -> Result<Opened> {
        let layout = self.layout;
        let chains = self.arrange(burnin)?;
        let mut about = About::default();
        about.state("Draws", describe(&self.run, layout, burnin));
        if let Some(rows) = layout.describe().filter(|_| is_recognised) {
            about.state("Rows", rows);
            about
                .remarks
                .push(Message::new(format!("If the rows are something else, give {ROWS} or {WALKERS}.")));
        }
        self.describe_weights(&chains, &mut about);
        if self.choice.needs.is_simulated {
            about
                .remarks
                .push(Message::new(format!("These are draws already, so {SIMULATE} changes nothing.")));
        }
        note_divergences(&mut self.run, &mut about);
        self.run.warnings.extend(self.lack_of_weights(&chains));
        let posteriors = self.take_posteriors(&Arc::new(chains))?;
        Ok(Opened::of(about, posteriors, self.run.warnings))
    }

    /// Puts the run's rows in their chains, without the burn-in and with their repeats.
    fn arrange(&mut self, burnin: Option<Burnin>) -> Result<Chains> {
        let Self { run, weights, layout, .. } = self;
        layout.arrange(run)?;
        if let Some(burnin) = burnin.or(run.usual_burnin.map(Burnin::Share)) {
            let rows = run.total();
            burnin.apply(run)?;
            if run.total() < rows && matches!(layout, Layout::Nested | Layout::Sorted | Layout::Tallied) {
                refuse!(
                    Request,
                    "the rows are in order and no chain, so {BURNIN} would cut off a part of the posterior"
                );
            }
        }
        if layout.is_markov() || *layout == Layout::Tallied {
            weights.repeat_rows(run)?;
        }
        let variables = telling_values(run, weights);
        layout.chains(run, &variables, weights.values(run)?)
    }

    /// A sign that draws which have no weights should have some.
    fn lack_of_weights(&self, chains: &Chains) -> Option<Warning> {
        if !self.weights.is_none() || self.run.has_only_variables {
            return None;
        }
        let named = self.run.all_names.iter().find_map(|name| Given::by_its_name(name));
        named
            .map(Given::into_unused)
            .or((self.layout == Layout::Nested && !has_copies(chains)).then_some(Warning::Unweighted))
    }

    fn describe_weights(&self, chains: &Chains, about: &mut About) {
        let worth = format!("an effective sample size of {:.4}", Brief(chains.effective_count()));
        match (self.weights.describe(), chains.weights_ess()) {
            (Some(weights), Some(ess)) => {
                about.state("Weights", format!("{weights}, with {worth}"));
                about.figures.push(("weights_ess", ess));
            }
            (Some(repeats), None) => about.state("Weights", repeats),
            (None, _) if has_copies(chains) => {
                about.state("Repeats", format!("leave {worth}"));
            }
            (None, _) => {}
        }
    }

    fn take_posteriors(&mut self, chains: &Arc<Chains>) -> Result<Vec<Posterior>> {
        let mut posteriors = Vec::new();
        for (name, values) in std::mem::take(&mut self.run.columns) {
            let role = match self.choice.gives_a_row(&name, &self.weights) {
                true => Role::Main,
                false if self.choice.uses(&name) => Role::Hidden,
                false => continue,
            };
            let is_angle = self.choice.angles.include(&name);
            if is_angle {
                self.run.warnings.extend(check_radians(&name, &values)?);
            }
            let sampled = Sampled::new(
                Stored { values, is_angle, ..Stored::default() },
                chains.clone(),
                self.choice.hpd,
            );
            let posterior = Posterior::new(name, Body::Draws(sampled.into()), Method::Draws, Stream(0));
            posteriors.push(Posterior { role, ..posterior });
        }
        Ok(posteriors)
    }
}

/// Whether draws that have no weights are worth fewer than their number.
fn has_copies(chains: &Chains) -> bool {
    chains.effective_count() < chains.total() as f64
}

/// `burnin` is the one that was asked for.
fn describe(run: &Run, layout: Layout, burnin: Option<Burnin>) -> String {
    let mut text = counted(run.total() as f64, "draw", "draws");
    if layout.is_markov() {
        text += &format!(" in {}", counted(run.lengths.len() as f64, "chain", "chains"));
    }
    text += &format!(", from {}", run.format);
    match (burnin, run.usual_burnin.map(Burnin::Share)) {
        (Some(burnin), _) => text + &format!(", after a burn-in of {burnin}"),
        (None, Some(usual)) => text + &format!(", after a burn-in of {usual}, as its own tools drop"),
        (None, None) => text,
    }
}

fn note_divergences(run: &mut Run, about: &mut About) {
    let Some(flags) = &run.divergent else { return };
    let count = flags.iter().filter(|&&flag| flag > 0.0).count();
    about.figures.push(("divergences", count as f64));
    if count > 0 {
        run.warnings.push(Warning::Divergences { count, total: flags.len() });
    }
}
