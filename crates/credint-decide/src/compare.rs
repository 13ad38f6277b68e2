//! Which of several arms is best, and what choosing each would cost.

use credint_core::draws::{Chains, Probability};
use credint_core::plumbing::{Mesh, NODES, Nodes, check, gauss};
use credint_core::{Atoms, Error, LogAxis, Position, Result, Tails, Univariate};

/// A value that is less likely than this is left out, since each one splits the integrals.
const LEAST_WEIGHT: f64 = 1e-40;

/// Which way is better.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// The highest value is best.
    Highest,
    /// The lowest value is best.
    Lowest,
}

/// One arm's standing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Arm {
    /// The probability that it is the best. A tie is shared equally, so these sum to 1.
    pub p_best: Probability,
    /// How far it is expected to fall short of the best arm.
    pub expected_loss: f64,
    /// The Monte Carlo error of that loss, where it comes from draws.
    pub loss_error: Option<f64>,
}

impl Goal {
    /// The tails with "worse" in the place of below.
    fn orient(self, tails: Tails) -> Tails {
        if self == Self::Highest { tails } else { tails.swapped() }
    }
}

/// For each arm, the tails of the best of the others. Nothing is subtracted, so tiny values keep their digits.
fn rivals(tails: impl DoubleEndedIterator<Item = Tails> + Clone, into: &mut [Tails]) {
    let best_of = |a: Tails, b: Tails| Tails { below: a.below * b.below, above: a.above + a.below * b.above };
    let (mut earlier, mut later) = (Tails::AFTER, Tails::AFTER);
    for (slot, own) in into.iter_mut().zip(tails.clone()) {
        (*slot, earlier) = (earlier, best_of(earlier, own));
    }
    for (slot, own) in into.iter_mut().rev().zip(tails.rev()) {
        (*slot, later) = (best_of(*slot, later), best_of(later, own));
    }
}

/// Compares **independent** arms exactly, by quadrature or summation. Fails with fewer than two.
///
/// An arm is best with probability ∫ f·(the others' cdfs), and its expected loss is ∫ F·(1 − the others' cdfs).
pub fn compare(arms: &[&dyn Univariate], goal: Goal) -> Result<Vec<Arm>> {
    let sums = wins_and_losses(arms, goal, Wanted::Both)?;
    let (wins, losses) = sums.split_at(arms.len());
    let total = checked_total(wins)?;
    let arm = |(win, &expected_loss): (&f64, &f64)| Arm {
        p_best: (win / total).into(),
        expected_loss,
        loss_error: None,
    };
    Ok(wins.iter().zip(losses).map(arm).collect())
}

/// The expected losses of [`compare`] alone. They can be found even where rounding hides which arm is best.
pub fn expected_losses(arms: &[&dyn Univariate], goal: Goal) -> Result<Vec<f64>> {
    Ok(wins_and_losses(arms, goal, Wanted::Losses)?.split_off(arms.len()))
}

/// Every arm's probability of being best, and then every arm's expected loss.
fn wins_and_losses(arms: &[&dyn Univariate], goal: Goal, wanted: Wanted) -> Result<Vec<f64>> {
    let count = arms.len();
    check::that(count >= 2, "the number of arms", count as f64, "at least 2")?;
    let list = |arm: &&dyn Univariate| {
        let likely =
            |atoms: Vec<(f64, f64)>| atoms.into_iter().filter(|atom| atom.1 > LEAST_WEIGHT).collect();
        (!arm.support().is_continuous()).then(|| Atoms::new(likely(Atoms::list(*arm)?))).transpose()
    };
    let lists: Vec<Option<Atoms>> = arms.iter().map(list).collect::<Result<_>>()?;
    let arms: Vec<&dyn Univariate> =
        arms.iter().zip(&lists).map(|(&arm, list)| list.as_ref().map_or(arm, |list| list as _)).collect();
    let mut values: Vec<f64> = lists.iter().flatten().flat_map(Atoms::landmarks).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    if values.len().saturating_mul(count) > 10 * Atoms::MOST {
        return Err(Error::Limit(
            "the counts take too many values to compare exactly; simulate them instead".into(),
        ));
    }
    let mut sums = vec![0.0; 2 * count];
    let has_density = lists.iter().any(Option::is_none);
    if has_density {
        let wins = if wanted == Wanted::Losses { None } else { wins_on_log_scale(&arms, goal)? };
        sums = match wins {
            Some(wins) => [&wins, &integrate(&arms, goal, &[], Wanted::Losses)?[count..]].concat(),
            None => integrate(&arms, goal, &values, wanted)?,
        };
    }
    add_point_masses(&arms, goal, &values, !has_density, &mut sums);
    Ok(sums)
}

