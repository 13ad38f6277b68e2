//! What every distribution and its regions must obey.

use credint_core::plumbing::Mesh;
use credint_core::{Intervals, Mass, Region, Result, SharedUnivariate, Univariate};

/// How far a law may be off, relatively: the loosest error that quadrature accepts.
const TOLERANCE: f64 = 1e-8;

macro_rules! require {
    ($holds:expr, $($law:tt)*) => {
        if !$holds {
            return Ok(Some(format!($($law)*)));
        }
    };
}

/// The first law that is broken, if any.
pub fn check(distribution: &SharedUnivariate, mass: Mass) -> Result<Option<String>> {
    let intervals = distribution.intervals(mass)?;
    let subject = Subject {
        distribution,
        intervals: &intervals,
        is_continuous: distribution.support().is_continuous(),
    };
    let laws = [
        Subject::quantiles,
        Subject::total,
        Subject::held_mass,
        Subject::level,
        Subject::extent,
        Subject::moments,
    ];
    laws.into_iter().find_map(|law| law(&subject).transpose()).transpose()
}

/// The log density at a point.
struct Sample {
    x: f64,
    height: f64,
}

struct Subject<'a> {
    distribution: &'a SharedUnivariate,
    intervals: &'a Intervals,
    is_continuous: bool,
}

