use super::{density_from_tangent, quantiles_in_closed_form};
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::numeric::landmarks;
use crate::numeric::special::{LN_SQRT_2PI, normal_tails};
use crate::univariate::printed;
use crate::{
    Formula, Interval, Mass, Modes, Position, Region, Result, Support, Tails, Tangent, Univariate, check,
};

/// Density ∝ e^(−z²/2) with z = (x − mean) / sd.
///
/// ```
/// # use credint_core::{Mass, Normal, Univariate};
/// let interval = Normal::new(100.0, 15.0)?.equal_tailed(Mass::P95)?;
/// assert_eq!(format!("{interval:.1}"), "[70.6, 129.4]");
/// # Ok::<(), credint_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq)]
pub struct Normal {
    mean: f64,
    sd: f64,
    ln_peak: f64,
}

printed!(Normal { location, scale });

impl Normal {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("normal", Form::LocationScale);

    /// The normal with this mean and **standard deviation**.
    ///
    /// # Errors
    /// Unless the mean is finite and the sd is positive.
    pub fn new(mean: f64, sd: f64) -> Result<Self> {
        Ok(Self {
            mean: check::finite("the mean", mean)?,
            sd: check::positive("the sd", sd)?,
            ln_peak: -LN_SQRT_2PI - sd.ln(),
        })
    }

    /// The mean.
    pub fn location(&self) -> f64 {
        self.mean
    }

    /// The standard deviation.
    pub fn scale(&self) -> f64 {
        self.sd
    }

    pub(super) fn at_score(&self, z: f64) -> f64 {
        self.mean + self.sd * z
    }

    fn at_tail(&self, tail: Tail) -> f64 {
        self.at_score(tail.normal_score())
    }
}

impl Univariate for Normal {
    density_from_tangent!();
    quantiles_in_closed_form!();

    fn support(&self) -> Support {
        Support::REAL
    }

    #[inline]
    fn tangent(&self, x: Position) -> Tangent {
        let z = x.minus(self.mean) / self.sd;
        Tangent { ln_density: self.ln_peak - 0.5 * z * z, slope: -z / self.sd }
    }

    fn tails(&self, x: Position) -> Tails {
        normal_tails(x.minus(self.mean) / self.sd)
    }

    fn equal_tailed(&self, mass: Mass) -> Result<Interval> {
        Ok(Interval::between(self.at_score(-mass.normal_score()), self.at_score(mass.normal_score())))
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        Ok(Region::single(self.equal_tailed(mass)?, mass.get()))
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one(self.mean))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.mean))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(Some(self.sd))
    }

    fn landmarks(&self) -> Vec<f64> {
        landmarks::from_scores(|z| self.at_score(z))
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.mean, self.sd])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        crate::simulate::draw(rand_distr::Normal::new(self.mean, self.sd), generator)
    }
}
