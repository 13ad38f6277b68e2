//! A sampler's draws as posteriors.

mod burnin;
mod grid;
mod layout;
mod patterns;
mod radians;
mod run;
mod weights;

use std::sync::Arc;

use credint_core::draws::{Chains, HpdRule};
use credint_core::plumbing::Brief;

pub use self::burnin::Burnin;
use self::grid::Column;
use self::layout::{Layout, is_likelihood};
use self::patterns::{Patterns, is_internal};
use self::radians::check_radians;
pub use self::run::{Output, Rows, Run, Weighting};
use self::weights::{Given, Weights};
use super::opened::{Needs, Open, Opened, Source};
use crate::error::Result;
use crate::message::Message;
use crate::method::Method;
use crate::names::is_same_name;
use crate::posterior::{Body, Posterior, Role, Stream};
use crate::refuse;
use crate::report::About;
use crate::sampled::{Sampled, Stored};
use crate::setting::{BURNIN, CIRCULAR, LOG_WEIGHTS, ROWS, SIMULATE, VARS, WALKERS, WEIGHTS};
use crate::text::counted;
use crate::warning::Warning;

/// A posterior for each variable of a sampler's output.
///
/// ```
/// # use credint::{Ask, Draws, Exec, Run};
/// let theta: Vec<f64> = (0..1001).map(f64::from).collect();
/// let draws = Draws::new(Run::of_chains([500, 501]).with("theta", theta));
/// let report = credint::run(draws, &Ask::default(), &Exec::default())?;
/// assert_eq!(report.row("theta")?.summary().unwrap().median, 500.0);
/// # Ok::<(), credint::Error>(())
/// ```
#[derive(Debug)]
pub struct Draws {
    /// Where the draws are.
    pub output: Box<dyn Output>,
    /// The variables to show, with `*` as the only wildcard. With none, it is all but the sampler's own.
    pub vars: Vec<String>,
    /// What to drop from the start of each chain or walker. With none, it is what the format's own tools drop.
    pub burnin: Option<Burnin>,
    /// The draws' weights: a variable, or an expression.
    pub weights: Option<String>,
    /// The logs of their weights, likewise.
    pub log_weights: Option<String>,
    /// What the rows are. With none, their format or their order shows it.
    pub rows: Option<Rows>,
    /// The rows of each chain take turns among this many walkers.
    pub walkers: Option<usize>,
    /// The variables that are angles in radians.
    pub circular: Vec<String>,
    /// How the HPD is found.
    pub hpd: HpdRule,
}

impl Draws {
    /// Every variable of `output`, as it is.
    pub fn new(output: impl Output + 'static) -> Self {
        Self {
            output: Box::new(output),
            vars: Vec::new(),
            burnin: None,
            weights: None,
            log_weights: None,
            rows: None,
            walkers: None,
            circular: Vec::new(),
            hpd: HpdRule::Auto,
        }
    }
}

impl From<Draws> for Source {
    fn from(draws: Draws) -> Self {
        Self::new(draws)
    }
}

impl Open for Draws {
    fn open(self: Box<Self>, needs: &Needs<'_>) -> Result<Opened> {
        let Self { output, vars, burnin, weights, log_weights, rows, walkers, circular, hpd } = *self;
        if walkers.is_some() && rows.is_some_and(|rows| rows != Rows::Chain) {
            refuse!(Request, "{WALKERS} makes chains of the rows, so {ROWS} cannot say that they are none");
        }
        let choice = Choice { vars: Patterns::new(&vars), angles: Patterns::new(&circular), needs, hpd };
        let given = Given::new(weights, log_weights)?;
        let is_weight = |name: &str| given.as_ref().is_some_and(|given| given.uses(name));
        let is_wanted = |name: &str| {
            choice.shows(name)
                || choice.uses(name)
                || is_weight(name)
                || is_likelihood(name)
                || Given::by_its_name(name).is_some()
        };
        let run = output.read(&is_wanted, needs.exec)?;
        run.check_lengths()?;
        choice.vars.check(VARS, &run.all_names)?;
        choice.angles.check(CIRCULAR, &run.all_names)?;

        let mut reading = Reading { weights: Weights::new(&run, given), run, choice };
        if reading.shown().is_empty() {
            refuse!(
                Data,
                "there is no variable to show: the columns hold text or weights, count the iterations or end in __"
            );
        }
        let stated = rows.or(walkers.map(|_| Rows::Chain)).or(reading.run.rows);
        if let Some(grid) = reading.as_grid(stated)? {
            if burnin.is_some() || !circular.is_empty() {
                refuse!(Request, "the rows are a grid, and {BURNIN} and {CIRCULAR} are for draws");
            }
            return Ok(grid);
        }
        let (layout, is_recognised) = match walkers.map(Layout::Walkers).or(stated.map(Layout::of)) {
            Some(layout) => (layout, false),
            None => (reading.recognise()?, true),
        };
        reading.into_draws(layout, is_recognised, burnin)
    }
}

