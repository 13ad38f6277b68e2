//! Each arm's chance of being best, and its difference and lift against a baseline.

mod comparison;
mod drawn;
mod standings;

use std::collections::HashMap;

pub use comparison::{ComparedArm, Comparison};
use credint_decide::Goal;
use standings::standings;

use super::kinds::{Across, Context, Shown};
use super::world::{World, in_each};
use crate::ask::Ask;
use crate::error::{Result, Within};
use crate::grammar::operator::Operator;
use crate::grammar::term::Term;
use crate::posterior::Role;
use crate::refuse;
use crate::report::Answers;
use crate::setting::{BY, COMPARE};
use crate::text::excerpt;
use crate::warning::{Gaps, Warning, Worst};

/// Every arm's chance is an integral over all the others, and each adds two rows.
const MOST_ARMS: usize = 1000;

struct Compare {
    goal: Goal,
    baseline: Option<String>,
    /// When each name first appears in the run, so that every part takes the same arm for its baseline by default.
    seniority: HashMap<String, usize>,
}

pub(super) fn asked(context: &Context<'_>) -> Option<Box<dyn Across>> {
    let ask = context.ask;
    if !ask.compare {
        return None;
    }
    let mut seniority = HashMap::new();
    for (position, posterior) in context.posteriors.iter().enumerate() {
        seniority.entry(posterior.name.clone()).or_insert(position);
    }
    let goal = if ask.lower_is_better { Goal::Lowest } else { Goal::Highest };
    Some(Box::new(Compare { goal, baseline: ask.baseline.clone(), seniority }))
}

pub(super) fn names(ask: &Ask) -> Option<Vec<&str>> {
    ask.compare.then(Vec::new)
}

impl Across for Compare {
    fn adds_rows(&self) -> bool {
        true
    }

    fn answer(&self, worlds: &mut [World], answers: &mut Answers) -> Result<Shown> {
        // A baseline that no part has is a mistake in the request.
        in_each(worlds, |world| self.baseline(world, &arms_of(world)?)).within(COMPARE)?;
        let outcomes = in_each(worlds, |world| self.compare(world)).within(COMPARE)?;

        let mut comparisons = Vec::new();
        let mut gaps = Gaps::default();
        let mut left_out = Worst::default();
        let mut unanchored = Worst::default();
        let mut rebased = Worst::default();
        for (world, outcome) in worlds.iter().zip(outcomes) {
            let part = world.part.to_string();
            let comparison = match outcome {
                Ok(comparison) => comparison,
                Err(error) => {
                    gaps.note(&part, error.in_brief().within(COMPARE).message());
                    continue;
                }
            };
            let arms = world.posteriors.iter().filter(|each| each.role == Role::Main);
            let (missing, present): (Vec<_>, Vec<_>) = arms.partition(|arm| arm.is_missing());
            left_out.merge(missing.iter().map(|arm| arm.full_name()).collect());
            let has_first_arm = present.iter().any(|arm| self.seniority.get(&arm.name) == Some(&0));
            if comparison.baseline.is_none() {
                unanchored.note(&part);
            } else if self.baseline.is_none() && !has_first_arm && !world.part.is_whole() {
                rebased.note(&part);
            }
            comparisons.push(comparison);
        }
        let warnings = [
            left_out.into_warning(Warning::NotCompared),
            unanchored.into_warning(Warning::NoBaseline),
            rebased.into_warning(Warning::OtherBaseline),
        ];
        let shown = Shown {
            sections: vec![comparison::section()],
            appendix: Some(comparison::appendix(&comparisons, self.goal)),
            warnings: warnings.into_iter().flatten().chain(gaps.warnings()).collect(),
        };
        answers.push(comparisons);
        Ok(shown)
    }
}

