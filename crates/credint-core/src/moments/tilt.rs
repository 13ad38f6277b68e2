//! Following a fast-growing function's product with a density, which can peak far beyond the density's own marks.

use crate::compose::branches::Function;
use crate::{Kind, Support, Univariate};

/// A product is followed until it is this far below its top, in logs.
const FALL: f64 = 40.0;
/// Past its peak, it is followed for no more than this many steps. The integral's own tails then take over.
const MOST_FALLING_STEPS: usize = 24;
const MOST_STEPS: usize = 2000;
/// Each step is this much longer than the last, so that a peak a thousand sds out is still resolved.
const GROWTH: f64 = 1.05;
/// A product whose log is larger than this in size is integrated in units of its top.
const LARGEST_PLAIN: f64 = 500.0;

/// Where an integrand must also be looked at, and the log of the unit that keeps it within doubles.
pub(super) struct Tilt {
    pub marks: Vec<f64>,
    pub ln_unit: f64,
}

pub(super) fn follow(distribution: &dyn Univariate, f: Function<'_>) -> Tilt {
    let Support { lower, upper, kind } = distribution.support();
    let whole = |x: f64| if kind == Kind::Integer { x.round() } else { x };
    let height = |x: f64, step: f64| {
        let ln_width = if kind == Kind::Continuous { step.abs().ln() } else { 0.0 };
        f(x.into()).ln_abs() + distribution.ln_density(x) + ln_width
    };
    let own = if kind == Kind::Empirical { vec![lower, lower, upper] } else { distribution.landmarks() };
    let heights = own.windows(2).map(|pair| height(whole(pair[1]), pair[1] - pair[0]));
    let mut top = heights.filter(|height| height.is_finite()).fold(f64::NEG_INFINITY, f64::max);
    let outermost = [
        own.first_chunk().map(|&[end, inner]| (end, inner, lower)),
        own.last_chunk().map(|&[inner, end]| (end, inner, upper)),
    ];
    let mut marks = Vec::new();
    for (end, inner, bound) in outermost.into_iter().flatten().filter(|_| kind != Kind::Empirical) {
        let (mut x, mut step) = (whole(end), end - inner);
        let mut last = height(x, step);
        let mut falling = if last > top - FALL / 2.0 { 0 } else { MOST_FALLING_STEPS };
        for _ in 0..MOST_STEPS {
            if falling == MOST_FALLING_STEPS || !last.is_finite() {
                break;
            }
            let next = whole(if (bound - x) / step > 2.0 { x + step } else { x.midpoint(bound) });
            let here = height(next, next - x);
            if next == x || !here.is_finite() || (here < last && here < top - FALL) {
                break;
            }
            marks.push(next);
            top = top.max(here);
            falling = if here < top { falling + 1 } else { 0 };
            (x, step, last) = (next, step * GROWTH, here);
        }
    }
    let ln_unit = if top.abs() > LARGEST_PLAIN && top.is_finite() { top } else { 0.0 };
    Tilt { marks: marks.into_iter().step_by(2).collect(), ln_unit }
}
