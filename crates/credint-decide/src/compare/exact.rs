//! Comparing independent arms by quadrature over their densities and sums over their point masses.

use credint_core::plumbing::{LogAxis, Mesh, NODES, Nodes, gauss};
use credint_core::{Atoms, Error, Position, Result, Tails, Univariate};

use super::{Arm, Goal, check_arms};

/// A value that is less likely than this is left out, since each one splits the integrals.
const LEAST_WEIGHT: f64 = 1e-40;
/// The most pairs of an arm and a listed value. Each costs two tails and a quadrature over the ties.
const MOST_PAIRS: usize = 10 * Atoms::MOST;
/// The probabilities of being best must sum to 1 within this, the least accuracy that quadrature accepts.
const TOTAL_TOLERANCE: f64 = 1e-8;
/// Far tails are dear, so at first an error of this size in one is allowed.
const NEGLIGIBLE_TAIL: f64 = 1e-16;
/// That error costs an answer no digit that matters, unless it is less than this share of the largest.
const SIZEABLE: f64 = 1e-5;
/// Each arm adds a degree to the polynomial of a tie. One Gauss panel is exact to degree 19, so this leaves room.
const ARMS_PER_PANEL: usize = 12;

/// Compares **independent** arms exactly, by quadrature or summation.
///
/// An arm is best with probability ∫ f·(the others' cdfs), and its expected loss is ∫ F·(1 − the others' cdfs).
///
/// ```
/// # use credint_decide::credint_core::Exponential;
/// use credint_decide::{Goal, compare};
///
/// let waits = compare(&[&Exponential::new(1.0)?, &Exponential::new(3.0)?], Goal::Lowest)?;
/// assert!((waits[1].p_best.value - 0.75).abs() < 1e-13);
/// assert!((waits[1].expected_loss - 1.0 / 12.0).abs() < 1e-13);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
///
/// # Errors
/// Fails with fewer than two arms, with counts that take too many values, or if an integral misses its tolerance.
pub fn compare(arms: &[&dyn Univariate], goal: Goal) -> Result<Vec<Arm>> {
    let sums = wins_and_losses(arms, goal, Wanted::Both)?;
    let total = checked_total(sums.wins())?;
    let arm = |(win, &expected_loss): (&f64, &f64)| Arm {
        p_best: (win / total).into(),
        expected_loss,
        loss_error: None,
    };
    Ok(sums.wins().iter().zip(sums.losses()).map(arm).collect())
}

/// The expected losses of [`compare`] alone. They can be found even where rounding hides which arm is best.
///
/// # Errors
/// Fails with fewer than two arms, with counts that take too many values, or if an integral misses its tolerance.
pub fn expected_losses(arms: &[&dyn Univariate], goal: Goal) -> Result<Vec<f64>> {
    Ok(wins_and_losses(arms, goal, Wanted::Losses)?.losses().to_vec())
}

/// The probability that one density is above another, independent one.
///
/// ```
/// # use credint_decide::{credint_core::Exponential, probability_above};
/// let p = probability_above(&Exponential::new(1.0)?, &Exponential::new(3.0)?)?;
/// assert!((p - 0.75).abs() < 1e-13);
/// # Ok::<(), credint_decide::credint_core::Error>(())
/// ```
///
/// # Errors
/// Fails unless both are continuous, or if the integral misses its tolerance.
pub fn probability_above(first: &dyn Univariate, second: &dyn Univariate) -> Result<f64> {
    let arms = [first, second];
    if !are_densities(&arms) {
        return Err(Error::Mismatch("counts can tie; `compare` shares their ties".into()));
    }
    let sums = match wins_on_log_scale(&arms, Goal::Highest)? {
        Some(sums) => sums,
        None => integrate(&arms, Goal::Highest, &[], Wanted::Wins)?,
    };
    Ok(sums.wins()[0] / checked_total(sums.wins())?)
}

/// Every arm's probability of being best and then every arm's expected loss, in one list as quadrature gives them.
struct Sums(Vec<f64>);

impl Sums {
    fn zero(arms: usize) -> Self {
        Self(vec![0.0; 2 * arms])
    }

    fn arms(&self) -> usize {
        self.0.len() / 2
    }

    fn wins(&self) -> &[f64] {
        &self.0[..self.arms()]
    }

    fn losses(&self) -> &[f64] {
        &self.0[self.arms()..]
    }

    fn wins_mut(&mut self) -> &mut [f64] {
        let arms = self.arms();
        &mut self.0[..arms]
    }

    fn losses_mut(&mut self) -> &mut [f64] {
        let arms = self.arms();
        &mut self.0[arms..]
    }
}

