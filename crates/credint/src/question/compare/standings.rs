//! Ranking arms, exactly where they are independent and otherwise by their draws.

use std::collections::HashSet;

use credint_core::{Atoms, Univariate};
use credint_decide::{Arm, Goal, compare, expected_losses};

use super::drawn::by_draws;
use crate::error::Result;
use crate::question::world::World;
use crate::refuse;
use crate::setting::SIMULATE;

/// The standing of the posterior at each of these positions. `baseline` is a position among them.
pub(super) fn standings(world: &mut World, arms: &[usize], baseline: usize, goal: Goal) -> Result<Vec<Arm>> {
    let Some(mut stand_ins) = world.unsaturated(arms) else {
        return as_they_are(world, arms, baseline, goal);
    };
    // The stand-ins have the arms' order, but not their losses.
    let mut ranked = as_they_are(&mut stand_ins, &Vec::from_iter(0..arms.len()), baseline, goal)?;
    if let Some(exact) = independent(world, arms) {
        for (arm, expected_loss) in ranked.iter_mut().zip(expected_losses(&exact, goal)?) {
            *arm = Arm { expected_loss, loss_error: None, ..*arm };
        }
    } else {
        for (arm, own) in ranked.iter_mut().zip(as_they_are(world, arms, baseline, goal)?) {
            *arm = Arm { p_best: arm.p_best, ..own };
        }
    }
    Ok(ranked)
}

fn as_they_are(world: &mut World, arms: &[usize], baseline: usize, goal: Goal) -> Result<Vec<Arm>> {
    match independent(world, arms).map(|exact| compare(&exact, goal)) {
        Some(Err(credint_core::Error::NeedsDraws)) => {
            refuse!(Limit, "a count has more values than the limit of {}; add {SIMULATE} 200000", Atoms::MOST)
        }
        Some(standings) => Ok(standings?),
        None => {
            let names: Vec<String> = arms.iter().map(|&arm| world.posteriors[arm].full_name()).collect();
            by_draws(&world.columns(arms)?, &names, baseline, goal)
        }
    }
}

/// The arms' distributions, if they are exact and independent.
fn independent<'a>(world: &'a World, arms: &[usize]) -> Option<Vec<&'a dyn Univariate>> {
    let posteriors = arms.iter().map(|&arm| &world.posteriors[arm]);
    let streams: HashSet<_> = posteriors.clone().map(|posterior| posterior.link.stream).collect();
    let exact: Option<Vec<_>> = posteriors.map(|posterior| Some(&**posterior.exact()? as _)).collect();
    exact.filter(|_| streams.len() == arms.len())
}
