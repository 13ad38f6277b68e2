//! Rows that are computed from named ones.

use super::kinds::{Across, Context, Shown};
use super::world::{World, in_each};
use crate::ask::Ask;
use crate::error::{Result, Within};
use crate::grammar::expression::Derived;
use crate::posterior::Body;
use crate::refuse;
use crate::report::Answers;
use crate::setting::DERIVE;
use crate::text::excerpt;

struct Derive(Vec<Derived>);

pub(super) fn asked(context: &Context<'_>) -> Option<Box<dyn Across>> {
    let derived = &context.ask.derive;
    (!derived.is_empty()).then(|| Box::new(Derive(derived.clone())) as _)
}

pub(super) fn names(ask: &Ask) -> Option<Vec<&str>> {
    (!ask.derive.is_empty())
        .then(|| ask.derive.iter().flat_map(|derived| derived.syntax.root.names()).collect())
}

impl Across for Derive {
    fn adds_rows(&self) -> bool {
        true
    }

    fn answer(&self, worlds: &mut [World], _: &mut Answers) -> Result<Shown> {
        for Derived { name, syntax } in &self.0 {
            if worlds
                .iter()
                .flat_map(|world| &world.posteriors)
                .any(|posterior| posterior.bare_name() == name)
            {
                refuse!(Request, "{DERIVE}: there is already a posterior named `{}`", excerpt(name));
            }
            let outcomes = in_each(worlds, |world| world.derive(name.clone(), world.term(syntax)?));
            let outcomes = outcomes.within(format_args!("{DERIVE} {}", excerpt(name)))?;
            for (world, outcome) in worlds.iter_mut().zip(outcomes) {
                if let Err(error) = outcome {
                    world.add(name.clone(), Body::Missing(error.in_brief()), world.posteriors[0].method);
                }
            }
        }
        Ok(Shown::default())
    }
}
