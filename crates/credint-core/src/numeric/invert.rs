//! Quantiles, by inverting the tails.

#[cfg(test)]
mod tests;

use super::root::{Rising, find_root, middle};
use crate::{Error, Kind, Position, Result, Support, Tails, Univariate, check};

/// Just under 2⁵³, beyond which doubles skip integers.
pub(crate) const LARGEST_COUNT: f64 = 9e15;
/// A range of counts that is longer than this stands for one with no end.
pub(crate) const ENDLESS: f64 = 1e15;
/// The error aimed for in the log of a tail: its rounding.
const TOLERANCE: f64 = 4.0 * f64::EPSILON;
/// A count's cdf can equal the target exactly, so one that falls short by this share, its rounding, has reached it.
const COUNT_SLACK: f64 = 1e-14;
/// A root that misses its tail by more than this share lies beside a pole, where one double holds that much mass.
const COARSE_MISS: f64 = 1e-6;

/// A quantile, named by the probability on one side of it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Tail {
    Below(f64),
    Above(f64),
}

impl Tail {
    /// The same quantile, named by the smaller of its tails. Fails unless the probability is from 0 to 1.
    pub fn smaller(self) -> Result<Self> {
        let (Self::Below(p) | Self::Above(p)) = self;
        check::probability("a quantile's probability", p)?;
        Ok(match self {
            Self::Below(p) if p > 0.5 => Self::Above(1.0 - p),
            Self::Above(p) if p > 0.5 => Self::Below(1.0 - p),
            same => same,
        })
    }

    /// The same quantile of the mirror image.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Below(p) => Self::Above(p),
            Self::Above(p) => Self::Below(p),
        }
    }

    /// The same quantile of a standard normal.
    pub fn normal_score(self) -> f64 {
        match self {
            Self::Below(p) => super::special::normal_quantile(p),
            Self::Above(p) => -super::special::normal_quantile(p),
        }
    }

    /// How far past the quantile a point with these tails is, in logs, and the tail that says so.
    pub fn excess(self, tails: Tails) -> (f64, f64) {
        match self {
            Self::Below(p) => ((tails.below / p).ln(), tails.below),
            Self::Above(p) => (-(tails.above / p).ln(), tails.above),
        }
    }
}

/// The quantile at `tail`, bracketed first by the ascending `marks`.
pub(crate) fn quantile(distribution: &dyn Univariate, tail: Tail, marks: &[f64]) -> Result<f64> {
    let support = distribution.support();
    let tail = match tail.smaller()? {
        Tail::Below(0.0) => return Ok(support.lower),
        Tail::Above(0.0) => return Ok(support.upper),
        tail => tail,
    };
    let slack = if support.is_continuous() { 0.0 } else { COUNT_SLACK };
    let excess = |x: f64| tail.excess(distribution.tails(x.into())).0;
    let bracket = Bracket::among(marks, support, slack, excess);
    if support.kind == Kind::Integer {
        let Bracket { lower, upper } = bracket;
        // The support's own lower end has not been tried, and may be the answer.
        let below = if lower.excess.is_nan() { lower.x - 1.0 } else { lower.x.floor() };
        return first_integer(below, upper.x.floor(), |k| excess(k) >= -slack);
    }
    solve(distribution, tail, bracket).map(beyond_doubles)
}

/// A point, and how far past the quantile it is: NaN for an end of the support, which is not tried.
#[derive(Clone, Copy)]
struct Probe {
    x: f64,
    excess: f64,
}

/// Two points that a quantile lies between.
#[derive(Clone, Copy)]
struct Bracket {
    lower: Probe,
    upper: Probe,
}

