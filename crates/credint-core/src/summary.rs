//! The standard description of a posterior.

use smallvec::SmallVec;

use crate::list::{IntervalsList, ModeList};
use crate::{Error, Interval, Kind, Mass, Region, Result, Support, Univariate};

/// The median and both intervals at one mass, which are cheaper together than apart.
#[derive(Debug, Clone, PartialEq)]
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
pub struct Modes {
    /// The highest peak, or the lowest in value of several that tie. None for a flat top or several poles.
    pub highest: Option<f64>,
    /// Every local mode, ascending. A flat top counts as its centre.
    pub all: ModeList,
}

impl Modes {
    /// A single peak.
    pub fn one(mode: f64) -> Self {
        Self { highest: Some(mode), all: ModeList(SmallVec::from([mode])) }
    }
}

/// Point estimates, spread and intervals.
///
/// ```
/// # use credint_core::{Beta, Mass, Summary};
/// let summary = Summary::of(&Beta::new(9.0, 5.0)?, &[Mass::P95])?;
/// assert_eq!(summary.modes.highest, Some(2.0 / 3.0));
/// assert!(summary.intervals[0].hpd.width() < summary.intervals[0].equal_tailed.width());
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq)]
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
    pub intervals: IntervalsList,
}

impl Summary {
    /// Summarises `distribution` at each of `masses`.
    ///
    /// # Errors
    /// [`Error::Accuracy`] if a solver misses its tolerance, or the answers contradict each other.
    pub fn of(distribution: &(impl Univariate + ?Sized), masses: &[Mass]) -> Result<Self> {
        let mut intervals = IntervalsList::default();
        for &mass in masses {
            intervals.0.push(distribution.intervals(mass)?);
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
        // The moments of draws may be those of what they simulate, or of a circle.
        if support.kind == Kind::Empirical {
            return Ok(());
        }
        if let Some(mean) = self.mean.filter(|mean| mean.is_finite()) {
            let is_outside =
                self.exceeds(support.lower - mean, 0.0) || self.exceeds(mean - support.upper, 0.0);
            // A median is within one sd of the mean.
            if is_outside || self.exceeds((mean - self.median).abs(), self.sd.unwrap_or(f64::INFINITY)) {
                return Err(Error::Accuracy("the mean"));
            }
        }
        // An sd is at most half of the range.
        if self.exceeds(self.sd.unwrap_or(0.0), (support.upper - support.lower) / 2.0) {
            return Err(Error::Accuracy("the standard deviation"));
        }
        if self.intervals.iter().any(|each| self.exceeds(each.hpd.width(), each.equal_tailed.width())) {
            return Err(Error::Accuracy("the highest-density region"));
        }
        Ok(())
    }

    /// Whether a distance is above its limit by more than the solvers' errors explain.
    #[inline]
    fn exceeds(&self, distance: f64, limit: f64) -> bool {
        /// Far above any solver's tolerance, so that only a real fault is caught.
        const SLACK: f64 = 1e-6;
        /// A distance between two solved values has their errors, which are this share of their size.
        const LAST_DIGITS: f64 = 1e-13;
        /// The solvers do not tell a smaller distance from zero.
        const UNRESOLVED: f64 = 1e-290;
        distance > limit * (1.0 + SLACK) + LAST_DIGITS * self.median.abs() + UNRESOLVED
    }
}
