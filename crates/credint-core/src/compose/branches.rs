//! Splitting a function into the stretches on which it is smooth and monotone.

use crate::numeric::{Cell, Mesh, Rising};
use crate::{Error, Jet, Position, Result, Univariate};

pub(crate) type Function<'a> = &'a dyn Fn(Jet) -> Jet;

/// A function with more kinks, poles and turns than this is refused.
const MOST_BREAKS: usize = 5000;
/// A function that changes by this share of itself from one double to the next is beside a pole or a zero.
const STEEP: f64 = 1e-6;

/// A stretch on which the function is smooth and monotone, or undefined.
#[derive(Debug, Clone)]
pub(crate) struct Branch {
    pub lower: Position,
    pub upper: Position,
    /// Arguments, ascending from just inside one end to just inside the other, and the values there.
    pub table: Vec<(Position, Position)>,
}

/// The distribution's mesh, made finer because the function has features of its own.
fn fine_mesh(distribution: &(impl Univariate + ?Sized)) -> Mesh {
    let mesh = Mesh::for_scan(distribution);
    let (lower, upper) = mesh.range();
    let mut marks = mesh.marks.clone();
    for cell in mesh.cells(lower, upper) {
        if cell.width().is_finite() {
            marks.push(cell.centre().get());
        } else {
            let (end, side) =
                if cell.lower.get().is_finite() { (cell.lower.get(), 1.0) } else { (cell.upper.get(), -1.0) };
            let span =
                mesh.marks.first().zip(mesh.marks.last()).map_or(1.0, |(a, b)| b - a).max(1e-15 * end.abs());
            marks.extend([0.25, 1.0, 4.0, 1e2, 1e4, 1e8, 1e16].map(|step| end + side * step * span));
        }
    }
    Mesh::new(lower.get(), upper.get(), mesh.breaks, marks)
}

/// Where `f` has a kink, a jump, a pole or a turn, within a distribution's support.
pub(crate) fn breaks_of(distribution: &(impl Univariate + ?Sized), f: Function<'_>) -> Result<Vec<Position>> {
    let mut breaks = changes(&fine_mesh(distribution), f, true)?;
    // A smooth turn needs no break; a double pole looks like one, and does.
    breaks.retain(|&x| {
        let (before, after) =
            (f(Position::from(x.get().next_down()).into()), f(Position::from(x.get().next_up()).into()));
        before.branch() != after.branch() || !(f(x.into()).get().abs() < 1e20)
    });
    Ok(breaks)
}

/// Where `f` has a kink, a jump or a simple pole.
pub(crate) fn breaks_on(mesh: &Mesh, f: Function<'_>) -> Result<Vec<Position>> {
    changes(mesh, f, false)
}

/// Which branch of its formula a function is on, and which way it is going (0 if that cannot be told).
#[derive(Clone, Copy)]
struct Course {
    x: Position,
    value: f64,
    branch: u64,
    direction: i8,
}

impl Course {
    fn differs(&self, other: &Self) -> bool {
        self.branch != other.branch || self.direction * other.direction < 0
    }
}

fn changes(mesh: &Mesh, f: Function<'_>, with_turns: bool) -> Result<Vec<Position>> {
    let course = |x: Position| {
        let y = f(Jet::variable(x, 1.0));
        let direction = i8::from(with_turns && y.slope() > 0.0) - i8::from(with_turns && y.slope() < 0.0);
        Course { x, value: y.get(), branch: y.branch(), direction }
    };
    let (from, to) = mesh.range();
    let mut found = Vec::new();
    let mut previous: Option<Course> = None;
    for cell in mesh.cells(from, to) {
        let (lower, upper) = cell.inner_ends();
        let start = previous.filter(|_| cell.lower != cell.behind).unwrap_or_else(|| course(lower));
        let mut end = course(upper);
        if end.direction == 0 && end.branch == start.branch {
            // A mark can fall exactly on a turn, which the next cell then has to notice.
            end.direction = start.direction;
        }
        previous = Some(end);
        let mut pending = vec![(start, end, 0)];
        while let Some((a, b, depth)) = pending.pop().filter(|_| found.len() <= MOST_BREAKS) {
            if a.x.get() >= b.x.get() || a.x.get().abs().max(b.x.get().abs()) > 1e300 {
                continue;
            } else if a.differs(&b) {
                let (before, after) = bisect(a, b, &course);
                let is_high = before.value.abs().min(after.value.abs()) > a.value.abs().min(b.value.abs());
                found.push(match with_turns && is_high && is_steep(&before, &after, &course) {
                    true => between_doubles(before, after, &course),
                    false => simpler(&before, &after, &course),
                });
                pending.extend(
                    [(a, before, depth + 1), (after, b, depth + 1)].into_iter().filter(|_| depth < 12),
                );
            } else if depth < 12
                && f64::from(a.direction) * (b.value - a.value) < -1e-9 * (a.value.abs() + b.value.abs())
            {
                // The value went against the slope at both ends, so there are two turns between them.
                let centre = course(cell.between(a.x, b.x).centre());
                pending.extend([(a, centre, depth + 1), (centre, b, depth + 1)]);
            }
        }
    }
    if found.len() > MOST_BREAKS {
        return Err(Error::NeedsDraws);
    }
    found.retain(|&x| from < x && x < to);
    found.sort_by(Position::total_cmp);
    found.dedup();
    Ok(found)
}

