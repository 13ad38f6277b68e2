//! Comparing arms by their draws.

use std::borrow::Cow;
use std::collections::BTreeSet;

use credint_core::Jet;
use credint_decide::{Arm, Goal, compare_draws};

use crate::error::Result;
use crate::grammar::operator::Operator;
use crate::grammar::term::Term;
use crate::sampled::Sampled;
use crate::text::excerpt;

/// Each arm's standing. Angles are compared within half a turn of the `baseline`'s mean.
pub(super) fn by_draws(
    columns: &[&Sampled],
    names: &[String],
    baseline: usize,
    goal: Goal,
) -> Result<Vec<Arm>> {
    let centre = if columns[baseline].is_angle() { columns[baseline].mean_direction() } else { 0.0 };
    let columns: Vec<Sampled> = columns.iter().map(|column| column.unwrapped_about(centre)).collect();
    let checked = columns.iter().zip(names).map(|(column, name)| {
        column.finite_values().map_err(|error| error.within(format_args!("`{}`", excerpt(name))))
    });
    let values = checked.collect::<Result<Vec<_>>>()?;
    let compare = |values: &[Cow<'_, [f64]>]| {
        compare_draws(&values.iter().map(|values| &values[..]).collect::<Vec<_>>(), &columns[0].chains, goal)
    };
    let mut arms = compare(&values)?;
    if let Some(ranks) = ranks(&columns, values, goal) {
        for (arm, ranked) in arms.iter_mut().zip(compare(&ranks)?) {
            arm.p_best = ranked.p_best;
        }
    }
    mark_infinite_losses(&columns, goal, &mut arms)?;
    Ok(arms)
}

/// Draws that round to the same bound do not tie. Their rows become each arm's side of the best: −1, 0 or 1.
///
/// None if there are no such rows.
fn ranks<'a>(
    columns: &[Sampled],
    mut values: Vec<Cow<'a, [f64]>>,
    goal: Goal,
) -> Option<Vec<Cow<'a, [f64]>>> {
    let sharpened: BTreeSet<usize> = columns.iter().flat_map(Sampled::sharpened_rows).collect();
    for &row in &sharpened {
        let jets: Vec<Jet> = columns.iter().map(|column| column.jet(row)).collect();
        let best = jets.iter().copied().reduce(if goal == Goal::Highest { Jet::max } else { Jet::min })?;
        for (values, &jet) in values.iter_mut().zip(&jets) {
            values.to_mut()[row] = (jet - best).step().get() - (best - jet).step().get();
        }
    }
    (!sharpened.is_empty()).then_some(values)
}

/// An average of draws is finite even where the expected loss is not, which takes an arm with no finite mean.
fn mark_infinite_losses(columns: &[Sampled], goal: Goal, arms: &mut [Arm]) -> Result<()> {
    let diverges = |column: &Sampled| -> Result<bool> {
        Ok(column.origin().map(|origin| origin.divergent_mean()).transpose()?.flatten().is_some())
    };
    let mut heavy = Vec::new();
    for (i, column) in columns.iter().enumerate() {
        if diverges(column)? {
            heavy.push(i);
        }
    }
    let (better, worse) = if goal == Goal::Highest { (0, 1) } else { (1, 0) };
    let lead = Term::binary(Operator::Subtract, Term::Variable(better), Term::Variable(worse));
    let shortfall = Term::binary(Operator::Max, lead, Term::Constant(0.0));
    for (own, arm) in arms.iter_mut().enumerate() {
        let is_suspect = |&rival: &usize| rival != own && (heavy.contains(&rival) || heavy.contains(&own));
        for rival in (0..columns.len()).filter(is_suspect) {
            if diverges(&Sampled::computed(&shortfall, &[&columns[rival], &columns[own]]))? {
                arm.expected_loss = f64::INFINITY;
                arm.loss_error = None;
                break;
            }
        }
    }
    Ok(())
}
