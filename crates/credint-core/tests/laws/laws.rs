//! What every distribution and its regions must obey.

use credint_core::plumbing::Mesh;
use credint_core::{Intervals, Mass, Region, Result, SharedUnivariate, Univariate};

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

    fn held_mass(&self) -> Result<Option<String>> {
        let (mut least, mut most, mut claimed, mass) = (0.0, 0.0, 0.0, self.intervals.mass);
        for piece in self.hpd().pieces() {
            let [lower, upper] =
                [piece.interval.lower(), piece.interval.upper()].map(|x| self.around(x, 0.0));
            let between = |from: f64, to: f64| self.distribution.probability(from.into(), to.into());
            most += between(lower.0, upper.1)?;
            least += if self.is_continuous { between(lower.1, upper.0)? } else { between(lower.0, upper.1)? };
            claimed += piece.mass;
        }
        let (held, slack) = (self.hpd().mass(), TOLERANCE * mass.get().min(mass.outside()) + 1e-11);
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
        let (mut lowest_inside, mut highest_outside) = ((f64::INFINITY, 0.0), (f64::NEG_INFINITY, 0.0));
        let quantiles = (1..40).filter_map(|i| self.distribution.quantile(f64::from(i) / 40.0).ok());
        let mut points: Vec<f64> = self.distribution.landmarks().into_iter().chain(quantiles).collect();
        let mut edges = Vec::new();
        for piece in self.hpd().pieces().iter().map(|piece| piece.interval) {
            for end in [piece.lower(), piece.upper()] {
                let (before, after) = self.around(end, piece.width());
                edges.extend(self.is_continuous.then_some((before, after)));
                points.extend(if self.is_continuous {
                    [before, after, after]
                } else {
                    [end - 1.0, end, end + 1.0]
                });
            }
        }
        points.extend(self.distribution.modes()?.all);
        for x in points
            .into_iter()
            .filter(|&x| x.abs() < 1e300 && !edges.iter().any(|&(before, after)| before < x && x < after))
        {
            let height = self.distribution.ln_density(if self.is_continuous { x } else { x.round() });
            let x = if self.is_continuous { x } else { x.round() };
            require!(!height.is_nan(), "the density at {x:e} is NaN");
            if self.hpd().contains(x) && height < lowest_inside.0 {
                lowest_inside = (height, x);
            } else if !self.hpd().contains(x) && height > highest_outside.0 {
                highest_outside = (height, x);
            }
        }
        require!(
            highest_outside.0 <= lowest_inside.0 + 1e-7,
            "it leaves out {highest_outside:?} and takes in {lowest_inside:?}: {:?}",
            self.hpd()
        );
        Ok(None)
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
