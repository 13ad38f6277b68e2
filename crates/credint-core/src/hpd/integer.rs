//! The smallest set of counts that holds a mass.
//!
//! It bisects on the level, and inside each monotone stretch on the count, so that nothing is tabulated.

use super::knot::TIE;
use super::landscape::Landscape;
use crate::numeric::invert::{ENDLESS, first_integer};
use crate::{Error, Interval, Mass, Piece, Region, Result, Tails, Univariate};

/// A set that falls short of the mass by no more than this share holds it exactly, but for rounding.
const MASS_ROUNDING: f64 = 1e-13;

/// Counts whose probabilities fall steadily away from `peak`.
#[derive(Debug, Clone, Copy)]
struct Flank {
    peak: f64,
    /// +1 or −1.
    away: f64,
    /// This many counts, from the peak on, are known to be in the region.
    taken: f64,
    /// No more than this many can be.
    possible: f64,
}

impl Flank {
    fn new(Run { first, last }: Run, is_rising: bool) -> Self {
        let (peak, away) = if is_rising { (last, -1.0) } else { (first, 1.0) };
        Self { peak, away, taken: 0.0, possible: last - first + 1.0 }
    }

    fn count(&self, steps: f64) -> f64 {
        self.peak + self.away * steps
    }

    /// How many counts are still undecided.
    fn open(&self) -> f64 {
        self.possible - self.taken
    }

    /// How many steps down to try next: half-way through the undecided counts, or less, to enter an endless flank.
    fn next_probe(&self) -> f64 {
        self.taken + (self.open() / 2.0).floor().min(4.0 * self.taken + 64.0)
    }

    /// How many of its counts have a log probability of `level` or more.
    fn reach(&self, distribution: &dyn Univariate, level: f64) -> f64 {
        let is_lower = |steps: f64| distribution.ln_density(self.count(steps)) < level;
        first_integer(self.taken - 1.0, self.possible, is_lower).unwrap_or(self.possible)
    }

    /// The counts from `from` steps down, up to but not including `to`.
    fn run(&self, from: f64, to: f64) -> Option<Run> {
        let (a, b) = (self.count(from), self.count(to - 1.0));
        (to > from).then_some(Run { first: a.min(b), last: a.max(b) })
    }
}

/// Consecutive counts, both ends included.
#[derive(Debug, Clone, Copy)]
struct Run {
    first: f64,
    last: f64,
}

pub(super) fn solve(distribution: &dyn Univariate, landscape: &Landscape, mass: Mass) -> Result<Region> {
    let holds_mass = |runs: &[Run]| weigh(distribution, runs).holds(mass);
    let mut flanks = flanks(landscape);
    while let Some(widest) = widest_open(&flanks) {
        let steps = widest.next_probe();
        let level = distribution.ln_density(widest.count(steps));
        let margin = if level.is_finite() { TIE * (1.0 + level.abs()) } else { 0.0 };
        // How far down each flank the set goes with the counts that tie at the level, and then without them.
        let with: Vec<f64> = flanks.iter().map(|flank| flank.reach(distribution, level - margin)).collect();
        if !holds_mass(&runs(&flanks, &with)) {
            let open_before: f64 = flanks.iter().map(Flank::open).sum();
            for (flank, steps) in flanks.iter_mut().zip(with) {
                flank.taken = steps;
            }
            let is_stuck = flanks.iter().map(Flank::open).sum::<f64>() >= open_before;
            if is_stuck && steps > ENDLESS {
                break;
            }
            continue;
        }
        let just_above = (level + margin).max(f64::MIN);
        let without: Vec<f64> = flanks.iter().map(|flank| flank.reach(distribution, just_above)).collect();
        if holds_mass(&runs(&flanks, &without)) {
            for (flank, steps) in flanks.iter_mut().zip(without) {
                flank.possible = steps;
            }
            continue;
        }
        let tied: f64 = with.iter().zip(&without).map(|(with, without)| with - without).sum();
        let choose = |wanted: f64| with_ties(&flanks, &without, &with, wanted);
        let wanted = first_integer(0.0, tied, |wanted| holds_mass(&choose(wanted)))?;
        return weigh(distribution, &choose(wanted)).into_region(wanted == tied);
    }
    Err(Error::Accuracy("the highest-probability set"))
}