/// The probability that one density is above another, independent one. Fails unless both are continuous.
///
/// ```
/// # use credint_decide::{credint_core::Exponential, probability_above};
/// let p = probability_above(&Exponential::new(1.0)?, &Exponential::new(3.0)?)?;
/// assert!((p - 0.75).abs() < 1e-13);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
pub fn probability_above(first: &dyn Univariate, second: &dyn Univariate) -> Result<f64> {
    let arms = [first, second];
    if !arms.iter().all(|arm| arm.support().is_continuous()) {
        return Err(Error::Mismatch("counts can tie; `compare` shares their ties".into()));
    }
    let wins = match wins_on_log_scale(&arms, Goal::Highest)? {
        Some(wins) => wins,
        None => integrate(&arms, Goal::Highest, &[], Wanted::Wins)?,
    };
    Ok(wins[0] / checked_total(&wins[..2])?)
}

/// The sum of every arm's probability of being best. Fails unless it is 1.
fn checked_total(wins: &[f64]) -> Result<f64> {
    const TOLERANCE: f64 = 1e-8;
    let total: f64 = wins.iter().sum();
    if (total - 1.0).abs() < TOLERANCE {
        Ok(total)
    } else {
        Err(Error::Accuracy("the probability of being best"))
    }
}

/// The probabilities of being best, if the arms are densities with mass nearer to a bound than doubles resolve.
///
/// Which arm is best is the same on any scale, though how far the others fall short is not.
fn wins_on_log_scale(arms: &[&dyn Univariate], goal: Goal) -> Result<Option<Vec<f64>>> {
    let lower = arms.iter().map(|arm| arm.support().lower).fold(f64::INFINITY, f64::min);
    let upper = arms.iter().map(|arm| arm.support().upper).fold(f64::NEG_INFINITY, f64::max);
    let axis = LogAxis::new(lower, upper)
        .filter(|_| arms.iter().all(|arm| arm.support().is_continuous()))
        .filter(|axis| !arms.iter().all(|arm| axis.resolves(arm)));
    let Some(axis) = axis else { return Ok(None) };
    let scaled = arms.iter().map(|&arm| axis.rescaled(arm)).collect::<Result<Vec<_>>>()?;
    let scaled: Vec<&dyn Univariate> = scaled.iter().map(|arm| &**arm).collect();
    Ok(Some(integrate(&scaled, goal, &[], Wanted::Wins)?[..arms.len()].to_vec()))
}

/// Which of the integrals are taken. The others are left at zero.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Wins,
    Losses,
    Both,
}

/// The densities' probabilities of being best, and then every arm's expected loss.
fn integrate(arms: &[&dyn Univariate], goal: Goal, point_masses: &[f64], wanted: Wanted) -> Result<Vec<f64>> {
    /// Far tails are dear, so at first an error of this size in one is allowed.
    const NEGLIGIBLE_TAIL: f64 = 1e-16;
    /// That costs an answer no digit that matters, unless it is less than this share of the largest.
    const SIZEABLE: f64 = 1e-5;
    let is_sizeable = |part: &[f64]| {
        let largest = part.iter().copied().fold(0.0, f64::max);
        part.iter().all(|&sum| sum > SIZEABLE * largest && sum.is_finite())
    };
    let rough = integrate_to(arms, goal, point_masses, wanted, NEGLIGIBLE_TAIL).ok();
    let rough = rough.filter(|sums| {
        let (wins, losses) = sums.split_at(arms.len());
        (wanted == Wanted::Losses || is_sizeable(wins)) && (wanted == Wanted::Wins || is_sizeable(losses))
    });
    rough.map_or_else(|| integrate_to(arms, goal, point_masses, wanted, 0.0), Ok)
}

