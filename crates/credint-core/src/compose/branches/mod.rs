//! Splitting a function into the stretches on which it is smooth and monotone.
//!
//! `grid` chooses where the function is looked at, `changes` finds its kinks, poles and turns between those points,
//! and a [`Branch`] is what lies between two of them.

mod branch;
mod changes;
mod grid;

pub(crate) use branch::{Branch, Sample};
use changes::Search;

use crate::numeric::{Cell, Mesh};
pub(crate) use crate::structure::Function;
use crate::{Error, Jet, Position, Result, Univariate};

/// Where `f` has a kink, a jump or a pole, within a distribution's support.
pub(crate) fn breaks_of(distribution: &dyn Univariate, f: Function<'_>) -> Result<Vec<Position>> {
    let mut breaks = Search::with_turns(f).over(&grid::fine_mesh(distribution))?;
    breaks.retain(|&x| !is_smooth_turn(f, x));
    Ok(breaks)
}

/// A smooth turn needs no break. A double pole looks like one, and does.
fn is_smooth_turn(f: Function<'_>, x: Position) -> bool {
    /// Within a double of a double pole, a function of ordinary size is about 1e32.
    const AT_A_POLE: f64 = 1e20;
    let branch_at = |x: f64| f(Position::from(x).into()).branch();
    branch_at(x.get().next_down()) == branch_at(x.get().next_up()) && f(x.into()).get().abs() < AT_A_POLE
}

/// Where `f` has a kink, a jump or a simple pole.
pub(crate) fn breaks_on(mesh: &Mesh, f: Function<'_>) -> Result<Vec<Position>> {
    Search::without_turns(f).over(mesh)
}

/// The branches of `f` over a distribution's support. Fails if it turns too often for them to be found.
pub(crate) fn split(distribution: &dyn Univariate, f: Function<'_>) -> Result<Vec<Branch>> {
    /// Turns may be missed on so little mass, which is within the error of an integral.
    const MOST_ALIASED: f64 = 1e-13;
    let mesh = broken_at_changes(distribution, f)?;
    let (from, to) = mesh.range();
    let mut branches: Vec<Branch> = Vec::new();
    for cell in mesh.cells(from, to) {
        let (lower, upper) = cell.inner_ends();
        if cell.lower == cell.behind {
            branches.push(Branch {
                lower: cell.behind,
                upper: cell.ahead,
                table: vec![Sample::of(f, lower)],
            });
        }
        let Some(branch) = branches.last_mut() else { continue };
        let end = Sample::of(f, upper);
        if is_aliased(f, cell.between(lower, upper), end.y.minus(branch.last().y))
            && distribution.tails(lower).until(distribution.tails(upper)) > MOST_ALIASED
        {
            return Err(Error::NeedsDraws);
        }
        branch.table.push(end);
    }
    for branch in &mut branches {
        branch.drop_overflows();
    }
    Ok(branches)
}

/// A mesh that resolves `f`, with a break at the end of each branch.
fn broken_at_changes(distribution: &dyn Univariate, f: Function<'_>) -> Result<Mesh> {
    let fine = grid::resolving(distribution, f)?;
    let (from, to) = fine.range();
    // A function that levels off without turning, like x·x·x, makes a pole too.
    let level = (f(Jet::variable(Position::ZERO, 1.0)).slope() == 0.0).then_some(Position::ZERO);
    let breaks = Search::with_turns(f).over(&fine)?.into_iter().chain(level).chain(fine.breaks);
    Ok(Mesh::new(from.get(), to.get(), breaks, fine.marks))
}

/// Whether the slope inside a cell goes against the `rise` across it, so that turns were stepped over.
fn is_aliased(f: Function<'_>, cell: Cell, rise: f64) -> bool {
    let centre = cell.centre();
    let here = f(Jet::variable(centre, cell.width().min(centre.get().abs().max(1.0))));
    rise * here.slope() < 0.0 && here.slope().abs().min(rise.abs()) > changes::NOISE * here.get().abs()
}