fn widest_open(flanks: &[Flank]) -> Option<&Flank> {
    flanks.iter().filter(|flank| flank.open() > 0.0).max_by(|a, b| a.open().total_cmp(&b.open()))
}

/// The support, cut wherever the probabilities change direction.
fn flanks(landscape: &Landscape) -> Vec<Flank> {
    let knots = &landscape.knots;
    let mut flanks = Vec::new();
    let mut first = knots[0].x.get();
    let mut was_rising = None;
    for pair in knots.windows(2) {
        let change = pair[1].height - pair[0].height;
        if change.abs() > TIE * (1.0 + pair[0].height.abs().min(pair[1].height.abs())) {
            let is_rising = change > 0.0;
            if was_rising == Some(!is_rising) {
                let last = pair[0].x.get();
                flanks.push(Flank::new(Run { first, last }, !is_rising));
                first = last + 1.0;
            }
            was_rising = Some(is_rising);
        }
    }
    let last = knots[knots.len() - 1].x.get();
    flanks.push(Flank::new(Run { first, last }, was_rising == Some(true)));
    flanks
}

/// The runs of counts made by taking so many steps down each flank.
fn runs(flanks: &[Flank], steps: &[f64]) -> Vec<Run> {
    merged(flanks.iter().zip(steps).filter_map(|(flank, &steps)| flank.run(0.0, steps)).collect())
}

/// Ascending, with neighbours that touch joined.
fn merged(mut runs: Vec<Run>) -> Vec<Run> {
    runs.sort_by(|a, b| a.first.total_cmp(&b.first));
    runs.dedup_by(|next, kept| {
        let touches = next.first <= kept.last + 1.0;
        if touches {
            kept.last = next.last;
        }
        touches
    });
    runs
}

/// The counts above the level and `wanted` of those tied at it: the lowest, or the centre of one flat run.
fn with_ties(flanks: &[Flank], without: &[f64], with: &[f64], mut wanted: f64) -> Vec<Run> {
    let mut chosen = runs(flanks, without);
    let tied = merged((0..flanks.len()).filter_map(|i| flanks[i].run(without[i], with[i])).collect());
    for Run { first, last } in tied {
        let length = last - first + 1.0;
        let taken = wanted.min(length);
        let spare = length - taken;
        let start = if chosen.iter().any(|run| run.last + 1.0 == first) {
            first
        } else if chosen.iter().any(|run| run.first - 1.0 == last) {
            first + spare
        } else {
            first + (spare / 2.0).floor()
        };
        if taken > 0.0 {
            chosen.push(Run { first: start, last: start + taken - 1.0 });
        }
        wanted -= taken;
    }
    merged(chosen)
}

/// Runs as pieces, and the probability outside them.
struct Weighed {
    pieces: Vec<Piece>,
    outside: f64,
}

impl Weighed {
    fn inside(&self) -> f64 {
        self.pieces.iter().map(|piece| piece.mass).sum()
    }

    /// Compares whichever side is smaller, which has more digits.
    fn holds(&self, mass: Mass) -> bool {
        if mass.get() > 0.5 {
            self.outside <= mass.outside() * (1.0 + MASS_ROUNDING)
        } else {
            self.inside() >= mass.get() * (1.0 - MASS_ROUNDING)
        }
    }

    fn into_region(self, is_unique: bool) -> Result<Region> {
        let held = if self.outside < 0.5 { 1.0 - self.outside } else { self.inside() };
        Region::new(self.pieces, held, is_unique)
    }
}

fn weigh(distribution: &dyn Univariate, runs: &[Run]) -> Weighed {
    let mut pieces = Vec::with_capacity(runs.len());
    let mut outside = 0.0;
    let mut previous = Tails::BEFORE;
    for &Run { first, last } in runs {
        let before = distribution.tails((first - 1.0).into());
        let after = distribution.tails(last.into());
        let mass = if first == last { distribution.ln_density(first).exp() } else { before.until(after) };
        pieces.push(Piece { interval: Interval::between(first, last), mass });
        outside += previous.until(before);
        previous = after;
    }
    Weighed { pieces, outside: outside + previous.above }
}
