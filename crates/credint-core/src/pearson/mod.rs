//! The tuned path of the Pearson families: a series for large shapes, and a direct solve for small ones.
//!
//! Either may decline, and the generic solvers then answer.

mod kernel;
mod series;

pub(crate) use kernel::{Kernel, Ratio};
pub(crate) use series::Expansion;
use series::{Series, Target};

use crate::numeric::invert::{self, Tail};
use crate::{Interval, Intervals, Mass, Region, Result, Univariate, hpd};

/// How a density runs from one end of its support to the other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Profile {
    Peaked,
    Falling,
    Rising,
    /// Peaked, with the same shape on both sides.
    Symmetric,
    /// Flat or U-shaped.
    Other,
}

pub(crate) trait Pearson: Univariate {
    fn profile(&self) -> Profile;

    /// The series' parameters, if the shapes are large enough for it.
    fn expansion(&self) -> Option<Expansion>;

    /// The beta or gamma variable behind this one, if its shapes are small enough to solve directly.
    fn kernel(&self) -> Option<Kernel>;

    /// The value that a point of the kernel stands for.
    fn value_at(&self, ratio: Ratio) -> f64;

    fn kernel_quantile(&self, kernel: &Kernel, tail: Tail) -> Option<f64> {
        kernel.quantile(tail).map(|ratio| self.value_at(ratio))
    }
}

/// Solves for the targets with one series, or declines.
fn by_series<const N: usize>(family: &impl Pearson, targets: [Target; N]) -> Option<[(f64, f64); N]> {
    let farthest = targets.iter().fold(0.0, |far: f64, target| far.max(target.score.abs()));
    Series::new(family.expansion()?, farthest)?.solve(targets)
}

fn without_series(family: &impl Pearson, kernel: Option<&Kernel>, tail: Tail) -> Result<f64> {
    match kernel.and_then(|kernel| family.kernel_quantile(kernel, tail)) {
        Some(x) => Ok(x),
        None => invert::quantile(family, tail, &family.landmarks()),
    }
}

pub(crate) fn quantile(family: &impl Pearson, tail: Tail) -> Result<f64> {
    let tail = tail.smaller()?;
    match by_series(family, [Target::quantile(tail.normal_score())]) {
        Some([(x, _)]) => Ok(x),
        None => without_series(family, family.kernel().as_ref(), tail),
    }
}

fn equal_tailed_without_series(
    family: &impl Pearson,
    kernel: Option<&Kernel>,
    mass: Mass,
) -> Result<Interval> {
    if family.profile() == Profile::Symmetric && mass.get() < 1e-3 {
        // The tails round away a small mass; the region is the same interval, and does not.
        return Ok(hpd::by_threshold(family, mass)?.span());
    }
    let end = |tail| without_series(family, kernel, tail);
    Ok(Interval::between(end(Tail::Below(mass.tail()))?, end(Tail::Above(mass.tail()))?))
}

pub(crate) fn equal_tailed(family: &impl Pearson, mass: Mass) -> Result<Interval> {
    let z = mass.normal_score();
    match by_series(family, [Target::quantile(-z), Target::quantile(z)]) {
        Some([(lower, _), (upper, _)]) => Ok(Interval::between(lower, upper)),
        None => equal_tailed_without_series(family, family.kernel().as_ref(), mass),
    }
}

fn hpd_without_series(family: &impl Pearson, kernel: Option<&Kernel>, mass: Mass) -> Result<Region> {
    let support = family.support();
    let interval = match family.profile() {
        Profile::Falling => {
            Some((support.lower, without_series(family, kernel, Tail::Below(mass.get()).smaller()?)?))
        }
        Profile::Rising => {
            Some((without_series(family, kernel, Tail::Above(mass.get()).smaller()?)?, support.upper))
        }
        Profile::Symmetric => {
            Some(equal_tailed_without_series(family, kernel, mass).map(|x| (x.lower(), x.upper()))?)
        }
        Profile::Peaked => {
            kernel.and_then(|kernel| kernel.hpd(mass)).map(|[a, b]| (family.value_at(a), family.value_at(b)))
        }
        Profile::Other => None,
    };
    match interval {
        Some((a, b)) => Ok(Region::single(Interval::between(a, b), mass.get())),
        None => hpd::by_threshold(family, mass),
    }
}

pub(crate) fn hpd(family: &impl Pearson, mass: Mass) -> Result<Region> {
    match by_series(family, [Target::hpd(mass.normal_score())]) {
        Some([(upper, lower)]) => Ok(Region::single(Interval::between(lower, upper), mass.get())),
        None => hpd_without_series(family, family.kernel().as_ref(), mass),
    }
}

pub(crate) fn intervals(family: &impl Pearson, mass: Mass) -> Result<Intervals> {
    let z = mass.normal_score();
    if let Some(Expansion { mode, p: 0.0, root: 0.0, .. }) = family.expansion()
        && let Some([(upper, lower)]) = by_series(family, [Target::hpd(z)])
    {
        // Without skew, the two intervals are one.
        let interval = Interval::between(lower, upper);
        return Ok(Intervals {
            mass,
            median: mode,
            equal_tailed: interval,
            hpd: Region::single(interval, mass.get()),
        });
    }
    let targets = [Target::quantile(-z), Target::quantile(z), Target::quantile(0.0), Target::hpd(z)];
    if let Some([(lower, _), (upper, _), (median, _), (right, left)]) = by_series(family, targets) {
        let hpd = Region::single(Interval::between(left, right), mass.get());
        return Ok(Intervals { mass, median, equal_tailed: Interval::between(lower, upper), hpd });
    }
    let kernel = family.kernel();
    let equal_tailed = equal_tailed_without_series(family, kernel.as_ref(), mass)?;
    let (median, hpd) = if family.profile() == Profile::Symmetric {
        (family.modes()?.highest.unwrap_or(f64::NAN), Region::single(equal_tailed, mass.get()))
    } else {
        (
            without_series(family, kernel.as_ref(), Tail::Below(0.5))?,
            hpd_without_series(family, kernel.as_ref(), mass)?,
        )
    };
    Ok(Intervals { mass, median, equal_tailed, hpd })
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