impl Subject<'_> {
    /// Just below and just above a reported value: a few doubles, or a trace of the scale that it was solved on.
    fn around(&self, x: f64, scale: f64) -> (f64, f64) {
        let slack = 8.0 * f64::EPSILON * x.abs() + 1e-11 * scale.min(x.abs()) + 1e-300;
        match x {
            _ if !self.is_continuous => (x - 0.5, x + 0.5),
            f64::INFINITY => (1e300, x),
            f64::NEG_INFINITY => (x, -1e300),
            _ => (x - slack, x + slack),
        }
    }

    fn hpd(&self) -> &Region {
        &self.intervals.hpd
    }

    /// Each quantile has its tail, to within its own rounding.
    fn quantiles(&self) -> Result<Option<String>> {
        let Intervals { mass, median, equal_tailed, .. } = self.intervals;
        for (x, p, is_upper) in [
            (equal_tailed.lower(), mass.tail(), false),
            (*median, 0.5, false),
            (equal_tailed.upper(), mass.tail(), true),
        ] {
            let (before, after) = self.around(x, 0.0);
            let (less, more) = match is_upper {
                false => (self.distribution.cdf(before), self.distribution.cdf(after)),
                true => (self.distribution.sf(after), self.distribution.sf(before)),
            };
            require!(
                less <= p * (1.0 + TOLERANCE) && more >= p * (1.0 - TOLERANCE),
                "the quantile {x:e} has a tail of {less:e} to {more:e}, not {p:e}"
            );
        }
        Ok(None)
    }

    /// The density integrates to 1, and to the cdf between the quartiles.
    fn total(&self) -> Result<Option<String>> {
        let distribution = self.distribution;
        let total = distribution.expect(&|_| 1.0, &[])?;
        require!((total - 1.0).abs() < TOLERANCE, "the density integrates to {total}");
        let (lower, upper) = (distribution.quantile(0.25)?, distribution.quantile(0.75)?);
        if self.is_continuous && (upper - lower).is_finite() {
            let density = |x, ln_step: f64| (distribution.ln_density_at(x) + ln_step).exp();
            let inside =
                Mesh::for_quadrature(distribution, &[]).integrate(lower.into(), upper.into(), density)?;
            let by_cdf = distribution.cdf(upper) - distribution.cdf(lower);
            require!(
                (inside - by_cdf).abs() < TOLERANCE,
                "the density gives {inside} between the quartiles, and the cdf {by_cdf}"
            );
        }
        Ok(None)
    }

    /// The region holds what it claims, which is at least the mass.
    fn held_mass(&self) -> Result<Option<String>> {
        let mass = self.intervals.mass;
        let (mut least, mut most) = (0.0, 0.0);
        let mut claimed = 0.0;
        for piece in self.hpd().pieces() {
            let (outer_lower, inner_lower) = self.around(piece.interval.lower(), 0.0);
            let (inner_upper, outer_upper) = self.around(piece.interval.upper(), 0.0);
            let between = |from: f64, to: f64| self.distribution.probability(from.into(), to.into());
            let outer = between(outer_lower, outer_upper)?;
            most += outer;
            least += if self.is_continuous { between(inner_lower, inner_upper)? } else { outer };
            claimed += piece.mass;
        }
        let held = self.hpd().mass();
        let slack = TOLERANCE * mass.get().min(mass.outside()) + 1e-11;
        require!(
            least <= held + slack && most >= held - slack,
            "the region holds {least} to {most}, not {held}"
        );
        require!(
            held >= mass.get() - slack && (claimed - held).abs() < 1e-9,
            "the region claims {held}, and its pieces {claimed}"
        );
        Ok(None)
    }

    /// One level lies between the density just inside every end and the density anywhere outside.
    fn level(&self) -> Result<Option<String>> {
        let mut lowest_inside = Sample { x: 0.0, height: f64::INFINITY };
        let mut highest_outside = Sample { x: 0.0, height: f64::NEG_INFINITY };
        for x in self.telling_points()? {
            let height = self.distribution.ln_density(x);
            require!(!height.is_nan(), "the density at {x:e} is NaN");
            if self.hpd().contains(x) && height < lowest_inside.height {
                lowest_inside = Sample { x, height };
            } else if !self.hpd().contains(x) && height > highest_outside.height {
                highest_outside = Sample { x, height };
            }
        }
        require!(
            highest_outside.height <= lowest_inside.height + 1e-7,
            "it leaves out {:e}, of log density {}, and takes in {:e}, of {}: {:?}",
            highest_outside.x,
            highest_outside.height,
            lowest_inside.x,
            lowest_inside.height,
            self.hpd()
        );
        Ok(None)
    }

    /// Landmarks, quantiles, modes and both sides of every end, without any that is within an end's own rounding.
    fn telling_points(&self) -> Result<Vec<f64>> {
        let mut points = self.distribution.landmarks();
        points.extend((1..40).filter_map(|i| self.distribution.quantile(f64::from(i) / 40.0).ok()));
        points.extend(self.distribution.modes()?.all.iter());
        let mut roundings = Vec::new();
        for piece in self.hpd().pieces().iter().map(|piece| piece.interval) {
            for end in [piece.lower(), piece.upper()] {
                if self.is_continuous {
                    let (before, after) = self.around(end, piece.width());
                    roundings.push((before, after));
                    points.extend([before, after]);
                } else {
                    points.extend([end - 1.0, end, end + 1.0]);
                }
            }
        }
        points.retain(|&x| {
            x.abs() < 1e300 && !roundings.iter().any(|&(before, after)| before < x && x < after)
        });
        Ok(if self.is_continuous { points } else { points.into_iter().map(f64::round).collect() })
    }

    /// The region holds the mode, is no longer than the equal-tailed interval, and lies within a larger one.
    fn extent(&self) -> Result<Option<String>> {
        let (hpd, equal_tailed) = (self.hpd(), self.intervals.equal_tailed);
        let is_in = |region: &Region, x: f64| {
            let (before, after) = self.around(x, region.width());
            region
                .pieces()
                .iter()
                .any(|piece| piece.interval.lower() <= after && piece.interval.upper() >= before)
        };
        let mode = self.distribution.modes()?.highest;
        require!(
            mode.is_none_or(|mode| is_in(hpd, mode) || !hpd.is_unique()),
            "the mode {mode:?} is outside {hpd:?}"
        );
        let rounding =
            16.0 * f64::EPSILON * (equal_tailed.lower().abs() + equal_tailed.upper().abs()) + 1e-300;
        let is_wider = hpd.width() > equal_tailed.width() * (1.0 + TOLERANCE) + rounding;
        require!(!is_wider, "{hpd:?} is longer than {equal_tailed:?}");
        let larger = self.distribution.hpd(Mass::new(hpd.mass().max(0.5).sqrt().min(1.0 - 1e-11))?)?;
        let mut ends = hpd.pieces().iter().flat_map(|piece| [piece.interval.lower(), piece.interval.upper()]);
        require!(
            !hpd.is_unique() || hpd.mass() > 1.0 - 1e-10 || ends.all(|end| is_in(&larger, end)),
            "{hpd:?} is not within {larger:?}"
        );
        Ok(None)
    }

    /// The mean is within one sd of the median.
    fn moments(&self) -> Result<Option<String>> {
        let (mean, sd, median) = (self.distribution.mean()?, self.distribution.sd()?, self.intervals.median);
        require!(!mean.is_some_and(f64::is_nan) && !sd.is_some_and(f64::is_nan), "a moment is NaN");
        let is_far = |(mean, sd): (f64, f64)| {
            (mean - median).abs() > sd * (1.0 + TOLERANCE) + 1e-14 * median.abs() + 1e-300
        };
        require!(
            !mean.zip(sd).is_some_and(is_far),
            "the mean {mean:?} is more than the sd {sd:?} from the median {median}"
        );
        Ok(None)
    }
}
