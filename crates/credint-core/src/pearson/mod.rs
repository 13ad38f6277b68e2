//! The tuned path of the Pearson families: a series for large shapes, and a direct solve for small ones.
//!
//! Either may decline, and the generic solvers then answer.

mod kernel;
mod series;
#[cfg(test)]
mod tests;

pub(crate) use kernel::{Kernel, Ratio};
pub(crate) use series::Expansion;
use series::{Series, Solved, Target};

use crate::numeric::expectation::CANCELLING_SHARE;
use crate::numeric::invert::{self, Tail};
use crate::{Interval, Intervals, Mass, Region, Result, Univariate, hpd};

/// How a density runs from one end of its support to the other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Profile {
    /// Highest inside the support.
    Peaked,
    /// Highest at the lower end.
    Falling,
    /// Highest at the upper end.
    Rising,
    /// Peaked, with the same shape on both sides.
    Symmetric,
    /// Flat or U-shaped.
    Other,
}

/// What a family tells the tuned path.
pub(crate) trait Pearson: Univariate {
    fn profile(&self) -> Profile;

    /// The series' parameters, if the shapes are large enough for it.
    fn expansion(&self) -> Option<Expansion>;

    /// The beta or gamma variable behind this one, if its shapes are small enough to solve directly.
    fn kernel(&self) -> Option<Kernel>;

    /// The value that a point of the kernel stands for.
    fn value_at(&self, ratio: Ratio) -> f64;

    /// The quantile, unless the kernel declines. A family that folds its kernel overrides this.
    fn kernel_quantile(&self, kernel: &Kernel, tail: Tail) -> Option<f64> {
        kernel.quantile(tail).map(|ratio| self.value_at(ratio))
    }
}

/// Solves for the targets with one series, or declines.
fn by_series<const N: usize>(family: &impl Pearson, targets: [Target; N]) -> Option<[Solved; N]> {
    let farthest = targets.iter().fold(0.0, |far: f64, target| far.max(target.score.abs()));
    Series::new(family.expansion()?, farthest)?.solve(targets)
}

fn quantile_without_series(family: &impl Pearson, kernel: Option<&Kernel>, tail: Tail) -> Result<f64> {
    match kernel.and_then(|kernel| family.kernel_quantile(kernel, tail)) {
        Some(x) => Ok(x),
        None => invert::quantile(family, tail, &family.landmarks()),
    }
}

pub(crate) fn quantile(family: &impl Pearson, tail: Tail) -> Result<f64> {
    let tail = tail.smaller()?;
    match by_series(family, [Target::quantile(tail.normal_score())]) {
        Some([quantile]) => Ok(quantile.x),
        None => quantile_without_series(family, family.kernel().as_ref(), tail),
    }
}

fn equal_tailed_without_series(
    family: &impl Pearson,
    kernel: Option<&Kernel>,
    mass: Mass,
) -> Result<Interval> {
    if family.profile() == Profile::Symmetric && mass.get() < CANCELLING_SHARE {
        // The tails round away a small mass; the region is the same interval, and does not.
        return Ok(hpd::by_threshold(family, mass)?.span());
    }
    let end = |tail| quantile_without_series(family, kernel, tail);
    Ok(Interval::between(end(Tail::Below(mass.tail()))?, end(Tail::Above(mass.tail()))?))
}

pub(crate) fn equal_tailed(family: &impl Pearson, mass: Mass) -> Result<Interval> {
    let z = mass.normal_score();
    match by_series(family, [Target::quantile(-z), Target::quantile(z)]) {
        Some([lower, upper]) => Ok(Interval::between(lower.x, upper.x)),
        None => equal_tailed_without_series(family, family.kernel().as_ref(), mass),
    }
}

fn hpd_without_series(family: &impl Pearson, kernel: Option<&Kernel>, mass: Mass) -> Result<Region> {
    let support = family.support();
    let quantile = |tail: Tail| quantile_without_series(family, kernel, tail.smaller()?);
    let interval = match family.profile() {
        Profile::Falling => Some(Interval::between(support.lower, quantile(Tail::Below(mass.get()))?)),
        Profile::Rising => Some(Interval::between(quantile(Tail::Above(mass.get()))?, support.upper)),
        Profile::Symmetric => Some(equal_tailed_without_series(family, kernel, mass)?),
        Profile::Peaked => {
            let ends = kernel.and_then(|kernel| kernel.hpd(mass));
            ends.map(|[a, b]| Interval::between(family.value_at(a), family.value_at(b)))
        }
        Profile::Other => None,
    };
    match interval {
        Some(interval) => Ok(Region::single(interval, mass.get())),
        None => hpd::by_threshold(family, mass),
    }
}

pub(crate) fn hpd(family: &impl Pearson, mass: Mass) -> Result<Region> {
    match by_series(family, [Target::hpd(mass.normal_score())]) {
        Some([hpd]) => Ok(Region::single(hpd.interval(), mass.get())),
        None => hpd_without_series(family, family.kernel().as_ref(), mass),
    }
}

pub(crate) fn intervals(family: &impl Pearson, mass: Mass) -> Result<Intervals> {
    let z = mass.normal_score();
    if let Some(Expansion { mode, p: 0.0, root: 0.0, .. }) = family.expansion()
        && let Some([both]) = by_series(family, [Target::hpd(z)])
    {
        // Without skew, the two intervals are one.
        let equal_tailed = both.interval();
        return Ok(Intervals {
            mass,
            median: mode,
            equal_tailed,
            hpd: Region::single(equal_tailed, mass.get()),
        });
    }
    let targets = [Target::quantile(-z), Target::quantile(z), Target::quantile(0.0), Target::hpd(z)];
    if let Some([lower, upper, median, hpd]) = by_series(family, targets) {
        return Ok(Intervals {
            mass,
            median: median.x,
            equal_tailed: Interval::between(lower.x, upper.x),
            hpd: Region::single(hpd.interval(), mass.get()),
        });
    }
    let kernel = family.kernel();
    let equal_tailed = equal_tailed_without_series(family, kernel.as_ref(), mass)?;
    if family.profile() == Profile::Symmetric {
        let median = family.modes()?.highest.unwrap_or(f64::NAN);
        return Ok(Intervals { mass, median, equal_tailed, hpd: Region::single(equal_tailed, mass.get()) });
    }
    let median = quantile_without_series(family, kernel.as_ref(), Tail::Below(0.5))?;
    Ok(Intervals { mass, median, equal_tailed, hpd: hpd_without_series(family, kernel.as_ref(), mass)? })
}

/// Routes a family's quantiles and intervals through the tuned path.
macro_rules! tuned {
    () => {
        fn quantile(&self, p: f64) -> crate::Result<f64> {
            crate::pearson::quantile(self, crate::numeric::invert::Tail::Below(p))
        }

        fn upper_quantile(&self, p: f64) -> crate::Result<f64> {
            crate::pearson::quantile(self, crate::numeric::invert::Tail::Above(p))
        }

        fn equal_tailed(&self, mass: crate::Mass) -> crate::Result<crate::Interval> {
            crate::pearson::equal_tailed(self, mass)
        }

        fn hpd(&self, mass: crate::Mass) -> crate::Result<crate::Region> {
            crate::pearson::hpd(self, mass)
        }

        fn intervals(&self, mass: crate::Mass) -> crate::Result<crate::Intervals> {
            crate::pearson::intervals(self, mass)
        }
    };
}
pub(crate) use tuned;
