//! Following a fast-growing function's product with a density, which can peak far beyond the density's own marks.

use crate::compose::branches::Function;
use crate::{Kind, Support, Univariate};

/// A product is followed until it is this far below its top, in logs.
const FALL: f64 = 40.0;
/// Past its peak, it is followed for no more than this many steps. The integral's own tails then take over.
const MOST_FALLING_STEPS: usize = 24;
/// Steps that grow this many times span 40 powers of ten.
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
    let mut product = Product { distribution, f, kind, top: f64::NEG_INFINITY, marks: Vec::new() };
    if kind == Kind::Empirical {
        product.survey(&[lower, lower, upper]);
    } else {
        let own = distribution.landmarks();
        product.survey(&own);
        if let Some(&[end, inner]) = own.first_chunk() {
            product.walk(end, end - inner, lower);
        }
        if let Some(&[inner, end]) = own.last_chunk() {
            product.walk(end, end - inner, upper);
        }
    }
    let Product { top, marks, .. } = product;
    let ln_unit = if top.abs() > LARGEST_PLAIN && top.is_finite() { top } else { 0.0 };
    Tilt { marks: marks.into_iter().step_by(2).collect(), ln_unit }
}

/// The function times the density, and what has been seen of it.
struct Product<'a> {
    distribution: &'a dyn Univariate,
    f: Function<'a>,
    kind: Kind,
    /// The greatest height so far.
    top: f64,
    marks: Vec<f64>,
}

impl Product<'_> {
    /// The nearest value that the distribution can take.
    fn nearest(&self, x: f64) -> f64 {
        if self.kind == Kind::Integer { x.round() } else { x }
    }

    /// The log of the product at `x`, times the width of a `step` if there is a density.
    fn height(&self, x: f64, step: f64) -> f64 {
        let ln_width = if self.kind == Kind::Continuous { step.abs().ln() } else { 0.0 };
        (self.f)(x.into()).ln_abs() + self.distribution.ln_density(x) + ln_width
    }

    /// Finds the top among the points after the first.
    fn survey(&mut self, points: &[f64]) {
        let heights = points.windows(2).map(|pair| self.height(self.nearest(pair[1]), pair[1] - pair[0]));
        self.top = heights.filter(|height| height.is_finite()).fold(f64::NEG_INFINITY, f64::max);
    }

    /// Adds marks from `start` toward `bound`, unless the product has already fallen half of the way there.
    fn walk(&mut self, start: f64, mut step: f64, bound: f64) {
        let mut x = self.nearest(start);
        let mut last = self.height(x, step);
        if !(last.is_finite() && last > self.top - FALL / 2.0) {
            return;
        }
        let mut falling_steps = 0;
        for _ in 0..MOST_STEPS {
            let has_room = (bound - x) / step > 2.0;
            let next = self.nearest(if has_room { x + step } else { x.midpoint(bound) });
            let here = self.height(next, next - x);
            let is_spent = here < last && here < self.top - FALL;
            if next == x || !here.is_finite() || is_spent {
                return;
            }
            self.marks.push(next);
            self.top = self.top.max(here);
            falling_steps = if here < self.top { falling_steps + 1 } else { 0 };
            if falling_steps == MOST_FALLING_STEPS {
                return;
            }
            (x, last) = (next, here);
            step *= GROWTH;
        }
    }
}
