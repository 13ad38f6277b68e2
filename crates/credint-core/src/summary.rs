//! The standard description of a posterior.

use smallvec::SmallVec;

use crate::{Error, Interval, Kind, Mass, Region, Result, Support, Univariate};

/// The median and both intervals at one mass, which are cheaper together than apart.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Intervals {
    /// The mass asked for.
    pub mass: Mass,
    /// The median.
    pub median: f64,
    /// The equal-tailed interval.
    pub equal_tailed: Interval,
    /// The highest-density region.
    pub hpd: Region,
}

impl Intervals {
    pub(crate) fn one_by_one(distribution: &(impl Univariate + ?Sized), mass: Mass) -> Result<Self> {
        Ok(Self {
            mass,
            median: distribution.quantile(0.5)?,
            equal_tailed: distribution.equal_tailed(mass)?,
            hpd: distribution.hpd(mass)?,
        })
    }
}

/// The peaks of a density.
#[derive(Debug, Clone, PartialEq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Modes {
    /// The highest peak, or the lowest in value of several that tie. None for a flat top or several poles.
    pub highest: Option<f64>,
    /// Every local mode, ascending. A flat top counts as its centre.
    pub all: SmallVec<[f64; 2]>,
}

impl Modes {
    /// A single peak.
    pub fn one(mode: f64) -> Self {
        Self { highest: Some(mode), all: SmallVec::from_buf_and_len([mode; 2], 1) }
    }
}

/// Position estimates, spread and intervals.
///
/// ```
/// # use credint_core::{Beta, Mass, Summary};
/// let summary = Summary::of(&Beta::new(9.0, 5.0)?, &[Mass::new(0.95)?])?;
/// assert_eq!(summary.modes.highest, Some(2.0 / 3.0));
/// assert!(summary.intervals[0].hpd.width() < summary.intervals[0].equal_tailed.width());
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct Summary {
    /// The mean: infinite where one tail diverges, and None where both do.
    pub mean: Option<f64>,
    /// The standard deviation: infinite where the variance diverges, and None where the mean is not finite.
    pub sd: Option<f64>,
    /// The median.
    pub median: f64,
    /// The modes.
    pub modes: Modes,
    /// The intervals, one entry for each mass.
    pub intervals: SmallVec<[Intervals; 1]>,
}

impl Summary {
    /// Summarises `distribution` at each of `masses`. Fails if the answers contradict each other.
    pub fn of(distribution: &(impl Univariate + ?Sized), masses: &[Mass]) -> Result<Self> {
        let mut intervals: SmallVec<[Intervals; 1]> = SmallVec::new();
        for &mass in masses {
            intervals.push(distribution.intervals(mass)?);
        }
        let median = match intervals.first() {
            Some(first) => first.median,
            None => distribution.quantile(0.5)?,
        };
        let summary = Self {
            mean: distribution.mean()?,
            sd: distribution.sd()?,
            median,
            modes: distribution.modes()?,
            intervals,
        };
        summary.check(distribution.support()).map(|()| summary)
    }

    /// Holds the answers, which come from separate solvers, to what is true of every distribution.
    #[inline]
    fn check(&self, support: Support) -> Result<()> {
        /// Far above any solver's tolerance, so that only a real fault is caught.
        const SLACK: f64 = 1e-6;
        // The moments of draws may be those of what they simulate, or of a circle.
        if support.kind == Kind::Empirical {
            return Ok(());
        }
        let is_within =
            |x: f64, distance: f64| !(x > distance * (1.0 + SLACK) + 1e-13 * self.median.abs() + 1e-290);
        if let Some(mean) = self.mean.filter(|mean| mean.is_finite()) {
            let is_inside = is_within(support.lower - mean, 0.0) && is_within(mean - support.upper, 0.0);
            if !(is_inside && is_within((mean - self.median).abs(), self.sd.unwrap_or(f64::INFINITY))) {
                return Err(Error::Accuracy("the mean"));
            }
        }
        if !is_within(self.sd.unwrap_or(0.0), (support.upper - support.lower) / 2.0) {
            return Err(Error::Accuracy("the standard deviation"));
        }
        let is_shortest = |each: &Intervals| is_within(each.hpd.width(), each.equal_tailed.width());
        if self.intervals.iter().all(is_shortest) {
            Ok(())
        } else {
            Err(Error::Accuracy("the highest-density region"))
        }
    }
}
