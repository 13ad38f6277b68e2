use super::{density_from_tangent, exponential_landmarks, quantiles_in_closed_form};
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::univariate::printed;
use crate::{
    Formula, Interval, Mass, Modes, Position, Region, Result, Support, Tails, Tangent, Univariate, check,
};

/// Density ∝ e^(−rate·x) for x ≥ 0.
#[derive(Clone, Copy, PartialEq)]
pub struct Exponential {
    rate: f64,
}

printed!(Exponential { rate });

impl Exponential {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("exponential", Form::Shape).labelled(&["rate"]);

    /// The exponential with this **rate**, which is the reciprocal of the mean.
    ///
    /// # Errors
    /// Unless the rate is positive and finite.
    pub fn new(rate: f64) -> Result<Self> {
        Ok(Self { rate: check::positive("the rate", rate)? })
    }

    /// The rate.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    pub(super) fn at_tail(&self, tail: Tail) -> f64 {
        match tail {
            Tail::Below(p) => -(-p).ln_1p() / self.rate,
            Tail::Above(p) => -p.ln() / self.rate,
        }
    }
}

impl Univariate for Exponential {
    density_from_tangent!();
    quantiles_in_closed_form!();

    fn support(&self) -> Support {
        Support::POSITIVE
    }

    fn tangent(&self, x: Position) -> Tangent {
        if x.get() < 0.0 {
            Tangent::OUTSIDE
        } else {
            Tangent { ln_density: self.rate.ln() - self.rate * x.get(), slope: -self.rate }
        }
    }

    fn tails(&self, x: Position) -> Tails {
        let ln_above = -self.rate * x.get().max(0.0);
        Tails { below: 0.0 - ln_above.exp_m1(), above: ln_above.exp() }
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        Ok(Region::single(Interval::between(0.0, self.quantile(mass.get())?), mass.get()))
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one(0.0))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(1.0 / self.rate))
    }

    fn sd(&self) -> Result<Option<f64>> {
        self.mean()
    }

    fn landmarks(&self) -> Vec<f64> {
        exponential_landmarks(self.rate)
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.rate])
    }
}