/// What a request says of the variables.
struct Choice<'a> {
    vars: Patterns<'a>,
    angles: Patterns<'a>,
    needs: &'a Needs<'a>,
    hpd: HpdRule,
}

impl Choice<'_> {
    fn shows(&self, name: &str) -> bool {
        if self.vars.is_empty() { !is_internal(name) } else { self.vars.include(name) }
    }

    /// Whether a question names it.
    fn uses(&self, name: &str) -> bool {
        self.needs.names.iter().any(|used| is_same_name(used, name))
    }
}

/// A run that has been read.
struct Reading<'a> {
    run: Run,
    weights: Weights,
    choice: Choice<'a>,
}

impl Reading<'_> {
    /// A column that is the weights is shown only if it is named.
    fn is_shown(&self, name: &str) -> bool {
        self.choice.shows(name) && !(self.choice.vars.is_empty() && self.weights.are(name))
    }

    fn shown(&self) -> Vec<Column<'_>> {
        self.run.columns.iter().filter(|(name, _)| self.is_shown(name)).collect()
    }

    /// The columns that are no weights.
    fn variables(&self) -> Vec<&[f64]> {
        self.run
            .columns
            .iter()
            .filter(|(name, _)| !self.weights.are(name))
            .map(|(_, values)| &values[..])
            .collect()
    }

    fn ln_weights(&self) -> Result<Option<Vec<f64>>> {
        Ok(self.weights.values(&self.run)?.map(|weights| weights.logs()))
    }

    /// The density, if the rows are `stated` or seen to be a grid.
    fn as_grid(&mut self, stated: Option<Rows>) -> Result<Option<Opened>> {
        if stated.is_some_and(|rows| rows != Rows::Grid) {
            return Ok(None);
        } else if self.weights.is_none() {
            self.weights = Weights::new(&self.run, grid::heights_among(&self.shown())?);
        }
        let ln_heights = match self.ln_weights()? {
            Some(ln_heights) => ln_heights,
            None if stated.is_none() => return Ok(None),
            None => refuse!(Request, "a grid needs its density: give {WEIGHTS} or {LOG_WEIGHTS}"),
        };
        let axis = match stated {
            Some(_) => Some(grid::said_axis(&self.shown())?),
            None => grid::recognise(&self.shown(), &ln_heights),
        };
        let weights = self.weights.describe().unwrap_or_default();
        axis.map(|axis| grid::open(&self.run, axis, &ln_heights, &weights)).transpose()
    }

    /// A column that is named like weights, in a table where it may as well be a variable.
    fn unused_weights(&self) -> Option<Given> {
        let is_open = self.weights.is_none() && self.run.rows.is_none();
        self.run.columns.iter().filter(|_| is_open).find_map(|(name, _)| Given::by_its_name(name))
    }

    fn recognise(&mut self) -> Result<Layout> {
        // Nested samples are no posterior without their weights, so their order proves what that column is.
        if let Some(named) = self.unused_weights() {
            let unweighted = std::mem::replace(&mut self.weights, Weights::new(&self.run, Some(named)));
            if self
                .ln_weights()
                .is_ok_and(|logs| layout::is_nested(&self.run, &self.variables(), logs.as_deref()))
            {
                return Ok(Layout::Nested);
            }
            self.weights = unweighted;
        }
        Ok(Layout::recognise(&self.run, &self.variables(), self.ln_weights()?.as_deref()))
    }

    fn into_draws(mut self, layout: Layout, is_recognised: bool, burnin: Option<Burnin>) -> Result<Opened> {
        layout.arrange(&mut self.run)?;
        if let Some(burnin) = burnin.or(self.run.usual_burnin.map(Burnin::Share)) {
            burnin.apply(&mut self.run)?;
        }
        if layout.is_markov() {
            self.weights.repeat_rows(&mut self.run)?;
        }
        let chains = layout.chains(&self.run, &self.variables(), self.weights.values(&self.run)?)?;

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
        self.run.warnings.extend(self.unused_weights().map(Given::into_unused));
        let posteriors = self.take_posteriors(&Arc::new(chains))?;
        Ok(Opened::of(about, posteriors, self.run.warnings))
    }

    fn describe_weights(&self, chains: &Chains, about: &mut About) {
        let worth = format!("an effective sample size of {:.4}", Brief(chains.effective_count()));
        match (self.weights.describe(), chains.weights_ess()) {
            (Some(weights), Some(ess)) => {
                about.state("Weights", format!("{weights}, with {worth}"));
                about.figures.push(("weights_ess", ess));
            }
            (Some(repeats), None) => about.state("Weights", repeats),
            (None, _) if chains.effective_count() < chains.total() as f64 => {
                about.state("Repeats", format!("leave {worth}"));
            }
            (None, _) => {}
        }
    }

    fn take_posteriors(&mut self, chains: &Arc<Chains>) -> Result<Vec<Posterior>> {
        let mut posteriors = Vec::new();
        for (name, values) in std::mem::take(&mut self.run.columns) {
            let role = match self.is_shown(&name) {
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
