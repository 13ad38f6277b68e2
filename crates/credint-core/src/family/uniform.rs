use super::{check_ends, density_from_tangent, even_landmarks, quantiles_in_closed_form};
use crate::formula::{Form, Signature};
use crate::numeric::invert::Tail;
use crate::univariate::printed;
use crate::{Formula, Position, Result, Support, Tails, Tangent, Univariate};

/// A constant density from `lower` to `upper`.
#[derive(Clone, Copy, PartialEq)]
pub struct Uniform {
    lower: f64,
    upper: f64,
}

printed!(Uniform { lower, upper });

impl Uniform {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("uniform", Form::Bounds);

    /// The uniform distribution between two ends.
    ///
    /// # Errors
    /// Unless both are finite and in order.
    pub fn new(lower: f64, upper: f64) -> Result<Self> {
        check_ends(lower, upper)?;
        Ok(Self { lower, upper })
    }

    /// The least value.
    pub fn lower(&self) -> f64 {
        self.lower
    }

    /// The greatest value.
    pub fn upper(&self) -> f64 {
        self.upper
    }

    fn width(&self) -> f64 {
        self.upper - self.lower
    }

    fn at_tail(&self, tail: Tail) -> f64 {
        match tail {
            Tail::Below(p) => self.lower + p * self.width(),
            Tail::Above(p) => self.upper - p * self.width(),
        }
    }
}

impl Univariate for Uniform {
    density_from_tangent!();
    quantiles_in_closed_form!();

    fn support(&self) -> Support {
        Support::continuous(self.lower, self.upper)
    }

    fn tangent(&self, x: Position) -> Tangent {
        if self.support().holds(x) {
            Tangent { ln_density: -self.width().ln(), slope: 0.0 }
        } else {
            Tangent::OUTSIDE
        }
    }

    fn tails(&self, x: Position) -> Tails {
        let share = |distance: f64| (distance / self.width()).clamp(0.0, 1.0);
        Tails { below: share(x.minus(self.lower)), above: share(0.0 - x.minus(self.upper)) }
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.at_tail(Tail::Below(0.5))))
    }

    fn sd(&self) -> Result<Option<f64>> {
        Ok(Some(self.width() / 12f64.sqrt()))
    }

    fn landmarks(&self) -> Vec<f64> {
        even_landmarks(|tail| self.at_tail(tail))
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.lower, self.upper])
    }
}
