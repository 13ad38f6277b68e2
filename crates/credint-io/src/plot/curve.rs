//! Where to look at a distribution, and its outline there.

use credint::core::{Intervals, Kind, Univariate};

use super::figure::Points;

/// Segments of a curve, each a few pixels wide.
const STEPS: usize = 300;
/// More bars than this would run together.
const MOST_BARS: usize = 150;
/// A histogram of a few thousand draws is still smooth with this many.
const BINS: usize = 60;

/// A stretch of the x axis.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub lower: f64,
    pub upper: f64,
    /// Positions are logs to base 10, and heights are per decade, so that areas stay probabilities.
    pub is_logarithmic: bool,
}

impl Window {
    pub fn between(lower: f64, upper: f64) -> Self {
        let (lower, upper) = (lower.max(-1e300), upper.min(1e300));
        let margin = if upper > lower { 0.0 } else { (1e-3 * lower.abs()).max(1.0) };
        Self { lower: lower - margin, upper: upper + margin, is_logarithmic: false }
    }

    /// Both intervals with their flanks, but not the whole of a heavy tail.
    pub fn around(distribution: &dyn Univariate, intervals: &Intervals) -> Self {
        let (equal_tailed, span) = (intervals.equal_tailed, intervals.hpd.span());
        // Infinite draws have no place on an axis.
        let marks = if distribution.support().kind == Kind::Empirical {
            distribution.landmarks()
        } else {
            Vec::new()
        };
        let shown = |x: f64| {
            marks
                .first()
                .zip(marks.last())
                .filter(|_| x.is_infinite())
                .map_or(x, |(&least, &most)| x.clamp(least, most))
        };
        let far = intervals.mass.tail().min(0.025) / 50.0;
        let least = distribution.quantile(far).unwrap_or(span.lower()).min(span.lower());
        let most = distribution.upper_quantile(far).unwrap_or(span.upper()).max(span.upper());
        let (lower, upper) = (equal_tailed.lower().min(span.lower()), equal_tailed.upper().max(span.upper()));
        let [least, most, lower, upper] = [least, most, lower, upper].map(shown);
        let flank = (upper - lower) * (1.0 / intervals.mass.normal_score()).max(0.5);
        Self::between(least.max(lower - flank), most.min(upper + flank))
    }

    /// The windows of one posterior: one for each piece if they lie far apart, or a log scale for a long skew.
    pub fn for_one(distribution: &dyn Univariate, intervals: &Intervals) -> Vec<Self> {
        let (whole, pieces, equal_tailed) =
            (Self::around(distribution, intervals), intervals.hpd.pieces(), intervals.equal_tailed);
        let support = distribution.support();
        let clusters: Vec<_> = pieces
            .chunk_by(|a, b| b.interval.lower() - a.interval.upper() < 15.0 * intervals.hpd.width())
            .collect();
        if (2..=4).contains(&clusters.len()) && pieces.iter().all(|piece| piece.interval.width() > 0.0) {
            let window = |lower: f64, upper: f64| {
                Self::between(
                    (lower - 0.5 * (upper - lower)).max(support.lower),
                    (upper + 0.5 * (upper - lower)).min(support.upper),
                )
            };
            return clusters
                .iter()
                .map(|near| window(near[0].interval.lower(), near[near.len() - 1].interval.upper()))
                .collect();
        }
        let is_long = support.lower >= 0.0
            && equal_tailed.lower() > 1e-290
            && equal_tailed.upper() > 40.0 * intervals.median;
        if is_long && support.is_continuous() && pieces.len() == 1 {
            let (lower, upper) = (equal_tailed.lower().log10(), equal_tailed.upper().min(1e290).log10());
            let flank = 0.3 * (upper - lower);
            let (lower, upper) = (
                (lower - flank).max(support.lower.max(1e-300).log10()),
                (upper + flank).min(support.upper.min(1e300).log10()),
            );
            return vec![Self { lower, upper, is_logarithmic: true }];
        }
        vec![whole]
    }

    pub fn joined(self, other: Self) -> Self {
        Self::between(self.lower.min(other.lower), self.upper.max(other.upper))
    }

    pub fn width(self) -> f64 {
        self.upper - self.lower
    }

    pub fn position(self, x: f64) -> f64 {
        if self.is_logarithmic { x.log10() } else { x }
    }

    fn at(self, share: f64) -> f64 {
        (self.lower + share * self.width()).min(self.upper)
    }

