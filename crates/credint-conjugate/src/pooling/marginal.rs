//! The groups' marginal likelihood, as a function of the population.

use std::marker::PhantomData;

use credint_core::{Error, Result};

use super::Poolable;

pub(super) struct Marginal<M> {
    /// Each distinct count and size, and how many groups have it.
    distinct: Vec<(f64, f64, f64)>,
    /// The centre under complete pooling.
    pub pooled_centre: f64,
    /// The log sizes beyond which the likelihood no longer changes shape.
    pub ln_sizes: (f64, f64),
    model: PhantomData<M>,
}

/// The top of one slice at a fixed size.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ridge {
    pub centre: f64,
    pub height: f64,
    /// The slice's sd in the centre, from its curvature.
    pub sd: f64,
}

impl<M: Poolable> Marginal<M> {
    pub fn new(groups: &[M]) -> Result<Self> {
        let mut distinct: Vec<(f64, f64, f64)> =
            groups.iter().map(M::totals).filter(|group| group.1 > 0.0).map(|(k, n)| (k, n, 1.0)).collect();
        if distinct.len() < 2 {
            return Err(Error::Improper("pooling needs at least two groups with data".into()));
        }
        let (count, size) =
            distinct.iter().fold((0.0, 0.0), |sums, group| (sums.0 + group.0, sums.1 + group.1));
        if !distinct.iter().any(|&(k, n, _)| M::unit_variance(k / n) > 0.0) {
            let why = "every group's count is at an extreme, so the groups say nothing of their population; give a proper prior";
            return Err(Error::Mismatch(why.into()));
        }
        distinct.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1)));
        distinct.dedup_by(|next, kept| {
            let is_same = (next.0, next.1) == (kept.0, kept.1);
            kept.2 += if is_same { next.2 } else { 0.0 };
            is_same
        });
        let pooled_centre = M::centre_of(count / size);
        // Past this size the population is far narrower than even the pooled estimate's error.
        let information = size * M::unit_variance(count / size);
        let largest = (information * M::spread(pooled_centre, 1.0).powi(2)).ln() + 8.0;
        Ok(Self { distinct, pooled_centre, ln_sizes: (-9.0, largest.clamp(0.0, 30.0)), model: PhantomData })
    }

    pub fn distinct_groups(&self) -> usize {
        self.distinct.len()
    }

    /// The number of groups whose count is not at an extreme.
    pub fn informative_groups(&self) -> f64 {
        self.distinct.iter().filter(|(k, n, _)| M::unit_variance(k / n) > 0.0).map(|group| group.2).sum()
    }

    /// The centre from which the likelihood is a straight line at this size, and how fast it falls.
    pub fn straight_tail(&self, ln_size: f64) -> Option<(f64, f64)> {
        let groups = self.distinct.iter().map(|group| group.2).sum();
        let count = self.distinct.iter().map(|&(count, _, groups)| count * groups).sum();
        let smallest = self.distinct.iter().map(|group| group.1).fold(f64::INFINITY, f64::min);
        M::straight_tail(ln_size.exp(), groups, count, smallest)
    }

    pub fn ln_likelihood(&self, centre: f64, ln_size: f64) -> f64 {
        let of_group = M::ln_marginal(centre, ln_size.exp());
        self.distinct.iter().map(|&(count, size, groups)| groups * of_group(count, size)).sum()
    }
}

/// Climbs a smooth function of the centre by Newton's method on differences.
pub(super) fn climb(f: impl Fn(f64) -> f64, mut centre: f64, tolerance: f64) -> Result<Ridge> {
    let mut step = 1e-2;
    for _ in 0..200 {
        let (left, height, right) = (f(centre - step), f(centre), f(centre + step));
        let (slope, bend) = ((right - left) / (2.0 * step), (2.0 * height - left - right) / (step * step));
        let change = if bend > 0.0 { (slope / bend).clamp(-1.0, 1.0) } else { slope.signum() };
        centre += change;
        if !centre.is_finite() {
            break;
        }
        // The difference step follows the sd down, but stays above the rounding in a sum this large.
        let sd = bend.sqrt().recip();
        let wanted = (sd * (f64::EPSILON * height.abs()).cbrt().max(1e-4) * 10.0).min(1e-2);
        if (change / sd).abs() < tolerance.max(1e-12 * height.abs()) && step <= 4.0 * wanted {
            return Ok(Ridge { centre, height: height + slope * change / 2.0, sd });
        }
        step = if wanted > 0.0 { wanted } else { step };
    }
    Err(Error::Accuracy("the population's centre"))
}
