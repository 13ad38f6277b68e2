use super::{Gamma, density_from_tangent};
use crate::formula::{Form, Signature};
use crate::numeric::landmarks;
use crate::numeric::special::{ln_gamma, ln_rising_excess};
use crate::pearson::{Expansion, Kernel, Pearson, Profile, Ratio, tuned};
use crate::{Formula, Modes, Position, Result, Support, Tails, Tangent, Univariate, check};

/// Density ∝ x^(−shape − 1) e^(−scale/x) for x > 0: the posterior of a variance.
#[derive(Debug, Clone)]
pub struct InverseGamma {
    /// The distribution of scale / x.
    precision: Gamma,
    scale: f64,
}

impl InverseGamma {
    /// Tells this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("invgamma", Form::Shape).labelled(&["", "scale"]);

    /// Fails unless both are positive and the shape is at most 1e15.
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
    fn expansion_with(&self, power: f64) -> Option<Expansion> {
        (self.shape() - 1.0 >= Expansion::LEAST_POWER).then(|| {
            let (mode, spread) = (self.scale / power, 1.0 / power.sqrt());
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
            y if y.get() < 1e-300 => {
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

/// The square root of an [`InverseGamma`]: the posterior of a standard deviation.
///
/// Its HPD is found on its own scale, and is not the root of the variance's.
#[derive(Debug, Clone)]
pub struct RootInverseGamma {
    variance: InverseGamma,
}

impl RootInverseGamma {
    /// Tells this family in a [`Formula`].
    pub const SIGNATURE: &Signature = &Signature::new("sqrtinvgamma", Form::Shape).labelled(&["", "scale"]);

    /// The square root of `variance`.
    pub fn new(variance: InverseGamma) -> Self {
        Self { variance }
    }

    /// The log of the upper tail, where x² would overflow and only a power law is left.
    fn far_ln_tail(&self, x: Position) -> Option<f64> {
        let (shape, scale) = (self.variance.shape(), self.variance.scale);
        (x.get() > 1e150 && scale < 1e280)
            .then(|| shape * (scale.ln() - 2.0 * x.ln()) - ln_gamma(shape + 1.0))
    }

    /// ln of the mean over √(scale / (shape − ½)).
    fn ln_mean_ratio(&self) -> f64 {
        -ln_rising_excess(self.variance.shape() - 0.5, 0.5)
    }
}

impl Univariate for RootInverseGamma {
    density_from_tangent!();
    tuned!();

    fn support(&self) -> Support {
        Support::POSITIVE
    }

    fn tangent(&self, x: Position) -> Tangent {
        if x.get() <= 0.0 {
            return Tangent::OUTSIDE;
        } else if let Some(ln_tail) = self.far_ln_tail(x) {
            let power = 2.0 * self.variance.shape();
            return Tangent { ln_density: ln_tail + power.ln() - x.ln(), slope: -(power + 1.0) / x.get() };
        }
        let (Tangent { ln_density, slope }, x) = (self.variance.tangent(x * x), x.get());
        Tangent { ln_density: ln_density + (2.0 * x).ln(), slope: 2.0 * x * slope + 1.0 / x }.or_outside()
    }

    fn tails(&self, x: Position) -> Tails {
        match self.far_ln_tail(x) {
            Some(ln_tail) => Tails { below: -ln_tail.exp_m1(), above: ln_tail.exp() },
            None if x.get() <= 0.0 => Tails::BEFORE,
            None => self.variance.tails(x * x),
        }
    }

    fn modes(&self) -> Result<Modes> {
        Ok(Modes::one((self.variance.scale / (self.variance.shape() + 0.5)).sqrt()))
    }

    fn mean(&self) -> Result<Option<f64>> {
        let reduced = self.variance.shape() - 0.5;
        Ok(Some(if reduced > 0.0 {
            (self.variance.scale / reduced).sqrt() * self.ln_mean_ratio().exp()
        } else {
            f64::INFINITY
        }))
    }

    fn sd(&self) -> Result<Option<f64>> {
        let (shape, scale) = (self.variance.shape(), self.variance.scale);
        if shape <= 1.0 {
            return Ok((shape > 0.5).then_some(f64::INFINITY));
        }
        let ln_mean_share = 2.0 * self.ln_mean_ratio() - (0.5 / (shape - 1.0)).ln_1p();
        Ok(Some((-scale / (shape - 1.0) * ln_mean_share.exp_m1()).sqrt()))
    }

    fn landmarks(&self) -> Vec<f64> {
        landmarks::tidy(self.variance.landmarks().into_iter().map(f64::sqrt).collect())
    }

    fn formula(&self) -> Option<Formula> {
        Formula::family(Self::SIGNATURE, &[self.variance.shape(), self.variance.scale])
    }

    #[cfg(feature = "rand")]
    fn draw(&self, generator: &mut dyn crate::simulate::Rng) -> Result<f64> {
        Ok(self.variance.draw(generator)?.sqrt())
    }
}

impl Pearson for RootInverseGamma {
    fn profile(&self) -> Profile {
        Profile::Peaked
    }

    fn expansion(&self) -> Option<Expansion> {
        self.variance.expansion_with(self.variance.shape() + 0.5).map(|variance| {
            let (mode, spread) = (variance.mode.sqrt(), variance.scale / variance.mode);
            Expansion { mode, scale: mode * spread / 2.0, root: spread / 4.0, ..variance }
        })
    }

    fn kernel(&self) -> Option<Kernel> {
        Kernel::gamma(self.variance.shape(), 0.5, true)
    }

    fn value_at(&self, ratio: Ratio) -> f64 {
        self.variance.value_at(ratio).sqrt()
    }
}