/// Narrows a change of course to two neighbouring doubles.
fn bisect(mut a: Course, mut b: Course, course: &dyn Fn(Position) -> Course) -> (Course, Course) {
    let start = a;
    loop {
        let (lower, upper) = (a.x.get(), b.x.get());
        let centre =
            if lower < 0.0 && upper > 0.0 { 0.0 } else { crate::numeric::middle(lower, upper, true) };
        if !(lower < centre && centre < upper) {
            return (a, b);
        }
        let here = course(centre.into());
        // Where the slope underflows beside a turn at zero, the turn is at zero.
        let is_past =
            here.differs(&start) || (here.direction == 0 && centre >= 0.0 && start.branch == b.branch);
        *(if is_past { &mut b } else { &mut a }) = here;
    }
}

/// Whether the function is finite on both sides of a change, and yet steep on both.
fn is_steep(before: &Course, after: &Course, course: &dyn Fn(Position) -> Course) -> bool {
    let changes = |from: &Course, to: f64| (course(to.into()).value / from.value - 1.0).abs() > STEEP;
    (before.value + after.value).is_finite()
        && changes(before, before.x.get().next_down())
        && changes(after, after.x.get().next_up())
}

/// Narrows a change of course further, for a pole that no double holds, such as that of 1 / (100x − 14).
fn between_doubles(mut before: Course, mut after: Course, course: &dyn Fn(Position) -> Course) -> Position {
    for _ in 0..f64::MANTISSA_DIGITS {
        let here = course(before.x + after.x.minus(before.x) / 2.0);
        *(if here.differs(&before) { &mut after } else { &mut before }) = here;
    }
    after.x
}

/// Of two neighbouring doubles, the one at which the change really happens, if either.
fn simpler(before: &Course, after: &Course, course: &dyn Fn(Position) -> Course) -> Position {
    let just_past = course(before.x.nudged(1.0));
    let is_before =
        !before.value.is_finite() && after.value.is_finite() || before.direction == 0 && after.direction != 0;
    if after.x.get() == 0.0 || !(is_before || just_past.differs(before) || before.x.get() == 0.0) {
        after.x
    } else {
        before.x
    }
}

/// The mesh, halved wherever there is mass and `f` strays from the cubic through a cell's ends, as a wave does.
fn resolving(mesh: Mesh, distribution: &(impl Univariate + ?Sized), f: Function<'_>) -> Result<Mesh> {
    let (from, to) = mesh.range();
    let is_inner = |cell: &Cell| cell.width().is_finite() && cell.pivot().is_none();
    let mut pending: Vec<(Cell, u32)> =
        mesh.cells(from, to).into_iter().filter(is_inner).map(|cell| (cell, 0)).collect();
    let mut marks = mesh.marks;
    while let Some((cell, depth)) = pending.pop() {
        let centre = cell.centre();
        let [a, m, b] = [cell.lower, centre, cell.upper].map(|x| f(Jet::variable(x, cell.width())));
        let (first, second) = (m.position().minus(a.position()), b.position().minus(m.position()));
        let value_miss = (first - second) / 2.0 - (a.slope() - b.slope()) / 8.0;
        let slope_miss = m.slope() - 1.5 * (first + second) + (a.slope() + b.slope()) / 4.0;
        let strays = value_miss.abs() + slope_miss.abs() / 4.0
            > 0.2 * (first.abs() + second.abs()) + 1e-9 * m.get().abs();
        let is_smooth = a.branch() == m.branch() && m.branch() == b.branch();
        // A kink or a pole strays at every depth, but in only one half.
        if strays
            && depth < if is_smooth { 16 } else { 6 }
            && distribution.tails(cell.lower).until(distribution.tails(cell.upper)) > 1e-17
        {
            marks.push(centre.get());
            pending.extend(
                [cell.between(cell.lower, centre), cell.between(centre, cell.upper)]
                    .map(|half| (half, depth + 1)),
            );
        }
        if marks.len() > 20 * MOST_BREAKS {
            return Err(Error::NeedsDraws);
        }
    }
    Ok(Mesh::new(from.get(), to.get(), mesh.breaks, marks))
}

/// Whether the slope inside a cell goes against the `rise` across it, so that turns were stepped over.
fn is_aliased(f: Function<'_>, cell: Cell, rise: f64) -> bool {
    let centre = cell.centre();
    let here = f(Jet::variable(centre, cell.width().min(centre.get().abs().max(1.0))));
    rise * here.slope() < 0.0 && here.slope().abs().min(rise.abs()) > 1e-9 * here.get().abs()
}

