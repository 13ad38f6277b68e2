//! A sampler's draws as posteriors.

mod burnin;
mod grid;
mod layout;
mod patterns;
mod radians;
mod recognise;
mod run;
mod sample;
mod weights;

use credint_core::draws::HpdRule;

pub use self::burnin::Burnin;
use self::layout::Layout;
use self::patterns::Patterns;
use self::recognise::{Reading, is_likelihood};
pub use self::run::{Output, Rows, Run, Weighting};
use self::sample::{Choice, Sample};
use self::weights::{Given, Weights};
use super::opened::{Needs, Open, Opened, Source};
use crate::error::Result;
use crate::refuse;
use crate::setting::{BURNIN, CIRCULAR, ROWS, VARS, WALKERS};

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

        let weights = Weights::new(&run, given);
        if !run.columns.iter().any(|(name, _)| choice.gives_a_row(name, &weights)) {
            refuse!(
                Data,
                "there is no variable to show: the columns hold text or weights, count the iterations or end in __"
            );
        }
        let (reading, weights) = match walkers {
            Some(walkers) => (Reading::Draws(Layout::Walkers(walkers)), weights),
            None => recognise::read(&run, weights, rows.or(run.rows), &|name| choice.shows(name))?,
        };
        match reading {
            Reading::Tabulated(_) if burnin.is_some() || !circular.is_empty() => {
                refuse!(Request, "the rows are a grid, and {BURNIN} and {CIRCULAR} are for draws")
            }
            Reading::Tabulated(table) => table.open(&weights.describe().unwrap_or_default(), run.warnings),
            Reading::Draws(layout) => {
                let is_recognised = rows.is_none() && walkers.is_none();
                Sample { run, weights, layout, choice }.open(burnin, is_recognised)
            }
        }
    }
}
