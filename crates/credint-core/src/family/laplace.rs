use super::{Exponential, density_from_tangent, quantiles_in_closed_form};
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::numeric::landmarks;
use crate::univariate::printed;
use crate::{
    Formula, Interval, Mass, Modes, Position, Region, Result, Support, Tails, Tangent, Univariate, check,
};

/// Density ∝ e^(−|x − location| / scale).
#[derive(Clone, Copy, PartialEq)]
pub struct Laplace {
    location: f64,
    scale: f64,
    distance: Exponential,
}

printed!(Laplace { location, scale });

impl Laplace {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("laplace", Form::LocationScale);

    /// The Laplace distribution with this centre and scale.
    ///
    /// # Errors
    /// Unless the location is finite and the scale is positive.
    pub fn new(location: f64, scale: f64) -> Result<Self> {
        let distance = Exponential::new(1.0 / check::positive("the scale", scale)?)?;
        Ok(Self { location: check::finite("the location", location)?, scale, distance })
    }

    /// The centre.
    pub fn location(&self) -> f64 {
        self.location
    }

    /// The mean distance from the centre.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    fn at_tail(&self, tail: Tail) -> f64 {
        match tail {
            Tail::Below(p) => self.location + self.scale * (2.0 * p).ln(),
            Tail::Above(p) => self.location - self.scale * (2.0 * p).ln(),
        }
    }
}

impl Univariate for Laplace {
    density_from_tangent!();
    quantiles_in_closed_form!();

    fn support(&self) -> Support {
        Support::REAL
    }

    fn tangent(&self, x: Position) -> Tangent {
        let offset = x.minus(self.location);
        let Tangent { ln_density, slope } = self.distance.tangent(offset.abs().into());
        Tangent { ln_density: ln_density - std::f64::consts::LN_2, slope: slope * offset.signum() }
    }

    fn tails(&self, x: Position) -> Tails {
        let offset = x.minus(self.location);
        let outer = 0.5 * self.distance.sf(offset.abs());
        let tails = Tails { below: 1.0 - outer, above: outer };
        if offset > 0.0 { tails } else { tails.swapped() }
    }

    fn equal_tailed(&self, mass: Mass) -> Result<Interval> {
        let half = self.distance.quantile(mass.get())?;
        Ok(Interval::between(self.location - half, self.location + half))
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        Ok(Region::single(self.equal_tailed(mass)?, mass.get()))
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one(self.location))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.location))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(Some(self.scale * std::f64::consts::SQRT_2))
    }

    fn landmarks(&self) -> Vec<f64> {
        landmarks::from_scores(|z| self.location + self.scale * z * (0.5 + z.abs() / 2.0))
    }

    fn breaks(&self) -> Vec<f64> {
        vec![self.location]
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.location, self.scale])
    }
}