/// The branches of `f` over a distribution's support.
pub(crate) fn split(distribution: &(impl Univariate + ?Sized), f: Function<'_>) -> Result<Vec<Branch>> {
    let fine = resolving(fine_mesh(distribution), distribution, f)?;
    let (from, to) = fine.range();
    // A function that levels off without turning, like x·x·x, makes a pole too.
    let level = (f(Jet::variable(Position::ZERO, 1.0)).slope() == 0.0).then_some(Position::ZERO);
    let breaks = changes(&fine, f, true)?.into_iter().chain(level).chain(fine.breaks);
    let mesh = Mesh::new(from.get(), to.get(), breaks, fine.marks);
    let mut branches: Vec<Branch> = Vec::new();
    for cell in mesh.cells(from, to) {
        let (lower, upper) = cell.inner_ends();
        if cell.lower == cell.behind {
            branches.push(Branch {
                lower: cell.behind,
                upper: cell.ahead,
                table: vec![(lower, f(lower.into()).position())],
            });
        }
        if let Some(Branch { table, .. }) = branches.last_mut() {
            let (start, end) = (table[table.len() - 1].1, f(upper.into()).position());
            if is_aliased(f, cell.between(lower, upper), end.minus(start))
                && distribution.tails(lower).until(distribution.tails(upper)) > 1e-13
            {
                return Err(Error::NeedsDraws);
            }
            table.push((upper, end));
        }
    }
    for branch in &mut branches {
        // The far ends may be lost to overflow though the rest is fine.
        if branch.table.iter().filter(|(_, y)| !y.get().is_nan()).count() >= 2 {
            branch.table.retain(|(_, y)| !y.get().is_nan());
        }
    }
    Ok(branches)
}

impl Branch {
    pub fn is_defined(&self) -> bool {
        self.table.iter().all(|(_, y)| !y.get().is_nan())
    }

    /// The values just inside the lower and the upper end.
    pub fn end_values(&self) -> (Position, Position) {
        (self.table[0].1, self.table[self.table.len() - 1].1)
    }

    pub fn is_rising(&self) -> bool {
        let (first, last) = self.end_values();
        first <= last
    }

    /// The argument at which `f` takes the value `y`, or the nearer end if it never does.
    pub fn invert(&self, f: Function<'_>, y: Position) -> Result<Position> {
        let sign = if self.is_rising() { 1.0 } else { -1.0 };
        let next = self.table.partition_point(|&(_, value)| if sign > 0.0 { value < y } else { value > y });
        let Some((&(lower, from), &(upper, to))) =
            self.table.get(next.wrapping_sub(1)).zip(self.table.get(next))
        else {
            return Ok(if next == 0 { self.lower } else { self.upper });
        };
        if to == y {
            return Ok(upper);
        }
        let cell = Cell { lower, upper, behind: self.lower, ahead: self.upper };
        let share = y.minus(from) / to.minus(from);
        // Measured in logs from the nearer end's value, a power law is a straight line.
        let (first, last) = self.end_values();
        let limit = [first, last]
            .into_iter()
            .map(Position::get)
            .map(|end| if end.abs() < 1e-150 { 0.0 } else { end });
        let limit = limit
            .min_by(|a, b| y.minus(*a).abs().total_cmp(&y.minus(*b).abs()))
            .filter(|end| end.abs() < 1e150)
            .unwrap_or(0.0);
        let in_logs = !(0.25..=4.0).contains(&(to.minus(limit) / from.minus(limit)))
            && to.minus(limit) * from.minus(limit).signum() >= 0.0;
        let share = if share > 0.0 && share < 1.0 && !in_logs { share } else { 0.5 };
        let x = cell.solve(
            "the inverse of the transform",
            share,
            if in_logs {
                4.0 * f64::EPSILON
            } else {
                2.0 * f64::EPSILON * y.minus(limit).abs().min(y.get().abs())
            },
            |x| {
                let step = self.step_at(x);
                let here = f(Jet::variable(x, step));
                let (gap, distance) = (here.position().minus(y), y.minus(limit));
                Ok(if in_logs && distance != 0.0 {
                    let ln_ratio = if (gap / distance).abs() < 0.5 {
                        (gap / distance).ln_1p()
                    } else {
                        (here.position().minus(limit) / distance).max(0.0).ln()
                    };
                    Rising {
                        value: sign * distance.signum() * ln_ratio,
                        slope: (here.slope() / here.position().minus(limit)).abs() / step,
                    }
                } else {
                    Rising { value: sign * gap, slope: here.slope().abs() / step }
                })
            },
        )?;
        // A wide cell has no use for digits beyond a double, and they would crowd out the 1 in x + 1.
        let is_wide = cell.origin() == Position::ZERO && cell.width() > x.get().abs() / 2.0;
        Ok(if is_wide { x.get().into() } else { x })
    }

    /// A step for derivatives at `x` that keeps them within the range of doubles.
    pub fn step_at(&self, x: Position) -> f64 {
        x.minus(self.lower)
            .abs()
            .min(x.minus(self.upper).abs())
            .min(x.get().abs().max(1.0))
            .max(f64::MIN_POSITIVE)
    }
}
