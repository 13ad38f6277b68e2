use super::{Exponential, density_from_tangent, quantiles_in_closed_form};
use crate::doubles::LN_HUGE;
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::numeric::landmarks;
use crate::univariate::printed;
use crate::{
    Formula, Interval, Mass, Modes, Position, Region, Result, Support, Tails, Tangent, Univariate, check,
};

/// Density ∝ x^(−shape − 1) for x ≥ scale.
#[derive(Clone, Copy, PartialEq)]
pub struct Pareto {
    /// The distribution of ln(x / scale).
    ln_ratio: Exponential,
    scale: f64,
}

printed!(Pareto { shape, scale });

impl Pareto {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("pareto", Form::Shape).labelled(&["", "scale"]);

    /// The Pareto distribution with this shape, whose least value is `scale`.
    ///
    /// # Errors
    /// Unless both are positive and the shape is at most 1e15.
    pub fn new(shape: f64, scale: f64) -> Result<Self> {
        Ok(Self {
            ln_ratio: Exponential::new(check::shape("the shape", shape)?)?,
            scale: check::positive("the scale", scale)?,
        })
    }

    /// The shape.
    pub fn shape(&self) -> f64 {
        self.ln_ratio.rate()
    }

    /// The scale, which is the least value.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    fn at_ln_ratio(&self, ln_ratio: f64) -> f64 {
        if ln_ratio < LN_HUGE {
            self.scale + self.scale * ln_ratio.exp_m1()
        } else {
            (self.scale.ln() + ln_ratio).exp()
        }
    }

    fn at_tail(&self, tail: Tail) -> f64 {
        self.at_ln_ratio(self.ln_ratio.at_tail(tail))
    }

    fn ln_ratio_at(&self, x: Position) -> f64 {
        match x.minus(self.scale) / self.scale {
            f64::INFINITY => x.ln() - self.scale.ln(),
            excess => excess.max(0.0).ln_1p(),
        }
    }
}

impl Univariate for Pareto {
    density_from_tangent!();
    quantiles_in_closed_form!();

    fn support(&self) -> Support {
        Support::continuous(self.scale, f64::INFINITY)
    }

    fn tangent(&self, x: Position) -> Tangent {
        if x < self.scale.into() {
            return Tangent::OUTSIDE;
        }
        Tangent {
            ln_density: self.ln_ratio.ln_density(self.ln_ratio_at(x)) - x.ln(),
            slope: -(self.shape() + 1.0) / x.get(),
        }
    }

    fn tails(&self, x: Position) -> Tails {
        self.ln_ratio.tails(self.ln_ratio_at(x).into())
    }

    fn hpd(&self, mass: Mass) -> Result<Region> {
        Ok(Region::single(Interval::between(self.scale, self.quantile(mass.get())?), mass.get()))
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one(self.scale))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.scale * self.shape() / (self.shape() - 1.0).max(0.0)))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let shape = self.shape();
        Ok((shape > 1.0).then(|| self.scale / (shape - 1.0) * (shape / (shape - 2.0).max(0.0)).sqrt()))
    }

    fn landmarks(&self) -> Vec<f64> {
        landmarks::tidy(
            self.ln_ratio.landmarks().into_iter().map(|ln_ratio| self.at_ln_ratio(ln_ratio)).collect(),
        )
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.shape(), self.scale])
    }
}
