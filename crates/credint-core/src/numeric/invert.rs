//! Quantiles, by inverting the tails.

use super::root::{Rising, find_root, middle};
use crate::{Error, Kind, Position, Result, Tails, Univariate, check};

/// A quantile, named by the probability on one side of it.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Tail {
    Below(f64),
    Above(f64),
}

impl Tail {
    /// The same quantile, named by the smaller of its tails. Fails unless the probability is one.
    pub fn smaller(self) -> Result<Self> {
        let (Self::Below(p) | Self::Above(p)) = self;
        check::probability("a quantile's probability", p)?;
        Ok(match self {
            Self::Below(p) if p > 0.5 => Self::Above(1.0 - p),
            Self::Above(p) if p > 0.5 => Self::Below(1.0 - p),
            same => same,
        })
    }

    pub fn mirrored(self) -> Self {
        match self {
            Self::Below(p) => Self::Above(p),
            Self::Above(p) => Self::Below(p),
        }
    }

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
pub(crate) fn quantile(distribution: &(impl Univariate + ?Sized), tail: Tail, marks: &[f64]) -> Result<f64> {
    let support = distribution.support();
    let tail = match tail.smaller()? {
        Tail::Below(0.0) => return Ok(support.lower),
        Tail::Above(0.0) => return Ok(support.upper),
        tail => tail,
    };
    let excess = |x: f64| tail.excess(distribution.tails(x.into()));
    let mut marks = &marks[marks.partition_point(|&x| x <= support.lower)
        ..marks.partition_point(|&x| x < support.upper).max(marks.partition_point(|&x| x <= support.lower))];
    // A count's cdf can equal the target exactly, which rounding must not hide.
    let slack = if support.is_continuous() { 0.0 } else { 1e-14 };
    let (mut lower, mut upper) = ((support.lower, f64::NAN), (support.upper, f64::NAN));
    while !marks.is_empty() {
        let half = marks.len() / 2;
        let probe = (marks[half], excess(marks[half]).0);
        if probe.1 < -slack {
            (lower, marks) = (probe, &marks[half + 1..]);
        } else {
            (upper, marks) = (probe, &marks[..half]);
        }
    }
    if support.kind == Kind::Integer {
        let below = if lower.1.is_nan() { lower.0 - 1.0 } else { lower.0.floor() };
        return first_integer(below, upper.0.floor(), |k| excess(k).0 >= -slack);
    }
    let guess = match (lower.0.is_finite(), upper.0.is_finite()) {
        (true, true) => lower.0 + (upper.0 - lower.0) * lower.1 / (lower.1 - upper.1),
        (true, false) => lower.0 + lower.0.abs().max(1e-3) / 8.0,
        (false, true) => upper.0 - upper.0.abs().max(1e-3) / 8.0,
        (false, false) => 0.0,
    };
    let mut miss = 0.0;
    let root = find_root("a quantile", (lower.0, upper.0), guess, 4.0 * f64::EPSILON, |x| {
        let (value, tail) = excess(x);
        miss = value.abs();
        let slope = (distribution.ln_density(x) - tail.ln()).exp();
        // In a gap of the support, the least solution lies further down.
        Ok(Rising {
            value: if slope == 0.0 && value.abs() <= 4.0 * f64::EPSILON { 1.0 } else { value },
            slope,
        })
    })?;
    // Beside a pole one double holds a real share of the mass, and the nearest is found by its two half-way points.
    let is_past =
        |x: f64| tail.excess(distribution.tails(Position::sum(x, (x.next_up() - x) / 2.0))).0 >= 0.0;
    let near = [root.get().next_down(), root.get(), root.get().next_up()];
    let rounded = near.into_iter().filter(|x| miss > 1e-6 && x.is_normal()).find(|&x| is_past(x));
    // A bracket's end is never evaluated, so a root that converges on one may be the end itself.
    Ok(match rounded.unwrap_or(root.get()) {
        x if x.abs() < f64::MIN_POSITIVE => 0.0,
        x if x >= f64::MAX / 2.0 => f64::INFINITY,
        x if x <= f64::MIN / 2.0 => f64::NEG_INFINITY,
        x => x,
    })
}

/// The least integer in (`below`, `above`] at which `reached` holds; it holds at `above` and everywhere after.
pub(crate) fn first_integer(below: f64, above: f64, reached: impl Fn(f64) -> bool) -> Result<f64> {
    const LARGEST: f64 = 9e15;
    let (mut below, mut above) = (below.max(-LARGEST), above.min(LARGEST));
    while above - below > 1.0 {
        let is_wide = above - below > 1e15;
        let centre = if is_wide && below >= 0.0 {
            (2.0 * below + 16.0).min(above - 1.0)
        } else {
            middle(below, above, false).floor()
        };
        *(if reached(centre) { &mut above } else { &mut below }) = centre;
    }
    if above < LARGEST && below > -LARGEST {
        Ok(above + 0.0)
    } else {
        Err(Error::Accuracy("a count above 9e15"))
    }
}
