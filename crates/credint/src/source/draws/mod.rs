//! A sampler's draws as posteriors.

mod burnin;
mod patterns;
mod run;

use std::f64::consts::TAU;
use std::sync::Arc;

pub use burnin::Burnin;
use credint_core::draws::{Chains, HpdRule};
use credint_core::plumbing::Brief;
use patterns::{Patterns, is_internal};
pub use run::{Output, Run};

use super::opened::{Needs, Open, Opened, Source};
use crate::error::{Error, ErrorKind, Result, Within};
use crate::message::{Message, Setting};
use crate::method::Method;
use crate::names::{self, is_same_name, suggestion};
use crate::posterior::{Body, Posterior, Role, Stream};
use crate::refuse;
use crate::report::About;
use crate::sampled::{Sampled, Stored};
use crate::setting::{CIRCULAR, LOG_WEIGHTS, SIMULATE, VARS, WEIGHTS};
use crate::text::{counted, excerpt};
use crate::warning::Warning;

/// An angle that a sampler leaves free may stray over the end of one turn, but seldom this far.
const FARTHEST_ANGLE: f64 = 1.5 * TAU;
/// The length of such angles' mean direction is above this. Degrees that are read as radians point every way.
const LEAST_AGREEMENT: f64 = 0.5;

/// A posterior for each variable of a sampler's output.
///
/// ```
/// # use credint::{Ask, Draws, Exec, Run};
/// let theta: Vec<f64> = (0..1001).map(|i| f64::from(i * 389 % 1001)).collect();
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
    /// What to drop from the start of each chain.
    pub burnin: Option<Burnin>,
    /// The variable that holds the draws' weights.
    pub weights: Option<String>,
    /// The variable that holds the logs of their weights.
    pub log_weights: Option<String>,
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

/// The variable that weights the draws, and the setting that named it.
struct Weights {
    setting: Setting,
    name: String,
}

impl Weights {
    fn new(weights: Option<String>, log_weights: Option<String>) -> Result<Option<Self>> {
        match (weights, log_weights) {
            (Some(_), Some(_)) => refuse!(Request, "give {WEIGHTS} or {LOG_WEIGHTS}, not both"),
            (Some(name), None) => Ok(Some(Self { setting: WEIGHTS, name })),
            (None, name) => Ok(name.map(|name| Self { setting: LOG_WEIGHTS, name })),
        }
    }

    fn applied_to(&self, chains: Chains, run: &Run) -> Result<Chains> {
        let Self { setting, name } = self;
        let Ok(position) = names::find(name, run.columns.iter().map(|(name, _)| name.as_str())) else {
            let hint = suggestion(name, run.all_names.iter().map(String::as_str));
            refuse!(UnknownName, "{setting}: there is no column `{}`; {hint}", excerpt(name));
        };
        let (_, values) = &run.columns[position];
        let weighted = if *setting == WEIGHTS {
            chains.with_weights(values.clone())
        } else {
            chains.with_ln_weights(values)
        };
        weighted.within(format_args!("{setting} {}", excerpt(name)))
    }
}

impl Open for Draws {
    fn open(self: Box<Self>, needs: &Needs<'_>) -> Result<Opened> {
        let Self { output, vars, burnin, weights, log_weights, circular, hpd } = *self;
        let (shown, angles) = (Patterns::new(&vars), Patterns::new(&circular));
        let weights = Weights::new(weights, log_weights)?;
        let is_weight =
            |name: &str| weights.as_ref().is_some_and(|weights| is_same_name(&weights.name, name));
        let is_used = |name: &str| needs.names.iter().any(|used| is_same_name(used, name));
        let is_shown = |name: &str| {
            if shown.is_empty() { !is_internal(name) && !is_weight(name) } else { shown.include(name) }
        };

        let mut run = output.read(&|name| is_shown(name) || is_used(name) || is_weight(name), needs.exec)?;
        run.check_lengths()?;
        shown.check(VARS, &run.all_names)?;
        angles.check(CIRCULAR, &run.all_names)?;
        if !run.columns.iter().any(|(name, _)| is_shown(name)) {
            refuse!(
                Data,
                "there is no variable to show: the columns hold text, count the iterations or end in __"
            );
        }
        if let Some(burnin) = burnin {
            burnin.apply(&mut run)?;
        }
        let chains = Arc::new(chains(&run, weights.as_ref())?);

        let mut about = About::default();
        about.state("Draws", describe(&run, burnin));
        if let Some((weights, ess)) = weights.as_ref().zip(chains.weights_ess()) {
            about.state(
                "Weights",
                format!("{}, with an effective sample size of {:.4}", weights.name, Brief(ess)),
            );
            about.figures.push(("weights_ess", ess));
        }
        if needs.is_simulated {
            about
                .remarks
                .push(Message::new(format!("These are draws already, so {SIMULATE} changes nothing.")));
        }
        note_divergences(&mut run, &mut about);

        let mut posteriors = Vec::new();
        for (name, values) in run.columns.into_iter().filter(|(name, _)| is_shown(name) || is_used(name)) {
            let is_angle = angles.include(&name);
            if is_angle {
                run.warnings.extend(check_radians(&name, &values)?);
            }
            let role = if is_shown(&name) { Role::Main } else { Role::Hidden };
            let sampled = Sampled::new(Stored { values, is_angle, ..Stored::default() }, chains.clone(), hpd);
            let posterior = Posterior::new(name, Body::Draws(sampled.into()), Method::Draws, Stream(0));
            posteriors.push(Posterior { role, ..posterior });
        }
        Ok(Opened::of(about, posteriors, run.warnings))
    }
}

fn chains(run: &Run, weights: Option<&Weights>) -> Result<Chains> {
    let chains =
        if run.is_independent { Chains::independent(run.total()) } else { Chains::new(run.lengths.clone()) }?;
    match weights {
        Some(weights) => weights.applied_to(chains, run),
        None => Ok(chains),
    }
}

fn describe(run: &Run, burnin: Option<Burnin>) -> String {
    let mut text = counted(run.total() as f64, "draw", "draws");
    if !run.is_independent {
        text += &format!(" in {}", counted(run.lengths.len() as f64, "chain", "chains"));
    }
    text += &format!(", from {}", run.format);
    text.extend(burnin.map(|burnin| format!(", after a burn-in of {burnin}")));
    text
}

fn note_divergences(run: &mut Run, about: &mut About) {
    let Some(flags) = &run.divergent else { return };
    let count = flags.iter().filter(|&&flag| flag > 0.0).count();
    about.figures.push(("divergences", count as f64));
    if count > 0 {
        run.warnings.push(Warning::Divergences { count, total: flags.len() });
    }
}

/// Refuses angles that look like degrees, and warns of those that might be.
fn check_radians(name: &str, angles: &[f64]) -> Result<Option<Warning>> {
    let finite = || angles.iter().copied().filter(|angle| angle.is_finite());
    let largest = finite().map(f64::abs).fold(0.0, f64::max);
    if largest <= FARTHEST_ANGLE {
        return Ok(None);
    }
    let warning = Warning::MaybeDegrees(name.into(), largest);
    let resultant = finite().map(f64::sin).sum::<f64>().hypot(finite().map(f64::cos).sum());
    if resultant / (finite().count() as f64) < LEAST_AGREEMENT {
        return Err(Error::new(ErrorKind::Data, warning.message().unspelled()));
    }
    Ok(Some(warning))
}