impl Bracket {
    /// Bisects on the marks that are inside the support.
    fn among(marks: &[f64], support: Support, slack: f64, excess: impl Fn(f64) -> f64) -> Self {
        let start = marks.partition_point(|&x| x <= support.lower);
        let end = marks.partition_point(|&x| x < support.upper).max(start);
        let mut marks = &marks[start..end];
        let mut lower = Probe { x: support.lower, excess: f64::NAN };
        let mut upper = Probe { x: support.upper, excess: f64::NAN };
        while !marks.is_empty() {
            let half = marks.len() / 2;
            let probe = Probe { x: marks[half], excess: excess(marks[half]) };
            if probe.excess < -slack {
                lower = probe;
                marks = &marks[half + 1..];
            } else {
                upper = probe;
                marks = &marks[..half];
            }
        }
        Self { lower, upper }
    }

    /// On the line between its ends, or a short way from the only finite one.
    fn guess(self) -> f64 {
        /// An end at or near zero has no size to step by, so this stands in.
        const LEAST_SIZE: f64 = 1e-3;
        let Self { lower, upper } = self;
        let short_way = |x: f64| x.abs().max(LEAST_SIZE) / 8.0;
        match (lower.x.is_finite(), upper.x.is_finite()) {
            (true, true) => lower.x + (upper.x - lower.x) * lower.excess / (lower.excess - upper.excess),
            (true, false) => lower.x + short_way(lower.x),
            (false, true) => upper.x - short_way(upper.x),
            (false, false) => 0.0,
        }
    }
}

/// Newton's method on the log of the tail.
fn solve(distribution: &dyn Univariate, tail: Tail, bracket: Bracket) -> Result<f64> {
    let mut miss = 0.0;
    let root =
        find_root("a quantile", (bracket.lower.x, bracket.upper.x), bracket.guess(), TOLERANCE, |x| {
            let (excess, probability) = tail.excess(distribution.tails(x.into()));
            miss = excess.abs();
            let slope = (distribution.ln_density(x) - probability.ln()).exp();
            // In a gap of the support, the least solution lies further down.
            let is_in_gap = slope == 0.0 && miss <= TOLERANCE;
            Ok(Rising { value: if is_in_gap { 1.0 } else { excess }, slope })
        })?;
    Ok(if miss > COARSE_MISS { nearest_double(distribution, tail, root.get()) } else { root.get() })
}

/// Of `root` and its two neighbours, the first whose half-way point to the next double is past the quantile.
fn nearest_double(distribution: &dyn Univariate, tail: Tail, root: f64) -> f64 {
    let is_past = |x: f64| {
        let half_way = Position::sum(x, (x.next_up() - x) / 2.0);
        tail.excess(distribution.tails(half_way)).0 >= 0.0
    };
    [root.next_down(), root, root.next_up()]
        .into_iter()
        .find(|&x| x.is_normal() && is_past(x))
        .unwrap_or(root)
}

/// A bracket's end is never evaluated, so a root that converges on zero or infinity is that end itself.
fn beyond_doubles(root: f64) -> f64 {
    if root.abs() < f64::MIN_POSITIVE {
        0.0
    } else if root.abs() >= f64::MAX / 2.0 {
        f64::INFINITY.copysign(root)
    } else {
        root
    }
}

/// The least integer in (`below`, `above`] at which `reached` holds; it holds at `above` and everywhere after.
pub(crate) fn first_integer(below: f64, above: f64, reached: impl Fn(f64) -> bool) -> Result<f64> {
    let (mut below, mut above) = (below.max(-LARGEST_COUNT), above.min(LARGEST_COUNT));
    while above - below > 1.0 {
        // An endless range is entered by doubling, since its answer is usually small.
        let doubled = 2.0 * below + 16.0;
        let is_endless = above - below > ENDLESS && below >= 0.0;
        let probe = if is_endless && doubled < above { doubled } else { middle(below, above, false).floor() };
        if reached(probe) {
            above = probe;
        } else {
            below = probe;
        }
    }
    if above < LARGEST_COUNT && below > -LARGEST_COUNT {
        // Adding zero turns −0 into 0.
        Ok(above + 0.0)
    } else {
        Err(Error::Accuracy("a count above 9e15"))
    }
}
