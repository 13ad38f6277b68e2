//! The questions, which are written once and work on every source's posteriors.

mod arms;
mod event;
mod exact;
mod relate;
mod row;
mod settings;
mod simulation;

use std::sync::Arc;

use credint_core::Interval;
use credint_decide::Goal;
pub use event::Event;
pub use exact::apply;
pub use relate::{is_same_name, relate};
pub use settings::Settings;
pub use simulation::Simulation;

use crate::args::Ask;
use crate::error::{Error, Result, excerpt, refuse};
use crate::syntax::{self, SharedLoss, Syntax, Term};

pub struct Questions {
    pub settings: Settings,
    /// Its text, and the function of x.
    pub transform: Option<(String, Arc<Term>)>,
    /// Asked of each posterior.
    pub events: Vec<Event>,
    pub losses: Vec<(String, SharedLoss)>,
    pub rope: Option<Interval>,
    /// Asked once, of the posteriors that they name.
    named_events: Vec<Syntax>,
    derived: Vec<(String, Syntax)>,
    compare: Option<Goal>,
    baseline: Option<String>,
}

impl Questions {
    pub fn parse(ask: &Ask) -> Result<Self> {
        let (mut events, mut named_events) = (Vec::new(), Vec::new());
        for text in &ask.prob {
            match Event::without_names(text).map_err(|error| error.within("--prob"))? {
                Some(event) => events.push(event),
                None => {
                    named_events.push(Syntax::parse(text.trim()).map_err(|error| error.within("--prob"))?)
                }
            }
        }
        let transform = |text: &String| {
            let syntax = Syntax::parse(text)?;
            Ok((text.trim().into(), Arc::new(syntax.function_of(&syntax.root, &["x"])?)))
        };
        let loss = |text: &String| {
            Ok((text.trim().into(), syntax::loss(text).map_err(|error| error.within("--loss"))?))
        };
        Ok(Self {
            settings: Settings::parse(&ask.output)?,
            transform: ask
                .transform
                .as_ref()
                .map(transform)
                .transpose()
                .map_err(|error: Error| error.within("--transform"))?,
            events,
            losses: ask.loss.iter().map(loss).collect::<Result<_>>()?,
            rope: ask.rope.as_deref().map(rope).transpose()?,
            named_events,
            derived: ask.derive.iter().map(|text| derived(text)).collect::<Result<_>>()?,
            compare: ask.compare.then_some(if ask.lower_is_better { Goal::Lowest } else { Goal::Highest }),
            baseline: ask.baseline.clone(),
        })
    }

    /// Whether some question needs every posterior at once.
    pub fn relate_rows(&self) -> bool {
        self.compare.is_some() || !self.derived.is_empty() || !self.named_events.is_empty()
    }

    /// The names in the questions' expressions.
    pub fn names(&self) -> Vec<&str> {
        let expressions = self.named_events.iter().chain(self.derived.iter().map(|(_, syntax)| syntax));
        expressions.flat_map(|syntax| syntax.root.names()).collect()
    }
}

fn derived(text: &str) -> Result<(String, Syntax)> {
    match syntax::named(text) {
        Some((name, expression)) if !name.is_empty() => {
            Ok((name.into(), Syntax::parse(expression.trim()).map_err(|error| error.within("--derive"))?))
        }
        _ => {
            refuse!("--derive needs a name and an expression, such as 'gap = B - A', not `{}`", excerpt(text))
        }
    }
}

fn rope(text: &str) -> Result<Interval> {
    let parts = text
        .split_once("..")
        .map_or_else(|| syntax::split_list(text, ','), |(lower, upper)| vec![lower, upper]);
    let [lower, upper] = parts[..] else {
        refuse!("--rope needs two numbers, such as -0.1,0.1, not `{}`", excerpt(text));
    };
    let (lower, upper) = (syntax::option_number("--rope", lower)?, syntax::option_number("--rope", upper)?);
    Interval::new(lower, upper).map_err(|error| Error::from(error).within("--rope"))
}