/// The positions of the arms that have a posterior. Fails if they are too few or too many.
fn arms_of(world: &World) -> Result<Vec<usize>> {
    let main = (0..world.posteriors.len()).filter(|&i| world.posteriors[i].role == Role::Main);
    let (missing, arms): (Vec<usize>, Vec<usize>) = main.partition(|&i| world.posteriors[i].is_missing());
    if let Some(&first) = missing.first().filter(|_| arms.len() < 2) {
        world.posteriors[first].check_present()?;
    }
    match arms.len() {
        1 if !world.part.is_whole() => {
            refuse!(
                Request,
                "it needs 2 posteriors or more in a part; parts are never compared with each other, so give {BY} the arms' column"
            )
        }
        count @ 0..2 => refuse!(Request, "it needs from 2 to {MOST_ARMS} posteriors, but has {count}"),
        2..=MOST_ARMS => Ok(arms),
        count => refuse!(Limit, "it needs from 2 to {MOST_ARMS} posteriors, but has {count}"),
    }
}

impl Compare {
    /// The baseline's position among the `arms`.
    fn baseline(&self, world: &World, arms: &[usize]) -> Result<usize> {
        let Some(name) = &self.baseline else {
            let seniority = |&arm: &usize| self.seniority.get(&world.posteriors[arms[arm]].name);
            return Ok((0..arms.len()).min_by_key(seniority).unwrap_or(0));
        };
        // A group's name stands for its mean.
        let found = world.find(name).or_else(|hint| world.find(&format!("{name}.mean")).map_err(|_| hint));
        if let Ok(index) = found {
            world.posteriors[index].check_present()?;
        }
        match found.and_then(|index| arms.binary_search(&index).map_err(|_| "choose a mean".into())) {
            Ok(position) => Ok(position),
            Err(hint) => {
                refuse!(UnknownName, "the baseline `{}` is not one of the arms; {hint}", excerpt(name))
            }
        }
    }

    fn compare(&self, world: &mut World) -> Result<Comparison> {
        let arms = arms_of(world)?;
        let baseline = self.baseline(world, &arms).ok();
        let standings = standings(world, &arms, baseline.unwrap_or(0), self.goal)?;
        let mut compared = Vec::new();
        for (&arm, standing) in arms.iter().zip(standings) {
            world.posteriors[arm].standing = Some(Box::new(standing));
            let name = world.posteriors[arm].full_name();
            let mut entry = ComparedArm { name, standing, difference: None, lift: None };
            if let Some(baseline) =
                baseline.map(|position| arms[position]).filter(|&baseline| baseline != arm)
            {
                add_rows(world, arm, baseline, &mut entry)?;
            }
            compared.push(entry);
        }
        Ok(Comparison { part: world.part.clone(), baseline, arms: compared })
    }
}

/// Derives an arm's difference from the baseline, and its lift if both are positive.
fn add_rows(world: &mut World, arm: usize, baseline: usize, entry: &mut ComparedArm) -> Result<()> {
    let [name, base] = [arm, baseline].map(|index| world.posteriors[index].bare_name().to_string());
    let with_base = |operator| Term::binary(operator, Term::Variable(arm), Term::Variable(baseline));
    let can_divide = is_above_zero(world, baseline, Zero::Excluded)?;

    let difference = format!("{name}-{base}");
    entry.difference = Some(world.part.qualify(&difference));
    world.derive(difference, with_base(Operator::Subtract))?;

    if can_divide && is_above_zero(world, arm, Zero::Allowed)? {
        let lift = format!("{name}/{base}-1");
        entry.lift = Some(world.part.qualify(&lift));
        world.derive(
            lift,
            Term::binary(Operator::Subtract, with_base(Operator::Divide), Term::Constant(1.0)),
        )?;
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Zero {
    Allowed,
    Excluded,
}

/// Whether a posterior is certainly above zero, or at it where that is allowed.
fn is_above_zero(world: &World, index: usize, zero: Zero) -> Result<bool> {
    let passes = |least: f64| least > 0.0 || (zero == Zero::Allowed && least == 0.0);
    if let Some(exact) = world.posteriors[index].exact() {
        let support = exact.support();
        return Ok(passes(support.lower) || (support.lower == 0.0 && support.is_continuous()));
    }
    let Some(sampled) = world.drawn(index) else { return Ok(false) };
    // A draw that has rounded to zero is still above it.
    let is_above = |(row, &value): (usize, &f64)| passes(value) || sampled.jet(row).step().get() > 0.0;
    Ok(!sampled.is_angle() && sampled.values()?.iter().enumerate().all(is_above))
}
