//! The smallest set of counts that holds a mass.

use super::landscape::Landscape;
use crate::numeric::invert::first_integer;
use crate::{Interval, Mass, Piece, Region, Result, Tails, Univariate};

/// Log probabilities closer than this are tied.
const TIE: f64 = 1e-13;

/// Counts whose probabilities fall steadily away from `peak`.
#[derive(Debug, Clone, Copy)]
struct Slope {
    peak: f64,
    /// +1 or −1.
    away: f64,
    /// This many counts, from the peak on, are known to be in the region.
    taken: f64,
    /// No more than this many can be.
    possible: f64,
}

impl Slope {
    fn count(&self, steps: f64) -> f64 {
        self.peak + self.away * steps
    }
}

/// Bisects on the level, and inside each monotone stretch on the count, so that nothing is tabulated.
pub(super) fn solve(
    distribution: &(impl Univariate + ?Sized),
    landscape: &Landscape,
    mass: Mass,
) -> Result<Region> {
    let holds_mass = |runs: &[(f64, f64)]| {
        let (pieces, outside) = weigh(distribution, runs);
        let inside: f64 = pieces.iter().map(|piece| piece.mass).sum();
        if mass.get() > 0.5 {
            outside <= mass.outside() * (1.0 + 1e-13)
        } else {
            inside >= mass.get() * (1.0 - 1e-13)
        }
    };
    let mut slopes = slopes(landscape);
    let reach = |slope: &Slope, level: f64| {
        let is_lower = |steps: f64| distribution.ln_density(slope.count(steps)) < level;
        first_integer(slope.taken - 1.0, slope.possible, is_lower).unwrap_or(slope.possible)
    };
    let open = |slope: &Slope| slope.possible - slope.taken;
    while let Some(widest) =
        slopes.iter().filter(|slope| open(slope) > 0.0).max_by(|a, b| open(a).total_cmp(&open(b)))
    {
        // An unbounded stretch is entered by doubling.
        let steps = widest.taken + (open(widest) / 2.0).floor().min(4.0 * widest.taken + 64.0);
        let level = distribution.ln_density(widest.count(steps));
        let margin = if level.is_finite() { TIE * (1.0 + level.abs()) } else { 0.0 };
        let with: Vec<f64> = slopes.iter().map(|slope| reach(slope, level - margin)).collect();
        if !holds_mass(&runs(&slopes, &with)) {
            let before: f64 = slopes.iter().map(open).sum();
            slopes.iter_mut().zip(with).for_each(|(slope, steps)| slope.taken = steps);
            if slopes.iter().map(open).sum::<f64>() >= before && steps > 1e15 {
                break;
            }
            continue;
        }
        let without: Vec<f64> =
            slopes.iter().map(|slope| reach(slope, (level + margin).max(f64::MIN))).collect();
        if holds_mass(&runs(&slopes, &without)) {
            slopes.iter_mut().zip(without).for_each(|(slope, steps)| slope.possible = steps);
            continue;
        }
        let tied: f64 = with.iter().zip(&without).map(|(with, without)| with - without).sum();
        let choose = |wanted: f64| with_ties(&slopes, &without, &with, wanted);
        let wanted = first_integer(0.0, tied, |wanted| holds_mass(&choose(wanted)))?;
        let (pieces, outside) = weigh(distribution, &choose(wanted));
        let held = if outside < 0.5 { 1.0 - outside } else { pieces.iter().map(|piece| piece.mass).sum() };
        return Region::new(pieces, held, wanted == tied);
    }
    Err(crate::Error::Accuracy("the highest-probability set"))
}

fn slopes(landscape: &Landscape) -> Vec<Slope> {
    let knots = &landscape.knots;
    let mut slopes = Vec::new();
    let mut add = |first: f64, last: f64, rising: bool| {
        let (peak, away) = if rising { (last, -1.0) } else { (first, 1.0) };
        slopes.push(Slope { peak, away, taken: 0.0, possible: last - first + 1.0 });
    };
    let (mut first, mut rising) = (knots[0].x.get(), None);
    for pair in knots.windows(2) {
        let change = pair[1].height - pair[0].height;
        if change.abs() > TIE * (1.0 + pair[0].height.abs().min(pair[1].height.abs())) {
            if rising == Some(change < 0.0) {
                add(first, pair[0].x.get(), change < 0.0);
                first = pair[0].x.get() + 1.0;
            }
            rising = Some(change > 0.0);
        }
    }
    add(first, knots[knots.len() - 1].x.get(), rising == Some(true));
    slopes
}

/// The runs of counts made by taking so many steps down each slope.
fn runs(slopes: &[Slope], steps: &[f64]) -> Vec<(f64, f64)> {
    merged(slopes.iter().zip(steps).filter_map(|(slope, &steps)| span(slope, 0.0, steps)).collect())
}

fn span(slope: &Slope, from: f64, to: f64) -> Option<(f64, f64)> {
    let (a, b) = (slope.count(from), slope.count(to - 1.0));
    (to > from).then_some((a.min(b), a.max(b)))
}

fn merged(mut runs: Vec<(f64, f64)>) -> Vec<(f64, f64)> {
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    runs.dedup_by(|next, run| {
        let touches = next.0 <= run.1 + 1.0;
        if touches {
            run.1 = next.1;
        }
        touches
    });
    runs
}

/// The counts above the level and `wanted` of those tied at it: the lowest, or the centre of one flat run.
fn with_ties(slopes: &[Slope], without: &[f64], with: &[f64], mut wanted: f64) -> Vec<(f64, f64)> {
    let mut chosen = runs(slopes, without);
    let tied = merged((0..slopes.len()).filter_map(|i| span(&slopes[i], without[i], with[i])).collect());
    for (first, last) in tied {
        let taken = wanted.min(last - first + 1.0);
        let spare = last - first + 1.0 - taken;
        let start = if chosen.iter().any(|run| run.1 + 1.0 == first) {
            first
        } else if chosen.iter().any(|run| run.0 - 1.0 == last) {
            first + spare
        } else {
            first + (spare / 2.0).floor()
        };
        chosen.extend((taken > 0.0).then_some((start, start + taken - 1.0)));
        wanted -= taken;
    }
    merged(chosen)
}

/// The runs as pieces, and the probability outside them.
fn weigh(distribution: &(impl Univariate + ?Sized), runs: &[(f64, f64)]) -> (Vec<Piece>, f64) {
    let (mut outside, mut previous) = (0.0, Tails::BEFORE);
    let mut pieces = Vec::with_capacity(runs.len());
    for &(first, last) in runs {
        let (before, after) = (distribution.tails((first - 1.0).into()), distribution.tails(last.into()));
        let mass = if first == last { distribution.ln_density(first).exp() } else { before.until(after) };
        pieces.push(Piece { interval: Interval::between(first, last), mass });
        outside += previous.until(before);
        previous = after;
    }
    (pieces, outside + previous.above)
}