/// Which of the integrals are taken. The others are left at zero.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Wins,
    Losses,
    Both,
}

impl Wanted {
    fn wins(self) -> bool {
        self != Self::Losses
    }

    fn losses(self) -> bool {
        self != Self::Wins
    }
}

fn are_densities(arms: &[&dyn Univariate]) -> bool {
    arms.iter().all(|arm| arm.support().is_continuous())
}

/// For each arm, the tails of the best of the others. Nothing is subtracted, so tiny values keep their digits.
fn rivals(tails: impl DoubleEndedIterator<Item = Tails> + Clone, into: &mut [Tails]) {
    let best_of = |a: Tails, b: Tails| Tails { below: a.below * b.below, above: a.above + a.below * b.above };
    let mut earlier = Tails::AFTER;
    for (slot, own) in into.iter_mut().zip(tails.clone()) {
        *slot = earlier;
        earlier = best_of(earlier, own);
    }
    let mut later = Tails::AFTER;
    for (slot, own) in into.iter_mut().rev().zip(tails.rev()) {
        *slot = best_of(*slot, later);
        later = best_of(later, own);
    }
}

/// The sum of every arm's probability of being best. Fails unless it is 1.
fn checked_total(wins: &[f64]) -> Result<f64> {
    let total: f64 = wins.iter().sum();
    if (total - 1.0).abs() < TOTAL_TOLERANCE {
        Ok(total)
    } else {
        Err(Error::Accuracy("the probability of being best"))
    }
}

fn wins_and_losses(arms: &[&dyn Univariate], goal: Goal, wanted: Wanted) -> Result<Sums> {
    check_arms(arms.len())?;
    let lists: Vec<Option<Atoms>> = arms.iter().map(|&arm| likely_values(arm)).collect::<Result<_>>()?;
    let arms: Vec<&dyn Univariate> =
        arms.iter().zip(&lists).map(|(&arm, list)| list.as_ref().map_or(arm, |list| list as _)).collect();
    let mut values: Vec<f64> = lists.iter().flatten().flat_map(Atoms::landmarks).collect();
    values.sort_by(f64::total_cmp);
    values.dedup();
    if values.len().saturating_mul(arms.len()) > MOST_PAIRS {
        return Err(Error::Limit(
            "the counts take too many values to compare exactly; simulate them instead".into(),
        ));
    }
    let has_density = lists.iter().any(Option::is_none);
    let mut sums =
        if has_density { over_densities(&arms, goal, &values, wanted)? } else { Sums::zero(arms.len()) };
    // With a density among the arms, the integral has already covered the gaps between the values.
    add_point_masses(&arms, goal, &values, !has_density, &mut sums);
    Ok(sums)
}

/// An arm as a list of values, or None for a density.
fn likely_values(arm: &dyn Univariate) -> Result<Option<Atoms>> {
    if arm.support().is_continuous() {
        return Ok(None);
    }
    let mut atoms = Atoms::list(arm)?;
    atoms.retain(|&(_, weight)| weight > LEAST_WEIGHT);
    Atoms::new(atoms).map(Some)
}

/// The densities' wins and every arm's loss, each on a scale that resolves it.
fn over_densities(
    arms: &[&dyn Univariate],
    goal: Goal,
    point_masses: &[f64],
    wanted: Wanted,
) -> Result<Sums> {
    if wanted.wins()
        && let Some(on_log_scale) = wins_on_log_scale(arms, goal)?
    {
        let mut sums = integrate(arms, goal, &[], Wanted::Losses)?;
        sums.wins_mut().copy_from_slice(on_log_scale.wins());
        return Ok(sums);
    }
    integrate(arms, goal, point_masses, wanted)
}

/// The wins alone, if the arms are densities with mass nearer to a bound than doubles resolve.
///
/// Which arm is best is the same on any scale, though how far the others fall short is not.
fn wins_on_log_scale(arms: &[&dyn Univariate], goal: Goal) -> Result<Option<Sums>> {
    let lower = arms.iter().map(|arm| arm.support().lower).fold(f64::INFINITY, f64::min);
    let upper = arms.iter().map(|arm| arm.support().upper).fold(f64::NEG_INFINITY, f64::max);
    let Some(axis) = LogAxis::new(lower, upper) else { return Ok(None) };
    if !are_densities(arms) || arms.iter().all(|arm| axis.resolves(arm)) {
        return Ok(None);
    }
    let scaled = arms.iter().map(|&arm| axis.rescaled(arm)).collect::<Result<Vec<_>>>()?;
    let scaled: Vec<&dyn Univariate> = scaled.iter().map(|arm| &**arm).collect();
    integrate(&scaled, goal, &[], Wanted::Wins).map(Some)
}