    /// A density at even steps and at the `marks` that lie inside.
    pub fn trace(self, marks: &[f64], ln_density: impl Fn(f64) -> f64) -> Points {
        let inside = marks.iter().map(|&x| self.position(x)).filter(|&x| self.lower < x && x < self.upper);
        let mut positions: Vec<f64> =
            (0..=STEPS).map(|i| self.at(i as f64 / STEPS as f64)).chain(inside).collect();
        positions.sort_by(f64::total_cmp);
        positions.dedup();
        let height = |position: f64| match self.is_logarithmic {
            true => {
                (ln_density(10f64.powf(position)) + position * std::f64::consts::LN_10).exp()
                    * std::f64::consts::LN_10
            }
            false => ln_density(position).exp(),
        };
        positions
            .into_iter()
            .map(|position| (position, height(position)))
            .filter(|(_, y)| !y.is_nan())
            .collect()
    }
}

/// A distribution as it looks in a window.
pub(super) struct Outline {
    pub points: Points,
    /// Half a bar's width, where each value has a bar as high as its probability.
    pub half_bar: Option<f64>,
}

impl Outline {
    /// A curve for a density, bars for a few values, and a histogram for many.
    pub fn of(distribution: &dyn Univariate, window: Window) -> Self {
        let (kind, mut marks) = (distribution.support().kind, distribution.landmarks());
        if kind == Kind::Continuous {
            let support = distribution.support();
            let edges = distribution.breaks().into_iter().chain([support.lower, support.upper]);
            marks.extend(edges.flat_map(|x| [x.next_down(), x.next_up()]));
            return Self { points: window.trace(&marks, |x| distribution.ln_density(x)), half_bar: None };
        }
        if kind == Kind::Integer {
            marks = (0..=MOST_BARS).map(|i| window.lower.ceil() + i as f64).collect();
        }
        marks.retain(|x| (window.lower..=window.upper).contains(x));
        let gap = marks.windows(2).map(|pair| pair[1] - pair[0]).fold(window.width() / 2.0, f64::min);
        if marks.len() <= MOST_BARS && gap * 4.0 * MOST_BARS as f64 >= window.width() {
            let bar = |&x: &f64| (x - 0.4 * gap, x + 0.4 * gap, distribution.ln_density(x).exp());
            let corners =
                |(left, right, height)| [(left, 0.0), (left, height), (right, height), (right, 0.0)];
            return Self {
                points: marks.iter().map(bar).flat_map(corners).collect(),
                half_bar: Some(0.4 * gap),
            };
        }
        // Bins of a count hold equally many values, or the histogram would ripple.
        let (start, bin) = match marks.iter().all(|x| x.fract() == 0.0) {
            true => (window.lower.ceil() - 0.5, (window.width() / BINS as f64).ceil()),
            false => (window.lower, window.width() / BINS as f64),
        };
        let edges: Vec<f64> = (0..=BINS).map(|i| start + i as f64 * bin).collect();
        let step = |pair: &[f64]| {
            let height = distribution.tails(pair[0].into()).until(distribution.tails(pair[1].into())) / bin;
            [(pair[0], height), (pair[1], height)]
        };
        Self { points: edges.windows(2).flat_map(step).collect(), half_bar: None }
    }

    /// The highest point, and the height to show: less, if the peak is a pole or a needle that would flatten the rest.
    pub fn heights(&self, window: Window) -> (f64, f64) {
        let peak = self.points.iter().map(|point| point.1).fold(0.0, f64::max);
        let mut spans: Points =
            self.points.windows(2).map(|pair| (pair[0].1.min(pair[1].1), pair[1].0 - pair[0].0)).collect();
        spans.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut left = 0.02 * window.width();
        let shoulder = spans.iter().find(|(_, width)| {
            left -= width;
            left < 0.0
        });
        match shoulder.map(|(height, _)| 2.5 * height) {
            Some(cap) if self.half_bar.is_none() && cap > 0.0 && 2.0 * cap < peak => (peak, cap),
            _ => (peak, peak.min(1e300)),
        }
    }

    /// The part from `lower` to `upper`, with the whole of any bar at an end.
    pub fn part(&self, lower: f64, upper: f64) -> Points {
        let margin = 1.1 * self.half_bar.unwrap_or(0.0);
        let (lower, upper) = (lower - margin, upper + margin);
        let (first, end) = (
            self.points.partition_point(|point| point.0 < lower),
            self.points.partition_point(|point| point.0 <= upper),
        );
        let crossing = |next: usize, x: f64| {
            let (a, b) = (self.points.get(next.checked_sub(1)?)?, self.points.get(next)?);
            Some((x, a.1 + (b.1 - a.1) * (x - a.0) / (b.0 - a.0)))
        };
        crossing(first, lower)
            .into_iter()
            .chain(self.points[first..end.max(first)].iter().copied())
            .chain(crossing(end, upper))
            .collect()
    }
}
