//! Finding where a function changes course: at a kink, a jump, a pole or a turn.

use crate::doubles::HUGE;
use crate::numeric::{Cell, Mesh, middle};
use crate::structure::Function;
use crate::{Error, Jet, Position, Result};

/// A function with more kinks, poles and turns than this is refused.
pub(super) const MOST_BREAKS: usize = 5000;
/// A movement of less than this share of a function's value may be only its rounding, magnified by cancellation.
pub(super) const NOISE: f64 = 1e-9;
/// A function that changes by this share of itself from one double to the next is beside a pole or a zero.
const STEEP: f64 = 1e-6;
/// How often a cell is divided in search of further changes. That makes room for about [`MOST_BREAKS`] of them.
const MOST_DIVISIONS: u32 = 12;

/// What a function is doing at one point.
#[derive(Clone, Copy)]
struct Course {
    x: Position,
    value: f64,
    /// Which case of its formula it is on.
    branch: u64,
    /// The sign of its slope, or 0 if that cannot be told or is not wanted.
    direction: i8,
}

impl Course {
    fn differs(&self, other: &Self) -> bool {
        self.branch != other.branch || self.direction * other.direction < 0
    }
}

/// A stretch that may hold a change of course.
#[derive(Clone, Copy)]
struct Bracket {
    before: Course,
    after: Course,
}

impl Bracket {
    /// Whether it has more than one double, and is not so far out that the function overflows.
    fn is_searchable(&self) -> bool {
        let (lower, upper) = (self.before.x.get(), self.after.x.get());
        !(lower >= upper || lower.abs().max(upper.abs()) > HUGE)
    }

    /// Whether the value goes against the slope at both ends, so that two turns lie between them.
    fn doubles_back(&self) -> bool {
        let (start, end) = (self.before.value, self.after.value);
        f64::from(self.before.direction) * (end - start) < -NOISE * (start.abs() + end.abs())
    }

    /// The smaller size of the function at the two ends.
    fn height(&self) -> f64 {
        self.before.value.abs().min(self.after.value.abs())
    }

    /// The part on one side of `inner`, which is past the change or short of it.
    fn cut_at(self, inner: Course, is_past: bool) -> Self {
        if is_past { Self { after: inner, ..self } } else { Self { before: inner, ..self } }
    }
}

/// A search for one function's changes of course.
pub(super) struct Search<'a> {
    f: Function<'a>,
    finds_turns: bool,
}

impl<'a> Search<'a> {
    pub fn with_turns(f: Function<'a>) -> Self {
        Self { f, finds_turns: true }
    }

    pub fn without_turns(f: Function<'a>) -> Self {
        Self { f, finds_turns: false }
    }

    /// The changes inside a mesh's range, ascending. Fails if there are more than [`MOST_BREAKS`].
    pub fn over(&self, mesh: &Mesh) -> Result<Vec<Position>> {
        let (from, to) = mesh.range();
        let mut found = Vec::new();
        let mut previous: Option<Course> = None;
        for cell in mesh.cells(from, to) {
            let (lower, upper) = cell.inner_ends();
            let before = match previous {
                Some(course) if cell.lower != cell.behind => course,
                _ => self.course(lower),
            };
            let mut after = self.course(upper);
            if after.direction == 0 && after.branch == before.branch {
                // A mark can fall exactly on a turn, which the next cell then has to notice.
                after.direction = before.direction;
            }
            previous = Some(after);
            self.search_cell(cell, Bracket { before, after }, &mut found)?;
        }
        found.retain(|&x| from < x && x < to);
        found.sort_by(Position::total_cmp);
        found.dedup();
        Ok(found)
    }

    fn course(&self, x: Position) -> Course {
        let y = (self.f)(Jet::variable(x, 1.0));
        let sign = i8::from(y.slope() > 0.0) - i8::from(y.slope() < 0.0);
        Course { x, value: y.get(), branch: y.branch(), direction: if self.finds_turns { sign } else { 0 } }
    }

    /// Adds a cell's changes to those `found`. Each side of a change is searched again for more.
    fn search_cell(&self, cell: Cell, whole: Bracket, found: &mut Vec<Position>) -> Result<()> {
        let mut pending = vec![(whole, 0)];
        while let Some((bracket, depth)) = pending.pop() {
            if !bracket.is_searchable() {
                continue;
            }
            let may_divide = depth < MOST_DIVISIONS;
            let gap = if bracket.before.differs(&bracket.after) {
                let gap = self.narrowed(bracket);
                found.push(self.place(gap, bracket));
                gap
            } else if may_divide && bracket.doubles_back() {
                let centre = self.course(cell.between(bracket.before.x, bracket.after.x).centre());
                Bracket { before: centre, after: centre }
            } else {
                continue;
            };
            if found.len() > MOST_BREAKS {
                return Err(Error::NeedsDraws);
            }
            if may_divide {
                pending.push((Bracket { after: gap.before, ..bracket }, depth + 1));
                pending.push((Bracket { before: gap.after, ..bracket }, depth + 1));
            }
        }
        Ok(())
    }

    /// Narrows a change of course to two neighbouring doubles.
    fn narrowed(&self, mut bracket: Bracket) -> Bracket {
        let start = bracket.before;
        loop {
            let (lower, upper) = (bracket.before.x.get(), bracket.after.x.get());
            let centre = if lower < 0.0 && upper > 0.0 { 0.0 } else { middle(lower, upper, true) };
            if !(lower < centre && centre < upper) {
                return bracket;
            }
            let here = self.course(centre.into());
            // Where the slope underflows beside a turn at zero, the turn is at zero.
            let is_past_zero = here.direction == 0 && centre >= 0.0 && start.branch == bracket.after.branch;
            bracket = bracket.cut_at(here, here.differs(&start) || is_past_zero);
        }
    }

    /// The position of a change that has been narrowed from `wide` to a `gap` between two doubles.
    fn place(&self, gap: Bracket, wide: Bracket) -> Position {
        // A function is steep beside a zero too, but there it is not high.
        let is_pole = self.finds_turns && gap.height() > wide.height() && self.is_steep(gap);
        if is_pole { self.between_doubles(gap) } else { self.on_a_double(gap) }
    }

    /// Whether the function is finite on both sides of a change, and yet steep on both.
    fn is_steep(&self, Bracket { before, after }: Bracket) -> bool {
        let leaps = |from: Course, to: f64| (self.course(to.into()).value / from.value - 1.0).abs() > STEEP;
        (before.value + after.value).is_finite()
            && leaps(before, before.x.get().next_down())
            && leaps(after, after.x.get().next_up())
    }

    /// Narrows a change of course further, for a pole that no double holds, such as that of 1 / (100x − 14).
    fn between_doubles(&self, mut gap: Bracket) -> Position {
        for _ in 0..f64::MANTISSA_DIGITS {
            let here = self.course(gap.before.x + gap.after.x.minus(gap.before.x) / 2.0);
            gap = gap.cut_at(here, here.differs(&gap.before));
        }
        gap.after.x
    }

    /// Of two neighbouring doubles, the one at which the change really happens, if either. Zero is always preferred.
    fn on_a_double(&self, Bracket { before, after }: Bracket) -> Position {
        let changes_at_once = self.course(before.x.nudged(1.0)).differs(&before);
        let is_singular = !before.value.is_finite() && after.value.is_finite();
        let is_level = before.direction == 0 && after.direction != 0;
        let is_before = changes_at_once || is_singular || is_level || before.x.get() == 0.0;
        if is_before && after.x.get() != 0.0 { before.x } else { after.x }
    }
}
