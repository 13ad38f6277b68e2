use super::{Gamma, density_from_tangent};
use crate::doubles::TINY;
use crate::formula::{Form, Signature};
use crate::numeric::landmarks;
use crate::pearson::{Expansion, Kernel, Pearson, Profile, Ratio, tuned};
use crate::univariate::printed;
use crate::{Formula, Modes, Position, Result, Support, Tails, Tangent, Univariate, check};

/// Density ∝ x^(−shape − 1) e^(−scale/x) for x > 0: the posterior of a variance.
#[derive(Clone)]
pub struct InverseGamma {
    /// The distribution of scale / x.
    precision: Gamma,
    scale: f64,
}

printed!(InverseGamma { shape, scale });

impl InverseGamma {
    /// What identifies this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("invgamma", Form::Shape).labelled(&["", "scale"]);

    /// The reciprocal of a gamma with this shape, whose rate is `scale`.
    ///
    /// # Errors
    /// Unless both are positive and the shape is at most 1e15.
    pub fn new(shape: f64, scale: f64) -> Result<Self> {
        Ok(Self { precision: Gamma::new(shape, 1.0)?, scale: check::positive("the scale", scale)? })
    }

    /// The shape.
    pub fn shape(&self) -> f64 {
        self.precision.shape()
    }

    /// The scale.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// The expansion of a density ∝ x^(−power) e^(−scale/x).
    pub(super) fn expansion_with(&self, power: f64) -> Option<Expansion> {
        (self.shape() - 1.0 >= Expansion::LEAST_POWER).then(|| {
            let mode = self.scale / power;
            let spread = 1.0 / power.sqrt();
            Expansion { mode, scale: mode * spread, p: 2.0 * spread, q: 1.0 / power, root: 0.0 }
        })
    }
}

impl Univariate for InverseGamma {
    density_from_tangent!();
    tuned!();

    fn support(&self) -> Support {
        Support::POSITIVE
    }

    fn tangent(&self, x: Position) -> Tangent {
        let y = Position::from(self.scale) / x;
        if !(x.get() > 0.0 && y.get() > 0.0) {
            return Tangent::OUTSIDE;
        }
        let ln_density = self.precision.ln_density_at(y) + y.ln() - x.ln();
        Tangent { ln_density, slope: y.minus(self.shape() + 1.0) / x.get() }.or_outside()
    }

    fn tails(&self, x: Position) -> Tails {
        if x.get() <= 0.0 {
            return Tails::BEFORE;
        }
        match Position::from(self.scale) / x {
            // The quotient underflows long before a tiny shape's tail does.
            y if y.get() < TINY => {
                Gamma::unchecked(self.shape(), self.scale).tails(Position::ONE / x).swapped()
            }
            y => self.precision.tails(y).swapped(),
        }
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one(self.scale / (self.shape() + 1.0)))
    }

    fn mean(&self) -> Result<Option<f64>> {
        Ok(Some(self.scale / (self.shape() - 1.0).max(0.0)))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let shape = self.shape();
        Ok((shape > 1.0).then(|| self.scale / (shape - 1.0) / (shape - 2.0).max(0.0).sqrt()))
    }

    fn landmarks(&self) -> Vec<f64> {
        let shape = self.shape();
        let marks =
            landmarks::from_scores(|z| self.scale / shape * (-landmarks::gamma_ln_ratio(shape, -z)).exp());
        if shape < 1.0 { super::with_mode(marks, self.scale) } else { marks }
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.shape(), self.scale])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        Ok(self.scale / self.precision.draw(generator)?)
    }
}

impl Pearson for InverseGamma {
    fn profile(&self) -> Profile {
        Profile::Peaked
    }

    fn expansion(&self) -> Option<Expansion> {
        self.expansion_with(self.shape() + 1.0)
    }

    fn kernel(&self) -> Option<Kernel> {
        Kernel::gamma(self.shape(), 1.0, true)
    }

    fn value_at(&self, ratio: Ratio) -> f64 {
        self.scale / ratio.top
    }
}