/// The same, with any error in a tail below `negligible` allowed.
fn integrate_to(
    arms: &[&dyn Univariate],
    goal: Goal,
    point_masses: &[f64],
    wanted: Wanted,
    negligible: f64,
) -> Result<Vec<f64>> {
    let count = arms.len();
    let (mut tails, mut others) = (vec![[Tails::BEFORE; NODES]; count], vec![Tails::BEFORE; count]);
    Mesh::shared(arms, point_masses.to_vec()).integrate_many(
        2 * count,
        &mut |nodes: &Nodes, values: &mut [[f64; NODES]]| {
            for (k, arm) in arms.iter().enumerate() {
                values[k] = if arm.support().is_continuous() { nodes.density(arm) } else { [0.0; NODES] };
                tails[k] = nodes.tails(arm, &values[k], negligible).map(|tails| goal.orient(tails));
            }
            for (i, step) in nodes.ln_step.map(f64::exp).into_iter().enumerate() {
                rivals(tails.iter().map(|own| own[i]), &mut others);
                for k in 0..count {
                    let win = values[k][i] * others[k].below;
                    let loss = tails[k][i].below * others[k].above * step;
                    values[k][i] = if wanted == Wanted::Losses { 0.0 } else { win };
                    values[count + k][i] = if wanted == Wanted::Wins { 0.0 } else { loss };
                }
            }
        },
    )
}

/// Adds the wins at each listed value and, if `with_losses`, the losses across the gaps between them.
fn add_point_masses(
    arms: &[&dyn Univariate],
    goal: Goal,
    values: &[f64],
    with_losses: bool,
    sums: &mut [f64],
) {
    let count = arms.len();
    let mut others = vec![Tails::BEFORE; count];
    for (i, &value) in values.iter().enumerate() {
        let at = |x: Position| -> Vec<Tails> { arms.iter().map(|arm| goal.orient(arm.tails(x))).collect() };
        let (before, after) = (at(Position::from(value).just_below()), at(value.into()));
        let worse = if goal == Goal::Highest { &before } else { &after };
        let mass =
            |k: usize| if arms[k].support().is_continuous() { 0.0 } else { arms[k].ln_density(value).exp() };
        let masses: Vec<f64> = (0..count).map(mass).collect();
        // Breaking ties by a uniform u for each arm makes the chance to win a polynomial in u.
        let panels = count.div_ceil(12);
        for (u, weight) in (0..panels).flat_map(|panel| {
            gauss(1.0 / panels as f64).map(move |(u, weight)| (u + panel as f64 / panels as f64, weight))
        }) {
            rivals(
                worse
                    .iter()
                    .zip(&masses)
                    .map(|(tails, mass)| Tails { below: tails.below + u * mass, above: 0.0 }),
                &mut others,
            );
            (0..count).for_each(|k| sums[k] += weight * masses[k] * others[k].below);
        }
        if let Some(next) = values.get(i + 1).filter(|_| with_losses) {
            rivals(after.iter().copied(), &mut others);
            (0..count).for_each(|k| sums[count + k] += (next - value) * after[k].below * others[k].above);
        }
    }
}

/// Compares arms row by row, so that their dependence is kept. Each column has one value for each draw of `chains`.
pub fn compare_draws(columns: &[&[f64]], chains: &Chains, goal: Goal) -> Result<Vec<Arm>> {
    check::that(columns.len() >= 2, "the number of arms", columns.len() as f64, "at least 2")?;
    let sign = if goal == Goal::Highest { 1.0 } else { -1.0 };
    // For each draw, the best value and how many arms share it.
    let mut best = vec![(f64::NEG_INFINITY, 0.0); chains.total()];
    for column in columns {
        check::that(
            column.len() == best.len(),
            "a column's length",
            column.len() as f64,
            "the number of draws",
        )?;
        for (best, &value) in best.iter_mut().zip(*column) {
            let value = sign * check::finite("every draw", value)?;
            *best = if value > best.0 {
                (value, 1.0)
            } else {
                (best.0, best.1 + f64::from(u8::from(value == best.0)))
            };
        }
    }
    let standing = |column: &&[f64]| {
        let shortfalls: Vec<f64> =
            column.iter().zip(&best).map(|(value, best)| best.0 - sign * value).collect();
        let win = |(shortfall, best): (&f64, &(f64, f64))| if *shortfall == 0.0 { 1.0 / best.1 } else { 0.0 };
        let wins: Vec<f64> = shortfalls.iter().zip(&best).map(win).collect();
        let (expected_loss, loss_error) = chains.average(&shortfalls);
        Arm { p_best: chains.probability(&wins, column), expected_loss, loss_error }
    };
    Ok(columns.iter().map(standing).collect())
}