/// The densities' wins and every arm's loss: first with rough far tails, and again in full if an answer is tiny.
fn integrate(arms: &[&dyn Univariate], goal: Goal, point_masses: &[f64], wanted: Wanted) -> Result<Sums> {
    if let Ok(rough) = integrate_to(arms, goal, point_masses, wanted, NEGLIGIBLE_TAIL)
        && (!wanted.wins() || are_sizeable(rough.wins()))
        && (!wanted.losses() || are_sizeable(rough.losses()))
    {
        return Ok(rough);
    }
    integrate_to(arms, goal, point_masses, wanted, 0.0)
}

fn are_sizeable(sums: &[f64]) -> bool {
    let largest = sums.iter().copied().fold(0.0, f64::max);
    sums.iter().all(|&sum| sum > SIZEABLE * largest && sum.is_finite())
}

/// One pass of [`integrate`], which allows any error in a tail below `negligible`.
fn integrate_to(
    arms: &[&dyn Univariate],
    goal: Goal,
    point_masses: &[f64],
    wanted: Wanted,
    negligible: f64,
) -> Result<Sums> {
    let count = arms.len();
    let mut tails = vec![[Tails::BEFORE; NODES]; count];
    let mut others = vec![Tails::BEFORE; count];
    let mut integrand = |nodes: &Nodes, values: &mut [[f64; NODES]]| {
        let (wins, losses) = values.split_at_mut(count);
        // Each win starts as the arm's density.
        for (k, arm) in arms.iter().enumerate() {
            wins[k] = if arm.support().is_continuous() { nodes.density(arm) } else { [0.0; NODES] };
            tails[k] = nodes.tails(arm, &wins[k], negligible).map(|tails| goal.orient(tails));
        }
        for (i, step) in nodes.ln_step.map(f64::exp).into_iter().enumerate() {
            rivals(tails.iter().map(|own| own[i]), &mut others);
            for k in 0..count {
                let win = wins[k][i] * others[k].below;
                let loss = tails[k][i].below * others[k].above * step;
                wins[k][i] = if wanted.wins() { win } else { 0.0 };
                losses[k][i] = if wanted.losses() { loss } else { 0.0 };
            }
        }
    };
    Mesh::shared(arms, point_masses.to_vec()).integrate_many(2 * count, &mut integrand).map(Sums)
}

/// Adds the wins at each listed value and, if `with_losses`, the losses across the gaps between them.
fn add_point_masses(
    arms: &[&dyn Univariate],
    goal: Goal,
    values: &[f64],
    with_losses: bool,
    sums: &mut Sums,
) {
    let tails_at = |x: Position| -> Vec<Tails> { arms.iter().map(|arm| goal.orient(arm.tails(x))).collect() };
    let mut others = vec![Tails::BEFORE; arms.len()];
    for (i, &value) in values.iter().enumerate() {
        let before = tails_at(Position::from(value).just_below());
        let after = tails_at(value.into());
        let worse = if goal == Goal::Highest { &before } else { &after };
        let masses: Vec<f64> = arms.iter().map(|&arm| point_mass(arm, value)).collect();
        add_wins(worse, &masses, &mut others, sums.wins_mut());
        if with_losses && let Some(next) = values.get(i + 1) {
            rivals(after.iter().copied(), &mut others);
            for (k, loss) in sums.losses_mut().iter_mut().enumerate() {
                *loss += (next - value) * after[k].below * others[k].above;
            }
        }
    }
}

fn point_mass(arm: &dyn Univariate, value: f64) -> f64 {
    if arm.support().is_continuous() { 0.0 } else { arm.ln_density(value).exp() }
}

/// Adds each arm's chance to win at one value, from its chances to be `worse` and to be equal. `others` is scratch.
///
/// Breaking ties by a uniform u for each arm makes that chance the integral of a polynomial in u.
fn add_wins(worse: &[Tails], masses: &[f64], others: &mut [Tails], wins: &mut [f64]) {
    let panels = wins.len().div_ceil(ARMS_PER_PANEL);
    for panel in 0..panels {
        for (offset, weight) in gauss(1.0 / panels as f64) {
            let u = offset + panel as f64 / panels as f64;
            let beaten = |(tails, mass): (&Tails, &f64)| Tails { below: tails.below + u * mass, above: 0.0 };
            rivals(worse.iter().zip(masses).map(beaten), others);
            for (k, win) in wins.iter_mut().enumerate() {
                *win += weight * masses[k] * others[k].below;
            }
        }
    }
}
